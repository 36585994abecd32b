//! Variables inside names, words and quoted text.

use super::{Atom, Scalar};
use crate::check::{Checker, Reported};
use crate::{Code, Diagnostic, FileId, Span};

/// As a scene would write it. Rounding hides the last bits of sums such as 0.1 + 0.2.
pub(crate) fn number_as_text(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).to_string() } else { (number as f32).to_string() }
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The name that starts a text, which may be empty.
pub(super) fn leading_name(text: &str) -> &str {
    let end = text.find(|letter| !is_name_letter(letter)).unwrap_or(text.len());
    if text.starts_with(|letter: char| letter.is_numeric()) { "" } else { &text[..end] }
}

/// It gives up at another opening one, so that a text of many is searched only once.
fn up_to_closing_brace(text: &str) -> Option<&str> {
    text.split_inclusive(['{', '}']).next()?.strip_suffix('}')
}

impl Checker<'_> {
    pub(super) fn text_atom(
        &mut self,
        kind: fn(String) -> Scalar,
        text: &str,
        start: usize,
        span: Span,
    ) -> Result<Atom, Reported> {
        let mut first_part = None;
        let filled = self.fill_in_noting(text, start, false, &mut first_part)?;
        Ok(Atom { first_part, ..Atom::new(kind(filled), span) })
    }

    /// Replaces each `$name` and `${name}` in text that starts at the byte `start`. Unless
    /// `is_strict`, a `$name` that is no variable is ordinary text.
    pub(crate) fn fill_in(&mut self, text: &str, start: usize, is_strict: bool) -> Result<String, Reported> {
        self.fill_in_noting(text, start, is_strict, &mut None)
    }

    fn fill_in_noting(
        &mut self,
        text: &str,
        start: usize,
        is_strict: bool,
        first_part: &mut Option<FileId>,
    ) -> Result<String, Reported> {
        let (mut filled, mut done) = (String::new(), 0);
        for (dollar, _) in text.match_indices('$') {
            let after = &text[dollar + 1..];
            let braced =
                after.strip_prefix('{').map(leading_name).filter(|name| after[1 + name.len()..].starts_with('}'));
            let whole = braced.unwrap_or_else(|| leading_name(after));
            if let Some(inside) = after.strip_prefix('{').and_then(up_to_closing_brace)
                && braced != Some(inside)
                && (is_strict
                    || inside.split(|letter: char| !is_name_letter(letter)).any(|name| self.has_variable(name)))
            {
                let span = self.span(&(start + dollar..start + dollar + inside.len() + 3));
                let wrong = Diagnostic::new(Code::Unexpected, span, "only a variable's name can stand in `${…}`");
                return self.fail(wrong.help("work the value out first, as in `let $next = $i + 1;`"));
            }
            if whole.is_empty() {
                continue;
            }
            // In `tile_$x_$z` the first variable is `$x`, since there is no `$x_`.
            let mut cuts = [whole.len()].into_iter().chain(whole.rmatch_indices('_').map(|(at, _)| at));
            let known = cuts.find(|&cut| braced.is_some() || self.has_variable(&whole[..cut]));
            let name = known.map_or(whole.trim_end_matches('_'), |cut| &whole[..cut]);
            let end = dollar + 1 + name.len() + if braced.is_some() { 2 } else { 0 };
            let span = self.span(&(start + dollar..start + end));
            if known.is_none() && !is_strict {
                self.warn_of_near_miss(name, span);
                continue;
            }
            let value = self.variable(name, span)?;
            if dollar == 0 {
                *first_part = value[0].first_part.or(Some(value[0].source.unwrap_or(value[0].span).file));
            }
            filled += &text[done..dollar];
            filled += &self.as_text(&value, span)?;
            done = end;
        }
        Ok(filled + &text[done..])
    }

    fn as_text(&mut self, value: &[Atom], span: Span) -> Result<String, Reported> {
        match value {
            [Atom { scalar: Scalar::Number(number), .. }] => Ok(number_as_text(*number)),
            [Atom { scalar: Scalar::Word(text) | Scalar::Quoted(text), .. }] => Ok(text.clone()),
            _ => {
                let message =
                    format!("`{}` has {} values, so it cannot be part of a text", self.excerpt(span), value.len());
                let help = "take one of them with `x(…)`, `y(…)` or `z(…)`, as in `let $across = x($place);`";
                self.fail(Diagnostic::new(Code::WrongCount, span, message).help(help))
            }
        }
    }
}
