//! What is wrong with a script's use of names: those that are unknown, and state that no save would hold.

use bloss_bundle::script::hooks;
use bloss_scene::{Code, Diagnostic, FileId, Help, closest};
use bloss_sim::script::{GAME, PARAMETERS, globals, handler_names};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

static GLOBALS: LazyLock<BTreeMap<String, Option<Vec<String>>>> = LazyLock::new(globals);

const WITHHELD: [(&[&str], &str); 3] = [
    (
        &["os", "io", "debug", "package", "dofile", "loadfile", "load", "loadstring"],
        "scripts cannot reach files, the network or the clock; see `time` and `saves`",
    ),
    (&["coroutine", "task", "wait"], "a coroutine could not be saved; use `self.entity:start_timer`"),
    (&["_G", "getfenv", "setfenv", "shared"], "keep what scripts share in `game`"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Global,
    /// A local that is declared outside every function.
    TopLevel,
    Local,
}

pub struct Use {
    pub name: String,
    pub range: Range<usize>,
    pub binding: Binding,
    pub is_write: bool,
    pub is_in_function: bool,
    /// What follows it after a dot.
    pub member: Option<(String, Range<usize>)>,
}

/// A function of the top level.
pub struct Definition {
    pub name: String,
    pub range: Range<usize>,
    pub is_local: bool,
}

/// `own` are the globals that the top level sets.
fn check_use(each: &Use, own: &BTreeSet<&str>, locals: &[String]) -> Option<(Range<usize>, String, Help)> {
    let Use { name, range, binding, is_write, is_in_function, member } = each;
    let fault = |message: String, help: Help| Some((range.clone(), message, help));
    match binding {
        Binding::Local => None,
        Binding::Global if name == GAME && *is_write => fault(
            "`game` itself cannot be replaced".into(),
            "set its fields, or empty it with `table.clear(game)`".into(),
        ),
        Binding::Global if name == GAME && !is_in_function => {
            fault("the top level runs before there is a `game`".into(), "use it in a handler, such as `start`".into())
        }
        _ if *is_write && *is_in_function => {
            let declare =
                if *binding == Binding::Global { format!("write `local {name}`, or ") } else { String::new() };
            let help = format!("{declare}keep it in `self.{name}` or `game.{name}`, which saves and replays cover");
            fault(format!("a function changes `{name}`, which belongs to the whole file"), help.into())
        }
        Binding::TopLevel => None,
        Binding::Global if own.contains(name.as_str()) => None,
        Binding::Global => match (GLOBALS.get(name), member) {
            (Some(Some(members)), Some((member, range))) if !members.contains(member) => {
                let help =
                    closest(member, members.iter().map(String::as_str)).map(|meant| Help::did_you_mean(member, meant));
                Some((
                    range.clone(),
                    format!("`{name}` has no `{member}`"),
                    help.unwrap_or("see the script reference for what it has".into()),
                ))
            }
            (Some(_), _) => None,
            (None, _) => {
                let known = GLOBALS
                    .keys()
                    .chain(locals)
                    .map(String::as_str)
                    .filter(|known| !known.starts_with(hooks::PREFIX))
                    .chain(own.iter().copied());
                let help =
                    match (WITHHELD.iter().find(|(names, _)| names.contains(&name.as_str())), closest(name, known)) {
                        (Some((_, reason)), _) => (*reason).into(),
                        _ if name == "self" => {
                            "a handler is given `self` as its first parameter, so list it there".into()
                        }
                        (_, Some(meant)) if meant == name => {
                            "a `local` is known only below the line that declares it, and within its block".into()
                        }
                        (_, Some(meant)) => Help::did_you_mean(name, meant),
                        _ => "declare it with `local`, or if it is in `self` write that before it".into(),
                    };
                fault(format!("unknown name `{name}`"), help)
            }
        },
    }
}

/// `locals` are all that the file declares.
pub fn check(uses: &[Use], definitions: &[Definition], locals: &[String], file: FileId) -> Vec<Diagnostic> {
    let names = |counts: fn(&Use) -> bool| -> BTreeSet<&str> {
        uses.iter().filter(|each| counts(each)).map(|each| each.name.as_str()).collect()
    };
    let own = names(|each| each.is_write && each.binding == Binding::Global && !each.is_in_function);
    let read = names(|each| !each.is_write);
    let faults = uses.iter().filter_map(|each| check_use(each, &own, locals));
    let mut found: Vec<Diagnostic> = faults
        .map(|(range, message, help)| Diagnostic::new(Code::BadScript, file.span(&range), message).help(help))
        .collect();
    for Definition { name, range, is_local } in definitions {
        let is_handler = handler_names().any(|handler| handler == name);
        if is_handler != *is_local || read.contains(name.as_str()) {
            continue;
        }
        let usual = match name.trim_start_matches("on_") {
            "update" | "process" | "step" => Some("tick"),
            "init" | "ready" => Some("start"),
            other => closest(other, handler_names()),
        };
        let help = match usual {
            _ if *is_local => "a handler is global, so leave out `local`".into(),
            Some(meant) => Help::did_you_mean(name, meant),
            None => format!("the handlers are {}", bloss_scene::list(handler_names(), "and")).into(),
        };
        found.push(Diagnostic::new(Code::NoEffect, file.span(range), format!("nothing calls `{name}`")).help(help));
    }
    let stray = uses.iter().filter(|each| {
        each.name == PARAMETERS && each.binding == Binding::Global && each.is_in_function && each.member.is_some()
    });
    found.extend(stray.map(|each| {
        Diagnostic::new(Code::Suspicious, file.span(&each.range), "this reads a default, and not what the scene gives")
            .help("parameters are in `self`")
    }));
    found
}
