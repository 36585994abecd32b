//! Seeded mutations of small inputs, through the harness that `./x fuzz` uses. `BLOSS_SEEDS` sets how many of each.

use crate::project::{PLAYER, assert_has, text};
use crate::stored::copy_of_stored;
use bloss_fuzz::{Harness, Reader, Value, edited_save, mutate};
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
    let (project, nothing) = (copy_of_stored(1), || Value::Array(Vec::new()));
    for (path, value, reason) in [
        ("copied.clock.tick", u64::MAX.into(), "its clock is not possible"),
        ("copied.clock.timestep", 0.0.into(), "its clock is not possible"),
        ("copied.children", nothing(), "its hierarchy is not possible"),
        ("copied.poses.0.1.position.0", f32::NAN.into(), "the place of an entity is not possible"),
        ("alive", nothing(), "its entities do not add up"),
        ("copied.origins", nothing(), "is damaged"),
        ("copied.bodies.0.1.handle.index", 9999.into(), "its parts do not fit together"),
        ("physics", Value::Bytes(vec![0]), "its physics do not decode"),
    ] {
        project.write("edited.bsav", edited_save(&project.read("game.bsav"), &format!("world.{path}"), value));
        let output = project.expect_status(PLAYER, "game.bpak --headless --load edited.bsav --ticks 5", 1);
        assert_has(&text(&output.stderr), &["error:", reason]);
        assert!(!text(&output.stderr).contains("panicked"), "{path}");
    }
}
