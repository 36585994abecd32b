//! How a surface scatters light: the layers of brdf.wgsl, and ways to sample them.

use super::luminance;
use super::material::Look;
use super::sampling::{around, cosine_direction};
use crate::ibl::BrdfTable;
use glam::{Mat3, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_1_PI, PI, TAU};

/// A smoother lobe would overflow floats.
const SMOOTHEST: f32 = 0.02;
const SMOOTHEST_SHEEN: f32 = 0.15;
const CLEAR_SHINE: Vec4 = Vec4::new(0.04, 0.04, 0.04, 1.0);

/// GGX, with height-correlated masking.
#[derive(Clone, Copy, Default)]
struct Lobe {
    alpha: f32,
    f0: Vec3,
    f90: f32,
    /// Multiplies it: for light that bounces between microfacets, and for the layers above.
    gain: Vec3,
    albedo: Vec3,
}

impl Lobe {
    /// What leaves after one bounce, and after several.
    fn shares(f0: Vec3, f90: f32, table: Vec2) -> [Vec3; 2] {
        let (single, lost, average) = (f0 * table.x + f90 * table.y, 1.0 - table.x - table.y, f0 + (f90 - f0) / 21.0);
        [single, single * lost * average / (1.0 - lost * average)]
    }

    fn new(roughness: f32, shine: Vec4, [single, multiple]: [Vec3; 2], amount: f32) -> Self {
        let (albedo, roughness) = ((single + multiple) * amount, roughness.max(SMOOTHEST));
        let gain = albedo / single.max(Vec3::splat(1e-9));
        Self { alpha: roughness * roughness, f0: shine.truncate(), f90: shine.w, gain, albedo }
    }

    /// Times the cosine, and with the density that [`sample`](Self::sample) has there.
    fn reflect(&self, normal: Vec3, to_eye: Vec3, to_light: Vec3) -> (Vec3, f32) {
        let (halfway, squared) = ((to_light + to_eye).normalize_or(normal), self.alpha * self.alpha);
        let (cos_light, cos_view, cos_half) = (normal.dot(to_light), normal.dot(to_eye).max(1e-4), normal.dot(halfway));
        let root = normal.cross(halfway).length_squared() + cos_half * cos_half * squared;
        let distribution = squared / (PI * root * root);
        let stretched = |cosine: f32| (cosine * cosine * (1.0 - squared) + squared).sqrt();
        let masking = cos_light * stretched(cos_view) + cos_view * stretched(cos_light);
        let grazing = 1.0 - to_eye.dot(halfway).clamp(0.0, 1.0);
        let fresnel = self.f0.lerp(Vec3::splat(self.f90), grazing * grazing * grazing * grazing * grazing);
        let density = distribution / (2.0 * (cos_view + stretched(cos_view)));
        (fresnel * self.gain * (distribution * 0.5 * cos_light / masking), density)
    }

    /// A visible microfacet's normal (Dupuy and Benyoub 2023).
    fn sample(&self, normal: Vec3, to_eye: Vec3, [first, second]: [f32; 2]) -> Vec3 {
        let stretch = |vector: Vec3| vector * self.alpha + normal * (normal.dot(vector) * (1.0 - self.alpha));
        let view = stretch(to_eye).normalize_or(normal);
        let height = (1.0 - first) * (1.0 + normal.dot(view)) - normal.dot(view);
        stretch(around(normal, height, second) + view).normalize_or(normal)
    }
}

pub struct Bsdf {
    pub normal: Vec3,
    to_eye: Vec3,
    diffuse: Vec3,
    /// The base, and the clear coat.
    lobes: [Lobe; 2],
    sheen: Vec3,
    sheen_roughness: f32,
    /// Of sampling each lobe. The rest is for a cosine.
    chances: [f32; 2],
    /// The shares of even light that it reflects, and that pass through it as glass.
    pub albedo: Vec3,
    pub transmitted: Vec3,
}

/// `sheen_albedo` in brdf.wgsl.
fn sheen_albedo(cos_view: f32, roughness: f32) -> f32 {
    let fit = Mat3::from_cols_array(&[-0.427, -0.286, 0.213, -0.824, 0.557, -0.216, 1.271, -1.171, -0.975]);
    let terms = fit * Vec3::new(1.0, cos_view.sqrt(), cos_view);
    libm::expf(terms.dot(Vec3::new(roughness, 1.0, 1.0 / roughness))).min(1.0)
}

impl Bsdf {
    /// No lobe is smoother than `least_roughness`.
    pub(super) fn new(look: &Look, normal: Vec3, to_eye: Vec3, least_roughness: f32, table: &BrdfTable) -> Self {
        let (cos_view, layers) = (normal.dot(to_eye).clamp(0.0, 1.0), &look.layers);
        let (metallic, rough) = (look.metallic.clamp(0.0, 1.0), |given: f32| given.clamp(least_roughness, 1.0));
        let (mut coat, mut under_coat) = (Lobe::default(), 1.0);
        if layers.clearcoat > 0.0 {
            let roughness = rough(layers.clearcoat_roughness);
            let shares = Lobe::shares(CLEAR_SHINE.truncate(), 1.0, table.at(cos_view, roughness));
            coat = Lobe::new(roughness, CLEAR_SHINE, shares, layers.clearcoat);
            under_coat -= coat.albedo.x;
        }
        let (sheen, sheen_roughness) = (Vec3::from(layers.sheen_color), layers.sheen_roughness.max(SMOOTHEST_SHEEN));
        let of_sheen = if sheen == Vec3::ZERO { sheen } else { sheen * sheen_albedo(cos_view, sheen_roughness) };
        let under_both = under_coat * (1.0 - of_sheen.max_element());

        let (roughness, shine) = (rough(look.roughness), look.shine);
        let entry = table.at(cos_view, roughness);
        let (clear, metal) = (Lobe::shares(shine.truncate(), shine.w, entry), Lobe::shares(look.color, 1.0, entry));
        let shares = [0, 1].map(|bounces| clear[bounces].lerp(metal[bounces], metallic));
        let base = Lobe::new(roughness, shine.lerp(look.color.extend(1.0), metallic), shares, under_both);
        let entering =
            look.color * ((1.0 - (clear[0] + clear[1]).max_element()).max(0.0) * (1.0 - metallic) * under_both);
        let diffuse = entering * (1.0 - layers.transmission);

        let albedo = diffuse + base.albedo + coat.albedo + of_sheen * under_coat;
        Self {
            normal,
            to_eye,
            diffuse,
            lobes: [base, coat],
            sheen: sheen * under_coat,
            sheen_roughness,
            chances: [base, coat].map(|lobe| luminance(lobe.albedo) / luminance(albedo).max(1e-20)),
            albedo,
            transmitted: entering * layers.transmission,
        }
    }

    /// Whether it looks much the same from every side.
    pub(super) fn is_matte(&self) -> bool {
        self.chances[0] < 0.5 || self.lobes[0].alpha > 0.3
    }

    /// Radiance towards the eye for unit irradiance from `to_light`, and the density of sampling that direction.
    pub(super) fn reflect(&self, to_light: Vec3) -> (Vec3, f32) {
        let cos_light = self.normal.dot(to_light);
        if cos_light <= 0.0 {
            return (Vec3::ZERO, 0.0);
        }
        let cosine_chance = (1.0 - self.chances[0] - self.chances[1]).max(0.0);
        let (mut reflected, mut density) =
            (self.diffuse * (cos_light * FRAC_1_PI), cosine_chance * cos_light * FRAC_1_PI);
        for (lobe, chance) in self.lobes.iter().zip(self.chances).filter(|&(_, chance)| chance > 0.0) {
            let (light, own_density) = lobe.reflect(self.normal, self.to_eye, to_light);
            (reflected, density) = (reflected + light, density + chance * own_density);
        }
        if self.sheen != Vec3::ZERO {
            let cos_half = self.normal.dot((to_light + self.to_eye).normalize_or(self.normal));
            let (cos_view, power) =
                (self.normal.dot(self.to_eye).max(1e-4), 1.0 / (self.sheen_roughness * self.sheen_roughness));
            let distribution = (2.0 + power) * libm::powf((1.0 - cos_half * cos_half).max(1e-6), power / 2.0) / TAU;
            reflected +=
                self.sheen * (distribution * cos_light / (4.0 * (cos_light + cos_view - cos_light * cos_view)));
        }
        (reflected, density)
    }

    /// A direction, and the roughness of the lobe that chose it.
    pub(super) fn sample(&self, place: [f32; 2], choice: f32) -> (Vec3, f32) {
        let lobe = match self.chances {
            [base, _] if choice < base => &self.lobes[0],
            [base, coat] if choice < base + coat => &self.lobes[1],
            _ => return (cosine_direction(self.normal, place), 1.0),
        };
        ((-self.to_eye).reflect(lobe.sample(self.normal, self.to_eye, place)), lobe.alpha.sqrt())
    }

    /// Where a ray goes on in glass. `ratio` is the index of refraction on its side over that on the other.
    pub(super) fn refract(&self, ratio: f32, place: [f32; 2]) -> Vec3 {
        let (way, facet) = (-self.to_eye, self.lobes[0].sample(self.normal, self.to_eye, place));
        way.refract(facet, ratio).try_normalize().unwrap_or(way.reflect(facet))
    }
}
