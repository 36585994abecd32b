//! The simulation's state, as `--dump-state` writes it.

use crate::components::{Body, Name, Pose};
use crate::physics::Physics;
use serde::Serialize;
use shipyard::{Get, IntoIter, UniqueView, View, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    pub tick: u64,
    pub stage: String,
    pub seed: u64,
    /// Covers the tick and every number below, and nothing about how assets were baked.
    pub hash: String,
    /// In file order.
    pub entities: Vec<EntityState>,
}

/// In world space.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityState {
    pub name: String,
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Of a body that can move, in metres per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<[f32; 3]>,
    /// Of a body that can move, in radians per second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angular_velocity: Option<[f32; 3]>,
}

pub fn capture(world: &World, stage: &str, seed: u64, tick: u64) -> State {
    let entities: Vec<EntityState> =
        world.run(|names: View<Name>, poses: View<Pose>, bodies: View<Body>, physics: UniqueView<Physics>| {
            let state = |(id, (Name(name), pose)): (_, (&Name, &Pose))| {
                let body = bodies.get(id).ok().map(|Body(handle)| &physics.0.bodies[*handle]);
                EntityState {
                    name: name.clone(),
                    position: pose.position.into(),
                    rotation: pose.rotation.into(),
                    velocity: body.map(|body| body.linvel().into()),
                    angular_velocity: body.map(|body| body.angvel().into()),
                }
            };
            (&names, &poses).iter().with_id().map(state).collect()
        });
    let mut hasher = blake3::Hasher::new();
    hasher.update(&tick.to_le_bytes());
    for entity in &entities {
        let motion = entity.velocity.iter().chain(&entity.angular_velocity).flatten();
        for number in entity.position.iter().chain(&entity.rotation).chain(motion) {
            hasher.update(&number.to_le_bytes());
        }
    }
    State { tick, stage: stage.to_owned(), seed, hash: hasher.finalize().to_hex()[..32].to_owned(), entities }
}
