//! `bloss render`, against formulas and against the player where that is exact.

use crate::illumination::MATTE;
use crate::project::{
    BLOSS, MATTE_FLOOR, PLAN, Project, Studio, assert_has, assert_shows, finish, mean_difference, text, without_driver,
};
use image::{RgbImage, Rgba, RgbaImage};
use std::f32::consts::PI;

/// It needs no graphics driver.
fn render(project: &Project, scene: &str, options: &str) -> RgbImage {
    project.write("scene.bloss", format!("<render> {{ tone_map: none; }} {scene}"));
    finish(without_driver(&mut project.command(BLOSS, &format!("render scene.bloss {options}"))), 0);
    project.image("scene.png")
}

#[test]
fn white_balls_vanish_under_an_even_sky_whatever_their_finish() {
    let finishes = [
        "roughness = 1",
        "roughness = 0.2",
        "metallic = 1, roughness = 0.6",
        "clearcoat = 1",
        "transmission = 1, thickness = 1, roughness = 0",
        "alpha = 0.5",
    ];
    let ball = |(index, finish)| {
        format!("[b] {{ shape: sphere; transform: ({index} * 1.1, 0, 0); material: color = 1, {finish}; }}")
    };
    let balls: String = finishes.iter().enumerate().map(ball).collect();
    let picture = render(
        &Project::new(),
        &format!("<environment> {{ color: 0.5; }} {balls}"),
        "--size 48x32 --samples 256 --no-denoise",
    );
    picture.enumerate_pixels().for_each(|(x, y, _)| assert_shows(&picture, (x, y), [0.5; 3], 5.0));
}

#[test]
fn a_ball_that_glows_lights_a_floor_as_a_lamp_of_its_power_does() {
    let glowing =
        "[ball] { transform: (0, 3, 0); shape: sphere, 0.2; material: color = 0, specular = 0, emissive = 100; }";
    let picture = render(&Project::new(), &format!("{PLAN} {MATTE_FLOOR} {glowing}"), "--size 41x41 --samples 256");
    for pixels in [3, 6, 12] {
        let distance = (pixels as f32 * 20.0 / 41.0).hypot(3.0);
        assert_shows(&picture, (20 + pixels, 20), [100.0 * 0.2 * 0.2 * 3.0 / distance.powi(3); 3], 3.0);
    }
}

#[test]
fn a_small_bright_part_of_a_panorama_gives_its_irradiance_and_a_shadow() {
    let project = Project::new();
    project.write_hdr("cap.hdr", |way| [if way.y > (PI / 32.0).cos() { 40.0 } else { 0.0 }; 3]);
    let roof = "[roof] { transform: (5, 2, 0); shape: plane, (3, 3); material: color = 0, specular = 0; }";
    let scene = format!(
        "{MATTE_FLOOR} {roof} <environment> {{ map: cap.hdr; }} [c] {{ transform: (0, 1, 0); camera: look_at = (0, 0, 0), projection = orthographic, height = 20; }}"
    );
    let picture = render(&project, &scene, "--size 20x20 --samples 64 --no-denoise");
    assert_shows(&picture, (4, 10), [40.0 * (PI / 32.0).sin().powi(2); 3], 5.0);
    assert_shows(&picture, (15, 10), [0.0; 3], 0.0);
}

#[test]
fn direct_light_maps_and_each_curve_are_as_the_player_has_them() {
    let mut studio = Studio::new(Project::new());
    let stripes = RgbaImage::from_fn(16, 16, |x, y| Rgba([255, x as u8 * 16, 60, if y < 12 { 255 } else { 0 }]));
    studio.project.write_png("stripes.png", &stripes);
    studio.project.write_png(
        "tilt.png",
        &RgbaImage::from_fn(16, 16, |x, y| Rgba([60 + x as u8 * 8, 200 - y as u8 * 8, 230, 255])),
    );
    // All lies in one plane, so that no light bounces.
    let tiles = format!(
        "{PLAN} [sun] {{ dir_light: direction = (0.3, -1, 0.5), color = (2, 1.5, 1); }}
        [lamp] {{ transform: (-3, 3, 3); point_light: color = 20, range = 12; }} [spot] {{ transform: (4, 6, -4); spot_light: color = 60; }}
        [a] {{ transform: (-5, 0, -5); shape: plane, (5, 5); material: color_map = stripes.png, alpha_cutoff = 0.5, {MATTE}; }}
        [b] {{ transform: (5, 0, -5); shape: plane, (5, 5); material: normal_map = tilt.png, {MATTE}; }}
        [d] {{ transform: (-5, 0, 5); shape: plane, (5, 5); material: color = (0.2, 0.5, 0.8), roughness = 0.4, clearcoat = 1, clearcoat_roughness = 0.3; }}
        [e] {{ transform: (5, 0, 5); shape: plane, (5, 5); material: color = 0.2, sheen_color = (1, 0, 1), sheen_roughness = 0.6, emissive = 0.05; }}"
    );
    for config in [
        "",
        "tone_map: reinhard; gamma: 2;",
        "tone_map: aces;",
        "tone_map: agx; exposure: 3;",
        "tone_map: pbr_neutral; exposure: 2;",
    ] {
        let scene = format!("<render> {{ {config} }} {tiles}");
        let played = studio.picture(&scene, 64);
        let difference = mean_difference(&played, &render(&studio.project, &scene, "--size 64x64 --samples 16"));
        assert!(difference < 1.5, "{difference} with `{config}`");
    }
}

#[test]
fn it_writes_the_same_bytes_on_any_threads_and_says_what_is_wrong() {
    let project = Project::new();
    let scene = "<environment> { color: 3; } [b] { shape: box; } [floor] { shape: plane, (2, 2); } [sea] { water: ; }";
    assert!(render(&project, scene, "--size 16x16 -j 1") == render(&project, scene, "--size 16x16 -j 3"));
    let said = project.bloss("render scene.bloss --size 8x8 --quality draft -o light.hdr");
    assert_has(&text(&said.stderr), &["leaves out the stage's water", "light.hdr (8×8, 16 paths a pixel)"]);
    assert_eq!(image::open(project.path("light.hdr")).unwrap().into_rgb32f().get_pixel(0, 0).0, [3.0; 3]);

    let refused = |options: &str, status| {
        text(&project.expect_status(BLOSS, &format!("render scene.bloss {options}"), status).stderr)
    };
    assert_has(&refused("-o a.gif", 2), &[".png or .hdr"]);
    assert_has(&refused("--stage attic", 1), &["attic", "scene"]);
    assert_has(&refused("-o scene.bloss/a.png", 1), &["cannot write"]);
    project.write("scene.bloss", "[b] { shape: box; material: color_map = scene.png; }");
    assert_has(&refused("", 1), &["scene.png is an input"]);
}
