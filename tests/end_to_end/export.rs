//! `bloss export`, and the programs that it writes.

use crate::project::{BLOSS, PLAYER, Project, assert_has, finish, text};
use std::env::consts::EXE_SUFFIX;
use std::fs;

const MARK: &str = concat!("bloss-player mark: 1 ", env!("CARGO_PKG_VERSION"), "\0");
const OUTPUTS: &str = "--headless --ticks 40 --size 64x64 --dump-state s.json --screenshot s.png";

fn built() -> Project {
    let project = Project::with_assets(&["crate.glb"]);
    project.build("[c] { transform: (0, 0, 4); camera: look_at = (0, 0, 0); } [a] { model: crate.glb; collider: box; physics_object: ; }");
    project
}

#[track_caller]
fn export(project: &Project, arguments: &str, status: i32) -> String {
    text(&project.expect_status(BLOSS, &format!("export {arguments}"), status).stderr)
}

fn program(project: &Project, name: &str) -> String {
    project.path(name).to_str().unwrap().to_owned()
}

#[test]
fn a_game_is_the_player_and_the_bundle_and_plays_alone_in_any_folder() {
    let (project, elsewhere) = (built(), Project::new());
    export(&project, "scene.bloss -o out/game.exe", 0);
    let (game, player, bundle) = (project.read("out/game.exe"), fs::read(PLAYER).unwrap(), project.read("out.bpak"));
    let start = player.len().next_multiple_of(64);
    assert!(game.starts_with(&player) && game[start..].starts_with(&bundle));
    let trailer = [&(player.len() as u64).to_le_bytes()[..], &(bundle.len() as u64).to_le_bytes(), b"BLOSSEXE"];
    assert_eq!(game[(start + bundle.len()).next_multiple_of(64)..], trailer.concat());

    project.play(OUTPUTS.strip_prefix("--headless").unwrap());
    let expected = ["s.json", "s.png"].map(|name| project.read(name));
    fs::create_dir(elsewhere.path("my games")).unwrap();
    let moved = program(&elsewhere, "my games/é.exe");
    fs::rename(project.path("out/game.exe"), &moved).unwrap();
    drop(project);
    finish(elsewhere.command(&moved, OUTPUTS).env("PATH", ""), 0);
    assert!(["s.json", "s.png"].map(|name| elsewhere.read(name)) == expected);
    let help = text(&elsewhere.expect_status(&moved, "--help", 0).stdout);
    assert!(help.contains("é.exe [OPTIONS]") && !help.contains("BUNDLE"), "{help}");
}

#[test]
fn scenes_a_bundle_and_an_earlier_game_as_the_player_all_give_the_same_bytes() {
    let project = built();
    project.write("bloss.ron", r#"(stages: ["scene.bloss"], output: "build/fall.bpak")"#);
    project.write("other.bloss", "[c] { camera: ; }");
    export(&project, "other.bloss -o earlier.exe", 0);
    for arguments in ["", "out.bpak", "--no-cache -j 1 --player earlier.exe -o earlier.exe", "earlier.exe -o again.exe"]
    {
        export(&project, arguments, 0);
    }
    let first = project.read(&format!("build/fall{EXE_SUFFIX}"));
    assert!(project.read(&format!("out{EXE_SUFFIX}")) == first && project.read("again.exe") == first);
    project.bloss("diff out.bpak again.exe");
    project.expect_status(PLAYER, "again.exe --headless", 0);
}

#[test]
fn the_player_of_another_platform_or_version_is_taken_as_it_is() {
    let project = built();
    project.write("windows", format!("MZ {MARK}"));
    assert!(!export(&project, "out.bpak --player windows", 0).contains("warning"));
    assert!(project.read("out.exe").starts_with(&project.read("windows")));
    project.bloss("diff out.bpak out.exe");
    assert_has(&export(&project, "out.bpak --player windows -o game", 0), &["until its name ends in .exe"]);
    project.write("later", "\x7fELF bloss-player mark: 2 9.0.1\0");
    assert_has(&export(&project, "out.bpak --player later -o game", 0), &["warning", "9.0.1"]);
}

#[test]
fn a_mistake_is_named_and_leaves_every_file_as_it_was() {
    let project = built();
    project.write("player", MARK);
    project.write("earlier", "bloss-player mark: 0 0.0.1\0");
    project.write("later", "bloss-player mark: 1 9.0.1\0");
    project.write("broken.bloss", "[a] { shap: box; }");
    project.write("game", "kept");
    fs::copy(BLOSS, project.path("compiler")).unwrap();
    let before = (project.files(), project.read("out.bpak"), project.read("crate.glb"));
    for (arguments, status, cause) in [
        ("scene.bloss", 2, "-o GAME"),
        ("out.bpak scene.bloss -o game", 2, "one bundle"),
        ("out.bpak --quality best -o game", 2, "`--quality` cannot change"),
        ("broken.bloss -o game", 1, "did you mean `shape`"),
        ("absent.bpak -o game", 1, "cannot open absent.bpak"),
        ("out.bpak -o game --player absent", 1, "absent: it cannot be read"),
        ("out.bpak -o game --player .", 1, "not a file"),
        ("out.bpak -o game --player crate.glb", 1, "not a player"),
        ("out.bpak -o game --player compiler", 1, "not a player"),
        ("out.bpak -o game --player earlier", 1, "version 0, but this bloss writes version 1"),
        ("out.bpak -o game --player later --deny-warnings", 1, "game is not written"),
        ("yrad", 1, "yrad"),
        ("out.bpak -o out.bpak", 1, "is an input"),
        ("scene.bloss -o ./crate.glb", 1, "is an input"),
        ("out.bpak -o player --player player", 1, "is an input"),
        ("out.bpak -o cache", 1, "cannot write cache"),
    ] {
        assert_has(&export(&project, arguments, status), &[cause]);
    }
    assert!((project.files(), project.read("out.bpak"), project.read("crate.glb")) == before);
    assert_eq!([project.text("game"), project.text("player")], ["kept", MARK]);
}

#[cfg(unix)]
#[test]
fn the_player_is_found_on_the_path_and_a_damaged_game_says_so() {
    let project = built();
    // Another program makes the copies, since one that a thread of this one has had open can stay busy.
    let shell = |script: &str| finish(project.command("sh", "-c").args([script, BLOSS]), 0);
    shell(r#"cp "$0" bloss"#);
    let mut alone = project.command(&program(&project, "bloss"), "export out.bpak -o game");
    assert_has(&text(&finish(alone.env("PATH", ""), 1).stderr), &["no `bloss-player`", "--player"]);
    finish(alone.env("PATH", std::path::Path::new(PLAYER).parent().unwrap()), 0);

    let inside = project.read("game").len() - 2000;
    shell(&format!("head -c {inside} game > cut && chmod +x cut"));
    shell(&format!("printf damage | dd of=game bs=1 seek={inside} conv=notrunc"));
    let said = |name, status| text(&project.expect_status(&program(&project, name), "--headless", status).stderr);
    assert_has(&said("game", 1), &["game: it is damaged", "copy it again"]);
    assert_has(&said("cut", 2), &["cut short or stripped"]);
}
