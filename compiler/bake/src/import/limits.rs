//! Limits on what a model comes to. By sharing and packing its data, a small file can claim any size.

use crate::model::{Mesh, Model};
use bloss_bundle::deformation::MOST_DEFORMERS;
use bloss_scene::{Code, Problem};
use std::cell::Cell;

pub const MOST_BYTES: u64 = 4 << 30;
/// These two count a mesh once for each node that shows it.
const MOST_PLACED_PRIMITIVES: u64 = 1 << 23;
const MOST_PLACED_VERTICES: u64 = 1 << 33;

pub fn too_large(message: impl Into<String>) -> Problem {
    Problem::new(Code::TooLarge, message, "simplify it, or split it into several files")
}

pub fn too_many_bytes() -> Problem {
    too_large(format!("its data comes to more than {} GiB, unpacked and counted for each use", MOST_BYTES >> 30))
}

/// Counts the bytes that are made from one file.
#[derive(Default)]
pub struct Budget(Cell<u64>);

impl Budget {
    /// Call it before taking the memory.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Result<(), Problem> {
        self.0.set(self.0.get().saturating_add((count as u64).saturating_mul(bytes_each as u64)));
        if self.0.get() <= MOST_BYTES { Ok(()) } else { Err(too_many_bytes()) }
    }
}

#[derive(Clone, Copy, Default)]
struct MeshSize {
    primitives: usize,
    vertices: usize,
    indices: usize,
    morph_targets: usize,
}

impl MeshSize {
    fn of(mesh: &Mesh) -> Self {
        let geometries = || mesh.primitives.iter().map(|primitive| &primitive.geometry);
        Self {
            primitives: mesh.primitives.len(),
            vertices: geometries().map(|each| each.positions.len()).sum(),
            indices: geometries().map(|each| each.indices.len()).sum(),
            morph_targets: geometries().map(|each| each.morph_targets.len()).max().unwrap_or(0),
        }
    }
}

/// Refuses a model whose nodes show more than can be posed and measured.
pub fn check(model: &Model) -> Result<(), Problem> {
    let sizes: Vec<MeshSize> = model.meshes.iter().map(MeshSize::of).collect();
    let counts = sizes.iter().map(|size| size.morph_targets).chain(model.skins.iter().map(|skin| skin.joints.len()));
    if counts.max() >= Some(MOST_DEFORMERS) {
        let message = format!("a mesh has {MOST_DEFORMERS} joints or morph targets, or more");
        return Err(Problem::new(Code::TooLarge, message, "split it into several meshes"));
    }
    let (mut primitives, mut vertices, poses) = (0, 0, Budget::default());
    for node in &model.nodes {
        let size = node.mesh.map(|mesh| sizes[mesh]).unwrap_or_default();
        poses.spend(size.morph_targets, size_of::<f32>())?;
        poses.spend(node.skin.map_or(0, |skin| model.skins[skin].joints.len()), size_of::<glam::Affine3A>())?;
        if node.is_posed() {
            poses.spend(3 * size.vertices + size.indices, 4)?;
        }
        primitives += size.primitives as u64;
        vertices += size.vertices as u64 * if node.is_posed() { 1 + size.morph_targets as u64 } else { 1 };
        if primitives > MOST_PLACED_PRIMITIVES {
            return Err(too_large(format!("its nodes show more than {MOST_PLACED_PRIMITIVES} primitives in all")));
        }
        if vertices > MOST_PLACED_VERTICES {
            return Err(too_large(format!("its nodes show more than {MOST_PLACED_VERTICES} vertices in all")));
        }
    }
    Ok(())
}
