use super::{Diagnostic, Severity};
use crate::{Sources, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::borrow::Cow;

/// In bytes. A longer line, as a generated file may have, is slow to lay out and is not quoted.
const LONGEST_QUOTED: usize = 100_000;

#[derive(serde::Serialize)]
struct JsonLine<'a> {
    severity: Severity,
    code: &'a str,
    message: &'a str,
    file: &'a str,
    line: Option<usize>,
    column: Option<usize>,
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<JsonPlace<'a>>,
}

#[derive(serde::Serialize)]
struct JsonPlace<'a> {
    message: &'a str,
    file: Cow<'a, str>,
    line: Option<usize>,
    column: Option<usize>,
}

impl Diagnostic {
    /// One line of JSON. `line` and `column` are null for a file that is not scene text.
    pub fn to_json(&self, sources: &Sources) -> String {
        let source = sources.get(self.span.file);
        let (line, column) = source.position(self.span.start).unzip();
        let related = self.related.iter().map(|(span, message)| {
            let source = sources.get(span.file);
            let (line, column) = source.position(span.start).unzip();
            JsonPlace { message, file: source.path.to_string_lossy(), line, column }
        });
        let json = JsonLine {
            severity: self.code.severity(),
            code: self.code.id(),
            message: &self.message,
            file: &source.path.to_string_lossy(),
            line,
            column,
            help: self.help.as_deref(),
            related: related.collect(),
        };
        serde_json::to_string(&json).expect("plain data encodes")
    }

    /// The message with its source excerpts, in the manner of rustc.
    pub fn render(&self, sources: &Sources, colored: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.id()));
        let mut marks = vec![(self.span, None)];
        marks.extend(self.related.iter().map(|(span, label)| (*span, Some(label.as_str()))));
        for same_file in marks.chunk_by(|a, b| a.0.file == b.0.file) {
            group = with_excerpt(group, sources, same_file);
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// Help can quote users' text, which must not reach the terminal as control codes.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

fn with_excerpt<'a>(group: Group<'a>, sources: &'a Sources, marks: &[(Span, Option<&'a str>)]) -> Group<'a> {
    let source = sources.get(marks[0].0.file);
    let path = printable(&source.path.to_string_lossy());
    let Some(text) = &source.text else {
        return group.element(Origin::path(path));
    };
    let is_too_long = |(span, _): &(Span, _)| source.lines_around(span.start..span.start).len() > LONGEST_QUOTED;
    if marks.iter().any(is_too_long)
        && let Some((line, column)) = source.position(marks[0].0.start)
    {
        return group.element(Origin::path(path).line(line).char_column(column));
    }
    // Passing only the lines needed keeps a long file with many mistakes linear.
    let covered = marks.iter().map(|(span, _)| span.start..span.end);
    let covered = covered.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
    let lines = source.lines_around(covered);
    let annotations = marks.iter().map(|&(span, label)| {
        let kind = if label.is_none() { AnnotationKind::Primary } else { AnnotationKind::Context };
        kind.span(span.start - lines.start..span.end - lines.start).label(label)
    });
    let first_line = source.position(lines.start).map_or(1, |(line, _)| line);
    group.element(Snippet::source(&text[lines.clone()]).path(path).line_start(first_line).annotations(annotations))
}
