//! Signed distance fields of glyphs (Green 2007), packed in rows.

use crate::texture::BakedTexture;
use bloss_bundle::texture::{MAX_TEXTURE_SIDE, TextureFormat, TextureLayout};
use sdf_glyph_renderer::BitmapGlyph;
use swash::scale::{Render, ScaleContext, Source};
use swash::{FontRef, GlyphId};

pub const TEXELS_PER_EM: f32 = 64.0;
/// How far the field reaches on each side of the outline, in texels.
const REACH: usize = 6;
pub const DISTANCE_RANGE: f32 = 2.0 * REACH as f32 / TEXELS_PER_EM;
/// Distances are measured on a picture that is this much finer.
const FINENESS: usize = 4;
/// No real glyph is larger, in ems, and a damaged one could fill the memory.
const LARGEST_GLYPH: f32 = 8.0;

#[derive(Default)]
pub struct Field {
    width: usize,
    height: usize,
    texels: Vec<u8>,
    /// From the pen to its top left corner, in ems.
    pub corner: [f32; 2],
}

impl Field {
    /// Empty for a glyph with no ink.
    pub fn of(font: FontRef, glyph: GlyphId, context: &mut ScaleContext) -> Self {
        Self::of_ink(font, glyph, context).unwrap_or_default()
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    fn of_ink(font: FontRef, glyph: GlyphId, context: &mut ScaleContext) -> Option<Self> {
        let em = TEXELS_PER_EM * FINENESS as f32;
        let mut scaler = context.builder(font).size(em).build();
        let bounds = scaler.scale_outline(glyph)?.bounds();
        let is_sane =
            [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].iter().all(|part| part.abs() < LARGEST_GLYPH * em);
        let image = is_sane.then(|| Render::new(&[Source::Outline]).render(&mut scaler, glyph))??;
        let (place, margin) = (image.placement, REACH * FINENESS);
        image.data.iter().find(|&&coverage| coverage > 0)?;
        let bitmap =
            BitmapGlyph::from_unbuffered(&image.data, place.width as usize, place.height as usize, margin).ok()?;
        let (outside, stride) = (bitmap.render_sdf(margin), place.width as usize + 2 * margin);

        let (width, height) = (stride / FINENESS, outside.len() / stride / FINENESS);
        let texel = |at: usize| {
            let first = (at / width * stride + at % width) * FINENESS;
            let sum: f64 = (0..FINENESS).flat_map(|row| &outside[first + row * stride..][..FINENESS]).sum();
            ((0.5 - 0.5 * sum / (FINENESS * FINENESS) as f64) * 255.0).round() as u8
        };
        let corner = [place.left - margin as i32, place.top + margin as i32].map(|pixels| pixels as f32 / em);
        Some(Self { width, height, texels: (0..width * height).map(texel).collect(), corner })
    }
}

/// The atlas, and each field's left, top, width and height in it. `None` if they do not fit.
pub fn pack(fields: &[Field]) -> Option<(BakedTexture, Vec<[u16; 4]>)> {
    let area: usize = fields.iter().map(Field::area).sum();
    let widest = fields.iter().map(|field| field.width).fold(area.isqrt(), usize::max);
    let width = widest.next_power_of_two().min(MAX_TEXTURE_SIDE as usize);
    let mut order: Vec<usize> = (0..fields.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(fields[index].height));

    let (mut patches, mut bytes) = (vec![[0; 4]; fields.len()], vec![0; width]);
    let (mut left, mut top) = (0, 0);
    for index in order {
        let field = &fields[index];
        if left + field.width > width {
            (left, top) = (0, bytes.len() / width);
        }
        bytes.resize(bytes.len().max((top + field.height) * width), 0);
        for (row, texels) in field.texels.chunks(field.width.max(1)).enumerate() {
            bytes[(top + row) * width + left..][..field.width].copy_from_slice(texels);
        }
        patches[index] = [left, top, field.width, field.height].map(|texels| texels as u16);
        left += field.width;
    }
    let height = Some((bytes.len() / width) as u32).filter(|&height| height <= MAX_TEXTURE_SIDE)?;
    let layout = TextureLayout { format: TextureFormat::R8, width: width as u32, height, faces: 1, mips: 1 };
    Some((BakedTexture { layout, bytes }, patches))
}
