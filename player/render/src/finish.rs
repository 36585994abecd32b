//! From the scene's light to the finished picture: glow, tone map, overlay, post passes and statistics.

use crate::frame_data::FrameData;
use crate::passes::sprites::{self, SpritePass};
use crate::passes::{glow::GlowPass, post::PostPasses, readout::ReadoutPass, text::TextPass, tone_map::ToneMapPass};
use crate::scene::{Job, made};
use crate::targets::{DISPLAY_FORMAT, Targets, intermediate, size_of_view};
use crate::{FrameStats, Gpu, RenderError};
use bloss_bundle::switches::DebugView;

/// A stage pays for none of these, besides the tone map, unless it uses them.
pub struct Finisher {
    glow: Option<GlowPass>,
    tone_map: ToneMapPass,
    sprites: Option<SpritePass>,
    text: Option<TextPass>,
    pub post: PostPasses,
    readout: Option<ReadoutPass>,
    /// The passes draw from one into the other in turn.
    pictures: Option<[wgpu::TextureView; 2]>,
}

impl Finisher {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        let (tone_map, post) = (ToneMapPass::new(gpu, sampler)?, PostPasses::new(gpu, sampler));
        Ok(Self { glow: None, tone_map, sprites: None, text: None, post, readout: None, pictures: None })
    }

    pub fn submit(
        &mut self,
        job: &Job,
        frame_data: &FrameData,
        scene: &Targets,
        target: &wgpu::TextureView,
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let _span = tracing::info_span!("finish").entered();
        let (Job { gpu, assets, frame, .. }, sampler) = (*job, &frame_data.linear_sampler);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let halo = match frame.settings.glow.as_ref().filter(|_| frame.is_post_processed()) {
            Some(glow) => {
                Some(made(&mut self.glow, || GlowPass::new(gpu, sampler))?.draw(gpu, &mut encoder, glow, scene.light()))
            }
            None => None,
        };
        let passes = frame.passes().count();
        let has_sprites = !frame.panels.is_empty() || sprites::shown(job, true).next().is_some();
        if passes == 0 && frame.labels.is_empty() && !has_sprites && !frame.shows(DebugView::Stats) {
            self.tone_map.draw(gpu, &mut encoder, frame, (scene, halo), target);
            return gpu.submit(encoder);
        }
        let size = size_of_view(target);
        self.pictures.take_if(|[picture, _]| size_of_view(picture) != size);
        let new_pictures = || [(); 2].map(|()| intermediate(gpu, "picture", size, DISPLAY_FORMAT));
        let [mut current, mut spare] = self.pictures.get_or_insert_with(new_pictures).each_ref();
        self.tone_map.draw(gpu, &mut encoder, frame, (scene, halo), current);

        let canvas_before = if frame.settings.canvas.over_passes { passes } else { 0 };
        for (index, pass) in frame.passes().map(Some).chain([None]).enumerate() {
            if index == canvas_before && has_sprites {
                let sprites = made(&mut self.sprites, || SpritePass::new(gpu, &frame_data.view_layout, frame_data))?;
                sprites.draw_overlay(job, &mut encoder, (&frame_data.view_group(gpu, None), current), stats)?;
            }
            if index == canvas_before && !frame.labels.is_empty() {
                made(&mut self.text, || TextPass::new(gpu, sampler))?.draw(
                    gpu,
                    &mut encoder,
                    assets,
                    frame,
                    current,
                    stats,
                )?;
            }
            if pass.is_none() && frame.shows(DebugView::Stats) {
                made(&mut self.readout, || ReadoutPass::new(gpu))?.draw(gpu, &mut encoder, (frame, stats), current)?;
            }
            self.post.draw(
                job,
                &mut encoder,
                (index, pass),
                scene,
                [current, if pass.is_some() { spare } else { target }],
            )?;
            std::mem::swap(&mut current, &mut spare);
        }
        gpu.submit(encoder)
    }
}
