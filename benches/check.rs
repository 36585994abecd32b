//! How the time of `bloss check` grows with a scene. Run it with `./x bench check`.
//!
//! Each kind of scene is checked at two sizes, in turn and as a whole process.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 7;
const TARGET_RATIO: f64 = 12.0;

const HEAD: &str = "[camera] { camera: ; }
prefab crate { shape: box, 0.5, 0.5, 0.5; material: color = #c8894a, roughness = 0.7; collider: box; tags: crate; }
prefab lamp : crate { let $height = 2; [bulb] { transform: (0, $height, 0); model: crate.glb; } }
";

/// Writes a scene of that many entities.
type Writer = fn(usize) -> String;

const KINDS: [(&str, Writer); 4] = [
    ("Written out", |count| {
        let body = "model: crate.glb; material: color = (0.8, 0.5, 0.3); collider: box, (0.5, 0.5, 0.5);";
        (0..count).map(|n| format!("[crate_{n}] {{ transform: ({}, 0, {}); {body} }}\n", n % 300, n / 300)).collect()
    }),
    ("Prefab instances, written out", |count| {
        (0..count).map(|n| format!("[crate_{n} : crate] {{ transform: ({}, 0, {}); }}\n", n % 300, n / 300)).collect()
    }),
    ("A loop of nested prefabs", |count| {
        let body = "let $height = random($i, 1, 3); transform: ($i % 300, 0, floor($i / 300));";
        format!("for $i in 0..{} {{ [lamp_$i : lamp] {{ {body} }} }}", count / 2)
    }),
    ("Each refers to the next", |count| {
        format!(
            "[link_{count}] {{}} for $i in 1..{count} {{ let $next = $i + 1; [link_$i] {{ attach: to = link_$next; }} }}"
        )
    }),
];

fn seconds(scene: &Path) -> Result<f64, String> {
    let started = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_bloss")).args(["check", "--deny-warnings"]).arg(scene).output();
    match output.map_err(|error| format!("cannot start bloss: {error}"))? {
        output if output.status.success() => Ok(started.elapsed().as_secs_f64()),
        output => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

/// Returns the worst ratio.
fn measure() -> Result<f64, Box<dyn std::error::Error>> {
    let (scratch, mut worst) = (tempfile::tempdir()?, 0.0_f64);
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets-src/crate.glb"), scratch.path().join("crate.glb"))?;
    let scenes = SIZES.map(|size| scratch.path().join(format!("{size}.bloss")));
    println!("Seconds, median of {ROUNDS}\n| Scene | {} | {} | Ratio |\n|-|-|-|-|", SIZES[0], SIZES[1]);
    for (kind, write) in KINDS {
        let mut times = [Vec::new(), Vec::new()];
        scenes.iter().zip(SIZES).try_for_each(|(scene, size)| fs::write(scene, HEAD.to_owned() + &write(size)))?;
        for _ in 0..ROUNDS {
            for (times, scene) in times.iter_mut().zip(&scenes) {
                times.push(seconds(scene)?);
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        let [small, large] = times.map(|times| times[ROUNDS / 2]);
        println!("| {kind} | {small:.3} | {large:.2} | {:.1} |", large / small);
        worst = worst.max(large / small);
    }
    println!("The target is a ratio of at most {TARGET_RATIO}");
    Ok(worst)
}

fn main() -> ExitCode {
    match measure().inspect_err(|error| eprintln!("error: {error}")) {
        Ok(ratio) if ratio <= TARGET_RATIO => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
