//! The passes over the encoded picture.

use super::{PipelineState, Program, begin, cover, flag};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::configs::PostPass;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use wgpu::BindingResource::{Sampler, TextureView};

/// The numbers of a shader's `Settings`.
type Settings = [f32; 4];

pub struct PostPasses {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// By name and target format. Each pass has a uniform of its own, since all are written before any runs.
    pipelines: HashMap<(&'static str, wgpu::TextureFormat), (wgpu::RenderPipeline, wgpu::Buffer)>,
}

fn settings(pass: &PostPass) -> Settings {
    let with_color = |[red, green, blue]: [f32; 3], last| [red, green, blue, last];
    match pass {
        PostPass::Fxaa(_) => [0.0; 4],
        PostPass::Bloom(pass) => [pass.samples as f32, pass.spread, pass.threshold, pass.amount],
        PostPass::Fog(pass) => with_color(pass.color, 0.0),
        PostPass::Sharpen(pass) => [pass.amount; 4],
        PostPass::Posterization(pass) => [pass.levels; 4],
        PostPass::Pixelization(pass) => [pass.size as f32; 4],
        PostPass::Outline(pass) => with_color(pass.color, pass.threshold),
        PostPass::Vignette(pass) => [pass.radius, pass.feathering, 0.0, 0.0],
        PostPass::Kuwahara(pass) => [pass.radius as f32; 4],
    }
}

impl PostPasses {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Self {
        let layout =
            bindings::layout(&gpu.device, "picture", &[bindings::UNIFORM, bindings::TEXTURE, bindings::SAMPLER]);
        Self { layout, sampler: sampler.clone(), pipelines: HashMap::new() }
    }

    /// Draws `source` through a pass into `target`. `None` copies it.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pass: Option<&PostPass>,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
    ) -> Result<(), RenderError> {
        let (name, format) = (pass.map_or("copy", PostPass::name), target.texture().format());
        let (pipeline, uniform) = match self.pipelines.entry((name, format)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (_, source) =
                    bloss_shaders::POST.iter().find(|(each, _)| *each == name).expect("every pass has a shader");
                let constants = &[("TARGET_IS_SRGB", flag(format.is_srgb()))];
                let state = PipelineState { constants, targets: Some(&[Some(format.into())]), ..Default::default() };
                let pipeline = Program::new(gpu, name, source, &[&self.layout]).pipeline(gpu, state);
                new.insert((pipeline, gpu.buffer(name, size_of::<Settings>(), wgpu::BufferUsages::UNIFORM)?))
            }
        };
        gpu.queue.write_buffer(uniform, 0, bytemuck::bytes_of(&pass.map(settings).unwrap_or_default()));
        let resources = [uniform.as_entire_binding(), TextureView(source), Sampler(&self.sampler)];
        cover(begin(encoder, name, target, false), pipeline, &bindings::group(&gpu.device, &self.layout, resources));
        Ok(())
    }
}
