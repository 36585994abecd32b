//! Follows one `expect` through a run.

use crate::facts::Fact;
use bloss_player::{EntityState, State};
use bloss_scene::testing::{Expect, Expectation, Quantity};
use glam::{Quat, Vec3};
use std::ops::RangeInclusive;

/// An entity rests once it has been this slow, in metres and radians a second, for this many ticks.
const RESTING_SPEED: f32 = 0.01;
const RESTING_SPIN: f32 = 3.0_f32.to_radians();
const RESTING_TICKS: u32 = 10;

/// The value at one tick.
struct Sight {
    tick: u64,
    value: Vec<f32>,
    is_resting: bool,
    state: String,
    /// How far the value is from what is expected, and 0 if it is as expected.
    miss: f32,
    holds: bool,
}

pub struct Watch<'a> {
    expectation: &'a Expectation,
    ticks: RangeInclusive<u64>,
    previous: Option<EntityState>,
    still_for: u32,
    /// For `by`, the best so far. Otherwise the first that did not hold.
    telling: Option<Sight>,
}

impl<'a> Watch<'a> {
    pub fn new(expectation: &'a Expectation, last_tick: u64) -> Self {
        let Expect { at, by, from, until, .. } = expectation.rule;
        let [at, end, from] = [at, by.or(until), from].map(|tick| tick.map(u64::from));
        let ticks = match (at, from, end) {
            (Some(at), ..) => at..=at,
            (_, None, None) => last_tick..=last_tick,
            _ => from.unwrap_or(0)..=end.unwrap_or(last_tick),
        };
        Self { expectation, ticks, previous: None, still_for: 0, telling: None }
    }

    /// Must be shown every tick, in order.
    pub fn see(&mut self, state: &State, timestep: f32) {
        let Expectation { rule, entity, quantity, axis, .. } = self.expectation;
        let now = &state.entities[*entity];
        // These also cover an entity that moves without a body, as a camera does.
        let motion = self.previous.replace(now.clone()).map(|then| {
            let turn = Quat::from_array(now.rotation) * Quat::from_array(then.rotation).conjugate();
            (
                (Vec3::from(now.position) - Vec3::from(then.position)) / timestep,
                turn.xyz() * 2.0_f32.copysign(turn.w) / timestep,
            )
        });
        let is_still =
            motion.is_some_and(|(moved, turned)| moved.length() < RESTING_SPEED && turned.length() < RESTING_SPIN);
        self.still_for = if is_still { self.still_for + 1 } else { 0 };
        if !self.ticks.contains(&state.tick) {
            return;
        }

        let (moved, turned) = motion.unwrap_or_default();
        let velocity = now.velocity.map_or(moved, Vec3::from);
        let value = match quantity {
            None => Vec::new(),
            Some(Quantity::Position) => now.position.into(),
            Some(Quantity::Rotation) => now.rotation.into(),
            Some(Quantity::Velocity) => velocity.to_array().into(),
            Some(Quantity::AngularVelocity) => now.angular_velocity.unwrap_or(turned.into()).into(),
            Some(Quantity::Speed) => vec![velocity.length()],
            Some(Quantity::Contacts) => vec![now.contacts.len() as f32],
            Some(Quantity::Hitpoints) => vec![now.hitpoints.unwrap_or(f32::NAN)],
            Some(Quantity::Timer) => vec![now.timer.unwrap_or(f32::NAN)],
            Some(Quantity::Particles) => vec![now.particles.unwrap_or(0) as f32],
        };
        let value: Vec<f32> = axis.map_or(value.clone(), |axis| vec![value[axis]]);
        // A quaternion and its negative are the same rotation.
        let signs: &[f32] = if *quantity == Some(Quantity::Rotation) && axis.is_none() { &[1.0, -1.0] } else { &[1.0] };
        let off_by = |sign: &f32| {
            value.iter().zip(&rule.equals).map(|(found, wanted)| (found * sign - wanted).abs()).fold(0.0, f32::max)
        };
        let off = signs.iter().map(off_by).fold(f32::INFINITY, f32::min) - rule.within;
        let past = [rule.below.map(|limit| value[0] - limit), rule.above.map(|limit| limit - value[0])];
        let is_resting = self.still_for >= RESTING_TICKS;
        let playing = now.animation.as_ref().map(|animation| animation.state.clone()).unwrap_or_default();
        let holds = off <= 0.0
            && rule.state.as_ref().is_none_or(|wanted| *wanted == playing)
            && value.iter().all(|number| number.is_finite())
            && past.iter().flatten().all(|&past| past < 0.0)
            && rule.resting.is_none_or(|wanted| wanted == is_resting);
        let miss = past.into_iter().flatten().fold(off.max(0.0), f32::max);
        let sight = Sight { tick: state.tick, value, is_resting, state: playing, miss, holds };

        let is_telling = match (&self.telling, rule.by) {
            (None, by) => by.is_some() || !holds,
            (Some(best), Some(_)) => !best.holds && (holds || miss <= best.miss),
            (Some(_), None) => false,
        };
        if is_telling {
            self.telling = Some(sight);
        }
    }

    pub fn failure(self) -> Option<String> {
        let (sight, rule) = (self.telling.filter(|sight| !sight.holds)?, &self.expectation.rule);
        let shown = |numbers: Fact| match numbers {
            Fact::List(numbers) if numbers.len() == 1 => numbers[0].to_string(),
            vector => vector.to_string(),
        };
        let rest = |is_resting: bool| if is_resting { "resting" } else { "moving" }.to_owned();
        let wanted = [
            rule.above.map(|limit| format!("above {limit}")),
            rule.below.map(|limit| format!("below {limit}")),
            (!rule.equals.is_empty())
                .then(|| format!("within {} of {}", rule.within, shown(Fact::floats(&rule.equals)))),
            rule.resting.map(rest),
            rule.state.as_ref().map(|state| format!("in state `{state}`")),
        ];
        let found = [
            (!sight.value.is_empty()).then(|| shown(Fact::rounded(sight.value, 4))),
            rule.resting.map(|_| rest(sight.is_resting)),
            rule.state.as_ref().map(|_| format!("in state `{}`", sight.state)),
        ];
        let join = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(" and ");
        let (found, tick, (first, last)) = (join(&found), sight.tick, self.ticks.into_inner());
        let rest = match rule.by {
            Some(_) => format!("by tick {last}, but at best it was {found}, at tick {tick}"),
            None if first == last => format!("at tick {tick}, but it was {found}"),
            None => format!("from tick {first} to {last}, but at tick {tick} it was {found}"),
        };
        Some(format!("expected `{}` to be {} {rest}", rule.value, join(&wanted)))
    }
}
