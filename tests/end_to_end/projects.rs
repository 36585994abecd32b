//! `bloss.ron`, `bloss new`, depfiles and completions.

use crate::project::{BLOSS, Project, assert_has, finish, text};
use serde_json::{Value, json};
use std::process::Output;

#[track_caller]
fn within(project: &Project, folder: &str, arguments: &str, status: i32) -> Output {
    finish(project.command(BLOSS, arguments).current_dir(project.path(folder)), status)
}

#[test]
fn a_new_project_takes_every_command_with_no_arguments_from_any_of_its_folders() {
    let project = Project::new();
    project.bloss("new my-game");
    let run = |arguments: &str, status| within(&project, "my-game/scenes", arguments, status);
    assert_has(&text(&run("inspect", 1).stderr), &["run `bloss build` first"]);
    for arguments in ["check --deny-warnings", "fmt --check", "build", "inspect", "extract", "diff", "run --headless"] {
        run(arguments, 0);
    }
    assert_has(&text(&run("test", 0).stdout), &["crates land", "1 passed"]);
    let built = project.read("my-game/build/my-game.bpak");
    project.bloss("build my-game -o folder.bpak");
    project.bloss("build my-game/scenes/main.bloss -o file.bpak");
    assert!(project.read("folder.bpak") == built && project.read("file.bpak") == built);

    project.replace("my-game/scenes/props.bloss", "mass = 10", "mass = 11");
    assert_has(&text(&run("diff", 1).stdout), &["physics_object.mass: 10 → 11"]);
    project.replace("my-game/scenes/props.bloss", "collider: box;", "collider: box, hits_mask = 0;");
    run("test", 1);
}

#[test]
fn new_changes_no_file_that_is_there() {
    let project = Project::new();
    project.write("a/.gitignore", "mine");
    project.write("b/scenes/props.bloss", "mine");
    project.bloss("new a");
    assert_has(&text(&project.expect_status(BLOSS, "new b", 1).stderr), &["props.bloss is there already"]);
    assert!(project.text("a/.gitignore") == "mine" && !project.path("b/bloss.ron").exists());
    for command in ["check", "build", "run", "test", "fmt", "inspect", "diff", "extract"] {
        assert_has(&text(&project.expect_status(BLOSS, command, 2).stderr), &["no bloss.ron here or above"]);
    }
}

fn two_stages() -> Project {
    let project = Project::new();
    project.write(
        "bloss.ron",
        r#"(stages: ["menu.bloss", "levels/cave.bloss", "levels/dark.bcfg"], configs: ["all.bcfg"], output: "out.bpak",
            profiles: {"bright": (configs: ["bright.bcfg"], output: "bright.bpak"), "strict": (quality: best, deny_warnings: true)})"#,
    );
    project.write("all.bcfg", "<render> { exposure: 2; } <environment> { sky: daylight; }");
    project.write("menu.bloss", "[camera] { camera: ; }");
    project.write("levels/cave.bloss", "<render> { exposure: 3; } [camera] { camera: ; }");
    project.write("levels/dark.bcfg", "<render> { exposure: 4; }");
    project.write("bright.bcfg", "<render> { exposure: 5; }");
    project
}

#[test]
fn configs_apply_from_the_project_through_the_stage_to_the_profile() {
    let project = two_stages();
    let exposures = |build: &str, inspect: &str| -> Value {
        project.bloss(build);
        let shown: Value = serde_json::from_slice(&project.bloss(inspect).stdout).unwrap();
        let stages = shown["stages"].as_array().unwrap().iter();
        stages.map(|stage| json!([stage["name"], stage["configs"]["render"]["exposure"].as_f64()])).collect()
    };
    assert_eq!(exposures("build", "inspect --json"), json!([["menu", 2.0], ["cave", 4.0]]));
    assert_eq!(
        exposures("build --profile bright", "inspect bright.bpak --json"),
        json!([["menu", 5.0], ["cave", 5.0]])
    );
    assert_eq!(exposures("build levels/cave.bloss -o one.bpak", "inspect one.bpak --json"), json!([["cave", 4.0]]));

    let normal = project.read("out.bpak");
    project.bloss("build --profile strict --quality normal");
    assert!(project.read("out.bpak") == normal);
    project.bloss("build --quality best -o best.bpak");
    project.bloss("build --profile strict");
    assert!(project.read("out.bpak") == project.read("best.bpak") && project.read("out.bpak") != normal);
    project.write("menu.bloss", "[camera] { camera: ; camera: ; }");
    project.bloss("check");
    project.expect_status(BLOSS, "check --profile strict", 1);
}

#[test]
fn a_mistake_in_the_project_file_is_shown_in_it() {
    for (old, new, said) in [
        ("menu.bloss", "mneu.bloss", "menu.bloss"),
        ("configs: [\"all", "config: [\"all", "did you mean `configs`?"),
        ("output: \"out.bpak\"", "default_profile: \"brihgt\"", "did you mean `bright`?"),
        ("out.bpak", "menu.bloss", "is not the name of a bundle"),
        ("\"menu.bloss\"", "\"all.bcfg\"", "follows no stage"),
    ] {
        let project = two_stages();
        project.replace("bloss.ron", old, new);
        assert_has(&text(&project.expect_status(BLOSS, "build", 1).stderr), &["bloss.ron:1:", said]);
    }
}

#[test]
fn a_path_with_a_variable_is_found_from_either_file() {
    let project = Project::new();
    project.write_quad("kit/models/sign.gltf", json!({}), &[]);
    project.write("kit/all.bloss", "let $folder = models; prefab p { let $file = none; model: $file; }");
    let scene = "include kit/all.bloss; [a] { model: $folder/sign.gltf; } [b : p] { let $file = models/sign.gltf; }";
    project.check(scene, 0);
}

#[test]
fn a_file_that_is_included_is_tested_only_as_part_of_its_scene() {
    let project = Project::new();
    project.write(
        "all/scene.bloss",
        "let $height = 2; include part.bloss; <test up> { expect: a.position.y, equals = 2; }",
    );
    project.write("all/part.bloss", "[a] { transform: (0, $height, 0); }");
    assert_eq!(project.test("all --list", 0).trim(), "all/scene.bloss::up");
}

#[cfg(target_os = "linux")]
#[test]
fn make_and_ninja_build_again_exactly_when_an_input_changes() {
    let command = format!("{BLOSS} build -o out.bpak --depfile out.d");
    for (tool, file, rules) in [
        ("make", "Makefile", format!("out.bpak:\n\t{command}\n-include out.d\n")),
        (
            "ninja",
            "build.ninja",
            format!("rule bloss\n  command = {command}\n  depfile = out.d\nbuild out.bpak: bloss\n"),
        ),
    ] {
        let project = Project::new();
        project.write(file, rules);
        project.write("bloss.ron", "(stages: [\"main.bloss\"])");
        project.write("main.bloss", "include ~my $props #1.bloss~; [a : sign] {}");
        project.write("my $props #1.bloss", "prefab sign { model: art/sign.gltf; }");
        project.write_quad("art/sign.gltf", json!({"emissiveTexture": {"index": 0}}), &["é.png"]);
        project.write_png("art/é.png", &image::RgbaImage::new(4, 4));
        project.write("unrelated.bloss", "");
        let builds = || {
            let output = project.expect_status(tool, "", 0);
            text(&[output.stdout, output.stderr].concat()).contains("Built")
        };
        assert!(builds() && !builds(), "{tool}");
        for input in ["bloss.ron", "main.bloss", "my $props #1.bloss", "art/quad.bin", "art/é.png", "unrelated.bloss"]
        {
            // Longer than a step of the file system's clock.
            std::thread::sleep(std::time::Duration::from_millis(20));
            project.write(input, project.read(input));
            assert_eq!((builds(), builds()), (input != "unrelated.bloss", false), "{tool}: {input}");
        }
        std::fs::remove_dir_all(project.path("art")).unwrap();
        project.write("my $props #1.bloss", "prefab sign { shape: box; }");
        assert!(builds() && !builds(), "{tool}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_their_values() {
    let project = Project::new();
    project.write("bloss.bash", project.bloss("completions bash").stdout);
    let complete = |words: &str| {
        let script = "source bloss.bash; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _bloss bloss \"${@: -1}\" \"${@: -2:1}\"; echo ${COMPREPLY[@]}";
        text(&finish(project.command("bash", "-c").args([script, "bash"]).args(words.split(' ')), 0).stdout)
    };
    assert_eq!(
        ["bloss fm", "bloss build --dep", "bloss run --quality d"].map(complete),
        ["fmt\n", "--depfile\n", "draft\n"]
    );
}
