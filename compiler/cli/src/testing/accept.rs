//! `--accept`: makes baselines of the snapshots in a report, with no rendering.
//!
//! A report may come from anyone's pull request. It only offers contents: where they go follows
//! from the tests found here.

use super::baselines::{self, Baselines};
use super::cases::{Case, Suite};
use super::discover::{Subject, shown};
use super::judge;
use super::outcome::{Mismatch, Outcome, Results};
use crate::arguments::Test as Arguments;
use crate::facts::Fact;
use crate::{Failure, report};
use bloss_bake::{Goal, Options};
use std::path::Path;

pub fn run(arguments: &Arguments, suite: &Suite) -> Result<(), Failure> {
    let results = Results::gather(&arguments.accept, None)?;
    let mut offered: Vec<&Outcome> = results.tests.iter().filter(|test| !test.mismatches.is_empty()).collect();
    for mismatch in offered.iter().flat_map(|test| &test.mismatches) {
        check_snapshot(mismatch).map_err(|reason| {
            Failure::Message(format!(
                "nothing was accepted, because of the report's `{}`: {reason}",
                report::printable(&mismatch.file)
            ))
        })?;
    }
    let (mut accepted, mut refused, had_offers) = (0, 0, !offered.is_empty());
    for case in suite.selected().filter(|case| case.clashes_with.is_none()) {
        let subject = &suite.subjects[case.subject];
        let is_alike =
            |test: &Outcome| test.test == case.test && Path::new(&test.file).file_name() == subject.file.file_name();
        if !offered.iter().any(|test| is_alike(test)) {
            continue;
        }
        // A report made from another folder names its tests differently, but they read the same files.
        let inputs = inputs_hash(arguments, subject, case);
        let has_same_inputs = |test: &Outcome| Some(&test.mismatches[0].origin.inputs) == inputs.as_ref();
        let is_stray = |test: &Outcome| suite.cases.iter().all(|case| case.name != test.name);
        let by_name = offered.iter().position(|test| test.name == case.name);
        let by_inputs = || offered.iter().position(|test| is_alike(test) && has_same_inputs(test) && is_stray(test));
        let Some(test) = by_name.or_else(by_inputs).map(|index| offered.remove(index)) else { continue };

        if !has_same_inputs(test) && !arguments.force {
            refused += 1;
            warn(&format!("{} has other inputs here than it had in the report, so it was left as it is", case.name));
            continue;
        }
        Baselines::open(&case.folder, &subject.snapshots)
            .and_then(|mut each| each.replace(subject, &test.mismatches))
            .map_err(Failure::Message)?;
        for mismatch in &test.mismatches {
            report::result(&format!("accepted {}", report::printable(&shown(&case.folder.join(&mismatch.file)))))?;
        }
        accepted += test.mismatches.len();
    }
    if arguments.filter.is_empty() && arguments.shard.is_none() {
        offered.iter().for_each(|test| {
            warn(&format!("the report's test {} is not among these inputs, or is there twice", test.name))
        });
    }
    if refused > 0 {
        let tests = report::count(refused, "test");
        return Err(Failure::Message(format!(
            "{tests} could not be accepted; check out the commit that CI tested, or add `--force`"
        )));
    }
    if accepted == 0 && had_offers {
        return Err(Failure::Message(
            "the report has no snapshot for these tests; name the inputs that made it, from the same folder".into(),
        ));
    }
    report::result(&format!("\n{} accepted", report::count(accepted, "snapshot")))
}

fn warn(message: &str) {
    report::to_stderr(&report::warning(&report::printable(message)));
}

fn check_snapshot(mismatch: &Mismatch) -> Result<(), String> {
    let bytes = mismatch.new_baseline();
    let is_readable = if mismatch.is_picture() {
        super::pictures::decode(bytes).is_ok()
    } else if mismatch.is_sound() {
        super::sound::decode(bytes).is_ok()
    } else {
        baselines::check_version(bytes)?;
        baselines::parse::<Fact>(bytes).is_ok()
    };
    if is_readable && baselines::is_snapshot_name(&mismatch.file) {
        return Ok(());
    }
    Err("it is not a snapshot; download the report again".to_owned())
}

fn inputs_hash(arguments: &Arguments, subject: &Subject, case: &Case) -> Option<String> {
    let options = Options { takes_fingerprints: true, ..arguments.build.options() };
    let compilation = bloss_bake::compile(&subject.inputs, Goal::Check, &options, &());
    let test = compilation.stages.first()?.tests.iter().find(|test| test.name == case.test)?;
    Some(judge::origin(&judge::files_read(&compilation, test), &subject.file, &options).inputs)
}
