//! Checks an `expect` against the stage that it is about.

use super::Expect;
use crate::check::behaviour::require;
use crate::names::{Directory, NOTHING_LIKE_IT};
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Entity, Help, Problem, Record, Span};
use bloss_bundle::components::{Character, Measure, ParticleSystem, Script, Tags, Text};
use bloss_bundle::schema::Declared;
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
    Grounded,
    Hidden,
    Text,
    Exists,
    /// Of the entities of a name or a tag.
    Count,
    /// A script's `self`, a project's own components, and the `game` table. A path leads on into each.
    Data,
    Components,
    Game,
    /// These four are of the run, as `Game` is.
    Stage,
    Paused,
    Ended,
    Focus,
}

/// Each quantity of an entity: its name, and how many numbers it has.
const QUANTITIES: [(&str, Quantity, usize); 14] = [
    ("position", Quantity::Position, 3),
    ("rotation", Quantity::Rotation, 4),
    ("velocity", Quantity::Velocity, 3),
    ("angular_velocity", Quantity::AngularVelocity, 3),
    ("speed", Quantity::Speed, 1),
    ("contacts", Quantity::Contacts, 1),
    ("hitpoints", Quantity::Hitpoints, 1),
    ("timer", Quantity::Timer, 1),
    ("particles", Quantity::Particles, 1),
    ("grounded", Quantity::Grounded, 1),
    ("hidden", Quantity::Hidden, 1),
    ("text", Quantity::Text, 1),
    ("exists", Quantity::Exists, 1),
    ("count", Quantity::Count, 1),
];
const OF_RUN: [(&str, Quantity); 4] =
    [("stage", Quantity::Stage), ("paused", Quantity::Paused), ("ended", Quantity::Ended), ("focus", Quantity::Focus)];
const TABLES: [(&str, Quantity); 2] = [("self", Quantity::Data), ("components", Quantity::Components)];
const AXES: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Debug)]
pub struct Expectation {
    pub rule: Expect,
    pub span: Span,
    /// The part of the written value that names the entity, or its tag.
    pub(crate) reference: String,
    /// An index into the stage's entities, unless it is about one that is spawned or is in another stage.
    pub entity: Option<usize>,
    /// What finds it where the index does not. For a count, it may be `@tag`.
    pub name: String,
    /// `None` for the entity alone, of which only `resting` and `state` can be asked.
    pub quantity: Option<Quantity>,
    pub axis: Option<usize>,
    /// The keys that lead into a table.
    pub keys: Vec<String>,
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

/// A path such as `ball.position.y`, taken apart.
#[derive(Default)]
struct Followed<'p> {
    reference: &'p str,
    /// `None` stands for one that only the run can find.
    entities: Vec<Option<u32>>,
    quantity: Option<Quantity>,
    axis: Option<usize>,
    keys: Vec<String>,
    /// How many numbers it stands for. `None` if only the run can tell.
    width: Option<usize>,
}

struct Follower<'d, 's> {
    directory: &'d Directory<'s>,
    /// The expectation is about another stage, whose entities are not known here.
    is_elsewhere: bool,
}

impl Follower<'_, '_> {
    /// The entity that `name` refers to, or all that `@tag` does.
    fn subjects(&self, reference: &str, quantity: Option<Quantity>) -> Result<Vec<Option<u32>>, Problem> {
        let (stage, tag) = (self.directory.stage, reference.strip_prefix('@'));
        let is_meant = |entity: &Entity| {
            entity.name == reference
                || tag.is_some_and(|tag| {
                    entity.get::<Tags>().is_some_and(|tags| tags.names.iter().any(|each| each == tag))
                })
        };
        let is_counted = quantity == Some(Quantity::Count);
        if self.is_elsewhere && (tag.is_none() || is_counted) || is_counted && stage.entities.iter().any(is_meant) {
            return Ok(vec![None]);
        }
        match (self.directory.find(reference, None), tag) {
            (Err(_), Some(_)) if self.is_elsewhere => Err(Problem::new(
                Code::BadReference,
                "in another stage, a tag can only be counted",
                "name an entity, or write `@tag.count`",
            )),
            (Err(_), Some(tag)) => Ok(self.directory.tagged(tag)?.iter().copied().map(Some).collect()),
            (Err(_), None) if stage.entities[stage.placed().len()..].iter().any(is_meant) => Ok(vec![None]),
            (found, _) => found.map(|entity| vec![Some(entity)]),
        }
    }

    fn of_run<'p>(&self, path: &'p str) -> Option<Followed<'p>> {
        let (first, keys) = path.split_once('.').unwrap_or((path, ""));
        // An entity of that name keeps the values that it has.
        let is_of_entity = QUANTITIES
            .iter()
            .map(|each| each.0)
            .chain(TABLES.map(|each| each.0))
            .chain([""])
            .any(|each| keys.split('.').next() == Some(each));
        if is_of_entity && self.directory.find(first, None).is_ok() {
            return None;
        }
        let quantity = OF_RUN
            .iter()
            .find(|(name, _)| *name == path)
            .map(|each| each.1)
            .or((first == "game").then_some(Quantity::Game))?;
        Some(Followed {
            entities: vec![None],
            quantity: Some(quantity),
            keys: keys.split_terminator('.').map(str::to_owned).collect(),
            ..Followed::default()
        })
    }

    fn follow<'p>(&self, path: &'p str) -> Result<Followed<'p>, Problem> {
        if let Some(followed) = self.of_run(path) {
            return Ok(followed);
        }
        let found = |reference, quantity| {
            Ok(Followed { reference, entities: self.subjects(reference, quantity)?, quantity, ..Followed::default() })
        };
        for (name, quantity) in TABLES {
            if let Some((reference, keys)) = path.split_once(&format!(".{name}.")) {
                return found(reference, Some(quantity))
                    .map(|found| Followed { keys: keys.split('.').map(str::to_owned).collect(), ..found });
            }
        }
        for (name, quantity, width) in QUANTITIES {
            let axes = AXES[..if width > 1 { width } else { 0 }].iter().enumerate();
            let endings = axes.map(|(axis, letter)| (format!(".{name}.{letter}"), Some(axis), 1));
            for (ending, axis, width) in endings.chain([(format!(".{name}"), None, width)]) {
                if let Some(reference) = path.strip_suffix(&ending) {
                    return found(reference, Some(quantity)).map(|found| Followed {
                        axis,
                        width: Some(width),
                        ..found
                    });
                }
            }
        }
        found(path, None).map_err(|unknown| {
            let mut splits = path.match_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..]));
            let Some((entity, rest)) = splits.find(|(entity, _)| self.subjects(entity, None).is_ok()) else {
                return unknown;
            };
            let has_script = self
                .directory
                .find(entity, None)
                .is_ok_and(|id| self.directory.stage.entities[id as usize].record::<Script>().is_some());
            let help = match rest.split('.').next().unwrap_or(rest) {
                known if QUANTITIES.iter().any(|(name, ..)| *name == known) => "the axes are `x`, `y` and `z`".into(),
                axis if AXES.contains(&axis) => Help::did_you_mean(path, &format!("{entity}.position.{axis}")),
                wrong if has_script && crate::closest(wrong, QUANTITIES.map(|(name, ..)| name)).is_none() => {
                    Help::did_you_mean(path, &format!("{entity}.self.{rest}"))
                }
                wrong => suggestion(wrong, "values", QUANTITIES.map(|(name, ..)| name)),
            };
            Problem::new(Code::BadReference, format!("an entity has no `{rest}`"), help)
        })
    }
}

/// One expectation for each entity that it is about.
pub(super) fn check(record: &Record, directory: &Directory) -> Result<Vec<Expectation>, Box<Diagnostic>> {
    let (rule, span): (Expect, _) = (record.read(), record.span_of("value"));
    let is_elsewhere = rule.stage.as_ref().is_some_and(|name| *name != directory.stage.name);
    let followed = match (Follower { directory, is_elsewhere }).follow(&rule.value) {
        Err(_) if directory.stage.is_partial => return Ok(Vec::new()),
        Err(unknown) if directory.stage.can_lead_on() && unknown.help == NOTHING_LIKE_IT => {
            let help = "name an `[entity]` of this stage, or add `stage = NAME` for one of another".into();
            return Err(Box::new(Problem { help, ..unknown }.at(span)));
        }
        followed => followed.map_err(|problem| problem.at(span))?,
    };
    let Followed { reference, quantity, axis, .. } = followed;
    let of_entity = |entity: &Option<u32>| {
        let subject = entity.map(|entity| &directory.stage.entities[entity as usize]);
        subject.map_or(Ok(()), |subject| check_subject(subject, record, &rule, quantity))?;
        check_rule(record, &rule, &followed)?;
        // A failure names the entity, not its tag.
        let name = subject.map_or(reference, |subject| &subject.name);
        let shown = if reference.starts_with('@') { name } else { reference };
        let rule = Expect { value: format!("{shown}{}", &rule.value[reference.len()..]), ..rule.clone() };
        let (reference, name, keys) = (reference.to_owned(), name.to_owned(), followed.keys.clone());
        Ok(Expectation {
            rule,
            span,
            reference,
            entity: entity.map(|entity| entity as usize),
            name,
            quantity,
            axis,
            keys,
        })
    };
    followed.entities.iter().map(of_entity).collect()
}

fn check_subject(
    subject: &Entity,
    record: &Record,
    rule: &Expect,
    quantity: Option<Quantity>,
) -> Result<(), Box<Diagnostic>> {
    let span = record.span_of("value");
    let measure = match quantity {
        Some(Quantity::Contacts) => Some(Measure::Contacts),
        Some(Quantity::Hitpoints) => Some(Measure::Hitpoints),
        Some(Quantity::Timer) => Some(Measure::Timer),
        _ => None,
    };
    measure.map_or(Ok(()), |measure| require(measure, subject)).map_err(|problem| problem.at(span))?;
    let needed = match quantity {
        Some(Quantity::Particles) => Some(ParticleSystem::NAME),
        Some(Quantity::Grounded) => Some(Character::NAME),
        Some(Quantity::Text) => Some(Text::NAME),
        Some(Quantity::Data) => Some(Script::NAME),
        _ => None,
    };
    if let Some(needed) = needed.filter(|&needed| subject.components.iter().all(|record| record.name() != needed)) {
        let missing = Diagnostic::new(Code::MissingCompanion, span, format!("`{}` has no `{needed}`", subject.name));
        return Err(Box::new(missing.help("name an entity that has one")));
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
    Ok(())
}

fn check_rule(
    record: &Record,
    rule: &Expect,
    &Followed { quantity, width, reference, .. }: &Followed,
) -> Result<(), Box<Diagnostic>> {
    let fail = |field: &str, code, message: &str, help: &str| {
        Err(Box::new(Diagnostic::new(code, record.span_of(field), message).help(help)))
    };
    let (value, has_bound) = (&rule.value, rule.below.or(rule.above).is_some());
    let compares = has_bound || !rule.equals.is_empty() || rule.is.is_some();
    if !compares && (quantity.is_some() || rule.resting.is_none() && rule.state.is_none()) {
        let help = "add `below`, `above`, `equals` or `is`; of an entity alone, ask `resting` or `state`";
        return fail("value", Code::MissingArgument, &format!("nothing is expected of `{value}`"), help);
    }
    if compares && quantity.is_none() {
        let help = format!("name one of its values, as in `{value}.position.y`");
        return fail("value", Code::WrongType, &format!("`{value}` is an entity, not a number"), &help);
    }
    if (reference.is_empty() || quantity == Some(Quantity::Count)) && (rule.resting.is_some() || rule.state.is_some()) {
        return fail(
            "value",
            Code::WrongType,
            &format!("`{value}` is not an entity"),
            "leave out `resting` and `state`",
        );
    }
    if let Some(width) = width.filter(|&width| has_bound && width != 1) {
        let message = format!("`{value}` has {width} numbers, so it is neither above nor below one");
        return fail("value", Code::WrongType, &message, &format!("name an axis, as in `{value}.y`"));
    }
    if let Some(width) = width.filter(|&width| !rule.equals.is_empty() && rule.equals.len() != width) {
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
