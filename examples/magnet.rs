//! A player of your own, with a component that scenes can name and a system that gives it its effect.
//!
//! `bloss build examples/arena -o arena.bpak && cargo run --release --example magnet -- arena.bpak`

use bloss_player::ecs::components::Tags;
use bloss_player::ecs::shipyard::{IntoIter, UniqueViewMut, View};
use bloss_player::ecs::{Commands, Data, Pose, declare};
use bloss_player::{Game, Place, Step};
use std::process::ExitCode;

declare! {
    /// arena/bloss.ron declares the same for the compiler.
    Component "magnet" as Magnet {
        /// In newtons.
        force: f32 = 10.0;
    };
}

fn attract(
    magnets: View<Data<Magnet>>,
    tags: View<Data<Tags>>,
    poses: View<Pose>,
    mut commands: UniqueViewMut<Commands>,
) {
    for (magnet, center) in (&magnets, &poses).iter() {
        for (id, (tags, pose)) in (&tags, &poses).iter().with_id() {
            if tags.names.iter().any(|tag| tag == "iron") {
                commands.apply_force(id, (center.position - pose.position).normalize_or_zero() * magnet.force);
            }
        }
    }
}

pub fn game() -> Game {
    Game::new().component::<Magnet>().system(Place::before(Step::Physics), attract)
}

fn main() -> ExitCode {
    bloss_player::main_with(game())
}
