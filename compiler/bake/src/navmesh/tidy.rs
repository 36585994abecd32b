//! Makes Recast's patches into one mesh whose triangles share their edges, as a search needs.

use super::Triangles;
use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::shape::SharedShape;
use std::collections::HashMap;

/// In metres. Corners that are this near are one, and a triangle that is this narrow is a line.
const HAIR: f32 = 0.002;

/// Numbers the points anew, in the order of their use.
fn welded((points, triangles): Triangles) -> Triangles {
    let (mut kept, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |corner: u32| {
        let point = points[corner as usize];
        *numbers.entry((point / HAIR).round().as_i64vec3()).or_insert_with(|| {
            kept.push(point);
            kept.len() as u32 - 1
        })
    };
    let renumbered = triangles.into_iter().map(|triangle| triangle.map(&mut number));
    let triangles = renumbered.filter(|[a, b, c]| a != b && b != c && c != a).collect();
    (kept, triangles)
}

/// If a triangle is a line from above: its corners, with the one that lies between the others last.
fn as_line(points: &[Vec3], [a, b, c]: [u32; 3]) -> Option<[u32; 3]> {
    let flat = |corner: u32| points[corner as usize].xz();
    let longest =
        |x: &[u32; 3], y: &[u32; 3]| flat(x[0]).distance(flat(x[1])).total_cmp(&flat(y[0]).distance(flat(y[1])));
    let [start, end, middle] = [[a, b, c], [b, c, a], [c, a, b]].into_iter().max_by(longest)?;
    // One that faces down has been folded over, which is as bad.
    let width = (flat(middle) - flat(start)).perp_dot((flat(end) - flat(start)).normalize_or_zero());
    (width < HAIR).then_some([start, end, middle])
}

/// Takes out each triangle that is a line, and splits its neighbour so that no gap is left.
fn without_lines(points: &[Vec3], triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    let edges = |[a, b, c]: [u32; 3]| [(a, b), (b, c), (c, a)];
    let mut owner: HashMap<(u32, u32), usize> =
        triangles.iter().enumerate().flat_map(|(index, &each)| edges(each).map(|edge| (edge, index))).collect();
    let mut triangles: Vec<Option<[u32; 3]>> = triangles.into_iter().map(Some).collect();
    let (mut index, most) = (0, 4 * triangles.len());
    while index < triangles.len().min(most) {
        if let Some([start, end, middle]) = triangles[index].and_then(|triangle| as_line(points, triangle)) {
            triangles[index] = None;
            let neighbour = owner.get(&(end, start)).and_then(|&other| triangles[other].take());
            let tip = neighbour.into_iter().flatten().find(|corner| ![start, end, middle].contains(corner));
            for half in tip.into_iter().flat_map(|tip| [[end, middle, tip], [middle, start, tip]]) {
                owner.extend(edges(half).map(|edge| (edge, triangles.len())));
                triangles.push(Some(half));
            }
        }
        index += 1;
    }
    triangles.into_iter().flatten().filter(|&triangle| as_line(points, triangle).is_none()).collect()
}

/// Recast sees only surfaces, so it finds floor inside a large box. `solids` take that away.
pub fn tidied(surface: Triangles, solids: &[(Pose, SharedShape)], headroom: f32) -> Triangles {
    let (points, triangles) = welded(surface);
    let bounds: Vec<Aabb> = solids.iter().map(|(place, shape)| shape.compute_aabb(place)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::default(), &bounds);
    let is_in_the_open = |triangle: &[u32; 3]| {
        let chest =
            triangle.iter().map(|&corner| points[corner as usize]).sum::<Vec3>() / 3.0 + Vec3::Y * headroom * 0.9;
        !tree
            .intersect_aabb(&Aabb::new(chest, chest))
            .any(|index| solids[index as usize].1.contains_point(&solids[index as usize].0, chest))
    };
    let triangles = without_lines(&points, triangles).into_iter().filter(is_in_the_open).collect();
    welded((points, triangles))
}
