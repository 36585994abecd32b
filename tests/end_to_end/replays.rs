//! `--record` and `--replay`, headless.

use crate::project::{PLAYER, Project, assert_has, finish, position, text};
use glam::Vec3;

/// A body that is flown into a stack of boxes.
fn pile() -> String {
    let boxes = (0..60).map(|n| format!("[box] {{ transform: (4 + {n} % 3, 0.5 + {}, {} - 1); collider: box, half_extents = 0.45; physics_object: ; }}", n / 12, n / 3 % 4));
    "<input> { action: jump, space; }
    [me] { transform: (0, 1, 0); camera: ; camera_controller: speed = 200000; collider: sphere; physics_object: terminal = 6, mass = 50; }
    [floor] { transform: (0, -0.5, 0); collider: box, (50, 0.5, 50); }"
        .to_owned()
        + &boxes.collect::<String>()
}

const BY_HAND: &str = r#"// Charge, then turn away.
(
    seed: 9,
    ticks: 150,
    input: {
        20: {"move_forward": 1},
        100: {"look_right": 300, "jump": true},
        101: {"look_right": 0},
    },
)"#;

#[test]
fn a_written_replay_moves_the_camera_as_far_as_it_says() {
    let project =
        Project::built("<input> { action: jump, space; } [me] { camera: ; camera_controller: 2, 2, 2, 0.3; }");
    project.write("hand.ron", BY_HAND);
    // 0.8 s along +X, a quarter turn, and 0.5 s along +Z. After its end nothing is held.
    for (option, tick, input) in [("", 150, 1.0), ("--ticks 200", 200, 0.0)] {
        project.play(&format!("--replay hand.ron {option} --dump-state state.json"));
        let state = project.json("state.json");
        assert!(position(&state, "me").abs_diff_eq(Vec3::new(1.6, 0.0, 1.0), 1e-3), "{state}");
        assert!(state["tick"] == tick && state["seed"] == 9 && state["input"]["jump"].as_f64().unwrap_or(0.0) == input);
    }
}

#[test]
fn a_recording_gives_its_hashes_on_any_number_of_threads_and_names_the_tick_where_it_does_not() {
    let project = Project::built(&pile());
    project.write("hand.ron", BY_HAND);
    project.play("--replay hand.ron --record taped.ron");
    for threads in ["1", "2", "7"] {
        let mut command = project.command(PLAYER, "out.bpak --headless --replay taped.ron --record again.ron");
        finish(command.env("RAYON_NUM_THREADS", threads), 0);
        assert_eq!(project.text("again.ron"), project.text("taped.ron"));
    }
    project.build(&pile().replace("speed = 200000", "speed = 200100"));
    let failed = project.expect_status(PLAYER, "out.bpak --headless --replay taped.ron --dump-state state.json", 1);
    assert_has(&text(&failed.stderr), &["taped.ron", "diverges at tick 21"]);
    assert_eq!(project.json("state.json")["tick"], 150);

    project.write(
        "scene.bloss",
        pile() + "<test> { replay: taped.ron; compare: nothing; expect: me.position.x, above = 3; }",
    );
    project.test("scene.bloss", 0);
    project.replace("scene.bloss", "speed = 200000", "speed = 200100");
    assert_has(&project.test("scene.bloss", 1), &["diverges at tick 21"]);
    project.play("--replay taped.ron --record taped.ron");
    project.test("scene.bloss", 0);
}

#[test]
fn a_replay_starts_its_own_stage_and_one_that_does_not_fit_is_refused() {
    let project = Project::new();
    project.write("menu.bloss", "[a] { }");
    project.write("level.bloss", "[b] { }");
    project.bloss("build menu.bloss level.bloss -o out.bpak");
    project.play("--stage level --seed 5 --ticks 3 --record taped.ron");
    project.play("--replay taped.ron --dump-state state.json");
    assert_eq!(project.json("state.json")["stage"], "level");

    project.write("typo.ron", r#"(input: {4: {"move_foward": 1}})"#);
    project.write("cut.ron", &project.read("taped.ron")[..60]);
    for (arguments, cause) in [
        ("--replay taped.ron --stage menu", "for stage `level`, not `menu`"),
        ("--replay taped.ron --seed 6", "the seed 5, not 6"),
        ("--replay typo.ron", "at tick 4 it sets `move_foward`"),
        ("--replay cut.ron", "cut.ron: at line"),
        ("--replay absent.ron", "make it with `--record`"),
        ("--replay out.bpak", "not UTF-8"),
        ("--record out.bpak/taped.ron", "cannot write"),
        ("--save out.bpak/late.bsav --ticks 99999999999", "cannot write"),
        ("--record long.ron --ticks 100000001", "at most 100000000 ticks"),
        ("--record taped.ron", "no ticks to record"),
        ("--replay taped.ron --dump-state ./taped.ron", "named as a replay too"),
        ("--replay taped.ron --record taped.ron --ticks 1", "would be lost"),
    ] {
        assert_has(
            &text(&project.expect_status(PLAYER, &format!("out.bpak --headless {arguments}"), 1).stderr),
            &[cause],
        );
    }
}
