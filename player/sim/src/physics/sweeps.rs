//! Looks ahead along the paths of fast bodies, for what rapier's own sweeps leave out: two
//! continuous bodies, a slow one that is hit, triggers, and impacts too hard for its soft contacts.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, QueryFilter, RigidBody, RigidBodyType};
use std::collections::HashMap;

/// In metres. Across a gap that is this small, rapier sees the contact coming and makes it rigid.
const GAP: f32 = 0.005;
/// Up to this many metres per second, rapier stops a body at a static collider by itself.
const HARDEST_SOFT_IMPACT: f32 = 100.0;

/// A collider with its path through the next tick.
#[derive(Clone, Copy)]
struct Path<'a> {
    handle: ColliderHandle,
    collider: &'a Collider,
    body: Option<&'a RigidBody>,
    travel: Vec3,
}

impl<'a> Path<'a> {
    fn of(world: &'a PhysicsWorld, handle: ColliderHandle) -> Self {
        let collider = &world.colliders[handle];
        let body = collider.parent().map(|parent| &world.bodies[parent]);
        let travel = body.map_or(Vec3::ZERO, |body| match body.body_type() {
            RigidBodyType::KinematicPositionBased => body.next_position().translation - body.translation(),
            _ => body.linvel() * world.integration_parameters.dt,
        });
        Self { handle, collider, body, travel }
    }

    fn thickness(&self) -> f32 {
        self.collider.shape().ccd_thickness().max(2.0 * GAP)
    }

    fn is_fast(&self) -> bool {
        let length = self.travel.length();
        length > self.thickness() && length.is_finite()
    }

    fn is_dynamic(&self) -> bool {
        self.body.is_some_and(RigidBody::is_dynamic)
    }

    fn bounds(&self) -> Aabb {
        let start = self.collider.compute_aabb();
        start.merged(&start.translated(self.travel))
    }

    fn cast(&self, other: &Self) -> Option<ShapeCastHit> {
        let options = ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..Default::default() };
        let (a, b) = (self.collider, other.collider);
        cast_shapes(a.position(), self.travel, a.shape(), b.position(), other.travel, b.shape(), options).ok()?
    }

    /// When in the tick this dynamic body hits the other, and the shifts that bring the two together.
    fn impact(&self, other: &Self, timestep: f32) -> Option<(f32, [Vec3; 2])> {
        let is_continuous = [self, other].iter().any(|path| path.body.is_some_and(RigidBody::is_ccd_enabled));
        let least = match other.body {
            None => self.thickness().max(HARDEST_SOFT_IMPACT * timestep),
            Some(_) => is_continuous.then(|| self.thickness().min(other.thickness()))?,
        };
        let approach = self.travel - other.travel;
        let hit = (approach.length() > least).then(|| self.cast(other))??;
        let (time, normal) = (hit.time_of_impact, self.collider.position().rotation * hit.normal1);
        let between = other.collider.position() * hit.witness2 - self.collider.position() * hit.witness1;
        let overlap = (approach * time - between).dot(normal).clamp(0.0, 4.0 * GAP);
        let others = if other.is_dynamic() && other.is_fast() { other.travel * time } else { Vec3::ZERO };
        (approach.dot(normal) > least).then(|| (time, [approach * time + others - normal * (GAP + overlap), others]))
    }
}

/// Pairs that might meet, the first of which is fast.
fn candidates(world: &PhysicsWorld, is_first_tick: bool) -> Vec<[Path<'_>; 2]> {
    let moving = world.bodies.iter().flat_map(|(_, body)| body.colliders());
    let mut paths: Vec<Path> = moving.map(|&handle| Path::of(world, handle)).filter(Path::is_fast).collect();
    let fast_count = paths.len();
    // The world's own tree is empty until it has stepped, so ours stands in for it.
    if is_first_tick && fast_count > 0 {
        paths.extend(world.colliders.iter().map(|(handle, _)| Path::of(world, handle)).filter(|path| !path.is_fast()));
    }
    let bounds: Vec<Aabb> = paths.iter().map(Path::bounds).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::default(), &bounds);
    let mut pairs = Vec::new();
    for (index, (&path, bounds)) in paths[..fast_count].iter().zip(&bounds).enumerate() {
        let near = world.intersect_aabb_conservative(*bounds, QueryFilter::default());
        let slow = near.map(|(handle, _)| Path::of(world, handle)).filter(|other| !other.is_fast());
        let later = tree.intersect_aabb(bounds).filter(|&other| other as usize > index);
        let others = slow.chain(later.map(|other| paths[other as usize]));
        let groups = path.collider.collision_groups();
        let can_meet = |other: &Path| {
            groups.test(other.collider.collision_groups()) && other.collider.parent() != path.collider.parent()
        };
        pairs.extend(others.filter(can_meet).map(|other| [path, other]));
    }
    pairs
}

/// Moves bodies up to what they are about to hit, so that the step resolves the impact.
/// Returns each trigger that is entered on the way, with the collider that enters it.
pub fn run(world: &mut PhysicsWorld, is_first_tick: bool) -> Vec<[ColliderHandle; 2]> {
    let (mut impacts, mut crossings) = (Vec::new(), Vec::new());
    for [a, b] in candidates(world, is_first_tick) {
        let (a, b) = if b.collider.is_sensor() || !a.collider.is_sensor() && !a.is_dynamic() { (b, a) } else { (a, b) };
        let handles = [a.handle, b.handle];
        match (a.collider.is_sensor(), b.collider.is_sensor()) {
            (true, false) => crossings.extend(a.cast(&b).map(|hit| (hit.time_of_impact, handles))),
            (false, false) if a.is_dynamic() => {
                impacts.extend(a.impact(&b, world.integration_parameters.dt).map(|impact| (impact, handles)));
            }
            _ => {}
        }
    }
    impacts.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let mut stopped_at: HashMap<ColliderHandle, f32> = HashMap::new();
    for ((time, shifts), handles) in impacts {
        if handles.iter().any(|handle| stopped_at.contains_key(handle)) {
            continue;
        }
        for (handle, shift) in
            handles.into_iter().zip(shifts).filter(|(_, shift)| *shift != Vec3::ZERO && shift.is_finite())
        {
            let Some(body) = world.colliders[handle].parent().map(|parent| &mut world.bodies[parent]) else { continue };
            body.set_translation(body.translation() + shift, true);
            stopped_at.extend(body.colliders().iter().map(|&part| (part, time)));
        }
    }
    crossings.retain(|(time, [_, body])| stopped_at.get(body).is_none_or(|stop| time <= stop));
    crossings.into_iter().map(|(_, handles)| handles).collect()
}
