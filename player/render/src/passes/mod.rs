//! One file for each pass, in the order that they run: shadow, forward, sky, tone map.

pub mod forward;
pub mod meshes;
pub mod shadow;
pub mod sky;
pub mod tone_map;

use crate::targets::DEPTH_FORMAT;
use crate::{Gpu, bindings};

/// A pass's shader and the layout of its bindings.
pub struct Program {
    label: &'static str,
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
}

/// What differs between the pipelines of one program.
#[derive(Default)]
pub struct PipelineState<'a> {
    pub constants: &'a [(&'a str, f64)],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    /// `None` leaves the fragment stage out.
    pub targets: Option<&'a [Option<wgpu::ColorTargetState>]>,
}

impl Program {
    pub fn new(gpu: &Gpu, label: &'static str, source: &str, groups: &[&wgpu::BindGroupLayout]) -> Self {
        Self { label, shader: gpu.shader(label, source), layout: bindings::pipeline_layout(&gpu.device, groups) }
    }

    pub fn pipeline(&self, gpu: &Gpu, state: PipelineState) -> wgpu::RenderPipeline {
        let options = || wgpu::PipelineCompilationOptions { constants: state.constants, ..Default::default() };
        let module = &self.shader;
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options(),
                buffers: state.buffers,
            },
            fragment: state.targets.map(|targets| wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options(),
                targets,
            }),
            primitive: state.primitive,
            depth_stencil: state.depth,
            multisample: state.multisample,
            multiview_mask: None,
            cache: None,
        })
    }
}

fn depth_test(compare: wgpu::CompareFunction, writes: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState::default(),
    }
}
