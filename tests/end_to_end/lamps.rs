//! Spot lights, ranges, the shadows of lamps and ambient occlusion, against geometry.

use crate::project::{
    MATTE_FLOOR, PLAN, Project, Studio, assert_has, assert_shows, capture, on_plan, plan_pixel, srgb,
};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// What a white matte floor shows at `point`, of a lamp of intensity 1.
fn on_floor(point: Vec3, lamp: Vec3, range: f32) -> f32 {
    let distance = point.distance(lamp);
    (lamp.y / distance.powi(3) / PI) * (1.0 - (distance / range).powi(4)).max(0.0)
}

#[test]
fn a_spot_light_is_a_point_light_inside_its_cone_and_fades_to_nothing_at_its_edge() {
    let mut studio = Studio::new(Project::new());
    let lamp = Vec3::new(-2.0, 6.0, 1.0);
    for (angle, softness, tilt) in [(40.0_f32, 0.2, 0.0_f32), (25.0, 1.0, 30.0), (45.0, 0.0, -15.0)] {
        let spot = format!(
            "[spot] {{ transform: (-2, 6, 1), (0, 0, {tilt}); spot_light: (0, -3, 0), (90, 90, 90), {angle}, softness = {softness}; }}"
        );
        let picture = studio.picture(&format!("{PLAN} {MATTE_FLOOR} {spot}"), 120);
        let axis = Quat::from_rotation_z(tilt.to_radians()) * Vec3::NEG_Y;
        let [inner, outer] = [angle * (1.0 - softness), angle].map(|angle| angle.to_radians().cos());
        for (x, y, _) in picture.enumerate_pixels() {
            let point = on_plan(&picture, (x, y));
            let cosine = (point - lamp).normalize().dot(axis);
            let inside = ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0);
            if (cosine - outer).abs() > 1e-4 {
                assert_shows(&picture, (x, y), [90.0 * on_floor(point, lamp, f32::MAX) * inside * inside; 3], 2.0);
            }
        }
    }
}

#[test]
fn hundreds_of_lights_with_ranges_add_up_as_the_formula_says_on_every_path() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut between = |low: f32, high: f32| low + random.f32() * (high - low);
    let lamps: Vec<_> = (0..300)
        .map(|_| {
            (
                Vec3::new(between(-12.0, 12.0), between(0.6, 2.0), between(-30.0, 12.0)),
                between(0.5, 4.0),
                between(-1.0, 1.0),
            )
        })
        .collect();
    // A third are spot lights, which lean this far along X.
    let written = lamps.iter().enumerate().map(|(index, (Vec3 { x, y, z }, range, lean))| {
        let kind = if index % 3 == 0 {
            format!("spot_light: ({lean}, -1, 0), angle = 50, softness = 1, shadows = false,")
        } else {
            "point_light:".to_owned()
        };
        format!("[lamp] {{ transform: ({x}, {y}, {z}); {kind} color = 0.7, range = {range}; }}")
    });
    let (written, mut studio) = (written.collect::<String>(), Studio::new(Project::new()));
    let slanted = "<environment> { color: 0; } [c] { transform: (1, 2.5, 6); camera: look_at = (0, 0, 0), fov = 70; }";
    for (view, render) in [
        (PLAN, "msaa: false"),
        (slanted, "msaa: false"),
        (slanted, "depth_prepass: false"),
        (slanted, "path: deferred"),
    ] {
        let player = studio.at(0, &format!("{view} {MATTE_FLOOR} {written} <render> {{ {render}; }}"));
        let (picture, camera) = (capture(player, 150, 100), player.viewpoint());
        let (_, stats) = player.capture(8, 8).unwrap();
        assert_eq!(stats.depth_draw_calls, usize::from(render == "msaa: false"));
        for (x, y, _) in picture.enumerate_pixels() {
            let aside = (camera.forward.cross(camera.up) * (x as f32 - 74.5) + camera.up * (49.5 - y as f32)) / 50.0;
            let (from, way) = match camera.height {
                Some(height) => (camera.eye + aside * height / 2.0, camera.forward),
                None => (camera.eye, camera.forward + aside * 35_f32.to_radians().tan()),
            };
            let point = from - way * (from.y / way.y);
            let light = lamps.iter().enumerate().map(|(index, &(lamp, range, lean))| {
                let (cosine, edge) =
                    ((point - lamp).normalize().dot(Vec3::new(lean, -1.0, 0.0).normalize()), 50_f32.to_radians().cos());
                let inside = if index % 3 == 0 { ((cosine - edge) / (1.0 - edge)).max(0.0) } else { 1.0 };
                0.7 * on_floor(point, lamp, range) * inside * inside
            });
            if way.y < 0.0 && point.length() < 35.0 {
                assert_shows(&picture, (x, y), [light.sum(); 3], 3.0);
            }
        }
    }
}

#[test]
fn the_shadows_of_lamps_lie_where_rays_put_them_on_every_side() {
    let mut studio = Studio::new(Project::new());
    let (lamp, radius) = (Vec3::new(0.5, 3.0, 0.0), 0.3);
    let balls =
        [[0.6, 1.5, 0.2], [2.5, 2.0, 0.0], [-1.2, 2.0, 0.5], [0.5, 2.0, 2.0], [1.0, 2.0, -1.7], [-0.8, 1.7, -1.3]]
            .map(Vec3::from);
    let written = balls
        .map(|Vec3 { x, y, z }| format!("[b] {{ shape: sphere, {radius}; transform: ({x}, {y}, {z}); }}"))
        .concat();
    // The lamp's own shape, which is around it, must not count.
    for light in [
        "point_light: shadows = true,",
        "spot_light: angle = 120, softness = 0,",
        "spot_light: angle = 52, softness = 0,",
    ] {
        let bulb = format!(
            "[lamp] {{ transform: (0.5, 3, 0); shape: sphere, 0.1; material: double_sided = true; {light} color = 25; }}"
        );
        let picture = studio.picture(&format!("{PLAN} {MATTE_FLOOR} {written} {bulb}"), 160);
        let mut shadowed = 0;
        for (x, y, _) in picture.enumerate_pixels() {
            let point = on_plan(&picture, (x, y));
            let way = (point - lamp).normalize();
            let miss =
                balls.iter().map(|&ball| (ball - lamp).reject_from(way).length() - radius).fold(f32::MAX, f32::min);
            let is_hidden = balls.iter().chain([&lamp]).any(|ball| ball.with_y(0.0).distance(point) < radius + 0.15);
            if !is_hidden && miss.abs() > 0.05 && (!light.contains("52") || -way.y > 51_f32.to_radians().cos()) {
                shadowed += usize::from(miss < 0.0);
                assert_shows(
                    &picture,
                    (x, y),
                    [25.0 * on_floor(point, lamp, f32::MAX) * f32::from(miss > 0.0); 3],
                    3.0,
                );
            }
        }
        assert!(shadowed > 10, "{light} {shadowed}");
    }
}

#[test]
fn only_the_brightest_lamps_cast_when_there_are_more_than_maps() {
    let lamp = |x: i32, color| {
        format!(
            "[l] {{ transform: ({x}, 4, 0); spot_light: color = {color}, angle = 45; }} [b] {{ shape: plane, 0.3, 0.3; transform: ({x}, 2, 1); }}"
        )
    };
    let mut studio = Studio::new(Project::new());
    for (config, dark) in [
        ("lamps: 2", [true, true]),
        ("lamps: 1", [false, true]),
        ("lamps: 0", [false; 2]),
        ("enabled: false", [false; 2]),
    ] {
        let picture = studio
            .picture(&format!("{PLAN} {MATTE_FLOOR} {} {} <shadows> {{ {config}; }}", lamp(-5, 20), lamp(5, 40)), 80);
        assert_eq!([-5.0, 5.0].map(|x| picture[plan_pixel(&picture, x, 2.0)][0] == 0), dark, "{config}");
    }
}

#[test]
fn occlusion_takes_half_of_the_sky_at_the_foot_of_a_wall_and_none_in_the_open() {
    let mut studio = Studio::new(Project::new());
    let scene = format!(
        "{MATTE_FLOOR} [wall] {{ shape: box, (1, 40, 40); transform: (-1, 0, 0); }} <ambient_occlusion> {{ radius: 3; }}
        [c] {{ transform: (20, 20, 0); camera: look_at = (0, 0, 0), projection = orthographic, height = 12; }}"
    );
    for path in ["forward", "deferred"] {
        let picture =
            studio.picture(&format!("{scene} <environment> {{ color: 0.6; }} <render> {{ path: {path}; }}"), 200);
        // A little more than half is open, since the wall counts only within the radius.
        assert_shows(&picture, (100, 102), [0.33; 3], 12.0);
        assert_shows(&picture, (100, 190), [0.6; 3], 1.0);
        assert!((102..190).step_by(8).map(|y| picture[(100, y)][0]).is_sorted());
    }
    let sunlit = studio.picture(
        &format!("{scene} <environment> {{ color: 0; }} [s] {{ dir_light: direction = (0, -1, 0), shadows = false; }}"),
        200,
    );
    assert!((f32::from(sunlit[(100, 102)][0]) - srgb(1.0 / PI)).abs() < 2.0);
}

#[test]
fn settings_that_the_stage_cannot_use_say_so() {
    let project = Project::new();
    let lamp = "[l] { point_light: ambient = 0.1, linear = 0.2; }";
    assert_has(&project.check(lamp, 0), &["`ambient` has no effect", "`linear` has no effect", "blinn_phong"]);
    assert!(!project.check(&format!("{lamp} <render> {{ shading: blinn_phong; }}"), 0).contains("warning"));
    let idle = "<render> { path: deferred; msaa: true; depth_prepass: true; } [c] { camera: height = 3; } <ambient_occlusion> { enabled: false; radius: 2; }";
    assert_eq!(project.check(idle, 0).matches("has no effect").count(), 4);
}
