//! Baked outputs on disk, each named by the hash of everything that it depends on.
//!
//! Builds need no lock on it: an entry appears whole or not at all, and one that is gone or damaged by the
//! time that its bytes are needed is baked again.

mod entry;
mod folder;
mod key;
mod record;
mod remote;

pub use entry::Entry;
pub use folder::{CacheFolder, CacheSize, PASSED, USUAL_CACHE_LIMIT};
pub use key::{Key, digest_of};
pub use record::{KnownFiles, Record, path_name};
pub use remote::RemoteCache;

use crate::Options;
use crate::blob::Digest;
use bloss_bundle::cbor::encode;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Why the cache cannot give an entry.
#[derive(Clone, Copy, PartialEq)]
pub enum Miss {
    Absent,
    Damaged,
}

/// There is at most one warning of each kind.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Damaged,
    Unwritable,
    DamagedRemotely,
    Unreachable,
    Refused,
}

/// It saves its record and keeps to its limit when it is dropped, which is after the bundle is written.
#[derive(Default)]
pub struct Cache {
    folder: Option<CacheFolder>,
    limit: u64,
    remote: Option<Arc<RemoteCache>>,
    record_name: Option<Digest>,
    pub earlier: Record,
    pub record: Record,
    warnings: Mutex<BTreeMap<Trouble, String>>,
}

impl Cache {
    pub fn new(options: &Options, inputs: &[PathBuf]) -> Self {
        let mut cache = Self::default();
        (cache.folder, cache.remote) = (options.cache_dir.clone().map(CacheFolder), options.remote_cache.clone());
        cache.limit = options.cache_limit.unwrap_or(USUAL_CACHE_LIMIT);
        // Fingerprints need every file read, whatever is known of it.
        cache.record_name = (!options.takes_fingerprints).then(|| Record::name(inputs));
        let read = |(name, path): (Digest, PathBuf)| Entry::open(name, &path, &File::open(&path).ok()?)?.decode();
        cache.earlier = cache.record_place().and_then(read).unwrap_or_default();
        cache.record = cache.earlier.clone();
        cache
    }

    fn record_place(&self) -> Option<(Digest, PathBuf)> {
        let (folder, name) = self.folder.as_ref().zip(self.record_name)?;
        Some((name, folder.0.join(folder::BUILDS).join(name.to_hex())))
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.entry(key.digest))
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    pub fn is_shared(&self) -> bool {
        self.remote.is_some()
    }

    fn warn(&self, trouble: Trouble, message: String) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).entry(trouble).or_insert(message);
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut *self.warnings.lock().unwrap_or_else(PoisonError::into_inner)).into_values().collect()
    }

    pub fn warn_of_damage(&self, key: &Key) -> Miss {
        let path = self.path(key).unwrap_or_default();
        self.warn(Trouble::Damaged, format!("the cache entry {} was damaged, so it was baked again", path.display()));
        Miss::Damaged
    }

    pub fn load(&self, key: &Key) -> Result<Entry, Miss> {
        let path = self.path(key).ok_or(Miss::Absent)?;
        let file = File::open(&path).map_err(|_| Miss::Absent)?;
        _ = folder::touch(&path);
        Entry::open(key.digest, &path, &file).ok_or_else(|| self.warn_of_damage(key))
    }

    fn written<T>(&self, path: &Path, written: io::Result<(T, u64)>) -> Option<T> {
        let (value, bytes) = written
            .map_err(|error| {
                let shown = path.display();
                let message = format!(
                    "cannot write the cache entry {shown}: {error}; pass another `--cache-dir`, or `--no-cache`"
                );
                self.warn(Trouble::Unwritable, message);
            })
            .ok()?;
        _ = self.folder.as_ref()?.note_added(bytes);
        Some(value)
    }

    /// Returns the entry with its bulk in the cache, if that has taken it.
    pub fn store(&self, key: &Key, entry: &Entry) -> Option<Entry> {
        let path = self.path(key)?;
        self.written(&path, entry.write(key.digest, &path))
    }

    /// Brings an entry from the remote cache into this one.
    pub fn fetch(&self, key: &Key) -> Result<Entry, Miss> {
        let (remote, path) = self.remote.as_ref().zip(self.path(key)).ok_or(Miss::Absent)?;
        let found = remote.download(key.digest).map_err(|message| self.warn(Trouble::Unreachable, message));
        let bytes = found.ok().flatten().ok_or(Miss::Absent)?;
        if !entry::is_whole(key.digest, bytes.as_ref()) {
            let message = format!(
                "the entry {} of the remote cache {remote:?} was damaged, so it was baked here",
                key.digest.to_hex()
            );
            self.warn(Trouble::DamagedRemotely, message);
            return Err(Miss::Damaged);
        }
        self.written(&path, entry::write_file(&path, &[bytes.as_ref()]).map(|length| ((), length)))
            .ok_or(Miss::Absent)?;
        self.load(key)
    }

    /// Sends an entry of this cache to the remote one. Unless it `replaces`, one that is there stays.
    pub fn share(&self, key: &Key, replaces: bool) {
        let Some((remote, path)) = self.remote.as_ref().filter(|remote| remote.takes_uploads()).zip(self.path(key))
        else {
            return;
        };
        if !replaces && remote.has(key.digest).map_err(|message| self.warn(Trouble::Unreachable, message)) != Ok(false)
        {
            return;
        }
        if let Some(bytes) = fs::read(path).ok().filter(|bytes| entry::is_whole(key.digest, bytes)) {
            _ = remote.upload(key.digest, bytes).map_err(|message| self.warn(Trouble::Refused, message));
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let Some(folder) = &self.folder else { return };
        if let Some((name, path)) = self.record_place() {
            let write = || Entry { facts: encode(&self.record), bulk: Vec::new() }.write(name, &path);
            let replaced = fs::metadata(&path).map_or(0, |found| found.len());
            // A record that is lost costs only time.
            _ = match self.record == self.earlier {
                true => folder::touch(&path),
                false => write().and_then(|(_, bytes)| folder.note_added(bytes.saturating_sub(replaced))),
            };
        }
        _ = folder.keep_within(self.limit);
    }
}
