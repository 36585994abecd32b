//! Baked outputs on disk, each named by the hash of everything that it depends on.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Serialize for Key {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl Key {
    /// `step` names a baker and its version, which must change whenever its output does.
    pub fn new(step: &str, settings: &impl Serialize, inputs: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        let lengths: Vec<u64> = inputs.iter().map(|input| input.len() as u64).collect();
        ciborium::into_writer(&(env!("CARGO_PKG_VERSION"), step, settings, lengths), &mut hasher)
            .expect("plain data encodes");
        for input in inputs {
            hasher.update(input);
        }
        Self(hasher.finalize())
    }

    /// Ties an entry to its key, so that neither a damaged nor a misplaced one is believed.
    fn seal(&self, payload: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), payload)
    }
}

pub struct Cache {
    folder: Option<PathBuf>,
    warning: OnceLock<String>,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, warning: OnceLock::new() }
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let hex = key.0.to_hex();
        Some(self.folder.as_ref()?.join(&hex[..2]).join(&hex[2..]))
    }

    pub fn load<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let path = self.path(key)?;
        let entry = fs::read(&path).ok()?;
        let whole = entry.split_first_chunk().filter(|(seal, payload)| key.seal(payload) == **seal);
        let value = whole.and_then(|(_, payload)| ciborium::from_reader(payload).ok());
        if value.is_none() {
            self.warning
                .get_or_init(|| format!("the cache entry {} was damaged, so it was baked again", path.display()));
        }
        value
    }

    pub fn store(&self, key: Key, value: &impl Serialize) {
        let Some(path) = self.path(key) else { return };
        let mut payload = Vec::new();
        ciborium::into_writer(value, &mut payload).expect("plain data encodes");
        if let Err(error) = write_entry(&path, key.seal(&payload), &payload) {
            self.warning.get_or_init(|| {
                format!(
                    "cannot write the cache entry {}: {error}; pass another `--cache-dir`, or `--no-cache`",
                    path.display()
                )
            });
        }
    }

    pub fn into_warning(self) -> Option<String> {
        self.warning.into_inner()
    }
}

/// Unlike a bundle, an entry is not synced to disk: its seal catches a torn write.
fn write_entry(path: &Path, seal: blake3::Hash, payload: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(seal.as_bytes())?;
    file.write_all(payload)?;
    file.persist(path)?;
    Ok(())
}
