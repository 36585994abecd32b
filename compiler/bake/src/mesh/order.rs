//! The order of triangles for the vertex cache, and of vertices for fetching.

use super::vertices::Vertex;
use bloss_bundle::Bounds;
use glam::Vec3;
use rayon::prelude::*;

/// A larger mesh is cut in halves, which are ordered side by side. Only vertices on a cut are shaded again.
const MOST_AT_ONCE: usize = 1 << 18;

pub fn for_cache(vertices: &[Vertex], indices: &[u32]) -> Vec<u32> {
    let mut triangles = indices.as_chunks().0.to_vec();
    order_for_cache(vertices, &mut triangles);
    triangles.into_flattened()
}

fn order_for_cache(vertices: &[Vertex], triangles: &mut [[u32; 3]]) {
    match (triangles.len() > MOST_AT_ONCE).then(|| cut(vertices, triangles)) {
        Some(middle) => {
            let (first, second) = triangles.split_at_mut(middle);
            rayon::join(|| order_part(vertices, first), || order_part(vertices, second));
        }
        None => meshopt::optimize_vertex_cache_in_place(triangles.as_flattened_mut(), vertices.len()),
    }
}

/// meshopt's work grows with the vertices that it is told of, so a part is given only its own.
fn order_part(vertices: &[Vertex], triangles: &mut [[u32; 3]]) {
    if triangles.len() > MOST_AT_ONCE {
        return order_for_cache(vertices, triangles);
    }
    let indices = triangles.as_flattened_mut();
    let used = renumber(indices, vertices.len());
    meshopt::optimize_vertex_cache_in_place(indices, used.len());
    indices.iter_mut().for_each(|index| *index = used[*index as usize]);
}

/// Puts first the triangles on one side of a plane through the middle, and returns how many those are.
fn cut(vertices: &[Vertex], triangles: &mut [[u32; 3]]) -> usize {
    let place = |triangle: &[u32; 3]| Vec3::from(vertices[triangle[0] as usize].position);
    let mut sample: Vec<Vec3> = triangles.iter().step_by(257).map(place).collect();
    let axis = Bounds::around(sample.iter().copied()).unwrap_or_default().half_extents().max_position();
    sample.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let (plane, mut beyond) = (sample[sample.len() / 2][axis], Vec::with_capacity(triangles.len()));
    let mut count = 0;
    for at in 0..triangles.len() {
        if place(&triangles[at])[axis] < plane {
            triangles[count] = triangles[at];
            count += 1;
        } else {
            beyond.push(triangles[at]);
        }
    }
    triangles[count..].copy_from_slice(&beyond);
    // Very many may lie in that very plane.
    count.clamp(triangles.len() / 4, triangles.len() / 4 * 3)
}

/// Numbers vertices as the indices first reach them, and returns the old number of each.
fn renumber(indices: &mut [u32], vertex_count: usize) -> Vec<u32> {
    let (mut numbers, mut used) = (vec![0; vertex_count], Vec::new());
    for index in indices {
        let number = &mut numbers[*index as usize];
        if *number == 0 {
            used.push(*index);
            *number = used.len() as u32;
        }
        *index = *number - 1;
    }
    used
}

/// It leaves out the vertices that no index names.
pub fn for_fetching(vertices: &[Vertex], indices: &mut [u32]) -> Vec<Vertex> {
    renumber(indices, vertices.len()).par_iter().with_min_len(1 << 14).map(|&old| vertices[old as usize]).collect()
}
