//! Matches positional and named arguments to a declaration's fields.

use super::fields::{given_twice, width};
use super::{Checker, Reported};
use crate::index::Group;
use crate::reference::signature;
use crate::suggest::suggestion;
use crate::values::{Atom, Scalar};
use crate::{Code, Diagnostic, Record};
use bloss_bundle::schema::{Declaration, FieldType, Form, FormKind, Value};
use bloss_grammar::tree::{Argument, Name, Statement};
use std::sync::Arc;

impl Checker<'_> {
    /// Required fields are not asked for yet, since a prefab may give them.
    pub(super) fn component(&mut self, declaration: &Arc<Declaration>, statement: &Statement) -> Record {
        if self.has_decimal_comma(statement, |checker, other| !checker.as_written(declaration, other).has_errors) {
            return Record { has_errors: true, ..Record::new(declaration, self.span(&statement.name.span)) };
        }
        self.as_written(declaration, statement)
    }

    fn as_written(&mut self, declaration: &Arc<Declaration>, statement: &Statement) -> Record {
        let mut record = Record::new(declaration, self.span(&statement.name.span));
        record.has_errors |= statement.is_malformed || self.bind(&mut record, &statement.arguments).is_err();
        record
    }

    /// A config's statement gives all its arguments to the one field that it names.
    pub(super) fn config_key(&mut self, record: &mut Record, field: usize, statement: &Statement) {
        let accepts = |checker: &mut Self, other: &Statement| {
            let mut trial = Record::new(&record.declaration, record.span);
            checker.key_as_written(&mut trial, field, other);
            !trial.has_errors
        };
        if self.has_decimal_comma(statement, accepts) {
            record.has_errors = true;
        } else {
            self.key_as_written(record, field, statement);
        }
    }

    fn key_as_written(&mut self, record: &mut Record, field: usize, statement: &Statement) {
        let (key, span) = (&statement.name.text, self.span(&statement.name.span));
        let usage = format!("write `{key}: value;`, and end each setting with `;`");
        let atoms = if statement.is_malformed {
            Err(Reported)
        } else if let Some(name) = statement.arguments.iter().find_map(|argument| argument.name.as_ref()) {
            let message = format!("`{key}` takes no named argument");
            self.fail(Diagnostic::new(Code::UnknownField, self.span(&name.span), message).help(usage))
        } else if statement.arguments.is_empty() {
            self.fail(Diagnostic::new(Code::MissingArgument, span, format!("`{key}` has no value")).help(usage))
        } else {
            self.flatten(&statement.arguments)
        };
        match atoms {
            Ok(atoms) => self.set_field(record, field, &atoms),
            Err(Reported) => record.has_errors = true,
        }
    }

    pub(crate) fn flatten(&mut self, arguments: &[Argument]) -> Result<Vec<Atom>, Reported> {
        let mut all = Vec::new();
        let outcomes = arguments.iter().map(|argument| {
            all.extend(self.atoms(&argument.value)?);
            self.require_few_values(all.len(), self.span(&argument.value.span))
        });
        outcomes.fold(Ok(()), Result::and).map(|()| all)
    }

    fn bind(&mut self, record: &mut Record, arguments: &[Argument]) -> Result<(), Reported> {
        let declaration = Arc::clone(&record.declaration);
        let (positional, named) = arguments.split_at(arguments.iter().take_while(|each| each.name.is_none()).count());
        if let Some(late) = named.iter().find(|argument| argument.name.is_none()) {
            let message = "a positional argument follows a named one";
            let help =
                "name it too, or move it forward; a named vector needs parentheses, as in `position = (1, 2, 3)`";
            return self.fail(Diagnostic::new(Code::WrongCount, self.span(&late.value.span), message).help(help));
        }
        let atoms = self.flatten(positional);
        let form = atoms.as_ref().ok().and_then(|atoms| self.form(record, atoms, named));
        match (&atoms, form.map(|form| &declaration.forms[form])) {
            (Ok(atoms), Some(form)) => self.bind_positional(record, form, atoms),
            (Ok(atoms), None) if atoms.is_empty() => {}
            (Ok(atoms), None) if declaration.forms.is_empty() => {
                let message = format!("`{}` takes named arguments only", declaration.name);
                return self
                    .fail(Diagnostic::new(Code::WrongCount, atoms[0].span, message).help("write `name = value`"));
            }
            // No variant matched, and checking the word says why.
            (Ok(atoms), None) => self.set_field(record, 0, &atoms[..1]),
            (Err(Reported), _) => record.has_errors = true,
        }

        if named.is_empty() {
            return Ok(());
        }
        let variant = form.and_then(|form| declaration.forms[form].variant.as_ref());
        let applies = |&field: &usize| variant.is_none_or(|word| declaration.variant_has(word, field));
        let allowed: Vec<usize> = (0..declaration.fields.len()).filter(applies).collect();
        for (name, value) in named.iter().filter_map(|argument| Some((argument.name.as_ref()?, &argument.value))) {
            if declaration.is_open && declaration.field_index(&name.text).is_none() {
                record.has_errors |= self.atoms(value).and_then(|atoms| self.set_extra(record, name, &atoms)).is_err();
                continue;
            }
            let Some(field) = self.field_named(record, name, &allowed) else { continue };
            if let Some(earlier) = record.origins[field] {
                self.report(given_twice(&name.text, self.span(&name.span), earlier));
                record.has_errors = true;
                continue;
            }
            match self.atoms(value) {
                Ok(atoms) => self.set_field(record, field, &atoms),
                Err(Reported) => record.has_errors = true,
            }
        }
        Ok(())
    }

    /// The index of the form that the arguments follow: by their first word, or by their count.
    fn form(&self, record: &Record, atoms: &[Atom], named: &[Argument]) -> Option<usize> {
        let Declaration { forms, fields, .. } = &*record.declaration;
        let value_of = |field: usize| {
            named.iter().find(|each| each.name.as_ref().is_some_and(|name| name.text == fields[field].name))
        };
        let variant = match atoms.first().map(|atom| &atom.scalar) {
            _ if forms.iter().all(|form| form.variant.is_none()) => None,
            Some(Scalar::Word(word) | Scalar::Quoted(word)) => Some(word.as_str()),
            Some(Scalar::Number(_)) => return None,
            None => Some(self.text()[value_of(0)?.value.span.clone()].trim_matches(['"', '~'])),
        };
        let has_exact_count = |form: &Form| widths(&record.declaration, form).iter().sum::<usize>() == atoms.len();
        let is_special = |form: &Form| match form.kind {
            FormKind::Usual => false,
            FormKind::Older => named.is_empty() && has_exact_count(form),
            FormKind::Short => form.fields.iter().all(|&field| value_of(field).is_none()) && has_exact_count(form),
        };
        let find = |is_wanted: &dyn Fn(&Form) -> bool| {
            forms.iter().position(|form| form.variant.as_deref() == variant && is_wanted(form))
        };
        find(&is_special).or_else(|| find(&|form| form.kind == FormKind::Usual))
    }

    fn bind_positional(&mut self, record: &mut Record, form: &Form, atoms: &[Atom]) {
        let declaration = Arc::clone(&record.declaration);
        let widths = widths(&declaration, form);
        let mut rest = atoms;
        let mut groups = Vec::new();
        for (&field, &width) in form.fields.iter().zip(&widths) {
            let is_list = matches!(declaration.fields[field].field_type, FieldType::List(_));
            let width = if is_list { rest.len() } else { width };
            if let (group @ [_, ..], after) = rest.split_at(width.min(rest.len())) {
                groups.push((field, width, group));
                rest = after;
            }
        }
        let stops_inside = groups.last().filter(|(_, width, group)| group.len() < *width);
        if stops_inside.is_some() || !rest.is_empty() {
            self.report(miscounted(&declaration, form, &groups, rest));
            record.has_errors = true;
            return;
        }
        for &(field, _, group) in &groups {
            self.set_field(record, field, group);
        }
        for (field, value) in &form.implied {
            record.values[*field] = value.clone();
        }
        record.is_older = form.kind == FormKind::Older;
        let sources = self.sources;
        if let Some(index) = self.facts() {
            let groups: Vec<Group> = groups.iter().map(|&(field, _, atoms)| Group { field, atoms }).collect();
            index.note_positional(record, form, &groups, sources);
        }
    }

    /// Looks a field up among the `allowed` ones, reporting a name that is not there.
    pub(super) fn field_named(&mut self, record: &mut Record, name: &Name, allowed: &[usize]) -> Option<usize> {
        let declaration = &record.declaration;
        let found = declaration.field_index(&name.text);
        if found.is_some_and(|field| allowed.contains(&field)) {
            return found;
        }
        let owner = match record.values.first() {
            Some(Value::Text(variant)) if found.is_some() => format!("a {variant} `{}`", declaration.name),
            _ => format!("`{}`", declaration.name),
        };
        let span = self.span(&name.span);
        let names = allowed.iter().map(|&field| declaration.fields[field].name.as_str());
        let names = names.chain(declaration.statements.iter().map(|statement| statement.name.as_str()));
        let unknown =
            Diagnostic::new(Code::UnknownField, span, format!("{owner} has no field `{}`", self.excerpt(span)));
        self.report(unknown.help(suggestion(&name.text, "fields", names)));
        record.has_errors = true;
        None
    }

    pub(super) fn require_fields(&mut self, record: &mut Record) {
        let reported = self.diagnostics.len();
        for field in record.missing_fields().filter(|_| !record.has_errors) {
            let help = match &field.field_type {
                FieldType::Choice(words) => suggestion("", "choices", words.iter().map(String::as_str)),
                _ => format!("write `{}: {} = …;`", record.name(), field.name).into(),
            };
            let message = format!("`{}` needs its `{}`", record.name(), field.name);
            self.report(Diagnostic::new(Code::MissingArgument, record.span, message).help(help));
        }
        record.has_errors |= self.diagnostics.len() > reported;
    }
}

/// An older form that lists the same fields as today's differs by giving one number per field.
fn widths(declaration: &Declaration, form: &Form) -> Vec<usize> {
    let is_twin = |today: &Form| today.kind == FormKind::Usual && today.fields == form.fields;
    let same_fields = form.kind == FormKind::Older && declaration.forms.iter().any(is_twin);
    form.fields.iter().map(|&field| if same_fields { 1 } else { width(&declaration.fields[field]) }).collect()
}

/// Explains a list that stops inside a field or runs past the last one.
fn miscounted(
    declaration: &Declaration,
    form: &Form,
    groups: &[(usize, usize, &[Atom])],
    surplus: &[Atom],
) -> Diagnostic {
    // A tuple of the wrong length shifts everything after it, so it is the likelier culprit.
    let odd_tuple = groups.iter().find_map(|&(field, width, group)| {
        let (span, count) = group[0].argument;
        (count > 1 && count != width && width > 1).then_some((field, width, span, count))
    });
    let cut_short = groups.last().filter(|_| surplus.is_empty()).map(|&(field, width, group)| {
        (field, width, group[0].argument.0.to(group[group.len() - 1].argument.0), group.len())
    });
    let diagnostic = match odd_tuple.or(cut_short) {
        Some((field, width, span, count)) => {
            let message = format!("`{}` takes {width} numbers, found {count}", declaration.fields[field].name);
            Diagnostic::new(Code::WrongCount, span, message)
        }
        None => {
            let span = surplus[0].argument.0.to(surplus[surplus.len() - 1].argument.0);
            Diagnostic::new(Code::WrongCount, span, format!("too many values for `{}`", declaration.name))
        }
    };
    diagnostic.help(format!("the order is `{}`", signature(declaration, form)))
}
