//! The cost of scripts, agents and saves. Run it with `./x bench game`.

mod common;

use bloss_player::{Input, Player, Setup};
use std::error::Error;
use std::time::Instant;

const ROUNDS: usize = 5;
const TICKS: u32 = 500;

const FLOOR: &str = "[camera] { camera: ; } [floor] { transform: (0, -0.5, 0); collider: box, (60, 0.5, 60); }";
const SCRIPTS: &str = "for $i in 0..1000 { [thing] { script: s.luau; text: \"0\"; } }";
const CHASERS: &str = "[prey] {}
    for $i in 0..40 { [wall] { transform: (random($i, -25, 25), 1, random($i + 99, -25, 25)); collider: box, (2, 1, 0.3); } }
    for $i in 0..100 { [dog] { transform: (sin($i * 3.6) * 20, 3, cos($i * 3.6) * 20); collider: capsule, 0.4, 0.4; character: ; seek: prey; } }";
const BODIES: &str = "for $i in 0..1000 { [box] { transform: ($i % 10 * 1.1, 1 + floor($i / 100) * 1.1, floor($i / 10) % 10 * 1.1); collider: box; physics_object: ; } }";

/// Each with its scene and the body of its scripts' `tick`.
const STAGES: [(&str, &str, &str); 5] = [
    ("1,000 scripts that count in `self`", SCRIPTS, "self.count = (self.count or 0) + 1"),
    ("1,000 that each move their entity", SCRIPTS, "self.entity.position += vector.one * dt"),
    ("1,000 that each set a text", SCRIPTS, "self.entity.text.text = time.tick()"),
    ("100 characters that seek one point among 40 walls, and crowd there", CHASERS, ""),
    ("1,000 boxes that fall into stacks", BODIES, ""),
];

fn timed<T>(milliseconds: &mut Vec<f64>, act: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), act());
    milliseconds.push(started.elapsed().as_secs_f64() * 1000.0);
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Stage | Tick | Save | Load | Size |\n|-|-|-|-|-|");
    for (name, scene, line) in STAGES {
        let bundle = common::build(&format!("{FLOOR} {scene}"), &format!("function tick(self, dt) {line} end"))?;
        let ([mut playing, mut saving, mut loading], mut bytes) = ([(); 3].map(|()| Vec::new()), 0);
        for _ in 0..ROUNDS {
            let mut player = Player::new(bundle.clone(), 0);
            timed(&mut playing, || (0..TICKS).for_each(|_| player.step(&Input::default())));
            let save = timed(&mut saving, || player.save())?;
            timed(&mut loading, || Player::load(bundle.clone(), &save, Setup::new()))?;
            bytes = save.len();
        }
        let [playing, saving, loading] =
            [playing, saving, loading].map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!(
            "| {name} | {:.2} ms | {saving:.0} ms | {loading:.0} ms | {} kB |",
            playing / f64::from(TICKS),
            bytes / 1000
        );
    }
    Ok(())
}
