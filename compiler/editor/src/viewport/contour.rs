//! The line around the selection, as it stands in the window.
//!
//! A model's silhouette has edges inside its outline too, along every plank and rivet. So its triangles are filled
//! into a mask, and an edge is kept only where the mask is empty beside it.

use super::geometry::{Geometry, Placed};
use super::sight::Sight;
use crate::preview::Preview;
use egui::{Pos2, Rect, vec2};
use glam::Vec3;

/// Past this, the models get a box each.
const MOST_TRIANGLES: u64 = 200_000;
/// In points of the window: the pieces that an edge is tested in, and how far beside it.
const PIECE: f32 = 2.0;
const BESIDE: f32 = 1.2;

/// The part of a convex polygon or of a line that lies ahead of the camera, in the window.
fn projected<const N: usize>(sight: &Sight, corners: [Vec3; N], into: &mut Vec<Pos2>) {
    let ahead = corners.map(|corner| sight.depth_of(corner) - sight.view.near * 1.01);
    into.clear();
    for (at, next) in (0..N).map(|at| (at, (at + 1) % N)) {
        let kept = (ahead[at] >= 0.0).then_some(corners[at]);
        let crosses = (ahead[at] >= 0.0) != (ahead[next] >= 0.0) && (N > 2 || at == 0);
        let cut = crosses.then(|| corners[at].lerp(corners[next], ahead[at] / (ahead[at] - ahead[next])));
        into.extend(kept.into_iter().chain(cut).filter_map(|point| sight.project(point)));
    }
}

fn clipped([from, to]: [Pos2; 2], rect: Rect) -> Option<[Pos2; 2]> {
    let (way, mut shares) = (to - from, [0.0_f32, 1.0]);
    for axis in 0..2 {
        let [a, b] = [rect.min, rect.max].map(|corner| (corner[axis] - from[axis]) / way[axis]);
        shares = [shares[0].max(a.min(b)), shares[1].min(a.max(b))];
    }
    (shares[0] < shares[1] && way.is_finite()).then(|| shares.map(|share| from + way * share))
}

/// One cell for each point of the viewport.
struct Mask {
    rect: Rect,
    size: [usize; 2],
    cells: Vec<bool>,
}

impl Mask {
    fn new(rect: Rect) -> Self {
        let size = [rect.width(), rect.height()].map(|side| side.ceil() as usize);
        Self { rect, size, cells: vec![false; size[0] * size[1]] }
    }

    /// The cells whose middles lie between two places.
    fn between(&self, axis: usize, from: f32, to: f32) -> std::ops::Range<usize> {
        let [from, to] =
            [from, to].map(|at| ((at - self.rect.min[axis]).round().max(0.0) as usize).min(self.size[axis]));
        from..to.max(from)
    }

    fn fill(&mut self, polygon: &[Pos2]) {
        let bounds = Rect::from_points(polygon);
        for row in self.between(1, bounds.top(), bounds.bottom()) {
            let y = self.rect.top() + row as f32 + 0.5;
            let sides = polygon.iter().zip(polygon.iter().cycle().skip(1)).filter(|(a, b)| (a.y <= y) != (b.y <= y));
            let crossings = sides.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
            let (left, right) = crossings.fold((f32::MAX, f32::MIN), |(left, right), x| (left.min(x), right.max(x)));
            let columns = self.between(0, left, right);
            self.cells[row * self.size[0]..][columns].fill(true);
        }
    }

    fn is_empty_at(&self, point: Pos2) -> bool {
        let [column, row] = [0, 1].map(|axis| ((point[axis] - self.rect.min[axis]) as usize).min(self.size[axis] - 1));
        !self.cells[row * self.size[0] + column]
    }

    /// Adds the runs of an edge that lie on the rim.
    fn add_rim(&self, [from, to]: [Pos2; 2], lines: &mut Vec<[Pos2; 2]>) {
        let (count, way) = ((from.distance(to) / PIECE).ceil().max(1.0), (to - from).normalized());
        let (at, aside) = (|piece: f32| from.lerp(to, piece / count), vec2(-way.y, way.x) * BESIDE);
        let mut start = None;
        for piece in (0..=count as usize).map(|piece| piece as f32) {
            match piece < count && [aside, -aside].iter().any(|&aside| self.is_empty_at(at(piece + 0.5) + aside)) {
                true => start = start.or(Some(piece)),
                false => lines.extend(start.take().map(|start| [at(start) - way * 0.4, at(piece) + way * 0.4])),
            }
        }
    }
}

/// The corners of its box.
fn brackets(model: &Placed) -> impl Iterator<Item = [Vec3; 2]> {
    let (center, half) = (model.own_bounds.center(), model.own_bounds.half_extents());
    (0..8).flat_map(move |corner| {
        let side = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        let place = |end: Vec3| model.instance.transform.transform_point3(center + end * half);
        Vec3::AXES.map(|axis| [side, side * (1.0 - axis * 0.5)].map(place))
    })
}

pub fn trace(models: &[Placed], preview: &Preview, sight: &Sight, geometry: &mut Geometry) -> Vec<[Pos2; 2]> {
    let (mut mask, mut edges, mut points) = (Mask::new(sight.rect), Vec::new(), Vec::new());
    let is_light = models.iter().map(|model| model.triangles).sum::<u64>() <= MOST_TRIANGLES;
    for model in models {
        let Some(solid) =
            is_light.then(|| geometry.solid(preview, model)).flatten().filter(|solid| !solid.triangles.is_empty())
        else {
            edges.extend(brackets(model));
            continue;
        };
        for triangle in &solid.triangles {
            projected(sight, triangle.map(|corner| model.instance.transform.transform_point3(corner)), &mut points);
            mask.fill(&points);
        }
        edges.extend(solid.silhouette(&model.instance.transform, sight));
    }
    let mut lines = Vec::new();
    for edge in edges {
        projected(sight, edge, &mut points);
        let ends = points.first().zip(points.last()).and_then(|(from, to)| clipped([*from, *to], sight.rect));
        ends.into_iter().for_each(|ends| mask.add_rim(ends, &mut lines));
    }
    lines
}
