//! Evenly spread random numbers, and ways to turn them into choices and directions.

use glam::Vec3;
use std::f32::consts::TAU;

/// The Sobol sequence has this many points.
pub const MOST_SAMPLES: u32 = 1 << 16;

/// Farther along a path, plain random numbers do as well, and cost less.
const EVEN_DRAWS: u32 = 5;

/// Mixes numbers into a seed.
pub fn hash(numbers: impl IntoIterator<Item = u32>) -> u32 {
    numbers.into_iter().fold(0x9E37_79B9, |state: u32, number| {
        let mixed = (state.rotate_left(13) ^ number).wrapping_mul(0x7FEB_352D);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846C_A68B);
        mixed ^ mixed >> 16
    })
}

/// One path's numbers. Those of the paths that share a seed cover each four dimensions evenly.
pub struct Sampler {
    index: u32,
    seed: u32,
    draws: u32,
}

impl Sampler {
    pub fn new(index: u32, seed: u32) -> Self {
        Self { index, seed, draws: 0 }
    }

    pub fn next(&mut self) -> [f32; 4] {
        self.seed = hash([self.seed]);
        self.draws += 1;
        if self.draws <= EVEN_DRAWS {
            return sobol_burley::sample_4d(self.index % MOST_SAMPLES, 0, self.seed);
        }
        let own = hash([self.seed, self.index]);
        [0, 1, 2, 3].map(|lane| (hash([own.wrapping_add(lane)]) >> 8) as f32 / (1 << 24) as f32)
    }
}

/// A choice among weighted things.
#[derive(Default)]
pub struct Choices {
    /// Each one's weight, added to those before it.
    running: Vec<f32>,
}

impl FromIterator<f32> for Choices {
    fn from_iter<T: IntoIterator<Item = f32>>(weights: T) -> Self {
        let running = weights.into_iter().scan(0.0_f64, |sum, weight| {
            *sum += f64::from(weight);
            Some(*sum as f32)
        });
        Self { running: running.collect() }
    }
}

impl Choices {
    pub fn total(&self) -> f32 {
        self.running.last().copied().unwrap_or(0.0)
    }

    pub fn chance(&self, index: usize) -> f32 {
        (self.running[index] - self.before(index)) / self.total()
    }

    fn before(&self, index: usize) -> f32 {
        index.checked_sub(1).map_or(0.0, |earlier| self.running[earlier])
    }

    /// The thing at `share` of the total, and how far into its weight that is. `None` if there is no weight.
    pub fn pick(&self, share: f32) -> Option<(usize, f32)> {
        let wanted = (share * self.total()).min(self.total().next_down());
        let index = self.running.partition_point(|&sum| sum <= wanted);
        let (before, after) = (self.before(index), *self.running.get(index)?);
        (after > before).then(|| (index, ((wanted - before) / (after - before)).min(1.0_f32.next_down())))
    }
}

/// The unit vector at `height` along `axis`, and `turn` of the way around it.
pub fn around(axis: Vec3, height: f32, turn: f32) -> Vec3 {
    let ((sin, cos), (across, along)) = (libm::sincosf(turn * TAU), axis.any_orthonormal_pair());
    axis * height + (across * cos + along * sin) * (1.0 - height * height).max(0.0).sqrt()
}

pub fn cosine_direction(normal: Vec3, [first, second]: [f32; 2]) -> Vec3 {
    around(normal, (1.0 - first).sqrt(), second)
}

/// Directions that cover the sphere evenly, on a Fibonacci spiral.
pub fn spiral(count: usize) -> Vec<Vec3> {
    // The axis is askew, so that none runs along a wall.
    let (axis, golden) = (Vec3::new(0.13, 1.0, 0.07).normalize(), (3.0 - 5.0_f32.sqrt()) / 2.0);
    (0..count).map(|at| around(axis, 1.0 - (2 * at + 1) as f32 / count as f32, at as f32 * golden)).collect()
}

/// The weight of a sample that had the chance `own`, where another way of sampling had `other` (Veach 1995).
pub fn power_heuristic(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    if ratio > 0.0 { 1.0 / (1.0 + ratio * ratio) } else { 1.0 }
}
