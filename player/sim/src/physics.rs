//! Rigid bodies, stepped by rapier.

use crate::colliders::{Fit, ShapeMaker};
use crate::components::{Appearance, Body, Data, Heading, Pose, PreviousPose};
use bloss_bundle::components::{CameraController, Collider, ColliderKind, PhysicsObject};
use bloss_bundle::stage::Stage;
use bloss_bundle::{Bundle, configs};
use glam::Vec3;
use rapier3d::prelude::{
    ColliderBuilder, Group, InteractionGroups, InteractionTestMode, MassProperties, PhysicsWorld, RigidBodyBuilder,
    SharedShape,
};
use shipyard::{EntityId, Get, IntoIter, Unique, UniqueViewMut, View, ViewMut, World};
use std::collections::HashMap;

#[derive(Unique)]
pub struct Physics(pub PhysicsWorld);

pub fn isometry(pose: &Pose) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(pose.position, pose.rotation)
}

pub fn spawn(world: &mut World, bundle: &Bundle, stage: &Stage, ids: &[EntityId]) {
    let config: configs::Physics = stage.config();
    let mut physics = PhysicsWorld { gravity: config.gravity.into(), ..PhysicsWorld::default() };
    physics.integration_parameters.dt = config.timestep;
    // Rapier caps speed by default; a scene sets its own cap with `terminal`.
    physics.integration_parameters.normalized_max_linear_velocity = f32::MAX;

    let meshes: HashMap<EntityId, u32> =
        stage.collision_meshes.iter().map(|each| (ids[each.entity as usize], each.mesh)).collect();
    let mut shapes = ShapeMaker::new(bundle);
    let mut bodies = Vec::new();
    for (id, (collider, pose)) in world.iter::<(&Data<Collider>, &Pose)>().iter().with_id() {
        let fit = world.get::<&Appearance>(id).ok().map(|appearance| Fit {
            bounds: bundle.manifest().models[appearance.model as usize].bounds,
            scale: pose.scale * appearance.scale,
            collision_mesh: meshes.get(&id).copied(),
        });
        let (shape, center) = shapes.shape(collider, fit);
        let object = world.get::<&Data<PhysicsObject>>(id).ok().filter(|_| !collider.immovable);
        let solid = solid(collider, shape, object.as_ref().map(|object| object.mass));
        let body = match &object {
            Some(object) => dynamic_body(object, world.get::<&Heading>(id).is_ok(), physics.gravity),
            None if world.get::<&Data<CameraController>>(id).is_ok() => RigidBodyBuilder::kinematic_position_based(),
            None => {
                physics.insert_collider(
                    solid.position(isometry(pose) * rapier3d::math::Pose::from_translation(center)),
                    None,
                );
                continue;
            }
        };
        let (handle, _) = physics.insert(body.pose(isometry(pose)), solid.translation(center));
        if let Some(object) = object {
            physics.bodies[handle].add_force(object.force.into(), false);
        }
        bodies.push((id, (Body(handle), PreviousPose(*pose))));
    }
    for (id, components) in bodies {
        world.add_component(id, components);
    }
    world.add_unique(Physics(physics));
}

fn solid(collider: &Collider, shape: SharedShape, mass: Option<f32>) -> ColliderBuilder {
    let [is, hits] = [collider.is_mask, collider.hits_mask].map(Group::from_bits_retain);
    let bounds = shape.compute_local_aabb();
    let solid =
        ColliderBuilder::new(shape).collision_groups(InteractionGroups::new(is, hits, InteractionTestMode::And));
    match mass {
        // A mesh need not enclose a volume, so it turns as its box would.
        Some(mass) if collider.kind == ColliderKind::Mesh => {
            let mut properties = MassProperties::from_cuboid(1.0, bounds.half_extents().max(Vec3::splat(0.01)));
            properties.set_mass(mass, true);
            properties.local_com = bounds.center();
            solid.mass_properties(properties)
        }
        Some(mass) => solid.mass(mass),
        None => solid,
    }
}

fn dynamic_body(object: &PhysicsObject, has_camera: bool, gravity: Vec3) -> RigidBodyBuilder {
    // Without gravity, slow means drifting rather than resting, and sleep would act as drag.
    let body =
        RigidBodyBuilder::dynamic().linvel(capped(object, object.velocity.into())).can_sleep(gravity != Vec3::ZERO);
    if has_camera { body.lock_rotations() } else { body }
}

fn capped(object: &PhysicsObject, velocity: Vec3) -> Vec3 {
    object.terminal.map(Vec3::from).map_or(velocity, |terminal| velocity.clamp(-terminal, terminal))
}

pub fn step(
    mut physics: UniqueViewMut<Physics>,
    bodies: View<Body>,
    objects: View<Data<PhysicsObject>>,
    mut poses: ViewMut<Pose>,
) {
    physics.0.step();
    for (id, (Body(handle), pose)) in (&bodies, &mut poses).iter().with_id() {
        let body = &physics.0.bodies[*handle];
        (pose.position, pose.rotation) = (body.translation(), *body.rotation());
        let Ok(object) = objects.get(id) else { continue };
        // Borrowing a body mutably marks it as changed, so only those that need it are.
        let velocity = capped(object, body.linvel());
        if velocity != body.linvel() || body.user_force() != Vec3::ZERO {
            let body = &mut physics.0.bodies[*handle];
            body.set_linvel(velocity, false);
            body.reset_forces(false);
        }
    }
}
