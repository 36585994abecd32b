//! Bloss1's older forms: what they meant, and how that is written today.

use super::bodies::moving_body;
use crate::{Code, Diagnostic, Entity, Record};
use bloss_bundle::components::{CameraController, Text, Transform};
use bloss_bundle::schema::{Declared, FieldType, Value};

/// Gives an older form its meaning on its entity, and returns its warning.
pub(super) fn upgrade(record: &mut Record, entity: &Entity) -> Option<Diagnostic> {
    // The speed was a force in newtons, and the sensitivity degrees per pixel.
    if record.name() == CameraController::NAME && moving_body(entity).is_some() {
        let CameraController { speed, sensitivity, .. } = record.read();
        let tidy = |number: f32| (number * 1e4).round() / 1e4;
        let speed = speed.map(|speed| speed.map(|part| tidy(part / CameraController::NEWTONS_PER_SPEED).min(1e9)));
        record.set("speed", &speed);
        let sensitivity = sensitivity.map(|old| tidy(old * CameraController::SENSITIVITY_PER_DEGREE).min(1e9));
        record.set("sensitivity", &sensitivity);
    }
    let mut shown = record.clone();
    if record.name() == Text::NAME {
        let Transform { position, scale, .. } = entity.get().unwrap_or_default();
        shown.set("position", &[position[0], position[1], 0.0]);
        shown.set("scale", &scale[0]);
    }
    warning(&shown)
}

pub(super) fn warning(record: &Record) -> Option<Diagnostic> {
    if !record.is_older || record.has_errors {
        return None;
    }
    let fields = record.declaration.fields.iter().zip(&record.values).zip(&record.origins);
    let written = fields.filter(|((field, value), origin)| origin.is_some() || **value != field.default);
    let named = written.map(|((field, value), _)| match (&field.field_type, value) {
        (FieldType::Text | FieldType::Path, Value::Text(text)) if text.contains('"') => {
            format!("{} = ~{text}~", field.name)
        }
        (FieldType::Text | FieldType::Path, _) => format!("{} = \"{value}\"", field.name),
        _ => format!("{} = {value}", field.name),
    });
    let name = record.name();
    let help = format!("today it is written `{name}: {};`", named.collect::<Vec<_>>().join(", "));
    let message = match record.origins.iter().flatten().next() {
        Some(_) => format!("this is an older form of `{name}`"),
        None => format!("an empty `{name}` is an older form, which leaves it off"),
    };
    Some(Diagnostic::new(Code::OlderForm, record.span, message).help(help))
}
