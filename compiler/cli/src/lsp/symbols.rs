//! Definitions and uses of variables, prefabs and entities.

use super::analysis::{Analysis, Place, in_file, touches};
use super::workspace::{Subject, Workspace};
use bloss_bake::canonical;
use bloss_scene::index::SymbolKind;
use lsp_types::{GotoDefinitionParams, Location, ReferenceParams};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

/// The name under the cursor.
pub struct Symbol {
    pub at: Place,
    pub kind: SymbolKind,
    /// What it leads to, which may be itself.
    pub definitions: Vec<Place>,
}

impl Symbol {
    /// A variable in an entity's name is shorter than the name, and so wins.
    pub fn at(subject: &Subject, offset: usize) -> Option<Self> {
        let mut found: BTreeMap<(usize, Place, SymbolKind), BTreeSet<Place>> = BTreeMap::new();
        for (analysis, file) in &subject.analyses {
            let uses = analysis.index().uses.iter().map(|&(span, definition, kind)| (span, Some(definition), kind));
            let definitions = in_file(&analysis.index().definitions, *file).map(|(span, &kind)| (span, None, kind));
            for (span, definition, kind) in uses.chain(definitions).filter(|(span, ..)| touches(*span, *file, offset)) {
                let targets = found.entry((span.end - span.start, analysis.place(span)?, kind)).or_default();
                targets.extend(definition.and_then(|definition| analysis.place(definition)));
            }
        }
        let ((_, at, kind), definitions) = found.pop_first()?;
        let definitions = if definitions.is_empty() { vec![at.clone()] } else { definitions.into_iter().collect() };
        Some(Self { at, kind, definitions })
    }

    /// Every place that names the same thing, in any scene that shares a file with it.
    pub fn family(&self, workspace: &mut Workspace) -> Family {
        let mut family = Family { places: BTreeSet::from([self.at.clone()]), analyses: BTreeMap::new() };
        let mut searched = BTreeSet::new();
        while let Some(path) =
            family.places.iter().map(|place| place.path.clone()).find(|path| !searched.contains(path))
        {
            family.analyses.extend(
                workspace.analyses_of(&path).into_iter().map(|(analysis, _)| (analysis.root.clone(), analysis)),
            );
            searched.insert(path);
            let mut links: BTreeMap<Place, Vec<Place>> = BTreeMap::new();
            for analysis in family.analyses.values() {
                let uses = analysis.index().uses.iter().filter(|(.., kind)| *kind == self.kind);
                for (a, b) in
                    uses.filter_map(|&(span, definition, _)| analysis.place(span).zip(analysis.place(definition)))
                {
                    links.entry(a.clone()).or_default().push(b.clone());
                    links.entry(b).or_default().push(a);
                }
            }
            let mut pending: Vec<Place> = family.places.iter().cloned().collect();
            while let Some(place) = pending.pop() {
                pending.extend(
                    links.remove(&place).into_iter().flatten().filter(|other| family.places.insert(other.clone())),
                );
            }
        }
        family
    }
}

pub struct Family {
    pub places: BTreeSet<Place>,
    /// Those that were searched, by their roots.
    pub analyses: BTreeMap<PathBuf, Rc<Analysis>>,
}

impl Family {
    pub fn is_definition(&self, place: &Place) -> bool {
        self.analyses.values().any(|analysis| {
            analysis
                .file(&place.path)
                .is_some_and(|file| analysis.index().definitions.contains_key(&file.span(&place.range())))
        })
    }
}

/// A path leads to its file.
pub fn definitions(workspace: &mut Workspace, asked: GotoDefinitionParams) -> Option<Vec<Location>> {
    let (subject, offset) = workspace.subject_at(&asked.text_document_position_params)?;
    let file = || {
        subject.analyses.iter().find_map(|(analysis, file)| {
            let (_, path) = in_file(&analysis.index().files, *file).find(|(span, _)| touches(*span, *file, offset))?;
            Some(vec![Place { path: canonical(path), start: 0, end: 0 }])
        })
    };
    let places = Symbol::at(&subject, offset).map(|symbol| symbol.definitions).or_else(file)?;
    Some(places.iter().filter_map(|place| workspace.location(place)).collect())
}

pub fn references(workspace: &mut Workspace, asked: ReferenceParams) -> Option<Vec<Location>> {
    let (subject, offset) = workspace.subject_at(&asked.text_document_position)?;
    let family = Symbol::at(&subject, offset)?.family(workspace);
    let wanted = family.places.iter().filter(|place| asked.context.include_declaration || !family.is_definition(place));
    Some(wanted.filter_map(|place| workspace.location(place)).collect())
}
