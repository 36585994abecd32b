//! Water against mirror geometry, Fresnel's equations and Beer's law.

use crate::project::{PLAN, Project, Studio, assert_shows, capture, mean_difference, patch, run_for};
use bloss_player::{Effect, Input};
use glam::{Vec2, Vec3};

const BLACK_AND_STILL: &str = "color = 0, wave_height = 0";

fn fresnel(cosine: f32) -> f32 {
    let (entering, bent) = (cosine.acos(), (cosine.acos().sin() / 1.333).asin());
    let [across, along] = [f32::sin, f32::tan].map(|ratio| ratio(entering - bent) / ratio(entering + bent));
    (across * across + along * along) / 2.0
}

#[test]
fn a_ball_is_mirrored_as_far_below_the_level_as_it_is_above_and_what_is_sunk_is_not() {
    let mut studio = Studio::new(Project::new());
    let scene = format!(
        "<environment> {{ color: 0; }} [pool] {{ water: {BLACK_AND_STILL}, tint = 0, depth = 0.01, reflection = 1; transform: (0, 1, 0); }}
        [ball] {{ shape: sphere, 0.3; transform: (1.5, 2.2, -3); material: color = 0, emissive = (20, 0, 0); }}
        [sunk] {{ shape: sphere, 0.3; transform: (-1, 0, -3); material: color = 0, emissive = (0, 20, 0); }}"
    );
    for (lens, path) in
        [("fov = 50", "forward"), ("fov = 50", "deferred"), ("projection = orthographic, height = 8", "forward")]
    {
        let camera =
            format!("[c] {{ transform: (0.5, 3, 6); camera: look_at = (0, 1, -3), world_up = (0.2, 1, 0), {lens}; }}");
        let player = studio.at(0, &format!("{scene} {camera} <render> {{ path: {path}; }}"));
        let (view, mut picture) = (player.viewpoint(), capture(player, 240, 160));
        let pixel_of = |point: Vec3| {
            let way = point - view.eye;
            let half_height =
                view.height.map_or(way.dot(view.forward) * 25_f32.to_radians().tan(), |height| height / 2.0);
            Vec2::new(120.0, 80.0)
                + Vec2::new(way.dot(view.forward.cross(view.up)), -way.dot(view.up)) / half_height * 80.0
        };
        let ball = pixel_of(Vec3::new(1.5, 2.2, -3.0));
        picture
            .enumerate_pixels_mut()
            .filter(|&(x, y, _)| ball.distance(Vec2::new(x as f32, y as f32)) < 12.0)
            .for_each(|(.., pixel)| pixel.0 = [0; 3]);
        let (image, _) = patch(&picture, |pixel| pixel[0] > 200);
        assert!(image.distance(pixel_of(Vec3::new(1.5, -0.2, -3.0))) < 0.7, "{lens} {path}: {image}");
        assert_eq!(patch(&picture, |pixel| pixel[1] > 20).1, 0);
        player.switch(Effect::Reflections, false);
        assert_eq!(capture(player, 240, 160)[(image.x as u32, image.y as u32)].0, [0; 3]);
    }
}

#[test]
fn the_share_that_is_mirrored_is_fresnels_and_the_rest_comes_from_below() {
    let mut studio = Studio::new(Project::new());
    for rise in [0.05, 0.2, 0.6, 5.0] {
        let scene = format!(
            "<environment> {{ color: (1, 0, 0); }} [pool] {{ water: 900, 900, {BLACK_AND_STILL}, tint = 1; }}
            [bed] {{ shape: plane, (900, 900); transform: (0, -1, 0); material: color = (0, 1, 0), unlit = true; }}
            [c] {{ transform: (0, {rise}, 1); camera: look_at = (0, 0, 0), fov = 1, near = 0.01; }}"
        );
        let mirrored = fresnel(Vec2::new(rise, 1.0).normalize().x);
        assert_shows(&studio.picture(&scene, 9), (4, 4), [mirrored, 1.0 - mirrored, 0.0], 2.0);
    }
}

#[test]
fn the_tint_deepens_with_the_depth_from_above_and_with_the_distance_from_within() {
    let mut studio = Studio::new(Project::new());
    let (pool, tint) =
        (format!("[pool] {{ water: {BLACK_AND_STILL}, tint = (0.2, 0.5, 0.9), depth = 2; }}"), [0.2_f32, 0.5, 0.9]);
    let steps = "for $i in 0..4 { [step] { shape: plane, (2.5, 10); transform: ($i * 5 - 7.5, 0.5 - $i * 1.5, 0); material: color = 1, unlit = true; } }";
    let above = studio.picture(&format!("{PLAN} {pool} {steps}"), 40);
    assert_shows(&above, (5, 20), [1.0; 3], 0.0);
    for (x, depth) in [(15, 1.0), (25, 2.5), (35, 4.0)] {
        assert_shows(&above, (x, 20), tint.map(|left| left.powf(depth / 2.0) * (1.0 - fresnel(0.999))), 1.5);
    }
    let wall = "[wall] { shape: box, (9, 9, 1); transform: (0, 0, -4); material: color = 1, unlit = true; }";
    let within = studio.picture(&format!("<environment> {{ color: 0; }} {pool} {wall} [c] {{ transform: (0, -5, 0); camera: look_at = (0, -5, -1), near = 0.01; }}"), 9);
    assert_shows(&within, (4, 4), tint.map(|left| left.powf(1.5)), 1.5);
}

#[test]
fn waves_move_with_the_ticks_and_bend_the_view_of_the_bed() {
    let mut studio = Studio::new(Project::new());
    let scene = |water: &str| {
        format!(
            "{PLAN} [pool] {{ water: color = 0, tint = 1, wave_length = 8, {water}; }} [bar] {{ shape: plane, (2, 20); transform: (0, -3, 0); material: color = 1, unlit = true; }}"
        )
    };
    let still = studio.picture(&scene("wave_height = 0"), 100);
    assert!(mean_difference(&still, &studio.picture(&scene("wave_height = 0.4, refraction = 0"), 100)) < 0.1);
    for (speed, moves) in [(0, false), (1, true)] {
        let player = studio.at(0, &scene(&format!("wave_height = 0.4, wave_speed = {speed}")));
        let first = capture(player, 100, 100);
        run_for(player, 50, &Input::default());
        assert!(mean_difference(&still, &first) > 2.0);
        assert_eq!(first != capture(player, 100, 100), moves);
    }
}
