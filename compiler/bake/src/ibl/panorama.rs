//! Equirectangular images: u = atan2(z, x)/2π + ½, and the top row is +Y.

use super::cube::{Cube, coordinate, face_point};
use crate::import;
use crate::texture::srgb;
use bloss_scene::Problem;
use rayon::prelude::*;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use wide::f32x4;

/// Far above any real sun, and low enough that sums of such texels stay finite.
const BRIGHTEST: f32 = 1e12;

pub struct Panorama {
    pub width: usize,
    pub height: usize,
    /// Linear radiance.
    pub texels: Vec<[f32; 3]>,
}

impl Panorama {
    pub fn decode(bytes: &[u8]) -> Result<Self, Problem> {
        let image = import::image::decode(bytes)?;
        let (width, height) = (image.width() as usize, image.height() as usize);
        // Lossy files dip under zero, and a broken pixel must not spread through the filters.
        let radiance = |value: f32| if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 };
        let texels = if import::image::holds_floats(&image) {
            image.into_rgb32f().pixels().map(|texel| texel.0.map(radiance)).collect()
        } else {
            image.into_rgb8().pixels().map(|texel| texel.0.map(srgb::to_linear)).collect()
        };
        Ok(Self { width, height, texels })
    }

    /// Averages the panorama over each texel of a cube. The samples are at most half a source
    /// texel apart, so even a sun of one texel keeps its energy.
    pub fn to_cube(&self, size: usize) -> Cube {
        let texels_per_radian = (self.width as f32 / TAU).max(self.height as f32 / PI);
        let samples = (4.0 * texels_per_radian / size as f32).ceil() as usize;
        let weight = 1.0 / (samples * samples) as f32;
        let mut texels = vec![[0.0; 3]; 6 * size * size];
        texels.par_chunks_mut(size).enumerate().for_each(|(line, texels)| {
            for (four, x) in texels.as_chunks_mut::<4>().0.iter_mut().zip((0..).step_by(4)) {
                let mut sums = [f32x4::ZERO; 4];
                for sample in 0..samples * samples {
                    let s = f32x4::from_array(
                        [0, 1, 2, 3].map(|lane| coordinate((x + lane) * samples + sample % samples, size * samples)),
                    );
                    let t = f32x4::splat(coordinate(line % size * samples + sample / samples, size * samples));
                    self.add_samples(face_point(line / size, s, t), &mut sums);
                }
                *four = sums.map(|sum| (sum * weight).to_array()).map(|[red, green, blue, _]| [red, green, blue]);
            }
        });
        Cube { size, texels }
    }

    /// Adds a bilinear sample towards each of four directions to its sum.
    fn add_samples(&self, [x, y, z]: [f32x4; 3], sums: &mut [f32x4; 4]) {
        // A whole turn is added, so that the column is positive and truncation rounds it down.
        let columns = (atan2(z, x) / TAU + 1.5) * self.width as f32 - 0.5;
        let rows = (atan2((x * x + z * z).sqrt(), y) * (self.height as f32 / PI) - 0.5).max(f32x4::ZERO);
        for ((sum, column), row) in sums.iter_mut().zip(columns.to_array()).zip(rows.to_array()) {
            let (left, top) = (column as u32, row as u32);
            let (across, down) = (column - left as f32, row - top as f32);
            let wrap = |column: usize| if column >= self.width { column - self.width } else { column };
            let left = wrap(wrap(left as usize));
            let along = |row: u32| {
                let line = &self.texels[(row as usize).min(self.height - 1) * self.width..];
                let [a, b] = [line[left], line[wrap(left + 1)]]
                    .map(|[red, green, blue]| f32x4::from_array([red, green, blue, 0.0]));
                a * (1.0 - across) + b * across
            };
            *sum += along(top) * (1.0 - down) + along(top + 1) * down;
        }
    }
}

/// Within 1e-5 radians (Abramowitz and Stegun 4.4.47). `wide`'s own fuses on some targets.
fn atan2(y: f32x4, x: f32x4) -> f32x4 {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f32x4::splat(f32::MIN_POSITIVE));
    let squared = ratio * ratio;
    let angle = ((((squared * 0.020_835_1 - 0.085_133) * squared + 0.180_141) * squared - 0.330_299_5) * squared
        + 0.999_866)
        * ratio;
    let angle = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(f32x4::ZERO).select(PI - angle, angle).copysign(y)
}
