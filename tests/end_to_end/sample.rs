//! The sample scene, and the picture of it in the README.

use crate::project::{BLOSS, PLAYER, Project, finish, mean_difference, position};
use bloss_bundle::Bundle;
use bloss_render::{Camera, Frame, Gpu, Instance, Renderer, Settings};
use glam::{Affine3A, Vec3};
use image::RgbImage;
use image::imageops::{FilterType, resize};
use std::path::Path;

fn terrace() -> Project {
    let project = Project::new();
    let scene = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/terrace.bloss");
    finish(project.command(BLOSS, "build --deny-warnings -o out.bpak").arg(scene), 0);
    project
}

#[test]
fn it_looks_like_its_picture_on_both_back_ends_and_its_crates_come_to_rest() {
    let project = terrace();
    let small = |picture: &RgbImage| resize(picture, 160, 90, FilterType::Triangle);
    let published =
        small(&image::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/terrace.jpg")).unwrap().into_rgb8());
    for backend in [None, cfg!(target_os = "linux").then_some("gl")] {
        let mut command = project.command(PLAYER, "out.bpak --headless --ticks 88 --size 640x360 --screenshot a.png");
        finish(command.envs(backend.map(|backend| ("WGPU_BACKEND", backend))), 0);
        let difference = mean_difference(&small(&project.image("a.png")), &published);
        assert!(difference < 2.0, "{backend:?} differs by {difference}; if that is meant, run `./x docs`");
    }
    assert!(position(&project.state(1500), "crate").abs_diff_eq(Vec3::new(-0.7, 0.5, 0.0), 0.5));
}

#[test]
fn textures_expanded_at_load_look_like_those_that_the_driver_decodes() {
    let bundle = Bundle::from_bytes(terrace().read("out.bpak")).unwrap();
    let model = bundle.manifest().models.iter().position(|model| model.source.ends_with("crate.glb")).unwrap() as u32;
    let frame = Frame {
        settings: Settings::of(&bundle.stages()[0]),
        camera: Camera { eye: Vec3::Z * 2.0, forward: Vec3::NEG_Z, up: Vec3::Y, fov: 60.0, near: 0.1, far: 10.0 },
        instances: vec![Instance { model, transform: Affine3A::from_rotation_y(0.5), material: Default::default() }],
        lights: Vec::new(),
    };
    let mut gpu = Gpu::headless().unwrap();
    let [expanded, compressed] = [true, false].map(|expands_blocks| {
        gpu.expands_blocks = expands_blocks;
        RgbImage::from_raw(200, 200, Renderer::new(&gpu, &bundle).unwrap().capture(&frame, 200, 200).unwrap().0.rgb)
            .unwrap()
    });
    assert!(mean_difference(&expanded, &compressed) < 0.3 && expanded[(100, 100)] != expanded[(0, 0)]);
}
