//! Expands includes, loops and prefabs into a flat list of entities and their statements.
//!
//! No component is checked here, so a scene that is too large is refused before it costs much.

mod includes;
mod limits;
mod loops;
mod prefabs;
mod scopes;

pub use includes::Includes;
pub(crate) use includes::Trees;
pub(crate) use limits::{LARGEST_SIZE, MOST_EXPECTATIONS, Spent};
pub(crate) use loops::OpenLoop;
pub(crate) use prefabs::{Drafts, Prefab, Without};
pub(crate) use scopes::{Scope, Scopes};

use crate::check::Checker;
use crate::source::{Cause, ExpansionId};
use crate::{Code, Diagnostic, FileId};
use bloss_grammar::tree::{Definition, Item, ItemKind, Name, Statement, Value};
use std::ops::Range;

/// Where a piece of text is being read: in which file, with which names in sight, and for which use.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub file: FileId,
    pub scope: Scope,
    pub expansion: ExpansionId,
}

/// What a block holds once its includes and loops are written out.
#[derive(Default)]
pub(crate) struct Body<'a> {
    pub statements: Vec<(&'a Statement, Context)>,
    pub entities: Vec<Block<'a>>,
    pub configs: Vec<(&'a Name, &'a [Item], Context)>,
}

/// An entity or a prefab as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub definition: &'a Definition,
    pub extent: &'a Range<usize>,
    pub context: Context,
}

impl<'a> Checker<'a> {
    /// Expands items in a scope of their own. A `let` among them gives way to one in any of `heirs`.
    pub(crate) fn body(&mut self, items: &'a [Item], heirs: &[Scope]) -> Body<'a> {
        let mut body = Body::default();
        if items
            .iter()
            .any(|item| matches!(item.kind, ItemKind::Let { .. } | ItemKind::Prefab(_) | ItemKind::Include(_)))
        {
            self.context.scope = self.scopes.open(self.context.scope);
        }
        self.expand(items, heirs, &mut body);
        body
    }

    pub(crate) fn refuse_configs(&mut self, body: &Body) {
        for &(name, _, context) in &body.configs {
            self.context = context;
            let misplaced =
                Diagnostic::new(Code::Misplaced, self.span(&name.span), "a config cannot be inside another block");
            self.report(misplaced.help("move it to the top level, or close the block before it with `}`"));
        }
    }

    fn expand(&mut self, items: &'a [Item], heirs: &[Scope], body: &mut Body<'a>) {
        for item in items {
            let context = self.context;
            // A block pays for its header. What it holds is paid for as that is expanded.
            let size = match &item.kind {
                ItemKind::Statement(_) | ItemKind::Let { .. } | ItemKind::Include(_) => item.span.len(),
                ItemKind::For { name, end, .. } => end.span.end - name.span.start,
                ItemKind::Entity(header) | ItemKind::Prefab(header) => header.name.span.len() + header.bases.len() + 4,
                ItemKind::Config { name, .. } => name.span.len() + 4,
            };
            if self.spend(size, self.span(&item.span)).is_err() {
                return;
            }
            match &item.kind {
                ItemKind::Statement(statement) => {
                    if self.require_few_statements(body.statements.len() + 1, self.span(&statement.name.span)).is_ok() {
                        body.statements.push((statement, context));
                    }
                }
                ItemKind::Config { name, body: items } => {
                    if self.require_few_statements(body.configs.len() + 1, self.span(&name.span)).is_ok() {
                        body.configs.push((name, items, context));
                    }
                }
                ItemKind::Entity(definition) => {
                    if self.spend_entity(self.span(&definition.name.span)).is_ok() {
                        body.entities.push(Block { definition, extent: &item.span, context });
                    }
                }
                ItemKind::Prefab(definition) => self.define_prefab(Block { definition, extent: &item.span, context }),
                ItemKind::Let { name, value } => self.define_variable(name, value, heirs),
                ItemKind::Include(path) => self.include(path, heirs, body),
                ItemKind::For { name, start, end, body: items } => {
                    self.is_partial |= self.repeat(name, [start, end], items, body).is_err();
                    self.context = context;
                }
            }
        }
    }

    /// The file's names join those of the block that includes it, so a second `include` there adds nothing.
    fn include(&mut self, path: &Value, heirs: &[Scope], body: &mut Body<'a>) {
        let (site, outer) = (self.span(&path.span), self.context);
        let Some(file) = self.trees.included_at(site) else {
            self.is_partial = true;
            self.scopes.mark_incomplete(outer.scope);
            return;
        };
        self.index.iter_mut().for_each(|index| index.note_file(site, &self.sources.get(file).path));
        if !self.scopes.is_first_include(outer.scope, file) {
            return;
        }
        let Ok(expansion) = self.begin_expansion(site, Cause::Include) else { return };
        self.context = Context { file, expansion, ..outer };
        self.deeper(site, |checker| checker.expand(&checker.trees.get(file).items, heirs, body));
        self.context = Context { scope: self.context.scope, ..outer };
    }
}
