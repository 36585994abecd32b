//! The document with its checked scene, its history and its selection: the editor, less its window.

use crate::document::{DiskChange, Document, History, Journal, Side, Texts, Way, file_name};
use crate::edits::{Checker, Draft, Edit};
use crate::log::{Level, Log};
use crate::scene::{Owner, Scene, real_path};
use bloss_scene::has_extension;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What a scene file starts as, if it is not there yet.
const NEW_SCENE: &str = include_str!("new_scene.bloss");

/// The state before a run of edits that make one step, such as those of a drag.
struct Gesture {
    label: String,
    texts: Texts,
    scene: Arc<Scene>,
    selection: Vec<Owner>,
    /// Of its latest edit.
    notes: Vec<String>,
}

pub struct Session {
    pub document: Document,
    pub history: History,
    pub checker: Checker,
    pub scene: Arc<Scene>,
    pub selection: Vec<Owner>,
    pub log: Log,
    /// It rises with each change of a text or an asset.
    pub revision: u64,
    /// How long the last edit took.
    pub edit_time: Duration,
    gesture: Option<Gesture>,
}

impl Session {
    pub fn open(checker: Checker, journal: Journal) -> Self {
        let (mut document, mut log) = (Document::new(journal), Log::default());
        let is_new = |input: &&PathBuf| has_extension(input, &["bloss"]) && !input.exists();
        for path in checker.inputs.iter().filter(is_new).map(|input| real_path(input)) {
            if path.parent().is_some_and(std::path::Path::is_dir) && document.open(&path) {
                log.add(Level::Note, format!("{} is a new file. Saving makes it.", file_name(&path)));
                document.texts.insert(path, NEW_SCENE.into());
            }
        }
        let started = Instant::now();
        let (scene, edit_time) = (checker.check(&document.texts, ""), started.elapsed());
        let (history, selection, revision, gesture) = Default::default();
        let mut session = Self { document, history, checker, scene, selection, log, revision, edit_time, gesture };
        session.open_new_files();
        session
    }

    /// Checks again if there are any, since one may have changed since the compiler read it.
    fn open_new_files(&mut self) {
        while self.scene.files().filter(|(_, path)| self.document.open(path)).count() > 0 {
            self.scene = self.checker.check(&self.document.texts, self.scene.name());
        }
    }

    /// After a change of the texts or of the files around them.
    pub fn check_again(&mut self) {
        self.scene = self.checker.check(&self.document.texts, self.scene.name());
        self.revision += 1;
        self.open_new_files();
    }

    pub fn show_stage(&mut self, name: &str) {
        self.finish();
        self.scene = Arc::new(Scene::new(Arc::clone(&self.scene.compilation), name));
        self.selection.retain(|owner| matches!(owner, Owner::Config(_)));
    }

    fn begin(&mut self, label: String) -> &mut Gesture {
        self.gesture.get_or_insert_with(|| Gesture {
            label,
            texts: self.document.texts.clone(),
            scene: Arc::clone(&self.scene),
            selection: self.selection.clone(),
            notes: Vec::new(),
        })
    }

    /// Makes an edit in the place of the gesture's last one, so that a drag leaves only where it ends.
    pub fn try_out(&mut self, edit: &Edit) -> Result<(), String> {
        let (label, started) = (edit.label(), Instant::now());
        let Gesture { texts, scene, .. } = self.begin(label.clone());
        let (texts, scene) = (texts.clone(), Arc::clone(scene));
        let mut draft = Draft::new(&self.checker, texts, scene);
        draft.perform(edit)?;
        let Draft { texts, scene, notes, selection, .. } = draft;
        let mut changed = texts.iter().filter(|(path, text)| self.document.texts.get(*path) != Some(text)).peekable();
        self.revision += u64::from(changed.peek().is_some());
        if let Some((path, _)) = changed.find(|(path, _)| !self.document.is_editable(path)) {
            return Err(format!("{} is not valid UTF-8; save it again as that", file_name(path)));
        }
        self.document.texts.extend(texts);
        let gesture = self.begin(String::new());
        (gesture.label, gesture.notes) = (label, notes);
        (self.scene, self.edit_time) = (scene, started.elapsed());
        selection.into_iter().for_each(|selection| self.selection = selection);
        self.open_new_files();
        Ok(())
    }

    /// Makes one step of the gesture.
    pub fn finish(&mut self) {
        let Some(Gesture { label, texts, selection, mut notes, .. }) = self.gesture.take() else { return };
        self.history.record(&label, &texts, &self.document.texts, [selection, self.selection.clone()]);
        notes.dedup();
        notes.into_iter().for_each(|note| self.log.add(Level::Note, note));
        self.back_up();
    }

    pub fn cancel(&mut self) {
        if let Some(Gesture { texts, scene, selection, .. }) = self.gesture.take() {
            self.document.texts.extend(texts);
            (self.scene, self.selection, self.revision) = (scene, selection, self.revision + 1);
        }
    }

    fn back_up(&mut self) {
        self.document.back_up().err().into_iter().for_each(|trouble| self.log.add(Level::Warning, trouble));
    }

    /// Returns whether there was a step to take.
    pub fn travel(&mut self, way: Way) -> bool {
        self.finish();
        let Some(selection) = self.history.travel(way, &mut self.document.texts) else { return false };
        self.selection = selection;
        self.check_again();
        self.back_up();
        true
    }

    /// A change that is not an edit, but can be undone like one.
    fn as_step<T>(&mut self, label: &str, change: impl FnOnce(&mut Document) -> T) -> T {
        self.finish();
        let before = self.begin(label.to_owned()).texts.clone();
        let outcome = change(&mut self.document);
        if before != self.document.texts {
            self.check_again();
        }
        self.finish();
        outcome
    }

    /// Returns whether all is saved.
    pub fn save(&mut self) -> bool {
        match self.as_step("the change on disk", Document::save) {
            Ok(paths) if paths.is_empty() => {}
            Ok(paths) => {
                let names: Vec<String> = paths.iter().map(|path| file_name(path)).collect();
                self.log.add(Level::Note, format!("Saved {}.", names.join(", ")));
            }
            Err(reason) => self.log.add(Level::Error, reason),
        }
        self.document.unsaved().is_empty()
    }

    /// Returns whether anything has changed there.
    pub fn look_at_disk(&mut self) -> bool {
        let changes = self.as_step("the change on disk", Document::look_at_disk);
        for change in &changes {
            match change {
                DiskChange::Followed(path) => {
                    self.log.add(Level::Note, format!("{} has changed on disk.", file_name(path)))
                }
                DiskChange::Removed(path) => self
                    .log
                    .add(Level::Warning, format!("{} is gone from the disk. Saving brings it back.", file_name(path))),
                DiskChange::Clashed => {}
            }
        }
        !changes.is_empty()
    }

    pub fn settle_clash(&mut self, side: Side) {
        match self.as_step("taking the file on disk", |document| document.settle(side)) {
            Ok(kept) => kept
                .iter()
                .for_each(|path| self.log.add(Level::Note, format!("The other side is kept in {}.", path.display()))),
            Err(reason) => self.log.add(Level::Error, reason),
        }
    }

    /// Answers the first offer of work that a crash left.
    pub fn settle_orphan(&mut self, restores: bool) {
        let orphan = self.document.orphans.remove(0);
        if restores {
            self.as_step("restoring unsaved work", |document| document.restore(&orphan));
        }
        orphan.forget();
    }
}
