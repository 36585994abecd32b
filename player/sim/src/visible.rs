//! What there is to see, at a moment between the last two ticks. `blend` is 0 at the earlier
//! tick and 1 at the later.

use crate::Simulation;
use crate::components::{Appearance, Data, Heading, LightDirection, Name, Pose, PreviousPose};
use bloss_bundle::components::{Camera, DirLight, Material, PointLight, Transform};
use bloss_bundle::orientation::Look;
use bloss_bundle::stage::Framing;
use glam::{Affine3A, FloatExt, Vec3};
use shipyard::{EntityId, Get, IntoIter, View};

/// A camera, placed in the world.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub eye: Vec3,
    /// Unit vectors at right angles.
    pub forward: Vec3,
    pub up: Vec3,
    /// Vertical, in degrees.
    pub fov: f32,
    pub near: f32,
    pub far: f32,
}

impl From<Framing> for Viewpoint {
    fn from(Framing { eye, target, fov, near, far }: Framing) -> Self {
        let camera = Camera { fov, near, far, look_at: Some(target), ..Camera::default() };
        view_of(&camera, eye.into(), Look::of(&Transform { position: eye, ..Transform::default() }, &camera))
    }
}

#[derive(Clone, Debug)]
pub struct VisibleModel {
    pub model: u32,
    pub transform: Affine3A,
    pub material: Material,
}

#[derive(Clone, Copy, Debug)]
pub enum VisibleLight {
    Directional { direction: Vec3, color: Vec3, casts_shadows: bool },
    Point { position: Vec3, color: Vec3 },
}

fn blended(id: EntityId, pose: &Pose, previous: &View<PreviousPose>, blend: f32) -> Pose {
    match previous.get(id) {
        Ok(PreviousPose(previous)) if blend < 1.0 => Pose {
            position: previous.position.lerp(pose.position, blend),
            rotation: previous.rotation.slerp(pose.rotation, blend),
            scale: pose.scale,
        },
        _ => *pose,
    }
}

impl Simulation {
    /// The view from the first camera.
    pub fn viewpoint(&self, blend: f32) -> Viewpoint {
        let from_origin = || view_of(&Camera::default(), Vec3::ZERO, Look { pitch: 0.0, yaw: 0.0 });
        self.view_from(None, blend).unwrap_or_else(from_origin)
    }

    /// The view from the first camera of the name, or of any name.
    pub fn view_from(&self, name: Option<&str>, blend: f32) -> Option<Viewpoint> {
        let is_wanted = |id| name.is_none_or(|name| self.world.get::<&Name>(id).is_ok_and(|found| found.0 == name));
        self.world.run(
            |cameras: View<Data<Camera>>, headings: View<Heading>, poses: View<Pose>, previous: View<PreviousPose>| {
                let (id, (camera, heading, pose)) =
                    (&cameras, &headings, &poses).iter().with_id().find(|(id, _)| is_wanted(*id))?;
                let (from, to) = (heading.previous, heading.look);
                let look = Look { pitch: from.pitch.lerp(to.pitch, blend), yaw: from.yaw.lerp(to.yaw, blend) };
                Some(view_of(camera, blended(id, pose, &previous, blend).position, look))
            },
        )
    }

    pub fn for_each_model(&self, blend: f32, mut visit: impl FnMut(VisibleModel)) {
        self.world.run(
            |shown: View<Appearance>,
             materials: View<Data<Material>>,
             poses: View<Pose>,
             previous: View<PreviousPose>| {
                for (id, (appearance, pose)) in (&shown, &poses).iter().with_id() {
                    let Pose { position, rotation, scale } = blended(id, pose, &previous, blend);
                    visit(VisibleModel {
                        model: appearance.model,
                        transform: Affine3A::from_scale_rotation_translation(
                            scale * appearance.scale,
                            rotation,
                            position,
                        ),
                        material: materials.get(id).map_or_else(|_| Material::default(), |material| material.0.clone()),
                    });
                }
            },
        );
    }

    pub fn for_each_light(&self, blend: f32, mut visit: impl FnMut(VisibleLight)) {
        self.world.run(|lights: View<Data<DirLight>>, directions: View<LightDirection>| {
            for (light, &LightDirection { direction, casts_shadows }) in (&lights, &directions).iter() {
                visit(VisibleLight::Directional { direction, color: light.color.into(), casts_shadows });
            }
        });
        self.world.run(|lights: View<Data<PointLight>>, poses: View<Pose>, previous: View<PreviousPose>| {
            for (id, (light, pose)) in (&lights, &poses).iter().with_id() {
                visit(VisibleLight::Point {
                    position: blended(id, pose, &previous, blend).position,
                    color: light.color.into(),
                });
            }
        });
    }
}

fn view_of(camera: &Camera, position: Vec3, look: Look) -> Viewpoint {
    let forward = look.rotation() * Vec3::Z;
    let right = forward.cross(Vec3::from(camera.world_up).normalize_or_zero());
    // Looking along the up direction leaves only the yaw to say which way is right.
    let right = if right.length() > 1e-4 { right.normalize() } else { look.rotation() * Vec3::NEG_X };
    let up = right.cross(forward).normalize();
    let eye = position + right * camera.offset[0] + up * camera.offset[1] - forward * camera.offset[2];
    Viewpoint { eye, forward, up, fov: camera.fov, near: camera.near, far: camera.far }
}

#[cfg(test)]
mod tests {
    use super::*;
    use shipyard::World;

    #[test]
    fn a_pose_is_blended_between_the_last_two_ticks() {
        let start = Pose { position: Vec3::ZERO, rotation: glam::Quat::IDENTITY, scale: Vec3::ONE };
        let end = Pose { position: Vec3::X * 4.0, rotation: glam::Quat::from_rotation_y(0.8), ..start };
        let mut world = World::new();
        let id = world.add_entity(PreviousPose(start));
        let quarter = world.run(|previous: View<PreviousPose>| blended(id, &end, &previous, 0.25));
        assert_eq!(quarter.position, Vec3::X);
        assert!(quarter.rotation.abs_diff_eq(glam::Quat::from_rotation_y(0.2), 1e-5));
    }
}
