//! Decimal commas. `1,5` is two numbers to the grammar, so it is an error wherever one number could be meant.

use super::Checker;
use crate::{Code, Diagnostic, Help, Span};
use bloss_grammar::tree::{Argument, Statement, Value, ValueKind};

impl Checker<'_> {
    /// Reports a statement that `accepts` would also take with its decimal commas as points, and then returns true.
    pub(super) fn has_decimal_comma(
        &mut self,
        statement: &Statement,
        accepts: impl FnOnce(&mut Self, &Statement) -> bool,
    ) -> bool {
        let Some((arguments, span)) = self.with_points(&statement.arguments).filter(|_| !statement.is_malformed) else {
            return false;
        };
        // A limit that only the trial passes would stop the check, and its error would be dropped with the rest.
        let (reported, spent) = (self.diagnostics.len(), self.spent);
        self.is_trial = true;
        let is_meant = accepts(self, &Statement { arguments, ..statement.clone() });
        (self.is_trial, self.spent) = (false, spent);
        self.diagnostics.truncate(reported);
        if is_meant {
            let found = self.excerpt(span);
            let help = format!(
                "write `{}` for one number, or `{}` for two",
                found.replace(',', "."),
                found.replace(',', ", ")
            );
            self.report(
                Diagnostic::new(Code::WrongCount, span, format!("`{found}` looks like a number with a decimal comma"))
                    .help(Help::correcting(&found, &found.replace(',', "."), help)),
            );
        }
        is_meant
    }

    /// The arguments with each such pair as one number, and the first pair, if there is any.
    fn with_points(&self, arguments: &[Argument]) -> Option<(Vec<Argument>, Span)> {
        let is_tight = |a: &Argument, b: &Argument| self.text().get(a.value.span.end..b.value.span.start) == Some(",");
        let has_tuples = arguments.iter().any(|each| matches!(each.value.kind, ValueKind::Tuple(_)));
        if !has_tuples && !arguments.windows(2).any(|pair| is_tight(&pair[0], &pair[1])) {
            return None;
        }
        let (mut joined, mut first) = (Vec::new(), None);
        for run in arguments.chunk_by(is_tight) {
            match self.as_one_number(run) {
                Some(value) => {
                    first = first.or(Some(self.span(&value.span)));
                    joined.push(Argument { name: run[0].name.clone(), value });
                }
                None => joined.extend(run.iter().map(|argument| {
                    let (value, span) = self.tuple_with_points(&argument.value).unzip();
                    first = first.or(span);
                    Argument { name: argument.name.clone(), value: value.unwrap_or_else(|| argument.value.clone()) }
                })),
            }
        }
        Some((joined, first?))
    }

    /// Nobody puts parentheses around one number, so `(1,5)` is two. `(1,5,2,5,3,5)` may be three.
    fn tuple_with_points(&self, tuple: &Value) -> Option<(Value, Span)> {
        let ValueKind::Tuple(values) = &tuple.kind else { return None };
        let arguments: Vec<Argument> =
            values.iter().map(|value| Argument { name: None, value: value.clone() }).collect();
        let in_pairs = || {
            let numbers =
                arguments.chunks(2).map(|pair| Some(Argument { name: None, value: self.as_one_number(pair)? }));
            let numbers = numbers.collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() == 3)?;
            let first = self.span(&numbers[0].value.span);
            Some((numbers, first))
        };
        let (joined, span) = self.with_points(&arguments).or_else(in_pairs).filter(|(joined, _)| joined.len() > 1)?;
        let kind = ValueKind::Tuple(joined.into_iter().map(|argument| argument.value).collect());
        Some((Value { kind, span: tuple.span.clone() }, span))
    }

    fn as_one_number(&self, run: &[Argument]) -> Option<Value> {
        let [Argument { value: whole, .. }, Argument { value: fraction, .. }] = run else { return None };
        let span = whole.span.start..fraction.span.end;
        let number = self.text()[span.clone()].trim_end_matches(['f', 'F']).replace(',', ".").parse().ok()?;
        Some(Value { kind: ValueKind::Number(number), span })
    }
}
