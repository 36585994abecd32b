//! The mix as samples, in step with the ticks and with no device.

use super::mixer::Mixer;
use crate::Player;
use bloss_bundle::sound::to_16_bits;
use kira::backend::{Backend, Renderer};
use kira::{AudioManager, AudioManagerSettings};
use std::convert::Infallible;

/// Renders only when it is asked to.
struct OnDemand(Option<Renderer>);

impl Backend for OnDemand {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), Mixdown::SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// Renders the sound of one run. The same run always gives the same samples.
pub struct Mixdown {
    mixer: Mixer<OnDemand>,
    frames: u64,
}

fn frames_so_far(player: &Player) -> u64 {
    (player.seconds() * f64::from(Mixdown::SAMPLE_RATE)).round() as u64
}

impl Mixdown {
    /// In hertz.
    pub const SAMPLE_RATE: u32 = 48_000;

    /// Starts at the player's current tick.
    pub fn new(player: &Player) -> Self {
        let Ok(manager) = AudioManager::new(AudioManagerSettings::default());
        Self { mixer: Mixer::new(manager, player), frames: frames_so_far(player) }
    }

    /// Call it after each step. Returns that step's sound, as pairs of left and right samples.
    pub fn follow(&mut self, player: &Player) -> Vec<i16> {
        let before = std::mem::replace(&mut self.frames, frames_so_far(player));
        let mut samples = vec![0.0; 2 * self.frames.saturating_sub(before) as usize];
        self.mixer.follow(player, |OnDemand(renderer)| {
            if let Some(renderer) = renderer {
                renderer.on_start_processing();
                renderer.process(&mut samples, 2);
            }
        });
        samples.into_iter().map(to_16_bits).collect()
    }
}
