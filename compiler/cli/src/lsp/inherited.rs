//! What the entity around the cursor inherits, and so can override or leave out.

use super::choices::Choices;
use super::completion::Offer;
use bloss_grammar::tree::{Definition, Item, ItemKind};
use bloss_scene::index::SymbolKind;
use lsp_types::CompletionItemKind as Kind;
use std::collections::{BTreeMap, BTreeSet};

/// The entity or prefab whose name starts at a byte.
fn definition_at(items: &[Item], start: usize) -> Option<&Definition> {
    items.iter().filter(|item| item.span.contains(&start)).find_map(|item| match &item.kind {
        ItemKind::Entity(found) | ItemKind::Prefab(found) if found.name.span.start == start => Some(found),
        other => definition_at(other.body(), start),
    })
}

impl Choices<'_> {
    /// An offer for each item of the entity's prefabs that `label` names.
    fn inherited(&self, kind: Kind, label: impl Fn(&ItemKind) -> Option<String>) -> Vec<Offer> {
        let mut pending: Vec<_> =
            self.cursor.entity().map(|start| (self.subject.document.clone(), start)).into_iter().collect();
        let (mut offers, mut seen) = (BTreeMap::new(), BTreeSet::new());
        while let Some((document, start)) = pending.pop() {
            let Some(definition) = definition_at(&document.tree().items, start) else { continue };
            for item in definition.body.iter().filter(|_| !seen.is_empty()) {
                let Some(label) = label(&item.kind) else { continue };
                let detail = document.text[item.span.clone()].lines().next().map(str::to_owned);
                let doc = Some(document.comment_above(item.span.start));
                offers.entry(label.clone()).or_insert(Offer {
                    detail,
                    doc,
                    ..Offer::new(&label, kind, self.cursor.typed)
                });
            }
            for (analysis, _) in &self.subject.analyses {
                let prefabs = analysis.index().definitions.iter().filter(|(_, kind)| **kind == SymbolKind::Prefab);
                let bases =
                    prefabs.filter(|(span, _)| definition.bases.iter().any(|base| base.text == analysis.text(**span)));
                let places =
                    bases.filter_map(|(span, _)| analysis.place(*span)).filter(|place| seen.insert(place.clone()));
                pending.extend(places.filter_map(|place| Some((self.workspace.document(&place.path)?, place.start))));
            }
        }
        offers.into_values().collect()
    }

    pub fn parameters(&self) -> Vec<Offer> {
        self.inherited(Kind::VARIABLE, |item| match item {
            ItemKind::Let { name, .. } => Some(format!("${}", name.text)),
            _ => None,
        })
    }

    pub fn inherited_children(&self) -> Vec<Offer> {
        self.inherited(Kind::REFERENCE, |item| match item {
            ItemKind::Entity(child) => Some(child.name.text.clone()),
            _ => None,
        })
    }

    pub fn inherited_components(&self) -> Vec<Offer> {
        self.inherited(Kind::CLASS, |item| match item {
            ItemKind::Statement(statement) => Some(statement.name.text.clone()),
            _ => None,
        })
    }
}
