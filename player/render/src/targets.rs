//! The textures that passes draw into.

use crate::Gpu;
use wgpu::{TextureFormat, TextureUsages};

pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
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

pub struct Targets {
    /// Width, height and samples.
    pub shape: [u32; 3],
    /// Exposed light, with one sample per pixel.
    pub light: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, shape @ [width, height, samples]: [u32; 3]) -> Self {
        let view = |label, samples, format, usage| {
            attachment(gpu, label, [width, height, 1], samples, format, usage).create_view(&Default::default())
        };
        Self {
            shape,
            light: view("light", 1, HDR_FORMAT, TextureUsages::TEXTURE_BINDING),
            multisampled: (samples > 1)
                .then(|| view("multisampled light", samples, HDR_FORMAT, TextureUsages::empty())),
            depth: view("depth", samples, DEPTH_FORMAT, TextureUsages::empty()),
        }
    }

    /// Starts the pass that draws the scene over `background` and leaves it in `light`.
    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, background: [f32; 3]) -> wgpu::RenderPass<'a> {
        let [r, g, b] = background.map(f64::from);
        let store = if self.multisampled.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.light),
                depth_slice: None,
                resolve_target: self.multisampled.as_ref().map(|_| &self.light),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store },
            })],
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
