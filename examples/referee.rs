//! A system that hears of triggers and tells the scene's scripts, in a run that is saved halfway and loaded again.
//!
//! `bloss build examples/arena -o arena.bpak && cargo run --release --example referee -- arena.bpak`

use bloss_player::ecs::shipyard::{UniqueView, UniqueViewMut, View};
use bloss_player::ecs::{Commands, Event, Events, Name};
use bloss_player::{Bundle, Error, Game, Input, Place, Player, Setup, State, Step};

fn announce_goals(events: UniqueView<Events>, names: View<Name>, mut commands: UniqueViewMut<Commands>) {
    for event in events.iter() {
        if let Event::TriggerEnter { visitor, .. } = *event {
            commands.send(None, "goal", names[visitor].0.as_str());
            commands.destroy(visitor);
        }
    }
}

pub fn play_both_halves(bundle: Bundle) -> Result<State, Error> {
    let setup = Setup::new().game(Game::new().system(Place::before(Step::Scripts), announce_goals));
    let play_half = |mut player: Player| {
        (0..200).for_each(|_| player.step(&Input::default()));
        player
    };
    let save = play_half(Player::start(bundle.clone(), setup.clone())?).save()?;
    Ok(play_half(Player::load(bundle, &save, setup)?).state())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a bundle")?;
    println!("{} goals", play_both_halves(Bundle::open(path)?)?.game.get("goals"));
    Ok(())
}
