//! Changing stage.

use super::*;
use crate::project::{PLAYER, assert_has, capture, text};
use bloss_player::Mixdown;
use serde_json::json;

/// `line` runs at tick 5 of the stage `one`.
fn two_stages(line: &str) -> Project {
    let project = Project::with_assets(&["crate.glb", "well.obj", "well.mtl", "well.jpg", "robot.glb", "hum.mp3"]);
    project.write("bloss.ron", r#"(stages: ["one.bloss", "two.bloss"], output: "out.bpak")"#);
    let common =
        "[view] { transform: (0, 1, 5); camera: look_at = (0, 0, 0); script: s.luau; } [both] { model: robot.glb; }";
    project.write(
        "one.bloss",
        format!("{common} [own] {{ model: crate.glb; transform: (2, 0, 0); sound: hum.mp3, looping = true; }}"),
    );
    project.write(
        "two.bloss",
        format!(
            "{common} <physics> {{ timestep: 0.02; }} <environment> {{ color: (0, 0, 1); }} <input> {{ action: wave, v; }}
            [own] {{ model: well.obj; collider: convex; physics_object: ; transform: (-2, 0, 0); }}"
        ),
    );
    let script = format!(
        "function start(self) game[stage.name()] = (game[stage.name()] or 0) + 1; game.had = game.friend ~= nil; game.friend = self.entity end
        function tick(self) if stage.name() == 'one' and time.tick() == 5 then {line} end end"
    );
    project.write("s.luau", script);
    project.bloss("build");
    project
}

#[test]
fn a_change_comes_at_its_tick_and_is_the_same_however_the_stage_was_loaded() {
    let ends = [
        ("stage.change('two')", 5),
        ("stage.change('two', 0.2)", 25),
        ("stage.preload('two') stage.change('two', 0.5) stage.change('two', 0.01)", 6),
    ]
    .map(|(line, due)| {
        let mut player = two_stages(line).player();
        run(&mut player, due - 1, &[]);
        assert_eq!(player.stage_name(), "one");
        run(&mut player, 1, &[]);
        assert_eq!((player.stage_name(), player.tick(), player.timestep()), ("two", due.into(), 0.02));
        assert_eq!(game(&player), json!({"one": 1, "two": 1, "had": false, "friend": "view"}));
        run(&mut player, 30, &[]);
        assert!((player.seconds() - f64::from(due) * 0.01 - 0.6).abs() < 1e-9);
        player.hash()
    });
    assert!(ends[0] == ends[1] && ends[1] == ends[2]);
}

#[test]
fn the_device_holds_only_what_the_stage_needs_and_the_old_sound_stops() {
    let project = two_stages("stage.change('two', 0.1)");
    let mut fresh = Player::with_stage(project.bundle(), "two", 0).unwrap();
    let expected = capture(&mut fresh, 96, 64);
    let mut player = project.player();
    let mut mixdown = Mixdown::new(&player);
    player.load_pipelines().unwrap();
    for _ in 0..15 {
        capture(&mut player, 16, 16);
        run(&mut player, 1, &[]);
        assert!(mixdown.follow(&player).iter().any(|&sample| sample != 0));
    }
    let first = player.asset_bytes();
    let (picture, stats) = player.capture(96, 64).unwrap();
    assert!(picture.rgb == *expected && stats.new_pipelines == 0);
    assert!(player.asset_bytes() == fresh.asset_bytes() && player.asset_bytes() != first);
    let summary = project.inspect();
    let crate_textures = summary["textures"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|each| each["source"].as_str().unwrap().contains("crate"));
    let freed: u64 = crate_textures.map(|each| each["bytes"].as_u64().unwrap()).sum();
    let all: u64 = ["textures", "meshes"]
        .iter()
        .flat_map(|kind| summary[kind].as_array().unwrap())
        .map(|each| each["bytes"].as_u64().unwrap())
        .sum();
    assert!(freed > 0 && player.asset_bytes() as u64 <= all - freed);
    run(&mut player, 1, &[]);
    mixdown.follow(&player);
    run(&mut player, 1, &[]);
    assert!(mixdown.follow(&player).iter().all(|&sample| sample == 0));
}

#[test]
fn replays_saves_and_tests_go_through_a_change() {
    let project = two_stages("stage.change('two', 0.2)");
    project.write("in.ron", r#"(ticks: 60, input: {40: {"wave": 1}})"#);
    project.play("--replay in.ron --record run.ron");
    for tick in [10, 25, 40] {
        project.play(&format!("--replay run.ron --ticks {tick} --save s.bsav"));
        project.play("--replay run.ron --load s.bsav");
    }
    let tests = "<test good> { replay: run.ron; expect: stage, is = two, from = 25, until = 60; expect: own.position.x, stage = two, equals = -2, at = 25; }
        <test bad> { expect: own.position.x, stage = one, equals = -2, at = 50; }";
    project.write("one.bloss", project.text("one.bloss") + tests);
    assert_has(&project.test("one.bloss", 1), &["1 passed", "1 failed", "`two`"]);
}

#[test]
fn a_restart_keeps_the_game_table_and_a_missing_stage_is_an_error() {
    let mut player = two_stages("stage.restart()").player();
    run(&mut player, 22, &[]);
    assert_eq!(game(&player)["one"], 5);
    player.restart(0);
    assert_eq!((game(&player)["one"].as_u64(), player.tick()), (Some(1), 0));
    let said =
        two_stages("stage.change('tw' .. 'oo')").expect_status(PLAYER, "out.bpak --headless --ticks 9", 1).stderr;
    assert_has(&text(&said), &["s.luau:2", "did you mean `two`"]);
}

#[test]
fn a_test_holds_inputs_by_stage_says_how_it_went_and_can_be_run_and_traced() {
    let project = two_stages("stage.change('two', 0.2)");
    let test = "<test wave> { hold: wave, 3, 5, stage = two; expect: game.two, equals = 2, at = 40; }";
    project.write("one.bloss", project.text("one.bloss") + test);
    assert_has(&project.test("one.bloss", 1), &["entered `two` at tick 25", "one = 1", "bloss run --test \"wave\""]);
    let output = project.bloss("run --headless --test wave --trace input.wave,both.position.x,stage,game.tow");
    let line = |tick: u32, wave: &str, stage: &str| {
        format!("tick {tick}:  input.wave = {wave}  both.position.x = 0  stage = \"{stage}\"  game.tow = nil\n")
    };
    let expected = [line(0, "nil", "one"), line(25, "nil", "two"), line(29, "1", "two"), line(31, "nil", "two")];
    assert_eq!(text(&output.stdout), expected.concat());
    assert_has(&text(&output.stderr), &["`game.tow` never had a value"]);
}

#[test]
fn a_restart_can_rewind_the_game_table_and_a_button_s_does() {
    let mut player = two_stages("stage.restart(0, true)").player();
    run(&mut player, 22, &[]);
    assert_eq!(game(&player)["one"], 1);
    let scene = "[m] { menu: toggle = pause; [b] { text: \"x\"; button: restart; } } [a] { script: s.luau; }";
    let mut player = played(scene, "function tick(self) game.coins = (game.coins or 0) + 1 end", 50);
    ["pause", "menu_accept"].into_iter().for_each(|input| tap(&mut player, input));
    assert_eq!(game(&player)["coins"], 1);
}

#[test]
fn lamps_that_come_and_go_and_passes_that_are_switched_on_need_no_new_pipeline() {
    let project = Project::new();
    project.write("first.bloss", "[c] { camera: ; script: first.luau; }");
    project.write("first.luau", "function start(self) stage.change('second', 0.02) end");
    project.write(
        "second.bloss",
        "<game> { prefabs: flash, torch; } <post_processing> { fog_pass: enabled = false, max = 9; }
        prefab flash { transform: (0, 1, 0); point_light: color = 9, range = 4; lifetime: 0.02; }
        prefab torch { transform: (0, 2, 0); spot_light: color = 9; lifetime: 0.02; }
        [c] { transform: (0, 2, 4); camera: look_at = (0, 0, 0); script: second.luau; } [floor] { shape: plane, (3, 3); }",
    );
    project.write(
        "second.luau",
        r#"function tick(self)
            if time.tick() == 2 then spawn("flash") elseif time.tick() == 6 then spawn("torch") end
            config("post_processing", "fog_pass").enabled = time.tick() == 10
        end"#,
    );
    project.bloss("build first.bloss second.bloss -o out.bpak");
    let (mut warm, mut cold) = (project.player(), project.player());
    warm.load_pipelines().unwrap();
    let mut late = 0;
    for tick in 0..15 {
        let [(found, stats), (expected, cold_stats)] = [&mut warm, &mut cold].map(|player| {
            run(player, 1, &[]);
            player.capture(48, 32).unwrap()
        });
        assert!(stats.new_pipelines == 0 && found == expected, "tick {tick}");
        late += usize::from(cold_stats.new_pipelines > 0);
    }
    assert_eq!(late, 5);
}
