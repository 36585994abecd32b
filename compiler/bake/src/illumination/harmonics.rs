//! Irradiance as spherical harmonics of up to the second order (Ramamoorthi and Hanrahan 2001).

use glam::Vec3;
use wide::f32x4;

/// What takes the mean of radiance times each harmonic to its term of the irradiance over π.
const FACTORS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];

/// 1, and then `harmonics` in illumination.wgsl.
fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, x * x - z * z, 3.0 * y * y - 1.0]
}

#[derive(Clone, Copy, Default)]
pub struct Harmonics(pub [f32x4; 9]);

impl Harmonics {
    /// `light` is radiance times the share of the sphere that it stands for. `extra` rides along as a fourth channel.
    pub fn add(&mut self, direction: Vec3, light: Vec3, extra: f32) {
        let light = f32x4::from_array(light.extend(extra).into());
        for ((term, harmonic), factor) in self.0.iter_mut().zip(harmonics(direction)).zip(FACTORS) {
            *term += light * (harmonic * factor);
        }
    }

    /// Divided by π.
    pub fn irradiance(&self, normal: Vec3) -> f32x4 {
        self.0.iter().zip(harmonics(normal)).fold(f32x4::ZERO, |sum, (&term, harmonic)| sum + term * harmonic)
    }

    pub fn term(&self, index: usize) -> Vec3 {
        Vec3::from_slice(self.0[index].as_array())
    }

    pub fn mean(&self) -> Vec3 {
        self.term(0)
    }

    pub fn extra(&self) -> f32 {
        self.0[0].as_array()[3]
    }

    #[must_use]
    pub fn plus(&self, other: &Self, share: f32) -> Self {
        Self(std::array::from_fn(|term| self.0[term] + other.0[term] * share))
    }

    #[must_use]
    pub fn mixed(&self, other: &Self, share: f32) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + (other.0[index] - self.0[index]) * share))
    }
}
