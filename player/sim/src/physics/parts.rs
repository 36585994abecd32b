//! Joins the colliders of children to the body above them.

use super::bodies::{bulk, with_mass};
use super::shape_isometry;
use crate::components::{Body, LoosePart, Pose, Solid};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use shipyard::{EntityId, World};
use std::collections::HashMap;

pub struct Part {
    pub id: EntityId,
    pub owner: EntityId,
    pub solid: ColliderBuilder,
    pub loose: LoosePart,
    /// Nothing moves it within its owner.
    pub is_fixed: bool,
}

impl Part {
    /// A trigger weighs next to nothing, unless the body has only triggers.
    fn weight(&self) -> f32 {
        bulk(&self.solid).mass().max(1e-9) * if self.solid.is_sensor { 1e-9 } else { 1.0 }
    }
}

/// `shared` has the mass of each owner with no collider of its own, which its parts share by volume.
pub fn join(parts: Vec<Part>, shared: &HashMap<EntityId, f32>, world: &mut World, physics: &mut PhysicsWorld) {
    let mut totals: HashMap<EntityId, f32> = HashMap::new();
    for part in parts.iter().filter(|part| shared.contains_key(&part.owner)) {
        *totals.entry(part.owner).or_default() += part.weight();
    }
    for part in parts {
        let mass = shared.get(&part.owner).map(|mass| mass * (part.weight() / totals[&part.owner]));
        let Part { id, owner, solid, loose, is_fixed } = part;
        let (Ok(pose), Ok((handle, owner_turns))) = (
            world.get::<&Pose>(id).map(|pose| **pose),
            world.get::<&Body>(owner).map(|body| (body.handle, body.turns_with_entity)),
        ) else {
            continue;
        };
        let within =
            physics.bodies[handle].position().inverse() * shape_isometry(&pose, loose.turns_with_entity, loose.center);
        let solid = match mass {
            Some(mass) => with_mass(solid, mass),
            None => solid.density(0.0),
        };
        world.add_component(id, Solid(physics.insert_collider(solid.position(within), Some(handle))));
        if !(is_fixed && owner_turns && loose.turns_with_entity) {
            world.add_component(id, loose);
        }
    }
}
