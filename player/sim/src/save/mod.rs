//! The whole state of a game between two ticks. docs/saves.md describes the file.

mod file;
mod guard;
mod layout;
mod links;
mod rapier;
mod slots;
mod storages;

pub use file::SaveError;
pub use slots::{Slots, SlotsInMemory, check_slot_name};

use crate::access::Access;
use crate::content::Content;
use crate::input::Inputs;
use crate::script::{Kept, Memory, Scripts};
use crate::simulation::Setup;
use crate::{Datum, Failure, Simulation, loading};
use bloss_bundle::Bundle;
use serde::{Deserialize, Serialize};
use storages::Storages;

/// What can be read of a save whatever has become of its stage.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub stage: String,
    pub tick: u64,
    pub game: Datum,
    seed: u64,
    seconds: f64,
    /// Of the stage as it is written.
    layout: String,
}

#[derive(Serialize, Deserialize)]
struct Body {
    world: Storages,
    scripts: Option<Memory>,
    carried: Kept,
}

pub fn summary(bytes: &[u8]) -> Result<Summary, SaveError> {
    file::read(bytes).map(|(summary, _)| summary)
}

/// The index of the stage that a save is of.
pub fn fitting_stage(summary: &Summary, bundle: &Bundle) -> Result<usize, SaveError> {
    let stage = bundle.stage_index(&summary.stage).ok_or_else(|| SaveError::UnknownStage(summary.stage.clone()))?;
    if layout::hash(&bundle.stages()[stage], bundle.registry()) == summary.layout {
        Ok(stage)
    } else {
        Err(SaveError::Changed(summary.stage.clone()))
    }
}

fn restore(bytes: &[u8], bundle: &Bundle, setup: Setup) -> Result<Simulation, SaveError> {
    let (summary, packed) = file::read(bytes)?;
    let content = Content::new(bundle.clone(), fitting_stage(&summary, bundle)?, summary.seed, &setup.game.components);
    let Body { world: storages, scripts: memory, carried } = file::unpack(packed)?;
    guard::check_time(summary.tick, summary.seconds).map_err(SaveError::Damaged)?;
    let mut world = loading::empty_world(content.clone());
    storages.restore(&mut world, &content).map_err(SaveError::Damaged)?;
    let mut scripts =
        Scripts::new(&content, &carried, &setup.slots).map_err(|failure| SaveError::Script(failure.into()))?;
    if let Some((scripts, memory)) = scripts.as_mut().zip(memory) {
        scripts.recall(&world, &memory).map_err(|failure| SaveError::Script(failure.into()))?;
    }
    let mut simulation = Simulation::around(world, setup);
    (simulation.scripts, simulation.carried, simulation.is_from_save) = (scripts, carried, true);
    (simulation.tick, simulation.since) = (summary.tick, (summary.tick, summary.seconds));
    Ok(simulation)
}

impl Simulation {
    /// Fails if a script keeps something that is not plain data.
    pub fn save(&self) -> Result<Vec<u8>, Failure> {
        let content = Content::of(&self.world);
        let scripts = self.scripts.as_ref().map(|scripts| scripts.memorise(&self.world)).transpose();
        let scripts = scripts.map_err(|failure| Failure { tick: self.tick, ..failure })?;
        let summary = Summary {
            stage: content.stage().name.clone(),
            tick: self.tick,
            game: self.game_table().map_entities(&|_| Datum::Nil),
            seed: content.seed,
            seconds: self.seconds(),
            layout: layout::hash(content.stage(), content.bundle.registry()),
        };
        Ok(file::write(
            &summary,
            &Body { world: Storages::of(&self.world, &content), scripts, carried: self.carried.clone() },
        ))
    }

    /// Goes on from a save, at its tick and with its seed.
    pub fn load(bytes: &[u8], bundle: &Bundle, setup: Setup) -> Result<Self, SaveError> {
        guard::restoring(|| restore(bytes, bundle, setup))
    }

    /// A disk that is full does not end the game.
    pub(crate) fn save_to(&mut self, slot: &str) -> Result<(), Failure> {
        if let Err(reason) = self.slots.write(slot, &self.save()?) {
            self.printed.push(format!("warning: the game was not saved: {reason}"));
            let data = Datum::table([("slot", slot.into()), ("reason", reason.into())]);
            let event = crate::Event::Custom { name: "save_failed".to_owned(), data, sender: None, receiver: None };
            self.world.the_mut::<crate::Events>().push(event);
        }
        Ok(())
    }

    /// The run's count of ticks goes on, and what is held stays held.
    pub(crate) fn load_during_play(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let bundle = Content::of(&self.world).bundle.clone();
        let restored = Self::load(bytes, &bundle, self.setup())
            .map_err(|error| Failure::new(format!("cannot load the save: {error}")))?;
        restored.world.add_unique(self.world.the::<Inputs>().clone());
        self.replace_world(restored.world);
        (self.scripts, self.carried, self.is_from_save) = (restored.scripts, restored.carried, true);
        Ok(())
    }
}
