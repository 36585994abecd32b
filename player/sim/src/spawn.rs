//! Fills a world from a stage's tables, one column at a time.

use crate::components::{Appearance, Data, Heading, LightDirection, Name, Pose, PreviousPose};
use crate::physics;
use bloss_bundle::Bundle;
use bloss_bundle::components::{
    Camera, CameraController, Collider, DirLight, Material, PhysicsObject, PointLight, Transform,
};
use bloss_bundle::orientation::{self, Look};
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::{Framing, Stage};
use glam::{Quat, Vec3};
use shipyard::{EntityId, World};

pub fn world(bundle: &Bundle, stage: &Stage) -> World {
    let mut world = World::new();
    let mut transforms = vec![Transform::default(); stage.entities.len()];
    for (entity, transform) in stage.components() {
        transforms[entity as usize] = transform;
    }
    let named = stage.entities.iter().zip(&transforms);
    let ids: Vec<EntityId> =
        named.map(|(name, transform)| world.add_entity((Name(name.clone()), pose(transform, None)))).collect();

    add_column::<Material>(&mut world, stage, &ids);
    add_column::<PointLight>(&mut world, stage, &ids);
    add_column::<PhysicsObject>(&mut world, stage, &ids);
    add_column::<Collider>(&mut world, stage, &ids);
    add_column::<CameraController>(&mut world, stage, &ids);
    for drawable in &stage.drawables {
        world.add_component(
            ids[drawable.entity as usize],
            Appearance { model: drawable.model, scale: drawable.scale.into() },
        );
    }
    for (entity, light) in stage.components::<DirLight>() {
        let direction = orientation::light_direction(&transforms[entity as usize], &light);
        let casts_shadows = stage.shadows.as_ref().is_some_and(|plan| plan.light == entity);
        world.add_component(ids[entity as usize], (Data(light), LightDirection { direction, casts_shadows }));
    }
    for (entity, camera) in stage.components::<Camera>() {
        add_camera(&mut world, ids[entity as usize], &transforms[entity as usize], camera);
    }
    if let Some(framing) = &stage.framing {
        add_stand_in_camera(&mut world, framing);
    }
    physics::spawn(&mut world, bundle, stage, &ids);
    world
}

fn add_column<T: Declared>(world: &mut World, stage: &Stage, ids: &[EntityId]) {
    for (entity, component) in stage.components::<T>() {
        world.add_component(ids[entity as usize], Data(component));
    }
}

fn pose(transform: &Transform, camera: Option<&Camera>) -> Pose {
    Pose {
        position: transform.position.into(),
        rotation: orientation::rotation(transform, camera),
        scale: transform.scale.into(),
    }
}

fn add_camera(world: &mut World, id: EntityId, transform: &Transform, camera: Camera) {
    let (look, pose) = (Look::of(transform, &camera), pose(transform, Some(&camera)));
    let heading = Heading { look, previous: look, roll: Quat::from_rotation_z(transform.rotation[2].to_radians()) };
    world.add_component(id, (pose, PreviousPose(pose), heading, Data(camera)));
}

/// Lets a stage without a camera be seen, and flown through at a speed that suits its size.
fn add_stand_in_camera(world: &mut World, &Framing { eye, target, fov, near, far }: &Framing) {
    let speed = [Vec3::from(eye).distance(target.into()) / 2.0; 3];
    let id = world.add_entity(Data(CameraController { speed, ..CameraController::default() }));
    let camera = Camera { fov, near, far, look_at: Some(target), ..Camera::default() };
    add_camera(world, id, &Transform { position: eye, ..Transform::default() }, camera);
}
