//! Draws debug lines: in full where they are in plain sight, and faintly through what hides them.

use super::{PipelineState, Program, depth_test};
use crate::frame::LineEnd;
use crate::frame_data::FrameData;
use crate::scene::Job;
use crate::targets::SceneFormat;
use crate::{Gpu, RenderError};
use std::collections::HashMap;
use wgpu::CompareFunction::{GreaterEqual, Less};

pub struct LinePass {
    program: Program,
    pipelines: HashMap<SceneFormat, [wgpu::RenderPipeline; 2]>,
    buffer: wgpu::Buffer,
}

impl LinePass {
    pub fn new(gpu: &Gpu, frame_data: &FrameData) -> Result<Self, RenderError> {
        Ok(Self {
            program: Program::new(gpu, "lines", bloss_shaders::LINES, &[&frame_data.lit_layout]),
            pipelines: HashMap::new(),
            buffer: gpu.buffer("lines", 0, wgpu::BufferUsages::VERTEX)?,
        })
    }

    pub fn draw(
        &mut self,
        &Job { gpu, frame, format, .. }: &Job,
        pass: &mut wgpu::RenderPass,
    ) -> Result<(), RenderError> {
        let pipelines = self.pipelines.entry(format).or_insert_with(|| {
            [(Less, 0.15), (GreaterEqual, 1.0)].map(|(compare, opacity)| {
                let ends = wgpu::VertexBufferLayout {
                    array_stride: size_of::<LineEnd>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
                };
                let state = PipelineState {
                    constants: &[("OPACITY", opacity)],
                    buffers: &[Some(ends)],
                    primitive: wgpu::PrimitiveState {
                        topology: wgpu::PrimitiveTopology::LineList,
                        ..Default::default()
                    },
                    depth: Some(depth_test(compare, false)),
                    multisample: format.multisample(),
                    targets: Some(&format.targets(Some(wgpu::BlendState::ALPHA_BLENDING))),
                    ..Default::default()
                };
                self.program.pipeline(gpu, state)
            })
        });
        gpu.refill(&mut self.buffer, "lines", bytemuck::cast_slice(&frame.lines))?;
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.draw(0..2 * frame.lines.len() as u32, 0..1);
        }
        Ok(())
    }
}
