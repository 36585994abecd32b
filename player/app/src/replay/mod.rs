//! Input over time, with the hashes that it led to.

mod file;

use crate::{Error, Input, Player, stored};
use bloss_bundle::input::{self, names};
use std::collections::BTreeMap;
use std::path::Path;

/// How many hex digits of each tick's state hash a replay keeps.
const HASH_DIGITS: usize = 8;
/// Eleven days at the usual step. A larger number is a slip that would look like a hang.
pub const LAST_TICK: u64 = 100_000_000;
static NO_INPUT: std::sync::LazyLock<Input> = std::sync::LazyLock::new(Input::default);

/// What a player did, tick by tick. docs/input.md describes the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Replay {
    seed: Option<u64>,
    stage: Option<String>,
    /// Without it, the last input stays held.
    end: Option<u64>,
    /// The whole input from each tick at which it changes.
    inputs: BTreeMap<u64, Input>,
    hashes: BTreeMap<u64, String>,
}

/// The first tick at which a run's state is not the one that its replay recorded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "it diverges at tick {tick}: the state hash starts {found}, but {recorded} was recorded; if the \
     scene or the input was meant to change, record it again or delete its `hashes`"
)]
#[non_exhaustive]
pub struct Divergence {
    pub tick: u64,
    pub recorded: String,
    pub found: String,
}

impl Replay {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |error| format!("it cannot be read ({error}); check the path, or make it with `--record`");
        stored::read_file(path)
            .map_err(unreadable)
            .and_then(|bytes| file::parse(&bytes))
            .map_err(|reason| Error::Replay(path.to_owned(), reason))
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub fn stage(&self) -> Option<&str> {
        self.stage.as_deref()
    }

    /// Its length: as stated, or else up to the last tick that it mentions.
    pub fn ticks(&self) -> u64 {
        let last_input = self.inputs.last_key_value().map(|(tick, input)| tick + u64::from(!input.is_empty()));
        self.end.or(last_input.max(self.hashes.keys().next_back().copied())).unwrap_or(0)
    }

    /// The input for the step from `tick` to the next.
    pub fn input_at(&self, tick: u64) -> &Input {
        let latest = self.inputs.range(..=tick).next_back().filter(|_| self.end.is_none_or(|end| tick < end));
        latest.map_or(&NO_INPUT, |(_, input)| input)
    }

    /// Fails if the player's hash is not the one recorded for its tick.
    pub fn verify(&self, player: &Player) -> Result<(), Divergence> {
        let Some(recorded) = self.hashes.get(&player.tick()) else { return Ok(()) };
        let found = short_hash(player);
        if found == *recorded {
            return Ok(());
        }
        Err(Divergence { tick: player.tick(), recorded: recorded.clone(), found })
    }

    pub(crate) fn has_hash_after(&self, tick: u64) -> bool {
        self.hashes.keys().next_back().is_some_and(|&last| last > tick)
    }

    /// Fails if it was made for another stage or seed, or sets an input that no stage has.
    /// `path` only names it in errors.
    pub fn check_fits(&self, path: &Path, player: &Player) -> Result<(), Error> {
        let stage = player.stage();
        let mut used = self.inputs.iter().flat_map(|(tick, input)| input.iter().map(move |(name, _)| (tick, name)));
        // A bundle's only stage may just have been renamed, and the hashes tell if it is another.
        let has_choice = player.bundle().stages().len() > 1 && player.tick() == 0;
        let declared = player.bundle().stages().iter().flat_map(|stage| stage.bindings.names());
        let is_known = |name: &str| match name.strip_prefix(names::PRESSED) {
            Some(source) => input::sources().any(|known| known == source),
            None => declared.clone().any(|known| known == name),
        };
        let reason = if let Some(name) = self.stage().filter(|name| has_choice && *name != stage.name) {
            format!("it is for stage `{name}`, not `{}`; play that stage, or change its `stage`", stage.name)
        } else if let Some(seed) = self.seed.filter(|seed| *seed != player.seed()) {
            format!("it has the seed {seed}, not {}; give no other seed, or change its `seed`", player.seed())
        } else if let Some((tick, name)) = used.find(|(_, name)| !is_known(name)) {
            let known = stage.bindings.names().collect::<Vec<_>>().join(", ");
            let name = name.escape_debug();
            format!("at tick {tick} it sets `{name}`, which `<input>` does not declare; the inputs are {known}")
        } else {
            return Ok(());
        };
        Err(Error::Replay(path.to_owned(), reason))
    }

    /// An empty recording, from the player's tick on.
    pub(crate) fn starting(player: &Player) -> Self {
        Self {
            seed: Some(player.seed()),
            stage: Some(player.stage().name.clone()),
            end: Some(player.tick()),
            inputs: BTreeMap::new(),
            hashes: BTreeMap::from([(player.tick(), short_hash(player))]),
        }
    }

    /// Adds the step that `player` has just taken.
    pub(crate) fn record(&mut self, input: &Input, player: &Player) {
        self.end = Some(player.tick());
        if self.input_at(player.tick() - 1) != input {
            self.inputs.insert(player.tick() - 1, input.clone());
        }
        self.hashes.insert(player.tick(), short_hash(player));
    }

    pub(crate) fn to_ron(&self) -> String {
        file::write(self)
    }
}

fn short_hash(player: &Player) -> String {
    player.hash()[..HASH_DIGITS].to_owned()
}
