//! A baked mesh's streams, back as floats.

use bloss_bundle::mesh::{MeshLayout, Quantisation, TangentFrame};
use bytemuck::pod_collect_to_vec;
use glam::{Affine3A, Vec2, Vec2Swizzles, Vec3};

pub struct Vertices {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    /// The second set and the colours may be empty.
    pub uvs: [Vec<[f32; 2]>; 2],
    pub colors: Vec<[f32; 4]>,
}

fn fraction(steps: u16) -> f32 {
    f32::from(steps) / f32::from(u16::MAX)
}

/// Quantised points are stored as `STORED` numbers each, of which the first `N` count.
fn points<const N: usize, const STORED: usize>(bytes: &[u8], grid: Option<Quantisation<[f32; N]>>) -> Vec<[f32; N]> {
    let Some(Quantisation { offset, scale }) = grid else { return pod_collect_to_vec(bytes) };
    let stored: Vec<[u16; STORED]> = pod_collect_to_vec(bytes);
    stored.iter().map(|steps| std::array::from_fn(|axis| offset[axis] + scale * fraction(steps[axis]))).collect()
}

fn normal(frame: &TangentFrame) -> [f32; 3] {
    let folded = Vec2::from(frame.normal.map(|part| f32::from(part) / f32::from(i16::MAX)));
    let z = 1.0 - folded.abs().element_sum();
    let flat = if z < 0.0 { (Vec2::ONE - folded.yx().abs()).copysign(folded) } else { folded };
    flat.extend(z).normalize_or(Vec3::Z).into()
}

fn tangent(frame: &TangentFrame) -> [f32; 4] {
    let [x, y, z, sign] = frame.tangent.map(f32::from);
    Vec3::new(x, y, z).normalize_or(Vec3::X).extend(1.0_f32.copysign(sign)).into()
}

impl Vertices {
    pub fn read(layout: &MeshLayout, section: &[u8]) -> Self {
        let streams = layout.streams();
        let frames: Vec<TangentFrame> = pod_collect_to_vec(&section[streams.frames]);
        let colors: Vec<[u16; 4]> = pod_collect_to_vec(&section[streams.colors]);
        Self {
            positions: points::<3, 4>(&section[streams.positions], layout.positions),
            normals: frames.iter().map(normal).collect(),
            tangents: frames.iter().map(tangent).collect(),
            uvs: streams.uvs.map(|stream| points::<2, 2>(&section[stream], layout.uvs)),
            colors: colors.iter().map(|color| color.map(fraction)).collect(),
        }
    }

    /// Morphs and skins them, as the player does.
    pub fn deform(&mut self, layout: &MeshLayout, section: &[u8], weights: &[f32], joints: &[Affine3A]) {
        let Some(deformation) = &layout.deformation else { return };
        let words: Vec<u32> = pod_collect_to_vec(&section[layout.streams().deformation]);
        for vertex in 0..self.positions.len() {
            let (moved, turned, skin) = deformation.evaluate(&words, vertex, weights, joints);
            let (skin, [x, y, z, sign]) = (skin.unwrap_or_default(), self.tangents[vertex]);
            self.positions[vertex] = skin.transform_point3(Vec3::from(self.positions[vertex]) + moved).into();
            let normal = skin.matrix3.inverse().transpose() * (Vec3::from(self.normals[vertex]) + turned);
            self.normals[vertex] = normal.normalize_or(Vec3::Z).into();
            self.tangents[vertex] =
                skin.transform_vector3(Vec3::new(x, y, z)).normalize_or(Vec3::X).extend(sign).into();
        }
    }
}
