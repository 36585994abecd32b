//! A syntax tree without its layout.

use crate::tree::{Definition, File, Item, ItemKind, Value, ValueKind};

/// Two texts that give equal results differ only in white space and separators.
pub fn of(mut file: File) -> File {
    for comment in &mut file.comments {
        comment.text.truncate(comment.text.trim_end().len());
        comment.span = 0..0;
    }
    file.items.iter_mut().for_each(strip_item);
    file
}

fn strip_item(item: &mut Item) {
    item.span = 0..0;
    match &mut item.kind {
        ItemKind::Config { name, body } => {
            name.span = 0..0;
            body.iter_mut().for_each(strip_item);
        }
        ItemKind::Entity(Definition { name, bases, body }) | ItemKind::Prefab(Definition { name, bases, body }) => {
            bases.iter_mut().chain([name]).for_each(|name| name.span = 0..0);
            body.iter_mut().for_each(strip_item);
        }
        ItemKind::Statement(statement) => {
            statement.name.span = 0..0;
            for argument in &mut statement.arguments {
                argument.name.iter_mut().for_each(|name| name.span = 0..0);
                strip_value(&mut argument.value);
            }
        }
        ItemKind::Include(path) => strip_value(path),
        ItemKind::Let { name, value } => {
            name.span = 0..0;
            strip_value(value);
        }
        ItemKind::For { name, start, end, body } => {
            name.span = 0..0;
            [start, end].into_iter().for_each(strip_value);
            body.iter_mut().for_each(strip_item);
        }
    }
}

fn strip_value(value: &mut Value) {
    value.span = 0..0;
    match &mut value.kind {
        ValueKind::Tuple(values) => values.iter_mut().for_each(strip_value),
        ValueKind::Call { function, arguments } => {
            function.span = 0..0;
            arguments.iter_mut().for_each(strip_value);
        }
        ValueKind::Negation(operand) => strip_value(operand),
        ValueKind::Chain { first, rest } => {
            strip_value(first);
            rest.iter_mut().for_each(|(_, operand)| strip_value(operand));
        }
        _ => {}
    }
}
