//! Playing on the machine's speakers.

use super::mixer::Mixer;
use crate::{Player, console};
use kira::{AudioManager, AudioManagerSettings, Decibels, DefaultBackend, Tween};

pub struct Speakers(Mixer<DefaultBackend>);

impl Speakers {
    /// `None` for a bundle without sounds, and, with a note, for a machine without a device.
    pub fn open(player: &Player) -> Option<Self> {
        player.bundle().manifest().sounds.first()?;
        // ALSA would print a page of its own about a missing device.
        #[cfg(target_os = "linux")]
        let _kept_quiet = alsa::Output::local_error_handler();
        let manager = AudioManager::new(AudioManagerSettings::default()).inspect_err(|error| {
            console::tell(&format!(
                "warning: there is no sound device, so this plays in silence ({error}); `--audio-out` saves the sound"
            ));
        });
        Some(Self(Mixer::new(manager.ok()?, player)))
    }

    /// Call it after each step.
    pub fn follow(&mut self, player: &Player) {
        self.0.follow(player, |_| {});
    }
}

/// kira plays on for up to half a second, which after a reload would lie over the new sound.
impl Drop for Speakers {
    fn drop(&mut self) {
        self.0.manager.main_track().set_volume(Decibels::SILENCE, Tween::default());
    }
}
