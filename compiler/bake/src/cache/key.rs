//! All that a step's output depends on, and why two builds differ in it.

use crate::blob::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Of the layout of entries.
const CACHE_VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    /// The hash of the rest, which names the entry.
    pub digest: Digest,
    baker: String,
    sources: Digest,
    settings: Digest,
    /// The settings that are one word or number, each after its name.
    named: Vec<(String, String)>,
}

pub fn digest_of(value: &impl Serialize) -> Digest {
    let mut hasher = blake3::Hasher::new();
    ciborium::into_writer(value, &mut hasher).expect("plain data encodes");
    Digest(hasher.finalize().into())
}

fn list_named(settings: &Value, named: &mut Vec<(String, String)>) {
    for (name, value) in settings.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) => list_named(value, named),
            Value::Array(_) => {}
            Value::Null => named.push((name.clone(), "none".to_owned())),
            Value::String(word) => named.push((name.clone(), word.clone())),
            Value::Number(number) => named.push((name.clone(), (number.as_f64().unwrap_or(0.0) as f32).to_string())),
            Value::Bool(flag) => named.push((name.clone(), flag.to_string())),
        }
    }
}

impl Key {
    /// `step` names a baker and its version, which must change whenever its output does.
    pub fn new(step: &str, settings: &impl Serialize, sources: impl IntoIterator<Item = Digest>) -> Self {
        let mut named = Vec::new();
        for part in match serde_json::to_value(settings) {
            Ok(Value::Array(parts)) => parts,
            whole => whole.into_iter().collect(),
        } {
            list_named(&part, &mut named);
        }
        let baker = format!("{step}, bloss {}", env!("CARGO_PKG_VERSION"));
        let (sources, settings) = (digest_of(&Vec::from_iter(sources)), digest_of(settings));
        Self { digest: digest_of(&(CACHE_VERSION, &baker, sources, settings)), baker, sources, settings, named }
    }

    /// Why this is baked, given the keys that an asset of its kind and name had in the last build.
    pub fn reason(&self, earlier: &[&Self]) -> String {
        let shared = |other: &Self| self.named.iter().filter(|setting| other.named.contains(setting)).count();
        let alike = earlier.iter().filter(|other| other.sources == self.sources);
        let is_replaced = earlier.iter().any(|other| other.settings == self.settings);
        match alike.max_by_key(|other| (other.digest == self.digest, other.settings == self.settings, shared(other))) {
            _ if earlier.is_empty() => "it is new to this build".to_owned(),
            Some(other) if other.digest == self.digest => "it is no longer in the cache".to_owned(),
            Some(other) if other.baker != self.baker => "another version of bloss baked it last".to_owned(),
            Some(other) if !is_replaced => self.changed_settings(other),
            _ => "its source changed".to_owned(),
        }
    }

    fn changed_settings(&self, earlier: &Self) -> String {
        let change = |(name, now): &(String, String)| {
            let (_, before) = earlier.named.iter().find(|(other, before)| other == name && before != now)?;
            Some(format!("`{name}` changed from {before} to {now}"))
        };
        let changes: Vec<String> = self.named.iter().filter_map(change).collect();
        if changes.is_empty() { "the scene uses it in another way".to_owned() } else { changes.join(", and ") }
    }
}
