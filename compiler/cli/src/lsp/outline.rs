//! A document's blocks and variables, as a tree.

use super::document::Document;
use super::workspace::Workspace;
use bloss_grammar::tree::{Definition, Item, ItemKind};
use lsp_types::{DocumentSymbol, DocumentSymbolParams, SymbolKind};

pub fn symbols(workspace: &Workspace, asked: DocumentSymbolParams) -> Option<Vec<DocumentSymbol>> {
    let document = workspace.scene_text(&asked.text_document.uri)?;
    Some(of_items(&document.tree().items, &document))
}

fn of_items(items: &[Item], document: &Document) -> Vec<DocumentSymbol> {
    let bases = |Definition { bases, .. }: &Definition| {
        bases.iter().map(|base| base.text.as_str()).collect::<Vec<_>>().join(", ")
    };
    let first_line =
        |bytes| document.text.get(bytes).and_then(|text: &str| text.lines().next()).unwrap_or_default().to_owned();
    let symbol = |item: &Item| {
        let (name, text, kind, detail) = match &item.kind {
            ItemKind::Entity(entity) => {
                (&entity.name.span, entity.name.text.clone(), SymbolKind::OBJECT, bases(entity))
            }
            ItemKind::Prefab(prefab) => (&prefab.name.span, prefab.name.text.clone(), SymbolKind::CLASS, bases(prefab)),
            ItemKind::Config { name, .. } => (&name.span, name.text.clone(), SymbolKind::NAMESPACE, String::new()),
            ItemKind::Let { name, value } => {
                (&name.span, format!("${}", name.text), SymbolKind::VARIABLE, first_line(value.span.clone()))
            }
            ItemKind::For { name, start, end, .. } => (
                &name.span,
                format!("for ${}", name.text),
                SymbolKind::ARRAY,
                first_line(start.span.start..end.span.end),
            ),
            ItemKind::Include(path) => (&path.span, first_line(path.span.clone()), SymbolKind::FILE, String::new()),
            ItemKind::Statement(_) => return None,
        };
        let children = of_items(item.kind.body(), document);
        #[expect(deprecated, reason = "the type has no default, so its old field must be given")]
        Some(DocumentSymbol {
            name: if text.trim().is_empty() { "(no name)".to_owned() } else { text },
            detail: (!detail.is_empty()).then_some(detail),
            kind,
            range: document.range(&item.span),
            selection_range: document.range(name),
            children: (!children.is_empty()).then_some(children),
            tags: None,
            deprecated: None,
        })
    };
    items.iter().filter_map(symbol).collect()
}
