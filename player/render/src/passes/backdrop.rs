//! Copies the picture so far, for glass and water to show.

use crate::Gpu;
use crate::targets::{HDR_FORMAT, Targets};
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

#[derive(Default)]
pub struct BackdropPass {
    halver: Option<TextureBlitter>,
}

impl BackdropPass {
    /// Rough glass needs the mips too.
    pub fn copy(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets, with_mips: bool) {
        let (light, backdrop) = (targets.light().texture(), targets.backdrop(gpu).texture());
        encoder.copy_texture_to_texture(light.as_image_copy(), backdrop.as_image_copy(), light.size());
        if !with_mips {
            return;
        }
        let halver = self.halver.get_or_insert_with(|| {
            gpu.count_pipelines(1);
            TextureBlitterBuilder::new(&gpu.device, HDR_FORMAT).sample_type(wgpu::FilterMode::Linear).build()
        });
        let mip = |base_mip_level| {
            backdrop.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        (1..backdrop.mip_level_count())
            .for_each(|level| halver.copy(&gpu.device, encoder, &mip(level - 1), &mip(level)));
    }
}
