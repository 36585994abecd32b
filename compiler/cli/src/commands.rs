//! `check`, `build` and `run`.

use crate::arguments::{Build, Compile, ProfileName};
use crate::progress::Bar;
use crate::{Failure, depfile, reload, report, testing};
use bloss_bake::{Compilation, Goal};
use bloss_bundle::{Bundle, write_atomically};
use bloss_player::{Game, Host, PlayOptions};
use bloss_scene::testing::normalised;
use indicatif::HumanBytes;
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Starts the threads that `-j` asks for, in the way that `start` says.
pub fn threads<T>(
    build: &Build,
    start: fn(ThreadPoolBuilder) -> Result<T, ThreadPoolBuildError>,
) -> Result<T, Failure> {
    start(ThreadPoolBuilder::new().num_threads(build.jobs.unwrap_or(0).into()))
        .map_err(|error| Failure::Message(format!("cannot start threads: {error}; pass a smaller `-j`")))
}

pub fn compile_quietly(build: &Build, goal: Goal) -> Result<Compilation, Failure> {
    let (pool, bar) = (threads(build, ThreadPoolBuilder::build)?, Bar::new());
    Ok(pool.install(|| bloss_bake::compile(&build.inputs, goal, &build.options(), &bar)))
}

/// Compiles, prints the diagnostics, and fails if they say so.
pub fn compile(arguments: &Compile, goal: Goal) -> Result<Compilation, Failure> {
    let compilation = compile_quietly(&arguments.build, goal)?;
    report::diagnostics(&compilation, arguments)?;
    Ok(compilation)
}

fn take_bundle(compilation: &mut Compilation) -> Result<Vec<u8>, Failure> {
    compilation.bundle.take().ok_or(Failure::Reported)
}

pub fn check(arguments: &Compile, syntax_only: bool) -> Result<(), Failure> {
    let compilation = compile(arguments, if syntax_only { Goal::Syntax } else { Goal::Check })?;
    report::status("Checked", &format!("{}: no errors", report::count(compilation.dependencies.len(), "file")));
    Ok(())
}

pub fn build(arguments: &Compile, output: Option<PathBuf>, depfile: Option<&Path>) -> Result<(), Failure> {
    if output.is_none() && !arguments.build.inputs.iter().any(|input| input.is_dir()) {
        return Err(Failure::Usage(
            "name the bundle with `-o OUT.bpak`; only a whole project has a name for it".into(),
        ));
    }
    let started = Instant::now();
    let mut compilation = compile(arguments, Goal::Bundle)?;
    let bundle = take_bundle(&mut compilation)?;
    let output = output.or(compilation.profile.output.take()).ok_or(Failure::Reported)?;
    if depfile.is_some_and(|depfile| normalised(depfile) == normalised(&output)) {
        return Err(Failure::Usage("`--depfile` names the bundle itself; give it another name, ending in .d".into()));
    }
    let rule = depfile.map(|path| Ok((path, depfile::text(&output, &compilation.dependencies)?))).transpose()?;
    let rule = rule.as_ref().map(|(path, text)| (*path, text.as_bytes(), "--depfile", ".d"));
    // The rule goes first, so that a new bundle never stands beside an old list of its inputs.
    let files: Vec<_> = rule.into_iter().chain([(&*output, &*bundle, "-o", ".bpak")]).collect();
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| compilation.dependencies.contains(&path));
    if let Some((path, _, option, ending)) = files.iter().find(|(path, ..)| is_input(path)) {
        let shown = path.display();
        return Err(Failure::Message(format!(
            "{shown} is an input of this build; give `{option}` another name, ending in {ending}"
        )));
    }
    for (path, bytes, option, _) in files {
        write_atomically(path, bytes).map_err(|error| {
            Failure::Message(format!("cannot write {}: {error}; choose another path with `{option}`", path.display()))
        })?;
    }
    report::status("Built", &format!("{} {}", output.display(), summary(&compilation, bundle.len(), started)));
    Ok(())
}

/// The bundle of a compilation that began at `started`, after `verb` has said so.
pub fn in_memory(compilation: &mut Compilation, verb: &str, started: Instant) -> Result<Bundle, Failure> {
    let bytes = take_bundle(compilation)?;
    report::status(verb, &format!("in memory {}", summary(compilation, bytes.len(), started)));
    Bundle::from_bytes(bytes).map_err(|error| Failure::Message(format!("cannot open the new bundle: {error}")))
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
    let mut host = Host::default();
    test.map(|name| testing::rehearse(name, &compilation.stages, &mut play, &mut host)).transpose()?;
    // What is recorded or replayed belongs to one build.
    let is_taped = play.record.is_some() || play.replay.is_some() || play.audio_out.is_some();
    let watches = may_watch && !play.headless && !is_taped && test.is_none();
    host.reloading = watches.then(|| reload::watch(arguments.clone(), std::mem::take(&mut compilation.stamps)));
    drop(compilation);
    bloss_player::play_hosted(bundle, Game::new(), &play, host).map_err(|error| Failure::Message(error.to_string()))
}

fn summary(Compilation { baked, cached, .. }: &Compilation, bytes: usize, started: Instant) -> String {
    format!(
        "({}) in {:.2} s: {baked} baked, {cached} cached",
        HumanBytes(bytes as u64),
        started.elapsed().as_secs_f32()
    )
}
