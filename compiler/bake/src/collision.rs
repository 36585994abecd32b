//! Geometry for `convex` and `mesh` colliders. It comes from the source, never from baked meshes,
//! so that bake quality cannot change the simulation.

use crate::cache::Key;
use crate::held::HeldGeometry;
use crate::jobs::{Bulky, Step};
use crate::terrain::Heights;
use bloss_bundle::Bounds;
use bloss_bundle::terrain::Grid;
use bloss_scene::{Code, Problem};
use bytemuck::cast_slice;
use glam::{Affine3A, Vec3};
use rapier3d::parry::transformation::try_convex_hull;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Of one collider, and of all that a navmesh is made from. A mesh counts each time that it is placed.
pub const MOST_TRIANGLES: u64 = 1 << 26;

#[derive(Clone)]
pub struct CollisionStep {
    pub geometry: Vec<(Affine3A, HeldGeometry)>,
    pub is_convex: bool,
    /// Of a terrain that is not to be convex. It takes the place of the geometry.
    pub heights: Option<Arc<Heights>>,
}

#[derive(Serialize, Deserialize)]
pub struct BakedCollision {
    pub point_count: u32,
    pub triangle_count: u32,
    pub grid: Option<Grid>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Bulky for BakedCollision {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.bytes]
    }
}

impl BakedCollision {
    pub fn of(points: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let bytes = [cast_slice::<_, u8>(points), cast_slice(triangles)].concat();
        Self { point_count: points.len() as u32, triangle_count: triangles.len() as u32, grid: None, bytes }
    }
}

impl Step for CollisionStep {
    type Output = BakedCollision;

    fn key(&self) -> Key {
        if let Some(heights) = &self.heights {
            return heights.key("height field 1");
        }
        let transforms: Vec<[f32; 12]> = self.geometry.iter().map(|(transform, _)| transform.to_cols_array()).collect();
        Key::new("collision 1", &(self.is_convex, transforms), self.geometry.iter().map(|(_, each)| each.digest))
    }

    fn run(&self) -> Result<BakedCollision, Problem> {
        if let Some(&Heights { grid, ref values }) = self.heights.as_deref() {
            let (point_count, triangle_count) = (values.len() as u32, 2 * grid.cells[0] * grid.cells[1]);
            return Ok(BakedCollision {
                point_count,
                triangle_count,
                grid: Some(grid),
                bytes: cast_slice(values).to_vec(),
            });
        }
        if self.geometry.iter().map(|(_, each)| each.triangles).sum::<u64>() > MOST_TRIANGLES {
            let message =
                format!("its nodes show more than {MOST_TRIANGLES} triangles, which is too many to collide with");
            return Err(Problem::new(Code::TooLarge, message, "take the collider from a simpler model"));
        }
        let (mut points, mut triangles) = self.welded()?;
        if triangles.is_empty() {
            return Err(Problem::new(
                Code::BadAsset,
                "it has no triangles to collide with",
                "use a `box`, `sphere` or `capsule` collider",
            ));
        }
        if self.is_convex {
            (points, triangles) = hull(&points).ok_or_else(|| {
                Problem::new(Code::BadAsset, "it is flat, so it has no convex hull", "use a `mesh` or `box` collider")
            })?;
        }
        Ok(BakedCollision::of(&points, &triangles))
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        self.run().map(|_| Vec::new())
    }
}

type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

impl CollisionStep {
    /// Joins vertices that only UVs or normals told apart; bodies would catch on such seams.
    fn welded(&self) -> Result<Triangles, Problem> {
        let mut corners: Vec<[f32; 3]> = Vec::new();
        for (transform, geometry) in &self.geometry {
            let (geometry, is_mirrored) = (geometry.get()?, transform.matrix3.determinant() < 0.0);
            for triangle in geometry.indices.as_chunks::<3>().0.iter().filter(|_| geometry.topology.is_triangles()) {
                // Adding zero turns -0 into 0, so that equal points have equal bytes.
                let [a, b, c] =
                    triangle.map(|index| transform.transform_point3(geometry.positions[index as usize].into()) + 0.0);
                if (b - a).cross(c - a) != Vec3::ZERO {
                    corners.extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(<[f32; 3]>::from));
                }
            }
        }
        if corners.is_empty() {
            return Ok(Triangles::default());
        }
        let (count, remap) = meshopt::generate_vertex_remap(&corners, None);
        Ok((meshopt::remap_vertex_buffer(&corners, count, &remap), remap.as_chunks().0.to_vec()))
    }
}

fn hull(points: &[[f32; 3]]) -> Option<Triangles> {
    let points: Vec<Vec3> = points.iter().map(|&point| point.into()).collect();
    let (corners, faces) = try_convex_hull(&points).ok()?;
    let bounds = Bounds::around(corners.iter().copied())?;
    let cone = |face: &[u32; 3]| {
        let [a, b, c] =
            face.map(|index| (corners[index as usize] - bounds.center()) / bounds.half_extents().max_element());
        a.dot(b.cross(c))
    };
    let has_volume = faces.iter().map(cone).sum::<f32>().abs() > 1e-4;
    has_volume.then(|| (corners.iter().map(|&corner| corner.into()).collect(), faces))
}
