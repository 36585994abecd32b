//! One file for each pass. `renderer`, `scene` and `finish` say in which order they run.

pub mod backdrop;
pub mod deferred;
pub mod glow;
pub mod lines;
pub mod meshes;
pub mod occlusion;
pub mod particles;
pub mod post;
pub mod readout;
pub mod shadow;
pub mod sky;
pub mod sprites;
pub mod text;
pub mod tone_map;
pub mod water;

use crate::targets::{DEPTH_FORMAT, depth_attachment};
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
    /// The vertex and the fragment function, where the shader has several.
    pub entries: [Option<&'a str>; 2],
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
        let _span = tracing::info_span!("make a pipeline", label = %self.label).entered();
        gpu.count_pipelines(1);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: state.entries[0],
                compilation_options: options(),
                buffers: state.buffers,
            },
            fragment: state.targets.map(|targets| wgpu::FragmentState {
                module,
                entry_point: state.entries[1],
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

/// Starts a pass with one colour target, which keeps what it holds if the pass blends into it.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    blends: bool,
) -> wgpu::RenderPass<'a> {
    let load = if blends { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::BLACK) };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    })
}

/// Starts a pass that clears depth, and any colour targets, and then draws into them.
pub fn begin_with_depth<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    (depth, farthest): (&wgpu::TextureView, f32),
    colors: &[wgpu::TextureView],
) -> wgpu::RenderPass<'a> {
    let color = |view| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() })
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &colors.iter().map(color).collect::<Vec<_>>(),
        depth_stencil_attachment: Some(depth_attachment(depth, Some(farthest), wgpu::StoreOp::Store)),
        ..Default::default()
    })
}

/// Of squares that are one instance each.
fn strips() -> wgpu::PrimitiveState {
    wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() }
}

/// Runs a pipeline over every pixel of the pass's target.
fn cover(mut pass: wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..3, 0..1);
}

/// Stands for a `bool` among a pipeline's constants.
fn flag(is_on: bool) -> f64 {
    is_on.into()
}

fn instances<T>(attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })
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
