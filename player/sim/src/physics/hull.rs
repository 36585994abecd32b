//! Convex hulls that can stand still.
//!
//! Rapier makes contacts from only the first four corners of a face. On a face of many corners,
//! such as a barrel's lid, those lie side by side, and the body rocks and creeps for ever. So each
//! such face keeps four well-spread corners, and its others sink by about 1% of its radius.

use glam::Vec3;
use rapier3d::prelude::SharedShape;

/// Steeper than the 1.5° within which rapier joins neighbouring faces into one.
const BEVEL_SLOPE: f32 = 0.045;

pub fn steady_hull(points: &[Vec3]) -> Option<SharedShape> {
    let shape = SharedShape::convex_hull(points)?;
    let hull = shape.as_convex_polyhedron()?;
    let mut bevelled = hull.points().to_vec();
    for face in hull.faces().iter().filter(|face| face.num_vertices_or_edges > 4) {
        let indices =
            &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..][..face.num_vertices_or_edges as usize];
        let corners: Vec<Vec3> = indices.iter().map(|&index| hull.points()[index as usize]).collect();
        let thickness = face.normal.dot(corners[0] - farthest(hull.points(), |point| -face.normal.dot(point)));
        let kept = widest_four(&corners, face.normal);
        for (&index, &corner) in indices.iter().zip(&corners) {
            let beyond_edge = |at: usize| {
                (kept[(at + 1) % 4] - kept[at]).cross(face.normal).normalize_or_zero().dot(corner - kept[at])
            };
            let overhang = (0..4).map(beyond_edge).fold(0.0, f32::max);
            bevelled[index as usize] -= face.normal * (overhang * BEVEL_SLOPE).min(thickness / 2.0);
        }
    }
    if bevelled == hull.points() { Some(shape) } else { SharedShape::convex_hull(&bevelled).or(Some(shape)) }
}

fn farthest(points: &[Vec3], distance: impl Fn(Vec3) -> f32) -> Vec3 {
    points.iter().copied().max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}

/// The ends of a long diagonal and the farthest corner on each side, anticlockwise about `normal`.
fn widest_four(corners: &[Vec3], normal: Vec3) -> [Vec3; 4] {
    let start = farthest(corners, |corner| corner.distance(corners[0]));
    let end = farthest(corners, |corner| corner.distance(start));
    let right = (end - start).cross(normal);
    [start, farthest(corners, |corner| right.dot(corner)), end, farthest(corners, |corner| -right.dot(corner))]
}
