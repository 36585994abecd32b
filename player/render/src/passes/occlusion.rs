//! Ambient occlusion, from the depth of the solid meshes.

use super::{PipelineState, Program, begin, cover};
use crate::frame_data::FrameData;
use crate::scene::Job;
use crate::targets::{OCCLUSION_FORMAT, Targets};
use crate::{Gpu, RenderError, bindings};
use wgpu::BindingResource::TextureView;

pub struct OcclusionPass {
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    /// To gather, and to blur.
    pipelines: [wgpu::RenderPipeline; 2],
}

impl OcclusionPass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Result<Self, RenderError> {
        let layout =
            bindings::layout(&gpu.device, "occlusion", &[bindings::UNIFORM, bindings::TEXELS, bindings::TEXELS]);
        let program = Program::new(gpu, "occlusion", bloss_shaders::OCCLUSION, &[&frame_data.view_layout, &layout]);
        let pipelines = ["fragment_gather", "fragment_blur"].map(|entry| {
            let targets = [Some(OCCLUSION_FORMAT.into())];
            program.pipeline(
                gpu,
                PipelineState { entries: [None, Some(entry)], targets: Some(&targets), ..Default::default() },
            )
        });
        Ok(Self { layout, uniform: gpu.buffer("occlusion", 0, wgpu::BufferUsages::UNIFORM)?, pipelines })
    }

    /// Returns how open each pixel is.
    pub fn draw<'a>(
        &self,
        &Job { gpu, assets, frame, .. }: &Job,
        encoder: &mut wgpu::CommandEncoder,
        view_group: &wgpu::BindGroup,
        targets: &'a Targets,
    ) -> &'a wgpu::TextureView {
        let (config, [noisy, blurred]) = (&frame.settings.occlusion, targets.occlusion(gpu));
        gpu.queue.write_buffer(
            &self.uniform,
            0,
            bytemuck::bytes_of(&[config.radius, config.strength].map(|each| each.unwrap_or(1.0))),
        );
        for (pipeline, (source, target)) in self.pipelines.iter().zip([(&assets.white, noisy), (noisy, blurred)]) {
            let resources =
                [self.uniform.as_entire_binding(), TextureView(targets.solid_depth(gpu)), TextureView(source)];
            let mut pass = begin(encoder, "occlusion", target, false);
            pass.set_bind_group(1, &bindings::group(&gpu.device, &self.layout, resources), &[]);
            cover(pass, pipeline, view_group);
        }
        blurred
    }
}
