//! Rules for lights and render settings, whose effect depends on the rest of the stage.

use super::rules::{all_without_effect, no_effect};
use crate::{Diagnostic, Record, Stage};
use bloss_bundle::components::{DirLight, Material, PointLight, Shading, SpotLight, Terrain};
use bloss_bundle::configs::{AmbientOcclusion, Render, RenderPath};
use bloss_bundle::schema::Declared;

/// The terms of a light that only Blinn-Phong reads. Bloss1's files must write them all, and those at the
/// value that they usually have there need no warning.
const TERMS: [(&str, f32, &str); 5] = [
    ("ambient", 0.0, COLOR_ONLY),
    ("specular", 1.0, COLOR_ONLY),
    ("constant", 1.0, INVERSE_SQUARE),
    ("linear", 0.0001, INVERSE_SQUARE),
    ("quadratic", 0.000001, INVERSE_SQUARE),
];
const COLOR_ONLY: &str =
    "physically based shading uses `color` alone; `<render> { shading: blinn_phong; }` uses this too";
const INVERSE_SQUARE: &str =
    "light falls off with the square of the distance, except with `<render> { shading: blinn_phong; }`";

pub(super) fn check(stage: &Stage, found: &mut Vec<Diagnostic>) {
    let records = || stage.entities.iter().flat_map(|entity| &entity.components);
    let is_blinn_phong = |record: &Record| match record.name() {
        Material::NAME => {
            record.origin("shading").is_some() && record.read::<Material>().shading == Some(Shading::BlinnPhong)
        }
        Terrain::NAME => record.read::<Terrain>().shading == Some(Shading::BlinnPhong),
        _ => false,
    };
    let mut lights = records()
        .filter(|record| [DirLight::NAME, PointLight::NAME, SpotLight::NAME].contains(&record.name()))
        .peekable();
    if lights.peek().is_some()
        && stage.config::<Render>().shading != Shading::BlinnPhong
        && !records().any(is_blinn_phong)
    {
        found.extend(lights.flat_map(idle_terms));
    }
    if let Some(record) = stage.config_record::<Render>()
        && let Render { path: RenderPath::Deferred, msaa, .. } = record.read()
    {
        found.extend(
            no_effect(record, "msaa", "the deferred path has one sample per pixel; smooth it with `fxaa_pass`")
                .filter(|_| msaa),
        );
        found.extend(no_effect(record, "depth_prepass", "the deferred path lights each pixel once anyway"));
    }
    if let Some(record) = stage
        .config_record::<AmbientOcclusion>()
        .filter(|record| record.read::<AmbientOcclusion>().enabled == Some(false))
    {
        // Another file may switch off what this one sets.
        let is_beside =
            |field: &&str| record.origin(field).map(|span| span.file) == record.origin("enabled").map(|span| span.file);
        let fields: Vec<&str> = ["radius", "strength"].into_iter().filter(is_beside).collect();
        all_without_effect(record, &fields, "`enabled` is false", found);
    }
}

fn idle_terms(light: &Record) -> impl Iterator<Item = Diagnostic> {
    TERMS.iter().filter_map(|&(field, usual, reason)| {
        let mut numbers = light.values[light.declaration.field_index(field)?].numbers();
        numbers.any(|number| number as f32 != usual).then(|| no_effect(light, field, reason))?
    })
}
