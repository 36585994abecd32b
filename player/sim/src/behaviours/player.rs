//! `first_person` and `third_person`: the player's input, as a character's wishes.

use super::character::Walker;
use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Basis, Data, Heading, Pose};
use crate::input::Inputs;
use crate::{camera, entities};
use bloss_bundle::components::{Character, FirstPerson, OrbitCamera, ThirdPerson};
use bloss_bundle::input::names::{BOOST, JUMP, MOVE_FORWARD, MOVE_RIGHT};
use bloss_bundle::schema::Declared;
use glam::{Quat, Vec2, Vec3};
use shipyard::{EntityId, World};

/// Which way is forward on the ground, for one who looks through this camera.
fn level_forward(world: &World, camera: EntityId) -> Option<Vec3> {
    let basis = world.read(camera, |basis: &Basis| basis.now).unwrap_or(Quat::IDENTITY);
    let turn = basis * world.read(camera, |heading: &Heading| heading.look.rotation())?;
    Vec3::Y.cross(turn * Vec3::NEG_X).try_normalize()
}

fn walk(world: &World, id: EntityId, camera: Option<EntityId>, boost: f32) {
    let (inputs, forward) =
        (world.the::<Inputs>(), camera.and_then(|camera| level_forward(world, camera)).unwrap_or(Vec3::NEG_Z));
    let stick = Vec2::from([MOVE_RIGHT, MOVE_FORWARD].map(|axis| inputs.now.value(axis))).clamp_length_max(1.0);
    let speed = world.read(id, |character: &Data<Character>| character.speed).unwrap_or_default();
    let wish = (forward.cross(Vec3::Y) * stick.x + forward * stick.y)
        * speed
        * if inputs.now.is_held(BOOST) { boost } else { 1.0 };
    world.write(id, |walker: &mut Walker| {
        walker.wish.get_or_insert(wish);
        if inputs.is_pressed(JUMP) {
            walker.ask_to_jump(*world.the());
        }
    });
}

pub fn steer(world: &World) {
    for id in world.all_with::<Data<FirstPerson>>() {
        let Some(Data(FirstPerson { sensitivity, boost, .. })) = world.copy(id) else { continue };
        let [right, up] = world.the::<Inputs>().look(world.the::<Clock>().timestep as f32);
        let turned = world.write(id, |heading: &mut Heading| {
            heading.turn(right * sensitivity, up * sensitivity);
            heading.roll * heading.look.rotation()
        });
        let basis = world.read(id, |basis: &Basis| basis.now).unwrap_or(Quat::IDENTITY);
        world.write(id, |pose: &mut Pose| pose.rotation = turned.map_or(pose.rotation, |turn| basis * turn));
        walk(world, id, Some(id), boost);
    }
    for id in world.all_with::<Data<ThirdPerson>>() {
        let boost = world.read(id, |settings: &Data<ThirdPerson>| settings.boost).unwrap_or(1.0);
        walk(world, id, camera::active(world), boost);
    }
}

/// Whether the controller of the camera that renders captures the mouse.
pub fn wants_mouse(world: &World) -> bool {
    let Some(id) = camera::active(world) else { return false };
    let follows_player = || {
        entities::referent(world, id, OrbitCamera::NAME, "target")
            .is_some_and(|target| world.has::<Data<ThirdPerson>>(target))
    };
    let of_orbit = world.read(id, |orbit: &Data<OrbitCamera>| orbit.captures_mouse.unwrap_or_else(follows_player));
    of_orbit.or_else(|| world.read(id, |eyes: &Data<FirstPerson>| eyes.captures_mouse)).unwrap_or(false)
}
