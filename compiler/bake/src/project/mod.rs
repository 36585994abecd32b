//! The project file, `bloss.ron`, and the import rules in it.

mod patterns;
mod rules;

pub use patterns::has_match_beside;
pub use rules::{ImageFile, ModelSettings};

use crate::files::{Files, PROJECT_FILE, canonical};
use bloss_scene::{Code, Diagnostic, FileId, Input, Sources, Span, closest, list};
use ron::error::{Position, SpannedError};
use rules::Rule;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "the file reads as in `(import: [(files: \"*.png\", max_size: 1024)])`";

#[derive(Default, Deserialize)]
#[serde(rename = "Project", default, deny_unknown_fields)]
struct Contents {
    import: Vec<Rule>,
}

#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    rules: Vec<Rule>,
}

/// The project of each input.
#[derive(Default)]
pub struct Projects {
    /// Each with its file, if it has one.
    all: Vec<(Project, Option<FileId>)>,
    of_input: HashMap<FileId, usize>,
    /// Of presets, which name no files.
    none: Project,
}

impl Projects {
    pub fn read(inputs: &[Input], files: &Files, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut projects = Self::default();
        for &(Input::Scene(input) | Input::Config(input) | Input::Model(input)) in inputs {
            let root = files.root_for(&sources.get(input).path);
            let known = projects.all.iter().position(|(project, _)| canonical(&project.root) == canonical(&root));
            let index = known.unwrap_or_else(|| {
                let read = read_rules(&root, files, sources).map_err(|error| diagnostics.push(*error));
                let (rules, file) = read.unwrap_or_default();
                projects.all.push((Project { root, rules }, file));
                projects.all.len() - 1
            });
            projects.of_input.insert(input, index);
        }
        projects
    }

    /// The project of the file that a span lies in.
    pub fn of(&self, span: Span) -> &Project {
        self.of_input.get(&span.file).map_or(&self.none, |&index| &self.all[index].0)
    }

    /// Warns of rules that can change nothing. It comes after planning, which notes what they matched.
    pub fn idle_rules(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for (project, file) in self.all.iter().filter_map(|(project, file)| Some((project, (*file)?))) {
            let text = sources.get(file).text.as_deref().unwrap_or_default();
            for (pattern, problem) in project.rules.iter().flat_map(|rule| rule.idleness(&project.root)) {
                let quoted = format!("\"{pattern}\"");
                found
                    .push(problem.at(file.span(&text.find(&quoted).map_or(0..0, |start| start..start + quoted.len()))));
            }
        }
        found
    }
}

fn read_rules(
    root: &Path,
    files: &Files,
    sources: &mut Sources,
) -> Result<(Vec<Rule>, Option<FileId>), Box<Diagnostic>> {
    let path = root.join(PROJECT_FILE);
    if files.is_absent(&path) {
        return Ok(Default::default());
    }
    let shown = path.strip_prefix(canonical("".as_ref())).unwrap_or(&path);
    let bytes = files.read(&path).map_err(|problem| problem.at(sources.add_opaque(shown).span(&(0..0))))?;
    let file = sources.add_text(shown, &bytes)?;
    let text = sources.get(file).text.as_deref().unwrap_or_default();
    // With nothing in it, it only marks the root.
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//")) {
        return Ok(Default::default());
    }
    let options = ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    let contents: Contents = options.from_str(text).map_err(|error| explain(error, text, file))?;
    Ok((contents.import, Some(file)))
}

fn explain(SpannedError { code, span }: SpannedError, text: &str, file: FileId) -> Diagnostic {
    let offset = |Position { line, col }: Position| {
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        start + text[start..].chars().take(col - 1).map(char::len_utf8).sum::<usize>()
    };
    let (end, start) = (offset(span.end), offset(span.start));
    let start = end - text[start.min(end)..end].trim_start().len();
    let suggest = |found: &str, known: &[&str]| match closest(found, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write {}", list(known.iter().copied(), "or")),
    };
    let (code, message, help) = match &code {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            (Code::UnknownField, format!("there is no setting `{found}`"), suggest(found, expected))
        }
        ron::Error::NoSuchEnumVariant { expected, found, .. } => {
            (Code::WrongType, format!("`{found}` is not one of the choices"), suggest(found, expected))
        }
        ron::Error::MissingStructField { field, .. } => {
            (Code::MissingArgument, format!("a rule needs its `{field}`"), EXAMPLE.to_owned())
        }
        ron::Error::InvalidEscape(_) => {
            (Code::Unexpected, "a back slash starts an escape here".to_owned(), "separate folders with `/`".to_owned())
        }
        ron::Error::Message(message) => (
            Code::OutOfRange,
            message.clone(),
            if message.contains("must be") {
                "change it or leave it out, and write decimals with a point"
            } else {
                EXAMPLE
            }
            .to_owned(),
        ),
        ron::Error::ExpectedIdentifier => (
            Code::Unexpected,
            "expected a name".to_owned(),
            "write a choice without quotes, and decimals with a point".to_owned(),
        ),
        other => (
            Code::Unexpected,
            format!("this is not valid RON ({})", other.to_string().to_lowercase()),
            EXAMPLE.to_owned(),
        ),
    };
    Diagnostic::new(code, file.span(&(start..end)), message).help(help)
}
