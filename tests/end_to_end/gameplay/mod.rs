//! Scripts, behaviours, menus, saves and stages.

mod characters;
mod compiling;
mod components;
mod events;
mod exactness;
mod menus;
mod navigation;
mod projectiles;
mod sandbox;
mod saves;
mod scripts;
mod stages;
mod systems;
#[cfg(target_os = "linux")]
mod window;

use crate::project::Project;
use bloss_player::{Ending, EntityState, Input, Player};
use glam::Vec3;
use serde_json::Value;

/// Its top is at 0.
const GROUND: &str = "[ground] { transform: (0, -0.5, 0); collider: box, (30, 0.5, 30); }";
const SCRIPTED: &str = "[a] { script: s.luau; }";

/// With `script` as s.luau, and a camera after all else.
#[track_caller]
fn built_in(project: Project, scene: &str, script: &str) -> Project {
    project.write("s.luau", script);
    let camera = if scene.contains("camera:") { "" } else { "[view] { camera: ; }" };
    project.build(&format!("{scene}\n{camera}"));
    project
}

#[track_caller]
fn built(scene: &str, script: &str) -> Project {
    built_in(Project::new(), scene, script)
}

fn failure(player: &Player) -> Option<String> {
    if let Some(Ending::Failed(failure)) = player.ending() { Some(failure.to_string()) } else { None }
}

/// Fails the test if a script fails, so scripts can `assert`.
#[track_caller]
fn run(player: &mut Player, ticks: u32, held: &[(&str, f32)]) {
    let input = held.iter().fold(Input::default(), |input, (name, value)| input.with(name, *value));
    (0..ticks).for_each(|_| player.step(&input));
    if let Some(failure) = failure(player) {
        panic!("{failure}");
    }
}

/// Holds an action for a tick, and lets go for another.
#[track_caller]
fn tap(player: &mut Player, name: &str) {
    run(player, 1, &[(name, 1.0)]);
    run(player, 1, &[]);
}

#[track_caller]
fn played(scene: &str, script: &str, ticks: u32) -> Player {
    let mut player = built(scene, script).player();
    run(&mut player, ticks, &[]);
    player
}

/// What a script fails with, within a second.
#[track_caller]
fn error_of(scene: &str, script: &str) -> String {
    let mut player = built(scene, script).player();
    (0..100).for_each(|_| player.step(&Input::default()));
    failure(&player).unwrap_or_else(|| panic!("this does not fail:\n{script}"))
}

/// The `game` table, as a state dump has it.
fn game(player: &Player) -> Value {
    serde_json::to_value(player.state()).unwrap()["game"].clone()
}

#[track_caller]
fn entity(player: &Player, name: &str) -> EntityState {
    player.state().entities.into_iter().find(|each| each.name == name).unwrap_or_else(|| panic!("no `{name}`"))
}

#[track_caller]
fn place(player: &Player, name: &str) -> Vec3 {
    entity(player, name).position.into()
}

fn count(player: &Player, name: &str) -> usize {
    player.state().entities.iter().filter(|each| each.name == name).count()
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.abs_diff_eq(expected.into(), tolerance), "{found} is not within {tolerance} of {expected:?}");
}
