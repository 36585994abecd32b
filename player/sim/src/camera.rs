//! Where cameras are, and how they trail their entities.

use crate::Simulation;
use crate::clock::Clock;
use crate::components::{Basis, Data, Heading, Name, Pose};
use bloss_bundle::components::{Camera, Projection, Transform};
use bloss_bundle::orientation::Look;
use bloss_bundle::stage::Framing;
use glam::{FloatExt, Quat, Vec3};
use shipyard::{Component, EntityId, Get, IntoIter, UniqueView, View, ViewMut};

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
    /// Of an orthographic view, in metres. `fov` then applies to the sky alone.
    pub height: Option<f32>,
}

/// The components that give a framing's view.
pub fn framed(Framing { eye, target, fov, near, far, up, height }: Framing) -> (Transform, Camera) {
    let world_up = up.unwrap_or(Vec3::Y.into());
    let camera = Camera { fov, near, far, world_up, look_at: Some(target), ..Camera::default() };
    let camera =
        height.map_or(camera.clone(), |height| Camera { projection: Projection::Orthographic, height, ..camera });
    (Transform { position: eye, ..Transform::default() }, camera)
}

impl From<Framing> for Viewpoint {
    fn from(framing: Framing) -> Self {
        let (transform, camera) = framed(framing);
        view_of(&camera, transform.position.into(), Look::of(&transform, &camera), None)
    }
}

/// The point that a camera's offset starts from, now and one tick ago.
#[derive(Component)]
pub struct Pivot {
    pub now: Vec3,
    pub previous: Vec3,
}

pub fn follow(clock: UniqueView<Clock>, cameras: View<Data<Camera>>, poses: View<Pose>, mut pivots: ViewMut<Pivot>) {
    for (camera, pose, pivot) in (&cameras, &poses, &mut pivots).iter() {
        let kept = if camera.smoothing > 0.0 { libm::expf(-camera.smoothing * clock.timestep as f32) } else { 0.0 };
        *pivot = Pivot { now: pose.position + (pivot.now - pose.position) * kept, previous: pivot.now };
    }
}

/// The entity that a camera's view turns to.
#[derive(Component)]
pub struct Target(pub EntityId);

pub fn aim(
    targets: View<Target>,
    poses: View<Pose>,
    pivots: View<Pivot>,
    bases: View<Basis>,
    mut headings: ViewMut<Heading>,
) {
    for (id, (Target(target), pivot, heading)) in (&targets, &pivots, &mut headings).iter().with_id() {
        let way = poses[*target].position - pivot.now;
        if way != Vec3::ZERO {
            heading.look =
                Look::along(bases.get(id).map_or(way, |basis| basis.now.inverse() * way)).near(heading.previous);
        }
    }
}

impl Simulation {
    /// The view from the first camera, `blend` of the way from the last tick to this one.
    pub fn viewpoint(&self, blend: f32) -> Viewpoint {
        let from_origin = || view_of(&Camera::default(), Vec3::ZERO, Look { pitch: 0.0, yaw: 0.0 }, None);
        self.view_from(None, blend).unwrap_or_else(from_origin)
    }

    /// The view from the first camera of the name, or of any name.
    pub fn view_from(&self, name: Option<&str>, blend: f32) -> Option<Viewpoint> {
        let is_wanted = |id| name.is_none_or(|name| self.world.get::<&Name>(id).is_ok_and(|found| found.0 == name));
        self.world.run(|cameras: View<Data<Camera>>, headings: View<Heading>, pivots: View<Pivot>| {
            let (id, (camera, heading, pivot)) =
                (&cameras, &headings, &pivots).iter().with_id().find(|(id, _)| is_wanted(*id))?;
            let (from, to) = (heading.previous, heading.look);
            let look = Look { pitch: from.pitch.lerp(to.pitch, blend), yaw: from.yaw.lerp(to.yaw, blend) };
            let position = if blend < 1.0 { pivot.previous.lerp(pivot.now, blend) } else { pivot.now };
            Some(view_of(camera, position, look, self.world.get::<&Basis>(id).ok().map(|basis| basis.at(blend))))
        })
    }
}

/// `basis` is the rotation of the camera's parent.
pub fn view_of(camera: &Camera, position: Vec3, look: Look, basis: Option<Quat>) -> Viewpoint {
    let forward = look.rotation() * Vec3::Z;
    let right = forward.cross(Vec3::from(camera.world_up).normalize_or_zero());
    // Looking along the up direction leaves only the yaw to say which way is right.
    let right = if right.length() > 1e-4 { right.normalize() } else { look.rotation() * Vec3::NEG_X };
    let up = right.cross(forward).normalize();
    let [right, up, forward] = [right, up, forward].map(|axis| basis.map_or(axis, |basis| basis * axis));
    let eye = position + right * camera.offset[0] + up * camera.offset[1] - forward * camera.offset[2];
    let height = (camera.projection == Projection::Orthographic).then_some(camera.height);
    Viewpoint { eye, forward, up, fov: camera.fov, near: camera.near, far: camera.far, height }
}
