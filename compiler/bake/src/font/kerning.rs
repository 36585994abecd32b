//! Finds kerning by shaping pairs, which reads both the old `kern` table and OpenType's rules.

use bloss_bundle::font::Kerning;
use rayon::prelude::*;
use std::collections::BTreeSet;
use swash::FontRef;
use swash::shape::ShapeContext;
use swash::text::{Codepoint, Script};

/// Every pair of this many characters is tried. Of any others, only the pairs in the text are.
const FULLY_KERNED: usize = 200;
/// These would replace the glyphs that the atlas has.
const SUBSTITUTIONS: [(&str, u16); 5] = [("liga", 0), ("clig", 0), ("calt", 0), ("rlig", 0), ("ccmp", 0)];

pub fn table(font: FontRef, characters: &BTreeSet<char>, in_text: &BTreeSet<[char; 2]>) -> Vec<Kerning> {
    let first = || characters.iter().copied().take(FULLY_KERNED);
    let mut pairs = in_text.clone();
    pairs.extend(first().flat_map(|left| first().map(move |right| [left, right])));
    let pairs: Vec<[char; 2]> = pairs.into_iter().collect();
    let shifts = pairs.par_iter().map_init(ShapeContext::new, |context, &pair| {
        let shift = shift(font, pair, context).filter(|&shift| shift != 0.0)?;
        Some(Kerning { pair: pair.map(u32::from), shift })
    });
    shifts.flatten().collect()
}

/// How far the second character moves, in ems.
fn shift(font: FontRef, pair: [char; 2], context: &mut ShapeContext) -> Option<f32> {
    let script =
        pair.iter().map(|each| each.script()).find(|script| !matches!(script, Script::Common | Script::Inherited));
    let mut shaper = context.builder(font).script(script.unwrap_or(Script::Latin)).features(SUBSTITUTIONS).build();
    shaper.add_str(&String::from_iter(pair));
    let mut glyphs = Vec::new();
    shaper.shape_with(|cluster| glyphs.extend_from_slice(cluster.glyphs));
    let ([left, right], metrics) = (<[_; 2]>::try_from(glyphs).ok()?, font.glyph_metrics(&[]));
    let units = left.advance + right.x - left.x - metrics.advance_width(left.id);
    ([left.id, right.id] == pair.map(|each| font.charmap().map(each)))
        .then(|| units / f32::from(metrics.units_per_em()))
}
