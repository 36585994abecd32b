//! Sprites and the orthographic camera, against geometry.

use crate::project::{Project, Studio, assert_has, assert_shows, capture, patch, run_for};
use bloss_player::Input;
use glam::Vec2;
use image::{Rgba, RgbaImage};

/// Ten pixels to the metre, in a picture of 100.
const FLAT_VIEW: &str = "<environment> { color: 0; } [c] { transform: (0, 0, 20); camera: look_at = (0, 0, 0), projection = orthographic, height = 10; }";
const FRAMES: [[u8; 3]; 6] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255], [255, 0, 255]];

fn studio() -> Studio {
    let project = Project::new();
    let frame = |x: u32, y: u32| FRAMES[(y / 5 * 3 + x / 10) as usize];
    project.write_png(
        "sheet.png",
        &RgbaImage::from_fn(30, 10, |x, y| Rgba([frame(x, y)[0], frame(x, y)[1], frame(x, y)[2], 255])),
    );
    project.write_png("white.png", &RgbaImage::from_pixel(4, 2, Rgba([255; 4])));
    Studio::new(project)
}

#[test]
fn an_orthographic_camera_shows_near_and_far_at_one_size() {
    let boxes = "[near] { shape: box, (1, 0.5, 1); transform: (-2, 1, 15); material: (1, 0, 0), unlit = true; }
        [far] { shape: box, (1, 0.5, 1); transform: (3, -2, -500); material: (0, 1, 0), unlit = true; }";
    let picture = capture(studio().at(0, &format!("{FLAT_VIEW} {boxes}")), 160, 100);
    assert_eq!(patch(&picture, |pixel| pixel[0] > 0), (Vec2::new(60.0, 40.0), 200));
    assert_eq!(patch(&picture, |pixel| pixel[1] > 0), (Vec2::new(110.0, 70.0), 200));
}

#[test]
fn frames_play_in_order_and_never_bleed_into_each_other() {
    let mut studio = studio();
    for (given, order) in [
        ("fps = 10", [0, 1, 2, 3, 4, 5, 0]),
        ("fps = 10, frames = (4, 1, 3), looping = false", [4, 1, 3, 3, 3, 3, 3]),
        ("fps = 5, time = 1", [5, 5, 0, 0, 1, 1, 2]),
    ] {
        let sprites = format!(
            "prefab p {{ sprite: sheet.png, columns = 3, rows = 2, {given}; }} [large : p] {{ transform: scale = 3; }} [tiny : p] {{ transform: (4, 4, 0), scale = 0.2; }}"
        );
        let player = studio.at(0, &format!("{FLAT_VIEW} {sprites}"));
        for frame in order {
            let picture = capture(player, 100, 100);
            assert_eq!(patch(&picture, |pixel| pixel == FRAMES[frame]).1, 60 * 30 + 4 * 2, "{given} {frame}");
            run_for(player, 10, &Input::default());
        }
    }
}

#[test]
fn each_kind_turns_as_it_says() {
    let mut studio = studio();
    let camera = "<environment> { color: 0; } [c] { transform: (12, 15, 16); camera: look_at = (0, 0, 0), projection = orthographic, height = 10; }";
    // The view is 0.8 as level as it can be, and faces the XY plane by 0.8 of that.
    for (kind, share) in [("billboard", 1.0), ("upright", 0.8), ("flat", 0.64)] {
        let (center, area) = patch(
            &studio.picture(&format!("{camera} [s] {{ sprite: white.png, {kind}, size = (6, 4); }}"), 200),
            |pixel| pixel[0] > 187,
        );
        assert!(
            center.distance(Vec2::splat(100.0)) < 0.5 && (area as f32 / 9600.0 - share).abs() < 0.015,
            "{kind} {area}"
        );
    }
    let standing = studio.picture(
        &format!("{FLAT_VIEW} [s] {{ sprite: white.png, pivot = (0, 0); transform: (1, 1, 0), (0, 0, 90); }}"),
        100,
    );
    assert_eq!(patch(&standing, |pixel| pixel[0] > 0), (Vec2::new(55.0, 30.0), 200));
}

#[test]
fn sprites_blend_by_distance_and_layer_hide_behind_solids_and_share_one_draw_call() {
    let mut studio = studio();
    let sprites = "prefab p { sprite: white.png, size = 2; }
        [near : p] { transform: (-3, 0, 2); sprite: color = (1, 0, 0), alpha = 0.5; } [far : p] { transform: (-3, 0, 1); sprite: color = (0, 1, 0); }
        [raised : p] { transform: (0, 0, -5); sprite: color = (0, 0, 0.5), layer = 1, additive = true; } [plain : p] { sprite: color = (0.5, 0, 0); }
        [hidden : p] { transform: (3, 0, -5); } [wall] { shape: box; transform: (3, 0, 0); }
        for $i in 0..2000 { [many] { sprite: sheet.png, size = 0.1; transform: (random($i, -4, 4), 4, $i / 200); } }";
    let player = studio.at(0, &format!("{FLAT_VIEW} {sprites}"));
    let (picture, stats) = (capture(player, 100, 100), player.capture(100, 100).unwrap().1);
    for (x, color) in [(20, [0.5, 0.5, 0.0]), (50, [0.5, 0.0, 0.5]), (80, [0.0; 3]), (88, [1.0; 3])] {
        assert_shows(&picture, (x, 50), color, 1.0);
    }
    assert_eq!((stats.sprites, stats.draw_calls), (2005, 2));
}

#[test]
fn the_overlay_keeps_to_its_anchor_at_the_scale_of_the_canvas() {
    let mut studio = studio();
    let scene =
        "<environment> { color: 0; } <canvas> { width: 50; height: 50; } <render> { tone_map: aces; exposure: 0.1; }
        [a] { sprite: sheet.png, overlay, columns = 3, rows = 2, anchor = top_right; transform: (-2, -3, 0); }";
    let player = studio.at(0, scene);
    assert_eq!(patch(&capture(player, 100, 100), |pixel| pixel == FRAMES[0]), (Vec2::new(86.0, 11.0), 200));
    assert_eq!(patch(&capture(player, 300, 50), |pixel| pixel == FRAMES[0]), (Vec2::new(293.0, 5.5), 50));
}

#[test]
fn a_stage_of_sprites_alone_is_framed_around_them() {
    let picture = studio()
        .picture("<environment> { color: 0; } [s] { sprite: white.png, size = 30; transform: (500, 0, 0); }", 64);
    assert!(picture[(32, 32)].0 == [255; 3] && picture[(2, 2)].0 == [0; 3]);
}

#[test]
fn mistakes_in_a_sprite_are_named() {
    let said = studio().project.check("[c] { camera: ; } [a] { sprite: sheet.png, columns = 4; } [b] { sprite: sheet.png, columns = 3, frames = 3; } [d] { sprite: white.png, fps = 3, anchor = top; }", 1);
    assert_has(
        &said,
        &["30 × 10 pixels do not divide into 4 × 1", "has no frame 3", "`fps` has no effect", "`anchor` has no effect"],
    );
}
