//! Sources, bundles, replays, saves and snapshots of earlier releases. The files in stored/ are never rewritten.

use crate::project::{BLOSS, PLAYER, Project, assert_has, files_under, mean_difference, position, text};
use bloss_bundle::container::FORMAT_VERSION;
use image::RgbaImage;
use serde_json::json;
use std::fs;
use std::path::Path;

/// That of the bundles beside the folders.
const SCENE: &str = "
<render> { tone_map: aces; exposure: 0.8; }
<environment> { map: sky.hdr; rotation: 30; }
<shadows> { cascades: 2; resolution: 512; distance: 20; }
<physics> { gravity: (0, -5, 0); timestep: 0.02; }
[camera] { transform: (0, 2, 5); camera: look_at = (0, 0.5, 0), fov = 50; camera_controller: speed = 2; }
[sun] { dir_light: direction = (1, -1, -0.5), color = 2; }
[lamp] { transform: (1, 1, 2); point_light: color = (3, 0, 0); }
[floor] { shape: plane, (4, 4); collider: mesh; }
[sign] { model: sign.gltf; transform: (-1, 1, -1), (0, 20, 0); }
[block]
{
    shape: box, half_extents = 0.4;
    material: color = (0.9, 0.7, 0.2), metallic = 1, roughness = 0.4;
    transform: (1, 2, 0);
    physics_object: mass = 3;
    collider: convex;
}";

#[test]
fn a_bundle_of_each_format_version_plays_like_its_scene_built_today() {
    let project = Project::new();
    project.write_hdr("sky.hdr", |way| if way.y > 0.0 { [0.25, 0.5, 1.0] } else { [0.125; 3] });
    project.write_png("sign.png", &RgbaImage::from_fn(8, 8, |x, y| [x as u8 * 32, y as u8 * 32, 0, 255].into()));
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}});
    project.write_quad("sign.gltf", material, &["sign.png"]);
    project.write("scene.bloss", SCENE);
    project.bloss("build scene.bloss --quality draft -o out.bpak");

    let stored = |version: u32| {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/end_to_end/stored/format-{version}.bpak"))
    };
    if std::env::var_os("BLOSS_STORE_BUNDLE").is_some() && !stored(FORMAT_VERSION).exists() {
        bloss_bundle::write_atomically(&stored(FORMAT_VERSION), &project.read("out.bpak")).unwrap();
    }
    let play = || {
        project.play("--ticks 100 --size 96x96 --screenshot picture.png");
        project.image("picture.png")
    };
    let today = play();
    for version in 1..=FORMAT_VERSION {
        project.write("out.bpak", fs::read(stored(version)).expect("BLOSS_STORE_BUNDLE=1 stores a new version"));
        assert!(mean_difference(&play(), &today) < 0.5, "version {version} looks different");
        let height = |ticks| position(&project.state(ticks), "block").y;
        assert!((height(25) - (2.0 - 5.0 * 0.5 * 0.5 / 2.0)).abs() < 0.02 && (height(100) - 0.4).abs() < 0.02);
    }
}

/// Holds `project/`, with its replay and snapshots, and the `game.bpak` and `game.bsav` that were made from it.
pub fn copy_of_stored(version: u32) -> Project {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/end_to_end/stored/format-{version}"));
    let copy = Project::new();
    files_under(&stored, None).iter().for_each(|name| copy.write(name, fs::read(stored.join(name)).unwrap()));
    copy
}

#[test]
fn a_stored_replay_and_save_give_their_hashes_in_the_stored_bundle_and_in_one_built_today() {
    for project in (1..=FORMAT_VERSION).map(copy_of_stored) {
        // The stored bundle is a draft.
        project.bloss("build project --quality normal --deny-warnings -o today.bpak");
        let mut endings = Vec::new();
        for (bundle, start) in ["game", "today"].iter().flat_map(|name| [(name, ""), (name, "--load game.bsav")]) {
            // The player fails a run that strays from the replay's hashes.
            let arguments = format!("{bundle}.bpak --headless --replay project/walk.ron {start} --dump-state end.json");
            project.expect_status(PLAYER, &arguments, 0);
            endings.push(project.json("end.json"));
        }
        let last_hash = &endings[0]["hash"].as_str().unwrap()[..8];
        assert!(endings[0]["tick"] == 150 && project.text("project/walk.ron").contains(last_hash));
        assert!(endings.iter().all(|ending| *ending == endings[0]));
    }
}

#[test]
fn each_stored_stage_looks_and_sounds_like_its_scene_built_today() {
    for project in (1..=FORMAT_VERSION).map(copy_of_stored) {
        project.bloss("build project -o today.bpak");
        for stage in ["game", "looks", "land"] {
            let [stored, today] = ["game", "today"].map(|bundle| {
                let outputs = "--size 96x64 --screenshot picture.png --audio-out sound.wav";
                project.expect_status(
                    PLAYER,
                    &format!("{bundle}.bpak --headless --stage {stage} --ticks 40 {outputs}"),
                    0,
                );
                (project.image("picture.png"), project.read("sound.wav"))
            });
            assert!(mean_difference(&stored.0, &today.0) < 1.0 && stored.1 == today.1, "{stage}");
        }
    }
}

#[test]
fn stored_snapshots_pass_and_are_left_as_they_are() {
    for project in (1..=FORMAT_VERSION).map(copy_of_stored) {
        let config = project.config_for_this_system().unwrap_or_default();
        let before = project.files();
        assert_has(&project.test(&format!("{config} project --deny-warnings"), 0), &["3 passed"]);
        assert_eq!(project.files(), before);

        project.replace("project/game.bloss", "speed = 2", "speed = 3");
        assert_has(
            &project.test("project --filter game", 1),
            &["character.speed: 2 → 3", "the first tick that differs"],
        );
    }
}

#[test]
fn each_kind_of_file_from_a_newer_version_is_refused_with_both_numbers() {
    let project = copy_of_stored(1);
    let play = "game.bpak --headless --replay project/walk.ron --load game.bsav";
    let test = "test project --filter game --update";
    for (name, program, arguments) in [
        ("game.bpak", PLAYER, play),
        ("game.bpak", BLOSS, "inspect game.bpak"),
        ("game.bsav", PLAYER, play),
        ("project/walk.ron", PLAYER, play),
        ("project/snapshots/game_bloss/default/bundle.ron", BLOSS, test),
        ("project/snapshots/game_bloss/default/state.ron", BLOSS, test),
        ("project/snapshots/game_bloss/default/origins.ron", BLOSS, test),
    ] {
        let whole = project.read(name);
        if name.ends_with(".ron") {
            project.replace(name, "version: 1", "version: 77");
        } else {
            project.write(name, [&whole[..8], &[77], &whole[9..]].concat());
        }
        let (newer, output) = (project.read(name), project.expect_status(program, arguments, 1));
        let file = name.rsplit('/').next().unwrap();
        assert_has(&text(&[output.stdout, output.stderr].concat()), &[file, "version 77", "version 1"]);
        assert!(project.read(name) == newer, "{name} was written over");
        project.write(name, whole);
    }
}
