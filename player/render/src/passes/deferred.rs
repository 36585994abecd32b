//! Lights the G-buffer.

use super::{PipelineState, Program};
use crate::frame_data::FrameData;
use crate::scene::Job;
use crate::targets::{SceneFormat, Targets};
use crate::{Gpu, bindings};
use bloss_bundle::surface::feature;
use std::collections::HashMap;

/// The G-buffer has no room for these, so surfaces that have them are lit as they are drawn.
pub const FORWARD_ONLY: u32 = feature::CLEARCOAT | feature::SHEEN;

pub struct DeferredPass {
    program: Program,
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<(SceneFormat, [u32; 2]), wgpu::RenderPipeline>,
}

impl DeferredPass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Self {
        use bindings::{TEXELS, WORDS};
        let layout = bindings::layout(&gpu.device, "G-buffer", &[TEXELS, TEXELS, TEXELS, WORDS, TEXELS]);
        let program = Program::new(gpu, "deferred", bloss_shaders::DEFERRED, &[&frame_data.lit_layout, &layout]);
        Self { program, layout, pipelines: HashMap::new() }
    }

    pub fn draw(&mut self, job: &Job, pass: &mut wgpu::RenderPass, targets: &Targets) {
        let bits @ [features, lighting] = [job.list.extras.features & feature::BLINN_PHONG, job.lights.lighting];
        pass.set_pipeline(self.pipelines.entry((job.format, bits)).or_insert_with(|| {
            let (constants, targets) =
                (&[("FEATURES", features.into()), ("LIGHTING", lighting.into())], job.format.targets(None));
            self.program.pipeline(job.gpu, PipelineState { constants, targets: Some(&targets), ..Default::default() })
        }));
        let textures = targets.gbuffer(job.gpu).iter().chain([&targets.depth]).map(wgpu::BindingResource::TextureView);
        pass.set_bind_group(1, &bindings::group(&job.gpu.device, &self.layout, textures), &[]);
        pass.draw(0..3, 0..1);
    }
}
