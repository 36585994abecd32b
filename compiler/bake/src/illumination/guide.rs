//! Sends a probe's rays towards what its neighbours found to be bright, such as a patch of sun or a window.

use crate::octahedron::{fold, unfold};
use crate::trace::sampling::Choices;
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use std::f32::consts::PI;
use std::sync::LazyLock;

/// Of the octahedron's bins.
const SIDE: u32 = 32;
const BINS: usize = (SIDE * SIDE) as usize;
pub const SECTORS: usize = 64;
/// The rest of the rays go everywhere, whatever was found.
const MOST_GUIDED: f32 = 0.65;
const MOST_SPOTS: usize = 256;

/// Bins are numbered along a Z-order curve, so that evenly spread numbers give evenly spread rays.
fn bin(cell: UVec2) -> usize {
    let spread = |bits: u32| {
        [(4, 0x0F0F), (2, 0x3333), (1, 0x5555)].iter().fold(bits, |bits, (by, kept)| (bits | bits << by) & kept)
    };
    (spread(cell.x) | spread(cell.y) << 1) as usize
}

fn bin_of(direction: Vec3) -> usize {
    bin((fold(direction) * SIDE as f32).as_uvec2().min(UVec2::splat(SIDE - 1)))
}

/// Each is a square of bins, and each four of them are a square too.
pub fn sector(direction: Vec3) -> usize {
    bin_of(direction) / (BINS / SECTORS)
}

fn cell(bin: usize) -> Vec2 {
    let packed = |bits: u32| {
        [(1, 0x3333), (2, 0x0F0F), (4, 0x00FF)]
            .iter()
            .fold(bits & 0x5555, |bits, (by, kept)| (bits | bits >> by) & kept)
    };
    UVec2::new(packed(bin as u32), packed(bin as u32 >> 1)).as_vec2()
}

/// The solid angle that a bin would have if all of it were like this point of the octahedron.
fn solid_angle(point: Vec3) -> f32 {
    4.0 / BINS as f32 / (point.length_squared() * point.length())
}

static EVEN: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..BINS).map(|bin| solid_angle(unfold((cell(bin) + 0.5) / SIDE as f32)) / (4.0 * PI)).collect());

/// The bright things that a block of probes saw.
#[derive(Clone, Default)]
pub struct Spots {
    /// Positions, or with w = 0 directions into the sky. All count the same.
    places: Vec<Vec4>,
    /// Their share of the block's light.
    share: f32,
}

impl Spots {
    /// Each place comes with its share of the light of one of the probes.
    pub fn new(found: &[(Vec4, f32)], probes: usize) -> Self {
        let (choices, count) = (Choices::from_iter(found.iter().map(|each| each.1)), found.len().min(MOST_SPOTS));
        let picked = (0..count).filter_map(|at| choices.pick((at as f32 + 0.5) / count as f32));
        Self { places: picked.map(|(index, _)| found[index].0).collect(), share: choices.total() / probes as f32 }
    }

    /// These count as much as a few of the others.
    pub fn joined<'a>(&'a self, others: impl Iterator<Item = &'a Self>) -> Self {
        let all = Vec::from_iter(std::iter::repeat_n(self, 4).chain(others));
        let weighed =
            |spots: &&'a Self| spots.places.iter().map(|&place| (place, spots.share / spots.places.len() as f32));
        let joined = Self::new(&Vec::from_iter(all.iter().flat_map(weighed)), all.len());
        Self { share: joined.share.max(self.share), ..joined }
    }
}

pub struct Guide(Choices);

impl Guide {
    pub fn new(position: Vec3, spots: &Spots) -> Self {
        let guided = if spots.places.is_empty() { 0.0 } else { (spots.share * 1.5).min(MOST_GUIDED) };
        let mut weights: Vec<f32> = EVEN.iter().map(|share| share * (1.0 - guided)).collect();
        for place in &spots.places {
            let middle = fold((place.xyz() - position * place.w).normalize_or(Vec3::Y)) * SIDE as f32;
            // It is spread over the bins around it, since it stands for a patch and not a point.
            for step in [[-0.6, -0.6], [0.6, -0.6], [-0.6, 0.6], [0.6, 0.6], [0.0, 0.0]] {
                let cell = (middle + Vec2::from(step)).as_uvec2().min(UVec2::splat(SIDE - 1));
                weights[bin(cell)] += guided / (5 * spots.places.len()) as f32;
            }
        }
        Self(weights.into_iter().collect())
    }

    /// A direction and its density. `along` runs through the bins.
    pub fn sample(&self, along: f32, across: f32) -> Option<(Vec3, f32)> {
        let (bin, within) = self.0.pick(along)?;
        let point = unfold((cell(bin) + Vec2::new(across, within)) / SIDE as f32);
        Some((point.normalize(), self.0.chance(bin) / solid_angle(point)))
    }

    pub fn density(&self, direction: Vec3) -> f32 {
        self.0.chance(bin_of(direction)) / solid_angle(direction / direction.abs().element_sum())
    }
}
