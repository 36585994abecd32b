//! Takes back a body that has passed through a static collider. Looking ahead finds only the first
//! impact of a tick, and in a corner or a crowd a second can follow it.

use glam::Vec3;
use rapier3d::prelude::{Collider, PhysicsWorld, QueryFilter, Ray, RigidBody, RigidBodyHandle};

/// The collider that stands for a body, which is its heaviest, and that collider's centre.
fn heaviest<'a>(world: &'a PhysicsWorld, body: &RigidBody) -> Option<(&'a Collider, Vec3)> {
    if let [only] = body.colliders() {
        return Some((&world.colliders[*only], body.center_of_mass()));
    }
    let colliders = body.colliders().iter().map(|&collider| &world.colliders[collider]);
    let collider = colliders.min_by(|a, b| b.mass().total_cmp(&a.mass()))?;
    Some((collider, body.position() * (collider.position_wrt_parent()? * collider.mass_properties().local_com)))
}

/// Where the centre of each dynamic body is.
pub fn centres(world: &PhysicsWorld) -> Vec<(RigidBodyHandle, Vec3)> {
    let dynamic = world.bodies.iter().filter(|(_, body)| body.is_dynamic());
    dynamic.filter_map(|(handle, body)| Some((handle, heaviest(world, body)?.1))).collect()
}

/// The centre and velocity that the body would have had, if the line between two places of its
/// centre crosses a static surface.
fn rebound(
    world: &PhysicsWorld,
    body: &RigidBody,
    (collider, centre): (&Collider, Vec3),
    from: Vec3,
    to: Vec3,
) -> Option<(Vec3, Vec3)> {
    // The centre of a concave shape, such as a ring, may lie in the open.
    let shape = collider.shape().as_support_map()?;
    let (direction, length) = (to - from).normalize_and_length();
    if length < collider.shape().ccd_thickness() / 4.0 || length == 0.0 {
        return None;
    }
    let filter = QueryFilter::only_fixed().exclude_sensors().groups(collider.collision_groups());
    let (wall, hit) = world.cast_ray_and_get_normal(&Ray::new(from, direction), length, true, filter)?;
    // A body that starts inside a collider is left to find its way out.
    let outward = (hit.time_of_impact > 0.0).then(|| -hit.normal * hit.normal.dot(direction).signum())?;
    let reach = (centre - shape.support_point(collider.position(), -outward)).dot(outward);
    let travelled = (hit.time_of_impact - reach / outward.dot(direction).abs()).max(0.0);
    let bounce = collider.restitution().max(world.colliders[wall].restitution());
    let velocity = body.linvel() - outward * (1.0 + bounce) * body.linvel().dot(outward).min(0.0);
    Some((from + direction * travelled, velocity))
        .filter(|(centre, velocity)| centre.is_finite() && velocity.is_finite())
}

/// Checks each body's way from the start of the tick, by where the look ahead put it, to here.
pub fn run(world: &mut PhysicsWorld, starts: &[(RigidBodyHandle, Vec3)], shifted: &[(RigidBodyHandle, Vec3)]) {
    for (&(handle, start), &(_, middle)) in starts.iter().zip(shifted) {
        let body = &world.bodies[handle];
        let Some((collider, end)) = heaviest(world, body).filter(|(collider, _)| !collider.is_sensor()) else {
            continue;
        };
        let mut legs = [(start, middle), (middle, end)].into_iter();
        if let Some((centre, velocity)) = legs.find_map(|(from, to)| rebound(world, body, (collider, end), from, to)) {
            let body = &mut world.bodies[handle];
            body.set_translation(body.translation() + centre - end, true);
            body.set_linvel(velocity, true);
        }
    }
}
