//! A picture that lies over the scene. Its maker paints it, so the player needs no font for it.

use bloss_render::Gpu;
use wgpu::util::{DeviceExt, TextureBlitter, TextureBlitterBuilder};

/// Given a text, a width and a height, returns that many sRGB pixels with their opacities, from the top left.
pub type Painter = fn(&str, u32, u32) -> Vec<[u8; 4]>;

pub struct Notice {
    text: String,
    painter: Painter,
    /// For the last size of the window.
    painted: Option<(wgpu::Texture, TextureBlitter)>,
}

impl Notice {
    pub fn new(text: String, painter: Painter) -> Self {
        Self { text, painter, painted: None }
    }

    pub fn forget_device(&mut self) {
        self.painted = None;
    }

    pub fn draw(&mut self, Gpu { device, queue, .. }: &Gpu, target: &wgpu::Texture) {
        self.painted.take_if(|(picture, _)| picture.size() != target.size());
        let (picture, blitter) = self.painted.get_or_insert_with(|| {
            let plain = wgpu::TextureFormat::Rgba8Unorm;
            let descriptor = wgpu::TextureDescriptor {
                label: Some("notice"),
                size: target.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: if target.format().is_srgb() { plain.add_srgb_suffix() } else { plain },
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let pixels = (self.painter)(&self.text, target.width(), target.height());
            (
                device.create_texture_with_data(queue, &descriptor, Default::default(), pixels.as_flattened()),
                TextureBlitterBuilder::new(device, target.format())
                    .blend_state(wgpu::BlendState::ALPHA_BLENDING)
                    .build(),
            )
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let [from, to] = [&*picture, target].map(|texture| texture.create_view(&Default::default()));
        blitter.copy(device, &mut encoder, &from, &to);
        queue.submit([encoder.finish()]);
    }
}
