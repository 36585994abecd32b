//! Steps the rigid bodies.

mod backstop;
pub mod bodies;
pub mod colliders;
mod contacts;
mod hull;
pub mod outlines;
mod parts;
pub mod queries;
mod sweeps;
pub mod touches;

use crate::clock::Clock;
use crate::components::{Body, Dynamics, LoosePart, Pose, Solid};
use bloss_bundle::configs;
use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld};
use serde::{Deserialize, Serialize};
use shipyard::{EntityId, IntoIter, Unique, UniqueView, UniqueViewMut, View, ViewMut};
use touches::Meeting;

#[derive(Default, Unique, Serialize, Deserialize)]
pub struct Physics {
    pub world: PhysicsWorld,
    /// Each trigger that a fast collider entered during the last step, with that collider.
    pub crossings: Vec<[ColliderHandle; 2]>,
    /// Each character's collider with one that it stands on or leans against. Rapier makes no contacts for those.
    pub brushes: Vec<([ColliderHandle; 2], Meeting)>,
    /// The colliders that have been added or have jumped since the last step.
    fresh: Vec<ColliderHandle>,
}

pub fn isometry(pose: &Pose, turns_with_entity: bool) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(pose.position, if turns_with_entity { pose.rotation } else { Quat::IDENTITY })
}

/// Where a collider is, whose shape has its centre at `center` in the entity's frame.
pub fn shape_isometry(pose: &Pose, turns_with_entity: bool, center: Vec3) -> rapier3d::math::Pose {
    isometry(pose, turns_with_entity) * rapier3d::math::Pose::from_translation(center)
}

impl Physics {
    pub fn new(config: &configs::Physics) -> Self {
        let mut world = PhysicsWorld { gravity: config.gravity.into(), ..PhysicsWorld::default() };
        world.integration_parameters.dt = config.timestep;
        // Rapier caps speed by default; a scene sets its own cap with `terminal`.
        world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
        world.integration_parameters.normalized_max_corrective_velocity = config.separation_speed;
        Self { world, ..Self::default() }
    }

    /// [`place`](Self::place), so that queries find it there at once.
    pub fn teleport(&mut self, body: &Body, pose: &Pose) {
        self.place(body, pose);
        self.fresh.extend(self.world.bodies[body.handle].colliders());
    }

    /// Puts a collider at `pose` within its body. Rounding alone does not move it, so that the body can sleep.
    pub fn shift_part(&mut self, &Solid(handle): &Solid, part: &LoosePart, pose: &Pose) {
        const ROUNDING: f32 = 1e-4;
        let collider = &self.world.colliders[handle];
        let Some((body, old)) = collider.parent().zip(collider.position_wrt_parent()) else { return };
        let new =
            self.world.bodies[body].position().inverse() * shape_isometry(pose, part.turns_with_entity, part.center);
        if !new.translation.abs_diff_eq(old.translation, ROUNDING) || !new.rotation.abs_diff_eq(old.rotation, ROUNDING)
        {
            self.world.colliders[handle].set_position_wrt_parent(new);
            self.world.bodies[body].wake_up(true);
        }
    }

    /// The entities of the bodies that rapier has disabled during the last step, as their motion was not finite.
    pub fn blown_up(&self) -> impl Iterator<Item = EntityId> {
        let own_colliders = self.world.quarantine().bodies().iter().map(|&body| self.world.bodies[body].colliders());
        own_colliders.filter_map(|own| Some(queries::entity_of(&self.world.colliders[*own.first()?])))
    }

    /// Has a kinematic body reach `pose` during the next step, pushing what is in its way.
    pub fn carry(&mut self, body: &Body, pose: &Pose) {
        self.world.bodies[body.handle].set_next_kinematic_position(isometry(pose, body.turns_with_entity));
    }

    /// Puts a body at `pose` at once, so that it has no speed to pass on.
    pub fn place(&mut self, body: &Body, pose: &Pose) {
        self.world.bodies[body.handle].set_position(isometry(pose, body.turns_with_entity), true);
    }
}

impl Dynamics {
    pub fn capped(&self, velocity: Vec3) -> Vec3 {
        self.terminal.map_or(velocity, |terminal| velocity.clamp(-terminal, terminal))
    }

    /// The velocity for the next tick, if drag or the cap holds the body back.
    fn resisted(&self, velocity: Vec3, gravity: Vec3, timestep: f32) -> Option<Vec3> {
        let free = velocity + (self.force / self.mass + gravity * self.gravity_scale) * timestep;
        let held = self.capped(free * (1.0 - self.drag * timestep / self.mass).max(0.0));
        (self.drag > 0.0 || held != free).then_some(held)
    }
}

// Borrowing a body mutably marks it as changed, so below only those that need it are.
pub fn step(
    clock: UniqueView<Clock>,
    mut physics: UniqueViewMut<Physics>,
    bodies: View<Body>,
    mut dynamics: ViewMut<Dynamics>,
    mut poses: ViewMut<Pose>,
) {
    let Physics { world, crossings, fresh, .. } = &mut *physics;
    for (&Body { handle, .. }, dynamics) in (&bodies, &dynamics).iter() {
        let (body, is_pushed) = (&world.bodies[handle], dynamics.force != Vec3::ZERO);
        // Rapier no longer watches a body that has blown up, so nothing would stop its speed from overflowing.
        if body.is_sleeping() && !is_pushed || !body.is_enabled() {
            continue;
        }
        let resisted = dynamics.resisted(body.linvel(), world.gravity, world.integration_parameters.dt);
        // Such a velocity has gravity in it already, so rapier must not add more during the tick.
        let gravity_scale = if resisted.is_some() { 0.0 } else { dynamics.gravity_scale };
        if body.gravity_scale() != gravity_scale {
            world.bodies[handle].set_gravity_scale(gravity_scale, false);
        }
        match resisted {
            Some(velocity) => world.bodies[handle].set_linvel(velocity, is_pushed),
            None if is_pushed => world.bodies[handle].add_force(dynamics.force, true),
            None => {}
        }
    }
    let starts = backstop::centres(world);
    *crossings = sweeps::run(world, clock.tick == 1);
    *fresh = Vec::new();
    let shifted = backstop::centres(world);
    tracing::info_span!("rapier").in_scope(|| world.step());
    backstop::run(world, &starts, &shifted);
    for (&Body { handle, .. }, dynamics) in (&bodies, &mut dynamics).iter() {
        let (body, velocity) = (&world.bodies[handle], dynamics.capped(world.bodies[handle].linvel()));
        if velocity != body.linvel() || body.user_force() != Vec3::ZERO {
            world.bodies[handle].set_linvel(velocity, false);
            world.bodies[handle].reset_forces(false);
        }
        dynamics.force = Vec3::ZERO;
    }
    for (&Body { handle, turns_with_entity }, pose) in (&bodies, &mut poses).iter() {
        let place = world.bodies[handle].position();
        if place.is_finite() {
            pose.position = place.translation;
            if turns_with_entity {
                pose.rotation = place.rotation;
            }
        }
    }
}
