//! Follows one `expect` through a run.

use crate::facts::Fact;
use bloss_player::{Datum, EntityState, State};
use bloss_scene::testing::{Expect, Expectation, Quantity};
use glam::{Quat, Vec3};
use std::ops::RangeInclusive;

/// An entity rests once it has been this slow, in metres and radians a second, for this many ticks.
const RESTING_SPEED: f32 = 0.01;
const RESTING_SPIN: f32 = 3.0_f32.to_radians();
const RESTING_TICKS: u32 = 10;

/// What was found at one tick.
struct Sight {
    tick: u64,
    /// To follow "it was".
    found: String,
    /// How far the value is from what is expected, and 0 if it is as expected.
    miss: f32,
    holds: bool,
}

pub struct Watch<'a> {
    expectation: &'a Expectation,
    /// The stage that the test is declared in.
    own_stage: &'a str,
    ticks: RangeInclusive<u64>,
    previous: Option<EntityState>,
    still_for: u32,
    /// For `by`, the best so far. Otherwise the first that did not hold.
    telling: Option<Sight>,
}

fn numbers_of(value: &Datum) -> Option<Vec<f32>> {
    match value {
        Datum::Bool(truth) => Some(vec![f32::from(*truth)]),
        Datum::Number(number) => Some(vec![*number as f32]),
        Datum::Vector(vector) => Some(vector.to_vec()),
        list => list.as_list()?.map(|item| Some(item.as_number()? as f32)).collect(),
    }
}

/// A vector has the keys `x`, `y` and `z`, and a table that has no key `count` has its length there.
fn descend(table: &Datum, keys: &[String]) -> Datum {
    let Some((key, rest)) = keys.split_first() else { return table.clone() };
    match (table, ["x", "y", "z"].iter().position(|axis| axis == key), table.get(key)) {
        (Datum::Vector(vector), Some(axis), _) if rest.is_empty() => vector[axis].into(),
        (Datum::Table(entries), _, Datum::Nil) if key == "count" && rest.is_empty() => (entries.len() as u32).into(),
        (.., inner) => descend(inner, rest),
    }
}

fn shown(numbers: Fact) -> String {
    match numbers {
        Fact::List(numbers) if numbers.len() == 1 => numbers[0].to_string(),
        vector => vector.to_string(),
    }
}

fn rest(is_resting: bool) -> String {
    if is_resting { "resting" } else { "moving" }.to_owned()
}

fn joined(parts: &[Option<String>]) -> String {
    parts.iter().flatten().cloned().collect::<Vec<_>>().join(" and ")
}

impl<'a> Watch<'a> {
    pub fn new(expectation: &'a Expectation, own_stage: &'a str, last_tick: u64) -> Self {
        let Expect { at, by, from, until, .. } = expectation.rule;
        let [at, end, from] = [at, by.or(until), from].map(|tick| tick.map(u64::from));
        let ticks = match (at, from, end) {
            (Some(at), ..) => at..=at,
            (_, None, None) => last_tick..=last_tick,
            _ => from.unwrap_or(0)..=end.unwrap_or(last_tick),
        };
        Self { expectation, own_stage, ticks, previous: None, still_for: 0, telling: None }
    }

    fn subject<'s>(&self, state: &'s State) -> Option<&'s EntityState> {
        match self.expectation.entity.filter(|_| state.stage == self.own_stage) {
            Some(index) => state
                .entities
                .binary_search_by_key(&(index as u64), |entity| entity.serial)
                .ok()
                .map(|at| &state.entities[at]),
            None => state.entities.iter().find(|entity| entity.name == self.expectation.name),
        }
    }

    /// `None` if it is of an entity that is not there. `motion` is the entity's since the last tick.
    fn value(&self, state: &State, subject: Option<&EntityState>, (moved, turned): (Vec3, Vec3)) -> Option<Datum> {
        let Expectation { name, quantity, axis, keys, .. } = self.expectation;
        let list = |numbers: &[f32]| {
            axis.map_or(Datum::list(numbers.iter().map(|&each| each.into())), |axis| numbers[axis].into())
        };
        let velocity = || Some(subject?.velocity.map_or(moved, Vec3::from));
        let is_counted = |entity: &&EntityState| {
            entity.name == *name || name.strip_prefix('@').is_some_and(|tag| entity.tags.iter().any(|each| each == tag))
        };
        let Some(quantity) = quantity else { return subject.map(|_| Datum::Nil) };
        Some(match quantity {
            Quantity::Position => list(&subject?.position),
            Quantity::Rotation => list(&subject?.rotation),
            Quantity::Velocity => list(&velocity()?.to_array()),
            Quantity::AngularVelocity => list(&subject?.angular_velocity.unwrap_or(turned.into())),
            Quantity::Speed => velocity()?.length().into(),
            Quantity::Contacts => (subject?.contacts.len() as u32).into(),
            Quantity::Hitpoints => subject?.hitpoints.map_or(Datum::Nil, Datum::from),
            Quantity::Timer => subject?.timer.map_or(Datum::Nil, Datum::from),
            Quantity::Particles => subject?.particles.unwrap_or(0).into(),
            Quantity::Grounded => subject?.grounded.map_or(Datum::Nil, Datum::from),
            Quantity::Hidden => subject?.hidden.into(),
            Quantity::Text => subject?.text.clone().map_or(Datum::Nil, Datum::from),
            Quantity::Exists => subject.is_some().into(),
            Quantity::Count => (state.entities.iter().filter(is_counted).count() as u32).into(),
            Quantity::Data => descend(&subject?.data, keys),
            Quantity::Components => descend(&subject?.components, keys),
            Quantity::Game => descend(&state.game, keys),
            Quantity::Stage => state.stage.as_str().into(),
            Quantity::Paused => state.paused.into(),
            Quantity::Ended => state.ended.into(),
            Quantity::Focus => state.focus.clone().map_or(Datum::Nil, Datum::from),
        })
    }

    fn judge(&self, state: &State, subject: Option<&EntityState>, motion: (Vec3, Vec3)) -> Sight {
        let Expectation { rule, quantity, axis, .. } = self.expectation;
        let missed = |found: String| Sight { tick: state.tick, found, miss: f32::INFINITY, holds: false };
        if rule.stage.as_ref().is_some_and(|wanted| *wanted != state.stage) {
            return missed(format!("in stage `{}`", state.stage));
        }
        let Some(value) = self.value(state, subject, motion) else {
            return missed(format!("not in stage `{}`", state.stage));
        };
        let width = if rule.equals.is_empty() { rule.below.or(rule.above).map(|_| 1) } else { Some(rule.equals.len()) };
        let numbers = numbers_of(&value).filter(|numbers| width.is_none_or(|width| numbers.len() == width));
        let written = match (&value, &numbers) {
            (Datum::Text(text), _) => format!("`{text}`"),
            (Datum::Number(_) | Datum::Vector(_) | Datum::Table(_), Some(numbers)) if !numbers.is_empty() => {
                shown(Fact::rounded(numbers.clone(), 4))
            }
            _ => value.to_string(),
        };
        let Some(numbers) = numbers.or(width.is_none().then(Vec::new)) else { return missed(written) };

        // A quaternion and its negative are the same rotation.
        let signs: &[f32] = if *quantity == Some(Quantity::Rotation) && axis.is_none() { &[1.0, -1.0] } else { &[1.0] };
        let off_by = |sign: &f32| {
            numbers.iter().zip(&rule.equals).map(|(found, wanted)| (found * sign - wanted).abs()).fold(0.0, f32::max)
        };
        let off = signs.iter().map(off_by).fold(f32::INFINITY, f32::min) - rule.within;
        let past = [rule.below.map(|limit| numbers[0] - limit), rule.above.map(|limit| limit - numbers[0])];
        let is_resting = self.still_for >= RESTING_TICKS;
        let playing = subject.and_then(|subject| subject.animation.as_ref()).map_or("", |animation| &animation.state);
        let holds = off <= 0.0
            && rule.is.as_ref().is_none_or(|wanted| *wanted == value.to_string())
            && rule.state.as_ref().is_none_or(|wanted| wanted == playing)
            && numbers.iter().all(|number| number.is_finite())
            && past.iter().flatten().all(|&past| past < 0.0)
            && rule.resting.is_none_or(|wanted| wanted == is_resting);
        let found = [
            quantity.map(|_| written),
            rule.resting.map(|_| rest(is_resting)),
            rule.state.as_ref().map(|_| format!("in state `{playing}`")),
        ];
        Sight {
            tick: state.tick,
            found: joined(&found),
            miss: past.into_iter().flatten().fold(off.max(0.0), f32::max),
            holds,
        }
    }

    /// Must be shown every tick, in order.
    pub fn see(&mut self, state: &State, timestep: f32) {
        let subject = self.subject(state);
        // These also cover an entity that moves without a body, as a camera does.
        let motion = std::mem::replace(&mut self.previous, subject.cloned()).zip(subject).map(|(then, now)| {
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
        let sight = self.judge(state, subject, motion.unwrap_or_default());
        let is_telling = match (&self.telling, self.expectation.rule.by) {
            (None, by) => by.is_some() || !sight.holds,
            (Some(best), Some(_)) => !best.holds && (sight.holds || sight.miss <= best.miss),
            (Some(_), None) => false,
        };
        if is_telling {
            self.telling = Some(sight);
        }
    }

    pub fn failure(self) -> Option<String> {
        let (Sight { tick, found, .. }, rule) = (self.telling.filter(|sight| !sight.holds)?, &self.expectation.rule);
        let wanted = [
            rule.above.map(|limit| format!("above {limit}")),
            rule.below.map(|limit| format!("below {limit}")),
            (!rule.equals.is_empty())
                .then(|| format!("within {} of {}", rule.within, shown(Fact::floats(&rule.equals)))),
            rule.is.as_ref().map(|text| format!("`{text}`")),
            rule.resting.map(rest),
            rule.state.as_ref().map(|state| format!("in state `{state}`")),
            rule.stage.as_ref().map(|stage| format!("in stage `{stage}`")),
        ];
        let (first, last) = self.ticks.into_inner();
        let rest = match rule.by {
            Some(_) => format!("by tick {last}, but at best it was {found}, at tick {tick}"),
            None if first == last => format!("at tick {tick}, but it was {found}"),
            None => format!("from tick {first} to {last}, but at tick {tick} it was {found}"),
        };
        Some(format!("expected `{}` to be {} {rest}", rule.value, joined(&wanted)))
    }
}
