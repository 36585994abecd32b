//! Finds a hard sun in a panorama, and moves its energy into a directional light.

use super::panorama::Panorama;
use crate::trace::luminance;
use bloss_bundle::light::LiftedSun;
use glam::{DVec3, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The cosines of 2.5°, within which a sun has its light, and of 4°, out to which the sky around it is measured.
const DISC: f32 = 0.999_048_2;
const RING: f32 = 0.997_564_1;
/// A hard sun has this share of all the light, and is on average this many times as bright as the sky around it.
const LEAST_SHARE: f64 = 0.1;
const LEAST_CONTRAST: f64 = 5.0;

/// A texel near the sun.
struct Near {
    index: usize,
    direction: Vec3,
    solid_angle: f64,
}

fn texel(panorama: &Panorama, index: usize) -> Near {
    let Panorama { width, height, .. } = *panorama;
    let place =
        Vec2::new((index % width) as f32 + 0.5, (index / width) as f32 + 0.5) / Vec2::new(width as f32, height as f32);
    let solid_angle = libm::sinf(place.y * PI) * TAU * PI / (width * height) as f32;
    Near { index, direction: Panorama::direction(place), solid_angle: solid_angle.into() }
}

/// The panorama with the sun cut down to the sky around it, and the sun. `None` if it has no hard one.
pub fn lift(panorama: &Panorama) -> Option<(Panorama, LiftedSun)> {
    let (&Panorama { width, height, .. }, radiance) = (panorama, |index: usize| Vec3::from(panorama.texels[index]));
    let brightness = |index: usize| luminance(radiance(index));
    let brightest = (0..width * height).max_by(|&a, &b| brightness(a).total_cmp(&brightness(b)))?;
    let (row, rows) = (brightest / width, height / 20 + 1);
    let band = row.saturating_sub(rows) * width..(row + rows + 1).min(height) * width;
    let band: Vec<Near> = band.map(|index| texel(panorama, index)).collect();
    let within = |middle: Vec3, cosine: f32| band.iter().filter(move |near| near.direction.dot(middle) >= cosine);
    let flux = |near: &Near| radiance(near.index).as_dvec3() * near.solid_angle;
    let pull = |near: &Near, flux: DVec3| near.direction.as_dvec3() * f64::from(luminance(flux.as_vec3()));

    // A clipped sun has many brightest texels, so its middle is that of the light near one.
    let first = texel(panorama, brightest).direction;
    let middle = within(first, RING).map(|near| pull(near, flux(near))).sum::<DVec3>().try_normalize()?.as_vec3();
    let ring = within(middle, RING).filter(|near| near.direction.dot(middle) < DISC);
    let sky = ring.clone().map(flux).sum::<DVec3>() / ring.map(|near| near.solid_angle).sum::<f64>();
    let excess = |near: &Near| (flux(near) - sky * near.solid_angle).max(DVec3::ZERO);
    let irradiance: DVec3 = within(middle, DISC).map(excess).sum();

    let of_row = |row: usize| {
        (row * width..(row + 1) * width).map(|index| f64::from(brightness(index))).sum::<f64>()
            * texel(panorama, row * width).solid_angle
    };
    let (of_sun, of_sky) = (f64::from(luminance(irradiance.as_vec3())), f64::from(luminance(sky.as_vec3())));
    let disc: f64 = within(middle, DISC).map(|near| near.solid_angle).sum();
    if !(of_sun >= LEAST_SHARE * (0..height).map(of_row).sum::<f64>() && of_sun >= LEAST_CONTRAST * of_sky * disc) {
        return None;
    }
    let towards = within(middle, DISC).map(|near| pull(near, excess(near))).sum::<DVec3>().try_normalize()?;
    let mut texels = panorama.texels.clone();
    within(middle, DISC).for_each(|near| texels[near.index] = radiance(near.index).min(sky.as_vec3()).into());
    let sun = LiftedSun { towards: towards.as_vec3().into(), irradiance: irradiance.as_vec3().into() };
    Some((Panorama { width, height, texels }, sun))
}
