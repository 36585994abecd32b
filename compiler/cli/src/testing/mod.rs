//! `bloss test` and `bloss merge-reports`.

mod accept;
mod baselines;
mod budget;
mod cases;
mod discover;
mod expectations;
mod holds;
mod judge;
mod outcome;
mod passes;
mod pictures;
mod report;
mod run;
mod session;
mod sound;
mod studio;
mod unused;

pub use holds::rehearse;
pub use report::merge;

use crate::arguments::Test as Arguments;
use crate::{Failure, commands};
use cases::Suite;
use outcome::{Results, Shard};
use session::Session;
use std::time::Instant;

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let started = Instant::now();
    // Drawing stays on this thread: Mesa's OpenGL can crash if a thread that has used it ends while
    // the process does.
    commands::threads(&arguments.build, rayon::ThreadPoolBuilder::build_global)?;
    let suite = Suite::list(arguments, discover::find(arguments)?)?;
    if arguments.list {
        return suite.selected().try_for_each(|case| crate::report::result(&crate::report::printable(&case.name)));
    }
    if !arguments.accept.is_empty() {
        return accept::run(arguments, &suite);
    }
    report::check_destinations(arguments.report.as_deref(), arguments.junit.as_deref())?;
    let shard = arguments.shard.map(|(number, count)| Shard { number, count, suite: suite.id.clone() });
    let (mut results, mut unused) = (Results::new(shard), unused::of_no_test(&suite));
    let (mut session, selected) = (Session::new(arguments), suite.selected().collect::<Vec<_>>());
    for cases in selected.chunk_by(|a, b| a.subject == b.subject) {
        session.run_subject(&suite.subjects[cases[0].subject], cases, |outcome, left_over| {
            // A closed pipe must not cut the run, or its reports, short.
            _ = report::print_outcome(&outcome);
            results.tests.push(outcome);
            unused.extend(left_over);
        });
    }
    if arguments.prune {
        unused::prune(&std::mem::take(&mut unused))?;
    }
    results.unused = unused.iter().map(|path| discover::shown(path)).collect();
    results.seconds = started.elapsed().as_secs_f64();
    report::finish(&results, arguments.report.as_deref(), arguments.junit.as_deref())
}
