//! Plays one test from its first tick to its last.

use super::baselines::{BUNDLE_FILE, STATE_FILE};
use super::cases::name_or_default;
use super::expectations::Watch;
use super::judge::{Judge, Trace};
use super::pictures::Shoot;
use super::session::Built;
use super::studio::Studio;
use super::{budget, holds, sound};
use crate::facts::{self, bundle::Detail};
use bloss_player::{Ending, Mixdown, Replay, Switches};
use bloss_scene::Stage;
use bloss_scene::testing::{SnapshotKind, Test};

/// Of stage, that a failure lists.
const MOST_CHANGES: usize = 20;

pub struct Run<'a, 'j> {
    pub built: &'a Built,
    pub stage: &'a Stage,
    pub test: &'a Test,
    pub studio: &'a mut Studio,
    pub judge: &'a mut Judge<'j>,
}

impl Run<'_, '_> {
    /// An error means that the test could not go on. Other failures go to the judge.
    pub fn all(mut self) -> Result<(), String> {
        let (built, test) = (self.built, self.test);
        let replay = self.start()?;
        let bundle = self.studio.player().bundle();
        if test.compares(SnapshotKind::Bundle) {
            self.judge.text(
                BUNDLE_FILE,
                facts::bundle::of(bundle, Detail::Sources(&built.compilation.outlines), false),
                None,
                facts::bundle::compare,
            )?;
        }
        for (span, excess) in test.budget.iter().flat_map(|limits| budget::excesses(limits, bundle)) {
            self.judge.fail(format!("{}: {excess}", built.place(span)));
        }
        self.play(replay.as_ref())
    }

    /// Loads the bundle with the test's seed, and returns its replay.
    fn start(&mut self) -> Result<Option<Replay>, String> {
        let settings = &self.test.settings;
        let replay = match (&self.test.replay, &settings.replay) {
            (Some(path), _) => Some(Replay::open(path).map_err(|error| error.to_string())?),
            (None, Some(name)) => {
                return Err(format!("cannot find the replay `{}`; make it with `bloss run --record`", name.0));
            }
            (None, None) => None,
        };
        let seed = settings.seed.map(u64::from).or(replay.as_ref().and_then(Replay::seed));
        self.studio.load(&self.built.bundle, seed.unwrap_or(0));
        self.studio.player().set_switches(Switches::new(&settings.without, &settings.debug));
        if let Some((replay, path)) = replay.as_ref().zip(self.test.replay.as_ref()) {
            replay.check_fits(path, self.studio.player()).map_err(|error| error.to_string())?;
        }
        Ok(replay)
    }

    /// Says how a game went, beside an expectation that it has missed.
    fn explain_game(&mut self, changes: &[String]) {
        if !self.stage.can_lead_on() {
            return;
        }
        if !changes.is_empty() {
            self.judge.note(format!("it entered {}", changes.join(", ")));
        }
        let game = self.studio.player().state().game;
        if !game.is_empty() {
            self.judge.note(format!("at the end, `game` was {:.400}", game.to_string()));
        }
        let name = name_or_default(&self.test.name);
        self.judge.note(format!("`bloss run --test {name:?}` plays it, and `--trace` there follows any value"));
    }

    fn play(&mut self, replay: Option<&Replay>) -> Result<(), String> {
        let (built, test) = (self.built, self.test);
        let last = holds::last_tick(test, self.stage, replay);
        let captures = |tick: u64| match &test.settings.capture[..] {
            [] => tick == last,
            ticks => ticks.iter().any(|&each| tick == u64::from(each)),
        };
        let shoot = Shoot::new(built, self.stage, test, replay.is_some() || !test.holds.is_empty());
        let mut watches: Vec<Watch> =
            test.expectations.iter().map(|each| Watch::new(each, &self.stage.name, last)).collect();
        let mut trace = Trace::new(test.settings.state_tolerance == 0.0);
        let (mut states, mut changes, mut divergence) = (Vec::new(), Vec::new(), None);
        let mut mixdown = test.compares(SnapshotKind::Sound).then(|| (Mixdown::new(self.studio.player()), Vec::new()));
        if mixdown.is_some() && last as f64 * f64::from(self.studio.player().timestep()) > sound::LONGEST_SECONDS {
            let most = sound::LONGEST_SECONDS;
            return Err(format!(
                "a test can compare {most} s of sound at most; lower `ticks`, or leave `sound` out of `compare`"
            ));
        }

        for tick in 0..=last {
            let player = self.studio.player();
            let input = replay.map_or_else(|| holds::input(&test.holds, player), |replay| replay.input_at(tick));
            if tick > 0 && player.ticks_in_stage() == 0 && changes.len() < MOST_CHANGES {
                changes.push(format!("`{}` at tick {tick}", player.stage_name()));
            }
            if let Some(Ending::Failed(failure)) = player.ending() {
                return Err(failure.to_string());
            }
            divergence = divergence.or_else(|| replay?.verify(player).err());
            let keeps_state = test.compares(SnapshotKind::State) && captures(tick);
            let state = (keeps_state || !watches.is_empty()).then(|| player.state());
            if test.compares(SnapshotKind::State) {
                trace.push(&state.as_ref().map_or_else(|| player.hash(), |state| state.hash.clone()));
            }
            if let Some(state) = state {
                watches.iter_mut().for_each(|watch| watch.see(&state, player.timestep()));
                states.extend(keeps_state.then_some(state));
            }
            if test.compares(SnapshotKind::Picture) && captures(tick) {
                shoot.views(self.studio, self.judge, last == 0)?;
            }
            if tick < last {
                self.studio.player().step(&input);
                mixdown.iter_mut().for_each(|(mixdown, samples)| samples.extend(mixdown.follow(self.studio.player())));
            }
        }

        if let Some((divergence, name)) = divergence.zip(test.settings.replay.as_ref()) {
            self.judge.fail(format!("the replay `{}` does not match this run: {divergence}", name.0));
        }
        let misses = test.expectations.iter().zip(watches).filter_map(|(each, watch)| Some((each, watch.failure()?)));
        let misses: Vec<String> = misses.map(|(each, miss)| format!("{}: {miss}", built.place(each.span))).collect();
        if !misses.is_empty() {
            misses.into_iter().for_each(|miss| self.judge.fail(miss));
            self.explain_game(&changes);
        }
        if test.compares(SnapshotKind::State) {
            let compare = |before: &_, after: &_| facts::state::compare(before, after, test.settings.state_tolerance);
            self.judge.text(STATE_FILE, facts::state::of(&states, &self.stage.name), Some(trace), compare)?;
        }
        if let Some((_, samples)) = mixdown {
            sound::compare(samples, test.settings.tolerance, self.judge)?;
        }
        shoot.pixels(self.studio, self.judge)?;
        if test.compares(SnapshotKind::Picture) {
            shoot.clips(self.studio, self.judge)?;
        }
        Ok(())
    }
}
