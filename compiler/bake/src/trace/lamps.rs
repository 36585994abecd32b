//! Suns and lamps, as lighting.wgsl has them shine.

use super::luminance;
use super::sampling::around;
use bloss_bundle::light::{PlacedLight, Source};
use glam::{Vec3, Vec4};

/// The cosine of half the width of a sun, which is 0.5°.
const SUN_EDGE: f32 = 0.999_990_5;
/// How many lamps are weighed at a point, and how many of those get a shadow ray.
const MOST_WEIGHED: usize = 48;
const MOST_TRACED: usize = 4;

struct Lamp {
    position: Vec3,
    inverse_range_squared: f32,
    /// Its dot product with (the way to the light, 1) runs from 0 to 1 across the cone's edge.
    cone: Vec4,
    light: PlacedLight,
}

/// The light that would reach a point if nothing were in the way.
#[derive(Clone, Copy, Default)]
pub struct Beam {
    pub to_light: Vec3,
    /// `to_light`, but to some point of a sun's disc.
    pub to_disc: Vec3,
    pub distance: f32,
    pub irradiance: Vec3,
    pub casts_shadows: bool,
    pub owner: Option<u64>,
}

#[derive(Default)]
pub struct Lamps {
    suns: Vec<Beam>,
    lamps: Vec<Lamp>,
}

impl Lamp {
    fn beam(&self, position: Vec3) -> Beam {
        let way = self.position - position;
        let squared = way.length_squared().max(1e-6);
        let (to_light, reach) = (way / squared.sqrt(), squared * self.inverse_range_squared);
        let inside = self.cone.dot(to_light.extend(1.0)).clamp(0.0, 1.0);
        let irradiance = self.light.color * ((1.0 - reach * reach).max(0.0) * inside * inside / squared);
        let PlacedLight { casts_shadows, owner, .. } = self.light;
        Beam { to_light, to_disc: to_light, distance: squared.sqrt(), irradiance, casts_shadows, owner }
    }
}

impl Lamps {
    pub fn new(lights: impl Iterator<Item = PlacedLight>) -> Self {
        let mut all = Self::default();
        for light @ PlacedLight { source, color, casts_shadows, .. } in lights.filter(|light| light.color != Vec3::ZERO)
        {
            match source {
                Source::Directional(way) => {
                    let (to_light, distance) = (-way, f32::MAX);
                    all.suns.push(Beam { to_light, distance, irradiance: color, casts_shadows, ..Beam::default() });
                }
                Source::Lamp { position, range, cone } => {
                    let inverse_range_squared = range.map_or(0.0, |range| 1.0 / (range * range).max(1e-12));
                    all.lamps.push(Lamp {
                        position,
                        inverse_range_squared,
                        cone: cone.map_or(Vec4::W, |cone| cone.edge()),
                        light,
                    });
                }
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.suns.is_empty() && self.lamps.is_empty()
    }

    /// Visits beams that on average add up to the light of all, on a surface that faces `normal`.
    pub fn sample(
        &self,
        position: Vec3,
        normal: Vec3,
        [height, turn, first, pick]: [f32; 4],
        mut visit: impl FnMut(Beam),
    ) {
        for sun in self.suns.iter().filter(|sun| sun.to_light.dot(normal) > 0.0) {
            visit(Beam { to_disc: around(sun.to_light, 1.0 - height * (1.0 - SUN_EDGE), turn), ..*sun });
        }
        let weight = |beam: &Beam| luminance(beam.irradiance) * beam.to_light.dot(normal).max(0.0);
        let stride = self.lamps.len().div_ceil(MOST_WEIGHED).max(1);
        let weighed = self.lamps.iter().skip((first * stride as f32) as usize).step_by(stride);
        let beams = weighed.map(|lamp| lamp.beam(position)).filter(|beam| weight(beam) > 0.0);
        if self.lamps.len() <= MOST_TRACED {
            return beams.for_each(visit);
        }
        // Those that give more than a step's worth are always traced, and the rest in proportion.
        let (step, mut passed) = (beams.clone().map(|beam| weight(&beam)).sum::<f32>() / MOST_TRACED as f32, pick);
        for beam in beams {
            let chance = (weight(&beam) / step).min(1.0);
            passed += chance;
            if passed >= 1.0 {
                passed -= 1.0;
                visit(Beam { irradiance: beam.irradiance * (stride as f32 / chance), ..beam });
            }
        }
    }
}
