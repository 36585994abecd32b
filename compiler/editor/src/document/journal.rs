//! Copies of unsaved work, which outlast a crash.
//!
//! Each editor has a folder of its own, and holds a lock in it for as long as it lives. A folder whose lock is free
//! was left by one that died.

use bloss_bundle::write_atomically;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const LOCK: &str = "lock";

#[derive(Serialize, Deserialize)]
pub struct Work {
    /// For whoever looks into the folder.
    pub file: String,
    /// The saved text that it started from.
    pub base: String,
    pub text: String,
}

/// Work that a dead editor left.
pub struct Orphan {
    pub path: PathBuf,
    pub work: Work,
    copy: PathBuf,
}

impl Orphan {
    pub fn forget(self) {
        _ = fs::remove_file(&self.copy);
        self.copy.parent().into_iter().for_each(remove_if_empty);
    }
}

pub struct Journal {
    folder: PathBuf,
    /// Made with the first copy.
    own: Option<(PathBuf, File)>,
}

fn copy_name(path: &Path) -> String {
    format!("{}.json", &blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()[..32])
}

fn remove_if_empty(folder: &Path) {
    if fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name() == LOCK)) {
        _ = fs::remove_dir_all(folder);
    }
}

impl Journal {
    /// Not the cache, which people and programs clear without asking.
    pub fn usual_folder() -> PathBuf {
        dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir).join("bloss/unsaved")
    }

    pub fn new(folder: PathBuf) -> Self {
        Self { folder, own: None }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn keep(&mut self, path: &Path, base: &str, text: &str) -> io::Result<()> {
        let (folder, _) = match &mut self.own {
            Some(own) => own,
            none => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
                let folder = self.folder.join(format!("{now}-{}", std::process::id()));
                fs::create_dir_all(&folder)?;
                let lock = File::create(folder.join(LOCK))?;
                // Without locks, a second editor only offers work that it need not.
                _ = lock.try_lock();
                none.insert((folder, lock))
            }
        };
        let work = Work { file: path.display().to_string(), base: base.to_owned(), text: text.to_owned() };
        write_atomically(&folder.join(copy_name(path)), &serde_json::to_vec(&work)?)
    }

    pub fn forget(&self, path: &Path) {
        self.own.iter().for_each(|(folder, _)| _ = fs::remove_file(folder.join(copy_name(path))));
    }

    /// The oldest first.
    pub fn orphans(&self, path: &Path) -> Vec<Orphan> {
        let mut folders: Vec<PathBuf> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.sort();
        let orphan = |folder: PathBuf| {
            let copy = folder.join(copy_name(path));
            let work = serde_json::from_slice(&fs::read(&copy).ok()?).ok()?;
            let is_held = |lock: File| matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
            (!File::open(folder.join(LOCK)).is_ok_and(is_held)).then(|| Orphan { path: path.to_owned(), work, copy })
        };
        folders.into_iter().filter_map(orphan).collect()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if let Some((folder, lock)) = self.own.take() {
            drop(lock);
            remove_if_empty(&folder);
        }
    }
}
