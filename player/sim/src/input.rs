use bloss_bundle::input::names::{LOOK_RIGHT, LOOK_UP, TURN_RIGHT, TURN_UP};
use serde::{Deserialize, Serialize};
use shipyard::Unique;
use std::collections::BTreeMap;

/// Keeps what systems compute from an input finite.
const LARGEST: f32 = 1e6;
/// How fast the `turn` axes turn, in pixels of mouse movement per second.
const TURN_SPEED: f32 = 600.0;

/// The value of each named action and axis during one tick. What is not set is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Input(BTreeMap<String, f32>);

impl Input {
    /// An action that is held is 1. Values are kept within ±1,000,000, and NaN counts as 0.
    pub fn set(&mut self, name: &str, value: f32) {
        if value == 0.0 || value.is_nan() {
            self.0.remove(name);
        } else {
            self.0.insert(name.to_owned(), value.clamp(-LARGEST, LARGEST));
        }
    }

    /// [`set`](Self::set), for chaining.
    #[must_use]
    pub fn with(mut self, name: &str, value: f32) -> Self {
        self.set(name, value);
        self
    }

    pub fn value(&self, name: &str) -> f32 {
        self.0.get(name).copied().unwrap_or(0.0)
    }

    pub fn is_held(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every input that is not 0, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}

/// The input of this tick, and of the one before it.
#[derive(Clone, Default, Unique, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inputs {
    pub now: Input,
    pub before: Input,
}

impl Inputs {
    /// Whether it is held now, and was not before.
    pub fn is_pressed(&self, name: &str) -> bool {
        self.now.is_held(name) && !self.before.is_held(name)
    }

    pub fn is_released(&self, name: &str) -> bool {
        !self.now.is_held(name) && self.before.is_held(name)
    }

    /// The pixels that the view turns by, to the right and up, from the mouse and from keys or a stick.
    pub(crate) fn look(&self, timestep: f32) -> [f32; 2] {
        [(LOOK_RIGHT, TURN_RIGHT), (LOOK_UP, TURN_UP)]
            .map(|(look, turn)| self.now.value(look) + self.now.value(turn) * TURN_SPEED * timestep)
    }
}
