//! Draws lit meshes.

use super::meshes::{self, Geometry};
use super::{PipelineState, Program, depth_test};
use crate::Gpu;
use crate::assets::Assets;
use crate::draw_list::{Batch, Variant};
use crate::surface::feature;
use crate::targets::SceneFormat;
use std::collections::HashMap;

pub struct ForwardPass {
    program: Program,
    pipelines: HashMap<(Variant, SceneFormat), wgpu::RenderPipeline>,
}

impl ForwardPass {
    pub fn new(gpu: &Gpu, frame_layout: &wgpu::BindGroupLayout, assets: &Assets) -> Self {
        let layouts = [frame_layout, &assets.map_layout, &assets.deformation_layout];
        Self { program: Program::new(gpu, "forward", bloss_shaders::FORWARD, &layouts), pipelines: HashMap::new() }
    }

    pub fn prepare(&mut self, gpu: &Gpu, variant: Variant, format: SceneFormat) {
        self.pipelines.entry((variant, format)).or_insert_with(|| {
            let is_blended = variant.features & feature::BLENDED != 0;
            let targets = format.targets(is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING));
            let state = PipelineState {
                depth: Some(depth_test(wgpu::CompareFunction::GreaterEqual, !is_blended)),
                multisample: format.multisample(),
                targets: Some(&targets),
                ..Default::default()
            };
            meshes::pipeline(gpu, &self.program, variant, state)
        });
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, geometry: Geometry, batches: &[Batch], format: SceneFormat) {
        meshes::draw(pass, geometry, batches, |variant| &self.pipelines[&(variant, format)]);
    }
}
