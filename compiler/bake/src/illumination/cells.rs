//! The tree of cells. They are smallest where surfaces shade each other, and above all indoors.

use crate::trace::sampling::{Sampler, cosine_direction, hash};
use crate::trace::{Contact, Hit, Ray, World};
use bloss_bundle::Bounds;
use glam::{IVec3, Vec3};
use rayon::prelude::*;
use std::collections::HashSet;

/// Under `DEEPEST` in illumination.wgsl, and with bits to spare in a float.
const DEEPEST: u32 = 18;
/// Seven more cells, with the second probes of corners in walls.
const PROBES_PER_SPLIT: usize = 13;
const MOST_ANCHORS: usize = 60_000;
const ANCHORS_OF_A_PART: usize = 128;
/// The rays that tell how shut in a point is, and those that look for surfaces in a cell.
const LOOKS: usize = 12;
const SOUNDINGS: u32 = 12;
/// Surfaces shade each other in detail up to this many cells apart.
const NEAR: f32 = 6.0;
/// Cells count what is this share of their side beyond them.
const MARGIN: f32 = 0.15;

/// A cell, or the lowest corner of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub level: u32,
    pub at: [i32; 3],
}

pub fn corner_bits(index: u32) -> IVec3 {
    IVec3::new(index as i32 & 1, index as i32 >> 1 & 1, index as i32 >> 2 & 1)
}

impl Cell {
    pub const ROOT: Self = Self { level: 0, at: [0; 3] };

    pub fn moved(self, by: IVec3) -> Self {
        Self { at: (IVec3::from(self.at) + by).into(), ..self }
    }

    pub fn corners(self) -> [Self; 8] {
        std::array::from_fn(|index| self.moved(corner_bits(index as u32)))
    }

    pub fn children(self) -> [Self; 8] {
        Self { level: self.level + 1, at: self.at.map(|part| part * 2) }.corners()
    }

    pub fn parent(self) -> Self {
        Self { level: self.level - 1, at: self.at.map(|part| part >> 1) }
    }
}

/// A point of a surface, and how far it is to others from there.
struct Outlook {
    position: Vec3,
    normal: Vec3,
    distances: [f32; LOOKS],
}

impl Outlook {
    /// `None` if it lies inside something.
    fn new(world: &World, contact: &Contact, normal: Vec3, seed: u32) -> Option<Self> {
        let (mut distances, mut backs) = ([f32::MAX; LOOKS], 0);
        for (index, distance) in (0..).zip(&mut distances) {
            let [first, second, ..] = Sampler::new(index, seed).next();
            let direction = cosine_direction(normal, [first, second]);
            if let Some((hit, other)) = world.first_wall(Ray::endless(contact.start(normal), direction)) {
                backs +=
                    usize::from(other.normal.dot(direction) > 0.0 && !world.coating(hit.part).surface.double_sided);
                *distance = hit.distance;
            }
        }
        (backs < LOOKS / 3).then_some(Self { position: contact.position, normal, distances })
    }

    fn share_within(&self, reach: f32) -> f32 {
        self.distances.iter().filter(|&&distance| distance < reach).count() as f32 / LOOKS as f32
    }
}

/// Points on every part, so that a small room is found in a wide land.
fn anchors(world: &World) -> Vec<Outlook> {
    let parts = world.parts.len();
    let each = (MOST_ANCHORS / parts).clamp(2, ANCHORS_OF_A_PART);
    let of_part = |part: u32| {
        let count = world.triangle_count(part);
        (0..count).step_by((count as usize).div_ceil(each).max(1)).filter_map(move |triangle| {
            let contact = world.contact(&Hit { part, triangle, weights: [1.0 / 3.0; 2], distance: 0.0 });
            contact
                .position
                .is_finite()
                .then(|| Outlook::new(world, &contact, contact.normal, hash([part, triangle])))?
        })
    };
    (0..parts as u32).into_par_iter().step_by((2 * parts).div_ceil(MOST_ANCHORS)).flat_map_iter(of_part).collect()
}

/// A cell that is worth splitting.
struct Candidate<'a> {
    cell: Cell,
    priority: f32,
    anchors: Vec<&'a Outlook>,
}

pub struct Cells {
    /// Of the root.
    pub corner: Vec3,
    pub side: f32,
    depth: u32,
    branches: HashSet<Cell>,
}

impl Cells {
    /// No cell is smaller than `spacing`, and they need about `most` probes.
    pub fn new(world: &World, bounds: Bounds, spacing: f32, most: usize) -> Self {
        let wanted = bounds.half_extents().max_element() * 2.6 + 8.0 * spacing;
        let depth = (2..DEEPEST).find(|&depth| spacing * (1 << depth) as f32 >= wanted).unwrap_or(DEEPEST);
        let side = (spacing * (1 << depth) as f32).max(wanted);
        // Walls are often at round numbers, so the corners are not.
        let corner =
            ((bounds.center() - side / 2.0) / spacing).round() * spacing + Vec3::new(0.37, 0.41, 0.43) * spacing;
        let (mut cells, anchors) = (Self { corner, side, depth, branches: HashSet::new() }, anchors(world));
        let mut waiting = vec![Candidate { cell: Cell::ROOT, priority: 1.0, anchors: anchors.iter().collect() }];
        let is_full = |cells: &Self| cells.branches.len() * PROBES_PER_SPLIT >= most;
        while let Some(highest) = waiting.iter().map(|each| each.priority).reduce(f32::max).filter(|_| !is_full(&cells))
        {
            let mut round: Vec<_> = waiting.extract_if(.., |each| each.priority >= highest * 0.8).collect();
            round.sort_by(|a, b| b.priority.total_cmp(&a.priority).then(a.cell.cmp(&b.cell)));
            for each in &round {
                if is_full(&cells) {
                    return cells;
                }
                cells.split(each.cell);
            }
            let children = round.par_iter().filter(|each| each.cell.level + 1 < depth).flat_map_iter(|each| {
                each.cell.children().into_iter().filter_map(|child| cells.judge(world, child, &each.anchors))
            });
            waiting.par_extend(children);
        }
        cells
    }

    pub fn side_at(&self, level: u32) -> f32 {
        self.side / (1 << level) as f32
    }

    pub fn finest(&self) -> f32 {
        self.side_at(self.depth)
    }

    pub fn finest_in_use(&self) -> f32 {
        self.side_at(self.branches.iter().map(|cell| cell.level + 1).max().unwrap_or(0))
    }

    /// Of its lowest corner.
    pub fn position(&self, cell: Cell) -> Vec3 {
        self.corner + IVec3::from(cell.at).as_vec3() * self.side_at(cell.level)
    }

    pub fn is_split(&self, cell: Cell) -> bool {
        self.branches.contains(&cell)
    }

    /// Those that are not split, in a fixed order.
    pub fn leaves(&self) -> Vec<Cell> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![Cell::ROOT]);
        while let Some(cell) = waiting.pop() {
            if self.is_split(cell) { waiting.extend(cell.children()) } else { leaves.push(cell) }
        }
        leaves
    }

    /// Splits others too, so that cells which touch differ by at most one level.
    fn split(&mut self, cell: Cell) {
        if self.branches.insert(cell) && cell.level > 0 {
            let touching = cell.moved(-IVec3::ONE).parent().corners();
            let is_inside = |other: &Cell| other.at.iter().all(|part| (0..1 << other.level).contains(part));
            touching.into_iter().filter(is_inside).for_each(|other| self.split(other));
        }
    }

    fn judge<'a>(&self, world: &World, cell: Cell, of_parent: &[&'a Outlook]) -> Option<Candidate<'a>> {
        let side = self.side_at(cell.level);
        let (low, wide) = (self.position(cell) - MARGIN * side, side * (1.0 + 2.0 * MARGIN));
        let is_inside = |anchor: &&Outlook| (anchor.position - low - wide / 2.0).abs().max_element() <= wide / 2.0;
        let anchors: Vec<&Outlook> = of_parent.iter().copied().filter(is_inside).collect();
        let seed = hash(cell.at.map(|part| part as u32).into_iter().chain([cell.level]));
        let sounded = (0..SOUNDINGS).filter_map(|index| {
            let (axis, [a, b, c, _]) = (Vec3::AXES[index as usize % 3], Sampler::new(index, seed).next());
            let (direction, start) = if index % 2 == 0 { (-axis, axis) } else { (axis, Vec3::ZERO) };
            let origin = low + (Vec3::new(a, b, c) * (1.0 - axis) + start) * wide;
            let (hit, contact) = world.first_wall(Ray { origin, direction, reach: wide })?;
            let is_turned = world.coating(hit.part).surface.double_sided && contact.normal.dot(direction) > 0.0;
            Outlook::new(world, &contact, if is_turned { -contact.normal } else { contact.normal }, hash([seed, index]))
        });
        let sounded: Vec<Outlook> = sounded.collect();
        let all = sounded.iter().chain(anchors.iter().copied());
        let first = all.clone().next()?.normal;
        let worth = |point: &Outlook| {
            let bend = 1.0 - point.normal.dot(first).abs();
            let (need, shut_in) = (
                (3.0 * point.share_within(NEAR * side)).clamp(0.25 * bend.max(0.0), 1.0),
                point.share_within(f32::MAX),
            );
            (need * side >= 0.9 * self.finest()).then_some(need * (0.05 + shut_in * shut_in * shut_in) * side.sqrt())
        };
        Some(Candidate { cell, priority: all.filter_map(worth).reduce(f32::max)?, anchors })
    }
}
