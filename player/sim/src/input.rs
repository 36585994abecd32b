use serde::Serialize;
use std::collections::BTreeMap;

/// Keeps what systems compute from an input finite.
const LARGEST: f32 = 1e6;

/// The value of each named action and axis during one tick. What is not set is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
