//! A clear sky: sunlight scattered once by air and haze in a flat atmosphere.
//!
//! For optical depth τ, and air masses `m` towards the viewer and `s` towards the sun, the share
//! of sunlight that reaches the viewer is m/(m − s)·(e^(−τs) − e^(−τm)). A plain glow stands in
//! for light that is scattered more than once.

use super::panorama::Panorama;
use glam::Vec3;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

/// Rayleigh optical depth at the zenith for red, green and blue.
const AIR_DEPTH: Vec3 = Vec3::new(0.046, 0.108, 0.265);
const HAZE_DEPTH: f32 = 0.015;
const HAZE_FORWARDNESS: f32 = 0.72;
/// Above the atmosphere. The sky is balanced for a `dir_light` of about this colour.
const SUN_IRRADIANCE: f32 = 3.5;
/// A true sky is too dark beside its sun for a display's range.
const SKY_GAIN: f32 = 3.2;
const GLOW: Vec3 = Vec3::new(0.26, 0.4, 0.6);
/// In radians. Wider than the real sun, so that it spans several texels.
const SUN_RADIUS: f32 = 0.02;

#[derive(Clone, Copy, serde::Serialize)]
pub struct Daylight {
    pub to_sun: [f32; 3],
    /// No `dir_light` stands for the sun.
    pub sun_lights_scene: bool,
    pub haze: f32,
    pub ground: [f32; 3],
}

/// The air along a ray, in zenith columns (Rozenberg 1966). It is 40 at the horizon.
fn air_mass(height: f32) -> f32 {
    let height = height.max(0.0);
    1.0 / (height + 0.025 * libm::expf(-11.0 * height))
}

fn transmittance(depth: Vec3) -> Vec3 {
    depth.map(|depth| libm::expf(-depth))
}

impl Daylight {
    pub fn panorama(&self, width: usize, shows_sun: bool) -> Panorama {
        let (height, to_sun) = (width / 2, Vec3::from(self.to_sun));
        let haze_depth = HAZE_DEPTH * self.haze;
        let depth = AIR_DEPTH + haze_depth;
        let sun_mass = air_mass(to_sun.y);
        // Twilight ends with the sun about 9° under the horizon.
        let dusk = (1.0 + to_sun.y / 0.15).clamp(0.0, 1.0);
        let sunlight = transmittance(depth * sun_mass) * SUN_IRRADIANCE;
        let glow = GLOW * dusk * (0.15 + 0.85 * to_sun.y.max(0.0).sqrt());
        let ground = Vec3::from(self.ground) * (sunlight * to_sun.y.max(0.0) / PI + glow * 0.7);

        let azimuths: Vec<_> =
            (0..width).map(|column| libm::sincosf(((column as f32 + 0.5) / width as f32 - 0.5) * TAU)).collect();
        let mut texels = vec![[0.0; 3]; width * height];
        texels.par_chunks_mut(width).enumerate().for_each(|(row, line)| {
            let (across, up) = libm::sincosf((row as f32 + 0.5) / height as f32 * PI);
            let view_mass = air_mass(up);
            // The formula is 0/0 where both air masses are equal, and smooth across that point.
            let difference = (view_mass - sun_mass).abs().max(1e-2).copysign(view_mass - sun_mass);
            let once = (transmittance(depth * sun_mass) - transmittance(depth * (sun_mass + difference))) * view_mass
                / difference;
            let once = once * SUN_IRRADIANCE * SKY_GAIN * dusk / depth;
            let often = glow * (1.0 - transmittance(depth * view_mass));
            // Distant land fades into the air above it.
            let sky_share = libm::expf(up.min(0.0) * 12.0);
            for (texel, (sin, cos)) in line.iter_mut().zip(&azimuths) {
                let direction = Vec3::new(cos * across, up, sin * across);
                let cosine = direction.dot(to_sun);
                let sky = once * (AIR_DEPTH * air_phase(cosine) + haze_depth * haze_phase(cosine)) + often;
                let sun = if shows_sun && up > 0.0 {
                    sunlight * sun_disc(direction.distance_squared(to_sun))
                } else {
                    Vec3::ZERO
                };
                *texel = (ground.lerp(sky, sky_share) + sun).into();
            }
        });
        Panorama { width, height, texels }
    }
}

fn air_phase(cosine: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
}

/// Henyey and Greenstein's phase function.
fn haze_phase(cosine: f32) -> f32 {
    let g = HAZE_FORWARDNESS;
    let base = 1.0 + g * g - 2.0 * g * cosine;
    (1.0 - g * g) / (4.0 * PI * base * base.sqrt())
}

/// A soft disc whose integral over the sky is 1.
fn sun_disc(angle_squared: f32) -> f32 {
    let inside = (1.0 - angle_squared / (SUN_RADIUS * SUN_RADIUS)).max(0.0);
    inside * inside * inside * 4.0 / (PI * SUN_RADIUS * SUN_RADIUS)
}
