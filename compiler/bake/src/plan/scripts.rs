//! The Luau files that stages use, those that they require, and the parameters that stages give them.

use super::{Asset, Context, Plan, mentions};
use crate::files::canonical;
use crate::script::{self, Analysis, Mention};
use crate::spelling::composed;
use bloss_bundle::components::{self, Collider};
use bloss_bundle::schema::{Declared, Value};
use bloss_bundle::script::{Kind, Parameter, Script};
use bloss_bundle::stage::Reference;
use bloss_scene::{Assets, Code, Diagnostic, Directory, Extra, FileId, Help, Record, Sources, Span, closest, list};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const EXTENSION: &str = "luau";
/// Of files that each require the next.
const LONGEST_CHAIN: usize = 100;

struct Reader<'a> {
    context: &'a Context<'a>,
    sources: &'a mut Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// By canonical path. `None` after an error.
    known: HashMap<PathBuf, Option<u32>>,
    /// Those that are being read, each of which requires the next.
    open: Vec<PathBuf>,
    scripts: Vec<Script>,
    analyses: Vec<(FileId, Analysis)>,
}

impl Reader<'_> {
    /// From the project's folder if there is one, so that an editor can follow it.
    fn name(&self, file: &Path, written: &str, asked_at: Span) -> String {
        let root = self.context.projects.of(asked_at).folder().map(canonical);
        let within =
            root.and_then(|root| Some(canonical(file).strip_prefix(root).ok()?.to_string_lossy().replace('\\', "/")));
        let name = composed(within.as_deref().unwrap_or(written.trim_start_matches("./")));
        let is_taken = |name: &String| self.scripts.iter().any(|script| script.source == *name);
        [name.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{name}#{number}")))
            .find(|name| !is_taken(name))
            .unwrap_or(name)
    }

    /// `at` is where the file is named, and `used_at` the place in a scene that led to that.
    fn read(&mut self, file: &Path, written: &str, at: Span, used_at: Span) -> Option<u32> {
        let real = canonical(file);
        if self.open.contains(&real) {
            let cycle = Diagnostic::new(Code::Cycle, at, format!("`{written}` requires itself, in a cycle"));
            self.diagnostics.push(cycle.help("move what the files share into another"));
            return None;
        }
        if let Some(&known) = self.known.get(&real) {
            return known;
        }
        if self.open.len() >= LONGEST_CHAIN {
            let message = format!("more than {LONGEST_CHAIN} files each require the next");
            self.diagnostics.push(Diagnostic::new(Code::TooLarge, at, message).help("join some of them"));
            return None;
        }
        self.open.push(real.clone());
        let index = self.read_new(file, written, at, used_at);
        self.open.pop();
        *self.known.entry(real).or_insert(index)
    }

    fn read_new(&mut self, file: &Path, written: &str, at: Span, used_at: Span) -> Option<u32> {
        let bytes = self.context.files.read(file).map_err(|problem| Box::new(problem.at(at)));
        let id = bytes
            .and_then(|bytes| self.sources.add_text(file, &bytes))
            .map_err(|error| self.diagnostics.push(*error))
            .ok()?;
        let text = self.sources.get(id).text.clone().unwrap_or_default();
        let mut analysis = script::analyse(&text, id);
        let has_errors = analysis.diagnostics.iter().any(Diagnostic::is_error);
        self.diagnostics.append(&mut analysis.diagnostics);
        let mut requires = Vec::new();
        for Mention { text: path, range, .. } in analysis.mentions.iter().filter(|each| each.function == "require") {
            let whole = if bloss_scene::has_extension(path.as_ref(), &[EXTENSION, "lua"]) {
                path.clone()
            } else {
                format!("{path}.{EXTENSION}")
            };
            let found = self
                .context
                .files
                .locate(&whole, file)
                .map_err(|problem| self.diagnostics.push(problem.at(id.span(range))));
            let beside =
                Path::new(written).with_file_name(whole.trim_start_matches("./")).to_string_lossy().replace('\\', "/");
            let name =
                if Path::new(&whole).has_root() { whole.rsplit('/').next().unwrap_or_default() } else { &beside };
            requires.extend(
                found
                    .ok()
                    .and_then(|found| self.read(&found, name, id.span(range), used_at))
                    .map(|module| (path.clone(), module)),
            );
        }
        if has_errors {
            return None;
        }
        analysis.finds_paths |= requires.iter().any(|&(_, module)| self.analyses[module as usize].1.finds_paths);
        let (patches, parameters) = (std::mem::take(&mut analysis.patches), analysis.parameters.clone());
        self.scripts.push(Script { source: self.name(file, written, used_at), text, patches, requires, parameters });
        self.analyses.push((id, analysis));
        Some(self.scripts.len() as u32 - 1)
    }
}

fn fits(value: &Value, Parameter { kind, is_list, .. }: &Parameter) -> bool {
    let count = value.numbers().count();
    match (kind, is_list, value) {
        (Kind::Bool, false, _) => matches!(value, Value::Bool(_) | Value::Number(0.0 | 1.0)),
        (Kind::Number, _, _) => count == 1 || *is_list && count > 1,
        (Kind::Vector, _, _) => {
            if *is_list {
                count > 0 && count.is_multiple_of(3)
            } else {
                count == 1 || count == 3
            }
        }
        (Kind::Text, false, _) => matches!(value, Value::Text(_)),
        (Kind::Text, true, _) => matches!(value, Value::Text(_) | Value::List(_)),
        (Kind::Entity | Kind::Stage, false, _) => matches!(value, Value::Text(_)),
        (Kind::Bool | Kind::Entity | Kind::Stage, true, _) => false,
    }
}

fn wrong_kind(Extra { name, value, span, .. }: &Extra, parameter: &Parameter, source: &str) -> Diagnostic {
    let expected = match (parameter.kind, parameter.is_list) {
        (Kind::Bool, false) => "`true` or `false`",
        (Kind::Number, false) => "one number",
        (Kind::Number, true) => "numbers",
        (Kind::Vector, false) => "3 numbers",
        (Kind::Vector, true) => "3 numbers for each point",
        (Kind::Text, false) => "one text, in quotes if it looks like a number",
        (Kind::Text, true) => "texts",
        (Kind::Entity, false) => "the name of an entity",
        (Kind::Stage, false) => "the name of a stage",
        (Kind::Bool | Kind::Entity | Kind::Stage, true) => {
            let refused =
                Diagnostic::new(Code::WrongType, *span, format!("a scene cannot give `{name}` this kind of list"));
            return refused.help("use a list of numbers or texts; for entities, a tag and `find_tagged`");
        }
    };
    Diagnostic::new(Code::WrongType, *span, format!("`{name}` takes {expected}, found `{value}`"))
        .help(format!("that is what its default is in `{source}`"))
}

fn unknown_parameter(Extra { name, name_span, .. }: &Extra, script: &Script, analysis: &Analysis) -> Diagnostic {
    let names = script.parameters.iter().map(|each| &each.name).chain(&analysis.vague_parameters).map(String::as_str);
    let declare = format!("declare it there, as in `parameters = {{ {name} = 1 }}`");
    let help = match closest(name, names.clone().chain(components::Script::FIELDS.iter().copied())) {
        Some(meant) => Help::did_you_mean(name, meant),
        None if names.clone().count() == 0 => declare.into(),
        None => format!("it has {}; {declare}", list(names, "and")).into(),
    };
    Diagnostic::new(Code::UnknownField, *name_span, format!("`{}` has no parameter `{name}`", script.source)).help(help)
}

/// Returns the entity that each parameter of that kind names.
fn check_arguments<'r>(
    record: &'r Record,
    (script, analysis): (&Script, &Analysis),
    (directory, entity): (&Directory, u32),
    stages: &mentions::Names,
    found: &mut Vec<Diagnostic>,
) -> Vec<(&'r str, u32)> {
    let mut referents = Vec::new();
    for extra in record.extras.iter().filter(|extra| !analysis.vague_parameters.contains(&extra.name)) {
        match script.parameters.iter().find(|parameter| parameter.name == extra.name) {
            None => found.push(unknown_parameter(extra, script, analysis)),
            Some(parameter) if !fits(&extra.value, parameter) => {
                found.push(wrong_kind(extra, parameter, &script.source))
            }
            Some(Parameter { kind: Kind::Entity, .. }) => {
                match directory.find(&extra.value.to_string(), Some(entity)) {
                    Ok(referent) => referents.push((extra.name.as_str(), referent)),
                    Err(problem) => found.push(problem.at(extra.span)),
                }
            }
            Some(Parameter { kind: Kind::Stage, .. }) => {
                found.extend(mentions::unknown_stage(&extra.value.to_string(), stages, extra.span))
            }
            Some(_) => {}
        }
    }
    if analysis.handlers.is_empty() && script.parameters.is_empty() && analysis.vague_parameters.is_empty() {
        let idle =
            Diagnostic::new(Code::NoEffect, record.span_of("path"), format!("`{}` has no handler", script.source));
        found.push(idle.help("handlers are global functions, as in `function tick(self, dt) … end`"));
    }
    referents
}

impl Plan {
    pub(super) fn add_scripts(&mut self, context: &Context, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) {
        let stage_names = context.projects.stage_names(context.stages).into_iter().collect();
        mentions::check_stage_names(context, &stage_names, diagnostics);
        let (known, open, scripts, analyses) = Default::default();
        let mut reader = Reader { context, sources, diagnostics, known, open, scripts, analyses };
        let mut can_touch = HashMap::<u32, bool>::new();
        for (stage, planned) in context.stages.iter().zip(&mut self.stages) {
            let solids = (0..).zip(&stage.entities).filter(|(_, each)| each.record::<Collider>().is_some());
            let around_solids =
                LazyCell::new(|| solids.flat_map(|(id, _)| stage.outwards(id)).collect::<HashSet<u32>>());
            let (directory, mut indices) = (Directory::new(stage), HashMap::new());
            for (entity, record, components::Script { path, .. }) in (0..)
                .zip(&stage.entities)
                .flat_map(|(id, entity)| entity.all().map(move |(record, each)| (id, record, each)))
            {
                let (Some(file), span) = (record.file("path"), record.span_of("path")) else { continue };
                let Some(index) = *indices.entry(file).or_insert_with(|| reader.read(file, &path.0, span, span)) else {
                    continue;
                };
                *can_touch.entry(index).or_default() |= around_solids.contains(&entity);
                planned.assets.insert(record.span, Asset::Other(index));
                planned.finds_paths |= reader.analyses[index as usize].1.finds_paths;
                let script = (&reader.scripts[index as usize], &reader.analyses[index as usize].1);
                for (field, referent) in
                    check_arguments(record, script, (&directory, entity), &stage_names, reader.diagnostics)
                {
                    let (component, field) = (components::Script::NAME.to_owned(), field.to_owned());
                    planned.references.push(Reference { entity, component, field, referent, is_to_stage: false });
                }
                self.script_characters
                    .extend(record.extras.iter().flat_map(|extra| extra.value.to_string().chars().collect::<Vec<_>>()));
            }
        }
        self.script_characters.extend(reader.analyses.iter().flat_map(|(_, analysis)| &analysis.characters));
        let known = mentions::Known::of(context, &reader.scripts);
        for (index, (file, analysis)) in (0..).zip(&reader.analyses) {
            reader.diagnostics.extend(known.check(analysis, *file, can_touch.get(&index).copied()));
        }
        self.scripts = reader.scripts;
    }
}
