//! The `bloss` command.

mod arguments;
mod commands;
mod diff;
mod extract;
mod facts;
mod file_name;
mod inspect;
mod progress;
mod report;
mod testing;
mod texels;
mod wav;

use arguments::{Arguments, Command};
use bloss_bundle::Bundle;
use clap::Parser;
use std::path::Path;
use std::process::ExitCode;

/// Why a command ends with status 1.
enum Failure {
    /// What was printed has said why.
    Reported,
    Message(String),
}

fn open_bundle(path: &Path) -> Result<Bundle, Failure> {
    Bundle::open(path).map_err(|error| Failure::Message(format!("cannot open {}: {error}", path.display())))
}

/// Runs `bloss` with the process's arguments.
pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Check { compile, syntax_only } => commands::check(&compile, syntax_only),
        Command::Build { compile, output } => commands::build(&compile, &output),
        Command::Run { compile, play } => commands::run(&compile, &play),
        Command::Test(arguments) => testing::run(&arguments),
        Command::MergeReports { reports, output, junit } => testing::merge(&reports, &output, junit.as_deref()),
        Command::Diff { old, new } => diff::run(&old, &new),
        Command::Extract { bundle, output } => extract::run(&bundle, &output),
        Command::Inspect { bundle, json } => inspect::run(&bundle, json),
    };
    if let Err(Failure::Message(message)) = &result {
        report::error(message);
    }
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
