//! `camera_controller`: it flies an entity, or pushes its body.

use crate::clock::Clock;
use crate::components::{Basis, Body, Data, Dynamics, Heading, Local, Pose};
use crate::input::Inputs;
use crate::physics::Physics;
use bloss_bundle::components::CameraController;
use bloss_bundle::input::names::{self, MOVE_FORWARD, MOVE_RIGHT, MOVE_UP};
use glam::Vec3;
use shipyard::{Get, IntoIter, UniqueView, UniqueViewMut, View, ViewMut};

const BOOST: f32 = 4.0;
const USUAL_DEGREES_PER_PIXEL: f32 = 0.15;
/// In metres per second, and metres per second squared.
const USUAL_FLIGHT_SPEED: f32 = 5.0;
const USUAL_ACCELERATION: f32 = 15.0;

pub fn steer(
    (inputs, clock): (UniqueView<Inputs>, UniqueView<Clock>),
    controllers: View<Data<CameraController>>,
    mut headings: ViewMut<Heading>,
    (mut poses, mut locals, bases): (ViewMut<Pose>, ViewMut<Local>, View<Basis>),
    bodies: View<Body>,
    mut dynamics: ViewMut<Dynamics>,
    mut physics: UniqueViewMut<Physics>,
) {
    let (input, timestep) = (&inputs.now, clock.timestep as f32);
    let movement = Vec3::from([MOVE_RIGHT, MOVE_UP, MOVE_FORWARD].map(|axis| input.value(axis).clamp(-1.0, 1.0)));
    let [right, up] = inputs.look(timestep);
    if movement == Vec3::ZERO && [right, up] == [0.0; 2] {
        return;
    }
    for (id, (controller, heading, pose)) in (&controllers, &mut headings, &mut poses).iter().with_id() {
        let (body, dynamics) = (bodies.get(id).ok(), (&mut dynamics).get(id).ok());
        let unit = if dynamics.is_some() { CameraController::SENSITIVITY_PER_DEGREE } else { 1.0 };
        let degrees_per_pixel = controller.sensitivity.map_or(USUAL_DEGREES_PER_PIXEL, |written| written / unit);
        heading.turn(right * degrees_per_pixel, up * degrees_per_pixel);
        let look = heading.look;
        // A follower is steered within its parent, which then carries it.
        let mut local = (&mut locals).get(id).ok();
        let (pose, body, basis) = match &mut local {
            Some(local) => (&mut local.0, None, None),
            None => (pose, body, bases.get(id).ok()),
        };
        let in_world = |rotation| basis.map_or(rotation, |basis| basis.now * rotation);
        let facing = in_world(look.rotation());
        pose.rotation = in_world(heading.roll * look.rotation());

        let speed = controller.speed.map(Vec3::from);
        if let (Some(body), Some(mut dynamics)) = (body, dynamics) {
            let usual = Vec3::splat(USUAL_ACCELERATION * dynamics.mass);
            let push = movement * speed.map_or(usual, |speed| speed * CameraController::NEWTONS_PER_SPEED);
            dynamics.force += (facing * Vec3::new(-push.x, 0.0, push.z)).with_y(push.y);
            if body.turns_with_entity {
                physics.world.bodies[body.handle].set_rotation(pose.rotation, true);
            }
        } else {
            let boost = if input.is_held(names::BOOST) { BOOST } else { 1.0 };
            let speed = movement * speed.unwrap_or(Vec3::splat(USUAL_FLIGHT_SPEED)) * boost;
            pose.position += (facing * Vec3::new(-speed.x, 0.0, speed.z) + Vec3::Y * speed.y) * timestep;
            body.into_iter().for_each(|body| physics.carry(body, pose));
        }
    }
}
