//! The simulation against mechanics.

use crate::project::{PLAYER, Project, finish, position};
use glam::Vec3;

const FLOOR: &str = "[floor] { transform: (0, -0.5, 0); collider: box, (50, 0.5, 50); }";

#[track_caller]
fn assert_at(state: &serde_json::Value, name: &str, expected: [f32; 3], tolerance: f32) {
    assert!(
        position(state, name).abs_diff_eq(expected.into(), tolerance),
        "{name} is at {}, expected {expected:?}",
        position(state, name)
    );
}

#[test]
fn a_thrown_ball_follows_a_parabola_with_no_drag_or_speed_cap() {
    let project = Project::built(
        "<physics> { gravity: (0, -4, 1); timestep: 0.005; }
        [ball] { transform: (0, 10, 0); physics_object: velocity = (3, 2, 0); collider: sphere, 0.5; }
        [shot] { transform: (0, 0, 90); physics_object: velocity = (900, 0, 0); collider: sphere, 0.5; }
        [pushed] { transform: (0, 0, -90); physics_object: force = (800, 0, 0), mass = 2; collider: box; }
        [capped] { transform: (0, 0, 50); physics_object: terminal = (9, 0.5, 0); collider: box; }",
    );
    assert_at(&project.state(0), "ball", [0.0, 10.0, 0.0], 0.0);
    let state = project.state(400);
    assert_at(&state, "ball", [6.0, 6.0, 2.0], 0.02);
    assert_at(&state, "shot", [1800.0, -8.0, 92.0], 0.2);
    // 800 N for 5 ms gives 2 kg a speed of 2 m/s.
    assert_at(&state, "pushed", [4.0, -8.0, -88.0], 0.02);
    assert_at(&state, "capped", [0.0, -0.97, 50.0], 0.03);
}

#[test]
fn each_collider_rests_at_the_height_of_its_size() {
    let cases = [
        ("collider: sphere, 0.4", 0.4),
        ("collider: box, (1, 0.3, 1)", 0.3),
        ("collider: capsule, 0.25, 0.5", 0.75),
        ("collider: box, (1, 0.5, 1), (0, -0.5, 0)", 1.0),
        // The entities are scaled by 2, which only sizes that are not written out follow.
        ("shape: sphere, 0.3; collider: sphere", 0.6),
        ("shape: box, (0.5, 0.2, 0.5); collider: box", 0.4),
        ("shape: cylinder, 0.5, 0.35; collider: convex", 0.7),
        ("shape: box, (0.5, 0.25, 0.5); collider: mesh", 0.5),
    ];
    let body = |(index, (parts, _)): (usize, &(&str, f32))| {
        format!("[{index}] {{ transform: ({index} * 4, 2, 0), scale = 2; physics_object: ; {parts}; }}\n")
    };
    let state = Project::built(&(cases.iter().enumerate().map(body).collect::<String>() + FLOOR)).state(150);
    for (index, (_, height)) in cases.iter().enumerate() {
        assert_at(&state, &index.to_string(), [index as f32 * 4.0, *height, 0.0], 0.03);
    }
}

#[test]
fn a_hull_that_stands_on_a_round_face_comes_to_rest() {
    for size in ["1, 0.7", "0.3, 0.6", "0.5, 0.02"] {
        let project = Project::built(&format!(
            "{FLOOR} [drum] {{ shape: cylinder, {size}; transform: (0, 2, 0), (3, 0, 2); physics_object: ; collider: convex; }}"
        ));
        assert_at(&project.state(2000), "drum", position(&project.state(400), "drum").into(), 0.001);
    }
}

#[test]
fn bodies_meet_only_if_each_hits_a_group_of_the_other() {
    let state = Project::built(
        "[floor] { transform: (0, -0.5, 0); collider: box, (50, 0.5, 50), is_mask = 1, hits_mask = 2; }
        [both] { transform: (0, 1, 0); physics_object: ; collider: sphere, 0.5, (0, 0, 0), 0, 2, 1; }
        [unseen] { transform: (3, 1, 0); physics_object: ; collider: sphere, 0.5, (0, 0, 0), 0, 4, 1; }
        [blind] { transform: (6, 1, 0); physics_object: ; collider: sphere, 0.5, (0, 0, 0), 0, 2, 4; }
        [omitted] { transform: (9, 1, 0); physics_object: ; collider: sphere, 0.5; }
        [pinned] { transform: (12, 1, 0); physics_object: ; collider: sphere, 0.5, immovable = true; }",
    )
    .state(200);
    let heights =
        ["both", "unseen", "blind", "omitted", "pinned"].map(|name| (position(&state, name).y * 2.0).round().max(-9.0));
    assert_eq!(heights, [1.0, -9.0, -9.0, 1.0, 2.0]);
}

#[test]
fn a_collision_keeps_momentum_and_does_not_bounce() {
    let state = Project::built(
        "<physics> { gravity: (0, 0, 0); }
        [light] { transform: (-2, 0, 0); physics_object: velocity = (4, 0, 0), mass = 1; collider: sphere, 0.5; }
        [heavy] { physics_object: mass = 3; collider: sphere, 0.5; }",
    )
    .state(200);
    for entity in state["entities"].as_array().unwrap() {
        assert!((entity["velocity"][0].as_f64().unwrap() - 1.0).abs() < 0.05, "{entity}");
    }
}

#[test]
fn a_ball_rolls_straight_over_a_mesh_and_a_fast_one_does_not_pass_through() {
    let state = Project::built(
        "[floor] { shape: plane, (1, 1); transform: scale = (20, 1, -20); collider: mesh; }
        [ball] { transform: (-3, 0.5, 0.3); physics_object: velocity = (2.8, 0, 0); collider: sphere, 0.5; }
        [meteor] { transform: (5, 30, 9); physics_object: velocity = (0, -150, 0); collider: sphere, 0.1; }",
    )
    .state(400);
    // A solid ball that starts by sliding rolls on at five sevenths of its speed.
    assert_at(&state, "ball", [5.05, 0.5, 0.3], 0.1);
    assert_at(&state, "meteor", [5.0, 0.1, 9.0], 0.02);
}

#[test]
fn extreme_scales_never_crash_the_simulation() {
    let scales = ["(0, 0, 0)", "(1, 0, 1)", "(1e-7, 1, 1e6)", "(-1, 1, 1)", "1e9", "1e-8"];
    let bodies = scales.iter().flat_map(|scale| {
        ["convex", "mesh", "box", "capsule"].map(|kind| {
            format!("[a] {{ shape: box; transform: scale = {scale}; physics_object: ; collider: {kind}; }}\n")
        })
    });
    let state = Project::built(&bodies.collect::<String>()).state(20);
    assert!(state["entities"].as_array().unwrap().iter().all(|entity| entity["position"][1].is_f64()), "{state}");
}

#[test]
fn the_hash_follows_the_state_and_nothing_else() {
    let pile = |lift: f32| {
        let body = |index: u32| {
            let place = Vec3::new((index % 5) as f32 * 0.9, 1.0 + lift + index as f32 * 0.25, (index % 7) as f32 * 0.4);
            format!(
                "[b] {{ shape: cylinder; transform: {:?}, ({index}, 0, 20); physics_object: ; collider: convex; }}\n",
                (place.x, place.y, place.z)
            )
        };
        (0..100).map(body).collect::<String>() + FLOOR
    };
    let project = Project::built(&pile(0.0));
    let hash = project.state(200)["hash"].clone();
    assert_ne!(project.state(201)["hash"], hash);

    project.bloss("build scene.bloss --quality draft -o out.bpak");
    for threads in ["1", "4"] {
        finish(
            project
                .command(PLAYER, "out.bpak --headless --ticks 200 --dump-state again.json")
                .env("RAYON_NUM_THREADS", threads),
            0,
        );
        assert_eq!(project.json("again.json")["hash"], hash);
    }
    project.build(&pile(0.001));
    assert_ne!(project.state(200)["hash"], hash);
}
