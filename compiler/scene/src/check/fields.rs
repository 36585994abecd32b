//! Checks one field's value against its type and range.

use super::syntax::foreign_syntax;
use super::{Checker, Reported};
use crate::suggest::{list, suggestion};
use crate::values::{Atom, Scalar};
use crate::{Code, Diagnostic, Extra, FileId, Help, Record, Span};
use bloss_bundle::components::Script;
use bloss_bundle::schema::{ColorSpace, Declared, Field, FieldType, Value};
use bloss_bundle::srgb::to_display;
use bloss_grammar::tree::Name;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many values a field takes.
pub(super) fn width(field: &Field) -> usize {
    match field.field_type {
        FieldType::Vector(length) => length,
        _ => 1,
    }
}

pub(super) fn given_twice(name: &str, span: Span, earlier: Span) -> Diagnostic {
    let twice = Diagnostic::new(Code::Conflict, span, format!("`{name}` is given twice"));
    twice.related(earlier, "first given here").help("keep one of them")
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
                    let (name, file) = self.locate(field, &written, &atoms[0])?;
                    record.files.extend(file.map(|file| (index, file)));
                    Ok(Value::Text(name))
                }
                (_, value) => Ok(value),
            });
        let Ok(value) = stored else {
            record.has_errors = true;
            return;
        };
        self.facts().into_iter().for_each(|facts| facts.note_field(field, &value, span));
        record.values[index] = value;
    }

    /// Stores an argument that an open declaration has no field for.
    pub(super) fn set_extra(&mut self, record: &mut Record, name: &Name, atoms: &[Atom]) -> Result<(), Reported> {
        let (span, name_span) = (atoms[0].argument.0.to(atoms[atoms.len() - 1].argument.0), self.span(&name.span));
        if let Some(earlier) = record.extras.iter().find(|earlier| earlier.name == name.text) {
            return self.fail(given_twice(&name.text, name_span, earlier.span));
        }
        let (field, takes_words) = (Field::new(&name.text, "", &0.0_f32), record.name() == Script::NAME);
        let value = match atoms {
            [Atom { scalar: Scalar::Word(word), .. }] if takes_words && word.parse::<bool>().is_ok() => {
                Value::Bool(word == "true")
            }
            _ if takes_words && atoms.iter().any(|atom| !matches!(atom.scalar, Scalar::Number(_))) => {
                let mut texts: Vec<Value> =
                    atoms.iter().map(|atom| Value::Text(self.text_of(atom).into_owned())).collect();
                if texts.len() == 1 { texts.remove(0) } else { Value::List(texts) }
            }
            _ => {
                let numbers = atoms.iter().map(|atom| self.number(&field, atom).map(|number| number as f32));
                let numbers = numbers.collect::<Result<Vec<f32>, _>>()?;
                if let [only] = numbers[..] { Value::Number(only) } else { Value::Vector(numbers) }
            }
        };
        record.extras.push(Extra { name: name.text.clone(), name_span, value, span });
        Ok(())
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
        if atom.is_color && matches!(field_type, FieldType::Text | FieldType::Path | FieldType::Entity) {
            let message = format!("expected text for `{name}`, found the colour `{}`", self.excerpt(atom.span));
            return self.fail(Diagnostic::new(Code::WrongType, atom.span, message).help("put it in quotes"));
        }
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
            return self.fail(atom.explain(Diagnostic::new(Code::WrongCount, span, message).help(help)));
        }
        match field_type {
            FieldType::List(item) => {
                let items: Vec<_> = atoms.chunks(1).map(|atom| self.convert(field, item, atom, atom[0].span)).collect();
                items.into_iter().collect::<Result<_, _>>().map(Value::List)
            }
            FieldType::Text | FieldType::Path | FieldType::Entity => Ok(Value::Text(self.text_of(atom).into_owned())),
            FieldType::Number => Ok(Value::Number(self.number(field, atom)? as f32)),
            FieldType::Integer => match self.number(field, atom)? {
                whole if whole.fract() == 0.0 => Ok(Value::Integer(whole as u32)),
                _ => self.wrong_type(field, atom, "a whole number", "leave out the fraction".into()),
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
            FieldType::Bool => match (&atom.scalar, &*self.text_of(atom)) {
                (Scalar::Number(1.0), _) | (Scalar::Word(_), "true") => Ok(Value::Bool(true)),
                (Scalar::Number(0.0), _) | (Scalar::Word(_), "false") => Ok(Value::Bool(false)),
                _ => self.wrong_type(field, atom, "`true` or `false`", "write `true`, `false`, `1` or `0`".into()),
            },
            FieldType::Choice(words) => {
                let (text, words) = (self.text_of(atom).into_owned(), words.iter().map(String::as_str));
                if words.clone().any(|word| word == text) {
                    return Ok(Value::Text(text));
                }
                self.wrong_type(field, atom, &list(words.clone(), "or"), suggestion(&text, "choices", words))
            }
        }
    }

    fn wrong_type<T>(&mut self, field: &Field, atom: &Atom, expected: &str, help: Help) -> Result<T, Reported> {
        let message = format!("expected {expected} for `{}`, found {}", field.name, self.quoted(atom));
        self.fail(atom.explain(Diagnostic::new(Code::WrongType, atom.span, message).help(help)))
    }

    fn number(&mut self, field: &Field, atom: &Atom) -> Result<f64, Reported> {
        let number = match &atom.scalar {
            Scalar::Number(light) if atom.is_color && field.color == Some(ColorSpace::Display) => to_display(*light),
            Scalar::Number(number) => *number,
            Scalar::Word(text) | Scalar::Quoted(text) => {
                let repaired = text.replace(['O', 'o'], "0").replace('l', "1");
                let help = match foreign_syntax(text) {
                    _ if text.starts_with('#') => "a hex colour has six or three digits, as in `#ff8800`".into(),
                    Some(help) => help.into(),
                    None if self.has_variable(text) => Help::did_you_mean(text, &format!("${text}")),
                    None if repaired.parse().is_ok_and(f64::is_finite) => Help::did_you_mean(text, &repaired),
                    None if field.name == "equals" => format!("a text is compared with `is = {text}`").into(),
                    None => "numbers look like `2`, `-0.5` or `1e3`, with no unit".into(),
                };
                return self.wrong_type(field, atom, "a number", help);
            }
        };
        // A number too small for a float is stored as zero, so check it as stored.
        let stored = if *field.field_type.item() == FieldType::Integer { number } else { f64::from(number as f32) };
        if field.limits.contains(stored) {
            return Ok(number);
        }
        let expected =
            if number.is_finite() { field.limits.describe_for(number) } else { "a finite number".to_owned() };
        let message = format!("`{}` must be {expected}, found {}", field.name, self.quoted(atom));
        let help = match (&field.field_type, &field.default) {
            (FieldType::Vector(3), _) if field.limits.max == 1.0 && number > 1.0 => {
                "colours run from 0 to 1, not to 255".to_owned()
            }
            (_, Value::Unset | Value::List(_)) => "change it, or leave it out".to_owned(),
            _ if field.is_required => "change it; the reference gives the order of the arguments".to_owned(),
            (_, default) => format!("change it, or leave it out to get {default}"),
        };
        self.fail(atom.explain(Diagnostic::new(Code::OutOfRange, atom.span, message).help(help)))
    }

    /// The name that a path has in the bundle, and its file if assets are being checked.
    fn locate(&mut self, field: &Field, written: &str, atom: &Atom) -> Result<(String, Option<PathBuf>), Reported> {
        let (written, named_at) = (written.replace('\\', "/"), atom.source.unwrap_or(atom.span));
        let located = self.setup.assets.map(|assets| {
            let mut from = |file: FileId| {
                let known = self.located.entry((file, written.clone()));
                known.or_insert_with(|| assets.locate(&written, &self.sources.get(file).path)).clone()
            };
            let mut others = atom.first_part.into_iter().chain([atom.span.file]).filter(|&file| file != named_at.file);
            from(named_at.file).or_else(|problem| others.find_map(|file| from(file).ok()).ok_or(problem))
        });
        let file = match located.transpose() {
            Ok(file) => file,
            Err(problem) if field.may_be_missing || self.is_unused => {
                self.report(Diagnostic { code: Code::Suspicious, ..atom.explain(problem.at(atom.span)) });
                None
            }
            Err(problem) => return self.fail(atom.explain(problem.at(atom.span))),
        };
        self.facts().into_iter().zip(&file).for_each(|(index, file)| index.note_file(named_at, file));
        // Where a project is checked out must not reach the bundle.
        let name =
            if Path::new(&written).has_root() { written.rsplit('/').next().unwrap_or_default() } else { &written };
        Ok((name.to_owned(), file))
    }
}
