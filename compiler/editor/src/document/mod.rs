//! The open files: their text, how that differs from the disk, and saving it.

mod buffer;
mod history;
mod journal;

pub use buffer::{difference, edited};
pub use history::{History, Way};
pub use journal::{Journal, Orphan};

use crate::watch::Watch;
use bloss_bake::Stamps;
use bloss_bundle::{rewrite_atomically, write_atomically};
use buffer::Saved;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

/// By canonical path, with line ends and accents as they are saved.
pub type Texts = BTreeMap<PathBuf, Arc<str>>;

/// A file has changed on disk while it had unsaved edits.
pub struct Clash {
    pub path: PathBuf,
    /// What the edits started from.
    pub base: Arc<str>,
    pub mine: Arc<str>,
    theirs: Saved,
    /// If the two sides touch different lines.
    pub merged: Option<String>,
}

impl Clash {
    fn new(path: &Path, base: Arc<str>, mine: Arc<str>, theirs: Saved) -> Self {
        let merged = diffy::merge(&base, &mine, &theirs.text).ok().filter(|_| theirs.is_faithful());
        Self { path: path.to_owned(), base, mine, theirs, merged }
    }

    pub fn theirs(&self) -> &str {
        &self.theirs.text
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Both,
    Mine,
    Theirs,
}

pub enum DiskChange {
    Followed(PathBuf),
    Removed(PathBuf),
    Clashed,
}

pub struct Document {
    pub texts: Texts,
    pub clashes: Vec<Clash>,
    pub orphans: Vec<Orphan>,
    saved: BTreeMap<PathBuf, Saved>,
    watch: Watch,
    journal: Journal,
    journalled: Texts,
}

fn read(path: &Path) -> io::Result<Saved> {
    // Reading a pipe might never end.
    let bytes = fs::metadata(path)
        .and_then(|found| if found.is_file() { fs::read(path) } else { Err(ErrorKind::InvalidInput.into()) });
    match bytes {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Saved::of(None)),
        bytes => Ok(Saved::of(Some(bytes?))),
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Document {
    pub fn new(journal: Journal) -> Self {
        let (texts, clashes, orphans, saved, watch, journalled) = Default::default();
        Self { texts, clashes, orphans, saved, watch, journal, journalled }
    }

    /// Returns whether it was not open before, and is now.
    pub fn open(&mut self, path: &Path) -> bool {
        let Some(saved) = (!self.texts.contains_key(path)).then(|| read(path).ok()).flatten() else { return false };
        self.texts.insert(path.to_owned(), Arc::clone(&saved.text));
        self.saved.insert(path.to_owned(), saved);
        self.orphans.extend(self.journal.orphans(path));
        true
    }

    /// Whether saving it would lose nothing.
    pub fn is_editable(&self, path: &Path) -> bool {
        self.saved.get(path).is_some_and(Saved::is_faithful)
    }

    pub fn saved_text(&self, path: &Path) -> &str {
        &self.saved[path].text
    }

    fn is_edited(&self, path: &Path) -> bool {
        self.texts[path] != self.saved[path].text
    }

    pub fn is_unsaved(&self, path: &Path) -> bool {
        self.saved.get(path).is_some_and(|saved| saved.bytes.is_none() || self.is_edited(path))
    }

    pub fn unsaved(&self) -> Vec<PathBuf> {
        self.texts.keys().filter(|path| self.is_unsaved(path)).cloned().collect()
    }

    /// Takes in what has changed on disk.
    pub fn look_at_disk(&mut self) -> Vec<DiskChange> {
        if !self.watch.has_settled_change(Stamps::of(self.saved.keys())) {
            return Vec::new();
        }
        let paths: Vec<PathBuf> = self.saved.keys().cloned().collect();
        paths.into_iter().filter_map(|path| self.follow(path)).collect()
    }

    fn follow(&mut self, path: PathBuf) -> Option<DiskChange> {
        let (theirs, mine) = (read(&path).ok()?, Arc::clone(&self.texts[&path]));
        self.clashes.retain(|clash| clash.path != path || clash.theirs.bytes == theirs.bytes);
        if theirs.bytes == self.saved[&path].bytes {
            return None;
        }
        if theirs.bytes.is_none() {
            self.saved.get_mut(&path)?.bytes = None;
            return Some(DiskChange::Removed(path));
        }
        if self.is_edited(&path) && theirs.text != mine && theirs.text != self.saved[&path].text {
            if self.clashes.iter().all(|clash| clash.path != path) {
                self.clashes.push(Clash::new(&path, Arc::clone(&self.saved[&path].text), mine, theirs));
            }
            return Some(DiskChange::Clashed);
        }
        if !self.is_edited(&path) {
            self.texts.insert(path.clone(), Arc::clone(&theirs.text));
        }
        self.saved.insert(path.clone(), theirs);
        Some(DiskChange::Followed(path))
    }

    /// Settles the first clash. The side that is not taken goes into a file of its own, whose path is returned.
    pub fn settle(&mut self, side: Side) -> Result<Option<PathBuf>, String> {
        let Some(Clash { path, mine, theirs, merged, .. }) = self.clashes.first() else { return Ok(None) };
        let (text, other) = match (side, merged) {
            (Side::Both, Some(merged)) => (merged.as_str().into(), None),
            (Side::Theirs, _) => (theirs.text.clone(), Some(("mine", self.saved[path].encoding.encode_verbatim(mine)))),
            _ => (mine.clone(), theirs.bytes.as_ref().map(|bytes| ("theirs", bytes.to_vec()))),
        };
        let kept = other.map(|(ending, bytes)| keep_beside(path, ending, &bytes)).transpose()?;
        let Clash { path, theirs, .. } = self.clashes.remove(0);
        self.texts.insert(path.clone(), text);
        self.saved.insert(path, theirs);
        Ok(kept)
    }

    /// Takes back the work that a crash left. If the file has changed since, that is a clash.
    pub fn restore(&mut self, orphan: &Orphan) {
        let (path, text) = (&orphan.path, Arc::<str>::from(orphan.work.text.as_str()));
        let theirs = self.saved[path].clone();
        if theirs.bytes.is_some() && *theirs.text != *orphan.work.base && theirs.text != text {
            let base = Saved::of(Some(theirs.encoding.encode_verbatim(&orphan.work.base)));
            self.clashes.push(Clash::new(path, Arc::clone(&base.text), Arc::clone(&text), theirs));
            self.saved.insert(path.clone(), base);
        }
        self.texts.insert(path.clone(), text);
    }

    /// Writes only the files that differ, and none that has changed on disk meanwhile. Returns those that it wrote.
    pub fn save(&mut self) -> Result<Vec<PathBuf>, String> {
        let mut written = Vec::new();
        for path in self.unsaved() {
            self.follow(path.clone());
            if self.clashes.iter().any(|clash| clash.path == path) {
                return Err(format!("{} is not saved, because it has changed on disk", file_name(&path)));
            }
            if self.is_unsaved(&path) {
                let bytes = self.saved[&path].encoding.encode_verbatim(&self.texts[&path]);
                let write = if self.saved[&path].bytes.is_some() { rewrite_atomically } else { write_atomically };
                write(&path, &bytes).map_err(|error| {
                    format!("cannot write {}: {error}; mend that and save again, as the edits are kept", path.display())
                })?;
                self.saved.insert(path.clone(), Saved::of(Some(bytes)));
                written.push(path);
            }
        }
        Ok(written)
    }

    /// Brings the copies of unsaved work up to date.
    pub fn back_up(&mut self) -> Result<(), String> {
        for (path, text) in &self.texts {
            if *text == self.saved[path].text && self.saved[path].bytes.is_some() {
                self.journalled.remove(path).inspect(|_| self.journal.forget(path));
            } else if self.journalled.insert(path.clone(), Arc::clone(text)).as_ref() != Some(text) {
                self.journal.keep(path, &self.saved[path].text, text).map_err(|error| {
                    let folder = self.journal.folder().display();
                    format!(
                        "cannot keep a copy of unsaved work in {folder}: {error}; a crash would lose it, so save often"
                    )
                })?;
            }
        }
        Ok(())
    }

    pub fn discard_copies(&mut self) {
        self.texts.keys().for_each(|path| self.journal.forget(path));
    }
}

/// Under a name that no build takes for a scene, and that no other file has.
fn keep_beside(path: &Path, ending: &str, bytes: &[u8]) -> Result<PathBuf, String> {
    let numbered = (2..).map(|number| path.with_added_extension(format!("{ending}-{number}")));
    let mut names = [path.with_added_extension(ending)].into_iter().chain(numbered);
    let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    write_atomically(&free, bytes)
        .map_err(|error| format!("cannot write {}: {error}; make room for it, and choose again", free.display()))?;
    Ok(free)
}
