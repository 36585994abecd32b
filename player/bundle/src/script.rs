//! Luau scripts: their source, with what the compiler found out about it.

use serde::{Deserialize, Serialize};

/// The functions that patches call. Scripts cannot name them.
pub mod hooks {
    pub const PREFIX: &str = "__bloss_";
    /// Goes around what a `for … in` walks, to fix the order.
    pub const ORDERED: &str = "__bloss_ordered";
    /// Takes the place of `^`, which would call the system's maths library.
    pub const POWER: &str = "__bloss_power";
    /// Goes around the right side of `^=`, to the same end.
    pub const EXPONENT: &str = "__bloss_exponent";
    /// Goes around what a string interpolates, to keep addresses out of it.
    pub const TEXT: &str = "__bloss_text";
    /// Is given the file's top-level locals by name, once it has run.
    pub const CONSTANTS: &str = "__bloss_constants";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Script {
    /// The file, as messages name it.
    pub source: String,
    /// As it was written.
    pub text: String,
    /// In order. They add no lines.
    pub patches: Vec<Patch>,
    /// Each path that it gives to `require`, with the script that this is. Those come earlier.
    pub requires: Vec<(String, u32)>,
    pub parameters: Vec<Parameter>,
}

/// Replaces a range of bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub start: u32,
    pub end: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub is_list: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Bool,
    Number,
    Vector,
    Text,
    Entity,
    /// A text that names one.
    Stage,
}

impl Script {
    /// What runs. `None` if a patch does not fit the text.
    pub fn code(&self) -> Option<String> {
        let (mut code, mut done) = (String::new(), 0);
        for Patch { start, end, text } in &self.patches {
            code.extend([self.text.get(done..*start as usize)?, text]);
            done = *end.max(start) as usize;
        }
        Some(code + self.text.get(done..)?)
    }
}
