//! Bundles that earlier releases wrote. The files in stored/ are never rewritten.

use crate::project::{Project, mean_difference, position};
use bloss_bundle::container::FORMAT_VERSION;
use image::RgbaImage;
use serde_json::json;
use std::fs;
use std::path::Path;

/// Uses every kind of section, and most components.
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
