//! Traces the light that reaches each probe.

use super::field::{Field, Lit, Probe, block_of};
use super::guide::{Guide, Spots};
use super::harmonics::Harmonics;
use crate::progress::Watch;
use crate::trace::sampling::{Sampler, hash, power_heuristic, spiral};
use crate::trace::{BLURRED, Cache, Path, Ray, World, luminance};
use bloss_scene::Problem;
use glam::{IVec3, Vec3, Vec4};
use std::f32::consts::PI;

/// For each ray at the sky's bright parts, and for each at what glows, so many go out blind.
const RAYS_PER_AIM: u32 = 3;
/// What is this many times as bright as a probe's mean draws the rays of the next pass.
const BRIGHT: f32 = 3.0;

struct Pass<'a> {
    world: &'a World<'a>,
    cache: Option<&'a dyn Cache>,
    rays: u32,
    number: u32,
}

impl Pass<'_> {
    /// The extra channel is the sky's own light. `found` gains what was bright.
    fn probe(&self, origin: Vec3, seed: u32, spots: &Spots, found: &mut Vec<(Vec4, f32)>) -> Harmonics {
        let (&Self { world, cache, rays, .. }, guide) = (self, Guide::new(origin, spots));
        let (mut light, mut seen, aims) = (Harmonics::default(), Vec::new(), rays / RAYS_PER_AIM);
        let (per_aim, [start, turn, ..]) = (rays as f32 / aims as f32, Sampler::new(0, seed).next());
        for index in 0..rays {
            let across = (turn + index.reverse_bits() as f32 / u32::MAX as f32).fract();
            let Some((direction, density)) = guide.sample((index as f32 + start) / rays as f32, across) else {
                continue;
            };
            let path = Path {
                densities: [density * per_aim; 2],
                least_roughness: BLURRED,
                cache,
                ..Path::sharp(Ray::endless(origin, direction))
            };
            let traced = world.trace(path, &mut Sampler::new(index, seed));
            let (sky, sky_density) =
                if traced.open == Vec3::ZERO { Default::default() } else { world.sky.light(direction) };
            let of_sky = sky * traced.open * power_heuristic(density * per_aim, sky_density);
            let (radiance, share) =
                (traced.direct + traced.indirect + of_sky, 1.0 / (4.0 * PI * density * rays as f32));
            light.add(direction, radiance * share, luminance(of_sky) * share);
            let place = traced
                .seen
                .filter(|_| traced.open == Vec3::ZERO)
                .map_or(direction.extend(0.0), |seen| seen.position.extend(1.0));
            // Light that has come by chance, round a corner, says nothing of where to look.
            seen.push((place, luminance(if cache.is_some() { radiance } else { traced.direct + of_sky }), share));
        }
        for index in (0..aims).filter(|_| world.sky.has_bright_parts() || world.has_emitters()) {
            let [a, b, c, d] = Sampler::new(index, !seed).next();
            for (aimed, sky_share) in [(world.aim_at_sky([a, b]), 1.0), (world.aim_at_emitter(origin, [c, d]), 0.0)] {
                let Some(aimed) = aimed else { continue };
                let arrived =
                    world.arriving(origin, &aimed, guide.density(aimed.direction) * per_aim) / (4.0 * PI * aims as f32);
                light.add(aimed.direction, arrived, luminance(arrived) * sky_share);
            }
        }
        let mean = luminance(light.mean());
        let bright = seen.into_iter().filter(|&(_, radiance, _)| mean > 0.0 && radiance > BRIGHT * mean);
        found.extend(bright.map(|(place, radiance, share)| (place, radiance * share / mean)));
        light
    }

    fn block(&self, probes: &[Probe], spots: &Spots) -> (Vec<Harmonics>, Spots) {
        let mut found = Vec::new();
        let lights = probes.iter().map(|Probe { region, .. }| {
            let seed = hash(region.position.to_array().map(f32::to_bits).into_iter().chain([self.number]));
            self.probe(region.position, seed, spots, &mut found)
        });
        (lights.collect(), Spots::new(&found, probes.len()))
    }
}

/// Evens noise out among probes in a row that see each other. Light that changes steadily along the row stays.
fn smoothed(field: &Field, lights: &[Harmonics], axis: IVec3) -> Vec<Harmonics> {
    let at_corner = |probe: &Probe| probe.region.position == field.cells.position(probe.corner);
    let smooth = |(probe, own): (&Probe, &Harmonics)| {
        let side = field.cells.side_at(probe.corner.level);
        let shift = (probe.region.position - field.cells.position(probe.corner)) / side;
        let beside = |step: IVec3| {
            let mut others = field.at_corner.get(&probe.corner.moved(step))?.clone().map(|index| index as usize);
            others.find(|&index| {
                let other = &field.probes[index];
                let is_in_row = at_corner(probe) && at_corner(other)
                    || (other.region.position - probe.region.position).distance(step.as_vec3() * side) < 0.2 * side;
                is_in_row
                    && probe.region.depth(shift + step.as_vec3()) > 0.0
                    && other.region.depth(shift - step.as_vec3()) > 0.0
            })
        };
        let between = lights[beside(axis)?].mixed(&lights[beside(-axis)?], 0.5);
        // A large difference is detail, and not noise.
        let apart = (0..4).map(|term| (between.term(term) - own.term(term)).length()).fold(0.0, f32::max);
        let contrast = apart / (own.mean().length().max(between.mean().length()) * 0.25).max(1e-30);
        Some(own.mixed(&between, 0.5 / (1.0 + contrast * contrast)))
    };
    field.probes.iter().zip(lights).map(|each| smooth(each).unwrap_or(*each.1)).collect()
}

/// The first pass follows whole paths, so that every bounce counts.
pub fn all(world: &World, field: &Field, passes: &[u32], watch: Watch) -> Result<Vec<Harmonics>, Problem> {
    let blocks = field.probes.chunk_by(|a, b| block_of(a.corner) == block_of(b.corner));
    let mut blocks: Vec<(&[Probe], Spots)> = blocks.map(|probes| (probes, Spots::default())).collect();
    let cost = |number: usize| passes[number] as f32 * if number == 0 { 3.0 } else { 1.0 };
    let done_before = |number: usize| (0..number).map(cost).sum::<f32>() / (0..passes.len()).map(cost).sum::<f32>();
    let mut lights = Vec::new();
    for (number, &rays) in passes.iter().enumerate() {
        let earlier = Lit(field, &lights);
        let pass = Pass { world, cache: (number > 0).then_some(&earlier), rays, number: number as u32 };
        let watch = watch.part(done_before(number)..done_before(number + 1));
        let (new, spots): (Vec<_>, Vec<_>) =
            watch.map(&blocks, |(probes, spots)| pass.block(probes, spots))?.into_iter().unzip();
        blocks.iter_mut().zip(spots).for_each(|(block, spots)| block.1 = spots);
        lights = IVec3::AXES.into_iter().fold(new.concat(), |lights, axis| smoothed(field, &lights, axis));
    }
    Ok(lights)
}

/// What a probe would hold with nothing around it.
pub fn whole_sky(world: &World) -> Harmonics {
    const RAYS: u32 = 1 << 14;
    let (mut light, even) = (Harmonics::default(), 1.0 / (4.0 * PI));
    for (index, direction) in (0..).zip(spiral(RAYS as usize)) {
        let ((radiance, density), [a, b, ..]) = (world.sky.light(direction), Sampler::new(index, 0).next());
        light.add(direction, radiance * power_heuristic(even, density) / RAYS as f32, 0.0);
        if let Some((direction, radiance, density)) = world.sky.sample([a, b]) {
            light.add(direction, radiance * (power_heuristic(density, even) * even / density / RAYS as f32), 0.0);
        }
    }
    light
}
