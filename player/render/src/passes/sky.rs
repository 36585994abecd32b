//! Draws the environment behind the solid meshes.

use super::{PipelineState, Program, depth_test};
use crate::Gpu;
use crate::targets::HDR_FORMAT;
use std::collections::HashMap;

pub struct SkyPass {
    program: Program,
    /// By sample count.
    pipelines: HashMap<u32, wgpu::RenderPipeline>,
}

impl SkyPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        Self { program: Program::new(gpu, "sky", bloss_shaders::SKY, &[frame_layout]), pipelines: HashMap::new() }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, samples: u32) {
        pass.set_pipeline(self.pipelines.entry(samples).or_insert_with(|| {
            let state = PipelineState {
                depth: Some(depth_test(wgpu::CompareFunction::GreaterEqual, false)),
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                targets: Some(&[Some(HDR_FORMAT.into())]),
                ..Default::default()
            };
            self.program.pipeline(gpu, state)
        }));
        pass.draw(0..3, 0..1);
    }
}
