//! Plain data: what scripts keep, and what events carry.

use crate::clock::as_written;
use bloss_bundle::schema::Value;
use serde::{Deserialize, Serialize, Serializer};
use shipyard::EntityId;
use std::cmp::Ordering;
use std::fmt;

/// A value of a script.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Datum {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    Vector([f32; 3]),
    Entity(EntityId),
    /// Keys and their values, in the order that scripts walk them.
    Table(Vec<(Datum, Datum)>),
}

impl Datum {
    /// A table with these named fields.
    pub fn table<'a>(fields: impl IntoIterator<Item = (&'a str, Datum)>) -> Self {
        let mut entries: Vec<_> = fields.into_iter().map(|(name, value)| (Self::from(name), value)).collect();
        entries.sort_by(|a, b| a.0.order(&b.0));
        Self::Table(entries)
    }

    pub fn list(items: impl IntoIterator<Item = Datum>) -> Self {
        Self::Table((1..).map(|number: u32| number.into()).zip(items).collect())
    }

    /// A field of a table, by its name or its number. What is not there is `Nil`.
    pub fn get(&self, key: &str) -> &Self {
        let Self::Table(entries) = self else { return &Self::Nil };
        entries.iter().find(|(each, _)| each.to_string() == key).map_or(&Self::Nil, |(_, value)| value)
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Whether it is `Nil` or a table with nothing in it.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Nil) || matches!(self, Self::Table(entries) if entries.is_empty())
    }

    /// The values of a table whose keys are 1, 2, 3 and so on.
    pub fn as_list(&self) -> Option<impl Iterator<Item = &Self>> {
        let Self::Table(entries) = self else { return None };
        let counts = entries.iter().zip(1..).all(|((key, _), number)| *key == Self::Number(number.into()));
        counts.then(|| entries.iter().map(|(_, value)| value))
    }

    /// Of keys: numbers, then texts, booleans, vectors and entities.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let rank = |key: &Self| match key {
            Self::Number(_) => 0,
            Self::Text(_) => 1,
            Self::Bool(_) => 2,
            Self::Vector(_) => 3,
            _ => 4,
        };
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Vector(a), Self::Vector(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (Self::Entity(a), Self::Entity(b)) => a.cmp(b),
            _ => rank(self).cmp(&rank(other)),
        }
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        // Not `size_of`, so that a limit is passed at the same place on every machine.
        32 + match self {
            Self::Text(text) => text.len(),
            Self::Table(entries) => entries.iter().map(|(key, value)| key.bytes() + value.bytes()).sum(),
            _ => 0,
        }
    }

    /// Replaces each entity. An entry whose key or value becomes `Nil` is left out.
    pub(crate) fn map_entities(self, replace: &impl Fn(EntityId) -> Self) -> Self {
        match self {
            Self::Entity(id) => replace(id),
            Self::Table(entries) => {
                let mapped =
                    entries.into_iter().map(|(key, value)| (key.map_entities(replace), value.map_entities(replace)));
                Self::Table(mapped.filter(|(key, value)| *key != Self::Nil && *value != Self::Nil).collect())
            }
            other => other,
        }
    }

    /// As JSON and RON would have it: lists, and maps with texts for keys.
    pub(crate) fn serialize_plainly<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(transparent)]
        struct Plainly<'a>(#[serde(serialize_with = "Datum::serialize_plainly")] &'a Datum);

        match self {
            Self::Nil => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(number) if *number == (*number as i64) as f64 => serializer.serialize_i64(*number as i64),
            Self::Number(number) if number.is_finite() => serializer.serialize_f64(*number),
            Self::Vector(vector) => vector.serialize(serializer),
            Self::Table(entries) => match self.as_list().filter(|_| !entries.is_empty()) {
                Some(items) => serializer.collect_seq(items.map(Plainly)),
                None => serializer.collect_map(entries.iter().map(|(key, value)| (key.to_string(), Plainly(value)))),
            },
            _ => serializer.collect_str(self),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => out.write_str("nil"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Text(text) => out.write_str(text),
            Self::Vector([x, y, z]) => write!(out, "({x}, {y}, {z})"),
            Self::Entity(_) => out.write_str("entity"),
            Self::Table(entries) => {
                let shown: Vec<String> = match self.as_list() {
                    Some(items) => items.map(Self::to_string).collect(),
                    None => entries.iter().map(|(key, value)| format!("{key} = {value}")).collect(),
                };
                write!(out, "{{{}}}", shown.join(", "))
            }
        }
    }
}

macro_rules! from {
    ($($rust:ty => $variant:ident),+) => {$(
        impl From<$rust> for Datum {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

from!(bool => Bool, f64 => Number, f32 => Number, i32 => Number, u32 => Number, &str => Text, String => Text);
from!(glam::Vec3 => Vector, EntityId => Entity);

#[doc(hidden)]
impl From<&Value> for Datum {
    fn from(value: &Value) -> Self {
        match value {
            Value::Unset => Self::Nil,
            Value::Bool(value) => Self::Bool(*value),
            Value::Integer(number) => (*number).into(),
            Value::Number(number) => Self::Number(as_written(*number)),
            Value::Text(text) => text.as_str().into(),
            Value::Vector(numbers) => {
                Self::Vector(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0)))
            }
            Value::List(items) => Self::list(items.iter().map(Self::from)),
        }
    }
}
