//! Lays an entity's own block over those of its prefabs, and does the same for its children.

use super::{Block, Body, Context, Scope};
use crate::check::Checker;
use crate::index::SymbolKind;
use crate::source::Cause;
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Help, Span, closest, is_name_letter};
use bloss_bundle::declare;
use bloss_bundle::schema::{Declared, Names};
use bloss_grammar::tree::{Name, Statement};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

declare! {
    /// Leaves out what the entity would [inherit](composing.md#prefabs).
    Component "without" as Without {
        /// Components and children of its prefabs.
        names: Vec<String> = Vec::new() => .required().naming(&[Names::Inherited]);
    }
    .positional("names");
}

pub(crate) struct Prefab<'a> {
    block: Block<'a>,
    is_used: bool,
    /// It is part of a cycle, which has been reported.
    is_broken: bool,
}

/// An entity whose statements are yet to be checked.
pub(crate) struct Draft {
    /// Without its parent's.
    pub name: String,
    pub span: Span,
    pub outer: Option<u32>,
    /// Among those of [`Drafts`].
    pub statements: Range<usize>,
    /// No error hides any of its statements.
    pub is_complete: bool,
}

#[derive(Default)]
pub(crate) struct Drafts<'a> {
    /// Each comes after the one that it is nested in.
    pub entities: Vec<Draft>,
    /// Each with the number of its layer. A higher layer overrides a lower.
    pub statements: Vec<(&'a Statement, Context, u32)>,
}

struct Layer<'a> {
    block: Block<'a>,
    prefab: Option<u32>,
    /// The layers whose variables override this one's. They come later.
    heirs: Vec<usize>,
}

/// An entity, with each block that speaks of it: a prefab's child, then the overrides of that.
struct Child<'a> {
    name: String,
    blocks: Vec<Block<'a>>,
}

impl<'a> Checker<'a> {
    fn name_span(block: &Block) -> Span {
        Span { expansion: block.context.expansion, ..block.context.file.span(&block.definition.name.span) }
    }

    pub(super) fn define_prefab(&mut self, block: Block<'a>) {
        let (name, span) = (&block.definition.name.text, Self::name_span(&block));
        self.index.iter_mut().for_each(|index| index.note_definition(SymbolKind::Prefab, span));
        if let Some(earlier) = self.scopes.add_prefab(block.context.scope, name, self.prefabs.len() as u32) {
            let twice = Diagnostic::new(Code::Conflict, span, format!("there are two prefabs named `{name}`"));
            let twice = twice.related(Self::name_span(&self.prefabs[earlier as usize].block), "the first is here");
            self.report(twice.help(format!("rename one; to build on it, write `prefab other : {name} {{ … }}`")));
        }
        self.prefabs.push(Prefab { block, is_used: false, is_broken: false });
    }

    pub(crate) fn draft_entities(&mut self, blocks: Vec<Block<'a>>) -> Drafts<'a> {
        let mut drafts = Drafts::default();
        for block in blocks {
            let name = self.entity_name(&block);
            self.draft(Child { name, blocks: vec![block] }, None, &mut drafts);
        }
        drafts
    }

    /// A prefab that is named in the list at `list`, as an entity of its own name.
    pub(crate) fn draft_spawnable(&mut self, name: &str, list: Span) -> Option<Drafts<'a>> {
        let text =
            self.sources.get(list.file).text.as_deref().unwrap_or_default().get(list.range()).unwrap_or_default();
        let is_whole = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(is_name_letter) && !text[at + name.len()..].starts_with(is_name_letter)
        };
        let site = text.match_indices(name).find(is_whole).map_or(list, |(at, _)| Span {
            start: list.start + at,
            end: list.start + at + name.len(),
            ..list
        });
        let Some(id) = self.find_prefab(name, site) else {
            self.is_partial = true;
            return None;
        };
        let (expansion, written) =
            (self.begin_expansion(site, Cause::Prefab(id)).ok()?, self.prefabs[id as usize].block);
        let (block, mut drafts) =
            (Block { context: Context { expansion, ..written.context }, ..written }, Drafts::default());
        self.draft(Child { name: name.to_owned(), blocks: vec![block] }, None, &mut drafts);
        Some(drafts)
    }

    /// Expands the prefabs that nothing uses, so that their mistakes are found too.
    pub(crate) fn draft_unused_prefabs(&mut self) -> Drafts<'a> {
        let used = self.prefabs.iter().filter(|prefab| prefab.is_used);
        let mut seen: HashSet<Span> = used.map(|prefab| Self::name_span(&prefab.block).place()).collect();
        let (mut drafts, mut next) = (Drafts::default(), 0);
        while let Some(&Prefab { block, is_used, .. }) = self.prefabs.get(next) {
            if seen.insert(Self::name_span(&block).place()) && !is_used {
                let name = block.definition.name.text.clone();
                self.draft(Child { name, blocks: vec![block] }, None, &mut drafts);
            }
            next += 1;
        }
        drafts
    }

    fn entity_name(&mut self, block: &Block) -> String {
        let (Name { text, span }, name_span) = (&block.definition.name, Self::name_span(block));
        self.context = block.context;
        self.index.iter_mut().for_each(|index| index.note_definition(SymbolKind::Entity, name_span));
        self.unless_hopeless(name_span, |checker| checker.fill_in(text, span.start, true)).unwrap_or_else(|_| {
            self.is_partial = true;
            text.clone()
        })
    }

    /// `outer` is the entity that it is nested in, and the length of that one's whole name.
    fn draft(&mut self, Child { name, blocks }: Child<'a>, outer: Option<(u32, usize)>, drafts: &mut Drafts<'a>) {
        let span = Self::name_span(&blocks[blocks.len() - 1]);
        let name_length = name.len() + outer.map_or(0, |(_, length)| length + 1);
        if self.spend(name_length, span).is_err() {
            return;
        }
        let (mut layers, mut is_complete) = (Vec::<Layer>::new(), true);
        for block in blocks {
            let overridden = layers.len().checked_sub(1);
            let layer = self.add_layers(block, None, &mut layers, &mut is_complete);
            overridden.into_iter().for_each(|overridden| layers[overridden].heirs.push(layer));
            if self.spent.is_exhausted {
                return;
            }
        }
        let (first, mut children) = (drafts.statements.len(), Vec::new());
        for (layer, body) in self.bodies(&layers).into_iter().enumerate() {
            is_complete &= self.trees.is_well_formed(layers[layer].block.context.file, layers[layer].block.extent);
            self.index.iter_mut().for_each(|index| index.note_instance(Self::name_span(&layers[layer].block), span));
            self.refuse_configs(&body);
            let (removals, kept): (Vec<_>, Vec<_>) =
                body.statements.into_iter().partition(|(statement, _)| statement.name.text == Without::NAME);
            for (statement, context) in removals {
                self.context = context;
                let mut inherited = drafts.statements.split_off(first);
                self.remove(statement, &mut inherited, &mut children, is_complete);
                drafts.statements.append(&mut inherited);
            }
            drafts.statements.extend(kept.into_iter().map(|(statement, context)| (statement, context, layer as u32)));
            self.add_children(body.entities, &mut children);
        }
        let (statements, id) = (first..drafts.statements.len(), drafts.entities.len() as u32);
        _ = self.require_few_statements(statements.len(), span);
        drafts.entities.push(Draft { name, span, outer: outer.map(|(id, _)| id), statements, is_complete });
        for child in children {
            self.deeper(span, |checker| checker.draft(child, Some((id, name_length)), drafts));
        }
    }

    /// Adds a block after its prefabs, each of those once, and returns its index.
    fn add_layers(
        &mut self,
        block: Block<'a>,
        prefab: Option<u32>,
        layers: &mut Vec<Layer<'a>>,
        is_complete: &mut bool,
    ) -> usize {
        let mut bases = Vec::new();
        for base in &block.definition.bases {
            self.context = block.context;
            let site = self.span(&base.span);
            let Some(id) = self.find_prefab(&base.text, site) else {
                (*is_complete, self.is_partial) = (false, true);
                continue;
            };
            if let Some(known) = layers.iter().position(|layer| layer.prefab == Some(id)) {
                bases.push(known);
            } else if let Ok(expansion) = self.begin_expansion(site, Cause::Prefab(id)) {
                let written = self.prefabs[id as usize].block;
                let used = Block { context: Context { expansion, ..written.context }, ..written };
                self.deeper(site, |checker| bases.push(checker.add_layers(used, Some(id), layers, is_complete)));
            }
        }
        let index = layers.len();
        bases.into_iter().for_each(|base| layers[base].heirs.push(index));
        layers.push(Layer { block, prefab, heirs: Vec::new() });
        _ = self.require_few_layers(layers.len(), Self::name_span(&block));
        index
    }

    fn find_prefab(&mut self, name: &str, site: Span) -> Option<u32> {
        let scope = self.context.scope;
        let Some(id) = self.scopes.prefab(scope, name) else {
            if !self.scopes.is_incomplete(scope) {
                _ = self.unless_hopeless(site, |checker| checker.fail::<()>(checker.unknown_prefab(name, site)));
            }
            return None;
        };
        let prefab = &mut self.prefabs[id as usize];
        let definition = Self::name_span(&prefab.block);
        prefab.is_used = true;
        self.index.iter_mut().for_each(|index| index.note_use(SymbolKind::Prefab, site, definition));
        if !prefab.is_broken && self.expansions.trail(site.expansion).any(|outer| outer.cause == Cause::Prefab(id)) {
            prefab.is_broken = true;
            let cycle = Diagnostic::new(Code::Cycle, site, format!("the prefab `{name}` uses itself, in a cycle"));
            let help = "a prefab cannot inherit from itself or hold itself; move the shared part into another";
            self.report(cycle.related(definition, "it is defined here").help(help));
        }
        Some(id).filter(|_| !self.prefabs[id as usize].is_broken)
    }

    fn unknown_prefab(&self, name: &str, site: Span) -> Diagnostic {
        let names = self.prefabs.iter().map(|prefab| prefab.block.definition.name.text.as_str());
        let help = match closest(name, names) {
            Some(meant) if meant == name => "it is defined inside another block; move it out of that".into(),
            Some(meant) => Help::did_you_mean(name, meant),
            None => format!("define it with `prefab {name} {{ … }}`, or `include` the file that does").into(),
        };
        Diagnostic::new(Code::UnknownName, site, format!("unknown prefab `{name}`")).help(help)
    }

    /// Expands the layers from the top down, since each needs the variables of its heirs.
    fn bodies(&mut self, layers: &[Layer<'a>]) -> Vec<Body<'a>> {
        // For each layer, its own scope if it has one, and then those of its heirs.
        let mut scopes: Vec<Vec<Scope>> = vec![Vec::new(); layers.len()];
        let (mut bodies, mut own_scopes) = (Vec::new(), Vec::new());
        for (index, Layer { block, heirs, .. }) in layers.iter().enumerate().rev() {
            let mut above: Vec<Scope> = Vec::new();
            for &scope in heirs.iter().rev().flat_map(|&heir| &scopes[heir]) {
                above.extend(Some(scope).filter(|_| !above.iter().any(|known| known.is_same_block(scope))));
            }
            self.context = block.context;
            bodies.push(self.body(&block.definition.body, &above));
            if !self.context.scope.is_same_block(block.context.scope) {
                above.insert(0, self.context.scope);
                own_scopes.push((index, self.context.scope));
            }
            scopes[index] = above;
        }
        if let Some(&(top, scope)) = own_scopes.first().filter(|(top, _)| *top > 0 && layers[*top].prefab.is_none()) {
            self.warn_of_idle_variables(&layers[top].block, scope, &own_scopes[1..]);
        }
        bodies.reverse();
        bodies
    }

    /// A misspelt override would otherwise change nothing, unseen.
    fn warn_of_idle_variables(&mut self, block: &Block, scope: Scope, below: &[(usize, Scope)]) {
        self.context = block.context;
        let text = &self.text()[block.extent.clone()];
        for (name, span) in
            self.scopes.not_overriding(scope).into_iter().filter(|(_, span)| span.file == block.context.file)
        {
            let mentions = [format!("${name}"), format!("${{{name}}}")].map(|written| text.matches(&written).count());
            if mentions == [1, 0] && !text.contains("include") {
                let offered = below.iter().flat_map(|(_, scope)| self.scopes.own_names(*scope));
                let offered: Vec<String> = offered.map(|name| format!("${name}")).collect();
                let help = match offered[..] {
                    [] => "nothing reads it, and no prefab of this entity has a `let` of its own".into(),
                    _ => suggestion(&format!("${name}"), "prefab's variables", offered.iter().map(String::as_str)),
                };
                self.report(Diagnostic::new(Code::NoEffect, span, format!("`${name}` has no effect")).help(help));
            }
        }
    }

    /// A child with the name of an inherited one overrides that one.
    fn add_children(&mut self, blocks: Vec<Block<'a>>, children: &mut Vec<Child<'a>>) {
        let mut inherited: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, child) in children.iter().enumerate().filter(|_| !blocks.is_empty()) {
            inherited.entry(child.name.clone()).or_default().push(index);
        }
        for block in blocks {
            let (name, span) = (self.entity_name(&block), Self::name_span(&block));
            match inherited.get(&name).map(Vec::as_slice) {
                None => {
                    self.diagnostics.extend(missed_override(&name, span, &inherited));
                    children.push(Child { name, blocks: vec![block] });
                }
                Some(&[only]) => {
                    let definition = Self::name_span(&children[only].blocks[0]);
                    self.index.iter_mut().for_each(|index| index.note_use(SymbolKind::Entity, span, definition));
                    children[only].blocks.push(block);
                }
                Some(several) => {
                    let message = format!("the entity inherits {} children named `{name}`", several.len());
                    let unclear = Diagnostic::new(Code::BadReference, span, message)
                        .related(Self::name_span(&children[several[0]].blocks[0]), "the first is here");
                    self.report(unclear.help("give them names of their own, so that one can be overridden"));
                }
            }
        }
    }

    fn remove(
        &mut self,
        without: &Statement,
        statements: &mut Vec<(&'a Statement, Context, u32)>,
        children: &mut Vec<Child<'a>>,
        is_complete: bool,
    ) {
        if without.arguments.is_empty() && !without.is_malformed {
            let empty =
                Diagnostic::new(Code::MissingArgument, self.span(&without.name.span), "`without` names nothing");
            self.report(empty.help("name a component or a child, as in `without: physics_object;`"));
        }
        for atom in self.flatten(&without.arguments).unwrap_or_default() {
            let (name, count) = (self.text_of(&atom).into_owned(), statements.len() + children.len());
            let inherited = statements.iter().map(|(each, ..)| each.name.text.clone());
            let mut inherited: Vec<String> = inherited.chain(children.iter().map(|child| child.name.clone())).collect();
            if let Some(child) = children.iter().find(|child| child.name == name)
                && statements.iter().any(|(statement, ..)| statement.name.text == name)
            {
                let message = format!("the entity inherits both a component and a child named `{name}`");
                let unclear = Diagnostic::new(Code::BadReference, atom.span, message);
                let unclear = unclear.related(Self::name_span(&child.blocks[0]), "the child is here");
                self.report(unclear.help("give the child another name"));
            }
            statements.retain(|(statement, ..)| statement.name.text != name);
            for child in children.extract_if(.., |child| child.name == name) {
                let definition = Self::name_span(&child.blocks[0]);
                self.index.iter_mut().for_each(|index| index.note_use(SymbolKind::Entity, atom.span, definition));
            }
            if count == statements.len() + children.len() && is_complete {
                inherited.sort();
                inherited.dedup();
                let help = match inherited[..] {
                    [] => "`without` takes away what a prefab gives, as in `[name : prefab] { without: collider; }`"
                        .into(),
                    _ => suggestion(&name, "inherited components and children", inherited.iter().map(String::as_str)),
                };
                let message = format!("the entity inherits no `{name}`");
                self.report(Diagnostic::new(Code::BadReference, atom.span, message).help(help));
            }
        }
    }
}

/// Where a new child's name shows that it was meant to override an inherited one.
fn missed_override(name: &str, span: Span, inherited: &HashMap<String, Vec<usize>>) -> Option<Diagnostic> {
    inherited.keys().next()?;
    if let Some((outer, rest)) = name.split_once('/').filter(|(outer, _)| inherited.contains_key(*outer)) {
        let path = Diagnostic::new(Code::BadReference, span, "a child cannot be overridden by its path");
        return Some(path.help(format!("nest the blocks, as in `[{outer}] {{ [{rest}] {{ … }} }}`")));
    }
    // Any wider net would catch `leg_l` beside `leg_r`.
    let letters: Vec<char> = name.chars().collect();
    let swapped = (1..letters.len())
        .filter(|&at| letters.len() > 3 && letters[at - 1..=at].iter().all(|each| each.is_alphabetic()));
    let swapped = swapped.map(|at| [&letters[..at - 1], &[letters[at], letters[at - 1]], &letters[at + 1..]].concat());
    let meant =
        swapped.map(String::from_iter).chain([name.to_lowercase()]).find(|near| inherited.contains_key(near))?;
    let message = format!("this adds a child `{name}` beside the inherited `{meant}`");
    Some(Diagnostic::new(Code::Suspicious, span, message).help(Help::did_you_mean(name, &meant)))
}
