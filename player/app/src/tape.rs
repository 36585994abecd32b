//! Where a run's input comes from and goes to: `--replay` and `--record`.

use crate::{Divergence, Input, Player, Replay};

pub struct Tape {
    replay: Option<Replay>,
    pub recording: Option<Replay>,
    pub divergence: Option<Divergence>,
}

impl Tape {
    pub fn new(player: &Player, replay: Option<Replay>, records: bool) -> Self {
        let divergence = replay.as_ref().and_then(|replay| replay.verify(player).err());
        Self { replay, recording: records.then(|| Replay::starting(player)), divergence }
    }

    /// Steps with the replay's input, or if there is none with `live`.
    pub fn step(&mut self, player: &mut Player, live: &Input) {
        let input = self.replay.as_ref().map_or(live, |replay| replay.input_at(player.tick()));
        player.step(input);
        if let Some(recording) = &mut self.recording {
            recording.record(input, player);
        }
        if let (Some(replay), None) = (&self.replay, &self.divergence) {
            self.divergence = replay.verify(player).err();
        }
    }
}
