//! `character`, on rapier's shape casts. Rapier's own controller counts any contact as ground, cancels a jump beside
//! a kinematic wall, and now and then stops dead on level ground, so it only frees a character that is inside something.

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Body, Data, Heading, Pose, Solid};
use crate::physics::Physics;
use crate::physics::touches::Meeting;
use bloss_bundle::components::Character;
use glam::{Quat, Vec3};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::math::Pose as Isometry;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, contact};
use rapier3d::prelude::{
    ColliderHandle, PhysicsWorld, QueryFilter, QueryPipeline, Ray, RigidBodySet, RigidBodyType, Shape,
};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};

/// The gap that it keeps to everything, in metres.
const SKIN: f32 = 0.01;
/// How far it backs off from what it bumps into, so that the next cast does not meet that at once.
const NUDGE: f32 = 2e-4;
const VEER: f32 = 2e-4;
const MOST_SLIDES: usize = 10;
/// For this many seconds after it has left the ground, and before it lands, a jump still counts.
const GRACE: f64 = 0.1;
/// That it can lean on at once, as in a corner.
const MOST_WALLS: usize = 3;
const FASTEST_FALL: f32 = 60.0;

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
    if way.with_y(0.0).length() < 1e-4 || degrees == 0.0 {
        return rotation;
    }
    let facing = (rotation * Vec3::Z).with_y(0.0).normalize_or(Vec3::Z);
    let angle = libm::atan2f(facing.cross(way).y, facing.dot(way.with_y(0.0)));
    (Quat::from_rotation_y(angle.clamp(-degrees.to_radians(), degrees.to_radians())) * rotation).normalize()
}

struct Bump {
    handle: ColliderHandle,
    /// Out of that collider.
    normal: Vec3,
}

/// One character's collider among the others.
struct Mover<'a> {
    queries: QueryPipeline<'a>,
    shape: &'a dyn Shape,
    settings: &'a Character,
    timestep: f32,
}

impl Mover<'_> {
    /// Out of whatever has moved into it.
    fn free(&self, from: Vec3) -> Vec3 {
        let offset = CharacterLength::Absolute(SKIN);
        let controller = KinematicCharacterController { offset, snap_to_ground: None, ..Default::default() };
        let start = Isometry::from_translation(from);
        from + controller.move_shape(self.timestep, &self.queries, self.shape, &start, Vec3::ZERO, drop).translation
    }

    /// What is left of a way that runs into a surface.
    fn along(&self, way: Vec3, normal: Vec3) -> Vec3 {
        let cut = |way: Vec3, normal: Vec3| way - normal * way.dot(normal).min(0.0);
        let level = way.with_y(0.0);
        if self.is_walkable(normal) {
            // It keeps its heading and its speed, and its weight does not pull it downhill.
            level.with_y(-level.dot(normal) / normal.y).normalize_or_zero() * level.length()
        } else if normal.y > 0.0 {
            // Pushing against a steep face must not lift it.
            cut(cut(way, normal.with_y(0.0).normalize_or_zero()), normal)
        } else {
            cut(way, normal)
        }
    }

    fn slide(&self, mut place: Vec3, mut way: Vec3, hits: &mut Vec<Bump>) -> Vec3 {
        let mut earlier: Option<Vec3> = None;
        for round in 0..MOST_SLIDES {
            let Some((direction, length)) = Some(way.normalize_and_length()).filter(|(_, length)| *length > 1e-6)
            else {
                break;
            };
            let Some((handle, hit)) = self.cast(place, direction, length) else { return place + way };
            let (normal, left) = (hit.normal1, direction * (length - hit.time_of_impact));
            place += direction * hit.time_of_impact + normal * NUDGE;
            hits.push(Bump { handle, normal });
            way = self.along(left, normal);
            // Between two faces, only the line that they share is open.
            let crease = earlier.filter(|earlier| way.dot(*earlier) < 0.0).map(|earlier| earlier.cross(normal));
            if let Some(crease) = crease.filter(|crease| crease.length() > 0.1) {
                way = way.project_onto(crease);
            }
            // Rounding could otherwise make a way along the face count as one into it, again and again.
            way += normal * way.length() * VEER * (1 << round) as f32;
            earlier = Some(normal);
        }
        place
    }

    fn cast(&self, from: Vec3, direction: Vec3, distance: f32) -> Option<(ColliderHandle, ShapeCastHit)> {
        let options = ShapeCastOptions {
            max_time_of_impact: distance,
            target_distance: SKIN,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        self.queries.cast_shape(&Isometry::from_translation(from), direction, self.shape, options)
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= libm::cosf(self.settings.max_slope.to_radians())
    }

    fn feet(&self, center: Vec3) -> f32 {
        center.y + self.shape.compute_local_aabb().mins.y
    }

    /// What it would stand on within `reach` below, how far down that is, and the height that it touches it at.
    fn footing(&self, mut center: Vec3, reach: f32) -> Option<(ColliderHandle, f32, f32)> {
        for _ in 0..=MOST_WALLS {
            let (handle, hit) = self.cast(center, Vec3::NEG_Y, reach)?;
            if self.is_walkable(hit.normal1) || self.is_on_edge(center, &hit) {
                return Some((handle, hit.time_of_impact, hit.witness1.y));
            }
            // A wall that it leans on can hide the floor, so it looks again from a little farther off.
            center += hit.normal1.with_y(0.0).normalize_or_zero() * SKIN / 2.0;
        }
        None
    }

    /// A round foot meets an edge at a slant, so there the surface just past the edge decides.
    fn is_on_edge(&self, center: Vec3, hit: &ShapeCastHit) -> bool {
        let past = hit.witness1 - hit.normal1.with_y(0.0).normalize_or_zero() * SKIN + Vec3::Y * 4.0 * SKIN;
        let surface = || self.queries.cast_ray_and_get_normal(&Ray::new(past, Vec3::NEG_Y), 8.0 * SKIN, true);
        hit.witness1.y - (self.feet(center) - hit.time_of_impact) <= self.settings.step_height + 2.0 * SKIN
            && surface().is_some_and(|(_, top)| top.time_of_impact > 0.0 && self.is_walkable(top.normal.abs()))
    }

    /// Goes up, along and down again. `floor` is the height that it stands at.
    fn step_up(&self, from: Vec3, way: Vec3, floor: f32) -> Option<Vec3> {
        let most = self.settings.step_height;
        let rise = self.cast(from, Vec3::Y, most).map_or(most, |(_, hit)| hit.time_of_impact);
        let above = self.slide(from + Vec3::Y * rise, way, &mut Vec::new());
        let (_, drop, height) = self.footing(above, rise + 2.0 * SKIN)?;
        (height - floor <= most + SKIN).then_some(above - Vec3::Y * drop)
    }

    /// Returns where its centre comes to be.
    fn go(&self, walker: &mut Walker, start: Vec3, way: Vec3, hits: &mut Vec<Bump>) -> Vec3 {
        let freed = self.free(start);
        let mut end = self.slide(freed, way, hits);
        let progress = |end: Vec3| (end - freed).dot(way.with_y(0.0));
        if walker.is_grounded()
            && self.settings.step_height > 0.0
            && hits.iter().any(|each| !self.is_walkable(each.normal))
        {
            let floor = self.footing(freed, 3.0 * SKIN).map_or(self.feet(freed), |(.., height)| height);
            if let Some(stepped) = self.step_up(freed, way, floor).filter(|&stepped| progress(stepped) > progress(end))
            {
                end = stepped;
                hits.clear();
            }
        }
        if walker.intent.y > 0.0 && hits.iter().any(|each| each.normal.y < -0.5) {
            walker.intent.y = 0.0;
        }
        // On the ground it keeps to it, down slopes and steps.
        let slope = way.length() * libm::tanf(self.settings.max_slope.to_radians());
        let reach = SKIN + if walker.is_grounded() { self.settings.step_height.max(slope) } else { 0.0 };
        let footing = (walker.intent.y <= 0.0).then(|| self.footing(end, reach)).flatten();
        // Between two steep faces it can fall no farther.
        let wedged_on =
            hits.last().filter(|_| way.y < -2.0 * SKIN && end.y - freed.y > way.y * 0.01).map(|each| each.handle);
        walker.ground = footing.map(|(handle, ..)| handle).or(wedged_on);
        walker.moved = (end - freed).with_y(0.0) / self.timestep;
        end - Vec3::Y * footing.map_or(0.0, |(_, drop, _)| drop)
    }

    fn brushes(&self, own: ColliderHandle, center: Vec3) -> Vec<([ColliderHandle; 2], Meeting)> {
        let (place, reach) = (Isometry::from_translation(center), 3.0 * SKIN);
        let near = self.queries.intersect_aabb_conservative(self.shape.compute_aabb(&place).loosened(reach));
        let touched = near.filter_map(|(handle, other)| {
            let found = contact(&place, self.shape, other.position(), other.shape(), reach).ok()??;
            Some(([own, handle], Meeting { point: found.point2, normal: found.normal2, impulse: 0.0 }))
        });
        touched.collect()
    }
}

/// Where the coming step takes a point on a collider, and how that turns.
fn carried(rapier: &PhysicsWorld, ground: ColliderHandle, point: Vec3) -> Option<(Vec3, Quat)> {
    let (body, timestep) = (&rapier.bodies[rapier.colliders.get(ground)?.parent()?], rapier.integration_parameters.dt);
    Some(match body.body_type() {
        RigidBodyType::KinematicPositionBased => {
            let change = body.next_position() * body.position().inverse();
            (change * point - point, change.rotation)
        }
        _ => (body.velocity_at_point(point) * timestep, Quat::from_scaled_axis(body.angvel() * timestep)),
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

fn advance(world: &World, id: EntityId, no_bodies: &RigidBodySet) -> Option<()> {
    let (Data(settings), mut walker, mut pose) =
        (world.copy::<Data<Character>>(id)?, world.copy::<Walker>(id)?, world.copy::<Pose>(id)?);
    let (body, Solid(own), clock, gravity) =
        (world.copy::<Body>(id)?, world.copy(id)?, *world.the::<Clock>(), gravity(world, &settings));
    let (timestep, mut physics, mut hits) = (clock.timestep as f32, world.the_mut::<Physics>(), Vec::new());
    physics.index_fresh();
    let (rapier, collider) = (&physics.world, &physics.world.colliders[own]);
    let filter =
        QueryFilter::new().exclude_sensors().exclude_rigid_body(body.handle).groups(collider.collision_groups());
    // Without the bodies, rapier does not drag the character along with kinematic ones.
    let queries = QueryPipeline { bodies: no_bodies, ..rapier.query_pipeline_with_filter(filter) };
    let mover = Mover { queries, shape: collider.shape(), settings: &settings, timestep };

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
    shove(&mut physics.world, &hits, walker.intent, settings.push * timestep);
    physics.brushes.extend(brushes);
    physics.carry(&body, &pose);
    world.write(id, |old: &mut Walker| *old = Walker { wish: None, ..walker });
    world.write(id, |old: &mut Pose| *old = pose)
}

/// It comes once everything kinematic knows where it is going.
pub fn advance_all(world: &World) {
    world.the_mut::<Physics>().brushes.clear();
    let walkers = world.all_with::<Walker>();
    if !walkers.is_empty() {
        let no_bodies = RigidBodySet::new();
        walkers.into_iter().for_each(|id| _ = advance(world, id, &no_bodies));
    }
}
