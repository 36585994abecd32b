//! Turns `collider` components into rapier's shapes.

use super::hull::steady_hull;
use bloss_bundle::components::{Collider, ColliderKind};
use bloss_bundle::terrain::Grid;
use bloss_bundle::volume::Volume;
use bloss_bundle::{Bounds, Bundle};
use glam::Vec3;
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{SharedShape, TriMeshFlags};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// A script that changes a scale at every tick must not fill memory with shapes.
const MOST_KEPT: usize = 4096;

/// The model or shape of a collider's entity.
#[derive(Clone, Copy)]
pub struct Fit {
    /// Before scaling.
    pub bounds: Bounds,
    pub scale: Vec3,
    pub collision_mesh: Option<u32>,
}

/// A collision mesh, how it is used, and the bits of its scale.
type Key = (u32, ColliderKind, [u32; 3]);

/// Entities with the same model and scale share one shape.
#[derive(Default)]
pub struct Shapes(Mutex<HashMap<Key, Option<SharedShape>>>);

impl Shapes {
    /// The shape, and its centre in the entity's unscaled frame.
    pub fn shape(&self, bundle: &Bundle, collider: &Collider, fit: Option<Fit>) -> (SharedShape, Vec3) {
        let follows_model = matches!(collider.kind, ColliderKind::Convex | ColliderKind::Mesh);
        // A zero scale flattens a mesh until only its box is left to collide with.
        let mesh = fit.filter(|_| follows_model).and_then(|fit| self.mesh_shape(bundle, collider.kind, fit));
        let (shape, center) = match (mesh, collider.volume(fit.map(|fit| (fit.bounds, fit.scale)))) {
            (Some(mesh), _) => (mesh, Vec3::ZERO),
            (_, (Volume::Box(half), center)) => (SharedShape::cuboid(half.x, half.y, half.z), center),
            (_, (Volume::Sphere(radius), center)) => (SharedShape::ball(radius), center),
            (_, (Volume::Capsule { half_height, radius }, center)) => {
                (SharedShape::capsule_y(half_height, radius), center)
            }
        };
        (shape, center + Vec3::from(collider.offset))
    }

    fn mesh_shape(
        &self,
        bundle: &Bundle,
        kind: ColliderKind,
        Fit { scale, collision_mesh, .. }: Fit,
    ) -> Option<SharedShape> {
        let index = collision_mesh.filter(|_| scale.abs().min_element() > 1e-9)?;
        let make = || {
            let mesh = &bundle.manifest().collision_meshes[index as usize];
            let section = bundle.section(mesh.section);
            if let Some(grid) = mesh.grid.filter(|_| kind == ColliderKind::Mesh && scale.min_element() > 0.0) {
                return Some(height_field(grid, section, scale));
            }
            let (points, mut triangles) = mesh.read(section);
            let points: Vec<Vec3> = points.into_iter().map(|point| Vec3::from(point) * scale).collect();
            if scale.element_product() < 0.0 {
                triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            match kind {
                ColliderKind::Convex => steady_hull(&points),
                // Without the fix, the edges inside a flat floor deflect what rolls over them.
                _ => {
                    SharedShape::trimesh_with_flags(points, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
                }
            }
        };
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.entry((index, kind, scale.to_array().map(f32::to_bits))).or_insert_with(make).clone()
    }
}

fn height_field(grid: Grid, section: &[u8], scale: Vec3) -> SharedShape {
    let heights = section.as_chunks().0;
    let height = |row, column| f32::from_le_bytes(heights[row * grid.columns() + column]);
    let size = Vec3::new(2.0 * grid.half_size[0], 1.0, 2.0 * grid.half_size[1]) * scale;
    SharedShape::heightfield_with_flags(
        Array2::from_fn(grid.rows(), grid.columns(), height),
        size,
        HeightFieldFlags::FIX_INTERNAL_EDGES,
    )
}
