//! `bloss new`.

use crate::{Failure, report};
use bloss_bundle::write_atomically;
use std::path::Path;

/// The project file is last, so that a folder is no project until it is whole.
const FILES: [(&str, &str); 4] = [
    ("scenes/main.bloss", include_str!("template/main.bloss")),
    ("scenes/props.bloss", include_str!("template/props.bloss")),
    ("common.bcfg", include_str!("template/common.bcfg")),
    ("bloss.ron", include_str!("template/project.ron")),
];
const IGNORE_FILE: (&str, &str) = (".gitignore", "/build/\n/bloss-report/\n");

pub fn run(folder: &Path) -> Result<(), Failure> {
    let is_taken = |name: &str| folder.join(name).symlink_metadata().is_ok();
    if let Some((name, _)) = FILES.iter().rev().find(|(name, _)| is_taken(name)) {
        let shown = folder.join(name);
        return Err(Failure::Message(format!("{} is there already; name a new folder", shown.display())));
    }
    for (name, text) in Some(IGNORE_FILE).filter(|(name, _)| !is_taken(name)).into_iter().chain(FILES) {
        let path = folder.join(name);
        write_atomically(&path, text.as_bytes()).map_err(|error| {
            Failure::Message(format!("cannot write {}: {error}; name another folder", path.display()))
        })?;
    }
    report::status(
        "Created",
        &format!("a project in {}. In that folder:", report::printable(&folder.to_string_lossy())),
    );
    report::to_stderr(
        "  bloss run     plays scenes/main.bloss, and shows each change that you save\n  \
         bloss test    runs its test\n  \
         bloss build   writes its bundle into build/",
    );
    Ok(())
}
