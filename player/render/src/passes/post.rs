//! The passes over the encoded picture.

use super::{PipelineState, Program, begin, cover, flag};
use crate::assets::{Assets, LookId};
use crate::scene::Job;
use crate::targets::Targets;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::configs::PostPass;
use bloss_bundle::shader::MOST_PARAMETERS;
use std::collections::HashMap;
use wgpu::BindingResource::{Sampler, TextureView};

/// Of the largest `Settings`, which is that of post/user.wgsl.
const SETTINGS_BYTES: usize = (2 + MOST_PARAMETERS) * size_of::<[f32; 4]>();

pub struct PostPasses {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// By name, user's shader and target format.
    pipelines: HashMap<(&'static str, Option<LookId>, wgpu::TextureFormat), wgpu::RenderPipeline>,
    /// One for each pass of a frame, since all are written before any runs.
    uniforms: Vec<wgpu::Buffer>,
}

/// The numbers of a shader's `Settings`.
fn settings(pass: &PostPass, job: &Job) -> Vec<[f32; 4]> {
    let with_color = |[red, green, blue]: [f32; 3], last| [red, green, blue, last];
    vec![match pass {
        PostPass::Fxaa(_) => [0.0; 4],
        PostPass::Bloom(pass) => [pass.samples as f32, pass.spread, pass.threshold, pass.amount],
        PostPass::Fog(pass) => with_color(pass.color, 0.0),
        PostPass::Sharpen(pass) => [pass.amount; 4],
        PostPass::Posterization(pass) => [pass.levels; 4],
        PostPass::Pixelization(pass) => [pass.size as f32; 4],
        PostPass::Outline(pass) => with_color(pass.color, pass.threshold),
        PostPass::Vignette(pass) => [pass.radius, pass.feathering, 0.0, 0.0],
        PostPass::Kuwahara(pass) => [pass.radius as f32; 4],
        PostPass::Shader { shader, given, .. } => {
            let (near, far) = (job.frame.camera.near, job.frame.camera.far);
            let to_depth = match job.frame.camera.height {
                Some(_) => [near - far, far, 0.0, 1.0],
                None => [0.0, near * far, far - near, near],
            };
            let values = job.assets.shaders[*shader as usize].1.values(given);
            return [vec![to_depth, [job.frame.seconds as f32; 4]], values].concat();
        }
    }]
}

impl PostPasses {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Self {
        use bindings::{SAMPLER, TEXELS, TEXTURE, UNIFORM};
        let layout = bindings::layout(&gpu.device, "picture", &[UNIFORM, TEXTURE, SAMPLER, TEXELS]);
        Self { layout, sampler: sampler.clone(), pipelines: HashMap::new(), uniforms: Vec::new() }
    }

    /// Each edit of a user's pass would otherwise leave its pipelines behind.
    pub fn forget_other_looks(&mut self, assets: &Assets) {
        self.pipelines.retain(|(_, look, _), _| look.is_none_or(|look| assets.looks.contains_key(&look)));
    }

    /// Draws `source` into `target` through a frame's pass of this index. `None` copies it.
    pub fn draw(
        &mut self,
        job: &Job,
        encoder: &mut wgpu::CommandEncoder,
        (index, pass): (usize, Option<&PostPass>),
        scene: &Targets,
        [source, target]: [&wgpu::TextureView; 2],
    ) -> Result<(), RenderError> {
        let Job { gpu, assets, .. } = *job;
        let (name, format) = (pass.map_or("copy", PostPass::name), target.texture().format());
        let own = pass.and_then(|pass| job.shader_of(pass));
        let pipeline = self.pipelines.entry((name, own.map(|(id, _)| *id), format)).or_insert_with(|| {
            let built_in =
                || bloss_shaders::POST.iter().find(|(each, _)| *each == name).expect("every pass has a shader").1;
            let source = own.map_or_else(built_in, |(id, _)| &assets.looks[id]);
            let constants = &[("TARGET_IS_SRGB", flag(format.is_srgb()))];
            let state = PipelineState { constants, targets: Some(&[Some(format.into())]), ..Default::default() };
            Program::new(gpu, name, source, &[&self.layout]).pipeline(gpu, state)
        });
        while self.uniforms.len() <= index {
            self.uniforms.push(gpu.buffer("pass", SETTINGS_BYTES, wgpu::BufferUsages::UNIFORM)?);
        }
        let (uniform, numbers) = (&self.uniforms[index], pass.map(|pass| settings(pass, job)).unwrap_or_default());
        gpu.queue.write_buffer(uniform, 0, bytemuck::cast_slice(&numbers));
        let depth =
            if own.is_some_and(|(_, shader)| shader.reads_depth) { scene.solid_depth(gpu) } else { &assets.white };
        let resources = [uniform.as_entire_binding(), TextureView(source), Sampler(&self.sampler), TextureView(depth)];
        cover(begin(encoder, name, target, false), pipeline, &bindings::group(&gpu.device, &self.layout, resources));
        Ok(())
    }
}
