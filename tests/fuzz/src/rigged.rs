//! A tiny glTF model with every kind of accessor: interleaved, quantised, sparse, and without a view.

use serde_json::json;

pub fn glb(document: &[u8], buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8; 4], bytes: &[u8], padding: u8| {
        let length = bytes.len().next_multiple_of(4);
        [&(length as u32).to_le_bytes(), kind, bytes, &[padding; 3][..length - bytes.len()]].concat()
    };
    let chunks = [chunk(b"JSON", document, b' '), chunk(b"BIN\0", buffer, 0)].concat();
    [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat()
}

/// Its document and its buffer.
pub fn chunks(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*file.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let (document, rest) = file.get(20..)?.split_at_checked(length as usize)?;
    Some((document, rest.get(8..).unwrap_or_default()))
}

/// A tetrahedron with two joints, a morph target and two clips.
pub fn model() -> Vec<u8> {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let views: [Vec<u8>; 8] = [
        corners.iter().flat_map(|corner| [floats(corner), vec![0, 200, 0, 90]].concat()).collect(),
        vec![0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3],
        [[0, 1, 0, 0]; 4].concat(),
        [[200, 55, 0, 0]; 4].concat(),
        vec![1, 0, 3, 0],
        floats(&[0.0, 0.5, 0.0, 0.2, 0.0, 0.0]),
        floats(&[0.0, 1.0]),
        floats(&[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8]),
    ];
    let offset = |view: usize| views[..view].iter().map(Vec::len).sum::<usize>();
    let mut layouts = Vec::from_iter(
        views
            .iter()
            .zip(0..)
            .map(|(view, at)| json!({"buffer": 0, "byteOffset": offset(at), "byteLength": view.len()})),
    );
    layouts[0]["byteStride"] = 16.into();
    let channel = |sampler, node, path| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    let document = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual", "KHR_mesh_quantization"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 5, "spot": {"outerConeAngle": 0.5}}]}},
        "scenes": [{"nodes": [0, 1, 3]}],
        "nodes": [
            {"mesh": 0, "skin": 0},
            {"name": "root", "children": [2], "scale": [1, 1, 1], "rotation": [0, 0, 0, 1]},
            {"name": "tip", "translation": [0, 1, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 1, "camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0.5, 1]},
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
        "skins": [{"joints": [1, 2]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.4}}],
        "meshes": [
            {"weights": [0.5], "primitives": [{
                "attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 3, "WEIGHTS_0": 4},
                "indices": 2, "material": 0, "targets": [{"POSITION": 5}],
            }]},
            {"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 4}, "mode": 5}]},
        ],
        "animations": [
            {"name": "Rest", "samplers": [{"input": 6, "output": 6, "interpolation": "STEP"}], "channels": [channel(0, 0, "weights")]},
            {"name": "Bend", "samplers": [{"input": 6, "output": 7}], "channels": [channel(0, 2, "rotation")]},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5123, "normalized": true, "count": 4, "type": "VEC2"},
            {"bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR"},
            {"bufferView": 2, "componentType": 5121, "count": 4, "type": "VEC4"},
            {"bufferView": 3, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
            {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": {
                "count": 2, "indices": {"bufferView": 4, "componentType": 5123}, "values": {"bufferView": 5},
            }},
            {"bufferView": 6, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 7, "componentType": 5126, "count": 2, "type": "VEC4"},
        ],
        "bufferViews": layouts,
        "buffers": [{"byteLength": offset(views.len())}],
    });
    glb(document.to_string().as_bytes(), &views.concat())
}
