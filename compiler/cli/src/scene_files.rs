//! Finds the scene text under a folder.

use bloss_bake::is_visible;
use std::fs;
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn is_scene_text(path: &Path) -> bool {
    has_extension(path, &["bloss", "bcfg"])
}

pub fn is_model(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb", "fbx", "obj"])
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
