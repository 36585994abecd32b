//! Rules for lights and render settings, whose effect depends on the rest of the stage.

use super::rules::{all_without_effect, no_effect};
use crate::{Diagnostic, Record, Stage};
use bloss_bundle::components::{DirLight, Material, Model, PointLight, Shading, SpotLight, Terrain};
use bloss_bundle::configs::{AmbientOcclusion, Environment, GlobalIllumination, Render, RenderPath};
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

/// With baked light, a lamp that shone through walls would undo it, so lamps cast shadows unless told not to.
pub(super) fn settle_shadows(stage: &mut Stage) {
    let placed = if stage.config::<GlobalIllumination>().enabled { stage.placed_count } else { 0 };
    for record in stage.entities[..placed].iter_mut().flat_map(|entity| &mut entity.components) {
        let field = match record.name() {
            PointLight::NAME => "shadows",
            Model::NAME => "light_shadows",
            _ => continue,
        };
        if record.origin(field).is_none() {
            record.set(field, &true);
        }
    }
}

/// Warns of those of the fields that are written in the file that switches their config off. Another file may
/// switch off what this one sets.
fn switched_off(record: &Record, fields: [&str; 2], reason: &str, found: &mut Vec<Diagnostic>) {
    let file = |field| record.origin(field).map(|span| span.file);
    let fields: Vec<&str> =
        fields.into_iter().filter(|field| file("enabled").is_none_or(|off| Some(off) == file(field))).collect();
    all_without_effect(record, &fields, reason, found);
}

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
        switched_off(record, ["radius", "strength"], "`enabled` is false", found);
    }
    if let Some(record) =
        stage.config_record::<GlobalIllumination>().filter(|record| !record.read::<GlobalIllumination>().enabled)
    {
        switched_off(record, ["spacing", "probes"], "nothing is baked without `enabled: true`", found);
    }
    if let Some(record) = stage.config_record::<Environment>()
        && let Environment { map: None, sky: None, lift_sun: Some(true), .. } = record.read()
    {
        found.extend(no_effect(record, "lift_sun", "only a `map` or a `sky` can have a sun"));
    }
}

fn idle_terms(light: &Record) -> impl Iterator<Item = Diagnostic> {
    TERMS.iter().filter_map(|&(field, usual, reason)| {
        let mut numbers = light.values[light.declaration.field_index(field)?].numbers();
        numbers.any(|number| number as f32 != usual).then(|| no_effect(light, field, reason))?
    })
}
