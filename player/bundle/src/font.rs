//! Baked fonts. A font's section holds its glyphs and then its kerning pairs, each sorted.

use bytemuck::{Pod, Zeroable, pod_collect_to_vec};
use serde::{Deserialize, Serialize};

/// The glyph that stands in for characters that a font lacks.
pub const MISSING: char = '\0';

/// Lengths are in ems.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Font {
    pub source: String,
    /// The atlas: 0.5 on a glyph's outline, and more inside it.
    pub texture: u32,
    pub metrics: Metrics,
    pub section: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Metrics {
    pub glyph_count: u32,
    pub texels_per_em: f32,
    /// The distance over which the atlas goes from 0 to 1.
    pub distance_range: f32,
    /// From the baseline to the top of a capital.
    pub cap_height: f32,
    /// From one baseline to the next.
    pub line_height: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Glyph {
    pub character: u32,
    pub advance: f32,
    /// Right and up from the pen to the top left corner of its patch.
    pub corner: [f32; 2],
    /// Its patch of the atlas, in texels: left, top, width and height.
    pub patch: [u16; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Kerning {
    pub pair: [u32; 2],
    pub shift: f32,
}

pub struct Glyphs {
    glyphs: Vec<Glyph>,
    kerning: Vec<Kerning>,
}

impl Glyphs {
    /// `None` if the section is malformed.
    pub fn read(metrics: &Metrics, section: &[u8]) -> Option<Self> {
        let (glyphs, kerning) = section.split_at_checked(metrics.glyph_count as usize * size_of::<Glyph>())?;
        let is_whole = kerning.len().is_multiple_of(size_of::<Kerning>());
        is_whole.then(|| Self { glyphs: pod_collect_to_vec(glyphs), kerning: pod_collect_to_vec(kerning) })
    }

    pub fn get(&self, character: char) -> Option<&Glyph> {
        let find = |character: char| self.glyphs.binary_search_by_key(&character.into(), |glyph| glyph.character).ok();
        find(character).or_else(|| find(MISSING)).map(|index| &self.glyphs[index])
    }

    pub fn kerning(&self, left: char, right: char) -> f32 {
        let found = self.kerning.binary_search_by_key(&[left.into(), right.into()], |each| each.pair);
        found.map_or(0.0, |index| self.kerning[index].shift)
    }
}
