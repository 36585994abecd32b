//! Steps a bundle and hands its state to insta. It needs no compiler, GPU or display.
//!
//! `cargo test --release --example snapshot`. In your own crate, depend on `bloss-player`, and on
//! `insta` with its `ron` feature, and put the test in `tests/`.

use bloss_player::{Bundle, Input, Player, State};

fn after_flying_forward() -> State {
    let bundle = Bundle::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/end_to_end/stored/format-1.bpak"));
    let mut player = Player::new(bundle.expect("the bundle opens"), 0);
    let forward = Input::default().with("move_forward", 1.0);
    (0..25).for_each(|_| player.step(&forward));
    player.state()
}

#[test]
fn half_a_second_in() {
    insta::assert_ron_snapshot!(after_flying_forward());
}

fn main() {
    println!("{:#?}", after_flying_forward());
}
