//! `--preset bloss1` against that engine's formulas.

use crate::project::{Project, Studio, capture, run_for, text};
use bloss_player::{Input, Player};
use glam::Vec3;
use serde_json::json;

const FLOOR: &str = "[floor] { physics_object: (0, 0, 0), (0, 0, 0), (0, 0, 0), 1; collider: box, (900, 20, 900), (0, -20, 0), 1, 1, 15; }";

fn player(scene: &str) -> Player {
    let project = Project::new();
    project.write("scene.bloss", scene);
    let built = project.bloss("build scene.bloss --preset bloss1 --quality draft -o out.bpak");
    assert!(!text(&built.stderr).contains("warning"), "{}", text(&built.stderr));
    project.player()
}

fn first(player: &Player) -> (Vec3, Vec3) {
    let entity = &player.state().entities[0];
    (entity.position.into(), entity.velocity.unwrap().into())
}

fn step_of_bloss1((position, velocity): (Vec3, Vec3), force: Vec3, mass: f32, terminal: Vec3) -> (Vec3, Vec3) {
    let velocity = (velocity + (force / mass - Vec3::Y * 50.0) * 0.01) * (1.0 - 10.0 * 0.01 / mass);
    let velocity = velocity.clamp(-terminal, terminal);
    (position + velocity * 0.01, velocity)
}

#[test]
fn a_thrown_body_takes_the_same_path_tick_for_tick() {
    for (mass, terminal) in [(5.0, Vec3::splat(70.0)), (0.4, Vec3::splat(100.0)), (300.0, Vec3::new(20.0, 60.0, 5.0))] {
        let [x, y, z] = terminal.into();
        let mut player = player(&format!(
            "[a] {{ physics_object: (15, 9, 0), ({x}, {y}, {z}), (0, 0, 9000), {mass}; collider: sphere, 1; }}"
        ));
        let mut expected = (Vec3::ZERO, Vec3::new(15.0, 9.0, 0.0));
        for tick in 0..400 {
            expected = step_of_bloss1(expected, if tick == 0 { Vec3::Z * 9000.0 } else { Vec3::ZERO }, mass, terminal);
            player.step(&Input::default());
            assert!(first(&player).0.distance(expected.0) < 1e-4 * expected.0.length(), "tick {tick}, mass {mass}");
        }
    }
}

#[test]
fn a_player_stands_upright_and_is_walked_flown_and_turned_by_its_controller() {
    let mut player = player(&format!(
        "[player] {{ transform: (0, 3, 0), (-20, 90, 0), (5, 5, 5); physics_object: (0, 0, 0), (40, 40, 40), (0, 0, 0), 4;
            collider: box, (3, 4, 3), (0, -2, 0), 0, 2, 15; camera: (0, 0, 0), (0, 1, 0), 45, 1, 1000, 0;
            camera_controller: (80000, 100000, 60000), 6; }} {FLOOR}"
    ));
    // It starts 3 deep in the floor, as Bloss1's own scenes do.
    run_for(&mut player, 50, &Input::default());
    assert!(first(&player).0.abs_diff_eq(Vec3::Y * 6.0, 0.02), "{:?}", first(&player));
    run_for(&mut player, 200, &Input::default());

    let (mut expected, cap) = (first(&player), Vec3::splat(40.0));
    let walk = Vec3::new(-800.0 * 0.25, 0.0, 600.0 * 20_f32.to_radians().cos());
    for (force, input) in [
        (walk, vec![("move_right", 0.25), ("move_forward", 1.0)]),
        (Vec3::ZERO, vec![]),
        (Vec3::Y * 1000.0, vec![("move_up", 1.0)]),
    ] {
        let input = input.into_iter().fold(Input::default(), |all, (name, value)| all.with(name, value));
        for _ in 0..60 {
            expected = step_of_bloss1(expected, force, 4.0, cap);
            if expected.0.y < 6.0 {
                (expected.0.y, expected.1.y) = (6.0, 0.0);
            }
        }
        run_for(&mut player, 60, &input);
        assert!(first(&player).0.abs_diff_eq(expected.0, 0.05), "{:?}, not {expected:?}", first(&player));
    }
    // At 60° a second, it turns from +Z to -X in a second and a half, and its pitch stops at 89°.
    run_for(&mut player, 150, &Input::default().with("turn_right", 1.0));
    assert!(player.viewpoint().forward.with_y(0.0).normalize().abs_diff_eq(Vec3::NEG_X, 1e-3));
    run_for(&mut player, 300, &Input::default().with("turn_up", 1.0));
    assert!((player.viewpoint().forward.y.asin().to_degrees() - 89.0).abs() < 0.05);
}

#[test]
fn lights_materials_and_the_tone_curve_give_its_colours_and_static_nodes_are_ignored() {
    let mut studio = Studio::new(Project::new());
    studio.project.write_quad("quad.gltf", json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}), &[]);
    studio.project.replace("quad.gltf", r#"{"mesh":0}"#, r#"{"mesh":0,"translation":[0,50,0]}"#);
    let stage = "<preset> { name: bloss1; } <render> { tone_map: reinhard; } <shadows> { resolution: 256; }
        [camera] { transform: (-4, 0, 3); camera: look_at = (0, 0, 0), far = 50; } [quad] { model: quad.gltf; }";
    let sun = |color: f32| {
        format!(
            "[sun] {{ transform: (0, 0, 0), (1.5, 0, -2), (1, 1, 1); dir_light: (0, 0, 0), ({color}, {color}, {color}); }}"
        )
    };
    for (lights, radiance) in [
        // The direction's length counts, and there is no π.
        (format!("<environment> {{ color: 0; }} {}", sun(0.5)), 0.5 * 0.8 * 2.0),
        (format!("<environment> {{ color: 0.6; }} <lights> {{ dir_scale: 0; }} {}", sun(0.5)), 0.6 * 0.5 * 0.8),
        (
            "<environment> { color: 0; } [lamp] { transform: (0, 0, 10); point_light: color = 200; }".to_owned(),
            2.0 * 0.8 / std::f32::consts::PI,
        ),
    ] {
        let found = capture(studio.at(0, &format!("{stage} {lights}")), 9, 9)[(4, 4)].0;
        let expected = (radiance / (1.0 + radiance)).powf(1.0 / 2.2) * 255.0;
        assert!(
            found.iter().all(|&steps| (f32::from(steps) - expected).abs() <= 2.5),
            "{lights}: {found:?}, not {expected}"
        );
    }
    // Gamma 2.2 and sRGB part most in the dark.
    assert_eq!(
        capture(studio.at(0, &format!("{stage} <environment> {{ background: 0.002; }}")), 9, 9)[(0, 0)].0,
        [15; 3]
    );
}
