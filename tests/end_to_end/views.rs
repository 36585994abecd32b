//! Cameras, framing, and the work that a frame does.

use crate::project::{Project, assert_shows, mean_difference, statistic};
use image::RgbImage;
use serde_json::json;

const DARK: &str = "<environment> { color: 0; }";

/// The middle of the light in a picture.
fn centroid(picture: &RgbImage) -> glam::Vec2 {
    let weighted = picture
        .enumerate_pixels()
        .map(|(x, y, pixel)| glam::Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0) * f32::from(pixel[0]));
    let sum: glam::Vec3 = weighted.sum();
    sum.truncate() / sum.z
}

#[test]
fn a_point_lands_where_pitch_yaw_offset_and_fov_project_it() {
    let project = Project::new();
    let cases = [
        ("camera: fov = 90", "(10, 5, 2)", [60.0, 25.0]),
        ("transform: rotation = (0, 90, 0); camera: fov = 90", "(2, 0, 10)", [40.0, 50.0]),
        ("transform: rotation = (45, -90, 0); camera: fov = 90", "(0, 7, -7)", [50.0, 50.0]),
        ("camera: offset = (2, 1, 5), fov = 90", "(5, 0, 0)", [40.0, 55.0]),
        ("camera: world_up = (0, 0, 1), fov = 90", "(10, 0, 5)", [50.0, 25.0]),
    ];
    for (camera, place, expected) in cases {
        let scene = format!(
            "{DARK} [c] {{ {camera}; }} [dot] {{ shape: sphere, 0.4; transform: {place}; material: emissive = 1; }}"
        );
        let found = centroid(&project.picture(&scene, 100));
        assert!(found.abs_diff_eq(expected.into(), 0.5), "{camera}: {found}");
    }
}

#[test]
fn msaa_gives_an_edge_quarters_of_coverage() {
    let project = Project::new();
    let levels = |msaa: bool| {
        let scene = format!(
            "{DARK} <render> {{ msaa: {msaa}; }} [b] {{ shape: box; transform: rotation = (0, 0, 10); material: emissive = 1; }}"
        );
        project.picture(&scene, 64).iter().copied().collect::<std::collections::BTreeSet<u8>>().len()
    };
    assert_eq!((levels(false), levels(true)), (2, 5));
}

#[test]
fn copies_share_a_draw_call_and_what_is_out_of_view_is_culled() {
    let row = |x: i32| {
        (0..200).map(move |z| format!("[b] {{ shape: box, 0.1, 0.1, {z} / 999 + 0.1; transform: ({x}, 0, {z} / 99); material: color = {z} / 200; }}"))
    };
    let project = Project::built(&format!(
        "[c] {{ camera: far = 100; }} {}",
        [20, -20, 200].into_iter().flat_map(row).collect::<String>()
    ));
    let stats = project.play("--size 64x64 --stats");
    assert_eq!(
        ["draw calls", "instances", "culled", "triangles"].map(|name| statistic(&stats, name)),
        [1, 200, 400, 2400]
    );
}

#[test]
fn a_distant_mesh_draws_fewer_triangles_and_looks_the_same() {
    let project = Project::new();
    let seen = |distance: u32, lod_error: f32| {
        let scene = format!(
            "<render> {{ lod_error: {lod_error}; }} [c] {{ camera: ; }} [s] {{ dir_light: ; }} [b] {{ shape: sphere, 1; transform: ({distance}, 0, 0); }}"
        );
        project.build(&scene);
        (project.picture(&scene, 128), statistic(&project.play("--size 128x128 --stats"), "triangles"))
    };
    let ((full, all), (simplified, far), (_, near)) = (seen(20, 0.0), seen(20, 0.5), seen(2, 0.5));
    assert!(far * 4 < all && far < near, "{all}, {near}, {far}");
    assert!(mean_difference(&full, &simplified) < 0.1);
}

#[test]
fn a_bare_model_of_any_size_is_framed_against_a_plain_background() {
    let project = Project::new();
    project.write_quad("quad.gltf", json!({"pbrMetallicRoughness": {"metallicFactor": 0}}), &[]);
    let source = project.json("quad.gltf");
    for scale in [0.001, 5000.0] {
        let mut scaled = source.clone();
        scaled["nodes"][0] = json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [scale * 30.0, 0, 0]});
        project.write("quad.gltf", scaled.to_string());
        project.bloss("run quad.gltf --deny-warnings --headless --size 64x64 --screenshot a.png");
        let picture = project.image("a.png");
        assert!((0..64).all(|along| {
            [(along, 0), (0, along), (along, 63), (63, along)].iter().all(|&at| picture[at] == picture[(0, 0)])
        }));
        assert!(picture.pixels().filter(|pixel| pixel[0] > 150).count() > 64 * 64 / 4);
    }
    project.write("red.bcfg", "<environment> { color: (1, 0, 0); } <render> { tone_map: none; }");
    project.bloss("run quad.gltf red.bcfg --headless --size 64x64 --screenshot a.png");
    assert_shows(&project.image("a.png"), (0, 0), [1.0, 0.0, 0.0], 0.0);
}
