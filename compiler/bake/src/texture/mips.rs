//! Mip chains. Texels are averaged as the quantity that they stand for, not as stored bytes.

use super::{Usage, srgb};
use glam::Vec3;
use image::RgbaImage;
use rayon::prelude::*;
use wide::f32x4;

/// The image, then the image at `stored` size if that differs, then every level down to one texel.
/// The channels that `usage` needs are moved to the front.
pub fn chain(mut image: RgbaImage, usage: Usage, stored: (u32, u32)) -> Vec<RgbaImage> {
    match usage {
        Usage::RoughnessMetallic => image.pixels_mut().for_each(|texel| texel.0.rotate_left(1)),
        Usage::Channel(channel) => image.pixels_mut().for_each(|texel| texel[0] = texel[channel]),
        // Only x and y are stored, so they must belong to a vector of unit length.
        Usage::Normal => {
            image.as_chunks_mut().0.par_iter_mut().for_each(|texel| *texel = to_bytes(to_linear(*texel, usage), usage))
        }
        _ => {}
    }
    let mut size = (image.width() as usize, image.height() as usize);
    let mut linear: Vec<f32x4> = Vec::new();
    let mut levels = vec![image];
    let halved =
        |&(width, height): &(usize, usize)| (width * height > 1).then_some(((width / 2).max(1), (height / 2).max(1)));
    let stored = (stored.0 as usize, stored.1 as usize);
    for next in std::iter::successors(Some(stored), halved).skip(usize::from(stored == size)) {
        // Each level comes from the one before it unrounded. The first is never held as floats.
        let first = levels[0].as_chunks::<4>().0;
        linear = if linear.is_empty() {
            resample(size, next, |at| to_linear(first[at], usage))
        } else {
            resample(size, next, |at| linear[at])
        };
        size = next;
        let bytes: Vec<[u8; 4]> = linear.par_iter().map(|&texel| to_bytes(texel, usage)).collect();
        levels.extend(RgbaImage::from_raw(size.0 as u32, size.1 as u32, bytes.into_flattened()));
    }
    levels
}

/// Colour that is seen through alpha is premultiplied, so that hidden texels weigh nothing.
fn to_linear([red, green, blue, alpha]: [u8; 4], usage: Usage) -> f32x4 {
    let plain = f32x4::from_array([red, green, blue, alpha].map(f32::from)) / 255.0;
    let color = |alpha| f32x4::from_array([srgb::to_linear(red), srgb::to_linear(green), srgb::to_linear(blue), alpha]);
    match usage {
        Usage::Color => color(plain.to_array()[3]),
        Usage::Blended | Usage::Masked { .. } => color(1.0) * plain.to_array()[3],
        Usage::Normal => plain * 2.0 - 1.0,
        Usage::RoughnessMetallic | Usage::Channel(_) => plain,
    }
}

fn to_bytes(texel: f32x4, usage: Usage) -> [u8; 4] {
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    let [red, green, blue, alpha] = texel.to_array();
    let color = |scale: f32| {
        [srgb::from_linear(red * scale), srgb::from_linear(green * scale), srgb::from_linear(blue * scale), byte(alpha)]
    };
    match usage {
        Usage::Color => color(1.0),
        Usage::Blended | Usage::Masked { .. } => color(1.0 / alpha.max(1e-12)),
        Usage::Normal => {
            (Vec3::new(red, green, blue).normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0).to_array().map(byte)
        }
        Usage::RoughnessMetallic | Usage::Channel(_) => texel.to_array().map(byte),
    }
}

/// The source texels under each target texel, with the share of it that each covers.
fn footprints(from: usize, to: usize) -> Vec<Vec<(usize, f32)>> {
    let footprint = |target: usize| {
        let (start, end) = (target * from, (target + 1) * from);
        let share = move |source: usize| (((source + 1) * to).min(end) - (source * to).max(start)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|source| (source, share(source))).collect()
    };
    (0..to).map(footprint).collect()
}

/// An exact box filter, which takes in parts of texels where the sizes do not divide.
pub fn resample(
    (width, height): (usize, usize),
    to: (usize, usize),
    texel: impl Fn(usize) -> f32x4 + Sync,
) -> Vec<f32x4> {
    let (columns, rows) = (footprints(width, to.0), footprints(height, to.1));
    let mut sums = vec![f32x4::ZERO; columns.len() * rows.len()];
    sums.par_chunks_mut(columns.len()).zip(&rows).for_each(|(line, row)| {
        for &(y, row_share) in row {
            for (sum, column) in line.iter_mut().zip(&columns) {
                for &(x, column_share) in column {
                    *sum += texel(y * width + x) * (row_share * column_share);
                }
            }
        }
    });
    sums
}
