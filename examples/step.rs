//! Steps a bundle for five simulated seconds and prints where everything has come to be.
//!
//! `cargo run --release --example step -- scene.bpak`

use bloss_player::{Bundle, Input, Player};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a bundle")?;
    let mut player = Player::new(Bundle::open(path)?, 0);
    for _ in 0..(5.0 / player.timestep()).round() as u64 {
        player.step(&Input::default());
    }
    for entity in player.state().entities {
        println!("{}: {:.2?}", entity.name, entity.position);
    }
    Ok(())
}
