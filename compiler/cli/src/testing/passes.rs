//! Remembers the tests that passed, in the cache folder, so that they need not run again.

use super::cases::Case;
use super::discover::Subject;
use crate::arguments::Build;
use bloss_bake::{Fingerprints, Options, fingerprint, project_root};
use bloss_scene::testing::normalised;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
struct Pass {
    /// A hash of all that the result depends on besides files.
    conditions: String,
    /// Its inputs and its baselines.
    files: Fingerprints,
    snapshots: Vec<String>,
}

pub struct Passes<'a> {
    folder: PathBuf,
    build: &'a Build,
    /// A hash of this executable, since builds of one version number can differ.
    program: String,
}

pub fn fingerprint_now(path: &Path) -> Option<String> {
    bloss_player::parts::read_file(path).ok().map(|bytes| fingerprint(path, &bytes))
}

impl<'a> Passes<'a> {
    /// `None` if there is no cache.
    pub fn new(build: &'a Build) -> Option<Self> {
        let folder = build.options().cache_dir?.join(bloss_bake::PASSED);
        Some(Self { folder, build, program: fingerprint_now(&std::env::current_exe().ok()?)? })
    }

    /// Each test has one entry, so the folder grows with the tests and not with the runs.
    fn path(&self, case: &Case) -> PathBuf {
        self.folder.join(blake3::hash(normalised(&case.folder).as_os_str().as_encoded_bytes()).to_hex().as_str())
    }

    fn conditions(&self, subject: &Subject, case: &Case, adapter: Option<&str>) -> String {
        let places =
            subject.inputs.iter().flat_map(|input| [input.clone(), project_root(input, self.build.root.as_deref())]);
        let places: Vec<PathBuf> = places.map(|path| normalised(&path)).collect();
        let Options { quality, preset, profile, .. } = self.build.options();
        let all = (&self.program, places, &case.test, adapter, quality, preset, profile, self.build.deny_warnings);
        blake3::hash(format!("{all:?}").as_bytes()).to_hex().to_string()
    }

    /// The snapshots that the test takes, if it passed and nothing has changed since.
    pub fn still_holds(&self, subject: &Subject, case: &Case, adapter: Option<&str>) -> Option<Vec<String>> {
        let pass: Pass = serde_json::from_slice(&fs::read(self.path(case)).ok()?).ok()?;
        let is_same = pass.conditions == self.conditions(subject, case, adapter)
            && pass.files.iter().all(|(path, then)| fingerprint_now(path) == *then);
        is_same.then_some(pass.snapshots)
    }

    /// An entry that cannot be written, or is torn, only means that the test runs again.
    pub fn remember(
        &self,
        subject: &Subject,
        case: &Case,
        adapter: Option<&str>,
        files: Fingerprints,
        snapshots: &[String],
    ) {
        let pass = Pass {
            conditions: self.conditions(subject, case, adapter),
            files: files.into_iter().map(|(path, found)| (std::path::absolute(&path).unwrap_or(path), found)).collect(),
            snapshots: snapshots.to_vec(),
        };
        if let (Ok(()), Ok(text)) = (fs::create_dir_all(&self.folder), serde_json::to_vec(&pass)) {
            _ = fs::write(self.path(case), text);
        }
    }

    pub fn forget(&self, case: &Case) {
        _ = fs::remove_file(self.path(case));
    }
}
