//! One file of the cache: a seal, the length of a head, the head, and then runs of bulk data.
//!
//! The head has the hash of each run, so a build can lay a bundle out without reading any.

use crate::blob::{Blob, Digest};
use bloss_bundle::cbor::encode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

/// The seal and the length.
const PREAMBLE_BYTES: usize = 40;

/// What a step has made.
pub struct Entry {
    /// Its output as CBOR, less the bulk.
    pub facts: Vec<u8>,
    pub bulk: Vec<Blob>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    #[serde(with = "serde_bytes")]
    facts: Vec<u8>,
    runs: Vec<(u64, Digest)>,
}

/// Ties an entry to its name, so that neither a damaged nor a misplaced one is believed.
fn seal(name: Digest, head: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&name.0, head).into()
}

impl Head {
    /// With the offset of its first run. `None` unless it is whole, and the runs end where the entry does.
    fn read(name: Digest, mut source: impl Read, total_bytes: u64) -> Option<(Self, u64)> {
        let (mut preamble, mut bytes) = ([0; PREAMBLE_BYTES], Vec::new());
        source.read_exact(&mut preamble).ok()?;
        let length = Some(u64::from_le_bytes(*preamble.last_chunk()?)).filter(|&length| length <= total_bytes)?;
        source.take(length).read_to_end(&mut bytes).ok()?;
        let head: Self = preamble.starts_with(&seal(name, &bytes)).then(|| ciborium::from_reader(&*bytes).ok())??;
        let start = PREAMBLE_BYTES as u64 + length;
        (head.runs.iter().try_fold(start, |end, (length, _)| end.checked_add(*length))? == total_bytes)
            .then_some((head, start))
    }

    fn into_entry(self, path: &Path, mut end: u64) -> Entry {
        let path = Arc::<Path>::from(path);
        let blob = |run: (u64, Digest)| {
            end += run.0;
            Blob::in_file(Arc::clone(&path), end - run.0, run)
        };
        Entry { facts: self.facts, bulk: self.runs.into_iter().map(blob).collect() }
    }
}

impl Entry {
    pub fn decode<T: DeserializeOwned>(&self) -> Option<T> {
        ciborium::from_reader(&*self.facts).ok()
    }

    /// `None` if it is damaged. Its bulk is checked only when that is read.
    pub fn open(name: Digest, path: &Path, file: &File) -> Option<Self> {
        Head::read(name, file, file.metadata().ok()?.len()).map(|(head, start)| head.into_entry(path, start))
    }

    /// Returns the same entry with its bulk in the file, and the file's length.
    pub fn write(&self, name: Digest, path: &Path) -> io::Result<(Self, u64)> {
        let head =
            Head { facts: self.facts.clone(), runs: self.bulk.iter().map(|run| (run.length, run.digest())).collect() };
        let (encoded, bulk) = (encode(&head), self.bulk.iter().map(Blob::load).collect::<io::Result<Vec<_>>>()?);
        let start = [&seal(name, &encoded)[..], &(encoded.len() as u64).to_le_bytes(), &encoded].concat();
        let length = write_file(path, &Vec::from_iter([&*start].into_iter().chain(bulk.iter().map(|run| &run[..]))))?;
        Ok((head.into_entry(path, start.len() as u64), length))
    }
}

/// Checks every byte of an entry's file.
pub fn is_whole(name: Digest, bytes: &[u8]) -> bool {
    Head::read(name, bytes, bytes.len() as u64).is_some_and(|(head, start)| {
        let mut rest = &bytes[start as usize..];
        head.runs.iter().all(|&(length, digest)| rest.split_off(..length as usize).map(Digest::of) == Some(digest))
    })
}

/// Returns its length. Unlike a bundle it is not synced to disk, since hashes catch a torn write.
pub fn write_file(path: &Path, runs: &[&[u8]]) -> io::Result<u64> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // The user's mask decides, so that a team can share the folder.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(super::folder::UNFINISHED).tempfile_in(folder)?;
    runs.iter().try_for_each(|run| file.write_all(run))?;
    // On Windows only the standard library's rename can replace a file that another build has open.
    file.persist(path).map(drop).or_else(|refused| fs::rename(refused.file.path(), path))?;
    Ok(runs.iter().map(|run| run.len() as u64).sum())
}
