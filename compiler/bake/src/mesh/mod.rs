//! Bakes one primitive: complete its vertices, weld, simplify, reorder, quantise.

mod deformation;
mod lod;
mod order;
mod quantise;
#[cfg(test)]
mod tests;
pub mod unpacked;
mod vertices;

pub use deformation::derive_morph_normals;
pub use lod::MOST_SIMPLIFIED_LEVELS;

use crate::cache::Key;
use crate::held::HeldGeometry;
use crate::jobs::{Bulky, Step};
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::mesh::{Lod, MeshLayout, Topology};
use bloss_scene::Problem;
use serde::{Deserialize, Serialize};

pub struct MeshStep {
    geometry: HeldGeometry,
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

impl Bulky for BakedMesh {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.bytes]
    }
}

impl MeshStep {
    pub fn new(geometry: HeldGeometry, material: &Material, joint_count: Option<usize>, lods: usize) -> Self {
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
            lods: if joint_count.is_none() && !geometry.has_morphs { lods } else { 0 },
            joint_count,
        };
        Self { geometry, settings }
    }
}

impl Step for MeshStep {
    type Output = BakedMesh;

    fn key(&self) -> Key {
        Key::new("mesh 5", &self.settings, [self.geometry.digest])
    }

    fn run(&self) -> Result<BakedMesh, Problem> {
        self.bake(self.settings.lods)
    }
}

impl MeshStep {
    pub fn unsimplified(&self) -> Result<BakedMesh, Problem> {
        self.bake(0)
    }

    fn bake(&self, lods: usize) -> Result<BakedMesh, Problem> {
        let source = self.geometry.get()?;
        let geometry = deformation::with_normals_to_morph(&source);
        let deformers = deformation::Deformers::of(&geometry, self.settings.joint_count);
        let (vertices, indices) = vertices::complete(&geometry, &self.settings, deformers.as_ref());
        let (vertices, indices, lods, positions) = match geometry.topology {
            Topology::Triangles => {
                let (vertices, indices) = vertices::welded(vertices, indices);
                let grid = || deformers.is_none().then(|| quantise::position_grid(&vertices, &indices)).flatten();
                let ((mut indices, lods), positions) = rayon::join(|| lod::chain(&vertices, &indices, lods), grid);
                // Fetch order follows the indices, so it comes after they are in cache order.
                (order::for_fetching(&vertices, &mut indices), indices, lods, positions)
            }
            Topology::Lines | Topology::Points => {
                let all = Lod { first_index: 0, index_count: indices.len() as u32, error: 0.0 };
                (vertices, indices, vec![all], None)
            }
        };
        let deformation = deformers.map(|each| each.stream(&vertices));
        Ok(quantise::pack(&geometry, (&vertices, positions), &indices, lods, &self.settings, deformation))
    }
}
