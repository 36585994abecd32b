//! Tells a change in a scene from another driver's rounding.
//!
//! Drivers differ by a step or so of colour, in lone pixels, and in how much of an edge pixel they
//! cover. A scene that has changed shows either a spot of a new colour or an area that has shifted
//! as one, so those two are looked for, in CIELAB. docs/measurements.md has the calibration.

use bloss_bake::srgb;
use glam::{DVec4, Mat3, UVec2, Vec3, Vec4, Vec4Swizzles};
use image::{Rgb, RgbImage};
use rayon::prelude::*;

/// A spot is this many pixels, within three by three, …
const SPOT_PIXELS: usize = 3;
/// … each at least this far from every blend of the other picture's pixels around it.
const SPOT_DISTANCE: f32 = 4.0;
/// The radius of a square area, and how far its mean colour may shift.
const AREAS: [(i32, f32); 3] = [(3, 1.6), (7, 0.8), (15, 0.6)];
/// How far the mean colour of all that is neither black nor white may shift. It finds a change of
/// light on something too small to fill an area.
const OVERALL: f32 = 0.6;
/// No pixel adds more than this to the overall shift, so that edges cannot decide it.
const LARGEST_SHARE: f32 = 2.5;
/// A pixel with this much contrast around it counts half in an area's mean.
const EDGE_CONTRAST: f32 = 8.0;
/// Added to an area's weight, so that a few calm pixels among edges cannot speak for it.
const QUORUM: f32 = 5.0;

/// A difference that is more than the tolerance.
pub struct Change {
    /// The least tolerance that would pass it.
    pub score: f32,
    /// The colour distance of each pixel.
    pub distances: Vec<f32>,
    /// The pixels that differ, and lie in a spot or an area that is past the tolerance.
    pub pixels: Vec<UVec2>,
    /// The corners of the box around them.
    pub min: UVec2,
    pub max: UVec2,
}

pub fn linear(color: &Rgb<u8>) -> Vec3 {
    Vec3::from(color.0.map(srgb::to_linear))
}

/// CIELAB, with the two chroma axes halved, as CIE94 about has them for middling colours.
fn lab(color: &Rgb<u8>) -> Vec3 {
    let to_xyz = Mat3::from_cols_array(&[0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505]);
    let relative = to_xyz * linear(color) / (to_xyz * Vec3::ONE);
    let Vec3 { x, y, z } = relative.map(|part| if part > 0.008856 { part.cbrt() } else { 7.787 * part + 16.0 / 116.0 });
    Vec3::new(116.0 * y - 16.0, 250.0 * (x - y), 100.0 * (y - z))
}

#[derive(Clone, Copy)]
struct Grid {
    width: i32,
    height: i32,
}

impl Grid {
    fn map<T: Send>(self, each: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.width as usize * self.height as usize).into_par_iter().map(each).collect()
    }

    /// The pixels within a reach to each side of one, itself included.
    fn around(self, at: usize, across: i32, down: i32) -> impl Iterator<Item = usize> {
        let (x, y) = (at as i32 % self.width, at as i32 / self.width);
        let columns = (x - across).max(0)..(x + across + 1).min(self.width);
        ((y - down).max(0)..(y + down + 1).min(self.height))
            .flat_map(move |y| columns.clone().map(move |x| (y * self.width + x) as usize))
    }
}

/// How far past the allowed difference each pixel's surroundings are, with 1 at the limit.
fn scores(grid: Grid, [expected, actual]: &[Vec<Vec3>; 2]) -> Vec<f32> {
    let range = |colors: &[Vec3], at| {
        grid.around(at, 1, 1)
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), near| (min.min(colors[near]), max.max(colors[near])))
    };
    let (strangeness, shifts): (Vec<f32>, Vec<Vec4>) = grid
        .map(|at| {
            let ((a_min, a_max), (b_min, b_max)) = (range(expected, at), range(actual, at));
            let (a, b) = (expected[at], actual[at]);
            let strangeness = a.distance(a.clamp(b_min, b_max)).max(b.distance(b.clamp(a_min, a_max)));
            let contrast = (a_max - a_min).min(b_max - b_min).length() / EDGE_CONTRAST;
            (strangeness, (b - a).extend(1.0) / (1.0 + contrast * contrast))
        })
        .into_iter()
        .unzip();

    let mut scores = grid.map(|at| {
        let mut near = [0.0; 9];
        near.iter_mut().zip(grid.around(at, 1, 1)).for_each(|(slot, pixel)| *slot = strangeness[pixel]);
        near.sort_unstable_by(|a, b| b.total_cmp(a));
        near[SPOT_PIXELS.min(strangeness.len()) - 1] / SPOT_DISTANCE
    });
    for (radius, allowed) in AREAS {
        let rows = grid.map(|at| grid.around(at, radius, 0).map(|near| shifts[near]).sum::<Vec4>());
        scores = grid.map(|at| {
            let sum: Vec4 = grid.around(at, 0, radius).map(|near| rows[near]).sum();
            scores[at].max(sum.xyz().length() / (sum.w + QUORUM) / allowed)
        });
    }

    let is_midtone = |at: &usize| (1.0..99.5).contains(&expected[*at].x);
    let shares =
        (0..scores.len()).filter(is_midtone).map(|at| (actual[at] - expected[at]).clamp_length_max(LARGEST_SHARE));
    let sum: DVec4 = shares.map(|share| share.extend(1.0).as_dvec4()).sum();
    let overall = (sum.xyz().length() / (sum.w + f64::from(QUORUM))) as f32 / OVERALL;
    (0..scores.len()).filter(is_midtone).for_each(|at| scores[at] = scores[at].max(overall));
    scores
}

/// `None` if two pictures of one size are alike.
pub fn change(expected: &RgbImage, actual: &RgbImage, tolerance: f32) -> Option<Change> {
    if expected == actual {
        return None;
    }
    let grid = Grid { width: expected.width() as i32, height: expected.height() as i32 };
    let colors = [expected, actual].map(|picture| grid.map(|at| lab(&Rgb(picture.as_chunks().0[at]))));
    let scores = scores(grid, &colors);
    let score = scores.iter().copied().fold(0.0, f32::max);
    if score <= tolerance && tolerance > 0.0 {
        return None;
    }
    let distances = grid.map(|at| colors[0][at].distance(colors[1][at]));
    let differing = || (0..distances.len()).filter(|&at| distances[at] > 0.0);
    let mut chosen: Vec<usize> =
        differing().filter(|&at| grid.around(at, 1, 1).any(|near| scores[near] > tolerance)).collect();
    if chosen.is_empty() || tolerance == 0.0 {
        chosen = differing().collect();
    }
    let pixels: Vec<UVec2> =
        chosen.iter().map(|&at| UVec2::new(at as u32 % expected.width(), at as u32 / expected.width())).collect();
    let (min, max) = pixels.iter().fold((UVec2::MAX, UVec2::ZERO), |(min, max), &at| (min.min(at), max.max(at)));
    Some(Change { score, distances, pixels, min, max })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lab_has_the_published_values_for_the_primaries() {
        let published = [
            ([255, 0, 0], [53.24, 80.09, 67.20]),
            ([0, 0, 255], [32.30, 79.19, -107.86]),
            ([255; 3], [100.0, 0.0, 0.0]),
        ];
        for (color, expected) in published {
            assert!((lab(&Rgb(color)) * Vec3::new(1.0, 2.0, 2.0)).abs_diff_eq(expected.into(), 0.05), "{color:?}");
        }
    }

    #[test]
    fn one_step_of_rounding_passes_on_any_flat_grey_and_in_any_noise() {
        let mut random = fastrand::Rng::with_seed(1);
        let flat = |color: [u8; 3]| RgbImage::from_pixel(32, 32, Rgb(color));
        for level in 0..255 {
            assert!(change(&flat([level; 3]), &flat([level + 1; 3]), 1.0).is_none(), "{level}");
            let color = [level, random.u8(1..255), random.u8(1..255)];
            let noisy =
                RgbImage::from_fn(32, 32, |_, _| Rgb(color.map(|part| part.saturating_add_signed(random.i8(-1..=1)))));
            assert!(change(&flat(color), &noisy, 1.0).is_none(), "{color:?}");
            assert!(change(&flat(color), &noisy, 0.0).is_some());
        }
    }

    #[test]
    fn a_twentieth_more_light_shows_on_a_small_thing_against_black() {
        let lit = |exposure: f32| {
            RgbImage::from_fn(64, 64, |x, y| {
                let light = (1.0 - (x.abs_diff(32).pow(2) + y.abs_diff(32).pow(2)) as f32 / 25.0).max(0.0) * 0.5;
                Rgb([((light * exposure).powf(1.0 / 2.2) * 255.0).round() as u8; 3])
            })
        };
        assert!(change(&lit(1.0), &lit(1.05), 1.0).is_some() && change(&lit(1.0), &lit(1.005), 1.0).is_none());
    }

    #[test]
    fn five_pixels_of_any_shape_show_anywhere_even_at_equal_brightness() {
        let shapes: [[(u32, u32); 5]; 3] = [
            [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)],
            [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0)],
            [(0, 0), (1, 1), (2, 2), (3, 3), (4, 4)],
        ];
        for (shape, corner) in shapes.iter().flat_map(|shape| [0, 17, 35].map(|corner| (shape, corner))) {
            for color in [[105; 3], [150, 110, 120]] {
                let plain = RgbImage::from_pixel(40, 40, Rgb([120; 3]));
                let mut marked = plain.clone();
                shape.iter().for_each(|(x, y)| marked.put_pixel(x + corner, y + corner, Rgb(color)));
                for found in [change(&plain, &marked, 1.0), change(&marked, &plain, 1.0)] {
                    assert_eq!(found.map(|found| (found.pixels.len(), found.min.x)), Some((5, corner)));
                }
            }
        }
    }
}
