//! The cache's folder: what in it is ours, how large that is, and making it smaller.

use crate::blob::Digest;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub const USUAL_CACHE_LIMIT: u64 = 10 << 30;
/// The folder for the tests that have passed.
pub const PASSED: &str = "passed";
pub(super) const BUILDS: &str = "builds";
/// How the name of a file starts while it is written.
pub(super) const UNFINISHED: &str = ".bloss-";
/// A running total, so that a build need not list the folder. It errs on the high side.
const TOTAL: &str = "bloss-cache-bytes";
/// After this long, an unfinished file has been left by a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub struct CacheFolder(pub PathBuf);

#[derive(Clone, Copy, Debug, Default)]
pub struct CacheSize {
    pub files: usize,
    pub bytes: u64,
}

impl CacheSize {
    fn and(self, bytes: u64) -> Self {
        Self { files: self.files + 1, bytes: self.bytes + bytes }
    }
}

struct Listed {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

fn is_hex(name: &str, length: usize) -> bool {
    name.len() == length && name.bytes().all(|letter| letter.is_ascii_hexdigit())
}

/// Another build may remove a file at any time.
fn unless_gone<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

fn named_entries(folder: &Path) -> io::Result<Vec<(String, fs::DirEntry)>> {
    let named = |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, entry));
    unless_gone(fs::read_dir(folder).map(|entries| entries.flatten().filter_map(named).collect()))
}

/// Marks a file as just used, which the limit goes by.
pub(super) fn touch(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.set_modified(SystemTime::now())
}

impl CacheFolder {
    pub(super) fn entry(&self, name: Digest) -> PathBuf {
        let hex = name.to_hex();
        self.0.join(&hex[..2]).join(&hex[2..])
    }

    /// Only files with the names that bloss gives, since the folder may hold anything else.
    fn list(&self) -> io::Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for (name, folder) in named_entries(&self.0)? {
            let length = if is_hex(&name, 2) { 62 } else { 64 };
            if length == 64 && ![PASSED, BUILDS].contains(&&*name) || !folder.file_type()?.is_dir() {
                continue;
            }
            for (name, entry) in named_entries(&folder.path())? {
                let Some(found) = entry.metadata().ok().filter(fs::Metadata::is_file) else { continue };
                let used = found.modified()?;
                let is_abandoned =
                    name.starts_with(UNFINISHED) && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
                if is_hex(&name, length) || is_abandoned {
                    listed.push(Listed { path: entry.path(), bytes: found.len(), used });
                }
            }
        }
        Ok(listed)
    }

    pub fn size(&self) -> io::Result<CacheSize> {
        Ok(self.list()?.iter().fold(CacheSize::default(), |size, each| size.and(each.bytes)))
    }

    /// Replaces the running total, which is `None` while it is unknown. Builds take turns at this.
    fn update_total(&self, update: impl FnOnce(Option<u64>) -> io::Result<Option<u64>>) -> io::Result<()> {
        let (mut file, mut text) =
            (File::options().read(true).write(true).create(true).truncate(false).open(self.0.join(TOTAL))?, Vec::new());
        // Where there are no locks, the total is only less exact.
        _ = file.lock();
        (&file).take(64).read_to_end(&mut text)?;
        let Some(total) = update(String::from_utf8_lossy(&text).trim().parse().ok())? else { return Ok(()) };
        file.rewind()?;
        write!(file, "{total:20}").and_then(|()| file.set_len(20))
    }

    pub(super) fn note_added(&self, bytes: u64) -> io::Result<()> {
        self.update_total(|total| Ok(total.map(|total| total.saturating_add(bytes))))
    }

    /// Over the limit, it goes down to nine tenths of that, so that the next build need not trim again.
    pub(super) fn keep_within(&self, limit: u64) -> io::Result<()> {
        self.update_total(|total| {
            let is_over = total.is_none_or(|total| total > limit);
            is_over.then(|| self.remove_oldest(limit, limit / 10 * 9).map(|[_, left]| left.bytes)).transpose()
        })
    }

    /// Removes what was used longest ago, until at most `kept_bytes` are left. Returns what went, and what is left.
    pub fn clean(&self, kept_bytes: u64) -> io::Result<[CacheSize; 2]> {
        let sizes @ [gone, left] = self.remove_oldest(kept_bytes, kept_bytes)?;
        if gone.files > 0 {
            self.update_total(|_| Ok(Some(left.bytes)))?;
        }
        Ok(sizes)
    }

    fn remove_oldest(&self, limit: u64, kept_bytes: u64) -> io::Result<[CacheSize; 2]> {
        let mut listed = self.list()?;
        listed.sort_by_key(|each| each.used);
        let (total, mut gone) = (listed.iter().map(|each| each.bytes).sum::<u64>(), CacheSize::default());
        let (is_enough, mut refusal) = (|gone: CacheSize| total - gone.bytes <= kept_bytes && kept_bytes > 0, None);
        for Listed { path, bytes, .. } in listed.iter().filter(|_| total > limit || limit == 0) {
            if is_enough(gone) {
                break;
            }
            // One that is another user's, or in use, must not keep all the newer ones.
            match unless_gone(fs::remove_file(path)) {
                Ok(()) => gone = gone.and(*bytes),
                Err(error) => refusal = Some(error),
            }
        }
        if let Some(error) = refusal.filter(|_| !is_enough(gone)) {
            return Err(error);
        }
        Ok([gone, CacheSize { files: listed.len() - gone.files, bytes: total - gone.bytes }])
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_removed_does_not_stop_the_cleaning() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let cache = CacheFolder(folder.path().to_owned());
    let paths = [0, 1, 2].map(|age| cache.entry(Digest([age; 32])));
    for (path, age) in paths.iter().zip(0..) {
        super::entry::write_file(path, &[b"0123456789"]).unwrap();
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(100 * age)).unwrap();
    }
    let allow = |mode| fs::set_permissions(paths[2].parent().unwrap(), fs::Permissions::from_mode(mode)).unwrap();
    allow(0o555);
    let cleaned = cache.clean(20);
    allow(0o755);
    assert!(cleaned.unwrap()[1].bytes == 20 && paths[0].exists());
}
