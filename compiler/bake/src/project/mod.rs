//! The project file, `bloss.ron`: what a project builds, and how its assets are imported.

mod contents;
mod layout;
mod patterns;
mod rules;

pub use layout::{Layout, Profile, nearest_project};
pub use patterns::has_match_beside;
pub use rules::{ImageFile, ModelSettings};

use crate::files::{Files, canonical};
use bloss_bundle::schema::{Custom, Registry};
use bloss_scene::{Code, Diagnostic, FileId, Input, Problem, Sources, Span, Stage, has_extension};
use contents::Contents;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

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
    /// `None` if there is no project file, so that the root is only where the command was run.
    pub fn folder(&self) -> Option<&Path> {
        self.file.map(|_| &*self.root)
    }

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

    /// Adds the components of the project that is being built, and returns those that are sound.
    pub fn declare(
        &self,
        registry: &mut Registry,
        sources: &Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Custom> {
        let Some(project) = self.all.first() else { return Vec::new() };
        let declared = project.contents.components.iter().filter(|custom| {
            let help = "a component reads as in `(name: \"spin\", fields: [(name: \"speed\", default: 90)])`";
            let refused = registry
                .add_custom(custom)
                .err()
                .map(|cause| Problem::new(Code::Conflict, format!("the component `{}`: {cause}", custom.name), help));
            diagnostics.extend(
                refused.clone().zip(project.span_of(&custom.name, sources)).map(|(problem, span)| problem.at(span)),
            );
            refused.is_none()
        });
        declared.cloned().collect()
    }

    /// The scenes that the project lists, and that are not among these stages.
    pub fn other_stages(&self, stages: &[Stage]) -> Vec<PathBuf> {
        let Some(project) = self.all.first() else { return Vec::new() };
        let listed = project.contents.stages.iter().map(|written| project.root.join(written.replace('\\', "/")));
        let is_new =
            |path: &PathBuf| stages.iter().all(|stage| path.file_stem().is_some_and(|stem| *stem != *stage.name));
        listed.filter(|path| !has_extension(path, &["bcfg"])).filter(is_new).collect()
    }

    /// Of these stages, and of the project's others.
    pub fn stage_names(&self, stages: &[Stage]) -> Vec<String> {
        let others = self
            .other_stages(stages)
            .into_iter()
            .filter_map(|path| Some(path.file_stem()?.to_string_lossy().into_owned()));
        stages.iter().map(|stage| stage.name.clone()).chain(others).collect()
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

/// The components that the project in a folder declares, and its file's errors as a terminal shows them.
pub fn own_components(folder: Option<&Path>) -> (Vec<Custom>, Vec<String>) {
    let (mut projects, mut sources, mut diagnostics) = (Projects::default(), Sources::default(), Vec::new());
    folder.map(|folder| {
        projects.open(folder.to_owned(), &Files::new(&Default::default()), &mut sources, &mut diagnostics)
    });
    let components = projects.declare(&mut bloss_scene::registry(), &sources, &mut diagnostics);
    (components, diagnostics.iter().map(|each| each.render(&sources, true)).collect())
}
