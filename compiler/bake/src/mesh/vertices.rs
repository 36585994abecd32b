//! Gives every vertex all its attributes, computing the normals and tangents that are missing.

use super::Settings;
use super::deformation::Deformers;
use crate::model::Geometry;
use bevy_mikktspace::TangentSpace;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uvs: [[f32; 2]; 2],
    pub color: [f32; 4],
    pub tangent: [f32; 4],
    /// Vertices that move alike share this, and only they are welded.
    pub motion: u32,
}

pub fn adapter(vertices: &[Vertex]) -> meshopt::VertexDataAdapter<'_> {
    meshopt::VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0)
        .expect("the stride is the vertex's size")
}

/// Attributes that the material does not use are left zero, so that they do not stop welding.
pub(super) fn complete(
    geometry: &Geometry,
    settings: &Settings,
    deformers: Option<&Deformers>,
) -> (Vec<Vertex>, Vec<u32>) {
    let vertex = |index: usize| Vertex {
        position: geometry.positions[index],
        normal: geometry.normals.get(index).map_or(Vec3::ZERO, |&normal| Vec3::from(normal).normalize_or_zero()).into(),
        uvs: [0, 1]
            .map(|set| geometry.uvs[set].get(index).filter(|_| set < settings.uv_sets).copied().unwrap_or_default()),
        color: geometry.colors.get(index).copied().unwrap_or([1.0; 4]),
        tangent: settings.tangent_uvs.and(geometry.tangents.get(index)).copied().unwrap_or_default(),
        motion: deformers.map_or(0, |deformers| deformers.motion_of(index)),
    };
    let mut vertices: Vec<Vertex> =
        (0..geometry.positions.len()).into_par_iter().with_min_len(1 << 14).map(vertex).collect();
    let mut indices = geometry.indices.clone();

    let lacks_normals = vertices.iter().any(|vertex| vertex.normal == [0.0; 3]);
    // Some exporters fill the attribute with zeros.
    let lacks_tangents = geometry.tangents.iter().all(|tangent| tangent[..3] == [0.0; 3]);
    let uvs = settings.tangent_uvs.filter(|&(_, [[across, first_shear], [second_shear, down]])| {
        // Those of the file follow its UVs, not a map that is turned or mirrored on them.
        lacks_tangents || across < 0.0 || down < 0.0 || [first_shear, second_shear] != [0.0; 2]
    });
    if !geometry.topology.is_triangles() {
        vertices
            .iter_mut()
            .filter(|vertex| vertex.normal == [0.0; 3])
            .for_each(|vertex| vertex.normal = Vec3::Y.into());
    } else if lacks_normals || uvs.is_some() {
        // Both are computed for each corner of each triangle; welding joins what comes out equal.
        vertices = indices.iter().map(|&index| vertices[index as usize]).collect();
        indices = (0..vertices.len() as u32).collect();
        vertices.as_chunks_mut().0.iter_mut().for_each(fill_flat_normals);
        if let Some((uv_set, uv_rows)) = uvs {
            let Ok(()) = bevy_mikktspace::generate_tangents(&mut Corners { corners: &mut vertices, uv_set, uv_rows })
            else {
                unreachable!("its error type has no values")
            };
        }
    }
    // Welding compares bytes, and adding zero turns -0 into 0.
    for [floats @ .., _motion] in bytemuck::cast_slice_mut::<_, [f32; 19]>(&mut vertices) {
        floats.iter_mut().for_each(|number| *number += 0.0);
    }
    (vertices, indices)
}

/// Joins equal vertices.
pub(super) fn welded(vertices: Vec<Vertex>, indices: Vec<u32>) -> (Vec<Vertex>, Vec<u32>) {
    let words = bytemuck::cast_slice::<_, [u32; 19]>(&vertices);
    // Short hashes are far quicker to match than whole vertices, and all cores can make them.
    let mix = |hash: u64, &word: &u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hashes: Vec<u64> = words.par_iter().with_min_len(1 << 14).map(|words| words.iter().fold(0, mix)).collect();
    let (count, remap) = meshopt::generate_vertex_remap(&hashes, Some(&indices));
    if count == vertices.len() {
        return (vertices, indices);
    }
    let weld = |(count, remap): (usize, &[u32])| {
        (
            meshopt::remap_vertex_buffer(&vertices, count, remap),
            meshopt::remap_index_buffer(Some(&indices), count, remap),
        )
    };
    let by_hash = weld((count, &remap));
    let kept = bytemuck::cast_slice::<_, [u32; 19]>(&by_hash.0);
    if words.iter().zip(&remap).all(|(own, &new)| kept.get(new as usize).is_none_or(|kept| kept == own)) {
        return by_hash;
    }
    let (count, remap) = meshopt::generate_vertex_remap(&vertices, Some(&indices));
    weld((count, &remap))
}

fn fill_flat_normals(triangle: &mut [Vertex; 3]) {
    let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position).as_dvec3());
    for corner in triangle.iter_mut().filter(|corner| corner.normal == [0.0; 3]) {
        corner.normal = (b - a).cross(c - a).normalize_or(glam::DVec3::Y).as_vec3().into();
    }
}

struct Corners<'a> {
    corners: &'a mut [Vertex],
    uv_set: usize,
    /// The tangents follow the map as it lies on the surface, turned or mirrored.
    uv_rows: [[f32; 2]; 2],
}

struct PortableMaths;

impl bevy_mikktspace::Ops for PortableMaths {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl bevy_mikktspace::Geometry<PortableMaths> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.corners.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corners[face * 3 + corner].position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.corners[face * 3 + corner].normal
    }

    /// MikkTSpace expects v to run up the image, and ours runs down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.corners[face * 3 + corner].uvs[self.uv_set];
        let [u, v] = self.uv_rows.map(|[across, down]| across * u + down * v);
        [u, -v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.corners[face * 3 + corner].tangent = space.unwrap_or_default().tangent_encoded();
    }
}
