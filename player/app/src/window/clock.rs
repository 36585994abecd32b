//! Turns wall-clock time into whole ticks.

use std::time::Duration;

/// A longer frame slows the game down, rather than leaving it ever further behind.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

pub struct Clock {
    timestep: Duration,
    /// Time that has passed but is not yet simulated.
    owed: Duration,
}

impl Clock {
    pub fn new(timestep: f32) -> Self {
        Self { timestep: Duration::from_secs_f32(timestep), owed: Duration::ZERO }
    }

    /// How many ticks fall due as `elapsed` passes.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        self.owed += elapsed.min(LONGEST_FRAME);
        let ticks = (self.owed.as_nanos() / self.timestep.as_nanos()) as u32;
        self.owed -= self.timestep * ticks;
        ticks
    }

    /// How far the present is between the last two ticks, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.owed.div_duration_f32(self.timestep)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shown_time_follows_real_time_at_any_frame_rate() {
        for milliseconds in [1, 7, 16, 33, 100] {
            let (mut clock, mut ticks) = (Clock::new(0.01), 0);
            for frame in 1..200 {
                ticks += clock.advance(Duration::from_millis(milliseconds));
                let shown = (ticks as f32 + clock.blend()) * 10.0;
                assert!((shown - (frame * milliseconds) as f32).abs() < 0.01);
            }
        }
    }

    #[test]
    fn a_stall_is_not_caught_up() {
        assert_eq!(Clock::new(0.01).advance(Duration::from_secs(60)), 25);
    }
}
