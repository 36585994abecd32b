//! Bakes a stage's light into probes.
//!
//! A tree of cells is split finest where surfaces shade each other. Each corner gets a probe in every body of
//! air near it, fenced in by planes, so that no probe lights what it cannot see. Paths are traced from the
//! probes in passes, and each pass ends its paths in the light of the last.

mod cells;
mod encode;
mod field;
mod gather;
mod guide;
mod harmonics;
mod leaks;
mod mirrors;
mod regions;
mod skylight;
mod smooth;
#[cfg(test)]
mod tests;

use crate::Quality;
use crate::cache::Key;
use crate::jobs::{Bulky, Step};
use crate::progress::Watch;
use crate::trace::{Description, Detail, World};
use bloss_bundle::configs::GlobalIllumination;
use bloss_bundle::illumination::{Illumination, MOST_BYTES};
use bloss_scene::{Code, Problem};
use cells::Cells;
use field::Field;
use serde::{Deserialize, Serialize};
use skylight::Skylight;
use tracing::info_span;

#[derive(Clone, Copy, Serialize)]
pub struct Settings {
    quality: Quality,
    spacing: Option<f32>,
    probes: Option<u32>,
}

/// What a quality spends.
struct Effort {
    /// In metres, and as a share of a small scene.
    spacing: f32,
    cells_across: f32,
    probes: u32,
    /// From each probe, pass by pass.
    rays: &'static [u32],
    mirrors: usize,
    /// The side of a reflection probe's picture while there are few, and the paths for each texel.
    mirror_side: usize,
    mirror_samples: u32,
}

impl Settings {
    pub fn new(config: &GlobalIllumination, quality: Quality) -> Self {
        Self { quality, spacing: config.spacing, probes: config.probes }
    }

    fn effort(&self) -> Effort {
        let (spacing, cells_across, probes, rays, mirrors, mirror_side, mirror_samples): (_, _, _, &[u32], _, _, _) =
            match self.quality {
                Quality::Draft => (0.5, 20.0, 15_000, &[24, 48, 96], 16, 64, 1),
                Quality::Normal => (0.25, 40.0, 80_000, &[24, 72, 384], 32, 256, 2),
                Quality::Best => (0.125, 80.0, 300_000, &[24, 96, 768], 64, 256, 8),
            };
        Effort {
            spacing,
            cells_across,
            probes: self.probes.unwrap_or(probes),
            rays,
            mirrors,
            mirror_side,
            mirror_samples,
        }
    }
}

pub struct IlluminationStep {
    pub description: Description,
    pub settings: Settings,
}

#[derive(Default, Serialize, Deserialize)]
pub struct BakedLight {
    /// `None` if nothing stands still.
    pub facts: Option<Illumination>,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Bulky for BakedLight {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.bytes]
    }
}

impl Step for IlluminationStep {
    type Output = BakedLight;

    fn key(&self) -> Key {
        Key::new("illumination 1", &self.settings, self.description.sources())
    }

    fn run(&self) -> Result<BakedLight, Problem> {
        self.run_watched(Watch::new(&(), ""))
    }

    fn run_watched(&self, watch: Watch) -> Result<BakedLight, Problem> {
        let world = info_span!("load the scene").in_scope(|| World::load(&self.description, Detail::ForBounces))?;
        let (Some(bounds), effort) = (world.bounds(), self.settings.effort()) else { return Ok(BakedLight::default()) };
        let usual = effort.spacing.min(2.0 * bounds.half_extents().max_element() / effort.cells_across);
        let spacing = self.settings.spacing.unwrap_or(usual);
        let cells = info_span!("split cells").in_scope(|| Cells::new(&world, bounds, spacing, effort.probes as usize));
        let field = info_span!("place probes").in_scope(|| Field::new(&world, cells, watch.part(0.0..0.2)))?;
        let sky = Skylight::new(&world);
        let lights =
            info_span!("gather").in_scope(|| gather::all(&world, &field, &sky, effort.rays, watch.part(0.2..0.85)))?;
        let mirrors = info_span!("reflect")
            .in_scope(|| mirrors::bake(&world, &field, &lights, &effort, watch.part(0.85..1.0)))?;
        let bytes = encode::section(&field, &lights, &sky.whole(), &mirrors);
        if bytes.len() > MOST_BYTES {
            let message =
                format!("it takes {} MiB, and GPUs hold {} in one buffer", bytes.len() >> 20, MOST_BYTES >> 20);
            return Err(Problem::new(Code::TooLarge, message, "lower `probes` in `<global_illumination>`"));
        }
        let (probes, reflection_probes) = (field.probes.len() as u32, mirrors.probes.len() as u32);
        let facts = Illumination { section: 0, probes, reflection_probes, spacing: field.cells.finest_in_use() };
        Ok(BakedLight { facts: Some(facts), bytes })
    }

    fn warnings(output: &BakedLight) -> Vec<Problem> {
        let help = "light is baked from models and shapes that stand still; `baked: true` includes one that might not";
        let warning = || Problem::new(Code::NoEffect, "the stage has nothing to bake it from", help);
        output.facts.is_none().then(warning).into_iter().collect()
    }
}
