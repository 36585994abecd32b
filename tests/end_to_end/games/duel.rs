//! Pilots for Mech Duel, with the sticks of a gamepad.

use super::pilot::{View, aim_error, stick};
use bloss_player::Input;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The sight is this many degrees above the middle of the picture.
const SIGHT: f32 = 9.0;
const SPEED: f32 = 12.0;
const CIRCLE: f32 = 40.0;

fn target(view: &View, mech: Vec3) -> Vec3 {
    let nearest = |name| view.places(name).min_by(|a, b| a.distance(mech).total_cmp(&b.distance(mech)));
    nearest("orb").filter(|orb| orb.distance(mech) < 26.0).or(nearest("seal")).unwrap_or(Vec3::Y * 19.0)
}

/// The level way to go: round the boss or to a repair kit, unless a bolt is about to land there.
fn course(view: &View, mech: Vec2) -> Vec2 {
    let round = -mech.normalize().perp() - mech.normalize() * (mech.length() - CIRCLE) / 8.0;
    let wish = view.places("repair").next().map_or(round, |kit| kit.xz() - mech).normalize_or_zero();
    let falling = view.all("marker").filter(|marker| View::data(marker)["age"].as_f64() > Some(1.1));
    let markers: Vec<Vec2> = falling.map(|marker| Vec3::from(marker.position).xz()).collect();
    let merit = |way: &Vec2| {
        let soon = mech + *way * SPEED * 0.65;
        way.dot(wish) - markers.iter().map(|marker| (8.0 - marker.distance(soon)).max(0.0)).sum::<f32>()
    };
    let ways = (0..8).map(|eighth| Vec2::from_angle(eighth as f32 * std::f32::consts::FRAC_PI_4).rotate(wish));
    ways.chain([Vec2::ZERO]).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap()
}

fn aim(view: &View, at: Vec3) -> Input {
    let error = aim_error(view.one("camera"), at) - Vec2::Y * SIGHT;
    Input::default().with("turn_right", stick(error.x / 16.0)).with("turn_up", stick(error.y / 16.0))
}

pub fn fighter(view: &View) -> Input {
    let mech = Vec3::from(view.one("mech").position);
    let gap = |wave| mech.xz().length() - View::data(wave)["radius"].as_f64().unwrap() as f32;
    let has_lock = !View::data(view.one("mech/torso/arms"))["target"].is_null();
    view.walk(aim(view, target(view, mech)), "camera", course(view, mech.xz()))
        .with("fire", has_lock.into())
        .with("missiles", has_lock.into())
        .with("fly", view.all("wave").any(|wave| (-2.0..14.0).contains(&gap(wave))).into())
}

/// It shoots as well, but never moves.
pub fn statue(view: &View) -> Input {
    aim(view, target(view, view.one("mech").position.into())).with("fire", 1.0)
}
