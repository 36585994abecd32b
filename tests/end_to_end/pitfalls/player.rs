use crate::gltf_file::{Gltf, showing};
use crate::project::{FACING, Project, assert_shows};
use bloss_player::Input;
use glam::{Vec2, Vec3};
use serde_json::json;

#[test]
fn a_capture_of_any_width_has_that_size_and_is_not_sheared() {
    let wall =
        "[right] { shape: box, (50, 50, 0.001); transform: (50, 0, 0); material: color = (1, 0, 0), unlit = true; }";
    let project = Project::built(&format!(
        "<window> {{ width: 70; height: 30; }} <render> {{ tone_map: none; }} {FACING} {wall}"
    ));
    for (option, size @ (width, height)) in [("", (70, 30)), ("--size 1x1", (1, 1)), ("--size 333x217", (333, 217))] {
        project.play(&format!("{option} --screenshot a.png"));
        let picture = project.image("a.png");
        assert_eq!(picture.dimensions(), size);
        for y in (0..height).filter(|_| width > 1) {
            assert_shows(&picture, (width / 2 - 1, y), [0.0, 0.0, 1.0], 0.0);
            assert_shows(&picture, (width / 2 + 1, y), [1.0, 0.0, 0.0], 0.0);
        }
    }
}

#[test]
fn a_ball_keeps_its_height_and_heading_on_a_floor_of_loose_triangles() {
    let (project, mut file) = (Project::new(), Gltf::default());
    let floor = file.grid(10, |at| (Vec3::new(at.x * 10.0 - 5.0, 0.0, 5.0 - at.y * 10.0), Vec2::ZERO));
    file.write(&project, "floor", showing(floor, json!({})));
    project.build(
        "[floor] { model: floor.gltf; collider: mesh; }
        [ball] { transform: (-4, 0.25, -3); physics_object: velocity = (2.24, 0, 1.68); collider: sphere, 0.25; }",
    );
    let (mut player, heading) = (project.player(), Vec3::new(0.8, 0.0, 0.6));
    let mut travelled = Vec3::ZERO;
    for _ in 0..400 {
        player.step(&Input::default());
        travelled = Vec3::from(player.state().entities[1].position) - Vec3::new(-4.0, 0.25, -3.0);
        assert!(travelled.reject_from(heading).length() < 0.005, "{travelled}");
    }
    // It slides at 2.8 m/s, and so rolls on at five sevenths of that.
    assert!((travelled.length() - 8.05).abs() < 0.1, "{travelled}");
}
