//! Finds the scene text under a folder.

use bloss_bake::is_visible;
use bloss_bundle::schema::Names;
use bloss_scene::{has_extension, is_scene_text};
use std::fs;
use std::path::{Path, PathBuf};

pub fn is_model(path: &Path) -> bool {
    has_extension(path, Names::MODEL_EXTENSIONS)
}

/// In order of their paths. Hidden folders and links to folders are not entered, and nor are more
/// than `most_folders`, the nearest first.
pub fn under(folder: &Path, most_folders: usize) -> Vec<PathBuf> {
    let (mut files, mut folders, mut next) = (Vec::new(), vec![folder.to_owned()], 0);
    while let Some(folder) = folders.get(next).filter(|_| next < most_folders) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_visible) {
            match entry.path() {
                path if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(path),
                path if is_scene_text(&path) && path.is_file() => files.push(path),
                _ => {}
            }
        }
        next += 1;
    }
    files.sort();
    files
}
