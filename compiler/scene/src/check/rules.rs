//! Rules that span several fields, components or entities.

use super::{behaviour, bodies, effects, gameplay, lighting, looks, scenery};
use crate::suggest::list;
use crate::{Code, Diagnostic, Entity, Help, Record, Stage};
use bloss_bundle::components::{
    Camera, Character, Collider, DirLight, Model, PhysicsObject, Projection, Script, Shape, StateMachine, Terrain,
    Transform,
};
use bloss_bundle::configs::{Environment, Shadows, SkyKind};
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::MAX_CASCADES;

/// A component as its struct, unless an error has made its values unreliable.
pub(super) fn reliable<T: Declared>(entity: &Entity) -> Option<(&Record, T)> {
    entity.all().next()
}

/// Whether it draws a mesh.
pub(super) fn is_visible(entity: &Entity) -> bool {
    entity.components.iter().any(|record| [Model::NAME, Shape::NAME, Terrain::NAME].contains(&record.name()))
}

pub(super) fn no_effect(record: &Record, field: &str, reason: &str) -> Option<Diagnostic> {
    Some(Diagnostic::new(Code::NoEffect, record.origin(field)?, format!("`{field}` has no effect")).help(reason))
}

/// Warns of each of the fields that is written.
pub(super) fn all_without_effect(record: &Record, fields: &[&str], reason: &str, found: &mut Vec<Diagnostic>) {
    found.extend(fields.iter().filter_map(|field| no_effect(record, field, reason)));
}

/// `is_complete` says that all of the entity's components are known, and `has_parts` that its children have colliders.
pub(super) fn entity(entity: &Entity, is_complete: bool, has_parts: bool, found: &mut Vec<Diagnostic>) {
    companions(entity, is_complete, has_parts, found);
    camera(entity, found);
    bodies::check(entity, is_complete, found);
    behaviour::check(entity, is_complete, found);
    effects::check(entity, found);
    gameplay::check(entity, is_complete, found);
    looks::check_materials(entity, found);
    scenery::check(entity, found);
    if let Some((record, Transform { scale, .. })) = reliable(entity)
        && scale.contains(&0.0)
        && is_visible(entity)
    {
        let flat = Diagnostic::new(Code::Suspicious, record.span_of("scale"), "a scale of zero flattens the entity");
        found.push(flat.help("the order is position, rotation, scale, and the natural scale is (1, 1, 1)"));
    }
}

fn companions(entity: &Entity, is_complete: bool, has_parts: bool, found: &mut Vec<Diagnostic>) {
    let among = |names: &[String]| entity.components.iter().find(|other| names.iter().any(|name| name == other.name()));
    for record in &entity.components {
        let (name, needs) = (record.name(), &record.declaration.needs_one_of);
        let is_made_of_parts = has_parts && name == PhysicsObject::NAME;
        if is_complete && !needs.is_empty() && among(needs).is_none() && !is_made_of_parts {
            // One that needs nothing else can be added as it stands.
            let addition = match needs[0].as_str() {
                Collider::NAME if name == Character::NAME => Some("collider: capsule;"),
                Collider::NAME => Some("collider: box;"),
                Character::NAME => Some("character: ;"),
                Camera::NAME => Some("camera: ;"),
                StateMachine::NAME => Some("state_machine: ;"),
                _ => None,
            };
            let needs = list(needs.iter().map(String::as_str), "or");
            let missing = Diagnostic::new(
                Code::MissingCompanion,
                record.span,
                format!("`{name}` needs a {needs} on the same entity"),
            );
            let help = format!("add a {needs} to `[{}]`", entity.name);
            found.push(
                missing.help(addition.map_or(help.clone().into(), |addition| Help::correcting("", addition, help))),
            );
        }
        if let Some(other) = among(&record.declaration.conflicts_with) {
            let message = format!("an entity cannot have both `{name}` and `{}`", other.name());
            let conflict =
                Diagnostic::new(Code::Conflict, record.span, message).related(other.span, "the other is here");
            found.push(conflict.help("move one of them to an entity of its own"));
        }
    }
}

fn camera(entity: &Entity, found: &mut Vec<Diagnostic>) {
    let Some((record, Camera { near, far, look_at, target, projection, .. })) = reliable(entity) else { return };
    if projection == Projection::Perspective {
        found.extend(no_effect(record, "height", "add `projection = orthographic`"));
    }
    if near >= far {
        let span = record.origin("far").unwrap_or(record.span_of("near"));
        let message = format!("`far` ({far}) must be greater than `near` ({near})");
        found.push(Diagnostic::new(Code::OutOfRange, span, message).help("the camera draws what lies between them"));
    }
    if target.is_some() {
        return found.extend(no_effect(record, "look_at", "the camera faces its `target`"));
    }
    let position_is_known = entity.record::<Transform>().is_none_or(|transform| !transform.has_errors);
    if position_is_known && look_at == Some(entity.get::<Transform>().unwrap_or_default().position) {
        let blind =
            Diagnostic::new(Code::Suspicious, record.span_of("look_at"), "the camera looks at its own position");
        found.push(blind.help("move it away with `transform: (0, 2, 8);`"));
    }
}

pub(super) fn stage(stage: &Stage, found: &mut Vec<Diagnostic>) {
    behaviour::check_parameters(stage, found);
    effects::check_buses(stage, found);
    gameplay::check_stage(stage, found);
    shadow_splits(stage, found);
    lighting::check(stage, found);
    let has_model_camera = looks::check_model_cameras(stage, found);
    let expects_camera = !stage.is_bare_model;
    let is_tested = |name: &str| {
        stage.tests.iter().flat_map(|test| &test.cameras).any(|used| used.position.is_none() && used.name == name)
    };
    // A script can choose another camera, or hide a sun.
    let has_scripts = stage.uses::<Script>();
    let mut cameras = stage.placed().iter().filter_map(|entity| Some((&entity.name, entity.record::<Camera>()?)));
    if let Some((_, first)) = cameras.next() {
        found.extend(cameras.filter(|(name, _)| !has_scripts && !is_tested(name)).map(|(_, camera)| {
            Diagnostic::new(Code::NoEffect, camera.span, "this camera never renders")
                .related(first.span, "this one does")
                .help("a stage is seen through its first camera")
        }));
    } else if expects_camera
        && !has_model_camera
        && !stage.uses::<Camera>()
        && let Some(visible) = stage.placed().iter().find(|entity| is_visible(entity) || scenery::is_in_world(entity))
    {
        let message = format!("stage `{}` has no camera, so it is framed from the +Z side", stage.name);
        let help = "add `[camera] { transform: (0, 2, 8); camera: look_at = (0, 0, 0); }`";
        found.push(Diagnostic::new(Code::Suspicious, visible.span, message).help(help));
    }

    let casts = |(_, light): &(&Record, DirLight)| light.shadows && stage.config::<Shadows>().enabled;
    let mut suns = stage.placed().iter().filter(|_| !has_scripts).filter_map(reliable::<DirLight>).filter(casts);
    if let Some((first, _)) = suns.next() {
        found.extend(suns.map(|(sun, _)| {
            Diagnostic::new(Code::NoEffect, sun.span, "this light casts no shadows")
                .related(first.span, "this one does")
                .help("one `dir_light` casts shadows; give the others `shadows = false`")
        }));
    }

    if let Some(record) = stage.config_record::<Environment>().filter(|record| !record.has_errors && expects_camera) {
        let Environment { map, sky, .. } = record.read();
        if sky != Some(SkyKind::Daylight) {
            found.extend(
                ["haze", "ground"].iter().filter_map(|field| no_effect(record, field, "only `sky: daylight;` uses it")),
            );
            found.extend(
                no_effect(record, "rotation", "a flat colour is the same from every side")
                    .filter(|_| map.is_none() && sky.is_none()),
            );
        }
    }
}

fn shadow_splits(stage: &Stage, found: &mut Vec<Diagnostic>) {
    let Some(record) = stage.config_record::<Shadows>() else { return };
    let Shadows { splits, .. } = record.read();
    if splits.len() >= MAX_CASCADES || !splits.is_sorted_by(|a, b| a < b) {
        let message = format!("`splits` takes up to {} numbers, each above the last", MAX_CASCADES - 1);
        let wrong = Diagnostic::new(Code::OutOfRange, record.span_of("splits"), message);
        found.push(wrong.help("write it as in `splits: 0.05, 0.2, 0.5;`"));
    }
}
