//! Draws all the text of each font in one call.

use super::{PipelineState, Program, begin, instances};
use crate::assets::Assets;
use crate::frame::Frame;
use crate::lettering::{self, GlyphInstance};
use crate::targets::{DISPLAY_FORMAT, size_of_view};
use crate::{Gpu, RenderError, bindings};
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};

pub struct TextPass {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
}

impl TextPass {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        let layout = bindings::layout(&gpu.device, "atlas", &[bindings::TEXTURE, bindings::SAMPLER]);
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32];
        // Blending raises the picture's alpha too, which keeps the fog off the letters.
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..DISPLAY_FORMAT.into() };
        let state = PipelineState {
            buffers: &[instances::<GlyphInstance>(&attributes)],
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            targets: Some(&[Some(target)]),
            ..Default::default()
        };
        Ok(Self {
            pipeline: Program::new(gpu, "text", bloss_shaders::TEXT, &[&layout]).pipeline(gpu, state),
            layout,
            sampler: sampler.clone(),
            buffer: gpu.buffer("glyphs", 0, wgpu::BufferUsages::VERTEX)?,
        })
    }

    /// Returns the draw calls and the glyphs.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        assets: &Assets,
        frame: &Frame,
        target: &wgpu::TextureView,
    ) -> Result<(usize, usize), RenderError> {
        let (picture, mut glyphs, mut batches) = (UVec2::from(size_of_view(target)).as_vec2(), Vec::new(), Vec::new());
        for (index, font) in (0..).zip(&assets.fonts) {
            let first = glyphs.len() as u32;
            for label in frame.labels.iter().filter(|label| label.font == index) {
                lettering::lay_out(&label.text, font, &frame.settings.canvas, picture, &mut glyphs);
            }
            batches.extend(Some((font, first..glyphs.len() as u32)).filter(|(_, run)| !run.is_empty()));
        }
        gpu.refill(&mut self.buffer, "glyphs", bytemuck::cast_slice(&glyphs))?;
        let mut pass = begin(encoder, "text", target, true);
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        for (font, run) in &batches {
            let group = bindings::group(&gpu.device, &self.layout, [TextureView(&font.atlas), Sampler(&self.sampler)]);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..4, run.clone());
        }
        Ok((batches.len(), glyphs.len()))
    }
}
