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
use shipyard::{Component, track};
use std::ops::Deref;
use std::sync::Arc;

/// A component as the scene declared it.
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

/// Only entities of the scene have one; the stand-in camera does not.
#[derive(Component)]
pub struct Name(pub String);

/// In world space.
#[derive(Clone, Copy, Component)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Pose {
    pub fn of(transform: &Transform, camera: Option<&Camera>) -> Self {
        Placement::of(transform, camera).into()
    }

    pub fn placement(self) -> Placement {
        Placement { position: self.position, rotation: self.rotation, scale: self.scale }
    }
}

impl From<Placement> for Pose {
    fn from(Placement { position, rotation, scale }: Placement) -> Self {
        Self { position, rotation, scale }
    }
}

/// The pose within its parent of an entity that follows one. Keys and controllers move this.
#[derive(Component)]
pub struct Local(pub Pose);

/// The rotation of the parent of a camera or a light, now and one tick ago. Their directions are within it.
#[derive(Clone, Copy, Component)]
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
#[derive(Component)]
pub struct PreviousPose(pub Pose);

/// Where a camera entity looks, now and one tick ago.
#[derive(Component)]
pub struct Heading {
    pub look: Look,
    pub previous: Look,
    /// Turns the entity's model but not its view.
    pub roll: Quat,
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
    pub settings: Arc<Sprite>,
}

/// A rigid body that rapier moves, or that a controller or keys carry.
#[derive(Component)]
pub struct Body {
    pub handle: RigidBodyHandle,
    /// Otherwise it stays square to the world, however its entity is turned.
    pub turns_with_entity: bool,
}

/// A body that forces move.
#[derive(Component)]
pub struct Dynamics {
    pub mass: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub terminal: Option<Vec3>,
    /// Acts during the next step only.
    pub force: Vec3,
}

/// A collider that belongs to an ancestor's body, and that can move within it.
#[derive(Component)]
pub struct LoosePart {
    /// Of its shape, in the entity's unscaled frame.
    pub center: Vec3,
    pub turns_with_entity: bool,
}

#[derive(Component)]
pub struct Solid(pub ColliderHandle);
