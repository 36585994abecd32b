//! Cube maps in the GPU's convention: faces +X, -X, +Y, -Y, +Z, -Z, with rows running down.

use glam::Vec3;
use rayon::prelude::*;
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

/// The index of the texel that a direction passes through.
pub fn texel_towards(Vec3 { x, y, z }: Vec3, size: usize) -> usize {
    let (face, major, s, t) = if x.abs() >= y.abs() && x.abs() >= z.abs() {
        if x > 0.0 { (0, x, -z, -y) } else { (1, -x, z, -y) }
    } else if y.abs() >= z.abs() {
        if y > 0.0 { (2, y, x, z) } else { (3, -y, x, -z) }
    } else if z > 0.0 {
        (4, z, x, -y)
    } else {
        (5, -z, -x, -y)
    };
    let cell = |along: f32| (((along / major + 1.0) * 0.5 * size as f32) as usize).min(size - 1);
    (face * size + cell(t)) * size + cell(s)
}

/// The four texels, at twice the size, that one texel covers.
pub fn children(texel: usize, size: usize) -> [usize; 4] {
    let corner = texel / size * size * 4 + texel % size * 2;
    [corner, corner + 1, corner + size * 2, corner + size * 2 + 1]
}

impl Cube {
    pub fn halved(&self) -> Self {
        let size = self.size / 2;
        let average = |texel| {
            (children(texel, size).map(|child| Vec3::from(self.texels[child])).iter().sum::<Vec3>() / 4.0).into()
        };
        Self { size, texels: (0..6 * size * size).into_par_iter().map(average).collect() }
    }
}
