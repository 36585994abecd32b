//! The textures that passes draw into.

use crate::Gpu;
use std::sync::OnceLock;
use wgpu::{TextureFormat, TextureUsages};

pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Encoded for the display, as text and the post passes see the picture.
pub const DISPLAY_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const CLEARNESS_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub const OCCLUSION_FORMAT: TextureFormat = TextureFormat::R8Unorm;
/// `Stored` in gbuffer.wgsl.
pub const GBUFFER_FORMATS: [TextureFormat; 4] = [HDR_FORMAT, HDR_FORMAT, HDR_FORMAT, TextureFormat::Rg32Uint];
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// A texture that can be drawn into and has `usage` besides. `size` ends with the layer count.
pub fn attachment(
    gpu: &Gpu,
    label: &str,
    size: [u32; 3],
    samples: u32,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: size[2] },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// A texture that one pass draws into and the next reads.
pub fn intermediate(gpu: &Gpu, label: &str, [width, height]: [u32; 2], format: TextureFormat) -> wgpu::TextureView {
    attachment(gpu, label, [width, height, 1], 1, format, TextureUsages::TEXTURE_BINDING)
        .create_view(&Default::default())
}

pub fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

/// What a pipeline must know of the scene's targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SceneFormat {
    pub samples: u32,
    pub has_fog: bool,
}

impl SceneFormat {
    fn colors(self) -> &'static [TextureFormat] {
        &[HDR_FORMAT, CLEARNESS_FORMAT][..1 + usize::from(self.has_fog)]
    }

    pub fn targets(self, blend: Option<wgpu::BlendState>) -> Vec<Option<wgpu::ColorTargetState>> {
        self.colors().iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect()
    }

    pub fn multisample(self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }
}

/// Those of one view. All but the first two are made when a pass first asks for them.
pub struct Targets {
    pub shape: ([u32; 2], SceneFormat),
    /// Each with one sample per pixel, and with the multisampled one that is resolved into it.
    colors: Vec<(wgpu::TextureView, Option<wgpu::TextureView>)>,
    pub depth: wgpu::TextureView,
    solid_depth: OnceLock<wgpu::TextureView>,
    gbuffer: OnceLock<[wgpu::TextureView; 4]>,
    occlusion: OnceLock<[wgpu::TextureView; 2]>,
    backdrop: OnceLock<wgpu::TextureView>,
}

/// What a pass over the scene's targets finds in them, and leaves.
#[derive(Clone, Copy)]
pub struct Resumption {
    /// It is as far away as the sky. Without it, the colours stay.
    pub background: Option<[f32; 3]>,
    /// `None` leaves depth out, and `Some(true)` clears it.
    pub clears_depth: Option<bool>,
    pub is_last: bool,
}

impl Targets {
    /// Those in `slot`, unless they have another shape.
    pub fn kept<'a>(slot: &'a mut Option<Self>, gpu: &Gpu, shape: ([u32; 2], SceneFormat)) -> &'a Self {
        slot.take_if(|targets| targets.shape != shape);
        slot.get_or_insert_with(|| Self::new(gpu, shape))
    }

    fn new(gpu: &Gpu, shape @ (size, scene): ([u32; 2], SceneFormat)) -> Self {
        let texture = |label, samples, format| {
            let usage = match (samples, format) {
                (1, HDR_FORMAT) => TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                (1, _) => TextureUsages::TEXTURE_BINDING,
                _ => TextureUsages::empty(),
            };
            attachment(gpu, label, [size[0], size[1], 1], samples, format, usage).create_view(&Default::default())
        };
        let color = |&format| {
            (texture("scene", 1, format), (scene.samples > 1).then(|| texture("scene", scene.samples, format)))
        };
        let (solid_depth, gbuffer, occlusion, backdrop) = Default::default();
        let (colors, depth) =
            (scene.colors().iter().map(color).collect(), texture("depth", scene.samples, DEPTH_FORMAT));
        Self { shape, colors, depth, solid_depth, gbuffer, occlusion, backdrop }
    }

    /// Exposed light.
    pub fn light(&self) -> &wgpu::TextureView {
        &self.colors[0].0
    }

    /// How much of each pixel the fog leaves, if there is fog.
    pub fn clearness(&self) -> Option<&wgpu::TextureView> {
        self.colors.get(1).map(|(resolved, _)| resolved)
    }

    /// The depth of the solid meshes, which passes can read while they test against the other.
    pub fn solid_depth(&self, gpu: &Gpu) -> &wgpu::TextureView {
        self.solid_depth.get_or_init(|| intermediate(gpu, "solid depth", self.shape.0, DEPTH_FORMAT))
    }

    pub fn gbuffer(&self, gpu: &Gpu) -> &[wgpu::TextureView; 4] {
        self.gbuffer.get_or_init(|| GBUFFER_FORMATS.map(|format| intermediate(gpu, "G-buffer", self.shape.0, format)))
    }

    /// Before and after its blur.
    pub fn occlusion(&self, gpu: &Gpu) -> &[wgpu::TextureView; 2] {
        self.occlusion.get_or_init(|| [(); 2].map(|()| intermediate(gpu, "occlusion", self.shape.0, OCCLUSION_FORMAT)))
    }

    /// For a copy of the light, with mips.
    pub fn backdrop(&self, gpu: &Gpu) -> &wgpu::TextureView {
        self.backdrop.get_or_init(|| {
            let size = self.light().texture().size();
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("backdrop"),
                size,
                mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: HDR_FORMAT,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        })
    }

    pub fn begin(&self, encoder: &mut wgpu::CommandEncoder, resumption: Resumption) -> wgpu::RenderPass<'static> {
        let Resumption { background, clears_depth, is_last } = resumption;
        let kept = if is_last { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        let clears = [background, background.map(|_| [0.0; 3])];
        let attachments = self.colors.iter().zip(clears).map(|((resolved, multisampled), clear)| {
            let color = clear.map(|clear| clear.map(f64::from)).map(|[r, g, b]| wgpu::Color { r, g, b, a: 1.0 });
            let store = if multisampled.is_some() { kept } else { wgpu::StoreOp::Store };
            Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(resolved),
                depth_slice: None,
                resolve_target: multisampled.as_ref().map(|_| resolved),
                ops: wgpu::Operations { load: color.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store },
            })
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &attachments.collect::<Vec<_>>(),
            depth_stencil_attachment: clears_depth
                .map(|clears| depth_attachment(&self.depth, clears.then_some(0.0), kept)),
            ..Default::default()
        };
        encoder.begin_render_pass(&descriptor).forget_lifetime()
    }
}

pub fn depth_attachment(
    view: &wgpu::TextureView,
    clear: Option<f32>,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load, store }),
        stencil_ops: None,
    }
}
