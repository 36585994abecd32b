//! Directions as points of a square, by way of an octahedron (Cigolle et al. 2014).

use glam::{Vec2, Vec2Swizzles, Vec3};

/// Both parts run from -1 to 1.
pub fn fold_signed(direction: Vec3) -> Vec2 {
    let flat = direction.truncate() / direction.abs().element_sum();
    if direction.z < 0.0 { (Vec2::ONE - flat.yx().abs()).copysign(flat) } else { flat }
}

/// `fold_octahedron` in frame.wgsl. Both parts run from 0 to 1.
pub fn fold(direction: Vec3) -> Vec2 {
    fold_signed(direction) * 0.5 + 0.5
}

/// The point of the octahedron itself, which is not of unit length.
pub fn unfold(place: Vec2) -> Vec3 {
    let flat = place * 2.0 - 1.0;
    let z = 1.0 - flat.abs().element_sum();
    (flat - Vec2::splat((-z).max(0.0)).copysign(flat)).extend(z)
}
