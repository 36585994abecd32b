//! What a check learns about the text itself, for the language server and the formatter.
//!
//! Every span in it is a place in a file, whatever expanded it. Where uses of one text differ, the
//! first use speaks for them.

mod entities;
mod naming;

pub use entities::EntityFacts;
pub(crate) use naming::Group;
pub use naming::{Edit, apply};

use crate::values::{Atom, Scalar, number_as_text};
use crate::{Sources, Span};
use bloss_bundle::schema::{ColorSpace, Declaration, Field, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A variable's value is shown up to this many parts.
const MOST_SHOWN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Variable,
    Prefab,
    Entity,
}

#[derive(Default)]
pub struct Index {
    /// The names of variables (with their `$`), prefabs and entities.
    pub definitions: BTreeMap<Span, SymbolKind>,
    /// Each use of a name, with a definition that it leads to. An override is a use of what it overrides.
    pub uses: BTreeSet<(Span, Span, SymbolKind)>,
    /// Of each `let`, as a scene would write it.
    pub values: BTreeMap<Span, String>,
    /// The file that each path leads to.
    pub files: BTreeMap<Span, PathBuf>,
    pub colors: BTreeMap<Span, ([f32; 3], ColorSpace)>,
    /// The field that each run of positional values fills.
    pub positional: BTreeMap<Span, (Arc<Declaration>, usize)>,
    /// By a statement's name: the edits that name all its arguments, or `None` if no edits can.
    pub namings: BTreeMap<Span, Option<Vec<Edit>>>,
    /// By the entity's name.
    entities: BTreeMap<Span, EntityFacts>,
    /// The name in each header, with that of the first entity that its block is part of.
    instances: BTreeMap<Span, Span>,
}

impl Index {
    /// Whether this name refers to, or overrides, what is defined elsewhere.
    pub fn is_use(&self, name: Span) -> bool {
        let from = (name.place(), Sources::START, SymbolKind::Variable);
        self.uses.range(from..).next().is_some_and(|(used, ..)| *used == name.place())
    }

    pub(crate) fn note_definition(&mut self, kind: SymbolKind, name: Span) {
        self.definitions.entry(name.place()).or_insert(kind);
    }

    pub(crate) fn note_use(&mut self, kind: SymbolKind, name: Span, definition: Span) {
        self.uses.insert((name.place(), definition.place(), kind));
    }

    pub(crate) fn note_file(&mut self, path: Span, file: &Path) {
        self.files.entry(path.place()).or_insert_with(|| file.to_owned());
    }

    pub(crate) fn note_value(&mut self, name: Span, atoms: Option<&[Atom]>) {
        let Some(atoms) = atoms.filter(|_| !self.values.contains_key(&name.place())) else { return };
        let shown = atoms.iter().take(MOST_SHOWN).map(|atom| match &atom.scalar {
            Scalar::Number(number) => number_as_text(*number),
            Scalar::Word(word) => word.clone(),
            Scalar::Quoted(text) => format!("\"{text}\""),
        });
        let parts: Vec<String> = shown.chain((atoms.len() > MOST_SHOWN).then(|| "…".to_owned())).collect();
        self.values
            .insert(name.place(), if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) });
    }

    pub(crate) fn note_field(&mut self, field: &Field, value: &Value, span: Span) {
        if let (Some(space), Value::Vector(parts)) = (field.color, value)
            && let &[red, green, blue] = &parts[..]
        {
            self.colors.entry(span.place()).or_insert(([red, green, blue], space));
        }
    }
}
