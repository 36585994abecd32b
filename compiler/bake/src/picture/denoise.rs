//! Evens out the noise of bounced light, among pixels of one surface that differ by no more than their noise.
//! It is the edge-avoiding à-trous filter of Dammertz et al. 2010, steered by variance as in Schied et al. 2017.

use super::Pixel;
use crate::trace::luminance;
use glam::Vec3;
use rayon::prelude::*;

const ROUNDS: u32 = 5;
const KERNEL: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
/// Differences of this many standard deviations count for little.
const TOLERANCE: f32 = 5.0;

/// Light with the surface's colour divided out, so that textures stay sharp, and its variance.
type Lighting = (Vec3, f32);

fn tint(pixel: &Pixel) -> Vec3 {
    pixel.albedo + 0.01
}

/// From 1, on one flat surface, down to 0.
fn likeness(here: &Pixel, there: &Pixel) -> f32 {
    let facing = (0..5).fold(here.normal.dot(there.normal).max(0.0), |power, _| power * power);
    let way = there.offset - here.offset;
    let rise = way.dot(here.normal).abs() / (way.length() + 1e-4 * here.offset.length()).max(1e-20);
    facing * (1.0 - 2.0 * rise).max(0.0)
}

/// The pixels of a 5 × 5 grid that lie in the picture and are alike, with their weights.
fn neighbours(pixels: &[Pixel], width: usize, at: usize, step: usize) -> impl Iterator<Item = (usize, f32)> {
    (0..25).filter_map(move |tap| {
        let x = (at % width + tap % 5 * step).checked_sub(2 * step).filter(|&x| x < width)?;
        let other = (at / width + tap / 5 * step).checked_sub(2 * step)? * width + x;
        let alike = if other == at { 1.0 } else { likeness(&pixels[at], pixels.get(other)?) };
        (alike > 0.0).then_some((other, KERNEL[tap % 5] * KERNEL[tap / 5] * alike))
    })
}

fn round(pixels: &[Pixel], width: usize, lights: &[Lighting], step: usize) -> Vec<Lighting> {
    // A pixel's own samples say too little of its noise.
    let noise = |at: usize| {
        let sums = neighbours(pixels, width, at, 1).map(|(other, weight)| [lights[other].1 * weight, weight]);
        let [sum, total] = sums.fold([0.0; 2], |[sum, total], [more, weight]| [sum + more, total + weight]);
        sum / total
    };
    let noises: Vec<f32> = (0..pixels.len()).into_par_iter().map(noise).collect();
    let filtered = |at: usize| {
        let (mut light, mut variance, mut total) = (Vec3::ZERO, 0.0, 0.0);
        for (other, weight) in neighbours(pixels, width, at, step) {
            let apart = (lights[other].0 - lights[at].0).length_squared() / 3.0;
            let weight =
                weight * libm::expf(-apart / (TOLERANCE * TOLERANCE * (noises[at] + noises[other]) / 2.0 + 1e-20));
            (light, variance, total) =
                (light + lights[other].0 * weight, variance + lights[other].1 * weight * weight, total + weight);
        }
        (light / total, variance / (total * total))
    };
    (0..pixels.len()).into_par_iter().map(filtered).collect()
}

pub(super) fn indirect(pixels: &mut [Pixel], width: usize) {
    let lighting = |pixel: &Pixel| {
        (pixel.indirect / tint(pixel), pixel.variance / (luminance(tint(pixel)) * luminance(tint(pixel))))
    };
    let lights = (0..ROUNDS)
        .fold(Vec::from_iter(pixels.iter().map(lighting)), |lights, number| round(pixels, width, &lights, 1 << number));
    pixels.iter_mut().zip(lights).for_each(|(pixel, (light, _))| pixel.indirect = light * tint(pixel));
}
