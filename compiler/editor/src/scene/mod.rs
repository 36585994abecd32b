//! One checked stage, and the ways from its entities and values to the text that they come from.

mod order;
mod written;

pub use order::{POSITION, running_order};
pub use written::{Written, is_literal};

use bloss_bake::{Compilation, canonical};
use bloss_bundle::schema::{Declaration, Registry, Value};
use bloss_grammar::tree::{self, Item, ItemKind};
use bloss_scene::{Cause, Diagnostic, Entity, FileId, Record, Sources, Span, Stage, is_scene_text};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// It stays the same while other entities come and go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntityKey {
    pub name: String,
    /// Among its namesakes.
    pub occurrence: usize,
}

/// What can be selected.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Entity(EntityKey),
    Config(String),
    /// By its serial. It exists only during play.
    Spawned(u64),
}

/// A component, a config, or a statement of a config.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub owner: Owner,
    pub kind: String,
    /// Among those of its kind.
    pub index: usize,
}

impl Part {
    pub fn first(owner: &Owner, kind: &str) -> Self {
        Self { owner: owner.clone(), kind: kind.to_owned(), index: 0 }
    }

    pub fn is_config(&self) -> bool {
        matches!(&self.owner, Owner::Config(name) if *name == self.kind)
    }
}

struct SceneFile {
    path: PathBuf,
    tree: OnceLock<tree::File>,
}

pub struct Scene {
    pub compilation: Arc<Compilation>,
    pub registry: Registry,
    stage: Option<usize>,
    /// The files that hold scene text.
    files: HashMap<FileId, SceneFile>,
    by_name: HashMap<String, Vec<usize>>,
    /// The entities that each header makes.
    by_place: OnceLock<HashMap<Span, Vec<usize>>>,
    children: Vec<Vec<usize>>,
    roots: Vec<usize>,
}

/// Of a field, or of a parameter of a shader or a script.
pub fn value_of<'r>(record: &'r Record, field: &str) -> Option<&'r Value> {
    let extra = || record.extras.iter().find(|extra| extra.name == field).map(|extra| &extra.value);
    record.declaration.field_index(field).map(|index| &record.values[index]).or_else(extra)
}

/// Each record after its index among those of its kind.
pub fn numbered(records: &[Record]) -> impl Iterator<Item = (usize, &Record)> {
    let mut counts = HashMap::<&str, usize>::new();
    records
        .iter()
        .map(move |record| (*counts.entry(record.name()).and_modify(|count| *count += 1).or_insert(0), record))
}

impl Scene {
    /// The stage of this name, or else the first.
    pub fn new(compilation: Arc<Compilation>, stage: &str) -> Self {
        let mut registry = Registry::built_in();
        compilation.components.iter().for_each(|custom| _ = registry.add_custom(custom));
        let texts = compilation.sources.files().filter(|(_, file)| file.text.is_some() && is_scene_text(&file.path));
        let files = texts.map(|(id, file)| (id, SceneFile { path: real_path(&file.path), tree: OnceLock::new() }));
        let (files, stages) = (files.collect(), &compilation.stages);
        let stage = stages.iter().position(|each| each.name == stage).or((!stages.is_empty()).then_some(0));
        let entities = stage.map_or(&[][..], |stage| stages[stage].placed());
        let (mut by_name, mut children, mut roots) = (HashMap::new(), vec![Vec::new(); entities.len()], Vec::new());
        for (id, entity) in entities.iter().enumerate() {
            by_name.entry(entity.name.clone()).or_insert_with(Vec::new).push(id);
            entity.outer.map_or(&mut roots, |outer| &mut children[outer as usize]).push(id);
        }
        Self { compilation, registry, stage, files, by_name, by_place: OnceLock::new(), children, roots }
    }

    pub fn stage(&self) -> Option<&Stage> {
        Some(&self.compilation.stages[self.stage?])
    }

    pub fn name(&self) -> &str {
        self.stage().map_or("", |stage| &stage.name)
    }

    pub fn entities(&self) -> &[Entity] {
        self.stage().map_or(&[], Stage::placed)
    }

    pub fn configs(&self) -> &[Record] {
        self.stage().map_or(&[], |stage| &stage.configs)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.compilation.diagnostics.iter().filter(|each| each.is_error())
    }

    /// Without a parent, those at the top level.
    pub fn children(&self, parent: Option<usize>) -> &[usize] {
        parent.map_or(&self.roots, |parent| &self.children[parent])
    }

    pub fn parent(&self, id: usize) -> Option<usize> {
        self.entities()[id].outer.map(|outer| outer as usize)
    }

    /// An entity, and then each that it is nested in.
    pub fn outwards(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&each| self.parent(each))
    }

    /// An entity and all that is nested in it.
    pub fn family(&self, id: usize) -> std::ops::Range<usize> {
        id..std::iter::successors(Some(id), |&each| self.children[each].last().copied()).last().unwrap_or(id) + 1
    }

    pub fn own_name(&self, id: usize) -> &str {
        self.stage().map_or("", |stage| stage.own_name(id as u32))
    }

    pub fn owner(&self, id: usize) -> Owner {
        let name = self.entities()[id].name.clone();
        Owner::Entity(EntityKey { occurrence: self.by_name[&name].partition_point(|&other| other < id), name })
    }

    pub fn find(&self, owner: &Owner) -> Option<usize> {
        let Owner::Entity(key) = owner else { return None };
        self.by_name.get(&key.name)?.get(key.occurrence).copied()
    }

    /// Those that are not nested in another of them.
    pub fn outermost(&self, owners: &[Owner]) -> Vec<usize> {
        let ids: Vec<usize> = owners.iter().filter_map(|owner| self.find(owner)).collect();
        let all: std::collections::HashSet<usize> = ids.iter().copied().collect();
        ids.into_iter().filter(|&id| !self.outwards(id).skip(1).any(|outer| all.contains(&outer))).collect()
    }

    pub fn config(&self, name: &str) -> Option<&Record> {
        self.configs().iter().find(|config| config.name() == name)
    }

    /// An entity's components, or a config's statements.
    pub fn records(&self, owner: &Owner) -> &[Record] {
        match owner {
            Owner::Config(name) => self.config(name).map_or(&[], |config| &config.statements),
            _ => self.find(owner).map_or(&[], |id| &self.entities()[id].components),
        }
    }

    pub fn record(&self, part: &Part) -> Option<&Record> {
        match part.is_config() {
            true => self.config(&part.kind),
            false => self.records(&part.owner).iter().filter(|record| record.name() == part.kind).nth(part.index),
        }
    }

    pub fn declaration(&self, owner: &Owner, kind: &str) -> Option<&Arc<Declaration>> {
        match owner {
            Owner::Config(name) if name != kind => {
                self.registry.get(name)?.statements.iter().find(|each| each.name == kind)
            }
            _ => self.registry.get(kind),
        }
    }

    /// `None` for text that is part of bloss.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        Some(&self.files.get(&file)?.path)
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &Path)> {
        self.compilation.sources.files().filter_map(|(id, _)| Some((id, self.path(id)?)))
    }

    pub fn text(&self, file: FileId) -> &str {
        self.compilation.sources.get(file).text.as_deref().unwrap_or_default()
    }

    pub fn items(&self, file: FileId) -> &[Item] {
        self.files.get(&file).map_or(&[], |each| &each.tree.get_or_init(|| bloss_grammar::parse(self.text(file))).items)
    }

    /// The innermost item around the start of a span.
    pub fn item_at(&self, span: Span) -> Option<&Item> {
        fn among(items: &[Item], offset: usize) -> Option<&Item> {
            let item = items[..items.partition_point(|item| item.span.start <= offset)].last()?;
            item.span.contains(&offset).then(|| among(item.kind.body(), offset).unwrap_or(item))
        }
        among(self.items(span.file), span.start)
    }

    /// The last block that speaks of an entity.
    pub fn block(&self, id: usize) -> Option<&Item> {
        self.item_at(self.entities()[id].span).filter(|item| matches!(item.kind, ItemKind::Entity(_)))
    }

    /// The last block of a config that the stage reads.
    pub fn config_block(&self, owner: &Owner) -> Option<(FileId, &Item)> {
        let Owner::Config(wanted) = owner else { return None };
        let config = self.config(wanted)?;
        let spans = config.origins.iter().flatten().copied().chain(config.statements.iter().map(|each| each.span));
        let mut files = [self.stage()?.span.file].into_iter().chain(spans.map(|span| span.file));
        let is_it = |item: &&Item| matches!(&item.kind, ItemKind::Config { name, .. } if name.text == *wanted);
        files.find_map(|file| Some((file, self.items(file).iter().rfind(is_it)?)))
    }

    /// The prefabs that its block names.
    pub fn bases(&self, id: usize) -> &[tree::Name] {
        if let Some(Item { kind: ItemKind::Entity(header), .. }) = self.block(id) { &header.bases } else { &[] }
    }

    /// The prefab whose text this is.
    pub fn prefab_of(&self, span: Span) -> Option<&str> {
        let sources = &self.compilation.sources;
        sources.trail(span).find(|(_, cause)| matches!(cause, Cause::Prefab(_))).map(|(site, _)| sources.text(site))
    }

    /// Each loop that repeats this text, from the outermost, as in `$i = 3`.
    pub fn rounds_of(&self, span: Span) -> Vec<String> {
        let sources = &self.compilation.sources;
        let rounds = sources.trail(span).filter_map(|(site, cause)| match cause {
            Cause::Round(value) => Some(format!("{} = {value}", sources.text(site))),
            _ => None,
        });
        rounds.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// The block that an edit of this entity goes into, and the rest of its name from there.
    pub fn home(&self, id: usize) -> (Span, &str) {
        let entities = self.entities();
        let own = self.outwards(id).find(|&each| self.prefab_of(entities[each].span).is_none()).unwrap_or(id);
        (entities[own].span.place(), &entities[id].name[entities[own].name.len()..])
    }

    /// The entities that an edit of this one would change: itself, and those that its loop or include makes too.
    pub fn twins(&self, id: usize) -> Vec<usize> {
        let by_place = self.by_place.get_or_init(|| {
            let mut by_place = HashMap::<Span, Vec<usize>>::new();
            for (id, entity) in self.entities().iter().enumerate() {
                by_place.entry(entity.span.place()).or_default().push(id);
            }
            by_place
        });
        let home = self.home(id);
        by_place[&home.0].iter().filter_map(|&root| self.family(root).find(|&each| self.home(each) == home)).collect()
    }

    /// Whether a prefab gives its parent this child, overridden or not.
    pub fn is_inherited(&self, id: usize) -> bool {
        let span = self.entities()[id].span;
        self.prefab_of(span).is_some() || self.compilation.index.is_use(span)
    }

    /// The innermost entity whose block has this byte.
    pub fn entity_at(&self, path: &Path, offset: usize) -> Option<usize> {
        let (file, _) = self.files().find(|(_, each)| *each == path)?;
        let holds = |&id: &usize| {
            let span = self.entities()[id].span;
            span.file == file
                && self.prefab_of(span).is_none()
                && self.block(id).is_some_and(|block| block.span.contains(&offset))
        };
        (0..self.entities().len()).filter(holds).min_by_key(|&id| std::cmp::Reverse(self.entities()[id].span.start))
    }

    /// Whether it has anything from a prefab.
    pub fn is_instance(&self, id: usize) -> bool {
        self.is_inherited(id) || !self.bases(id).is_empty()
    }

    pub fn describe_place(&self, span: Span) -> String {
        describe_place(&self.compilation.sources, span)
    }
}

/// As in `level.bloss:12`.
pub fn describe_place(sources: &Sources, span: Span) -> String {
    let source = sources.get(span.file);
    let (name, line) = (crate::document::file_name(&source.path), source.position(span.start));
    line.map_or(name.clone(), |(line, _)| format!("{name}:{line}"))
}

/// Canonical, even for a file that is not there yet.
pub fn real_path(path: &Path) -> PathBuf {
    match (path.exists(), path.parent(), path.file_name()) {
        (false, Some(folder), Some(name)) => canonical(folder).join(name),
        _ => canonical(path),
    }
}
