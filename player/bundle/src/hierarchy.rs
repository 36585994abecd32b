//! Entities that are placed relative to others. The compiler and the simulation must agree on it.

use crate::components::{Camera, Transform};
use crate::orientation;
use glam::{Affine3A, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Makes an entity's transform relative to another entity, or to a node of that one's model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub entity: u32,
    pub parent: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// Products of many transforms stop here, so that they stay finite.
pub(crate) const FARTHEST: f32 = 1e12;

impl Placement {
    pub fn of(transform: &Transform, camera: Option<&Camera>) -> Self {
        let rotation = orientation::rotation(transform, camera);
        Self { position: transform.position.into(), rotation, scale: transform.scale.into() }
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Where a child is. This is the product of the two matrices, less any skew, which a collider
    /// could not follow.
    pub fn child(&self, local: &Self) -> Self {
        let sign = self.scale.signum();
        // Seen in a mirror, a turn goes the other way.
        let axis = local.rotation.xyz() * sign * sign.element_product();
        let turn = Quat::from_xyzw(axis.x, axis.y, axis.z, local.rotation.w);
        let size = self.scale.abs();
        let stretch = match size == Vec3::splat(size.x) {
            true => size,
            false => Vec3::AXES.map(|axis| (size * (local.rotation * axis)).length()).into(),
        };
        let limited = |vector: Vec3| vector.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
        Self {
            position: limited(self.position + self.rotation * (self.scale * local.position)),
            rotation: (self.rotation * turn).normalize(),
            scale: limited(sign * stretch * local.scale),
        }
    }

    /// The transform that puts a child at this position and rotation, leaving its scale alone.
    pub fn within(&self, position: Vec3, rotation: Quat) -> (Vec3, Quat) {
        let (offset, turn) = (self.rotation.inverse() * (position - self.position), self.rotation.inverse() * rotation);
        let (unscaled, sign) = (offset / self.scale, self.scale.signum());
        let axis = turn.xyz() * sign * sign.element_product();
        (Vec3::select(unscaled.is_finite_mask(), unscaled, Vec3::ZERO), Quat::from_xyzw(axis.x, axis.y, axis.z, turn.w))
    }

    /// Where a node of this entity's model is. The node's own scale is left out, because exporters
    /// put their units in it.
    pub fn at_node(&self, node: &Affine3A) -> Self {
        let position = Some(Vec3::from(node.translation)).filter(|position| position.is_finite());
        let rotation = || {
            let (up, forward) = (Vec3::from(node.y_axis).try_normalize()?, Vec3::from(node.z_axis));
            let right = up.cross(forward).try_normalize()?;
            Some(Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))))
        };
        self.child(&Self {
            position: position.unwrap_or_default(),
            rotation: rotation().unwrap_or_default(),
            scale: Vec3::ONE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_is_the_product_of_the_matrices_wherever_that_has_no_skew() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..400 {
            let mut vector = |reach: f32| [(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach);
            let mut parent = Transform { position: vector(9.0), rotation: vector(180.0), scale: vector(3.0) };
            let mut child = Transform { position: vector(9.0), rotation: vector(180.0), scale: vector(3.0) };
            if round % 2 == 0 {
                parent.scale = parent.scale.map(|part| 1.5_f32.copysign(part));
            } else {
                child.rotation = child.rotation.map(|degrees| (degrees / 90.0).round() * 90.0);
            }
            let [parent, child] = [parent, child].map(|transform| Placement::of(&transform, None));
            assert!(parent.child(&child).matrix().abs_diff_eq(parent.matrix() * child.matrix(), 1e-4), "{round}");
        }
    }
}
