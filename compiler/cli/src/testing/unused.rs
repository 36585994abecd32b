//! Baselines that no test reads.

use super::baselines::{self, Baselines, ORIGINS_FILE};
use super::cases::Suite;
use super::discover::shown;
use crate::{Failure, report};
use bloss_scene::testing::normalised;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The baselines of tests and files that are gone. Tests that a filter or a shard leaves out, or
/// that an error may hide, keep theirs.
pub fn of_no_test(suite: &Suite) -> BTreeSet<PathBuf> {
    // On some systems a folder that differs only in case is the same one.
    let key = |folder: &Path| PathBuf::from(normalised(folder).to_string_lossy().to_lowercase());
    let unreadable = suite.unreadable.iter().map(|&subject| &suite.subjects[subject].folder);
    let kept: HashSet<PathBuf> =
        suite.cases.iter().map(|case| &case.folder).chain(unreadable).map(|folder| key(folder)).collect();

    let mut unused = BTreeSet::new();
    let mut pending = suite.baseline_trees.clone();
    while let Some((folder, depth)) = pending.pop() {
        if kept.contains(&key(&folder)) {
            continue;
        }
        // That file marks a folder as one that bloss made.
        if folder.join(ORIGINS_FILE).is_file() {
            unused.extend(baselines::files_in(&folder).into_iter().map(|file| folder.join(file)));
        } else if depth > 0 {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(folders.map(|entry| (entry.path(), depth - 1)));
        }
    }
    unused
}

/// What is in a test's folder besides the snapshots that it takes.
pub fn left_over(folder: &Path, used: &[String]) -> Vec<PathBuf> {
    let is_used = |file: &String| used.iter().any(|each| each.to_lowercase() == file.to_lowercase());
    baselines::files_in(folder).into_iter().filter(|file| !is_used(file)).map(|file| folder.join(file)).collect()
}

pub fn prune(unused: &BTreeSet<PathBuf>) -> Result<(), Failure> {
    for path in unused {
        let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else { continue };
        let snapshots = folder.ancestors().nth(2).unwrap_or(Path::new(""));
        Baselines::open(folder, snapshots)
            .and_then(|mut each| each.remove(&file.to_string_lossy()))
            .map_err(Failure::Message)?;
        report::result(&format!("pruned   {}", report::printable(&shown(path))))?;
    }
    Ok(())
}
