//! Bakes the glyphs that a bundle's text needs into one distance-field atlas for each font.

mod atlas;
mod kerning;

use crate::blob::Digest;
use crate::cache::Key;
use crate::jobs::{Bulky, Step};
use crate::texture::BakedTexture;
use bloss_bundle::font::{Glyph, MISSING, Metrics};
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_scene::{Code, Problem};
use bytemuck::cast_slice;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use swash::FontRef;
use swash::scale::ScaleContext;
use swash::text::{Codepoint, Script};

pub const BUILT_IN_NAME: &str = "DejaVu Sans";
/// How many characters a warning lists.
const MOST_NAMED: usize = 8;

pub fn built_in() -> Vec<u8> {
    dejavu::sans::regular().to_vec()
}

pub struct FontStep {
    file: Arc<Vec<u8>>,
    /// Only those that the font has.
    characters: BTreeSet<char>,
    /// The neighbours in the text so far.
    pairs: BTreeSet<[char; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct BakedFont {
    pub metrics: Metrics,
    pub atlas: BakedTexture,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Bulky for BakedFont {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.atlas.bytes, &mut self.bytes]
    }
}

fn parse(file: &[u8]) -> Result<FontRef<'_>, Problem> {
    let has_outlines = |font: &FontRef| {
        font.metrics(&[]).units_per_em > 0 && ScaleContext::new().builder(*font).build().has_outlines()
    };
    FontRef::from_index(file, 0).filter(has_outlines).ok_or_else(|| {
        let help = "use a whole `.ttf`, `.otf` or `.ttc` file; convert a web font to one first";
        Problem::new(Code::UnsupportedAsset, "it is not an outline font that bloss reads", help)
    })
}

fn is_shaped(character: char) -> bool {
    let script = character.script();
    script.is_joined() || script.is_complex() || matches!(script, Script::Hebrew | Script::Thaana)
}

impl FontStep {
    /// Printable ASCII is always there, so that text can change at run time.
    pub fn new(file: Vec<u8>) -> Result<Self, Problem> {
        let characters = parse(&file)?.charmap();
        let characters = (' '..='~').filter(|&each| characters.map(each) != 0).collect();
        Ok(Self { file: Arc::new(file), characters, pairs: BTreeSet::new() })
    }

    /// Adds what `text` needs, and warns of what will not look right.
    pub fn include(&mut self, text: &str) -> Vec<Problem> {
        let Ok(map) = parse(&self.file).map(|font| font.charmap()) else { return Vec::new() };
        let letters: Vec<char> = text.chars().filter(|&each| each != '\n').collect();
        let (present, missing): (BTreeSet<char>, BTreeSet<char>) =
            letters.iter().partition(|&&each| map.map(each) != 0);
        self.pairs.extend(letters.array_windows().filter(|pair| pair.iter().all(|each| present.contains(each))));
        let mut warnings = Vec::new();
        if !missing.is_empty() {
            let named = missing
                .iter()
                .take(MOST_NAMED)
                .map(|&each| format!("`{}` (U+{:04X})", each.escape_debug(), u32::from(each)));
            let more = (missing.len() > MOST_NAMED).then(|| format!("{} more", missing.len() - MOST_NAMED));
            let message = format!("the font has no glyph for {}", named.chain(more).collect::<Vec<_>>().join(", "));
            warnings.push(Problem::new(
                Code::AssetChanged,
                message,
                "its mark for a missing glyph is drawn; choose another font",
            ));
        }
        if let Some(shaped) = present.iter().find(|&&each| is_shaped(each)) {
            let message = format!("{} letters are drawn one by one, from left to right", shaped.script().name());
            warnings.push(Problem::new(Code::AssetChanged, message, "bloss does not join or reorder letters"));
        }
        self.characters.extend(present);
        warnings
    }
}

impl Step for FontStep {
    type Output = BakedFont;

    fn key(&self) -> Key {
        Key::new("font 1", &(&self.characters, &self.pairs), [Digest::of(&self.file)])
    }

    fn run(&self) -> Result<BakedFont, Problem> {
        let font = parse(&self.file)?;
        let characters: Vec<char> = BTreeSet::from([MISSING]).union(&self.characters).copied().collect();
        let id_of = |character: char| if character == MISSING { 0 } else { font.charmap().map(character) };
        let too_many = || {
            let message = format!("{} of its glyphs do not fit in one texture", characters.len());
            Problem::new(Code::TooLarge, message, "split the text over copies of the font, under other names")
        };
        // No more are drawn once they cannot fit.
        let area = AtomicUsize::new(0);
        let fields = characters.par_iter().map_init(ScaleContext::new, |context, &each| {
            let field = atlas::Field::of(font, id_of(each), context);
            let before = area.fetch_add(field.area(), Ordering::Relaxed);
            (before + field.area() <= (MAX_TEXTURE_SIDE as usize).pow(2)).then_some(field)
        });
        let fields = fields.collect::<Option<Vec<_>>>().ok_or_else(too_many)?;
        let (texture, patches) = atlas::pack(&fields).ok_or_else(too_many)?;
        let advances = font.glyph_metrics(&[]).scale(1.0);
        let glyph = |((&character, field), patch): ((&char, &atlas::Field), [u16; 4])| Glyph {
            character: character.into(),
            advance: advances.advance_width(id_of(character)),
            corner: field.corner,
            patch,
        };
        let glyphs: Vec<Glyph> = characters.iter().zip(&fields).zip(patches).map(glyph).collect();

        let declared = font.metrics(&[]).scale(1.0);
        let capital = ScaleContext::new().builder(font).size(1000.0).build().scale_outline(font.charmap().map('H'));
        let cap_height = capital.map(|outline| outline.bounds().max.y / 1000.0).filter(|&height| height > 0.0);
        let metrics = Metrics {
            glyph_count: glyphs.len() as u32,
            texels_per_em: atlas::TEXELS_PER_EM,
            distance_range: atlas::DISTANCE_RANGE,
            cap_height: cap_height.unwrap_or(declared.ascent),
            line_height: (declared.ascent + declared.descent + declared.leading).max(1.0),
        };
        let kerning = kerning::table(font, &self.characters, &self.pairs);
        Ok(BakedFont { metrics, atlas: texture, bytes: [cast_slice::<_, u8>(&glyphs), cast_slice(&kerning)].concat() })
    }
}
