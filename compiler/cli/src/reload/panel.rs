//! Paints diagnostics as a panel along the top of the window.

use std::collections::HashMap;
use swash::FontRef;
use swash::scale::{Render, ScaleContext, Source};

const BACKGROUND: [u8; 4] = [24, 16, 20, 240];
const RED: [u8; 4] = [255, 95, 95, 255];
const WHITE: [u8; 4] = [235, 235, 235, 255];
const BLUE: [u8; 4] = [130, 200, 255, 255];
/// The panel leaves the rest of the height to the scene.
const LARGEST_SHARE: f32 = 0.45;
/// The text is sized for this many characters to a line, within these sizes in pixels.
const COLUMNS: f32 = 130.0;
const SIZES: (f32, f32) = (11.0, 40.0);
/// In ems of DejaVu Sans Mono.
const ADVANCE: f32 = 0.602;
const LINE_HEIGHT: f32 = 1.25;

fn color_of(line: &str) -> [u8; 4] {
    let after_gutter = line.trim_start().strip_prefix('|').map(str::trim_start);
    match line.trim_start() {
        _ if line.starts_with("error") || line.starts_with("warning") => RED,
        _ if after_gutter.is_some_and(|marks| marks.starts_with('^')) => RED,
        text if text.starts_with(['=', '-', ':', '|']) => BLUE,
        _ => WHITE,
    }
}

/// Wrapped to fit, and cut short if need be.
fn rows(text: &str, columns: usize, most: usize) -> Vec<(Vec<char>, [u8; 4])> {
    let lines =
        text.lines().filter(|line| line.trim() != "|").map(|line| (line.chars().collect::<Vec<_>>(), color_of(line)));
    let mut rows = Vec::new();
    for (letters, color) in lines.take(most + 1) {
        rows.extend(letters.chunks(columns).map(|row| (row.to_vec(), color)));
        rows.extend(letters.is_empty().then_some((letters, color)));
    }
    if rows.len() > most {
        rows.truncate(most);
        if most > 2 {
            rows[most - 1] = ("… the terminal has the rest".chars().take(columns).collect(), BLUE);
        }
    }
    rows
}

/// The whole window, which is clear outside the panel.
pub fn paint(text: &str, width: u32, height: u32) -> Vec<[u8; 4]> {
    let size = (width as f32 / COLUMNS / ADVANCE).round().clamp(SIZES.0, SIZES.1);
    let (advance, line_height) = ((size * ADVANCE).round() as usize, (size * LINE_HEIGHT).round() as usize);
    let (width, height, margin) = (width as usize, height as usize, advance);
    let most = ((height as f32 * LARGEST_SHARE) as usize).saturating_sub(2 * margin) / line_height;
    let rows = rows(text, (width / advance).saturating_sub(2).max(1), most.max(1));

    let mut pixels = vec![[0; 4]; width * height];
    let bottom = (rows.len() * line_height + 2 * margin).min(height);
    pixels[..bottom * width].fill(BACKGROUND);
    pixels[bottom.saturating_sub(2) * width..bottom * width].fill(RED);

    let font = FontRef::from_index(dejavu::sans_mono::regular(), 0).expect("the built-in font is valid");
    let (mut context, mut glyphs) = (ScaleContext::new(), HashMap::new());
    let mut scaler = context.builder(font).size(size).hint(true).build();
    for (row, (letters, color)) in rows.iter().enumerate() {
        for (column, &letter) in letters.iter().enumerate() {
            let glyph = glyphs
                .entry(letter)
                .or_insert_with(|| Render::new(&[Source::Outline]).render(&mut scaler, font.charmap().map(letter)));
            let Some(glyph) = glyph else { continue };
            let left = (margin + column * advance) as i32 + glyph.placement.left;
            let top = (margin + row * line_height) as i32 + size as i32 - glyph.placement.top;
            for (at, &coverage) in (0..).zip(&glyph.data) {
                let (x, y) = (left + at % glyph.placement.width as i32, top + at / glyph.placement.width as i32);
                if (0..width as i32).contains(&x) && (0..bottom as i32).contains(&y) {
                    let pixel = &mut pixels[y as usize * width + x as usize];
                    let mixed = |(from, to): (u8, u8)| {
                        i32::from(from) + (i32::from(to) - i32::from(from)) * i32::from(coverage) / 255
                    };
                    *pixel = std::array::from_fn(|channel| mixed((pixel[channel], color[channel])) as u8);
                }
            }
        }
    }
    pixels
}
