//! Rules that span several fields, components or entities.

use crate::suggest::list;
use crate::{Code, Diagnostic, Entity, Record, Stage};
use bloss_bundle::components::{
    AlphaMode, Camera, Collider, ColliderKind, DirLight, Material, Model, PhysicsObject, Shape, Transform,
};
use bloss_bundle::configs::{Environment, Shadows};
use bloss_bundle::schema::Declared;

/// A component as its struct, unless an error has made its values unreliable.
fn sound<T: Declared>(entity: &Entity) -> Option<(&Record, T)> {
    entity.record::<T>().filter(|record| !record.has_errors).map(|record| (record, record.read()))
}

fn is_visible(entity: &Entity) -> bool {
    entity.record::<Model>().or(entity.record::<Shape>()).is_some()
}

fn no_effect(record: &Record, field: &str, reason: &str) -> Option<Diagnostic> {
    Some(Diagnostic::new(Code::NoEffect, record.origin(field)?, format!("`{field}` has no effect")).help(reason))
}

/// `is_complete` says that all of the entity's components are known.
pub(super) fn entity(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    companions(entity, is_complete, found);
    camera(entity, found);
    collider(entity, is_complete, found);
    if let Some((record, Transform { scale, .. })) = sound(entity)
        && scale.contains(&0.0)
        && is_visible(entity)
    {
        let flat = Diagnostic::new(Code::Suspicious, record.span_of("scale"), "a scale of zero flattens the entity");
        found.push(flat.help("the order is position, rotation, scale, and the natural scale is (1, 1, 1)"));
    }
    if let Some((record, Material { alpha_mode: Some(mode), .. })) = sound(entity) {
        found.extend(
            no_effect(record, "alpha", "an `opaque` material ignores it").filter(|_| mode == AlphaMode::Opaque),
        );
        found.extend(
            no_effect(record, "alpha_cutoff", "only a `mask` material uses it").filter(|_| mode != AlphaMode::Mask),
        );
    }
}

fn companions(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    let among = |names: &[String]| entity.components.iter().find(|other| names.iter().any(|name| name == other.name()));
    for record in &entity.components {
        let (name, needs) = (record.name(), &record.declaration.needs_one_of);
        if is_complete && !needs.is_empty() && among(needs).is_none() {
            let needs = list(needs.iter().map(String::as_str), "or");
            let missing = Diagnostic::new(
                Code::MissingCompanion,
                record.span,
                format!("`{name}` needs a {needs} on the same entity"),
            );
            found.push(missing.help(format!("add a {needs} to `[{}]`", entity.name)));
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
    let Some((record, Camera { near, far, look_at, .. })) = sound(entity) else { return };
    if near >= far {
        let span = record.origin("far").unwrap_or(record.span_of("near"));
        let message = format!("`far` ({far}) must be greater than `near` ({near})");
        found.push(Diagnostic::new(Code::OutOfRange, span, message).help("the camera draws what lies between them"));
    }
    let position_is_known = entity.record::<Transform>().is_none_or(|transform| !transform.has_errors);
    if position_is_known && look_at == Some(entity.get::<Transform>().unwrap_or_default().position) {
        let blind =
            Diagnostic::new(Code::Suspicious, record.span_of("look_at"), "the camera looks at its own position");
        found.push(blind.help("move it away with `transform: (0, 2, 8);`"));
    }
}

fn collider(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    let Some((record, Collider { kind, immovable, .. })) = sound(entity) else { return };
    let span = record.span_of("kind");
    if matches!(kind, ColliderKind::Convex | ColliderKind::Mesh) && is_complete && !is_visible(entity) {
        let message = format!("a {} `collider` needs a `model` or `shape` on the same entity", kind.word());
        found.push(
            Diagnostic::new(Code::MissingCompanion, span, message)
                .help("add one, or use a `box`, `sphere` or `capsule`"),
        );
    }
    let Some((body, PhysicsObject { velocity, force, .. })) = sound(entity) else { return };
    if immovable {
        let moving = [("velocity", velocity), ("force", force)].into_iter().filter(|(_, value)| *value != [0.0; 3]);
        found.extend(moving.filter_map(|(field, _)| no_effect(body, field, "the collider is `immovable`")));
    } else if kind == ColliderKind::Mesh {
        let hollow = Diagnostic::new(
            Code::Suspicious,
            span,
            "a moving `mesh` collider is hollow, and can sink through other meshes",
        );
        found.push(hollow.help("use `convex` for bodies that move"));
    }
}

pub(super) fn stage(stage: &Stage, found: &mut Vec<Diagnostic>) {
    let expects_camera = !stage.is_bare_model;
    let is_tested = |name: &str| {
        stage.tests.iter().flat_map(|test| &test.cameras).any(|used| used.position.is_none() && used.name == name)
    };
    let mut cameras = stage.entities.iter().filter_map(|entity| Some((&entity.name, entity.record::<Camera>()?)));
    if let Some((_, first)) = cameras.next() {
        found.extend(cameras.filter(|(name, _)| !is_tested(name)).map(|(_, camera)| {
            Diagnostic::new(Code::NoEffect, camera.span, "this camera never renders")
                .related(first.span, "this one does")
                .help("a stage is seen through its first camera")
        }));
    } else if let Some(visible) = stage.entities.iter().find(|entity| expects_camera && is_visible(entity)) {
        let message = format!("stage `{}` has no camera, so it is framed from the +Z side", stage.name);
        let help = "add `[camera] { transform: (0, 2, 8); camera: look_at = (0, 0, 0); }`";
        found.push(Diagnostic::new(Code::Suspicious, visible.span, message).help(help));
    }

    let casts = |(_, light): &(&Record, DirLight)| light.shadows && stage.config::<Shadows>().enabled;
    let mut suns = stage.entities.iter().filter_map(sound::<DirLight>).filter(casts);
    if let Some((first, _)) = suns.next() {
        found.extend(suns.map(|(sun, _)| {
            Diagnostic::new(Code::NoEffect, sun.span, "this light casts no shadows")
                .related(first.span, "this one does")
                .help("one `dir_light` casts shadows; give the others `shadows = false`")
        }));
    }

    if let Some(record) = stage.config_record::<Environment>().filter(|record| !record.has_errors && expects_camera) {
        let Environment { map, sky, .. } = record.read();
        if sky.is_none() {
            found.extend(
                ["haze", "ground"].iter().filter_map(|field| no_effect(record, field, "only `sky: daylight;` uses it")),
            );
            found.extend(
                no_effect(record, "rotation", "a flat colour is the same from every side").filter(|_| map.is_none()),
            );
        }
    }
}
