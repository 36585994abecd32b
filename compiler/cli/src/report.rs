//! What the commands print. Colour is dropped when the stream is no terminal.

use crate::Failure;
use crate::arguments::{Compile, MessageFormat};
use bloss_bake::Compilation;
use std::io::{self, Write};

pub const RED: &str = "\x1b[1;91m";
pub const YELLOW: &str = "\x1b[1;33m";
pub const GREEN: &str = "\x1b[1;32m";
pub const DIM: &str = "\x1b[2m";
pub const RESET: &str = "\x1b[0m";

/// There is nowhere to report a failure to write to stderr.
pub fn to_stderr(text: &str) {
    _ = writeln!(anstream::stderr(), "{text}");
}

pub fn error_text(message: &str) -> String {
    format!("{RED}error{RESET}: {}", message.lines().map(printable).collect::<Vec<_>>().join("\n"))
}

pub fn error(message: &str) {
    to_stderr(&error_text(message));
}

pub fn warning(message: &str) -> String {
    format!("{YELLOW}warning{RESET}: {message}")
}

pub fn warnings(messages: &[String]) {
    messages.iter().for_each(|message| to_stderr(&warning(message)));
}

/// Users' text on one line, without what would steer a terminal or is not allowed in XML.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}

pub fn status(verb: &str, message: &str) {
    to_stderr(&format!("{GREEN}{verb}{RESET} {message}"));
}

/// Prints a result. A reader that closes the pipe early has had all that it wants.
pub fn result(text: &str) -> Result<(), Failure> {
    match writeln!(anstream::stdout(), "{text}") {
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
    warnings(&compilation.cache_warnings);
    let errors = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = count(compilation.diagnostics.len() - errors, "warning");
    if errors > 0 {
        Err(Failure::Message(format!("found {} and {warnings}", count(errors, "error"))))
    } else if arguments.build.deny_warnings && !compilation.diagnostics.is_empty() {
        Err(Failure::Message(format!("found {warnings}, and `--deny-warnings` is set")))
    } else if compilation.profile.deny_warnings && !compilation.diagnostics.is_empty() {
        Err(Failure::Message(format!("found {warnings}, and the profile sets `deny_warnings`")))
    } else {
        Ok(())
    }
}
