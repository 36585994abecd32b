use crate::gltf_file::{Gltf, matte, showing, unlit};
use crate::project::{FACING, Project, Studio, assert_shows, capture, mean_difference, position};
use bloss_bundle::mesh::Mesh;
use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use std::f32::consts::PI;

/// An attribute of each of an extracted model's meshes.
fn extracted<const N: usize>(project: &Project, model: &str, attribute: &str) -> Vec<Vec<[f32; N]>> {
    let (document, bytes) = (project.json(&format!("x/{model}.gltf")), project.read(&format!("x/{model}.bin")));
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let values = |mesh: &Value| {
        let view = &document["bufferViews"]
            [number(&document["accessors"][number(&mesh["primitives"][0]["attributes"][attribute])]["bufferView"])];
        let floats = bytes[number(&view["byteOffset"])..][..number(&view["byteLength"])].as_chunks().0.iter();
        floats.map(|&float| f32::from_le_bytes(float)).collect::<Vec<_>>().as_chunks().0.to_vec()
    };
    document["meshes"].as_array().unwrap().iter().map(values).collect()
}

fn bounds(project: &Project) -> [Vec3; 2] {
    serde_json::from_value::<[[f32; 3]; 2]>(project.inspect()["models"][0]["bounds"].clone()).unwrap().map(Vec3::from)
}

#[test]
fn mirrored_nodes_face_outwards_and_cast_shadows() {
    let mut studio = Studio::new(Project::new());
    for is_double_sided in [false, true] {
        let (mut file, mut material) = (Gltf::default(), matte());
        let mut square = file.square();
        square["attributes"]["NORMAL"] = json!(file.floats([[0.0, 0.0, 1.0]; 6]));
        material["doubleSided"] = json!(is_double_sided);
        let nodes = json!([
            {"mesh": 0, "translation": [-3, 2, 0]},
            {"mesh": 0, "translation": [0, 2, 0], "scale": [-1, 1, 1]},
            {"children": [3], "translation": [3, 2, 0], "scale": [-1, 1, 1]},
            {"mesh": 0, "scale": [-1, 1, 1]},
        ]);
        file.write(&studio.project, "three", showing(square, json!({"nodes": nodes, "materials": [material]})));
        let picture = studio.picture(
            "<environment> { color: 0; } [c] { transform: (0, 0, 50); camera: look_at = (0, 0, 0), fov = 11.42; }
            [sun] { dir_light: direction = (0, -1, -1), color = 2; } [m] { model: three.gltf; }
            [wall] { shape: box, (9, 9, 0.1); transform: (0, 0, -4); material: color = (0, 1, 0); }",
            100,
        );
        for x in [20, 50, 80] {
            assert_shows(&picture, (x, 30), [2.0 * 0.5_f32.sqrt() / PI; 3], 2.0);
            assert_shows(&picture, (x, 68), [0.0; 3], 0.0);
        }
    }
}

#[test]
fn all_eight_weights_of_a_vertex_count() {
    let (project, mut file) = (Project::new(), Gltf::default());
    let (mut square, weights) = (file.square(), [[0.02, 0.04, 0.06, 0.08], [0.2; 4]]);
    for set in [0, 1] {
        square["attributes"][format!("JOINTS_{set}")] =
            json!(file.add("VEC4", 5121, 6, (0..24).map(|at| set * 4 + at % 4)));
        square["attributes"][format!("WEIGHTS_{set}")] = json!(file.floats([weights[usize::from(set)]; 6]));
    }
    let nodes: Vec<Value> =
        (0..8).map(|joint| json!({"translation": [0, 0, joint]})).chain([json!({"mesh": 0, "skin": 0})]).collect();
    file.write(&project, "skin", showing(square, json!({"nodes": nodes, "skins": [{"joints": Vec::from_iter(0..8)}]})));
    project.build(&format!("{FACING} [m] {{ model: skin.gltf; }}"));
    project.extract();
    let expected: f32 =
        weights.as_flattened().iter().zip(0_u8..).map(|(weight, joint)| weight * f32::from(joint)).sum();
    assert!(extracted(&project, "skin", "POSITION")[0].iter().all(|[_, _, z]| (z - expected).abs() < 1e-3));
}

#[test]
fn each_map_keeps_its_own_transform_and_uv_set() {
    let mut studio = Studio::new(Project::new());
    let stripes =
        |left: [u8; 4], right: [u8; 4]| RgbaImage::from_fn(32, 32, |x, _| Rgba(if x < 16 { left } else { right }));
    studio.project.write_png("paint.png", &stripes([255, 0, 0, 255], [0, 255, 0, 255]));
    studio.project.write_png("shade.png", &stripes([255; 4], [64; 4]));
    // A file may use any two of its sets.
    for set in [1, 3] {
        let (mut file, mut material) = (Gltf::default(), matte());
        let mut square = file.square();
        square["attributes"][format!("TEXCOORD_{set}")] =
            file.grid(1, |at| (Vec3::ZERO, Vec2::new(1.0 - at.y, 0.0)))["attributes"]["TEXCOORD_0"].take();
        material["pbrMetallicRoughness"]["baseColorTexture"] =
            json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [4, 4]}}});
        material["occlusionTexture"] = json!({"index": 1, "texCoord": set});
        file.write(
            &studio.project,
            "q",
            showing(square, json!({"materials": [material], "images": ["paint.png", "shade.png"]})),
        );
        let picture = studio.picture(&format!("{FACING} [q] {{ model: q.gltf; }}"), 64);
        for (y, light) in [(8, 1.0), (24, 1.0), (40, 0.25), (56, 0.25)] {
            assert_shows(&picture, (36, y), [light, 0.0, 0.0], 3.0);
            assert_shows(&picture, (44, y), [0.0, light, 0.0], 3.0);
        }
    }
}

#[test]
fn an_accessor_with_no_view_is_zeros() {
    let project = Project::new();
    for (weights, top) in [([1, 0], 1.0), ([0, 1], 6.0)] {
        let mut file = Gltf::default();
        let positions = file.floats([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let (index, value) = (file.add("SCALAR", 5125, 1, [2, 0, 0, 0].into_iter()), file.floats([[0.0, 5.0, 0.0]]));
        let [indices, values] = [index, value]
            .map(|at| json!({"bufferView": 0, "byteOffset": file.accessors[at]["byteOffset"], "componentType": 5125}));
        file.accessors[index] = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
        file.accessors[value] = json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": {"count": 1, "indices": indices, "values": values}});
        let triangle =
            json!({"attributes": {"POSITION": positions}, "targets": [{"POSITION": index}, {"POSITION": value}]});
        file.write(&project, "t", showing(triangle, json!({"nodes": [{"mesh": 0, "weights": weights}]})));
        project.build(&format!("{FACING} [m] {{ model: t.gltf; }}"));
        project.play("--size 8x8 --screenshot t.png");
        assert_eq!(bounds(&project), [Vec3::ZERO, Vec3::new(1.0, top, 0.0)]);
    }
}

#[test]
fn a_metre_is_a_metre_in_any_unit_of_fbx_and_so_is_its_collider() {
    let project = Project::new();
    for centimetres in [1.0, 100.0, 2.54] {
        let corners = (0..8)
            .flat_map(|corner| [0, 1, 2].map(|axis| (f64::from(corner >> axis & 1) * 100.0 / centimetres).to_string()));
        let corners = corners.collect::<Vec<_>>().join(",");
        let cube = format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ FBXVersion: 7400\n}}
            GlobalSettings: {{ Properties70: {{\n P: \"UnitScaleFactor\", \"double\", \"\", \"\",{centimetres}\n }} }}
            Objects: {{\n Model: 1, \"Model::cube\", \"Mesh\" {{ }}
            Geometry: 2, \"Geometry::cube\", \"Mesh\" {{ Vertices: *24 {{ a: {corners} }}
            PolygonVertexIndex: *24 {{ a: 0,2,3,-2,4,5,7,-7,0,1,5,-5,2,6,7,-4,0,4,6,-3,1,3,7,-6 }} }}\n }}
            Connections: {{\n C: \"OO\",1,0\n C: \"OO\",2,1\n }}"
        );
        project.write("cube.fbx", cube);
        project.build("[cube] { model: cube.fbx; collider: mesh; } [ball] { transform: (0.9, 2, 0.9); physics_object: mass = 1; collider: sphere, 0.1; }");
        assert!(bounds(&project)[0] == Vec3::ZERO && bounds(&project)[1].abs_diff_eq(Vec3::ONE, 1e-6));
        assert!((position(&project.state(200), "ball").y - 1.1).abs() < 0.01);
        let bundle = project.bundle();
        assert!(
            bundle.manifest().models[0].node_transforms().iter().all(|node| node.abs_diff_eq(Default::default(), 1e-6))
        );
    }
}

#[test]
fn a_concave_face_on_a_continued_line_keeps_its_outline() {
    let mut studio = Studio::new(Project::new());
    studio.project.write("l.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 \\\n4 5 6\n");
    let picture = studio.picture(&format!("{FACING} [m] {{ model: l.obj; transform: (-1, -1, 0); material: color = 1, unlit = true, double_sided = true; }}"), 20);
    let area = picture.pixels().filter(|pixel| pixel[0] > 128).count() as f32 / 100.0;
    assert_eq!((studio.project.inspect()["models"][0]["triangles"].as_u64(), area), (Some(4), 3.0));
}

#[test]
fn quantising_opens_no_crack_and_bends_no_uv() {
    let (project, mut file) = (Project::new(), Gltf::default());
    let edge = |along: f32| Vec3::new(0.123_456_7, along * 0.987_654_3, 0.0);
    let small = file.grid(4, |at| (edge(at.y) + Vec3::X * (at.x - 1.0), Vec2::new(1000.1 + at.x, at.y)));
    let large = file.grid(4, |at| (edge(at.y) + Vec3::X * at.x * 100.0, at * 777.7));
    let document =
        json!({"nodes": [{"mesh": 0}, {"mesh": 1}], "meshes": [{"primitives": [small]}, {"primitives": [large]}]});
    file.write(&project, "tiles", document);
    project.build(&format!("{FACING} [m] {{ model: tiles.gltf; }}"));
    project.extract();
    let (points, uvs) =
        (extracted::<3>(&project, "tiles", "POSITION"), extracted::<2>(&project, "tiles", "TEXCOORD_0"));
    assert!((0..=4).all(|step| points.iter().all(|tile| tile.contains(&edge(step as f32 / 4.0).to_array()))));
    for (tile, start, length) in [(0, 1000.1, 1.0), (1, 0.0, 777.7)] {
        let error =
            |u: f32| (0..=4).map(|step| (u - (start + step as f32 / 4.0 * length)).abs()).fold(f32::MAX, f32::min);
        assert!(uvs[tile].iter().all(|&[u, _]| error(u) <= 0.5 / 8192.0), "tile {tile}");
    }
}

#[test]
fn chunks_at_different_lods_do_not_part() {
    let mut studio = Studio::new(Project::new());
    for (name, shift) in [("fine", -4.0), ("coarse", 0.0)] {
        let mut file = Gltf::default();
        let bumpy = |at: Vec2| Vec2::new(at.x * 4.0 + shift, at.y * 4.0 - 2.0);
        let mut chunk = file.grid(32, |at| {
            (bumpy(at).extend((bumpy(at).y * 9.0).sin() * (bumpy(at).x * 5.0).cos() * 0.03), Vec2::ZERO)
        });
        chunk["attributes"]["NORMAL"] = json!(file.floats(vec![[0.0, 0.0, 1.0]; 32 * 32 * 6]));
        file.write(
            &studio.project,
            name,
            showing(chunk, json!({"materials": [unlit(json!({"baseColorFactor": [0, 1, 0, 1]}))]})),
        );
    }
    studio.project.write("bloss.ron", "(import: [(files: \"fine.gltf\", lods: 0)])");
    let player = studio.at(0, "<render> { lod_error: 100; } <environment> { color: (1, 0, 1); }
        [c] { transform: (1, 0, 2); camera: look_at = (0, 0, 0), fov = 50; } [a] { model: fine.gltf; } [b] { model: coarse.gltf; }");
    let (picture, stats) = player.capture(400, 400).unwrap();
    let levels: Vec<usize> =
        player.bundle().manifest().meshes.iter().map(|Mesh { layout, .. }| layout.lods.len()).collect();
    assert!(levels[0] == 1 && (2048..2048 + 600).contains(&stats.triangles), "{levels:?}, {stats:?}");
    assert!(picture.rgb.chunks(3).all(|pixel| pixel == [0, 255, 0]));
}

#[test]
fn a_skin_is_culled_by_its_pose_and_not_its_rest() {
    let (mut studio, mut file) = (Studio::new(Project::new()), Gltf::default());
    let mut square = file.square();
    square["attributes"]["JOINTS_0"] = json!(file.add("VEC4", 5121, 6, [0; 24].into_iter()));
    square["attributes"]["WEIGHTS_0"] = json!(file.floats([[1.0, 0.0, 0.0, 0.0]; 6]));
    let away = file.clip("Away", 0, "translation", "STEP", &[[10.0, 0.0, 0.0]; 2]);
    let rig = json!({"nodes": [{}, {"mesh": 0, "skin": 0}], "skins": [{"joints": [0]}], "animations": [away]});
    file.write(&studio.project, "skin", showing(square, rig));
    let stage = "<shadows> { distance: 10; } [c] { transform: (10, 0, 5); camera: look_at = (10, 0, 0); } [sun] { dir_light: direction = (0, -1, -1), color = 3; }
        [wall] { shape: box, (30, 9, 0.1); transform: (0, 0, -1); }";
    let [moved, placed, absent] =
        ["model: skin.gltf; state_machine: Away;", "model: skin.gltf; transform: (10, 0, 0);", "model: skin.gltf;"]
            .map(|components| capture(studio.at(1, &format!("{stage} [m] {{ {components} }}")), 64, 64));
    assert!(
        mean_difference(&moved, &placed) < 0.2
            && moved[(32, 32)] != absent[(32, 32)]
            && moved[(32, 52)][0] + 40 < absent[(32, 52)][0]
    );
}

#[test]
fn a_marker_node_is_kept_in_place_with_its_extras() {
    let project = Project::new();
    let nodes = json!([{"name": "spawn", "translation": [1, 2, 3], "extras": {"team": "red", "lives": 3}}]);
    project.write("marker.gltf", json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
    project.bloss("build marker.gltf --quality draft --deny-warnings -o out.bpak");
    let expected = json!({"name": "spawn", "position": [1.0, 2.0, 3.0], "rotation": [0.0, 0.0, 0.0, 1.0], "extras": nodes[0]["extras"]});
    assert_eq!(project.inspect()["models"][0]["markers"], json!([expected]));
}
