//! What a collider touched during the last step.

use crate::components::Solid;
use crate::physics::Physics;
use glam::Vec3;
use shipyard::EntityId;

/// The cosine of the steepest slope that counts as ground, which is 50°.
const LEVEL_ENOUGH: f32 = 0.64;

impl Physics {
    /// The entities that are in a trigger, or that press on any other collider, in file order.
    pub fn touching(&self, &Solid(own): &Solid) -> Vec<EntityId> {
        let (colliders, pairs) = (&self.world.colliders, &self.world.narrow_phase);
        let inside = pairs.intersection_pairs_with(own).filter(|(.., overlap)| *overlap && colliders[own].is_sensor());
        let pressing = pairs.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
        let crossed = self.crossings.iter().copied().filter(|[trigger, _]| *trigger == own);
        let both =
            inside.map(|(a, b, _)| [a, b]).chain(crossed).chain(pressing.map(|pair| [pair.collider1, pair.collider2]));
        let others = both.flatten().filter(|&other| other != own && !colliders[other].is_sensor());
        let mut entities: Vec<EntityId> =
            others.filter_map(|other| EntityId::from_inner(colliders[other].user_data as u64)).collect();
        entities.sort();
        entities.dedup();
        entities
    }

    pub fn is_grounded(&self, &Solid(own): &Solid) -> bool {
        let down = self.world.gravity.normalize_or(Vec3::NEG_Y);
        self.world.narrow_phase.contact_pairs_with(own).any(|pair| {
            let outward = if pair.collider1 == own { 1.0 } else { -1.0 };
            let mut touching = pair.solver_manifolds().iter().filter(|each| each.data.num_active_contacts() > 0);
            touching.any(|each| each.data.normal.dot(down) * outward > LEVEL_ENOUGH)
        })
    }
}
