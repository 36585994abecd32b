//! Maps, alpha and overrides, on a square that fills the picture.

use crate::project::{Project, assert_shows};
use image::{Rgba, RgbaImage};
use serde_json::json;

const FACING: &str = "<environment> { color: 1; background: (0, 0, 1); } [c] { transform: (0, 0, 1); camera: look_at = (0, 0, 0), fov = 90; }";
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
