//! Turns `collider` and `physics_object` components into rapier's colliders and bodies.

use super::colliders::Fit;
use super::parts::{self, Part};
use super::{Physics, isometry, shape_isometry};
use crate::access::Access;
use crate::behaviours::character::Walker;
use crate::components::{Appearance, Body, Data, Dynamics, Heading, LoosePart, Pose, PreviousPose, Solid};
use crate::content::Content;
use crate::entities::motion;
use crate::hierarchy::{self, Ride};
use crate::keyed::Keyed;
use bloss_bundle::components::{CameraController, Collider, ColliderKind, PhysicsObject};
use bloss_bundle::configs;
use bloss_bundle::stage::Drawable;
use glam::Vec3;
use rapier3d::prelude::{
    ActiveCollisionTypes, CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode,
    MassProperties, RigidBodyBuilder, SharedShape,
};
use shipyard::{Component, EntityId, View, World};
use std::collections::HashMap;

/// A body that cannot fall faster than this, in metres per second, might be taken for one at rest.
const SLOWEST_FALL: f32 = 0.2;

/// The collision mesh of an entity's model.
#[derive(Component)]
pub struct Geometry(pub u32);

/// Finds what a `convex` or `mesh` collider needs, among those that the stage has on the same model.
pub fn find_geometry(world: &mut World, content: &Content, id: EntityId) -> Result<(), String> {
    let kind = world.read(id, |collider: &Data<Collider>| collider.kind);
    let Some(kind @ (ColliderKind::Convex | ColliderKind::Mesh)) = kind else { return Ok(()) };
    let model = world.read(id, |shown: &Appearance| shown.model);
    let found = content.stage().with_prefabs().find_map(|part| {
        let kinds: HashMap<u32, ColliderKind> =
            part.components::<Collider>().map(|(entity, each)| (entity, each.kind)).collect();
        part.collision_meshes.iter().find(|each| {
            let drawable = Drawable::among(&part.drawables, each.entity);
            drawable.map(|drawable| drawable.model) == model && kinds.get(&each.entity) == Some(&kind)
        })
    });
    let unbaked = || {
        format!(
            "nothing in the stage has a {} collider on this model, so that is not baked; give one to an entity or a prefab",
            kind.word()
        )
    };
    world.add_component(id, Geometry(found.ok_or_else(unbaked)?.mesh));
    Ok(())
}

/// Takes entities out of rapier. Their `physics_object`s keep how they were moving.
pub fn remove(world: &mut World, ids: &[EntityId]) {
    for &id in ids {
        let (moving, force) = (motion::body_velocity(world, id), world.read(id, |body: &Dynamics| body.force));
        world.write(id, |object: &mut Data<PhysicsObject>| {
            if let Some([velocity, spin]) = moving {
                (object.velocity, object.spin) = (velocity.into(), spin.to_array().map(f32::to_degrees));
                object.force = force.unwrap_or_default().into();
            }
        });
        let (body, solid, ..) = world.remove::<(Body, Solid, Dynamics, LoosePart)>(id);
        let rapier = &mut world.the_mut::<Physics>().world;
        solid.and_then(|Solid(handle)| rapier.remove_collider(handle));
        body.and_then(|body| rapier.remove_body(body.handle));
    }
}

/// Of entities that have none yet, and whose rides are known.
pub fn add(world: &mut World, ids: &[EntityId]) {
    let (solids, all_parts): (Vec<EntityId>, Vec<EntityId>) =
        world.run(|colliders: View<Data<Collider>>, objects: View<Data<PhysicsObject>>| {
            let wanted = ids.iter().filter(|&&id| colliders.contains(id) || objects.contains(id));
            wanted.partition(|&&id| colliders.contains(id))
        });
    if solids.is_empty() && all_parts.is_empty() {
        return;
    }
    let content = Content::of(world);
    let config: configs::Physics = content.stage().config();
    let Ok(mut physics) = world.remove_unique::<Physics>() else { return };
    let (mut parts, mut shared_masses) = (Vec::new(), HashMap::new());
    // A body that is all parts gets a collider that meets nothing, to stand for the whole.
    let mut core = Collider::default();
    (core.kind, core.radius, core.is_mask, core.hits_mask) = (ColliderKind::Sphere, Some(0.5), 0, 0);
    for &id in solids.iter().chain(&all_parts) {
        let (own, Some(pose)) = (world.copy::<Data<Collider>>(id), world.copy::<Pose>(id)) else { continue };
        let written = world.copy::<Data<PhysicsObject>>(id).map(|object| object.0);
        shared_masses.extend(written.as_ref().filter(|_| own.is_none()).map(|object| (id, object.mass)));
        let collider = own.as_ref().map_or(&core, |own| &own.0);
        // One that follows a model which is not baked for it becomes that model's box.
        if !world.has::<Geometry>(id) {
            _ = find_geometry(world, &content, id);
        }
        let fit = world.read(id, |appearance: &Appearance| Fit {
            bounds: content.model(appearance.model).bounds_as_drawn(appearance.is_raw),
            scale: pose.scale * appearance.scale,
            collision_mesh: world.read(id, |geometry: &Geometry| geometry.0),
        });
        let (ride, has_camera, walks) = (world.copy::<Ride>(id), world.has::<Heading>(id), world.has::<Walker>(id));
        let on_feet = fit.filter(|_| walks).map(|fit| collider.for_character((fit.bounds, fit.scale)));
        let (shape, center) = content.shapes.shape(&content.bundle, on_feet.as_ref().unwrap_or(collider), fit);
        let object = written.as_ref().filter(|_| !collider.immovable && !world.has::<Keyed>(id));
        let is_steered = world.has::<Data<CameraController>>(id);
        let is_carried =
            if object.is_some() { is_steered } else { ride.is_some() || walks || hierarchy::is_driven(world, id) };
        let spins = object.is_some_and(|object| object.spin != [0.0; 3]);
        let is_upright = walks || collider.upright.unwrap_or(has_camera || config.upright && !spins);
        let turns_with_entity =
            !is_upright || !walks && matches!(collider.kind, ColliderKind::Convex | ColliderKind::Mesh);

        let dynamics = object.filter(|object| !object.kinematic).map(|object| dynamics(object, &config));
        let mass = dynamics.map(|dynamics| if own.is_some() { dynamics.mass } else { 0.0 });
        let mut solid = solid(collider, shape, mass, &config);
        solid.user_data = id.inner().into();
        if let Some(Ride::Part { owner, is_fixed }) = ride {
            parts.push(Part { id, owner, solid, loose: LoosePart { center, turns_with_entity }, is_fixed });
            continue;
        }
        let place = isometry(&pose, turns_with_entity);
        let body = match (object, &dynamics) {
            (Some(object), Some(dynamics)) => {
                dynamic_body(object, dynamics, physics.world.gravity, is_upright || has_camera)
            }
            _ if is_carried => RigidBodyBuilder::kinematic_position_based(),
            (Some(object), None) => kinematic_body(object, is_upright),
            (None, _) => {
                let solid = solid.position(shape_isometry(&pose, turns_with_entity, center));
                world.add_component(id, Solid(physics.world.insert_collider(solid, None)));
                continue;
            }
        };
        let (handle, solid) = physics.world.insert(body.pose(place), solid.translation(center));
        let previous = world.copy(id).unwrap_or(PreviousPose(pose));
        world.add_component(id, (Body { handle, turns_with_entity }, Solid(solid), previous));
        dynamics.into_iter().for_each(|dynamics| world.add_component(id, dynamics));
    }
    // An owner may come after its parts in the file.
    parts::join(parts, &shared_masses, world, &mut physics.world);
    physics.fresh.extend(solids.iter().filter_map(|&id| world.read(id, |solid: &Solid| solid.0)));
    world.add_unique(physics);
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
