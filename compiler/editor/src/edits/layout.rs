//! Puts statements and blocks into text and takes them out, in the manner of what stands around them.

use bloss_grammar::tree::{Item, ItemKind};
use bloss_scene::index::Edit;
use std::ops::Range;

const USUAL_INDENT: &str = "    ";

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn starts_line(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].trim().is_empty()
}

/// Only a comment follows, if anything.
fn ends_line(text: &str, at: usize) -> bool {
    let rest = text[at..line_end(text, at)].trim_start_matches([';', ' ', '\t']);
    rest.is_empty() || rest.starts_with("//")
}

/// One level, as the file indents.
fn step(text: &str) -> &str {
    let mut code = text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"));
    code.find_map(|line| Some(indent(line, 0)).filter(|indent| !indent.is_empty())).unwrap_or(USUAL_INDENT)
}

fn indented(new: &str, indent: &str) -> String {
    let lines = new.split('\n').map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
    lines.collect::<Vec<_>>().join("\n")
}

/// An item, and the comment after it if it has its lines to itself.
pub fn extent(text: &str, item: &Item) -> Range<usize> {
    let Range { start, end } = item.span;
    if starts_line(text, start) && ends_line(text, end) {
        start..text[..line_end(text, end)].trim_end().len()
    } else {
        start..end
    }
}

/// The text of a range, as it would stand at the left margin.
pub fn lifted(text: &str, range: Range<usize>) -> String {
    let margin = indent(text, range.start);
    text[range].split('\n').map(|line| line.strip_prefix(margin).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

pub fn removal(text: &str, item: &Item) -> Edit {
    let Range { start, end } = item.span;
    if !ends_line(text, end) {
        return (start..text.len() - text[end..].trim_start_matches([' ', '\t']).len(), String::new());
    }
    if !starts_line(text, start) {
        return (text[..start].trim_end_matches([' ', '\t']).len()..end, String::new());
    }
    let (mut start, end) = (line_start(text, start), text.len().min(line_end(text, end) + 1));
    // It had a gap on both sides, of which one is enough.
    let next = text[end..line_end(text, end)].trim();
    if text[..start].ends_with("\n\n") && (next.is_empty() || next == "}") {
        start -= 1;
    }
    (start..end, String::new())
}

/// Just past the brace that opens a block.
fn opening(text: &str, block: &Item) -> usize {
    let mut at = match &block.kind {
        ItemKind::Entity(header) | ItemKind::Prefab(header) => header.name.span.end,
        ItemKind::Config { name, .. } => name.span.end,
        _ => block.span.start,
    };
    while let Some(found) = text[at..block.span.end].find(['{', '/']) {
        at += found + 1;
        if text[..at].ends_with('{') {
            return at;
        }
        at = line_end(text, at).min(block.span.end);
    }
    block.span.end
}

/// Adds a statement after the block's others, or a child after all that it holds.
pub fn insertion(text: &str, block: &Item, new: &str) -> Edit {
    let (body, is_child) = (block.kind.body(), new.starts_with('['));
    let goes_before = |item: &&Item| !is_child && matches!(item.kind, ItemKind::Entity(_) | ItemKind::For { .. });
    let last = body.iter().rfind(|item| !goes_before(item));
    let at = last.map_or_else(|| opening(text, block), |last| last.span.end);
    let is_open = last.is_some_and(|last| last.kind.body().is_empty() && !text[..at].ends_with([';', '}']));
    let (outer, closer) = (indent(text, block.span.start), if is_open { ";" } else { "" });
    let sibling = last.into_iter().chain(body).find(|item| starts_line(text, item.span.start));
    let inner = sibling.map_or_else(|| outer.to_owned() + step(text), |item| indent(text, item.span.start).to_owned());
    if ends_line(text, at) {
        let end = line_end(text, at);
        let closer = if text[at..end].trim().is_empty() { closer } else { "" };
        return (end..end, format!("{closer}\n{}", indented(new, &inner)));
    }
    let next = text.len() - text[at..].trim_start_matches([' ', '\t']).len();
    match new.contains('\n') || new.contains("//") {
        true => (at..next, format!("{closer}\n{}\n{outer}", indented(new, &inner))),
        false => (at..at, format!("{closer} {new}{}", if next == at { " " } else { "" })),
    }
}

/// Adds a block right after another item.
pub fn following(text: &str, item: &Item, new: &str) -> Edit {
    let (Range { start, end }, margin) = (item.span.clone(), indent(text, item.span.start));
    if !ends_line(text, end) {
        let ending = if new.contains("//") { "\n" } else { "" };
        return (end..end, format!(" {}{ending}", indented(new, margin).trim_start()));
    }
    let is_like = matches!(item.kind, ItemKind::Entity(_)) == new.starts_with('[') && !text[start..end].contains('\n');
    let gap = if is_like && !new.contains('\n') { "" } else { "\n" };
    (line_end(text, end)..line_end(text, end), format!("{gap}\n{}", indented(new, margin)))
}

/// Adds a block at the top level: after the last item that `is_earlier`, or else at the end.
pub fn top_level(text: &str, items: &[Item], is_earlier: impl Fn(&ItemKind) -> bool, new: &str) -> Edit {
    let gap = match text {
        _ if text.is_empty() || text.ends_with("\n\n") => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    match items.iter().rfind(|item| is_earlier(&item.kind)) {
        Some(item) => following(text, item, new),
        None => (text.len()..text.len(), format!("{gap}{new}\n")),
    }
}

/// Adds a line above all items, and above the comment that stands right over the first.
pub fn heading(text: &str, items: &[Item], new: &str) -> Edit {
    let mut at = items.first().map_or(text.len(), |first| line_start(text, first.span.start));
    let mut above = at;
    while above > 0 && text[line_start(text, above - 1)..].trim_start_matches([' ', '\t']).starts_with("//") {
        above = line_start(text, above - 1);
    }
    // One that opens the file speaks of the file.
    if above > 0 {
        at = above;
    }
    (at..at, format!("{}{new}\n\n", if line_start(text, at) == at { "" } else { "\n" }))
}
