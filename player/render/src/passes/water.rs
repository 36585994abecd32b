//! Draws water: its surface, and the murk around an eye that is under it.

use super::{PipelineState, Program, depth_test};
use crate::frame_data::FrameData;
use crate::pools::{Pool, PoolUniform};
use crate::scene::Job;
use crate::targets::{SceneFormat, Targets};
use crate::{FrameStats, Gpu, RenderError, bindings};
use std::collections::HashMap;
use wgpu::BindingResource::TextureView;
use wgpu::{BlendComponent, BlendFactor, CompareFunction};

pub struct WaterPass {
    program: Program,
    layout: wgpu::BindGroupLayout,
    /// For the surface, for what the water absorbs, and for what it scatters.
    pipelines: HashMap<(SceneFormat, u32), [wgpu::RenderPipeline; 3]>,
    uniforms: Vec<wgpu::Buffer>,
    /// The group of each pool, and its triangles.
    prepared: Vec<(wgpu::BindGroup, u32)>,
}

impl WaterPass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Self {
        let layout = bindings::layout(&gpu.device, "pool", &[bindings::UNIFORM, bindings::TEXELS, bindings::TEXTURE]);
        let program = Program::new(gpu, "water", bloss_shaders::WATER, &[&frame_data.lit_layout, &layout]);
        Self { program, layout, pipelines: HashMap::new(), uniforms: Vec::new(), prepared: Vec::new() }
    }

    pub fn prepare(
        &mut self,
        job: &Job,
        pools: &[Pool],
        mirrors: &[wgpu::TextureView],
        targets: &Targets,
    ) -> Result<(), RenderError> {
        let Job { gpu, format, lights, .. } = *job;
        while self.uniforms.len() < pools.len() {
            self.uniforms.push(gpu.buffer("pool", size_of::<PoolUniform>(), wgpu::BufferUsages::UNIFORM)?);
        }
        let prepared = pools.iter().zip(&self.uniforms).map(|(pool, buffer)| {
            let uniform = pool.uniform(job.frame.seconds);
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform));
            let mirror = pool.mirror.map_or(&job.assets.white, |mirror| &mirrors[mirror]);
            let resources = [buffer.as_entire_binding(), TextureView(targets.solid_depth(gpu)), TextureView(mirror)];
            (bindings::group(&gpu.device, &self.layout, resources), 2 * uniform.cells * uniform.cells)
        });
        self.prepared = prepared.collect();
        self.pipelines.entry((format, lights.lighting)).or_insert_with(|| {
            let mixing = |src_factor, dst_factor| {
                let both = BlendComponent { src_factor, dst_factor, ..BlendComponent::REPLACE };
                Some(wgpu::BlendState { color: both, alpha: both })
            };
            let kinds = [
                (["vertex_surface", "fragment_surface"], None),
                (["vertex_main", "fragment_absorbed"], mixing(BlendFactor::Zero, BlendFactor::Src)),
                (["vertex_main", "fragment_scattered"], mixing(BlendFactor::One, BlendFactor::One)),
            ];
            kinds.map(|(entries, blend)| {
                let compare = if blend.is_some() { CompareFunction::Always } else { CompareFunction::GreaterEqual };
                let state = PipelineState {
                    entries: entries.map(Some),
                    constants: &[("LIGHTING", lights.lighting.into())],
                    depth: Some(depth_test(compare, blend.is_none())),
                    multisample: format.multisample(),
                    targets: Some(&format.targets(blend)),
                    ..Default::default()
                };
                self.program.pipeline(gpu, state)
            })
        });
        Ok(())
    }

    pub fn draw_surfaces(&self, job: &Job, pass: &mut wgpu::RenderPass, stats: &mut FrameStats) {
        pass.set_pipeline(&self.pipelines[&(job.format, job.lights.lighting)][0]);
        for (group, triangles) in &self.prepared {
            pass.set_bind_group(1, group, &[]);
            pass.draw(0..3 * triangles, 0..1);
            stats.add_draw(*triangles as usize);
        }
    }

    /// Tints all of the picture with one of the prepared pools.
    pub fn draw_murk(&self, job: &Job, pass: &mut wgpu::RenderPass, pool: usize) {
        pass.set_bind_group(1, &self.prepared[pool].0, &[]);
        for pipeline in &self.pipelines[&(job.format, job.lights.lighting)][1..] {
            pass.set_pipeline(pipeline);
            pass.draw(0..3, 0..1);
        }
    }
}
