//! Normal maps, from the forms that bumps come in.

use super::Relief;
use glam::{Vec2, Vec3};
use image::{DynamicImage, RgbaImage};

/// How far white stands above black, as a share of the image's width.
const HEIGHT: f32 = 0.01;
/// JPEG tints a grey image by less than this, and darkens an empty channel to less.
const CODING_ERROR: u8 = 16;

pub fn normal_map(source: DynamicImage, relief: Relief, is_directx: bool) -> RgbaImage {
    let mut image = source.to_rgba8();
    let is_grey =
        || image.pixels().all(|texel| texel[0].abs_diff(texel[2]).max(texel[0].abs_diff(texel[1])) < CODING_ERROR);
    if relief == Relief::Heights || relief == Relief::Either && is_grey() {
        return from_heights(&source);
    }
    let has_two_channels = image.pixels().all(|texel| texel[2] < CODING_ERROR);
    for texel in image.pixels_mut() {
        if is_directx {
            texel[1] = 255 - texel[1];
        }
        if has_two_channels {
            let flat = Vec2::new(texel[0].into(), texel[1].into()) / 127.5 - 1.0;
            texel[2] = ((1.0 - flat.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        }
    }
    image
}

/// Central differences, which wrap around as the map does.
fn from_heights(source: &DynamicImage) -> RgbaImage {
    let heights = source.to_rgb16();
    let (width, height) = heights.dimensions();
    let at = |x: u32, y: u32| f32::from(heights[(x % width, y % height)][1]) / 65535.0 * HEIGHT * width as f32;
    RgbaImage::from_fn(width, height, |x, y| {
        let (rightwards, upwards) = (at(x + 1, y) - at(x + width - 1, y), at(x, y + height - 1) - at(x, y + 1));
        let normal = Vec3::new(-rightwards, -upwards, 2.0).normalize();
        normal.extend(1.0).to_array().map(|part| (part * 127.5 + 128.0) as u8).into()
    })
}
