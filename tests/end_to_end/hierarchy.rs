//! Nested and attached entities, against products of matrices that are worked out here.

use crate::gltf_file::{Gltf, showing};
use crate::project::{Project, Studio, assert_has, mean_difference, position, text};
use glam::{Affine3A, Quat, Vec3};
use serde_json::json;

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found}, expected {expected}");
}

fn placed(position: [f32; 3], rotation: Quat, scale: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, position.into())
}

/// An arm whose `Raise` turns its shoulder a quarter about +Z in a second. Its root holds centimetres.
fn with_arm() -> Project {
    let (project, mut file) = (Project::new(), Gltf::default());
    let keys = [0.0, 90.0_f32].map(|degrees| Quat::from_rotation_z(degrees.to_radians()).to_array());
    let nodes = json!([
        {"name": "root", "scale": [0.01, 0.01, 0.01], "children": [1], "mesh": 0},
        {"name": "shoulder", "translation": [0, 100, 0], "children": [2]},
        {"name": "hand", "translation": [200, 0, 0]},
    ]);
    let rest = json!({"nodes": nodes, "animations": [file.clip("Raise", 1, "rotation", "LINEAR", &keys)]});
    let document = showing(file.square(), rest);
    file.write(&project, "arm", document);
    project
}

#[test]
fn a_child_is_placed_and_drawn_within_its_parents() {
    let view = "[camera] { transform: (2, 4, 12); camera: look_at = (1, 1, 0); } [sun] { dir_light: direction = (1, -2, -1); }";
    let nested = "[a] { transform: (1, 2, 3), (0, 90, 0), (2, 2, 2);
        [b] { transform: (1, 0, 0), (0, 0, 30), (0.5, 0.5, 0.5); [c] { transform: (0, 1, 2); shape: box, (1, 0.5, 2); } } }";
    let mut studio = Studio::new(Project::new());
    let picture = studio.picture(&format!("{view} {nested}"), 96);
    let parents = placed([1.0, 2.0, 3.0], Quat::from_rotation_y(90_f32.to_radians()), 2.0)
        * placed([1.0, 0.0, 0.0], Quat::from_rotation_z(30_f32.to_radians()), 0.5);
    let center = parents.transform_point3(Vec3::new(0.0, 1.0, 2.0));
    assert_near(position(&studio.project.state(0), "a/b/c"), center, 1e-5);

    let Vec3 { x, y, z } = center;
    let flat = format!("{view} [c] {{ transform: ({x}, {y}, {z}), (30, 0, 0); shape: box, (2, 0.5, 1); }}");
    assert!(mean_difference(&picture, &studio.picture(&flat, 96)) < 0.05);
    assert!(mean_difference(&picture, &studio.picture(view, 96)) > 1.0);
}

#[test]
fn children_follow_keys_and_bodies_within_the_same_tick() {
    let project = Project::built(
        "[flag] { attach: to = wheel/rim; transform: (0, 1, 0); }
         [wheel] { transform_animation: 1, (4, 0, 0), (0, 90, 0), (1, 1, 1), 1; [rim] { transform: (2, 0, 0); } }
         [ball] { transform: (0, 50, 9); collider: sphere; physics_object: velocity = (1, 0, 0), spin = (0, 0, 90);
             [dot] { transform: (1, 0, 0); } }",
    );
    let state = project.state(50);
    let eighth = 0.5_f32.sqrt();
    assert_near(position(&state, "flag"), Vec3::new(2.0 + 2.0 * eighth, 1.0, -2.0 * eighth), 1e-4);
    assert_near(position(&state, "ball/dot") - position(&state, "ball"), Vec3::new(eighth, eighth, 0.0), 1e-3);
}

#[test]
fn an_attachment_follows_a_bone_and_keeps_its_own_size() {
    let project = with_arm();
    project.build(
        "[still] { model: arm.gltf; transform: (0, 0, 5); [cup] { attach: hand; transform: (0.5, 0, 0); } }
         [mover] { model: arm.gltf; transform: scale = 2; state_machine: Raise; }
         [sword] { attach: hand, to = mover; transform: (0.5, 0, 0); [tip] { transform: (0, 0, 1); } }",
    );
    for tick in [0, 30, 80] {
        let (state, (sine, cosine)) = (project.state(tick), (tick as f32 * 0.9).to_radians().sin_cos());
        assert_near(position(&state, "still/cup"), Vec3::new(2.5, 1.0, 5.0), 1e-5);
        assert_near(position(&state, "sword/tip"), Vec3::new(2.5 * cosine, 1.0 + 2.5 * sine, 1.0) * 2.0, 1e-3);
    }
    let said = project.check("[a] { model: arm.gltf; [b] { attach: hnad; } }", 1);
    assert_has(&said, &["scene.bloss:1:38", "did you mean `hand`?"]);
    assert_has(&text(&project.bloss("inspect arm.gltf").stdout), &["root, shoulder, hand"]);
}

#[test]
fn the_colliders_of_children_are_part_of_a_body_or_are_carried() {
    let project = Project::built(
        "[floor] { collider: box, (20, 0.5, 20); transform: (0, -0.5, 0); }
         [table] { transform: (0, 2, 0); collider: box, (1, 0.1, 1); physics_object: mass = 5;
             for $x in 0..2 { for $z in 0..2 {
                 [leg] { transform: ($x * 1.8 - 0.9, -0.5, $z * 1.8 - 0.9); collider: box, (0.1, 0.5, 0.1); } } } }
         [lift] { transform: (9, 0, 0); transform_animation: 1, (9, 4, 0), (0, 0, 0), (1, 1, 1), 4;
             [deck] { transform: (0, 1, 0); collider: box, (1, 0.1, 1); }
             [cargo] { transform: (0, 1.6, 0); collider: box, (0.5, 0.5, 0.5); physics_object: ; } }",
    );
    let state = project.state(200);
    assert_near(position(&state, "table"), Vec3::Y, 0.02);
    assert_near(position(&state, "lift/cargo"), Vec3::new(9.0, 3.6, 0.0), 0.03);
}

#[test]
fn a_body_with_no_collider_shares_its_mass_among_its_parts() {
    let project = Project::built(
        "[floor] { collider: box, (20, 0.5, 20); transform: (0, -0.5, 0); }
         [table] { transform: (0, 2, 0); physics_object: ; [legs] { [all] { transform: (0, -0.5, 0); collider: box; } } }
         [hammer] { transform: (0, 50, 0); physics_object: mass = 9, gravity_scale = 0, force = (0, 0, 900), spin = (0, 0, 90);
             [head] { transform: (1, 0, 0); collider: box, (1, 1, 1); } [grip] { transform: (-8, 0, 0); collider: box, (0.5, 0.5, 0.5); }
             [aura] { transform: (0, 9, 0); collider: sphere, 3, trigger = true; } }",
    );
    let state = project.state(100);
    assert_near(position(&state, "table"), Vec3::Y, 0.02);
    assert_eq!(state["entities"][1]["contacts"], json!(["floor"]));
    // Volumes of 8 and 1 balance at the entity's origin, which therefore keeps to its line as it turns.
    assert_near(position(&state, "hammer"), Vec3::new(0.0, 50.0, 1.0), 0.02);
    assert_near(position(&state, "hammer/head"), Vec3::new(0.0, 51.0, 1.0), 0.02);
    let said = project.check("[a] { physics_object: ; [b] { collider: box; physics_object: ; } }", 1);
    assert_has(&said, &["needs a `collider`"]);
    project.check(
        "[a] { physics_object: ; [b] { collider: box; } } <test> { compare: nothing; expect: a.contacts, equals = 0; }",
        0,
    );
}

#[test]
fn a_camera_keeps_its_target_in_the_middle() {
    let scene = "<environment> { color: 0; }
        [rig] { transform: (0, 1, 0), (0, 70, 0); [camera] { transform: (0, 0, 6); camera: target = ball; } }
        [ball] { shape: sphere, 0.2; material: emissive = 1; collider: sphere; physics_object: velocity = (0, 6, 4); }";
    let mut studio = Studio::new(Project::new());
    for tick in [0, 70] {
        let picture = crate::project::capture(studio.at(tick, scene), 65, 65);
        assert_eq!((picture[(32, 32)].0, picture[(32, 42)].0), ([255; 3], [0; 3]), "{tick}");
    }
}

#[test]
fn an_expectation_of_a_tag_holds_for_each_entity_that_has_it() {
    let project = Project::new();
    let scene = "prefab coin { tags: coin; } for $i in 0..3 { [c$i : coin] { transform: (0, $i, 0); tags: \"n$i\"; } }
        [high] { transform: (0, 9, 0); } <test low> { expect: @coin.position.y, below = 2.5; }";
    project.build(scene);
    assert_eq!(project.state(0)["entities"][1]["tags"], json!(["coin", "n1"]));
    project.test("scene.bloss", 0);
    project.replace("scene.bloss", "2.5", "1.5");
    let said = project.test("scene.bloss", 1);
    assert!(said.contains("c2") && !said.contains("c1"), "{said}");
    assert_has(&project.check(&scene.replace("@coin", "@coins"), 1), &["did you mean `@coin`?"]);
}
