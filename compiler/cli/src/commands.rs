//! `check`, `build` and `run`.

use crate::arguments::{Build, Compile};
use crate::progress::Bar;
use crate::{Failure, report};
use bloss_bake::{Compilation, Goal};
use bloss_bundle::{Bundle, write_atomically};
use bloss_player::PlayOptions;
use indicatif::HumanBytes;
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use std::path::Path;
use std::time::Instant;

/// Starts the threads that `-j` asks for, in the way that `start` says.
pub fn threads<T>(
    build: &Build,
    start: fn(ThreadPoolBuilder) -> Result<T, ThreadPoolBuildError>,
) -> Result<T, Failure> {
    start(ThreadPoolBuilder::new().num_threads(build.jobs.unwrap_or(0).into()))
        .map_err(|error| Failure::Message(format!("cannot start threads: {error}; pass a smaller `-j`")))
}

/// Compiles, prints the diagnostics, and fails if they say so.
fn compile(arguments: &Compile, goal: Goal) -> Result<Compilation, Failure> {
    let (build, pool) = (&arguments.build, threads(&arguments.build, ThreadPoolBuilder::build)?);
    let bar = Bar::new();
    let compilation = pool.install(|| bloss_bake::compile(&build.inputs, goal, &build.options(), &bar));
    drop(bar);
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

pub fn build(arguments: &Compile, output: &Path) -> Result<(), Failure> {
    let started = Instant::now();
    let mut compilation = compile(arguments, Goal::Bundle)?;
    let bundle = take_bundle(&mut compilation)?;
    let shown = output.display();
    if output.canonicalize().is_ok_and(|output| compilation.dependencies.contains(&output)) {
        return Err(Failure::Message(format!(
            "{shown} is an input of this build; give `-o` another name, ending in .bpak"
        )));
    }
    write_atomically(output, &bundle)
        .map_err(|error| Failure::Message(format!("cannot write {shown}: {error}; choose another path with `-o`")))?;
    report::status("Built", &format!("{shown} {}", summary(&compilation, bundle.len(), started)));
    Ok(())
}

pub fn run(arguments: &Compile, play: &PlayOptions) -> Result<(), Failure> {
    let started = Instant::now();
    let mut compilation = compile(arguments, Goal::Bundle)?;
    let bytes = take_bundle(&mut compilation)?;
    report::status("Built", &format!("in memory {}", summary(&compilation, bytes.len(), started)));
    let bundle =
        Bundle::from_bytes(bytes).map_err(|error| Failure::Message(format!("cannot open the new bundle: {error}")))?;
    bloss_player::play(bundle, play).map_err(|error| Failure::Message(error.to_string()))
}

fn summary(Compilation { baked, cached, .. }: &Compilation, bytes: usize, started: Instant) -> String {
    format!(
        "({}) in {:.2} s: {baked} baked, {cached} cached",
        HumanBytes(bytes as u64),
        started.elapsed().as_secs_f32()
    )
}
