//! Steps the rigid bodies.

use crate::components::{Body, Dynamics, Pose};
use glam::{Quat, Vec3};
use rapier3d::prelude::PhysicsWorld;
use shipyard::{IntoIter, Unique, UniqueViewMut, View, ViewMut};

#[derive(Unique)]
pub struct Physics(pub PhysicsWorld);

pub fn isometry(pose: &Pose, turns_with_entity: bool) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(pose.position, if turns_with_entity { pose.rotation } else { Quat::IDENTITY })
}

impl Physics {
    /// Has a kinematic body reach `pose` during the next step, pushing what is in its way.
    pub fn carry(&mut self, body: &Body, pose: &Pose) {
        self.0.bodies[body.handle].set_next_kinematic_position(isometry(pose, body.turns_with_entity));
    }
}

impl Dynamics {
    /// Drag and a cap act on the velocity of a whole tick, so rapier must not add to it meanwhile.
    pub fn is_resisted(&self) -> bool {
        self.drag > 0.0 || self.terminal.is_some()
    }

    pub fn capped(&self, velocity: Vec3) -> Vec3 {
        self.terminal.map_or(velocity, |terminal| velocity.clamp(-terminal, terminal))
    }

    fn accelerated(&self, velocity: Vec3, timestep: f32) -> Vec3 {
        let pushed = velocity + (self.force / self.mass + self.gravity) * timestep;
        self.capped(pushed * (1.0 - self.drag * timestep / self.mass).max(0.0))
    }
}

// Borrowing a body mutably marks it as changed, so below only those that need it are.
pub fn step(
    mut physics: UniqueViewMut<Physics>,
    bodies: View<Body>,
    mut dynamics: ViewMut<Dynamics>,
    mut poses: ViewMut<Pose>,
) {
    let Physics(world) = &mut *physics;
    for (&Body { handle, .. }, dynamics) in (&bodies, &dynamics).iter() {
        let (body, is_pushed) = (&world.bodies[handle], dynamics.force != Vec3::ZERO);
        if dynamics.is_resisted() && (is_pushed || !body.is_sleeping()) {
            let velocity = dynamics.accelerated(body.linvel(), world.integration_parameters.dt);
            world.bodies[handle].set_linvel(velocity, is_pushed);
        } else if is_pushed {
            world.bodies[handle].add_force(dynamics.force, true);
        }
    }
    world.step();
    for (&Body { handle, .. }, dynamics) in (&bodies, &mut dynamics).iter() {
        let (body, velocity) = (&world.bodies[handle], dynamics.capped(world.bodies[handle].linvel()));
        if velocity != body.linvel() || body.user_force() != Vec3::ZERO {
            world.bodies[handle].set_linvel(velocity, false);
            world.bodies[handle].reset_forces(false);
        }
        dynamics.force = Vec3::ZERO;
    }
    for (&Body { handle, turns_with_entity }, pose) in (&bodies, &mut poses).iter() {
        pose.position = world.bodies[handle].translation();
        if turns_with_entity {
            pose.rotation = *world.bodies[handle].rotation();
        }
    }
}
