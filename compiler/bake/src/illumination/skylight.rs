//! Takes the noise out of the sky's light. Each sector of the sky is summed once and well, so a probe's rays need
//! only tell how much of it is open.

use super::guide::{SECTORS, sector};
use super::harmonics::Harmonics;
use crate::trace::sampling::{Sampler, power_heuristic, spiral};
use crate::trace::{World, luminance};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

const RAYS: u32 = 1 << 15;

/// One ray's part in the sum of the sky's light.
pub struct Glimpse {
    pub direction: Vec3,
    /// If nothing were in its way.
    pub light: Vec3,
    /// The share of it that arrives.
    pub open: f32,
}

pub struct Skylight([Harmonics; SECTORS]);

impl Skylight {
    pub fn new(world: &World) -> Self {
        let (mut sectors, even) = ([Harmonics::default(); SECTORS], 1.0 / (4.0 * PI));
        let mut add = |direction: Vec3, light: Vec3| sectors[sector(direction)].add(direction, light, luminance(light));
        for (index, direction) in (0..).zip(spiral(RAYS as usize)) {
            let ((radiance, density), [a, b, ..]) = (world.sky.light(direction), Sampler::new(index, 0).next());
            add(direction, radiance * power_heuristic(even, density) / RAYS as f32);
            if let Some((direction, radiance, density)) = world.sky.sample([a, b]) {
                add(direction, radiance * (power_heuristic(density, even) * even / density / RAYS as f32));
            }
        }
        Self(sectors)
    }

    /// What a probe would hold with nothing around it.
    pub fn whole(&self) -> Harmonics {
        self.0.iter().fold(Harmonics::default(), |sum, each| sum.plus(each, 1.0))
    }

    /// Replaces what the glimpses found of each sector with its true light, as far as it is open.
    pub fn correct(&self, light: &mut Harmonics, glimpses: &[Glimpse], strength: f32) {
        let mut sums = [Vec2::ZERO; SECTORS];
        for each in glimpses {
            sums[sector(each.direction)] += Vec2::new(each.open, 1.0) * luminance(each.light);
        }
        // A sector that no ray went through is as open as those around it.
        let share = |at: usize, count: usize| {
            let sum: Vec2 = sums[at / count * count..][..count].iter().sum();
            Some(sum.x / sum.y).filter(|share| share.is_finite())
        };
        let shares: [f32; SECTORS] = std::array::from_fn(|at| {
            [1, 4, 16].into_iter().find_map(|count| share(at, count)).unwrap_or(0.0) * strength
        });
        for each in glimpses {
            let found = each.light * -shares[sector(each.direction)];
            light.add(each.direction, found, luminance(found));
        }
        *light = self.0.iter().zip(shares).fold(*light, |sum, (each, share)| sum.plus(each, share));
    }
}
