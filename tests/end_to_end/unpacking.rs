//! `bloss diff` and `bloss extract`.

use crate::project::{BLOSS, Project, assert_has, mean_difference, text};
use image::RgbaImage;
use serde_json::json;

fn gradient(blue: u8) -> RgbaImage {
    RgbaImage::from_fn(32, 16, |x, y| [x as u8 * 8, y as u8 * 4, blue, 255].into())
}

#[test]
fn diff_tells_of_entities_assets_and_bytes() {
    let project = Project::new();
    let build = |name: &str, scene: &str, blue| {
        project.write_png("paint.png", &gradient(blue));
        project.write_quad("sign.gltf", json!({"emissiveTexture": {"index": 0}}), &["paint.png"]);
        project.write("scene.bloss", format!("[sign] {{ model: sign.gltf; }} {scene}"));
        project.bloss(&format!("build scene.bloss -o {name}.bpak"));
    };
    build("a", "[post] { transform: (1, 0, 0); } [post] { transform: (2, 0, 0); } [lamp] { point_light: ; }", 0);
    build(
        "b",
        "[post] { transform: (2, 0, 0); } [lamp] { point_light: color = 5; } [ball] { shape: box; } <render> { msaa: false; }",
        200,
    );
    assert_has(&text(&project.bloss("diff a.bpak a.bpak").stdout), &["the same"]);

    let said = text(&project.expect_status(BLOSS, "diff a.bpak b.bpak", 1).stdout);
    let expected = [
        "config `render`: msaa: true → false",
        "entity `post`: removed; it was (transform: (position: (1, 0, 0)))",
        "entity `lamp`: point_light.color: (1, 1, 1) → (5, 5, 5)",
        "entity `ball`: added",
        "shape `box`: added",
        "texture `paint.png`: mean: ",
        "texture `paint.png`: data: changed",
    ];
    assert_has(&said, &expected);
    assert_eq!(said.lines().take_while(|line| !line.is_empty()).count(), expected.len(), "{said}");
    let [before, after] = ["a.bpak", "b.bpak"].map(|file| project.read(file).len());
    let total: Vec<&str> = said.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(total.join(" "), format!("total {before} {after} +{}", after - before));

    project.write("menu.bloss", "[title] { }");
    project.bloss("build scene.bloss menu.bloss -o c.bpak");
    assert_has(&text(&project.expect_status(BLOSS, "diff b.bpak c.bpak", 1).stdout), &["stage `menu`: added"]);
    assert_has(&text(&project.expect_status(BLOSS, "diff a.bpak menu.bloss", 1).stderr), &["not a bloss bundle"]);
}

#[test]
fn extracted_files_are_like_their_sources_and_build_the_same_picture() {
    let project = Project::new();
    project.write_hdr("sky.hdr", |way| (way * 0.4 + 0.5).into());
    project.write_png("paint.png", &gradient(90));
    project.write_png(
        "bumps.png",
        &RgbaImage::from_fn(8, 8, |x, _| if x < 4 { [204, 128, 230, 255] } else { [128, 128, 255, 255] }.into()),
    );
    let turned = json!({"KHR_texture_transform": {"offset": [0.2, 0.1], "rotation": 0.5, "scale": [2, -1]}});
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": turned}, "metallicRoughnessTexture": {"index": 0}},
        "normalTexture": {"index": 1},
    });
    project.write_quad("sign.gltf", material, &["paint.png", "bumps.png"]);
    let scene = |sky: &str, sign: &str, ball: &str| {
        format!(
            "<environment> {{ map: {sky}; }} [sun] {{ dir_light: ; }} [../a] {{ model: {sign}; collider: mesh; }} [b] {{ {ball}; transform: (2, 0, 0); }}"
        )
    };
    let original = project.picture(&scene("sky.hdr", "sign.gltf", "shape: sphere, 1"), 96);
    project.bloss("build scene.bloss -o out.bpak");
    let before = project.files();
    let listed = text(&project.bloss("extract out.bpak -o out").stdout);
    let written: Vec<String> = project.files().difference(&before).cloned().collect();
    assert!(
        written.len() == listed.lines().count() + 1
            && listed.lines().all(|file| written.contains(&format!("out/{file}")))
    );

    // It may replace its own files, but not the source that has the same name.
    project.write("out/sign.bin", "stale");
    project.bloss("extract out.bpak -o out");
    let source = project.read("sign.gltf");
    project.expect_status(BLOSS, "extract out.bpak -o .", 1);
    assert!(project.read("sign.gltf") == source);

    for (mip, size) in [(0, (32, 16)), (3, (4, 2)), (5, (1, 1))] {
        assert_eq!(project.image(&format!("out/textures/paint/mip{mip}.png")).dimensions(), size);
    }
    for name in ["paint", "bumps"] {
        assert!(
            mean_difference(
                &project.image(&format!("out/textures/{name}/mip0.png")),
                &project.image(&format!("{name}.png"))
            ) < 2.5
        );
    }
    let collider = written.iter().find(|file| file.starts_with("out/colliders/")).unwrap();
    assert_eq!(project.text(collider).lines().map(|line| &line[..1]).collect::<String>(), "vvvvff");
    // A cosine lobe keeps two thirds of a linear gradient. The top row looks along +Y.
    let irradiance = image::open(project.path("out/environments/sky/irradiance-mip0.hdr")).unwrap().into_rgb32f();
    assert!((irradiance[(0, 0)][1] - (0.5 + 0.4 * 2.0 / 3.0)).abs() < 0.02);

    let again = project.picture(
        &scene(
            "out/environments/sky/sky-mip0.hdr",
            "out/sign.gltf",
            "model: out/sphere.gltf; material: roughness = 0.5",
        ),
        96,
    );
    assert!(mean_difference(&original, &again) < 1.0, "{}", mean_difference(&original, &again));
    let triangles = |file: &str| {
        project.bloss(&format!("build out/{file}.gltf -o out.bpak"));
        project.inspect()["models"][0]["triangles"].as_u64().unwrap()
    };
    assert!(triangles("sphere-lod1") < triangles("sphere"));
}
