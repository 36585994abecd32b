//! Convolves a panorama with the GGX lobe, without random sampling.
//!
//! With the view along the normal (Karis 2013), a direction at cosine `c` to the normal has the
//! half-vector cos² = (1 + c)/2, so its weight D(h)·c is, up to a constant,
//!
//! ```text
//! c / (α² + (1 − α²)(1 − c)/2)²
//! ```
//!
//! Every texel of the panorama is a small light, and the lights are summed into a quadtree on each
//! face of a cube. A tile of output texels adds up one cut through that tree: fine where the
//! weight changes quickly and coarse elsewhere, as in Barnes and Hut's method. Each light counts
//! exactly once, so a sun keeps its energy and cannot make fireflies. A node stands at the
//! centre of its light, which cancels the first-order error of merging.

use super::cube::{self, Cube};
use super::tree::{self, Light, LightTree};
use glam::Vec3;
use multiversion::multiversion;
use rayon::prelude::*;
use wide::f32x4;

/// The side of a tile of output texels that share a cut.
const TILE: usize = 4;
/// Texels whose sums all fit in registers.
const AT_ONCE: usize = 8;
/// The side of the largest square of output texels that shares any of its cut.
const REGION: usize = 16;
/// A node is split while it is wider than this share of its distance from the lobe's middle.
const OPENING_RATIO: f32 = 0.42;
/// The widest node, in radians, that resolves the kink in the weight at the horizon.
const WIDEST_NODE: f32 = 0.15;
/// A lobe with a smaller α has too little weight at the horizon for that to matter.
const NARROW_LOBE: f32 = 0.1;

pub fn convolve(tree: &LightTree, size: usize, roughness: f32) -> Cube {
    let (region_side, alpha) = (size.min(REGION), roughness * roughness);
    let mut texels = vec![[0.0; 3]; 6 * size * size];
    texels.par_chunks_mut(size * region_side).enumerate().for_each(|(strip, texels)| {
        let (face, top) = (strip * region_side / size, strip * region_side % size);
        let (open, cut, waiting) = (tree::ROOT_FAMILIES.map(Siblings::all).collect(), Vec::new(), Vec::new());
        let mut filter = Filter { tree, alpha, size, face, top, texels, open, cut, waiting };
        for left in (0..size).step_by(region_side) {
            filter.square(left, 0, region_side, 0);
        }
    });
    Cube { size, texels }
}

/// Some of the four nodes of a family, which are judged side by side.
#[derive(Clone, Copy)]
struct Siblings {
    family: u32,
    /// A bit for each.
    members: u32,
}

impl Siblings {
    fn all(family: u32) -> Self {
        Self { family, members: 0b1111 }
    }
}

/// Fills one strip of one face of the output.
struct Filter<'a> {
    tree: &'a LightTree,
    alpha: f32,
    size: usize,
    face: usize,
    top: usize,
    texels: &'a mut [[f32; 3]],
    /// The nodes that each square around this one has left to its quarters, from the largest square.
    open: Vec<Siblings>,
    /// The lights that those squares have settled.
    cut: Vec<Light>,
    waiting: Vec<Siblings>,
}

impl Filter<'_> {
    /// Fills a square of the strip. The cut already holds the lights that are far from it, and the rest are
    /// open from `first_open` on; quartering the square settles each light once for many texels.
    fn square(&mut self, left: usize, row: usize, side: usize, first_open: usize) {
        let (face, top, size) = (self.face, self.top + row, self.size);
        let normal = |x: usize, y: usize| cube::direction(face, left + x, top + y, size);
        let (inherited, own_open, last) = (self.cut.len(), self.open.len(), side - 1);
        self.settle(first_open, [normal(0, 0), normal(last, 0), normal(0, last), normal(last, last)], side == TILE);
        if side == TILE {
            for first_row in (0..TILE).step_by(AT_ONCE / TILE) {
                let (place, mut normals) = (|at: usize| (at % TILE, first_row + at / TILE), [[0.0; AT_ONCE]; 3]);
                for (at, (x, y)) in (0..AT_ONCE).map(place).enumerate() {
                    [normals[0][at], normals[1][at], normals[2][at]] = normal(x, y).into();
                }
                let [red, green, blue] = average(&self.cut, normals, self.alpha);
                for (at, (x, y)) in (0..AT_ONCE).map(place).enumerate() {
                    self.texels[(row + y) * size + left + x] = [red[at], green[at], blue[at]];
                }
            }
        } else {
            for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                self.square(left + x * side / 2, row + y * side / 2, side / 2, own_open);
            }
        }
        self.cut.truncate(inherited);
        self.open.truncate(own_open);
    }

    /// Adds to the cut the nodes that are fine enough for all normals between `corners`, and leaves
    /// open those so near that only a smaller square can tell. A tile leaves none.
    fn settle(&mut self, first_open: usize, corners: [Vec3; 4], is_tile: bool) {
        let middle = corners.iter().sum::<Vec3>().normalize();
        let radius = corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
        let (lobe_width, widest) = (2.0 * self.alpha, if self.alpha < NARROW_LOBE { f32::MAX } else { WIDEST_NODE });
        self.waiting.extend_from_slice(&self.open[first_open..]);
        while let Some(Siblings { family, members }) = self.waiting.pop() {
            let lights = self.tree.family(family);
            let [x, y, z, width] =
                f32x4::transpose(lights.map(|light| light.direction.extend(light.width).to_array().into()));
            let is_ahead = (x * middle.x + y * middle.y + z * middle.z).simd_ge(-(width * 2.0 + radius));
            let counted = members & (is_ahead & width.simd_gt(f32x4::ZERO)).to_bitmask();
            if !self.tree.has_children(family) {
                each_of(counted).for_each(|member| self.cut.push(lights[member]));
                continue;
            }
            let coarse_at = |gap: f32x4| {
                let reach = (gap * gap + lobe_width * lobe_width) * (OPENING_RATIO * OPENING_RATIO);
                (width.simd_gt(f32x4::splat(widest)) | (width * width).simd_gt(reach)).to_bitmask()
            };
            let (x, y, z) = (x - middle.x, y - middle.y, z - middle.z);
            let distance = (x * x + y * y + z * z).sqrt();
            let coarse = counted & coarse_at((distance - radius).fast_max(f32x4::ZERO));
            let split = if is_tile { coarse } else { coarse & coarse_at(distance + radius / 2.0) };
            each_of(counted & !coarse).for_each(|member| self.cut.push(lights[member]));
            self.open.extend((coarse != split).then_some(Siblings { family, members: coarse & !split }));
            each_of(split).for_each(|member| self.waiting.push(Siblings::all(tree::children(family, member))));
        }
    }
}

/// The numbers of the bits that are set.
fn each_of(mut members: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (members != 0).then_some(members.trailing_zeros() as usize % 4);
        members &= members.wrapping_sub(1);
        first
    })
}

/// Each texel has a lane of its own, so wider registers change no sum. Dividing by the same sum over solid
/// angles keeps an even sky exactly even.
#[multiversion(targets("x86_64+avx2"))]
fn average(cut: &[Light], normals: [[f32; AT_ONCE]; 3], alpha: f32) -> [[f32; AT_ONCE]; 3] {
    let (slope, [x, y, z]) = ((1.0 - alpha * alpha) / 2.0, normals);
    let [mut red, mut green, mut blue, mut total] = [[0.0_f32; AT_ONCE]; 4];
    for &Light { flux, solid_angle, direction, .. } in cut {
        for at in 0..AT_ONCE {
            let cosine = x[at] * direction.x + y[at] * direction.y + z[at] * direction.z;
            let cosine = if cosine > 0.0 { cosine } else { 0.0 };
            let root = alpha * alpha + slope * (1.0 - cosine);
            let weight = cosine / (root * root);
            red[at] += flux.x * weight;
            green[at] += flux.y * weight;
            blue[at] += flux.z * weight;
            total[at] += solid_angle * weight;
        }
    }
    for at in 0..AT_ONCE {
        (red[at], green[at], blue[at]) = (red[at] / total[at], green[at] / total[at], blue[at] / total[at]);
    }
    [red, green, blue]
}
