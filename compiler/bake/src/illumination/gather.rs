//! Traces the light that reaches each probe.

use super::cells::Cell;
use super::field::{Field, Picked, Probe, block_of};
use super::guide::{Guide, Spots};
use super::harmonics::Harmonics;
use super::skylight::{Glimpse, Skylight};
use super::smooth::smoothed;
use crate::progress::Watch;
use crate::trace::sampling::{Sampler, hash, power_heuristic};
use crate::trace::{BLURRED, Cache, Path, Ray, World, luminance};
use bloss_scene::Problem;
use glam::{IVec3, Vec3, Vec4};
use std::collections::HashMap;
use std::f32::consts::PI;

/// For each ray at the sky's bright parts, and for each at what glows, so many go out blind.
const RAYS_PER_AIM: u32 = 3;
/// What is this many times as bright as a probe's mean draws the rays of the next pass.
const BRIGHT: f32 = 3.0;
/// In the last pass a probe has the usual rays if one ray's noise is this many times its light. It has from a
/// third of them to twice as many.
const USUAL_NOISE: f32 = 0.9;
/// The sky's light is corrected from the first of these shares of open sky, and fully from the second. A window
/// is too small a part of its sector for that.
const OUTDOORS: [f32; 2] = [0.08, 0.2];

#[derive(Clone, Copy)]
pub struct Gathered {
    /// The extra channel is the sky's own light.
    pub light: Harmonics,
    /// Of its mean brightness, as a share of that.
    pub variance: f32,
    rays: u32,
}

/// The variance of a sum of evenly spread samples, from the steps between those that are next to each other.
#[derive(Default)]
struct Steps {
    last: Option<f32>,
    variance: f32,
}

impl Steps {
    fn add(&mut self, sample: f32) {
        let step = sample - self.last.replace(sample).unwrap_or(sample);
        self.variance += step * step / 2.0;
    }
}

struct Pass<'a> {
    world: &'a World<'a>,
    sky: &'a Skylight,
    cache: Option<&'a dyn Cache>,
    number: u32,
    is_last: bool,
}

impl Pass<'_> {
    /// Adds the light of the sky's bright parts and of what glows. Returns its variance.
    fn aim(
        &self,
        origin: Vec3,
        guide: &Guide,
        (rays, seed): (u32, u32),
        light: &mut Harmonics,
        glimpses: &mut Vec<Glimpse>,
    ) -> f32 {
        let (world, aims, mut steps) = (self.world, rays / RAYS_PER_AIM, [Steps::default(), Steps::default()]);
        for index in (0..aims).filter(|_| world.sky.has_bright_parts() || world.has_emitters()) {
            let [a, b, c, d] = Sampler::new(index, !seed).next();
            let aimed = [(world.aim_at_sky([a, b]), 1.0), (world.aim_at_emitter(origin, [c, d]), 0.0)];
            for ((aimed, sky_share), steps) in aimed.into_iter().zip(&mut steps) {
                let Some(aimed) = aimed else { continue };
                let density = guide.density(aimed.direction) * RAYS_PER_AIM as f32;
                let (whole, open) = (aimed.weighed(density) / (4.0 * PI * aims as f32), world.passing(origin, &aimed));
                let arrived = whole * open;
                glimpses.extend((sky_share > 0.0).then(|| Glimpse {
                    direction: aimed.direction,
                    light: whole,
                    open: luminance(open),
                }));
                light.add(aimed.direction, arrived, luminance(arrived) * sky_share);
                steps.add(luminance(arrived));
            }
        }
        // These come in no order, so their steps overstate their noise.
        (steps[0].variance + steps[1].variance) / 4.0
    }

    /// `found` gains what was bright.
    fn probe(&self, origin: Vec3, rays: u32, spots: &Spots, found: &mut Vec<(Vec4, f32)>) -> Gathered {
        let (&Self { world, cache, number, .. }, guide) = (self, Guide::new(origin, spots));
        let seed = hash(origin.to_array().map(f32::to_bits).into_iter().chain([number]));
        let (mut light, mut steps, mut seen) = (Harmonics::default(), Steps::default(), Vec::new());
        let ([start, turn, ..], mut last_distance) = (Sampler::new(0, seed).next(), None);
        let (mut glimpses, mut open) = (Vec::new(), 0.0);
        for index in 0..rays {
            let across = (turn + index.reverse_bits() as f32 / u32::MAX as f32).fract();
            let Some((direction, density)) = guide.sample((index as f32 + start) / rays as f32, across) else {
                continue;
            };
            let (ray, densities) = (Ray::endless(origin, direction), [density * RAYS_PER_AIM as f32; 2]);
            let path = Path { densities, least_roughness: BLURRED, cache, ..Path::sharp(ray) };
            let traced = world.trace(path, &mut Sampler::new(index, seed));
            let (sky, sky_density) = world.sky.light(direction);
            let sky = sky * power_heuristic(densities[0], sky_density);
            let of_sky = sky * traced.open;
            let (radiance, share) =
                (traced.direct + traced.indirect + of_sky, 1.0 / (4.0 * PI * density * rays as f32));
            light.add(direction, radiance * share, luminance(of_sky) * share);
            steps.add(luminance(radiance) * share);
            glimpses.push(Glimpse { direction, light: sky * share, open: luminance(traced.open) });
            open += luminance(traced.open) * share;

            // A window is about as far away as the wall that the ray before it met.
            last_distance = traced.seen.map(|seen| seen.position.distance(origin)).or(last_distance);
            let place =
                last_distance.map_or(direction.extend(0.0), |distance| (origin + direction * distance).extend(1.0));
            // Light that has come by chance, round a corner, says nothing of where to look.
            seen.push((place, luminance(if cache.is_some() { radiance } else { traced.direct + of_sky }), share));
        }
        let variance = steps.variance + self.aim(origin, &guide, (rays, seed), &mut light, &mut glimpses);
        if open > OUTDOORS[0] {
            self.sky.correct(&mut light, &glimpses, ((open - OUTDOORS[0]) / (OUTDOORS[1] - OUTDOORS[0])).min(1.0));
        }
        let mean = luminance(light.mean());
        let bright = seen.into_iter().filter(|&(_, radiance, _)| mean > 0.0 && radiance > BRIGHT * mean);
        found.extend(bright.map(|(place, radiance, share)| (place, radiance * share / mean)));
        let variance = Some(variance / mean / mean).filter(|share| share.is_finite()).unwrap_or(0.0);
        Gathered { light, variance, rays }
    }

    fn block(&self, block: &Block, rays: impl Fn(usize) -> u32) -> (Vec<Gathered>, Spots) {
        let mut found = Vec::new();
        let probe =
            |(index, probe): (usize, &Probe)| self.probe(probe.region.position, rays(index), &block.spots, &mut found);
        let own: Vec<Gathered> = (block.first..).zip(block.probes).map(probe).collect();
        // A probe's own rays say too little of its noise, so it takes that of those which are about as bright.
        let pooled = |each: &Gathered| {
            let brightness = luminance(each.light.mean());
            let alike = own
                .iter()
                .filter(|other| (brightness / 2.5..=brightness * 2.5).contains(&luminance(other.light.mean())));
            let (sum, count) =
                alike.fold((0.0, 0), |(sum, count), other| (sum + other.variance * other.rays as f32, count + 1));
            let usual = sum / (count.max(1) * each.rays) as f32;
            // One ray may have met a glint, which would show as a speck. Evening that out loses a little light.
            let is_speck = self.is_last && each.variance > 4.0 * usual;
            Gathered { variance: if is_speck { each.variance } else { usual }, ..*each }
        };
        (own.iter().map(pooled).collect(), Spots::new(&found, own.len()))
    }
}

struct Block<'a> {
    cell: Cell,
    first: usize,
    probes: &'a [Probe],
    spots: Spots,
}

/// Gives each block what it and those around it have found, which is more than it alone would.
fn share_spots(blocks: &mut [Block], found: &[Spots]) {
    let by_cell: HashMap<Cell, &Spots> = blocks.iter().map(|block| block.cell).zip(found).collect();
    for (block, own) in blocks.iter_mut().zip(found) {
        let around = (0..27).map(|at| block.cell.moved(IVec3::new(at % 3, at / 3 % 3, at / 9) - 1));
        let others = around
            .chain((block.cell.level > 0).then(|| block.cell.parent()))
            .filter_map(|cell| by_cell.get(&cell).copied());
        block.spots = own.joined(others.chain([&block.spots]));
    }
}

/// The first pass follows whole paths, so that every bounce counts.
pub fn all(
    world: &World,
    field: &Field,
    sky: &Skylight,
    passes: &[u32],
    watch: Watch,
) -> Result<Vec<Harmonics>, Problem> {
    let blocks = field.probes.chunk_by(|a, b| block_of(a.corner) == block_of(b.corner)).scan(0, |next, probes| {
        let first = std::mem::replace(next, *next + probes.len());
        Some(Block { cell: block_of(probes[0].corner), first, probes, spots: Spots::default() })
    });
    let cost = |number: usize| passes[number] as f32 * if number == 0 { 3.0 } else { 1.0 };
    let done_before = |number: usize| (0..number).map(cost).sum::<f32>() / (0..passes.len()).map(cost).sum::<f32>();
    let (mut blocks, mut gathered, mut lights) = (Vec::from_iter(blocks), Vec::<Gathered>::new(), Vec::new());
    for (number, &usual) in passes.iter().enumerate() {
        let earlier = Picked(field, &lights);
        let pass = Pass {
            world,
            sky,
            cache: (number > 0).then_some(&earlier),
            number: number as u32,
            is_last: number + 1 == passes.len(),
        };
        let rays = |probe: usize| {
            let need = (number > 1)
                .then(|| gathered[probe].variance * gathered[probe].rays as f32 / (USUAL_NOISE * USUAL_NOISE));
            (usual as f32 * need.unwrap_or(1.0).clamp(1.0 / 3.0, 2.0)) as u32 / RAYS_PER_AIM * RAYS_PER_AIM
        };
        let watch = watch.part(done_before(number)..done_before(number + 1));
        let (new, found): (Vec<_>, Vec<_>) = watch.map(&blocks, |block| pass.block(block, rays))?.into_iter().unzip();
        share_spots(&mut blocks, &found);
        gathered = new.concat();
        lights = smoothed(field, &gathered);
    }
    Ok(lights)
}
