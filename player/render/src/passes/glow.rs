//! The halo around bright light.

use super::{PipelineState, Program, begin, cover};
use crate::targets::{HDR_FORMAT, intermediate, size_of_view};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::configs::Glow;
use glam::FloatExt;
use wgpu::BindingResource::{Sampler, TextureView};

/// Halving goes on down to this many rows, so that the widest halo covers about the same share of any picture.
const FEWEST_ROWS: u32 = 8;
/// The scatter at a radius of 0, and of 1.
const SCATTER: [f32; 2] = [0.2, 0.9];

pub struct GlowPass {
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// For each `STEP` of the shader.
    pipelines: [wgpu::RenderPipeline; 3],
    levels: Vec<wgpu::TextureView>,
}

fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(2))
}

impl GlowPass {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        let layout = bindings::layout(&gpu.device, "glow", &[bindings::UNIFORM, bindings::TEXTURE, bindings::SAMPLER]);
        let program = Program::new(gpu, "glow", bloss_shaders::GLOW, &[&layout]);
        let pipelines = [0.0, 1.0, 2.0].map(|step| {
            let blend = (step == 2.0).then_some(wgpu::BlendState::ALPHA_BLENDING);
            let targets = [Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })];
            program.pipeline(
                gpu,
                PipelineState { constants: &[("STEP", step)], targets: Some(&targets), ..Default::default() },
            )
        });
        let uniform = gpu.buffer("glow", size_of::<[f32; 4]>(), wgpu::BufferUsages::UNIFORM)?;
        Ok(Self { layout, uniform, sampler: sampler.clone(), pipelines, levels: Vec::new() })
    }

    /// Returns the halo, at half the size of `light`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        glow: &Glow,
        light: &wgpu::TextureView,
    ) -> &wgpu::TextureView {
        let largest = halved(size_of_view(light));
        if self.levels.first().map(size_of_view) != Some(largest) {
            let sizes =
                std::iter::successors(Some(largest), |&size| Some(halved(size)).filter(|size| size[1] >= FEWEST_ROWS));
            self.levels = sizes.map(|size| intermediate(gpu, "glow", size, HDR_FORMAT)).collect();
        }
        let settings = [glow.threshold, SCATTER[0].lerp(SCATTER[1], glow.radius)];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&settings));
        let mut draw = |step: usize, source: &wgpu::TextureView, target: &wgpu::TextureView| {
            let resources = [self.uniform.as_entire_binding(), TextureView(source), Sampler(&self.sampler)];
            let group = bindings::group(&gpu.device, &self.layout, resources);
            cover(begin(encoder, "glow", target, step == 2), &self.pipelines[step], &group);
        };
        draw(0, light, &self.levels[0]);
        self.levels.array_windows().for_each(|[larger, smaller]| draw(1, larger, smaller));
        self.levels.array_windows().rev().for_each(|[larger, smaller]| draw(2, smaller, larger));
        &self.levels[0]
    }
}
