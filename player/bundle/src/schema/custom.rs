//! The components that a project declares for itself. Bundles carry these declarations.

use super::{Declaration, Field, FieldType, Role, Value};
use crate::choice;
use serde::{Deserialize, Serialize};

choice! {
    /// What a project's own field holds.
    CustomType {
        Bool = "bool", Integer = "integer", Number = "number", Vector = "vector", Text = "text", Entity = "entity"
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename = "Component", default, deny_unknown_fields)]
pub struct Custom {
    pub name: String,
    pub doc: String,
    /// In their positional order.
    pub fields: Vec<CustomField>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename = "Field", default, deny_unknown_fields)]
pub struct CustomField {
    pub name: String,
    pub doc: String,
    /// Without it, that of the default.
    pub holds: Option<CustomType>,
    pub default: Option<Value>,
    pub min: Option<f32>,
    pub max: Option<f32>,
    /// The words that a text is one of.
    pub choices: Vec<String>,
}

fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_word { Ok(()) } else { Err(format!("`{name}` is not a name of letters, digits and `_`")) }
}

impl Custom {
    pub fn declaration(&self) -> Result<Declaration, String> {
        check_name(&self.name)?;
        let names: Vec<&str> = self.fields.iter().map(|field| field.name.as_str()).collect();
        if let Some(index) = (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
            return Err(format!("it has two fields named `{}`", names[index]));
        }
        let fields = self.fields.iter().map(CustomField::field).collect::<Result<_, _>>()?;
        let declaration = Declaration::new(Role::Component, &self.name, &self.doc, fields);
        Ok(if names.is_empty() { declaration } else { declaration.positional(&names.join(" ")) })
    }
}

impl CustomField {
    fn field(&self) -> Result<Field, String> {
        let Self { name, doc, min, max, choices, .. } = self;
        check_name(name)?;
        // Whole numbers are read as integers, also where any number is meant.
        let default = match self.default.clone().unwrap_or(Value::Unset) {
            Value::Integer(whole) if self.holds != Some(CustomType::Integer) => Value::Number(whole as f32),
            Value::List(items) if items.iter().all(|item| item.numbers().count() == 1) => {
                Value::Vector(items.iter().flat_map(Value::numbers).map(|number| number as f32).collect())
            }
            other => other,
        };
        let field_type = match (self.holds, &default) {
            (Some(CustomType::Text) | None, _) if !choices.is_empty() => FieldType::Choice(choices.clone()),
            (Some(CustomType::Bool), _) | (None, Value::Bool(_)) => FieldType::Bool,
            (Some(CustomType::Integer), _) => FieldType::Integer,
            (Some(CustomType::Number), _) | (None, Value::Number(_)) => FieldType::Number,
            (Some(CustomType::Vector) | None, Value::Vector(numbers)) if numbers.len() == 2 => FieldType::Vector(2),
            (Some(CustomType::Vector), _) | (None, Value::Vector(_)) => FieldType::Vector(3),
            (Some(CustomType::Text), _) | (None, Value::Text(_)) => FieldType::Text,
            (Some(CustomType::Entity), Value::Unset) => FieldType::Entity,
            (Some(CustomType::Entity), _) => {
                return Err(format!("`{name}` holds an entity, so it can have no default"));
            }
            (None, _) => return Err(format!("`{name}` needs a `default`, or a type as in `holds: number`")),
        };
        let plain = match field_type {
            FieldType::Integer => Field::new(name, doc, &0_u32),
            _ => Field::new(name, doc, &0.0_f32),
        };
        let (min, max) = (min.map_or(plain.limits.min, f64::from), max.map_or(plain.limits.max, f64::from));
        let (min, max) = (min.max(plain.limits.min), max.min(plain.limits.max));
        let allows_uniform = matches!(field_type, FieldType::Vector(_));
        let field = Field { field_type, default, allows_uniform, ..plain.between(min, max) };
        if min > max || !field.accepts(&field.default) {
            return Err(format!("the default of `{name}` does not fit its type, range or choices"));
        }
        Ok(field)
    }
}
