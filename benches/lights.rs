//! A frame with 1,000 lights on screen, of which eight reach the average pixel, beside one with 16 lights
//! that reach everything. Run it with `./x bench lights`.

mod common;

use bloss_player::Player;
use glam::Vec3;
use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

const SIZE: (u32, u32) = (1280, 720);
const ROUNDS: usize = 7;
const TARGET_RATIO: f64 = 3.0;
const LIGHTS_PER_PIXEL: f32 = 8.0;
const EYE: Vec3 = Vec3::new(0.0, 22.0, 14.0);
const FOV: f32 = 45.0;
const LIGHT_HEIGHT: f32 = 0.8;

const SETTINGS: [(&str, &str); 3] =
    [("Forward", ""), ("Forward, no MSAA", "msaa: false;"), ("Deferred", "path: deferred;")];
const THINGS: &str = "<environment> { color: 0.02; } [floor] { shape: plane, (60, 60); }
for $i in 0..300 { [block] { shape: box, (0.4, random($i, 0.2, 1.2), 0.4); transform: ($i % 20 * 2.4 - 23, 0, floor($i / 20) * 2 - 18); } }";

/// The points at one height behind an even grid over the picture.
fn on_screen(columns: u32, rows: u32, height: f32) -> Vec<Vec3> {
    let forward = -EYE.normalize();
    let half_height = (FOV.to_radians() / 2.0).tan();
    let (right, up) = (Vec3::X * half_height * SIZE.0 as f32 / SIZE.1 as f32, Vec3::X.cross(forward) * half_height);
    let share = |step: u32, steps: u32| (step as f32 + 0.5) / steps as f32 * 2.0 - 1.0;
    let rays =
        (0..columns * rows).map(|at| forward + right * share(at % columns, columns) + up * share(at / columns, rows));
    rays.map(|ray| EYE + ray * (height - EYE.y) / ray.y).collect()
}

/// The range at which the floor's average pixel is reached by enough of the lights.
fn range_for(lights: &[Vec3]) -> f32 {
    let floor = on_screen(64, 36, 0.0);
    let mut distances: Vec<f32> =
        floor.iter().flat_map(|point| lights.iter().map(|light| light.distance(*point))).collect();
    *distances.select_nth_unstable_by((floor.len() as f32 * LIGHTS_PER_PIXEL) as usize, f32::total_cmp).1
}

fn player(render: &str, lights: &[Vec3], extra: &str) -> Result<Player, Box<dyn Error>> {
    let lamps = lights
        .iter()
        .map(|Vec3 { x, y, z }| format!("[lamp] {{ transform: ({x}, {y}, {z}); point_light: {extra}; }}\n"));
    let camera = format!(
        "[camera] {{ transform: ({}, {}, {}); camera: look_at = (0, 0, 0), fov = {FOV}; }}",
        EYE.x, EYE.y, EYE.z
    );
    let scene = format!("<render> {{ {render} }} {THINGS} {camera} {}", lamps.collect::<String>());
    let mut player = Player::new(common::build(&scene, "")?, 0);
    match player.capture(SIZE.0, SIZE.1)?.1.lights {
        seen if seen == lights.len() => Ok(player),
        seen => Err(format!("only {seen} of the {} lights are in view", lights.len()).into()),
    }
}

/// Returns the worst ratio.
fn measure() -> Result<f64, Box<dyn Error>> {
    let (many, mut worst) = (on_screen(40, 25, LIGHT_HEIGHT), 0.0_f64);
    let range = range_for(&many);
    println!(
        "A range of {range:.2} m lets {LIGHTS_PER_PIXEL} lights reach the average pixel.\n\n| Path | 16 lights | 1,000 lights | Ratio |\n|-|-|-|-|"
    );
    for (name, render) in SETTINGS {
        let mut players = [
            player(render, &on_screen(4, 4, 4.0), "color = 20")?,
            player(render, &many, &format!("color = 1, range = {range}"))?,
        ];
        let mut times = [const { Vec::new() }; 2];
        for _ in 0..ROUNDS {
            for (player, times) in players.iter_mut().zip(&mut times) {
                let started = Instant::now();
                player.capture(SIZE.0, SIZE.1)?;
                times.push(started.elapsed().as_secs_f64() * 1000.0);
            }
        }
        let [few, many] = times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!("| {name} | {few:.0} ms | {many:.0} ms | {:.2} |", many / few);
        worst = worst.max(many / few);
    }
    Ok(worst)
}

fn main() -> ExitCode {
    match measure() {
        Ok(worst) if worst <= TARGET_RATIO => return ExitCode::SUCCESS,
        Ok(worst) => eprintln!("error: a ratio of {worst:.2} is above the target of {TARGET_RATIO}"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}
