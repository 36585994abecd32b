//! A panorama as small lights, summed into a quadtree on each face of a cube.

use super::cube;
use super::panorama::Panorama;
use glam::Vec3;
use std::f64::consts::{PI, TAU};
use std::ops::Range;

/// The nodes of the coarsest level, which is 4 × 4 on each face.
const ROOTS: usize = 6 * 16;
pub const ROOT_FAMILIES: Range<u32> = 0..ROOTS as u32 / 4;

#[derive(Clone, Copy, Default)]
pub struct Light {
    /// Radiance times solid angle.
    pub flux: Vec3,
    pub solid_angle: f32,
    /// The sum of directions weighted by flux, until the tree is complete; then a unit vector.
    pub direction: Vec3,
    /// In radians.
    pub width: f32,
}

impl Light {
    fn merge(&mut self, other: &Self) {
        self.flux += other.flux;
        self.solid_angle += other.solid_angle;
        self.direction += other.direction;
    }
}

/// The levels from the coarsest, each face of each in Z order, so that each family of four children lies together.
pub struct LightTree(Vec<Light>);

/// The family that a member of this one is split into.
pub fn children(family: u32, member: usize) -> u32 {
    ROOT_FAMILIES.end + 4 * family + member as u32
}

impl LightTree {
    /// `leaf_size` is a power of two.
    pub fn new(panorama: &Panorama, leaf_size: usize) -> Self {
        let leaves = 6 * leaf_size * leaf_size;
        let parents = (leaves - ROOTS) / 3;
        let mut lights = vec![Light::default(); parents + leaves];
        drop_texels(panorama, leaf_size, &mut lights[parents..]);
        for node in (0..lights.len()).rev() {
            let light = lights[node];
            if let Some(place) = node.checked_sub(ROOTS) {
                lights[place / 4].merge(&light);
            }
            lights[node] =
                Light { direction: light.direction.normalize_or_zero(), width: light.solid_angle.sqrt(), ..light };
        }
        Self(lights)
    }

    pub fn family(&self, family: u32) -> &[Light; 4] {
        &self.0.as_chunks().0[family as usize]
    }

    pub fn has_children(&self, family: u32) -> bool {
        (children(family, 0) as usize) < self.0.len() / 4
    }
}

/// Drops each texel of the panorama into the leaf that it lies in. Texels larger than a leaf are
/// dropped in parts.
fn drop_texels(panorama: &Panorama, size: usize, leaves: &mut [Light]) {
    let (parts_across, parts_down) = ((size * 4).div_ceil(panorama.width), (size * 2).div_ceil(panorama.height));
    let (width, height) = (panorama.width * parts_across, panorama.height * parts_down);
    let azimuths: Vec<_> =
        (0..width).map(|column| libm::sincos(((column as f64 + 0.5) / width as f64 - 0.5) * TAU)).collect();
    let spaced_bits = |cell: usize| (0..size.ilog2()).map(|bit| (cell >> bit & 1) << (2 * bit)).sum();
    let spaced: Vec<usize> = (0..size).map(spaced_bits).collect();
    let mut dropped = Vec::with_capacity(width);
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
                let (face, [x, y]) = cube::texel_towards(direction, size);
                let light = Light { flux, solid_angle, direction: direction * weight, width: 0.0 };
                dropped.push((face * size * size + spaced[x] + 2 * spaced[y], light));
            }
        }
        // In a loop of their own, the waits for memory overlap.
        dropped.drain(..).for_each(|(leaf, light)| leaves[leaf].merge(&light));
    }
}
