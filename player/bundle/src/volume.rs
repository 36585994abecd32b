//! The size of a collider. The simulation and the navmesh must agree on it.

use crate::Bounds;
use crate::components::{Collider, ColliderKind};
use glam::Vec3;

/// The half size of a collider that has neither a written size nor a model to fit.
const DEFAULT_HALF_SIZE: f32 = 0.5;
/// A box that is fitted to a flat model still needs some thickness.
const THINNEST: f32 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Volume {
    /// With these half extents. A `convex` or `mesh` collider that has no geometry is its box.
    Box(Vec3),
    Sphere(f32),
    Capsule {
        half_height: f32,
        radius: f32,
    },
}

impl Collider {
    /// As a `character` has it. A capsule leaves out arms that are spread, and without an `offset` the
    /// collider stands on the entity's axis, at the lowest point of the model.
    pub fn for_character(&self, (bounds, scale): (Bounds, Vec3)) -> Self {
        let (center, half) = (bounds.center() * scale, (bounds.half_extents() * scale).abs());
        let slim = (self.kind == ColliderKind::Capsule).then_some(half.min_element().max(THINNEST));
        let mut fitted = Self { radius: self.radius.or(slim), ..self.clone() };
        if self.offset == [0.0; 3] && !matches!(self.kind, ColliderKind::Convex | ColliderKind::Mesh) {
            let (volume, own_center) = fitted.volume(Some((bounds, scale)));
            let reach = match volume {
                Volume::Box(half) => half.y,
                Volume::Sphere(radius) => radius,
                Volume::Capsule { half_height, radius } => half_height + radius,
            };
            fitted.offset = (Vec3::Y * (center.y - half.y + reach) - own_center).into();
        }
        fitted
    }

    /// The volume and its centre, before `offset`. `model` has the bounds and the scale of what the entity draws.
    pub fn volume(&self, model: Option<(Bounds, Vec3)>) -> (Volume, Vec3) {
        let (center, half) = model.map_or((Vec3::ZERO, Vec3::splat(DEFAULT_HALF_SIZE)), |(bounds, scale)| {
            (bounds.center() * scale, (bounds.half_extents() * scale).abs().max(Vec3::splat(THINNEST)))
        });
        match (self.kind, self.half_extents, self.radius) {
            (ColliderKind::Box, Some(written), _) => (Volume::Box(written.into()), Vec3::ZERO),
            (ColliderKind::Sphere, _, Some(written)) => (Volume::Sphere(written), Vec3::ZERO),
            (ColliderKind::Sphere, _, None) => (Volume::Sphere(half.max_element()), center),
            (ColliderKind::Capsule, _, radius) => {
                let radius = radius.unwrap_or(half.x.max(half.z));
                let fitted = model.map_or(DEFAULT_HALF_SIZE, |_| (half.y - radius).max(0.0));
                let center = if self.half_height.is_some() { Vec3::ZERO } else { center };
                (Volume::Capsule { half_height: self.half_height.unwrap_or(fitted), radius }, center)
            }
            _ => (Volume::Box(half), center),
        }
    }
}
