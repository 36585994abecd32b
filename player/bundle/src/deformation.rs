//! The joints and morph targets that move each vertex of a mesh, as the vertex shader reads them.
//!
//! The stream is 32-bit words. It starts with two offsets for each vertex and one more: vertex `v`
//! has its joints from word `[2v]` to `[2v + 1]`, and its morphs from there to `[2v + 2]`. So a
//! vertex can have any number of joints, and costs nothing for a target that leaves it alone.

use crate::Bounds;
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

pub const WORDS_PER_MORPH: usize = 3;
/// Joints and targets are numbered in 16 bits.
pub const MOST_DEFORMERS: usize = 1 << 16;
const FULL_WEIGHT: f32 = u16::MAX as f32;
const POSITION_STEPS: f32 = i16::MAX as f32;
/// A normal can change by up to 2, in ten bits with a sign.
const NORMAL_STEPS: f32 = 255.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deformation {
    pub words: u32,
    /// The largest offset of any morph along any axis.
    pub morph_reach: f32,
    /// For each joint in use, the box around the vertices that it moves.
    pub joint_bounds: Vec<(u32, Bounds)>,
    /// For each morph target, the box around its offsets.
    pub morph_bounds: Vec<Bounds>,
}

/// One word for each joint. The weights must add up to 1, and the stored ones do so exactly.
pub fn pack_joints(joints: &[(u32, f32)]) -> impl Iterator<Item = u32> {
    let (mut sum, mut given) = (0.0, 0);
    joints.iter().enumerate().map(move |(index, &(joint, weight))| {
        sum += weight;
        let reached = if index + 1 == joints.len() { u16::MAX } else { (sum * FULL_WEIGHT).round() as u16 };
        joint | u32::from(reached - std::mem::replace(&mut given, reached)) << 16
    })
}

pub fn pack_morph(target: u32, position: Vec3, normal: Vec3, reach: f32) -> [u32; WORDS_PER_MORPH] {
    let [x, y, z] = (position / reach * POSITION_STEPS).round().to_array().map(|part| u32::from(part as i16 as u16));
    let normal = (normal * NORMAL_STEPS).round().to_array().map(|part| part.clamp(-511.0, 511.0) as i32 as u32 & 1023);
    [target | x << 16, y | z << 16, normal[0] | normal[1] << 10 | normal[2] << 20]
}

impl Deformation {
    /// A box around the mesh in a pose. `place` is used if it has no joints.
    pub fn bounds(&self, rest: Bounds, weights: &[f32], joints: &[Affine3A], place: &Affine3A) -> Bounds {
        let (mut less, mut more) = (Vec3::ZERO, Vec3::ZERO);
        for (offsets, &weight) in self.morph_bounds.iter().zip(weights) {
            let [a, b] = [offsets.min() * weight, offsets.max() * weight];
            (less, more) = (less + a.min(b), more + a.max(b));
        }
        let morphed = |bounds: Bounds| Bounds((bounds.min() + less).into(), (bounds.max() + more).into());
        let moved = self.joint_bounds.iter();
        let moved = moved.filter_map(|&(joint, bounds)| Some(morphed(bounds).transformed(joints.get(joint as usize)?)));
        moved.reduce(Bounds::union).unwrap_or_else(|| morphed(rest).transformed(place))
    }

    /// What the vertex shader does: the offsets of a vertex's position and normal, and then its
    /// matrix if it has joints.
    pub fn evaluate(
        &self,
        words: &[u32],
        vertex: usize,
        weights: &[f32],
        joints: &[Affine3A],
    ) -> (Vec3, Vec3, Option<Affine3A>) {
        let [start, middle, end] = [0, 1, 2].map(|at| words[2 * vertex + at] as usize);
        let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
        for &[first, second, third] in words[middle..end].as_chunks().0 {
            let weight = weights.get(usize::from(first as u16)).copied().unwrap_or(0.0);
            let steps = Vec3::from([first >> 16, second, second >> 16].map(|part| f32::from(part as i16)));
            position += steps / POSITION_STEPS * self.morph_reach * weight;
            normal +=
                Vec3::from([22, 12, 2].map(|shift| ((third << shift) as i32 >> 22) as f32)) / NORMAL_STEPS * weight;
        }
        let weighted = words[start..middle].iter().filter_map(|word| {
            Some(glam::Mat4::from(*joints.get(usize::from(*word as u16))?) * ((word >> 16) as f32 / FULL_WEIGHT))
        });
        (position, normal, weighted.reduce(|a, b| a + b).map(Affine3A::from_mat4))
    }

    /// Whether every vertex's runs lie inside the stream, so that the shader's loops end.
    pub(crate) fn is_valid(&self, words: &[u32], vertex_count: u32) -> bool {
        let Some(offsets) = words.get(..=2 * vertex_count as usize) else { return false };
        let has_whole_morphs = |[start, end]: &[u32; 2]| ((end - start) as usize).is_multiple_of(WORDS_PER_MORPH);
        offsets.is_sorted()
            && offsets[offsets.len() - 1] == self.words
            && offsets[1..].as_chunks().0.iter().all(has_whole_morphs)
            && self.morph_reach.is_finite()
            && self.joint_bounds.iter().map(|(_, bounds)| bounds).chain(&self.morph_bounds).all(Bounds::is_valid)
    }
}
