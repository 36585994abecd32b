//! From exposed light to display pixels, as tone_map.wgsl does it, but with no graphics driver.

use bloss_bake::srgb;
use bloss_bundle::configs::{Render, ToneMap};
use glam::{Mat3, Vec3};

/// `BRIGHTEST` in frame.wgsl.
const BRIGHTEST: f32 = 60000.0;
const AGX_INSET: [f32; 9] = [0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143];
const AGX_OUTSET: [f32; 9] =
    [1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.09903, -0.098961, 1.151074];
const AGX_SIGMOID: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

fn agx(color: Vec3) -> Vec3 {
    let curved = (Mat3::from_cols_array(&AGX_INSET) * color).map(|part| {
        let stops = ((libm::log2f(part.max(1e-10)) + 12.47393) / 16.5).clamp(0.0, 1.0);
        AGX_SIGMOID.iter().fold(0.0, |sum, factor| sum * stops + factor)
    });
    (Mat3::from_cols_array(&AGX_OUTSET) * curved).map(|part| libm::powf(part.max(1e-10), 2.2))
}

fn pbr_neutral(color: Vec3) -> Vec3 {
    let (knee, darkest) = (0.76, color.min_element());
    let shifted = color - if darkest < 0.08 { darkest - darkest * darkest / 0.16 } else { 0.04 };
    let peak = shifted.max_element();
    if peak <= knee {
        return shifted;
    }
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    Vec3::splat(compressed).lerp(shifted * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0))
}

pub fn pixel(light: Vec3, render: &Render) -> [u8; 3] {
    let light = light.clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST));
    let shown = match render.tone_map {
        ToneMap::None => light,
        ToneMap::Reinhard => light / (1.0 + light),
        ToneMap::Aces => (light * 0.6).map(|x| x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)),
        ToneMap::Agx => agx(light),
        ToneMap::PbrNeutral => pbr_neutral(light),
    };
    let encode = |part: f32| render.gamma.map_or_else(|| srgb::encode(part), |gamma| libm::powf(part, 1.0 / gamma));
    shown.to_array().map(|part| (encode(part.clamp(0.0, 1.0)) * 255.0 + 0.5) as u8)
}
