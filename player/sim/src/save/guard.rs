//! A checksum tells of damage, but not of a save that another program has edited. What could make a tick hang is
//! checked as a save loads. Whatever else does not fit together, rapier's own tables above all, shows as a panic,
//! which becomes an error.

use super::SaveError;
use crate::access::{Access, Stored};
use crate::behaviours::{character::Walker, projectile::Flight};
use crate::camera::{self, Viewpoint};
use crate::clock::{Clock, as_written};
use crate::components::{Body, Dynamics, Name, Pose, PreviousPose};
use crate::content::Content;
use crate::entities::{motion, rows::Edits};
use crate::hierarchy::{self, Mobile, Parent};
use crate::keyed::Keyed;
use crate::physics::Physics;
use crate::{Failure, Input, Simulation, loading, tuning};
use bloss_bundle::stage::Table;
use bloss_bundle::{catch_quietly, configs};
use shipyard::{EntityId, IntoIter, View, World};
use std::collections::HashSet;

/// Some 300 years at the usual step.
const LAST_TICK: u64 = 1 << 40;
const NOT_FINITE: &str = "the motion of an entity is not finite";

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
        is_motion_finite(&simulation.world).then_some(simulation).ok_or_else(|| misfit(NOT_FINITE.to_owned()))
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
        (are_placed::<Pose>(world), "the place of an entity"),
        (world.all_with::<Name>().into_iter().all(|id| world.has::<Pose>(id)), "an entity with no place"),
        (world.run(|bodies: View<Dynamics>| bodies.iter().all(|body| body.mass > 0.0)), "the mass of a body"),
        (world.run(|edits: View<Edits>| edits.iter().all(|edits| are_declared(edits, content))), "a component"),
        (tuning::configs(world).configs.iter().all(is_declared), "a config"),
    ];
    checks.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, part)| Err(format!("{part} is not possible")))
}

/// Of the entities that have a `T`.
fn are_placed<T: Stored>(world: &World) -> bool {
    world.run(|poses: View<Pose>, chosen: View<T>| {
        (&poses, &chosen).iter().all(|(pose, _)| pose.placement().matrix().is_finite())
    })
}

/// Leaves out what stands still, of which a large stage mostly consists.
fn is_motion_finite(world: &World) -> bool {
    let movers = [are_placed::<PreviousPose>, are_placed::<Body>, are_placed::<Keyed>, are_placed::<Mobile>];
    let mut steered = world.all_with::<Walker>().into_iter().chain(world.all_with::<Flight>());
    let Viewpoint { eye, forward, up, .. } = camera::viewpoint(world, 0.5);
    movers.iter().all(|are_placed| are_placed(world))
        && steered.all(|id| motion::velocity(world, id).is_finite())
        && world.the::<Physics>().world.bodies.iter().all(|(_, body)| body.linvel().is_finite())
        && [eye, forward, up].iter().all(|each| each.is_finite())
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
            is_motion_finite(&self.world).then_some(result).ok_or_else(|| NOT_FINITE.to_owned())
        };
        catch_quietly(step).flatten().unwrap_or_else(|reason| {
            // Half a tick has left nothing that could be drawn or dumped.
            self.replace_world(loading::world(&content.bundle, content.stage_index, content.seed, &self.game));
            Err(Failure::new(format!("cannot go on from the save that was loaded: {}", misfit(reason))))
        })
    }
}
