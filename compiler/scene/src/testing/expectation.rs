//! Checks an `expect` against the stage that it is about.

use super::Expect;
use crate::check::behaviour::require;
use crate::names::Directory;
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Entity, Help, Problem, Record, Span};
use bloss_bundle::components::{Measure, ParticleSystem};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Position,
    Rotation,
    Velocity,
    AngularVelocity,
    Speed,
    Contacts,
    Hitpoints,
    Timer,
    Particles,
}

/// Each quantity's name, and how many numbers it has.
const QUANTITIES: [(&str, Quantity, usize); 9] = [
    ("position", Quantity::Position, 3),
    ("rotation", Quantity::Rotation, 4),
    ("velocity", Quantity::Velocity, 3),
    ("angular_velocity", Quantity::AngularVelocity, 3),
    ("speed", Quantity::Speed, 1),
    ("contacts", Quantity::Contacts, 1),
    ("hitpoints", Quantity::Hitpoints, 1),
    ("timer", Quantity::Timer, 1),
    ("particles", Quantity::Particles, 1),
];
const AXES: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Debug)]
pub struct Expectation {
    pub rule: Expect,
    pub span: Span,
    /// The part of the written value that names the entity, or its tag.
    pub(crate) reference: String,
    /// An index into the stage's entities.
    pub entity: usize,
    /// `None` for the entity alone, of which only `resting` and `state` can be asked.
    pub quantity: Option<Quantity>,
    pub axis: Option<usize>,
}

/// A key for each name that no other has: the second `crate` is `crate#2`.
pub fn entity_keys<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let (mut counts, mut taken) = (HashMap::new(), HashSet::new());
    let key = |name: &'a str| loop {
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let key = if count == 1 { name.to_owned() } else { format!("{name}#{count}") };
        if taken.insert(key.clone()) {
            break key;
        }
    };
    names.into_iter().map(key).collect()
}

/// The entity that `name` refers to, or all that `@tag` does.
fn subjects(directory: &Directory, reference: &str) -> Result<Vec<u32>, Problem> {
    match (directory.find(reference, None), reference.strip_prefix('@')) {
        (Err(_), Some(tag)) => directory.tagged(tag).map(<[u32]>::to_vec),
        (found, _) => found.map(|entity| vec![entity]),
    }
}

/// A path such as `ball.position.y`, taken apart.
struct Followed<'p> {
    reference: &'p str,
    entities: Vec<u32>,
    quantity: Option<Quantity>,
    axis: Option<usize>,
    /// How many numbers it stands for.
    width: usize,
}

fn follow<'p>(directory: &Directory, path: &'p str) -> Result<Followed<'p>, Problem> {
    for (name, quantity, width) in QUANTITIES {
        let axes = AXES[..if width > 1 { width } else { 0 }].iter().enumerate();
        let endings = axes.map(|(axis, letter)| (format!(".{name}.{letter}"), Some(axis), 1));
        for (ending, axis, width) in endings.chain([(format!(".{name}"), None, width)]) {
            if let Some(reference) = path.strip_suffix(&ending) {
                let entities = subjects(directory, reference)?;
                return Ok(Followed { reference, entities, quantity: Some(quantity), axis, width });
            }
        }
    }
    let alone = |entities| Followed { reference: path, entities, quantity: None, axis: None, width: 0 };
    subjects(directory, path).map(alone).map_err(|unknown| {
        let mut splits = path.match_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..]));
        let Some((entity, rest)) = splits.find(|(entity, _)| subjects(directory, entity).is_ok()) else {
            return unknown;
        };
        let help = match rest.split('.').next().unwrap_or(rest) {
            known if QUANTITIES.iter().any(|(name, ..)| *name == known) => "the axes are `x`, `y` and `z`".into(),
            axis if AXES.contains(&axis) => Help::did_you_mean(path, &format!("{entity}.position.{axis}")),
            wrong => suggestion(wrong, "values", QUANTITIES.map(|(name, ..)| name)),
        };
        Problem::new(Code::BadReference, format!("an entity has no `{rest}`"), help)
    })
}

/// One expectation for each entity that it is about.
pub(super) fn check(record: &Record, directory: &Directory) -> Result<Vec<Expectation>, Box<Diagnostic>> {
    let (rule, span): (Expect, _) = (record.read(), record.span_of("value"));
    let followed = match follow(directory, &rule.value) {
        Err(_) if directory.stage.is_partial => return Ok(Vec::new()),
        followed => followed.map_err(|problem| problem.at(span))?,
    };
    let Followed { reference, quantity, axis, .. } = followed;
    let of_entity = |&entity: &u32| {
        let subject = &directory.stage.entities[entity as usize];
        check_for(subject, record, &rule, &followed)?;
        // A failure names the entity, not its tag.
        let name = if reference.starts_with('@') { &subject.name } else { reference };
        let rule = Expect { value: format!("{name}{}", &rule.value[reference.len()..]), ..rule.clone() };
        Ok(Expectation { rule, span, reference: reference.to_owned(), entity: entity as usize, quantity, axis })
    };
    followed.entities.iter().map(of_entity).collect()
}

fn check_for(subject: &Entity, record: &Record, rule: &Expect, followed: &Followed) -> Result<(), Box<Diagnostic>> {
    let fail = |field: &str, code, message: &str, help: &str| {
        Err(Box::new(Diagnostic::new(code, record.span_of(field), message).help(help)))
    };
    let (span, &Followed { quantity, width, .. }) = (record.span_of("value"), followed);
    let (value, has_bound) = (&rule.value, rule.below.or(rule.above).is_some());
    let compares = has_bound || !rule.equals.is_empty();

    let measure = match quantity {
        Some(Quantity::Contacts) => Some(Measure::Contacts),
        Some(Quantity::Hitpoints) => Some(Measure::Hitpoints),
        Some(Quantity::Timer) => Some(Measure::Timer),
        _ => None,
    };
    measure.map_or(Ok(()), |measure| require(measure, subject)).map_err(|problem| problem.at(span))?;
    if quantity == Some(Quantity::Particles) && subject.record::<ParticleSystem>().is_none() {
        let message = format!("`{}` has no `particle_system`", subject.name);
        return fail("value", Code::MissingCompanion, &message, "name an entity that has one");
    }
    let states = subject.state_names();
    if let Some(state) = rule.state.as_ref().filter(|state| !states.contains(state)) {
        let help = match &states[..] {
            [] => "give it a `state_machine` that names its state or clip".into(),
            states => suggestion(state, "states", states.iter().map(String::as_str)),
        };
        let message = format!("`{}` has no state `{state}`", subject.name);
        return Err(Box::new(Diagnostic::new(Code::BadReference, record.span_of("state"), message).help(help)));
    }
    if !compares && (quantity.is_some() || rule.resting.is_none() && rule.state.is_none()) {
        let help = "add `below`, `above` or `equals`; of an entity alone, ask `resting` or `state`";
        return fail("value", Code::MissingArgument, &format!("nothing is expected of `{value}`"), help);
    }
    if compares && quantity.is_none() {
        let help = format!("name one of its values, as in `{value}.position.y`");
        return fail("value", Code::WrongType, &format!("`{value}` is an entity, not a number"), &help);
    }
    if has_bound && width != 1 {
        let message = format!("`{value}` has {width} numbers, so it is neither above nor below one");
        return fail("value", Code::WrongType, &message, &format!("name an axis, as in `{value}.y`"));
    }
    if !rule.equals.is_empty() && rule.equals.len() != width {
        let message = format!("`equals` has {} numbers, but `{value}` has {width}", rule.equals.len());
        return fail("equals", Code::WrongCount, &message, "give as many, or name an axis");
    }
    if rule.equals.is_empty() && record.origin("within").is_some() {
        return fail("within", Code::MissingArgument, "`within` needs `equals`", "add `equals`, or leave it out");
    }
    if [rule.at, rule.by, rule.from.or(rule.until)].iter().flatten().count() > 1 {
        let help = "keep `at`, or `by`, or `from` and `until`, and write another `expect` for the rest";
        return fail(if rule.by.is_some() { "by" } else { "at" }, Code::Conflict, "this says when twice", help);
    }
    if rule.from.zip(rule.until).is_some_and(|(from, until)| from > until) {
        return fail("until", Code::OutOfRange, "`until` comes before `from`", "swap them");
    }
    Ok(())
}

#[test]
fn keys_differ_even_where_a_name_looks_like_one() {
    assert_eq!(entity_keys(["a", "a#2", "a", "b", "a#3"]), ["a", "a#2", "a#3", "b", "a#3#2"]);
}
