//! A file's text, and the way between the checker's bytes and the editor's lines and UTF-16 columns.

use bloss_grammar::tree;
use bloss_scene::normal_text;
use lsp_types::{Position, Range, TextEdit, Uri};
use std::cell::OnceCell;
use std::ops;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Document {
    pub uri: Uri,
    /// Canonical.
    pub path: PathBuf,
    /// `None` unless it is open.
    pub version: Option<i32>,
    /// As the editor has it.
    pub original: Arc<str>,
    /// As the checker has it. The lines are the same, but not always their characters.
    pub text: String,
    lines: Vec<ops::Range<usize>>,
    original_lines: Vec<ops::Range<usize>>,
    tree: OnceCell<tree::File>,
}

/// Without their ends.
fn lines_of(text: &str) -> Vec<ops::Range<usize>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while let Some(end) = text[start..].find(['\r', '\n']).map(|length| start + length) {
        lines.push(start..end);
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines.push(start..text.len());
    lines
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{FEFF}').unwrap_or(text)
}

impl Document {
    pub fn new(uri: Uri, path: PathBuf, version: Option<i32>, original: Arc<str>) -> Self {
        let text = normal_text(without_mark(&original));
        Self {
            uri,
            path,
            version,
            lines: lines_of(&text),
            original_lines: lines_of(&original),
            original,
            text,
            tree: OnceCell::new(),
        }
    }

    pub fn tree(&self) -> &tree::File {
        self.tree.get_or_init(|| bloss_grammar::parse(&self.text))
    }

    /// A byte of `original`. A position past the end of a line, or of the text, is at that end.
    pub fn original_offset(&self, Position { line, character }: Position) -> usize {
        let Some(line) = self.original_lines.get(line as usize) else { return self.original.len() };
        let mut units = 0;
        for (at, letter) in self.original[line.clone()].char_indices() {
            if units >= character as usize {
                return line.start + at;
            }
            units += letter.len_utf16();
        }
        line.end
    }

    /// The length in `text` of the start of a line of `original`.
    fn normal_length(&self, line: usize, end: usize) -> usize {
        let start = &self.original[self.original_lines[line].start..end];
        normal_text(if line == 0 { without_mark(start) } else { start }).len()
    }

    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.get(position.line as usize) else { return self.text.len() };
        let offset = line.start + self.normal_length(position.line as usize, self.original_offset(position));
        self.text.floor_char_boundary(offset.min(line.end))
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.lines.partition_point(|line| line.start <= offset) - 1;
        let (original, wanted) = (self.original_lines[line].clone(), offset - self.lines[line].start);
        let written = &self.original[original.clone()];
        let length = if written == &self.text[self.lines[line].clone()] {
            wanted
        } else {
            let ends: Vec<usize> = written.char_indices().map(|(at, _)| at).chain([written.len()]).collect();
            ends[ends.partition_point(|end| self.normal_length(line, original.start + end) <= wanted).max(1) - 1]
        };
        Position::new(line as u32, written[..length].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: &ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn bytes(&self, range: Range) -> ops::Range<usize> {
        self.offset(range.start)..self.offset(range.end).max(self.offset(range.start))
    }

    pub fn edit(&self, bytes: &ops::Range<usize>, text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(bytes), text.into())
    }

    /// The `//` lines right above a byte's line, without their slashes, if it is in the line's first item.
    pub fn comment_above(&self, offset: usize) -> String {
        let line = self.position(offset).line as usize;
        let is_first = self.text.get(self.lines[line].start..offset).is_some_and(|before| !before.contains(['{', ';']));
        let above = self.lines[..if is_first { line } else { 0 }].iter().rev();
        let mut lines: Vec<&str> = above.map_while(|line| self.text[line.clone()].trim().strip_prefix("//")).collect();
        lines.reverse();
        lines.iter().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join("\n")
    }
}
