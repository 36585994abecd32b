//! Which variables and prefabs a piece of text can see.

use crate::check::{Checker, Reported};
use crate::index::SymbolKind;
use crate::values::{Atom, Scalar};
use crate::{Code, Diagnostic, FileId, Help, Span, closest};
use bloss_grammar::tree::{Name, Value};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// A block, as far as it has been read. It sees the variables before that point, and all of its prefabs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    block: u32,
    /// How many variables had been defined, in any block.
    variables: u32,
}

struct Variable<'a> {
    name: &'a str,
    span: Span,
    /// `None` after an error.
    value: Option<Rc<[Atom]>>,
    /// The one before it in its block.
    previous: Option<u32>,
    /// It has stood in for a prefab's variable.
    overrides: bool,
}

#[derive(Default)]
struct Block {
    outer: Option<Scope>,
    last_variable: Option<u32>,
    count: u32,
    /// An include failed, so a name that seems unknown may not be.
    is_incomplete: bool,
}

/// A block with more variables than this is searched through a map.
const FEW: u32 = 8;
/// Suggestions come from this many of the nearest names.
const MOST_CANDIDATES: usize = 2000;

pub(crate) struct Scopes<'a> {
    blocks: Vec<Block>,
    variables: Vec<Variable<'a>>,
    /// The variables of each name in a large block, past its first few.
    by_name: HashMap<(u32, &'a str), Vec<u32>>,
    /// The last of the first few variables of each large block.
    last_of_few: HashMap<u32, u32>,
    prefabs: HashMap<(u32, &'a str), u32>,
    includes: HashSet<(u32, FileId)>,
    /// The first variable of each name, among as many as have been looked through.
    anywhere: (HashMap<&'a str, Span>, usize),
    /// The highest number among the variables that have been read since it was cleared.
    pub latest_read: Option<u32>,
}

impl Default for Scopes<'_> {
    fn default() -> Self {
        Self {
            blocks: vec![Block::default()],
            variables: Vec::new(),
            by_name: HashMap::new(),
            last_of_few: HashMap::new(),
            prefabs: HashMap::new(),
            includes: HashSet::new(),
            anywhere: Default::default(),
            latest_read: None,
        }
    }
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self, outer: Scope) -> Scope {
        self.blocks.push(Block { outer: Some(outer), ..Block::default() });
        Scope { block: self.blocks.len() as u32 - 1, variables: self.variables.len() as u32 }
    }

    /// Variables are numbered in the order that they are defined.
    pub fn next_variable(&self) -> u32 {
        self.variables.len() as u32
    }

    pub fn is_first_include(&mut self, scope: Scope, file: FileId) -> bool {
        self.includes.insert((scope.block, file))
    }

    pub fn mark_incomplete(&mut self, scope: Scope) {
        self.blocks[scope.block as usize].is_incomplete = true;
    }

    pub fn is_incomplete(&self, scope: Scope) -> bool {
        self.outwards(scope).any(|scope| self.blocks[scope.block as usize].is_incomplete)
    }

    /// Returns the block's earlier prefab of that name, which stays.
    pub fn add_prefab(&mut self, scope: Scope, name: &'a str, prefab: u32) -> Option<u32> {
        Some(*self.prefabs.entry((scope.block, name)).or_insert(prefab)).filter(|&kept| kept != prefab)
    }

    pub fn prefab(&self, scope: Scope, name: &str) -> Option<u32> {
        self.outwards(scope).find_map(|scope| self.prefabs.get(&(scope.block, name)).copied())
    }

    fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |scope| self.blocks[scope.block as usize].outer)
    }

    fn backwards(&self, last: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(last, |&id| self.variables[id as usize].previous)
    }

    fn names_in(&self, scope: Scope) -> impl Iterator<Item = &'a str> {
        let all = self.backwards(self.blocks[scope.block as usize].last_variable).take(MOST_CANDIDATES);
        all.filter(move |&id| id < scope.variables).map(|id| self.variables[id as usize].name)
    }

    /// In the block itself, not in those around it.
    fn own_variable(&self, Scope { block, variables }: Scope, name: &str) -> Option<u32> {
        let Block { mut last_variable, count, .. } = self.blocks[block as usize];
        if count > FEW {
            let ids = self.by_name.get(&(block, name)).map_or(&[][..], Vec::as_slice);
            if let Some(&id) = ids[..ids.partition_point(|&id| id < variables)].last() {
                return Some(id);
            }
            last_variable = self.last_of_few.get(&block).copied();
        }
        self.backwards(last_variable).find(|&id| id < variables && self.variables[id as usize].name == name)
    }

    fn variable(&self, scope: Scope, name: &str) -> Option<u32> {
        self.outwards(scope).find_map(|scope| self.own_variable(scope, name))
    }

    fn add_variable(&mut self, scope: Scope, name: &'a str, span: Span, value: Option<Rc<[Atom]>>) -> Scope {
        let (id, block) = (self.variables.len() as u32, &mut self.blocks[scope.block as usize]);
        let previous = block.last_variable.replace(id);
        block.count += 1;
        if block.count > FEW {
            self.last_of_few.entry(scope.block).or_insert(previous.unwrap_or(id));
            self.by_name.entry((scope.block, name)).or_default().push(id);
        }
        self.variables.push(Variable { name, span, value, previous, overrides: false });
        Scope { variables: id + 1, ..scope }
    }

    fn defined_anywhere(&mut self, name: &str) -> Option<Span> {
        let (known, count) = &mut self.anywhere;
        for variable in &self.variables[std::mem::replace(count, self.variables.len())..] {
            known.entry(variable.name).or_insert(variable.span);
        }
        known.get(name).copied()
    }

    /// The block's own variables that no prefab has taken.
    pub fn not_overriding(&self, scope: Scope) -> Vec<(&'a str, Span)> {
        let own =
            self.backwards(self.blocks[scope.block as usize].last_variable).map(|id| &self.variables[id as usize]);
        own.filter(|variable| !variable.overrides).map(|variable| (variable.name, variable.span)).collect()
    }

    pub fn own_names(&self, scope: Scope) -> Vec<&'a str> {
        self.names_in(scope).collect()
    }
}

impl Scope {
    pub fn is_same_block(self, other: Self) -> bool {
        self.block == other.block
    }
}

fn size(atoms: &[Atom]) -> usize {
    let of_atom = |atom: &Atom| match &atom.scalar {
        Scalar::Number(_) => 1,
        Scalar::Word(text) | Scalar::Quoted(text) => text.len().max(1),
    };
    atoms.iter().map(of_atom).sum()
}

impl<'a> Checker<'a> {
    /// `heirs` are the blocks that inherit from this one, nearest first.
    pub(super) fn define_variable(&mut self, name: &'a Name, value: &Value, heirs: &[Scope]) {
        let span = self.span(&name.span);
        // Even a default that is overridden must be right.
        let own = self.atoms(value).and_then(|atoms| {
            self.require_small_value(size(&atoms), span)?;
            self.hold_values(atoms.len(), span).map(|()| atoms)
        });
        let mut value: Option<Rc<[Atom]>> = own.ok().map(Into::into);
        self.index.iter_mut().for_each(|index| index.note_value(span, value.as_deref()));
        if let Some(earlier) = self.scopes.own_variable(self.context.scope, &name.text) {
            let earlier = self.scopes.variables[earlier as usize].span;
            // A file may well change what an included one has set.
            if earlier.file == span.file {
                let again =
                    Diagnostic::new(Code::Replaced, span, format!("`${}` is defined twice in one block", name.text));
                let help = "what follows sees this one; give it another name if both are meant";
                self.report(again.related(earlier, "first defined here").help(help));
            }
        } else if let Some(heir) = heirs.iter().find_map(|&heir| self.scopes.own_variable(heir, &name.text)) {
            let heir = &mut self.scopes.variables[heir as usize];
            heir.overrides = true;
            value.clone_from(&heir.value);
            self.index.iter_mut().for_each(|index| index.note_use(SymbolKind::Variable, heir.span, span));
        }
        self.bind_variable(name, value);
    }

    pub(super) fn bind_variable(&mut self, name: &'a Name, value: Option<Rc<[Atom]>>) {
        let span = self.span(&name.span);
        self.index.iter_mut().for_each(|index| index.note_definition(SymbolKind::Variable, span));
        self.context.scope = self.scopes.add_variable(self.context.scope, &name.text, span, value);
    }

    pub(crate) fn has_variable(&self, name: &str) -> bool {
        self.scopes.variable(self.context.scope, name).is_some()
    }

    pub(crate) fn variable(&mut self, name: &str, span: Span) -> Result<Rc<[Atom]>, Reported> {
        let Some(id) = self.scopes.variable(self.context.scope, name) else {
            return if self.scopes.is_incomplete(self.context.scope) {
                Err(Reported)
            } else {
                let unknown = self.unknown_variable(name, span);
                self.fail(unknown)
            };
        };
        self.scopes.latest_read = self.scopes.latest_read.max(Some(id));
        let variable = &self.scopes.variables[id as usize];
        self.index.iter_mut().for_each(|index| index.note_use(SymbolKind::Variable, span, variable.span));
        let value = variable.value.clone().ok_or(Reported)?;
        self.spend(size(&value), span)?;
        Ok(value)
    }

    fn closest_variable(&self, name: &str) -> Option<&'a str> {
        closest(name, self.scopes.outwards(self.context.scope).flat_map(|scope| self.scopes.names_in(scope)))
    }

    fn unknown_variable(&mut self, name: &str, span: Span) -> Diagnostic {
        let unknown = Diagnostic::new(Code::UnknownName, span, format!("unknown variable `${name}`"));
        let in_whole_block = |scope| self.scopes.own_variable(Scope { variables: u32::MAX, ..scope }, name);
        if let Some(later) = self.scopes.outwards(self.context.scope).find_map(in_whole_block) {
            let later = self.scopes.variables[later as usize].span;
            return unknown.related(later, "it is defined only here").help("move the `let` above its first use");
        }
        if let Some(elsewhere) = self.scopes.defined_anywhere(name) {
            return unknown.related(elsewhere, OUT_OF_SIGHT).help(how_to_share(name));
        }
        // A single letter is one edit from every other.
        match self.closest_variable(name).filter(|meant| meant.len() > 1 || meant.eq_ignore_ascii_case(name)) {
            Some(meant) => unknown.help(Help::correcting(name, meant, format!("did you mean `${meant}`?"))),
            None => unknown.help(format!("define it earlier, in this block or one around it, with `let ${name} = …;`")),
        }
    }

    /// `$name` in text is only text where there is no such variable, which may not be what was meant.
    pub(crate) fn warn_of_near_miss(&mut self, name: &str, span: Span) {
        let message = format!("there is no variable `${name}` here, so this stays as text");
        let missed = Diagnostic::new(Code::Suspicious, span, message);
        if let Some(elsewhere) = self.scopes.defined_anywhere(name) {
            let help = how_to_share(name) + ". Text between `~` is never filled in";
            self.report(missed.related(elsewhere, OUT_OF_SIGHT).help(help));
        } else if let Some(meant) = self.closest_variable(name) {
            let help = format!("did you mean `${meant}`? Text between `~` is never filled in");
            self.report(missed.help(Help::correcting(name, meant, help)));
        }
    }
}

const OUT_OF_SIGHT: &str = "this one is out of sight";

fn how_to_share(name: &str) -> String {
    format!(
        "a variable is seen only below its `let`, in its block; to share one between a prefab and its instance, \
         give each a `let ${name}`, and the instance's counts"
    )
}
