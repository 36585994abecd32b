//! The simulation's state as facts.

use super::{Difference, Fact, Rules, differences};
use bloss_player::{Datum, State};

/// A tenth of a millimetre.
const PLACES: i32 = 4;

/// What a field is when it is left out.
fn default(field: &str) -> Option<Fact> {
    match field {
        "rotation" => Some(Fact::floats(&[0.0, 0.0, 0.0, 1.0])),
        "velocity" | "angular_velocity" => Some(Fact::floats(&[0.0; 3])),
        "weight" => Some(Fact::Number(1.0)),
        "seed" => Some(Fact::Number(0.0)),
        _ => None,
    }
}

fn unless_default(field: &'static str, fact: Option<Fact>) -> (&'static str, Option<Fact>) {
    (field, fact.filter(|fact| Some(fact) != default(field).as_ref()))
}

fn number(value: f32) -> Fact {
    Fact::round(value.into(), PLACES)
}

fn datum(value: &Datum) -> Fact {
    match value {
        Datum::Bool(truth) => Fact::Bool(*truth),
        Datum::Number(number) if number.abs() < 1e11 => Fact::round(*number, PLACES),
        Datum::Vector(vector) if vector.iter().all(|part| part.is_finite()) => Fact::rounded(*vector, PLACES),
        Datum::Table(entries) => {
            Fact::Map(entries.iter().map(|(key, value)| (key.to_string(), datum(value))).collect())
        }
        other => Fact::text(other.to_string()),
    }
}

fn table(value: &Datum) -> Option<Fact> {
    (!value.is_empty()).then(|| datum(value))
}

fn flag(is_set: bool) -> Option<Fact> {
    is_set.then_some(Fact::Bool(true))
}

/// The states of one run, in order, which starts in `first_stage`.
pub fn of(states: &[State], first_stage: &str) -> Fact {
    let at_tick = |state: &State| {
        let entities = state.entities.iter().map(|entity| {
            let fields = [
                ("position", Some(Fact::rounded(entity.position, PLACES))),
                ("rotation", Some(Fact::rounded(entity.rotation, PLACES))),
                ("velocity", entity.velocity.map(|velocity| Fact::rounded(velocity, PLACES))),
                ("angular_velocity", entity.angular_velocity.map(|velocity| Fact::rounded(velocity, PLACES))),
                ("scale", entity.scale.map(|scale| Fact::rounded(scale, PLACES))),
                ("eye", entity.eye.map(|eye| Fact::rounded(eye, PLACES))),
                ("hitpoints", entity.hitpoints.map(number)),
                ("timer", entity.timer.map(number)),
                (
                    "parameters",
                    Some(Fact::map(entity.parameters.iter().map(|(name, value)| (name.as_str(), number(*value))))),
                ),
                ("state", entity.animation.as_ref().map(|animation| Fact::text(&animation.state))),
                ("clip_time", entity.animation.as_ref().map(|animation| number(animation.time))),
                ("weight", entity.animation.as_ref().map(|animation| number(animation.weight))),
                ("particles", entity.particles.map(|count| Fact::Number(count.into()))),
                ("playing", (!entity.sounds.is_empty()).then(|| Fact::text(entity.sounds.join(", ")))),
                ("grounded", entity.grounded.map(Fact::Bool)),
                ("hidden", flag(entity.hidden)),
                ("text", entity.text.as_ref().map(Fact::text)),
                ("self", table(&entity.data)),
                ("components", table(&entity.components)),
            ];
            (entity.name.as_str(), Fact::record(fields.map(|(field, fact)| unless_default(field, fact))))
        });
        let fields = [
            ("stage", (state.stage != first_stage).then(|| Fact::text(&state.stage))),
            ("paused", flag(state.paused)),
            ("ended", flag(state.ended)),
            ("focus", state.focus.as_ref().map(Fact::text)),
            ("game", table(&state.game)),
            ("entities", Some(Fact::map(entities))),
        ];
        (state.tick.to_string(), Fact::record(fields))
    };
    Fact::record([
        unless_default("seed", states.first().map(|state| Fact::Number(state.seed as f64))),
        ("ticks", Some(Fact::Map(states.iter().map(at_tick).collect()))),
    ])
}

pub fn compare(before: &Fact, after: &Fact, tolerance: f32) -> Vec<Difference> {
    let default = |path: &[&str]| match path {
        ["ticks", _, "entities", _, field] | [field] => default(field),
        _ => None,
    };
    let tolerance = |field: &str, _| if field == "seed" { 0.0 } else { f64::from(tolerance) };
    differences(before, after, &Rules { default: &default, tolerance: &tolerance })
}
