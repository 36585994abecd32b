//! Seeded mutations of small inputs, through the harness that `./x fuzz` uses. `BLOSS_SEEDS` sets how many of each.

use crate::project::{PLAYER, Project, assert_has, text};
use crate::stored::copy_of_stored;
use bloss_fuzz::{Harness, Reader, Value, edited_save, mutate};
use bloss_player::Bundle;
use bloss_sim::{Setup, Simulation};
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn survives_mutations(reader: Reader, usual_rounds: u64) {
    let rounds = std::env::var("BLOSS_SEEDS").map_or(usual_rounds, |rounds| rounds.parse().unwrap());
    let mut harness = Harness::default();
    let seeds = harness.seeds(reader);
    assert!(seeds.iter().all(|seed| harness.read(reader, seed)), "the seeds must be accepted");
    let outcomes = Vec::from_iter((0..rounds).map(|round| {
        let (mut random, mut input) = (fastrand::Rng::with_seed(round), seeds[round as usize % seeds.len()].clone());
        for _ in 0..random.u8(1..=3) {
            input = mutate(reader, &input, random.u64(..), &mut |bytes| {
                let start = random.usize(..=bytes.len());
                let end = bytes.len().min(start + random.usize(..4));
                bytes.splice(start..end, [random.u8(..)]);
            });
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| harness.read(reader, &input)));
        outcome.unwrap_or_else(|_| panic!("that was in round {round} of {reader:?}"))
    }));
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "mutations must be both accepted and refused");
}

#[test]
fn scene_text() {
    survives_mutations(Reader::Text, 300);
}

#[test]
fn scenes() {
    survives_mutations(Reader::Scene, 40);
}

#[test]
fn gltf_models() {
    survives_mutations(Reader::Gltf, 100);
}

#[test]
fn bundles() {
    survives_mutations(Reader::Bundle, 100);
}

#[test]
fn replays() {
    survives_mutations(Reader::Replay, 100);
}

#[test]
fn saves() {
    survives_mutations(Reader::Save, 100);
}

#[test]
fn a_save_that_was_edited_and_sealed_again_gives_an_error() {
    const BODY: &str = "physics.world.bodies.bodies.items.0.Occupied.value";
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
        ("copied.bodies.0.1.handle.index", 9999.into(), "its parts do not fit together"),
        ("physics", Value::Bytes(vec![0]), "its physics do not decode"),
        ("physics.world.broad_phase.tree.nodes.0.left.children", 0.into(), "its physics are not possible"),
        ("physics.world.broad_phase.tree.parents.1", 2.into(), "its physics are not possible"),
        ("physics.world.narrow_phase.contact_graph.graph.edges.0.next.0", 0.into(), "its physics are not possible"),
        ("physics.world.narrow_phase.contact_graph.graph.edges.0.prev.0", 0.into(), "its physics are not possible"),
        ("copied.locals.1.1.rotation.2", f32::INFINITY.into(), "is no longer finite"),
        (&format!("{BODY}.additional_solver_iterations"), u32::MAX.into(), "its physics are not possible"),
    ] {
        project.write("edited.bsav", edited_save(&project.read("game.bsav"), &format!("world.{path}"), value));
        let output = project.expect_status(PLAYER, "game.bpak --headless --load edited.bsav --ticks 5", 1);
        assert_has(&text(&output.stderr), &["error:", reason]);
        assert!(!text(&output.stderr).contains("panicked"), "{path}");
    }
}

#[test]
fn a_character_on_an_impossible_floor_keeps_a_finite_speed() {
    let project = copy_of_stored(1);
    let floor = "world.physics.world.colliders.colliders.items.0.Occupied.value.pos.rotation.0";
    project.write("edited.bsav", edited_save(&project.read("game.bsav"), floor, 1e20.into()));
    project.expect_status(PLAYER, "game.bpak --headless --load edited.bsav --ticks 24 --dump-state state.json", 0);
    let state = project.json("state.json");
    let dog = state["entities"].as_array().unwrap().iter().find(|entity| entity["name"] == "dog").unwrap();
    assert!(dog["velocity"].as_array().unwrap().iter().all(|speed| speed.is_number()), "{dog}");
}

#[test]
fn a_light_that_a_clip_throws_past_the_largest_number_is_left_out() {
    let project = Project::new();
    let mut nodes = Vec::from_iter((1..6).map(|child| json!({"children": [child]})));
    nodes.push(json!({"translation": [1, 0, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    let channels = Vec::from_iter((0..5).map(|node| json!({"sampler": 0, "target": {"node": node, "path": "scale"}})));
    let model = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": channels}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 1, "type": "VEC3"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 16}],
        "buffers": [{"uri": "keys.bin", "byteLength": 16}],
    });
    project.write("chain.gltf", model.to_string());
    project.write("keys.bin", [0.0_f32, 1e9, 1e9, 1e9].map(f32::to_le_bytes).concat());
    project.build("[still] { model: chain.gltf; } [thrown] { model: chain.gltf; state_machine: ; }");
    let (bundle, mut lights) = (Bundle::open(project.path("out.bpak")).unwrap(), Vec::new());
    Simulation::new(&bundle, 0, Setup::new(0)).fill_lights(1.0, &mut lights);
    assert_eq!(lights.len(), 1);
}

#[test]
fn a_timer_with_no_period_runs_out_once_a_tick() {
    let project = copy_of_stored(1);
    let edited = edited_save(&project.read("game.bsav"), "world.scripts.0.1.timers.0.period", 0.into());
    project.write("edited.bsav", edited);
    let gold = |ticks: u32| {
        let arguments = format!("game.bpak --headless --load edited.bsav --ticks {ticks} --dump-state state.json");
        project.expect_status(PLAYER, &arguments, 0);
        let state = project.json("state.json");
        let hero = state["entities"].as_array().unwrap().iter().find(|entity| entity["name"] == "hero").unwrap();
        hero["components"]["loot"]["gold"].as_f64().unwrap()
    };
    assert_eq!(gold(15) - gold(10), 5.0);
}

#[test]
fn an_entity_that_was_given_the_collider_of_another_outlives_it() {
    let (project, score) = (copy_of_stored(1), 11);
    project.write("edited.bsav", edited_save(&project.read("game.bsav"), "world.copied.solids.9.0", score.into()));
    let arguments = "game.bpak --headless --load edited.bsav --ticks 40 --dump-state state.json";
    let output = project.command(PLAYER, arguments).output().unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)) && project.json("state.json")["tick"].is_number(),
        "{output:?}"
    );
}
