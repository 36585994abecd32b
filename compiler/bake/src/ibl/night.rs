//! A moonless night: a faint glow that gathers at the horizon, a band of galaxy, and stars.

use super::panorama::Panorama;
use glam::Vec3;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

const ZENITH: Vec3 = Vec3::new(0.010, 0.017, 0.042);
const HORIZON: Vec3 = Vec3::new(0.075, 0.085, 0.125);
const GROUND: Vec3 = Vec3::new(0.012, 0.012, 0.014);
const GALAXY: Vec3 = Vec3::new(0.034, 0.031, 0.036);
/// At right angles to the galaxy's band.
const GALACTIC_POLE: Vec3 = Vec3::new(0.48, 0.6, -0.64);
const STARS: u32 = 9000;

/// A number from 0 to 1 that depends on nothing but `keys`.
fn random(keys: [u32; 3]) -> f32 {
    let mixed = keys.iter().fold(0x9E37_79B9_u32, |state, key| {
        let state = (state ^ key).wrapping_mul(0x85EB_CA6B);
        (state ^ state >> 15).wrapping_mul(0xC2B2_AE35).rotate_left(13)
    });
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// Smooth value noise.
fn clouds(point: Vec3) -> f32 {
    let (cell, within) = (point.floor().as_ivec3(), point - point.floor());
    let eased = within * within * (3.0 - 2.0 * within);
    let corner = |bits: i32| {
        let step = glam::IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        random((cell + step).as_uvec3().into()) * (1.0 - (step.as_vec3() - eased).abs()).element_product()
    };
    (0..8).map(corner).sum()
}

/// How much of what is beyond the air shows at a height above the horizon.
fn clearness(up: f32) -> f32 {
    1.0 - libm::expf(-6.0 * up.max(0.0))
}

pub fn panorama(width: usize) -> Panorama {
    let height = width / 2;
    let azimuths: Vec<_> =
        (0..width).map(|column| libm::sincosf(((column as f32 + 0.5) / width as f32 - 0.5) * TAU)).collect();
    let mut texels = vec![[0.0; 3]; width * height];
    texels.par_chunks_mut(width).enumerate().for_each(|(row, line)| {
        let (across, up) = libm::sincosf((row as f32 + 0.5) / height as f32 * PI);
        if up < 0.0 {
            return line.fill(GROUND.lerp(HORIZON, libm::expf(up * 14.0)).into());
        }
        let clear = clearness(up);
        for (texel, (sin, cos)) in line.iter_mut().zip(&azimuths) {
            let direction = Vec3::new(cos * across, up, sin * across);
            let off_band = direction.dot(GALACTIC_POLE) / 0.36;
            let inside = (1.0 - off_band * off_band).max(0.0);
            let band = inside * inside * inside;
            let dust = if band > 0.0 { clouds(direction * 7.0) * (0.6 + clouds(direction * 19.0)) } else { 0.0 };
            *texel = HORIZON.lerp(ZENITH + GALAXY * band * (0.3 + dust), clear).into();
        }
    });
    let mut sky = Panorama { width, height, texels };
    (0..STARS).for_each(|star| add_star(&mut sky, star));
    sky
}

/// Adds the same energy at any resolution.
fn add_star(sky: &mut Panorama, star: u32) {
    let [turn, up, rank, warmth] = [0, 1, 2, 3].map(|draw| random([star, draw, 0]));
    let (across, texel_angle) = ((1.0 - up * up).sqrt(), TAU / sky.width as f32);
    let color = Vec3::new(0.75, 0.87, 1.2).lerp(Vec3::new(1.2, 0.95, 0.7), warmth);
    // Faint stars far outnumber bright ones.
    let radiance = color * 1.5e-7 / (rank + 0.03) * clearness(up) / (texel_angle * texel_angle);
    let row = ((libm::acosf(up) / texel_angle) as usize).min(sky.height - 1);
    let columns = (1.0 / across.max(0.02)).round() as usize;
    for column in (0..columns).map(|step| ((turn * sky.width as f32) as usize + step) % sky.width) {
        let texel = &mut sky.texels[row * sky.width + column];
        *texel = (Vec3::from(*texel) + radiance).into();
    }
}
