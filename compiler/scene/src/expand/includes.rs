//! Parses each input and all that it includes, once, before anything is expanded.

use super::limits::{DEEPEST, too_deep};
use crate::check::syntax;
use crate::diagnostic::MOST_DIAGNOSTICS;
use crate::{Code, Diagnostic, FileId, Problem, Sources, Span, is_scene_text};
use bloss_grammar::tree::{File, Item, ItemKind, Value, ValueKind};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How the checker gets at included files. The baker implements it.
pub trait Includes {
    /// Finds the file that `scene` names as `written`.
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem>;

    /// The same for every way to one file.
    fn identity(&self, path: &Path) -> PathBuf;

    fn read(&self, path: &Path) -> Result<Vec<u8>, Problem>;
}

#[derive(Default)]
pub(crate) struct Trees {
    parsed: HashMap<FileId, File>,
    /// By the place of its path. One that failed, or that would close a cycle, is absent.
    included: HashMap<Span, FileId>,
    /// `None` for a file whose error has been reported.
    by_identity: HashMap<PathBuf, Option<FileId>>,
}

struct Loader<'a> {
    trees: &'a mut Trees,
    sources: &'a mut Sources,
    includes: &'a dyn Includes,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The path of each `include` that is being followed.
    open: Vec<Span>,
}

impl Trees {
    pub fn load(
        inputs: &[FileId],
        sources: &mut Sources,
        includes: &dyn Includes,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut trees = Self::default();
        for &input in inputs.iter().filter(|&&input| sources.get(input).text.is_some()) {
            trees.by_identity.entry(includes.identity(&sources.get(input).path)).or_insert(Some(input));
        }
        let mut loader = Loader { trees: &mut trees, sources, includes, diagnostics, open: Vec::new() };
        inputs.iter().for_each(|&input| loader.parse(input));
        trees
    }

    /// Adds text that is part of bloss, and so includes nothing.
    pub fn add_built_in(&mut self, file: FileId, text: &str) {
        self.parsed.insert(file, bloss_grammar::parse(text));
    }

    pub fn get(&self, file: FileId) -> &File {
        &self.parsed[&file]
    }

    pub fn included_at(&self, path: Span) -> Option<FileId> {
        self.included.get(&path.place()).copied()
    }

    pub fn is_well_formed(&self, file: FileId, extent: &Range<usize>) -> bool {
        let errors = &self.get(file).errors;
        let next = errors.get(errors.partition_point(|error| error.span.start < extent.start));
        next.is_none_or(|error| error.span.start >= extent.end)
    }
}

fn find_includes<'t>(items: &'t [Item], found: &mut Vec<&'t Value>) {
    for item in items {
        match &item.kind {
            ItemKind::Include(path) => found.push(path),
            other => find_includes(other.body(), found),
        }
    }
}

impl Loader<'_> {
    fn parse(&mut self, file: FileId) {
        let Some(text) = self.sources.get(file).text.as_deref().filter(|_| !self.trees.parsed.contains_key(&file))
        else {
            return;
        };
        let tree = bloss_grammar::parse(text);
        // One more than is shown, so that the reader is told of the rest.
        let errors = tree.errors.iter().take(MOST_DIAGNOSTICS + 1);
        self.diagnostics.extend(errors.map(|error| syntax::explain(error, file, text)));
        if text.trim().is_empty() {
            let empty = Diagnostic::new(Code::Suspicious, file.span(&(0..0)), "this file is empty");
            self.diagnostics.push(empty.help("save it again, or add an `[entity] { … }` or a `<config> { … }`"));
        }
        let mut paths = Vec::new();
        find_includes(&tree.items, &mut paths);
        for path in paths.into_iter().filter(|path| path.kind != ValueKind::Malformed) {
            let site = file.span(&path.span);
            self.open.push(site);
            match self.follow(path, site) {
                Ok(included) => self.trees.included.extend(included.map(|included| (site, included))),
                Err(diagnostic) => self.diagnostics.push(*diagnostic),
            }
            self.open.pop();
        }
        self.trees.parsed.insert(file, tree);
    }

    fn follow(&mut self, path: &Value, site: Span) -> Result<Option<FileId>, Box<Diagnostic>> {
        let written = match &path.kind {
            ValueKind::String(text) | ValueKind::Word(text) => text.replace('\\', "/"),
            _ => {
                let wrong = Diagnostic::new(Code::WrongType, site, "`include` takes a path, written out in full");
                return Err(Box::new(wrong.help("write it as in `include \"props.bloss\";`")));
            }
        };
        let found = self.includes.locate(&written, &self.sources.get(site.file).path).map_err(|problem| {
            let missing = problem.at(site);
            if written.contains('$') { missing.help("the path of an `include` cannot hold variables") } else { missing }
        })?;
        if !is_scene_text(&found) {
            let wrong =
                Diagnostic::new(Code::WrongType, site, format!("`{written}` is not a `.bloss` or `.bcfg` file"));
            return Err(Box::new(wrong.help("a model is used as in `[name] { model: path; }`")));
        }
        let identity = self.includes.identity(&found);
        let file = match self.trees.by_identity.get(&identity) {
            Some(&known) => known,
            None => {
                self.trees.by_identity.insert(identity.clone(), None);
                let bytes = self.includes.read(&found).map_err(|problem| problem.at(site))?;
                let file = self.sources.add_text(found, &bytes)?;
                self.sources.includers.push((file, site.file));
                self.trees.by_identity.insert(identity, Some(file));
                Some(file)
            }
        };
        let Some(file) = file else { return Ok(None) };
        if let Some(first) = self.open.iter().position(|open| open.file == file) {
            let cycle = Diagnostic::new(Code::Cycle, site, format!("`{written}` includes itself, in a cycle"));
            let earlier = self.open[first..self.open.len() - 1].iter().rev();
            let cycle = earlier.fold(cycle, |cycle, &step| cycle.related(step, "by way of this"));
            return Err(Box::new(cycle.help("move what the files share into one that includes neither")));
        }
        if self.open.len() > DEEPEST {
            return Err(Box::new(too_deep(site)));
        }
        self.parse(file);
        Ok(Some(file))
    }
}
