//! Turns `collider` components into rapier's shapes.

use crate::hull::steady_hull;
use bloss_bundle::components::{Collider, ColliderKind};
use bloss_bundle::terrain::Grid;
use bloss_bundle::{Bounds, Bundle};
use glam::Vec3;
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{SharedShape, TriMeshFlags};
use std::collections::HashMap;

/// The half size of a collider that has neither a written size nor a model to fit.
const DEFAULT_HALF_SIZE: f32 = 0.5;
/// A box that is fitted to a flat model still needs some thickness.
const THINNEST: f32 = 0.001;

/// The model or shape of a collider's entity.
#[derive(Clone, Copy)]
pub struct Fit {
    /// Before scaling.
    pub bounds: Bounds,
    pub scale: Vec3,
    pub collision_mesh: Option<u32>,
}

pub struct ShapeMaker<'a> {
    bundle: &'a Bundle,
    /// Entities with the same model and scale share one shape.
    from_meshes: HashMap<(u32, ColliderKind, [u32; 3]), Option<SharedShape>>,
}

impl<'a> ShapeMaker<'a> {
    pub fn new(bundle: &'a Bundle) -> Self {
        Self { bundle, from_meshes: HashMap::new() }
    }

    /// The shape, and its centre in the entity's unscaled frame.
    pub fn shape(&mut self, collider: &Collider, fit: Option<Fit>) -> (SharedShape, Vec3) {
        let (center, half) =
            fit.map_or((Vec3::ZERO, Vec3::splat(DEFAULT_HALF_SIZE)), |Fit { bounds, scale, .. }| {
                (bounds.center() * scale, (bounds.half_extents() * scale).abs().max(Vec3::splat(THINNEST)))
            });
        let cuboid = |half: Vec3| SharedShape::cuboid(half.x, half.y, half.z);
        let (shape, center) = match (collider.kind, collider.half_extents, collider.radius, collider.half_height) {
            (ColliderKind::Box, Some(written), ..) => (cuboid(written.into()), Vec3::ZERO),
            (ColliderKind::Box, None, ..) => (cuboid(half), center),
            (ColliderKind::Sphere, _, Some(written), _) => (SharedShape::ball(written), Vec3::ZERO),
            (ColliderKind::Sphere, _, None, _) => (SharedShape::ball(half.max_element()), center),
            (ColliderKind::Capsule, _, radius, written_half_height) => {
                let radius = radius.unwrap_or(half.x.max(half.z));
                let fitted = fit.map_or(DEFAULT_HALF_SIZE, |_| (half.y - radius).max(0.0));
                let center = if written_half_height.is_some() { Vec3::ZERO } else { center };
                (SharedShape::capsule_y(written_half_height.unwrap_or(fitted), radius), center)
            }
            // A zero scale flattens a mesh until only its box is left to collide with.
            (kind, ..) => fit
                .and_then(|fit| self.mesh_shape(kind, fit))
                .map_or_else(|| (cuboid(half), center), |shape| (shape, Vec3::ZERO)),
        };
        (shape, center + Vec3::from(collider.offset))
    }

    fn mesh_shape(&mut self, kind: ColliderKind, Fit { scale, collision_mesh, .. }: Fit) -> Option<SharedShape> {
        let index = collision_mesh.filter(|_| scale.abs().min_element() > 1e-9)?;
        let make = || {
            let mesh = &self.bundle.manifest().collision_meshes[index as usize];
            let section = self.bundle.section(mesh.section);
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
        self.from_meshes.entry((index, kind, scale.to_array().map(f32::to_bits))).or_insert_with(make).clone()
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
