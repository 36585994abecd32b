//! Texts that are being edited, with the scene that they make.

use super::Outcome;
use crate::document::{Texts, difference, edited};
use crate::scene::{Owner, Scene};
use bloss_bake::{Compilation, Goal, Options, Progress, canonical};
use bloss_grammar::tree::Item;
use bloss_scene::{FileId, Span, index, normal_text};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Compiles the inputs with the editor's texts in place of the files.
#[derive(Clone)]
pub struct Checker {
    pub inputs: Vec<PathBuf>,
    pub options: Options,
}

impl Checker {
    pub fn compile(&self, texts: &Texts, goal: Goal, progress: &dyn Progress) -> Compilation {
        // The compiler knows a file that is not on disk by the path that it is given.
        let absent = self.inputs.iter().filter(|input| !input.exists());
        let absent =
            absent.filter_map(|input| Some((canonical(input), texts.get(&crate::scene::real_path(input))?.clone())));
        let unsaved = texts.clone().into_iter().chain(absent).collect();
        let options = Options { unsaved, makes_index: goal == Goal::Paths, ..self.options.clone() };
        bloss_bake::compile(&self.inputs, goal, &options, progress)
    }

    /// Reads no asset.
    pub fn check(&self, texts: &Texts, stage: &str) -> Arc<Scene> {
        Arc::new(Scene::new(Arc::new(self.compile(texts, Goal::Paths, &())), stage))
    }
}

/// Bytes of a file as the compiler counts them, and what takes their place.
#[derive(Clone, PartialEq)]
pub struct Splice {
    pub file: FileId,
    pub edit: index::Edit,
}

impl Splice {
    pub fn new(file: FileId, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { file, edit: (range, text.into()) }
    }
}

#[derive(Clone)]
pub struct Draft<'c> {
    checker: &'c Checker,
    pub texts: Texts,
    pub scene: Arc<Scene>,
    /// What the user might not expect of the edit.
    pub notes: Vec<String>,
    /// If the edit changes it.
    pub selection: Option<Vec<Owner>>,
}

impl<'c> Draft<'c> {
    pub fn new(checker: &'c Checker, texts: Texts, scene: Arc<Scene>) -> Self {
        Self { checker, texts, scene, notes: Vec::new(), selection: None }
    }

    pub(super) fn root(&self, file: &Path) -> PathBuf {
        canonical(&bloss_bake::project_root(file, self.checker.options.root.as_deref()))
    }

    pub(super) fn splice(&mut self, splices: Vec<Splice>) -> Outcome {
        let mut by_file = BTreeMap::<FileId, Vec<index::Edit>>::new();
        splices.into_iter().for_each(|Splice { file, edit }| by_file.entry(file).or_default().push(edit));
        let mut has_changed = false;
        for (file, mut edits) in by_file {
            edits.sort_by_key(|(range, _)| (range.start, range.end));
            edits.dedup();
            if edits.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
                return Err("these share their text, so change them one at a time".to_owned());
            }
            let text = self.scene.path(file).and_then(|path| self.texts.get_mut(path)).ok_or(NO_TEXT)?;
            let new = edited(text, &edits);
            has_changed |= new != **text;
            *text = new.into();
        }
        if has_changed {
            self.scene = self.checker.check(&self.texts, self.scene.name());
        }
        Ok(())
    }

    pub(super) fn replace_text(&mut self, path: &Path, new: &str) -> Outcome {
        let text = self.texts.get_mut(path).ok_or(NO_TEXT)?;
        let (removed, added) = difference(&normal_text(text), new);
        *text = edited(text, &[(removed, new[added].to_owned())]).into();
        self.scene = self.checker.check(&self.texts, self.scene.name());
        Ok(())
    }

    /// Keeps what `change` does only if that succeeds and adds no error.
    pub(super) fn guarded(&mut self, change: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let mut trial = self.clone();
        let outcome = change(&mut trial);
        // An error explains more than a wrong value, which is only its echo.
        if trial.scene.errors().count() > self.scene.errors().count() {
            let is_new = |error: &&bloss_scene::Diagnostic| self.scene.errors().all(|old| old.message != error.message);
            if let Some(error) = trial.scene.errors().find(is_new).or(trial.scene.errors().next()) {
                let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
                return Err(format!("at {}, {}{help}", trial.scene.describe_place(error.span), error.message));
            }
        }
        outcome.map(|()| *self = trial)
    }

    /// Tries `second` if `first` is refused.
    pub(super) fn either(
        &mut self,
        first: impl FnOnce(&mut Self) -> Outcome,
        second: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.guarded(first).or_else(|refusal| self.guarded(second).map_err(|_| refusal))
    }

    pub(super) fn entity(&self, owner: &Owner) -> Outcome<usize> {
        self.scene.find(owner).ok_or_else(|| "the entity is no longer there".to_owned())
    }

    /// Says so if an edit of this entity reaches others.
    pub(super) fn note_twins(&mut self, id: usize) {
        let (count, name) = (self.scene.twins(id).len(), &self.scene.entities()[id].name);
        if count > 1 {
            self.notes.push(format!("One block makes `{name}` and its like, so this applies to all {count}."));
        }
    }
}

const NO_TEXT: &str = "this has no scene text of its own; start a scene with `bloss edit NAME.bloss`, and add it there";

/// The block or the statement that a span lies in.
pub fn item(scene: &Scene, span: Span) -> Outcome<&Item> {
    scene.item_at(span).ok_or_else(|| NO_TEXT.to_owned())
}

/// The file that the stage is named for.
pub fn stage_file(scene: &Scene) -> Outcome<FileId> {
    let file = scene.stage().map(|stage| stage.span.file);
    file.filter(|&file| scene.path(file).is_some()).ok_or_else(|| NO_TEXT.to_owned())
}
