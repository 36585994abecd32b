//! Seeded mutations of small inputs, through the harness that `./x fuzz` uses. `BLOSS_SEEDS` sets how many of each.

use crate::project::Project;
use bloss_fuzz::{Harness, Reader, mutate};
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
