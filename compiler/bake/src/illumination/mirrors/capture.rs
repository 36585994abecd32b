//! Traces a reflection probe's picture on an octahedron, and blurs it for each roughness.
//!
//! The sky is kept apart, as the share of it that shows. The player then takes it from the environment, which is
//! sharper and does not shift as the viewer moves.

use super::Room;
use crate::ibl::mip_roughness;
use crate::illumination::field::Lit;
use crate::octahedron::{fold, unfold};
use crate::progress::Watch;
use crate::trace::sampling::{Sampler, around, hash};
use crate::trace::{Path, Ray, World, luminance};
use bloss_scene::Problem;
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::PI;
use wide::f32x4;

/// As many as the environment has mips.
pub const LEVELS: usize = 6;
const SMALLEST_SIDE: usize = 16;
/// For each texel of a blurred level.
const TAPS: u32 = 64;
/// The steps of the square root of the sky's share.
const OPEN_STEPS: f32 = 63.0;

#[derive(Clone, Copy)]
pub struct Texel {
    pub light: Vec3,
    /// In `OPEN_STEPS`.
    pub open: u32,
    /// With the sky's.
    brightness: f32,
}

/// The light of the scene, of the sky that shows, and of the whole sky.
type Sample = [f32x4; 3];

pub fn level_side(side: usize, level: usize) -> usize {
    (side >> level).max(SMALLEST_SIDE)
}

/// Of the roughest level.
pub fn mean(texels: &[Texel]) -> f32 {
    let count = SMALLEST_SIDE * SMALLEST_SIDE;
    texels[texels.len() - count..].iter().map(|texel| texel.brightness).sum::<f32>() / count as f32
}

/// The middles of its outermost texels lie on the octahedron's edges, so that filtering leaves no seam.
struct Picture {
    side: usize,
    samples: Vec<Sample>,
}

fn mixed(a: Sample, b: Sample, share: f32) -> Sample {
    [0, 1, 2].map(|part| a[part] + (b[part] - a[part]) * share)
}

/// `place` is in texels, and may lie past an edge.
fn direction(place: Vec2, side: usize) -> Vec3 {
    let Vec2 { mut x, mut y } = place / (side - 1) as f32;
    if !(0.0..=1.0).contains(&x) {
        (x, y) = (if x < 0.0 { -x } else { 2.0 - x }, 1.0 - y);
    }
    if !(0.0..=1.0).contains(&y) {
        (x, y) = (1.0 - x, if y < 0.0 { -y } else { 2.0 - y });
    }
    unfold(Vec2::new(x, y)).normalize()
}

impl Picture {
    fn new(side: usize, texel: impl Fn(Vec2) -> Sample + Sync) -> Self {
        let texel = |at: usize| texel(Vec2::new((at % side) as f32, (at / side) as f32));
        Self { side, samples: (0..side * side).into_par_iter().map(texel).collect() }
    }

    fn at(&self, direction: Vec3) -> Sample {
        let place = fold(direction) * (self.side - 1) as f32;
        let [x, y] = place.to_array().map(|part| (part as usize).min(self.side - 2));
        let row =
            |y: usize| mixed(self.samples[y * self.side + x], self.samples[y * self.side + x + 1], place.x - x as f32);
        mixed(row(y), row(y + 1), place.y - y as f32)
    }

    fn halved(&self) -> Self {
        Self::new(self.side / 2, |place| {
            let [a, b, c, d] = [[-0.3, -0.3], [0.3, -0.3], [-0.3, 0.3], [0.3, 0.3]]
                .map(|step| self.at(direction(place + Vec2::from(step), self.side / 2)));
            mixed(mixed(a, b, 0.5), mixed(c, d, 0.5), 0.5)
        })
    }
}

/// Samples the GGX lobe, each tap from the picture that is as coarse as its share of that (Křivánek and Colbert 2008).
fn blurred(pyramid: &[Picture], side: usize, roughness: f32) -> Picture {
    let squared = roughness * roughness * roughness * roughness;
    let tap = |index: u32| {
        let along = (index as f32 + 0.5) / TAPS as f32 / (1.0 + squared);
        let cos_half_squared = (1.0 - along) / (1.0 + (squared - 1.0) * along);
        let root = cos_half_squared * (squared - 1.0) + 1.0;
        let share = 4.0 * PI * root * root / squared / TAPS as f32 / (1.0 + squared);
        let level = 0.5 * libm::log2f(share * (pyramid[0].side * pyramid[0].side) as f32 / (4.0 * PI));
        (
            around(Vec3::Z, 2.0 * cos_half_squared - 1.0, index as f32 * 0.381_966),
            level.clamp(0.0, pyramid.len() as f32 - 1.001),
        )
    };
    let taps: Vec<(Vec3, f32)> = (0..TAPS).map(tap).collect();
    Picture::new(side, |place| {
        let normal = direction(place, side);
        let ((across, along), mut total) = (normal.any_orthonormal_pair(), 0.0);
        taps.iter().fold(Sample::default(), |mean, &(tap, level)| {
            let (way, lower) = (across * tap.x + along * tap.y + normal * tap.z, level as usize);
            total += tap.z;
            mixed(mean, mixed(pyramid[lower].at(way), pyramid[lower + 1].at(way), level.fract()), tap.z / total)
        })
    })
}

fn texel(sample: &Sample) -> Texel {
    let [scene, shown, whole] = sample.map(|part| Vec3::from_slice(part.as_array()));
    // What rounding takes from the sky's share goes to the scene's light.
    let share = if whole == Vec3::ZERO { 0.0 } else { luminance(shown) / luminance(whole) };
    let open = (share.clamp(0.0, 1.0).sqrt() * OPEN_STEPS + 0.05).floor();
    let light = (scene + shown - whole * (open * open / (OPEN_STEPS * OPEN_STEPS))).max(Vec3::ZERO);
    Texel { light, open: open as u32, brightness: luminance(scene + shown) }
}

pub struct Camera<'a> {
    world: &'a World<'a>,
    lit: Lit<'a>,
    samples: u32,
    sky: Picture,
}

impl<'a> Camera<'a> {
    pub fn new(world: &'a World<'a>, lit: Lit<'a>, side: usize, samples: u32) -> Self {
        let sky = Picture::new(side, |place| {
            let light = |index: u32| {
                let [x, y, ..] = Sampler::new(index, 0).next();
                world.sky.light(direction(place + Vec2::new(x, y) - 0.5, side)).0
            };
            [f32x4::from_array(((0..4).map(light).sum::<Vec3>() / 4.0).extend(0.0).into()); 3]
        });
        Self { world, lit, samples, sky }
    }

    fn sample(&self, room: &Room, [x, y]: [usize; 2]) -> Sample {
        let (side, mut scene, mut open) = (self.sky.side, Vec3::ZERO, Vec3::ZERO);
        for index in 0..self.samples {
            // Every texel has the same pattern, so that straight edges stay straight.
            let [across, down] = [
                (index as f32 + 0.5) / self.samples as f32,
                index.reverse_bits() as f32 / u32::MAX as f32 + 0.5 / self.samples as f32,
            ];
            let ray = Ray::endless(room.position, direction(Vec2::new(x as f32 + across, y as f32 + down) - 0.5, side));
            let path = Path { left_out: room.part, cache: Some(&self.lit), least_roughness: 0.2, ..Path::sharp(ray) };
            let traced = self.world.trace(path, &mut Sampler::new(index, hash([x as u32, y as u32])));
            (scene, open) = (scene + traced.direct + traced.indirect, open + traced.open);
        }
        let ([scene, open], sky) = (
            [scene, open].map(|sum| (sum / self.samples as f32).extend(0.0).to_array().into()),
            self.sky.samples[y * side + x][2],
        );
        [scene, sky * open, sky]
    }

    pub fn capture(&self, room: &Room, watch: Watch) -> Result<Vec<Texel>, Problem> {
        let side = self.sky.side;
        let rows =
            watch.map(&Vec::from_iter(0..side), |&y| Vec::from_iter((0..side).map(|x| self.sample(room, [x, y]))))?;
        let sharp = Picture { side, samples: rows.concat() };
        let pyramid = Vec::from_iter(std::iter::successors(Some(sharp), |last| (last.side > 8).then(|| last.halved())));
        let rough = Vec::from_iter(
            (1..LEVELS).map(|level| blurred(&pyramid, level_side(side, level), mip_roughness(level as u32))),
        );
        Ok(pyramid[..1].iter().chain(&rough).flat_map(|level| &level.samples).map(texel).collect())
    }
}
