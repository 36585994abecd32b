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
use super::tree::{Light, LightTree};
use glam::Vec3;
use multiversion::multiversion;
use rayon::prelude::*;

/// The side of a tile of output texels that share a cut.
const TILE: usize = 4;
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
        let (open, cut, waiting) = (tree.roots().collect(), Vec::new(), Vec::new());
        let mut filter = Filter { tree, alpha, size, face, top, texels, open, cut, waiting };
        for left in (0..size).step_by(region_side) {
            filter.square(left, 0, region_side, 0);
        }
    });
    Cube { size, texels }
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
    open: Vec<u32>,
    /// The lights that those squares have settled.
    cut: Vec<Light>,
    waiting: Vec<u32>,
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
            let averages = average(&self.cut, &std::array::from_fn(|at| normal(at % TILE, at / TILE)), self.alpha);
            for (y, line) in averages.chunks(TILE).enumerate() {
                self.texels[(row + y) * size + left..][..TILE].copy_from_slice(line);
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
        while let Some(node) = self.waiting.pop() {
            let light = self.tree.light(node);
            let is_behind = light.direction.dot(middle) < -(radius + 2.0 * light.width);
            if is_behind || light.width == 0.0 {
                continue;
            }
            let is_coarse_at = |gap: f32| {
                light.width > widest
                    || light.solid_angle > OPENING_RATIO * OPENING_RATIO * (gap * gap + lobe_width * lobe_width)
            };
            let distance = light.direction.distance(middle);
            match self.tree.children(node) {
                Some(children) if is_coarse_at((distance - radius).max(0.0)) => {
                    if !is_tile && !is_coarse_at(distance + radius / 2.0) {
                        self.open.push(node);
                    } else if self.tree.children(children.start).is_none() && is_tile {
                        self.cut.extend_from_slice(self.tree.lights(children));
                    } else {
                        self.waiting.extend(children);
                    }
                }
                _ => self.cut.push(*light),
            }
        }
    }
}

/// Each texel has a lane of its own, so wider registers change no sum. Dividing by the same sum over solid
/// angles keeps an even sky exactly even.
#[multiversion(targets("x86_64+avx2"))]
fn average(cut: &[Light], normals: &[Vec3; TILE * TILE], alpha: f32) -> [[f32; 3]; TILE * TILE] {
    let (slope, [x, y, z]) = ((1.0 - alpha * alpha) / 2.0, [0, 1, 2].map(|axis| normals.map(|normal| normal[axis])));
    let [mut red, mut green, mut blue, mut total] = [[0.0_f32; TILE * TILE]; 4];
    for &Light { flux, solid_angle, direction, .. } in cut {
        for at in 0..TILE * TILE {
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
    std::array::from_fn(|at| [red[at], green[at], blue[at]].map(|sum| sum / total[at]))
}
