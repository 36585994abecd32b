//! Places the probes of one corner: one in each body of air near it, with the planes that fence that air off.

use super::leaks::Inspection;
use crate::octahedron::{fold, unfold};
use crate::trace::sampling::spiral;
use crate::trace::{Contact, Ray, World};
use glam::{Vec2, Vec3};
use std::sync::LazyLock;

/// The planes of a probe, and those of them that follow what it sees.
pub const MOST_PLANES: usize = 12;
const MOST_FENCES: usize = 8;
pub const MOST_AT_A_CORNER: usize = 3;
/// How many places beyond surfaces are looked at closely.
const MOST_TRIED: usize = 6;
/// These are in cells: how far from its corner a probe looks for walls, how far it keeps off one, and how far
/// a plane may be sunk into a solid.
const REACH: f32 = 1.25;
pub const STANDOFF: f32 = 0.1;
const DEEPEST_PUSH: f32 = 0.35;
/// In metres. A surface that shows both sides may have air right behind it.
const PUSH_INTO_SHEETS: f32 = 0.04;
/// In metres, where another room is near.
const CAREFUL_PUSH: f32 = 0.06;

/// In the finest cells.
const THICKEST_SHELL: f32 = 2.4;
const NARROWEST: f32 = 0.04;

static SURVEYED: LazyLock<Vec<Vec3>> = LazyLock::new(|| spiral(96));

/// Its air is where `normal · offset + depth` is positive, for an offset from the corner in cells.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vec3,
    pub depth: f32,
    /// It follows something curved, which it fits badly, so a little of the probe's light is left beyond it.
    pub is_soft: bool,
    bits: u32,
}

impl Plane {
    /// As `depth_in_region` in illumination.wgsl reads it back.
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        let [u, v] = (fold(normal) * 1022.0).round().to_array();
        let normal = unfold(Vec2::new(u, v) / 1022.0).normalize();
        let steps = ((2.0 - normal.dot(point)) * 512.0).round().clamp(0.0, 2047.0);
        let bits = u as u32 | (v as u32) << 10 | (steps as u32) << 21;
        Self { normal, depth: steps / 512.0 - 2.0, is_soft: false, bits }
    }

    pub fn word(&self) -> u32 {
        self.bits | u32::from(self.is_soft) << 20
    }

    fn depth_of(&self, offset: Vec3) -> f32 {
        self.normal.dot(offset) + self.depth
    }
}

pub struct Region {
    pub position: Vec3,
    pub planes: Vec<Plane>,
}

impl Region {
    pub fn depth(&self, offset: Vec3) -> f32 {
        self.planes.iter().map(|plane| plane.depth_of(offset)).fold(1.0, f32::min)
    }

    pub fn firm_planes(&self) -> impl Iterator<Item = &Plane> {
        self.planes.iter().filter(|plane| !plane.is_soft)
    }

    pub fn firm_depth(&self, offset: Vec3) -> f32 {
        self.firm_planes().map(|plane| plane.depth_of(offset)).fold(1.0, f32::min)
    }
}

/// Where a ray from a probe ends.
#[derive(Clone, Copy)]
pub struct Wall {
    pub contact: Contact,
    pub direction: Vec3,
    pub distance: f32,
    /// Towards the ray's start.
    pub normal: Vec3,
    pub is_back: bool,
    is_sheet: bool,
}

impl Wall {
    /// Of the ray's start, above the wall's plane.
    fn height(&self) -> f32 {
        -self.normal.dot(self.direction) * self.distance
    }
}

pub struct Corner<'a> {
    pub world: &'a World<'a>,
    pub position: Vec3,
    /// The side of its cells.
    pub side: f32,
    pub finest: f32,
}

impl Corner<'_> {
    pub fn wall(&self, ray @ Ray { direction, .. }: Ray) -> Option<Wall> {
        let (hit, contact) = self.world.first_wall(ray)?;
        let (is_back, is_sheet) =
            (contact.normal.dot(direction) > 0.0, self.world.coating(hit.part).surface.double_sided);
        let normal = if is_back { -contact.normal } else { contact.normal };
        Some(Wall { contact, direction, distance: hit.distance, normal, is_back, is_sheet })
    }

    pub fn offset(&self, point: Vec3) -> Vec3 {
        (point - self.position) / self.side
    }

    fn is_within(&self, point: Vec3, reach: f32) -> bool {
        self.offset(point).abs().max_element() <= reach
    }

    /// The inside of a two-sided shell is a room if it is roomy, and else a solid.
    fn is_thin(&self, across: f32) -> bool {
        across < THICKEST_SHELL * self.finest
    }

    /// Whether a ray from a surface has come to this one through a solid, or through a crack.
    pub fn is_solid_up_to(&self, next: &Wall) -> bool {
        next.is_back && (!next.is_sheet || self.is_thin(next.height())) || next.height() < NARROWEST * self.finest
    }

    /// Whether another surface lies there that faces the other way, as where a wall stands on a floor.
    pub fn is_joint(&self, Wall { contact, normal, .. }: &Wall) -> bool {
        let slack = NARROWEST * self.finest / 4.0;
        let ray = Ray { origin: contact.position + normal * slack, direction: -normal, reach: 2.0 * slack };
        self.world.meets_wall(ray, |other| other.normal.dot(contact.normal) < -0.9)
    }

    /// Whether a point that sees these walls is inside a solid, or in a crack between two.
    fn is_buried(&self, walls: &[Wall]) -> bool {
        let share = |count: usize| count as f32 / SURVEYED.len() as f32;
        if share(walls.iter().filter(|wall| wall.height() < NARROWEST * self.finest).count()) > 0.9 {
            return true;
        }
        if !walls.iter().any(|wall| wall.is_back) {
            return false;
        }
        // Which side of a joint a ray meets is chance. It looks the same from inside a solid as from beside a
        // sheet whose two sides are modelled, so it counts only with some plain backs.
        let (mut backs, plain): (Vec<&Wall>, Vec<&Wall>) = walls.iter().partition(|wall| self.is_joint(wall));
        let joints = backs.len();
        backs.extend(plain.into_iter().filter(|wall| wall.is_back));
        let is_between = |near: &Wall| {
            backs.iter().any(|far| far.normal.dot(near.normal) < -0.8 && self.is_thin(near.height() + far.height()))
        };
        share(backs.len() - joints) > 0.04
            && (share(backs.iter().filter(|wall| !wall.is_sheet).count()) > 0.3
                || share(backs.iter().filter(|wall| is_between(wall)).count()) > 0.3)
    }

    /// The walls near the corner that a point sees, and whether it is buried.
    fn survey(&self, from: Vec3) -> (Vec<Wall>, bool) {
        let mut walls =
            Vec::from_iter(SURVEYED.iter().filter_map(|&direction| self.wall(Ray::endless(from, direction))));
        let is_buried = self.is_buried(&walls);
        walls.retain(|wall| self.is_within(wall.contact.position, REACH));
        (walls, is_buried)
    }

    /// A few of the walls, whose planes between them cut off all the rest. The one that cuts off most comes first.
    fn fences(&self, walls: &[Wall]) -> Vec<(Wall, Vec<Wall>)> {
        let (mut left, mut fences) = (walls.to_vec(), Vec::new());
        left.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        while !left.is_empty() && fences.len() < MOST_FENCES {
            let cuts = |fence: &Wall, wall: &Wall| {
                let slack = if wall.normal.dot(fence.normal) > 0.5 { 0.03 * self.side } else { 0.0 };
                (wall.contact.position - fence.contact.position).dot(fence.normal) <= slack
            };
            // A plane that also cuts through open air is the worse for it, so the walls that lie in it count for more.
            let worth = |fence: &&Wall| {
                let cut = left.iter().filter(|wall| cuts(fence, wall));
                cut.map(|wall| if wall.normal.dot(fence.normal) > 0.8 { 4 } else { 1 }).sum::<u32>()
            };
            let Some(&fence) = left.iter().step_by(left.len().div_ceil(12)).rev().max_by_key(worth) else { break };
            fences.push((fence, left.extract_if(.., |wall| cuts(&fence, wall)).collect()));
        }
        fences
    }

    /// Sinks a plane part of the way into what is behind it, which leaves room for a surface that curves away.
    fn plane(&self, fence: &Wall, cut: &[Wall], most: f32) -> Plane {
        let way = -fence.normal;
        let room = |wall: &Wall| {
            let behind = (wall.contact.position - fence.contact.position).dot(way);
            let exit = || self.wall(Ray { origin: wall.contact.start(way), direction: way, reach: most / 0.4 });
            let thickness = if wall.is_back { 0.0 } else { exit().map_or(f32::MAX, |exit| exit.distance) };
            behind.max(0.0) + (0.4 * thickness).min(if wall.is_sheet { PUSH_INTO_SHEETS } else { f32::MAX })
        };
        let push = cut.iter().step_by(cut.len().div_ceil(6).max(1)).chain([fence]).map(room).fold(most, f32::min);
        let flat = cut.iter().filter(|wall| wall.normal.dot(fence.normal) > 0.99).count();
        let plane = Plane::through(self.offset(fence.contact.position + way * push), fence.normal);
        Plane { is_soft: 3 * flat < 2 * cut.len() || flat < 3, ..plane }
    }

    fn rough_region(&self, position: Vec3, walls: &[Wall], longest_push: f32) -> Region {
        let push = longest_push.min(DEEPEST_PUSH * self.side);
        Region {
            position,
            planes: self.fences(walls).iter().map(|(fence, cut)| self.plane(fence, cut, push)).collect(),
        }
    }

    fn region(&self, position: Vec3, walls: &[Wall]) -> Region {
        let (mut region, inspection) =
            (self.rough_region(position, walls, f32::MAX), Inspection::new(self, position, walls));
        if inspection.finds_leak(&region) {
            region = self.rough_region(position, walls, CAREFUL_PUSH);
            inspection.seal(&mut region);
        }
        if region.planes.len() == MOST_PLANES {
            region.planes.iter_mut().for_each(|plane| plane.is_soft = false);
        }
        region
    }

    /// Points just inside each body of air that a ray enters after `wall`.
    fn air_beyond(&self, mut wall: Wall, found: &mut Vec<Vec3>) {
        for _ in 0..6 {
            if !self.is_within(wall.contact.position, 1.0) {
                return;
            }
            let (origin, direction) = (wall.contact.start(wall.direction), wall.direction);
            let next = self.wall(Ray::endless(origin, direction));
            if (wall.is_back || wall.is_sheet) && !next.is_some_and(|next| self.is_solid_up_to(&next)) {
                let step = STANDOFF * self.side / wall.normal.dot(direction).abs().max(0.3);
                found.push(origin + direction * step.min(next.map_or(f32::MAX, |next| next.distance / 2.0)));
            }
            let Some(next) = next else { return };
            wall = next;
        }
    }

    /// The point of the air around `start` that is nearest to the corner.
    fn slid(&self, start: Vec3, walls: &[Wall]) -> Vec3 {
        let (fences, mut point) = (self.fences(walls), self.position);
        for (fence, _) in std::iter::repeat_n(&fences, 8).flatten() {
            point +=
                fence.normal * (STANDOFF * self.side - (point - fence.contact.position).dot(fence.normal)).max(0.0);
        }
        let (direction, reach) = (point - start).normalize_and_length();
        let is_clear =
            reach > 0.0 && self.wall(Ray { origin: start, direction, reach: reach + 0.02 * self.side }).is_none();
        if is_clear && point.distance_squared(self.position) < start.distance_squared(self.position) * 1.5 {
            point
        } else {
            start
        }
    }

    pub fn regions(&self) -> Vec<Region> {
        let (walls, is_buried) = self.survey(self.position);
        let mut regions = Vec::from_iter((!is_buried).then(|| self.region(self.position, &walls)));
        let (mut places, mut tried) = (Vec::new(), Vec::new());
        walls.iter().step_by(2).for_each(|&wall| self.air_beyond(wall, &mut places));
        places.sort_by(|a, b| a.distance_squared(self.position).total_cmp(&b.distance_squared(self.position)));
        let holds =
            |regions: &[Region], point: Vec3| regions.iter().any(|region| region.depth(self.offset(point)) > 0.0);
        for place in places {
            if regions.len() == MOST_AT_A_CORNER || tried.len() == MOST_TRIED {
                break;
            }
            if holds(&regions, place) || holds(&tried, place) {
                continue;
            }
            let (walls, is_buried) = self.survey(place);
            tried.push(self.rough_region(place, &walls, f32::MAX));
            let position = self.slid(place, &walls);
            if !is_buried && !holds(&regions, position) {
                let (walls, is_buried) = self.survey(position);
                regions.extend((!is_buried).then(|| self.region(position, &walls)));
            }
        }
        regions
    }
}
