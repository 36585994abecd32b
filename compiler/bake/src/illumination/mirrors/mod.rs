//! Reflection probes: where they stand, what they see, and which one each probe of the field names.

mod capture;
mod room;

pub use capture::{LEVELS, Texel, level_side};
pub use room::Room;

use super::Effort;
use super::field::{Field, Lit, Probe};
use super::harmonics::Harmonics;
use crate::progress::Watch;
use crate::trace::{Ray, World, luminance};
use bloss_bundle::surface::feature;
use bloss_scene::Problem;
use glam::Vec3;
use rayon::prelude::*;

/// With more probes than this, their pictures have half the side.
const FEW: usize = 12;
/// The probes of the field that stand for all the rest, and the places that are weighed.
const WITNESSES: usize = 2000;
const CANDIDATES: usize = 160;
/// These are in the finest cells: how far a probe serves, and how far it keeps off surfaces if it can.
const RANGE: f32 = 48.0;
const ELBOW_ROOM: f32 = 16.0;
/// A new probe must serve this share of the witnesses.
const LEAST_GAIN: f32 = 0.008;

pub struct Mirror {
    pub room: Room,
    /// Level by level.
    pub texels: Vec<Texel>,
    brightness: f32,
}

pub struct Mirrors {
    pub probes: Vec<Mirror>,
    /// Of the sharpest level.
    pub side: usize,
    /// For each probe of the field.
    pub chosen: Vec<Choice>,
}

pub struct Choice {
    pub mirrors: [u32; 2],
    pub second_share: f32,
}

fn sees(world: &World, room: &Room, point: Vec3) -> bool {
    let (direction, reach) = (point - room.position).normalize_and_length();
    reach == 0.0 || world.first_wall_past(Ray { origin: room.position, direction, reach }, room.part).is_none()
}

/// One in the middle of each of the largest shiny things, which it sees through.
fn in_shiny_parts(world: &World, least_size: f32, most: usize) -> Vec<Room> {
    let worth = |part: u32| {
        let (coating, half) = (world.coating(part), world.part_bounds(part).half_extents());
        let (surface, is_mapped) = (&coating.surface, coating.has(feature::METALLIC_MAP | feature::ROUGHNESS_MAP));
        let shine = if surface.metallic > 0.5 && !is_mapped {
            1.0
        } else {
            0.1 * f32::from(surface.roughness < 0.3 || is_mapped)
        };
        let is_compact = half.min_element() > 0.25 * half.max_element() && half.max_element() > least_size;
        (is_compact && shine > 0.0).then_some((shine * half.length_squared() * (1.2 - surface.roughness), part))
    };
    let (mut parts, mut rooms) = (Vec::from_iter((0..world.parts.len() as u32).filter_map(worth)), Vec::<Room>::new());
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, part) in parts.into_iter().take(8 * most) {
        let middle = world.part_bounds(part).center();
        if rooms.len() < most
            && rooms.iter().filter_map(|room| room.part).all(|other| world.part_bounds(other).distance_to(middle) > 0.0)
        {
            rooms.extend(Room::in_part(world, part));
        }
    }
    rooms
}

/// Adds the probe that serves most of what is not served yet, until that is little.
fn cover(world: &World, witnesses: &[Vec3], cell: f32, most: usize) -> Vec<Room> {
    let starts = witnesses.par_iter().step_by(witnesses.len().div_ceil(CANDIDATES).max(1));
    let candidates = starts.map(|&start| {
        let room = Room::in_the_middle(world, start, ELBOW_ROOM * cell);
        let service = |&point: &Vec3| {
            let far = point.distance(room.position) / (RANGE * cell * if room.is_closed { 1.0 } else { 2.0 });
            let is_served =
                far < 1.0 && (room.is_closed && room.distance_to(point) == 0.0 || sees(world, &room, point));
            if is_served { 1.0 - 0.02 * far } else { 0.0 }
        };
        (Vec::from_iter(witnesses.iter().map(service)), room)
    });
    let (candidates, mut served, mut rooms): (Vec<_>, _, _) =
        (candidates.collect(), vec![0.0_f32; witnesses.len()], Vec::new());
    while rooms.len() < most {
        let gain = |services: &[f32]| services.iter().zip(&served).map(|(new, old)| (new - old).max(0.0)).sum::<f32>();
        let best = candidates
            .iter()
            .map(|(services, room)| (gain(services), services, room))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, services, room)) =
            best.filter(|best| rooms.is_empty() || best.0 >= LEAST_GAIN * witnesses.len() as f32)
        else {
            break;
        };
        served.iter_mut().zip(services).for_each(|(old, new)| *old = old.max(*new));
        rooms.push(*room);
    }
    rooms
}

/// How well a reflection probe would serve a probe of the field. It changes smoothly, so that reflections do.
fn fitness(world: &World, field: &Field, (probe, light): (&Probe, &Harmonics), mirror: &Mirror) -> f32 {
    let (room, point, cell) = (&mirror.room, probe.region.position, field.cells.finest());
    let outside = (room.distance_to(point) / (2.0 * cell)).min(1.0);
    let is_trusted = room.is_closed && outside < 1.0 || sees(world, room, point);
    let doubt = (if room.is_closed { 1.0 } else { 2.0 }) * (1.0 + 2.0 * outside) * if is_trusted { 1.0 } else { 4.0 };
    let [here, there] = [luminance(light.mean()), mirror.brightness].map(|light| light.max(1e-15));
    let misfit = (point.distance(room.position) / cell + 4.0) * doubt * (here / there).max(there / here).sqrt().sqrt();
    (misfit * misfit * misfit * misfit * misfit * misfit).recip().max(f32::MIN_POSITIVE)
}

/// From 1, for a probe of the field that lights the part which a reflection probe stands in, down to 0.
fn claim(world: &World, field: &Field, probe: &Probe, room: &Room) -> f32 {
    let Some(bounds) = room.part.map(|part| world.part_bounds(part)) else { return 0.0 };
    let (point, side) = (probe.region.position, field.cells.side_at(probe.corner.level));
    let claim = (2.0 - bounds.distance_to(point) / side).min(1.0);
    if claim > 0.0 && side < 2.0 * bounds.half_extents().length() && sees(world, room, point) { claim } else { 0.0 }
}

fn choose(world: &World, field: &Field, (probe, light): (&Probe, &Harmonics), mirrors: &[Mirror]) -> Choice {
    let numbered = || (0..).zip(mirrors);
    let of_rooms = numbered().filter(|(_, mirror)| mirror.room.part.is_none());
    let mut ranked =
        Vec::from_iter(of_rooms.map(|(index, mirror)| (index, fitness(world, field, (probe, light), mirror))));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    // Less the third's weight, the second's is 0 where the two change places.
    let [first, second, third] = [0, 1, 2].map(|rank| ranked.get(rank).copied().unwrap_or((ranked[0].0, 0.0)));
    let share = (second.1 - third.1) / (first.1 + second.1 - 2.0 * third.1).max(f32::MIN_POSITIVE);

    let distance = |index: u32| mirrors[index as usize].room.position.distance(probe.region.position);
    let claims =
        numbered().map(|(index, mirror)| (index, claim(world, field, probe, &mirror.room))).filter(|each| each.1 > 0.0);
    match claims.min_by(|a, b| (distance(a.0) / a.1).total_cmp(&(distance(b.0) / b.1))) {
        Some((index, claim)) => Choice { mirrors: [first.0, index], second_share: claim },
        None => Choice { mirrors: [first.0, second.0], second_share: share },
    }
}

pub fn bake(
    world: &World,
    field: &Field,
    lights: &[Harmonics],
    effort: &Effort,
    watch: Watch,
) -> Result<Mirrors, Problem> {
    // Beside one bare plane there is little to see but the sky.
    let (cell, near_surfaces) =
        (field.cells.finest(), field.probes.iter().filter(|probe| probe.region.planes.len() > 1));
    let witnesses = near_surfaces.clone().step_by(near_surfaces.count().div_ceil(WITNESSES).max(1));
    let witnesses: Vec<Vec3> = witnesses.map(|probe| probe.region.position).chain([field.cells.corner]).collect();
    let mut rooms = in_shiny_parts(world, cell / 4.0, effort.mirrors / 2);
    rooms.extend(cover(world, &witnesses, cell, effort.mirrors - rooms.len()));

    let side = if rooms.len() > FEW { effort.mirror_side / 2 } else { effort.mirror_side };
    let (camera, mut probes) =
        (capture::Camera::new(world, Lit(field, lights), side, effort.mirror_samples), Vec::new());
    for (index, &room) in rooms.iter().enumerate() {
        let share = |index: usize| index as f32 / rooms.len() as f32;
        let texels = camera.capture(&room, watch.part(share(index)..share(index + 1)))?;
        probes.push(Mirror { room, brightness: capture::mean(&texels), texels });
    }
    let chosen = field.probes.par_iter().zip(lights).map(|probe| choose(world, field, probe, &probes)).collect();
    Ok(Mirrors { chosen, probes, side })
}
