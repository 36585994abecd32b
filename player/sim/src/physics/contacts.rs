//! What a collider touched during the last step.

use super::Physics;
use super::queries::entity_of;
use crate::components::Solid;
use glam::Vec3;
use rapier3d::prelude::ColliderHandle;
use shipyard::EntityId;

/// The cosine of the steepest slope that counts as ground, which is 50°.
const LEVEL_ENOUGH: f32 = 0.64;

impl Physics {
    /// A collider, and if it is a body's own, the solid parts that children add to that.
    fn with_parts(&self, own: ColliderHandle) -> impl Iterator<Item = ColliderHandle> {
        let colliders = &self.world.colliders;
        let parts = match colliders[own].parent().map(|body| self.world.bodies[body].colliders()) {
            Some([first, parts @ ..]) if *first == own && !colliders[own].is_sensor() => parts,
            _ => &[],
        };
        [own].into_iter().chain(parts.iter().copied().filter(|&part| !colliders[part].is_sensor()))
    }

    /// The entities that are in a trigger, or that press on any other collider.
    pub fn touching(&self, &Solid(own): &Solid) -> Vec<EntityId> {
        let entity = |other: ColliderHandle| self.world.colliders.get(other).map(entity_of);
        let mut entities: Vec<EntityId> =
            self.with_parts(own).flat_map(|part| self.touched_by(part)).filter_map(entity).collect();
        entities.sort();
        entities.dedup();
        entities
    }

    fn touched_by(&self, own: ColliderHandle) -> impl Iterator<Item = ColliderHandle> {
        let (colliders, pairs) = (&self.world.colliders, &self.world.narrow_phase);
        let is_inside = move |&(.., overlap): &(_, _, bool)| overlap && colliders[own].is_sensor();
        let inside = pairs.intersection_pairs_with(own).filter(is_inside);
        let pressing = pairs.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
        let crossed = self.crossings.iter().copied().filter(move |[trigger, _]| *trigger == own);
        let brushed = self.brushes.iter().map(|(pair, _)| *pair).filter(move |pair| pair.contains(&own));
        let both = inside
            .map(|(a, b, _)| [a, b])
            .chain(crossed)
            .chain(brushed)
            .chain(pressing.map(|pair| [pair.collider1, pair.collider2]));
        both.flatten()
            .filter(move |&other| other != own && colliders.get(other).is_some_and(|other| !other.is_sensor()))
    }

    pub fn is_grounded(&self, &Solid(own): &Solid) -> bool {
        let down = self.world.gravity.normalize_or(Vec3::NEG_Y);
        self.with_parts(own).any(|part| {
            self.world.narrow_phase.contact_pairs_with(part).any(|pair| {
                let outward = if pair.collider1 == part { 1.0 } else { -1.0 };
                let mut touching = pair.solver_manifolds().iter().filter(|each| each.data.num_active_contacts() > 0);
                touching.any(|each| each.data.normal.dot(down) * outward > LEVEL_ENOUGH)
            })
        })
    }
}
