//! Users' WGSL: what it draws, its parameters, and its errors.

use crate::project::{
    BLOSS, MATTE_FLOOR, PLAN, Project, Studio, assert_has, assert_shows, capture, on_plan, patch, plan_pixel, text,
};
use serde_json::Value;
use std::f32::consts::PI;

/// Its names are those of the player's own shaders, which must not matter.
const GLOW: &str = "var<private> frame: vec3f = vec3f(0.1, 0.2, 0.3);
var<private> lights = 1.0;
var<private> scratch: f32;
struct Look { gain: f32 }
const PI = 3.0;
fn exposed(look: Look) -> vec3f { scratch = modf(look.gain + 0.5).whole; return frame * scratch * PI / 3.0; }
fn surface(point: Point, given: Surface) -> Surface {
    var out = given;
    out.emissive = exposed(Look(lights));
    return out;
}";

#[test]
fn parameters_come_from_the_file_the_scene_a_prefab_and_the_game() {
    let mut studio = Studio::new(Project::new());
    studio.project.write("glow.wgsl", GLOW);
    let scene = "prefab tile { shape: plane, (2, 2); shader: glow.wgsl; } prefab red : tile { shader: frame = (0.25, 0, 0), lights = 2; }
        [a : tile] { transform: (-6, 0, 0); } [b : red] { } [d : red] { transform: (6, 0, 0); shader: frame = 0.125; }";
    let player = studio.at(0, &format!("{PLAN} {scene}"));
    let picture = capture(player, 20, 20);
    for (x, color) in [(4, [0.1, 0.2, 0.3]), (10, [0.5, 0.0, 0.0]), (16, [0.25; 3])] {
        assert_shows(&picture, (x, 10), color, 1.0);
    }
    assert_eq!(player.capture(20, 20).unwrap().1.draw_calls, 1);
    assert!(
        player.set_shader_parameter("a", "lights", &[3.0]) && !player.set_shader_parameter("a", "frame", &[1.0, 2.0])
    );
    assert_shows(&capture(player, 20, 20), (4, 10), [0.3, 0.6, 0.9], 1.0);
}

#[test]
fn a_surface_knows_its_place_the_time_and_its_derivatives_at_the_edges_of_triangles() {
    let mut studio = Studio::new(Project::new());
    let shader = "var<private> zoom = 1.0; fn surface(point: Point, given: Surface) -> Surface {
        var out = given; out.color = vec3f(point.local.x * 0.5 + 0.5, fwidth(point.local.z * zoom), point.seconds); return out; }";
    studio.project.write("probe.wgsl", shader);
    for path in ["forward", "deferred"] {
        let scene = format!(
            "{PLAN} <render> {{ path: {path}; }} [t] {{ shape: plane, (20, 20); transform: (5, 0, 0); material: unlit = true; shader: probe.wgsl, zoom = -20; }}"
        );
        let picture = capture(studio.at(25, &scene), 40, 40);
        for (x, y, _) in picture.enumerate_pixels() {
            assert_shows(&picture, (x, y), [(on_plan(&picture, (x, y)).x - 5.0) / 40.0 + 0.5, 0.5, 0.25], 1.0);
        }
    }
}

#[test]
fn displacement_and_holes_reach_the_light_and_the_shadow() {
    let mut studio = Studio::new(Project::new());
    let shader = "fn displace(point: Point) -> vec3f { return vec3f(-20.0, point.position.x - 20.0, 0.0); }
        fn surface(point: Point, given: Surface) -> Surface { if point.position.z > 0.0 { discard; } return given; }";
    studio.project.write("ramp.wgsl", shader);
    let ramp = "[ramp] { shape: plane, (1, 4); transform: (20, 4, 0); material: color = 1, specular = 0; shader: ramp.wgsl, reach = 21; }";
    let picture = studio.picture(
        &format!("{PLAN} {MATTE_FLOOR} {ramp} [sun] {{ dir_light: direction = (1, -1, 0), color = 2; }}"),
        100,
    );
    // The ramp now faces the sun, and its shadow runs from x = 2 to 6.
    let floor = 2.0 / PI * 0.5_f32.sqrt();
    for (x, z, light) in [
        (0.0, -2.0, 2.0 / PI),
        (0.0, 2.0, floor),
        (2.4, -2.0, 0.0),
        (5.6, -2.0, 0.0),
        (6.4, -2.0, floor),
        (4.0, 2.0, floor),
    ] {
        assert_shows(&picture, plan_pixel(&picture, x, z), [light; 3], 2.0);
    }
}

#[test]
fn a_pass_reads_the_picture_in_its_place_among_the_others() {
    let mut studio = Studio::new(Project::new());
    studio.project.write(
        "shift.wgsl",
        "var<private> by = vec2f(); fn pixel(here: Pixel) -> vec3f { return picture(here.uv - by / here.size); }",
    );
    studio.project.write(
        "swap.wgsl",
        "fn pixel(here: Pixel) -> vec3f { return select(here.color, here.color.gbr, here.position.x > 25.0); }",
    );
    let card = "[card] { shape: plane, (1, 1); material: (1, 0, 0), unlit = true; }";
    let player = studio.at(0, &format!("{PLAN} {card} <post_processing> {{ shader_pass: swap.wgsl, position = 2; shader_pass: shift.wgsl, position = 1, by = (10, -5); }}"));
    assert_eq!(patch(&capture(player, 40, 40), |pixel| pixel == [0, 0, 255]), ([30.0, 15.0].into(), 16));
    assert!(player.set_shader_parameter("shift.wgsl", "by", &[-3.0]));
    assert_eq!(patch(&capture(player, 40, 40), |pixel| pixel == [255, 0, 0]), ([17.0, 17.0].into(), 16));
}

#[test]
fn an_error_points_at_the_users_own_line() {
    let project = Project::new();
    project.write("scene.bloss", "[c] { camera: ; } [a] { shape: box; shader: own.wgsl; }");
    let body = |line: &str| {
        format!(
            "// Größe\r\nfn surface(point: Point, given: Surface) -> Surface {{\r\n    {line}\r\n    return given;\r\n}}\r\n"
        )
    };
    let before = |line: &str| format!("\n\n{line}\n{}", body(""));
    let cases = [
        (body("let a = 1.0 +;"), 18, "expected expression"),
        (body("let ü = point.speed;"), 19, "`speed`"),
        (body("let a = given.colour;"), 19, "did you mean `color`?"),
        (body("let a = given.uv;"), 19, "a `Point` has `position`, `local`"),
        (body("let a = lights[0];"), 13, "`lights`"),
        (body("let a = point.uv * point.normal;"), 13, "vec2<f32>"),
        (body("return point.normal;"), 12, "return"),
        (body("var a = given; a.color = 1.0;"), 30, "different types"),
        (body("let a = pow(point.normal, 2.0);"), 13, "#2: `vec3<f32>`\""),
        (before("struct Surface { a: f32 }"), 8, "give yours another"),
        (before("@group(0) @binding(0) var<uniform> a: f32;"), 23, "var<private>"),
        (before("override a: f32;"), 1, "var<private>"),
        (before("fn displace(a: vec3f) -> vec3f { return a; }"), 1, "fn displace(point: Point) -> vec3f"),
        (before("fn displace(a: Point) -> vec3f { return color_map(a.uv).rgb; }"), 1, "runs for vertices"),
    ];
    for (shader, column, words) in cases {
        project.write("own.wgsl", &shader);
        let said = text(&project.expect_status(BLOSS, "check scene.bloss --message-format json", 1).stdout);
        let error: Value = serde_json::from_str(&said).unwrap();
        assert!(
            error["code"] == "E0305" && error["file"] == "own.wgsl" && error["line"] == 3 && error["column"] == column,
            "{shader}\n{said}"
        );
        assert_has(&said, &[words]);
    }
}

#[test]
fn mistakes_in_the_use_of_a_shader_are_named() {
    let project = Project::new();
    project.write("glow.wgsl", GLOW);
    let scene = "[c] { camera: ; } <post_processing> { shader_pass: glow.wgsl; }
        [a] { shape: box; shader: glow.wgsl, ligths = 2, frame = (1, 2), reach = 2; } [b] { shape: box; shader: glow.wgsl, lights = high; }";
    let expected = [
        "it is a material, and not a pass",
        "did you mean `lights`?",
        "`frame` takes 3 numbers, found 2",
        "`reach` has no effect",
        "expected a number for `lights`",
    ];
    assert_has(&project.check(scene, 1), &expected);
}
