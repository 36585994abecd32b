//! `bloss run` while its files are edited, under Xvfb.

use crate::display::{Display, assert_ends_well, wait};
use crate::gltf_file::unlit;
use crate::project::{BLOSS, Project, Running, assert_has, position};
use image::{Rgba, RgbaImage};
use serde_json::json;
use std::fs::{self, File};

const SCENE: &str = "<window> { title: Reloading; width: 400; height: 240; }
    <render> { tone_map: none; } <environment> { color: 0; background: (0, 0, 0.216); }
    [camera] { transform: (0, 0, 5); camera: look_at = (0, 0, 0); camera_controller: speed = 4; }
    include block.bloss;";
const SKY: [u8; 3] = [0, 0, 128];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const WHITE: [u8; 3] = [255; 3];
const MIDDLE: (usize, usize) = (200, 130);
/// In the margin of the panel of errors.
const CORNER: (usize, usize) = (2, 2);

fn block(color: &str) -> String {
    format!("[block] {{ shape: box; material: emissive = {color}; }}")
}

struct Session {
    player: Running,
    display: Display,
}

impl Session {
    fn start(project: Project, block: &str) -> Self {
        project.write("bloss.ron", "(stages: [\"scene.bloss\"])");
        project.write("scene.bloss", SCENE);
        project.write("block.bloss", block);
        project.write("logs/said", "");
        let (said, display) = (File::create(project.path("logs/said")).unwrap(), Display::start(project));
        let player = Running(display.command(BLOSS, "run --dump-state state.json").stderr(said).spawn().unwrap());
        let session = Self { player, display };
        session.wait_for(MIDDLE, RED);
        session
    }

    #[track_caller]
    fn wait_for(&self, (x, y): (usize, usize), color: [u8; 3]) {
        self.display.wait_for(x, y, color);
    }

    #[track_caller]
    fn wait_for_error(&self, part: &str) {
        let said = || self.display.project.text("logs/said");
        assert!(wait(|| said().contains(part)), "{}", said());
        assert!(wait(|| self.display.pixel(CORNER.0, CORNER.1) != SKY));
    }

    fn keys(&self, keys: &str) {
        let window = self.display.xdotool("search --name Reloading");
        self.display.xdotool(&format!("windowfocus --sync {window} {keys}"));
    }

    fn camera_at_the_end(mut self) -> glam::Vec3 {
        self.keys("key Escape");
        assert_ends_well(&mut self.player);
        position(&self.display.project.json("state.json"), "camera")
    }
}

#[test]
fn a_save_shows_however_the_editor_makes_it() {
    let session = Session::start(Project::new(), &block("#f00"));
    let project = &session.display.project;
    let [file, other] = ["block.bloss", "block.bloss~"].map(|name| project.path(name));

    fs::write(&file, block("#0f0")).unwrap();
    session.wait_for(MIDDLE, GREEN);

    // A new file is renamed over the old one, here with the old one's size and date.
    fs::write(&other, block("#fff")).unwrap();
    File::options()
        .write(true)
        .open(&other)
        .unwrap()
        .set_modified(file.metadata().unwrap().modified().unwrap())
        .unwrap();
    fs::rename(&other, &file).unwrap();
    session.wait_for(MIDDLE, WHITE);

    // The old file is moved away first, as Vim does.
    fs::rename(&file, &other).unwrap();
    session.wait_for_error("block.bloss");
    fs::write(&file, block("#f00")).unwrap();
    session.wait_for(MIDDLE, RED);
    session.wait_for(CORNER, SKY);

    project.write("white.bcfg", "<environment> { background: 1; }");
    project.replace("bloss.ron", "]", ", \"white.bcfg\"]");
    session.wait_for(CORNER, WHITE);
}

#[test]
fn a_bad_save_keeps_the_scene_and_shows_the_error_in_the_window() {
    let session = Session::start(Project::new(), &block("#f00"));
    let (display, project) = (&session.display, &session.display.project);
    project.write("block.bloss", block("#0f0").replace("shape", "shap"));
    session.wait_for_error("did you mean `shape`?");
    let is_red_ink = |[red, green, _]: [u8; 3]| red > 200 && green < 120;
    let first_line = || (0..400).flat_map(|x| (6..20).map(move |y| (x, y)));
    let screen = display.screen();
    assert!(first_line().filter(|&(x, y)| is_red_ink(screen(x, y))).count() > 50);
    assert_eq!(display.pixel(MIDDLE.0, MIDDLE.1), RED);

    // The scene still plays.
    session.keys("keydown d");
    session.wait_for(MIDDLE, SKY);
    session.keys("keyup d");
    project.write("block.bloss", block("#0f0"));
    session.wait_for(CORNER, SKY);
    assert_has(&project.text("logs/said"), &["block.bloss:1:11", "Reloaded"]);
}

#[test]
fn the_images_of_a_model_are_watched_and_so_are_files_that_are_missing() {
    let project = Project::new();
    let material = unlit(json!({"baseColorTexture": {"index": 0}}));
    let paint = |project: &Project, name: &str, [red, green, blue]: [u8; 3]| {
        project.write_png(name, &RgbaImage::from_pixel(4, 4, Rgba([red, green, blue, 255])));
    };
    project.write_quad("art/sign.gltf", material.clone(), &["face.png"]);
    paint(&project, "art/face.png", RED);
    let session = Session::start(project, "[sign] { model: art/sign.gltf; }");
    let project = &session.display.project;
    paint(project, "art/face.png", GREEN);
    session.wait_for(MIDDLE, GREEN);

    project.write("block.bloss", "[sign] { model: not/yet/there.gltf; }");
    session.wait_for_error("there.gltf");
    project.write_quad("not/yet/there.gltf", material, &["maps/late.png"]);
    session.wait_for_error("late.png");
    paint(project, "not/yet/maps/late.png", WHITE);
    session.wait_for(MIDDLE, WHITE);
}

#[test]
fn the_camera_stays_where_it_was_steered_unless_the_save_moves_it() {
    for moves_it in [false, true] {
        let session = Session::start(Project::new(), &block("#f00"));
        session.keys("keydown d");
        session.wait_for(MIDDLE, SKY);
        session.keys("keyup d");
        let edited =
            SCENE.replace("(0, 0, 0.216)", "1").replace("(0, 0, 5)", if moves_it { "(0, 0, 7)" } else { "(0, 0, 5)" });
        session.display.project.write("scene.bloss", "");
        std::thread::sleep(std::time::Duration::from_millis(400));
        session.display.project.write("scene.bloss", edited);
        session.wait_for(CORNER, WHITE);
        let camera = session.camera_at_the_end();
        let is_kept = camera.x > 0.4 && (camera.z - 5.0).abs() < 0.01;
        assert!(if moves_it { camera.x.abs() < 0.3 && camera.z > 6.9 } else { is_kept }, "{camera}");
    }
}

#[test]
fn an_edit_shows_at_once_in_the_last_baked_light_and_a_newer_one_ends_the_bake() {
    // A floor that glows fills half of what the block's face sees.
    let scene = |glow: &str, own: &str, settings: &str| {
        format!(
            "<global_illumination> {{ enabled: true; {settings} }}
            [floor] {{ transform: (0, -1, 0); shape: plane, (500, 500); material: color = 0, specular = 0, emissive = {glow}; }}
            [block] {{ shape: box; material: color = 1, roughness = 1, specular = 0, emissive = {own}; baked: false; }}"
        )
    };
    let session = Session::start(Project::new(), &scene("(9, 0, 0)", "0", "probes: 100;"));
    let project = &session.display.project;
    // This bake would take minutes.
    let maze = "for $i in 0..400 { [slab] { transform: ($i * 0.1, 0, -40); shape: box, (0.01, 9, 9); } }";
    project.write("block.bloss", scene("(0, 0, 9)", "(0, 1, 0)", "probes: 500000; spacing: 0.01;") + maze);
    session.wait_for(MIDDLE, [255, 255, 0]);
    project.write("block.bloss", scene("(0, 9, 0)", "0", "probes: 100;"));
    session.wait_for(MIDDLE, GREEN);
    assert_eq!(project.text("logs/said").matches("Relit").count(), 1);
}
