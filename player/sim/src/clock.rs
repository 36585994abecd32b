//! Simulated time.

use shipyard::Unique;

/// Within this share of a tick, a moment counts as reached.
const SLACK: f64 = 1e-3;

/// The number that was written in the scene: 0.1, where the float is 0.10000000149. The difference
/// would add up to whole ticks in a long run.
pub fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

#[derive(Clone, Copy, Unique)]
pub struct Clock {
    /// During a step, the tick that it leads to.
    pub tick: u64,
    pub timestep: f64,
}

impl Clock {
    pub fn seconds(&self) -> f64 {
        self.tick as f64 * self.timestep
    }

    /// The ticks that must pass for `seconds` to have passed.
    pub fn ticks_for(&self, seconds: f64) -> u64 {
        (seconds / self.timestep - SLACK).ceil() as u64
    }

    /// A time that is too short to count.
    pub fn instant(&self) -> f64 {
        self.timestep * SLACK
    }
}
