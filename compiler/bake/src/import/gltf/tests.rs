use super::*;
use crate::files::Referenced;
use bloss_bundle::Bounds;
use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::json;

/// A right triangle, then 16-bit numbers and a lone point for tests to read in other ways.
fn buffer() -> Vec<u8> {
    let triangle = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let shorts = [0_i16, 0, 0, 9, 32767, 0, 0, 9, 0, -32768, 0, 9, 2, 0];
    [cast_slice::<_, u8>(&triangle), cast_slice(&shorts), cast_slice(&[0.0_f32, 5.0, 0.0])].concat()
}

fn document() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36},
            {"buffer": 0, "byteOffset": 36, "byteLength": 24, "byteStride": 8},
            {"buffer": 0, "byteOffset": 60, "byteLength": 2},
            {"buffer": 0, "byteOffset": 64, "byteLength": 12},
        ],
        "buffers": [{"uri": "a%20b.bin", "byteLength": 76}],
    })
}

fn load_bytes(file: &[u8], buffer: &[u8]) -> Result<(Model, Vec<Problem>), Problem> {
    let read = |name: &str, _| match name {
        "a b.bin" => Ok(Referenced { name: name.into(), bytes: buffer.to_vec().into() }),
        _ => Err(Problem::new(Code::MissingFile, format!("no {name}"), "")),
    };
    let mut warnings = Vec::new();
    import(file, &Choices::default(), &read, &mut warnings).map(|model| (model, warnings))
}

fn load_with(buffer: &[u8], change: impl FnOnce(&mut Value)) -> Result<(Model, Vec<Problem>), Problem> {
    let mut document = document();
    change(&mut document);
    load_bytes(document.to_string().as_bytes(), buffer)
}

fn load(change: impl FnOnce(&mut Value)) -> Result<(Model, Vec<Problem>), Problem> {
    load_with(&buffer(), change)
}

fn assert_bounds(change: impl FnOnce(&mut Value), min: [f32; 3], max: [f32; 3]) {
    let found @ Bounds(low, high) = crate::rest_pose::frozen(&load(change).unwrap().0).bounds().unwrap();
    assert!(
        Vec3::from(low).abs_diff_eq(min.into(), 1e-5) && Vec3::from(high).abs_diff_eq(max.into(), 1e-5),
        "{found:?}"
    );
}

#[test]
fn nodes_compose_and_only_the_default_scene_counts() {
    let nested = |file: &mut Value| {
        let quarter_turn = [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()];
        file["nodes"] = json!([
            {"mesh": 0, "scale": [100, 100, 100]},
            {"mesh": 0, "translation": [1, 0, 0], "scale": [2, 1, 1]},
            {"children": [1], "rotation": quarter_turn, "translation": [0, 0, 7]},
        ]);
        file["scenes"] = json!([{}, {"nodes": [2]}]);
        file["scene"] = json!(1);
    };
    assert_bounds(nested, [-1.0, 1.0, 7.0], [0.0, 3.0, 7.0]);
}

#[test]
fn strided_quantised_and_sparse_accessors_read_as_specified() {
    let quantised = json!({"bufferView": 1, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3"});
    assert_bounds(|file| file["accessors"][0] = quantised, [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]);

    let sparse = json!({"count": 1, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 3}});
    assert_bounds(|file| file["accessors"][0]["sparse"] = sparse.clone(), [0.0; 3], [1.0, 5.0, 0.0]);
    assert_bounds(
        |file| file["accessors"][0] = json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}),
        [0.0; 3],
        [0.0, 5.0, 0.0],
    );
}

#[test]
fn morphed_and_skinned_meshes_take_their_rest_pose() {
    let morphed = |file: &mut Value| {
        file["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
        file["meshes"][0]["weights"] = json!([0.5]);
    };
    assert_bounds(morphed, [0.0; 3], [1.5, 1.5, 0.0]);

    let skinned = |file: &mut Value| {
        let joints = json!({"componentType": 5121, "count": 3, "type": "VEC4"});
        let weights = json!({"bufferView": 1, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC4"});
        file["accessors"].as_array_mut().unwrap().extend([joints, weights]);
        file["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
        file["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]}, {"translation": [0, 0, 3]}]);
        file["scenes"][0]["nodes"] = json!([0, 1]);
        file["skins"] = json!([{"joints": [1]}]);
    };
    assert_bounds(skinned, [0.0, 0.0, 3.0], [1.0, 1.0, 3.0]);
}

#[test]
fn what_is_left_out_is_a_warning_and_what_is_required_is_an_error() {
    assert!(load(|file| file["extensionsUsed"] = json!(["EXT_x"])).unwrap().1[0].message.contains("EXT_x"));
    assert_eq!(load(|file| file["extensionsRequired"] = json!(["EXT_x"])).unwrap_err().code, Code::UnsupportedAsset);
}

#[test]
fn forms_that_are_legal_or_common_but_rare_are_read() {
    use base64::Engine;
    let encoded = base64::engine::general_purpose::STANDARD.encode(buffer());
    let cases = [
        ("/accessors/0/count", json!(3.0)),
        ("/nodes/0", json!({"mesh": 0, "name": null, "children": null})),
        (
            "/buffers/0/uri",
            json!(format!("data:application/gltf-buffer;base64,{}\n{}", &encoded[..40], &encoded[40..])),
        ),
        ("/buffers/0/uri", json!("file:///C:/Users/someone/a%20b.bin")),
        ("/buffers/0/uri", json!("%5Cwork%5Ca%20b.bin")),
        ("/buffers/0/uri", json!(r"D:\work\a b.bin")),
    ];
    for (pointer, value) in cases {
        assert_bounds(|file| *file.pointer_mut(pointer).unwrap() = value, [0.0; 3], [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_glb_may_have_unknown_chunks_and_zeros_for_padding() {
    let mut document = document();
    document["buffers"] = json!([{"byteLength": 76}]);
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks =
        [chunk(b"JSON", format!("{document}\0\0").as_bytes()), chunk(b"XTRA", b"1234"), chunk(b"BIN\0", &buffer())]
            .concat();
    let glb = [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat();
    assert_eq!(load_bytes(&glb, &[]).unwrap().0.triangle_count(), 1);
    assert!((4..glb.len()).all(|length| load_bytes(&glb[..length], &[]).unwrap_err().message.contains("cut short")));
}

#[test]
fn an_extensions_image_goes_first_and_the_plain_one_is_its_fallback() {
    let image_used = |extension: &str, uri: &str| {
        let textured = |file: &mut Value| {
            file["meshes"][0]["primitives"][0]["material"] = json!(0);
            file["materials"] = json!([{"emissiveTexture": {"index": 0}}]);
            file["textures"] = json!([{"source": 0, "extensions": {extension: {"source": 1}}}]);
            file["images"] = json!([{"bufferView": 0, "name": "plain"}, {"uri": uri}]);
        };
        load(textured).unwrap().0.images[0].origins[0].name().to_owned()
    };
    for extension in ["KHR_texture_basisu", "EXT_texture_webp"] {
        assert_eq!([image_used(extension, "a b.bin"), image_used(extension, "gone")], ["a b.bin", "#plain"]);
    }
}

#[test]
fn meshopt_streams_are_unpacked_and_filtered_without_their_fallback() {
    let (positions, normal) = ([[0.0_f32, 0.0, 0.0], [1.5, 0.0, 0.0], [0.0, -2.25, 0.0]], [0.6, 0.0, -0.8, 0.0]);
    // The exponential filter keeps a power of two in the top byte, and under it a signed mantissa.
    let filtered = positions.map(|point| point.map(|part| 0xFE00_0000 | (part * 4.0) as i32 as u32 & 0xFF_FFFF));
    let streams = [
        (::meshopt::encode_vertex_buffer(&filtered), 12, "ATTRIBUTES", "EXPONENTIAL"),
        (
            ::meshopt::encode_vertex_buffer(&::meshopt::encode_filter_oct::<i16>(&[normal; 3], 16)),
            8,
            "ATTRIBUTES",
            "OCTAHEDRAL",
        ),
        (::meshopt::encode_index_buffer(&[0, 2, 1], 3), 2, "TRIANGLES", "NONE"),
    ];
    let (mut buffer, mut views) = (Vec::new(), Vec::new());
    for (stream, stride, mode, filter) in
        streams.map(|(stream, stride, mode, filter)| (stream.unwrap(), stride, mode, filter))
    {
        let packed = json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": stream.len(), "byteStride": stride, "count": 3, "mode": mode, "filter": filter});
        views.push(json!({"buffer": 1, "byteLength": stride * 3, "byteStride": stride, "extensions": {"EXT_meshopt_compression": packed}}));
        buffer.extend(stream);
    }
    let packed = |file: &mut Value| {
        file["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
        file["bufferViews"] = json!(views);
        file["buffers"].as_array_mut().unwrap().push(json!({"uri": "absent.bin", "byteLength": 36}));
        file["accessors"].as_array_mut().unwrap().extend([
            json!({"bufferView": 1, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3"}),
            json!({"bufferView": 2, "componentType": 5123, "count": 3, "type": "SCALAR"}),
        ]);
        file["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2});
    };
    let geometry = load_with(&buffer, packed).unwrap().0.placed_geometry().remove(0).1;
    assert_eq!((&geometry.positions[..], &geometry.indices[..]), (&positions[..], &[0, 2, 1][..]));
    assert!(Vec3::from(geometry.normals[2]).abs_diff_eq(Vec3::from_slice(&normal), 1e-3));
    buffer[0] = 0;
    assert!(load_with(&buffer, packed).unwrap_err().message.contains("meshopt data of buffer view 0"));
}

#[test]
fn draco_gives_each_attribute_by_its_id_and_normalised_as_its_accessor_says() {
    use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
    let (positions, colors) =
        ([[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [0_u8, 0, 51, 255, 0, 51, 0, 255, 51]);
    let mut mesh = draco_core::Mesh::new();
    mesh.set_num_points(3);
    for (kind, data_type, bytes) in [
        (GeometryAttributeType::Color, DataType::Uint8, &colors[..]),
        (GeometryAttributeType::Position, DataType::Float32, cast_slice(&positions)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, data_type, false, 3);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.add_face([0, 1, 2].map(draco_core::PointIndex));
    let (mut encoder, mut stream) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut stream).unwrap();
    let packed = |length: usize| {
        move |file: &mut Value| {
            file["bufferViews"] = json!([{"buffer": 0, "byteLength": length}]);
            file["accessors"] = json!([{"componentType": 5126, "count": 3, "type": "VEC3"}, {"componentType": 5121, "normalized": true, "count": 3, "type": "VEC3"}]);
            let draco = json!({"bufferView": 0, "attributes": {"POSITION": 1, "COLOR_0": 0}});
            file["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0, "COLOR_0": 1}, "extensions": {"KHR_draco_mesh_compression": draco}});
        }
    };
    let geometry = load_with(stream.data(), packed(stream.data().len())).unwrap().0.placed_geometry().remove(0).1;
    let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(geometry.positions[geometry.indices[corner] as usize]));
    assert_eq!((b - a).cross(c - a), Vec3::Z);
    assert!(geometry.positions.iter().zip(&geometry.colors).all(|(&[x, y, _], &color)| color == [x, y, 0.2, 1.0]));
    assert!(load_with(stream.data(), packed(20)).unwrap_err().message.contains("Draco"));
}

#[test]
fn broken_references_name_their_cause() {
    let cases = [
        ("/nodes/0", json!({"children": [0]}), "its own ancestor"),
        ("/nodes/0/mesh", json!(3), "mesh 3"),
        ("/accessors/0/count", json!(u64::MAX), "past the end"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/bufferViews/0/byteLength", json!(999), "past the end"),
        ("/buffers/0/uri", json!("https://example.com/a.bin"), "only local files"),
        ("/accessors/0/count", json!("three"), "`accessors[0].count`"),
        ("/asset/version", json!("1.0"), "not glTF 2.0"),
    ];
    for (pointer, value, cause) in cases {
        let message = load(|file| *file.pointer_mut(pointer).unwrap() = value).unwrap_err().message;
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}

#[test]
fn no_number_in_a_file_can_cause_a_panic() {
    use crate::jobs::Step;
    let text = document().to_string();
    let numbers: Vec<usize> = text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at).collect();
    let mut accepted = 0;
    for (&at, other) in
        numbers.iter().flat_map(|at| ["0", "1", "2", "3", "99", "4294967295", "-1", "1e39"].map(|other| (at, other)))
    {
        let changed = format!("{}{other}{}", &text[..at], &text[at + 1..]);
        let Ok(model) = import(
            changed.as_bytes(),
            &Choices::default(),
            &|name, _| Ok(Referenced { name: name.into(), bytes: buffer().into() }),
            &mut Vec::new(),
        ) else {
            continue;
        };
        for (_, geometry) in model.placed_geometry() {
            accepted += usize::from(
                crate::mesh::MeshStep::new((*geometry).clone().into(), &model.materials[0], None, 7).run().is_ok(),
            );
        }
    }
    assert!(accepted > 0);
}

#[test]
fn what_is_shared_counts_for_each_use() {
    let many_primitives = |file: &mut Value| {
        file["accessors"][0] = json!({"componentType": 5126, "count": 1 << 24, "type": "VEC3"});
        file["meshes"][0]["primitives"] = json!(vec![json!({"attributes": {"POSITION": 0}}); 22]);
    };
    assert!(load(many_primitives).unwrap_err().message.contains("more than 4 GiB"));

    let instanced = |count: u32, file: &mut Value| {
        file["accessors"].as_array_mut().unwrap().push(json!({"componentType": 5126, "count": count, "type": "VEC3"}));
        file["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}});
    };
    let refusal = |count: u32, change: fn(&mut Value)| {
        let loaded = load(|file| {
            instanced(count, file);
            change(file);
        });
        loaded.and_then(|(model, _)| crate::import::checked_bounds(&model, &mut Vec::new())).unwrap_err().message
    };
    assert!(refusal(1 << 21, |_| {}).contains("instances"));
    assert!(refusal(1 << 20, |file| file["meshes"][0]["weights"] = json!(vec![0; 2000])).contains("4 GiB"));
    let wide = |file: &mut Value| {
        file["meshes"][0]["primitives"] = json!(vec![json!({"attributes": {"POSITION": 0}}); 1000]);
    };
    assert!(refusal(10_000, wide).contains("primitives in all"));
    let dense = |file: &mut Value| {
        file["accessors"][0] = json!({"componentType": 5126, "count": 1 << 20, "type": "VEC3"});
    };
    assert!(refusal(10_000, dense).contains("vertices in all"));
}

#[test]
fn a_scale_of_zero_leaves_every_number_finite() {
    let flat = json!([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    assert!(load(|file| file["nodes"][0]["matrix"] = flat).unwrap().0.nodes[0].transform.parts().1.is_finite());
    let hidden = json!([{"scale": [0, 0, 0], "children": [1]}, {"mesh": 0, "scale": [3e38, 3e38, 3e38]}]);
    let model = load(|file| file["nodes"] = hidden).unwrap().0;
    assert!(crate::import::checked_bounds(&model, &mut Vec::new()).unwrap_err().message.contains("beyond 1e9"));
}
