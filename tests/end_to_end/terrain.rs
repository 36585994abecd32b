//! Terrain: its heights as they are drawn and as bodies meet them, its LODs and its layers.

use crate::project::{PLAN, Project, Studio, assert_has, assert_shows, capture, on_plan, patch, plan_pixel};
use bloss_player::{Input, Player};
use glam::Vec3;
use image::{ImageBuffer, Luma, RgbImage, Rgba, RgbaImage};
use std::f32::consts::PI;

/// An image of heights from 0 to 1, by X and Z from -10 to 10.
fn write_heights(project: &Project, side: u32, height: impl Fn(f32, f32) -> f32) {
    let metres = |pixel: u32| pixel as f32 / (side - 1) as f32 * 20.0 - 10.0;
    let image =
        ImageBuffer::from_fn(side, side, |x, y| Luma([(height(metres(x), metres(y)) * 65535.0).round() as u16]));
    image.save(project.path("heights.png")).unwrap();
}

/// A studio in which `SURVEY` writes the height of what is drawn into each pixel, in two channels.
fn surveying_studio() -> Studio {
    let project = Project::new();
    project.write("survey.wgsl", "fn pixel(here: Pixel) -> vec3f { let steps = max(30.0 - depth(here.uv), 0.0) * 16.0; return vec3f(floor(steps) / 255.0, fract(steps), 0.0); }");
    Studio::new(project)
}

const SURVEY: &str = "<post_processing> { shader_pass: survey.wgsl; }";

fn surveyed(picture: &RgbImage, pixel: (u32, u32)) -> f32 {
    (f32::from(picture[pixel][0]) + f32::from(picture[pixel][1]) / 255.0) / 16.0
}

/// Of the ground alone, straight under a point.
fn drawn_height(ground: &mut Player, x: f32, z: f32) -> f32 {
    let mut view = ground.viewpoint();
    (view.eye, view.height) = (Vec3::new(x, 30.0, z), Some(0.1));
    surveyed(&RgbImage::from_raw(1, 1, ground.capture_from(view, 1, 1).unwrap().0.rgb).unwrap(), (0, 0))
}

#[test]
fn an_image_gives_the_heights_with_its_top_row_at_minus_z() {
    let mut studio = surveying_studio();
    let height = |x: f32, z: f32| 0.5 + 0.2 * (x * 0.4).sin() + 0.02 * z + 0.001 * x * z;
    write_heights(&studio.project, 101, height);
    for cells in ["", ", cells = 70"] {
        let picture = studio.picture(&format!("{PLAN} {SURVEY} [t] {{ terrain: heights.png, half_size = 10, height = 5{cells}; transform: (0, 1, 0); }} <render> {{ lod_error: 0; }}"), 64);
        for (x, y, _) in picture.enumerate_pixels() {
            let point = on_plan(&picture, (x, y));
            assert!((surveyed(&picture, (x, y)) - 1.0 - 5.0 * height(point.x, point.z)).abs() < 0.005, "{point}");
        }
    }
}

#[test]
fn balls_come_to_rest_on_the_terrain_as_it_is_drawn() {
    let mut studio = surveying_studio();
    // Few cells and a turn, so that a cell cut the other way, or a swapped axis, would show.
    let ground = "[t] { terrain: half_size = (10, 7), height = 2, cells = 12, hill_size = 5, seed = 4; collider: mesh, friction = 1; transform: (0, 1, 0), (0, 30, 0), (1.2, 1.5, 1); }";
    let balls = "for $i in 0..16 { [ball] { transform: ($i % 4 * 2.1 - 3, 5, floor($i / 4) * 1.9 - 3); physics_object: lock_rotation = true, drag = 2; collider: sphere, 0.1, friction = 9; } }";
    let player = studio.at(600, &format!("{PLAN} {SURVEY} {ground} {balls}"));
    let before = player.state();
    player.step(&Input::default());
    for (ball, earlier) in player.state().entities.iter().zip(&before.entities).filter(|(each, _)| each.name == "ball")
    {
        let center = Vec3::from(ball.position);
        assert!(center.distance(earlier.position.into()) < 1e-4, "{center} still moves");
        let around = (0..81).map(|at| [at % 9, at / 9].map(|step| (step - 4) as f32 * 0.02));
        let gaps = around.map(|[x, z]| {
            center.distance(Vec3::new(center.x + x, drawn_height(player, center.x + x, center.z + z), center.z + z))
        });
        let gap = gaps.fold(f32::MAX, f32::min);
        assert!((gap - 0.1).abs() < 0.008, "{center} is {gap} from the ground");
    }
}

#[test]
fn far_chunks_have_fewer_triangles_and_leave_no_cracks() {
    let mut studio = Studio::new(Project::new());
    let scene = "<environment> { background: (1, 0, 1); } [c] { transform: (-150, 70, 150); camera: look_at = (-70, 0, 70), fov = 30; }
        [t] { terrain: half_size = 400, height = 25, cells = 450, hill_size = 60, shading = unlit; terrain_layer: color = (0, 1, 0); }";
    let [exact, coarse] = [0, 8].map(|error| {
        let player = studio.at(0, &format!("{scene} <render> {{ lod_error: {error}; }}"));
        assert!(capture(player, 300, 300).pixels().all(|pixel| pixel.0 == [0, 255, 0]));
        player.capture(300, 300).unwrap().1
    });
    assert!(coarse.triangles * 4 < exact.triangles && exact.culled > exact.instances, "{coarse:?} {exact:?}");
}

#[test]
fn layers_follow_height_and_slope_and_are_lit_and_shadowed() {
    let mut studio = Studio::new(Project::new());
    // A plain, a slope of 45° from x = -2 to 2, and a plateau.
    write_heights(&studio.project, 81, |x, _| ((x + 2.0) / 4.0).clamp(0.0, 1.0));
    studio
        .project
        .write_png("stripes.png", &RgbaImage::from_fn(64, 64, |_, y| Rgba([0, 0, if y < 32 { 255 } else { 0 }, 255])));
    let layers = "terrain_layer: (1, 0, 0), roughness = 1; terrain_layer: (0, 1, 0), roughness = 1, steeper = 30; terrain_layer: color_map = stripes.png, tile = 8, above = 3.5, height_blend = 0;";
    let scene = |extra: &str| {
        format!(
            "{PLAN} [t] {{ terrain: heights.png, half_size = 10, height = 4{extra}; {layers} }} [sun] {{ dir_light: direction = (-2, -1, 0), color = 4; }}"
        )
    };
    let unlit = studio.picture(&scene(", shading = unlit"), 100);
    for (x, z, color) in [
        (-3.0, 0.0, [1.0, 0.0, 0.0]),
        (-1.5, 0.0, [0.0, 1.0, 0.0]),
        (1.3, 2.0, [0.0, 1.0, 0.0]),
        (1.7, 2.0, [0.0, 0.0, 1.0]),
        (6.0, 6.0, [0.0; 3]),
        (6.0, -6.0, [0.0, 0.0, 1.0]),
    ] {
        assert_shows(&unlit, plan_pixel(&unlit, x, z), color, 2.0);
    }
    // The plateau's edge throws a shadow as far as x = -6.
    let lit = studio.picture(&scene(", shading = blinn_phong"), 100);
    assert_shows(&lit, plan_pixel(&lit, -5.6, 0.0), [0.0; 3], 1.0);
    let from_the_left = studio.picture(&scene("").replace("(-2, -1, 0), color = 4", "(1, -1, 0), color = 2"), 100);
    for (x, channel, cosine) in [(-5.0, 0, 0.5_f32.sqrt()), (0.0, 1, 1.0)] {
        let shown = f32::from(from_the_left[plan_pixel(&lit, x, 0.0)][channel]);
        assert!((shown - crate::project::srgb(2.0 * cosine / PI)).abs() < 3.0, "{x} {shown}");
    }
    assert!(lit[plan_pixel(&lit, -6.4, 0.0)][0] > 150);
}

#[test]
fn noise_spans_the_height_follows_its_seed_and_makes_an_island() {
    let mut studio = surveying_studio();
    let mut survey = |given: &str| {
        studio.picture(
            &format!(
                "{PLAN} {SURVEY} [t] {{ terrain: half_size = 10, height = 8, cells = 64, octaves = 2, {given}; }}"
            ),
            128,
        )
    };
    let [first, again, other, island] = ["seed = 1", "seed = 1", "seed = 2", "island = 0.5"].map(&mut survey);
    assert!(first == again && first != other);
    for picture in [first, survey("noise = value"), survey("noise = perlin"), survey("noise = ridged")] {
        let heights = || picture.pixels().map(|pixel| pixel[0]);
        assert!(heights().min() < Some(4) && (Some(122)..Some(129)).contains(&heights().max()));
    }
    assert!(
        surveyed(&island, (3, 3)) < 0.01 && patch(&island, |pixel| pixel[0] > 64).0.distance([64.0; 2].into()) < 40.0
    );
}

#[test]
fn mistakes_in_a_terrain_are_named() {
    let project = Project::with_assets(&["well.jpg", "valley.png", "tune.ogg"]);
    let said = project.check(
        "[c] { camera: ; } [a] { terrain: valley.png, seed = 3; terrain_layer: above = 1; terrain_layer: 0.1, 0.2, 0.3; terrain_layer: above = 3, below = 2; }
        [b] { terrain: well.jpg; } [d] { terrain: tune.ogg; } [e] { terrain_layer: ; }",
        1,
    );
    let expected = [
        "`seed` has no effect",
        "first layer covers all",
        "hides all those before",
        "`above` must be less",
        "it has colours",
        "`tune.ogg`:",
        "needs a `terrain`",
    ];
    assert_has(&said, &expected);
}
