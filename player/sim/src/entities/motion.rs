//! Moving an entity from outside its systems, whatever kind of body it has.

use crate::access::Access;
use crate::behaviours::character::Walker;
use crate::behaviours::projectile::{self, Flight};
use crate::behaviours::{agents, orbit};
use crate::camera::Pivot;
use crate::clock::Clock;
use crate::components::{Basis, Body, Data, Dynamics, Heading, Local, Pace, Pose, PreviousPose, Solid};
use crate::hierarchy::{self, Mobile, Ride};
use crate::keyed::Keyed;
use crate::physics::Physics;
use bloss_bundle::components::{Collider, ColliderKind, Transform};
use bloss_bundle::orientation::{self, Look};
use glam::{Quat, Vec3};
use rapier3d::prelude::{RigidBody, RigidBodyType};
use shipyard::{EntityId, World};

#[derive(Clone, Copy, PartialEq)]
pub enum Travel {
    /// It gets there during the next step, pushing what is in its way, and frames show it on its way.
    Smooth,
    Teleport,
}

/// The `rotation` of a transform whose +Z points this way.
pub fn angles_facing(way: Vec3, has_camera: bool) -> Option<[f32; 3]> {
    let look = Look::along(way.try_normalize()?);
    Some(if has_camera { [look.pitch, look.yaw, 0.0] } else { orientation::angles(look.rotation()) })
}

/// As a `transform` would write it.
pub fn angles(world: &World, id: EntityId, rotation: Quat) -> [f32; 3] {
    let of_camera = |heading: &Heading| [heading.look.pitch, heading.look.yaw, orientation::angles(heading.roll)[2]];
    world.read(id, of_camera).unwrap_or_else(|| orientation::angles(rotation))
}

/// Within its parent, unless it has none or is a body of its own.
pub fn own_pose(world: &World, id: EntityId) -> Option<Pose> {
    world.read(id, |local: &Local| local.0).or_else(|| world.copy(id))
}

pub fn transform(world: &World, id: EntityId) -> Transform {
    own_pose(world, id).map_or_else(Transform::default, |Pose { position, rotation, scale }| Transform {
        position: position.into(),
        rotation: angles(world, id, rotation),
        scale: scale.into(),
    })
}

/// Static colliders become kinematic, and children start to follow.
fn mobilise(world: &mut World, id: EntityId) -> Result<(), String> {
    if world.has::<Keyed>(id) {
        return Err("its `transform_animation` moves it; remove that first, or move a parent".to_owned());
    }
    if !world.has::<Mobile>(id) {
        world.add_component(id, Mobile);
        if !hierarchy::is_free(world, id) {
            hierarchy::rejoin(world, id);
        }
    }
    Ok(())
}

pub fn set_transform(world: &mut World, id: EntityId, new: &Transform, changed: &[&str]) -> Result<(), String> {
    mobilise(world, id)?;
    let Some(mut pose) = own_pose(world, id) else { return Ok(()) };
    if changed.contains(&"rotation") {
        let [pitch, yaw, roll] = new.rotation;
        let turned = world.write(id, |heading: &mut Heading| {
            (heading.look, heading.roll) =
                (Look { pitch, yaw }.near(heading.previous), Quat::from_rotation_z(roll.to_radians()));
            heading.roll * heading.look.rotation()
        });
        pose.rotation = turned.unwrap_or_else(|| orientation::rotation(new, None));
    }
    let is_resized = pose.scale != new.scale.into();
    apply(world, id, Pose { position: new.position.into(), scale: new.scale.into(), ..pose }, Travel::Smooth);
    let is_fitted = |collider: &Data<Collider>| match collider.kind {
        ColliderKind::Box => collider.half_extents.is_none(),
        ColliderKind::Sphere => collider.radius.is_none(),
        ColliderKind::Capsule => collider.radius.and(collider.half_height).is_none(),
        _ => true,
    };
    if is_resized && hierarchy::tree(world, id).into_iter().any(|each| world.read(each, is_fitted) == Some(true)) {
        hierarchy::rejoin(world, id);
    }
    Ok(())
}

/// In world space. What is `None` stays.
pub fn place(
    world: &mut World,
    id: EntityId,
    position: Option<Vec3>,
    rotation: Option<Quat>,
    travel: Travel,
) -> Result<(), String> {
    mobilise(world, id)?;
    let (Some(now), Some(own)) = (world.copy::<Pose>(id), own_pose(world, id)) else { return Ok(()) };
    let wanted = (position.unwrap_or(now.position), rotation.unwrap_or(now.rotation));
    let base = hierarchy::base(world, id).filter(|_| world.has::<Local>(id));
    let (moved, turned) = base.map_or(wanted, |base| base.within(wanted.0, wanted.1));
    if let Some(rotation) = rotation {
        let way = world.read(id, |basis: &Basis| basis.now.inverse() * rotation).unwrap_or(rotation) * Vec3::Z;
        world.write(id, |heading: &mut Heading| heading.look = Look::along(way).near(heading.previous));
    }
    let (position, rotation) = (position.map_or(own.position, |_| moved), rotation.map_or(own.rotation, |_| turned));
    apply(world, id, Pose { position, rotation, ..own }, travel);
    Ok(())
}

/// `own` is within the entity's parent if it follows one.
fn apply(world: &World, root: EntityId, own: Pose, travel: Travel) {
    // It has not been anywhere yet to come from.
    let travel = if super::is_new(world, root) { Travel::Teleport } else { travel };
    if world.write(root, |local: &mut Local| local.0 = own).is_none() {
        world.write(root, |pose: &mut Pose| *pose = own);
    }
    let mut moved = vec![root];
    while let Some(id) = moved.pop() {
        let followed = world.copy::<Local>(id).zip(hierarchy::base(world, id));
        let pose = followed.map_or(own, |(Local(local), base)| base.child(&local.placement()).into());
        world.write(id, |old: &mut Pose| *old = pose);
        if let Some(body) = world.copy::<Body>(id) {
            let mut physics = world.the_mut::<Physics>();
            let is_carried = physics.world.bodies[body.handle].body_type() == RigidBodyType::KinematicPositionBased;
            // A character that is put elsewhere must not plough through all that lies between.
            if is_carried && travel == Travel::Smooth && !world.has::<Walker>(id) {
                physics.carry(&body, &pose);
            } else {
                physics.teleport(&body, &pose);
            }
        }
        if travel == Travel::Teleport {
            world.write(id, |previous: &mut PreviousPose| previous.0 = pose);
            world.write(id, |pivot: &mut Pivot| pivot.jump_to(pose.position));
            world.write(id, |heading: &mut Heading| heading.previous = heading.look);
        }
        moved.extend(hierarchy::children(world, id).into_iter().filter(|&child| world.has::<Local>(child)));
    }
}

/// Also stops it.
pub fn teleport(world: &mut World, id: EntityId, position: Vec3) -> Result<(), String> {
    place(world, id, Some(position), None, Travel::Teleport)?;
    world.write(id, Walker::stop);
    if world.has::<Dynamics>(id) {
        with_body(world, id, |body| {
            // Rapier disables a body that blows up.
            body.set_enabled(true);
            body.set_linvel(Vec3::ZERO, true);
            body.set_angvel(Vec3::ZERO, true);
        });
    }
    orbit::cut_to(world, id);
    agents::forget_path(world, id);
    Ok(())
}

/// The entity whose body a collider is part of.
pub fn owner(world: &World, id: EntityId) -> EntityId {
    match world.copy(id) {
        Some(Ride::Part { owner, .. }) if world.has::<Solid>(id) => owner,
        _ => id,
    }
}

pub fn with_body<R>(world: &World, id: EntityId, act: impl FnOnce(&mut RigidBody) -> R) -> Option<R> {
    let body: Body = world.copy(id)?;
    Some(act(&mut world.the_mut::<Physics>().world.bodies[body.handle]))
}

/// The linear and the angular velocity of a body that rapier moves.
pub fn body_velocity(world: &World, id: EntityId) -> Option<[Vec3; 2]> {
    let (body, physics) = (world.copy::<Body>(id)?, world.the::<Physics>());
    let body = &physics.world.bodies[body.handle];
    (body.body_type() != RigidBodyType::KinematicPositionBased).then(|| [body.linvel(), body.angvel()])
}

pub fn velocity(world: &World, id: EntityId) -> Vec3 {
    let own = world.read(id, Walker::velocity).or_else(|| projectile::velocity(world, id));
    own.or_else(|| Some(body_velocity(world, id)?[0]))
        .or_else(|| world.read(id, |pace: &Pace| pace.0))
        .unwrap_or_default()
}

pub fn set_velocity(world: &World, id: EntityId, velocity: Vec3) -> Result<(), String> {
    let own = world.write(id, |walker: &mut Walker| walker.launch(velocity));
    let own = own.or_else(|| world.write(id, |flight: &mut Flight| flight.velocity = Some(velocity)));
    let of_body =
        || body_velocity(world, id).and_then(|_| with_body(world, id, |body| body.set_linvel(velocity, true)));
    own.or_else(of_body).ok_or_else(|| {
        "it has no `physics_object`, `character` or `projectile` to move it; set its `position`".to_owned()
    })
}

const NO_BODY: &str = "forces move only an entity with a `physics_object` that is not kinematic";

/// In newtons, during the next step.
pub fn push(world: &World, id: EntityId, force: Vec3) -> Result<(), String> {
    world.write(owner(world, id), |dynamics: &mut Dynamics| dynamics.force += force).ok_or_else(|| NO_BODY.to_owned())
}

/// `point` is in world space. Without it, the impulse does not turn the body.
pub fn kick(world: &World, id: EntityId, impulse: Vec3, point: Option<Vec3>) -> Result<(), String> {
    with_dynamic_body(world, id, |body| {
        body.apply_impulse_at_point(impulse, point.unwrap_or(body.center_of_mass()), true)
    })
}

/// In newton metres, during the next step.
pub fn twist(world: &World, id: EntityId, torque: Vec3) -> Result<(), String> {
    let timestep = world.the::<Clock>().timestep as f32;
    with_dynamic_body(world, id, |body| body.apply_torque_impulse(torque * timestep, true))
}

fn with_dynamic_body(world: &World, id: EntityId, act: impl FnOnce(&mut RigidBody)) -> Result<(), String> {
    let id = owner(world, id);
    let body = world.copy::<Body>(id).filter(|_| world.has::<Dynamics>(id)).ok_or(NO_BODY)?;
    let rapier = &mut world.the_mut::<Physics>().world;
    // A body that has not been stepped yet does not know its mass.
    rapier.bodies[body.handle].recompute_mass_properties_from_colliders(&rapier.colliders);
    act(&mut rapier.bodies[body.handle]);
    Ok(())
}
