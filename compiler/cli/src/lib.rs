//! The `bloss` command.

mod arguments;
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
mod report;
mod rewriting;
mod scene_files;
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

fn open_bundle(path: &Path) -> Result<Bundle, Failure> {
    Bundle::open(path).map_err(|error| Failure::Message(format!("cannot open {}: {error}", path.display())))
}

fn run(mut command: Command) -> Result<(), Failure> {
    if let Command::Check { compile: Compile { build, .. }, .. }
    | Command::Build { compile: Compile { build, .. }, .. }
    | Command::Run { compile: Compile { build, .. }, .. }
    | Command::Export { compile: Compile { build, .. }, .. }
    | Command::Test(Test { build, .. }) = &mut command
        && build.inputs.is_empty()
    {
        build.inputs.push(project::folder(build.root.as_deref(), "a scene or a model")?);
    }
    match command {
        Command::New { folder } => new::run(&folder),
        Command::Check { compile, syntax_only } => commands::check(&compile, syntax_only),
        Command::Build { compile, output, depfile } => commands::build(&compile, output, depfile.as_deref()),
        Command::Run { compile, play, no_watch, test } => commands::run(&compile, *play, !no_watch, test.as_deref()),
        Command::Export { compile, output, player } => export::run(&compile, output, player),
        Command::Fmt(arguments) => format::run(&arguments),
        Command::Test(arguments) => testing::run(&arguments),
        Command::MergeReports { reports, output, junit } => testing::merge(&reports, &output, junit.as_deref()),
        Command::Diff { old, new, profile } => {
            let old = open_bundle(&project::bundle(old, &profile)?)?;
            let fresh = || commands::fresh_bundle(project::folder(None, "two bundles")?, profile);
            diff::run([old, new.map_or_else(fresh, |new| open_bundle(&new))?])
        }
        Command::Extract { bundle, output, profile } => {
            let bundle = project::bundle(bundle, &profile)?;
            let beside =
                || bundle.with_file_name(format!("{}-extracted", bundle.file_stem().unwrap_or_default().display()));
            extract::run(&bundle, &output.unwrap_or_else(beside))
        }
        Command::Inspect { bundle: Some(model), json, profile } if scene_files::is_model(&model) => {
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
