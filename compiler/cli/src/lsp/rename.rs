//! Renames a variable, a prefab or an entity. The result is compiled first, and refused if it means something else.

use super::analysis::{Analysis, Place};
use super::document::Document;
use super::symbols::{Family, Symbol};
use super::workspace::Workspace;
use crate::rewriting::meaning;
use bloss_bake::{Goal, canonical};
use bloss_grammar::tree::{Item, ItemKind, Span};
use bloss_scene::index::{Edit, SymbolKind, apply};
use bloss_scene::is_name_letter;
use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

/// Without a variable's `$` and braces, or a name's quotes.
fn bare(document: &Document, place: &Place, kind: SymbolKind) -> Span {
    let written = document.text.get(place.range()).unwrap_or_default();
    let marks: &[char] = if kind == SymbolKind::Variable { &['$', '{', '}'] } else { &['"', '~'] };
    let start = place.start + written.len() - written.trim_start_matches(marks).len();
    start..start + written.trim_matches(marks).len()
}

pub fn prepare(workspace: &mut Workspace, asked: TextDocumentPositionParams) -> Option<PrepareRenameResponse> {
    let (subject, offset) = workspace.subject_at(&asked)?;
    let symbol = Symbol::at(&subject, offset)?;
    Some(PrepareRenameResponse::Range(subject.document.range(&bare(&subject.document, &symbol.at, symbol.kind))))
}

pub fn rename(workspace: &mut Workspace, asked: RenameParams) -> Result<WorkspaceEdit, String> {
    let nothing = "only a variable, a prefab or an entity can be renamed";
    let (subject, offset) = workspace.subject_at(&asked.text_document_position).ok_or(nothing)?;
    let symbol = Symbol::at(&subject, offset).ok_or(nothing)?;
    let (kind, old) = (symbol.kind, &subject.document.text[bare(&subject.document, &symbol.at, symbol.kind)]);
    let new = asked.new_name.trim().trim_start_matches(|letter| letter == '$' && kind == SymbolKind::Variable);
    let is_allowed = |letter: char| is_name_letter(letter) || kind == SymbolKind::Entity && "-.".contains(letter);
    if new.is_empty()
        || !new.chars().all(is_allowed)
        || !new.starts_with(|first: char| first.is_alphabetic() || first == '_')
    {
        return Err(format!("`{new}` is no name; start with a letter, and use letters, digits and `_`"));
    }

    let family = symbol.family(workspace);
    let mut edits: BTreeMap<PathBuf, Vec<Edit>> = BTreeMap::new();
    for place in
        family.places.iter().cloned().chain(unread_places(&family, kind, old, workspace)).collect::<BTreeSet<_>>()
    {
        let document = workspace.document(&place.path).ok_or(nothing)?;
        let bytes = bare(&document, &place, kind);
        if document.text.get(bytes.clone()) != Some(old) || old.contains('$') {
            let (file, line) =
                (place.path.file_name().unwrap_or_default().display(), document.position(place.start).line + 1);
            return Err(format!("{file}:{line} makes this name from variables, so it must be changed by hand"));
        }
        edits.entry(place.path).or_default().push((bytes, new.to_owned()));
    }

    let (mut unsaved, mut changes) = (workspace.unsaved(), Vec::new());
    for (path, edits) in edits {
        let document = workspace.document(&path).ok_or(nothing)?;
        unsaved.insert(path, apply(&document.text, edits.iter()).into());
        changes
            .push((document.uri.clone(), edits.into_iter().map(|(bytes, text)| document.edit(&bytes, text)).collect()));
    }
    for before in family.analyses.values() {
        let after = Analysis::new(&before.root, Goal::Paths, unsaved.clone());
        let (old_meaning, new_meaning) = (meaning(&before.compilation), meaning(&after.compilation));
        let is_same = match kind {
            SymbolKind::Entity => new_meaning.errors <= old_meaning.errors && relations(before) == relations(&after),
            _ => new_meaning == old_meaning,
        };
        if !is_same {
            return Err(format!("`{new}` would clash with another name, and so change the scene; choose another"));
        }
    }
    Ok(WorkspaceEdit::new(changes.into_iter().collect()))
}

/// An entity's parent, and the entities that its components refer to.
type Relations = (Option<u32>, Vec<(usize, u32)>);

fn relations(analysis: &Analysis) -> Vec<Relations> {
    let entities = analysis.compilation.stages.iter().flat_map(|stage| &stage.entities);
    entities
        .map(|entity| (entity.outer, entity.components.iter().flat_map(|record| record.referents.clone()).collect()))
        .collect()
}

/// Uses that the checker never read, because they are in a loop with no rounds or in a statement with an error.
fn unread_places(family: &Family, kind: SymbolKind, name: &str, workspace: &Workspace) -> Vec<Place> {
    let (mut known, mut paths) = (HashSet::new(), BTreeSet::new());
    for analysis in family.analyses.values() {
        let spans =
            analysis.index().uses.iter().map(|(span, ..)| *span).chain(analysis.index().definitions.keys().copied());
        let spans = spans.filter(|span| analysis.text(*span).trim_start_matches('$') == name);
        known.extend(spans.filter_map(|span| analysis.place(span)).map(|place| (place.path, place.start)));
        paths.extend(analysis.compilation.sources.files().map(|(_, source)| canonical(&source.path)));
    }
    // The bytes of each file that can see a definition.
    let mut sight: Vec<(PathBuf, Span)> = Vec::new();
    for definition in family.places.iter().filter(|place| family.is_definition(place)) {
        let Some(document) = workspace.document(&definition.path) else { continue };
        let from = if kind == SymbolKind::Variable { definition.end } else { 0 };
        match block_around(&document.tree().items, definition.start) {
            Some(block) => sight.push((definition.path.clone(), from.max(block.start)..block.end)),
            None => sight.extend(
                paths.iter().map(|path| (path.clone(), if *path == definition.path { from } else { 0 }..usize::MAX)),
            ),
        }
    }
    let mut places = Vec::new();
    for (path, bytes) in sight {
        let Some(document) = workspace.document(&path) else { continue };
        let mentions = mentions(&document, kind, name).into_iter().filter(|span| bytes.contains(&span.start));
        let unread = mentions.filter(|span| !known.contains(&(path.clone(), span.start)));
        places.extend(unread.map(|span| Place { path: path.clone(), start: span.start, end: span.end }));
    }
    places
}

/// The block that the name defined at a byte belongs to, unless that is the top level.
fn block_around(items: &[Item], offset: usize) -> Option<Span> {
    let item = items.iter().rfind(|item| item.span.contains(&offset))?;
    let is_in_body = item.kind.body().iter().any(|inner| inner.span.contains(&offset));
    let is_block = is_in_body || matches!(item.kind, ItemKind::For { .. });
    block_around(item.kind.body(), offset).or(is_block.then(|| item.span.clone()))
}

fn mentions(document: &Document, kind: SymbolKind, name: &str) -> Vec<Span> {
    fn bases(items: &[Item], name: &str, found: &mut Vec<Span>) {
        for item in items {
            if let ItemKind::Entity(definition) | ItemKind::Prefab(definition) = &item.kind {
                found.extend(definition.bases.iter().filter(|base| base.text == name).map(|base| base.span.clone()));
            }
            bases(item.kind.body(), name, found);
        }
    }
    let (text, tree, mut found) = (&document.text, document.tree(), Vec::new());
    match kind {
        SymbolKind::Prefab => bases(&tree.items, name, &mut found),
        SymbolKind::Variable => {
            let is_code = |span: &Span| {
                let line = &text[text[..span.start].rfind('\n').map_or(0, |end| end + 1)..span.start];
                let next = tree.comments.partition_point(|comment| comment.span.end <= span.start);
                let is_comment = tree.comments.get(next).is_some_and(|comment| comment.span.start <= span.start);
                !is_comment
                    && line.matches('~').count().is_multiple_of(2)
                    && !text[span.end..].starts_with(is_name_letter)
            };
            found.extend(
                text.match_indices(&format!("${name}")).map(|(at, written)| at..at + written.len()).filter(is_code),
            );
        }
        SymbolKind::Entity => {}
    }
    found
}
