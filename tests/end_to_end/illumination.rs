//! Baked light against formulas, and against the path tracer's pictures.

use crate::caching::counts;
use crate::project::{Project, Studio, assert_has, assert_shows, capture, mean_difference, patch, run_for, srgb, text};
use bloss_player::{Effect, Input};
use glam::Vec3;
use image::{RgbImage, Rgba, RgbaImage};
use std::f32::consts::PI;

pub const BAKED: &str = "<global_illumination> { enabled: true; spacing: 0.5; probes: 1500; }";
pub const MATTE: &str = "roughness = 1, specular = 0";
const MOVES: &str = "physics_object: mass = 1; collider: sphere";

/// Walls 20 cm thick around a space of 4 by 3 by 4 m, whose floor is at 0. `east` is the wall at +X.
pub fn room(material: &str, east: &str) -> String {
    let wall =
        |at: &str, half: &str| format!("[wall] {{ transform: {at}; shape: box, {half}; material: {material}; }}");
    let sides =
        [("(0, -0.1, 0)", "(2.2, 0.1, 2.2)"), ("(0, 3.1, 0)", "(2.2, 0.1, 2.2)"), ("(-2.1, 1.5, 0)", "(0.1, 1.5, 2)")];
    let ends = [("(0, 1.5, -2.1)", "(2.2, 1.5, 0.1)"), ("(0, 1.5, 2.1)", "(2.2, 1.5, 0.1)")];
    let walls: String = sides.into_iter().chain(ends).map(|(at, half)| wall(at, half)).collect();
    walls + &if east.is_empty() { wall("(2.1, 1.5, 0)", "(0.1, 1.5, 2)") } else { east.to_owned() }
}

pub const INSIDE: &str = "[c] { transform: (0, 1.5, 1.9); camera: look_at = (0, 1.5, 0), fov = 90; }";

fn traced(project: &Project, side: u32) -> RgbImage {
    project.bloss(&format!("render scene.bloss --size {side}x{side} --samples 64 -o traced.png"));
    project.image("traced.png")
}

fn assert_all_near(picture: &RgbImage, linear: [f32; 3], tolerance: f32) {
    picture.enumerate_pixels().for_each(|(x, y, _)| assert_shows(picture, (x, y), linear, tolerance));
}

#[test]
fn a_room_that_glows_evenly_has_the_sum_of_all_bounces_on_whatever_is_in_it() {
    // Each bounce keeps the albedo, so the light is 0.1 / (1 − albedo). White things in it then vanish.
    let walls = room(&format!("color = (0.8, 0.5, 0), emissive = 0.1, {MATTE}"), "");
    let things = format!(
        "[still] {{ transform: (-1, 0.6, -1); shape: sphere; material: color = 1, metallic = 1, roughness = 0.4; }}
        [moving] {{ transform: (1, 2, -1); shape: sphere; material: color = 1, {MATTE}; {MOVES}; }}"
    );
    let mut studio = Studio::new(Project::new());
    for path in ["forward", "deferred"] {
        let scene =
            format!("{BAKED} <render> {{ path: {path}; }} <environment> {{ color: 50; }} {INSIDE} {walls} {things}");
        assert_all_near(&studio.picture(&scene, 48), [0.5, 0.2, 0.1], 10.0);
    }
    assert_all_near(&image::imageops::thumbnail(&traced(&studio.project, 24), 3, 3), [0.5, 0.2, 0.1], 5.0);
}

#[test]
fn the_sun_on_a_textured_floor_lights_what_is_above_it_until_that_is_switched_off() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_png("floor.png", &RgbaImage::from_pixel(4, 4, Rgba([255, 188, 0, 255])));
    let scene = format!(
        "{BAKED} <environment> {{ color: 0; }} [sun] {{ dir_light: direction = (0, -1, 0), color = {PI} * 0.6; }}
        [floor] {{ shape: plane, (100, 100); material: color_map = floor.png, {MATTE}; }}
        [c] {{ transform: (0, 1, 4); camera: look_at = (0, 1, 0), fov = 10; }}
        [crate] {{ transform: (0, 1, 0); shape: box; material: color = 1, {MATTE}; {MOVES}; }}"
    );
    // The floor fills half of what the crate's side sees.
    let player = studio.at(0, &scene);
    assert_all_near(&capture(player, 8, 8), [0.3, 0.15, 0.0], 4.0);
    player.switch(Effect::GlobalIllumination, false);
    assert_all_near(&capture(player, 8, 8), [0.0; 3], 0.0);
}

#[test]
fn a_box_that_nothing_shades_has_the_light_of_the_sky_without_blotches() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_hdr("patchy.hdr", |way| [0.5 + 0.45 * (9.0 * way.x).sin(), 0.6 + 0.5 * way.y, 0.5]);
    let scene = format!(
        "<environment> {{ map: patchy.hdr; }} [box] {{ shape: box; material: color = 0.7, {MATTE}; }}
        [c] {{ transform: (2, 1.5, 3); camera: look_at = (0, 0, 0), fov = 12; }}"
    );
    let plain = studio.picture(&scene, 48);
    let baked = studio.picture(&format!("<global_illumination> {{ enabled: true; }} {scene}"), 48);
    let worst = plain.iter().zip(baked.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= 3, "{worst}");
}

#[test]
fn no_light_gets_through_a_wall_of_20_cm_however_the_room_stands() {
    let mut studio = Studio::new(Project::new());
    let cases = [
        (0.25, "(0, 0, 0)", "(0, 0, 0)", false),
        (0.25, "(0, -0.13, 0)", "(0, 0, 0)", false),
        (1.0, "(0.3, 0, 7.7)", "(0, 33, 0)", true),
        (0.6, "(90.1, 2, 0)", "(17, 61, 8)", false),
    ];
    for (spacing, position, rotation, double_sided) in cases {
        let walls = room(&format!("color = 0.9, roughness = 0.5, double_sided = {double_sided}"), "");
        // The ground lies against the floor, or runs through it. The sky is a hundred times the display's white.
        let scene = format!(
            "<global_illumination> {{ enabled: true; spacing: {spacing}; probes: 3000; }} <environment> {{ color: 100; }}
            [ground] {{ transform: (0, -0.2, 0); shape: plane, (300, 300); }}
            [house] {{
                transform: {position}, {rotation}; {walls}
                [lamp] {{ transform: (2.6, 1.5, 0); point_light: color = 100; }}
                [c] {{ transform: (-1.5, 1.5, 1.5), (0, -45, 0); camera: fov = 110; }}
                [still] {{ transform: (1.4, 0.6, -1.4); shape: sphere; material: color = 1, metallic = 1, roughness = 0; }}
                [moving] {{ transform: (1.7, 2, 0); shape: box, (0.3, 0.3, 0.3); baked: false; }}
            }}"
        );
        let brightest = *studio.picture(&scene, 96).iter().max().unwrap();
        assert!(brightest <= 6, "{brightest} at a spacing of {spacing}");
    }
}

#[test]
fn a_room_with_a_window_looks_as_the_path_tracer_has_it() {
    let east = format!(
        "[sill] {{ transform: (2.1, 0.5, 0); shape: box, (0.1, 0.5, 2); material: color = (0.1, 0.2, 0.8), {MATTE}; }}
        [pier] {{ transform: (2.1, 2, 1); shape: box, (0.1, 1, 1); material: color = (0.1, 0.2, 0.8), {MATTE}; }}"
    );
    let scene = format!(
        "<environment> {{ color: (0.3, 0.4, 0.6); }} {INSIDE} {} [sun] {{ dir_light: direction = (-1, -0.9, 0.1), color = 4; }}
        [table] {{ transform: (-1, 0.4, -1), (0, 20, 0); shape: box, (0.4, 0.4, 0.4); material: color = (0.8, 0.1, 0.1); }}",
        room(&format!("color = 0.7, {MATTE}"), &east)
    );
    let mut studio = Studio::new(Project::new());
    let (plain, baked) = (studio.picture(&scene, 64), studio.picture(&format!("{BAKED} {scene}"), 64));
    let truth = traced(&studio.project, 64);
    let [without, with] = [plain, baked].map(|picture| mean_difference(&picture, &truth));
    assert!(with < 4.0 && without > 15.0, "{with} with baked light, and {without} without");
}

#[test]
fn a_mirror_floor_shows_a_picture_on_the_wall_where_its_image_lies() {
    let scene = format!(
        "{BAKED} <environment> {{ color: 1; }}
        [house] {{
            transform: (5, 0, 3), (0, 25, 0); {}
            [mirror] {{ transform: (0, 0.01, 0); shape: plane, (2, 2); material: color = 1, metallic = 1, roughness = 0; }}
            [picture] {{ transform: (1, 1, -2); shape: box, (0.3, 0.3, 0.01); material: color = 0, emissive = (1, 0, 0); }}
            [c] {{ transform: (-1.2, 1, 1.8), (0, -90, 0); camera: fov = 90; }}
        }}",
        room(&format!("color = 0, {MATTE}"), "")
    );
    let picture = Studio::new(Project::new()).picture(&scene, 128);
    let lower = image::imageops::crop_imm(&picture, 0, 80, 128, 48).to_image();
    // Its image is 2.2 m to the right of the eye, 2 m below it and 3.8 m ahead.
    let (middle, area) = patch(&lower, |[red, green, _]| red > 180 && green < 60);
    let (expected, side) = (glam::Vec2::new(2.2, 2.0) / 3.8 * 64.0 + 64.0 - glam::Vec2::Y * 80.0, 0.6 / 3.8 * 64.0);
    assert!(middle.distance(expected) < 2.0 && (area as f32 / (side * side) - 1.0).abs() < 0.35, "{middle}, {area}");
}

#[test]
fn a_lifted_sun_casts_a_shadow_and_keeps_its_energy() {
    let (mut studio, to_sun) = (Studio::new(Project::new()), Vec3::new(1.0, 1.0, 0.0).normalize());
    studio
        .project
        .write_hdr("sunny.hdr", |way| if way.dot(to_sun) > 0.9993 { [400.0, 300.0, 200.0] } else { [0.1; 3] });
    let mut seen = |environment: &str| {
        let scene = format!(
            "<environment> {{ map: sunny.hdr; intensity: 0.8; rotation: 90; {environment} }}
            [c] {{ transform: (0, 30, 0); camera: look_at = (0, 0, 0), projection = orthographic, height = 20; }}
            [floor] {{ shape: plane, (50, 50); material: color = 1, {MATTE}; }} [roof] {{ transform: (0, 5, 0); shape: box, (1, 0.1, 1); }}"
        );
        studio.picture(&scene, 20)
    };
    let (whole, lifted) = (seen(""), seen("lift_sun: true;"));
    let open = whole.get_pixel(1, 1).0;
    assert!(f32::from(open[0]) > srgb(0.25) && whole.get_pixel(10, 15).0 == open, "{open:?}");
    assert!(open.iter().zip(lifted.get_pixel(1, 1).0).all(|(a, b)| a.abs_diff(b) <= 1), "{:?}", lifted.get_pixel(1, 1));
    // A quarter turn takes the sun from +X to -Z.
    assert_shows(&lifted, (10, 15), [0.08; 3], 2.0);

    studio.project.write_hdr("sunny.hdr", |way| [1.0 + way.y; 3]);
    let said = studio.project.build("<environment> { map: sunny.hdr; lift_sun: true; } [b] { shape: box; }");
    assert_has(&text(&said.stderr), &["no hard sun to lift"]);
}

#[test]
fn only_what_can_change_the_light_bakes_it_again_and_threads_do_not_change_it() {
    let project = Project::new();
    project.write("spin.luau", "function tick(self) end");
    let scene = format!(
        "<global_illumination> {{ enabled: true; probes: 200; }} <render> {{ exposure: 1; }} {INSIDE} {}
        [hero] {{ transform: (1, 1, 1); shape: box; script: spin.luau; [torch] {{ point_light: color = 2; }} }}
        [ball] {{ transform: (0, 2, 0); shape: box; {MOVES}; }} [lamp] {{ transform: (0, 2.5, 0); point_light: color = 5; }}",
        room("color = 0.5", "")
    );
    project.write("scene.bloss", scene);
    let build = |options: &str| project.bloss(&format!("build scene.bloss -o out.bpak --quality draft {options}"));
    build("-j 1 --no-cache");
    let alone = project.read("out.bpak");
    build("-j 3");
    assert!(alone == project.read("out.bpak"));

    project.replace("spin.luau", "end", "local _ = 1 end");
    let idle = [
        ("fov = 90", "fov = 50"),
        ("exposure: 1", "exposure: 2"),
        ("(1, 1, 1)", "(1, 2, 1)"),
        ("color = 2", "color = 3"),
        ("(0, 2, 0)", "(0, 1, 0)"),
        ("[c]", "[score] { text: \"1\"; } [marker] { tags: start; } [c]"),
    ];
    for (old, new) in idle {
        project.replace("scene.bloss", old, new);
        assert!(!text(&build("--explain").stderr).contains("light of scene"), "{new}");
    }
    for (old, new) in
        [("color = 5", "color = 6"), ("color = 0.5", "color = 0.6"), ("[hero] {", "[hero] { baked: true;")]
    {
        project.replace("scene.bloss", old, new);
        let output = build("--explain");
        assert_has(&text(&output.stderr), &["light of scene"]);
        assert!(counts(&output).starts_with("1 baked"), "{new}");
    }
    let probes = project.inspect()["stages"][0]["baked_light"]["probes"].as_u64().unwrap();
    assert!((100..2000).contains(&probes), "{probes}");
}

#[test]
fn settings_that_bake_nothing_say_so_and_odd_scenes_still_build() {
    let project = Project::new();
    assert_has(
        &project.check("<global_illumination> { spacing: 1; } [b] { shape: box; }", 0),
        &["`spacing` has no effect"],
    );
    assert_has(
        &project.check("<environment> { lift_sun: true; } [b] { shape: box; }", 0),
        &["`lift_sun` has no effect"],
    );
    let said = project.build(&format!("{BAKED} [ball] {{ shape: sphere; {MOVES}; }}"));
    assert_has(&text(&said.stderr), &["nothing to bake it from"]);

    let blinding = "<environment> { color: 1e9; intensity: 1e9; } [lamp] { point_light: color = 1e9; } [sun] { dir_light: color = 1e9; }
        [a] { shape: sphere; material: (1, 1, 1), 1, 0; } [flat] { shape: sphere, 2; transform: scale = (1, 0, 1); }
        [speck] { shape: sphere, 1e-6; } [c] { transform: (3, 3, 3); camera: look_at = (0, 0, 0); }";
    let picture = Studio::new(project)
        .picture(&format!("<global_illumination> {{ enabled: true; probes: 100; }} {blinding}"), 32);
    assert!(picture.iter().all(|&value| value == 255));
}

#[test]
fn a_game_goes_on_where_it_is_when_only_its_light_is_baked_anew() {
    let project =
        Project::built(&format!("{BAKED} [floor] {{ shape: plane, (3, 3); }} [ball] {{ shape: sphere; {MOVES}; }}"));
    let mut player = project.player();
    run_for(&mut player, 30, &Input::default());
    // The shapes are the same at this quality.
    project.bloss("build scene.bloss -o out.bpak --quality best");
    assert!(project.bundle().bytes() != player.bundle().bytes());
    assert_eq!(player.simulation().reloaded(&project.bundle()).tick(), 30);
}
