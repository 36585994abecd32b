//! Simulated time.

use serde::{Deserialize, Serialize};
use shipyard::Unique;

/// Within this share of a tick, a moment counts as reached.
const SLACK: f64 = 1e-3;

/// The number that was written in the scene: 0.1, where the float is 0.10000000149. The difference
/// would add up to whole ticks in a long run.
pub fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// The time in a stage.
#[derive(Clone, Copy, Unique, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clock {
    /// During a step, the tick that it leads to. It stands still during a pause.
    pub tick: u64,
    /// In seconds.
    pub timestep: f64,
    /// The ticks that the stage has spent in pauses.
    pub paused_ticks: u64,
    /// Whether this tick is one of those.
    pub is_paused: bool,
}

impl Clock {
    pub(crate) fn new(timestep: f64) -> Self {
        Self { tick: 0, timestep, paused_ticks: 0, is_paused: false }
    }

    /// The clock of what goes on during pauses.
    pub(crate) fn unbroken(self) -> Self {
        Self { tick: self.tick + self.paused_ticks, ..self }
    }

    pub fn seconds(&self) -> f64 {
        self.tick as f64 * self.timestep
    }

    /// The ticks that must pass for `seconds` to have passed.
    pub fn ticks_for(&self, seconds: f64) -> u64 {
        (seconds / self.timestep - SLACK).ceil() as u64
    }

    /// A time that is too short to count.
    pub(crate) fn instant(&self) -> f64 {
        self.timestep * SLACK
    }
}
