//! Levels of detail that share one set of vertices.

use super::order;
use super::vertices::{Vertex, adapter};
use bloss_bundle::mesh::Lod;
use meshopt::SimplifyOptions;
use rayon::prelude::*;

pub const MOST_SIMPLIFIED_LEVELS: usize = 7;
/// Below this a mesh costs less to draw than the extra draw call of another level.
const FEWEST_INDICES: usize = 128 * 3;
/// The error at which one step stops, as a share of the mesh's size.
const LARGEST_ERROR: f32 = 0.05;
/// For the normal, both UV sets and the colour, which follow the position in [`Vertex`].
const ATTRIBUTE_WEIGHTS: [f32; 11] = [0.5, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5];

/// The indices of every level, finest first and each in cache order, and where each level lies.
pub fn chain(vertices: &[Vertex], finest: &[u32], simplified_levels: usize) -> (Vec<u32>, Vec<Lod>) {
    let (mut all, coarser) =
        rayon::join(|| order::for_cache(vertices, finest), || simplify(vertices, finest, simplified_levels));
    let mut lods = vec![Lod { first_index: 0, index_count: all.len() as u32, error: 0.0 }];
    let ordered: Vec<Vec<u32>> = coarser.par_iter().map(|(level, _)| order::for_cache(vertices, level)).collect();
    for (level, &(_, error)) in ordered.iter().zip(&coarser) {
        lods.push(Lod { first_index: all.len() as u32, index_count: level.len() as u32, error });
        all.extend(level);
    }
    (all, lods)
}

/// Each level after the finest, with its error.
fn simplify(vertices: &[Vertex], finest: &[u32], most_levels: usize) -> Vec<(Vec<u32>, f32)> {
    let mut levels: Vec<(Vec<u32>, f32)> = Vec::new();
    if most_levels == 0 {
        return levels;
    }
    let positions = adapter(vertices);
    let weighted = |vertex| &bytemuck::cast_ref::<Vertex, [f32; 19]>(vertex)[3..][..ATTRIBUTE_WEIGHTS.len()];
    let attributes: Vec<f32> = vertices.iter().flat_map(weighted).copied().collect();
    let unlocked = vec![false; vertices.len()];
    let size = meshopt::simplify_scale(&positions);

    loop {
        let (level, error) = levels.last().map_or((finest, 0.0), |(level, error)| (level, *error));
        if levels.len() == most_levels || level.len() < FEWEST_INDICES * 2 {
            return levels;
        }
        let mut added_error = 0.0;
        // Open borders stay put, so that meshes that adjoin do not part at different levels.
        // Folds do too, or two-sided leaves would collapse at no apparent error.
        let coarser = meshopt::simplify_with_attributes_and_locks(
            level,
            &positions,
            &attributes,
            &ATTRIBUTE_WEIGHTS,
            size_of_val(&ATTRIBUTE_WEIGHTS),
            &unlocked,
            level.len() / 6 * 3,
            LARGEST_ERROR,
            SimplifyOptions::LockBorder | SimplifyOptions::PreserveFolds,
            Some(&mut added_error),
        );
        if coarser.is_empty() || coarser.len() > level.len() * 3 / 4 {
            return levels;
        }
        levels.push((coarser, error + added_error * size));
    }
}
