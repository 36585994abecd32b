//! Turns exposed light into encoded pixels.

use super::{PipelineState, Program, begin, cover, flag};
use crate::frame::Frame;
use crate::targets::Targets;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::configs::{Render, ToneMap};
use bloss_bundle::switches::DebugView;
use std::collections::HashMap;
use wgpu::BindingResource::{Sampler, TextureView};

pub struct ToneMapPass {
    program: Program,
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// By curve, format, and whether there is gamma, glow and fog.
    pipelines: HashMap<(ToneMap, wgpu::TextureFormat, [bool; 3]), wgpu::RenderPipeline>,
}

impl ToneMapPass {
    pub fn new(gpu: &Gpu, sampler: &wgpu::Sampler) -> Result<Self, RenderError> {
        use bindings::{SAMPLER, TEXTURE, UNIFORM};
        let layout = bindings::layout(&gpu.device, "light", &[UNIFORM, TEXTURE, TEXTURE, TEXTURE, SAMPLER]);
        Ok(Self {
            program: Program::new(gpu, "tone map", bloss_shaders::TONE_MAP, &[&layout]),
            layout,
            uniform: gpu.buffer("look", size_of::<[f32; 4]>(), wgpu::BufferUsages::UNIFORM)?,
            sampler: sampler.clone(),
            pipelines: HashMap::new(),
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        (scene, halo): (&Targets, Option<&wgpu::TextureView>),
        target: &wgpu::TextureView,
    ) {
        let (format, plain) = (target.texture().format(), Render { tone_map: ToneMap::None, ..Render::default() });
        let render = if frame.shows(DebugView::Normals) { &plain } else { &frame.settings.render };
        let extras @ [has_gamma, has_glow, has_fog] =
            [render.gamma.is_some(), halo.is_some(), scene.clearness().is_some()];
        let pipeline = self.pipelines.entry((render.tone_map, format, extras)).or_insert_with(|| {
            let curve = match render.tone_map {
                ToneMap::None => 0.0,
                ToneMap::Reinhard => 1.0,
                ToneMap::Aces => 2.0,
                ToneMap::Agx => 3.0,
                ToneMap::PbrNeutral => 4.0,
            };
            let constants = &[
                ("CURVE", curve),
                ("TARGET_IS_SRGB", flag(format.is_srgb())),
                ("HAS_GAMMA", flag(has_gamma)),
                ("HAS_GLOW", flag(has_glow)),
                ("HAS_FOG", flag(has_fog)),
            ];
            self.program
                .pipeline(gpu, PipelineState { constants, targets: Some(&[Some(format.into())]), ..Default::default() })
        });
        let look = [1.0 / render.gamma.unwrap_or(1.0), frame.settings.glow.as_ref().map_or(0.0, |glow| glow.intensity)];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&look));
        // What is absent is not read, so any texture can fill its slot.
        let [light, halo, clearness] =
            [None, halo, scene.clearness()].map(|view| TextureView(view.unwrap_or(scene.light())));
        let resources = [self.uniform.as_entire_binding(), light, halo, clearness, Sampler(&self.sampler)];
        cover(
            begin(encoder, "tone map", target, false),
            pipeline,
            &bindings::group(&gpu.device, &self.layout, resources),
        );
    }
}
