//! How the disk spells a path. Systems differ on whether letter case and the coding of accents
//! matter, so folders are listed, and every system gives the same answer.

use bloss_scene::closest;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use unicode_normalization::UnicodeNormalization;

/// Of a path. The time to follow one grows with the square of this.
const MOST_SEGMENTS: usize = 256;

/// With each accent and its letter as one character. macOS tends to store them apart.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// The names in a folder, by their folded form.
type Listing = BTreeMap<String, Vec<String>>;

#[derive(Default)]
pub struct Listings(Mutex<HashMap<PathBuf, Arc<Listing>>>);

impl Listings {
    fn of(&self, folder: PathBuf) -> Arc<Listing> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(folder).or_insert_with_key(|folder| {
            let entries = fs::read_dir(folder).into_iter().flatten();
            let mut names: Vec<String> =
                entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
            names.sort();
            let mut listing = Listing::new();
            names.into_iter().for_each(|name| listing.entry(folded(&name)).or_default().push(name));
            Arc::new(listing)
        }))
    }

    /// The file that `written` names from `folder` if case and the coding of accents are ignored.
    pub fn real(&self, written: &str, folder: &Path) -> Option<String> {
        self.follow(written, folder, false)
    }

    /// The file that `written` is most likely a misspelling of.
    pub fn nearest(&self, written: &str, folder: &Path) -> Option<String> {
        self.follow(written, folder, true)
    }

    fn follow(&self, written: &str, folder: &Path, guesses: bool) -> Option<String> {
        if written.split('/').count() > MOST_SEGMENTS {
            return None;
        }
        let (base, mut found) = (Path::new(".").join(folder), String::new());
        for segment in written.split('/') {
            let listing = self.of(base.join(&found));
            let alike = listing.get(&folded(segment)).map_or(&[][..], Vec::as_slice);
            let exact = alike.iter().find(|name| *name == segment);
            let known =
                exact.or_else(|| alike.iter().find(|name| composed(name) == composed(segment))).or(alike.first());
            let guess = || closest(segment, listing.values().flatten().map(String::as_str));
            let is_lost = guesses && !base.join(format!("{found}{segment}")).exists();
            found += known.map(String::as_str).or_else(|| is_lost.then(guess).flatten()).unwrap_or(segment);
            found.push('/');
        }
        found.pop();
        base.join(&found).is_file().then_some(found)
    }
}
