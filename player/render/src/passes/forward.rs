//! Draws lit meshes.

use super::meshes::{self, Geometry};
use super::{PipelineState, Program, depth_test};
use crate::Gpu;
use crate::draw_list::{Batch, Variant};
use crate::surface::feature;
use crate::targets::HDR_FORMAT;
use std::collections::HashMap;

pub struct ForwardPass {
    program: Program,
    /// By variant and sample count.
    pipelines: HashMap<(Variant, u32), wgpu::RenderPipeline>,
}

impl ForwardPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout, map_layout: &wgpu::BindGroupLayout) -> Self {
        Self {
            program: Program::new(gpu, "forward", bloss_shaders::FORWARD, &[frame_layout, map_layout]),
            pipelines: HashMap::new(),
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu, variant: Variant, samples: u32) {
        self.pipelines.entry((variant, samples)).or_insert_with(|| {
            let is_blended = variant.features & feature::BLENDED != 0;
            let target = wgpu::ColorTargetState {
                blend: is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING),
                ..HDR_FORMAT.into()
            };
            let state = PipelineState {
                depth: Some(depth_test(wgpu::CompareFunction::GreaterEqual, !is_blended)),
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                targets: Some(&[Some(target)]),
                ..Default::default()
            };
            meshes::pipeline(gpu, &self.program, variant, state)
        });
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, geometry: Geometry, batches: &[Batch], samples: u32) {
        meshes::draw(pass, geometry, batches, |variant| &self.pipelines[&(variant, samples)]);
    }
}
