use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum FieldType {
    Bool,
    Integer,
    Number,
    /// This many numbers.
    Vector(usize),
    Text,
    Path,
    /// The name of an entity of the same stage.
    Entity,
    /// One of these words.
    Choice(Vec<String>),
    /// Any number of single values. Given by position, it takes all that remain.
    List(Box<FieldType>),
}

impl FieldType {
    /// The type of a list's items, or else the type itself.
    pub fn item(&self) -> &Self {
        match self {
            Self::List(item) => item,
            single => single,
        }
    }
}

/// The value of one field, whatever its type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// An optional field that was left out.
    Unset,
    Bool(bool),
    Integer(u32),
    Number(f32),
    Vector(Vec<f32>),
    Text(String),
    List(Vec<Value>),
}

impl Value {
    /// The numbers in this value, if any.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let (whole, fractional) = match self {
            Self::Integer(integer) => (Some(*integer), &[][..]),
            Self::Number(number) => (None, std::slice::from_ref(number)),
            Self::Vector(numbers) => (None, numbers.as_slice()),
            _ => (None, &[][..]),
        };
        whole.map(f64::from).into_iter().chain(fractional.iter().copied().map(f64::from))
    }
}

/// Shows a value as a scene would write it.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unset => out.write_str("unset"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Integer(value) => write!(out, "{value}"),
            Self::Number(value) => write!(out, "{value}"),
            Self::Text(value) => out.write_str(value),
            Self::Vector(numbers) => {
                let numbers: Vec<String> = numbers.iter().map(f32::to_string).collect();
                write!(out, "({})", numbers.join(", "))
            }
            Self::List(items) => out.write_str(&items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

// A derived untagged decoder would buffer each value and try every variant in turn.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a field's value")
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Unset)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unset)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        u32::try_from(value).map(Value::Integer).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        Ok(u32::try_from(value).map_or(Value::Number(value as f32), Value::Integer))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Number(value as f32))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(Value::Text(value.to_owned()))
    }

    /// A vector and a list of numbers are stored alike, and both read as a vector.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let (mut numbers, mut others) = (Vec::new(), Vec::new());
        while let Some(item) = items.next_element()? {
            match item {
                Value::Number(number) if others.is_empty() => numbers.push(number),
                other => others.extend(numbers.drain(..).map(Value::Number).chain([other])),
            }
        }
        Ok(if numbers.is_empty() { Value::List(others) } else { Value::Vector(numbers) })
    }
}

/// A Rust type that a declared field can have.
pub trait FieldValue: Sized {
    fn field_type() -> FieldType;
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

/// A file that the compiler bakes. At run time this is only its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AssetPath(pub String);

/// An entity as the scene names it. A stage's references say which it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EntityName(pub String);

macro_rules! field_value {
    ($rust:ty, $field_type:expr, $variant:ident, $to:expr, $from:expr) => {
        impl FieldValue for $rust {
            fn field_type() -> FieldType {
                $field_type
            }

            fn to_value(&self) -> Value {
                Value::$variant($to(self))
            }

            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    Value::$variant(inner) => Some($from(inner)),
                    _ => None,
                }
            }
        }
    };
}

field_value!(bool, FieldType::Bool, Bool, Clone::clone, Clone::clone);
field_value!(u32, FieldType::Integer, Integer, Clone::clone, Clone::clone);
field_value!(f32, FieldType::Number, Number, Clone::clone, Clone::clone);
field_value!(String, FieldType::Text, Text, Clone::clone, Clone::clone);
field_value!(AssetPath, FieldType::Path, Text, |path: &AssetPath| path.0.clone(), |text: &String| AssetPath(
    text.clone()
));

field_value!(EntityName, FieldType::Entity, Text, |name: &EntityName| name.0.clone(), |text: &String| EntityName(
    text.clone()
));

impl<const N: usize> FieldValue for [f32; N] {
    fn field_type() -> FieldType {
        FieldType::Vector(N)
    }

    fn to_value(&self) -> Value {
        Value::Vector(self.to_vec())
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Vector(numbers) => numbers.as_slice().try_into().ok(),
            _ => None,
        }
    }
}

impl<T: FieldValue> FieldValue for Vec<T> {
    fn field_type() -> FieldType {
        FieldType::List(Box::new(T::field_type()))
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::List(items) => items.iter().map(T::from_value).collect(),
            Value::Vector(numbers) => numbers.iter().map(|&number| T::from_value(&Value::Number(number))).collect(),
            _ => None,
        }
    }
}

impl<T: FieldValue> FieldValue for Option<T> {
    fn field_type() -> FieldType {
        T::field_type()
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(T::from_value(value))
    }
}
