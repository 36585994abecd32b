//! Writes a frame's statistics into its top left corner, in a font that needs no baking.

use super::{PipelineState, Program, begin, instances, strips};
use crate::frame::Frame;
use crate::targets::{DISPLAY_FORMAT, size_of_view};
use crate::{FrameStats, Gpu, RenderError};
use bytemuck::{Pod, Zeroable};
use font8x8::legacy::BASIC_LEGACY;
use glam::{UVec2, Vec2};

/// In dots.
const CELL: Vec2 = Vec2::new(8.0, 10.0);
/// A dot grows by a pixel for each so many rows of the picture.
const ROWS_PER_PIXEL: u32 = 700;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    edges: [[f32; 2]; 2],
    bits: [u8; 8],
}

pub struct ReadoutPass {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
}

impl ReadoutPass {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..DISPLAY_FORMAT.into() };
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Uint32x2];
        let state = PipelineState {
            buffers: &[instances::<Cell>(&attributes)],
            primitive: strips(),
            targets: Some(&[Some(target)]),
            ..Default::default()
        };
        Ok(Self {
            pipeline: Program::new(gpu, "readout", bloss_shaders::READOUT, &[]).pipeline(gpu, state),
            buffer: gpu.buffer("readout", 0, wgpu::BufferUsages::VERTEX)?,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (frame, stats): (&Frame, &FrameStats),
        target: &wgpu::TextureView,
    ) -> Result<(), RenderError> {
        let time = frame.frame_time.map(|time| ("frame time", format!("{:.1} ms", time.as_secs_f64() * 1000.0)));
        let counts =
            stats.named().into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, count.to_string()));
        let size = UVec2::from(size_of_view(target));
        let step = CELL * (1 + size.y / ROWS_PER_PIXEL) as f32 / size.as_vec2() * Vec2::new(2.0, -2.0);
        let mut cells = Vec::new();
        for (row, (name, value)) in time.into_iter().chain(counts).enumerate() {
            cells.extend(format!(" {name:<17}{value:>9} ").bytes().enumerate().map(|(column, letter)| {
                let corner = Vec2::new(-1.0, 1.0) + Vec2::new(column as f32, row as f32) * step;
                Cell { edges: [corner.into(), (corner + step).into()], bits: BASIC_LEGACY[usize::from(letter)] }
            }));
        }
        gpu.refill(&mut self.buffer, "readout", bytemuck::cast_slice(&cells))?;
        let mut pass = begin(encoder, "readout", target, true);
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..4, 0..cells.len() as u32);
        Ok(())
    }
}
