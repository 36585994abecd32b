//! Where cameras are, and how they trail their entities.

use crate::Simulation;
use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Basis, Data, Heading, Name, Pose, PreviousPose};
use crate::entities::{self, motion};
use crate::hierarchy;
use bloss_bundle::components::{Camera, CameraController, FirstPerson, Projection, Transform};
use bloss_bundle::orientation::Look;
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::Framing;
use glam::{FloatExt, Quat, Vec3};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, Get, IntoIter, Unique, UniqueView, View, ViewMut, World};

/// A camera, placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

impl Viewpoint {
    /// With the lens of a `camera` that sets nothing. `forward` and `up` are unit vectors at right angles.
    pub fn new(eye: Vec3, forward: Vec3, up: Vec3) -> Self {
        let Camera { fov, near, far, .. } = Camera::default();
        Self { eye, forward, up, fov, near, far, height: None }
    }
}

/// The components that give a framing's view.
fn framed(Framing { eye, target, fov, near, far, up, height }: Framing) -> (Transform, Camera) {
    let mut camera = Camera::default();
    (camera.fov, camera.near, camera.far) = (fov, near, far);
    (camera.world_up, camera.look_at) = (up.unwrap_or(Vec3::Y.into()), Some(target));
    if let Some(height) = height {
        (camera.projection, camera.height) = (Projection::Orthographic, height);
    }
    (Transform { position: eye, ..Transform::default() }, camera)
}

#[doc(hidden)]
impl From<Framing> for Viewpoint {
    fn from(framing: Framing) -> Self {
        let (transform, camera) = framed(framing);
        view_of(&camera, transform.position.into(), Look::of(&transform, &camera), None)
    }
}

/// The point that a camera's offset starts from, now and one tick ago.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Pivot {
    pub now: Vec3,
    pub previous: Vec3,
    /// How far above the entity it is.
    pub lift: f32,
}

impl Pivot {
    pub fn jump_to(&mut self, position: Vec3) {
        self.now = self.above(position);
        self.previous = self.now;
    }

    fn above(&self, position: Vec3) -> Vec3 {
        if self.lift == 0.0 { position } else { position + Vec3::Y * self.lift }
    }
}

/// The camera that a script has chosen.
#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Chosen(pub Option<EntityId>);

pub fn add(world: &mut World, id: EntityId, transform: &Transform, camera: Camera) {
    let (look, pose) = (Look::of(transform, &camera), Pose::of(transform, Some(&camera)));
    let heading = Heading { look, previous: look, roll: Quat::from_rotation_z(transform.rotation[2].to_radians()) };
    let pivot = Pivot { now: pose.position, previous: pose.position, lift: 0.0 };
    world.add_component(id, (pose, PreviousPose(pose), heading, pivot, Data(camera)));
}

/// A stage without a camera can still be seen, and flown through at a speed that suits its size.
pub fn add_stand_in(world: &mut World, framing: Framing) {
    let mut controller = CameraController::default();
    controller.speed = Some([Vec3::from(framing.eye).distance(framing.target.into()) / 2.0; 3]);
    let id = world.add_entity(Data(controller));
    let (transform, camera) = framed(framing);
    add(world, id, &transform, camera);
}

/// After an entity's `camera` has been added, changed or removed.
pub fn note_change(world: &mut World, id: EntityId, has_new_aim: bool) -> Result<(), String> {
    let (Some(Data(camera)), Some(pose)) = (world.copy::<Data<Camera>>(id), world.copy::<Pose>(id)) else {
        world.delete_component::<(Heading, Pivot)>(id);
        return Ok(());
    };
    if !world.has::<Heading>(id) {
        let look = Look::along(motion::own_pose(world, id).unwrap_or(pose).rotation * Vec3::Z);
        let pivot = Pivot { now: pose.position, previous: pose.position, lift: 0.0 };
        world.add_component(id, (Heading { look, previous: look, roll: Quat::IDENTITY }, pivot, PreviousPose(pose)));
        hierarchy::rejoin(world, id);
    }
    if !has_new_aim || camera.look_at.is_none() {
        return Ok(());
    }
    let mut transform = motion::transform(world, id);
    let look = Look::of(&transform, &camera);
    transform.rotation = [look.pitch, look.yaw, transform.rotation[2]];
    motion::set_transform(world, id, &transform, &["rotation"])
}

/// The one that renders.
pub fn active(world: &World) -> Option<EntityId> {
    let chosen = world.the::<Chosen>().0.filter(|&id| world.has::<Heading>(id));
    chosen.or_else(|| world.all_with::<Heading>().first().copied())
}

pub fn follow(
    clock: UniqueView<Clock>,
    (cameras, eyes, poses): (View<Data<Camera>>, View<Data<FirstPerson>>, View<Pose>),
    mut pivots: ViewMut<Pivot>,
) {
    for (id, (camera, pose, pivot)) in (&cameras, &poses, &mut pivots).iter().with_id() {
        let kept = if camera.smoothing > 0.0 { libm::expf(-camera.smoothing * clock.timestep as f32) } else { 0.0 };
        pivot.lift = eyes.get(id).map_or(0.0, |eyes| eyes.eye_height);
        let goal = pivot.above(pose.position);
        pivot.now = goal + (pivot.now - goal) * kept;
    }
}

/// Turns the views of cameras that have a `target`.
pub fn aim(world: &World) {
    world.run(|poses: View<Pose>, pivots: View<Pivot>, bases: View<Basis>, mut headings: ViewMut<Heading>| {
        for (id, (pivot, heading)) in (&pivots, &mut headings).iter().with_id() {
            let Some(target) = entities::referent(world, id, Camera::NAME, "target") else { continue };
            let way = poses[target].position - pivot.now;
            if way != Vec3::ZERO {
                heading.look =
                    Look::along(bases.get(id).map_or(way, |basis| basis.now.inverse() * way)).near(heading.previous);
            }
        }
    });
}

fn view_through(world: &World, id: EntityId, blend: f32) -> Option<Viewpoint> {
    let (camera, heading, pivot) = world.get::<(&Data<Camera>, &Heading, &Pivot)>(id).ok()?;
    let (from, to) = (heading.previous, heading.look);
    let look = Look { pitch: from.pitch.lerp(to.pitch, blend), yaw: from.yaw.lerp(to.yaw, blend) };
    let position = if blend < 1.0 { pivot.previous.lerp(pivot.now, blend) } else { pivot.now };
    Some(view_of(&camera, position, look, world.read(id, |basis: &Basis| basis.at(blend))))
}

/// `blend` of the way from the last tick to this one.
pub fn viewpoint(world: &World, blend: f32) -> Viewpoint {
    let from_origin = || view_of(&Camera::default(), Vec3::ZERO, Look { pitch: 0.0, yaw: 0.0 }, None);
    active(world).and_then(|id| view_through(world, id, blend)).unwrap_or_else(from_origin)
}

impl Simulation {
    /// The view from the camera that renders, `blend` of the way from the last tick to this one.
    pub fn viewpoint(&self, blend: f32) -> Viewpoint {
        viewpoint(&self.world, self.blend(blend))
    }

    /// The view from the first camera of the name.
    pub fn view_from(&self, name: &str) -> Option<Viewpoint> {
        let is_wanted = |&id: &EntityId| self.world.read(id, |found: &Name| found.0 == name) == Some(true);
        view_through(&self.world, self.world.all_with::<Heading>().into_iter().find(is_wanted)?, 1.0)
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
