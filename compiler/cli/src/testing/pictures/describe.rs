//! A difference between pictures, in words and as a heat map.

use super::perceptual::{Change, linear};
use crate::report::count;
use bloss_bake::srgb;
use bloss_scene::testing::Pixel;
use glam::{UVec2, Vec3};
use image::{Pixel as _, Rgb, RgbImage};

const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// The colour distance that a heat map shows at its hottest.
const HOTTEST: f32 = 30.0;
const OUTLINE: Rgb<u8> = Rgb([0, 230, 255]);
const OUTLINE_MARGIN: u32 = 4;

/// Linear light as sRGB steps, from 0 to 255.
fn encoded(light: Vec3) -> Vec3 {
    light.min(Vec3::ONE).map(srgb::encode) * 255.0
}

fn hex(light: Vec3) -> String {
    let [red, green, blue] = encoded(light).round().to_array().map(|part| part as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn change(change: &Change, expected: &RgbImage, actual: &RgbImage, near: Option<String>) -> String {
    let Change { pixels, min, max, score, .. } = change;
    let mean = |picture: &RgbImage| {
        (pixels.iter().map(|at| linear(&picture[(at.x, at.y)]).as_dvec3()).sum::<glam::DVec3>() / pixels.len() as f64)
            .as_vec3()
    };
    let (before, after) = (mean(expected), mean(actual));
    let share = pixels.len() as f32 / change.distances.len() as f32 * 100.0;
    let amount = if share >= 5.0 { format!("{share:.0}% of its pixels") } else { count(pixels.len(), "pixel") };
    let spread = (max - min + 1).element_product() as f32 / change.distances.len() as f32;
    let place = if spread > 0.8 {
        "all over".to_owned()
    } else {
        let near = near.map(|entity| format!(", near `{entity}`")).unwrap_or_default();
        format!("from ({}, {}) to ({}, {}){near}", min.x, min.y, max.x, max.y)
    };
    let brightness = match after.dot(LUMINANCE) / before.dot(LUMINANCE) {
        ratio if ratio >= 2.0 => ", much brighter".to_owned(),
        ratio if ratio >= 1.01 => format!(", {:.0}% brighter", (ratio - 1.0) * 100.0),
        ratio if ratio <= 0.99 => format!(", {:.0}% darker", (1.0 - ratio) * 100.0),
        _ => String::new(),
    };
    let each_change = pixels.iter().map(|at| linear(&expected[(at.x, at.y)]).distance(linear(&actual[(at.x, at.y)])));
    let manner = if before.distance(after) * (pixels.len() as f32) < each_change.sum::<f32>() * 0.15 {
        "the colours are alike on average, but lie differently".to_owned()
    } else {
        format!("on average {} → {}{brightness}", hex(before), hex(after))
    };
    format!("differs in {amount}, {place}: {manner} (score {score:.1})")
}

/// The baseline in dim grey, glowing from purple to yellow where it differs, with a frame around
/// the part that failed.
pub fn heat_map(change: &Change, expected: &RgbImage) -> RgbImage {
    let last = UVec2::from(expected.dimensions()) - 1;
    let (min, max) = (change.min.saturating_sub(UVec2::splat(OUTLINE_MARGIN)), (change.max + OUTLINE_MARGIN).min(last));
    let ramp = [Vec3::new(110.0, 20.0, 160.0), Vec3::new(255.0, 60.0, 40.0), Vec3::new(255.0, 255.0, 90.0)];
    RgbImage::from_fn(expected.width(), expected.height(), |x, y| {
        let at = UVec2::new(x, y);
        if at.clamp(min, max) == at && (at.cmpeq(min) | at.cmpeq(max)).any() {
            return OUTLINE;
        }
        let distance = change.distances[(y * expected.width() + x) as usize];
        let heat = (distance / HOTTEST).min(1.0).sqrt() * 2.0;
        let glow = if heat < 1.0 { ramp[0].lerp(ramp[1], heat) } else { ramp[1].lerp(ramp[2], heat - 1.0) };
        let grey = Vec3::splat(f32::from(expected[(x, y)].to_luma()[0]) * 0.3);
        Rgb(grey.lerp(glow, (distance / 2.0).min(1.0)).to_array().map(|part| part as u8))
    })
}

pub fn wrong_pixel(picture: &RgbImage, &Pixel { position, color, within }: &Pixel) -> Option<String> {
    let [x, y] = position.map(|part| part as u32);
    let Some(found) = picture.get_pixel_checked(x, y) else {
        return Some(format!(
            "pixel ({x}, {y}) is outside the {}×{} picture; set its `size`",
            picture.width(),
            picture.height()
        ));
    };
    let off = (Vec3::from(found.0.map(f32::from)) - encoded(color.into()).round()).abs().max_element();
    let shown = |Vec3 { x, y, z }| format!("({x:.3}, {y:.3}, {z:.3})");
    let [wanted, found] = [color.into(), linear(found)].map(shown);
    (off > within)
        .then(|| format!("expected pixel ({x}, {y}) to be {wanted}, but it was {found}, which is {off} steps away"))
}
