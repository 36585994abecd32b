//! One compilation, and the way between its files and the editor's.

use bloss_bake::{Compilation, Goal, Options, Unsaved, canonical};
use bloss_scene::index::Index;
use bloss_scene::{FileId, Span};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub struct Analysis {
    pub root: PathBuf,
    pub compilation: Compilation,
    /// Canonical.
    paths: HashMap<FileId, PathBuf>,
}

/// Bytes of a file, which mean the same in every analysis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: PathBuf,
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn range(&self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

/// A cursor at either end of a word is on it.
pub fn touches(span: Span, file: FileId, offset: usize) -> bool {
    span.file == file && (span.start..=span.end).contains(&offset)
}

/// The entries for one file.
pub fn in_file<T>(map: &BTreeMap<Span, T>, file: FileId) -> impl Iterator<Item = (Span, &T)> {
    map.range(file.span(&(0..0))..=file.span(&(usize::MAX..usize::MAX))).map(|(span, value)| (*span, value))
}

impl Analysis {
    pub fn new(root: &Path, goal: Goal, unsaved: Unsaved) -> Self {
        let options = Options { unsaved, makes_index: goal == Goal::Paths, ..Options::default() };
        let compilation = bloss_bake::compile(&[root.to_owned()], goal, &options, &());
        let paths = compilation.sources.files().map(|(id, source)| (id, canonical(&source.path))).collect();
        Self { root: root.to_owned(), compilation, paths }
    }

    pub fn index(&self) -> &Index {
        &self.compilation.index
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.paths.iter().filter(|(_, known)| *known == path).map(|(id, _)| *id).min()
    }

    /// `None` in a preset.
    pub fn place(&self, span: Span) -> Option<Place> {
        Some(Place { path: self.paths.get(&span.file)?.clone(), start: span.start, end: span.end })
    }

    pub fn text(&self, span: Span) -> &str {
        self.compilation.sources.text(span)
    }
}
