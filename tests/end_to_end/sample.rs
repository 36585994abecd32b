//! The terrace, and its picture in the README.

use crate::project::{BLOSS, Project, finish, mean_difference};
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
fn the_readme_shows_the_sample_as_it_is() {
    let small = |file: &str| {
        let picture = image::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        resize(&picture.into_rgb8(), 128, 72, FilterType::Triangle)
    };
    let difference =
        mean_difference(&small("docs/terrace.jpg"), &small("scenes/snapshots/terrace_bloss/default/tick-88.png"));
    assert!(difference < 2.0, "it differs by {difference}; if that is meant, run `./x docs`");
}

#[test]
fn textures_expanded_at_load_look_like_those_that_the_driver_decodes() {
    let bundle = Bundle::from_bytes(terrace().read("out.bpak")).unwrap();
    let model = bundle.manifest().models.iter().position(|model| model.source.ends_with("crate.glb")).unwrap() as u32;
    let camera =
        Camera { eye: Vec3::Z * 2.0, forward: Vec3::NEG_Z, up: Vec3::Y, fov: 60.0, near: 0.1, far: 10.0, height: None };
    let mut frame = Frame::new(Settings::of(&bundle.stages()[0]), camera);
    frame.instances.push(Instance { model, transform: Affine3A::from_rotation_y(0.5), ..Instance::default() });
    let mut gpu = Gpu::headless().unwrap();
    let [expanded, compressed] = [true, false].map(|expands_blocks| {
        gpu.expands_blocks = expands_blocks;
        let needs = bloss_bundle::needs::Needs::of(&bundle.stages()[0], bundle.manifest());
        let resident = bloss_render::Resident::default().for_needs(&gpu, &bundle, &needs).unwrap();
        let (picture, _) = Renderer::new(&gpu, &bundle, resident).unwrap().capture(&frame, 200, 200).unwrap();
        RgbImage::from_raw(200, 200, picture.rgb).unwrap()
    });
    assert!(mean_difference(&expanded, &compressed) < 0.3 && expanded[(100, 100)] != expanded[(0, 0)]);
}
