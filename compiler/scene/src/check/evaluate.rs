//! Reduces arguments to a flat list of numbers and words.

use super::Checker;
use super::syntax::OTHER_QUOTES;
use crate::{Code, Diagnostic, Span};
use bloss_grammar::tree::{Operator, Value, ValueKind};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Scalar {
    Number(f64),
    Word(String),
    Quoted(String),
}

#[derive(Clone, Debug)]
pub(super) struct Atom {
    pub scalar: Scalar,
    pub span: Span,
    /// The argument that it came from, and how many atoms that gave.
    pub argument: (Span, usize),
}

/// An error has been reported, and the value is unusable.
pub(super) struct Reported;

type Scalars = Vec<(Scalar, Span)>;

impl Checker<'_> {
    pub(super) fn atoms(&mut self, value: &Value) -> Result<Vec<Atom>, Reported> {
        let scalars = self.evaluate(value)?;
        let argument = (self.span(&value.span), scalars.len());
        Ok(scalars.into_iter().map(|(scalar, span)| Atom { scalar, span, argument }).collect())
    }

    pub(super) fn fail<T>(&mut self, diagnostic: Diagnostic) -> Result<T, Reported> {
        self.report(diagnostic);
        Err(Reported)
    }

    fn evaluate(&mut self, value: &Value) -> Result<Scalars, Reported> {
        let span = self.span(&value.span);
        let spread = |numbers: Vec<f64>| numbers.into_iter().map(|number| (Scalar::Number(number), span)).collect();
        match &value.kind {
            ValueKind::Number(number) => Ok(spread(vec![*number])),
            ValueKind::Word(word) if word.starts_with(OTHER_QUOTES) => {
                let help = "quote text with straight double quotes, as in \"text\"";
                self.fail(
                    Diagnostic::new(
                        Code::Unexpected,
                        span,
                        "this is in curly or single quotes, which do not quote text",
                    )
                    .help(help),
                )
            }
            ValueKind::Word(word) => Ok(vec![(Scalar::Word(word.clone()), span)]),
            ValueKind::String(text) => Ok(vec![(Scalar::Quoted(text.clone()), span)]),
            ValueKind::Tuple(values) if values.is_empty() => self.fail(
                Diagnostic::new(Code::WrongCount, span, "these parentheses are empty")
                    .help("write a vector as `(1, 2, 3)`"),
            ),
            ValueKind::Tuple(values) => {
                Ok(values.iter().map(|value| self.evaluate(value)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            ValueKind::Negation(operand) => {
                Ok(spread(self.numbers(operand)?.into_iter().map(|number| -number).collect()))
            }
            ValueKind::Chain { first, rest } => {
                let mut result = self.numbers(first)?;
                for (operator, operand) in rest {
                    let right = self.numbers(operand)?;
                    result = self.combine(&result, *operator, &right, span)?;
                }
                Ok(spread(result))
            }
            ValueKind::Variable(_) => self.fail(self.unsupported("variables", span).help("write the value out")),
            ValueKind::Call { .. } => self.fail(
                self.unsupported("function calls", span).help("write the value out; quote a path that has parentheses"),
            ),
            ValueKind::Malformed => Err(Reported),
        }
    }

    fn numbers(&mut self, value: &Value) -> Result<Vec<f64>, Reported> {
        let scalars = self.evaluate(value)?;
        let number = |(scalar, span)| match scalar {
            Scalar::Number(number) => Ok(number),
            _ => {
                let message = format!("expected a number, found `{}`", self.excerpt(span));
                self.fail(
                    Diagnostic::new(Code::WrongType, span, message).help("arithmetic works on numbers and vectors"),
                )
            }
        };
        scalars.into_iter().map(number).collect()
    }

    /// Applies an operator to each pair of components. A lone number pairs with all of them.
    fn combine(&mut self, left: &[f64], operator: Operator, right: &[f64], span: Span) -> Result<Vec<f64>, Reported> {
        let length = left.len().max(right.len());
        if left.len() != right.len() && left.len().min(right.len()) != 1 {
            let message = format!("cannot combine {} numbers with {}", left.len(), right.len());
            return self.fail(Diagnostic::new(Code::WrongCount, span, message).help("use vectors of the same length"));
        }
        let apply = |(a, b): (&f64, &f64)| match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Remainder => a.rem_euclid(*b),
        };
        Ok(left.iter().cycle().zip(right.iter().cycle()).take(length).map(apply).collect())
    }
}
