//! How particles are drawn and seeded. Their motion is tested in the simulation's crate.

use crate::project::{Project, Studio, assert_shows, capture};
use bloss_player::Player;
use image::RgbaImage;

/// One metre at the origin is 20 pixels of a picture of 100.
const STAGE: &str = "<environment> { color: (0, 0, 0.2); } [camera] { transform: (0, 0, 100); camera: look_at = (0, 0, 0), fov = 2.8642; }";
const ONE: &str = "count = 1, bursts = 1, radius = 0, velocity = (0, 0, 0), life = 1, size = 2, end_size = 1";

#[test]
fn a_particle_has_the_size_and_colour_of_its_age() {
    let mut studio = Studio::new(Project::new());
    let scene = format!("{STAGE} [a] {{ particle_system: sphere, {ONE}, color = (1, 0, 0), end_color = (0, 1, 0); }}");
    let picture = capture(studio.at(50, &scene), 100, 100);
    assert_shows(&picture, (50, 50), [0.5, 0.5, 0.0], 1.0);
    // Seen along an axis, the ball is an octagon whose corners are by turns 1 and √⅔ radii out.
    let share = picture.pixels().filter(|pixel| pixel[0] > 128).count() as f32 / (30.0 * 30.0);
    assert!((share / (4.0 / 3_f32.sqrt()) - 1.0).abs() < 0.03, "{share}");
    assert_shows(&capture(studio.at(100, &scene), 100, 100), (50, 50), [0.0, 0.0, 0.2], 1.0);
}

#[test]
fn flat_particles_blend_or_add_and_hide_behind_meshes() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_png("green.png", &RgbaImage::from_pixel(4, 4, [0, 255, 0, 255].into()));
    let wall = "[wall] { shape: box, (3, 1, 0.1); transform: (0, 1.2, 5); material: color = 0, metallic = 1; }";
    for (arguments, expected) in [
        ("alpha = 0.25", [0.2, 0.2, 0.15]),
        ("alpha = 0.25, additive = true", [0.2, 0.2, 0.2]),
        ("texture = green.png", [0.0, 0.8, 0.0]),
    ] {
        let scene = format!(
            "{STAGE} {wall} [a] {{ particle_system: sphere, true, {ONE}, color = (0.8, 0.8, 0), {arguments}; }}"
        );
        let picture = capture(studio.at(0, &scene), 100, 100);
        assert_shows(&picture, (50, 52), expected, 1.0);
        assert_shows(&picture, (50, 42), [0.0; 3], 1.0);
    }
    for (faces_camera, expected) in [(true, [1.0; 3]), (false, [0.0, 0.0, 0.2])] {
        let scene = format!(
            "{} [a] {{ particle_system: sphere, true, {ONE}, color = 1, faces_camera = {faces_camera}; }}",
            STAGE.replace("0, 0, 100", "100, 0, 0")
        );
        assert_shows(&capture(studio.at(0, &scene), 100, 100), (53, 50), expected, 1.0);
    }
}

#[test]
fn each_emitter_is_one_draw_and_follows_from_the_seed_and_its_name() {
    let emitters = "[a] { particle_system: sphere, 0, 30, 0.01, size = 0.1; } [b] { particle_system: box, 1, 30, 0.01, size = 0.1; }";
    let mut studio = Studio::new(Project::new());
    let (picture, stats) = studio.at(9, &format!("{STAGE} {emitters}")).capture(100, 100).unwrap();
    assert_eq!((stats.draw_calls, stats.particles, stats.triangles), (2, 600, 300 * 24 + 300 * 2));
    assert!(studio.at(9, &format!("[new] {{ }} {STAGE} {emitters}")).capture(100, 100).unwrap().0 == picture);
    let [first, again, other] = [1, 1, 2].map(|seed| Player::new(studio.project.bundle(), seed).hash());
    assert!(first == again && first != other);
}

#[test]
fn a_stretched_particle_is_longer_by_the_way_that_it_moves() {
    let mut studio = Studio::new(Project::new());
    // A soft disc is half bright at 0.625 of its radius.
    for (arguments, sides) in [("velocity = (8, 0, 0)", [50.0, 25.0]), ("velocity = (0, -8, 90)", [25.0, 50.0])] {
        let one = "count = 1, bursts = 1, radius = 0, size = 1, color = 1, stretch = 0.25";
        let picture =
            studio.picture(&format!("{STAGE} [a] {{ particle_system: sphere, true, {one}, {arguments}; }}"), 100);
        let across = |pixel: fn(u32) -> (u32, u32)| (0..100).filter(|&at| picture[pixel(at)][0] >= 188).count() as f32;
        let found = glam::Vec2::new(across(|x| (x, 50)), across(|y| (50, y)));
        assert!(found.abs_diff_eq(sides.into(), 1.5), "{found}");
    }
}

#[test]
fn particles_outlive_their_entity_only_if_they_linger_and_show() {
    let mut studio = Studio::new(Project::new());
    let emitter = "lifetime: 0.1; particle_system: sphere, count = 1, interval = 0, life = 0.5, velocity = (0, 0, 0)";
    for (rest, tick, alive) in
        [("", 30, 0), (", lingers = true", 30, 10), (", lingers = true", 54, 5), (", lingers = true; hidden: ", 30, 0)]
    {
        let player = studio.at(tick, &format!("{STAGE} [a] {{ {emitter}{rest}; }}"));
        assert_eq!((player.state().entities.len(), player.capture(8, 8).unwrap().1.particles), (1, alive), "{rest}");
    }
}

#[test]
fn light_that_adds_up_past_a_half_float_shows_white() {
    let mut studio = Studio::new(Project::new());
    let sparks = ONE.replace("count = 1,", "count = 20,");
    let scene = format!(
        "{STAGE} <render> {{ tone_map: reinhard; }} <post_processing> {{ glow: intensity = 0.1; }}
        [a] {{ particle_system: sphere, {sparks}, additive = true, color = 1e5; }}"
    );
    assert_shows(&capture(studio.at(0, &scene), 100, 100), (50, 50), [1.0; 3], 1.0);
}
