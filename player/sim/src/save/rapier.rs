//! Reads rapier's own form of its world from a save, and checks what the guard around a tick cannot catch: work that
//! would never end, and handles and shapes that would fail between two ticks.

use super::links::{Links, Tree};
use crate::components::{Body, Solid};
use crate::content::Content;
use crate::hierarchy::lineage;
use crate::physics::queries::entity_of;
use crate::physics::{Physics, outlines};
use bloss_bundle::cbor;
use rapier3d::prelude::{PhysicsWorld, Shape};
use shipyard::{Get, IntoIter, View, World};
use std::collections::HashMap;

/// `world` has the rest of the save, and its hierarchy has been checked.
pub fn restore(bytes: &[u8], world: &World, content: &Content) -> Result<Physics, String> {
    let garbled = |error| format!("its physics do not decode: {error}");
    let (physics, links) = rayon::join(|| cbor::decode(&mut &*bytes), || cbor::decode(&mut &*bytes));
    let (mut physics, links): (Physics, Links) = (physics.map_err(garbled)?, links.map_err(garbled)?);
    let rapier = &mut physics.world;
    // They hold counts of iterations, and never change in play.
    rapier.integration_parameters = Physics::new(&content.stage().config()).world.integration_parameters;
    let bodies = || rapier.bodies.iter().map(|(_, body)| body);
    let is_possible = links.all_end()
        && are_indices_small(bytes)
        && rapier.islands.active_bodies().all(|handle| rapier.bodies.contains(handle))
        && rapier.colliders.iter().all(|(_, collider)| is_sound(collider.shape()))
        && bodies().all(|body| body.additional_solver_iterations() == 0 && body.additional_pgs_iterations() == 0);
    match (is_possible, are_handles_own(world, rapier)) {
        (true, true) => Ok(physics),
        (true, false) => Err("its entities and their bodies do not add up".to_owned()),
        (false, _) => Err("its physics are not possible".to_owned()),
    }
}

/// Rapier grows tables to the index of a handle, and a failed allocation cannot be caught. Handles are all over its
/// private state, so they are found in the bytes, of which each slot that one can name takes some.
fn are_indices_small(bytes: &[u8]) -> bool {
    /// The key `index`, and the head of a number of four bytes.
    const LARGE_INDEX: &[u8] = b"\x65index\x1a";
    const NO_HANDLE: u32 = u32::MAX;
    let numbers = bytes.windows(LARGE_INDEX.len() + 4).filter_map(|run| run.strip_prefix(LARGE_INDEX)?.first_chunk());
    numbers.map(|&number| u32::from_be_bytes(number)).all(|index| index == NO_HANDLE || (index as usize) < bytes.len())
}

/// Panics at an index that is out of range, as the debug view would.
fn is_sound(shape: &dyn Shape) -> bool {
    let is_tree = |bytes: Vec<u8>| cbor::decode(&mut &*bytes).is_ok_and(|tree: Tree| tree.has_no_loop());
    shape.as_composite_shape().is_none_or(|mesh| is_tree(cbor::encode(mesh.bvh())))
        && outlines::edges(shape).as_flattened().iter().all(|end| end.is_finite())
}

/// Each collider is one entity's, and a body has its entity's first and then only those from below it. So no handle
/// outlives what it stands for.
fn are_handles_own(world: &World, rapier: &PhysicsWorld) -> bool {
    world.run(|solids: View<Solid>, bodies: View<Body>| {
        let mut holders = HashMap::new();
        for (id, body) in bodies.iter().with_id() {
            let held = rapier.bodies.get(body.handle).map_or(&[][..], |body| body.colliders());
            let is_held_once = held.iter().all(|&collider| holders.insert(collider, (id, body.handle)).is_none());
            if !is_held_once || !solids.get(id).is_ok_and(|own| held.first() == Some(&own.0)) {
                return false;
            }
        }
        let is_own = |(id, Solid(handle)): (_, &Solid)| {
            let (holder, body) = holders.remove(handle).unzip();
            rapier.colliders.get(*handle).is_some_and(|collider| entity_of(collider) == id && collider.parent() == body)
                && holder.is_none_or(|holder| lineage(world, id).any(|above| above == holder))
        };
        solids.iter().with_id().all(is_own) && holders.is_empty() && solids.len() == rapier.colliders.iter().count()
    })
}
