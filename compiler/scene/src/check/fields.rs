//! Checks one field's value against its type and range.

use super::Checker;
use super::evaluate::{Atom, Reported, Scalar};
use super::syntax::foreign_syntax;
use crate::suggest::{list, suggestion};
use crate::{Code, Diagnostic, Record, Span};
use bloss_bundle::schema::{Field, FieldType, Value};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many values a field takes.
pub(super) fn width(field: &Field) -> usize {
    match field.field_type {
        FieldType::Vector(length) => length,
        _ => 1,
    }
}

impl Checker<'_> {
    /// Stores `atoms`, of which there is at least one, in a field of `record`.
    pub(super) fn set_field(&mut self, record: &mut Record, index: usize, atoms: &[Atom]) {
        let declaration = Arc::clone(&record.declaration);
        let field = &declaration.fields[index];
        let span = atoms[0].argument.0.to(atoms[atoms.len() - 1].argument.0);
        record.origins[index] = Some(span);
        record.files.retain(|(field, _)| *field != index);
        let stored =
            self.convert(field, &field.field_type, atoms, span).and_then(|value| match (&field.field_type, value) {
                (FieldType::Path, Value::Text(written)) => {
                    let (name, file) = self.locate(field, &written, span)?;
                    record.files.extend(file.map(|file| (index, file)));
                    Ok(Value::Text(name))
                }
                (_, value) => Ok(value),
            });
        let Ok(value) = stored else {
            record.has_errors = true;
            return;
        };
        if let Some(reason) = field.no_effect.as_ref().filter(|_| value != field.default) {
            self.report(Diagnostic::new(Code::NoEffect, span, format!("`{}` has no effect", field.name)).help(reason));
        }
        record.values[index] = value;
    }

    /// `field_type` is the field's, or that of an item of its list.
    fn convert(
        &mut self,
        field: &Field,
        field_type: &FieldType,
        atoms: &[Atom],
        span: Span,
    ) -> Result<Value, Reported> {
        let (name, atom) = (&field.name, &atoms[0]);
        let is_list = matches!(field_type, FieldType::List(_));
        let is_flat = field.allows_flat && atoms.len() + 1 == width(field);
        let is_uniform = atoms.len() == 1 && field.allows_uniform;
        if !(is_list || is_flat || is_uniform || atoms.len() == width(field)) {
            let (expected, help) = match field.field_type {
                FieldType::Vector(2) => ("2 numbers", "write it as `(1, 2)`"),
                FieldType::Vector(3) => ("3 numbers", "write it as `(1, 2, 3)`, with `.` for decimals"),
                FieldType::Vector(_) => ("more numbers", "write them in parentheses"),
                FieldType::Number => ("one number", "write decimals with a point, as in `1.5`"),
                _ => ("one value", "quote text that has commas, and end each statement with `;`"),
            };
            let message = format!("`{name}` takes {expected}, found {}", atoms.len());
            return self.fail(Diagnostic::new(Code::WrongCount, span, message).help(help));
        }
        let text = match &atom.scalar {
            Scalar::Word(text) | Scalar::Quoted(text) => text,
            Scalar::Number(_) => &self.text[atom.span.start..atom.span.end],
        };
        match field_type {
            FieldType::List(item) => {
                let items: Vec<_> = atoms.chunks(1).map(|atom| self.convert(field, item, atom, atom[0].span)).collect();
                items.into_iter().collect::<Result<_, _>>().map(Value::List)
            }
            FieldType::Text | FieldType::Path => Ok(Value::Text(text.to_owned())),
            FieldType::Number => Ok(Value::Number(self.number(field, atom)? as f32)),
            FieldType::Integer => match self.number(field, atom)? {
                whole if whole.fract() == 0.0 => Ok(Value::Integer(whole as u32)),
                _ => self.wrong_type(field, atom, "a whole number", "leave out the fraction"),
            },
            FieldType::Vector(length) => {
                let numbers = atoms.iter().map(|atom| self.number(field, atom).map(|number| number as f32));
                let numbers = numbers.chain(is_flat.then_some(Ok(0.0))).collect::<Result<Vec<f32>, _>>()?;
                if field.is_direction && numbers.iter().all(|&number| number == 0.0) {
                    let message = format!("`{name}` is a direction, so it cannot be zero");
                    return self.fail(
                        Diagnostic::new(Code::OutOfRange, span, message).help("make at least one number non-zero"),
                    );
                }
                Ok(Value::Vector(numbers.into_iter().cycle().take(*length).collect()))
            }
            FieldType::Bool => match (&atom.scalar, text) {
                (Scalar::Number(1.0), _) | (Scalar::Word(_), "true") => Ok(Value::Bool(true)),
                (Scalar::Number(0.0), _) | (Scalar::Word(_), "false") => Ok(Value::Bool(false)),
                _ => self.wrong_type(field, atom, "`true` or `false`", "write `true`, `false`, `1` or `0`"),
            },
            FieldType::Choice(words) if words.iter().any(|word| word == text) => Ok(Value::Text(text.to_owned())),
            FieldType::Choice(words) => {
                let words = words.iter().map(String::as_str);
                self.wrong_type(field, atom, &list(words.clone(), "or"), &suggestion(text, "choices", words))
            }
        }
    }

    fn wrong_type<T>(&mut self, field: &Field, atom: &Atom, expected: &str, help: &str) -> Result<T, Reported> {
        let message = format!("expected {expected} for `{}`, found `{}`", field.name, self.excerpt(atom.span));
        self.fail(Diagnostic::new(Code::WrongType, atom.span, message).help(help))
    }

    fn number(&mut self, field: &Field, atom: &Atom) -> Result<f64, Reported> {
        let number = match &atom.scalar {
            Scalar::Number(number) => *number,
            Scalar::Word(text) | Scalar::Quoted(text) => {
                let repaired = text.replace(['O', 'o'], "0").replace('l', "1");
                let help = match foreign_syntax(text) {
                    _ if text.starts_with('#') => {
                        "write a colour as linear `(red, green, blue)`, each from 0 to 1".to_owned()
                    }
                    Some(help) => help.to_owned(),
                    None if repaired.parse().is_ok_and(f64::is_finite) => format!("did you mean `{repaired}`?"),
                    None => "numbers look like `2`, `-0.5` or `1e3`, with no unit".to_owned(),
                };
                return self.wrong_type(field, atom, "a number", &help);
            }
        };
        // A number too small for a float is stored as zero, so check it as stored.
        let stored = if *field.field_type.item() == FieldType::Integer { number } else { f64::from(number as f32) };
        if field.limits.contains(stored) {
            return Ok(number);
        }
        let expected =
            if number.is_finite() { field.limits.describe_for(number) } else { "a finite number".to_owned() };
        let message = format!("`{}` must be {expected}, found `{}`", field.name, self.excerpt(atom.span));
        let help = match (&field.field_type, &field.default) {
            (FieldType::Vector(3), _) if field.limits.max == 1.0 && number > 1.0 => {
                "colours run from 0 to 1, not to 255".to_owned()
            }
            (_, Value::Unset | Value::List(_)) => "change it, or leave it out".to_owned(),
            (_, default) => format!("change it, or leave it out to get {default}"),
        };
        self.fail(Diagnostic::new(Code::OutOfRange, atom.span, message).help(help))
    }

    /// The name that a path has in the bundle, and its file if assets are being checked.
    fn locate(&mut self, field: &Field, written: &str, span: Span) -> Result<(String, Option<PathBuf>), Reported> {
        let written = written.replace('\\', "/");
        let file = match self.assets.map(|assets| assets.locate(&written, self.path)).transpose() {
            Ok(file) => file,
            Err(problem) if field.may_be_missing => {
                self.report(Diagnostic { code: Code::Suspicious, ..problem.at(span) });
                None
            }
            Err(problem) => return self.fail(problem.at(span)),
        };
        // Where a project is checked out must not reach the bundle.
        let name =
            if Path::new(&written).has_root() { written.rsplit('/').next().unwrap_or_default() } else { &written };
        Ok((name.to_owned(), file))
    }
}
