//! Holds a test's snapshots up to its baselines, and works out what is to blame.

use super::baselines::{self, Baselines, FORMAT_VERSION, Origin};
use super::discover::path_from;
use super::outcome::{Mismatch, Outcome};
use super::passes::fingerprint_now;
use crate::facts::{Difference, Fact};
use bloss_bake::{Compilation, Fingerprints, Options, fingerprint};
use bloss_bundle::stage::Framing;
use bloss_scene::testing::Test;
use std::collections::BTreeSet;
use std::path::Path;

pub const UNREADABLE: &str = "has a baseline that cannot be read";
/// More would swell the report and tell nothing new.
const MOST_DIFFERENCES: usize = 500;
/// Enough to find the tick at which two runs part, nearly always exactly.
const TRACE_DIGITS: usize = 4;

/// The files that a test's snapshots follow from.
pub fn files_read(compilation: &Compilation, test: &Test) -> Fingerprints {
    let replay = test.replay.iter().map(|path| (path.clone(), fingerprint_now(path)));
    compilation.fingerprints.clone().into_iter().chain(replay).collect()
}

/// What all the snapshots of a test of `subject` are made with. Where the project lies does not count.
pub fn origin(files: &Fingerprints, subject: &Path, Options { quality, preset, .. }: &Options) -> Origin {
    let folder = subject.parent().unwrap_or(subject);
    let named =
        files.iter().filter_map(|(path, found)| Some(format!("{}\n{}\n", path_from(folder, path), found.as_ref()?)));
    let contents: String =
        named.collect::<BTreeSet<_>>().into_iter().chain(preset.map(|preset| preset.word().to_owned())).collect();
    Origin {
        bloss: env!("CARGO_PKG_VERSION").to_owned(),
        inputs: blake3::hash(contents.as_bytes()).to_hex()[..16].to_owned(),
        quality: format!("{:?}", quality.unwrap_or_default()).to_lowercase(),
        ..Origin::default()
    }
}

/// The start of each tick's state hash.
pub struct Trace {
    digits: String,
    /// Whether any tick that differs is a failure, captured or not.
    is_exact: bool,
}

impl Trace {
    pub fn new(is_exact: bool) -> Self {
        Self { digits: String::new(), is_exact }
    }

    pub fn push(&mut self, hash: &str) {
        self.digits += &hash[..TRACE_DIGITS];
    }
}

pub struct Judge<'a> {
    baselines: &'a Baselines,
    origin: Origin,
    outcome: &'a mut Outcome,
    /// Gains each baseline as it is read.
    files: &'a mut Fingerprints,
    snapshots: Vec<String>,
}

impl<'a> Judge<'a> {
    pub fn new(
        baselines: &'a Baselines,
        origin: Origin,
        outcome: &'a mut Outcome,
        files: &'a mut Fingerprints,
    ) -> Self {
        Self { baselines, origin, outcome, files, snapshots: Vec::new() }
    }

    pub fn fail(&mut self, problem: String) {
        if !self.outcome.problems.contains(&problem) {
            self.outcome.problems.push(problem);
        }
    }

    pub fn note(&mut self, note: String) {
        if !self.outcome.notes.contains(&note) {
            self.outcome.notes.push(note);
        }
    }

    /// Claims a snapshot's name, and reads its baseline if there is one.
    pub fn baseline(&mut self, file: &str) -> Result<Option<Vec<u8>>, String> {
        if self.snapshots.iter().any(|taken| taken.to_lowercase() == file.to_lowercase()) {
            return Err(format!(
                "two of its pictures would be named {file}; give each `camera` and view a name of its own"
            ));
        }
        self.snapshots.push(file.to_owned());
        let (path, bytes) = (self.baselines.path(file), self.baselines.read(file)?);
        self.files.insert(path.clone(), bytes.as_ref().map(|bytes| fingerprint(&path, bytes)));
        Ok(bytes)
    }

    pub fn has_baseline(&self, file: &str) -> bool {
        self.baselines.path(file).exists()
    }

    pub fn pinned_camera(&self, file: &str) -> Option<Framing> {
        self.baselines.origin(file)?.camera
    }

    pub fn origin(&self) -> Origin {
        self.origin.clone()
    }

    pub fn picture_origin(&self) -> Origin {
        Origin { adapter: self.outcome.adapter.clone(), ..self.origin.clone() }
    }

    pub fn differs(&mut self, mismatch: Mismatch) {
        self.outcome.mismatches.push(mismatch);
    }

    pub fn is_new(&mut self, file: &str, actual: Vec<u8>, origin: Origin) {
        self.differs(Mismatch { is_new: true, ..Mismatch::new(file, "has no baseline".to_owned(), actual, origin) });
    }

    /// Returns whether the facts are like their baseline.
    pub fn text(
        &mut self,
        file: &str,
        facts: Fact,
        trace: Option<Trace>,
        compare: impl Fn(&Fact, &Fact) -> Vec<Difference>,
    ) -> Result<bool, String> {
        let (trace, is_exact) = trace.map_or((None, false), |Trace { digits, is_exact }| (Some(digits), is_exact));
        let version = ("version".to_owned(), Fact::Number(FORMAT_VERSION.into()));
        let actual = Fact::Record([version].into_iter().chain(facts.entries().unwrap_or_default().to_vec()).collect());
        let (text, origin) = (actual.to_ron().into_bytes(), Origin { ticks: trace, ..self.origin.clone() });
        let Some(stored) = self.baseline(file)? else {
            self.is_new(file, text, origin);
            return Ok(false);
        };
        // An update would throw away what a later bloss has stored.
        baselines::check_version(&stored).map_err(|reason| format!("cannot read {file}: {reason}"))?;
        let mut differences = match baselines::parse(&stored) {
            Ok(expected) => compare(&expected, &actual),
            Err(reason) => {
                self.differs(Mismatch::new(file, format!("{UNREADABLE}: {reason}"), text, origin));
                return Ok(false);
            }
        };
        let traces = self.baselines.origin(file).and_then(|then| then.ticks.as_deref()).zip(origin.ticks.as_deref());
        let first_digit = traces.and_then(|(then, now)| then.bytes().zip(now.bytes()).position(|(a, b)| a != b));
        let summary = match (first_digit.map(|digit| digit / TRACE_DIGITS), differences.is_empty()) {
            (Some(tick), false) => Some(format!("differs; the first tick that differs is {tick}")),
            (None, false) => Some("differs".to_owned()),
            // Beside another failure this explains it, and an update then renews the trace too.
            (Some(tick), true) if is_exact || !self.outcome.mismatches.is_empty() => {
                Some(format!("is alike where it is captured, but the first tick that differs is {tick}"))
            }
            _ => None,
        };
        let Some(summary) = summary else { return Ok(true) };
        let more_differences = differences.split_off(differences.len().min(MOST_DIFFERENCES)).len();
        self.differs(Mismatch { differences, more_differences, ..Mismatch::new(file, summary, text, origin) });
        Ok(false)
    }

    /// Adds the notes on what has changed, and returns the names of all snapshots.
    pub fn finish(mut self) -> Vec<String> {
        // Causes read before their effects.
        self.outcome.mismatches.sort_by_key(|each| (each.is_sound(), each.is_picture()));
        let known = self.outcome.mismatches.iter().filter(|each| !each.is_new && !each.summary.starts_with(UNREADABLE));
        let notes: Vec<String> =
            known.flat_map(|each| Some(blame(self.baselines.origin(&each.file)?, &each.origin))).flatten().collect();
        notes.into_iter().for_each(|note| self.note(note));
        self.snapshots
    }
}

/// Says what has changed since a baseline was made, unless that is the scene alone.
fn blame(then: &Origin, now: &Origin) -> Vec<String> {
    let things = [
        ("bloss", Some(&then.bloss), Some(&now.bloss)),
        ("the driver", then.adapter.as_ref(), now.adapter.as_ref()),
        ("`--quality`", Some(&then.quality), Some(&now.quality)),
    ];
    let is_same_scene = then.inputs == now.inputs;
    let changed = things.into_iter().filter_map(|(thing, then, now)| {
        then.zip(now).filter(|(a, b)| a != b).map(|(then, now)| {
            if is_same_scene {
                format!("the scene has not changed since the baseline, but {thing} has: {then} → {now}")
            } else {
                format!("besides the scene, {thing} has changed since the baseline: {then} → {now}")
            }
        })
    });
    let mut notes: Vec<String> = changed.collect();
    if notes.is_empty() && is_same_scene {
        let version = &now.bloss;
        notes.push(format!(
            "the scene has not changed: the baseline was edited, or made by another build of bloss {version}"
        ));
    }
    notes
}
