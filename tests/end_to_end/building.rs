//! Reproducible bytes, and what a bundle holds.

use crate::project::{BLOSS, Project, finish, text};
use image::{Rgba, RgbaImage};
use serde_json::json;

pub const SCENE: &str = "<environment> { map: sky.hdr; }
    [camera] { transform: (0, 1, 5); camera: look_at = (0, 0, 0), far = 40; }
    [sun] { dir_light: direction = (1, -2, -1); }
    [sign] { model: art/sign.gltf; collider: mesh; }
    [ball] { shape: capsule, 0.3, 0.2; transform: (0, 2, 0); physics_object: mass = 2; collider: convex; }";

/// A scene that needs every kind of bake step.
pub fn project() -> Project {
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(6);
    let noise = RgbaImage::from_fn(64, 64, |x, y| Rgba([x as u8 * 4, random.u8(100..150), y as u8 + 190, 255]));
    project.write_png("art/paint.png", &noise);
    image::DynamicImage::from(noise).into_rgb8().save(project.path("art/bumps.jpg")).unwrap();
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
        "normalTexture": {"index": 1},
        "occlusionTexture": {"index": 0},
    });
    project.write_quad("art/sign.gltf", material, &["paint.png", "bumps.jpg"]);
    project.write_hdr("sky.hdr", |way| if way.y > 0.99 { [900.0; 3] } else { (way + 1.0).into() });
    project.write("scene.bloss", SCENE);
    project
}

#[test]
fn the_bytes_are_the_same_for_any_thread_count_checkout_and_cache_state() {
    let (here, elsewhere) = (project(), project());
    here.bloss("build scene.bloss --no-cache -j 1 -o out.bpak");
    let expected = here.read("out.bpak");
    for options in ["--no-cache -j 5", "-j 2", "-j 1"] {
        finish(here.command(BLOSS, &format!("build -o out.bpak {options}")).arg(elsewhere.path("scene.bloss")), 0);
        assert!(here.read("out.bpak") == expected, "{options}");
    }
}

#[test]
fn a_failed_or_killed_build_leaves_the_old_bundle_whole() {
    let project = project();
    project.build(SCENE);
    let new = project.read("out.bpak");
    project.write("out.bpak", "old");

    // The file size limit kills the build in the middle of writing its output.
    #[cfg(unix)]
    {
        let limited = project
            .command("sh", "-c")
            .arg("ulimit -c 0; ulimit -f 100; exec \"$0\" build scene.bloss -o out.bpak")
            .arg(BLOSS)
            .output();
        assert!(!limited.unwrap().status.success());
        assert_eq!(project.read("out.bpak"), b"old");
    }
    let paint = project.read("art/paint.png");
    project.write("art/paint.png", &paint[..paint.len() / 2]);
    let failed = project.expect_status(BLOSS, "build scene.bloss -o out.bpak", 1);
    assert!(text(&failed.stderr).contains("`art/paint.png`: the image does not decode"));
    assert_eq!(project.read("out.bpak"), b"old");

    project.write("art/paint.png", paint);
    project.build(SCENE);
    assert!(project.read("out.bpak") == new);
}

#[test]
fn identical_inputs_are_stored_once() {
    let project = project();
    project.write("copy/paint.png", project.read("art/paint.png"));
    project.write_quad("copy/sign.gltf", json!({"emissiveTexture": {"index": 0}, "name": "other"}), &["paint.png"]);
    project.build(SCENE);
    let textures = project.inspect()["textures"].clone();
    project.build(&format!("{SCENE} [copy] {{ model: copy/sign.gltf; }} [again] {{ model: copy/../art/sign.gltf; }}"));
    let facts = project.inspect();
    assert_eq!((&facts["textures"], facts["models"].as_array().unwrap().len()), (&textures, 2));
}

#[test]
fn inspect_accounts_for_every_byte() {
    let project = project();
    project.build(SCENE);
    let facts = project.inspect();
    let sum = |values: Vec<&serde_json::Value>| values.iter().map(|value| value.as_u64().unwrap()).sum::<u64>();
    let listed = |list: &str| sum(facts[list].as_array().unwrap().iter().map(|each| &each["bytes"]).collect());
    assert_eq!(
        sum(facts["bytes_by_kind"].as_object().unwrap().values().collect()),
        project.read("out.bpak").len() as u64
    );
    assert_eq!(facts["bytes"], project.read("out.bpak").len());
    for kind in ["stages", "meshes", "textures"] {
        assert_eq!(facts["bytes_by_kind"][kind], listed(kind), "{kind}");
    }
    assert_eq!(facts["models"][0]["bounds"], json!([[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]));
    assert_eq!(facts["stages"][0]["entities"][3]["components"]["physics_object"]["mass"], 2.0);
    insta::assert_snapshot!(text(&project.bloss("inspect out.bpak").stdout));
}

#[test]
fn shadow_settings_are_resolved_against_the_camera() {
    let plan = |config: &str| {
        Project::built(&format!("{config} [c] {{ camera: far = 400; }} [sun] {{ dir_light: ; }}")).inspect()["stages"]
            [0]["shadows"]
            .clone()
    };
    let splits = |config: &str| serde_json::from_value::<Vec<f32>>(plan(config)["splits"].clone()).unwrap();
    let usual = splits("");
    assert!(usual.len() == 4 && usual.is_sorted() && usual[3] >= 100.0);
    assert_eq!(splits("<shadows> { cascades: 1; distance: 9000; }"), [400.0]);
    assert!(splits("<shadows> { cascades: 8; distance: 1e-40; }").is_sorted_by(|a, b| 0.0 < *a && a < b));
    assert!(plan("<shadows> { enabled: false; }").is_null());
}
