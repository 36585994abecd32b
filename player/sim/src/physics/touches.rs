//! Turns what touches what into events, as it begins and ends.

use super::Physics;
use super::queries::entity_of;
use crate::access::Access;
use crate::entities::{self, Origin, motion};
use crate::events::{Event, Events};
use glam::Vec3;
use rapier3d::prelude::ColliderHandle;
use serde::{Deserialize, Serialize};
use shipyard::{EntityId, Unique, World};
use std::collections::{BTreeMap, BTreeSet};

/// Contacts sort before triggers, and then by the serials of their entities. A trigger is the first of its pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Pair {
    is_trigger: bool,
    serials: [u64; 2],
    entities: [EntityId; 2],
}

/// As of the last step.
#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Touches(BTreeSet<Pair>);

/// Where two colliders meet. The normal points from the second to the first.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Meeting {
    pub point: Vec3,
    pub normal: Vec3,
    pub impulse: f32,
}

fn current(world: &World) -> BTreeMap<Pair, Meeting> {
    let (physics, mut found) = (world.the::<Physics>(), BTreeMap::new());
    let (colliders, pairs) = (&physics.world.colliders, &physics.world.narrow_phase);
    let mut add = |handles: [ColliderHandle; 2], meeting: Meeting| {
        let [first, second] = [colliders.get(handles[0])?, colliders.get(handles[1])?];
        let is_trigger = first.is_sensor() || second.is_sensor();
        let visitor = if first.is_sensor() { second } else { first };
        // A trigger that moves would otherwise report the floor.
        if is_trigger && (visitor.is_sensor() || visitor.parent().is_none()) {
            return None;
        }
        let mut entities = [first, second]
            .map(|each| if each.is_sensor() { entity_of(each) } else { motion::owner(world, entity_of(each)) });
        let [a, b] = entities.map(|id| world.read(id, |origin: &Origin| origin.serial));
        let (mut serials, mut normal) = ([a?, b?], meeting.normal);
        if if is_trigger { second.is_sensor() } else { serials[0] > serials[1] } {
            (entities, serials, normal) = ([entities[1], entities[0]], [serials[1], serials[0]], -normal);
        }
        found.entry(Pair { is_trigger, serials, entities }).or_insert(Meeting { normal, ..meeting });
        Some(())
    };
    for pair in pairs.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
        let Some((manifold, contact)) = pair.find_deepest_contact() else { continue };
        let Some(first) = colliders.get(pair.collider1) else { continue };
        let point =
            first.position() * manifold.subshape_pos1().map_or(contact.local_p1, |within| within * contact.local_p1);
        add(
            [pair.collider1, pair.collider2],
            Meeting { point, normal: -manifold.data.normal, impulse: pair.total_impulse_magnitude() },
        );
    }
    physics.brushes.iter().for_each(|&(handles, meeting)| _ = add(handles, meeting));
    let inside = pairs.intersection_pairs().filter(|&(.., overlap)| overlap).map(|(a, b, _)| [a, b]);
    inside.chain(physics.crossings.iter().copied()).for_each(|handles| _ = add(handles, Meeting::default()));
    found
}

/// What has ended comes first.
pub fn report(world: &World) {
    let (now, mut touches, mut events) = (current(world), world.the_mut::<Touches>(), world.the_mut::<Events>());
    for &Pair { is_trigger, entities: entities @ [trigger, visitor], .. } in
        touches.0.iter().filter(|pair| !now.contains_key(pair))
    {
        if entities.iter().any(|&id| entities::exists(world, id)) {
            events.push(if is_trigger {
                Event::TriggerExit { trigger, visitor }
            } else {
                Event::ContactEnd { entities }
            });
        }
    }
    for (pair, &Meeting { point, normal, impulse }) in now.iter().filter(|(pair, _)| !touches.0.contains(pair)) {
        events.push(match (pair.is_trigger, pair.entities) {
            (true, [trigger, visitor]) => Event::TriggerEnter { trigger, visitor },
            (false, entities) => Event::ContactBegin { entities, point, normal, impulse },
        });
    }
    touches.0 = now.into_keys().collect();
}
