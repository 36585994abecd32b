//! From the scene's light to the finished picture: glow, tone map, text and post passes.

use crate::assets::Assets;
use crate::frame::Frame;
use crate::passes::{glow::GlowPass, post::PostPasses, text::TextPass, tone_map::ToneMapPass};
use crate::targets::{DISPLAY_FORMAT, Targets, intermediate, size_of_view};
use crate::{Gpu, RenderError};

/// A stage pays for none of these, besides the tone map, unless it uses them.
pub struct Finisher {
    sampler: wgpu::Sampler,
    glow: Option<GlowPass>,
    tone_map: ToneMapPass,
    text: Option<TextPass>,
    post: PostPasses,
    /// The passes draw from one into the other in turn.
    pictures: Option<[wgpu::TextureView; 2]>,
}

fn made<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T, RenderError>) -> Result<&mut T, RenderError> {
    match slot {
        Some(made) => Ok(made),
        absent => Ok(absent.insert(make()?)),
    }
}

impl Finisher {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        let (tone_map, post) = (ToneMapPass::new(gpu, sampler)?, PostPasses::new(gpu, sampler));
        Ok(Self { sampler: sampler.clone(), glow: None, tone_map, text: None, post, pictures: None })
    }

    /// Returns the draw calls and the glyphs of the text.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (assets, frame): (&Assets, &Frame),
        scene: &Targets,
        target: &wgpu::TextureView,
    ) -> Result<(usize, usize), RenderError> {
        let (settings, size) = (&frame.settings, size_of_view(target));
        let halo = match &settings.glow {
            Some(glow) => Some(made(&mut self.glow, || GlowPass::new(gpu, &self.sampler))?.draw(
                gpu,
                encoder,
                glow,
                scene.light(),
            )),
            None => None,
        };
        if settings.passes.is_empty() && frame.labels.is_empty() {
            self.tone_map.draw(gpu, encoder, settings, (scene, halo), target);
            return Ok((0, 0));
        }
        self.pictures.take_if(|[picture, _]| size_of_view(picture) != size);
        let new_pictures = || [(); 2].map(|()| intermediate(gpu, "picture", size, DISPLAY_FORMAT));
        let [mut current, mut spare] = self.pictures.get_or_insert_with(new_pictures).each_ref();
        self.tone_map.draw(gpu, encoder, settings, (scene, halo), current);

        let (text_before, mut text) = (if settings.canvas.over_passes { settings.passes.len() } else { 0 }, (0, 0));
        for (index, pass) in settings.passes.iter().map(Some).chain([None]).enumerate() {
            if index == text_before && !frame.labels.is_empty() {
                text = made(&mut self.text, || TextPass::new(gpu, &self.sampler))?
                    .draw(gpu, encoder, assets, frame, current)?;
            }
            self.post.draw(gpu, encoder, pass, current, if pass.is_some() { spare } else { target })?;
            std::mem::swap(&mut current, &mut spare);
        }
        Ok(text)
    }
}
