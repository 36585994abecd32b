//! What glTF holds besides triangles and plain materials.

use crate::gltf_file::{Gltf, matte, showing, unlit};
use crate::project::{FACING, Project, Studio, assert_has, assert_shows, capture, mean_difference};
use glam::{Quat, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use std::f32::consts::PI;

fn square(studio: &Studio, rest: Value) {
    let mut file = Gltf::default();
    let document = showing(file.square(), rest);
    file.write(&studio.project, "q", document);
}

fn seen(studio: &mut Studio, arguments: &str) -> image::RgbImage {
    studio.picture(&format!("{FACING} [q] {{ model: q.gltf{arguments}; }}"), 33)
}

/// Smooth and black, so that under an even sky it shows what it reflects head-on.
fn glossy(extensions: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0}, "extensions": extensions})
}

#[test]
fn reflectance_follows_ior_specular_and_clearcoat() {
    let mut studio = Studio::new(Project::new());
    studio
        .project
        .write_png("map.png", &RgbaImage::from_fn(8, 8, |x, _| Rgba(if x < 4 { [128, 0, 255, 64] } else { [0; 4] })));
    // Each map is shifted, so that its left half lies in the middle.
    let map = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [-0.25, 0]}}});
    let cases = [
        (json!({}), [0.04; 3]),
        (json!({"KHR_materials_ior": {"ior": 3}}), [0.25; 3]),
        (
            json!({"KHR_materials_ior": {"ior": 3}, "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1, 2, 9]}}),
            [0.125, 0.25, 0.5],
        ),
        (json!({"KHR_materials_ior": {"ior": 3}, "KHR_materials_specular": {"specularTexture": map}}), [0.0625; 3]),
        (
            json!({"KHR_materials_ior": {"ior": 3}, "KHR_materials_specular": {"specularColorTexture": map}}),
            [0.054, 0.0, 0.25],
        ),
        (json!({"KHR_materials_clearcoat": {"clearcoatFactor": 1}}), [0.04 + 0.96 * 0.04; 3]),
        (json!({"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": map}}), [0.02 + 0.98 * 0.04; 3]),
        (
            json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.1, 0.2, 0.4]}}),
            [0.1 + 0.5 * 0.6, 0.2, 0.4],
        ),
    ];
    for (extensions, expected) in cases {
        square(&studio, json!({"materials": [glossy(extensions)], "images": ["map.png"]}));
        let picture = seen(&mut studio, "");
        assert_shows(&picture, (16, 16), expected, 2.0);
        // What is extracted holds the same material.
        studio.project.extract();
        assert!(mean_difference(&picture, &studio.picture(&format!("{FACING} [q] {{ model: x/q.gltf; }}"), 33)) < 0.5);
    }
    // The last one's reflectance is its colour, and gives way with it.
    assert_shows(&seen(&mut studio, "; material: color = 0"), (16, 16), [0.04; 3], 2.0);
}

#[test]
fn a_highlight_has_the_height_that_ggx_gives_its_roughness_and_normal() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_png("gloss.png", &RgbaImage::from_pixel(4, 4, Rgba([255, 128, 255, 191])));
    studio.project.write_png("tilt.png", &RgbaImage::from_pixel(4, 4, Rgba([218, 128, 218, 255])));
    let none = json!({"specularFactor": 0});
    let coat = |fields: Value| json!({"KHR_materials_specular": none, "KHR_materials_clearcoat": fields});
    // Head-on, D is 1 / πα², and masking leaves a quarter of it.
    let peak = |f0: f32, roughness: f32| f0 / (4.0 * PI * roughness.powi(4));
    let older = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.8, "specularGlossinessTexture": {"index": 0}});
    let cases = [
        (coat(json!({"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.3})), peak(0.02, 0.3)),
        (
            coat(
                json!({"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.8, "clearcoatRoughnessTexture": {"index": 0}}),
            ),
            peak(0.04, 0.4),
        ),
        (
            coat(
                json!({"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2, "clearcoatNormalTexture": {"index": 1}}),
            ),
            0.0,
        ),
        (json!({"KHR_materials_pbrSpecularGlossiness": older}), peak(0.04, 1.0 - 0.8 * 0.75)),
    ];
    for (extensions, expected) in cases {
        square(&studio, json!({"materials": [glossy(extensions)], "images": ["gloss.png", "tilt.png"]}));
        let picture = seen(
            &mut studio,
            "; } <environment> { color: 0; } [sun] { dir_light: direction = (0, 0, -1), shadows = false",
        );
        assert!(
            (f32::from(picture[(16, 16)][0]) - crate::project::srgb(expected)).abs() < 3.0,
            "{:?}, {expected}",
            picture[(16, 16)]
        );
    }
}

#[test]
fn a_scene_and_a_variant_are_chosen_by_name() {
    let (mut studio, mut file) = (Studio::new(Project::new()), Gltf::default());
    let mut primitive = file.square();
    primitive["extensions"] = json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
    let rest = json!({
        "scene": 1,
        "scenes": [{"name": "Left", "nodes": [0]}, {"name": "Right", "nodes": [1]}],
        "nodes": [{"mesh": 0, "translation": [-1, 0, 0]}, {"mesh": 0, "translation": [1, 0, 0]}],
        "materials": [unlit(json!({"baseColorFactor": [1, 0, 0, 1]})), unlit(json!({"baseColorFactor": [0, 1, 0, 1]}))],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Plain"}, {"name": "Moss"}]}},
    });
    file.write(&studio.project, "q", showing(primitive, rest));
    let [red, green, blue] = Vec3::AXES.map(<[f32; 3]>::from);
    for (arguments, left, right) in
        [("", blue, red), (", scene = Left, variant = Plain", red, blue), (", scene = 0, variant = Moss", green, blue)]
    {
        let picture = seen(&mut studio, arguments);
        assert_shows(&picture, (8, 16), left, 0.0);
        assert_shows(&picture, (24, 16), right, 0.0);
    }
    assert_has(
        &studio.project.check("[q] { model: q.gltf,\nvariant = Mos; }", 1),
        &["no variant `Mos`", "`Moss`?", "scene.bloss:2:11"],
    );
    assert_has(&studio.project.check("[q] { model: q.gltf, scene = 2; }", 1), &["it has 2", "`Left` and `Right`"]);
}

#[test]
fn instances_are_the_nodes_that_they_stand_for_in_one_draw() {
    let (mut studio, mut file) = (Studio::new(Project::new()), Gltf::default());
    let (places, turns) =
        ([[-1.0, 0.0, 0.0], [1.0, 0.5, 0.0]], [0.3, 1.0].map(|angle| Quat::from_rotation_z(angle).to_array()));
    let attributes = json!({"TRANSLATION": file.floats(places), "ROTATION": file.floats(turns), "SCALE": file.floats([[0.6, 0.3, 1.0]; 2])});
    let instanced = json!([{"mesh": 0, "scale": [0.5, 0.5, 0.5], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}]);
    let child =
        |at: usize| json!({"mesh": 0, "translation": places[at], "rotation": turns[at], "scale": [0.6, 0.3, 1.0]});
    let primitive = file.square();
    let [first, second] =
        [instanced, json!([{"children": [1, 2], "scale": [0.5, 0.5, 0.5]}, child(0), child(1)])].map(|nodes| {
            file.clone().write(&studio.project, "q", showing(primitive.clone(), json!({"nodes": nodes})));
            studio.at(0, &format!("{FACING} [q] {{ model: q.gltf; }}")).capture(33, 33).unwrap()
        });
    assert!(first.0.rgb == second.0.rgb && (first.1.draw_calls, first.1.instances) == (1, 2));
}

#[test]
fn points_and_lines_are_drawn_unlit_and_count_as_no_triangles() {
    let mut studio = Studio::new(Project::new());
    // The corners and the middles of the sides of a square, through the centres of pixels.
    let (corners, sides) = ([(8, 24), (24, 24), (24, 8), (8, 8)], [(16, 24), (24, 16), (16, 8), (8, 16)]);
    for (mode, drawn) in
        [(0, [false; 4]), (1, [true, false, true, false]), (2, [true; 4]), (3, [true, true, true, false])]
    {
        let mut file = Gltf::default();
        let positions = file.floats(corners.map(|(x, y)| [(x as f32 - 16.0) / 16.5, (16.0 - y as f32) / 16.5, 0.0]));
        let material = json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "emissiveFactor": [0, 1, 0]});
        let primitive = json!({"attributes": {"POSITION": positions}, "mode": mode, "material": 0});
        file.write(&studio.project, "q", showing(primitive, json!({"materials": [material]})));
        let picture = seen(&mut studio, "; } <environment> { color: 0; } [sun] { dir_light: direction = (0, 0, 1)");
        assert_eq!(sides.map(|pixel| picture[pixel].0 == [255, 255, 0]), drawn, "mode {mode}");
        assert!(
            corners.iter().all(|&pixel| picture[pixel][1] > 128)
                && studio.project.inspect()["models"][0]["triangles"] == 0
        );
    }
}

#[test]
fn a_models_lights_fade_as_specified_and_follow_their_nodes() {
    let mut studio = Studio::new(Project::new());
    let mut lit_by = |light: Value, tick: u32| {
        let mut file = Gltf::default();
        let rise = file.clip("Rise", 1, "translation", "LINEAR", &[[0.0, 0.0, 1.0], [0.0, 0.0, 3.0]]);
        let nodes = json!([{"mesh": 0}, {"extensions": {"KHR_lights_punctual": {"light": 0}}}]);
        let rest = json!({"nodes": nodes, "materials": [matte()], "animations": [rise], "extensions": {"KHR_lights_punctual": {"lights": [light]}}});
        let document = showing(file.square(), rest);
        file.write(&studio.project, "q", document);
        let scene = format!(
            "{FACING} <environment> {{ color: 0; }} [q] {{ model: q.gltf, light_scale = 2; state_machine: Rise; }}"
        );
        capture(studio.at(tick, &scene), 33, 33)
    };
    assert_shows(
        &lit_by(json!({"type": "directional", "color": [1, 0.5, 0]}), 0),
        (3, 3),
        [2.0 / PI, 1.0 / PI, 0.0],
        1.0,
    );
    assert_shows(&lit_by(json!({"type": "point"}), 50), (16, 16), [2.0 / 4.0 / PI; 3], 1.0);
    assert_shows(
        &lit_by(json!({"type": "point", "range": 1.25}), 0),
        (16, 16),
        [2.0 * (1.0 - 0.8_f32.powi(4)) / PI; 3],
        1.0,
    );
    let spot = lit_by(json!({"type": "spot", "spot": {"innerConeAngle": 0.2, "outerConeAngle": 0.7}}), 0);
    for x in [16, 18, 24, 31] {
        let cosine = ((x as f32 - 16.0) / 16.5).atan().cos();
        let inside = ((cosine - 0.7_f32.cos()) / (0.2_f32.cos() - 0.7_f32.cos())).clamp(0.0, 1.0);
        assert_shows(&spot, (x, 16), [2.0 * cosine.powi(3) * inside * inside / PI; 3], 1.0);
    }
}

#[test]
fn a_models_camera_shows_what_the_same_camera_in_the_scene_does() {
    let mut studio = Studio::new(Project::new());
    let roll = Quat::from_rotation_z(0.5);
    let nodes = json!([{"mesh": 0}, {"name": "Shot", "camera": 0, "translation": [0.5, 0, 4], "rotation": roll.to_array()}, {"camera": 1, "translation": [0, 0, 3]}]);
    let cameras = json!([
        {"type": "perspective", "perspective": {"yfov": 60_f32.to_radians(), "znear": 0.1}},
        {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0.5, "zfar": 9}},
    ]);
    square(&studio, json!({"nodes": nodes, "cameras": cameras}));
    let Vec3 { x, y, .. } = roll * Vec3::Y;
    let written = format!(
        "[q] {{ model: q.gltf; }} [c] {{ transform: (0.5, 0, 4); camera: look_at = (0.5, 0, 0), fov = 60, world_up = ({x}, {y}, 0); }}"
    );
    let [imported, written] = ["[q] { model: q.gltf, camera = Shot; transform: (7, 0, 0); }", &written]
        .map(|scene| studio.picture(scene, 64));
    assert!(mean_difference(&imported, &written) < 0.1 && imported[(32, 32)] != imported[(1, 1)]);
    let lens = json!({"orthographic": {"half_size": [1.0, 2.0], "near": 0.5, "far": 9.0}});
    assert_eq!(studio.project.inspect()["models"][0]["markers"][1]["camera"], lens);
    // In a view four metres high, the square covers the middle half.
    let flat = studio.picture("[q] { model: q.gltf, camera = 1; }", 64);
    assert_eq!([14, 17, 46, 49].map(|y| flat[(32, y)] == flat[(0, 0)]), [true, false, false, true]);
    assert!(!studio.project.check("[q] { model: q.gltf, camera = Shot; }", 0).contains("warning"));
}

#[test]
fn samplers_wrap_and_filter_as_they_say() {
    let mut studio = Studio::new(Project::new());
    let fine = |x: u32, y: u32| Rgba([u8::from(x < 32) * 255, (y % 2) as u8 * 255, 0, 255]);
    studio.project.write_png("map.png", &RgbaImage::from_fn(64, 64, fine));
    let map = json!({"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}});
    for (sampler, reds, is_sharp) in [
        (json!({}), [255, 0], false),
        (json!({"wrapS": 33648}), [0, 255], false),
        (json!({"wrapS": 33071, "magFilter": 9728, "minFilter": 9728}), [0, 0], true),
    ] {
        let textures = json!([{"source": 0, "sampler": 0}]);
        square(
            &studio,
            json!({"materials": [unlit(map.clone())], "images": ["map.png"], "textures": textures, "samplers": [sampler]}),
        );
        let picture = seen(&mut studio, "");
        assert!([20, 28].into_iter().zip(reds).all(|(x, red)| picture[(x, 9)][0].abs_diff(red) < 20), "{sampler}");
        assert_eq!((1..15).all(|y| !(20..235).contains(&picture[(3, y)][1])), is_sharp, "{sampler}");
    }
}
