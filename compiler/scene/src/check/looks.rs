//! Rules for materials, and for the cameras of models.

use super::rules::no_effect;
use crate::{Code, Diagnostic, Entity, Record, Stage};
use bloss_bundle::components::{AlphaMode, Camera, Material, Model};

/// Fields that fill the same part of a material.
const RIVALS: [[&str; 2]; 5] = [
    ["roughness", "shininess"],
    ["unlit", "shading"],
    ["roughness_metallic_map", "roughness_map"],
    ["roughness_metallic_map", "metallic_map"],
    ["normal_map", "height_map"],
];

pub(super) fn check_materials(entity: &Entity, found: &mut Vec<Diagnostic>) {
    for (record, Material { alpha_mode, .. }) in entity.all() {
        if alpha_mode == Some(AlphaMode::Opaque) {
            found.extend(
                ["alpha", "alpha_map"]
                    .iter()
                    .filter_map(|field| no_effect(record, field, "an `opaque` material ignores it")),
            );
        }
        if alpha_mode.is_some_and(|mode| mode != AlphaMode::Mask) {
            found.extend(no_effect(record, "alpha_cutoff", "only a `mask` material uses it"));
        }
        found.extend(RIVALS.iter().filter_map(|[first, second]| {
            let conflict = Diagnostic::new(
                Code::Conflict,
                record.origin(second)?,
                format!("`{first}` and `{second}` are both set"),
            );
            Some(conflict.related(record.origin(first)?, format!("`{first}` is set here")).help("keep one of them"))
        }));
    }
}

/// Returns whether a `model` asks for one of its cameras.
pub(super) fn check_model_cameras(stage: &Stage, found: &mut Vec<Diagnostic>) -> bool {
    let asked: Vec<_> = stage.entities.iter().filter_map(|entity| entity.record::<Model>()?.origin("camera")).collect();
    let component = stage.entities.iter().find_map(Entity::record::<Camera>).map(|camera: &Record| camera.span);
    let Some(used) = component.or(asked.first().copied()) else { return false };
    found.extend(asked.iter().filter(|&&span| span != used).map(|&span| {
        Diagnostic::new(Code::NoEffect, span, "this camera never renders")
            .related(used, "this one does")
            .help("a stage is seen through its first `camera` component, or else the first camera of a model")
    }));
    !asked.is_empty()
}
