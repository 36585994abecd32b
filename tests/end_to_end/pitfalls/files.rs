use crate::project::{BLOSS, FACING, Project, Studio, assert_has, assert_shows, finish, text};
use image::{Rgba, RgbaImage};
use serde_json::json;

const SQUARE: &str = "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";

fn stripes() -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, _| Rgba(if x < 16 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }))
}

#[test]
fn a_uri_is_decoded_once_and_one_that_is_not_encoded_still_loads() {
    let project = Project::new();
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "emissiveTexture": {"index": 1}, "occlusionTexture": {"index": 2}});
    project.write_quad("q.gltf", material, &["a%20b.png", "c d.png", "e%2520f.png"]);
    project.replace("q.gltf", "quad.bin", "10%.bin");
    project.write("10%.bin", project.read("quad.bin"));
    for (name, grey) in [("a b.png", 1), ("c d.png", 2), ("e%20f.png", 3)] {
        project.write_png(name, &RgbaImage::from_pixel(4, 4, Rgba([grey * 60; 4])));
    }
    let build = || text(&project.build(&format!("{FACING} [q] {{ model: q.gltf; }}")).stderr);
    assert_has(&build(), &["`10%.bin` is not percent-encoded"]);
    assert_eq!(build().matches("warning[").count(), 1);
    let textures = project.inspect()["textures"].take();
    assert_eq!([0, 1, 2].map(|index| textures[index]["source"].as_str().unwrap()), ["a b.png", "e%20f.png", "c d.png"]);
    project.write_png("a b.png", &stripes());
    assert_has(&build(), &[": 1 baked"]);
}

#[test]
fn an_mtl_line_may_have_options_back_slashes_and_spaces() {
    let mut studio = Studio::new(Project::new());
    studio.project.write("art/q.obj", SQUARE.replace("m.mtl", "lib\\m.mtl"));
    studio.project.write_png("art/lib/tex/old wood.png", &stripes());
    for line in ["map_Kd -s 2 2 1 tex\\old wood.png", "MAP_KD \"tex\\old wood.png\" -s 2,0 2,0 1"] {
        studio.project.write("art/lib/m.mtl", format!("newmtl m\r\n{line}\r\n"));
        let picture = studio.picture(&format!("{FACING} [q] {{ model: art/q.obj; material: unlit = true; }}"), 32);
        [4, 20].into_iter().for_each(|x| assert_shows(&picture, (x, 16), [1.0, 0.0, 0.0], 3.0));
        [12, 28].into_iter().for_each(|x| assert_shows(&picture, (x, 16), [0.0, 1.0, 0.0], 3.0));
    }
}

#[test]
fn wrong_letter_case_is_named_with_the_real_spelling() {
    let project = Project::new();
    project.write_png("tex/wood.png", &stripes());
    assert_has(
        &project.check("[a] { shape: box; material: color_map = Tex/Wood.PNG; }", 1),
        &["wrong letter case", "write `tex/wood.png`"],
    );

    // A model cannot be edited so easily, so it gets the file and a warning.
    project.write("q.obj", SQUARE);
    let [wrong, right] = ["Tex/Wood.PNG", "tex/wood.png"].map(|path| {
        project.write("m.mtl", format!("newmtl m\nmap_Kd {path}\n"));
        (text(&project.build(&format!("{FACING} [q] {{ model: q.obj; }}")).stderr), project.read("out.bpak"))
    });
    assert_has(&wrong.0, &["refers to `Tex/Wood.PNG`, but the file is spelled `tex/wood.png`"]);
    assert!(wrong.1 == right.1 && !right.0.contains("warning"));
}

#[test]
fn an_lfs_pointer_is_named_as_one_at_the_line_that_uses_it() {
    let project = Project::new();
    project.write(
        "wood.png",
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 1234\n", "0".repeat(64)),
    );
    project.write_quad("q.gltf", json!({"normalTexture": {"index": 0}}), &["wood.png"]);
    project.write("q.obj", SQUARE);
    project.write("m.mtl", "newmtl m\nmap_Kd wood.png\n");
    for user in ["shape: box; material: color_map = wood.png", "model: q.gltf", "model: q.obj"] {
        assert_has(
            &project.check(&format!("{FACING}\n[a] {{ {user}; }}"), 1),
            &["wood.png` is a Git LFS pointer", "scene.bloss:2:", "git lfs pull"],
        );
    }
}

#[test]
fn a_model_cannot_reach_outside_its_folder_and_the_project() {
    let project = Project::new();
    project.write_png("private.png", &stripes());
    project.write("game/q.obj", SQUARE);
    let absolute = project.path("private.png").to_str().unwrap().replace('\\', "/");
    let mut paths = vec!["../private.png", "..\\PRIVATE.png", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, project.path("game/link.png")).unwrap();
        paths.push("link.png");
    }
    for path in paths {
        project.write_quad("game/q.gltf", json!({"normalTexture": {"index": 0}}), &[path]);
        assert_has(&text(&project.expect_status(BLOSS, "check game/q.gltf --root game", 1).stderr), &["E0303"]);
        project.bloss("check game/q.gltf --root .");
        project.write("game/m.mtl", format!("newmtl m\nmap_Kd {path}\n"));
        assert_has(
            &text(&project.bloss("build game/q.obj --root game --quality draft -o out.bpak").stderr),
            &["a texture is left out"],
        );
        assert!(project.bundle().manifest().models[0].materials[0].maps.is_empty(), "{path}");
    }
}

#[test]
fn the_home_folder_is_no_project_just_because_a_command_runs_there() {
    let project = Project::new();
    project.write_png("private/photo.png", &stripes());
    for (uri, said) in [("../private/photo.png", "E0303"), ("../private/phot.png", "check the spelling")] {
        project.write_quad("downloads/q.gltf", json!({"normalTexture": {"index": 0}}), &[uri]);
        let home = ["HOME", "USERPROFILE"].map(|name| (name, project.path("")));
        assert_has(&text(&finish(project.command(BLOSS, "check downloads/q.gltf").envs(home), 1).stderr), &[said]);
    }
}
