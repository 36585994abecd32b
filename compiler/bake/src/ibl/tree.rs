//! A panorama as small lights, summed into a quadtree on each face of a cube.

use super::cube;
use super::panorama::Panorama;
use glam::Vec3;
use std::f64::consts::{PI, TAU};
use std::ops::Range;

/// The nodes of the coarsest level, which is 4 × 4 on each face.
const ROOTS: usize = 6 * 16;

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

/// The levels from the coarsest, each face of each in Z order, so that four children lie together.
pub struct LightTree(Vec<Light>);

fn first_child(node: usize) -> usize {
    ROOTS + 4 * node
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
            // Its square could be too small or too large for a float.
            let way = light.direction / light.direction.abs().max_element();
            lights[node] = Light { direction: way.normalize_or_zero(), width: light.solid_angle.sqrt(), ..light };
        }
        Self(lights)
    }

    pub fn roots(&self) -> Range<u32> {
        0..ROOTS as u32
    }

    pub fn children(&self, node: u32) -> Option<Range<u32>> {
        let first = first_child(node as usize);
        (first < self.0.len()).then_some(first as u32..first as u32 + 4)
    }

    pub fn light(&self, node: u32) -> &Light {
        &self.0[node as usize]
    }

    pub fn lights(&self, nodes: Range<u32>) -> &[Light] {
        &self.0[nodes.start as usize..nodes.end as usize]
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
                leaves[face * size * size + spaced[x] + 2 * spaced[y]].merge(&light);
            }
        }
    }
}
