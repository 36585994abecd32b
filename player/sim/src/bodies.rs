//! Turns `collider` and `physics_object` components into rapier's colliders and bodies.

use crate::colliders::{Fit, ShapeMaker};
use crate::components::{Appearance, Body, Data, Dynamics, Heading, LoosePart, Pose, PreviousPose, Solid};
use crate::hierarchy::Ride;
use crate::keyed::Keyed;
use crate::parts::{self, Part};
use crate::physics::{Physics, isometry, shape_isometry};
use bloss_bundle::components::{CameraController, Collider, ColliderKind, PhysicsObject};
use bloss_bundle::stage::Stage;
use bloss_bundle::{Bundle, configs};
use glam::Vec3;
use rapier3d::prelude::{
    ActiveCollisionTypes, CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode,
    MassProperties, PhysicsWorld, RigidBodyBuilder, SharedShape,
};
use shipyard::{EntityId, World};
use std::collections::{BTreeMap, HashMap};

/// A body that cannot fall faster than this, in metres per second, might be taken for one at rest.
const SLOWEST_FALL: f32 = 0.2;

pub fn spawn(world: &mut World, bundle: &Bundle, stage: &Stage, ids: &[EntityId], rides: &HashMap<u32, Ride>) {
    let config: configs::Physics = stage.config();
    let mut physics = PhysicsWorld { gravity: config.gravity.into(), ..PhysicsWorld::default() };
    physics.integration_parameters.dt = config.timestep;
    // Rapier caps speed by default; a scene sets its own cap with `terminal`.
    physics.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    physics.integration_parameters.normalized_max_corrective_velocity = config.separation_speed;

    let meshes: HashMap<u32, u32> = stage.collision_meshes.iter().map(|each| (each.entity, each.mesh)).collect();
    let objects: HashMap<u32, PhysicsObject> = stage.components().collect();
    let (mut shapes, mut parts) = (ShapeMaker::new(bundle), Vec::new());
    // A body that is all parts gets a collider that meets nothing, to stand for the whole.
    let core =
        Collider { kind: ColliderKind::Sphere, radius: Some(0.5), is_mask: 0, hits_mask: 0, ..Collider::default() };
    let mut all_parts: BTreeMap<u32, f32> = objects.iter().map(|(&entity, object)| (entity, object.mass)).collect();
    stage.components::<Collider>().for_each(|(entity, _)| _ = all_parts.remove(&entity));
    for (entity, collider) in stage.components().chain(all_parts.keys().map(|&entity| (entity, core.clone()))) {
        let id = ids[entity as usize];
        let Ok(pose) = world.get::<&Pose>(id).map(|pose| **pose) else { continue };
        let fit = world.get::<&Appearance>(id).ok().map(|appearance| Fit {
            bounds: bundle.manifest().models[appearance.model as usize].bounds_as_drawn(appearance.is_raw),
            scale: pose.scale * appearance.scale,
            collision_mesh: meshes.get(&entity).copied(),
        });
        let (shape, center) = shapes.shape(&collider, fit);
        let (is_keyed, has_camera) = (world.get::<&Keyed>(id).is_ok(), world.get::<&Heading>(id).is_ok());
        let is_carried = is_keyed || rides.contains_key(&entity) || world.get::<&Data<CameraController>>(id).is_ok();
        let object = objects.get(&entity).filter(|_| !collider.immovable && !is_keyed);
        let spins = object.is_some_and(|object| object.spin != [0.0; 3]);
        let is_upright = collider.upright.unwrap_or(has_camera || config.upright && !spins);
        let turns_with_entity = !is_upright || matches!(collider.kind, ColliderKind::Convex | ColliderKind::Mesh);

        let dynamics = object.filter(|object| !object.kinematic).map(|object| dynamics(object, &config));
        let mass = dynamics.as_ref().map(|dynamics| if all_parts.contains_key(&entity) { 0.0 } else { dynamics.mass });
        let mut solid = solid(&collider, shape, mass, &config);
        solid.user_data = id.inner().into();
        if let Some(&Ride::Part { owner, is_fixed }) = rides.get(&entity) {
            parts.push(Part { id, owner, solid, loose: LoosePart { center, turns_with_entity }, is_fixed });
            continue;
        }
        let place = isometry(&pose, turns_with_entity);
        let body = match (object, &dynamics) {
            (Some(object), Some(dynamics)) => dynamic_body(object, dynamics, physics.gravity, is_upright || has_camera),
            _ if is_carried => RigidBodyBuilder::kinematic_position_based(),
            (Some(object), None) => kinematic_body(object, is_upright),
            (None, _) => {
                let solid = solid.position(shape_isometry(&pose, turns_with_entity, center));
                world.add_component(id, Solid(physics.insert_collider(solid, None)));
                continue;
            }
        };
        let (handle, solid) = physics.insert(body.pose(place), solid.translation(center));
        world.add_component(id, (Body { handle, turns_with_entity }, Solid(solid), PreviousPose(pose)));
        dynamics.into_iter().for_each(|dynamics| world.add_component(id, dynamics));
    }
    // An owner may come after its parts in the file.
    parts::join(parts, &all_parts, ids, world, &mut physics);
    world.add_unique(Physics { world: physics, crossings: Vec::new() });
}

fn dynamics(object: &PhysicsObject, config: &configs::Physics) -> Dynamics {
    Dynamics {
        mass: object.mass,
        gravity_scale: object.gravity_scale,
        drag: object.drag.unwrap_or(config.drag),
        terminal: object.terminal.map(Vec3::from),
        force: object.force.into(),
    }
}

fn solid(collider: &Collider, shape: SharedShape, mass: Option<f32>, config: &configs::Physics) -> ColliderBuilder {
    let [is, hits] = [collider.is_mask, collider.hits_mask].map(Group::from_bits_retain);
    let sensed = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
    let solid = ColliderBuilder::new(shape)
        .collision_groups(InteractionGroups::new(is, hits, InteractionTestMode::And))
        .friction(collider.friction.unwrap_or(config.friction))
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(collider.bounce.unwrap_or(config.bounce))
        .restitution_combine_rule(CoefficientCombineRule::Max)
        .sensor(collider.trigger)
        .active_collision_types(if collider.trigger { sensed } else { ActiveCollisionTypes::default() });
    match mass {
        Some(mass) => with_mass(solid, mass),
        None => solid,
    }
}

fn is_hollow(solid: &ColliderBuilder) -> bool {
    solid.shape.as_trimesh().is_some() || solid.shape.as_heightfield().is_some()
}

/// At a density of 1. A mesh need not enclose a volume, so it counts as its box.
pub fn bulk(solid: &ColliderBuilder) -> MassProperties {
    if !is_hollow(solid) {
        return solid.shape.mass_properties(1.0);
    }
    let bounds = solid.shape.compute_local_aabb();
    let mut properties = MassProperties::from_cuboid(1.0, bounds.half_extents().max(Vec3::splat(0.01)));
    properties.local_com = bounds.center();
    properties
}

pub fn with_mass(solid: ColliderBuilder, mass: f32) -> ColliderBuilder {
    if !is_hollow(&solid) {
        return solid.mass(mass);
    }
    let mut properties = bulk(&solid);
    properties.set_mass(mass, true);
    solid.mass_properties(properties)
}

fn spin(object: &PhysicsObject) -> Vec3 {
    object.spin.map(f32::to_radians).into()
}

fn dynamic_body(object: &PhysicsObject, dynamics: &Dynamics, gravity: Vec3, is_upright: bool) -> RigidBodyBuilder {
    // Where little or nothing pulls, slow means drifting rather than resting, and sleep would act as drag.
    let fastest_fall = dynamics.capped(gravity * object.gravity_scale * object.mass / dynamics.drag.max(1e-9)).length();
    let body = RigidBodyBuilder::dynamic()
        .linvel(dynamics.capped(object.velocity.into()))
        .gravity_scale(object.gravity_scale)
        .angular_damping(object.spin_drag)
        .ccd_enabled(object.continuous)
        .can_sleep(fastest_fall > SLOWEST_FALL);
    if is_upright || object.lock_rotation { body.lock_rotations() } else { body.angvel(spin(object)) }
}

fn kinematic_body(object: &PhysicsObject, is_upright: bool) -> RigidBodyBuilder {
    let cap = object.terminal.map_or(Vec3::MAX, Vec3::from);
    RigidBodyBuilder::kinematic_velocity_based()
        .linvel(Vec3::from(object.velocity).clamp(-cap, cap))
        .angvel(if is_upright { Vec3::ZERO } else { spin(object) })
        .can_sleep(false)
}
