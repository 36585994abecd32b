//! `bloss-player` as a library.

use crate::project::Project;
use bloss_player::Input;
use glam::Vec3;

#[test]
fn the_fly_camera_turns_and_moves_by_its_input_with_or_without_a_collider() {
    for body in ["", "collider: sphere;"] {
        let scene = format!(
            "<physics> {{ gravity: (0, 0, 0); }} [c] {{ camera: ; camera_controller: (1, 2, 3), 0.5; {body} }}"
        );
        let mut player = Project::built(&scene).player();
        let fly = Input::default().with("move_right", 1.0).with("move_up", 1.0).with("move_forward", 1.0);
        player.step(&Input::default().with("look_right", 180.0));
        (0..100).for_each(|_| player.step(&fly));
        // It now faces +Z, so its right is -X.
        let position = Vec3::from(player.state().entities[0].position);
        assert!(position.abs_diff_eq(Vec3::new(-1.0, 2.0, 3.0), 1e-3), "{body} {position}");
    }
}

#[test]
fn a_running_player_can_swap_its_bundle() {
    let glowing = |color: &str| {
        Project::built(&format!(
            "<render> {{ tone_map: none; }} <environment> {{ color: 0; }} [b] {{ shape: box; material: emissive = {color}; }}"
        ))
    };
    let mut player = glowing("(1, 0, 0)").player();
    player.step(&Input::default());
    assert_eq!(player.capture(5, 5).unwrap().0.rgb[36..39], [255, 0, 0]);
    player.swap_bundle(glowing("(0, 1, 0)").bundle(), 0);
    assert_eq!((player.tick(), &player.capture(5, 5).unwrap().0.rgb[36..39]), (0, &[0, 255, 0][..]));
}

#[test]
fn stages_share_their_assets_and_a_player_can_change_between_them() {
    let project = Project::with_assets(&["robot.glb", "chime.wav"]);
    let stage = |name: &str, more: &str| {
        format!("[{name}] {{ camera: ; text: {name}; sound: chime.wav; }} [r] {{ model: robot.glb; {more} }}")
    };
    project.write("menu.bloss", stage("menu", ""));
    project.write("level.bloss", stage("level", "state_machine: Walk;"));
    project.write("menu.bcfg", "<environment> { color: (1, 0, 0); } <import> { static_nodes: false; }");
    project.write("level.bcfg", "<environment> { color: (0, 0, 1); } <physics> { timestep: 0.5; }");
    project.write("all.bcfg", "<render> { tone_map: none; }");
    project.bloss("build all.bcfg menu.bloss menu.bcfg level.bloss level.bcfg -o out.bpak");
    assert_eq!(
        ["stages", "models", "fonts", "sounds"].map(|kind| project.inspect()[kind].as_array().unwrap().len()),
        [2, 1, 1, 1]
    );

    let mut player = project.player();
    player.step(&Input::default());
    assert_eq!(player.capture(64, 64).unwrap().0.rgb[..3], [255, 0, 0]);
    player.change_stage("level").unwrap();
    assert_eq!((player.tick(), player.timestep(), player.state().entities[0].name.as_str()), (0, 0.5, "level"));
    assert_eq!(player.capture(64, 64).unwrap().0.rgb[..3], [0, 0, 255]);
    assert!(player.change_stage("end").unwrap_err().to_string().contains("menu, level"));
}
