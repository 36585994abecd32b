//! The built-in meshes, at unit size so that all entities of one kind share a mesh.

use crate::model::{Geometry, Mesh, Model, Node, Primitive};
use bloss_bundle::assets::Material;
use bloss_bundle::components::{Shape, ShapeKind};
use glam::{Vec2, Vec3};
use std::f64::consts::PI;
use std::sync::Arc;

const SEGMENTS: u32 = 64;
const RINGS_PER_CAP: u32 = SEGMENTS / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnitShape {
    kind: ShapeKind,
    /// The bits of a capsule's half height in radii. Scaling cannot change that ratio.
    stretch: u32,
}

impl UnitShape {
    /// The unit shape, and the scale that gives it the declared size.
    pub fn of(shape: &Shape) -> (Self, [f32; 3]) {
        let &Shape { kind, half_extents, half_size, radius, half_height } = shape;
        let stretch = if kind == ShapeKind::Capsule { half_height / radius } else { 0.0 };
        let scale = match kind {
            ShapeKind::Box => half_extents,
            ShapeKind::Plane => [half_size[0], 1.0, half_size[1]],
            ShapeKind::Sphere | ShapeKind::Capsule => [radius; 3],
            ShapeKind::Cylinder => [radius, half_height, radius],
        };
        (Self { kind, stretch: stretch.to_bits() }, scale)
    }

    pub fn model(self) -> Model {
        let mut geometry = Geometry::default();
        match self.kind {
            ShapeKind::Plane => add_square(&mut geometry, Vec3::Y, Vec3::ZERO),
            ShapeKind::Box => {
                for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    add_square(&mut geometry, normal, normal);
                }
            }
            ShapeKind::Sphere | ShapeKind::Capsule => {
                add_lathe(&mut geometry, &round_profile(f32::from_bits(self.stretch)))
            }
            ShapeKind::Cylinder => {
                let corners = [Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_Y];
                for (ends, normal) in corners.windows(2).zip([Vec2::Y, Vec2::X, Vec2::NEG_Y]) {
                    add_lathe(&mut geometry, &[(ends[0], normal), (ends[1], normal)]);
                }
            }
        }
        Model {
            nodes: vec![Node { mesh: Some(0), ..Node::default() }],
            meshes: vec![Mesh {
                primitives: vec![Primitive { geometry: Arc::new(geometry), material: 0 }],
                ..Mesh::default()
            }],
            materials: vec![Material::default()],
            ..Model::default()
        }
    }
}

fn add_vertex(geometry: &mut Geometry, position: Vec3, normal: Vec3, uv: Vec2) {
    geometry.positions.push(position.into());
    geometry.normals.push(normal.into());
    geometry.uvs[0].push(uv.into());
}

fn add_square(geometry: &mut Geometry, normal: Vec3, center: Vec3) {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
    let first = geometry.positions.len() as u32;
    for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
        add_vertex(geometry, center + up.cross(normal) * (uv.x * 2.0 - 1.0) + up * (1.0 - uv.y * 2.0), normal, uv);
    }
    geometry.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

/// `(sin, cos)` of a step around the circle, exact at the quarters so that seams and poles close.
fn around(step: u32) -> Vec2 {
    let (sin, cos) = libm::sincos(2.0 * PI * f64::from(step) / f64::from(SEGMENTS));
    Vec2::from([sin, cos].map(|value| if value.abs() < 1e-9 { 0.0 } else { value as f32 }))
}

/// Points and normals from the top pole to the bottom one, with the caps `stretch` from the middle.
fn round_profile(stretch: f32) -> Vec<(Vec2, Vec2)> {
    let cap = |first: u32, lift: f32| {
        (first..=first + RINGS_PER_CAP).map(around).map(move |normal| (normal + Vec2::Y * lift, normal))
    };
    let mut profile: Vec<_> = cap(0, stretch).chain(cap(RINGS_PER_CAP, -stretch)).collect();
    profile.dedup();
    profile
}

/// Turns a profile of `(point, normal)` pairs, listed downwards, about the Y axis.
fn add_lathe(geometry: &mut Geometry, profile: &[(Vec2, Vec2)]) {
    let first = geometry.positions.len() as u32;
    for (ring, &(point, normal)) in profile.iter().enumerate() {
        for segment in 0..=SEGMENTS {
            let turn = |flat: Vec2| Vec3::new(flat.x * around(segment).x, flat.y, flat.x * around(segment).y);
            let uv = Vec2::new(segment as f32 / SEGMENTS as f32, ring as f32 / (profile.len() - 1) as f32);
            add_vertex(geometry, turn(point), turn(normal), uv);
        }
    }
    for (ring, pair) in (0..).zip(profile.windows(2)) {
        for segment in 0..SEGMENTS {
            let upper = first + ring * (SEGMENTS + 1) + segment;
            let lower = upper + SEGMENTS + 1;
            // A ring on the axis is a point, and has no triangle along it.
            if pair[0].0.x > 0.0 {
                geometry.indices.extend([upper, lower, upper + 1]);
            }
            if pair[1].0.x > 0.0 {
                geometry.indices.extend([upper + 1, lower, lower + 1]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::PI;

    #[test]
    fn solids_enclose_their_analytic_volume_and_face_outwards() {
        let (radius, half_height) = (0.7_f32, 1.3);
        let (ball, tube) = (4.0 / 3.0 * PI * radius.powi(3), PI * radius * radius * 2.0 * half_height);
        for (kind, expected) in [
            (ShapeKind::Box, 48.0),
            (ShapeKind::Sphere, ball),
            (ShapeKind::Cylinder, tube),
            (ShapeKind::Capsule, ball + tube),
        ] {
            let (unit, scale) =
                UnitShape::of(&Shape { kind, radius, half_height, half_extents: [1.0, 2.0, 3.0], ..Shape::default() });
            let geometry = unit.model().placed_geometry().remove(0).1;
            let mut volume = 0.0;
            for triangle in geometry.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| Vec3::from(geometry.positions[index as usize]));
                volume += a.dot(b.cross(c)) / 6.0 * Vec3::from(scale).element_product();
                assert!((b - a).cross(c - a).normalize().dot(geometry.normals[triangle[0] as usize].into()) > 0.99);
            }
            assert!((volume / expected - 1.0).abs() < 0.01, "{kind:?}: {volume} against {expected}");
        }
    }
}
