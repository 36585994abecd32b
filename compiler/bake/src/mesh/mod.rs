//! Bakes one primitive: complete its vertices, weld, simplify, reorder, quantise.

mod deformation;
mod lod;
mod quantise;
#[cfg(test)]
mod tests;
mod vertices;

pub use deformation::derive_morph_normals;
pub use lod::MOST_SIMPLIFIED_LEVELS;

use crate::cache::Key;
use crate::jobs::Step;
use crate::model::Geometry;
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::mesh::{Lod, MeshLayout, Topology};
use bloss_scene::Problem;
use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use vertices::Vertex;

pub struct MeshStep {
    geometry: Arc<Geometry>,
    settings: Settings,
}

/// What the mesh needs to know of its material.
#[derive(Serialize)]
struct Settings {
    /// The UV set of the normal map, if there is one, and the rows that scale and turn it.
    tangent_uvs: Option<(usize, [[f32; 2]; 2])>,
    uv_sets: usize,
    /// The most that any map magnifies the UVs, and with them their rounding.
    uv_tiling: f32,
    /// How many simplified levels it may have.
    lods: usize,
    /// Of the skin of the mesh's node. The joint after the last moves the vertices that have none.
    joint_count: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct BakedMesh {
    pub layout: MeshLayout,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl MeshStep {
    pub fn new(geometry: &Arc<Geometry>, material: &Material, joint_count: Option<usize>, lods: usize) -> Self {
        // A terrain lays its maps by position.
        let plain = Material::default();
        let material = if material.paints.is_empty() { material } else { &plain };
        let normal_map = material.map(Slot::Normal).or(material.map(Slot::ClearcoatNormal));
        let tilings = material.maps.iter().flat_map(|map| map.uv_transform).map(|[u, v, _]| u.abs() + v.abs());
        let settings = Settings {
            tangent_uvs: normal_map.map(|map| (map.uv_set as usize, map.uv_transform.map(|[u, v, _]| [u, v]))),
            uv_sets: material.maps.iter().map(|map| map.uv_set as usize + 1).max().unwrap_or(1),
            uv_tiling: tilings.reduce(f32::max).unwrap_or(1.0),
            // What looks the same at rest may not once it bends.
            lods: if joint_count.is_none() && geometry.morph_targets.is_empty() { lods } else { 0 },
            joint_count,
        };
        Self { geometry: Arc::clone(geometry), settings }
    }
}

impl Step for MeshStep {
    type Output = BakedMesh;

    fn key(&self) -> Key {
        let Geometry { topology, indices, positions, normals, tangents, uvs, colors, influences, morph_targets } =
            &*self.geometry;
        let inputs = [
            cast_slice(indices),
            cast_slice(positions),
            cast_slice(normals),
            cast_slice(tangents),
            cast_slice(&uvs[0]),
            cast_slice(&uvs[1]),
            cast_slice(colors),
        ];
        let joints = influences.iter().flat_map(|set| [cast_slice(&set.joints), cast_slice(&set.weights)]);
        let morphs = morph_targets.iter().flat_map(|to| [cast_slice(&to.positions), cast_slice(&to.normals)]);
        let inputs: Vec<&[u8]> = inputs.into_iter().chain(joints).chain(morphs).collect();
        Key::new("mesh 4", &(&self.settings, topology, influences.len()), &inputs)
    }

    fn run(&self) -> Result<BakedMesh, Problem> {
        let geometry = deformation::with_normals_to_morph(&self.geometry);
        let deformers = deformation::Deformers::of(&geometry, self.settings.joint_count);
        let (vertices, indices) = vertices::complete(&geometry, &self.settings, deformers.as_ref());
        let (vertices, indices, lods) = match geometry.topology {
            Topology::Triangles => optimise(&vertices, &indices, self.settings.lods),
            Topology::Lines | Topology::Points => {
                let all = Lod { first_index: 0, index_count: indices.len() as u32, error: 0.0 };
                (vertices, indices, vec![all])
            }
        };
        let deformation = deformers.map(|each| each.stream(&vertices));
        Ok(quantise::pack(&geometry, &vertices, &indices, lods, &self.settings, deformation))
    }
}

fn optimise(vertices: &[Vertex], indices: &[u32], simplified_levels: usize) -> (Vec<Vertex>, Vec<u32>, Vec<Lod>) {
    let (count, remap) = meshopt::generate_vertex_remap(vertices, Some(indices));
    let indices = meshopt::remap_index_buffer(Some(indices), count, &remap);
    let vertices = meshopt::remap_vertex_buffer(vertices, count, &remap);

    let (mut indices, lods) = lod::chain(&vertices, indices, simplified_levels);
    // Fetch order follows the indices, so it comes after they are in cache order.
    let vertices = meshopt::optimize_vertex_fetch(&mut indices, &vertices);
    (vertices, indices, lods)
}
