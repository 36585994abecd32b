//! The `bloss` command.

#![warn(clippy::print_stdout, clippy::print_stderr)]

mod arguments;
mod building;
mod cache;
mod commands;
mod depfile;
mod diff;
mod export;
mod extract;
mod facts;
mod file_name;
mod format;
mod inspect;
mod lsp;
mod new;
mod progress;
mod project;
mod reload;
mod render;
mod report;
mod rewriting;
mod testing;
mod texels;
mod types;
mod wav;

use arguments::{Arguments, Command, Compile, Test};
use bloss_bundle::Bundle;
use clap::{CommandFactory, Parser};
use std::path::Path;
use std::process::ExitCode;

/// Why a command fails.
enum Failure {
    /// What was printed has said why.
    Reported,
    Message(String),
    /// The command line lacks something, which gives status 2.
    Usage(String),
}

impl From<bloss_player::Error> for Failure {
    fn from(error: bloss_player::Error) -> Self {
        Self::Message(error.to_string())
    }
}

fn open_bundle(path: &Path) -> Result<Bundle, Failure> {
    Bundle::open(path).map_err(|error| Failure::Message(format!("cannot open {}: {error}", path.display())))
}

/// Completes what the commands that compile have in common, and times them.
fn run(mut command: Command) -> Result<(), Failure> {
    let (Command::Check { compile: Compile { build, .. }, .. }
    | Command::Build { compile: Compile { build, .. }, .. }
    | Command::Run { compile: Compile { build, .. }, .. }
    | Command::Export { compile: Compile { build, .. }, .. }
    | Command::Render(render::Arguments { compile: Compile { build, .. }, .. })
    | Command::Edit(build)
    | Command::Test(Test { build, .. })) = &mut command
    else {
        return dispatch(command);
    };
    if build.inputs.is_empty() {
        build.inputs.push(project::folder(build.root.as_deref(), "a scene or a model")?);
    }
    build.cache.read_environment().map_err(Failure::Usage)?;
    let timings = build.timings.start()?;
    dispatch(command).and(timings.save().map_err(Failure::from))
}

fn dispatch(command: Command) -> Result<(), Failure> {
    match command {
        Command::New { folder } => new::run(&folder),
        Command::Check { compile, syntax_only } => commands::check(&compile, syntax_only),
        Command::Build { compile, output, explain, shard: Some(shard), .. } => {
            building::shard(&compile, shard, output, explain)
        }
        Command::Build { compile, output, depfile, explain, .. } => {
            building::bundle(&compile, output, depfile.as_deref(), explain)
        }
        Command::Cache { action, place } => cache::run(action, &place),
        Command::Run { compile, play, no_watch, test } => commands::run(&compile, *play, !no_watch, test.as_deref()),
        Command::Render(arguments) => render::run(&arguments),
        Command::Edit(build) => commands::edit(build),
        Command::Export { compile, output, player } => export::run(&compile, output, player),
        Command::Fmt(arguments) => format::run(&arguments),
        Command::Test(arguments) => testing::run(&arguments),
        Command::MergeReports { reports, output, junit } => testing::merge(&reports, &output, junit.as_deref()),
        Command::Diff { old, new, profile } => {
            let named = old.clone().filter(|folder| folder.is_dir());
            let old = open_bundle(&project::bundle(old, &profile)?)?;
            let fresh = || commands::fresh_bundle(project::folder(named.as_deref(), "two bundles")?, profile);
            diff::run([old, new.map_or_else(fresh, |new| open_bundle(&new))?])
        }
        Command::Extract { bundle, output, profile } => {
            let bundle = project::bundle(bundle, &profile)?;
            let beside =
                || bundle.with_file_name(format!("{}-extracted", bundle.file_stem().unwrap_or_default().display()));
            extract::run(&bundle, &output.unwrap_or_else(beside))
        }
        Command::Inspect { bundle: Some(model), json, profile } if bloss_scene::is_model(&model) => {
            inspect::run(&commands::fresh_bundle(model, profile)?, json)
        }
        Command::Inspect { bundle, json, profile } => {
            inspect::run(&open_bundle(&project::bundle(bundle, &profile)?)?, json)
        }
        Command::Types { output } => types::run(output.as_deref()),
        Command::Lsp { .. } => lsp::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "bloss", &mut script);
            report::result(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

/// Runs `bloss` with the process's arguments.
pub fn main() -> ExitCode {
    let result = run(Arguments::parse().command);
    if let Err(Failure::Message(message) | Failure::Usage(message)) = &result {
        report::error(message);
    }
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(_)) => ExitCode::from(2),
        Err(_) => ExitCode::FAILURE,
    }
}
