//! A mesh on the device.

use crate::{Gpu, RenderError};
use bloss_bundle::SharedBytes;
use bloss_bundle::mesh::{MeshLayout, Streams};
use std::ops::Range;
use std::sync::OnceLock;
use wgpu::{BufferUsages, IndexFormat};

/// The ways to list a mesh's triangles.
#[derive(Clone, Copy, PartialEq)]
pub enum Indices {
    AsBaked,
    /// Wound the other way, so that an entity which becomes mirrored needs no new pipeline.
    Reversed,
    Edges,
}

pub struct Mesh {
    pub layout: MeshLayout,
    /// Its joint weights and morphs. Rigid meshes share an empty one.
    pub deformation: wgpu::BindGroup,
    streams: Streams,
    buffer: wgpu::Buffer,
    section: SharedBytes,
    reversed: OnceLock<wgpu::Buffer>,
    edges: OnceLock<wgpu::Buffer>,
}

impl Mesh {
    pub fn upload(
        gpu: &Gpu,
        layout: &MeshLayout,
        section: SharedBytes,
        deformation: wgpu::BindGroup,
    ) -> Result<Self, RenderError> {
        let buffer = gpu.buffer_with("mesh", section.as_ref(), BufferUsages::VERTEX | BufferUsages::INDEX)?;
        let (reversed, edges) = Default::default();
        Ok(Self { layout: layout.clone(), deformation, streams: layout.streams(), buffer, section, reversed, edges })
    }

    /// Sets the pass's first five vertex buffers and its index buffer, and returns the indices of a LOD.
    pub fn bind(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        way: Indices,
        lod: usize,
    ) -> Result<Range<u32>, RenderError> {
        let slice = |range: &Range<usize>| self.buffer.slice(range.start as u64..range.end as u64);
        let streams = &self.streams;
        // A stream that the mesh lacks is not read, so any other of the same stride can fill its slot.
        let second_uvs = if streams.uvs[1].is_empty() { &streams.uvs[0] } else { &streams.uvs[1] };
        let colors = if streams.colors.is_empty() { &streams.frames } else { &streams.colors };
        for (slot, stream) in (0..).zip([&streams.positions, &streams.frames, &streams.uvs[0], second_uvs, colors]) {
            pass.set_vertex_buffer(slot, slice(stream));
        }
        let lod = self.layout.lods[lod];
        let range = lod.first_index..lod.first_index + lod.index_count;
        let (buffer, corners) = match way {
            Indices::Reversed if self.layout.topology.is_triangles() => (&self.reversed, &[0, 2, 1][..]),
            Indices::Edges => (&self.edges, &[0, 1, 1, 2, 2, 0][..]),
            _ => {
                let format = if self.layout.has_wide_indices() { IndexFormat::Uint32 } else { IndexFormat::Uint16 };
                pass.set_index_buffer(slice(&streams.indices), format);
                return Ok(range);
            }
        };
        let buffer = match buffer.get() {
            Some(made) => made,
            None => {
                let baked: Vec<u32> = self.layout.indices(self.section.as_ref()).collect();
                let listed = baked.chunks_exact(3).flat_map(|triangle| corners.iter().map(|&corner| triangle[corner]));
                let made =
                    gpu.buffer_with("indices", bytemuck::cast_slice(&listed.collect::<Vec<_>>()), BufferUsages::INDEX)?;
                buffer.get_or_init(|| made)
            }
        };
        pass.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        Ok(range.start / 3 * corners.len() as u32..range.end / 3 * corners.len() as u32)
    }
}
