//! Pilots for "Who moved my shader?", with keys and a mouse.

use super::pilot::{View, aim_error};
use bloss_player::Input;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The most that it moves the mouse in a tick, in pixels.
const FASTEST: f32 = 11.0;
/// How far its aim wanders, in degrees.
const TREMOR: f32 = 2.5;

pub fn hunter(view: &View) -> Input {
    let (player, virus) = (view.one("player"), Vec3::from(view.one("virus/body").position));
    let (eye, is_seen) = (Vec3::from(player.position), View::data(view.one("virus"))["is_seen"] == true);
    let bug = view.places("bug").find(|bug| bug.distance(eye) < 5.0).map(|bug| bug + Vec3::Y * 0.4);
    let target = bug.unwrap_or(virus);
    let seconds = view.state.tick as f32 / 100.0;
    let error =
        aim_error(player, target) + Vec2::new(libm::sinf(2.3 * seconds), libm::sinf(3.1 * seconds) / 2.0) * TREMOR;
    // It knows no more than the screen shows.
    if bug.is_none() && !(is_seen && error.x.abs() < 45.0) && view.one("hud/arrow").hidden {
        return Input::default().with("look_right", 3.0).with("move_forward", 1.0);
    }
    let mouse = (error * 0.6).clamp_length_max(FASTEST).round();
    let miss = error.length().to_radians() * eye.distance(target);
    let fires = bug.is_some() && miss < 0.6 || is_seen && miss < 0.8 && eye.distance(virus) < 20.0;

    // It has no map, so it veers by turns to either side of what hides the virus.
    let veer = if is_seen { 0.0 } else { [0.9, 0.0, -0.9, 1.7, 0.0, -1.7][view.state.tick as usize / 110 % 6] };
    let is_near = bug.is_some() || is_seen && eye.distance(virus) < 7.0;
    let way = if is_near { Vec2::ZERO } else { Vec2::from_angle(veer).rotate((virus - eye).xz().normalize_or_zero()) };
    let input = Input::default().with("look_right", mouse.x).with("look_up", mouse.y);
    view.walk(input, "player", way).with("boost", (!is_seen).into()).with("fire", fires.into())
}

/// It lands two hits, and then only watches the fountain.
pub fn idler(view: &View) -> Input {
    if view.game["hits"].as_f64() < Some(2.0) {
        return hunter(view);
    }
    let mouse = (aim_error(view.one("player"), Vec3::Y) * 0.3).clamp_length_max(FASTEST).round();
    Input::default().with("look_right", mouse.x).with("look_up", mouse.y)
}
