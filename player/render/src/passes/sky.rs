//! Draws the environment behind the solid meshes.

use super::{PipelineState, Program, depth_test};
use crate::Gpu;
use crate::targets::SceneFormat;
use std::collections::HashMap;

pub struct SkyPass {
    program: Program,
    pipelines: HashMap<SceneFormat, wgpu::RenderPipeline>,
}

impl SkyPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout) -> Self {
        Self { program: Program::new(gpu, "sky", bloss_shaders::SKY, &[frame_layout]), pipelines: HashMap::new() }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, format: SceneFormat) {
        pass.set_pipeline(self.pipelines.entry(format).or_insert_with(|| {
            let targets = format.targets(None);
            let state = PipelineState {
                depth: Some(depth_test(wgpu::CompareFunction::GreaterEqual, false)),
                multisample: format.multisample(),
                targets: Some(&targets),
                ..Default::default()
            };
            self.program.pipeline(gpu, state)
        }));
        pass.draw(0..3, 0..1);
    }
}
