//! What the passes that draw meshes share: the vertex layout, and issuing batches.

use super::{PipelineState, Program};
use crate::Gpu;
use crate::assets::Assets;
use crate::draw_list::{Batch, InstanceData, Variant};
use bloss_bundle::mesh::Topology;
use std::ops::Range;
use wgpu::VertexFormat::{Float32x2, Float32x3, Unorm16x2, Unorm16x4};
use wgpu::{VertexAttribute, VertexStepMode, vertex_attr_array};

const INSTANCE_SLOT: u32 = 5;

/// Completes `state` with the variant's vertex layout, features and culling.
pub fn pipeline(gpu: &Gpu, program: &Program, variant: Variant, state: PipelineState) -> wgpu::RenderPipeline {
    let single = |shader_location, format| [VertexAttribute { format, offset: 0, shader_location }];
    let uv_format = if variant.has_float_uvs { Float32x2 } else { Unorm16x2 };
    let streams: [&[VertexAttribute]; 6] = [
        &single(0, if variant.has_float_positions { Float32x3 } else { Unorm16x4 }),
        &vertex_attr_array![1 => Snorm16x2, 2 => Snorm8x4],
        &single(3, uv_format),
        &single(4, uv_format),
        &single(5, Unorm16x4),
        &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x3, 11 => Float32x3, 12 => Float32x3, 13 => Uint32x2],
    ];
    let buffers = (0..).zip(streams).map(|(slot, attributes)| {
        let (array_stride, step_mode) = match slot {
            INSTANCE_SLOT => (size_of::<InstanceData>() as u64, VertexStepMode::Instance),
            _ => (attributes.iter().map(|attribute| attribute.format.size()).sum(), VertexStepMode::Vertex),
        };
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    });
    let primitive = wgpu::PrimitiveState {
        topology: match variant.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        front_face: if variant.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: (!variant.is_double_sided).then_some(wgpu::Face::Back),
        ..Default::default()
    };
    let constants = &[("FEATURES", f64::from(variant.features))];
    program.pipeline(gpu, PipelineState { constants, buffers: &buffers.collect::<Vec<_>>(), primitive, ..state })
}

/// The data that batches refer to.
#[derive(Clone, Copy)]
pub struct Geometry<'a> {
    pub assets: &'a Assets,
    pub instances: &'a wgpu::Buffer,
    pub poses: &'a wgpu::Buffer,
}

pub fn draw<'a>(
    pass: &mut wgpu::RenderPass,
    geometry: Geometry,
    batches: &[Batch],
    pipeline_for: impl Fn(Variant) -> &'a wgpu::RenderPipeline,
) {
    pass.set_vertex_buffer(INSTANCE_SLOT, geometry.instances.slice(..));
    for Batch { drawing, instances } in batches {
        let mesh = &geometry.assets.meshes[drawing.mesh];
        let slice = |range: &Range<usize>| mesh.buffer.slice(range.start as u64..range.end as u64);
        let streams = &mesh.streams;
        // A stream that the mesh lacks is not read, so any other of the same stride can fill its slot.
        let second_uvs = if streams.uvs[1].is_empty() { &streams.uvs[0] } else { &streams.uvs[1] };
        let colors = if streams.colors.is_empty() { &streams.frames } else { &streams.colors };
        for (slot, stream) in (0..).zip([&streams.positions, &streams.frames, &streams.uvs[0], second_uvs, colors]) {
            pass.set_vertex_buffer(slot, slice(stream));
        }
        let index_format =
            if mesh.layout.has_wide_indices() { wgpu::IndexFormat::Uint32 } else { wgpu::IndexFormat::Uint16 };
        pass.set_index_buffer(slice(&streams.indices), index_format);
        pass.set_pipeline(pipeline_for(drawing.variant));
        pass.set_bind_group(1, &geometry.assets.map_groups[drawing.maps], &[]);
        pass.set_bind_group(2, &mesh.deformation, &[]);
        let lod = mesh.layout.lods[drawing.lod];
        pass.draw_indexed(lod.first_index..lod.first_index + lod.index_count, 0, instances.clone());
    }
}
