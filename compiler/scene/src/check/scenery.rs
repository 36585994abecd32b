//! Rules for terrain, water and sprites.

use super::rules::{all_without_effect, no_effect, reliable};
use crate::{Code, Diagnostic, Entity, Record};
use bloss_bundle::components::{Sprite, SpriteKind, Terrain, TerrainLayer, Water};
use bloss_bundle::terrain::MOST_LAYERS;

/// Whether it has water or a sprite that only a camera can show.
pub(super) fn is_in_world(entity: &Entity) -> bool {
    entity.record::<Water>().is_some()
        || entity.get::<Sprite>().is_some_and(|sprite| sprite.kind != SpriteKind::Overlay)
}

pub(super) fn check(entity: &Entity, found: &mut Vec<Diagnostic>) {
    if let Some((record, Terrain { heights: Some(_), .. })) = reliable(entity) {
        all_without_effect(
            record,
            &["seed", "noise", "hill_size", "octaves", "gain"],
            "the heights come from the image",
            found,
        );
    }
    for (index, (record, layer)) in entity.all::<TerrainLayer>().enumerate() {
        check_layer(index, record, &layer, found);
    }
    if let Some((record, Water { wave_height: 0.0, .. })) = reliable(entity) {
        all_without_effect(record, &["wave_speed", "wave_heading", "refraction"], "the water is still", found);
    }
    if let Some((record, sprite)) = reliable(entity) {
        check_sprite(record, &sprite, found);
    }
}

fn check_layer(index: usize, record: &Record, layer: &TerrainLayer, found: &mut Vec<Diagnostic>) {
    if index == MOST_LAYERS {
        let message = format!("a terrain can have {MOST_LAYERS} layers");
        found
            .push(Diagnostic::new(Code::OutOfRange, record.span, message).help("leave this one out, and any after it"));
    }
    if layer.color_map.is_none() && layer.normal_map.is_none() {
        found.extend(no_effect(record, "tile", "it needs a map"));
    }
    let limits = [
        (["above", "below"], [layer.above, layer.below], "height_blend"),
        (["steeper", "flatter"], [layer.steeper, layer.flatter], "slope_blend"),
    ];
    for ([low, high], values, blend) in limits {
        match values {
            _ if index == 0 => {
                all_without_effect(record, &[low, high, blend], "the first layer covers all of the terrain", found)
            }
            [None, None] => found.extend(no_effect(record, blend, &format!("it needs `{low}` or `{high}`"))),
            [Some(least), Some(most)] if least >= most => {
                let empty = Diagnostic::new(
                    Code::OutOfRange,
                    record.span_of(low),
                    format!("`{low}` must be less than `{high}`"),
                );
                found.push(empty.help("the layer lies between them"));
            }
            _ => {}
        }
    }
    if index > 0 && limits.iter().all(|(_, values, _)| *values == [None, None]) {
        let covering = Diagnostic::new(Code::Suspicious, record.span, "this layer hides all those before it");
        found.push(covering.help("limit it with `above`, `below`, `steeper` or `flatter`"));
    }
}

fn check_sprite(record: &Record, sprite: &Sprite, found: &mut Vec<Diagnostic>) {
    let count = sprite.columns * sprite.rows;
    if let Some(frame) = sprite.frames.iter().find(|&&frame| frame >= count) {
        let message = format!("a sheet of {} × {} has no frame {frame}", sprite.columns, sprite.rows);
        found.push(
            Diagnostic::new(Code::OutOfRange, record.span_of("frames"), message)
                .help("frames count from 0; check `columns` and `rows`"),
        );
    }
    if count == 1 {
        all_without_effect(
            record,
            &["fps", "looping", "start"],
            "the sheet has one frame; give it `columns` or `rows`",
            found,
        );
    }
    if sprite.kind != SpriteKind::Overlay {
        found.extend(no_effect(record, "anchor", "add `kind = overlay`, or move it with `pivot`"));
    }
}
