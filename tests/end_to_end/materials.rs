//! Maps, alpha and overrides, on a square that fills the picture.

use crate::project::{FACING, Project, Studio, assert_has, assert_shows};
use image::{Rgba, RgbaImage};
use serde_json::json;

const TOP: (u32, u32) = (16, 8);
const BOTTOM: (u32, u32) = (16, 24);

fn halves(top: [u8; 4], bottom: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(32, 32, |_, y| Rgba(if y < 16 { top } else { bottom }))
}

#[test]
fn a_colour_map_is_srgb_and_upright_unless_flipped_or_overridden() {
    let project = Project::new();
    project.write_png("paint.png", &halves([255, 128, 0, 255], [0, 255, 0, 0]));
    project.write_quad(
        "quad.gltf",
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 0}}),
        &["paint.png"],
    );
    let seen = |components: &str| project.picture(&format!("{FACING} [q] {{ model: quad.gltf{components}; }}"), 32);
    // A smooth metal under an even sky shows its own colour.
    let plain = seen("");
    assert_shows(&plain, TOP, [1.0, 0.216, 0.0], 3.0);
    assert_shows(&plain, BOTTOM, [0.0, 1.0, 0.0], 3.0);
    assert_shows(&seen(", flip_uvs = true"), TOP, [0.0, 1.0, 0.0], 3.0);
    assert_shows(&seen("; material: color = (0, 0.5, 0.5)"), TOP, [0.0, 0.5, 0.5], 3.0);
    assert_shows(&seen("; material: alpha_cutoff = 0.5"), BOTTOM, [0.0, 0.0, 1.0], 0.0);
}

#[test]
fn data_maps_reach_their_own_terms() {
    let project = Project::new();
    project.write_png("packed.png", &halves([128, 0, 255, 255], [255, 255, 0, 255]));
    project.write_png("glow.png", &halves([0; 4], [0, 188, 0, 255]));
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicRoughnessTexture": {"index": 0}},
        "occlusionTexture": {"index": 0},
        "emissiveTexture": {"index": 1},
        "emissiveFactor": [1, 1, 1],
    });
    project.write_quad("quad.gltf", material, &["packed.png", "glow.png"]);
    let picture = project.picture(&format!("{FACING} [q] {{ model: quad.gltf; }}"), 32);
    // Half-occluded red metal above, and below it glowing paint with its faint white sheen.
    assert_shows(&picture, TOP, [0.5, 0.0, 0.0], 3.0);
    assert_shows(&picture, BOTTOM, [1.0, 0.515, 0.015], 5.0);
}

#[test]
fn a_normal_maps_green_points_up_even_on_a_mirrored_entity() {
    let project = Project::new();
    project.write_png("ridge.png", &halves([128, 218, 218, 255], [128, 37, 218, 255]));
    project.write_quad(
        "quad.gltf",
        json!({"normalTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicFactor": 0}}),
        &["ridge.png"],
    );
    for scale in ["(1, 1, 1)", "(-1, 1, 1)"] {
        let light = "<environment> { color: 0; } [sun] { dir_light: direction = (0, -1, -1), color = 2; }";
        let picture =
            project.picture(&format!("{FACING} {light} [q] {{ model: quad.gltf; transform: scale = {scale}; }}"), 32);
        assert_shows(&picture, TOP, [2.0 / std::f32::consts::PI; 3], 5.0);
        assert_shows(&picture, BOTTOM, [0.0; 3], 15.0);
    }
}

#[test]
fn a_masked_surface_and_its_shadow_have_the_same_holes() {
    let project = Project::new();
    project.write_png("cut.png", &halves([255; 4], [255, 255, 255, 100]));
    project.write_quad(
        "quad.gltf",
        json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        &["cut.png"],
    );
    let behind_camera = "<environment> { color: 0; } [sun] { dir_light: direction = (0, 0, -1), color = 2; }
        [q] { model: quad.gltf; transform: (0, 0, 3); } [wall] { shape: box, (2, 2, 0.001); material: color = 1, roughness = 1; }";
    let picture = project.picture(&format!("{FACING} {behind_camera}"), 32);
    assert_shows(&picture, TOP, [0.0; 3], 0.0);
    assert_shows(&picture, BOTTOM, [2.0 / std::f32::consts::PI; 3], 3.0);
}

#[test]
fn every_map_of_a_material_component_bakes_as_it_does_from_gltf() {
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(3);
    project.write_png("any.png", &RgbaImage::from_fn(8, 8, |_, _| Rgba([0; 4].map(|_| random.u8(130..)))));
    let map = json!({"index": 0});
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": map, "metallicRoughnessTexture": map},
        "normalTexture": {"index": 0, "scale": 2},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "emissiveTexture": map,
        "emissiveFactor": [1, 1, 1],
        "extensions": {
            "KHR_materials_ior": {"ior": 2},
            "KHR_materials_specular": {"specularTexture": map, "specularColorTexture": map},
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 0.5, "clearcoatTexture": map, "clearcoatNormalTexture": map,
                "clearcoatRoughnessFactor": 1, "clearcoatRoughnessTexture": map,
            },
        },
    });
    project.write_quad("full.gltf", material, &["any.png"]);
    project.write_quad(
        "bare.gltf",
        json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}}),
        &[],
    );
    let maps = bloss_bundle::assets::Slot::ALL.map(|slot| format!("{} = any.png", slot.field()));
    let (maps, of_glass_and_cloth) = (maps[..10].join(", "), maps[10..].join(", "));
    let given =
        format!("bare.gltf; material: {maps}, normal_scale = 2, occlusion_strength = 0.5, ior = 2, clearcoat = 0.5");
    let extensions = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": map},
        "KHR_materials_volume": {"thicknessFactor": 2, "thicknessTexture": map, "attenuationColor": [1, 1, 0.5], "attenuationDistance": 3},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenColorTexture": map, "sheenRoughnessFactor": 1, "sheenRoughnessTexture": map},
    });
    project.write_quad(
        "glass.gltf",
        json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions}),
        &["any.png"],
    );
    let glass = format!(
        "bare.gltf; material: color = 1, {of_glass_and_cloth}, thickness = 2, attenuation_color = (1, 1, 0.5), attenuation_distance = 3"
    );
    let apart = given.replace("roughness_metallic_map", "roughness_map = any.png, metallic_map");
    let mut studio = Studio::new(project);
    let [imported, given, apart, imported_glass, glass] = ["full.gltf", &given, &apart, "glass.gltf", &glass].map(|model| {
        studio.picture(&format!("{FACING} <render> {{ exposure: 0.3; }} [sun] {{ dir_light: direction = (1, -1, -2); }} [q] {{ model: {model}; }}"), 32)
    });
    assert!(imported == given && imported == apart && imported[(3, 3)] != imported[(20, 20)]);
    assert!(imported_glass == glass && glass[(3, 3)] != glass[(20, 20)]);
}

#[test]
fn a_named_material_lies_over_the_unnamed_one_and_tints_share_a_model() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_png("paint.png", &halves([255, 255, 0, 255], [0, 255, 255, 255]));
    let faces = "usemtl top\nf 3/3 4/4 6/4 5/3\nusemtl bottom\nf 1/1 2/1 4/1 3/1";
    let corners =
        "v -1 -1 0\nv 1 -1 0\nv -1 0 0\nv 1 0 0\nv -1 1 0\nv 1 1 0\nvt 0 0.25\nvt 1 0.25\nvt 0 0.75\nvt 1 0.75";
    studio.project.write("q.obj", format!("mtllib q.mtl\n{corners}\n{faces}\n"));
    studio.project.write("q.mtl", "newmtl top\nKd 1 0 0\nnewmtl bottom\nKd 0 1 0\n");
    for (materials, top, bottom) in [
        ("material: unlit = true; material: name = bottom, color = 0.5;", [1.0, 0.0, 0.0], [0.5; 3]),
        (
            "material: name = top, color_map = paint.png; material: color = 0.2, unlit = true;",
            [1.0, 1.0, 0.0],
            [0.2; 3],
        ),
        (
            "material: color_map = paint.png, color = 0.5, unlit = true; material: name = top, color = 1;",
            [1.0; 3],
            [0.0, 0.5, 0.5],
        ),
        (
            "material: color_map = paint.png, unlit = true; material: name = top, uv_offset = (0, 0.5);",
            [0.0, 1.0, 1.0],
            [0.0, 1.0, 1.0],
        ),
    ] {
        let picture = studio.picture(&format!("{FACING} [q] {{ model: q.obj; {materials} }}"), 32);
        assert_shows(&picture, TOP, top, 2.0);
        assert_shows(&picture, BOTTOM, bottom, 2.0);
    }
    let components = studio.project.inspect()["stages"][0]["entities"][1]["components"].take();
    assert!(components["material"]["color_map"] == "paint.png" && components["material:top"]["uv_offset"][1] == 0.5);

    let tinted = (0..9)
        .map(|at| format!("[b] {{ shape: box, 0.1, 0.1, 0.1; material: color = 0.{at}, color_map = paint.png; }}"));
    let player = studio.at(0, &format!("{FACING} {}", tinted.collect::<String>()));
    assert_eq!((player.bundle().manifest().models.len(), player.capture(8, 8).unwrap().1.draw_calls), (1, 1));
    assert_has(
        &studio.project.check("[q] { model: q.obj; material: name = Top, color = 1; }", 1),
        &["no material `Top`", "`top`?"],
    );
    assert_has(
        &studio.project.check("[q] { model: q.obj; material: uv_scale = 2; }", 0),
        &["`uv_scale` has no effect"],
    );
    assert_has(
        &studio.project.check("[q] { shape: box; material: normal_map = paint.png, height_map = paint.png; }", 1),
        &["both set"],
    );
}

#[test]
fn a_height_map_slopes_by_its_stated_height_and_an_alpha_map_cuts_or_blends() {
    let mut studio = Studio::new(Project::new());
    // From black at the bottom to white at the top: a slope of 1%, here made 45°.
    studio.project.write_png(
        "ramp.png",
        &RgbaImage::from_fn(256, 256, |_, y| Rgba([255 - y as u8, 255 - y as u8, 255 - y as u8, 255])),
    );
    studio.project.write_png("holes.png", &halves([255; 4], [0, 0, 0, 255]));
    let mut seen = |material: &str, rest: &str| {
        let material = format!("material: color = 1, roughness = 1, specular = 0, {material};");
        studio.picture(
            &format!("{FACING} [q] {{ shape: plane, (1, 1); transform: rotation = (90, 0, 0); {material} }} {rest}"),
            32,
        )
    };
    let from_below = "<environment> { color: 0; } [sun] { dir_light: direction = (0, 1, -1), color = 2; }";
    assert_shows(
        &seen("height_map = ramp.png, normal_scale = 100", from_below),
        (16, 16),
        [2.0 / std::f32::consts::PI; 3],
        5.0,
    );
    let cut = seen("alpha_map = holes.png", "");
    assert_shows(&cut, TOP, [1.0; 3], 1.0);
    assert_shows(&cut, BOTTOM, [0.0, 0.0, 1.0], 0.0);
    assert_shows(&seen("alpha_map = ramp.png", ""), BOTTOM, [0.234, 0.234, 1.0], 3.0);
}
