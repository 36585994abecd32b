//! The import rules of bloss.ron.

use crate::gltf_file::{Gltf, showing};
use crate::project::{BLOSS, FACING, Project, Studio, assert_has, assert_shows, position, text};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

/// The size and the format of each texture whose name has `part` in it.
fn textures(project: &Project, part: &str) -> Vec<String> {
    let all = project.inspect()["textures"].take();
    let chosen = all.as_array().unwrap().iter().filter(|texture| texture["source"].as_str().unwrap().contains(part));
    chosen
        .map(|texture| format!("{}x{} {}", texture["width"], texture["height"], texture["format"].as_str().unwrap()))
        .collect()
}

#[test]
fn rules_reach_files_and_the_images_inside_a_glb_and_the_last_one_wins() {
    let project = Project::with_assets(&["crate.glb"]);
    project.write_png("art/wide.png", &RgbaImage::from_fn(300, 100, |x, y| Rgba([x as u8, y as u8, 9, 255])));
    project.write_hdr("art/sky.hdr", |way| (way + 1.0).into());
    let scene = format!(
        "{FACING} <environment> {{ map: art/sky.hdr; }} [a] {{ model: crate.glb; }} [b] {{ shape: box; material: color_map = art/wide.png; }}"
    );
    let build = |rules: &str| {
        project.write("bloss.ron", format!("(import: [{rules}])"));
        let said = text(&project.build(&scene).stderr);
        assert!(!said.contains("warning"), "{said}");
        said
    };
    build(
        r#"(files: "*", max_size: 64), (files: "crate.glb", maps: [normal], max_size: 16, format: uncompressed), (files: "art/*.png", format: bc1)"#,
    );
    assert_eq!(textures(&project, "wide"), ["64x20 bc1_srgb"]);
    assert_eq!(textures(&project, "crate"), ["64x64 bc7_srgb", "64x64 bc5", "16x16 rg8", "64x64 bc4"]);
    assert_eq!(textures(&project, "sky.hdr")[0], "64x64 bc6h");

    let name = project.inspect()["textures"][0]["source"].take();
    build(&format!(r#"(files: {name}, max_size: 8), (files: ["art/wide.png"], format: uncompressed)"#));
    assert_eq!(
        (&*textures(&project, "crate")[0], &*textures(&project, "wide")[0]),
        ("8x8 bc7_srgb", "300x100 rgba8_srgb")
    );
    assert!(!textures(&project, "crate")[1].starts_with("8x"));
    assert_has(
        &build(&format!(r#"(files: {name}, max_size: 8, quality: best), (files: "wide.*", format: uncompressed)"#)),
        &[": 1 baked"],
    );
}

#[test]
#[cfg(unix)]
fn a_rule_reaches_an_image_that_is_laid_into_another_and_a_model_behind_a_link() {
    let project = Project::new();
    ["game/paint.png", "game/holes.png"].iter().for_each(|name| project.write_png(name, &RgbaImage::new(16, 16)));
    project.write("game/bloss.ron", r#"(import: [(files: "holes.png", max_size: 4), (files: "lib/*", scale: 2)])"#);
    project.write("game/a.bloss", "[a] { shape: box; material: color_map = paint.png, alpha_map = holes.png; }");
    project.write_quad("elsewhere/q.gltf", json!({}), &[]);
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("game/lib")).unwrap();
    project.bloss("build game/a.bloss game/lib/q.gltf --quality draft -o out.bpak");
    assert!(textures(&project, "paint") == ["4x4 bc7_srgb"] && project.inspect()["models"][0]["bounds"][1][0] == 2.0);
}

#[test]
fn a_reduced_or_bc1_texture_shows_the_same_colours() {
    let mut studio = Studio::new(Project::new());
    let lines = |x: u32, y: u32| Rgba([(x % 2) as u8 * 255, u8::from(y < 100) * 255, 0, 255]);
    studio.project.write_png("lines.png", &RgbaImage::from_fn(200, 200, lines));
    studio.project.write("bloss.ron", r#"(import: [(files: "lines.png", max_size: 20, format: bc1)])"#);
    let picture = studio.picture(
        &format!("{FACING} [q] {{ shape: box, (1, 1, 0.0001); material: color_map = lines.png, unlit = true; }}"),
        32,
    );
    assert_shows(&picture, (16, 8), [0.5, 1.0, 0.0], 4.0);
    assert_shows(&picture, (16, 24), [0.5, 0.0, 0.0], 4.0);
}

#[test]
fn scale_and_up_move_a_model_with_its_collider_and_its_clips() {
    let mut studio = Studio::new(Project::with_assets(&["robot.glb"]));
    let project = &studio.project;
    project.write("props/slab.obj", "v -100 -200 50\nv 100 -200 50\nv 100 300 50\nv -100 300 50\nf 1 2 3 4\n");
    project.write("bloss.ron", r#"(import: [(files: "props", scale: 0.01), (files: "*.OBJ", up: z)])"#);
    project.build("[slab] { model: props/slab.obj; collider: mesh; } [ball] { transform: (0, 2, -2.5); physics_object: mass = 1; collider: sphere, 0.1; }");
    let bounds: [[f32; 3]; 2] = serde_json::from_value(project.inspect()["models"][0]["bounds"].take()).unwrap();
    assert!(
        bounds.as_flattened().iter().zip([-1.0, 0.5, -3.0, 1.0, 0.5, 2.0]).all(|(a, b)| (a - b).abs() < 1e-5),
        "{bounds:?}"
    );
    assert!((position(&project.state(200), "ball").y - 0.6).abs() < 0.01);

    let [by_rule, by_transform] = [(r#"(import: [(files: "robot.glb", scale: 2, up: z)])"#, ""), ("", "transform: (0, 0, 0), (-90, 0, 0), (2, 2, 2);")].map(|(rules, transform)| {
        studio.project.write("bloss.ron", rules);
        let scene = format!("[c] {{ transform: (0, 8, -1); camera: look_at = (0, 0, -2); }} [r] {{ model: robot.glb; state_machine: Walk; {transform} }}");
        crate::project::capture(studio.at(30, &scene), 64, 64)
    });
    assert!(crate::project::mean_difference(&by_rule, &by_transform) < 0.05 && by_rule[(32, 32)] != by_rule[(0, 0)]);
}

#[test]
fn lods_are_capped_and_a_rules_quality_goes_before_the_flag() {
    let (project, mut file) = (Project::new(), Gltf::default());
    let document = showing(file.grid(40, |at| (at.extend(0.0), at)), json!({}));
    file.write(&project, "grid", document);
    let levels = |rule: &str, flag: &str| {
        project.write("bloss.ron", format!(r#"(import: [(files: "*.gltf", {rule})])"#));
        project.bloss(&format!("build grid.gltf -o out.bpak --quality {flag}"));
        project.bundle().manifest().meshes.iter().map(|mesh| mesh.layout.lods.len()).max().unwrap()
    };
    assert_eq!(
        [levels("lods: 1", "draft"), levels("lods: 0", "normal"), levels("quality: draft", "normal")],
        [2, 1, 1]
    );
    assert!(levels("quality: normal", "draft") > 2);
}

#[test]
fn a_mistake_in_the_rules_is_shown_where_it_is() {
    let project = Project::with_assets(&["crate.glb"]);
    project.write_png("unused.png", &RgbaImage::new(4, 4));
    for (rule, status, column, said) in [
        (r#"(files: "*", maxsize: 64)"#, 1, 14, "did you mean `max_size`?"),
        (r#"(files: "*", up: Z)"#, 1, 18, "did you mean `z`?"),
        (r#"(files: "*", max_size: -1)"#, 1, 0, "from 1 to 8192"),
        (r#"(files: "art\wood.png", lods: 0)"#, 1, 0, "separate folders with `/`"),
        (r#"(files: "art\tex", lods: 0)"#, 1, 0, "separate folders with `/`"),
        (r#"(files: "!a.png", lods: 0)"#, 1, 0, "a later rule"),
        (r#"(files: "*", up: "z")"#, 1, 0, "without quotes"),
        (r#"(scale: 2)"#, 1, 0, "needs its `files`"),
        (r#"(files: "crates/*", lods: 0)"#, 0, 9, "matches no file"),
        (r#"(files: "unused.png", scale: 2)"#, 0, 9, "`scale` has no effect on an image"),
        (r#"(files: "crate.glb#nothing", max_size: 8)"#, 0, 9, "its images are"),
    ] {
        project.write("bloss.ron", format!("\u{FEFF}(import: [\r\n{rule}\r\n])"));
        let found: Value = serde_json::from_slice(
            &project.expect_status(BLOSS, "check crate.glb --message-format json", status).stdout,
        )
        .unwrap();
        assert_has(&format!("{} {}", found["message"], found["help"]), &[said]);
        assert!(
            found["file"] == "bloss.ron" && found["line"] == 2 && (column == 0 || found["column"] == json!(column)),
            "{found}"
        );
    }
    // Another scene of the project may use this file.
    project.write("bloss.ron", r#"(import: [(files: "unused.png", max_size: 2)])"#);
    project.bloss("check crate.glb --deny-warnings");
}

#[test]
fn a_new_rule_makes_a_passed_test_run_again() {
    let project = Project::with_assets(&["crate.glb"]);
    project.test("crate.glb --update", 0);
    project.test("crate.glb", 0);
    project.write("bloss.ron", r#"(import: [(files: "*.glb", scale: 2)])"#);
    assert_has(&project.test("crate.glb", 1), &["size"]);
}
