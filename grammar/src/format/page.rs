//! The lines being written, and the comments that have yet to go on them.

use crate::tree::Comment;

pub const WIDTH: usize = 120;
pub const INDENT: usize = 4;

#[derive(Default)]
pub struct Line {
    pub indent: usize,
    pub code: String,
    comment: Option<String>,
}

impl Line {
    pub fn width(&self) -> usize {
        self.indent + self.code.chars().count()
    }
}

pub struct Page<'a> {
    pub source: &'a str,
    comments: &'a [Comment],
    pub lines: Vec<Line>,
    /// A block is being tried on one line, so nothing is wrapped.
    pub is_one_line: bool,
}

impl<'a> Page<'a> {
    pub fn new(source: &'a str, comments: &'a [Comment]) -> Self {
        Self { source, comments, lines: Vec::new(), is_one_line: false }
    }

    pub fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line is started before it is written")
    }

    pub fn write(&mut self, code: &str) {
        self.line().code += code;
    }

    pub fn start_line(&mut self, indent: usize) {
        self.lines.push(Line { indent, ..Line::default() });
    }

    /// How many line ends stand in the white space before a byte of the source.
    fn breaks_before(&self, at: usize) -> usize {
        let before = &self.source[..at];
        before[before.trim_end().len()..].matches('\n').count()
    }

    /// Keeps an empty line that comes before a byte of the source, unless this is the top of a block.
    pub fn keep_empty_line(&mut self, at: usize) {
        if self.breaks_before(at) > 1 && self.lines.last().is_some_and(|line| line.code != "{") {
            self.start_line(0);
        }
    }

    /// Where a bracket is that only comments and punctuation come before.
    pub fn next_outside_comments(&self, bracket: char, from: usize) -> usize {
        let mut at = from;
        while let Some(found) = self.source[at..].find([bracket, '/']).map(|found| at + found) {
            if self.source[found..].starts_with(bracket) {
                return found;
            }
            at = self.source[found..].find('\n').map_or(self.source.len(), |end| found + end);
        }
        from
    }

    pub fn has_comment_before(&self, at: usize) -> bool {
        self.comments.first().is_some_and(|comment| comment.span.start < at)
    }

    /// Writes the comments before a byte of the source. One that followed code on its line still does.
    pub fn comments_before(&mut self, at: usize, indent: usize, keeps_empty_lines: bool) {
        while let Some((comment, rest)) = self.comments.split_first().filter(|_| self.has_comment_before(at)) {
            let has_room = self.lines.last().is_some_and(|line| line.comment.is_none());
            if self.breaks_before(comment.span.start) > 0 || !has_room {
                if keeps_empty_lines {
                    self.keep_empty_line(comment.span.start);
                }
                self.start_line(indent);
            }
            self.line().comment = Some(comment.text.trim_end().to_owned());
            self.comments = rest;
        }
    }

    pub fn finish(self) -> String {
        let mut text = String::new();
        for Line { indent, code, comment } in self.lines {
            text.extend(std::iter::repeat_n(' ', indent));
            text += &code;
            if let Some(comment) = comment {
                text += if code.is_empty() { "" } else { " " };
                text += &comment;
            }
            text.push('\n');
        }
        text
    }
}
