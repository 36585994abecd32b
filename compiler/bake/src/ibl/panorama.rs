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
            let mut numbers = image.into_rgb32f().into_raw();
            numbers.iter_mut().for_each(|number| *number = radiance(*number));
            bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| numbers.as_chunks().0.to_vec())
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
        // Opposite faces see the panorama upside down and, but for the poles, half a turn on. That spares half of the angles.
        let mut lines: Vec<_> = Vec::new();
        for (axis, faces) in texels.chunks_mut(2 * size * size).enumerate() {
            let (positive, negative) = faces.split_at_mut(size * size);
            lines.extend(
                positive
                    .chunks_mut(size)
                    .zip(negative.chunks_mut(size).rev())
                    .enumerate()
                    .map(|(y, pair)| (2 * axis, y, pair)),
            );
        }
        lines.into_par_iter().for_each(|(face, y, (line, opposite))| {
            for (at, (four, opposite)) in
                line.as_chunks_mut::<4>().0.iter_mut().zip(opposite.as_chunks_mut::<4>().0).enumerate()
            {
                let mut sums = [[f32x4::ZERO; 4]; 2];
                for down in 0..samples {
                    let t = f32x4::splat(coordinate(y * samples + down, size * samples));
                    for across in 0..samples {
                        let s = [0, 1, 2, 3].map(|lane| coordinate((4 * at + lane) * samples + across, size * samples));
                        let [x, y, z] = face_point(face, f32x4::from_array(s), t);
                        let (turns, polar) = (atan2(z, x) * (1.0 / TAU), atan2((x * x + z * z).sqrt(), y) * (1.0 / PI));
                        self.add_samples(turns + 0.5, polar, &mut sums[0]);
                        self.add_samples(turns + if face == 2 { 0.5 } else { 1.0 }, 1.0 - polar, &mut sums[1]);
                    }
                }
                [*four, *opposite] = sums.map(|sums| {
                    sums.map(|sum| (sum * weight).to_array()).map(|[red, green, blue, _]| [red, green, blue])
                });
            }
        });
        Cube { size, texels }
    }

    /// Adds a bilinear sample at each of four places to its sum. `u` runs up to 1.5.
    #[inline(always)]
    fn add_samples(&self, u: f32x4, v: f32x4, sums: &mut [f32x4; 4]) {
        let (width, last_row) = (self.width as f32, (self.height - 1) as f32);
        let columns = u * width - 0.5;
        let columns = columns + (f32x4::splat(width) & columns.simd_lt(f32x4::ZERO));
        let columns = columns - (f32x4::splat(width) & columns.simd_ge(f32x4::splat(width)));
        let rows = (v * self.height as f32 - 0.5).fast_max(f32x4::ZERO).fast_min(f32x4::splat(last_row));
        let [(lefts, across), (tops, down)] = [columns, rows].map(|place| {
            let whole = place.fast_trunc_int();
            (whole.to_array(), (place - whole.round_float()).to_array())
        });
        let numbers = self.texels.as_flattened();
        for lane in 0..4 {
            let (left, top) = (lefts[lane] as usize, tops[lane] as usize);
            let (first, below) = (3 * (top * self.width + left), 3 * self.width);
            // Each load takes in the next texel's red too, which nothing uses.
            let [a, b, c, d] = match numbers.get(first..first + below + 7).filter(|_| left + 1 < self.width) {
                Some(near) => {
                    [0, 3, below, below + 3].map(|at| f32x4::from_array(*near[at..].first_chunk().unwrap_or(&[0.0; 4])))
                }
                None => self.corners_at_edge(left, top),
            };
            let (upper, lower) = (a + (b - a) * across[lane], c + (d - c) * across[lane]);
            sums[lane] += upper + (lower - upper) * down[lane];
        }
    }

    #[cold]
    fn corners_at_edge(&self, left: usize, top: usize) -> [f32x4; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
            let [red, green, blue] = self.texels[(top + y).min(self.height - 1) * self.width + (left + x) % self.width];
            f32x4::from_array([red, green, blue, 0.0])
        })
    }
}

/// Within 1e-5 radians (Abramowitz and Stegun 4.4.47). `wide`'s own fuses on some targets.
#[inline(always)]
fn atan2(y: f32x4, x: f32x4) -> f32x4 {
    let ratio = x.abs().fast_min(y.abs()) / x.abs().fast_max(y.abs()).fast_max(f32x4::splat(f32::MIN_POSITIVE));
    let squared = ratio * ratio;
    let angle = ((((squared * 0.020_835_1 - 0.085_133) * squared + 0.180_141) * squared - 0.330_299_5) * squared
        + 0.999_866)
        * ratio;
    let angle = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(f32x4::ZERO).select(PI - angle, angle).copysign(y)
}
