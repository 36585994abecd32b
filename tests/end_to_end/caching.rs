//! The local cache: what is baked again and why, its limit, shards, and builds at the same time.

use crate::building::{SCENE, project};
use crate::project::{BLOSS, Project, assert_has, finish, text};
use image::{Rgba, RgbaImage};
use std::fs;
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::Duration;

const BUILD: &str = "build scene.bloss -o out.bpak";

/// The end of a build's last line.
pub fn counts(output: &Output) -> String {
    text(&output.stderr).rsplit(": ").next().unwrap().trim().to_owned()
}

fn said(project: &Project, arguments: &str) -> String {
    text(&project.bloss(arguments).stderr)
}

fn entries(project: &Project) -> Vec<PathBuf> {
    let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    within(project.path("cache")).flat_map(within).filter(|path| path.file_name().unwrap().len() == 62).collect()
}

fn cache_bytes(project: &Project) -> u64 {
    entries(project).iter().map(|path| fs::metadata(path).unwrap().len()).sum()
}

/// Each scene has a texture of its own, of 350 kB.
fn tiles(count: u8) -> Project {
    let project = Project::new();
    for index in 0..count {
        project.write_png(&format!("{index}.png"), &RgbaImage::from_pixel(512, 512, Rgba([index, 0, 0, 255])));
        project
            .write(&format!("{index}.bloss"), format!("[tile] {{ shape: box; material: color_map = {index}.png; }}"));
    }
    project
}

#[test]
fn editing_text_rebakes_nothing_and_editing_an_image_rebakes_only_its_uses() {
    let project = project();
    let counts = |scene: &str| counts(&project.build(scene));
    assert_eq!(counts(SCENE), "10 baked, 0 cached");
    let edited = SCENE.replace("(0, 2, 0)", "(4, 2, 0)")
        + "<environment> { intensity: 2; rotation: 40; } [b] { model: art/sign.gltf; material: color = 1; }";
    assert_eq!(counts(&edited), "0 baked, 10 cached");
    project.write_png("art/paint.png", &RgbaImage::new(8, 8));
    assert_eq!(counts(SCENE), "2 baked, 8 cached");
}

#[test]
fn a_file_that_keeps_its_size_and_date_is_still_seen_to_change() {
    let project = Project::new();
    let paint = |red| image::RgbImage::from_pixel(4, 4, [red, 0, 0].into()).save(project.path("paint.bmp")).unwrap();
    paint(0);
    let date = fs::metadata(project.path("paint.bmp")).unwrap().modified().unwrap();
    // Only then is its hash remembered.
    std::thread::sleep(Duration::from_millis(150));
    project.build("[tile] { shape: box; material: color_map = paint.bmp; }");
    paint(255);
    fs::File::options().write(true).open(project.path("paint.bmp")).unwrap().set_modified(date).unwrap();
    std::thread::sleep(Duration::from_millis(150));
    assert_eq!(counts(&project.bloss(BUILD)), if cfg!(unix) { "1 baked, 2 cached" } else { "0 baked, 3 cached" });
}

#[test]
#[cfg(unix)]
fn a_bundle_that_would_not_change_only_gets_a_new_date_unless_something_else_has_touched_it() {
    use std::os::unix::fs::{FileExt, MetadataExt};
    let project = tiles(1);
    let build = || {
        project
            .bloss("build 0.bloss -o out.bpak")
            .status
            .success()
            .then(|| fs::metadata(project.path("out.bpak")).unwrap())
    };
    let (first, expected) = (build().unwrap(), project.read("out.bpak"));
    let second = build().unwrap();
    assert!(second.ino() == first.ino() && second.modified().unwrap() > first.modified().unwrap());
    fs::File::options().write(true).open(project.path("out.bpak")).unwrap().write_all_at(b"oops", 5000).unwrap();
    assert!(build().unwrap().ino() != first.ino() && project.read("out.bpak") == expected);
}

#[test]
fn a_build_says_why_it_bakes() {
    let project = project();
    let explained = |options: &str| said(&project, &format!("{BUILD} --explain {options}"));
    assert_has(&explained(""), &["Baked sky.hdr (environment), because the cache knows of no earlier build"]);
    assert!(!explained("").contains("because"));
    project.write_png("art/paint.png", &RgbaImage::new(8, 8));
    assert_has(&explained(""), &["Baked art/paint.png (texture × 2), because its source changed\nBuilt"]);
    assert_has(
        &explained("--quality draft"),
        &["art/bumps.jpg (texture × 2), because `quality` changed from normal to draft"],
    );
    project.write("bloss.ron", r#"(import: [(files: "*.hdr", max_size: 16)])"#);
    project.write("scene.bloss", format!("{SCENE} [new] {{ shape: sphere; }}"));
    assert_has(
        &explained("--quality draft"),
        &["`max_size` changed from none to 16", "sphere (mesh), because it is new to this build"],
    );
    entries(&project).iter().for_each(|entry| fs::remove_file(entry).unwrap());
    assert_eq!(
        explained("--quality draft").matches("because").count(),
        explained("--no-cache").matches("there is no cache").count()
    );
    entries(&project).iter().for_each(|entry| fs::remove_file(entry).unwrap());
    assert_has(&explained("--quality draft"), &["(collider), because it is no longer in the cache"]);
}

#[test]
fn a_damaged_or_unwritable_cache_costs_only_time() {
    let project = project();
    project.build(SCENE);
    let expected = project.read("out.bpak");
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| *bytes.last_mut().unwrap() ^= 1,
        |bytes| bytes[45] ^= 1,
        |bytes| bytes.truncate(bytes.len() - 1),
        Vec::clear,
    ];
    for damage in damages {
        for path in entries(&project) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        for output in ["mended.bpak", "again.bpak"] {
            let said = said(&project, &format!("build scene.bloss -o {output} --explain"));
            assert_eq!(said.contains("was damaged, so it was baked again"), output == "mended.bpak", "{said}");
            assert!(project.read(output) == expected);
            fs::remove_file(project.path(output)).unwrap();
        }
    }
    assert_has(&said(&project, &format!("{BUILD} --cache-dir sky.hdr")), &["cannot write the cache"]);
    assert!(project.read("out.bpak") == expected);
}

#[test]
fn past_its_limit_the_cache_drops_what_was_used_longest_ago() {
    let project = tiles(4);
    let build = |index: u8| counts(&project.bloss(&format!("build {index}.bloss -o out.bpak --cache-limit 1.3MB")));
    for index in [0, 1, 2, 0, 3] {
        build(index);
        assert!((300_000..=1_300_000).contains(&cache_bytes(&project)));
    }
    assert_eq!(
        [0, 2, 3, 1].map(build),
        ["0 baked, 3 cached", "0 baked, 3 cached", "0 baked, 3 cached", "1 baked, 2 cached"]
    );

    // A limit that the build itself is over still gives the bundle.
    let expected = project.read("out.bpak");
    finish(project.command(BLOSS, "build 1.bloss -o tight.bpak").env("BLOSS_CACHE_LIMIT", "0"), 0);
    assert!(project.read("tight.bpak") == expected && cache_bytes(&project) == 0);
    let refused = finish(project.command(BLOSS, "build 1.bloss -o out.bpak").env("BLOSS_CACHE_LIMIT", "10"), 2);
    assert_has(&text(&refused.stderr), &["BLOSS_CACHE_LIMIT is `10`", "10GiB"]);
}

#[test]
fn cleaning_removes_only_what_bloss_has_put_there() {
    let project = tiles(2);
    assert_has(&said(&project, "cache clean"), &["Removed 0 B in 0 files"]);
    let own = ["cache/notes.txt", "cache/ab/notes.txt", "cache/builds/game.bpak", "cache/art/00"];
    own.iter().for_each(|name| project.write(name, "mine"));
    [0, 1].iter().for_each(|index| _ = project.bloss(&format!("build {index}.bloss -o out.bpak")));
    assert_has(&text(&project.bloss("cache").stdout), &["cache\n", "KiB in 6 files", "limit: 10.00 GiB"]);
    project.bloss("cache clean --keep 500kB");
    assert_eq!(counts(&project.bloss("build 1.bloss -o out.bpak")), "0 baked, 3 cached");
    assert_eq!(entries(&project).len(), 3);
    project.bloss("cache clean --cache-dir cache");
    assert_has(&text(&project.bloss("cache").stdout), &["size: 0 B in 0 files"]);
    assert!(entries(&project).is_empty() && own.iter().all(|name| project.text(name) == "mine"));
}

#[test]
fn builds_and_cleans_at_the_same_time_all_give_the_right_bundle() {
    let project = tiles(6);
    let inputs = "0.bloss 1.bloss 2.bloss 3.bloss 4.bloss 5.bloss";
    project.bloss(&format!("build {inputs} --no-cache -o out.bpak"));
    for round in 0..3 {
        let builds = ["", "--cache-limit 1MB", "", "--cache-limit 0"].iter().zip(0..);
        let mut running = Vec::from_iter(builds.map(|(limit, index)| {
            let command = &mut project.command(BLOSS, &format!("build {inputs} {limit} -o {round}-{index}.bpak"));
            command.stderr(Stdio::piped()).spawn().unwrap()
        }));
        while running.iter_mut().any(|build| build.try_wait().unwrap().is_none()) {
            project.bloss("cache clean");
        }
        for (build, index) in running.into_iter().zip(0..) {
            let said = text(&build.wait_with_output().unwrap().stderr);
            assert!(
                !said.contains("cache entry")
                    && project.read(&format!("{round}-{index}.bpak")) == project.read("out.bpak"),
                "{said}"
            );
        }
    }
}

#[test]
fn shards_bake_each_asset_once_between_them() {
    let project = project();
    let shards = [1, 2, 3].map(|shard| counts(&project.bloss(&format!("build scene.bloss --shard {shard}/3"))));
    assert_eq!(shards, ["4 baked, 0 cached", "3 baked, 0 cached", "3 baked, 0 cached"]);
    assert_has(&said(&project, &format!("{BUILD} --shard 1/1")), &["out.bpak is not written", "0 baked, 10 cached"]);
    assert!(!project.path("out.bpak").exists());
    assert_eq!(counts(&project.bloss(BUILD)), "0 baked, 10 cached");
    project.write("scene.bloss", "[a] { model: gone.glb; }");
    project.expect_status(BLOSS, "build scene.bloss --shard 2/2", 1);
}

/// Either the textures or the meshes alone are more than the build may have.
#[test]
#[cfg(target_os = "linux")]
fn a_build_holds_only_the_assets_that_it_is_working_on() {
    const MOST_MEBIBYTES: u64 = 170;
    let (project, mut scene) = (Project::new(), String::new());
    for index in 0..32 {
        let image = image::RgbImage::from_pixel(1024, 1024, [index, 0, 0].into());
        image.save(project.path(format!("{index}.bmp"))).unwrap();
        let points: Vec<u8> = (0..1_500_000).flat_map(|at| (at as f32 + f32::from(index)).to_le_bytes()).collect();
        let model = serde_json::json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 500_000, "type": "VEC3"},
                {"bufferView": 0, "componentType": 5121, "count": 48, "type": "SCALAR"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": points.len()}],
            "buffers": [{"uri": format!("{index}.bin"), "byteLength": points.len()}],
        });
        project.write(&format!("{index}.bin"), points);
        project.write(&format!("{index}.gltf"), model.to_string());
        scene +=
            &format!("[tile] {{ shape: box; material: color_map = {index}.bmp; }} [cloud] {{ model: {index}.gltf; }}");
    }
    project.write("scene.bloss", scene);
    project.write("bloss.ron", r#"(import: [(files: "*.bmp", format: uncompressed)])"#);
    for (options, output) in [("--no-cache", "a.bpak"), ("", "b.bpak")] {
        let mut timed = project.command("time", "-f %M");
        let built = finish(
            timed.arg(BLOSS).args(format!("build scene.bloss -j 1 -o {output} {options}").split_whitespace()),
            0,
        );
        let peak: u64 = text(&built.stderr).lines().last().unwrap().parse().unwrap();
        assert!(
            peak < MOST_MEBIBYTES << 10 && fs::metadata(project.path(output)).unwrap().len() > MOST_MEBIBYTES << 20,
            "{peak} KiB"
        );
    }
    assert!(project.read("a.bpak") == project.read("b.bpak"));
}
