//! How a run starts.

use crate::saves::SaveFolder;
use crate::{Bundle, Error, Game};
use bloss_sim::{Slots, SlotsInMemory};
use std::path::PathBuf;
use std::sync::Arc;

/// How a run starts, for [`Player::start`](crate::Player::start) and [`Player::load`](crate::Player::load).
#[derive(Clone, Default)]
#[must_use]
pub struct Setup {
    pub(crate) stage: Option<String>,
    pub(crate) seed: u64,
    pub(crate) game: Game,
    pub(crate) saves: Option<PathBuf>,
}

impl Setup {
    /// The first stage and the seed 0, with no systems and with saves in memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The stage to start at. Otherwise it is the bundle's first.
    pub fn stage(self, name: &str) -> Self {
        Self { stage: Some(name.to_owned()), ..self }
    }

    /// The seed of all random numbers. Otherwise it is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A program's own systems and components.
    pub fn game(self, game: Game) -> Self {
        Self { game, ..self }
    }

    /// The folder for the saves of scripts. Otherwise they stay in memory, and go with the run.
    pub fn saves(self, folder: impl Into<PathBuf>) -> Self {
        Self { saves: Some(folder.into()), ..self }
    }

    pub(super) fn for_simulation(&self) -> bloss_sim::Setup {
        let slots: Arc<dyn Slots> = match &self.saves {
            Some(folder) => Arc::new(SaveFolder(folder.clone())),
            None => Arc::new(SlotsInMemory::default()),
        };
        bloss_sim::Setup { seed: self.seed, game: self.game.clone(), slots }
    }
}

pub fn stage_index(bundle: &Bundle, name: &str) -> Result<usize, Error> {
    bundle.stage_index(name).ok_or_else(|| {
        let names: Vec<&str> = bundle.stages().iter().map(|stage| stage.name.as_str()).collect();
        Error::UnknownStage(name.to_owned(), names.join(", "))
    })
}
