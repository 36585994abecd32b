//! Reads `bloss.ron`, and explains its mistakes.

use super::rules::Rule;
use crate::Quality;
use crate::files::{Files, PROJECT_FILE, canonical};
use bloss_bundle::schema::Custom;
use bloss_scene::{Code, Diagnostic, FileId, Help, Sources, closest, list};
use ron::error::{Position, SpannedError};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

const EXAMPLE: &str = "the file reads as in `(stages: [\"main.bloss\"], import: [(files: \"*.png\", max_size: 1024)])`";

/// Paths start from the file's folder.
#[derive(Default, Deserialize)]
#[serde(rename = "Project", default, deny_unknown_fields)]
pub(super) struct Contents {
    /// A config among them applies to the stage before it.
    pub stages: Vec<String>,
    pub configs: Vec<String>,
    pub tests: Vec<String>,
    pub output: Option<String>,
    pub profiles: BTreeMap<String, WrittenProfile>,
    pub default_profile: Option<String>,
    pub import: Vec<Rule>,
    pub components: Vec<Custom>,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Profile", default, deny_unknown_fields)]
pub(super) struct WrittenProfile {
    pub quality: Quality,
    pub configs: Vec<String>,
    pub deny_warnings: bool,
    pub output: Option<String>,
}

pub(super) fn read(
    root: &Path,
    files: &Files,
    sources: &mut Sources,
) -> Result<(Contents, Option<FileId>), Box<Diagnostic>> {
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
        return Ok((Contents::default(), Some(file)));
    }
    let options = ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    let contents: Contents = options.from_str(text).map_err(|error| explain(error, text, file))?;
    Ok((contents, Some(file)))
}

fn explain(SpannedError { code, span }: SpannedError, text: &str, file: FileId) -> Diagnostic {
    let offset = |Position { line, col }: Position| {
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        start + text[start..].chars().take(col - 1).map(char::len_utf8).sum::<usize>()
    };
    let (end, start) = (offset(span.end), offset(span.start));
    let start = end - text[start.min(end)..end].trim_start().len();
    let suggest = |found: &str, known: &[&str]| match closest(found, known.iter().copied()) {
        Some(meant) => Help::did_you_mean(found, meant),
        None => format!("write {}", list(known.iter().copied(), "or")).into(),
    };
    let (code, message, help) = match &code {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            (Code::UnknownField, format!("there is no setting `{found}`"), suggest(found, expected))
        }
        ron::Error::NoSuchEnumVariant { expected, found, .. } => {
            (Code::WrongType, format!("`{found}` is not one of the choices"), suggest(found, expected))
        }
        ron::Error::MissingStructField { field, .. } => {
            (Code::MissingArgument, format!("a rule needs its `{field}`"), EXAMPLE.into())
        }
        ron::Error::InvalidEscape(_) => {
            (Code::Unexpected, "a back slash starts an escape here".to_owned(), "separate folders with `/`".into())
        }
        ron::Error::Message(message) => (
            Code::OutOfRange,
            message.clone(),
            if message.contains("must be") {
                "change it or leave it out, and write decimals with a point"
            } else {
                EXAMPLE
            }
            .into(),
        ),
        ron::Error::ExpectedIdentifier => (
            Code::Unexpected,
            "expected a name".to_owned(),
            "write a choice without quotes, and decimals with a point".into(),
        ),
        ron::Error::ExpectedString => {
            (Code::WrongType, "expected text in quotes".to_owned(), "quote each path and each profile's name".into())
        }
        other => {
            (Code::Unexpected, format!("this is not valid RON ({})", other.to_string().to_lowercase()), EXAMPLE.into())
        }
    };
    Diagnostic::new(code, file.span(&(start..end)), message).help(help)
}
