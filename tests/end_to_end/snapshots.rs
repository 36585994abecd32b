//! `bloss test` on one file: baselines, updating, skipping, and what a failure says.

use crate::project::{BLOSS, Project, assert_has, finish, text};
use serde_json::json;

const DROP: &str = "<window> { width: 96; height: 64; } <shadows> { resolution: 256; }
[camera] { transform: (0, 2, 8); camera: look_at = (0, 1, 0); camera_controller: speed = 4; }
[sun] { dir_light: direction = (0.5, -1, -0.4), color = 3; }
[floor] { shape: box, (5, 0.5, 5); transform: (0, -0.5, 0); collider: box; }
[ball] { shape: sphere; material: color = (1, 0, 0); transform: (0, 4, 0); physics_object: ; collider: sphere; }\n";
const FOLDER: &str = "snapshots/drop_bloss/default";

fn updated(tests: &str) -> Project {
    let project = Project::new();
    project.write("drop.bloss", format!("{DROP}{tests}"));
    project.test("drop.bloss --update", 0);
    project
}

#[test]
fn a_model_alone_passes_in_two_commands_and_a_break_is_told_in_its_terms() {
    let project = Project::new();
    project.write_quad("sign.gltf", json!({"name": "paint", "pbrMetallicRoughness": {"metallicFactor": 0}}), &[]);
    assert_has(&project.test("sign.gltf", 1), &["no baseline for bundle.ron, angled.png", "--update"]);
    assert!(!project.path("snapshots").exists());
    project.test("sign.gltf --update", 0);
    assert_has(&project.test("sign.gltf", 0), &["ok       sign.gltf"]);
    let baseline = project.image("snapshots/sign_gltf/default/angled.png");

    // Framed afresh, a scaled model would look just the same.
    let mut model = project.json("sign.gltf");
    model["nodes"][0]["scale"] = json!([1.1, 1.1, 1.1]);
    project.write("sign.gltf", model.to_string());
    assert_has(&project.test("sign.gltf", 1), &["size: (2, 2, 0) → (2.2, 2.2, 0), ×1.1", "angled.png differs"]);
    project.test("sign.gltf --update", 0);
    assert!(crate::project::mean_difference(&project.image("snapshots/sign_gltf/default/angled.png"), &baseline) < 0.1);
    project.test("sign.gltf", 0);

    project.replace("sign.gltf", "\"metallicFactor\":0", "\"metallicFactor\":0,\"baseColorFactor\":[1,0,0,1]");
    assert_has(&project.test("sign.gltf", 1), &["material `paint`: color: (1, 1, 1) → (1, 0, 0)", "% darker"]);
}

#[test]
fn an_edit_that_no_picture_shows_is_named_and_a_mere_resave_is_not() {
    let project = Project::new();
    let stripe = |row| image::RgbaImage::from_fn(4, 4, |_, y| [if y == row { 255 } else { 0 }; 4].into());
    project.write_png("paint.png", &stripe(0));
    project.write_quad("sign.gltf", json!({"emissiveTexture": {"index": 0}}), &["paint.png"]);
    project.write("tests.bcfg", "<test> { compare: bundle; }");
    project.test("sign.gltf --update", 0);
    let mut model = project.json("sign.gltf");
    model["asset"]["generator"] = "another".into();
    project.write("sign.gltf", format!("{model:#}"));
    project.test("sign.gltf", 0);

    let fails_with = |change: &str| {
        let said = project.test("sign.gltf --update", 0);
        assert_eq!(said.lines().filter(|line| line.contains("model `")).count(), 1, "{said}");
        assert_has(&said, &[change]);
    };
    // The first vertex is (-1, 1, 0), with the UV (0, 0).
    for (offset, change) in [(4, "mesh `unnamed`: positions: changed"), (12, "mesh `unnamed`: uvs: changed")] {
        let mut edited = project.read("quad.bin");
        edited[offset..offset + 4].copy_from_slice(&0.5_f32.to_le_bytes());
        project.write("quad.bin", edited);
        fails_with(change);
    }
    project.write_png("paint.png", &stripe(3));
    fails_with("image `paint.png`: file: changed");
    model["nodes"] = json!([{"mesh": 0, "children": [1]}, {"name": "socket", "translation": [0, 1, 0]}]);
    project.write("sign.gltf", model.to_string());
    fails_with("node `socket`: added, as (parent: \"unnamed\", position: (0, 1, 0))");
}

#[test]
fn text_snapshots_have_one_line_for_each_thing() {
    let project = updated("<input> { action: jump, space; } <test> { capture: 0, 50; seed: 7; }");
    let files = ["bundle.ron", "state.ron"].map(|file| project.text(&format!("{FOLDER}/{file}")));
    insta::assert_snapshot!(files.join("\n"));
    assert_has(&project.text(&format!("{FOLDER}/origins.ron")), &["adapter: \"", "tick-50.png"]);
}

#[test]
fn a_failure_names_the_entity_the_field_both_values_and_the_first_tick() {
    let project = updated("");
    project.replace("drop.bloss", "physics_object: ;", "physics_object: terminal = 5;");
    // Nothing shows until the ball reaches 5 m/s, which takes 5 / 9.81 s.
    let said = project.test("drop.bloss", 1);
    assert_has(
        &said,
        &["entity `ball`: physics_object.terminal: added, as (5, 5, 5)", "first tick that differs is 51"],
    );

    // It comes to rest in the same place, so only an exact test minds the way there.
    let project = updated(
        "<test loose> { compare: state; state_tolerance: 0.01; } <test exact> { compare: state; state_tolerance: 0; }",
    );
    project.replace("drop.bloss", "physics_object: ;", "physics_object: terminal = 5;");
    assert_has(&project.test("drop.bloss", 1), &["ok       drop.bloss::loose", "first tick that differs is 51"]);

    let project = updated("<test> { ticks: 20; }");
    project.replace("drop.bloss", "color = (1, 0, 0)", "color = (0, 0, 1)");
    let said = project.test("drop.bloss", 1);
    assert_has(&said, &["entity `ball`: material.color: (1, 0, 0) → (0, 0, 1)", "near `ball`"]);
    assert!(!said.contains("state.ron") && !said.contains("note:"), "{said}");
}

#[test]
fn update_rewrites_only_what_failed() {
    let project = updated("");
    let marked = format!("// Kept.\r\n{}", project.text(&format!("{FOLDER}/state.ron")).replace('\n', "\r\n"));
    project.write(&format!("{FOLDER}/state.ron"), &marked);
    let picture = project.read(&format!("{FOLDER}/tick-100.png"));
    project.replace("drop.bloss", "color = 3", "color = 3.01");
    assert_has(&project.test("drop.bloss --update", 0), &["updated  drop.bloss", "(3.01, 3.01, 3.01)"]);
    assert_eq!(project.text(&format!("{FOLDER}/state.ron")), marked);
    assert_eq!(project.read(&format!("{FOLDER}/tick-100.png")), picture);
    project.test("drop.bloss", 0);
}

#[test]
fn tolerances_are_the_tests_own() {
    let project = updated("<test> { compare: state, picture; ticks: 0; }");
    project.replace("drop.bloss", "(0, 4, 0)", "(0, 4.02, 0)");
    project.replace("drop.bloss", "color = 3", "color = 3.3");
    for (tolerances, status) in
        [("tolerance: 5;", 1), ("state_tolerance: 0.02;", 1), ("tolerance: 5; state_tolerance: 0.02;", 0)]
    {
        project.write("more.bcfg", format!("<test> {{ {tolerances} }}"));
        project.test("drop.bloss more.bcfg", status);
    }
}

#[test]
fn expectations_hold_or_fail_as_the_laws_of_motion_say() {
    let project = Project::new();
    // The ball lands after √(2 × 3.5 / 9.81) = 0.845 s, at 8.29 m/s.
    let cases = [
        ("expect: ball.position.y, below = 0.6, resting = true, by = 300", ""),
        ("expect: ball.velocity, equals = (0, -4.905, 0), at = 50", ""),
        ("expect: ball.speed, above = 8.2, by = 200; expect: ball.speed, below = 8.4, until = 200", ""),
        ("expect: floor, resting = true, from = 10; expect: ball, resting = false, until = 84; ticks: 90", ""),
        ("expect: floor.rotation, equals = (0, 0, 0, -1); budget: megabytes = 5, triangles = 10000", ""),
        (
            "hold: move_right, 10, 60, 0.5; expect: camera.position.x, equals = 1; expect: camera.speed, equals = 2, at = 30",
            "",
        ),
        ("expect: ball.position.y, below = 0.6, by = 80", "below 0.6 by tick 80, but at best it was 0.85"),
        ("expect: ball.position.y, below = 0.6, resting = true, by = 90", "and moving"),
        ("expect: ball.position.y, above = 3, until = 100", "from tick 0 to 100, but at tick 46 it was 2.95"),
        ("expect: ball.position, equals = (0, 4, 1), within = 0.5, at = 0", "at tick 0, but it was (0, 4, 0)"),
        ("expect: ball.position.y, above = 3; expect: ball.speed, below = 1, at = 0", "above 3 at tick 100"),
        ("budget: megabytes = 0.01", "over its budget of 0.01 MB"),
        ("budget: triangles = 100", "over the budget of 100; `sphere` has"),
    ];
    for (statements, failure) in cases {
        project.write("drop.bloss", format!("{DROP}<test rule> {{ {statements}; }}"));
        // None of these draws, and no update can make one pass.
        let mut command = project.command(BLOSS, "test drop.bloss --update");
        let output = finish(crate::project::without_driver(&mut command), i32::from(!failure.is_empty()));
        assert_has(&text(&output.stdout), &[failure, if failure.is_empty() { "1 passed" } else { "drop.bloss:6:" }]);
    }
    assert!(!project.path("snapshots").exists());
}

#[test]
fn a_test_looks_through_the_cameras_that_it_names() {
    let project = Project::new();
    let scene = "<render> { tone_map: none; } <environment> { color: 0; } <test *> { size: 9; ticks: 0; }
        [main] { camera: look_at = (0, 0, -1); } [second] { camera: look_at = (1, 0, 0); }
        [red] { shape: box; transform: (0, 0, -3); material: emissive = (1, 0, 0); }
        [green] { shape: box; transform: (3, 0, 0); material: emissive = (0, 1, 0); }
        <test own> { pixel: (4, 4), (1, 0, 0); } <test entity> { camera: second; pixel: (4, 4), (0, 1, 0); }
        <test placed> { camera: above, (3, 5, 0), (3, 0, 0); pixel: (4, 4), (0, 1, 0); }";
    project.write("a.bloss", scene);
    assert_has(&project.test("a.bloss --update --deny-warnings", 0), &["above.png", "second.png"]);
    project.replace("a.bloss", "(4, 4), (1, 0, 0)", "(4, 4), (0.9, 0, 0)");
    assert_has(&project.test("a.bloss", 1), &["to be (0.900, 0.000, 0.000), but it was (1.000, 0.000, 0.000)"]);
}

#[test]
fn a_test_is_skipped_until_something_that_it_depends_on_changes() {
    let project = Project::new();
    project.write_png("art/paint.png", &image::RgbaImage::from_pixel(4, 4, [200; 4].into()));
    project.write_quad("art/sign.gltf", json!({"emissiveTexture": {"index": 0}}), &["paint.png"]);
    project.write("walk.ron", "()");
    project.write(
        "levels/a.bloss",
        "[sign] { model: art/sign.gltf; } <test> { size: 8; replay: walk.ron; compare: state, picture; }",
    );
    project.test("levels --update", 0);
    let is_skipped =
        |arguments: &str| project.test(&format!("levels {arguments}"), 0).contains("unchanged since it passed");
    let append = |file: &str| project.write(file, [project.read(file), b"\n".to_vec()].concat());
    assert_eq!(
        [is_skipped(""), is_skipped(""), is_skipped("--force"), is_skipped("--no-cache")],
        [false, true, false, false]
    );

    let changes: [&dyn Fn(); 8] = [
        &|| append("levels/a.bloss"),
        &|| append("art/paint.png"),
        &|| append("walk.ron"),
        &|| append("levels/snapshots/a_bloss/default/state.ron"),
        &|| append("levels/snapshots/a_bloss/default/tick-0.png"),
        &|| append("levels/snapshots/a_bloss/default/origins.ron"),
        &|| project.write("tests.bcfg", "// New rules."),
        // This one now comes before the one under the root.
        &|| project.write("levels/walk.ron", "()"),
    ];
    for (index, change) in changes.iter().enumerate() {
        change();
        assert_eq!([is_skipped(""), is_skipped("")], [false, true], "change {index}");
    }
    assert!(!is_skipped("--quality draft"));

    if cfg!(unix) {
        project.test("levels", 0);
        // A shell makes the copy, since one that a thread of this program has had open can stay busy.
        let script = r#"cp "$0" other-build && printf x >> other-build && ./other-build test levels"#;
        assert_has(&text(&finish(project.command("sh", "-c").args([script, BLOSS]), 0).stdout), &["1 passed"]);
    }
}

#[test]
fn it_says_when_bloss_or_the_driver_changed_and_the_scene_did_not() {
    let project = updated("");
    let (picture, origins) = (format!("{FOLDER}/tick-100.png"), format!("{FOLDER}/origins.ron"));
    project.write_png(&picture, &image::RgbaImage::new(96, 64));
    assert_has(&project.test("drop.bloss", 1), &["the scene has not changed: the baseline was edited"]);
    project.replace(&origins, "adapter: \"", "adapter: \"Voodoo ");
    project.replace(&origins, env!("CARGO_PKG_VERSION"), "0.0.1");
    assert_has(
        &project.test("drop.bloss", 1),
        &["not changed since the baseline, but bloss has: 0.0.1 → ", "but the driver has: Voodoo"],
    );
    project.replace("drop.bloss", "color = 3", "color = 4");
    assert_has(&project.test("drop.bloss", 1), &["besides the scene, the driver has changed"]);
}

#[test]
fn a_baseline_that_cannot_be_read_fails_with_its_cause() {
    let project = updated("");
    let cases = [
        ("tick-100.png", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("tick-100.png", "", "not a whole PNG file"),
        ("state.ron", "(\n<<<<<<< ours\n", "merge conflict"),
        ("state.ron", "", "damaged"),
    ];
    for (file, contents, cause) in cases {
        project.write(&format!("{FOLDER}/{file}"), contents);
        assert_has(&project.test("drop.bloss", 1), &[file, cause]);
        project.test("drop.bloss --update", 0);
    }
    project.write(&format!("{FOLDER}/bundle.ron"), "(version: 7, new: <>)");
    assert_has(&project.test("drop.bloss --update", 1), &["format version 7, but this bloss reads version 1"]);
    project.write(&format!("{FOLDER}/origins.ron"), "(version: 1, baselines: {");
    assert_has(&project.test("drop.bloss --update", 1), &["origins.ron", "delete its folder"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_a_picture_test_fails_even_if_it_has_passed() {
    let project = updated("");
    project.test("drop.bloss", 0);
    let output = finish(crate::project::without_driver(&mut project.command(BLOSS, "test drop.bloss")), 1);
    assert_has(&text(&output.stdout), &["mesa-vulkan-drivers"]);
}

#[test]
fn tests_leave_the_bundle_as_it_is() {
    let bundle = |tests: &str| Project::built(&format!("{DROP}{tests}")).read("out.bpak");
    assert!(bundle("") == bundle("<test a> { replay: not-yet.ron; expect: ball.speed, below = 9; }"));
}
