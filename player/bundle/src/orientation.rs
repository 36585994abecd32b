//! What an entity's rotation means. The compiler and the simulation must agree on it.

use crate::components::{Camera, DirLight, Transform};
use glam::{EulerRot, Quat, Vec3};

/// The way that sunlight travels when a scene does not say.
pub const DEFAULT_SUN_DIRECTION: Vec3 = Vec3::new(0.4, -0.8, -0.45);

/// Where a camera looks, in degrees. Yaw 0 faces +X and yaw 90 faces +Z.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Look {
    pub pitch: f32,
    pub yaw: f32,
}

impl Look {
    pub fn of(transform: &Transform, camera: &Camera) -> Self {
        let Some(target) = camera.look_at else {
            return Self { pitch: transform.rotation[0], yaw: transform.rotation[1] };
        };
        Self::along(Vec3::from(target) - Vec3::from(transform.position))
    }

    pub fn along(way: Vec3) -> Self {
        let level = libm::hypotf(way.x, way.z);
        // Straight up or down has no yaw: put -Z at the top of a picture taken from above.
        let yaw = if level == 0.0 { -90.0 } else { libm::atan2f(way.z, way.x).to_degrees() };
        Self { pitch: libm::atan2f(way.y, level).to_degrees(), yaw }
    }

    /// The same look, within half a turn of `earlier`. Frames blend the yaw, so it must not jump between ticks.
    pub fn near(self, earlier: Self) -> Self {
        Self { yaw: self.yaw + ((earlier.yaw - self.yaw) / 360.0).round() * 360.0, ..self }
    }

    /// Turns +Z to the direction of view.
    pub fn rotation(self) -> Quat {
        Quat::from_rotation_y((90.0 - self.yaw).to_radians()) * Quat::from_rotation_x(-self.pitch.to_radians())
    }
}

/// An entity's rotation: Rx·Ry·Rz, or its look if it has a camera.
pub fn rotation(transform: &Transform, camera: Option<&Camera>) -> Quat {
    let [x, y, z] = transform.rotation.map(f32::to_radians);
    match camera {
        Some(camera) => Quat::from_rotation_z(z) * Look::of(transform, camera).rotation(),
        None => Quat::from_rotation_x(x) * Quat::from_rotation_y(y) * Quat::from_rotation_z(z),
    }
}

/// The degrees that [`rotation`] takes to `turn` for an entity with no camera. A plain turn about Y stays one.
pub fn angles(turn: Quat) -> [f32; 3] {
    let (x, y, z) = turn.to_euler(EulerRot::XYZ);
    let [x, y, z] = [x, y, z].map(f32::to_degrees);
    let opposite = |degrees: f32| degrees - 180.0_f32.copysign(degrees);
    if x.abs() + z.abs() > 180.0 { [opposite(x), -opposite(y), opposite(z)] } else { [x, y, z] }.map(|each| each + 0.0)
}

/// The unit vector along which a directional light travels.
pub fn light_direction(transform: &Transform, light: &DirLight) -> Vec3 {
    Vec3::from(light.direction.unwrap_or(transform.rotation)).normalize_or(DEFAULT_SUN_DIRECTION.normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pitch_and_yaw_give_the_documented_direction() {
        for (pitch, yaw) in [(0.0_f32, 0.0_f32), (0.0, 90.0), (30.0, -135.0), (-80.0, 200.0)] {
            let (p, w) = (pitch.to_radians(), yaw.to_radians());
            let expected = Vec3::new(w.cos() * p.cos(), p.sin(), w.sin() * p.cos());
            assert!((Look { pitch, yaw }.rotation() * Vec3::Z).abs_diff_eq(expected, 1e-5));

            let camera = Camera { look_at: Some((expected * 3.0).into()), ..Camera::default() };
            assert!((rotation(&Transform::default(), Some(&camera)) * Vec3::Z).abs_diff_eq(expected, 1e-5));
        }
    }

    #[test]
    fn angles_give_their_rotation_back() {
        let turn = |rotation| super::rotation(&Transform { rotation, ..Transform::default() }, None);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let written = turn([(); 3].map(|()| random.f32() * 360.0 - 180.0));
            assert!(turn(angles(written)).dot(written).abs() > 0.99999);
        }
        assert!(Vec3::from(angles(turn([0.0, 150.0, 0.0]))).abs_diff_eq(Vec3::Y * 150.0, 1e-3));
    }

    #[test]
    fn other_entities_turn_about_z_then_y_then_x() {
        let transform = Transform { rotation: [90.0, 90.0, 0.0], ..Transform::default() };
        // Ry takes +X to -Z, and Rx takes that to +Y.
        assert!((rotation(&transform, None) * Vec3::X).abs_diff_eq(Vec3::Y, 1e-5));
    }
}
