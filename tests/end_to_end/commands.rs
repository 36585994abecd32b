//! Exit statuses, messages and paths.

use crate::project::{BLOSS, PLAYER, Project, finish, text};
use serde_json::{Value, json};

fn diagnostics(project: &Project, arguments: &str, status: i32) -> Vec<Value> {
    let output = project.expect_status(BLOSS, &format!("check {arguments} --message-format json"), status);
    text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn one_run_reports_mistakes_of_syntax_meaning_and_assets() {
    let project = Project::new();
    project.write("Models/lamp.glb", "glTF, but cut short");
    project.write("stub.png", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    project.write_quad("lfs.gltf", json!({"normalTexture": {"index": 0}}), &["stub.png"]);
    project.write(
        "wrong.bloss",
        "[é] { camera: fov = (1, 2; colider: box; }
[b] { model: models/lamp.glb; }
[c] { model: Models/lamp.glb; }
[d] { model: lfs.gltf; }
[e] { shape: plane; collider: convex; }
<environment> { map: wrong.bloss; }",
    );
    insta::assert_snapshot!(text(&project.expect_status(BLOSS, "check wrong.bloss", 1).stderr));

    let found = diagnostics(&project, "wrong.bloss", 1);
    assert_eq!(found.iter().map(|each| each["line"].as_u64().unwrap()).collect::<Vec<_>>(), [1, 1, 2, 3, 4, 5, 6]);
    let expected = json!({
        "severity": "error", "code": "E0200", "message": "unknown component `colider`",
        "file": "wrong.bloss", "line": 1, "column": 28, "help": "did you mean `collider`?",
    });
    assert_eq!(found[1], expected);
    assert_eq!(diagnostics(&project, "wrong.bloss --syntax-only", 1), found[..2]);
}

#[test]
fn exit_statuses_tell_bad_input_from_bad_usage() {
    let project = Project::new();
    project.write("warns.bloss", "[a] { shape: box; }");
    project.write("lone.bcfg", "<render> { exposure: 2; }");
    project.write("later.bloss", "[a] { model: later.glb; }");
    let cases = [
        ("check warns.bloss", 0),
        ("check warns.bloss --deny-warnings", 1),
        ("check lone.bcfg --deny-warnings", 0),
        ("check later.bloss --syntax-only", 0),
        ("build later.bloss -o out.bpak", 1),
        ("build lone.bcfg -o out.bpak", 1),
        ("build absent.bloss -o out.bpak", 1),
        ("build warns.bloss warns.bloss -o out.bpak", 1),
        ("build warns.bloss -o warns.bloss", 1),
        ("build warns.bloss", 2),
        ("build warns.bloss -o out.bpak -j 0", 2),
        ("run warns.bloss --headless --size 0x4", 2),
        ("inspect warns.bloss", 1),
    ];
    for (arguments, status) in cases {
        project.expect_status(BLOSS, arguments, status);
    }
    assert!(!project.path("out.bpak").exists());
    assert_eq!(project.read("warns.bloss"), b"[a] { shape: box; }");
}

#[test]
fn paths_start_from_the_scene_and_then_from_the_project_root() {
    let project = Project::new();
    project.write_quad("game/art/sign.gltf", json!({}), &[]);
    project.write("game/levels/one.bloss", r"[a] { camera: ; model: art\sign.gltf; } [b] { model: ../art/sign.gltf; }");
    assert_eq!(diagnostics(&project, "game/levels/one.bloss", 1).len(), 1);
    assert_eq!(diagnostics(&project, "game/levels/one.bloss --root game", 0).len(), 0);
    project.write("game/bloss.ron", "()");
    assert_eq!(diagnostics(&project, "game/levels/one.bloss", 0).len(), 0);
}

#[test]
fn a_model_in_another_format_is_named_with_a_way_to_convert_it() {
    let project = Project::new();
    project.write_png("picture.glb", &image::RgbaImage::new(1, 1));
    let files = [
        ("a.blend", "BLENDER-v402", "Export > glTF"),
        ("a.DAE", "<?xml", "assimp"),
        ("a.fbx", "PK\u{3}\u{4}", "unpack it"),
        ("a.mb", "FOR8", "as FBX"),
    ];
    files.iter().for_each(|(name, contents, _)| project.write(name, contents));
    for (name, _, cure) in files.into_iter().chain([("picture.glb", "", "color_map")]) {
        let found = diagnostics(&project, name, 1).remove(0);
        assert!(found["code"] == "E0302" && found["help"].as_str().unwrap().contains(cure), "{found}");
    }
}

#[test]
fn a_file_is_found_however_its_accents_are_stored() {
    let project = Project::new();
    project.write_png("mode\u{300}les/che\u{302}ne.png", &image::RgbaImage::new(4, 4));
    project.write_quad("mode\u{300}les/q.gltf", json!({"normalTexture": {"index": 0}}), &["chêne.png"]);
    assert!(!project.check(r"[c] { camera: fov = 9; } [a] { model: modèles\q.gltf; }", 0).contains("warning"));
}

#[test]
fn each_scene_is_a_stage_and_the_first_starts() {
    let project = Project::new();
    project.write("menu.bloss", "[title] { }");
    project.write("level.bloss", "[hero] { } [hero] { }");
    project.bloss("build menu.bloss level.bloss -o out.bpak");
    assert_eq!(project.state(0)["stage"], "menu");
    project.play("--stage level --dump-state state.ron");
    assert_eq!(text(&project.read("state.ron")).matches("name: \"hero\"").count(), 2);
    assert!(text(&project.expect_status(PLAYER, "out.bpak --headless --stage boss", 1).stderr).contains("menu, level"));
}

#[test]
fn a_damaged_bundle_says_what_to_do() {
    let project = Project::built("");
    let mut bytes = project.read("out.bpak");
    project.write("short.bpak", &bytes[..1000]);
    bytes[1000] ^= 1;
    project.write("flipped.bpak", bytes);
    for (file, cause) in [
        ("short.bpak", "1000 bytes"),
        ("flipped.bpak", "checksum"),
        ("scene.bloss", "not a bloss bundle"),
        ("absent.bpak", "cannot be read"),
    ] {
        let message = text(&project.expect_status(PLAYER, &format!("{file} --headless"), 1).stderr);
        assert!([file, cause, "`bloss build`"].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_and_no_driver_say_what_to_do() {
    let project = Project::built("[a] { shape: box; }");
    assert!(text(&project.expect_status(PLAYER, "out.bpak", 1).stderr).contains("--headless"));

    let play = |arguments: &str, status| {
        finish(
            crate::project::without_driver(&mut project.command(PLAYER, &format!("out.bpak --headless {arguments}"))),
            status,
        )
    };
    assert!(text(&play("--screenshot a.png --save a.bsav", 1).stderr).contains("mesa-vulkan-drivers"));
    assert!(project.path("a.bsav").exists());
    assert!(text(&play("--ticks 5 --dump-state a.json --stats", 0).stdout).contains("adapter: none"));
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let project = Project::built("[c] { camera: ; }");
    for (program, arguments, status) in [
        (PLAYER, "out.bpak --headless --trace tick,absent", 0),
        (PLAYER, "absent.bpak --headless", 1),
        (BLOSS, "inspect out.bpak", 0),
        (BLOSS, "fmt -", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.command(program, arguments);
        command.stdin(std::fs::File::open(project.path("scene.bloss")).unwrap());
        finish(command.stdout(closed.try_clone().unwrap()).stderr(closed), status);
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_fails_the_run_and_leaves_no_file_cut_short() {
    let project = Project::built("[c] { camera: ; }");
    let cases = [("--trace tick > traced", "cannot write the output"), ("--timings t.json", "cannot write t.json")];
    for (arguments, cause) in cases {
        let script = format!(r#"trap '' XFSZ; ulimit -f 1; "$0" out.bpak --headless --ticks 200 {arguments}"#);
        let said = text(&finish(project.command("sh", "-c").args([&script, PLAYER]), 1).stderr);
        assert!(said.contains(cause) && !said.contains("panicked"), "{said}");
    }
    assert!(!project.path("t.json").exists());
}

/// Windows keeps these names in a file of their own.
#[test]
#[cfg(unix)]
fn the_player_binary_holds_no_parser_or_importer() {
    let [compiler, player] =
        [BLOSS, PLAYER].map(|binary| String::from_utf8_lossy(&std::fs::read(binary).unwrap()).into_owned());
    for name in [
        "bloss_grammar",
        "bloss_scene",
        "bloss_bake",
        "pest-",
        "gltf_json",
        "meshopt_",
        "zune_jpeg",
        "texpresso",
        "basist",
        "draco-core",
        "basisu-",
        "ufbx",
    ] {
        assert!(compiler.contains(name), "`{name}` no longer shows in a binary that uses it");
        assert!(!player.contains(name), "the player links `{name}`");
    }
}
