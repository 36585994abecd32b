//! The `files` of an import rule.

use crate::files::{PROJECT_FILE, canonical, folder_of, is_visible};
use crate::spelling::composed;
use bloss_scene::testing::{matches_file, matches_name, normalised};
use bloss_scene::{Code, Problem, list};
use serde::Deserialize;
use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Deserialize)]
#[serde(untagged, expecting = "`files` takes a quoted pattern, or a list of them in `[ ]`")]
enum Written {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Patterns(pub Vec<Pattern>);

impl TryFrom<Written> for Patterns {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let texts = match written {
            Written::One(text) => vec![text],
            Written::Several(texts) if texts.is_empty() => return Err("`files` is empty".to_owned()),
            Written::Several(texts) => texts,
        };
        let patterns = texts.into_iter().map(|text| match matches_file(&text, "".as_ref(), "".as_ref()) {
            _ if text.contains(char::is_control) => {
                Err("a back slash starts an escape here; separate folders with `/`".to_owned())
            }
            _ if text.starts_with('!') => {
                Err("`!` does not exclude files; undo the setting in a later rule".to_owned())
            }
            Ok(_) => Ok(Pattern { text, seen: Mutex::default() }),
            Err(reason) => Err(format!("`{text}` is not a pattern: {reason}")),
        });
        patterns.collect::<Result<_, _>>().map(Self)
    }
}

/// As in `.gitignore`. After a `#`, it picks images of a model by name.
pub struct Pattern {
    pub text: String,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    has_matched: bool,
    /// The images of the models that the part before `#` matched.
    passed_over: BTreeSet<String>,
}

/// A link may lead into or out of the project, so both ways to the file count.
fn matches(pattern: &str, file: &Path, root: &Path) -> bool {
    let real = canonical(folder_of(file)).join(file.file_name().unwrap_or_default());
    [(file, root), (&real, &canonical(root))].into_iter().any(|(file, root)| {
        let [file, rules] = [file, &root.join(PROJECT_FILE)].map(|path| composed(&normalised(path).to_string_lossy()));
        matches_file(pattern, file.as_ref(), rules.as_ref()) == Ok(true)
    })
}

impl Pattern {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn matches_file(&self, file: &Path, root: &Path) -> bool {
        let is_match = matches(&self.text, file, root);
        self.seen().has_matched |= is_match;
        is_match
    }

    pub fn matches_image_of(&self, model: &Path, image: &str, root: &Path) -> bool {
        let Some((_, name)) = self.text.rsplit_once('#').filter(|(file, _)| matches(file, model, root)) else {
            return false;
        };
        let (is_match, mut seen) = (matches_name(name, image), self.seen());
        seen.has_matched |= is_match;
        seen.passed_over.insert(image.to_owned());
        is_match
    }

    /// Why it matches nothing, unless it has matched, or may in another build of the project.
    pub fn idleness(&self, root: &Path) -> Option<Problem> {
        let (seen, rules) = (self.seen(), root.join(PROJECT_FILE));
        let file = self.text.rsplit_once('#').map_or(&*self.text, |(file, _)| file);
        if seen.has_matched {
            None
        } else if !seen.passed_over.is_empty() {
            let help = format!("its images are {}", list(seen.passed_over.iter().map(String::as_str), "and"));
            let names_one_model = !file.contains(['*', '?', '[']);
            names_one_model
                .then(|| Problem::new(Code::NoEffect, format!("`{}` matches no image of that model", self.text), help))
        } else {
            let help =
                "a pattern with a `/` starts from the folder of bloss.ron, and one without matches a name anywhere";
            let is_there = has_match_beside(&rules, &self.text) || file != self.text && has_match_beside(&rules, file);
            (!is_there)
                .then(|| Problem::new(Code::NoEffect, format!("`{}` matches no file of the project", self.text), help))
        }
    }
}

/// Whether any file under the folder of `rules` matches. In a huge tree it is assumed that one does.
pub fn has_match_beside(rules: &Path, pattern: &str) -> bool {
    const MOST_ENTRIES: usize = 50_000;
    let mut pending = VecDeque::from_iter(normalised(rules).parent().map(Path::to_owned));
    for _ in 0..MOST_ENTRIES {
        let Some(path) = pending.pop_front() else { return false };
        if path.is_file() && matches_file(pattern, &path, rules) == Ok(true) {
            break;
        }
        let entries = Some(&path).filter(|path| !path.is_symlink()).and_then(|path| fs::read_dir(path).ok());
        pending.extend(entries.into_iter().flatten().flatten().filter(is_visible).map(|entry| entry.path()));
    }
    true
}
