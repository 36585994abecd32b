//! Gives an expression another value by adding to it, so that it is never replaced by a number.

use super::literals::{rounded, tuple};
use bloss_grammar::tree::{Operator, Value, ValueKind};
use bloss_scene::index::Edit;

fn constant(value: &Value) -> Option<Vec<f64>> {
    let number = |value: &Value| if let ValueKind::Number(number) = value.kind { Some(number) } else { None };
    match &value.kind {
        ValueKind::Tuple(parts) => parts.iter().map(number).collect(),
        _ => Some(vec![number(value)?]),
    }
}

/// The constant that an expression ends by adding, and where the rest of it ends.
fn last_term(value: &Value) -> Option<(Vec<f64>, usize)> {
    let ValueKind::Chain { first, rest } = &value.kind else { return None };
    let ((operator, term), earlier) = rest.split_last()?;
    let sign = match operator {
        Operator::Add => 1.0,
        Operator::Subtract => -1.0,
        _ => return None,
    };
    let end = earlier.last().map_or(first.span.end, |(_, operand)| operand.span.end);
    Some((constant(term)?.into_iter().map(|part| part * sign).collect(), end))
}

/// What to write after an expression to take it from `old` to `new`, besides the `added` that it drops.
pub fn term(old: &[f32], new: &[f32], added: &[f64]) -> String {
    let parts = (0..new.len()).map(|at| {
        let [old, new, added] = [old[at].into(), new[at].into(), added[at % added.len()]];
        rounded(new - old + added, old.abs().max(new.abs()).max(added.abs()))
    });
    let parts: Vec<f32> = parts.collect();
    match parts[0] {
        _ if parts.iter().any(|part| *part != parts[0]) => format!(" + {}", tuple(&parts)),
        0.0 => String::new(),
        below if below < 0.0 => format!(" - {}", -below),
        above => format!(" + {above}"),
    }
}

/// A constant at its end is adjusted, so that one drag after another leaves only one.
pub fn offset(text: &str, expression: &Value, old: &[f32], new: &[f32]) -> Edit {
    let end = expression.span.end;
    let own = last_term(expression).filter(|(parts, from)| !parts.is_empty() && !text[*from..end].contains("//"));
    let (added, from) = own.unwrap_or((vec![0.0], end));
    (from..end, term(old, new, &added))
}
