//! `bloss test` on folders: rules, clips, filters, shards and unused baselines.

use crate::project::{Project, assert_has};
use serde_json::json;

fn folder_of_models() -> Project {
    let project = Project::new();
    project.write("art/tests.bcfg", "<test *> { size: 24; } <shadows> { resolution: 64; }");
    project.write_png("art/props/big.png", &image::RgbaImage::new(64, 32));
    project.write_quad("art/props/crate.gltf", json!({"emissiveTexture": {"index": 0}}), &["big.png"]);
    project.write_quad("art/props/sign.gltf", json!({}), &[]);
    project.write_quad("art/people/sign.gltf", json!({}), &[]);
    project.write("art/hall.bloss", "[c] { camera: ; } <test one> { } <test two> { capture: 1, 2; }");
    project
}

fn names(project: &Project, arguments: &str) -> Vec<String> {
    project.test(&format!("art --list {arguments}"), 0).lines().map(str::to_owned).collect()
}

#[test]
fn rules_apply_by_pattern_from_the_outermost_folder_in() {
    let project = folder_of_models();
    project.write(
        "tests.bcfg",
        "<test> { files: *.gltf; budget: triangles = 1, texture_size = 32; }
        <test> { files: art/people; views: front, back; budget: triangles = 2; }
        <test> { files: art/extras/**; skip: true; }",
    );
    project.write("art/props/tests.bcfg", "<test> { budget: triangles = 2; } <test> { files: sign.*; skip: true; }");
    let said = project.test(". --update", 1);
    assert_has(
        &said,
        &["tests.bcfg:1:63: texture `big.png` is 64×32, over the budget of 32", "1 failed, 3 updated, 1 skipped"],
    );
    let lit = |side: &str| {
        project.image(&format!("art/people/snapshots/sign_gltf/default/{side}.png")).pixels().any(|pixel| pixel[0] > 70)
    };
    assert!(lit("front") && !lit("back"));

    // The same rules and baselines hold wherever the command is given.
    let mut inside = project.command(crate::project::BLOSS, "test sign.gltf");
    crate::project::finish(inside.current_dir(project.path("art/people")), 0);
    let warned = project.expect_status(crate::project::BLOSS, "test . --list --deny-warnings", 1).stderr;
    assert_has(&crate::project::text(&warned), &["no file matches `art/extras/**`"]);
}

#[test]
fn a_folders_named_test_adds_to_the_usual_one_and_a_scenes_own_replace_it() {
    let project = folder_of_models();
    project.write(
        "tests.bcfg",
        "<test light> { files: people, hall.*; budget: triangles = 9; } <test> { files: art/prop; }",
    );
    assert_eq!(names(&project, "-f people"), ["art/people/sign.gltf", "art/people/sign.gltf::light"]);
    assert_eq!(names(&project, "-f hall"), ["light", "one", "two"].map(|test| format!("art/hall.bloss::{test}")));

    // Only the misspelt pattern is idle, though this run has no file for the others either.
    let warned = crate::project::text(&project.expect_status(crate::project::BLOSS, "test art/props --list", 0).stderr);
    assert!(warned.matches("no file matches").count() == 1 && warned.contains("`art/prop`"), "{warned}");
}

#[test]
fn one_broken_file_fails_alone_and_keeps_its_baselines() {
    let project = folder_of_models();
    project.test("art --update", 0);
    project.write("art/people/sign.gltf", "{");
    project.write("art/hall.bloss", "[c] { camera: ; } <tset one> { }");
    let said = project.test("art --prune", 1);
    assert_has(
        &said,
        &["its JSON is broken", "art/hall.bloss:1:20", "ok       art/props/sign.gltf", "2 failed, 2 passed"],
    );
    assert!(!said.contains("pruned") && project.path("art/snapshots/hall_bloss/two/tick-2.png").exists());
}

#[test]
fn clips_are_sampled_where_their_keys_put_the_model() {
    let project = Project::new();
    project.write_quad("flag.gltf", json!({"extensions": {"KHR_materials_unlit": {}}}), &[]);
    let write_keys = |distance: f32| {
        let keys = [0.0, 2.0, 0.0, 0.0, 0.0, distance, 0.0, 0.0];
        project.write("keys.bin", keys.map(f32::to_le_bytes).concat());
    };
    write_keys(4.0);
    let mut model = project.json("flag.gltf");
    let mut add = |list: &str, item| model[list].as_array_mut().unwrap().push(item);
    add("buffers", json!({"uri": "keys.bin", "byteLength": 32}));
    add("bufferViews", json!({"buffer": 1, "byteLength": 32}));
    add("accessors", json!({"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR"}));
    add("accessors", json!({"bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}));
    let clip = |name| json!({"name": name, "samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]});
    model["animations"] = json!([clip("Slide"), clip("Other")]);
    project.write("flag.gltf", model.to_string());
    project
        .write("tests.bcfg", "<test> { size: 100; clips: sl*; clip_samples: 2; camera: fixed, (0, 0, 5), fov = 90; }");
    project.test(". --update", 0);

    // At 0.5 s and 1.5 s it has moved 1 m and 3 m, and a metre is ten pixels.
    let left_edge = |name: &str| {
        let picture = project.image(&format!("snapshots/flag_gltf/default/{name}.png"));
        (0..100).find(|&x| picture[(x, 50)][0] > 200).unwrap()
    };
    assert_eq!(["fixed", "clip-Slide-1", "clip-Slide-2"].map(left_edge), [40, 50, 70]);
    assert!(!project.path("snapshots/flag_gltf/default/clip-Other-1.png").exists());
    write_keys(3.0);
    let said = project.test(".", 1);
    assert!(said.contains("clip-Slide-2.png differs") && !said.contains("fixed.png"), "{said}");
    assert_has(&said, &["clip `Other`: keys: changed"]);

    project.replace("tests.bcfg", "size: 100;", "size: 100; compare: picture;");
    project.replace("flag.gltf", "Slide", "Glide");
    assert_has(&project.test(".", 1), &["clip `Slide`: removed", "no clip matches `sl*`; the clips are Glide, Other"]);
}

#[test]
fn shards_split_the_filtered_tests_with_none_lost_or_repeated() {
    let project = folder_of_models();
    let all = names(&project, "");
    assert_eq!(all[..3], ["art/hall.bloss::one", "art/hall.bloss::two", "art/people/sign.gltf"]);
    for shards in [1, 2, 3, 7] {
        let parts: Vec<_> = (1..=shards).map(|shard| names(&project, &format!("--shard {shard}/{shards}"))).collect();
        assert_eq!(parts.concat(), all);
        assert!(parts.iter().all(|part| part.len() <= all.len().div_ceil(shards)));
    }
    assert_eq!(names(&project, "--filter ::two --filter *props*sign*"), ["art/hall.bloss::two", "art/props/sign.gltf"]);
    assert_eq!(names(&project, "--filter sign --shard 2/2"), ["art/props/sign.gltf"]);
    project.write("empty/notes.txt", "");
    for (arguments, status) in [
        ("art --filter sign --filter nothing", 1),
        ("empty", 1),
        ("absent.glb", 1),
        ("art --shard 0/2", 2),
        ("art --shard 3/2", 2),
    ] {
        project.test(arguments, status);
    }
}

#[test]
fn unused_baselines_are_listed_and_pruned_and_nothing_else_is() {
    for (option, hall, sign) in [
        ("", "art/snapshots/hall_bloss", "art/people/snapshots/sign_gltf"),
        ("--snapshots kept", "kept/art/hall_bloss", "kept/art/people/sign_gltf"),
    ] {
        let project = folder_of_models();
        project.test(&format!("art --update {option}"), 0);
        project.write(&format!("{sign}/default/notes.txt"), "");
        project.write(&format!("{hall}/two/mine.png"), "");
        assert!(!project.test(&format!("art --filter one --prune {option}"), 0).contains("pruned"));

        std::fs::remove_file(project.path("art/people/sign.gltf")).unwrap();
        project.write("art/hall.bloss", "[c] { camera: ; } <test two> { capture: 2; compare: picture; }");
        let before = project.files();
        project.test(&format!("art {option}"), 0);
        assert_has(
            &project.test(&format!("art {option}"), 0),
            &["6 unused baselines", &format!("{hall}/two/tick-1.png")],
        );
        assert_eq!(project.files(), before);

        project.test(&format!("art --prune {option}"), 0);
        let gone: Vec<String> =
            before.difference(&project.files()).map(|path| path.replace(hall, "hall").replace(sign, "sign")).collect();
        let expected = "hall/one/origins.ron hall/one/state.ron hall/one/tick-100.png hall/two/state.ron hall/two/tick-1.png \
            sign/default/angled.png sign/default/bundle.ron sign/default/origins.ron";
        assert!(gone.len() == 8 && gone.iter().all(|path| expected.contains(path)), "{gone:?}");
        assert!(!project.test(&format!("art {option}"), 0).contains("unused"));
    }
}

#[test]
fn baselines_that_another_command_uses_are_not_pruned() {
    let project = Project::new();
    project.write(".git/HEAD", "");
    for scene in ["art/a.bloss", "art/.drafts/b.bloss"] {
        project.write(scene, "<test> { compare: state; }");
    }
    project.write("night.bcfg", "<test night> { compare: state; }");
    for arguments in [
        "art --snapshots kept",
        "art --snapshots kept/art/gl",
        "art/.drafts --snapshots kept",
        "art night.bcfg --snapshots kept",
    ] {
        project.test(&format!("{arguments} --update"), 0);
    }
    let before = project.files();
    project.test("art --snapshots kept --prune", 0);
    let mut inside = project.command(crate::project::BLOSS, "test . --snapshots ../kept --prune");
    crate::project::finish(inside.current_dir(project.path("art")), 0);
    assert_eq!(project.files(), before);
}

#[test]
fn two_tests_never_share_a_folder() {
    let project = Project::new();
    project.write("a.bloss", "<test *> { compare: state; } <test Run> { } <test run> { }");
    assert_has(&project.test("a.bloss --update", 1), &["would share snapshots/a_bloss/run with the test a.bloss::Run"]);
}

#[test]
#[cfg(unix)]
fn a_link_in_the_snapshot_folder_is_not_followed() {
    for link in ["snapshots/a_bloss", "snapshots/a_bloss/default/state.ron"] {
        let project = Project::new();
        project.write("a.bloss", "<test> { compare: state; }");
        project.write("elsewhere/keep", "mine");
        std::fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        let target = project.path(if link.ends_with(".ron") { "elsewhere/keep" } else { "elsewhere" });
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
        assert_has(&project.test("a.bloss --update", 1), &["is a link"]);
        assert_eq!(
            (project.text("elsewhere/keep").as_str(), project.path("elsewhere").read_dir().unwrap().count()),
            ("mine", 1)
        );
    }
}
