//! Draws the environment behind the solid meshes.

use super::{PipelineState, Program, depth_test};
use crate::frame_data::FrameData;
use crate::targets::SceneFormat;
use crate::{Gpu, bindings};
use std::collections::HashMap;

pub struct SkyPass {
    program: Program,
    cube: bindings::Sampled,
    pipelines: HashMap<SceneFormat, wgpu::RenderPipeline>,
}

impl SkyPass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Self {
        let cube = bindings::Sampled::new(&gpu.device, bindings::CUBE, &frame_data.linear_sampler);
        let program = Program::new(gpu, "sky", bloss_shaders::SKY, &[&frame_data.lit_layout, &cube.layout]);
        Self { program, cube, pipelines: HashMap::new() }
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, sky: &wgpu::TextureView, format: SceneFormat) {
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
        pass.set_bind_group(1, &self.cube.group(&gpu.device, sky), &[]);
        pass.draw(0..3, 0..1);
    }
}
