//! `bloss-player` as a library.

use crate::project::Project;
use bloss_player::{Bundle, Input, Player};
use glam::Vec3;

fn open(scene: &str) -> Bundle {
    Bundle::from_bytes(Project::built(scene).read("out.bpak")).unwrap()
}

#[test]
fn the_fly_camera_turns_and_moves_by_its_input_with_or_without_a_body() {
    for body in ["", "collider: sphere;", "collider: sphere; physics_object: ;"] {
        let scene = format!(
            "<physics> {{ gravity: (0, 0, 0); }} [c] {{ camera: ; camera_controller: (1, 2, 3), 0.5; {body} }}"
        );
        let mut player = Player::new(open(&scene), 0);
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
        open(&format!(
            "<render> {{ tone_map: none; }} <environment> {{ color: 0; }} [b] {{ shape: box; material: emissive = {color}; }}"
        ))
    };
    let mut player = Player::new(glowing("(1, 0, 0)"), 0);
    player.step(&Input::default());
    assert_eq!(player.capture(5, 5).unwrap().0.rgb[36..39], [255, 0, 0]);
    player.swap_bundle(glowing("(0, 1, 0)"), 0);
    assert_eq!((player.tick(), &player.capture(5, 5).unwrap().0.rgb[36..39]), (0, &[0, 255, 0][..]));
}
