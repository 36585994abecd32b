//! Rules for particles, text, sound and post passes.

use super::rules::{no_effect, reliable};
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Entity, Record, Stage};
use bloss_bundle::components::{ParticleSystem, Sound, Text};
use bloss_bundle::configs::{Audio, Bus, Fog, MASTER_BUS};
use bloss_bundle::schema::{Declared, Value};

/// Fills in what follows from a component's other fields.
pub(super) fn complete(record: &mut Record) {
    if record.name() == Sound::NAME {
        let sound: Sound = record.read();
        record.set("name", &sound.name.clone().unwrap_or_else(|| sound.usual_name()));
    }
}

fn out_of_order(record: &Record, low: &str, high: &str, help: &str) -> Diagnostic {
    let span = record.origin(low).unwrap_or(record.span_of(high));
    Diagnostic::new(Code::OutOfRange, span, format!("`{low}` must be less than `{high}`")).help(help)
}

pub(super) fn check(entity: &Entity, found: &mut Vec<Diagnostic>) {
    if let Some((record, ParticleSystem { is_2d, life, life_spread, count, pool, .. })) = reliable(entity) {
        let flat_only = ["texture", "faces_camera"].into_iter().filter(|_| !is_2d);
        found.extend(flat_only.filter_map(|field| no_effect(record, field, "add `is_2d = true`")));
        if life_spread >= life {
            found.push(out_of_order(record, "life_spread", "life", "every particle must live for a while"));
        }
        if count > pool {
            let message = format!("a burst of {count} does not fit in a pool of {pool}");
            found.push(Diagnostic::new(Code::Suspicious, record.span_of("count"), message).help("raise `pool`"));
        }
    }
    if let Some((record, Text { text, font: None, .. })) = reliable(entity)
        && [".ttf", ".otf"].iter().any(|extension| text.to_lowercase().ends_with(extension))
    {
        let shown = Diagnostic::new(Code::Suspicious, record.span_of("text"), "this draws the name of a font");
        found.push(shown.help("the order is `text: font, \"words\";`"));
    }
    if let Some((record, Text { outline: 0.0, .. })) = reliable(entity) {
        found.extend(no_effect(record, "outline_color", "add `outline = 0.05`"));
    }
    for (record, Sound { spatial, near, far, .. }) in entity.all() {
        let spatial_only = ["falloff", "near", "far"].into_iter().filter(|_| !spatial);
        found.extend(spatial_only.filter_map(|field| no_effect(record, field, "add `spatial = true`")));
        if near >= far {
            found.push(out_of_order(record, "near", "far", "the sound fades between them"));
        }
    }
}

pub(super) fn pass(record: &Record, found: &mut Vec<Diagnostic>) {
    if record.name() == Fog::NAME
        && let Fog { min: Some(min), max: Some(max), enabled: true, .. } = record.read()
        && min >= max
    {
        found.push(out_of_order(record, "min", "max", "the fog thickens from `min` to `max`"));
    }
}

pub(super) fn check_buses(stage: &Stage, found: &mut Vec<Diagnostic>) {
    let Some(audio) = stage.config_record::<Audio>() else { return };
    let mut require = |record: &Record, field: &str, buses: &[String], what: &str| {
        let value = record.declaration.field_index(field).map(|field| &record.values[field]);
        if let Some(Value::Text(name)) = value
            && !buses.contains(name)
        {
            let help = match buses {
                [_] => format!("declare it, as in `<audio> {{ bus: {name}; }}`").into(),
                _ => suggestion(name, "buses", buses.iter().map(String::as_str)),
            };
            let message = format!("there is no bus `{name}`{what}");
            found.push(Diagnostic::new(Code::BadReference, record.span_of(field), message).help(help));
        }
    };
    let mut buses = vec![MASTER_BUS.to_owned()];
    for record in audio.statements.iter().filter(|statement| statement.name() == Bus::NAME) {
        // Only earlier buses count, so that none can lead back to itself.
        require(record, "output", &buses, " before this one");
        buses.extend(Some(record.read::<Bus>().name).filter(|name| name != MASTER_BUS));
    }
    let sounds = stage.entities.iter().flat_map(|entity| entity.all::<Sound>()).map(|(record, _)| record);
    audio.statements.iter().chain(sounds).for_each(|record| require(record, "bus", &buses, ""));
    let masters = audio.statements_of::<Bus>().filter(|bus| bus.read::<Bus>().name == MASTER_BUS);
    found.extend(masters.filter_map(|master| no_effect(master, "output", "`master` leads to the speakers")));
}
