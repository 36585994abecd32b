//! Checks a Luau file, and finds the patches that make it run the same everywhere.

mod names;
mod parameters;
mod walk;

use crate::stack::with_stack;
use bloss_bundle::script::{Parameter, Patch};
use bloss_scene::{Code, Diagnostic, FileId};
use full_moon::LuaVersion;
use full_moon::node::Node;
use full_moon::tokenizer::{TokenReference, TokenType};
use std::collections::BTreeSet;
use std::ops::Range;

/// Luau lets syntax nest 1,000 deep, and each level takes the parser many kilobytes.
const STACK_BYTES: usize = 256 << 20;
/// The syntax tree takes hundreds of times as much.
const MOST_BYTES: usize = 4 << 20;
/// From the start of a line that Luau refuses, so many bytes are searched for the exact place.
const SEARCHED_BYTES: usize = 1000;

/// A string that is written out as the first argument of a function, such as `spawn`, `input.pressed` or `:has_tag`.
pub struct Mention {
    pub function: String,
    pub text: String,
    pub range: Range<usize>,
}

#[derive(Default)]
pub struct Analysis {
    pub patches: Vec<Patch>,
    pub parameters: Vec<Parameter>,
    /// Those whose defaults do not show their kinds.
    pub vague_parameters: Vec<String>,
    pub mentions: Vec<Mention>,
    /// It uses `navigation`, or once its modules have been read, one of those does.
    pub finds_paths: bool,
    pub handlers: Vec<(String, Range<usize>)>,
    /// Those of its strings, which fonts may have to show.
    pub characters: BTreeSet<char>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    fn refused(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

/// Lines count from 1.
fn line_start(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
}

fn range_of(node: &impl Node) -> Range<usize> {
    let ranges =
        || node.tokens().map(|token| (token.token().start_position().bytes(), token.token().end_position().bytes()));
    ranges().map(|(start, _)| start).min().unwrap_or(0)..ranges().map(|(_, end)| end).max().unwrap_or(0)
}

fn word(token: &TokenReference) -> &str {
    match token.token_type() {
        TokenType::Identifier { identifier } => identifier,
        TokenType::StringLiteral { literal, .. } => literal,
        _ => "",
    }
}

fn syntax_error(text: &str, file: FileId, (line, cause): (usize, String), seen_at: Option<Range<usize>>) -> Diagnostic {
    let start = line_start(text, line);
    let whole = text[start..].lines().next().unwrap_or_default();
    let trimmed = start + whole.len() - whole.trim_start().len()
        ..start + whole.trim_end().len().max(whole.len() - whole.trim_start().len());
    let range = seen_at
        .filter(|range| trimmed.start <= range.start && range.end <= trimmed.end && text.get(range.clone()).is_some());
    let help = match () {
        _ if whole.contains("!=") => "Luau writes `~=` for \"is not\"",
        _ if whole.contains("&&") || whole.contains("||") => "Luau writes `and`, `or` and `not`",
        _ if whole.trim_start().starts_with("//") => "a comment in Luau starts with `--`",
        _ => "scripts are written in Luau; see https://luau.org/syntax",
    };
    let mut letters = cause.chars();
    let cause: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
    Diagnostic::new(Code::BadScript, file.span(&range.unwrap_or(trimmed)), cause).help(help)
}

fn analyse_here(text: &str, file: FileId) -> Analysis {
    let refused = Analysis::refused;
    let verdict = bloss_sim::script::check_syntax(text);
    // Only Luau's own parser has a limit on depth.
    if let Some(fault) = verdict.clone().err().filter(|(_, cause)| cause.contains("recursion")) {
        return refused(syntax_error(text, file, fault, None));
    }
    // What follows its first error may nest to any depth.
    let end = match &verdict {
        Ok(()) => text.len(),
        Err((line, _)) => text.floor_char_boundary(line_start(text, *line) + SEARCHED_BYTES),
    };
    let parsed = full_moon::parse_fallible(&text[..end], LuaVersion::luau()).into_result();
    let first = parsed
        .as_ref()
        .err()
        .and_then(|errors| errors.first())
        .map(|error| (error.range(), error.error_message().into_owned()));
    let seen_at = first.as_ref().map(|((start, end), _)| start.bytes()..end.bytes());
    let seen_at = seen_at.filter(|range| end == text.len() || range.end < end);
    match (verdict, parsed, first) {
        (Err(fault), ..) => refused(syntax_error(text, file, fault, seen_at)),
        (Ok(()), Ok(tree), _) => walk::walk(&tree, text, file),
        (Ok(()), Err(_), first) => {
            let (line, cause) = first.map_or((1, String::new()), |((start, _), cause)| (start.line(), cause));
            refused(syntax_error(text, file, (line, format!("bloss cannot read this part of Luau: {cause}")), seen_at))
        }
    }
}

pub fn analyse(text: &str, file: FileId) -> Analysis {
    if text.len() > MOST_BYTES {
        let message = format!("this script has more than {} MiB", MOST_BYTES >> 20);
        let error = Diagnostic::new(Code::TooLarge, file.span(&(0..0)), message);
        return Analysis::refused(error.help("split it into modules, and `require` them"));
    }
    with_stack(STACK_BYTES, || analyse_here(text, file))
}
