//! `seek` and `wander`.

use super::character::{Walker, turned};
use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Data, Pose, Solid};
use crate::content::Content;
use crate::entities::motion::{self, Travel};
use crate::entities::{self, Origin};
use crate::events::{Event, Events};
use crate::physics::Physics;
use crate::random::Random;
use bloss_bundle::components::{Character, Seek, Wander};
use bloss_bundle::schema::Declared;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};
use std::collections::VecDeque;
use std::f32::consts::TAU;

/// Of what has no `character`, in metres per second and degrees per second.
const USUAL_SPEED: f32 = 3.0;
const TURN_SPEED: f32 = 720.0;
/// The seconds between two searches for a path.
const REPLAN: f64 = 0.25;
/// A corner counts as reached within this many metres.
const NEAR: f32 = 0.1;
/// A target that is this many metres above or below a walker is on another floor.
const STOREY: f32 = 2.0;

#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Agent {
    /// Where it was at its first tick, and its own random numbers.
    home: Option<(Vec3, Random)>,
    /// Where a script has sent it.
    errand: Option<Vec3>,
    /// The point that it is wandering to, and the tick at which it gives up.
    stroll: Option<(Vec3, u64)>,
    rests_until: u64,
    path: VecDeque<Vec3>,
    replans_at: u64,
    has_arrived: bool,
    /// How high above the navmesh it glides.
    lift: Option<f32>,
}

impl Agent {
    pub fn go_to(&mut self, point: Option<Vec3>) {
        (self.errand, self.replans_at, self.has_arrived) = (point, 0, false);
    }
}

pub fn forget_path(world: &World, id: EntityId) {
    world.write(id, |agent: &mut Agent| (agent.replans_at, agent.lift) = (0, None));
}

/// The bottom of its collider, or else its position.
fn feet(world: &World, id: EntityId) -> Option<Vec3> {
    let bottom = world.copy(id).map(|Solid(own)| world.the::<Physics>().world.colliders[own].compute_aabb().mins.y);
    world.read(id, |pose: &Pose| pose.position.with_y(bottom.unwrap_or(pose.position.y)))
}

struct Goal {
    point: Vec3,
    speed: f32,
    stop_distance: f32,
    flies: bool,
}

struct Turn<'a> {
    world: &'a World,
    content: &'a Content,
    id: EntityId,
    agent: Agent,
    clock: Clock,
    position: Vec3,
}

impl Turn<'_> {
    fn full_speed(&self) -> f32 {
        self.world.read(self.id, |character: &Data<Character>| character.speed).unwrap_or(USUAL_SPEED)
    }

    fn sought(&self) -> Option<Goal> {
        let Self { world, id, .. } = *self;
        let Data(Seek { speed, range, stop_distance, flies, .. }) = world.copy(id)?;
        let chased = || {
            let target = entities::referent(world, id, Seek::NAME, "target")?;
            let position = world.read(target, |pose: &Pose| pose.position)?;
            let point = if flies { position } else { feet(world, target)? };
            range.is_none_or(|range| position.distance(self.position) <= range).then_some(point)
        };
        Some(Goal {
            point: self.agent.errand.or_else(chased)?,
            speed: speed.unwrap_or(self.full_speed()),
            stop_distance,
            flies,
        })
    }

    /// The velocity that takes it along. `None` once it is there, or as near as it can get.
    fn approach(&mut self, Goal { point, speed, stop_distance, flies }: Goal) -> Option<Vec3> {
        let (position, timestep) = (self.position, self.clock.timestep as f32);
        let way_to = |point: Vec3| if flies { point - position } else { (point - position).with_y(0.0) };
        let path = &mut self.agent.path;
        match self.content.navmesh.as_ref().filter(|_| !flies) {
            Some(_) if self.clock.tick < self.agent.replans_at => {}
            Some(navmesh) => {
                *path = navmesh.path(feet(self.world, self.id)?, point).into();
                self.agent.replans_at = self.clock.tick + self.clock.ticks_for(REPLAN);
            }
            None => *path = [point].into(),
        }
        while path.len() > 1 && way_to(path[0]).length() < NEAR.max(speed * timestep) {
            path.pop_front();
        }
        let corners = [position].into_iter().chain(path.iter().copied());
        let length: f32 = corners.zip(path.iter()).map(|(from, &to)| (way_to(to) - way_to(from)).length()).sum();
        // A target that is off the mesh is that much farther.
        let left = length - (stop_distance - (way_to(point) - way_to(*path.back()?)).length()).max(0.0);
        let braking = self
            .world
            .read(self.id, |character: &Data<Character>| (1.5 * character.acceleration * left.max(0.0)).sqrt());
        (left > NEAR / 5.0).then(|| way_to(path[0]).normalize_or_zero() * speed.min(braking.unwrap_or(left / timestep)))
    }

    fn seek(&mut self, goal: Goal) -> Vec3 {
        if self.agent.stroll.take().is_some() {
            self.agent.replans_at = 0;
        }
        let (point, near) = (goal.point, goal.stop_distance + 2.0 * NEAR);
        let (is_errand, flies) = (self.agent.errand.is_some(), goal.flies);
        let velocity = self.approach(goal);
        let gap = point - self.position;
        let is_near =
            if flies { gap.length() <= near } else { gap.with_y(0.0).length() <= near && gap.y.abs() <= near + STOREY };
        let is_there = velocity.is_none() && (is_errand || is_near);
        if is_there && !self.agent.has_arrived {
            self.world.the_mut::<Events>().push(Event::Arrival { entity: self.id });
            self.agent.errand = None;
        }
        self.agent.has_arrived = is_there;
        velocity.unwrap_or_default()
    }

    fn wander(&mut self, Wander { radius, speed, rest, flies, .. }: Wander) -> Option<Vec3> {
        let (clock, speed) = (self.clock, speed.unwrap_or(self.full_speed() / 2.0));
        let (home, random) = self.agent.home.as_mut().filter(|_| clock.tick >= self.agent.rests_until)?;
        if self.agent.stroll.is_none() {
            let offset = Vec2::from_angle(random.unit() * TAU) * radius * random.unit().sqrt();
            let patience = clock.ticks_for(f64::from(6.0 * radius / speed.max(0.01)) + 1.0);
            (self.agent.stroll, self.agent.replans_at) =
                (Some((*home + Vec3::new(offset.x, 0.0, offset.y), clock.tick.saturating_add(patience))), 0);
        }
        let (point, _) = self.agent.stroll.filter(|&(_, gives_up_at)| clock.tick < gives_up_at).unzip();
        let velocity = point.and_then(|point| self.approach(Goal { point, speed, stop_distance: NEAR, flies }));
        if velocity.is_none() {
            let seconds = rest * (0.5 + self.agent.home.as_mut()?.1.unit());
            (self.agent.stroll, self.agent.rests_until) = (None, clock.tick + clock.ticks_for(seconds.into()));
        }
        velocity
    }

    /// Its velocity, and whether it flies.
    fn decide(&mut self) -> (Vec3, bool) {
        let Self { world, id, position, .. } = *self;
        let serial = world.read(id, |origin: &Origin| origin.serial).unwrap_or_default();
        self.agent.home.get_or_insert_with(|| (position, Random::named(&[self.content.seed, serial], "wander")));
        match (self.sought(), world.copy::<Data<Wander>>(id)) {
            (Some(goal @ Goal { flies, .. }), _) => (self.seek(goal), flies),
            (None, Some(Data(settings @ Wander { flies, .. }))) => (self.wander(settings).unwrap_or_default(), flies),
            (None, None) => (Vec3::ZERO, world.read(id, |seek: &Data<Seek>| seek.flies).unwrap_or_default()),
        }
    }
}

fn drive(world: &mut World, content: &Content, id: EntityId, pose: Pose, (velocity, flies): (Vec3, bool)) {
    if world.write(id, |walker: &mut Walker| _ = walker.wish.get_or_insert(velocity)).is_some() {
        return;
    }
    let timestep = world.the::<Clock>().timestep as f32;
    let rotation = turned(pose.rotation, velocity, TURN_SPEED * timestep);
    if let Some([now, _]) = motion::body_velocity(world, id) {
        let wanted = if flies { velocity } else { velocity.with_y(now.y) };
        if wanted != now {
            _ = motion::set_velocity(world, id, wanted);
        }
        if rotation != pose.rotation {
            _ = motion::place(world, id, None, Some(rotation), Travel::Smooth);
        }
    } else if velocity != Vec3::ZERO {
        let mut position = pose.position + velocity * timestep;
        if let Some((navmesh, feet)) = content.navmesh.as_ref().filter(|_| !flies).zip(feet(world, id)) {
            let lift = world.write(id, |agent: &mut Agent| {
                *agent.lift.get_or_insert_with(|| pose.position.y - navmesh.nearest(feet).y)
            });
            position.y = navmesh.nearest(position - Vec3::Y * lift.unwrap_or_default()).y + lift.unwrap_or_default();
        }
        _ = motion::place(world, id, Some(position), Some(rotation), Travel::Smooth);
    }
}

pub fn steer(world: &mut World) {
    for id in world.all_with::<Agent>() {
        let (content, clock) = (&Content::of(world), *world.the::<Clock>());
        let (Some(agent), Some(pose)) = (world.write(id, std::mem::take::<Agent>), world.copy::<Pose>(id)) else {
            continue;
        };
        let mut turn = Turn { world, content, id, agent, clock, position: pose.position };
        let (decision, agent) = (turn.decide(), turn.agent);
        world.add_component(id, agent);
        drive(world, content, id, pose, decision);
    }
}
