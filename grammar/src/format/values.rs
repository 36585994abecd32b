//! Lays out arguments and expressions. A line break that the writer put between values stays.

use super::page::{INDENT, Page, WIDTH};
use crate::is_word_like;
use crate::tree::{Operator, Span, Statement, Value, ValueKind};

impl Page<'_> {
    /// Writes `spacing`, or starts a line if the source does there.
    pub fn gap(&mut self, between: Span, spacing: &str, indent: usize) {
        if self.has_comment_before(between.end) || self.source[between.clone()].contains('\n') {
            self.comments_before(between.end, indent, false);
            self.start_line(indent);
        } else {
            self.write(spacing);
        }
    }

    pub fn arguments(&mut self, statement: &Statement, indent: usize) {
        let values: Vec<&Value> = statement.arguments.iter().map(|argument| &argument.value).collect();
        let (is_tight, mut end) = (self.decimal_commas(&values, false), statement.name.span.end);
        if values.is_empty() {
            self.write(" ");
        }
        for (index, argument) in statement.arguments.iter().enumerate() {
            let start = argument.name.as_ref().map_or(&argument.value.span, |name| &name.span).start;
            let lines = self.lines.len();
            // A `;` between values ends a key of an animation, which is worth seeing.
            let has_semicolon = |line: &str| line.split("//").next().is_some_and(|code| code.contains(';'));
            let separator = if self.source[end..start].lines().any(has_semicolon) { ";" } else { "," };
            self.write(if index == 0 { "" } else { separator });
            let before = self.line().code.len();
            self.gap(end..start, if is_tight[index] { "" } else { " " }, indent);
            argument.name.iter().for_each(|name| self.write(&format!("{} = ", name.text)));
            self.value(&argument.value, indent);
            // The comma or the semicolon takes a column too.
            let is_too_wide = !self.is_one_line && self.lines.len() == lines && self.line().width() >= WIDTH;
            if is_too_wide && index > 0 && !is_tight[index] {
                let moved = self.line().code.split_off(before);
                self.start_line(indent);
                self.write(moved.trim_start());
            }
            end = argument.value.span.end;
        }
    }

    /// For each value, whether the comma before it might be a decimal one. The checker asks which
    /// is meant, and a space would answer for the writer.
    fn decimal_commas(&self, values: &[&Value], is_tuple: bool) -> Vec<bool> {
        let is_tight = |a: &&Value, b: &&Value| &self.source[a.span.end..b.span.start] == ",";
        let is_one_number = |pair: &[&Value]| {
            let written = &self.source[pair[0].span.start..pair[pair.len() - 1].span.end];
            pair.len() == 2 && written.trim_end_matches(['f', 'F']).replace(',', ".").parse::<f64>().is_ok()
        };
        let is_three_numbers = is_tuple && values.len() == 6 && values.chunks(2).all(is_one_number);
        let of_run = |run: &[&Value]| {
            let is_kept = is_three_numbers || is_one_number(run) && !(is_tuple && values.len() == 2);
            (0..run.len()).map(move |index| is_kept && index > 0)
        };
        values.chunk_by(is_tight).flat_map(of_run).collect()
    }

    /// A whole argument, or a part of a tuple.
    fn value(&mut self, value: &Value, indent: usize) {
        match &self.source[value.span.clone()] {
            written if is_word_like(written) => self.write(written),
            _ => self.expression(value, indent),
        }
    }

    pub fn expression(&mut self, value: &Value, indent: usize) {
        let written = &self.source[value.span.clone()];
        let unsigned = written.trim_start_matches(|letter: char| matches!(letter, '+' | '-') || letter.is_whitespace());
        let write_signs = |page: &mut Self| {
            let signs = written[..written.len() - unsigned.len()].split_inclusive(char::is_whitespace);
            signs
                .filter(|part| !part.trim().is_empty())
                .for_each(|part| page.write(&part.replace(char::is_whitespace, " ")));
        };
        let start = value.span.end - unsigned.len();
        match &value.kind {
            ValueKind::Word(_) | ValueKind::String(_) | ValueKind::Malformed => self.write(written),
            ValueKind::Number(_) | ValueKind::Color(_) | ValueKind::Variable(_) => {
                write_signs(self);
                self.write(unsigned);
            }
            ValueKind::Negation(operand) => {
                write_signs(self);
                self.expression(operand, indent);
            }
            ValueKind::Tuple(values) => {
                write_signs(self);
                self.tuple(values, start, true, indent);
            }
            ValueKind::Call { function, arguments } => {
                write_signs(self);
                self.write(&function.text);
                self.tuple(arguments, function.span.end, false, indent);
            }
            ValueKind::Chain { first, rest } => {
                self.expression(first, indent);
                let mut end = first.span.end;
                for (operator, operand) in rest {
                    self.write(match operator {
                        Operator::Add => " +",
                        Operator::Subtract => " -",
                        Operator::Multiply => " *",
                        Operator::Divide => " /",
                        Operator::Remainder => " %",
                    });
                    self.gap(end..operand.span.start, " ", indent);
                    self.expression(operand, indent);
                    end = operand.span.end;
                }
            }
        }
    }

    /// One that starts its first value on a new line also closes on a line of its own.
    fn tuple(&mut self, values: &[Value], opening: usize, is_vector: bool, indent: usize) {
        let is_tight = self.decimal_commas(&values.iter().collect::<Vec<_>>(), true);
        let (outer, lines) = (self.line().indent, self.lines.len());
        let (inner, mut end, mut is_open) = (indent.max(outer + INDENT), opening, false);
        self.write("(");
        for (index, value) in values.iter().enumerate() {
            self.write(if index == 0 { "" } else { "," });
            self.gap(end..value.span.start, if index == 0 || is_tight[index] && is_vector { "" } else { " " }, inner);
            is_open |= index == 0 && self.lines.len() > lines;
            self.value(value, inner);
            end = value.span.end;
        }
        if is_open {
            let closing = self.next_outside_comments(')', end);
            self.comments_before(closing, inner, false);
            self.start_line(outer);
        }
        self.write(")");
    }
}
