//! Rays, sweeps and overlaps among the colliders.

use super::Physics;
use crate::access::Access;
use crate::entities::{Doomed, Origin, motion};
use crate::hierarchy;
use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Ball, Collider, ColliderHandle, QueryFilter, Ray, Shape};
use shipyard::{EntityId, World};

/// Which colliders a query can find.
#[derive(Clone, Copy)]
pub struct Filter {
    /// With all that is nested in them.
    pub ignored: [Option<EntityId>; 2],
    pub mask: u32,
    pub finds_triggers: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { ignored: [None; 2], mask: u32::MAX, finds_triggers: false }
    }
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// The owner of the body, if the collider is part of one.
    pub entity: EntityId,
    pub point: Vec3,
    /// Out of the surface.
    pub normal: Vec3,
    pub distance: f32,
}

pub fn entity_of(collider: &Collider) -> EntityId {
    EntityId::from_inner(collider.user_data as u64).unwrap_or_default()
}

impl Physics {
    /// Rapier's tree learns of colliders only as it steps, so a query first adds those that are new or have jumped.
    pub fn index_fresh(&mut self) {
        let world = &mut self.world;
        for handle in self.fresh.drain(..) {
            let Some(collider) = world.colliders.get(handle) else { continue };
            if let Some((body, within)) = collider.parent().zip(collider.position_wrt_parent().copied()) {
                let place = world.bodies[body].position() * within;
                world.colliders[handle].set_position(place);
            }
            world.broad_phase.set_aabb(&world.integration_parameters, handle, world.colliders[handle].compute_aabb());
        }
    }
}

impl Filter {
    fn admits(&self, world: &World, collider: &Collider) -> bool {
        let id = entity_of(collider);
        (self.finds_triggers || !collider.is_sensor())
            && collider.collision_groups().memberships.bits() & self.mask != 0
            && !world.has::<Doomed>(id)
            && (self.ignored == [None; 2]
                || hierarchy::lineage(world, id).all(|each| !self.ignored.contains(&Some(each))))
    }

    fn query<R>(&self, world: &World, query: impl FnOnce(&Physics, QueryFilter) -> R) -> R {
        world.the_mut::<Physics>().index_fresh();
        let admits = |_: ColliderHandle, collider: &Collider| self.admits(world, collider);
        query(&world.the::<Physics>(), QueryFilter::new().predicate(&admits))
    }

    /// Of a ray if the radius is 0, and else of a ball. `direction` is a unit vector.
    pub fn cast(&self, world: &World, (from, direction): (Vec3, Vec3), distance: f32, radius: f32) -> Option<Hit> {
        self.query(world, |Physics { world: rapier, .. }, filter| {
            let (handle, point, normal, distance) = if radius > 0.0 {
                let options = ShapeCastOptions { max_time_of_impact: distance, ..ShapeCastOptions::default() };
                let (handle, hit) =
                    rapier.cast_shape(&Pose::from_translation(from), direction, &Ball::new(radius), options, filter)?;
                (handle, hit.witness1, hit.normal1, hit.time_of_impact)
            } else {
                let (handle, hit) =
                    rapier.cast_ray_and_get_normal(&Ray::new(from, direction), distance, true, filter)?;
                let facing = if hit.normal.dot(direction) > 0.0 { -hit.normal } else { hit.normal };
                (handle, from + direction * hit.time_of_impact, facing, hit.time_of_impact)
            };
            let point = if point.is_finite() { point } else { from };
            let entity = motion::owner(world, entity_of(&rapier.colliders[handle]));
            Some(Hit { entity, point, normal: normal.normalize_or(-direction), distance })
        })
    }

    /// Each entity once, with how far its nearest collider is from the centre, in the order that they were made.
    pub fn overlaps(&self, world: &World, center: Vec3, shape: &dyn Shape) -> Vec<(EntityId, f32)> {
        let mut found: Vec<(EntityId, f32)> = self.query(world, |physics, filter| {
            let measure = |(_, collider): (_, &Collider)| {
                let distance = collider.shape().distance_to_point(collider.position(), center, true);
                (motion::owner(world, entity_of(collider)), distance)
            };
            physics.world.intersect_shape(Pose::from_translation(center), shape, filter).map(measure).collect()
        });
        let serial = |id| world.read(id, |origin: &Origin| origin.serial);
        found.sort_by_cached_key(|&(id, distance)| (serial(id), distance.to_bits()));
        found.dedup_by_key(|(id, _)| *id);
        found
    }
}
