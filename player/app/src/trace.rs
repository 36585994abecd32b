//! `--trace`.

use crate::{Error, Player, console};
use serde_json::Value;

const AXES: [&str; 4] = ["x", "y", "z", "w"];

pub struct Trace {
    /// Each with whether it has ever had a value.
    paths: Vec<(String, bool)>,
    last_line: String,
    failure: Option<Error>,
}

fn descend<'a>(value: &'a Value, keys: &str) -> Option<&'a Value> {
    keys.split_terminator('.').try_fold(value, |value, key| {
        let index = || AXES.iter().position(|axis| *axis == key).or_else(|| key.parse::<usize>().ok()?.checked_sub(1));
        value.get(key).or_else(|| value.get(index()?))
    })
}

/// A path into the state, or into the first entity that it starts with the name of.
fn find<'a>(state: &'a Value, path: &str) -> Option<&'a Value> {
    let within = |entity: &'a Value| descend(entity, path.strip_prefix(entity["name"].as_str()?)?.strip_prefix('.')?);
    state["entities"].as_array()?.iter().find_map(within).or_else(|| descend(state, path))
}

fn shown(value: &Value) -> String {
    match value {
        Value::Number(number) => ((number.as_f64().unwrap_or_default() * 100.0).round() / 100.0 + 0.0).to_string(),
        Value::Array(items) => format!("({})", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

impl Trace {
    pub fn new(paths: &[String]) -> Self {
        Self {
            paths: paths.iter().map(|path| (path.clone(), false)).collect(),
            last_line: String::new(),
            failure: None,
        }
    }

    /// Prints a line if a value has changed.
    pub fn follow(&mut self, player: &Player) {
        if self.paths.is_empty() {
            return;
        }
        let state = serde_json::to_value(player.state()).unwrap_or_default();
        let values = self.paths.iter_mut().map(|(path, was_found)| {
            let value = find(&state, path);
            *was_found |= value.is_some();
            format!("  {path} = {}", value.map_or("nil".to_owned(), shown))
        });
        let line: String = values.collect();
        if line != self.last_line && self.failure.is_none() {
            self.failure = console::print(format!("tick {}:{line}\n", player.tick()).as_bytes()).err();
            self.last_line = line;
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        for (path, _) in self.paths.iter().filter(|(_, was_found)| !was_found) {
            console::tell(&format!("warning: `{path}` never had a value; `--dump-state` shows what can be traced"));
        }
        self.failure.take().map_or(Ok(()), Err)
    }
}
