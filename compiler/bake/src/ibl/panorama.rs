//! Equirectangular images: u = atan2(z, x)/2π + ½, and the top row is +Y.

use super::cube::{Cube, coordinate, face_point};
use crate::import;
use crate::texture::srgb;
use bloss_scene::Problem;
use glam::{Vec2, Vec3};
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

    /// Where a direction is in any panorama, from 0 to 1.
    pub fn place(Vec3 { x, y, z }: Vec3) -> Vec2 {
        let angles =
            atan2(f32x4::from_array([z, (x * x + z * z).sqrt(), 0.0, 0.0]), f32x4::from_array([x, y, 1.0, 1.0]));
        Vec2::from_slice(angles.as_array()) / Vec2::new(TAU, PI) + Vec2::new(0.5, 0.0)
    }

    pub fn direction(place: Vec2) -> Vec3 {
        let ((sin, cos), (across, up)) = (libm::sincosf((place.x - 0.5) * TAU), libm::sincosf(place.y * PI));
        Vec3::new(cos * across, up, sin * across)
    }

    /// A bilinear sample.
    pub fn at(&self, place: Vec2) -> Vec3 {
        let (across, down) = ((place.x + 1.0) * self.width as f32 - 0.5, (place.y * self.height as f32 - 0.5).max(0.0));
        let [a, b, c, d] = self.corners(across as usize, down as usize).map(|texel| Vec3::from_slice(texel.as_array()));
        a.lerp(b, across.fract()).lerp(c.lerp(d, across.fract()), down.fract())
    }

    /// Averages the panorama over each texel of a cube. The samples are at most half a source
    /// texel apart, so even a sun of one texel keeps its energy.
    pub fn to_cube(&self, size: usize) -> Cube {
        let texels_per_radian = (self.width as f32 / TAU).max(self.height as f32 / PI);
        let samples = (4.0 * texels_per_radian / size as f32).ceil() as usize;
        let mut texels = vec![[0.0; 3]; 6 * size * size];
        let [east, west, top, bottom, south, north] = &mut Vec::from_iter(texels.chunks_mut(size * size))[..] else {
            unreachable!("a cube has six faces")
        };
        // The four sides see the panorama alike but for a turn, and the bottom is the top upside down.
        let sides = (
            east.par_chunks_mut(size),
            south.par_chunks_mut(size),
            west.par_chunks_mut(size),
            north.par_chunks_mut(size),
        );
        sides.into_par_iter().enumerate().for_each(|(y, (east, south, west, north))| {
            let places = places(0, y, size, samples);
            for (line, turn) in [(east, 0.0), (south, 0.25), (west, 0.5), (north, 0.75)] {
                self.fill(line, places.iter().map(|&[u, v]| [u + turn, v]));
            }
        });
        top.par_chunks_mut(size).zip(bottom.par_chunks_mut(size).rev()).enumerate().for_each(|(y, (top, bottom))| {
            let places = places(2, y, size, samples);
            self.fill(top, places.iter().copied());
            self.fill(bottom, places.iter().map(|&[u, v]| [u, 1.0 - v]));
        });
        Cube { size, texels }
    }

    /// Each four texels of the line get the means of bilinear samples at their share of `places`, whose u is up to 1.5.
    fn fill(&self, line: &mut [[f32; 3]], places: impl ExactSizeIterator<Item = [f32x4; 2]>) {
        let (width, last_row) = (f32x4::splat(self.width as f32), f32x4::splat((self.height - 1) as f32));
        let split = |place: f32x4| {
            (place.fast_trunc_int().to_array(), (place - place.fast_trunc_int().round_float()).to_array())
        };
        let taps = places.map(|[u, v]| {
            let columns = u * width - 0.5;
            let columns = columns + (width & columns.simd_lt(f32x4::ZERO));
            let rows = (v * self.height as f32 - 0.5).fast_max(f32x4::ZERO).fast_min(last_row);
            [split(columns - (width & columns.simd_ge(width))), split(rows)]
        });
        let taps: Vec<_> = taps.collect();
        let (each, numbers, below) = (taps.len() * 4 / line.len(), self.texels.as_flattened(), 3 * self.width);
        // Each load takes in the next texel's red too, which nothing uses.
        let pair = |first: usize| {
            let seven: &[f32; 7] = numbers.get(first..)?.first_chunk()?;
            Some([f32x4::from_array(*seven.first_chunk()?), f32x4::from_array(*seven.last_chunk()?)])
        };
        for (four, taps) in line.chunks_mut(4).zip(taps.chunks(each)) {
            for (lane, texel) in (0..4).zip(four) {
                let mut sum = f32x4::ZERO;
                for [(lefts, across), (tops, down)] in taps {
                    let (left, top) = (lefts[lane] as usize, tops[lane] as usize);
                    let first = top * below + 3 * left;
                    let [a, b, c, d] = match (pair(first), pair(first + below)) {
                        (Some([a, b]), Some([c, d])) if left + 1 < self.width => [a, b, c, d],
                        _ => self.corners(left, top),
                    };
                    let (upper, lower) = (a + (b - a) * across[lane], c + (d - c) * across[lane]);
                    sum += upper + (lower - upper) * down[lane];
                }
                let [red, green, blue, _] = (sum * (1.0 / each as f32)).to_array();
                *texel = [red, green, blue];
            }
        }
    }

    fn corners(&self, left: usize, top: usize) -> [f32x4; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
            let [red, green, blue] = self.texels[(top + y).min(self.height - 1) * self.width + (left + x) % self.width];
            f32x4::from_array([red, green, blue, 0.0])
        })
    }
}

/// Where the samples of a line of a face lie in the panorama, from 0 to 1: all those of four texels, and so on.
fn places(face: usize, y: usize, size: usize, samples: usize) -> Vec<[f32x4; 2]> {
    let mut places = Vec::with_capacity(size / 4 * samples * samples);
    let lanes = f32x4::from_array([0.0, 1.0, 2.0, 3.0]) * (2.0 / size as f32);
    for x in (0..size).step_by(4) {
        for across in 0..samples {
            let s = lanes + coordinate(x * samples + across, size * samples);
            for down in 0..samples {
                let [x, y, z] = face_point(face, s, f32x4::splat(coordinate(y * samples + down, size * samples)));
                places.push([atan2(z, x) * (1.0 / TAU) + 0.5, atan2((x * x + z * z).sqrt(), y) * (1.0 / PI)]);
            }
        }
    }
    places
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
