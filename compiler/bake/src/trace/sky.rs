//! The light that a ray which hits nothing brings back.

use super::description::SkySource;
use super::luminance;
use super::sampling::Choices;
use crate::ibl::{Panorama, Skies};
use bloss_bundle::light::LiftedSun;
use bloss_scene::Problem;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// The most columns of the table that bright parts are picked from.
const WIDEST_TABLE: usize = 512;
/// Only what is this many times the mean is aimed at. Surfaces' own samples do better with the rest.
const BRIGHT: f32 = 2.0;

pub struct Sky {
    maps: Option<Skies>,
    tint: Vec3,
    to_map: Quat,
    columns: usize,
    rows: usize,
    cells: Choices,
}

/// The bright part of each cell, which takes in the texels that filtering spreads into it.
fn bright_cells(map: &Panorama, columns: usize, rows: usize) -> Choices {
    let brightness = |cell: usize| {
        let span =
            |at: usize, cells: usize, texels: usize| at * texels / cells..((at + 1) * texels).div_ceil(cells) + 2;
        let (across, down) = (span(cell % columns, columns, map.width), span(cell / columns, rows, map.height));
        let texel = |x: usize, y: usize| {
            map.texels[y.saturating_sub(1).min(map.height - 1) * map.width + (x + map.width - 1) % map.width]
        };
        let sum: f32 = down.clone().flat_map(|y| across.clone().map(move |x| luminance(texel(x, y).into()))).sum();
        sum / (across.len() * down.len()) as f32
    };
    let sizes: Vec<f32> = (0..rows).map(|row| libm::sinf((row as f32 + 0.5) / rows as f32 * PI)).collect();
    let cells: Vec<(f32, f32)> = (0..columns * rows).map(|cell| (brightness(cell), sizes[cell / columns])).collect();
    let flux: f64 = cells.iter().map(|(brightness, size)| f64::from(brightness * size)).sum();
    let mean = flux as f32 / (sizes.iter().sum::<f32>() * columns as f32);
    cells.iter().map(|(brightness, size)| (brightness - BRIGHT * mean).max(0.0) * size).collect()
}

impl Sky {
    /// `lifts_sun` is whether a sun that the player lifts out is missing here too.
    pub fn new(source: &SkySource, lifts_sun: bool) -> Result<Self, Problem> {
        let load = |job: &crate::jobs::Job<crate::ibl::EnvironmentStep>| {
            job.step.skies(lifts_sun && job.step.lifts_sun).map_err(|problem| problem.within(&job.label.name))
        };
        let maps = source.map.as_deref().map(load).transpose()?;
        let size = maps
            .as_ref()
            .map(Skies::lighting)
            .map(|map| (map.width.min(WIDEST_TABLE), map.height.min(WIDEST_TABLE / 2)));
        let (columns, rows) = size.unwrap_or_default();
        let cells = maps.as_ref().map(|maps| bright_cells(maps.lighting(), columns, rows)).unwrap_or_default();
        Ok(Self {
            maps,
            tint: source.tint,
            to_map: Quat::from_rotation_y(-source.rotation.to_radians()),
            columns,
            rows,
            cells,
        })
    }

    /// The way to it in the world, and its irradiance.
    pub fn lifted_sun(&self) -> Option<(Vec3, Vec3)> {
        let LiftedSun { towards, irradiance } = self.maps.as_ref()?.sun?;
        Some((self.to_map.inverse() * Vec3::from(towards), Vec3::from(irradiance) * self.tint))
    }

    pub fn has_bright_parts(&self) -> bool {
        self.cells.total() > 0.0 && self.tint != Vec3::ZERO
    }

    fn density(&self, cell: usize, place: Vec2) -> f32 {
        let sine = libm::sinf(place.y * PI).max(1e-6);
        self.cells.chance(cell) * (self.columns * self.rows) as f32 / (TAU * PI * sine)
    }

    /// The radiance, and the density that [`sample`](Self::sample) has there.
    pub fn light(&self, direction: Vec3) -> (Vec3, f32) {
        let Some(maps) = &self.maps else { return (self.tint, 0.0) };
        let place = Panorama::place(self.to_map * direction);
        let (radiance, cell) = (maps.lighting().at(place) * self.tint, |share: f32, cells: usize| {
            ((share * cells as f32) as usize).min(cells - 1)
        });
        let cell = cell(place.y, self.rows) * self.columns + cell(place.x, self.columns);
        (
            radiance,
            if self.has_bright_parts() && self.cells.chance(cell) > 0.0 { self.density(cell, place) } else { 0.0 },
        )
    }

    /// As a background, before any tint.
    pub fn picture(&self, direction: Vec3) -> Option<Vec3> {
        self.maps.as_ref().map(|maps| maps.visible.at(Panorama::place(self.to_map * direction)))
    }

    /// A direction into a bright part, its radiance and its density.
    pub fn sample(&self, [first, second]: [f32; 2]) -> Option<(Vec3, Vec3, f32)> {
        let (maps, (cell, across)) = (self.maps.as_ref()?, self.cells.pick(first)?);
        let place = Vec2::new((cell % self.columns) as f32 + across, (cell / self.columns) as f32 + second)
            / Vec2::new(self.columns as f32, self.rows as f32);
        let direction = self.to_map.inverse() * Panorama::direction(place);
        Some((direction, maps.lighting().at(place) * self.tint, self.density(cell, place)))
    }
}
