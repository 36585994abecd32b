//! Reads the names and kinds of a script's `parameters` from their defaults.

use super::word;
use bloss_bundle::script::{Kind, Parameter};
use full_moon::ast::{Expression, Field, TableConstructor};
use full_moon::node::Node;

/// Without spaces or comments.
fn written(node: &impl Node) -> String {
    let mut tokens: Vec<_> = node.tokens().map(|token| token.token()).collect();
    tokens.sort_by_key(|token| token.start_position().bytes());
    tokens.into_iter().map(ToString::to_string).collect()
}

/// The kind, and whether it is a list of those.
fn kind_of(default: &Expression) -> Option<(Kind, bool)> {
    let single = |kind| Some((kind, false));
    match default {
        Expression::Number(_) => single(Kind::Number),
        Expression::String(_) | Expression::InterpolatedString(_) => single(Kind::Text),
        Expression::Symbol(symbol) if ["true", "false"].contains(&symbol.token().to_string().as_str()) => {
            single(Kind::Bool)
        }
        Expression::UnaryOperator { expression, .. } | Expression::Parentheses { expression, .. } => {
            kind_of(expression)
        }
        Expression::TableConstructor(list) => match list.fields().iter().next()? {
            Field::NoKey(first) => kind_of(first).filter(|(_, is_list)| !is_list).map(|(kind, _)| (kind, true)),
            _ => None,
        },
        Expression::TypeAssertion { expression, type_assertion } => {
            let name = written(type_assertion.cast_to());
            let item = name.trim_end_matches('?').strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            let kinds = [
                ("boolean", Kind::Bool),
                ("number", Kind::Number),
                ("vector", Kind::Vector),
                ("string", Kind::Text),
                ("Entity", Kind::Entity),
                ("Stage", Kind::Stage),
            ];
            let named = kinds.iter().find(|(each, _)| *each == item.unwrap_or(name.trim_end_matches('?')));
            named.map(|(_, kind)| (*kind, item.is_some())).or_else(|| kind_of(expression))
        }
        other
            if ["vector.create(", "vector.zero", "vector.one"]
                .iter()
                .any(|start| written(other).starts_with(start)) =>
        {
            single(Kind::Vector)
        }
        _ => None,
    }
}

/// Those whose kinds show, and the names of the rest.
pub fn read(table: &TableConstructor) -> (Vec<Parameter>, Vec<String>) {
    let (mut known, mut vague) = (Vec::new(), Vec::new());
    for field in table.fields() {
        let Field::NameKey { key, value, .. } = field else { continue };
        match kind_of(value) {
            Some((kind, is_list)) => known.push(Parameter { name: word(key).to_owned(), kind, is_list }),
            None => vague.push(word(key).to_owned()),
        }
    }
    (known, vague)
}
