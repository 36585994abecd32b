//! Cuts a view into tiles and slices, and lists the lights that reach each cell (Olsson et al. 2012).

use crate::view::View;
use glam::{Vec2, Vec3};
use std::ops::RangeInclusive;

const SLICES: u32 = 24;
const SMALLEST_TILE: u32 = 8;
/// Along the picture's longer side.
const MOST_TILES: u32 = 96;
/// Past this, the lights that are left are treated as if they had no range.
const MOST_ENTRIES: usize = 1 << 23;

#[derive(Clone, Copy)]
pub struct Ball {
    pub center: Vec3,
    pub radius: f32,
}

#[derive(Default)]
pub struct Clusters {
    /// The lights in the order that the shader must have them, which starts with those that no cell lists.
    pub order: Vec<usize>,
    pub global_lights: u32,
    /// `clusters` in lights.wgsl.
    pub table: Vec<u32>,
    pub counts: [u32; 3],
    pub tile: u32,
    pub slicing: [f32; 2],
    /// Room for the lights in view, each with its ball as the camera sees it.
    seen: Vec<(usize, Ball)>,
    /// Each is a light's number among those listed, and the cells that it reaches in one row.
    runs: Vec<(u32, RangeInclusive<usize>)>,
}

impl Clusters {
    pub fn refill(&mut self, view: &View, reaches: &[Option<Ball>]) {
        let camera = &view.camera;
        self.order.clear();
        self.order.extend((0..reaches.len()).filter(|&light| reaches[light].is_none()));
        self.seen.clear();
        self.seen.extend(reaches.iter().enumerate().filter_map(|(light, ball)| {
            let Ball { center, radius } = ball.filter(|ball| view.frustum.touches(&ball.bounds()))?;
            let way = center - camera.eye;
            let center = Vec3::new(way.dot(camera.right()), -way.dot(camera.up), way.dot(camera.forward));
            Some((light, Ball { center, radius }))
        }));
        self.span(view);
        let (mut runs, mut listed, mut entries) = (std::mem::take(&mut self.runs), 0, 0);
        while let Some(&(_, ball)) = self.seen.get(listed).filter(|_| entries <= MOST_ENTRIES) {
            self.for_each_run(view, ball, |cells| {
                entries += cells.clone().count();
                runs.push((listed as u32, cells));
            });
            listed += 1;
        }
        self.order.extend(self.seen[listed..].iter().map(|(light, _)| light));
        self.global_lights = self.order.len() as u32;
        self.order.extend(self.seen[..listed].iter().map(|(light, _)| light));
        self.fill(&runs, entries);
        runs.clear();
        self.runs = runs;
    }

    /// The slices cover only the depths that the lights in view do.
    fn span(&mut self, view: &View) {
        let depths = self.seen.iter().map(|(_, Ball { center, radius })| (center.z - radius, center.z + radius));
        let Some((nearest, farthest)) = depths.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            (self.counts, self.tile, self.slicing) = ([1; 3], 1, [0.0; 2]);
            return;
        };
        let end = farthest.min(view.camera.far).max(1e-6);
        let start = nearest.clamp(end / 200.0, end / 1.01);
        let (tile, scale) = (
            view.size[0].max(view.size[1]).div_ceil(MOST_TILES).max(SMALLEST_TILE),
            SLICES as f32 / (end / start).log2(),
        );
        let [across, down] = view.size.map(|side| side.div_ceil(tile));
        (self.counts, self.tile, self.slicing) = ([across, down, SLICES], tile, [scale, -start.log2() * scale]);
    }

    /// `center` is right, down and ahead of the eye.
    fn for_each_run(&self, view: &View, Ball { center, radius }: Ball, mut visit: impl FnMut(RangeInclusive<usize>)) {
        let ([across, down, _], [scale, bias]) = (self.counts, self.slicing);
        let slice_at = |depth: f32| ((depth.max(1e-20).log2() * scale + bias) as u32).min(SLICES - 1);
        let start_of = |slice: u32| ((slice as f32 - bias) / scale).exp2();
        let middle = Vec2::from(view.size.map(|side| side as f32)) / 2.0 / self.tile as f32;
        let (front, back) = ((center.z - radius).max(1e-9), center.z + radius);
        let (first, last) = (slice_at(front), slice_at(back));
        for slice in first..=last {
            let near = if slice == first { front } else { start_of(slice) };
            let far = if slice == last { back } else { start_of(slice + 1) };
            let left = radius * radius - gap(center.z, near, far).powi(2);
            // In metres, at each end of the slice.
            let tiles = [near, far].map(|depth| view.camera.half_view(view.aspect, depth) / middle);
            let covered = |axis: usize, reach: f32, count: u32| {
                let [low, high] =
                    [-reach, reach].map(|side| tiles.map(|tile| (center[axis] + side) / tile[axis] + middle[axis]));
                let (low, high) = (low[0].min(low[1]), high[0].max(high[1]));
                (high >= 0.0 && low < count as f32).then(|| low as usize..=(high as usize).min(count as usize - 1))
            };
            for row in covered(1, left.sqrt(), down).into_iter().flatten() {
                let [top, bottom] = [row, row + 1].map(|edge| tiles.map(|tile| (edge as f32 - middle.y) * tile.y));
                let left = left - gap(center.y, top[0].min(top[1]), bottom[0].max(bottom[1])).powi(2);
                let first_cell = (slice as usize * down as usize + row) * across as usize;
                if let Some(columns) = covered(0, left.sqrt(), across) {
                    visit(first_cell + columns.start()..=first_cell + columns.end());
                }
            }
        }
    }

    fn fill(&mut self, runs: &[(u32, RangeInclusive<usize>)], entries: usize) {
        let cells = self.counts.iter().product::<u32>() as usize;
        self.table.clear();
        self.table.resize(cells + 1 + entries, 0);
        runs.iter().for_each(|(_, run)| self.table[run.clone()].iter_mut().for_each(|count| *count += 1));
        // Each cell holds its list's end, and counts down to its start as the list is filled from the back.
        let mut end = cells as u32 + 1;
        for count in &mut self.table[..=cells] {
            end += *count;
            *count = end;
        }
        for (light, run) in runs.iter().rev() {
            for cell in run.clone() {
                self.table[cell] -= 1;
                let entry = self.table[cell] as usize;
                self.table[entry] = self.global_lights + light;
            }
        }
    }
}

/// How far `value` lies outside a range.
fn gap(value: f32, low: f32, high: f32) -> f32 {
    (low - value).max(value - high).max(0.0)
}
