//! Packs vertices into streams, as 16-bit fractions wherever that cannot be seen.

use super::vertices::{Vertex, adapter};
use super::{BakedMesh, Settings};
use crate::model::Geometry;
use crate::octahedron::fold_signed;
use bloss_bundle::Bounds;
use bloss_bundle::deformation::Deformation;
use bloss_bundle::mesh::{Lod, MeshLayout, Quantisation, TangentFrame};
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bytemuck::Pod;
use glam::Vec3;
use rayon::prelude::*;

const STEPS: f32 = u16::MAX as f32;
/// About a quarter of a millimetre, which 16 bits stretch over 16 metres.
const COARSEST_POSITION_STEP: f32 = 1.0 / 4096.0;

pub(super) fn pack(
    source: &Geometry,
    (vertices, positions): (&[Vertex], Option<Quantisation<[f32; 3]>>),
    indices: &[u32],
    lods: Vec<Lod>,
    settings: &Settings,
    deformation: Option<(Deformation, Vec<u32>)>,
) -> BakedMesh {
    let (deformation, deformation_words) = deformation.unzip();
    let uv_sets = &[0, 1][..settings.uv_sets];
    let layout = MeshLayout {
        vertex_count: vertices.len() as u32,
        index_count: indices.len() as u32,
        bounds: Bounds::around(vertices.iter().map(|vertex| vertex.position.into())).unwrap_or_default(),
        positions,
        // Rounding to the nearest step stays under half a texel of the largest texture.
        uvs: Some(grid(vertices.iter().flat_map(|vertex| uv_sets.iter().map(|&set| vertex.uvs[set]))))
            .filter(|grid| grid.scale / STEPS * settings.uv_tiling <= 1.0 / MAX_TEXTURE_SIDE as f32),
        uv_sets: uv_sets.len() as u32,
        has_colors: vertices.iter().any(|vertex| vertex.color != [1.0; 4]),
        lods,
        deformation,
        topology: source.topology,
        lacks_normals: !source.topology.is_triangles() && source.normals.is_empty(),
    };

    let mut bytes = Vec::with_capacity(layout.streams().indices.end);
    match &layout.positions {
        Some(grid) => {
            append(&mut bytes, vertices.iter().map(|vertex| snap(grid, vertex.position)).map(|[x, y, z]| [x, y, z, 0]))
        }
        None => append(&mut bytes, vertices.iter().map(|vertex| vertex.position)),
    }
    let frames: Vec<TangentFrame> = vertices.par_iter().with_min_len(1 << 14).map(tangent_frame).collect();
    bytes.extend_from_slice(bytemuck::cast_slice(&frames));
    for &set in uv_sets {
        match &layout.uvs {
            Some(grid) => append(&mut bytes, vertices.iter().map(|vertex| snap(grid, vertex.uvs[set]))),
            None => append(&mut bytes, vertices.iter().map(|vertex| vertex.uvs[set])),
        }
    }
    if layout.has_colors {
        append(
            &mut bytes,
            vertices.iter().map(|vertex| vertex.color.map(|part| meshopt::quantize_unorm(part, 16) as u16)),
        );
    }
    append(&mut bytes, deformation_words.into_iter().flatten());
    if layout.has_wide_indices() {
        bytes.extend_from_slice(bytemuck::cast_slice(indices));
    } else {
        append(&mut bytes, indices.iter().map(|&index| index as u16));
    }
    BakedMesh { layout, bytes }
}

fn append<T: Pod>(bytes: &mut Vec<u8>, values: impl Iterator<Item = T>) {
    values.for_each(|value| bytes.extend_from_slice(bytemuck::bytes_of(&value)));
}

/// The finest grid that covers `points`. Its step is a power of two and it passes through the
/// origin, so round coordinates lie on it exactly.
fn grid<const N: usize>(points: impl Iterator<Item = [f32; N]>) -> Quantisation<[f32; N]> {
    let (mut min, mut max) = ([f32::MAX; N], [f32::MIN; N]);
    for point in points {
        for axis in 0..N {
            (min[axis], max[axis]) = (min[axis].min(point[axis]), max[axis].max(point[axis]));
        }
    }
    let extent = (0..N).map(|axis| max[axis] - min[axis]).fold(1e-6, f32::max).min(f32::MAX);
    let step = libm::ldexpf(1.0, libm::frexpf(extent / (STEPS - 1.0)).1);
    Quantisation { offset: min.map(|least| (least / step).floor() * step), scale: step * STEPS }
}

fn steps<const N: usize>(grid: &Quantisation<[f32; N]>, point: [f32; N]) -> [f32; N] {
    std::array::from_fn(|axis| (point[axis] - grid.offset[axis]) / (grid.scale / STEPS))
}

fn snap<const N: usize>(grid: &Quantisation<[f32; N]>, point: [f32; N]) -> [u16; N] {
    steps(grid, point).map(|steps| (steps + 0.5) as u16)
}

/// Another mesh may share this one's open border, so those vertices must not move at all.
pub(super) fn position_grid(vertices: &[Vertex], indices: &[u32]) -> Option<Quantisation<[f32; 3]>> {
    let grid = Some(grid(vertices.iter().map(|vertex| vertex.position)))
        .filter(|grid| grid.scale / STEPS <= COARSEST_POSITION_STEP)?;
    let same_place = meshopt::generate_position_remap(&adapter(vertices));
    // An edge that two triangles share cancels out, so a vertex is left with a sum only if it is on a border.
    let mark = |vertex: usize| {
        (vertex as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    let mut sums = vec![0_u64; vertices.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| same_place[index as usize] as usize);
        if a != b && b != c && c != a {
            [[a, b, c], [b, c, a], [c, a, b]]
                .into_iter()
                .for_each(|[own, next, last]| sums[own] ^= mark(next) ^ mark(last));
        }
    }
    let mut border = vertices.iter().zip(sums).filter(|(_, sum)| *sum != 0);
    border.all(|(vertex, _)| steps(&grid, vertex.position).iter().all(|steps| steps.fract() == 0.0)).then_some(grid)
}

fn tangent_frame(vertex: &Vertex) -> TangentFrame {
    let normal = Vec3::from(vertex.normal);
    let tangent = Vec3::from_slice(&vertex.tangent).normalize_or(normal.any_orthonormal_vector());
    TangentFrame {
        normal: fold_signed(normal).to_array().map(|part| meshopt::quantize_snorm(part, 16) as i16),
        tangent: tangent
            .extend(vertex.tangent[3].signum())
            .to_array()
            .map(|part| meshopt::quantize_snorm(part, 8) as i8),
    }
}
