//! Systems and components in Rust, and the examples of those.

#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../../examples/magnet.rs"]
mod magnet;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../../examples/referee.rs"]
mod referee;

use super::*;
use crate::project::{BLOSS, assert_has, finish};
use bloss_player::ecs::components::Character;
use bloss_player::ecs::shipyard::{IntoIter, UniqueView, UniqueViewMut, View, ViewMut};
use bloss_player::ecs::{Clock, Commands, Data, Event, Events, Name, Pose, declare};
use bloss_player::{Game, Place, Setup, Step};
use std::sync::{Arc, Mutex};

fn arena() -> Project {
    let (project, folder) = (Project::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena"));
    finish(project.command(BLOSS, "build --deny-warnings --quality draft -o out.bpak").arg(folder), 0);
    project
}

#[test]
fn the_magnet_pulls_with_its_force() {
    let project = arena();
    let mut players =
        [Game::new(), magnet::game()].map(|game| Player::start(project.bundle(), Setup::new().game(game)).unwrap());
    let [free, pulled] = players.each_mut().map(|player| {
        run(player, 1, &[]);
        Vec3::from(entity(player, "ball_0").velocity.unwrap())
    });
    assert!((-0.06..-0.03).contains(&(pulled.x - free.x)), "{free} {pulled}");
}

#[test]
fn the_referee_counts_three_goals_across_a_save() {
    let state = referee::play_both_halves(arena().bundle()).unwrap();
    assert_eq!(state.entities.last().unwrap().text.as_deref(), Some("Goal 3, by ball_2"));
}

#[test]
fn systems_run_at_their_places_and_only_in_their_stage() {
    let scene = "<physics> { gravity: (0, 0, 0); } [m] { menu: toggle = pause; } [a] { collider: box; physics_object: velocity = (100, 0, 0); }";
    let (project, seen) = (built(scene, ""), Arc::new(Mutex::new(Vec::new())));
    project.write("other.bloss", "[c] { camera: ; }");
    project.bloss("build scene.bloss other.bloss -o out.bpak");
    let places = [
        ("late", Place::after(Step::Physics)),
        ("early", Place::before(Step::Physics).in_stage("scene")),
        ("elsewhere", Place::before(Step::Physics).in_stage("other")),
        ("always", Place::after(Step::Physics).while_paused()),
    ];
    let game = places.into_iter().fold(Game::new(), |game, (name, place)| {
        let seen = Arc::clone(&seen);
        game.system(place, move |poses: View<Pose>| {
            seen.lock().unwrap().push(format!("{name} {:.0}", poses.iter().map(|pose| pose.position.x).sum::<f32>()));
        })
    });
    let mut player = Player::start(project.bundle(), Setup::new().game(game)).unwrap();
    run(&mut player, 1, &[]);
    run(&mut player, 1, &[("pause", 1.0)]);
    assert_eq!(*seen.lock().unwrap(), ["early 0", "late 1", "always 1", "always 1"]);
}

declare! {
    /// For the test.
    Component "fuel" as Fuel {
        /// What is left.
        litres: f32 = 0.0;
    };
}

#[test]
fn a_component_is_shared_with_scripts_saved_and_checked_against_the_bundle() {
    fn burn(mut tanks: ViewMut<Data<Fuel>>, clock: UniqueView<Clock>, events: UniqueView<Events>) {
        let refills =
            events.iter().filter(|event| matches!(event, Event::Custom { name, .. } if name == "refill")).count();
        (&mut tanks).iter().for_each(|tank| tank.litres += 10.0 * refills as f32 - 100.0 * clock.timestep as f32);
    }
    let project = Project::new();
    project.write("bloss.ron", r#"(components: [(name: "fuel", fields: [(name: "litres", default: 0)])])"#);
    let script = "function tick(self) if self.entity.fuel.litres == 2 then broadcast('refill') end end";
    let project = built_in(project, "[a] { fuel: 5; script: s.luau; }", script);
    let setup = Setup::new().game(Game::new().component::<Fuel>().system(Place::after(Step::Scripts), burn));
    let mut player = Player::start(project.bundle(), setup.clone()).unwrap();
    run(&mut player, 4, &[]);
    let mut player = Player::load(project.bundle(), &player.save().unwrap(), setup.clone()).unwrap();
    run(&mut player, 2, &[]);
    assert_eq!(player.world().run(|tanks: View<Data<Fuel>>| tanks.iter().map(|tank| tank.litres).sum::<f32>()), 9.0);

    project.replace("bloss.ron", "default: 0", "holds: integer");
    project.bloss("build scene.bloss -o out.bpak");
    assert_has(&Player::start(project.bundle(), setup).err().unwrap().to_string(), &["`litres`", "integer", "number"]);
}

#[test]
fn a_command_that_cannot_be_carried_out_fails_the_run() {
    fn dim(names: View<Name>, mut commands: UniqueViewMut<Commands>) {
        names.iter().ids().for_each(|id| commands.set(id, "point_light", "color", [1.0_f32; 3]));
    }
    let game = Game::new().system(Place::before(Step::Effects), dim);
    let mut player = Player::start(built("[a] { point_light: ; }", "").bundle(), Setup::new().game(game)).unwrap();
    player.step(&Input::default());
    assert_has(&failure(&player).unwrap(), &["`view`: it has no `point_light`", "dim"]);
}

#[test]
fn a_system_that_writes_a_pose_of_nan_fails_the_run() {
    fn spoil(mut poses: ViewMut<Pose>) {
        (&mut poses).iter().for_each(|pose| pose.position.x = f32::NAN);
    }
    let game = Game::new().system(Place::before(Step::Physics), spoil);
    let mut player = Player::start(built("[a] { point_light: ; }", "").bundle(), Setup::new().game(game)).unwrap();
    player.step(&Input::default());
    assert_has(&failure(&player).unwrap(), &["the pose of `a` is not finite", "spoil"]);
}

#[test]
fn a_character_survives_numbers_that_a_scene_could_not_give_it() {
    fn spoil(mut characters: ViewMut<Data<Character>>) {
        (&mut characters).iter().for_each(|each| (each.turn_speed, each.push) = (-1.0, f32::NAN));
    }
    let scene = format!(
        "{GROUND} [a] {{ transform: (0, 1, 0); collider: capsule; character: ; third_person: ; }}
        [crate] {{ transform: (1.2, 0.5, 0); collider: box; physics_object: ; }}"
    );
    let game = Game::new().system(Place::before(Step::Physics), spoil);
    let mut player = Player::start(built(&scene, "").bundle(), Setup::new().game(game)).unwrap();
    run(&mut player, 50, &[("move_forward", 1.0)]);
    assert!(place(&player, "a").is_finite());
}
