//! Rules for state machines, their parameters, and keyed motion.

use super::rules::{no_effect, reliable};
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Entity, Help, Problem, Record, Stage};
use bloss_bundle::components::{
    ANY_STATE, Collider, Hitpoints, Measure, NUMBERS_PER_KEY, Parameter, PhysicsObject, Sound, State, StateMachine,
    Timer, TransformAnimation, Transition,
};
use bloss_bundle::input::Bindings;
use bloss_bundle::schema::Declared;

impl Entity {
    /// The names of its states. A clip that `state_machine` names is one too.
    pub(crate) fn state_names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.all::<State>().map(|(_, state)| state.name).collect();
        let initial = self.get::<StateMachine>().and_then(|machine| machine.initial);
        names.extend(initial.filter(|initial| !names.contains(initial)));
        names
    }

    /// Whether its `state_machine` starts with a clip, and not with a declared state.
    pub fn starts_with_clip(&self) -> bool {
        let initial = self.get::<StateMachine>().and_then(|machine| machine.initial);
        self.all::<State>().all(|(_, state)| initial.as_ref().is_some_and(|initial| *initial != state.name))
    }
}

pub(super) fn check(entity: &Entity, is_complete: bool, found: &mut Vec<Diagnostic>) {
    if let Some((record, animation)) = reliable(entity) {
        found.extend(keys(&animation).err().map(|(field, problem)| problem.at(record.span_of(field))));
    }
    for (record, Parameter { name, .. }) in
        entity.all().filter(|(_, each): &(_, Parameter)| Measure::from_word(&each.name).is_some())
    {
        let taken =
            Diagnostic::new(Code::Conflict, record.span_of("name"), format!("`{name}` is a built-in parameter"));
        found.push(taken.help("choose another name"));
    }
    let Some((machine, StateMachine { .. })) = reliable(entity) else { return };
    let has_errors = |record: &Record| record.name() == State::NAME && record.has_errors;
    if !is_complete || entity.components.iter().any(has_errors) {
        return;
    }
    if !entity.starts_with_clip() {
        let fields = ["file", "looping"].into_iter();
        found.extend(fields.filter_map(|field| no_effect(machine, field, "it starts in a `state`, so set it there")));
    }
    for (record, _) in entity.all::<State>().filter(|(_, state)| state.name == ANY_STATE) {
        let taken = Diagnostic::new(Code::Conflict, record.span_of("name"), "`any` stands for every state");
        found.push(taken.help("choose another name"));
    }
    let states = entity.state_names();
    entity.all().for_each(|(record, each)| transition(record, &each, &states, found));
}

fn transition(record: &Record, transition: &Transition, states: &[String], found: &mut Vec<Diagnostic>) {
    let Transition { from, to, when, above, below, after, at_end, .. } = transition;
    let mut error = |field: &str, code, message: String, help: Help| {
        found.push(Diagnostic::new(code, record.span_of(field), message).help(help));
    };
    for (field, name) in [("from", from), ("to", to)] {
        if !(states.contains(name) || field == "from" && name == ANY_STATE) {
            let help = match states {
                [] => format!("declare it, as in `state: {name}, clip = …;`").into(),
                _ => suggestion(name, "states", states.iter().map(String::as_str)),
            };
            error(field, Code::BadReference, format!("the entity has no state `{name}`"), help);
        }
    }
    if when.is_none() && above.or(*below).is_some() {
        let field = if above.is_some() { "above" } else { "below" };
        error(
            field,
            Code::MissingArgument,
            format!("`{field}` needs `when`"),
            "name a parameter, as in `when = speed`".into(),
        );
    } else if when.is_none() && after.is_none() && !at_end {
        let help = "add `when`, `after` or `at_end = true`".into();
        error("to", Code::MissingArgument, "this transition has no condition".into(), help);
    } else if above.zip(*below).is_some_and(|(above, below)| above >= below) {
        let help = "for a value outside a range, write two transitions".into();
        error("below", Code::OutOfRange, "no number is both above and below these".into(), help);
    }
}

fn keys(TransformAnimation { count, keys, .. }: &TransformAnimation) -> Result<(), (&'static str, Problem)> {
    let (whole, rest) = keys.as_chunks::<NUMBERS_PER_KEY>();
    if whole.len() != *count as usize || !rest.is_empty() {
        let message = format!(
            "expected {} numbers for a count of {count}, found {}",
            *count as usize * NUMBERS_PER_KEY,
            keys.len()
        );
        let help = "each key is a position, a rotation, a scale and a duration: `(0, 1, 0), (0, 90, 0), (1, 1, 1), 2`";
        return Err((if rest.is_empty() { "count" } else { "keys" }, Problem::new(Code::WrongCount, message, help)));
    }
    let durations = || whole.iter().map(|key| key[NUMBERS_PER_KEY - 1]);
    if durations().any(|seconds| seconds < 0.0) || durations().all(|seconds| seconds == 0.0) {
        let message = "no key can take less than 0 seconds, and one must take more";
        return Err(("keys", Problem::new(Code::OutOfRange, message, "the duration is the last number of each key")));
    }
    Ok(())
}

/// Every `when` must name something that its entity can read.
pub(super) fn check_parameters(stage: &Stage, found: &mut Vec<Diagnostic>) {
    let bindings = stage.bindings();
    for entity in &stage.entities {
        let transitions = entity.all::<Transition>().map(|(record, each)| (record, each.when));
        for (record, when) in transitions.chain(entity.all::<Sound>().map(|(record, each)| (record, each.when))) {
            let problem = when.and_then(|name| parameter(&name, entity, &bindings).err());
            found.extend(problem.map(|problem| problem.at(record.span_of("when"))));
        }
    }
}

/// Fails if the entity lacks the component that a measure is taken from.
pub(crate) fn require(measure: Measure, entity: &Entity) -> Result<(), Problem> {
    let component = match measure {
        Measure::Contacts | Measure::Grounded if entity.record::<PhysicsObject>().is_some() => return Ok(()),
        Measure::Contacts | Measure::Grounded => Collider::NAME,
        Measure::Hitpoints => Hitpoints::NAME,
        Measure::Timer => Timer::NAME,
        _ => return Ok(()),
    };
    if entity.components.iter().any(|record| record.name() == component) {
        return Ok(());
    }
    let message = format!("`{}` has no `{component}`", entity.name);
    Err(Problem::new(Code::MissingCompanion, message, format!("add one, to read `{}`", measure.word())))
}

fn parameter(name: &str, entity: &Entity, bindings: &Bindings) -> Result<(), Problem> {
    if let Some(measure) = Measure::from_word(name) {
        return require(measure, entity);
    }
    let declared: Vec<String> = entity.all::<Parameter>().map(|(_, each)| each.name).collect();
    let measures = Measure::ALL.iter().map(|measure| measure.word());
    let known = declared.iter().map(String::as_str).chain(measures).chain(bindings.names());
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    let message = format!("there is no parameter or input `{name}`");
    Err(Problem::new(Code::BadReference, message, suggestion(name, "parameters and inputs", known)))
}
