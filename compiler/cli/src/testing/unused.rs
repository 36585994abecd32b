//! Baselines that no test reads.

use super::baselines::{Baselines, ORIGINS_FILE};
use super::cases::Suite;
use super::discover::{caseless, shown};
use crate::{Failure, report};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

fn open(folder: &Path) -> Result<Baselines, String> {
    Baselines::open(folder, folder.ancestors().nth(2).unwrap_or(Path::new("")))
}

/// The baselines of tests and files that are gone. Tests that a filter or a shard leaves out, or
/// that an error may hide, keep theirs, and so do those that another command runs.
pub fn of_no_test(suite: &Suite) -> BTreeSet<PathBuf> {
    let unreadable = suite.unreadable.iter().map(|&subject| &suite.subjects[subject].folder);
    let kept: HashSet<PathBuf> =
        suite.cases.iter().map(|case| &case.folder).chain(unreadable).map(|folder| caseless(folder)).collect();
    let inputs_by_folder: HashMap<PathBuf, Vec<PathBuf>> = suite
        .subjects
        .iter()
        .map(|each| (caseless(&each.folder), each.inputs.iter().map(|input| caseless(input)).collect()))
        .collect();
    let is_unused = |folder: &Path, baselines: &Baselines| {
        let sources = baselines.sources();
        let inputs = folder.parent().and_then(|parent| inputs_by_folder.get(&caseless(parent)));
        let were_all_read =
            inputs.is_some_and(|inputs| sources.iter().all(|each| !each.exists() || inputs.contains(&caseless(each))));
        sources.first().is_some_and(|file| !file.exists() || were_all_read)
    };

    let mut unused = BTreeSet::new();
    let mut pending = suite.baseline_trees.clone();
    while let Some(folder) = pending.pop() {
        if kept.contains(&caseless(&folder)) {
            continue;
        }
        if folder.join(ORIGINS_FILE).is_file() {
            unused.extend(open(&folder).iter().filter(|each| is_unused(&folder, each)).flat_map(Baselines::files));
        } else {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            pending.extend(
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
            );
        }
    }
    unused
}

/// The baselines in a test's folder besides those that it uses.
pub fn left_over(folder: &Path, used: &[String]) -> Vec<PathBuf> {
    let used: HashSet<PathBuf> = used.iter().map(|file| caseless(&folder.join(file))).collect();
    open(folder).iter().flat_map(Baselines::files).filter(|path| !used.contains(&caseless(path))).collect()
}

pub fn prune(unused: &BTreeSet<PathBuf>) -> Result<(), Failure> {
    for path in unused {
        let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else { continue };
        open(folder).and_then(|mut each| each.remove(&file.to_string_lossy())).map_err(Failure::Message)?;
        report::result(&format!("pruned   {}", report::printable(&shown(path))))?;
    }
    Ok(())
}
