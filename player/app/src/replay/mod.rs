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

/// What a player did, tick by tick. docs/input.md describes the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Replay {
    seed: Option<u64>,
    stage: Option<String>,
    /// Without it, the last input stays held.
    end: Option<u64>,
    /// The last tick that the file has input for, even if that changes nothing.
    last_input: Option<u64>,
    /// For each name, the ticks at which it changes, in order, and its values from then on.
    inputs: BTreeMap<String, Vec<(u64, f32)>>,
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
    /// Counted from the start of the run.
    pub tick: u64,
    /// The first digits of the replay's hash.
    pub recorded: String,
    /// The first digits of the run's hash.
    pub found: String,
}

impl Replay {
    /// Reads a file that `--record` or a person wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |error| format!("it cannot be read ({error}); check the path, or make it with `--record`");
        stored::read_file(path)
            .map_err(unreadable)
            .and_then(|bytes| file::parse(&bytes))
            .map_err(|reason| Error::Replay(path.to_owned(), reason))
    }

    /// The seed that it is for, if it says.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// The stage that it starts in, if it says.
    pub fn stage(&self) -> Option<&str> {
        self.stage.as_deref()
    }

    /// Its length: as stated, or else up to the last tick that it mentions.
    pub fn ticks(&self) -> u64 {
        let last_input = self.last_input.map(|tick| tick + u64::from(!self.input_at(tick).is_empty()));
        self.end.or(last_input.max(self.hashes.keys().next_back().copied())).unwrap_or(0)
    }

    /// The input for the step from `tick` to the next.
    pub fn input_at(&self, tick: u64) -> Input {
        let mut input = Input::default();
        for (name, changes) in self.inputs.iter().filter(|_| self.end.is_none_or(|end| tick < end)) {
            let so_far = &changes[..changes.partition_point(|(from, _)| *from <= tick)];
            input.set(name, so_far.last().map_or(0.0, |(_, value)| *value));
        }
        input
    }

    /// Ticks must come in order.
    fn change(&mut self, tick: u64, name: &str, value: f32) {
        self.inputs.entry(name.to_owned()).or_default().push((tick, value));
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
    #[doc(hidden)]
    pub fn check_fits(&self, path: &Path, player: &Player) -> Result<(), Error> {
        let stage = player.stage();
        let used = self
            .inputs
            .iter()
            .filter_map(|(name, changes)| Some((changes.iter().find(|(_, value)| *value != 0.0)?.0, name)));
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
        } else if let Some((tick, name)) = used.filter(|(_, name)| !is_known(name)).min() {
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
            hashes: BTreeMap::from([(player.tick(), short_hash(player))]),
            ..Self::default()
        }
    }

    /// Adds the step that `player` has just taken.
    pub(crate) fn record(&mut self, input: &Input, player: &Player) {
        self.append(player.tick() - 1, input);
        self.hashes.insert(player.tick(), short_hash(player));
    }

    fn append(&mut self, tick: u64, input: &Input) {
        self.end = Some(tick + 1);
        let before = self.input_at(tick);
        let released = before.iter().filter(|(name, _)| !input.is_held(name)).map(|(name, _)| (name, 0.0));
        for (name, value) in released.chain(input.iter().filter(|(name, value)| before.value(name) != *value)) {
            self.change(tick, name, value);
            self.last_input = Some(tick);
        }
    }

    pub(crate) fn to_ron(&self) -> String {
        file::write(self)
    }
}

fn short_hash(player: &Player) -> String {
    player.hash()[..HASH_DIGITS].to_owned()
}
