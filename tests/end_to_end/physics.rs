//! The simulation against mechanics.

use crate::project::{PLAYER, Project, assert_has, finish, position, text};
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
fn a_body_that_blows_up_stays_where_it_was_with_a_warning() {
    let project = Project::new();
    let kick = "self.entity:apply_impulse(vector.one * 1e9, vector.create(1e9, 0, 0))";
    project.write("kick.luau", format!("function tick(self) {kick} end"));
    project.build("[speck] { script: kick.luau; collider: box; physics_object: mass = 0.0001; }");
    assert_has(&text(&project.play("--ticks 5").stderr), &["warning", "`speck`", "no longer finite"]);
    assert!(position(&project.state(5), "speck").is_finite());
}

#[test]
fn a_collider_that_is_too_vast_for_parry_ends_the_run_with_an_error() {
    let project = Project::built(
        "[p] { transform: scale = (1e3, 1, 1);
            [a] { shape: box, (1e9, 1, 1); collider: convex; transform: (0, 0, 0), (0, 0, 20), (1e9, 1, 2); } }
        [c] { transform: (0, 1, 0); collider: capsule; physics_object: velocity = (0, -30, 0); }
        [w] { transform: (0, 1.2, 1); collider: capsule; character: ; }
        [b] { shape: box; collider: convex; physics_object: ; transform: (1, 1, 0); }",
    );
    let output = project.expect_status(PLAYER, "out.bpak --headless --ticks 60 --dump-state state.json", 1);
    assert_has(&text(&output.stderr), &["error: ", "a collider of an extreme size"]);
    assert!(!text(&output.stderr).contains("panicked") && position(&project.json("state.json"), "b").is_finite());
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

#[test]
fn friction_and_bounce_follow_their_coefficients() {
    let project = Project::built(
        "<physics> { friction: 0.8; } [floor] { transform: (0, -0.5, 0); collider: box, (50, 0.5, 50); }
        [slider] { transform: (0, 0.5, 0); physics_object: (6, 0, 0), lock_rotation = true; collider: sphere, friction = 0.2; }
        [skater] { transform: (0, 0.5, 3); physics_object: (6, 0, 0); collider: box, friction = 0; }
        [bouncer] { transform: (0, 5.5, 6); physics_object: ; collider: sphere, bounce = 0.6; }
        [top] { transform: (0, 5, 9); physics_object: spin = (0, 360, 0), spin_drag = 1, gravity_scale = 0; collider: box; }",
    );
    // The bouncer lands after 1.01 s, and is at its highest 0.6 of that later.
    let state = project.state(162);
    assert_at(&state, "slider", [6.0 * 6.0 / (2.0 * 0.4 * 9.81), 0.5, 0.0], 0.05);
    assert_at(&state, "skater", [6.0 * 1.62, 0.5, 3.0], 0.02);
    assert_at(&state, "bouncer", [0.0, 0.5 + 5.0 * 0.36, 6.0], 0.08);
    assert_at(&state, "top", [0.0, 5.0, 9.0], 0.0);
    let spin = state["entities"][4]["angular_velocity"][1].as_f64().unwrap();
    assert!((spin / (std::f64::consts::TAU * (-1.62_f64).exp()) - 1.0).abs() < 0.02, "{spin}");
}

#[test]
fn kinematic_and_keyed_bodies_push_and_are_not_pushed() {
    let state = Project::built(&format!(
        "{FLOOR} <physics> {{ friction: 1; }}
        [ram] {{ transform: (0, 0.6, 0); physics_object: (2, 0, 0), kinematic = true; collider: box; }}
        [safe] {{ transform: (2, 0.5, 0); physics_object: mass = 1000, lock_rotation = true; collider: box; }}
        [lift] {{ transform: (0, 0, 5); transform_animation: 1, (0, 6, 5), (0, 0, 0), (1, 1, 1), 6; collider: box, immovable = true; }}
        [rider] {{ transform: (0, 1, 5); physics_object: drag = 1; collider: box; }}"
    ))
    .state(300);
    assert_at(&state, "ram", [6.0, 0.6, 0.0], 1e-3);
    assert_at(&state, "safe", [7.0, 0.5, 0.0], 0.03);
    assert_at(&state, "rider", [0.0, 4.0, 5.0], 0.03);
}

#[test]
fn a_continuous_body_hits_a_moving_one_that_another_passes_through() {
    for is_continuous in [true, false] {
        let state = Project::built(&format!(
            "<physics> {{ gravity: (0, 0, 0); }} [pane] {{ physics_object: mass = 100; collider: box, (0.02, 1, 1); }}
            [shot] {{ transform: (-7.5, 0, 0); physics_object: (500, 0, 0), continuous = {is_continuous}; collider: sphere, 0.05; }}"
        ))
        .state(10);
        assert_eq!(position(&state, "shot").x < position(&state, "pane").x, is_continuous, "{state}");
    }
}

#[test]
fn no_speed_takes_a_body_through_a_wall_a_trigger_or_a_continuous_body() {
    let shot = |name: &str, x: f32, speed: f32, more: &str| {
        format!(
            "[{name}] {{ transform: ({x}, 0, 0); physics_object: ({speed}, 0, 0), mass = 1{more}; collider: sphere, 0.02; }}"
        )
    };
    let weightless = |scene: String| Project::built(&format!("<physics> {{ gravity: (0, 0, 0); }} {scene}"));
    for speed in [23.0, 170.0, 667.0, 5000.0] {
        let walls = ["collider: box, (0.05, 5, 5)", "transform: rotation = (0, 0, 90); shape: plane; collider: mesh"];
        for wall in walls {
            let project = weightless(format!(
                "[wall] {{ {wall}; }} {} [gate] {{ transform: (-2, 0, 0); collider: box, (0.01, 1, 1), trigger = true; }}
                <test> {{ ticks: 30; compare: nothing; expect: gate.contacts, equals = 1, by = 30; }}",
                shot("shot", -3.1, speed, "")
            ));
            project.test("scene.bloss", 0);
            assert!((-0.2..0.0).contains(&position(&project.state(30), "shot").x), "{wall} at {speed}");
        }
        // Equal masses that do not bounce go on at their mean speed.
        for (other_speed, more) in [(-speed, ", continuous = true"), (0.0, ", continuous = true"), (-speed, "")] {
            let project =
                weightless(shot("a", -3.1, speed, ", continuous = true") + &shot("b", 0.0, other_speed, more));
            let [before, after] = [30, 40].map(|tick| project.state(tick));
            for name in ["a", "b"] {
                let measured = (position(&after, name).x - position(&before, name).x) / 0.1;
                assert!((measured - (speed + other_speed) / 2.0).abs() < 0.03 * speed + 1.0, "{speed}{more}: {after}");
            }
        }
    }
    let bounced = weightless(shot("shot", -3.1, 900.0, "") + "[wall] { collider: box, (0.05, 5, 5), bounce = 0.5; }");
    let [before, after] = [10, 20].map(|tick| position(&bounced.state(tick), "shot").x);
    assert!((after - before + 45.0).abs() < 0.5, "{before} to {after}");
}

#[test]
fn no_body_of_a_fast_crowd_leaves_a_closed_room() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut scene = String::from("<physics> { bounce: 0.8; }");
    for side in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (place, size) = (side * 5.0, Vec3::splat(5.1) - side.abs() * 5.05);
        scene += &format!(
            "[wall] {{ transform: {:?}; collider: box, {:?}; }}",
            <(_, _, _)>::from(place),
            <(_, _, _)>::from(size)
        );
    }
    for index in 0..90 {
        let mut within = |most: f32| <(_, _, _)>::from([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * most));
        let (place, velocity) = (within(4.0), within([30.0, 150.0, 1000.0][index / 30]));
        let (shape, is_continuous) =
            (["sphere, 0.05", "box, 0.05, 0.05, 0.05", "capsule, 0.05, 0.1"][index % 3], index % 2);
        let solid =
            if index % 5 == 0 { format!("[part] {{ collider: {shape}; }}") } else { format!("collider: {shape};") };
        scene += &format!(
            "[b{index}] {{ transform: {place:?}; physics_object: {velocity:?}, continuous = {is_continuous}; {solid} }}"
        );
    }
    let state = Project::built(&scene).state(200);
    for name in (0..90).map(|index| format!("b{index}")) {
        assert_at(&state, &name, [0.0; 3], 4.95);
    }
}

#[test]
fn a_key_of_no_seconds_throws_nothing() {
    let project = Project::built(
        "[lift] { collider: box, (1, 0.1, 1); transform_animation: 2, (0, 0, 0), (0, 0, 0), (1, 1, 1), 0.5; (0, 0.3, 0), (0, 0, 0), (1, 1, 1), 0, looping = false; }
        [load] { transform: (0, 0.6, 0); physics_object: ; collider: box; }",
    );
    assert_at(&project.state(90), "load", [0.0, 0.9, 0.0], 0.05);
}

#[test]
fn a_trigger_names_what_is_inside_it_and_stops_nothing() {
    let project = Project::with_assets(&["chime.wav"]);
    project.build(&format!(
        "{FLOOR} [gate] {{ transform: (0, 5, 0); collider: box, (3, 1, 3), trigger = true, hits_mask = 1; }}
        [ball] {{ transform: (0, 10, 0); physics_object: ; collider: sphere; sound: chime.wav, when = grounded; }}
        [ghost] {{ transform: (2, 10, 0); physics_object: ; collider: sphere, is_mask = 2; }}
        [post] {{ transform: (-2, 5, 0); collider: box; }}"
    ));
    let seen = |tick| {
        let entities = project.state(tick)["entities"].take();
        serde_json::json!([entities[1]["contacts"], entities[2]["contacts"], entities[2]["sounds"]]).to_string()
    };
    let expected = ["[null,null,null]", r#"[["ball"],null,null]"#, "[null,null,null]", r#"[null,["floor"],["chime"]]"#];
    assert_eq!([80, 100, 120, 150].map(seen), expected);
    assert_at(&project.state(120), "ball", [0.0, 10.0 - 9.81 * 0.72, 0.0], 0.03);
}

#[test]
fn a_smoothed_camera_trails_its_entity_by_its_speed_over_its_rate() {
    let mut player = Project::built(
        "[a] { camera: (1, 2, 3), smoothing = 4; physics_object: (10, 0, 0), kinematic = true; collider: box; }",
    )
    .player();
    assert!(player.viewpoint().eye.abs_diff_eq(Vec3::new(-3.0, 2.0, 1.0), 1e-5));
    crate::project::run_for(&mut player, 300, &Default::default());
    assert!(
        player.viewpoint().eye.abs_diff_eq(Vec3::new(30.0 - 2.5 - 3.0, 2.0, 1.0), 0.06),
        "{:?}",
        player.viewpoint()
    );
}
