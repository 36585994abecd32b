//! Each post pass against its formula, worked out on the CPU, and the glow against its energy.

use crate::project::{Project, Studio, assert_shows, capture, srgb};
use glam::{DVec2, DVec3, IVec2};
use image::RgbImage;

const SIZE: IVec2 = IVec2::new(101, 67);
/// Hard edges, gradients, black, white and text.
const SCENE: &str = "<render> { msaa: false; } <environment> { color: 0.1; background: 0; } <canvas> { width: 101; height: 67; text_size: 14; }
    [camera] { transform: (0, 1, 5); camera: look_at = (0, 0, 0); text: text = Ag, position = (3, 50), color = (1, 1, 0.3); }
    [sun] { dir_light: direction = (1, -1, -1), color = 4; }
    [floor] { shape: plane, (9, 2); transform: (0, -1, 0); material: color = (0.2, 0.5, 0.3); }
    [ball] { shape: sphere; transform: (-1, 0, 0), scale = 2; material: color = (0.9, 0.3, 0.1), roughness = 0.3; }
    [block] { shape: box; transform: (1.6, 0, 0), (20, 30, 15); material: color = (0.2, 0.4, 1); }
    [lamp] { shape: box, (0.1, 0.6, 0.1); transform: (0.6, 1.3, 0), (0, 0, 70); material: emissive = 2; }";

/// A picture as the formulas see it: from 0 to 1, with y up, and clamped at its edges.
struct Source(RgbImage);

impl Source {
    fn at(&self, pixel: IVec2) -> DVec3 {
        let pixel = pixel.clamp(IVec2::ZERO, SIZE - 1);
        DVec3::from(self.0[(pixel.x as u32, (SIZE.y - 1 - pixel.y) as u32)].0.map(f64::from)) / 255.0
    }

    fn near(&self, pixel: IVec2, offset: DVec2) -> DVec3 {
        let (corner, share) = (pixel + offset.floor().as_ivec2(), offset - offset.floor());
        let row = |y| self.at(corner + IVec2::new(0, y)).lerp(self.at(corner + IVec2::new(1, y)), share.x);
        row(0).lerp(row(1), share.y)
    }

    fn through(&self, pass: Formula) -> Self {
        Self(RgbImage::from_fn(SIZE.x as u32, SIZE.y as u32, |x, y| {
            let color = pass(self, IVec2::new(x as i32, SIZE.y - 1 - y as i32));
            color.to_array().map(|part| (part.clamp(0.0, 1.0) * 255.0).round() as u8).into()
        }))
    }
}

type Formula = fn(&Source, IVec2) -> DVec3;

fn grid(from: i32, to: i32) -> impl Iterator<Item = IVec2> + Clone {
    (from..=to).flat_map(move |y| (from..=to).map(move |x| IVec2::new(x, y)))
}

fn fxaa(source: &Source, pixel: IVec2) -> DVec3 {
    let luma = |color: DVec3| color.dot(DVec3::new(0.299, 0.587, 0.114));
    let lumas @ [a, b, c, d, _] =
        [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, 0)].map(|at| luma(source.at(pixel + IVec2::from(at))));
    let g = DVec2::new(c + d - a - b, a + c - b - d);
    let way =
        (g / (g.abs().min_element() + ((a + b + c + d) / 16.0).max(1e-6))).clamp(DVec2::splat(-8.0), DVec2::splat(8.0));
    let pair = |share: f64| (source.near(pixel, way * share) + source.near(pixel, -way * share)) / 2.0;
    let all = (pair(1.0 / 6.0) + pair(0.5)) / 2.0;
    let is_in_range = lumas.iter().any(|&each| each <= luma(all)) && lumas.iter().any(|&each| each >= luma(all));
    if is_in_range { all } else { pair(1.0 / 6.0) }
}

fn bloom(source: &Source, pixel: IVec2) -> DVec3 {
    let taps = grid(-3, 3).map(|tap| source.near(pixel, tap.as_dvec2() * 2.5));
    let sum: DVec3 = taps.map(|tap| if tap.max_element() < 0.63 { source.at(pixel) } else { tap }).sum();
    source.at(pixel).lerp(sum / 49.0, 0.7)
}

fn sharpen(source: &Source, pixel: IVec2) -> DVec3 {
    let around: DVec3 =
        [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].iter().map(|step| source.at(pixel + step)).sum();
    2.2 * source.at(pixel) - 0.3 * around
}

fn posterization(source: &Source, pixel: IVec2) -> DVec3 {
    let level = source.at(pixel).max_element() * 4.0;
    if level == 0.0 { DVec3::ZERO } else { source.at(pixel) * level.round() / level }
}

fn pixelization(source: &Source, pixel: IVec2) -> DVec3 {
    source.at(pixel - pixel % 6 + 3)
}

fn outline(source: &Source, pixel: IVec2) -> DVec3 {
    let sobel = |axis: usize| -> DVec3 {
        grid(-1, 1).map(|at| source.at(pixel + at) * f64::from(at[axis] * (2 - at[1 - axis].abs()))).sum()
    };
    if (sobel(0).length_squared() + sobel(1).length_squared()).sqrt() > 0.9 {
        DVec3::new(1.0, 0.0, 0.6)
    } else {
        source.at(pixel)
    }
}

fn vignette(source: &Source, pixel: IVec2) -> DVec3 {
    let d = ((pixel.as_dvec2() + 0.5) / SIZE.as_dvec2() - 0.5).length();
    let t = ((0.6 - d) / (0.6 - 0.35 * (0.6 - 0.001))).clamp(0.0, 1.0);
    source.at(pixel) * t * t * (3.0 - 2.0 * t)
}

fn kuwahara(source: &Source, pixel: IVec2) -> DVec3 {
    let quadrants = [(-1, 1), (1, 1), (-1, -1), (1, -1)].map(|way| {
        let colors = grid(0, 3).map(|at| source.at(pixel + at * IVec2::from(way)));
        let mean = colors.clone().sum::<DVec3>() / 16.0;
        (colors.map(|color| color.distance_squared(mean)).sum::<f64>(), mean)
    });
    quadrants.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

fn picture(studio: &mut Studio, passes: &str) -> RgbImage {
    capture(studio.at(0, &format!("{SCENE} <post_processing> {{ {passes} }}")), SIZE.x as u32, SIZE.y as u32)
}

/// How many pixels differ by more than rounding.
fn misses(a: &RgbImage, b: &RgbImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2)).count()
}

#[test]
fn each_pass_follows_its_formula() {
    let mut studio = Studio::new(Project::new());
    let plain = Source(picture(&mut studio, "vignette_pass: 1, 0;"));
    let passes: [(&str, Formula); 8] = [
        ("fxaa_pass: 1, 1;", fxaa),
        ("bloom_pass: 1, 1, 3, 2.5, 0.63, 0.7;", bloom),
        ("sharpen_pass: 1, 1, 0.3;", sharpen),
        ("posterization_pass: 1, 1, 4;", posterization),
        ("pixelization_pass: 1, 1, 6;", pixelization),
        ("outline_pass: 1, 1, (1, 0, 0.6), 0.9;", outline),
        ("vignette_pass: 1, 1, 0.6, 0.35;", vignette),
        ("kuwahara_pass: 1, 1, 3;", kuwahara),
    ];
    for (statement, formula) in passes {
        let expected = plain.through(formula).0;
        let (changed, wrong) = (misses(&plain.0, &expected), misses(&picture(&mut studio, statement), &expected));
        // A tap that lies on a threshold can fall to either side.
        assert!(
            changed > 250 && wrong * 50 <= changed,
            "{statement} misses {wrong} of the {changed} pixels that it changes"
        );
    }
}

#[test]
fn passes_run_by_position_and_otherwise_as_written() {
    let mut studio = Studio::new(Project::new());
    let plain = Source(picture(&mut studio, "vignette_pass: 1, 1; enabled: false;"));
    let [blocks_first, lines_first] =
        [plain.through(pixelization).through(outline).0, plain.through(outline).through(pixelization).0];
    assert!(misses(&blocks_first, &lines_first) > 500);
    let (blocks, lines) = ("pixelization_pass: size = 6", "outline_pass: color = (1, 0, 0.6), threshold = 0.9");
    assert_eq!(misses(&picture(&mut studio, &format!("{lines}; {blocks};")), &lines_first), 0);
    assert_eq!(
        misses(&picture(&mut studio, &format!("{lines}, position = 7; {blocks}, position = 2;")), &blocks_first),
        0
    );

    let sharp_text = picture(&mut studio, &format!("{blocks}; }} <canvas> {{ over_passes: true;"));
    let corner = |picture: &RgbImage| image::imageops::crop_imm(picture, 0, 0, 22, 20).to_image();
    assert_eq!(misses(&corner(&sharp_text), &corner(&plain.0)), 0);
}

#[test]
fn fog_follows_the_distance_from_the_eye_and_spares_text() {
    let mut studio = Studio::new(Project::new());
    let scene = "<environment> { color: 0; background: (0, 1, 0); } <canvas> { width: 65; height: 65; text_size: 30; }
        [camera] { camera: look_at = (0, 0, -1), fov = 90, far = 30; text: text = █, position = (0, 0); }
        [wall] { shape: box, (20, 6, 1); transform: (0, 0, -11); material: color = 0, metallic = 1, emissive = (1, 0, 0); }
        [glass] { shape: box, (0.1, 0.1, 0.01); transform: (0.8, 0.8, -1); material: color = 0, metallic = 1, emissive = 1, alpha = 0.99; }";
    for (settings, [min, max]) in [("(0, 0, 1), 8, 14", [8.0, 14.0]), ("(0, 0, 1)", [10.0, 15.0])] {
        let picture =
            capture(studio.at(0, &format!("{scene} <post_processing> {{ fog_pass: 1, 1, {settings}; }}")), 65, 65);
        for x in 0..65 {
            let distance = 10.0 * f32::hypot(1.0, (x as f32 - 32.0) / 32.5);
            let clear = ((max - distance) / (max - min)).clamp(0.0, 1.0) * 255.0;
            let [red, _, blue] = picture[(x, 32)].0.map(f32::from);
            assert!(
                (red - clear).abs() <= 2.0 && (blue - 255.0 + clear).abs() <= 2.0,
                "column {x}: {red}, {blue}, not {clear}"
            );
        }
        assert_eq!([(32, 2), (8, 60)].map(|pixel| picture[pixel].0), [[0, 0, 255], [255; 3]]);
        assert!(picture[(58, 6)][0] > 245, "near glass is lost in the fog behind it");
    }
}

#[test]
fn the_glow_adds_its_share_of_the_light_above_the_threshold_evenly_around() {
    let mut studio = Studio::new(Project::new());
    // The square covers the middle 8 × 8 of 256 × 256 pixels.
    let mut halo = |light: &str, glow: &str| {
        let scene = format!(
            "<environment> {{ color: 0; }} <post_processing> {{ glow: {glow}; }} [camera] {{ camera: look_at = (0, 0, -1), fov = 90; }}
            [lamp] {{ shape: box, (1, 1, 0.001); transform: (0, 0, -32); material: color = 0, emissive = {light}; }}"
        );
        capture(studio.at(0, &scene), 256, 256)
    };
    let linear = |steps: u8| {
        (0..10_000).map(|step| step as f32 / 1e4).find(|&light| srgb(light) >= f32::from(steps)).unwrap_or(1.0)
    };
    let table: Vec<f32> = (0..=255).map(linear).collect();

    let wide = halo("(41, 0, 0)", "0.2, 1, 1");
    let added = wide.pixels().map(|pixel| table[usize::from(pixel[0])]).sum::<f32>() - 64.0;
    // What falls on the square itself is clipped away.
    assert!((0.75..=1.02).contains(&(added / (0.2 * 40.0 * 64.0))), "{added}");
    let rightwards: Vec<u8> = (132..256).map(|x| wide[(x, 128)][0]).collect();
    assert!(rightwards.is_sorted_by(|a, b| a >= b) && rightwards[40] > 5, "{rightwards:?}");
    assert!((132..256).all(|x| wide[(x, 128)][0].abs_diff(wide[(128, 255 - x)][0]) <= 1 && wide[(x, 128)][1] == 0));

    assert!(halo("(41, 0, 0)", "0.2, 1, 0")[(172, 128)][0] < rightwards[40] / 2);
    assert_shows(&halo("(0.9, 0, 0)", "0.2, 1, 1"), (134, 128), [0.0; 3], 0.0);
    // The brightest light that there can be must not turn into black blocks.
    let blinding = halo("(1e9, 1e9, 1e9)", "100, 0, 1");
    assert!((64..192).all(|x| (64..192).all(|y| blinding[(x, y)].0 == [255; 3])));
}
