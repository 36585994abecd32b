//! Seeded mutations of small inputs, through the harness that `./x fuzz` uses. `BLOSS_SEEDS` sets how many of each.

use bloss_fuzz::{Harness, Reader, mutate};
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
