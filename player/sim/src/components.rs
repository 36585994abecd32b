//! What the world holds for each entity.

use bloss_bundle::assets::Light;
use bloss_bundle::components::{Camera, Sprite, Transform};
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::material::Overrides;
use bloss_bundle::orientation::Look;
use bloss_bundle::schema::Declared;
use bloss_bundle::shader::ShaderUse;
use glam::{Affine3A, Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use shipyard::{Component, track};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// A component as the scene declared it.
#[derive(Clone)]
pub struct Data<T>(pub T);

impl<T: Declared> Component for Data<T> {
    type Tracking = track::Untracked;
}

impl<T> Deref for Data<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Data<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A child's is its parent's, a `/` and its own. The stand-in camera has none.
#[derive(Clone, Component, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Name(pub String);

/// In world space.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Pose {
    pub(crate) fn of(transform: &Transform, camera: Option<&Camera>) -> Self {
        Placement::of(transform, camera).into()
    }

    pub(crate) fn placement(self) -> Placement {
        Placement { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}

#[doc(hidden)]
impl From<Placement> for Pose {
    fn from(Placement { position, rotation, scale }: Placement) -> Self {
        Self { position, rotation, scale }
    }
}

/// The pose within its parent of a child that is not a body of its own. Keys and controllers move this.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Local(pub Pose);

/// The rotation of the parent of a camera or a light, now and one tick ago. Their directions are within it.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Basis {
    pub now: Quat,
    pub previous: Quat,
}

impl Basis {
    pub fn at(&self, blend: f32) -> Quat {
        if blend < 1.0 { self.previous.slerp(self.now, blend) } else { self.now }
    }
}

/// The pose one tick ago, kept for entities that can move.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct PreviousPose(pub Pose);

/// The velocity during the last tick of an entity that can move.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Pace(pub Vec3);

/// Where a camera entity looks, now and one tick ago.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Heading {
    pub look: Look,
    pub previous: Look,
    /// Turns the entity's model but not its view.
    pub roll: Quat,
}

impl Heading {
    /// By degrees to the right and up.
    pub fn turn(&mut self, right: f32, up: f32) {
        const STEEPEST_PITCH: f32 = 89.0;
        self.look.yaw += right;
        self.look.pitch = (self.look.pitch + up).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }
}

/// The baked model that an entity shows.
#[derive(Component)]
pub struct Appearance {
    pub model: u32,
    pub scale: Vec3,
    pub is_raw: bool,
}

/// What an entity's `material` components make of each of its model's materials.
#[derive(Component)]
pub struct Finish(pub Arc<[Overrides]>);

/// The lights in an entity's model, each with its node and where that is at rest.
#[derive(Component)]
pub struct ModelLights {
    pub lights: Arc<[(usize, Affine3A, Light)]>,
    pub scale: f32,
    pub casts_shadows: bool,
}

/// The baked font of an entity's `text`.
#[derive(Component)]
pub struct Font(pub u32);

/// The user's shader on an entity's surfaces.
#[derive(Component)]
pub struct Shaded(pub ShaderUse);

/// An entity's `sprite`, and its baked sheet.
#[derive(Component)]
pub struct Card {
    pub sheet: u32,
    /// Its `time` is less `since`.
    pub settings: Arc<Sprite>,
    /// When its animation began, in seconds.
    pub since: f32,
}

impl Card {
    pub fn restart(&mut self, at: f32) {
        Arc::make_mut(&mut self.settings).time += std::mem::replace(&mut self.since, at) - at;
    }
}

/// A rigid body that rapier moves, or that a controller or keys carry.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Body {
    pub handle: RigidBodyHandle,
    /// Otherwise it stays square to the world, however its entity is turned.
    pub turns_with_entity: bool,
}

/// A body that forces move.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Dynamics {
    pub mass: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub terminal: Option<Vec3>,
    /// Acts during the next step only.
    pub force: Vec3,
}

/// A collider that belongs to an ancestor's body, and that can move within it.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct LoosePart {
    /// Of its shape, in the entity's unscaled frame.
    pub center: Vec3,
    pub turns_with_entity: bool,
}

#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Solid(pub ColliderHandle);
