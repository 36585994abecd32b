//! Baked meshes. A mesh's section is a run of vertex streams and then indices, ready to upload.

use crate::Bounds;
use crate::deformation::Deformation;
use crate::terrain::Grid;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Turns 16-bit fractions back into values: `offset + scale * fraction`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantisation<Offset> {
    pub offset: Offset,
    pub scale: f32,
}

/// A vertex's normal and tangent.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TangentFrame {
    /// The normal folded onto an octahedron.
    pub normal: [i16; 2],
    /// The tangent, then the sign of the bitangent.
    pub tangent: [i8; 4],
}

/// One level of detail: a run of indices into the mesh's shared vertices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lod {
    pub first_index: u32,
    pub index_count: u32,
    /// How far the surface strays from the source, in the mesh's units.
    pub error: f32,
}

/// What a mesh's indices list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

impl Topology {
    pub fn is_triangles(&self) -> bool {
        *self == Self::Triangles
    }

    pub fn triangles_in(self, indices: usize) -> usize {
        if self.is_triangles() { indices / 3 } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshLayout {
    pub vertex_count: u32,
    pub index_count: u32,
    pub bounds: Bounds,
    /// `None` means that positions are floats.
    pub positions: Option<Quantisation<[f32; 3]>>,
    /// `None` means that UVs are floats.
    pub uvs: Option<Quantisation<[f32; 2]>>,
    /// 1 or 2.
    pub uv_sets: u32,
    pub has_colors: bool,
    /// Finest first.
    pub lods: Vec<Lod>,
    /// Of a mesh with a skin or morph targets, whose positions are floats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deformation: Option<Deformation>,
    #[serde(default, skip_serializing_if = "Topology::is_triangles")]
    pub topology: Topology,
    /// Points and lines may have none, and are then not lit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_normals: bool,
}

/// Where each stream lies in a mesh's section. An absent stream is empty.
pub struct Streams {
    pub positions: Range<usize>,
    pub frames: Range<usize>,
    pub uvs: [Range<usize>; 2],
    pub colors: Range<usize>,
    pub deformation: Range<usize>,
    pub indices: Range<usize>,
}

impl MeshLayout {
    /// 0xFFFF restarts a strip on some drivers, so 16-bit indices stop short of it.
    pub fn has_wide_indices(&self) -> bool {
        self.vertex_count > u32::from(u16::MAX)
    }

    pub fn triangles(&self, lod: usize) -> usize {
        self.topology.triangles_in(self.lods[lod].index_count as usize)
    }

    pub fn streams(&self) -> Streams {
        let vertices = self.vertex_count as usize;
        let mut end = 0;
        let mut next = |bytes: usize| {
            end += bytes;
            end - bytes..end
        };
        let uv_bytes = vertices * if self.uvs.is_some() { 4 } else { 8 };
        Streams {
            positions: next(vertices * if self.positions.is_some() { 8 } else { 12 }),
            frames: next(vertices * size_of::<TangentFrame>()),
            uvs: [next(uv_bytes), next(if self.uv_sets > 1 { uv_bytes } else { 0 })],
            colors: next(if self.has_colors { vertices * 8 } else { 0 }),
            deformation: next(self.deformation.as_ref().map_or(0, |each| each.words as usize * 4)),
            indices: next(self.index_count as usize * if self.has_wide_indices() { 4 } else { 2 }),
        }
    }

    /// Every index of every LOD, read from the mesh's section.
    pub fn indices<'a>(&self, section: &'a [u8]) -> impl Iterator<Item = u32> + use<'a> {
        let width = if self.has_wide_indices() { 4 } else { 2 };
        section[self.streams().indices].chunks_exact(width).map(|bytes| match *bytes {
            [low, high] => u16::from_le_bytes([low, high]).into(),
            _ => bytemuck::pod_read_unaligned(bytes),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mesh {
    pub layout: MeshLayout,
    pub section: u32,
}

/// Geometry for a `convex` or `mesh` collider, in the model's space: points, then triangles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CollisionMesh {
    pub point_count: u32,
    pub triangle_count: u32,
    pub section: u32,
    /// Of a terrain, whose section holds only the height of each point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grid: Option<Grid>,
}

impl CollisionMesh {
    pub fn byte_length(&self) -> usize {
        match self.grid {
            Some(grid) => grid.columns() * grid.rows() * 4,
            None => (self.point_count as usize + self.triangle_count as usize) * 12,
        }
    }

    pub fn read(&self, section: &[u8]) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
        if let Some(grid) = self.grid {
            let heights: Vec<f32> = bytemuck::pod_collect_to_vec(section);
            let points = (0..heights.len()).map(|at| grid.point(&heights, at % grid.columns(), at / grid.columns()));
            return (points.collect(), Grid::triangles(grid.cells).collect());
        }
        let (points, triangles) = section.split_at(self.point_count as usize * 12);
        (bytemuck::pod_collect_to_vec(points), bytemuck::pod_collect_to_vec(triangles))
    }
}
