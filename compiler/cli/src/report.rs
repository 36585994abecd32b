//! What the commands print. Colour is dropped when the stream is no terminal.

use crate::Failure;
use crate::arguments::{Compile, MessageFormat};
use bloss_bake::Compilation;
use std::io::{self, Write};

const RED: &str = "\x1b[1;91m";
const YELLOW: &str = "\x1b[1;33m";
const GREEN: &str = "\x1b[1;32m";
const RESET: &str = "\x1b[0m";

/// There is nowhere to report a failure to write to stderr.
fn to_stderr(text: &str) {
    _ = writeln!(anstream::stderr(), "{text}");
}

pub fn error(message: &str) {
    to_stderr(&format!("{RED}error{RESET}: {message}"));
}

pub fn status(verb: &str, message: &str) {
    to_stderr(&format!("{GREEN}{verb}{RESET} {message}"));
}

/// Prints a result. A reader that closes the pipe early has had all that it wants.
pub fn result(text: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Message(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints every diagnostic, and fails if one is an error or a denied warning.
pub fn diagnostics(compilation: &Compilation, arguments: &Compile) -> Result<(), Failure> {
    for diagnostic in &compilation.diagnostics {
        match arguments.message_format {
            MessageFormat::Json => result(&diagnostic.to_json(&compilation.sources))?,
            MessageFormat::Human => to_stderr(&(diagnostic.render(&compilation.sources, true) + "\n")),
        }
    }
    if let Some(warning) = &compilation.cache_warning {
        to_stderr(&format!("{YELLOW}warning{RESET}: {warning}"));
    }
    let errors = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = count(compilation.diagnostics.len() - errors, "warning");
    if errors > 0 {
        Err(Failure::Message(format!("found {} and {warnings}", count(errors, "error"))))
    } else if arguments.deny_warnings && !compilation.diagnostics.is_empty() {
        Err(Failure::Message(format!("found {warnings}, and `--deny-warnings` is set")))
    } else {
        Ok(())
    }
}
