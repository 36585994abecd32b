//! Plays a game through its inputs alone, and writes down what was pressed.

use bloss_player::{Bundle, EntityState, Input, Player, Setup, State};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value, json};

pub type Pilot = fn(&View) -> Input;

/// A pilot changes its mind ten times a second.
const REACTION: u64 = 10;
const START_TICK: u64 = 50;
/// Long enough for the last screen to open.
const AFTERMATH: u64 = 600;
const LAST_TICK: u64 = 60_000;
const SAVE_PERIOD: u64 = 1000;

pub struct View {
    pub state: State,
    pub game: Value,
}

impl View {
    fn of(player: &Player) -> Self {
        let mut state = player.state();
        let entities = std::mem::take(&mut state.entities);
        let game = json!(state)["game"].take();
        state.entities = entities;
        Self { state, game }
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &EntityState> {
        self.state.entities.iter().filter(move |each| each.name == name)
    }

    pub fn one(&self, name: &str) -> &EntityState {
        self.all(name).next().unwrap_or_else(|| panic!("there is no `{name}`"))
    }

    pub fn places(&self, name: &str) -> impl Iterator<Item = Vec3> {
        self.all(name).map(|each| each.position.into())
    }

    /// Its script's `self`.
    pub fn data(entity: &EntityState) -> Value {
        json!(entity)["self"].take()
    }

    /// Adds the input that goes this level way, for one who looks through `camera`.
    pub fn walk(&self, input: Input, camera: &str, way: Vec2) -> Input {
        let ahead = forward(self.one(camera)).xz().normalize();
        input.with("move_right", stick(way.dot(ahead.perp()))).with("move_forward", stick(way.dot(ahead)))
    }
}

fn forward(entity: &EntityState) -> Vec3 {
    Quat::from_array(entity.rotation) * Vec3::Z
}

/// In few steps, which keeps a replay short.
pub fn stick(value: f32) -> f32 {
    (value.clamp(-1.0, 1.0) * 8.0).round() / 8.0
}

/// How many degrees a point is to the right of a camera's view, and above it.
pub fn aim_error(camera: &EntityState, point: Vec3) -> Vec2 {
    let (ahead, way) = (forward(camera), (point - Vec3::from(camera.position)).normalize());
    Vec2::new(ahead.xz().angle_to(way.xz()), libm::asinf(way.y) - libm::asinf(ahead.y)).map(f32::to_degrees)
}

pub struct Flight {
    /// The `game` table at the end.
    pub game: Value,
    /// It has no hashes.
    pub replay: String,
}

/// From the title screen to the last one. It goes on from its own saves, none of which may be refused.
pub fn fly(bundle: Bundle, seed: u64, pilot: Pilot) -> Flight {
    let (mut player, mut held, mut changes, mut end) =
        (Player::new(bundle, seed), Input::default(), String::new(), LAST_TICK);
    while player.tick() < end {
        let (view, tick) = (View::of(&player), player.tick());
        let input = if view.state.stage == "title" {
            Input::default().with("menu_accept", (tick == START_TICK).into())
        } else if view.game["outcome"].is_null() {
            pilot(&view)
        } else {
            end = end.min(tick + AFTERMATH);
            Input::default()
        };
        let names = held.iter().chain(input.iter()).map(|(name, _)| (name.to_owned(), json!(input.value(name))));
        changes += &format!("{tick}: {},\n", Value::Object(names.collect()));
        (0..REACTION).for_each(|_| player.step(&input));
        assert!(player.ending().is_none(), "{:?}", player.ending());
        held = input;
        if player.tick().is_multiple_of(SAVE_PERIOD) {
            player = Player::load(player.bundle().clone(), &player.save().unwrap(), Setup::new()).unwrap();
        }
    }
    Flight { game: View::of(&player).game, replay: format!("(seed: {seed}, ticks: {end}, input: {{\n{changes}}})") }
}
