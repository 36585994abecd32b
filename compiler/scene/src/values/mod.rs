//! Reduces expressions to flat lists of numbers and words.

mod colors;
mod functions;
mod text;

pub use colors::hex_levels;
pub(crate) use functions::snapped;
pub use functions::{FUNCTIONS, Function};
pub use text::is_name_letter;
pub(crate) use text::number_as_text;

use crate::check::syntax::OTHER_QUOTES;
use crate::check::{Checker, Reported};
use crate::{Code, Diagnostic, FileId, Span};
use bloss_grammar::tree::{Operator, Value, ValueKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    Number(f64),
    Word(String),
    Quoted(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Atom {
    pub scalar: Scalar,
    pub span: Span,
    /// The argument that it came from, and how many atoms that gave.
    pub argument: (Span, usize),
    /// Where it is written, if it came through a variable.
    pub source: Option<Span>,
    /// Of a text that starts with a variable: the file where that part is written.
    pub first_part: Option<FileId>,
    /// It is linear light from a hex colour, which a field that takes display colours converts back.
    pub is_color: bool,
}

impl Atom {
    pub fn new(scalar: Scalar, span: Span) -> Self {
        Self { scalar, span, argument: (span, 1), source: None, first_part: None, is_color: false }
    }

    /// In arithmetic, a truth is 1 or 0.
    pub fn number(&self) -> Option<f64> {
        match &self.scalar {
            Scalar::Number(number) => Some(*number),
            Scalar::Word(word) => word.parse::<bool>().ok().map(|truth| u8::from(truth).into()),
            Scalar::Quoted(_) => None,
        }
    }

    /// Points at where the value is written too, if that is elsewhere.
    pub fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.source {
            Some(source) => diagnostic.related(source, "the value comes from here"),
            None => diagnostic,
        }
    }
}

/// A number or a vector.
#[derive(Clone, Default)]
struct Numbers {
    parts: Vec<f64>,
    is_color: bool,
}

impl Numbers {
    fn map(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.parts.iter_mut().for_each(|part| *part = change(*part));
        self
    }

    /// A lone number stands for all the parts of a vector.
    fn part(&self, index: usize) -> f64 {
        self.parts[index % self.parts.len()]
    }
}

impl Checker<'_> {
    /// There is at least one.
    pub(crate) fn atoms(&mut self, value: &Value) -> Result<Vec<Atom>, Reported> {
        let (span, mut atoms) = (self.span(&value.span), Vec::new());
        self.unless_hopeless(span, |checker| checker.evaluate(value, &mut atoms))?;
        let argument = (span, atoms.len());
        atoms.iter_mut().for_each(|atom| atom.argument = argument);
        Ok(atoms)
    }

    fn evaluate(&mut self, value: &Value, atoms: &mut Vec<Atom>) -> Result<(), Reported> {
        let span = self.span(&value.span);
        match &value.kind {
            ValueKind::Number(number) => atoms.push(Atom::new(Scalar::Number(*number), span)),
            ValueKind::Word(word) if word.starts_with(OTHER_QUOTES) => {
                let message = "this is in curly or single quotes, which do not quote text";
                let help = "quote text with straight double quotes, as in \"text\"";
                return self.fail(Diagnostic::new(Code::Unexpected, span, message).help(help));
            }
            ValueKind::Word(word) => match word.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
                Some(name) if text::leading_name(name) == name => self.read_variable(name, span, atoms)?,
                _ => atoms.push(self.text_atom(Scalar::Word, word, span.start, span)?),
            },
            ValueKind::String(text) => {
                atoms.push(match self.text()[span.start..].starts_with('~') {
                    true => Atom::new(Scalar::Quoted(text.clone()), span),
                    false => self.text_atom(Scalar::Quoted, text, span.start + 1, span)?,
                });
            }
            ValueKind::Tuple(values) if values.is_empty() => {
                let empty = Diagnostic::new(Code::WrongCount, span, "these parentheses are empty");
                return self.fail(empty.help("write a vector as `(1, 2, 3)`"));
            }
            ValueKind::Tuple(values) => {
                let outcomes = values.iter().map(|value| self.evaluate(value, atoms));
                // Every part has its turn, so that each mistake is reported.
                return outcomes.reduce(Result::and).unwrap_or(Ok(()));
            }
            ValueKind::Variable(name) => self.read_variable(name, span, atoms)?,
            ValueKind::Color(_) | ValueKind::Negation(_) | ValueKind::Chain { .. } | ValueKind::Call { .. } => {
                let Numbers { parts, is_color } = self.numbers(value)?;
                atoms.extend(parts.into_iter().map(|part| Atom { is_color, ..Atom::new(Scalar::Number(part), span) }));
            }
            ValueKind::Malformed => return Err(Reported),
        }
        self.require_few_values(atoms.len(), span)
    }

    fn read_variable(&mut self, name: &str, span: Span, atoms: &mut Vec<Atom>) -> Result<(), Reported> {
        let value = self.variable(name, span)?;
        atoms.extend(value.iter().map(|atom| Atom { span, source: atom.source.or(Some(atom.span)), ..atom.clone() }));
        Ok(())
    }

    fn numbers(&mut self, value: &Value) -> Result<Numbers, Reported> {
        let span = self.span(&value.span);
        match &value.kind {
            ValueKind::Color(digits) => self.hex_color(digits, span),
            ValueKind::Negation(operand) => Ok(self.numbers(operand)?.map(|number| -number)),
            ValueKind::Call { function, arguments } => self.call(function, arguments, span),
            ValueKind::Chain { first, rest } => {
                let mut result = self.numbers(first)?;
                for (operator, operand) in rest {
                    let operands = [result, self.numbers(operand)?];
                    result = self.part_by_part(&operands, span, |index| {
                        apply(operands[0].part(index), *operator, operands[1].part(index))
                    })?;
                }
                Ok(result)
            }
            _ => {
                let (mut atoms, mut numbers) = (Vec::new(), Numbers::default());
                self.evaluate(value, &mut atoms)?;
                for atom in atoms {
                    let Some(number) = atom.number() else {
                        let message = format!("expected a number, found {}", self.quoted(&atom));
                        let help =
                            "arithmetic works on numbers and vectors; join text in quotes, as in \"$folder/$name\"";
                        return self
                            .fail(atom.explain(Diagnostic::new(Code::WrongType, atom.span, message).help(help)));
                    };
                    numbers.parts.push(number);
                    numbers.is_color |= atom.is_color;
                }
                Ok(numbers)
            }
        }
    }

    /// Works out each part of a result. The operands are lone numbers, or vectors of one length.
    fn part_by_part(
        &mut self,
        operands: &[Numbers],
        span: Span,
        part: impl FnMut(usize) -> f64,
    ) -> Result<Numbers, Reported> {
        let mut lengths = operands.iter().map(|operand| operand.parts.len()).filter(|&length| length != 1);
        let length = lengths.next().unwrap_or(1);
        if let Some(other) = lengths.find(|&other| other != length) {
            let message = format!("cannot combine {length} numbers with {other}");
            return self.fail(Diagnostic::new(Code::WrongCount, span, message).help("use vectors of the same length"));
        }
        self.spend(length, span)?;
        Ok(Numbers { parts: (0..length).map(part).collect(), is_color: operands.iter().any(|each| each.is_color) })
    }

    /// The text of an atom for a message, with its value where the text does not show it.
    pub(crate) fn quoted(&self, atom: &Atom) -> String {
        let written = self.excerpt(atom.span);
        let value = match &atom.scalar {
            Scalar::Number(number) => number_as_text(*number),
            Scalar::Word(text) | Scalar::Quoted(text) => crate::check::shortened(text),
        };
        let is_computed = written.contains('$') || atom.is_color || written.contains('(');
        if is_computed && !written.contains(&format!("{value}\"")) && written != value {
            format!("`{written}`, which gives `{value}`")
        } else {
            format!("`{written}`")
        }
    }
}

fn apply(left: f64, operator: Operator, right: f64) -> f64 {
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Remainder => left.rem_euclid(right),
    }
}
