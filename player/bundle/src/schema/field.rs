use super::{FieldType, FieldValue, Value};
use std::fmt;

/// No number in a scene is larger, so that products of a few of them stay finite.
const LARGEST: f64 = 1e9;

/// The range that a number, or each number of a vector, must lie in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub min: f64,
    pub max: f64,
    pub excludes_min: bool,
}

impl Limits {
    pub fn contains(&self, number: f64) -> bool {
        // Stored numbers are floats, so a limit such as 0.1 must admit its own rounding.
        let at_least = number >= self.min.min(f64::from(self.min as f32));
        let at_most = number <= self.max.max(f64::from(self.max as f32));
        at_least && at_most && !(self.excludes_min && number == self.min)
    }

    /// Whether the range is narrower than the one that every number has.
    pub fn is_narrowed(&self) -> bool {
        self.min > -LARGEST && !(self.min == 0.0 && self.max == f64::from(u32::MAX))
    }

    /// The range in words, with the general limit spelled out if `number` is past it.
    pub fn describe_for(&self, number: f64) -> String {
        if number > self.max { format!("at most {}", self.max) } else { self.to_string() }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.excludes_min, self.max >= LARGEST) {
            (true, _) => write!(out, "above {}", self.min),
            (false, true) => write!(out, "at least {}", self.min),
            (false, false) => write!(out, "from {} to {}", self.min, self.max),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorSpace {
    Linear,
    /// sRGB, as the display shows it.
    Display,
}

/// What a text or a path names, so that an editor can offer the choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Clip,
    State,
    Material,
    Variant,
    /// Of the model that the entity is attached to.
    Node,
    /// A component or a child that the entity inherits.
    Inherited,
    /// An entity or a tag, as a test names it.
    Subject,
    /// A file with one of these extensions. A path that names nothing else is an image's.
    File(&'static [&'static str]),
}

impl Names {
    pub const MODEL_EXTENSIONS: &[&str] = &["glb", "gltf", "fbx", "obj"];
    pub const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "webp", "tga", "bmp", "hdr", "exr", "ktx2"];
    pub const MODEL_FILE: Self = Self::File(Self::MODEL_EXTENSIONS);
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub field_type: FieldType,
    pub default: Value,
    pub limits: Limits,
    /// A scene must give it; the default only serves the Rust struct.
    pub is_required: bool,
    /// One number, given by name, stands for the whole vector.
    pub allows_uniform: bool,
    /// Given by name, a vector may leave out its last number, which is then 0.
    pub allows_flat: bool,
    /// A direction, which cannot be all zeros.
    pub is_direction: bool,
    /// A path that a build does not read, so that a missing file is only a warning.
    pub may_be_missing: bool,
    /// The compiler acts on it, so that play cannot give it just any value.
    pub is_baked: bool,
    /// If it is a colour.
    pub color: Option<ColorSpace>,
    pub names: &'static [Names],
}

impl Field {
    pub fn new<T: FieldValue>(name: &str, doc: &str, default: &T) -> Self {
        let field_type = T::field_type();
        let (min, max) = match field_type.item() {
            FieldType::Integer => (0.0, f64::from(u32::MAX)),
            _ => (-LARGEST, LARGEST),
        };
        Self {
            name: name.to_owned(),
            doc: doc.trim().to_owned(),
            is_baked: field_type == FieldType::Path,
            field_type,
            default: default.to_value(),
            limits: Limits { min, max, excludes_min: false },
            is_required: false,
            allows_uniform: false,
            allows_flat: false,
            is_direction: false,
            may_be_missing: false,
            color: None,
            names: &[],
        }
    }

    pub fn between(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self { limits: Limits { min: min.into(), max: max.into(), excludes_min: false }, ..self }
    }

    pub fn non_negative(self) -> Self {
        self.between(0, LARGEST)
    }

    pub fn positive(self) -> Self {
        Self { limits: Limits { min: 0.0, max: LARGEST, excludes_min: true }, ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn uniform(self) -> Self {
        Self { allows_uniform: true, ..self }
    }

    pub fn flat(self) -> Self {
        Self { allows_flat: true, ..self }
    }

    pub fn direction(self) -> Self {
        Self { is_direction: true, ..self }
    }

    pub fn color(self) -> Self {
        Self { color: Some(ColorSpace::Linear), ..self }
    }

    pub fn display_color(self) -> Self {
        Self { color: Some(ColorSpace::Display), ..self }
    }

    pub fn naming(self, names: &'static [Names]) -> Self {
        Self { names, ..self }
    }

    pub fn unread_by_builds(self) -> Self {
        Self { may_be_missing: true, ..self }
    }

    /// Whether `value` has this field's type and lies in its range.
    pub fn accepts(&self, value: &Value) -> bool {
        if *value == Value::Unset { self.default == Value::Unset } else { self.accepts_as(&self.field_type, value) }
    }

    fn accepts_as(&self, field_type: &FieldType, value: &Value) -> bool {
        let has_type = match (field_type, value) {
            (FieldType::List(item), Value::List(items)) => items.iter().all(|each| self.accepts_as(item, each)),
            (FieldType::List(item), Value::Vector(_)) => **item == FieldType::Number,
            (FieldType::Bool, Value::Bool(_))
            | (FieldType::Integer, Value::Integer(_))
            | (FieldType::Number, Value::Number(_))
            | (FieldType::Text | FieldType::Path | FieldType::Entity, Value::Text(_)) => true,
            (FieldType::Vector(length), Value::Vector(numbers)) => numbers.len() == *length,
            (FieldType::Choice(words), Value::Text(word)) => words.contains(word),
            _ => false,
        };
        has_type && value.numbers().all(|number| self.limits.contains(number))
    }
}
