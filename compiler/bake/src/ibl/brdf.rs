//! The split-sum table (Karis 2013): how much light GGX reflects, as `f0 * red + green`.
//!
//! Columns run over the cosine of the view angle and rows over roughness, both from exactly 0 at
//! the first texel to exactly 1 at the last.

use crate::cache::Key;
use crate::jobs::Step;
use crate::texture::BakedTexture;
use bloss_bundle::texture::{TextureFormat, TextureLayout};
use bloss_scene::Problem;
use glam::Vec2;
use half::f16;
use rayon::prelude::*;
use std::f32::consts::PI;
use wide::f32x4;

const SIZE: u32 = 64;
const SAMPLES: u32 = 512;

pub struct BrdfTable(Vec<Vec2>);

impl BrdfTable {
    pub fn new() -> Self {
        let points = hammersley();
        let texel = |at: u32| {
            let [cos_view, roughness] = [at % SIZE, at / SIZE].map(|step| step as f32 / (SIZE - 1) as f32);
            integrate(cos_view.max(1e-3), (roughness * roughness).max(1e-4), &points).into()
        };
        Self((0..SIZE * SIZE).into_par_iter().map(texel).collect())
    }

    /// Both run from 0 to 1.
    pub fn at(&self, cos_view: f32, roughness: f32) -> Vec2 {
        let place = Vec2::new(cos_view, roughness) * (SIZE - 1) as f32;
        let [x, y] = place.to_array().map(|part| (part as u32).min(SIZE - 2));
        let row =
            |y: u32| self.0[(y * SIZE + x) as usize].lerp(self.0[(y * SIZE + x + 1) as usize], place.x - x as f32);
        row(y).lerp(row(y + 1), place.y - y as f32)
    }
}

pub struct BrdfStep;

impl Step for BrdfStep {
    type Output = BakedTexture;

    fn key(&self) -> Key {
        Key::new("brdf 2", &(), [])
    }

    fn run(&self) -> Result<BakedTexture, Problem> {
        let texels: Vec<[f16; 2]> =
            BrdfTable::new().0.iter().map(|texel| texel.to_array().map(f16::from_f32)).collect();
        let layout = TextureLayout { format: TextureFormat::Rg16Float, width: SIZE, height: SIZE, faces: 1, mips: 1 };
        Ok(BakedTexture { layout, bytes: bytemuck::cast_slice(&texels).to_vec() })
    }
}

/// Evenly spread `(height, cos, sin)` points on half a cylinder, four at a time. The other half is its mirror image.
fn hammersley() -> Vec<[f32x4; 3]> {
    let four = |first: u32| {
        let indices = [0, 1, 2, 3].map(|lane| first + lane);
        let angles = indices.map(|index| (index.reverse_bits() as f32 / u32::MAX as f32 + 0.5 / SAMPLES as f32) * PI);
        [indices.map(|index| (index as f32 + 0.5) / SAMPLES as f32), angles.map(libm::cosf), angles.map(libm::sinf)]
            .map(f32x4::from_array)
    };
    (0..SAMPLES).step_by(4).map(four).collect()
}

/// Samples visible normals from a spherical cap (Dupuy and Benyoub 2023), which leaves the
/// height-correlated masking ratio G₂/G₁ as the weight.
fn integrate(cos_view: f32, alpha: f32, points: &[[f32x4; 3]]) -> [f32; 2] {
    let sin_view = (1.0 - cos_view * cos_view).sqrt();
    let stretched_length = (alpha * alpha * sin_view * sin_view + cos_view * cos_view).sqrt();
    let (stretched_x, stretched_z) = (alpha * sin_view / stretched_length, cos_view / stretched_length);
    let (mut scale, mut bias) = (f32x4::ZERO, f32x4::ZERO);
    for &[height, cos, sin] in points {
        let cap_z = height * (1.0 + stretched_z) - stretched_z;
        let cap_radius = (1.0 - cap_z * cap_z).max(f32x4::ZERO).sqrt();
        let (x, y, z) = ((cap_radius * cos + stretched_x) * alpha, cap_radius * sin * alpha, cap_z + stretched_z);
        let length = (x * x + y * y + z * z).sqrt();
        let view_dot_half = (x * sin_view + z * cos_view) / length;
        let cos_light = (view_dot_half * z / length * 2.0 - cos_view).max(f32x4::ZERO);

        let light_length = (cos_light * cos_light * (1.0 - alpha * alpha) + alpha * alpha).sqrt();
        let weight =
            cos_light * (cos_view + stretched_length) / (cos_light * stretched_length + light_length * cos_view);
        let grazing = (1.0 - view_dot_half).max(f32x4::ZERO);
        let fresnel = grazing * grazing * grazing * grazing * grazing;
        scale += weight * (1.0 - fresnel);
        bias += weight * fresnel;
    }
    [scale, bias].map(|sum| sum.to_array().iter().sum::<f32>() / SAMPLES as f32)
}
