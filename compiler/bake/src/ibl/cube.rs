//! Cube maps in the GPU's convention: faces +X, -X, +Y, -Y, +Z, -Z, with rows running down.

use glam::Vec3;
use std::ops::Neg;

#[derive(Clone)]
pub struct Cube {
    pub size: usize,
    /// Face by face, then row by row.
    pub texels: Vec<[f32; 3]>,
}

/// The point of the cube at `(s, t)` on a face, both from -1 to 1. Generic, so that SIMD lanes
/// and single numbers share it.
pub fn face_point<T: Neg<Output = T> + From<f32>>(face: usize, s: T, t: T) -> [T; 3] {
    let one = T::from(1.0);
    match face {
        0 => [one, -t, -s],
        1 => [-one, -t, s],
        2 => [s, one, t],
        3 => [s, -one, -t],
        4 => [s, -t, one],
        _ => [-s, -t, -one],
    }
}

/// The face coordinate of the middle of a texel.
pub fn coordinate(texel: usize, size: usize) -> f32 {
    (2 * texel + 1) as f32 / size as f32 - 1.0
}

pub fn direction(face: usize, x: usize, y: usize, size: usize) -> Vec3 {
    Vec3::from(face_point(face, coordinate(x, size), coordinate(y, size))).normalize()
}

/// The face, column and row that a direction passes through.
#[inline]
pub fn texel_towards(Vec3 { x, y, z }: Vec3, size: usize) -> (usize, [usize; 2]) {
    let (face, major, s, t) = if x.abs() >= y.abs() && x.abs() >= z.abs() {
        if x > 0.0 { (0, x, -z, -y) } else { (1, -x, z, -y) }
    } else if y.abs() >= z.abs() {
        if y > 0.0 { (2, y, x, z) } else { (3, -y, x, -z) }
    } else if z > 0.0 {
        (4, z, x, -y)
    } else {
        (5, -z, -x, -y)
    };
    let cell = |along: f32| (((along / major + 1.0) * 0.5 * size as f32) as u32 as usize).min(size - 1);
    (face, [cell(s), cell(t)])
}

impl Cube {
    pub fn halved(&self) -> Self {
        let mut texels = vec![[0.0; 3]; self.texels.len() / 4];
        for (line, pair) in texels.chunks_mut(self.size / 2).zip(self.texels.chunks(2 * self.size)) {
            let (upper, lower) = pair.as_chunks::<2>().0.split_at(self.size / 2);
            for (texel, (upper, lower)) in line.iter_mut().zip(upper.iter().zip(lower)) {
                *texel = [0, 1, 2].map(|at| (upper[0][at] + upper[1][at] + lower[0][at] + lower[1][at]) / 4.0);
            }
        }
        Self { size: self.size / 2, texels }
    }
}
