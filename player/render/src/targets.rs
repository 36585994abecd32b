//! The textures that passes draw into.

use crate::Gpu;
use wgpu::{TextureFormat, TextureUsages};

pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Encoded for the display, as text and the post passes see the picture.
pub const DISPLAY_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const CLEARNESS_FORMAT: TextureFormat = TextureFormat::R8Unorm;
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

pub struct Targets {
    pub shape: ([u32; 2], SceneFormat),
    /// Each with one sample per pixel, and with the multisampled one that is resolved into it.
    colors: Vec<(wgpu::TextureView, Option<wgpu::TextureView>)>,
    depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, shape @ (size, scene): ([u32; 2], SceneFormat)) -> Self {
        let sampled = |label, format| {
            let texture = attachment(gpu, label, [size[0], size[1], 1], scene.samples, format, TextureUsages::empty());
            texture.create_view(&Default::default())
        };
        let color =
            |&format| (intermediate(gpu, "scene", size, format), (scene.samples > 1).then(|| sampled("scene", format)));
        Self { shape, colors: scene.colors().iter().map(color).collect(), depth: sampled("depth", DEPTH_FORMAT) }
    }

    /// Exposed light.
    pub fn light(&self) -> &wgpu::TextureView {
        &self.colors[0].0
    }

    /// How much of each pixel the fog leaves, if there is fog.
    pub fn clearness(&self) -> Option<&wgpu::TextureView> {
        self.colors.get(1).map(|(resolved, _)| resolved)
    }

    /// Starts the pass that draws the scene over `background`, which is as far away as the sky.
    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, background: [f32; 3]) -> wgpu::RenderPass<'a> {
        let attachments = self.colors.iter().zip([background, [0.0; 3]]).map(|((resolved, multisampled), clear)| {
            let [r, g, b] = clear.map(f64::from);
            let store = if multisampled.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
            Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(resolved),
                depth_slice: None,
                resolve_target: multisampled.as_ref().map(|_| resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &attachments.collect::<Vec<_>>(),
            depth_stencil_attachment: Some(cleared_depth(&self.depth, 0.0, wgpu::StoreOp::Discard)),
            ..Default::default()
        })
    }
}

pub fn cleared_depth(
    view: &wgpu::TextureView,
    depth: f32,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store }),
        stencil_ops: None,
    }
}
