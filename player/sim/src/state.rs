//! The simulation's state, as `--dump-state` writes it.

use crate::Input;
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
    /// Covers the tick and every number of the entities, and nothing about how assets were baked.
    pub hash: String,
    /// The actions and axes that were not 0 during the last step.
    #[serde(skip_serializing_if = "Input::is_empty")]
    pub input: Input,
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

/// Visits each entity's name, and its state with the name left empty.
fn for_each(world: &World, mut visit: impl FnMut(&str, EntityState)) {
    world.run(|names: View<Name>, poses: View<Pose>, bodies: View<Body>, physics: UniqueView<Physics>| {
        for (id, (Name(name), pose)) in (&names, &poses).iter().with_id() {
            let body = bodies.get(id).ok().map(|Body(handle)| &physics.0.bodies[*handle]);
            let state = EntityState {
                name: String::new(),
                position: pose.position.into(),
                rotation: pose.rotation.into(),
                velocity: body.map(|body| body.linvel().into()),
                angular_velocity: body.map(|body| body.angvel().into()),
            };
            visit(name, state);
        }
    });
}

pub fn entities(world: &World) -> Vec<EntityState> {
    let mut entities = Vec::new();
    for_each(world, |name, state| entities.push(EntityState { name: name.to_owned(), ..state }));
    entities
}

pub fn hash(world: &World, tick: u64) -> String {
    let mut bytes = tick.to_le_bytes().to_vec();
    for_each(world, |_, entity| {
        let motion = entity.velocity.iter().chain(&entity.angular_velocity).flatten();
        let numbers = entity.position.iter().chain(&entity.rotation).chain(motion);
        bytes.extend(numbers.flat_map(|number| number.to_le_bytes()));
    });
    blake3::hash(&bytes).to_hex()[..32].to_owned()
}
