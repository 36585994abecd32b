//! What a run of tests found. It is saved with the report, for `--accept` and `merge-reports`.

use super::baselines::{Origin, SOUND_FILE};
use crate::Failure;
use crate::facts::Difference;
use base64::prelude::{BASE64_STANDARD, Engine};
use bloss_player::parts::{check_version, read_file};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub const RESULTS_FILE: &str = "results.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub version: u32,
    pub shards: Vec<Shard>,
    pub seconds: f64,
    pub tests: Vec<Outcome>,
    /// Baselines that no test reads.
    pub unused: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
    /// Tells runs of different tests apart.
    pub suite: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Failed,
    /// Its baselines were rewritten, and nothing else was wrong.
    Updated,
    Passed,
    /// It passed before, and nothing that it depends on has changed.
    Unchanged,
    /// It says `skip: true`.
    Skipped,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    pub file: String,
    pub test: String,
    pub status: Status,
    pub seconds: f64,
    /// Of a test that drew.
    pub adapter: Option<String>,
    /// Failures that no new baseline would cure, each ready to print.
    pub problems: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    /// The mismatches have become the baselines.
    pub is_rewritten: bool,
    pub notes: Vec<String>,
}

impl Outcome {
    /// A test counts as failed until it is known not to have.
    pub fn failed(name: &str, file: &str, test: &str) -> Self {
        Self {
            name: name.to_owned(),
            file: file.to_owned(),
            test: test.to_owned(),
            status: Status::Failed,
            seconds: 0.0,
            adapter: None,
            problems: Vec::new(),
            mismatches: Vec::new(),
            is_rewritten: false,
            notes: Vec::new(),
        }
    }
}

/// A snapshot that is not like its baseline, or has none.
#[derive(Serialize, Deserialize)]
pub struct Mismatch {
    /// Its name in the test's folder.
    pub file: String,
    pub summary: String,
    pub is_new: bool,
    /// The first of them, and how many more there are.
    pub differences: Vec<Difference>,
    pub more_differences: usize,
    pub actual: Bytes,
    /// Of a picture or a sound.
    pub expected: Option<Bytes>,
    pub heat_map: Option<Bytes>,
    /// The picture from a camera fitted to the scene as it now is, if the baseline's no longer fits.
    pub reframed: Option<Bytes>,
    /// Of the snapshot that would become the baseline.
    pub origin: Origin,
}

impl Mismatch {
    pub fn new(file: &str, summary: String, actual: Vec<u8>, origin: Origin) -> Self {
        Self {
            file: file.to_owned(),
            summary,
            is_new: false,
            differences: Vec::new(),
            more_differences: 0,
            actual: Bytes(actual),
            expected: None,
            heat_map: None,
            reframed: None,
            origin,
        }
    }

    pub fn new_baseline(&self) -> &[u8] {
        &self.reframed.as_ref().unwrap_or(&self.actual).0
    }

    pub fn is_sound(&self) -> bool {
        self.file == SOUND_FILE
    }

    pub fn is_picture(&self) -> bool {
        self.file.ends_with(".png")
    }
}

/// A file's contents, stored as Base64.
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn to_base64(&self) -> String {
        BASE64_STANDARD.encode(&self.0)
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_base64())
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

impl Results {
    pub fn new(shard: Option<Shard>) -> Self {
        Self {
            version: FORMAT_VERSION,
            shards: Vec::from_iter(shard),
            seconds: 0.0,
            tests: Vec::new(),
            unused: Vec::new(),
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    /// Joins the results in some reports, or in folders of reports, other than `except`.
    pub fn gather(reports: &[PathBuf], except: Option<&Path>) -> Result<Self, Failure> {
        let (mut all, mut seen) = (Self::new(None), Vec::new());
        let except = except.and_then(|folder| folder.join(RESULTS_FILE).canonicalize().ok());
        for report in reports {
            let mut files = results_in(report);
            files.retain(|file| file.canonicalize().ok() != except || file.parent() == Some(report));
            if files.is_empty() {
                let cure = "name a folder that `bloss test --report` wrote";
                return Err(Failure::Message(format!("there is no {RESULTS_FILE} in {}; {cure}", report.display())));
            }
            for file in files {
                if seen.contains(&file.canonicalize().ok()) {
                    continue;
                }
                seen.push(file.canonicalize().ok());
                let one = Self::read(&file)
                    .map_err(|reason| Failure::Message(format!("cannot read {}: {reason}", file.display())))?;
                all.shards.extend(one.shards);
                all.seconds += one.seconds;
                all.tests.extend(one.tests);
                all.unused.extend(one.unused);
            }
        }
        all.unused.sort();
        all.unused.dedup();
        Ok(all)
    }

    pub fn read(file: &Path) -> Result<Self, String> {
        let bytes = read_file(file).map_err(|error| format!("{error}; check that path"))?;
        Self::check_version(&bytes)?;
        serde_json::from_slice(&bytes).map_err(|error| format!("it is damaged ({error}); download it again"))
    }

    pub fn check_version(bytes: &[u8]) -> Result<(), String> {
        check_version(&mut serde_json::Deserializer::from_slice(bytes), "Results", FORMAT_VERSION)
    }

    /// The first few shards that should be among these and are not.
    pub fn missing_shards(&self) -> Vec<String> {
        let siblings =
            self.shards.iter().flat_map(|shard| (1..=shard.count).map(|number| Shard { number, ..shard.clone() }));
        let missing = siblings.filter(|shard| !self.shards.contains(shard)).take(1000);
        let missing: BTreeSet<(u32, u32)> = missing.map(|shard| (shard.count, shard.number)).collect();
        missing.into_iter().take(10).map(|(count, number)| format!("{number}/{count}")).collect()
    }
}

fn results_in(report: &Path) -> Vec<PathBuf> {
    if let Some(file) = [report.to_owned(), report.join(RESULTS_FILE)].into_iter().find(|path| path.is_file()) {
        return vec![file];
    }
    let inside = fs::read_dir(report).into_iter().flatten().flatten().map(|entry| entry.path().join(RESULTS_FILE));
    let mut files: Vec<PathBuf> = inside.filter(|file| file.is_file()).collect();
    files.sort();
    files
}
