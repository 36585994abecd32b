//! Turns Luau's errors into ones that name the file and the line.

use super::Scripts;
use crate::{Failure, Site};
use bloss_bundle::script::Script;
use mlua::{Error, Lua, Value};

const MOST_CALLERS: usize = 4;
const TRACEBACK: &str = "stack traceback:";
const NO_MEMORY: &str = "not enough memory";
/// For what Luau says of the usual slips.
const CURES: [(&str, &str); 6] = [
    ("readonly table", "what the top level of a file makes is constant, so keep what changes in `self` or `game`"),
    (
        "index vector with",
        "a vector has `x`, `y` and `z`, which cannot be set; write `position += vector.create(0, 1, 0)`",
    ),
    ("' of table", "an entity's methods are called on it, as in `self.entity:destroy()`"),
    (") on nil", NIL_CURE),
    ("and nil", NIL_CURE),
    ("compare nil", NIL_CURE),
];
const NIL_CURE: &str = "a field is nil until it is set, so set it in `start`, or write `(game.score or 0)`";

/// The innermost cause, and the stack as it was there.
fn unwrapped(error: &Error) -> (String, String) {
    match error {
        Error::CallbackError { traceback, cause } => {
            let (message, inner) = unwrapped(cause);
            (message, if inner.is_empty() { traceback.clone() } else { inner })
        }
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => {
            let (message, stack) = text.rsplit_once(TRACEBACK).unwrap_or((text, ""));
            (message.trim_end().to_owned(), stack.to_owned())
        }
        Error::MemoryError(_) => (NO_MEMORY.to_owned(), String::new()),
        Error::BadArgument { pos, cause, .. } => {
            (format!("argument {pos} is wrong: {}", unwrapped(cause).0), String::new())
        }
        Error::FromLuaConversionError { from, to, .. } => {
            (format!("expected {}, found {from}", if to == "f64" { "a number" } else { to }), String::new())
        }
        other => (other.to_string(), String::new()),
    }
}

/// An error of the API as a string, which is what `pcall` gives for any other.
pub fn explain(lua: &Lua, problem: Value) -> mlua::Result<Value> {
    let Value::Error(error) = &problem else { return Ok(problem) };
    lua.create_string(unwrapped(error).0).map(Value::String)
}

impl Scripts {
    /// The script and the line that a text starts with, and the rest of it.
    fn place<'t>(&self, text: &'t str) -> Option<((u32, u32), &'t str)> {
        (0..).zip(&self.content.bundle.manifest().scripts).find_map(|(index, script)| {
            let rest = text.trim_start().strip_prefix(&script.source)?.strip_prefix(':')?;
            let (line, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
            Some(((index, line.parse().ok()?), rest.trim_start_matches([':', ' '])))
        })
    }

    /// `fallback` is the script and the line to name if the error has none.
    pub(super) fn blame(&self, error: &Error, fallback: Option<(u32, u32)>) -> Failure {
        let (message, stack) = unwrapped(error);
        let mut places: Vec<(u32, u32)> = stack.lines().filter_map(|line| Some(self.place(line)?.0)).collect();
        let mut message = match self.place(&message) {
            Some((place, rest)) => {
                places.drain(..places.iter().position(|each| *each == place).map_or(0, |at| at + 1));
                places.insert(0, place);
                rest.to_owned()
            }
            None => message
                .strip_prefix("prelude:")
                .and_then(|rest| rest.split_once(": "))
                .map_or(message.clone(), |(_, rest)| rest.to_owned()),
        };
        if message == NO_MEMORY {
            let most = self.budget.megabytes;
            message = format!(
                "the scripts need more than {most} MB; look for something that only grows, or raise `script_megabytes` in `<game>`"
            );
        } else if let Some((_, cure)) = CURES.iter().find(|(symptom, _)| message.contains(symptom)) {
            message = format!("{message}; {cure}");
        } else if message.starts_with("table: 0x") {
            message = "`error` was given a table; give it a string".to_owned();
        }
        places.dedup();
        let scripts = &self.content.bundle.manifest().scripts;
        let named = |(script, line): (u32, u32)| (scripts[script as usize].source.clone(), line);
        let site = places.first().copied().or(fallback).map(|(script, line)| {
            let Script { source, text, .. } = &scripts[script as usize];
            let written = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
            let callers = places.into_iter().skip(1).take(MOST_CALLERS).map(named).collect();
            Box::new(Site { file: source.clone(), line, excerpt: written.trim().chars().take(160).collect(), callers })
        });
        Failure { site, ..Failure::new(message) }
    }
}
