//! Lays text out as glyphs in the picture.

use crate::assets::Font;
use crate::frame::Label;
use crate::targets::size_of_view;
use bloss_bundle::components::Align;
use bloss_bundle::configs::Canvas;
use bloss_bundle::font::Glyph;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// `Glyph` in text.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GlyphInstance {
    edges: [[f32; 2]; 2],
    uvs: [[f32; 2]; 2],
    color: [f32; 4],
    range: f32,
    level: f32,
}

/// Fonts draw it as a hyphen, but it should show only where a word is broken.
const SOFT_HYPHEN: char = '\u{AD}';

/// Measures in ems.
struct Pen<'a> {
    font: &'a Font,
    kerns: bool,
}

impl Pen<'_> {
    /// Each glyph of a line, with how far along it stands.
    fn glyphs(&self, line: &str) -> impl Iterator<Item = (f32, &Glyph)> {
        let (mut along, mut previous) = (0.0, None);
        line.chars().filter(|&character| character != SOFT_HYPHEN).filter_map(move |character| {
            let glyph = self.font.glyphs.get(character)?;
            let left = previous.replace(character).filter(|_| self.kerns);
            let start = along + left.map_or(0.0, |left| self.font.glyphs.kerning(left, character));
            along = start + glyph.advance;
            Some((start, glyph))
        })
    }

    fn width(&self, line: &str) -> f32 {
        self.glyphs(line).last().map_or(0.0, |(start, glyph)| start + glyph.advance)
    }

    /// Breaks at spaces. A word that is too wide has a line to itself.
    fn wrap<'t>(&self, paragraph: &'t str, widest: f32) -> Vec<&'t str> {
        let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
        for next in paragraph.match_indices(' ').map(|(space, _)| space).chain([paragraph.len()]) {
            if end > start && self.width(&paragraph[start..next]) > widest {
                lines.push(&paragraph[start..end]);
                start = end + 1;
            }
            end = next;
        }
        lines.push(&paragraph[start..]);
        lines
    }
}

/// The pixels of the picture in one of the canvas.
pub fn canvas_zoom(canvas: &Canvas, picture: Vec2) -> f32 {
    (picture / Vec2::new(canvas.width, canvas.height)).min_element()
}

pub fn lay_out(label: &Label, font: &Font, canvas: &Canvas, picture: Vec2, instances: &mut Vec<GlyphInstance>) {
    let Label { text, is_centred, .. } = label;
    let (pen, metrics, words) = (Pen { font, kerns: canvas.kerning }, font.metrics, text.unescaped());
    let zoom = canvas_zoom(canvas, picture);
    let canvas_em = canvas.text_size * text.scale.unwrap_or(1.0).abs();
    let lines: Vec<&str> = match text.wrap {
        Some(widest) => words.split('\n').flat_map(|paragraph| pen.wrap(paragraph, widest / canvas_em)).collect(),
        None => words.split('\n').collect(),
    };
    let (em, anchor) = (canvas_em * zoom, Vec2::from(text.anchor.place()));
    let origin = anchor * picture + Vec2::from_slice(&text.position.unwrap_or_default()) * zoom;
    let side = text.align.map_or(anchor.x, |align| match align {
        Align::Center => 0.5,
        Align::Right => 1.0,
        _ => 0.0,
    });
    // The block runs from the last baseline up to the top of the first line's capitals.
    let to_first_baseline = (lines.len() - 1) as f32 * metrics.line_height;
    let mut baseline =
        to_first_baseline - (to_first_baseline + metrics.cap_height) * if *is_centred { 0.5 } else { anchor.y };

    let atlas = glam::UVec2::from(size_of_view(&font.atlas)).as_vec2();
    let ([red, green, blue], first) = (text.color, instances.len());
    for line in lines {
        let start = -pen.width(line) * side;
        for (along, glyph) in pen.glyphs(line).filter(|(_, glyph)| glyph.patch[2] > 0) {
            let [left, top, width, height] = glyph.patch.map(f32::from);
            let top_left = Vec2::new(start + along, baseline) + Vec2::from(glyph.corner);
            let corners = [top_left, top_left + Vec2::new(width, -height) / metrics.texels_per_em];
            instances.push(GlyphInstance {
                edges: corners.map(|corner| ((origin + corner * em) / picture * 2.0 - 1.0).into()),
                uvs: [Vec2::new(left, top), Vec2::new(left + width, top + height)].map(|texel| (texel / atlas).into()),
                color: [red, green, blue, text.alpha],
                range: metrics.distance_range * em,
                level: 0.5,
            });
        }
        baseline -= metrics.line_height;
    }
    // All outlines come first, so that none covers a neighbouring letter.
    if text.outline > 0.0 {
        let (letters, [red, green, blue]) = (first..instances.len(), text.outline_color);
        instances.extend_from_within(letters.clone());
        for glyph in &mut instances[letters] {
            (glyph.color, glyph.level) = ([red, green, blue, text.alpha], 0.5 - text.outline / metrics.distance_range);
        }
    }
}
