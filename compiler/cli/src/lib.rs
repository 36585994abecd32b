//! The `bloss` command.

mod arguments;
mod commands;
mod inspect;
mod progress;
mod report;

use arguments::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

/// Why a command ends with status 1.
enum Failure {
    /// Diagnostics have said why.
    Reported,
    Message(String),
}

/// Runs `bloss` with the process's arguments.
pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Check { compile, syntax_only } => commands::check(&compile, syntax_only),
        Command::Build { compile, output } => commands::build(&compile, &output),
        Command::Run { compile, play } => commands::run(&compile, &play),
        Command::Inspect { bundle, json } => inspect::run(&bundle, json),
    };
    if let Err(Failure::Message(message)) = &result {
        report::error(message);
    }
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
