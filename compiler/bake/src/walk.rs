//! Finds the files under a folder.

use crate::is_visible;
use std::fs;
use std::path::{Path, PathBuf};

/// In order of their paths. Hidden folders and links to folders are not entered, and nor are more
/// than `most_folders`, the nearest first.
pub fn files_under(folder: &Path, most_folders: usize, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut folders, mut next) = (Vec::new(), vec![folder.to_owned()], 0);
    while let Some(folder) = folders.get(next).filter(|_| next < most_folders) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_visible) {
            match entry.path() {
                path if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(path),
                path if is_wanted(&path) && path.is_file() => files.push(path),
                _ => {}
            }
        }
        next += 1;
    }
    files.sort();
    files
}
