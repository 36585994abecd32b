//! Playing the scene in the viewport.

use super::Preview;
use super::tweaks::Tweaks;
use crate::edits::Assignment;
use crate::log::{Level, Log};
use bloss_bundle::configs;
use bloss_bundle::input::names::QUIT;
use bloss_player::parts::{Clock, Controls, Speakers};
use bloss_player::{Ending, Player};
use bloss_sim::{Setup, Simulation};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Play {
    pub is_paused: bool,
    /// Single ticks that have been asked for.
    steps_due: u32,
    pub controls: Controls,
    pub(super) tweaks: Tweaks,
    /// The one that was being edited.
    pub(super) stage: String,
    pub(super) clock: Clock,
    /// Between the last two frames.
    pub(super) frame_time: Option<Duration>,
    last_frame: Option<Instant>,
    speakers: Option<Speakers>,
    /// There is no sound device, and that has been said.
    is_silent: bool,
    has_failed: bool,
    has_quit: bool,
}

impl Play {
    pub fn go_on(&mut self, is_one_step: bool) {
        self.is_paused = is_one_step || self.has_failed;
        self.steps_due += u32::from(is_one_step);
    }

    /// For a simulation that has taken the place of another.
    pub(super) fn restart(&mut self, player: &Player) {
        self.is_paused &= !std::mem::take(&mut self.has_failed);
        (self.clock, self.last_frame, self.speakers) = (Clock::new(player.timestep()), None, None);
    }

    fn ticks_due(&mut self, player: &Player) -> u32 {
        let steps = std::mem::take(&mut self.steps_due);
        if self.is_paused {
            (self.last_frame, self.frame_time, self.speakers) = (None, None, None);
            return steps;
        }
        // The first frame may have had to make pipelines, and the game does not catch up with that.
        let Some(last) = self.last_frame.replace(Instant::now()) else {
            self.speakers = Some(player).filter(|_| !self.is_silent).and_then(Speakers::open);
            self.is_silent = self.speakers.is_none() && !player.bundle().manifest().sounds.is_empty();
            return 0;
        };
        self.clock.advance(*self.frame_time.insert(last.elapsed()))
    }
}

impl Preview {
    /// From tick 0, with seed 0.
    pub fn play(&mut self) {
        let Some(shown) = &mut self.shown else { return };
        let player = &mut shown.player;
        *player.simulation_mut() = Simulation::new(player.bundle(), player.simulation().stage(), Setup::new(0));
        let (stage, clock) = (shown.built.name().to_owned(), Clock::new(player.timestep()));
        let (is_paused, steps_due, controls, tweaks, frame_time, last_frame, speakers, is_silent, has_failed, has_quit) =
            Default::default();
        self.play = Some(Play {
            is_paused,
            steps_due,
            controls,
            tweaks,
            stage,
            clock,
            frame_time,
            last_frame,
            speakers,
            is_silent,
            has_failed,
            has_quit,
        });
        self.version += 1;
    }

    /// Returns the stage that play began in, and the values that were changed in it.
    pub fn stop(&mut self) -> Option<(String, Vec<Assignment>)> {
        let Play { stage, tweaks, .. } = self.play.take()?;
        self.shown.as_mut()?.show_as_written(&stage);
        self.version += 1;
        Some((stage, tweaks.outcome()))
    }

    pub fn is_running(&self) -> bool {
        self.play.as_ref().is_some_and(|play| !play.is_paused)
    }

    pub fn has_quit(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.has_quit)
    }

    pub fn advance(&mut self, log: &mut Log) {
        let (Some(shown), Some(play)) = (&mut self.shown, &mut self.play) else { return };
        let (due, epoch) = (play.ticks_due(&shown.player), shown.player.simulation().epoch());
        self.version += u64::from(due > 0 || !play.is_paused);
        for ticks_left in (1..=due).rev() {
            let game = shown.player.simulation_mut();
            play.controls.rebind(game.bindings(), game.configs().config::<configs::Input>().dead_zone);
            play.controls.is_listening = game.is_listening();
            let input = play.controls.next_input(ticks_left);
            play.has_quit |= input.is_held(QUIT);
            game.step(&input);
            play.speakers.iter_mut().for_each(|speakers| speakers.follow(&shown.player));
            if shown.player.simulation().epoch() != epoch {
                play.clock = Clock::new(shown.player.timestep());
                shown.follow_stage(Arc::clone(&shown.built.compilation));
                break;
            }
        }
        shown.player.simulation_mut().take_printed().into_iter().for_each(|line| log.add(Level::Note, line));
        match shown.player.ending() {
            Some(Ending::Failed(failure)) if !std::mem::replace(&mut play.has_failed, true) => {
                log.add(Level::Error, failure.to_string());
                play.is_paused = true;
            }
            Some(Ending::Quit) => play.has_quit = true,
            _ => {}
        }
    }
}
