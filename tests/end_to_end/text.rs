//! Text against the metrics in the tables of DejaVu Sans, which has 2048 units to the em.

use crate::project::{Project, Studio, assert_has, capture};
use image::RgbImage;

/// The left and right edges of `H`, its height and its advance.
const H: [f32; 4] = [201.0, 1339.0, 1493.0, 1540.0];
const KERNING_OF_A_AND_V: f32 = -131.0;
const LINE: f32 = 2384.0;
/// Makes one unit of the font a twentieth of a pixel of the canvas.
const CANVAS: &str = "<environment> { color: 0; } <canvas> { width: 400; height: 300; text_size: 102.4; }";

/// The left, bottom, right and top of all that is at least half lit, with y up.
fn ink(picture: &RgbImage) -> [f32; 4] {
    let lit = || {
        picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] >= 128).map(|(x, y, _)| [x, picture.height() - 1 - y])
    };
    let along = |axis: usize| lit().map(move |pixel| pixel[axis]);
    [along(0).min(), along(1).min(), along(0).max().map(|x| x + 1), along(1).max().map(|y| y + 1)]
        .map(|edge| edge.unwrap() as f32)
}

fn ink_of(studio: &mut Studio, scene: &str, (width, height): (u32, u32)) -> [f32; 4] {
    ink(&capture(studio.at(0, &format!("{CANVAS} {scene}")), width, height))
}

#[track_caller]
fn assert_near(found: [f32; 4], expected: [f32; 4]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= 0.8),
        "{found:?}, not {expected:?}"
    );
}

#[test]
fn letters_stand_where_their_metrics_and_their_anchor_put_them() {
    let (mut studio, [left, right, height, advance]) = (Studio::new(Project::new()), H.map(|units| units / 20.0));
    for (arguments, [x, y]) in [
        ("position = (30, 40)", [30.0, 40.0]),
        ("anchor = center", [200.0 - advance / 2.0, 150.0 - height / 2.0]),
        ("anchor = top_right, position = (-10, -20)", [390.0 - advance, 280.0 - height]),
        ("anchor = bottom, align = left, position = (0, 9)", [200.0, 9.0]),
    ] {
        let found = ink_of(&mut studio, &format!("[a] {{ text: text = H, {arguments}; }}"), (400, 300));
        assert_near(found, [x + left, y, x + right, y + height]);
    }
    let by_transform = ink_of(&mut studio, "[a] { text: H; transform: (30, 40, 7), scale = (2, 9, 9); }", (400, 300));
    assert_near(by_transform, [30.0 + 2.0 * left, 40.0, 30.0 + 2.0 * right, 40.0 + 2.0 * height]);
    for two_lines in ["text = \"HH\\nH\"", "text = \"HH H\", wrap = 200"] {
        let found = ink_of(&mut studio, &format!("[a] {{ text: {two_lines}, position = (0, 10); }}"), (400, 300));
        assert_near(found, [left, 10.0, advance + right, 10.0 + LINE / 20.0 + height]);
    }
}

#[test]
fn the_canvas_scales_evenly_and_keeps_to_the_corners_of_any_window() {
    let (mut studio, [left, right, height, advance]) = (Studio::new(Project::new()), H.map(|units| units / 20.0));
    for ((width, rows), zoom) in [((800, 600), 2.0), ((900, 150), 0.5), ((200, 500), 0.5)] {
        let found =
            ink_of(&mut studio, "[a] { text: text = H, anchor = top_right, position = (-10, -20); }", (width, rows));
        let (x, y) = (width as f32 - (10.0 + advance) * zoom, rows as f32 - (20.0 + height) * zoom);
        assert_near(found, [x + left * zoom, y, x + right * zoom, y + height * zoom]);
    }
}

#[test]
fn pairs_are_kerned_and_an_accent_is_the_same_however_it_is_saved() {
    let mut studio = Studio::new(Project::new());
    let [kerned, plain] = [true, false]
        .map(|on| ink_of(&mut studio, &format!("<canvas> {{ kerning: {on}; }} [a] {{ text: AV; }}"), (800, 600))[2]);
    assert!((kerned - plain - KERNING_OF_A_AND_V / 10.0).abs() <= 1.0, "{kerned} and {plain}");
    let [joined, apart, bare] = ["É", "E\u{301}", "E"]
        .map(|text| capture(studio.at(0, &format!("{CANVAS} [a] {{ text: {text}; }}")), 400, 300));
    assert!(joined == apart && ink(&joined)[3] > ink(&bare)[3] + 10.0);
}

#[test]
fn text_has_its_own_colour_with_edges_one_pixel_wide_and_is_one_draw() {
    let mut studio = Studio::new(Project::new());
    let labels = "<render> { tone_map: aces; exposure: 9; } [a] { text: H, (0.2, 0.4, 0.8), scale = 3; }
        [b] { text: text = H, position = (300, 0), alpha = 0.5; }";
    let (picture, stats) = studio.at(0, &format!("{CANVAS} {labels}")).capture(400, 300).unwrap();
    let picture = RgbImage::from_raw(400, 300, picture.rgb).unwrap();
    assert_eq!((picture[(45, 250)].0, stats.draw_calls, stats.glyphs), ([51, 102, 204], 1, 2));
    assert!(picture[(315, 290)][0].abs_diff(128) <= 1);
    assert!((0..80).filter(|&x| ![0, 204].contains(&picture[(x, 250)][2])).count() <= 2);
}

#[test]
fn what_a_font_cannot_draw_gets_a_warning_and_a_broken_font_an_error() {
    let project = Project::new();
    assert_has(
        &project.check("[a] { text: \"Go 日本\"; }", 0),
        &["W0500", "scene.bloss:1:13", "`日` (U+65E5), `本` (U+672C)"],
    );
    assert_has(&project.check("[a] { text: שלום; }", 0), &["Hebrew letters are drawn one by one"]);
    project.write("web.ttf", b"wOF2\0\x01\0\0");
    assert_has(&project.check("[a] { text: web.ttf, Hi; }", 1), &["`web.ttf`: it is not an outline font"]);
}

#[test]
fn an_outline_widens_the_ink_and_covers_no_letter() {
    let mut studio = Studio::new(Project::new());
    let mut ink_with = |arguments| {
        let scene = format!("[a] {{ text: text = HH, position = (30, 40), {arguments}; }}");
        ink_of(&mut studio, &scene, (400, 300))
    };
    let plain @ [left, bottom, right, top] = ink_with("color = 1");
    assert_eq!(ink_with("outline = 0.08"), plain);
    let width = 0.05 * 102.4;
    let outlined = ink_with("color = 0, outline = 0.05, outline_color = 1");
    assert_near(outlined, [left - width, bottom - width, right + width, top + width]);

    let mut letters = |arguments| {
        let scene = format!("{CANVAS} [a] {{ text: text = AVAfT, position = (9, 40){arguments}; }}");
        capture(studio.at(0, &scene), 400, 300)
    };
    assert!(letters("") == letters(", outline = 0.08"));
    let faint = format!(
        "{CANVAS} [a] {{ text: text = H, color = (1, 0, 0), alpha = 0.6, outline = 0.05, outline_color = 1; }}"
    );
    let picture = capture(studio.at(0, &faint), 400, 300);
    assert_eq!([15, 7].map(|x| picture[(x, 280)].0), [[153, 0, 0], [153; 3]]);
    assert_has(&studio.project.check("[a] { text: text = H, outline_color = 1; }", 0), &["add `outline"]);
}
