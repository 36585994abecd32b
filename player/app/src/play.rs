//! One run, in a window or headless: from its options to the files that it leaves.

use crate::output::{self, Stats};
use crate::tape::{Pilot, Tape};
use crate::{Ending, Error, Game, PlayOptions, Player, Reloading, Replay, Setup, Switches, saves, stored, window};
use bloss_bundle::Bundle;
use bloss_bundle::configs::Window;
use bloss_render::RenderError;
use bloss_sim::Input;
use std::path::Path;
use std::time::Instant;
use tracing::info_span;

/// Plays a bundle to its end, then writes what the options ask for.
///
/// A window needs the main thread, and a process can open only one. Unlike [`main`](crate::main), this does not
/// catch Ctrl-C to save a recording.
pub fn play(bundle: Bundle, options: &PlayOptions) -> Result<(), Error> {
    play_with(bundle, Game::new(), options)
}

/// [`play()`], with a program's own systems and components.
pub fn play_with(bundle: Bundle, game: Game, options: &PlayOptions) -> Result<(), Error> {
    play_hosted(bundle, game, options, Host::default())
}

/// What a command adds to a run.
#[derive(Default)]
pub struct Host {
    pub reloading: Option<Reloading>,
    /// Gives each tick's input, in place of the keys.
    pub pilot: Option<Pilot>,
    /// The process ends with the run, so its signals may be caught.
    pub owns_process: bool,
}

pub fn play_hosted(bundle: Bundle, game: Game, options: &PlayOptions, host: Host) -> Result<(), Error> {
    let replay = options.replay.as_ref().map(Replay::open).transpose()?;
    let started = Instant::now();
    let mut player = info_span!("load the stage")
        .in_scope(|| start(bundle, game, options, replay.as_ref(), host.pilot.is_some()))?;
    let mut stats = Stats { loading: started.elapsed(), ..Stats::default() };
    let config: Window = player.stage().config();
    let size = options.size.unwrap_or((config.width, config.height));
    let ticks = options.ticks.or(replay.as_ref().map(|replay| replay.ticks().saturating_sub(player.tick())));
    let mut tape = Tape::new(&player, replay, host.pilot, options)?;
    if host.owns_process {
        tape.catch_signals();
    }

    if options.headless {
        let played = run_headless(&mut player, &mut tape, ticks.unwrap_or(0), options.draw.then_some(size), &mut stats);
        finish(&mut player, &mut tape, options, &mut stats, played.map(|()| size))
    } else {
        window::run(&mut player, &mut tape, options, size, ticks, &mut stats, host.reloading)
    }
}

/// Writes all that the options ask for. `played` has the size of the last frame.
pub fn finish(
    player: &mut Player,
    tape: &mut Tape,
    options: &PlayOptions,
    stats: &mut Stats,
    played: Result<(u32, u32), Error>,
) -> Result<(), Error> {
    // What was played before a failure is worth keeping.
    if played.is_ok() || stats.ticks > 0 {
        tape.save()?;
    }
    let written = write_results(player, played?, options, stats);
    match player.ending() {
        Some(Ending::Failed(failure)) => Err(Error::Failed(Box::new(failure.clone()))),
        _ => written.and_then(|()| tape.verdict()),
    }
}

/// With a `size`, it also draws. The first frame is not counted, since it compiles shaders.
fn run_headless(
    player: &mut Player,
    tape: &mut Tape,
    ticks: u64,
    size: Option<(u32, u32)>,
    stats: &mut Stats,
) -> Result<(), Error> {
    size.map(|(width, height)| player.capture(width, height)).transpose()?;
    while stats.ticks < ticks && !tape.is_over(player) && !tape.is_interrupted() {
        let started = Instant::now();
        tape.step(player, &Input::default());
        (stats.ticks, stats.simulating) = (stats.ticks + 1, stats.simulating + started.elapsed());
        size.map(|size| time_frame(player, size, stats)).transpose()?;
    }
    Ok(())
}

fn time_frame(player: &mut Player, (width, height): (u32, u32), stats: &mut Stats) -> Result<(), Error> {
    let started = Instant::now();
    stats.last_frame = player.capture(width, height)?.1;
    (stats.frames, stats.drawing) = (stats.frames + 1, stats.drawing + started.elapsed());
    Ok(())
}

/// After a script's error too, as they show what led to it.
fn write_results(player: &mut Player, size: (u32, u32), options: &PlayOptions, stats: &mut Stats) -> Result<(), Error> {
    // One that fails must not cost the others.
    let dumped = options.dump_state.iter().try_for_each(|path| output::write_state(path, &player.state()));
    let saved = options.save.iter().try_for_each(|path| output::write_save(path, player));
    let shot =
        options.screenshot.iter().try_for_each(|path| output::write_png(path, &player.capture(size.0, size.1)?.0));
    dumped.and(shot).and(saved)?;
    if options.stats {
        if options.headless && stats.frames == 0 {
            measure_frame(player, size, stats)?;
        }
        output::print_stats(player, size, stats)?;
    }
    Ok(())
}

fn start(
    bundle: Bundle,
    game: Game,
    options: &PlayOptions,
    replay: Option<&Replay>,
    has_pilot: bool,
) -> Result<Player, Error> {
    let exists = |name: &&str| bundle.stage_index(name).is_some();
    // A run that is to be repeated must not depend on what earlier ones have saved.
    let is_live = !options.headless && options.record.is_none() && replay.is_none() && !has_pilot;
    let setup = Setup {
        stage: options.stage.as_deref().or(replay.and_then(Replay::stage).filter(exists)).map(str::to_owned),
        seed: options.seed.or(replay.and_then(Replay::seed)).unwrap_or(0),
        saves: options.saves.clone().or_else(|| saves::usual_folder(&bundle).filter(|_| is_live)),
        game,
    };
    let mut player = match &options.load {
        Some(path) => load(bundle, path, setup)?,
        None => Player::start(bundle, setup)?,
    };
    player.set_switches(Switches::new(&options.without, &options.debug));
    options.path.into_iter().for_each(|path| player.set_path(path));
    if let Some((replay, path)) = replay.zip(options.replay.as_ref()) {
        replay.check_fits(path, &player)?;
    }
    Ok(player)
}

fn load(bundle: Bundle, path: &Path, setup: Setup) -> Result<Player, Error> {
    let unreadable = |error| format!("it cannot be read ({error}); check the path, or make it with `--save`");
    let bytes = stored::read_file(path).map_err(|error| Error::SaveFile(path.to_owned(), unreadable(error)))?;
    Player::load(bundle, &bytes, setup).map_err(|error| match error {
        Error::Load(cause) => Error::SaveFile(path.to_owned(), cause.to_string()),
        other => other,
    })
}

/// Times a frame after the first, which also compiles shaders. Without a driver there is none.
fn measure_frame(player: &mut Player, (width, height): (u32, u32), stats: &mut Stats) -> Result<(), Error> {
    match player.capture(width, height) {
        Err(Error::Render(RenderError::NoDriver)) => return Ok(()),
        first => first?,
    };
    time_frame(player, (width, height), stats)
}
