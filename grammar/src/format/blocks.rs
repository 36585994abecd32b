//! Lays out blocks and statements.

use super::page::{INDENT, Page, WIDTH};
use crate::tree::{Definition, Item, ItemKind, Value, ValueKind};

impl Page<'_> {
    /// One item to a line, with the comments up to the byte `end`.
    pub fn items(&mut self, items: &[Item], indent: usize, end: usize) {
        for item in items {
            self.comments_before(item.span.start, indent, true);
            self.keep_empty_line(item.span.start);
            self.start_line(indent);
            self.item(item, indent);
        }
        self.comments_before(end, indent, true);
    }

    fn item(&mut self, item: &Item, indent: usize) {
        let first_line = self.lines.len();
        let header_end = match &item.kind {
            ItemKind::Statement(statement) => {
                self.write(&format!("{}:", statement.name.text));
                self.arguments(statement, indent + INDENT);
                return self.write(";");
            }
            ItemKind::Include(path) => return self.write(&format!("include {};", &self.source[path.span.clone()])),
            ItemKind::Let { name, value } => {
                self.write(&format!("let ${} =", name.text));
                self.gap(name.span.end..value.span.start, " ", indent + INDENT);
                self.expression(value, indent + INDENT);
                return self.write(";");
            }
            ItemKind::Config { name, .. } => {
                self.write(&format!("<{}>", name.text));
                name.span.end
            }
            ItemKind::Entity(definition) => self.header("[", definition, "]"),
            ItemKind::Prefab(definition) => self.header("prefab ", definition, ""),
            ItemKind::For { name, start, end, .. } => {
                self.write(&format!("for ${} in ", name.text));
                self.expression(start, indent + INDENT);
                self.write(if self.needs_room(start) || self.needs_room(end) { " .. " } else { ".." });
                self.expression(end, indent + INDENT);
                end.span.end
            }
        };
        let (body, is_header_whole) = (item.kind.body(), self.lines.len() == first_line);
        if body.is_empty() && !self.has_comment_before(item.span.end) {
            return self.write(" {}");
        }
        let was_one_line = is_header_whole && !self.source[item.span.clone()].contains('\n');
        if self.is_one_line || was_one_line {
            let (header_length, is_outermost) =
                (self.line().code.len(), !std::mem::replace(&mut self.is_one_line, true));
            self.write(" {");
            for item in body {
                self.write(" ");
                self.item(item, indent);
            }
            self.write(" }");
            self.is_one_line = !is_outermost;
            if !is_outermost || self.line().width() <= WIDTH {
                return;
            }
            self.line().code.truncate(header_length);
        }
        self.comments_before(self.next_outside_comments('{', header_end), indent, false);
        self.start_line(indent);
        self.write("{");
        self.items(body, indent + INDENT, item.span.end);
        self.start_line(indent);
        self.write("}");
    }

    /// Returns the byte at which its last name ends.
    fn header(&mut self, opening: &str, Definition { name, bases, .. }: &Definition, closing: &str) -> usize {
        let listed: Vec<&str> = bases.iter().map(|base| base.text.as_str()).collect();
        let colon = if bases.is_empty() { "" } else { " : " };
        self.write(&format!("{opening}{}{colon}{}{closing}", name.text, listed.join(", ")));
        bases.last().unwrap_or(name).span.end
    }

    /// Whether a loop's bound would be hard to read, or would be misread, right beside `..`.
    fn needs_room(&self, bound: &Value) -> bool {
        let written = &self.source[bound.span.clone()];
        matches!(bound.kind, ValueKind::Chain { .. }) || written.starts_with('.') || written.ends_with('.')
    }
}
