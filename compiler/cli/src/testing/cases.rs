//! Lists the tests of the files that were found, without reading any asset, and picks those to run.

use super::discover::{Found, Subject, caseless, shown};
use crate::arguments::Test as Arguments;
use crate::{Failure, file_name, report};
use bloss_bake::has_match_beside;
use bloss_bake::{Compilation, Goal, canonical, short_hash};
use bloss_scene::testing::{Test, matches_name};
use bloss_scene::{Code, Diagnostic};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

/// What a test goes by, for its folder and for `bloss run --test`.
pub fn name_or_default(test: &str) -> &str {
    if test.is_empty() { "default" } else { test }
}

/// One test of one file.
pub struct Case {
    pub subject: usize,
    /// `file`, or `file::test`.
    pub name: String,
    /// The name that the scene gives it.
    pub test: String,
    pub folder: PathBuf,
    pub is_skipped: bool,
    pub draws: bool,
    /// The earlier test that has its folder.
    pub clashes_with: Option<String>,
    is_selected: bool,
}

pub struct Suite {
    pub subjects: Vec<Subject>,
    /// Of every subject, whether selected or not.
    pub cases: Vec<Case>,
    /// Subjects whose text has errors, so that their tests may not all be known.
    pub unreadable: Vec<usize>,
    pub baseline_trees: Vec<PathBuf>,
    /// A hash of the names that pass the filter, which all shards of one run share.
    pub id: String,
}

impl Suite {
    pub fn list(arguments: &Arguments, found: Found) -> Result<Self, Failure> {
        let Found { subjects, has_folder, named, baseline_trees } = found;
        let options = arguments.build.options();
        let check = |subject: &Subject| Listing::of(&bloss_bake::compile(&subject.inputs, Goal::Syntax, &options, &()));
        let listings: Vec<Listing> = subjects.par_iter().map(check).collect();
        // A file that another includes is tested as part of that.
        let parts: HashSet<PathBuf> = listings.iter().flat_map(|listing| listing.included.clone()).collect();
        let is_part = |file: &PathBuf| !named.contains(file) && parts.contains(&canonical(file));
        let whole = subjects.into_iter().zip(listings).filter(|(subject, _)| !is_part(&subject.file));
        let (subjects, listings): (Vec<Subject>, Vec<Listing>) = whole.unzip();
        if has_folder {
            warn_of_idle_patterns(&listings, arguments.build.deny_warnings)?;
        }

        let (mut cases, mut owners) = (Vec::new(), HashMap::new());
        for (index, (subject, listing)) in subjects.iter().zip(&listings).enumerate() {
            let file = shown(&subject.file);
            let tests = listing.tests.iter().map(|test| (test.name.as_str(), test.settings.skip, test.draws()));
            for (test, is_skipped, draws) in tests.chain(listing.tests.is_empty().then_some(("", false, false))) {
                let name = if test.is_empty() { file.clone() } else { format!("{file}::{test}") };
                let folder = subject.folder.join(file_name::safe(name_or_default(test)));
                let clashes_with = owners.insert(caseless(&folder), name.clone());
                let is_selected =
                    arguments.filter.is_empty() || arguments.filter.iter().any(|text| passes(text, &name));
                let test = test.to_owned();
                cases.push(Case { subject: index, name, test, folder, is_skipped, draws, clashes_with, is_selected });
            }
        }
        if let Some(text) = arguments.filter.iter().find(|text| !cases.iter().any(|case| passes(text, &case.name))) {
            return Err(Failure::Message(format!(
                "no test matches `--filter {text}`; run with `--list` alone to see their names"
            )));
        }
        let mut matching: Vec<&mut Case> = cases.iter_mut().filter(|case| case.is_selected).collect();
        let id = short_hash(matching.iter().map(|case| format!("{}\n", case.name))).unwrap_or_default();
        if let Some((shard, shards)) = arguments.shard {
            // Neighbours stay together, so that few files are baked by more than one shard.
            let count = matching.len() as u64;
            for (index, case) in (0..).zip(&mut matching) {
                case.is_selected = index * u64::from(shards) / count + 1 == u64::from(shard);
            }
        }
        let unreadable = (0..listings.len()).filter(|&index| listings[index].has_errors).collect();
        Ok(Self { subjects, cases, unreadable, baseline_trees, id })
    }

    pub fn selected(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.is_selected)
    }
}

fn passes(filter: &str, name: &str) -> bool {
    name.contains(filter) || matches_name(filter, name)
}

/// What the text of one subject says.
struct Listing {
    tests: Vec<Test>,
    has_errors: bool,
    /// By their canonical paths. None count if there is a cycle, which would hide all of its files.
    included: Vec<PathBuf>,
    /// Each `files` pattern, and whether this subject matches it.
    patterns: Vec<(Pattern, bool)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    text: String,
    declared_in: PathBuf,
    /// What to say if nothing matches it.
    warning: String,
}

impl Listing {
    fn of(compilation: &Compilation) -> Self {
        let sources = &compilation.sources;
        let patterns = compilation.stages.iter().flat_map(|stage| &stage.file_patterns).map(|pattern| {
            let idle = Diagnostic::new(Code::NoEffect, pattern.span, format!("no file matches `{}`", pattern.text));
            let warning = idle.help("a pattern with a `/` starts from this file's folder").render(sources, true);
            let declared_in = sources.get(pattern.span.file).path.clone();
            (Pattern { text: pattern.text.clone(), declared_in, warning }, pattern.matches)
        });
        let has_cycle = compilation.diagnostics.iter().any(|each| each.code == Code::Cycle);
        let included = sources.includers().iter().filter(|_| !has_cycle);
        Self {
            included: included.map(|(file, _)| canonical(&sources.get(*file).path)).collect(),
            tests: compilation.stages.iter().flat_map(|stage| stage.tests.clone()).collect(),
            has_errors: compilation.diagnostics.iter().any(Diagnostic::is_error),
            patterns: patterns.collect(),
        }
    }
}

/// A misspelt pattern would otherwise switch its budgets off unseen.
fn warn_of_idle_patterns(listings: &[Listing], is_denied: bool) -> Result<(), Failure> {
    let mut has_match: BTreeMap<&Pattern, bool> = BTreeMap::new();
    for (pattern, matches) in listings.iter().flat_map(|listing| &listing.patterns) {
        *has_match.entry(pattern).or_default() |= matches;
    }
    // It may be meant for files that this run leaves out.
    has_match.retain(|pattern, has_match| !*has_match && !has_match_beside(&pattern.declared_in, &pattern.text));
    has_match.keys().for_each(|pattern| report::to_stderr(&format!("{}\n", pattern.warning)));
    if is_denied && !has_match.is_empty() {
        return Err(Failure::Message(format!(
            "found {}, and `--deny-warnings` is set",
            report::count(has_match.len(), "warning")
        )));
    }
    Ok(())
}
