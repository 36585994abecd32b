//! The project file, `bloss.ron`: what a project builds, and how its assets are imported.

mod contents;
mod layout;
mod patterns;
mod rules;

pub use layout::{Layout, Profile, nearest_project};
pub use patterns::has_match_beside;
pub use rules::{ImageFile, ModelSettings};

use crate::files::{Files, canonical};
use bloss_scene::{Diagnostic, FileId, Input, Sources, Span};
use contents::Contents;
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    contents: Contents,
    /// `None` if there is no project file, or if it has an error.
    file: Option<FileId>,
    has_error: bool,
}

/// The project of each input.
#[derive(Default)]
pub struct Projects {
    all: Vec<Project>,
    of_input: HashMap<FileId, usize>,
    /// Of presets, which name no files.
    none: Project,
}

impl Project {
    /// Where a text stands in the project file.
    fn span_of(&self, text: &str, sources: &Sources) -> Option<Span> {
        let (file, quoted) = (self.file?, format!("\"{text}\""));
        let start = sources.get(file).text.as_deref()?.find(&quoted);
        Some(file.span(&start.map_or(0..0, |start| start..start + quoted.len())))
    }
}

impl Projects {
    /// Reads the project at `root`, unless that has been done. Returns its index.
    fn open(
        &mut self,
        root: PathBuf,
        files: &Files,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> usize {
        let known = self.all.iter().position(|project| canonical(&project.root) == canonical(&root));
        known.unwrap_or_else(|| {
            let read = contents::read(&root, files, sources).map_err(|error| diagnostics.push(*error));
            let (has_error, (contents, file)) = (read.is_err(), read.unwrap_or_default());
            self.all.push(Project { root, contents, file, has_error });
            self.all.len() - 1
        })
    }

    pub fn assign(
        &mut self,
        inputs: &[Input],
        files: &Files,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for input in inputs.iter().map(|input| input.file()) {
            let index = self.open(files.root_for(&sources.get(input).path), files, sources, diagnostics);
            self.of_input.insert(input, index);
        }
        // An included file takes its rules from the project that it is used in.
        for &(included, includer) in sources.includers() {
            let index = self.of_input.get(&includer).copied();
            self.of_input.extend(index.map(|index| (included, index)));
        }
    }

    /// The project of the file that a span lies in.
    pub fn of(&self, span: Span) -> &Project {
        self.of_input.get(&span.file).map_or(&self.none, |&index| &self.all[index])
    }

    /// Warns of rules that can change nothing. It comes after planning, which notes what they matched.
    pub fn idle_rules(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for project in &self.all {
            for (pattern, problem) in project.contents.import.iter().flat_map(|rule| rule.idleness(&project.root)) {
                found.extend(project.span_of(pattern, sources).map(|span| problem.at(span)));
            }
        }
        found
    }
}
