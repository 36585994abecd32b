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

fn load(change: impl FnOnce(&mut Value)) -> Result<(Model, Vec<Problem>), Problem> {
    let (mut document, mut warnings) = (document(), Vec::new());
    change(&mut document);
    let read = |name: &str| {
        if name == "a b.bin" {
            Ok(Referenced { name: name.into(), bytes: buffer() })
        } else {
            Err(damaged(format!("no {name}")))
        }
    };
    let model = import(document.to_string().as_bytes(), &Choices::default(), &read, &mut warnings)?;
    Ok((model, warnings))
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
fn broken_references_name_their_cause() {
    let cases = [
        ("/nodes/0", json!({"children": [0]}), "its own ancestor"),
        ("/nodes/0/mesh", json!(3), "mesh 3"),
        ("/accessors/0/count", json!(u64::MAX), "past the end"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/bufferViews/0/byteLength", json!(999), "past the end"),
        ("/buffers/0/uri", json!("https://example.com/a.bin"), "only local files"),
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
            &|name| Ok(Referenced { name: name.into(), bytes: buffer() }),
            &mut Vec::new(),
        ) else {
            continue;
        };
        for (_, geometry) in model.placed_geometry() {
            accepted += usize::from(crate::mesh::MeshStep::new(&geometry, &model.materials[0], None, 7).run().is_ok());
        }
    }
    assert!(accepted > 0);
}
