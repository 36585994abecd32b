//! `check`, `run` and `edit`, and the compiling that other commands share.

use crate::arguments::{Build, Compile, ProfileName};
use crate::progress::Bar;
use crate::{Failure, building, reload, report, testing};
use bloss_bake::{Compilation, Goal, Options};
use bloss_bundle::Bundle;
use bloss_player::{Game, Host, PlayOptions};
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use std::path::PathBuf;
use std::time::Instant;

/// Starts the threads that `-j` asks for, in the way that `start` says.
pub fn threads<T>(
    build: &Build,
    start: fn(ThreadPoolBuilder) -> Result<T, ThreadPoolBuildError>,
) -> Result<T, Failure> {
    start(ThreadPoolBuilder::new().num_threads(build.jobs.unwrap_or(0).into()))
        .map_err(|error| Failure::Message(format!("cannot start threads: {error}; pass a smaller `-j`")))
}

/// Prints no diagnostics.
pub fn compile_with(build: &Build, goal: Goal, options: &Options, bar: &Bar) -> Result<Compilation, Failure> {
    Ok(threads(build, ThreadPoolBuilder::build)?.install(|| bloss_bake::compile(&build.inputs, goal, options, bar)))
}

/// Compiles, prints the diagnostics, and fails if they say so.
pub fn compile(arguments: &Compile, goal: Goal) -> Result<Compilation, Failure> {
    let compilation = compile_with(&arguments.build, goal, &arguments.build.options(), &Bar::new())?;
    report::diagnostics(&compilation, arguments)?;
    Ok(compilation)
}

pub fn check(arguments: &Compile, syntax_only: bool) -> Result<(), Failure> {
    let compilation = compile(arguments, if syntax_only { Goal::Syntax } else { Goal::Check })?;
    report::status("Checked", &format!("{}: no errors", report::count(compilation.dependencies.len(), "file")));
    Ok(())
}

/// The bundle of a compilation that began at `started`, after `verb` has said so.
pub fn in_memory(compilation: &mut Compilation, verb: &str, started: Instant) -> Result<Bundle, Failure> {
    let mut unwritten = compilation.bundle.take().ok_or(Failure::Reported)?;
    let bundle = unwritten.open().map_err(|error| Failure::Message(format!("cannot open the new bundle: {error}")))?;
    report::warnings(&unwritten.take_warnings());
    report::status(verb, &format!("in memory {}", building::summary(&unwritten, started)));
    Ok(bundle)
}

/// Builds with the usual options.
pub fn fresh_bundle(input: PathBuf, profile: ProfileName) -> Result<Bundle, Failure> {
    let (mut arguments, started) = (Compile::default(), Instant::now());
    (arguments.build.inputs, arguments.build.profile) = (vec![input], profile);
    in_memory(&mut compile(&arguments, Goal::Bundle)?, "Built", started)
}

pub fn run(arguments: &Compile, mut play: PlayOptions, may_watch: bool, test: Option<&str>) -> Result<(), Failure> {
    let started = Instant::now();
    let mut compilation = compile(arguments, Goal::Bundle)?;
    let bundle = in_memory(&mut compilation, "Built", started)?;
    let mut host = Host { owns_process: true, ..Host::default() };
    test.map(|name| testing::rehearse(name, &compilation.stages, &mut play, &mut host)).transpose()?;
    // What is recorded or replayed belongs to one build.
    let is_taped = play.record.is_some() || play.replay.is_some() || play.audio_out.is_some();
    let watches = may_watch && !play.headless && !is_taped && test.is_none();
    host.reloading =
        watches.then(|| reload::watch(arguments.clone(), bundle.clone(), std::mem::take(&mut compilation.stamps)));
    drop(compilation);
    Ok(bloss_player::play_hosted(bundle, Game::new(), &play, host)?)
}

pub fn edit(build: Build) -> Result<(), Failure> {
    if build.deny_warnings {
        return Err(Failure::Usage("`--deny-warnings` has no effect on the editor; leave it out".to_owned()));
    }
    match bloss_editor::run(build.inputs.clone(), build.options(), threads(&build, ThreadPoolBuilder::build)?) {
        Ok(()) => Ok(()),
        Err(bloss_editor::Failure::Window(message)) => Err(Failure::Message(message)),
        Err(bloss_editor::Failure::NoStage(compilation)) => {
            report::diagnostics(&compilation, &Compile { build, ..Compile::default() })?;
            Err(Failure::Message("there is no scene to edit; name a .bloss file, which need not exist yet".to_owned()))
        }
    }
}
