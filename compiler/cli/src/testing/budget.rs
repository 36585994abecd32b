//! Holds a bundle to a test's `budget`.

use crate::facts::assets::surface_textures;
use bloss_bundle::Bundle;
use bloss_scene::testing::Budget;
use bloss_scene::{Record, Span};

/// Each limit that is passed: where it is written, and by how much.
pub fn excesses(record: &Record, bundle: &Bundle) -> Vec<(Span, String)> {
    let (budget, manifest): (Budget, _) = (record.read(), bundle.manifest());
    let mut found = Vec::new();
    let mut over = |field: &str, message: String| found.push((record.span_of(field), message));
    // A limit is a float, so 0.3 must not be taken for a hair more or less.
    let is_over = |bytes: usize, megabytes: &f32| (bytes as f64 / 1e6) as f32 > *megabytes;

    let bytes = bundle.bytes().len();
    if let Some(limit) = budget.megabytes.filter(|limit| is_over(bytes, limit)) {
        over("megabytes", format!("the bundle is {:.3} MB, over its budget of {limit} MB", bytes as f64 / 1e6));
    }
    let triangles: u64 = manifest.models.iter().map(|model| model.triangles).sum();
    if let Some(limit) = budget.triangles.filter(|&limit| triangles > limit.into()) {
        let largest = manifest.models.iter().max_by_key(|model| model.triangles).filter(|_| manifest.models.len() > 1);
        let largest = largest.map(|model| format!("; `{}` has {}", model.source, model.triangles)).unwrap_or_default();
        over("triangles", format!("there are {triangles} triangles, over the budget of {limit}{largest}"));
    }
    for texture in surface_textures(bundle) {
        let (width, height) = (texture.layout.width, texture.layout.height);
        if let Some(limit) = budget.texture_size.filter(|&limit| width.max(height) > limit) {
            over(
                "texture_size",
                format!("texture `{}` is {width}×{height}, over the budget of {limit}", texture.source),
            );
        }
    }
    let bytes = surface_textures(bundle).map(|texture| texture.layout.byte_length()).sum();
    if let Some(limit) = budget.texture_megabytes.filter(|limit| is_over(bytes, limit)) {
        over(
            "texture_megabytes",
            format!("the textures are {:.3} MB, over their budget of {limit} MB", bytes as f64 / 1e6),
        );
    }
    found
}
