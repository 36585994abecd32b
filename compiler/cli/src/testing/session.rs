//! Runs the tests of one file after another, building each file once.

use super::baselines::{Baselines, ORIGINS_FILE};
use super::cases::Case;
use super::discover::{Subject, shown};
use super::judge::{self, Judge};
use super::outcome::{Outcome, Status};
use super::passes::{Passes, fingerprint_now};
use super::run::Run;
use super::studio::Studio;
use super::unused;
use crate::arguments::Test as Arguments;
use crate::progress::Bar;
use crate::report;
use bloss_bake::{Compilation, Goal, Options};
use bloss_bundle::Bundle;
use bloss_scene::Span;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

/// A subject that has compiled.
pub struct Built {
    pub compilation: Compilation,
    pub bundle: Bundle,
    options: Options,
}

impl Built {
    /// `file:line:column`.
    pub fn place(&self, span: Span) -> String {
        let source = self.compilation.sources.get(span.file);
        let position = source.position(span.start).map(|(line, column)| format!(":{line}:{column}"));
        shown(&source.path) + &position.unwrap_or_default()
    }
}

fn rendered(compilation: &Compilation, with_warnings: bool) -> String {
    let shown = compilation.diagnostics.iter().filter(|each| with_warnings || each.is_error());
    shown.map(|each| each.render(&compilation.sources, false)).collect::<Vec<_>>().join("\n\n")
}

pub struct Session<'a> {
    arguments: &'a Arguments,
    passes: Option<Passes<'a>>,
    studio: Studio,
    /// A warning about a folder's rules comes up again with every file.
    warned: HashSet<String>,
}

impl<'a> Session<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self { arguments, passes: Passes::new(&arguments.build), studio: Studio::default(), warned: HashSet::new() }
    }

    /// Hands on each outcome, with the baselines in its folder that it does not use.
    pub fn run_subject(&mut self, subject: &Subject, cases: &[&Case], mut finished: impl FnMut(Outcome, Vec<PathBuf>)) {
        let mut built = None;
        for case in cases {
            let (started, _span) = (Instant::now(), tracing::info_span!("test", name = %case.name).entered());
            let mut outcome = Outcome::failed(&case.name, &shown(&subject.file), &case.test);
            // The other tests still run after a bug in an importer or a driver.
            let ran = catch_unwind(AssertUnwindSafe(|| self.run_case(subject, case, &mut built, &mut outcome)));
            let snapshots = ran.unwrap_or_else(|_| {
                self.studio = Studio::default();
                Err("bloss crashed on this file, which is a bug in bloss; the cause is on stderr".to_owned())
            });
            let left_over = match snapshots {
                Ok(snapshots) => snapshots.map(|used| unused::left_over(&case.folder, &used)).unwrap_or_default(),
                Err(problem) => {
                    outcome.status = Status::Failed;
                    outcome.problems.push(problem);
                    Vec::new()
                }
            };
            if let (Some(passes), Status::Failed | Status::Updated) = (&self.passes, outcome.status) {
                passes.forget(case);
            }
            outcome.seconds = started.elapsed().as_secs_f64();
            finished(outcome, left_over);
        }
    }

    /// Returns the names of all the test's snapshots, if it got far enough to know them.
    fn run_case(
        &mut self,
        subject: &Subject,
        case: &Case,
        built: &mut Option<Result<Built, String>>,
        outcome: &mut Outcome,
    ) -> Result<Option<Vec<String>>, String> {
        if case.is_skipped {
            outcome.status = Status::Skipped;
            return Ok(None);
        }
        if let Some(other) = &case.clashes_with {
            return Err(format!("it would share {} with the test {other}; rename one of them", shown(&case.folder)));
        }
        outcome.adapter = case.draws.then(|| self.studio.adapter()).flatten();
        let passes = self.passes.as_ref().filter(|_| !self.arguments.force);
        if let Some(snapshots) = passes.and_then(|passes| passes.still_holds(subject, case, outcome.adapter.as_deref()))
        {
            outcome.status = Status::Unchanged;
            return Ok(Some(snapshots));
        }
        let is_first = built.is_none();
        let built = match built.get_or_insert_with(|| self.build(subject)) {
            Ok(built) => &*built,
            Err(errors) if is_first => {
                return Err(std::mem::replace(errors, format!("its file does not build; see the test {}", case.name)));
            }
            Err(pointer) => return Err(pointer.clone()),
        };
        let stage = built.compilation.stages.first();
        let found = stage.and_then(|stage| Some((stage, stage.tests.iter().find(|test| test.name == case.test)?)));
        let (stage, test) = found.ok_or("its file changed while the tests ran; run them again")?;

        let mut baselines = Baselines::open(&case.folder, &subject.snapshots)?;
        let mut files = judge::files_read(&built.compilation, test);
        let origin = judge::origin(&files, &subject.file, &built.options);
        let origins = baselines.path(ORIGINS_FILE);
        files.insert(origins.clone(), fingerprint_now(&origins));
        let mut judge = Judge::new(&baselines, origin, outcome, &mut files);
        let ran = Run { built, stage, test, studio: &mut self.studio, judge: &mut judge }.all();
        let snapshots = judge.finish();
        ran?;

        if self.arguments.update && !outcome.mismatches.is_empty() {
            baselines.replace(subject, &outcome.mismatches)?;
            outcome.is_rewritten = true;
        }
        outcome.status = match (outcome.problems.is_empty(), outcome.mismatches.is_empty()) {
            (true, true) => Status::Passed,
            (true, false) if outcome.is_rewritten => Status::Updated,
            _ => Status::Failed,
        };
        if outcome.is_rewritten && outcome.status == Status::Failed {
            outcome.notes.push("its baselines were updated, which does not cure the rest".to_owned());
        }
        if let (Some(passes), Status::Passed) = (&self.passes, outcome.status) {
            passes.remember(subject, case, outcome.adapter.as_deref(), files, &snapshots);
        }
        Ok(Some(snapshots))
    }

    fn build(&mut self, subject: &Subject) -> Result<Built, String> {
        let options = Options { takes_fingerprints: true, ..self.arguments.build.options() };
        let mut compilation = bloss_bake::compile(&subject.inputs, Goal::Bundle, &options, &Bar::new());
        let denies = self.arguments.build.deny_warnings || compilation.profile.deny_warnings;
        let is_denied = denies && !compilation.diagnostics.is_empty();
        let Some(mut unwritten) = compilation.bundle.take().filter(|_| !is_denied) else {
            return Err(rendered(&compilation, is_denied));
        };
        let bundle = unwritten.open().map_err(|error| format!("cannot open the new bundle: {error}"))?;
        compilation.cache_warnings.extend(unwritten.take_warnings());
        let warnings = compilation.diagnostics.iter().map(|each| each.render(&compilation.sources, true) + "\n");
        for warning in warnings.chain(compilation.cache_warnings.iter().map(|each| report::warning(each))) {
            if self.warned.insert(warning.clone()) {
                report::to_stderr(&warning);
            }
        }
        let options = Options { quality: Some(compilation.profile.quality), ..options };
        Ok(Built { compilation, bundle, options })
    }
}
