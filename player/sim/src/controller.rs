//! The fly camera.

use crate::components::{Body, Data, Heading, Pose};
use crate::physics::{Physics, isometry};
use bloss_bundle::components::CameraController;
use glam::Vec3;
use shipyard::{Get, IntoIter, UniqueViewMut, View, ViewMut};

const STEEPEST_PITCH: f32 = 89.0;
const BOOST: f32 = 4.0;

/// What the player does during one tick. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// Right, up and forward, each from -1 to 1.
    pub movement: [f32; 3],
    /// How far the mouse moved right and down, in pixels.
    pub look: [f32; 2],
    pub boost: bool,
}

pub fn fly(
    (input, timestep): (&Input, f32),
    controllers: View<Data<CameraController>>,
    mut headings: ViewMut<Heading>,
    mut poses: ViewMut<Pose>,
    bodies: View<Body>,
    mut physics: UniqueViewMut<Physics>,
) {
    let is_moving = input.movement != [0.0; 3];
    if !is_moving && input.look == [0.0; 2] {
        return;
    }
    for (id, (controller, heading, pose)) in (&controllers, &mut headings, &mut poses).iter().with_id() {
        let look = &mut heading.look;
        look.yaw += input.look[0] * controller.sensitivity;
        look.pitch = (look.pitch - input.look[1] * controller.sensitivity).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
        let facing = look.rotation();
        pose.rotation = heading.roll * facing;

        let speed = Vec3::from(input.movement) * Vec3::from(controller.speed) * if input.boost { BOOST } else { 1.0 };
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
