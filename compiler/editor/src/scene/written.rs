//! How and where one field's value is written.

use super::Scene;
use bloss_bundle::schema::Repetition;
use bloss_grammar::tree::{Item, ItemKind, Statement, Value, ValueKind};
use bloss_scene::{Record, Span};
use std::ops::Range;

pub struct Written<'s> {
    pub item: &'s Item,
    pub statement: &'s Statement,
    /// Those of the statement that it comes from. One may also fill other fields.
    pub arguments: Range<usize>,
    pub span: Span,
    /// Its values, with tuples taken apart.
    pub leaves: Vec<&'s Value>,
    /// Of the whole file.
    text: &'s str,
}

/// Whether it says its value outright. `text` is that of its file.
pub fn is_literal(value: &Value, text: &str) -> bool {
    match &value.kind {
        ValueKind::Number(_) | ValueKind::Color(_) => true,
        ValueKind::Word(word) => !word.contains('$'),
        ValueKind::String(string) => !string.contains('$') || text[value.span.clone()].starts_with('~'),
        _ => false,
    }
}

fn add_leaves<'t>(value: &'t Value, leaves: &mut Vec<&'t Value>) {
    match &value.kind {
        ValueKind::Tuple(values) => values.iter().for_each(|value| add_leaves(value, leaves)),
        _ => leaves.push(value),
    }
}

impl Written<'_> {
    pub fn source(&self) -> &str {
        &self.text[self.span.range()]
    }

    pub fn is_expression(&self) -> bool {
        !self.leaves.iter().all(|leaf| is_literal(leaf, self.text))
    }

    /// Whether this number of a vector of `width` is worked out.
    pub fn computes(&self, index: usize, width: usize) -> bool {
        if self.leaves.len() == width { !is_literal(self.leaves[index], self.text) } else { self.is_expression() }
    }
}

impl Scene {
    pub fn statement_at(&self, span: Span) -> Option<(&Item, &Statement)> {
        let item = self.item_at(span)?;
        if let ItemKind::Statement(statement) = &item.kind { Some((item, statement)) } else { None }
    }

    /// `None` for a default, and for what a preset gives.
    pub fn written(&self, record: &Record, field: &str) -> Option<Written<'_>> {
        let extra = || record.extras.iter().find(|extra| extra.name == field).map(|extra| extra.span);
        let mut origin = record.origin(field).or_else(extra)?;
        // Of the statements that add up to a list, it is the last that an edit goes to.
        if record.declaration.repetition == Repetition::Extends {
            let arguments = &self.statement_at(record.span)?.1.arguments;
            origin = record.span;
            (origin.start, origin.end) = (arguments.first()?.value.span.start, arguments.last()?.value.span.end);
        }
        let (item, statement) = self.statement_at(origin)?;
        let all = &statement.arguments;
        let arguments = all.partition_point(|each| each.value.span.end <= origin.start)
            ..all.partition_point(|each| each.value.span.start < origin.end);

        let [from, to] = [origin.start, origin.end].map(|at| origin.file.span(&(at..at)));
        let mut runs = self.compilation.index.positional.range(from..to);
        let own = runs.find(|(_, (declaration, index))| declaration.fields[*index].name == field);
        let mut span = origin;
        (span.start, span.end) = own.map_or((origin.start, origin.end), |(run, _)| (run.start, run.end));

        let mut leaves = Vec::new();
        all[arguments.clone()].iter().for_each(|argument| add_leaves(&argument.value, &mut leaves));
        leaves.retain(|leaf| span.range().contains(&leaf.span.start));
        (!leaves.is_empty()).then(|| Written { item, statement, arguments, span, leaves, text: self.text(span.file) })
    }
}
