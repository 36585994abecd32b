//! Debug views, effects that are switched off, and pipelines that are made at load.

use crate::project::{BLOSS, MATTE_FLOOR, PLAN, Project, Studio, capture, finish, patch, plan_pixel, run_for};
use bloss_player::{DebugView, Effect, Input, Switches};
use image::RgbImage;
use std::path::Path;

#[test]
fn normals_are_shown_as_they_are_whatever_the_tone_map() {
    let project =
        Project::built(&format!("{PLAN} <render> {{ tone_map: aces; exposure: 9; }} [b] {{ shape: sphere, 10; }}"));
    project.play("--debug normals --size 100x100 --screenshot out.png");
    let picture = project.image("out.png");
    for pixel in [(50, 50), (80, 40), (20, 70)] {
        let flat = crate::project::on_plan(&picture, pixel) / 10.0;
        let expected = flat.with_y((1.0 - flat.length_squared()).sqrt()) * 127.5 + 127.5;
        assert!(expected.abs_diff_eq(picture[pixel].0.map(f32::from).into(), 2.0), "{:?} {expected}", picture[pixel]);
    }
}

#[test]
fn colliders_and_wireframes_follow_the_geometry() {
    let scene = "[free] { transform: (-5, 0, -5); collider: box, (2.05, 1, 3.05); } [trigger] { transform: (5, 0, -5); collider: sphere, 3, trigger = true; }
        [ground] { transform: (0, 0, 5); collider: box, (1, 1, 1); } [resting] { transform: (0, 1.5, 5); collider: sphere, 0.5; physics_object: ; }
        [sheet] { shape: plane, (2, 2); transform: (6, 0, 6); material: color = 1, unlit = true; } <render> { msaa: false; }";
    let mut studio = Studio::new(Project::new());
    let player = studio.at(20, &format!("{PLAN} {scene}"));
    player.set_switches(Switches::new(&[], &[DebugView::Colliders, DebugView::Wireframe]));
    let picture = capture(player, 200, 200);
    let extent = |color: [u8; 3]| {
        let pixels = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 == color);
        pixels.fold([200, 200, 0, 0], |[left, top, right, bottom], (x, y, _)| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        })
    };
    for (color, expected) in
        [([0, 255, 0], [29, 19, 70, 80]), ([255, 255, 0], [120, 20, 179, 79]), ([255, 0, 0], [90, 140, 109, 159])]
    {
        assert!(
            extent(color).iter().zip(expected).all(|(found, wanted)| found.abs_diff(wanted) <= 1),
            "{color:?} {:?}",
            extent(color)
        );
    }
    // One diagonal of the sheet is an edge, and crosses each row once.
    assert!((145..175).all(|y| (143..177).filter(|&x| picture[(x, y)][0] < 200).count() == 1));
}

#[test]
fn cascades_change_colour_at_their_splits_and_lods_with_distance() {
    let strongest = |picture: &RgbImage, pixel| (0..3).max_by_key(|&channel| picture[pixel][channel]).unwrap();
    let mut studio = Studio::new(Project::new());
    let steps = "for $i in 0..3 { [step] { shape: plane, (3, 3); transform: ($i * 6 - 6, 20.5 - $i * 5.5, 0); } } [sun] { dir_light: direction = (0, -1, 0), color = 3; }";
    let player = studio.at(0, &format!("{PLAN} {steps} <shadows> {{ distance: 40; splits: 0.25, 0.5; }}"));
    player.show(DebugView::Cascades, true);
    let picture = capture(player, 20, 20);
    assert_eq!([-6.0, 0.0, 6.0].map(|x| strongest(&picture, plan_pixel(&picture, x, 0.0))), [0, 1, 2]);

    let player = studio.at(0, &format!("{PLAN} [ball] {{ shape: sphere, 9; material: unlit = true; }}"));
    player.show(DebugView::Lods, true);
    let [large, small] = [2000, 100].map(|side| {
        let (picture, stats) = player.capture(side, side).unwrap();
        (picture.rgb.as_chunks::<3>().0[(side * side / 2 + side / 2) as usize], stats.triangles)
    });
    assert!(large.0[0] > 200 && large.0[1] < 100 && small.0 != large.0 && small.1 < large.1, "{large:?} {small:?}");
}

#[test]
fn the_statistics_take_one_row_for_each_count() {
    let mut studio = Studio::new(Project::new());
    let player = studio.at(0, &format!("{PLAN} {MATTE_FLOOR}"));
    player.show(DebugView::Stats, true);
    let (picture, stats) = (capture(player, 300, 200), player.capture(300, 200).unwrap().1);
    let has_ink = |row: u32| {
        patch(&image::imageops::crop_imm(&picture, 0, row * 10, 300, 10).to_image(), |pixel| pixel[0] > 200).1 > 0
    };
    assert_eq!(
        (0..20).take_while(|&row| has_ink(row)).count(),
        stats.named().iter().filter(|(_, count)| *count > 0).count()
    );
}

#[test]
fn an_effect_that_is_switched_off_looks_as_if_the_scene_lacked_it() {
    let parts = [
        (Effect::DirLights, "[sun] { dir_light: direction = (1, -1, 0); }", ""),
        (Effect::PointLights, "[lamp] { transform: (5, 2, 5); point_light: color = 4; }", ""),
        (Effect::SpotLights, "[spot] { transform: (-5, 4, 5); spot_light: color = 9; }", ""),
        (Effect::Shadows, "<shadows> { resolution: 256; }", "<shadows> { enabled: false; }"),
        (Effect::AmbientOcclusion, "<ambient_occlusion> { radius: 4; }", ""),
        (Effect::Water, "[pool] { water: 2, 2; transform: (5, 1, -5); }", ""),
        (Effect::Terrain, "[hill] { terrain: half_size = 2, height = 1, cells = 8; transform: (-5, 0, -5); }", ""),
        (Effect::Sprites, "[tree] { sprite: pine.png, size = 3; transform: (0, 3, 6); }", ""),
        (Effect::Shaders, "shader: dissolve.wgsl; } [ball] {", "} [ball] {"),
        (Effect::PostPasses, "<post_processing> { glow: 1, 0.1; vignette_pass: radius = 0.6; }", ""),
    ];
    let scene = |lacking: Option<Effect>| {
        let part = |(effect, with, without): &(Effect, &'static str, &'static str)| {
            if lacking == Some(*effect) { *without } else { *with }
        };
        let [rest @ .., shader, passes] = parts.each_ref().map(part);
        format!(
            "{PLAN} {MATTE_FLOOR} <environment> {{ color: 0.2; }} {} [block] {{ shape: box, (2, 2, 2); {shader} }} {passes}",
            rest.concat()
        )
    };
    let mut studio = Studio::new(Project::with_assets(&["pine.png", "dissolve.wgsl", "grass.jpg"]));
    let player = studio.at(0, &scene(None));
    let whole = capture(player, 48, 48);
    let switched = parts.map(|(effect, ..)| {
        player.set_switches(Switches::new(&[effect], &[]));
        capture(player, 48, 48)
    });
    for ((effect, ..), switched) in parts.into_iter().zip(switched) {
        let lacking = studio.picture(&scene(Some(effect)), 48);
        assert!(
            switched != whole && switched.iter().zip(lacking.iter()).all(|(a, b)| a.abs_diff(*b) <= 1),
            "{effect:?}"
        );
    }
    let player = studio
        .at(0, &format!("{PLAN} [lawn] {{ shape: plane, (10, 10); material: color_map = grass.jpg, unlit = true; }}"));
    let textured = capture(player, 48, 48);
    player.switch(Effect::Textures, false);
    let plain = capture(player, 48, 48);
    let mean = textured.pixels().map(|pixel| f32::from(pixel[1])).sum::<f32>() / (48.0 * 48.0);
    assert!(plain.pixels().all(|pixel| *pixel == plain[(0, 0)]) && (f32::from(plain[(0, 0)][1]) - mean).abs() < 3.0);
}

#[test]
fn no_pipeline_is_made_after_the_load_whatever_is_shown_or_switched() {
    let (project, scenes) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes"));
    let stages = [
        "many_lights",
        "lights",
        "occlusion",
        "shading",
        "water",
        "sprites",
        "shaders",
        "particles",
        "text",
        "post",
        "animation",
    ];
    finish(
        project
            .command(BLOSS, "build --quality draft -o out.bpak")
            .args(stages.map(|name| scenes.join(name).with_extension("bloss"))),
        0,
    );
    let mut player = project.player();
    player.load_pipelines().unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    for stage in stages {
        player.change_stage(stage).unwrap();
        for round in 0..6 {
            let mut view = player.viewpoint();
            // It also looks away, and from under the ground.
            (view.forward, view.eye.y) =
                (view.forward * if round == 1 { -1.0 } else { 1.0 }, if round == 2 { -0.5 } else { view.eye.y });
            assert_eq!(
                player.capture_from(view, 24, 16).unwrap().1.new_pipelines,
                0,
                "{stage} {round} {:?}",
                player.switches()
            );
            let without: Vec<Effect> = Effect::ALL.iter().copied().filter(|_| random.u8(..4) == 0).collect();
            player.set_switches(Switches::new(
                &without,
                &DebugView::ALL.iter().copied().filter(|_| random.u8(..3) == 0).collect::<Vec<_>>(),
            ));
            run_for(&mut player, 40, &Input::default());
        }
    }
}
