//! The names that a project offers: variables, prefabs, entities, files, and what is in its models.

use super::completion::Offer;
use super::cursor::{Cursor, Statement};
use super::workspace::{Subject, Workspace};
use bloss_bake::{canonical, is_visible, project_root};
use bloss_bundle::components::Tags;
use bloss_bundle::schema::{Field, FieldType, Names};
use bloss_grammar::tree::{Item, ItemKind};
use bloss_scene::index::{EntityFacts, SymbolKind};
use bloss_scene::{has_extension, is_scene_text, normal_text};
use lsp_types::CompletionItemKind as Kind;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Of a scene with more entities, those that hold what has been typed are offered.
const MOST_ENTITIES: usize = 2000;

pub struct Choices<'a> {
    pub workspace: &'a mut Workspace,
    pub subject: &'a Subject,
    pub cursor: &'a Cursor<'a>,
    pub offset: usize,
}

/// Adds the variables that a byte can see, with the bytes at which they are defined.
fn variables_in_sight(items: &[Item], offset: usize, found: &mut BTreeMap<String, usize>) {
    for item in items.iter().filter(|item| item.span.start < offset) {
        match &item.kind {
            ItemKind::Let { name, value } if value.span.end < offset => {
                _ = found.insert(name.text.clone(), name.span.start)
            }
            ItemKind::For { name, end, body, .. } if (end.span.end + 1..=item.span.end).contains(&offset) => {
                found.insert(name.text.clone(), name.span.start);
                variables_in_sight(body, offset, found);
            }
            other if offset <= item.span.end => variables_in_sight(other.body(), offset, found),
            _ => {}
        }
    }
}

impl Choices<'_> {
    /// Those of this file that are in sight, and those at the top level of the files that it is compiled with.
    pub fn variables(&self, typed: &str) -> Vec<Offer> {
        let mut offers = BTreeMap::new();
        let sources = self.subject.analyses.iter().flat_map(|(analysis, _)| analysis.compilation.sources.files());
        let others: BTreeSet<PathBuf> = sources.map(|(_, source)| canonical(&source.path)).collect();
        let others = others.iter().filter(|path| **path != self.subject.document.path && is_scene_text(path));
        let others = others.filter_map(|path| self.workspace.document(path)).map(|other| (other, usize::MAX));
        for (document, offset) in others.chain([(self.subject.document.clone(), self.offset)]) {
            let mut found = BTreeMap::new();
            variables_in_sight(&document.tree().items, offset, &mut found);
            for (name, start) in found {
                let value = self.subject.analyses.iter().find_map(|(analysis, _)| {
                    analysis.index().values.get(&analysis.file(&document.path)?.span(&(start..start + name.len() + 1)))
                });
                let offer = Offer::new(&format!("${name}"), Kind::VARIABLE, typed);
                offers
                    .insert(name, Offer { detail: value.cloned(), doc: Some(document.comment_above(start)), ..offer });
            }
        }
        offers.into_values().collect()
    }

    pub fn prefabs(&self) -> Vec<Offer> {
        let mut offers = BTreeMap::new();
        for (analysis, _) in &self.subject.analyses {
            for (&span, _) in analysis.index().definitions.iter().filter(|(_, kind)| **kind == SymbolKind::Prefab) {
                let document = analysis.place(span).and_then(|place| self.workspace.document(&place.path));
                let doc = document.map(|document| document.comment_above(span.start));
                offers.insert(
                    analysis.text(span),
                    Offer { doc, ..Offer::new(analysis.text(span), Kind::CLASS, self.cursor.typed) },
                );
            }
        }
        offers.into_values().collect()
    }

    /// Where a path may start from.
    fn folders(&self) -> [PathBuf; 2] {
        let path = &self.subject.document.path;
        [path.parent().unwrap_or(Path::new("")).to_owned(), canonical(&project_root(path, None))]
    }

    pub fn paths(&self, extensions: &[&str]) -> Vec<Offer> {
        let typed = self.cursor.typed;
        let (folder, name) = typed.split_at(typed.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let listings = self.folders().map(|base| std::fs::read_dir(base.join(folder.replace('\\', "/"))));
        let mut offers = BTreeMap::new();
        for path in listings.into_iter().flatten().flatten().flatten().filter(is_visible).map(|entry| entry.path()) {
            let label = normal_text(&path.file_name().unwrap_or_default().to_string_lossy());
            let fits = has_extension(&path, extensions);
            let (label, kind) = if path.is_dir() { (label + "/", Kind::FOLDER) } else { (label, Kind::FILE) };
            if kind == Kind::FOLDER || fits && path != self.subject.document.path {
                let whole = self.value(&format!("{folder}{label}"), kind);
                let offer = if whole.text == whole.label {
                    Offer::new(&label, kind, name)
                } else {
                    Offer { label: label.clone(), ..whole }
                };
                offers.insert((kind == Kind::FOLDER, label), offer);
            }
        }
        offers.into_values().collect()
    }

    /// In quotes, if it needs them and has none.
    fn value(&self, text: &str, kind: Kind) -> Offer {
        let is_bare = !text.contains(|letter: char| letter.is_whitespace() || ",;(){}\"=:#$~[<'".contains(letter));
        let offer = Offer::new(text, kind, self.cursor.typed);
        match (is_bare || self.cursor.is_quoted, text.contains(['"', '$'])) {
            (true, _) => offer,
            (false, true) => Offer { text: format!("~{text}~"), ..offer },
            (false, false) => Offer { text: format!("\"{text}\""), ..offer },
        }
    }

    fn values(&self, names: impl IntoIterator<Item = String>, kind: Kind) -> Vec<Offer> {
        let names: BTreeSet<String> = names.into_iter().filter(|name| !name.is_empty()).collect();
        names.iter().map(|name| self.value(name, kind)).collect()
    }

    /// Of the entity that the cursor is in.
    fn facts<T>(&self, read: impl FnOnce(&EntityFacts) -> T) -> Option<T> {
        let start = self.cursor.entity()?;
        self.subject.analyses.iter().find_map(|(analysis, file)| analysis.index().entity_at(*file, start)).map(read)
    }

    pub fn named_by(&mut self, field: &Field, statement: &Statement) -> Vec<Offer> {
        match (field.field_type.item(), field.names) {
            (FieldType::Path, []) => self.paths(Names::IMAGE_EXTENSIONS),
            (FieldType::Entity, _) => self.entities(false),
            (_, names) => names.iter().flat_map(|&names| self.names(names, statement)).collect(),
        }
    }

    fn entities(&self, with_tags: bool) -> Vec<Offer> {
        let stages = self.subject.analyses.iter().flat_map(|(analysis, _)| &analysis.compilation.stages);
        let entities = || stages.clone().flat_map(|stage| &stage.entities);
        let tags =
            entities().filter(|_| with_tags).filter_map(|entity| entity.get::<Tags>()).flat_map(|tags| tags.names);
        let typed = if entities().count() > MOST_ENTITIES { self.cursor.typed } else { "" };
        let names =
            entities().map(|entity| entity.name.clone()).filter(|name| name.contains(typed)).take(MOST_ENTITIES);
        self.values(names.chain(tags.map(|tag| format!("@{tag}"))), Kind::REFERENCE)
    }

    /// That of the entity which the statement's `to` names. It is read from the text, since the statement is unfinished.
    fn model_attached_to(&self) -> Option<PathBuf> {
        let (before, after) = self.subject.document.text.split_at(self.offset);
        let statement = [before.rsplit([':', ';']).next()?, after.split([';', '}', '\n']).next()?].join(",");
        let name =
            statement.split(',').find_map(|argument| argument.trim().strip_prefix("to")?.trim().strip_prefix('='))?;
        let name = name.trim().trim_matches(['"', '~']);
        let stages = self.subject.analyses.iter().flat_map(|(analysis, _)| &analysis.compilation.stages);
        let is_named =
            |whole: &str| whole.strip_suffix(name).is_some_and(|outer| outer.is_empty() || outer.ends_with('/'));
        let mut named = stages.flat_map(|stage| &stage.entities).filter(|entity| is_named(&entity.name));
        named.find_map(|entity| entity.model_file())
    }

    fn names(&mut self, names: Names, statement: &Statement) -> Vec<Offer> {
        let model = match names {
            Names::File(extensions) => return self.paths(extensions),
            Names::Subject => return self.entities(true),
            Names::State => {
                return self.values(self.facts(|facts| facts.states.clone()).unwrap_or_default(), Kind::ENUM_MEMBER);
            }
            Names::Inherited => {
                return self.inherited_components().into_iter().chain(self.inherited_children()).collect();
            }
            Names::Node => self.model_attached_to().or_else(|| self.facts(|facts| facts.parent_model.clone())?),
            Names::Clip | Names::Material | Names::Variant => {
                let lender = statement
                    .value_of("file")
                    .map(|file| self.folders().map(|folder| folder.join(file.replace('\\', "/"))));
                lender
                    .into_iter()
                    .flatten()
                    .find(|path| path.is_file())
                    .or(self.facts(|facts| facts.model.clone()).flatten())
            }
        };
        let Some(model) = model.map(|path| self.workspace.model_names(&path)) else { return Vec::new() };
        let clip = |(name, seconds): &(String, f32)| Offer {
            detail: Some(format!("clip, {seconds:.2} s")),
            ..self.value(name, Kind::VALUE)
        };
        match names {
            Names::Clip => model.clips.iter().map(clip).collect(),
            Names::Node => self.values(model.nodes.clone(), Kind::VALUE),
            Names::Material => self.values(model.materials.clone(), Kind::VALUE),
            _ => self.values(model.variants.clone(), Kind::VALUE),
        }
    }
}
