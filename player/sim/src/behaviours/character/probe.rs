//! How far a character's collider is from the others, and how far it can go.
//!
//! Rapier's shape casts now and then miss a large collider, or give a normal that is well off. These step forward
//! by the distance between the nearest points, which is exact.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{Contact, contact};
use rapier3d::prelude::{Collider, ColliderHandle, Cuboid, QueryPipeline, Segment, Shape, TypedShape};

/// The gap that it keeps to everything, in metres.
pub const SKIN: f32 = 0.01;
/// How far into that a way along a face may stray.
const GRAZE: f32 = 5e-4;
const MOST_ADVANCES: usize = 8;

#[derive(Clone, Copy)]
pub struct Stop {
    pub handle: ColliderHandle,
    pub distance: f32,
    /// These two are of the other collider.
    pub point: Vec3,
    pub normal: Vec3,
}

pub struct Probe<'a> {
    pub queries: QueryPipeline<'a>,
    pub shape: &'a dyn Shape,
}

/// The triangles of a mesh or a terrain that reach into a box, or else the whole shape.
fn for_each_convex_part(collider: &Collider, bounds: &Aabb, mut visit: impl FnMut(&dyn Shape)) {
    let local = || bounds.transform_by(&collider.position().inverse());
    match collider.shape().as_typed_shape() {
        TypedShape::TriMesh(mesh) => mesh.bvh().intersect_aabb(&local()).for_each(|index| visit(&mesh.triangle(index))),
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local(), &mut |_, triangle| visit(triangle))
        }
        _ => visit(collider.shape()),
    }
}

impl Probe<'_> {
    /// It measures from a smaller shape and takes off a radius, since a normal is poor across a narrow gap.
    fn contact(&self, center: Vec3, (place, other): (&Pose, &dyn Shape), reach: f32) -> Option<Contact> {
        let from = |core: &dyn Shape, radius: f32| {
            let found = contact(&Pose::from_translation(center), core, place, other, radius + reach).ok()??;
            Some(Contact { dist: found.dist - radius, ..found })
        };
        match self.shape.as_typed_shape() {
            TypedShape::Capsule(capsule) => from(&capsule.segment, capsule.radius),
            TypedShape::Ball(ball) => from(&Segment::new(Vec3::ZERO, Vec3::ZERO), ball.radius),
            TypedShape::Cuboid(Cuboid { half_extents }) => {
                let radius = half_extents.min_element() / 4.0;
                from(&Cuboid::new(half_extents - radius), radius)
            }
            _ => from(self.shape, 0.0),
        }
    }

    fn bounds(&self, center: Vec3) -> Aabb {
        self.shape.compute_aabb(&Pose::from_translation(center))
    }

    pub fn near(&self, center: Vec3, reach: f32) -> impl Iterator<Item = (ColliderHandle, &Collider)> {
        self.queries.intersect_aabb_conservative(self.bounds(center).loosened(reach))
    }

    /// With each collider that is within `reach`. A contact's second point and normal are that collider's.
    pub fn contacts(&self, center: Vec3, reach: f32) -> impl Iterator<Item = (ColliderHandle, Contact)> {
        self.near(center, reach).filter_map(move |(handle, other)| {
            Some((handle, self.contact(center, (other.position(), other.shape()), reach)?))
        })
    }

    /// Towards one convex shape, which lies wholly behind the plane at its nearest point.
    fn advance(&self, from: Vec3, direction: Vec3, most: f32, other: (&Pose, &dyn Shape)) -> Option<(f32, Contact)> {
        let mut gone = 0.0;
        for round in 1.. {
            let nearest = self.contact(from + direction * gone, other, most - gone + SKIN)?;
            let (room, approach) = (nearest.dist - SKIN, -direction.dot(nearest.normal2));
            if approach <= 0.0 || approach * (most - gone) < room + GRAZE {
                break;
            } else if room < GRAZE / 10.0 || round == MOST_ADVANCES {
                return Some((gone, nearest));
            }
            gone += room / approach;
        }
        None
    }

    pub fn cast(&self, from: Vec3, direction: Vec3, most: f32) -> Option<Stop> {
        let swept = self.bounds(from).merged(&self.bounds(from + direction * most)).loosened(SKIN);
        let mut first: Option<Stop> = None;
        for (handle, other) in self.queries.intersect_aabb_conservative(swept) {
            for_each_convex_part(other, &swept, |part| {
                let Some((distance, found)) = self.advance(from, direction, most, (other.position(), part)) else {
                    return;
                };
                // Of equally near ones, it is the one that is most in the way, whatever order they come in.
                let rank = |stop: &Stop| (stop.distance, direction.dot(stop.normal));
                let stop = Stop { handle, distance, point: found.point2, normal: found.normal2 };
                first = first.filter(|first| rank(first) <= rank(&stop)).or(Some(stop));
            });
        }
        first
    }
}
