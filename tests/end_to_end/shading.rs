//! Blinn-Phong, unlit, glass and cloth against their formulas, and the two paths against each other.

use crate::project::{
    ASSETS, BLOSS, PLAN, Project, Studio, assert_has, assert_shows, capture, finish, on_plan, patch, text,
};
use bloss_player::Shading;
use glam::Vec3;
use std::f32::consts::PI;
use std::path::Path;

#[test]
fn blinn_phong_has_the_three_terms_and_the_attenuation_of_bloss1() {
    let mut studio = Studio::new(Project::new());
    let scene = "[floor] { shape: plane, (50, 50); material: color = (0.8, 0.4, 0.2), shininess = 32; }
        [lamp] { transform: (2, 3, -1); point_light: (0.1, 0.2, 0.3), (2, 2, 1), (1, 0.5, 1), 0.5, 0.1, 0.02; }";
    for path in ["forward", "deferred"] {
        let picture = studio.picture(&format!("{PLAN} {scene} <render> {{ shading: blinn_phong; path: {path}; }}"), 60);
        for (x, y, _) in picture.enumerate_pixels() {
            let (to_light, distance) = (Vec3::new(2.0, 3.0, -1.0) - on_plan(&picture, (x, y))).normalize_and_length();
            let diffuse = Vec3::new(0.8, 0.4, 0.2) * (Vec3::new(0.1, 0.2, 0.3) + Vec3::new(2.0, 2.0, 1.0) * to_light.y);
            let highlight = Vec3::new(1.0, 0.5, 1.0) * (to_light + Vec3::Y).normalize().y.powi(32);
            assert_shows(
                &picture,
                (x, y),
                ((diffuse + highlight) / PI / (0.5 + 0.1 * distance + 0.02 * distance * distance)).into(),
                1.0,
            );
        }
    }
}

#[test]
fn a_material_chooses_its_shading_over_the_stage_and_the_stage_can_change_while_it_plays() {
    let floors = "[a] { shape: plane, (5, 10); transform: (-5, 0, 0); material: color = 0.5; }
        [b] { shape: plane, (5, 10); transform: (5, 0, 0); material: color = 0.25, shading = unlit; }
        [sun] { dir_light: ambient = 2, color = 0, direction = (0, -1, 0); }";
    let mut studio = Studio::new(Project::new());
    let player = studio.at(0, &format!("{PLAN} {floors}"));
    for (shading, left) in [(Shading::Pbr, 0.0), (Shading::BlinnPhong, 1.0 / PI), (Shading::Unlit, 0.5)] {
        player.set_shading(shading);
        let picture = capture(player, 8, 8);
        assert_shows(&picture, (1, 4), [left; 3], 1.0);
        assert_shows(&picture, (6, 4), [0.25; 3], 1.0);
    }
}

#[test]
fn glass_tints_by_its_thickness_and_bends_by_snells_law() {
    let mut studio = Studio::new(Project::new());
    let pane = |turn: u32, extra: &str| {
        let glass = format!(
            "[pane] {{ shape: plane, (8, 8); transform: (0, 10, 0), (0, 0, {turn}); material: (1, 1, 1), 0, 0, transmission = 1, {extra}; }}"
        );
        format!("{PLAN} {glass} [card] {{ shape: plane, (1, 1); material: color = 0.8, unlit = true; }}")
    };
    let tinted =
        studio.picture(&pane(0, "thickness = 3, attenuation_color = (1, 0.5, 0.1), attenuation_distance = 2"), 100);
    // The surface reflects 4%.
    assert_shows(&tinted, (50, 50), [1.0_f32, 0.5, 0.1].map(|left| 0.8 * 0.96 * left.powf(3.0 / 2.0)), 2.0);
    for (ior, thickness) in [(1.5, 0.0), (1.5, 5.0), (2.0, 5.0)] {
        let (center, _) =
            patch(&studio.picture(&pane(40, &format!("thickness = {thickness}, ior = {ior}")), 200), |pixel| {
                pixel[0] > 100
            });
        let deviation = 40_f32.to_radians() - (40_f32.to_radians().sin() / ior).asin();
        assert!((center.x - 100.0 + 10.0 * thickness * deviation.sin()).abs() < 1.0, "{ior} {center}");
    }
}

/// Estevez and Kulla's distribution with Neubelt and Pettineo's masking, times the light's cosine.
fn sheen(to_eye: Vec3, to_light: Vec3, roughness: f32) -> f32 {
    let (sine, power) = ((to_eye + to_light).normalize().cross(Vec3::Y).length(), roughness.powi(-2));
    (2.0 + power) * sine.powf(power) / (2.0 * PI) * to_light.y / (4.0 * (to_light.y + to_eye.y - to_light.y * to_eye.y))
}

#[test]
fn sheen_follows_its_formula_under_a_sun_and_its_integral_under_an_even_sky() {
    let mut studio = Studio::new(Project::new());
    for (roughness, rise) in [(0.3, 0.4), (0.6, 0.25), (1.0, 2.0)] {
        let scene = format!(
            "[c] {{ transform: (10, 10 * {rise}, 0); camera: look_at = (0, 0, 0), projection = orthographic; }}
            [cloth] {{ shape: plane, (50, 50); material: color = 0, specular = 0, sheen_color = (1, 0.5, 0), sheen_roughness = {roughness}; }}"
        );
        let (to_eye, to_light) = (Vec3::new(1.0, rise, 0.0).normalize(), Vec3::new(1.0, 0.5, 1.0).normalize());
        let sunlit = studio.picture(&format!("{scene} <environment> {{ color: 0; }} [s] {{ dir_light: direction = (-1, -0.5, -1), color = 2, shadows = false; }}"), 9);
        assert_shows(&sunlit, (4, 4), [2.0, 1.0, 0.0].map(|part| part * sheen(to_eye, to_light, roughness)), 1.0);

        let even = (0..20_000).map(|index| {
            let (height, (sin, cos)) = ((index as f32 + 0.5) / 20_000.0, (index as f32 * 2.399_963).sin_cos());
            sheen(to_eye, Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt() + Vec3::Y * height, roughness)
        });
        let (albedo, shown) = (
            even.sum::<f32>() * 2.0 * PI / 20_000.0,
            studio.picture(&format!("{scene} <environment> {{ color: 1; }} <render> {{ gamma: 1; }}"), 9),
        );
        assert!(
            (f32::from(shown[(4, 4)][0]) / 255.0 - albedo).abs() < 0.05,
            "{roughness} {albedo} {:?}",
            shown[(4, 4)]
        );
    }
}

#[test]
fn forward_and_deferred_agree_on_every_sample() {
    let (project, samples) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes"));
    let files = [samples.clone(), samples.join("stages")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let scenes: Vec<_> = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == "bloss"))
        .collect();
    let run = |path: &str, flag: &str| {
        for scene in &scenes {
            let text = std::fs::read_to_string(scene).unwrap().replace("../../", "../").replace("../assets-src", ".");
            // The paths must agree on any baked light, so a coarse one will do.
            let text = text.replace("probes: 30000", "probes: 3000");
            let added = format!(
                "<render> {{ path: {path}; msaa: false; }} <test both_paths> {{ compare: picture; ticks: 60; }}"
            );
            project.write(&format!("scenes/{}", scene.file_name().unwrap().display()), text + &added);
        }
        text(
            &finish(
                project
                    .command(BLOSS, &format!("test scenes --quality draft --filter both_paths {flag} --root"))
                    .arg(ASSETS),
                0,
            )
            .stdout,
        )
    };
    run("forward", "--update");
    assert_has(&run("deferred", ""), &[&format!("\n{} passed", scenes.len())]);
}
