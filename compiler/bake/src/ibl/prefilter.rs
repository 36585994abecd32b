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
use super::panorama::Panorama;
use glam::Vec3;
use rayon::prelude::*;
use std::f64::consts::{PI, TAU};
use wide::f32x4;

/// The side of a tile of output texels that share a cut.
const TILE: usize = 4;
/// The side of the largest square of output texels that shares any of its cut.
const REGION: usize = 16;
/// The side of the tree's coarsest level.
const ROOT_SIZE: usize = 4;
/// A node is split while it is wider than this share of its distance from the lobe's middle.
const OPENING_RATIO: f32 = 0.42;
/// The widest node, in radians, that resolves the kink in the weight at the horizon.
const WIDEST_NODE: f32 = 0.15;

#[derive(Clone, Copy, Default)]
struct Light {
    /// Radiance times solid angle.
    flux: Vec3,
    solid_angle: f32,
    /// The sum of directions weighted by flux, until the tree is complete; then a unit vector.
    direction: Vec3,
}

impl Light {
    fn merge(&mut self, other: &Self) {
        self.flux += other.flux;
        self.solid_angle += other.solid_angle;
        self.direction += other.direction;
    }
}

pub struct LightTree {
    /// Coarsest first, each laid out as a cube of twice the size before.
    levels: Vec<Vec<Light>>,
}

impl LightTree {
    pub fn new(panorama: &Panorama, leaf_size: usize) -> Self {
        let mut levels = vec![leaves(panorama, leaf_size)];
        let mut size = leaf_size;
        while size > ROOT_SIZE {
            size /= 2;
            let parent = |texel| {
                let mut sum = Light::default();
                cube::children(texel, size).iter().for_each(|&child| sum.merge(&levels[0][child]));
                sum
            };
            levels.insert(0, (0..6 * size * size).map(parent).collect());
        }
        for light in levels.iter_mut().flatten() {
            light.direction = light.direction.as_dvec3().normalize_or_zero().as_vec3();
        }
        Self { levels }
    }

    pub fn convolve(&self, size: usize, roughness: f32) -> Cube {
        let region_side = size.min(REGION);
        let roots: Vec<Node> = (0..self.levels[0].len()).map(|index| Node { depth: 0, index }).collect();
        let mut texels = vec![[0.0; 3]; 6 * size * size];
        texels.par_chunks_mut(size * region_side).enumerate().for_each(|(strip, texels)| {
            let (face, top) = (strip * region_side / size, strip * region_side % size);
            let mut filter =
                Filter { tree: self, alpha: roughness * roughness, size, face, top, texels, cut: Cut::default() };
            for left in (0..size).step_by(region_side) {
                filter.square(left, 0, region_side, roots.clone());
            }
        });
        Cube { size, texels }
    }
}

#[derive(Clone, Copy)]
struct Node {
    depth: usize,
    index: usize,
}

/// Fills one strip of one face of the output.
struct Filter<'a> {
    tree: &'a LightTree,
    alpha: f32,
    size: usize,
    face: usize,
    top: usize,
    texels: &'a mut [[f32; 3]],
    cut: Cut,
}

impl Filter<'_> {
    /// Fills a square of the strip. The cut already holds the lights that are far from it, and
    /// `open` holds the rest; quartering the square settles each light once for many texels.
    fn square(&mut self, left: usize, row: usize, side: usize, open: Vec<Node>) {
        let (face, top, size) = (self.face, self.top + row, self.size);
        let normal = |x: usize, y: usize| cube::direction(face, left + x, top + y, size);
        let inherited = self.cut.count;
        let last = side - 1;
        let near =
            self.settle(open, [normal(0, 0), normal(last, 0), normal(0, last), normal(last, last)], side == TILE);
        if side == TILE {
            self.cut.clear_spare_lanes();
            for (x, y) in (0..TILE * TILE).map(|at| (at % TILE, at / TILE)) {
                self.texels[(row + y) * size + left + x] = self.cut.average(normal(x, y), self.alpha);
            }
        } else {
            for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                self.square(left + x * side / 2, row + y * side / 2, side / 2, near.clone());
            }
        }
        self.cut.count = inherited;
    }

    /// Adds to the cut the nodes that are fine enough for all normals between `corners`, and
    /// returns those so near that only a smaller square can tell. A tile leaves none.
    fn settle(&mut self, mut open: Vec<Node>, corners: [Vec3; 4], is_tile: bool) -> Vec<Node> {
        let middle = corners.iter().sum::<Vec3>().normalize();
        let radius = corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
        let lobe_width = 2.0 * self.alpha;
        let mut near = Vec::new();
        while let Some(node @ Node { depth, index }) = open.pop() {
            let light = &self.tree.levels[depth][index];
            let width = light.solid_angle.sqrt();
            let is_behind = light.direction.dot(middle) < -(radius + 2.0 * width);
            if is_behind || width == 0.0 {
                continue;
            }
            let is_coarse_at = |gap: f32| {
                width > WIDEST_NODE
                    || light.solid_angle > OPENING_RATIO * OPENING_RATIO * (gap * gap + lobe_width * lobe_width)
            };
            let distance = light.direction.distance(middle);
            if depth + 1 == self.tree.levels.len() || !is_coarse_at((distance - radius).max(0.0)) {
                self.cut.push(light);
            } else if is_tile || is_coarse_at(distance + radius / 2.0) {
                open.extend(cube::children(index, ROOT_SIZE << depth).map(|index| Node { depth: depth + 1, index }));
            } else {
                near.push(node);
            }
        }
        near
    }
}

/// Drops each texel of the panorama into the leaf that it lies in. Texels larger than a leaf are
/// dropped in parts.
fn leaves(panorama: &Panorama, size: usize) -> Vec<Light> {
    let (parts_across, parts_down) = ((size * 4).div_ceil(panorama.width), (size * 2).div_ceil(panorama.height));
    let (width, height) = (panorama.width * parts_across, panorama.height * parts_down);
    let azimuths: Vec<_> =
        (0..width).map(|column| libm::sincos(((column as f64 + 0.5) / width as f64 - 0.5) * TAU)).collect();
    let mut leaves = vec![Light::default(); 6 * size * size];
    for row in 0..height {
        let polar = |offset: f64| libm::sincos((row as f64 + offset) / height as f64 * PI);
        let solid_angle = ((polar(0.0).1 - polar(1.0).1) * TAU / width as f64) as f32;
        let (across, up) = polar(0.5);
        let line = &panorama.texels[row / parts_down * panorama.width..][..panorama.width];
        for (&radiance, azimuths) in line.iter().zip(azimuths.chunks(parts_across)) {
            let flux = Vec3::from(radiance) * solid_angle;
            // The small term gives a black region a centre too.
            let weight = flux.element_sum() + solid_angle * 1e-9;
            for (sin, cos) in azimuths {
                let direction = Vec3::new((cos * across) as f32, up as f32, (sin * across) as f32);
                leaves[cube::texel_towards(direction, size)].merge(&Light {
                    flux,
                    solid_angle,
                    direction: direction * weight,
                });
            }
        }
    }
    leaves
}

/// The lights that one tile sees.
#[derive(Default)]
struct Cut {
    /// Groups of four lights: x, y, z, red, green, blue and solid angle, one light in each lane.
    groups: Vec<[[f32; 4]; 7]>,
    count: usize,
}

impl Cut {
    /// Lanes past the count may hold the lights of an earlier tile.
    fn clear_spare_lanes(&mut self) {
        let count = self.count;
        while !self.count.is_multiple_of(4) {
            self.push(&Light::default());
        }
        self.count = count;
    }

    fn push(&mut self, &Light { flux, solid_angle, direction }: &Light) {
        if self.count == self.groups.len() * 4 {
            self.groups.push([[0.0; 4]; 7]);
        }
        let values = [direction.x, direction.y, direction.z, flux.x, flux.y, flux.z, solid_angle];
        for (lanes, value) in self.groups[self.count / 4].iter_mut().zip(values) {
            lanes[self.count % 4] = value;
        }
        self.count += 1;
    }

    /// Dividing by the same sum over solid angles keeps an even sky exactly even.
    fn average(&self, normal: Vec3, alpha: f32) -> [f32; 3] {
        let (alpha_squared, slope) = (f32x4::splat(alpha * alpha), f32x4::splat((1.0 - alpha * alpha) / 2.0));
        let mut sums = [f32x4::ZERO; 4];
        for group in &self.groups[..self.count.div_ceil(4)] {
            let [x, y, z, red, green, blue, solid_angle] = group.map(f32x4::from_array);
            let cosine = (x * normal.x + y * normal.y + z * normal.z).fast_max(f32x4::ZERO);
            let root = alpha_squared + slope * (f32x4::ONE - cosine);
            let weight = cosine / (root * root);
            sums = [
                sums[0] + red * weight,
                sums[1] + green * weight,
                sums[2] + blue * weight,
                sums[3] + solid_angle * weight,
            ];
        }
        let [red, green, blue, total] = sums.map(f32x4::to_array).map(|[a, b, c, d]| (a + b) + (c + d));
        [red / total, green / total, blue / total]
    }
}
