//! The probes, and which of them light a point. It is `surroundings` in illumination.wgsl, on the CPU.

use super::cells::{Cell, Cells, corner_bits};
use super::harmonics::Harmonics;
use super::regions::{Corner, Region};
use crate::progress::Watch;
use crate::trace::sampling::hash;
use crate::trace::{Cache, World};
use bloss_scene::Problem;
use glam::Vec3;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use wide::f32x4;

/// A point is looked up this many of the finest cells off its surface, but no more than so many metres.
const LIFT: f32 = 0.15;
const LONGEST_LIFT: f32 = 0.08;
/// With less weight than this, no probe is known to see a point.
const LEAST_WEIGHT: f32 = 1e-3;

pub struct Probe {
    pub corner: Cell,
    pub region: Region,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub probe: u32,
    /// Which corner, and 8 more if it is one of the parent's.
    pub corner: u32,
}

#[derive(Clone)]
pub enum Node {
    /// The first of its eight children.
    Branch(u32),
    /// A bit for each corner that is left to the parent's probes, and its entries.
    Leaf { lacking: u8, entries: Range<u32> },
}

pub struct Field {
    pub cells: Cells,
    pub probes: Vec<Probe>,
    pub at_corner: HashMap<Cell, Range<u32>>,
    pub nodes: Vec<Node>,
    pub entries: Vec<Entry>,
}

fn trilinear(offset: Vec3) -> f32 {
    (1.0 - offset.abs()).max(Vec3::ZERO).element_product()
}

/// `region_weight` in illumination.wgsl.
fn region_weight(region: &Region, offset: Vec3, side: f32) -> f32 {
    let steepness = (100.0 * side).max(25.0);
    let depth = region.depth(offset).max(-1.0 / steepness).min(region.firm_depth(offset));
    let (inside, outside) = ((depth / 0.3).clamp(0.0, 1.0), -depth * steepness);
    let outside = outside.min(10.0 + 0.1 * outside).clamp(-20.0, 60.0);
    (0.15 + 0.85 * inside * inside * (3.0 - 2.0 * inside)) / (1.0 + libm::expf(outside + 2.0))
}

impl Field {
    pub fn new(world: &World, cells: Cells, watch: Watch) -> Result<Self, Problem> {
        let mut corners = Vec::from_iter(BTreeSet::from_iter(cells.leaves().into_iter().flat_map(Cell::corners)));
        // Neighbours come together, to share what they learn of where the light is.
        corners.sort_by_key(|corner| block_of(*corner));
        let regions = watch.map(&corners, |&corner| {
            Corner {
                world,
                position: cells.position(corner),
                side: cells.side_at(corner.level),
                finest: cells.finest(),
            }
            .regions()
        })?;
        let (mut probes, mut at_corner) = (Vec::new(), HashMap::new());
        for (corner, regions) in corners.into_iter().zip(regions) {
            at_corner.insert(corner, probes.len() as u32..(probes.len() + regions.len()) as u32);
            probes.extend(regions.into_iter().map(|region| Probe { corner, region }));
        }
        let mut field = Self { cells, probes, at_corner, nodes: vec![Node::Branch(0)], entries: Vec::new() };
        field.nodes[0] = field.node(Cell::ROOT, true);
        Ok(field)
    }

    /// A cell that is not split is split here all the same, if finer probes stand on its faces.
    fn node(&mut self, cell: Cell, is_real: bool) -> Node {
        let has_finer =
            || cell.children().iter().flat_map(|child| child.corners()).any(|each| self.at_corner.contains_key(&each));
        let is_split = self.cells.is_split(cell);
        if is_split || is_real && has_finer() {
            let first = self.nodes.len();
            self.nodes.resize(first + 8, Node::Branch(0));
            for (index, child) in (first..).zip(cell.children()) {
                self.nodes[index] = self.node(child, is_split);
            }
            return Node::Branch(first as u32);
        }
        let (first, is_lacking) =
            (self.entries.len() as u32, cell.corners().map(|each| !self.at_corner.contains_key(&each)));
        let of_parent = is_lacking.contains(&true).then(|| cell.parent().corners());
        for (corner, each) in (0..).zip(cell.corners().iter().chain(of_parent.iter().flatten())) {
            self.entries
                .extend(self.at_corner.get(each).cloned().unwrap_or_default().map(|probe| Entry { probe, corner }));
        }
        let lacking = (0..8).filter(|&corner| is_lacking[corner]).map(|corner| 1 << corner).sum();
        Node::Leaf { lacking, entries: first..self.entries.len() as u32 }
    }

    pub fn lift(&self) -> f32 {
        (LIFT * self.cells.finest()).min(LONGEST_LIFT)
    }

    fn leaf_at(&self, position: Vec3) -> Found<'_> {
        let (mut node, mut side) = (&self.nodes[0], self.cells.side);
        let mut places = [((position - self.cells.corner) / side).clamp(Vec3::ZERO, Vec3::ONE); 2];
        loop {
            let upper = places[0].cmpge(Vec3::splat(0.5));
            match *node {
                Node::Branch(first) => node = &self.nodes[(first + upper.bitmask()) as usize],
                Node::Leaf { lacking, entries: Range { start, end } } => {
                    return Found { lacking, entries: &self.entries[start as usize..end as usize], places, side };
                }
            }
            (places, side) = ([places[0] * 2.0 - Vec3::from(upper), places[0]], side / 2.0);
        }
    }

    /// Visits the probes that light a point, with their weights.
    pub fn weigh(&self, position: Vec3, mut visit: impl FnMut(usize, f32)) {
        let Found { lacking, entries, places, side } = self.leaf_at(position);
        let left_out = (0..8).filter(|corner| lacking >> corner & 1 == 1);
        let shares = [1.0, left_out.map(|corner| trilinear(places[0] - corner_bits(corner).as_vec3())).sum()];
        for &Entry { probe, corner } in entries {
            let up = corner as usize / 8;
            let offset = places[up] - corner_bits(corner).as_vec3();
            let inside = region_weight(&self.probes[probe as usize].region, offset, side * (1 + up) as f32);
            visit(probe as usize, trilinear(offset) * shares[up] * inside);
        }
    }

    /// A probe that sees a point, of a corner that is picked by its weight.
    fn pick(&self, position: Vec3) -> Option<usize> {
        let Found { lacking, entries, places, .. } = self.leaf_at(position);
        let random = hash(position.to_array().map(f32::to_bits));
        let threshold =
            |up: usize| Vec3::from([0, 5, 10].map(|shift| (random >> (16 * up + shift) & 31) as f32 + 0.5)) / 32.0;
        let corners = [0, 1].map(|up| places[up].cmpge(threshold(up)).bitmask());
        let up = usize::from(lacking >> corners[0] & 1);
        let offset = places[up] - corner_bits(corners[up]).as_vec3();
        let probes = entries.iter().filter(|entry| entry.corner == corners[up] + 8 * up as u32);
        probes.map(|entry| entry.probe as usize).find(|&probe| self.probes[probe].region.depth(offset) > 0.0)
    }
}

/// The leaf that a point lies in.
struct Found<'a> {
    lacking: u8,
    entries: &'a [Entry],
    /// Within it, and within its parent.
    places: [Vec3; 2],
    side: f32,
}

/// Probes of one block are gathered together.
pub fn block_of(corner: Cell) -> Cell {
    Cell { at: corner.at.map(|part| part >> 2), ..corner }
}

/// A field with the light of each probe.
pub struct Lit<'a>(pub &'a Field, pub &'a [Harmonics]);

impl Cache for Lit<'_> {
    fn irradiance(&self, position: Vec3, normal: Vec3) -> Option<Vec3> {
        let (Self(field, lights), mut sum, mut total) = (self, f32x4::ZERO, 0.0);
        field.weigh(position + normal * field.lift(), |probe, weight| {
            if weight > LEAST_WEIGHT / 100.0 {
                (sum, total) = (sum + lights[probe].irradiance(normal) * weight, total + weight);
            }
        });
        (total > LEAST_WEIGHT).then(|| Vec3::from_slice(sum.as_array()) / total)
    }
}

/// Quicker, and as good where many rays are averaged.
pub struct Picked<'a>(pub &'a Field, pub &'a [Harmonics]);

impl Cache for Picked<'_> {
    fn irradiance(&self, position: Vec3, normal: Vec3) -> Option<Vec3> {
        match self.0.pick(position + normal * self.0.lift()) {
            Some(probe) => Some(Vec3::from_slice(self.1[probe].irradiance(normal).as_array())),
            None => Lit(self.0, self.1).irradiance(position, normal),
        }
    }
}
