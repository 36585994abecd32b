//! Writes glTF files for tests.

use crate::project::Project;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Gltf {
    bytes: Vec<u8>,
    pub accessors: Vec<Value>,
}

impl Gltf {
    pub fn add(&mut self, kind: &str, component: u32, count: usize, bytes: impl Iterator<Item = u8>) -> usize {
        self.accessors.push(json!({"bufferView": 0, "byteOffset": self.bytes.len(), "componentType": component, "count": count, "type": kind}));
        self.bytes.extend(bytes);
        self.accessors.len() - 1
    }

    pub fn floats<const N: usize>(&mut self, rows: impl IntoIterator<Item = [f32; N]>) -> usize {
        let rows: Vec<[f32; N]> = rows.into_iter().collect();
        let kind = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        self.add(kind, 5126, rows.len(), rows.as_flattened().iter().flat_map(|number| number.to_le_bytes()))
    }

    /// Triangles in material 0, with no vertex shared. `place` takes each point of a grid over the
    /// unit square to a position and a UV.
    pub fn grid(&mut self, side: u32, place: impl Fn(Vec2) -> (Vec3, Vec2)) -> Value {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::ZERO, Vec2::ONE, Vec2::Y];
        let square = |at: u32| {
            corners.map(|corner| place((corner + Vec2::new((at % side) as f32, (at / side) as f32)) / side as f32))
        };
        let (positions, uvs): (Vec<Vec3>, Vec<Vec2>) = (0..side * side).flat_map(square).unzip();
        let (positions, uvs) =
            (self.floats(positions.iter().map(Vec3::to_array)), self.floats(uvs.iter().map(Vec2::to_array)));
        json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "material": 0})
    }

    /// From -1 to 1, facing +Z, with its image upright.
    pub fn square(&mut self) -> Value {
        self.grid(1, |at| ((at * 2.0 - 1.0).extend(0.0), Vec2::new(at.x, 1.0 - at.y)))
    }

    /// A clip of one second, with one channel of two keys.
    pub fn clip<const N: usize>(
        &mut self,
        name: &str,
        node: usize,
        path: &str,
        interpolation: &str,
        values: &[[f32; N]],
    ) -> Value {
        let sampler = json!({"input": self.floats([[0.0], [1.0]]), "output": self.floats(values.to_vec()), "interpolation": interpolation});
        json!({"name": name, "samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": node, "path": path}}]})
    }

    /// Fills in what `document` leaves out. Its `images` may be plain URIs, each with a texture of its own.
    pub fn write(self, project: &Project, name: &str, mut document: Value) {
        document["asset"] = json!({"version": "2.0"});
        if document["materials"].is_null() {
            document["materials"] = json!([{"doubleSided": true, "pbrMetallicRoughness": {"baseColorFactor": [1, 0.3, 0.1, 1], "metallicFactor": 0}}]);
        }
        let images = document["images"].as_array().cloned().unwrap_or_default();
        document["images"] = images.iter().map(|uri| json!({"uri": uri})).collect();
        if document["textures"].is_null() {
            document["textures"] = (0..images.len()).map(|source| json!({"source": source})).collect();
        }
        document["accessors"] = json!(self.accessors);
        document["bufferViews"] = json!([{"buffer": 0, "byteLength": self.bytes.len()}]);
        document["buffers"] = json!([{"uri": format!("{name}.bin"), "byteLength": self.bytes.len()}]);
        project.write(&format!("{name}.bin"), self.bytes);
        project.write(&format!("{name}.gltf"), document.to_string());
    }
}

/// A document with one node that shows one primitive, and with the fields of `rest`.
pub fn showing(primitive: Value, mut rest: Value) -> Value {
    if rest["nodes"].is_null() {
        rest["nodes"] = json!([{"mesh": 0}]);
    }
    rest["meshes"] = json!([{"primitives": [primitive]}]);
    rest
}

/// White, with no highlight.
pub fn matte() -> Value {
    json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})
}

pub fn unlit(pbr: Value) -> Value {
    json!({"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_unlit": {}}})
}
