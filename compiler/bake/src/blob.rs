//! Bytes that are known by their hash, and need not be in memory. Sources wait as blobs until their step
//! runs, and its output until the bundle is written, so that a build holds only what it is working on.

use bloss_scene::{Code, Problem};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// So much of what waits stays in memory, so that a small build needs no temporary file.
const KEPT_BYTES: u64 = 32 << 20;

/// A BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn to_hex(self) -> String {
        blake3::Hash::from(self.0).to_hex().to_string()
    }
}

#[derive(Clone, Debug)]
enum Place {
    Memory(Arc<Vec<u8>>),
    /// A file that others can change, and an offset.
    File(Arc<Path>, u64),
    Scratch(Arc<Mutex<File>>, u64),
}

#[derive(Clone, Debug)]
pub struct Blob {
    pub length: u64,
    digest: OnceLock<Digest>,
    place: Place,
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len() as u64, digest: OnceLock::new(), place: Place::Memory(Arc::new(bytes)) }
    }
}

pub fn read_at(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length.min(file.metadata()?.len()) as usize)?;
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Blob {
    pub fn in_file(path: Arc<Path>, offset: u64, (length, digest): (u64, Digest)) -> Self {
        Self { length, digest: digest.into(), place: Place::File(path, offset) }
    }

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| match &self.place {
            Place::Memory(bytes) => Digest::of(bytes),
            _ => unreachable!("a blob is hashed before it leaves memory"),
        })
    }

    /// Bytes that no longer have the blob's hash are an error of the kind `InvalidData`.
    pub fn load(&self) -> io::Result<Arc<Vec<u8>>> {
        let bytes = match &self.place {
            Place::Memory(bytes) => return Ok(Arc::clone(bytes)),
            Place::Scratch(file, offset) => {
                return read_at(&file.lock().unwrap_or_else(PoisonError::into_inner), *offset, self.length)
                    .map(Arc::new);
            }
            Place::File(path, offset) => read_at(&File::open(path)?, *offset, self.length)?,
        };
        let changed = || io::Error::new(io::ErrorKind::InvalidData, "it changed during the build");
        (Digest::of(&bytes) == self.digest()).then(|| Arc::new(bytes)).ok_or_else(changed)
    }

    /// [`load`](Self::load), for a step's source.
    pub fn read(&self) -> Result<Arc<Vec<u8>>, Problem> {
        let help = "build again; if that fails too, run `bloss cache clean`";
        self.load().map_err(|error| Problem::new(Code::MissingFile, format!("cannot read it again: {error}"), help))
    }
}

/// An unnamed temporary file, for what does not fit in the memory that is set aside.
#[derive(Default)]
pub struct Scratch {
    kept_bytes: Mutex<u64>,
    file: OnceLock<Option<Arc<Mutex<File>>>>,
}

impl Scratch {
    /// Whether so much more may stay in memory, which then counts.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        let mut kept = self.kept_bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = *kept + bytes <= KEPT_BYTES;
        *kept += if fits { bytes } else { 0 };
        fits
    }

    pub fn keep(&self, blob: Blob) -> Blob {
        blob.digest();
        let Place::Memory(bytes) = &blob.place else { return blob };
        let place = (!self.has_room_for(blob.length)).then(|| self.append(&[bytes])).flatten();
        Blob { place: place.unwrap_or(blob.place), ..blob }
    }

    /// The runs, one after another. `None` if there is no disk space for them.
    pub fn put_away(&self, runs: &[&[u8]], digest: Digest) -> Option<Blob> {
        Some(Blob {
            length: runs.iter().map(|run| run.len() as u64).sum(),
            digest: digest.into(),
            place: self.append(runs)?,
        })
    }

    fn append(&self, runs: &[&[u8]]) -> Option<Place> {
        let shared = self.file.get_or_init(|| tempfile::tempfile().ok().map(Mutex::new).map(Arc::new)).as_ref()?;
        let mut file = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let offset = file.seek(SeekFrom::End(0)).ok()?;
        runs.iter().try_for_each(|run| file.write_all(run)).ok()?;
        Some(Place::Scratch(Arc::clone(shared), offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_in_memory_comes_back_from_the_file() {
        let (scratch, contents) =
            (Scratch::default(), [0, 1, 2, 3].map(|fill| vec![fill; KEPT_BYTES as usize / 2 - 1]));
        let kept = contents.clone().map(|bytes| scratch.keep(bytes.into()));
        assert_eq!(kept.each_ref().map(|blob| matches!(blob.place, Place::Memory(_))), [true, true, false, false]);
        assert!(kept.iter().zip(contents).rev().all(|(blob, bytes)| *blob.load().unwrap() == bytes));
    }

    #[test]
    fn a_file_that_has_changed_is_not_taken_for_the_blob() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let blob = Blob::in_file(file.path().into(), 1, (2, Digest::of(b"bc")));
        std::fs::write(&file, "abcd").unwrap();
        assert_eq!(*blob.load().unwrap(), b"bc");
        for changed in ["abxd", "ab"] {
            std::fs::write(&file, changed).unwrap();
            assert!(blob.read().unwrap_err().message.contains("changed during the build"));
        }
    }
}
