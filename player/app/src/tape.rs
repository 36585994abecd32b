//! What goes into a run tick by tick, and what comes out: `--replay`, `--record`, `--trace` and `--audio-out`.

use crate::audio::WavRecording;
use crate::replay::LAST_TICK;
use crate::trace::Trace;
use crate::{Divergence, Ending, Error, Input, PlayOptions, Player, Replay, console, output};
use bloss_bundle::check_writable;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub type Pilot = Box<dyn Fn(&Player) -> Input>;

pub struct Tape {
    pilot: Option<Pilot>,
    trace: Trace,
    replay: Option<(PathBuf, Replay)>,
    recording: Option<(PathBuf, Replay)>,
    sound: Option<WavRecording>,
    divergence: Option<Divergence>,
    is_interrupted: Arc<AtomicBool>,
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    real(a) == real(b)
}

fn refusal(path: &Path, reason: &str) -> Error {
    Error::Write(path.to_owned(), io::Error::other(reason))
}

impl Tape {
    /// Fails now, rather than at the end, if a result could not be kept or would destroy a replay.
    pub fn new(
        player: &Player,
        replay: Option<Replay>,
        pilot: Option<Pilot>,
        options: &PlayOptions,
    ) -> Result<Self, Error> {
        let mut tapes = options.replay.iter().chain(&options.record);
        if let Some(state) = options.dump_state.as_ref().filter(|state| tapes.any(|tape| is_same_file(tape, state))) {
            return Err(refusal(state, "it is named as a replay too"));
        }
        let is_renewal = options.replay.iter().zip(&options.record).any(|(from, to)| is_same_file(from, to));
        if let Some(path) = options.record.as_ref().filter(|_| is_renewal && options.load.is_some()) {
            return Err(refusal(path, "its input from before the save would be lost"));
        }
        if let Some(path) = &options.record {
            if options.headless && replay.is_none() && options.ticks.is_none() && path.exists() {
                return Err(refusal(path, "this run has no ticks to record over it with (`--replay` plays it)"));
            }
            if player.tick().saturating_add(options.ticks.unwrap_or(0)) > LAST_TICK {
                return Err(refusal(path, &format!("a replay is at most {LAST_TICK} ticks long, so lower `--ticks`")));
            }
        }
        for path in [&options.record, &options.save, &options.dump_state, &options.screenshot].into_iter().flatten() {
            check_writable(path).map_err(|error| Error::Write(path.clone(), error))?;
        }
        let ticks = options.ticks.or(replay.as_ref().map(Replay::ticks));
        let sound = options.audio_out.as_ref().map(|path| WavRecording::new(path, player, ticks)).transpose()?;
        let mut trace = Trace::new(&options.trace);
        trace.follow(player);
        Ok(Self {
            pilot,
            trace,
            divergence: replay.as_ref().and_then(|replay| replay.verify(player).err()),
            replay: options.replay.clone().zip(replay),
            recording: options.record.clone().map(|path| (path, Replay::starting(player))),
            sound,
            is_interrupted: Arc::default(),
        })
    }

    /// If there is a recording, Ctrl-C ends the run so that it is saved, and a second one ends the process.
    /// A handler cannot be taken back, so this is only for a process that ends with the run.
    pub fn catch_signals(&self) {
        if self.recording.is_some() || self.sound.is_some() {
            for signal in [SIGINT, SIGTERM] {
                _ = flag::register_conditional_default(signal, Arc::clone(&self.is_interrupted));
                _ = flag::register(signal, Arc::clone(&self.is_interrupted));
            }
        }
    }

    /// A game that quits before its replay's hashes end goes on until one of them shows that.
    pub fn is_over(&self, player: &Player) -> bool {
        let is_checked = |(_, replay): &(_, Replay)| replay.has_hash_after(player.tick()) && self.divergence.is_none();
        player.ending().is_some_and(|ending| *ending != Ending::Quit || !self.replay.as_ref().is_some_and(is_checked))
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed)
    }

    /// Steps with the replay's input, or else the pilot's, or else with `live`.
    pub fn step(&mut self, player: &mut Player, live: &Input) {
        let replayed = self.replay.as_ref().map(|(_, replay)| replay.input_at(player.tick()));
        let given = replayed.or_else(|| self.pilot.as_ref().map(|pilot| pilot(player)));
        let input = given.as_ref().unwrap_or(live);
        player.step(input);
        self.trace.follow(player);
        self.sound.iter_mut().for_each(|sound| sound.follow(player));
        if let Some((_, recording)) = &mut self.recording {
            recording.record(input, player);
        }
        if let (Some((_, replay)), None) = (&self.replay, &self.divergence) {
            self.divergence = replay.verify(player).err();
        }
    }

    pub fn save(&mut self) -> Result<(), Error> {
        let traced = self.trace.finish();
        self.save_input().and(self.sound.take().map_or(Ok(()), WavRecording::save)).and(traced)
    }

    /// If the recording renews the replay, a divergence from that is no failure.
    fn save_input(&mut self) -> Result<(), Error> {
        let Some((path, recording)) = &self.recording else { return Ok(()) };
        let renewed = self.replay.as_ref().filter(|(source, _)| is_same_file(source, path));
        if renewed.is_some_and(|(_, replay)| recording.ticks() < replay.ticks()) {
            return Err(refusal(path, "the run ended before the replay did, so the rest of its input would be lost"));
        }
        output::write_replay(path, recording)?;
        if let Some(Divergence { tick, .. }) = self.divergence.take_if(|_| renewed.is_some()) {
            console::tell(&format!("Renewed the hashes in {}, which differed from tick {tick} on", path.display()));
        }
        Ok(())
    }

    pub fn verdict(&mut self) -> Result<(), Error> {
        self.replay.take().zip(self.divergence.take()).map_or(Ok(()), |((path, _), at)| Err(Error::Diverged(path, at)))
    }
}
