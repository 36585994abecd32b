//! Clips against poses that are worked out here, and state machines and keyed motion against their rules.

use crate::gltf_file::Gltf;
use crate::project::{Project, Studio, assert_has, capture, mean_difference, run_for};
use bloss_player::{Input, Player};
use glam::{Quat, Vec3};
use image::RgbImage;
use serde_json::{Value, json};

const STAGE: &str =
    "<environment> { color: 0.1; } <shadows> { cascades: 1; resolution: 512; distance: 30; } <render> { lod_error: 0; }
    [camera] { transform: (0, 3, 7); camera: look_at = (0, 1, 0); }
    [sun] { dir_light: direction = (0.4, -1, -0.9), color = 3; }
    [floor] { shape: plane, (30, 30); }";
const ROWS: usize = 9;
const ELBOW: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const BULGE: Vec3 = Vec3::new(0.8, 0.0, 0.0);

/// A strip that stands from y = 0 to 2 and faces +Z.
fn rest() -> Vec<Vec3> {
    (0..ROWS * 2).map(|index| Vec3::new(index as f32 % 2.0 - 0.5, (index / 2) as f32 / 4.0, 0.0)).collect()
}

fn elbow_weight(point: Vec3) -> f32 {
    (point.y - 0.5).clamp(0.0, 1.0)
}

/// The right edge moves, and the left stays.
fn bulge(point: Vec3) -> Vec3 {
    BULGE * (point.x + 0.5)
}

fn strip(file: &mut Gltf, points: &[Vec3], normals: &[Vec3]) -> Value {
    let [positions, normals] = [points, normals].map(|vectors| file.floats(vectors.iter().map(Vec3::to_array)));
    json!({"attributes": {"POSITION": positions, "NORMAL": normals}, "mode": 5, "material": 0})
}

fn bend(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

fn studio() -> Studio {
    let (project, mut file, points) = (Project::new(), Gltf::default(), rest());
    let mut skinned = strip(&mut file, &points, &[Vec3::Z; ROWS * 2]);
    let rigid = skinned.clone();
    // The elbow has its weight in the second set, which a reader of four joints would lose.
    for set in [0, 1] {
        let weight = |point| if set == 1 { elbow_weight(point) } else { 1.0 - elbow_weight(point) };
        skinned["attributes"][format!("JOINTS_{set}")] =
            json!(file.add("VEC4", 5121, points.len(), [set; ROWS * 8].into_iter()));
        skinned["attributes"][format!("WEIGHTS_{set}")] =
            json!(file.floats(points.iter().map(|&point| [weight(point) / 4.0; 4])));
    }
    skinned["targets"] = json!([{"POSITION": file.floats(points.iter().map(|&point| bulge(point).to_array()))}]);
    let binds = file.floats([Vec3::ZERO, -ELBOW].map(|back| glam::Mat4::from_translation(back).to_cols_array()));
    let clips = [
        file.clip("Bend", 1, "rotation", "LINEAR", &[bend(0.0).to_array(), bend(-120.0).to_array()]),
        file.clip("Hold", 1, "rotation", "STEP", &[bend(60.0).to_array(), bend(0.0).to_array()]),
        file.clip("Swell", 2, "weights", "LINEAR", &[[0.0], [2.0]]),
        file.clip(
            "Slide",
            0,
            "translation",
            "CUBICSPLINE",
            &[[0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], [40.0, 0.0, 0.0], [0.0; 3]],
        ),
    ];
    let nodes = json!([{"name": "root", "children": [1]}, {"name": "elbow", "translation": ELBOW.to_array()}, {"mesh": 0, "skin": 0, "translation": [9, 9, 9]}]);
    let skins = json!([{"joints": [0, 1], "inverseBindMatrices": binds}]);
    let mut other = file.clone();
    let turn = other.clip("Turn", 0, "rotation", "LINEAR", &[bend(0.0).to_array(), bend(-60.0).to_array()]);
    other.write(
        &project,
        "sign",
        json!({"nodes": [{"children": [1]}, {"mesh": 0}], "meshes": [{"primitives": [rigid]}], "animations": [turn]}),
    );
    file.write(
        &project,
        "arm",
        json!({"nodes": nodes, "skins": skins, "meshes": [{"primitives": [skinned]}], "animations": clips}),
    );

    // Its bones have a prefix, come in another order, and are in centimetres.
    let mut moves = Gltf::default();
    let reach = moves.clip("Take 1", 0, "translation", "LINEAR", &[[0.0, 100.0, 0.0], [0.0, 200.0, 0.0]]);
    let nodes = json!([{"name": "rig:elbow", "translation": [0, 100, 0]}, {"name": "rig:root", "children": [0]}]);
    moves.write(&project, "moves", json!({"nodes": nodes, "animations": [reach]}));
    Studio::new(project)
}

#[derive(Clone, Copy, Default)]
struct Pose {
    elbow: f32,
    reach: f32,
    swell: f32,
    whole_turn: f32,
}

/// Writes the arm as a rigid mesh, skinned here.
fn freeze(project: &Project, name: &str, Pose { elbow, reach, swell, whole_turn }: Pose) {
    let posed = rest().into_iter().map(|point| {
        let (weight, morphed) = (elbow_weight(point), point + bulge(point) * swell);
        let position = morphed.lerp(ELBOW * (1.0 + reach) + bend(elbow) * (morphed - ELBOW), weight);
        (bend(whole_turn) * position, bend(whole_turn) * Vec3::Z.lerp(bend(elbow) * Vec3::Z, weight).normalize())
    });
    let ((points, normals), mut file): ((Vec<_>, Vec<_>), _) = (posed.unzip(), Gltf::default());
    let strip = strip(&mut file, &points, &normals);
    file.write(project, name, json!({"nodes": [{"mesh": 0}], "meshes": [{"primitives": [strip]}]}));
}

fn picture(studio: &mut Studio, tick: u32, entities: &str) -> RgbImage {
    capture(studio.at(tick, &format!("{STAGE} {entities}")), 160, 120)
}

/// The animated entity must look like its frozen pose, shadow and all, and unlike one at rest.
#[track_caller]
fn assert_posed(studio: &mut Studio, tick: u32, components: &str, pose: Pose) {
    freeze(&studio.project, "frozen", pose);
    freeze(&studio.project, "rest", Pose::default());
    let [expected, at_rest] =
        ["frozen", "rest"].map(|name| picture(studio, 0, &format!("[a] {{ model: {name}.gltf; }}")));
    let (found, moved) =
        (picture(studio, tick, &format!("[a] {{ {components} }}")), mean_difference(&expected, &at_rest));
    let error = mean_difference(&found, &expected);
    assert!(moved > 0.3 && error < moved / 50.0, "`{components}` is {error} from a pose that is {moved} from rest");
}

#[test]
fn skins_morphs_and_nodes_take_the_poses_of_their_clips() {
    let (mut studio, rest) = (studio(), Pose::default());
    for (tick, machine, pose) in [
        (50, "Bend", Pose { elbow: -60.0, ..rest }),
        (175, "Bend", Pose { elbow: -90.0, ..rest }),
        (175, "Bend, looping = false", Pose { elbow: -120.0, ..rest }),
        (99, "Hold", Pose { elbow: 60.0, ..rest }),
        (20, "Swell, speed = 2, time = 0.2", Pose { swell: 1.2, ..rest }),
        (25, "back; state: back, Bend, speed = -1", Pose { elbow: -90.0, ..rest }),
        (50, "borrowed; state: borrowed, file = moves.gltf", Pose { reach: 0.5, ..rest }),
    ] {
        assert_posed(&mut studio, tick, &format!("model: arm.gltf; state_machine: {machine};"), pose);
    }
    assert_posed(&mut studio, 50, "model: sign.gltf; state_machine: ;", Pose { whole_turn: -30.0, ..rest });
}

#[test]
fn a_cross_fade_blends_joints_and_morphs_by_its_weight() {
    let states =
        "model: arm.gltf; state_machine: Hold, fade = 0.4; state: Swell; transition: Hold, Swell, after = 0.2;";
    // Three quarters through the fade, and so 0.3 s into the new clip.
    assert_posed(&mut studio(), 50, states, Pose { elbow: 15.0, swell: 0.6 * 0.75, ..Pose::default() });
}

#[test]
fn copies_keep_their_own_clocks_in_one_draw_and_are_culled_by_their_pose() {
    let mut studio = studio();
    freeze(&studio.project, "left", Pose { elbow: -30.0, ..Pose::default() });
    freeze(&studio.project, "right", Pose { elbow: -90.0, ..Pose::default() });
    let pair = |left: &str, right: &str| {
        format!("[l] {{ transform: (-1, 0, 0); {left} }} [r] {{ transform: (1, 0, 0), scale = (-1, 1, 1); {right} }}")
    };
    let expected = picture(&mut studio, 0, &pair("model: left.gltf;", "model: right.gltf;"));
    let animated = pair("model: arm.gltf; state_machine: Bend;", "model: arm.gltf; state_machine: Bend, time = 0.5;");
    assert!(mean_difference(&picture(&mut studio, 25, &animated), &expected) < 0.03);
    let crowd = "[a] { model: arm.gltf; state_machine: Bend; } [b] { model: arm.gltf; state_machine: Swell; } [c] { model: arm.gltf; }";
    assert_eq!(studio.at(9, &format!("{STAGE} {crowd}")).capture(8, 8).unwrap().1.draw_calls, 2);

    // A spline without slopes has gone 5/32 of its way after a quarter of its time.
    let expected = picture(&mut studio, 0, "[a] { model: arm.gltf; }");
    for (tick, distance) in [(25, 6.25), (50, 20.0)] {
        let from_afar = format!("[a] {{ model: arm.gltf; transform: (-{distance}, 0, 0); state_machine: Slide; }}");
        assert!(mean_difference(&picture(&mut studio, tick, &from_afar), &expected) < 0.03);
    }
}

#[test]
fn a_wrong_clip_or_skeleton_is_an_error_that_lists_what_there_is() {
    let project = studio().project;
    let said = |components: &str| project.check(&format!("[a] {{ camera: ; {components} }}"), 1);
    let clips = "its clips are `Bend`, `Hold`, `Swell` and `Slide`";
    assert_has(
        &said("model: arm.gltf; state_machine: Bent;"),
        &["E0208", "scene.bloss:1:49", "did you mean `Bend`?", clips],
    );
    assert_has(&said("model: arm.gltf; state_machine: ; state: run;"), &["has no clip `run`", clips]);
    assert_has(&said("model: arm.gltf; state_machine: Jog, file = moves.gltf;"), &["its clips are `Take 1`"]);
    assert_has(
        &said("model: sign.gltf; state_machine: file = moves.gltf;"),
        &["moves `rig:elbow`, which the entity's model lacks"],
    );
}

/// The state after each tick, as runs of equal names.
fn history(player: &mut Player, ticks: u32, input: &Input) -> Vec<(String, usize)> {
    let states: Vec<String> = (0..ticks)
        .map(|_| {
            player.step(input);
            player.state().entities[0].animation.clone().unwrap().state
        })
        .collect();
    states.chunk_by(|a, b| a == b).map(|run| (run[0].clone(), run.len())).collect()
}

#[test]
fn transitions_wait_for_parameters_timers_and_the_end_of_a_clip() {
    let mut studio = studio();
    let player = studio.at(0, "<input> { action: fire; }
        [a] { model: arm.gltf; camera: ; hitpoints: 9; timer: 5; parameter: mood, 0;
            state_machine: idle; state: idle, Hold; state: shoot, Bend, looping = false, speed = 2; state: sulk, Swell; state: dead, Hold;
            transition: any, dead, when = hitpoints, below = 1;
            transition: idle, shoot, when = fire; transition: shoot, idle, at_end = true;
            transition: idle, sulk, when = mood, above = 1, below = 3, after = 0.3; transition: sulk, idle, at_end = true, when = timer, above = 7.5; }");
    let (none, runs) = (Input::default(), |runs: &[(&str, usize)]| {
        Vec::from_iter(runs.iter().map(|&(name, ticks)| (name.to_owned(), ticks)))
    });
    assert_eq!(history(player, 10, &none), runs(&[("idle", 10)]));
    player.step(&none.clone().with("fire", 1.0));
    assert!(
        player.set_parameter("a", "mood", 2.0)
            && !player.set_parameter("a", "speed", 2.0)
            && !player.set_parameter("b", "mood", 2.0)
    );
    // The first lap of `sulk` ends at 1.91 s, before the timer is ready, so it plays another.
    assert_eq!(history(player, 285, &none), runs(&[("shoot", 49), ("idle", 30), ("sulk", 200), ("idle", 6)]));
    player.set_parameter("a", "hitpoints", 0.0);
    assert_eq!(history(player, 200, &none), runs(&[("dead", 200)]));
    let entity = &player.state().entities[0];
    assert_eq!((entity.hitpoints, entity.timer, entity.parameters["mood"]), (Some(0.0), Some(9.96), 2.0));
}

#[test]
fn a_fade_that_is_turned_back_resumes_from_its_weight() {
    let mut studio = studio();
    let player = studio.at(
        0,
        "<input> { action: go; } [a] { model: arm.gltf; camera: ; state_machine: Hold, fade = 1; state: Bend;
        transition: Hold, Bend, when = go; transition: Bend, Hold, when = go, below = 1; }",
    );
    run_for(player, 30, &Input::default().with("go", 1.0));
    run_for(player, 11, &Input::default());
    let animation = player.state().entities[0].animation.clone().unwrap();
    assert!(
        animation.state == "Hold" && (animation.weight - 0.8).abs() < 1e-4 && (animation.time - 0.41).abs() < 1e-4,
        "{animation:?}"
    );
}

#[test]
fn keys_are_reached_on_time_on_every_lap() {
    let keys = "transform: (0, 9, 0); transform_animation: 2, (4, 0, 0), (0, 720, 0), (3, 3, 3), 0.2; (4, 0, 6), (0, 0, 0), (1, 1, 1), 0.3";
    let mut player = Project::built(&format!(
        "[a] {{ {keys}; }} [once] {{ {keys}, looping = false; }} [early] {{ {keys}; timer: 0.35; }}"
    ))
    .player();
    let place = |player: &Player, entity: usize| Vec3::from(player.state().entities[entity].position);
    assert!(place(&player, 2).abs_diff_eq(Vec3::new(4.0, 0.0, 3.0), 1e-5));
    run_for(&mut player, 5, &Input::default());
    let first = player.state().entities[0].clone();
    assert!(place(&player, 0).abs_diff_eq(Vec3::new(1.0, 6.75, 0.0), 1e-5) && first.scale == Some([1.5; 3]));
    assert!((Quat::from_array(first.rotation) * Vec3::X).abs_diff_eq(Vec3::NEG_X, 1e-5));
    // Later laps start from the last key, and two hundred of them drift by nothing.
    run_for(&mut player, 10_005, &Input::default());
    assert!(
        place(&player, 0).abs_diff_eq(Vec3::new(4.0, 0.0, 3.0), 1e-5) && place(&player, 1) == Vec3::new(4.0, 0.0, 6.0)
    );
}
