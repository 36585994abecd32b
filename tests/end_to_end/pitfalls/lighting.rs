use crate::gltf_file::{Gltf, matte, showing};
use crate::project::{Project, Studio, assert_has, assert_shows, srgb};
use glam::{Vec2, Vec3};
use serde_json::json;
use std::f32::consts::PI;

#[test]
fn a_sun_beyond_half_floats_keeps_its_energy() {
    let mut studio = Studio::new(Project::new());
    let sky = |x, y| if (x, y) == (48, 16) { (2e5_f32, 2e5_f32, 2e5_f32) } else { (1.0, 1.0, 1.0) };
    exr::prelude::write_rgb_file(studio.project.path("sun.exr"), 64, 32, sky).unwrap();
    let scene = "<environment> { map: sun.exr; } <render> { exposure: 0.001; } [c] { transform: (0, 0, 4); camera: look_at = (0, 0, 0); }
        [wall] { shape: box; material: color = 1, roughness = 1, specular = 0; }";
    // The sun's texel lies half a texel to the side of +Z, and half a texel under it.
    let (texel, cosine) = ((PI / 32.0).powi(2), (PI / 64.0).cos().powi(3));
    assert_shows(&studio.picture(scene, 16), (8, 8), [(1.0 + 2e5 * texel * cosine / PI) * 0.001; 3], 3.0);
    studio.project.extract();
    for name in studio.project.files().iter().filter(|name| name.ends_with("-faces.hdr")) {
        let cube = image::open(studio.project.path(name)).unwrap().into_rgb32f();
        assert!(cube.iter().all(|part| (0.5..3e5).contains(part)), "{name}");
    }
}

#[test]
fn no_nan_grows_into_a_black_block_under_the_glow() {
    let (mut studio, mut file) = (Studio::new(Project::new()), Gltf::default());
    let mut square = file.square();
    square["attributes"]["NORMAL"] = json!(file.floats([[0.0; 3]; 6]));
    file.write(&studio.project, "blank", showing(square, json!({})));
    let scene = "<environment> { color: 0.5; } <post_processing> { glow: threshold = 1; } [c] { transform: (0, 0, 5); camera: look_at = (0, 0, 0); }
        [lamp] { transform: (0, 0, 5); point_light: color = 1e9; } [ball] { shape: sphere; material: (1, 1, 1), 1, 0; }
        [blank] { model: blank.gltf; transform: (1, 1, -1); }";
    // A NaN or an infinity in the light would come out of the tone curve or the blur as black.
    for curve in ["none", "aces"] {
        let picture = studio.picture(&format!("{scene} <render> {{ tone_map: {curve}; }}"), 64);
        assert!(picture.iter().all(|&part| f32::from(part) > srgb(0.3)), "{curve}");
    }
}

#[test]
fn the_sky_reads_the_right_way_round_and_lights_from_the_matching_side() {
    let mut studio = Studio::new(Project::new());
    // Seen from the middle towards -Z, +X is to the right.
    let is_letter = |at: Vec2| {
        let is_bar = at.x < 0.3 && (at.y > 0.25 || at.y.abs() < 0.1);
        at.abs().max_element() < 0.45 && at.x > -0.3 && (at.x < -0.1 || is_bar)
    };
    studio.project.write_hdr("f.hdr", |way| {
        if way.z < 0.0 && is_letter(way.truncate() / -way.z) { [1.0; 3] } else { (way * 0.4 + 0.5).into() }
    });
    let sky = studio.picture("<environment> { map: f.hdr; } [c] { camera: look_at = (0, 0, -1), fov = 90; }", 100);
    let white = [(40, 32), (60, 32), (40, 50), (60, 50), (40, 68), (60, 68)].map(|pixel| sky[pixel][2] > 220);
    assert_eq!(white, [true, true, true, true, true, false]);
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z] {
        let Vec3 { x, y, z } = side * 9.0;
        let camera = format!(
            "<environment> {{ map: f.hdr; }} [c] {{ transform: ({x}, {y}, {z}); camera: look_at = (0, 0, 0), fov = 14; }}"
        );
        let mut ball =
            |material| studio.picture(&format!("{camera} [b] {{ shape: sphere; material: {material}; }}"), 33);
        assert_shows(&ball("(1, 1, 1), 1, 0"), (16, 16), (side * 0.4 + 0.5).into(), 4.0);
        assert_shows(&ball("(1, 1, 1), 0, 1"), (16, 16), (side * 0.4 * 2.0 / 3.0 + 0.5).into(), 6.0);
    }
}

#[test]
fn a_candela_is_the_same_in_a_model_and_in_a_scene() {
    let (mut studio, mut file) = (Studio::new(Project::new()), Gltf::default());
    let nodes = json!([{"mesh": 0}, {"name": "lamp", "translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    let lights = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 100}]}});
    let document = showing(file.square(), json!({"nodes": nodes, "materials": [matte()], "extensions": lights}));
    file.write(&studio.project, "lit", document);
    let view = "<environment> { color: 0; } <render> { exposure: 0.05; } [c] { transform: (0, 0, 1); camera: look_at = (0, 0, 0), fov = 90; }";
    let imported = studio.picture(&format!("{view} [m] {{ model: lit.gltf; }}"), 33);
    assert_shows(&imported, (16, 16), [25.0 / PI * 0.05; 3], 1.0);
    let written = format!(
        "{view} [m] {{ model: lit.gltf, light_scale = 0; }} [l] {{ transform: (0, 0, 2); point_light: color = 100; }}"
    );
    assert!(studio.picture(&written, 33) == imported);

    // Blender's default lamp, at an exposure of 1.
    studio.project.replace("lit.gltf", "100", "54351");
    assert_has(
        &studio.project.check("[m] { model: lit.gltf; }", 0),
        &["`lamp` gives about 13588 lux", "light_scale = 2e-4"],
    );
    studio.project.bloss("run lit.gltf --headless --ticks 0 --size 33x33 --screenshot bare.png");
    assert!(studio.project.image("bare.png")[(16, 16)][0] < 252);
}
