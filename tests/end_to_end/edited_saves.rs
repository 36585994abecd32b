//! Saves that another program has edited and given a true checksum. Each kind of edit was found by `./x fuzz save`.

use crate::project::{PLAYER, Project, assert_has, entity, text};
use crate::stored::copy_of_stored;
use bloss_fuzz::{Value, edited_save};
use std::process::Output;

const COLLIDERS: &str = "physics.world.colliders.colliders.items";

#[track_caller]
fn play_edited(project: &Project, path: &str, value: Value, ticks: u32, status: i32) -> Output {
    project.write("edited.bsav", edited_save(&project.read("game.bsav"), &format!("world.{path}"), value));
    let arguments = format!("game.bpak --headless --load edited.bsav --ticks {ticks} --dump-state state.json");
    project.expect_status(PLAYER, &arguments, status)
}

#[track_caller]
fn assert_speeds_are_finite(project: &Project) {
    let state = project.json("state.json");
    let mut speeds = state["entities"].as_array().unwrap().iter().filter_map(|each| each["velocity"].as_array());
    assert!(speeds.clone().count() > 5 && speeds.all(|speed| speed.iter().all(|part| part.is_number())), "{state}");
}

#[test]
fn what_cannot_be_played_gives_an_error() {
    const BODY: &str = "physics.world.bodies.bodies.items.0.Occupied.value";
    const HULL: &str = "physics.world.colliders.colliders.items.10.Occupied.value.shape.ConvexPolyhedron";
    const MISMATCH: &str = "its entities and their bodies do not add up";
    const SCORE: u64 = 11;
    let (project, nothing) = (copy_of_stored(1), || Value::Array(Vec::new()));
    for (path, value, reason) in [
        ("copied.clock.tick", u64::MAX.into(), "its clock is not possible"),
        ("copied.clock.timestep", 0.0.into(), "its clock is not possible"),
        ("copied.children", nothing(), "its hierarchy is not possible"),
        ("copied.poses.0.1.position.0", f32::NAN.into(), "the place of an entity is not possible"),
        ("copied.poses.11.0", 2.into(), "an entity with no place is not possible"),
        ("copied.dynamics.0.1.mass", 0.0.into(), "the mass of a body is not possible"),
        ("alive", nothing(), "its entities do not add up"),
        ("copied.origins", nothing(), "is damaged"),
        ("copied.bodies.0.1.handle.index", 9999.into(), MISMATCH),
        ("copied.bodies.0.1.handle.index", 1.into(), MISMATCH),
        ("copied.solids.0.1.generation", 1.into(), MISMATCH),
        ("copied.solids.9.0", SCORE.into(), MISMATCH),
        (&format!("{COLLIDERS}.8.Occupied.value.parent.handle.index"), 1.into(), MISMATCH),
        (&format!("{BODY}.colliders.1.index"), 0.into(), MISMATCH),
        (&format!("{HULL}.vertices_adj_to_face.0"), 9999.into(), "its parts do not fit together"),
        (&format!("{HULL}.points.0.0"), f32::NAN.into(), "its physics are not possible"),
        (&format!("{BODY}.vels.linvel.0"), f32::INFINITY.into(), "the motion of an entity is not finite"),
        ("physics", Value::Bytes(vec![0]), "its physics do not decode"),
        ("physics.world.broad_phase.tree.nodes.0.left.children", 0.into(), "its physics are not possible"),
        ("physics.world.broad_phase.tree.parents.1", 2.into(), "its physics are not possible"),
        ("physics.world.narrow_phase.contact_graph.graph.edges.0.next.0", 0.into(), "its physics are not possible"),
        ("physics.world.narrow_phase.contact_graph.graph.edges.0.prev.0", 0.into(), "its physics are not possible"),
        ("physics.world.islands.islands.v.0.bodies.4.index", u32::MAX.into(), "its physics are not possible"),
        ("physics.world.broad_phase.pairs.0.0.0.index", i32::MAX.into(), "its physics are not possible"),
        // This fails within a script's call of `spawn`.
        ("physics.world.bodies.bodies.free_list_head", 0.into(), "its parts do not fit together"),
        ("copied.locals.1.1.rotation.2", f32::INFINITY.into(), "the motion of an entity is not finite"),
        (&format!("{BODY}.additional_solver_iterations"), u32::MAX.into(), "its physics are not possible"),
    ] {
        let said = text(&play_edited(&project, path, value, 10, 1).stderr);
        assert_has(&said, &["error:", reason]);
        assert!(!said.contains("panicked"), "{path}");
    }
}

#[test]
fn a_character_on_an_impossible_floor_keeps_a_finite_speed() {
    let project = copy_of_stored(1);
    play_edited(&project, &format!("{COLLIDERS}.0.Occupied.value.pos.rotation.0"), 1e20.into(), 24, 0);
    assert_speeds_are_finite(&project);
}

#[test]
fn a_body_under_a_boundless_force_leaves_the_physics() {
    let project = copy_of_stored(1);
    for (field, value) in [("gravity_scale", f32::MAX), ("force.0", f32::INFINITY)] {
        let output = play_edited(&project, &format!("copied.dynamics.2.1.{field}"), value.into(), 3, 0);
        assert_has(&text(&output.stderr), &["warning:", "its body has left the physics"]);
        assert_speeds_are_finite(&project);
    }
}

#[test]
fn a_sound_at_a_boundless_rate_is_mixed_in_good_time() {
    let project = copy_of_stored(1);
    let edited = edited_save(&project.read("game.bsav"), "world.speakers.0.1.0.1.playing.0.rate", f32::MAX.into());
    project.write("edited.bsav", edited);
    project.expect_status(PLAYER, "game.bpak --headless --load edited.bsav --ticks 5 --audio-out sound.wav", 0);
    let sound = hound::WavReader::open(project.path("sound.wav")).unwrap();
    assert_eq!(sound.duration(), 5 * 960, "a tick has 20 ms");
}

#[test]
fn a_timer_with_no_period_runs_out_once_a_tick() {
    let project = copy_of_stored(1);
    let gold = |ticks: u32| {
        play_edited(&project, "scripts.0.1.timers.0.period", 0.into(), ticks, 0);
        entity(&project.json("state.json"), "hero")["components"]["loot"]["gold"].as_f64().unwrap()
    };
    assert_eq!(gold(15) - gold(10), 5.0);
}
