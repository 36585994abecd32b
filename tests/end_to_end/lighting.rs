//! Light and tone mapping against their formulas.

use crate::project::{Project, assert_shows, srgb};
use std::f32::consts::PI;

const FROM_ABOVE: &str =
    "<environment> { color: 0; } [c] { transform: (0, 10, 0); camera: look_at = (0, 0, 0), fov = 90; }
    [floor] { shape: plane, (50, 50); material: color = 1, roughness = 1; }";

#[test]
fn a_white_ball_vanishes_under_an_even_sky_whatever_its_finish() {
    let project = Project::new();
    project.write_hdr("even.hdr", |_| [0.25; 3]);
    let finishes =
        [0.0, 0.5, 1.0].into_iter().flat_map(|metallic| [0.0, 0.3, 0.6, 1.0].map(|roughness| (metallic, roughness)));
    let ball = |(metallic, roughness)| {
        format!(
            "[b] {{ shape: sphere; transform: ({metallic} * 3, {roughness} * 4, 0); material: (1, 1, 1), {metallic}, {roughness}; }}"
        )
    };
    let balls: String = finishes.map(ball).collect();
    for sky in ["color: 0.5", "map: even.hdr; intensity: 2"] {
        let picture = project.picture(&format!("<environment> {{ {sky}; }} {balls}"), 160);
        assert!(picture.iter().all(|&value| (f32::from(value) - srgb(0.5)).abs() <= 2.0), "{sky}");
    }
    let control = project.picture("<environment> { color: 0.5; } [b] { shape: sphere; material: color = 0; }", 32);
    assert_shows(&control, (16, 16), [0.5 * 0.04; 3], 4.0);
}

#[test]
fn point_lights_add_up_and_fall_off_with_the_square_of_the_distance() {
    let lamps = "[lamp] { transform: (0, 2, 0); point_light: color = 0.25; }".repeat(40);
    let picture = Project::new().picture(&format!("{FROM_ABOVE} {lamps}"), 101);
    for pixels in [0, 10, 25] {
        let distance = (pixels as f32 * 20.0 / 101.0).hypot(2.0);
        assert_shows(&picture, (50 + pixels, 50), [10.0 / (distance * distance) * (2.0 / distance) / PI; 3], 3.0);
    }
}

#[test]
fn sky_reflection_and_diffuse_light_come_from_the_matching_side() {
    let project = Project::new();
    project.write_hdr("sides.hdr", |way| (way * 0.4 + 0.5).into());
    let seen = |config: &str, ball: &str| {
        let camera = "[c] { transform: (0, 0, 9); camera: look_at = (0, 0, 0), fov = 14; }";
        project.picture(
            &format!(
                "<environment> {{ map: sides.hdr; {config} }} {camera} [b] {{ shape: sphere, 1; material: {ball}; }}"
            ),
            65,
        )
    };
    let mirror = seen("", "(1, 1, 1), 1, 0");
    assert_shows(&mirror, (0, 0), [0.452, 0.548, 0.106], 3.0);
    assert_shows(&mirror, (32, 32), [0.5, 0.5, 0.9], 3.0);
    // Where the ball leans by about 45°, it mirrors what is beside it.
    assert_shows(&mirror, (53, 32), [0.9, 0.5, 0.51], 8.0);
    assert_shows(&mirror, (32, 11), [0.5, 0.9, 0.51], 8.0);
    assert_shows(&seen("", "(1, 1, 1), 0, 1"), (32, 32), [0.5, 0.5, 0.5 + 0.4 * 2.0 / 3.0], 3.0);
    // A quarter turn about +Y brings what was at -X to +Z.
    let turned = seen("rotation: 90; background: (0, 1, 0);", "(1, 1, 1), 1, 0");
    assert_shows(&turned, (32, 32), [0.1, 0.5, 0.5], 3.0);
    assert_shows(&turned, (0, 0), [0.0, 1.0, 0.0], 0.0);
}

#[test]
fn the_computed_sun_stands_where_the_light_comes_from_and_is_not_counted_twice() {
    let project = Project::new();
    let sky = "<environment> { sky: daylight; rotation: 70; } [sun] { dir_light: direction = (1, -1, 0), color = 0; }";
    let at_sun =
        project.picture(&format!("{sky} <render> {{ exposure: 0.01; }} [c] {{ camera: look_at = (-1, 1, 0); }}"), 65);
    assert!(at_sun.get_pixel(32, 32)[0] == 255 && at_sun.get_pixel(40, 32)[0] < 60);
    // The sun alone would give this floor 0.7.
    assert!(f32::from(project.picture(&format!("{FROM_ABOVE} {sky}"), 9).get_pixel(4, 4)[0]) < srgb(0.3));
}

#[test]
fn exposure_multiplies_and_each_curve_has_its_known_points() {
    let project = Project::new();
    let cases = [
        ("none", 0.4, 0.4),
        ("none", 7.0, 1.0),
        ("reinhard", 3.0, 0.75),
        ("aces", 1.0 / 0.6, 2.54 / 3.16),
        ("agx", 0.18, 0.214),
        ("pbr_neutral", 0.54, 0.5),
        ("pbr_neutral", 1.04, 0.88),
    ];
    for (curve, light, shown) in cases {
        let scene = format!("<render> {{ tone_map: {curve}; exposure: 4; }} <environment> {{ color: {light} / 4; }}");
        assert_shows(&project.picture(&scene, 1), (0, 0), [shown; 3], 1.5);
    }
}

#[test]
fn blinding_light_on_degenerate_geometry_leaves_no_black_pixels() {
    let scene = "<environment> { color: 1e9; intensity: 1e9; } [lamp] { point_light: color = 1e9; } [sun] { dir_light: color = 1e9; }
        [a] { shape: sphere; material: (1, 1, 1), 1, 0; } [flat] { shape: sphere, 2; transform: scale = (1, 0, 1); }";
    assert!(Project::new().picture(scene, 64).iter().all(|&value| value == 255));
}
