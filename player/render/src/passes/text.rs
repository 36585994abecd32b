//! Draws all the text of each font in one call.

use super::{PipelineState, Program, begin, instances, strips};
use crate::assets::Assets;
use crate::frame::Frame;
use crate::lettering::{self, GlyphInstance};
use crate::targets::{DISPLAY_FORMAT, size_of_view};
use crate::{FrameStats, Gpu, RenderError, bindings};
use glam::UVec2;

pub struct TextPass {
    atlas: bindings::Sampled,
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
}

impl TextPass {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        let atlas = bindings::Sampled::new(&gpu.device, bindings::TEXTURE, sampler);
        let attributes =
            wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32, 4 => Float32];
        // Blending raises the picture's alpha too, which keeps the fog off the letters.
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..DISPLAY_FORMAT.into() };
        let state = PipelineState {
            buffers: &[instances::<GlyphInstance>(&attributes)],
            primitive: strips(),
            targets: Some(&[Some(target)]),
            ..Default::default()
        };
        Ok(Self {
            pipeline: Program::new(gpu, "text", bloss_shaders::TEXT, &[&atlas.layout]).pipeline(gpu, state),
            atlas,
            buffer: gpu.buffer("glyphs", 0, wgpu::BufferUsages::VERTEX)?,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        assets: &Assets,
        frame: &Frame,
        target: &wgpu::TextureView,
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let (picture, mut glyphs, mut batches) = (UVec2::from(size_of_view(target)).as_vec2(), Vec::new(), Vec::new());
        for (index, font) in (0..).zip(&assets.fonts) {
            let first = glyphs.len() as u32;
            for label in frame.labels.iter().filter(|label| label.font == index) {
                lettering::lay_out(label, font, &frame.settings.canvas, picture, &mut glyphs);
            }
            batches.extend(Some((font, first..glyphs.len() as u32)).filter(|(_, run)| !run.is_empty()));
        }
        gpu.refill(&mut self.buffer, "glyphs", bytemuck::cast_slice(&glyphs))?;
        let mut pass = begin(encoder, "text", target, true);
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        for (font, run) in &batches {
            pass.set_bind_group(0, &self.atlas.group(&gpu.device, &font.atlas), &[]);
            pass.draw(0..4, run.clone());
            stats.add_draw(2 * run.len());
        }
        stats.glyphs = glyphs.len();
        Ok(())
    }
}
