//! Tells whether anything that a build looked at has changed since.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// What can be known of a file or a folder without reading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    length: u64,
    /// Since 1970.
    modified: Option<Duration>,
    /// Its inode and the time of its last change, which tell of a rename or a copy that keeps the date.
    #[cfg(unix)]
    identity: (u64, i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let found = fs::metadata(Path::new(".").join(path)).ok()?;
        Some(Self {
            length: found.len(),
            modified: found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()),
            #[cfg(unix)]
            identity: (found.ino(), found.ctime(), found.ctime_nsec()),
        })
    }

    /// Whether any change from now on will give another stamp. A file system's clock moves in steps, which
    /// are up to two seconds on one that stores no fractions.
    pub fn is_settled(&self) -> bool {
        #[cfg(unix)]
        let changed = u64::try_from(self.identity.1).ok().map(|seconds| Duration::new(seconds, self.identity.2 as u32));
        #[cfg(not(unix))]
        let changed = self.modified;
        changed.zip(SystemTime::now().duration_since(UNIX_EPOCH).ok()).is_some_and(|(changed, now)| {
            now > changed + Duration::from_millis(if changed.subsec_nanos() == 0 { 2100 } else { 100 })
        })
    }
}

/// Each path that was tried, as it was spelled, whether anything was there or not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

impl Stamps {
    pub fn of<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), Stamp::of(path))).collect())
    }

    /// Call it before reading, so that a change during the build shows afterwards.
    pub(crate) fn note(&mut self, path: &Path) {
        if !self.0.contains_key(path) {
            self.0.insert(path.to_owned(), Stamp::of(path));
        }
    }

    /// The same paths as they are now.
    pub fn renewed(&self) -> Self {
        Self::of(self.0.keys())
    }
}
