//! `character`: its speed, its jumps, and what carries it.

mod mover;
mod probe;

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Body, Data, Heading, Pose, Solid};
use crate::physics::Physics;
use crate::physics::queries::entity_of;
use bloss_bundle::components::Character;
use glam::{Quat, Vec3};
use mover::{Bump, Mover};
use probe::Probe;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, QueryFilter, RigidBodyType};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};

/// For this many seconds after it has left the ground, and before it lands, a jump still counts.
const GRACE: f64 = 0.1;
const FASTEST_FALL: f32 = 60.0;
/// In radians. Its multiples are spread evenly round a circle.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Walker {
    /// The level velocity that it is asked for during this tick.
    pub wish: Option<Vec3>,
    /// What it is trying to do, on whatever it stands on.
    intent: Vec3,
    /// What came of that.
    moved: Vec3,
    /// The way that it has yet to turn to.
    facing: Vec3,
    /// The level velocity of what it last stood on, which it keeps in the air.
    drift: Vec3,
    ground: Option<ColliderHandle>,
    /// The last tick at which it can jump from the ground, and the last at which a request still holds.
    footing_until: u64,
    request_until: u64,
    air_jumps: u32,
}

impl Walker {
    pub fn velocity(&self) -> Vec3 {
        self.moved.with_y(self.intent.y)
    }

    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    pub fn stop(&mut self) {
        (self.intent, self.moved, self.facing, self.drift, self.ground) = Default::default();
    }

    pub fn launch(&mut self, velocity: Vec3) {
        (self.intent, self.moved) = (velocity, velocity);
        if velocity.y > 0.0 {
            (self.ground, self.footing_until) = (None, 0);
        }
    }

    pub fn ask_to_jump(&mut self, clock: Clock) {
        self.request_until = clock.tick + clock.ticks_for(GRACE);
    }

    fn leap(&mut self, height: f32, gravity: f32) {
        (self.intent.y, self.ground, self.footing_until, self.request_until) =
            ((2.0 * gravity * height).sqrt(), None, 0, 0);
    }

    /// Returns the way that it wants to go during this tick.
    fn decide(&mut self, settings: &Character, gravity: f32, clock: Clock) -> Vec3 {
        let timestep = clock.timestep as f32;
        let grip = if self.is_grounded() { 1.0 } else { settings.air_control };
        let level = self
            .intent
            .with_y(0.0)
            .move_towards(self.wish.unwrap_or_default().with_y(0.0), settings.acceleration * grip * timestep);
        self.intent = level.with_y(self.intent.y);
        if clock.tick <= self.request_until {
            let has_footing = clock.tick <= self.footing_until;
            if has_footing || self.air_jumps < settings.air_jumps {
                self.air_jumps += u32::from(!has_footing);
                self.leap(settings.jump_height, gravity);
            }
        }
        let before = self.intent.y;
        self.intent.y = if self.is_grounded() { 0.0 } else { (before - gravity * timestep).max(-FASTEST_FALL) };
        level.with_y(if self.is_grounded() { 0.0 } else { (before + self.intent.y) / 2.0 }) * timestep
    }
}

fn gravity(world: &World, settings: &Character) -> f32 {
    (-world.the::<Physics>().world.gravity.y * settings.gravity_scale).max(0.0)
}

/// From wherever it is. Without a height, its own.
pub fn jump(world: &World, id: EntityId, height: Option<f32>) -> Option<()> {
    let Data(settings) = world.copy::<Data<Character>>(id)?;
    world.write(id, |walker: &mut Walker| {
        walker.leap(height.unwrap_or(settings.jump_height).max(0.0), gravity(world, &settings))
    })
}

/// Turns +Z about +Y towards a way, by at most so many degrees.
pub fn turned(rotation: Quat, way: Vec3, degrees: f32) -> Quat {
    if way.with_y(0.0).length() < 1e-4 || degrees <= 0.0 || degrees.is_nan() {
        return rotation;
    }
    let facing = (rotation * Vec3::Z).with_y(0.0).normalize_or(Vec3::Z);
    let angle = libm::atan2f(facing.cross(way).y, facing.dot(way.with_y(0.0)));
    (Quat::from_rotation_y(angle.clamp(-degrees.to_radians(), degrees.to_radians())) * rotation).normalize()
}

/// Where the coming step takes a point on a collider, and how that turns.
fn carried(rapier: &PhysicsWorld, ground: ColliderHandle, point: Vec3) -> Option<(Vec3, Quat)> {
    let (body, timestep) = (&rapier.bodies[rapier.colliders.get(ground)?.parent()?], rapier.integration_parameters.dt);
    Some(match body.body_type() {
        RigidBodyType::KinematicPositionBased => {
            let change = body.next_position() * body.position().inverse();
            (change * point - point, change.rotation)
        }
        _ => {
            let (turn, arm) = (Quat::from_scaled_axis(body.angvel() * timestep), point - body.center_of_mass());
            (body.linvel() * timestep + turn * arm - arm, turn)
        }
    })
}

/// Speeds up the bodies that it walks into, until they keep ahead of it.
fn shove(rapier: &mut PhysicsWorld, hits: &[Bump], velocity: Vec3, most: f32) {
    let mut shoved = Vec::new();
    for each in hits {
        let (Some(handle), Some(way)) =
            (rapier.colliders[each.handle].parent(), (-each.normal).with_y(0.0).try_normalize())
        else {
            continue;
        };
        if rapier.bodies[handle].is_dynamic() && each.normal.y < 0.7 && !shoved.contains(&handle) {
            let body = &mut rapier.bodies[handle];
            body.apply_impulse(way * ((velocity - body.linvel()).dot(way) * body.mass()).clamp(0.0, most), true);
            shoved.push(handle);
        }
    }
}

fn advance(world: &World, id: EntityId) -> Option<()> {
    let (Data(settings), mut walker, mut pose) =
        (world.copy::<Data<Character>>(id)?, world.copy::<Walker>(id)?, world.copy::<Pose>(id)?);
    let (body, Solid(own), clock, gravity) =
        (world.copy::<Body>(id)?, world.copy(id)?, *world.the::<Clock>(), gravity(world, &settings));
    let (timestep, mut physics, mut hits) = (clock.timestep as f32, world.the_mut::<Physics>(), Vec::new());
    physics.index_fresh();
    let (rapier, collider) = (&physics.world, &physics.world.colliders[own]);
    let filter =
        QueryFilter::new().exclude_sensors().exclude_rigid_body(body.handle).groups(collider.collision_groups());
    let mover = Mover {
        probe: Probe { queries: rapier.query_pipeline_with_filter(filter), shape: collider.shape() },
        settings: &settings,
        timestep,
        is_character: &|other| world.has::<Walker>(entity_of(&rapier.colliders[other])),
        is_new: crate::entities::is_new(world, id),
        own_side: Quat::from_rotation_y(id.index() as f32 * GOLDEN_ANGLE) * Vec3::X,
    };

    let offset = collider.position_wrt_parent()?.translation;
    let way = walker.decide(&settings, gravity, clock);
    let drift = if walker.is_grounded() { Vec3::ZERO } else { walker.drift };
    let center = mover.go(&mut walker, pose.position + offset, way + drift * timestep, &mut hits);
    let brushes = mover.brushes(own, center);
    walker.moved -= drift;
    let (shift, turn) = walker.ground.and_then(|ground| carried(rapier, ground, center)).unwrap_or_default();
    if walker.is_grounded() {
        (walker.intent.y, walker.air_jumps, walker.drift) = (0.0, 0, shift.with_y(0.0) / timestep);
        walker.footing_until = clock.tick + clock.ticks_for(GRACE);
    }
    pose.position = center - offset + shift;
    if !world.has::<Heading>(id) {
        let with_ground = if turn == Quat::IDENTITY {
            pose.rotation
        } else {
            turned(pose.rotation, turn * pose.rotation * Vec3::Z, 180.0)
        };
        let way = walker.wish.and_then(|wish| wish.with_y(0.0).try_normalize()).unwrap_or(walker.facing);
        pose.rotation = turned(with_ground, way, settings.turn_speed * timestep);
        let is_turning =
            settings.turn_speed > 0.0 && (pose.rotation * Vec3::Z).with_y(0.0).normalize_or(way).dot(way) < 0.9999;
        walker.facing = if is_turning { way } else { Vec3::ZERO };
    }
    // A collider of an absurd size or pose can give any answer.
    if ![pose.position, walker.intent, walker.moved, walker.drift].iter().all(|each| each.is_finite()) {
        return world.write(id, Walker::stop);
    }
    shove(&mut physics.world, &hits, walker.intent, settings.push.max(0.0) * timestep);
    physics.brushes.extend(brushes);
    physics.carry(&body, &pose);
    world.write(id, |old: &mut Walker| *old = Walker { wish: None, ..walker });
    world.write(id, |old: &mut Pose| *old = pose)
}

/// It comes once everything kinematic knows where it is going.
pub fn advance_all(world: &World) {
    world.the_mut::<Physics>().brushes.clear();
    world.all_with::<Walker>().into_iter().for_each(|id| _ = advance(world, id));
}
