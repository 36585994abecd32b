//! The fly camera.

use crate::Input;
use crate::components::{Body, Data, Heading, Pose};
use crate::physics::{Physics, isometry};
use bloss_bundle::components::CameraController;
use bloss_bundle::input::names::{self, LOOK_RIGHT, LOOK_UP, MOVE_FORWARD, MOVE_RIGHT, MOVE_UP, TURN_RIGHT, TURN_UP};
use glam::Vec3;
use shipyard::{Get, IntoIter, UniqueViewMut, View, ViewMut};

const STEEPEST_PITCH: f32 = 89.0;
const BOOST: f32 = 4.0;
/// How fast the `turn` axes turn, in pixels of mouse movement per second.
const TURN_SPEED: f32 = 600.0;

pub fn fly(
    (input, timestep): (&Input, f32),
    controllers: View<Data<CameraController>>,
    mut headings: ViewMut<Heading>,
    mut poses: ViewMut<Pose>,
    bodies: View<Body>,
    mut physics: UniqueViewMut<Physics>,
) {
    let movement = Vec3::from([MOVE_RIGHT, MOVE_UP, MOVE_FORWARD].map(|axis| input.value(axis).clamp(-1.0, 1.0)));
    let [right, up] = [(LOOK_RIGHT, TURN_RIGHT), (LOOK_UP, TURN_UP)]
        .map(|(look, turn)| input.value(look) + input.value(turn) * TURN_SPEED * timestep);
    let is_moving = movement != Vec3::ZERO;
    if !is_moving && [right, up] == [0.0; 2] {
        return;
    }
    for (id, (controller, heading, pose)) in (&controllers, &mut headings, &mut poses).iter().with_id() {
        let look = &mut heading.look;
        look.yaw += right * controller.sensitivity;
        look.pitch = (look.pitch + up * controller.sensitivity).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
        let facing = look.rotation();
        pose.rotation = heading.roll * facing;

        let speed = movement * Vec3::from(controller.speed) * if input.is_held(names::BOOST) { BOOST } else { 1.0 };
        let velocity = facing * Vec3::new(-speed.x, 0.0, speed.z) + Vec3::Y * speed.y;
        match bodies.get(id).map(|Body(handle)| &mut physics.0.bodies[*handle]) {
            Ok(body) if body.is_dynamic() => {
                body.set_rotation(pose.rotation, true);
                if is_moving {
                    body.set_linvel(velocity, true);
                }
            }
            carried => {
                pose.position += velocity * timestep;
                if let Ok(body) = carried {
                    body.set_next_kinematic_position(isometry(pose));
                }
            }
        }
    }
}
