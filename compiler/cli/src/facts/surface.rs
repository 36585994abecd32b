//! A few numbers that move when a mesh is edited, even if its box and its triangle count do not.

use crate::vertices::Vertices;
use bloss_bundle::Bundle;
use bloss_bundle::mesh::Mesh;
use glam::{Affine3A, DVec2, DVec4, Vec2, Vec3, Vec4};

/// Sums over triangles, each weighted by its area.
#[derive(Default)]
pub struct Surface {
    pub area: f64,
    agreement: f64,
    uv: DVec2,
    color: DVec4,
}

impl Surface {
    pub fn add(&mut self, bundle: &Bundle, Mesh { layout, section }: &Mesh, transform: Affine3A) {
        let (bytes, finest) = (bundle.section(*section), layout.lods[0]);
        let Vertices { positions, normals, uvs: [uvs, _], colors, .. } = Vertices::read(layout, bytes);
        let indices: Vec<u32> =
            layout.indices(bytes).skip(finest.first_index as usize).take(finest.index_count as usize).collect();
        for corners in indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index as usize)) {
            let [a, b, c] = corners.map(|corner| Vec3::from(positions[corner]));
            let [ab, ac] = [b - a, c - a].map(|edge| transform.transform_vector3(edge).as_dvec3());
            let area = ab.cross(ac).length() / 2.0;
            let facing = (b - a).cross(c - a).normalize_or_zero();
            self.area += area;
            for corner in corners {
                self.agreement += f64::from(facing.dot(normals[corner].into())) * area / 3.0;
                self.uv += Vec2::from(uvs[corner]).as_dvec2() * area / 3.0;
                self.color += colors.get(corner).map_or(Vec4::ONE, |&color| color.into()).as_dvec4() * area / 3.0;
            }
        }
    }

    fn per_area(&self) -> f64 {
        if self.area > 0.0 { self.area.recip() } else { 0.0 }
    }

    /// How well normals follow their faces: 1 for flat shading, less for smooth, -1 inside out.
    pub fn normal_agreement(&self) -> f64 {
        self.agreement * self.per_area()
    }

    pub fn mean_uv(&self) -> [f64; 2] {
        (self.uv * self.per_area()).into()
    }

    pub fn mean_color(&self) -> [f64; 4] {
        (self.color * self.per_area()).into()
    }
}
