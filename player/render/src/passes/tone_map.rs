//! Turns exposed light into the target's pixels.

use super::{PipelineState, Program};
use crate::{Gpu, bindings};
use bloss_bundle::configs::ToneMap;
use std::collections::HashMap;

pub struct ToneMapPass {
    program: Program,
    layout: wgpu::BindGroupLayout,
    pipelines: HashMap<(ToneMap, wgpu::TextureFormat), wgpu::RenderPipeline>,
}

impl ToneMapPass {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = bindings::layout(&gpu.device, "light", &[bindings::TEXTURE]);
        Self {
            program: Program::new(gpu, "tone map", bloss_shaders::TONE_MAP, &[&layout]),
            layout,
            pipelines: HashMap::new(),
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        curve: ToneMap,
        light: &wgpu::TextureView,
        target: &wgpu::Texture,
    ) {
        let format = target.format();
        let pipeline = self.pipelines.entry((curve, format)).or_insert_with(|| {
            let curve = match curve {
                ToneMap::None => 0.0,
                ToneMap::Reinhard => 1.0,
                ToneMap::Aces => 2.0,
                ToneMap::Agx => 3.0,
                ToneMap::PbrNeutral => 4.0,
            };
            let constants = &[("CURVE", curve), ("ENCODES_SRGB", f64::from(!format.is_srgb()))];
            self.program
                .pipeline(gpu, PipelineState { constants, targets: Some(&[Some(format.into())]), ..Default::default() })
        });
        let view = &target.create_view(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("tone map"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &bindings::group(&gpu.device, &self.layout, [wgpu::BindingResource::TextureView(light)]),
            &[],
        );
        pass.draw(0..3, 0..1);
    }
}
