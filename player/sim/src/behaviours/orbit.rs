//! `orbit_camera`.

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Data, Pose};
use crate::entities::{self, motion};
use crate::hierarchy;
use crate::input::Inputs;
use crate::physics::Physics;
use crate::physics::queries::entity_of;
use bloss_bundle::components::OrbitCamera;
use bloss_bundle::input::names::ZOOM;
use bloss_bundle::orientation::Look;
use bloss_bundle::schema::Declared;
use glam::Vec3;
use motion::Travel;
use rapier3d::math::Pose as Isometry;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Ball, Collider, QueryFilter};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};

/// What one notch of the wheel multiplies the distance by.
const NOTCH: f32 = 0.9;
/// Once a wall is out of the way, the gap to the full distance shrinks by e^(−this) each second.
const RECOVERY: f32 = 4.0;

#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Orbit {
    /// The point that it looks at. Without one, the next tick is a cut.
    focus: Option<Vec3>,
    /// Less than the distance where something is in the way.
    arm: f32,
}

fn target(world: &World, id: EntityId) -> Option<EntityId> {
    entities::referent(world, id, OrbitCamera::NAME, "target")
}

/// Keeps cameras from sweeping across the stage after a teleport.
pub fn cut_to(world: &World, moved: EntityId) {
    for id in world.all_with::<Orbit>().into_iter().filter(|&id| target(world, id) == Some(moved)) {
        world.write(id, |orbit: &mut Orbit| orbit.focus = None);
    }
}

fn within(value: f32, [one, other]: [f32; 2]) -> f32 {
    // A system can write NaN, at which `clamp` panics.
    if one.is_nan() && other.is_nan() { value } else { value.clamp(one.min(other), one.max(other)) }
}

pub fn steer(world: &World) {
    for id in world.all_with::<Orbit>() {
        let inputs = world.the::<Inputs>();
        let [right, up] = inputs.look(world.the::<Clock>().timestep as f32);
        world.write(id, |Data(orbit): &mut Data<OrbitCamera>| {
            orbit.yaw = (orbit.yaw + right * orbit.sensitivity) % 360.0;
            if up * orbit.sensitivity != 0.0 {
                orbit.pitch = within(orbit.pitch + up * orbit.sensitivity, orbit.pitch_range);
            }
            if let Some(range) = orbit.zoom_range {
                orbit.distance = within(orbit.distance * libm::powf(NOTCH, inputs.now.value(ZOOM)), range);
            }
        });
    }
}

/// How far back it can go. Characters and loose bodies do not count, or the view would jump as they pass.
fn room(world: &World, settings: &OrbitCamera, own: [Option<EntityId>; 2], from: Vec3, back: Vec3) -> Option<f32> {
    world.the_mut::<Physics>().index_fresh();
    let blocks = |_, collider: &Collider| {
        let id = entity_of(collider);
        !collider.collision_groups().memberships.is_empty()
            && hierarchy::lineage(world, id).all(|each| !own.contains(&Some(each)) && !world.has::<super::Walker>(each))
    };
    let filter = QueryFilter::exclude_dynamic().exclude_sensors().predicate(&blocks);
    let options =
        ShapeCastOptions { max_time_of_impact: settings.distance, stop_at_penetration: false, ..Default::default() };
    let hit = world.the::<Physics>().world.cast_shape(
        &Isometry::from_translation(from),
        back,
        &Ball::new(settings.clearance),
        options,
        filter,
    );
    hit.map(|(_, hit)| hit.time_of_impact)
}

pub fn follow(world: &mut World) {
    let timestep = world.the::<Clock>().timestep as f32;
    for id in world.all_with::<Orbit>() {
        let (Some(Data(settings)), Some(Orbit { focus, arm })) = (world.copy::<Data<OrbitCamera>>(id), world.copy(id))
        else {
            continue;
        };
        let (target, offset) = (target(world, id), Vec3::from(settings.offset));
        let followed = target.and_then(|target| world.read(target, |pose: &Pose| pose.position + offset));
        // After its target has gone, it stays where it is.
        let goal = followed.or(focus.filter(|_| settings.target.is_some())).unwrap_or(offset);
        let kept = |rate: f32| if rate > 0.0 && focus.is_some() { libm::expf(-rate * timestep) } else { 0.0 };
        let now = goal + (focus.unwrap_or(goal) - goal) * kept(settings.smoothing);
        let rotation = Look { pitch: settings.pitch, yaw: settings.yaw }.rotation();
        let back = rotation * Vec3::NEG_Z;
        let room = (settings.clearance > 0.0).then(|| room(world, &settings, [Some(id), target], now, back)).flatten();
        let eased = settings.distance + (arm - settings.distance) * kept(RECOVERY);
        let arm = room.map_or(eased, |room| room.min(eased));
        world.add_component(id, Orbit { focus: Some(now), arm });
        let travel = if focus.is_some() { Travel::Smooth } else { Travel::Teleport };
        _ = motion::place(world, id, Some(now + back * arm), Some(rotation), travel);
    }
}
