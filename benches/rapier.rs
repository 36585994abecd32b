//! Steps a pile of boxes in rapier alone, as the peer of the `bodies` benchmark. Its arguments are the boxes along
//! a side, the layers and the ticks. It prints the milliseconds of a tick, the boxes awake, and their mean height.

use glam::Vec3;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use std::process::ExitCode;
use std::time::Instant;

/// With the settings that bloss gives a collider.
fn block(half: Vec3) -> ColliderBuilder {
    ColliderBuilder::cuboid(half.x, half.y, half.z)
        .friction(0.5)
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}

fn main() -> ExitCode {
    let numbers: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let &[side, layers, ticks] = &numbers[..] else {
        eprintln!("run this with `./x bench bodies`");
        return ExitCode::FAILURE;
    };
    let mut world = PhysicsWorld { gravity: Vec3::NEG_Y * 9.81, ..PhysicsWorld::default() };
    world.integration_parameters.dt = 0.01;
    world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
    world.integration_parameters.normalized_max_corrective_velocity = 3.0;
    world.insert_collider(block(Vec3::new(200.0, 0.5, 200.0)).translation(Vec3::NEG_Y * 0.5), None);
    for index in 0..side * side * layers {
        let [x, z, layer] = [index % side, index / side % side, index / side / side].map(|cell| cell as f32);
        let place = Vec3::new(x * 1.25 + layer * 0.375, 0.75 + layer * 1.25, z * 1.25 + layer * 0.25);
        world.insert(RigidBodyBuilder::dynamic().translation(place), block(Vec3::splat(0.5)).mass(1.0));
    }
    let started = Instant::now();
    (0..ticks).for_each(|_| world.step());
    let (tick, bodies) = (started.elapsed() / ticks, || world.bodies.iter().map(|(_, body)| body));
    let height = bodies().map(|body| body.translation().y).sum::<f32>() / bodies().count() as f32;
    println!("{} {} {height}", tick.as_secs_f64() * 1000.0, bodies().filter(|body| !body.is_sleeping()).count());
    ExitCode::SUCCESS
}
