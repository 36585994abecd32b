//! Documentation under the cursor, and the names of positional arguments.

use super::analysis::{in_file, touches};
use super::cursor::{Cursor, Within};
use super::symbols::Symbol;
use super::workspace::{Subject, Workspace};
use bloss_bundle::schema::{Declaration, Registry, Role};
use bloss_grammar::tree::{Item, ItemKind, Span, Value, ValueKind};
use bloss_scene::index::SymbolKind;
use bloss_scene::{FUNCTIONS, describe_declaration, describe_field, is_name_letter};
use lsp_types::{
    Hover, HoverContents, HoverParams, InlayHint, InlayHintKind, InlayHintParams, InlayHintTooltip, MarkupContent,
    MarkupKind,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A prefab is shown up to this many lines.
const MOST_LINES: usize = 30;

/// Links lead to pages of the manual, which an editor does not have, so only their words stay.
pub fn markdown(text: &str) -> MarkupContent {
    let (mut value, mut rest) = (String::new(), text);
    while let Some((before, (target, after))) =
        rest.split_once("](").and_then(|(before, link)| Some((before, link.split_once(')')?)))
    {
        match before.rsplit_once('[').filter(|_| target.contains(".md")) {
            Some((before, words)) => value.extend([before, words]),
            None => value.extend([before, "](", target, ")"]),
        }
        rest = after;
    }
    MarkupContent { kind: MarkupKind::Markdown, value: value + rest }
}

/// What a statement's name means in a config, or else in an entity. A config's key comes with its field's index.
pub fn declaration_of<'r>(
    key: &str,
    config: Option<&'r Arc<Declaration>>,
    registry: &'r Registry,
) -> Option<(&'r Arc<Declaration>, Option<usize>)> {
    let Some(config) = config else {
        return registry.get(key).filter(|found| found.role == Role::Component).map(|component| (component, None));
    };
    let statement = config.statements.iter().find(|statement| statement.name == key);
    statement.map(|statement| (statement, None)).or_else(|| Some((config, Some(config.field_index(key)?))))
}

pub fn hover(workspace: &mut Workspace, asked: HoverParams) -> Option<Hover> {
    let (subject, offset) = workspace.subject_at(&asked.text_document_position_params)?;
    let registry = subject.registry(workspace);
    let (bytes, text) = of_symbol(&subject, offset, workspace)
        .or_else(|| of_word(&subject.document.tree().items, offset, None, &registry))
        .or_else(|| of_unfinished_argument(&subject.document.text, offset, &registry))
        .or_else(|| of_positional(&subject, offset))?;
    Some(Hover { contents: HoverContents::Markup(markdown(&text)), range: Some(subject.document.range(&bytes)) })
}

/// A fence that the text cannot close.
fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}bloss\n{text}\n{fence}")
}

fn of_symbol(subject: &Subject, offset: usize, workspace: &Workspace) -> Option<(Span, String)> {
    let Symbol { at, kind, definitions } = Symbol::at(subject, offset)?;
    let definition = definitions.first()?;
    let document = workspace.document(&definition.path)?;
    let item = item_named_at(&document.tree().items, definition.start)?;
    let written = &document.text[item.span.clone()];
    let shown = match (kind, &item.kind) {
        (_, ItemKind::For { end, .. }) => fenced(&document.text[item.span.start..end.span.end]),
        (SymbolKind::Variable, ItemKind::Let { value: expression, .. }) => {
            let value = subject.analyses.iter().find_map(|(analysis, _)| {
                analysis.index().values.get(&analysis.file(&definition.path)?.span(&definition.range()))
            });
            let value = value.filter(|value| **value != document.text[expression.span.clone()]);
            fenced(&value.map_or(written.to_owned(), |value| format!("{written} // {value}")))
        }
        _ => {
            let lines = written.lines().take(MOST_LINES).chain((written.lines().count() > MOST_LINES).then_some("…"));
            fenced(&lines.collect::<Vec<_>>().join("\n"))
        }
    };
    Some((at.range(), format!("{shown}\n\n{}", document.comment_above(item.span.start)).trim_end().to_owned()))
}

/// The innermost item that holds a byte.
fn item_named_at(items: &[Item], offset: usize) -> Option<&Item> {
    let item = items.iter().rfind(|item| item.span.contains(&offset))?;
    item_named_at(item.kind.body(), offset).or(Some(item))
}

fn of_word(
    items: &[Item],
    offset: usize,
    config: Option<&Arc<Declaration>>,
    registry: &Registry,
) -> Option<(Span, String)> {
    let is_on = |span: &Span| (span.start..=span.end).contains(&offset);
    let titled =
        |declaration: &Declaration| format!("**{}**\n\n{}", declaration.name, describe_declaration(declaration));
    items.iter().filter(|item| is_on(&item.span)).find_map(|item| match &item.kind {
        ItemKind::Config { name, body } => {
            let config = registry.get(name.text.split_whitespace().next()?)?;
            if is_on(&name.span) {
                Some((name.span.clone(), titled(config)))
            } else {
                of_word(body, offset, Some(config), registry)
            }
        }
        ItemKind::Statement(statement) => {
            let (declaration, key) = declaration_of(&statement.name.text, config, registry)?;
            if is_on(&statement.name.span) {
                let text = key.map_or_else(|| titled(declaration), |key| describe_field(&declaration.fields[key]));
                return Some((statement.name.span.clone(), text));
            }
            statement.arguments.iter().find_map(|argument| {
                match argument.name.as_ref().filter(|name| is_on(&name.span)) {
                    Some(name) => Some((
                        name.span.clone(),
                        describe_field(&declaration.fields[declaration.field_index(&name.text)?]),
                    )),
                    None => of_function(&argument.value, offset),
                }
            })
        }
        ItemKind::Let { value, .. } => of_function(value, offset),
        other => of_word(other.body(), offset, config, registry),
    })
}

fn of_function(value: &Value, offset: usize) -> Option<(Span, String)> {
    match &value.kind {
        ValueKind::Call { function, .. } if (function.span.start..=function.span.end).contains(&offset) => {
            let known = FUNCTIONS.iter().find(|known| known.name == function.text)?;
            Some((function.span.clone(), format!("{}\n\n{}", fenced(&known.signature()), known.doc)))
        }
        _ => value.parts().into_iter().find_map(|part| of_function(part, offset)),
    }
}

/// The tree has no name for an argument that has no value yet.
fn of_unfinished_argument(text: &str, offset: usize, registry: &Registry) -> Option<(Span, String)> {
    let start = text[..offset].trim_end_matches(is_name_letter).len();
    let after = text[offset..].trim_start_matches(is_name_letter);
    let (name, cursor) = (start..text.len() - after.len(), Cursor::after(&text[..start]));
    let Within::Statement(statement) = &cursor.within else { return None };
    let (declaration, _) = declaration_of(statement.key, cursor.config(registry), registry)?;
    let field = declaration.field_index(&text[name.clone()]).filter(|_| after.trim_start().starts_with('='))?;
    Some((name, describe_field(&declaration.fields[field])))
}

fn of_positional(subject: &Subject, offset: usize) -> Option<(Span, String)> {
    subject.analyses.iter().find_map(|(analysis, file)| {
        let (span, (declaration, field)) =
            in_file(&analysis.index().positional, *file).find(|(span, _)| touches(*span, *file, offset))?;
        Some((span.range(), describe_field(&declaration.fields[*field])))
    })
}

pub fn inlay_hints(workspace: &mut Workspace, asked: InlayHintParams) -> Option<Vec<InlayHint>> {
    let Subject { document, analyses } = workspace.subject(&asked.text_document.uri)?;
    let (wanted, mut hints) = (document.bytes(asked.range), BTreeMap::new());
    for (analysis, file) in &analyses {
        let all = in_file(&analysis.index().positional, *file);
        for (span, (declaration, field)) in all.filter(|(span, _)| (wanted.start..=wanted.end).contains(&span.start)) {
            let field = &declaration.fields[*field];
            hints.entry(span.start).or_insert_with(|| InlayHint {
                position: document.position(span.start),
                label: format!("{} =", field.name).into(),
                kind: Some(InlayHintKind::PARAMETER),
                tooltip: Some(InlayHintTooltip::MarkupContent(markdown(&describe_field(field)))),
                padding_right: Some(true),
                padding_left: None,
                text_edits: None,
                data: None,
            });
        }
    }
    Some(hints.into_values().collect())
}
