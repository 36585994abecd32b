//! Checks the statements of each expanded entity, and lays them over those that it inherits.

use super::blocks::replaced;
use super::{Checker, Reported, bodies, effects, older, rules};
use crate::expand::{Context, Drafts};
use crate::{Code, Diagnostic, Entity, Record};
use bloss_bundle::schema::{Role, Value};
use bloss_grammar::tree::Statement;

impl Checker<'_> {
    pub(super) fn entities(&mut self, drafts: Drafts) -> Vec<Entity> {
        let (mut entities, mut are_whole): (Vec<Entity>, _) = (Vec::new(), Vec::new());
        for draft in drafts.entities {
            if self.spent.is_exhausted {
                return Vec::new();
            }
            let name = match draft.outer {
                Some(outer) => format!("{}/{}", entities[outer as usize].name, draft.name),
                None => draft.name,
            };
            let mut entity = Entity { name, span: draft.span, outer: draft.outer, components: Vec::new() };
            // What uses a prefab may well supply what seems to be missing, and so may a garbled component.
            let is_whole = draft.is_complete && !self.is_unused;
            let mut are_all_known = true;
            let layers = drafts.statements[draft.statements].chunk_by(|a, b| a.2 == b.2);
            let mut layers: Vec<Vec<Record>> = layers.map(|layer| self.layer(layer, &mut are_all_known)).collect();
            if layers.iter().flatten().any(|record| record.is_older) {
                let whole = Entity { components: merge(layers.clone()), ..entity.clone() };
                layers.iter_mut().flatten().for_each(|record| self.upgrade(record, &whole));
            }
            entity.components = merge(layers);
            for record in &mut entity.components {
                if is_whole {
                    self.require_fields(record);
                } else {
                    record.has_errors |= record.missing_fields().count() > 0;
                }
                self.require_variant_fields(record);
            }
            are_whole.push(is_whole && are_all_known);
            entities.push(entity);
        }
        for ((entity, is_whole), has_parts) in entities.iter().zip(are_whole).zip(bodies::have_parts(&entities)) {
            rules::entity(entity, is_whole, has_parts, self.diagnostics);
        }
        entities
    }

    fn layer(&mut self, statements: &[(&Statement, Context, u32)], are_all_known: &mut bool) -> Vec<Record> {
        let mut records = Vec::with_capacity(statements.len());
        for &(statement, context, _) in statements {
            self.context = context;
            let span = self.span(&statement.name.span);
            let checked = self.unless_hopeless(span, |checker| {
                let declaration = checker.declaration(Role::Component, &statement.name).ok_or(Reported)?;
                Ok(checker.component(&declaration, statement))
            });
            let Ok(mut record) = checked else {
                *are_all_known = false;
                continue;
            };
            effects::complete(&mut record);
            self.diagnostics
                .extend(record.join(&mut records).map(|earlier| replaced(&statement.name.text, span, earlier)));
        }
        records
    }

    fn upgrade(&mut self, record: &mut Record, whole: &Entity) {
        if record.is_older {
            let warning = older::upgrade(record, whole);
            self.diagnostics.extend(warning);
            self.index.iter_mut().for_each(|index| index.note_upgrade(record, self.sources));
        }
    }

    /// A statement checks this for itself where it names its variant, but an override need not name it.
    fn require_variant_fields(&mut self, record: &mut Record) {
        let Some(variant) = variant(record).filter(|_| !record.has_errors).map(str::to_owned) else { return };
        for (index, (field, origin)) in record.declaration.fields.iter().zip(&record.origins).enumerate() {
            if let Some(span) = origin.filter(|_| !record.declaration.variant_has(&variant, index)) {
                let message = format!("a {variant} `{}` has no field `{}`", record.name(), field.name);
                let unknown = Diagnostic::new(Code::UnknownField, span, message);
                let unknown = unknown.related(record.span_of(&record.declaration.fields[0].name), "this sets the kind");
                self.report(unknown.help("leave it out, or give the kind that it belongs to"));
                record.has_errors = true;
            }
        }
    }
}

/// The word that selects one of the declaration's forms, if it is written.
fn variant(record: &Record) -> Option<&str> {
    let has_variants = record.declaration.forms.iter().any(|form| form.variant.is_some());
    match record.values.first()? {
        Value::Text(word) if has_variants && record.origins[0].is_some() => Some(word),
        _ => None,
    }
}

fn merge(layers: Vec<Vec<Record>>) -> Vec<Record> {
    let mut layers = layers.into_iter();
    let mut merged = layers.next().unwrap_or_default();
    for layer in layers {
        // A `shape` takes the place of an inherited `model`.
        let excludes = |a: &Record, b: &Record| a.declaration.conflicts_with.iter().any(|name| name == b.name());
        merged.retain(|old| !layer.iter().any(|new| excludes(old, new) || excludes(new, old)));
        for record in layer {
            match record.counterpart(&mut merged) {
                Some(inherited) => lay_over(inherited, &record),
                None => merged.push(record),
            }
        }
    }
    merged
}

fn lay_over(inherited: &mut Record, later: &Record) {
    if let Some(variant) = variant(later) {
        for (index, field) in later.declaration.fields.iter().enumerate() {
            if !later.declaration.variant_has(variant, index) {
                (inherited.values[index], inherited.origins[index]) = (field.default.clone(), None);
            }
        }
    }
    inherited.override_with(later);
    inherited.span = later.span;
}
