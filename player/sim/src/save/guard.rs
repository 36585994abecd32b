//! A checksum tells of damage, but not of a save that another program has edited. What could make a tick hang is
//! checked as a save loads. Whatever else does not fit together, rapier's own tables above all, shows as a panic,
//! which becomes an error.

use super::SaveError;
use super::links::{Links, Tree};
use crate::access::Access;
use crate::camera::Viewpoint;
use crate::clock::{Clock, as_written};
use crate::components::{Dynamics, Name, Pose};
use crate::content::Content;
use crate::entities::rows::Edits;
use crate::hierarchy::{self, Parent};
use crate::physics::Physics;
use crate::{Failure, Input, Simulation, loading, tuning};
use bloss_bundle::stage::Table;
use bloss_bundle::{catch_quietly, cbor, configs};
use shipyard::{EntityId, IntoIter, View, World};
use std::collections::HashSet;

/// Some 300 years at the usual step.
const LAST_TICK: u64 = 1 << 40;

fn misfit(reason: String) -> SaveError {
    SaveError::Damaged(format!("its parts do not fit together: {reason}"))
}

/// Also asks of the result all that a frame or a state dump would.
pub fn restoring(restore: impl FnOnce() -> Result<Simulation, SaveError>) -> Result<Simulation, SaveError> {
    let attempt = || {
        let simulation = restore()?;
        _ = (simulation.state(), simulation.viewpoint(0.5), simulation.voices(), simulation.bindings());
        simulation.fill_models(0.5, true, &mut Vec::new());
        simulation.fill_lights(0.5, &mut Vec::new());
        simulation.fill_emitters(0.5, &mut Vec::new());
        Ok(simulation)
    };
    catch_quietly(attempt).map_err(misfit)?
}

pub fn check_time(tick: u64, seconds: f64) -> Result<(), String> {
    let is_possible = tick < LAST_TICK && (0.0..LAST_TICK as f64).contains(&seconds);
    if is_possible { Ok(()) } else { Err("its clock is not possible".to_owned()) }
}

/// Before anything is made from what the save holds as it is.
pub fn check(world: &World, content: &Content, alive: &[EntityId]) -> Result<(), String> {
    let (clock, timestep) = (*world.the::<Clock>(), content.stage().config::<configs::Physics>().timestep);
    let is_declared = |table: &Table| content.declaration(&table.name).is_none_or(|each| table.check(each).is_ok());
    let checks = [
        (clock.timestep == as_written(timestep) && clock.tick.max(clock.paused_ticks) < LAST_TICK, "its clock"),
        (is_forest(world, alive), "its hierarchy"),
        (are_all_placed(world), "the place of an entity"),
        (world.all_with::<Name>().into_iter().all(|id| world.has::<Pose>(id)), "an entity with no place"),
        (world.run(|bodies: View<Dynamics>| bodies.iter().all(|body| body.mass > 0.0)), "the mass of a body"),
        (world.run(|edits: View<Edits>| edits.iter().all(|edits| are_declared(edits, content))), "a component"),
        (tuning::configs(world).configs.iter().all(is_declared), "a config"),
    ];
    checks.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, part)| Err(format!("{part} is not possible")))
}

/// From rapier's own form of its world.
pub fn physics(bytes: &[u8], content: &Content) -> Result<Physics, String> {
    let garbled = |error| format!("its physics do not decode: {error}");
    let mut physics: Physics = cbor::decode(&mut &*bytes).map_err(garbled)?;
    let world = &mut physics.world;
    // They hold counts of iterations, and never change in play.
    world.integration_parameters = Physics::new(&content.stage().config()).world.integration_parameters;
    let meshes = || world.colliders.iter().filter_map(|(_, collider)| collider.shape().as_composite_shape());
    let bodies = || world.bodies.iter().map(|(_, body)| body);
    let is_tree = |bytes: Vec<u8>| cbor::decode(&mut &*bytes).is_ok_and(|tree: Tree| tree.has_no_loop());
    let is_possible = cbor::decode::<Links>(&mut &*bytes).map_err(garbled)?.all_end()
        && meshes().all(|mesh| is_tree(cbor::encode(mesh.bvh())))
        && bodies().all(|body| body.additional_solver_iterations() == 0 && body.additional_pgs_iterations() == 0);
    if is_possible { Ok(physics) } else { Err("its physics are not possible".to_owned()) }
}

fn are_all_placed(world: &World) -> bool {
    world.run(|poses: View<Pose>| poses.iter().all(|pose| pose.placement().matrix().is_finite()))
}

/// Parents and children name each other, and each entity is reached once from a root.
fn is_forest(world: &World, alive: &[EntityId]) -> bool {
    let mut waiting = Vec::from_iter(alive.iter().copied().filter(|&id| !world.has::<Parent>(id)));
    let mut reached = HashSet::new();
    while let Some(id) = waiting.pop() {
        let children = hierarchy::children(world, id);
        if !reached.insert(id) || children.iter().any(|&child| hierarchy::parent(world, child) != Some(id)) {
            return false;
        }
        waiting.extend(children);
    }
    reached.len() == alive.len()
}

fn are_declared(Edits(edits): &Edits, content: &Content) -> bool {
    edits.iter().filter_map(|(name, rows)| Some((content.declaration(name)?, rows))).all(|(declaration, rows)| {
        let mut cells = rows.iter().flat_map(|row| &row.0);
        cells.all(|(name, value)| declaration.field_index(name).is_none_or(|at| declaration.fields[at].accepts(value)))
    })
}

impl Simulation {
    /// A step of a world that came from a save.
    pub(crate) fn step_guarded(&mut self, input: &Input) -> Result<(), Failure> {
        let content = Content::of(&self.world);
        let step = || {
            let result = self.advance(input);
            let Viewpoint { eye, forward, up, .. } = self.viewpoint(0.5);
            let is_finite = are_all_placed(&self.world) && [eye, forward, up].iter().all(|each| each.is_finite());
            is_finite.then_some(result).ok_or_else(|| "the place of an entity is no longer finite".to_owned())
        };
        catch_quietly(step).flatten().unwrap_or_else(|reason| {
            // Half a tick has left nothing that could be drawn or dumped.
            self.replace_world(loading::world(&content.bundle, content.stage_index, content.seed, &self.game));
            Err(Failure::new(format!("cannot go on from the save that was loaded: {}", misfit(reason))))
        })
    }
}
