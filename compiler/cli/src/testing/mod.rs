//! `bloss test` and `bloss merge-reports`.

mod accept;
mod baselines;
mod budget;
mod cases;
mod discover;
mod expectations;
mod judge;
mod outcome;
mod passes;
mod pictures;
mod report;
mod run;
mod session;
mod studio;
mod unused;

pub use report::merge;

use crate::arguments::Test as Arguments;
use crate::{Failure, commands};
use cases::Suite;
use outcome::Results;
use session::Session;
use std::time::Instant;

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let started = Instant::now();
    let suite = Suite::list(arguments, discover::find(arguments)?)?;
    if arguments.list {
        return suite.selected().try_for_each(|case| crate::report::result(&crate::report::printable(&case.name)));
    }
    let pool = commands::thread_pool(&arguments.build)?;
    if !arguments.accept.is_empty() {
        return pool.install(|| accept::run(arguments, &suite));
    }
    let mut results = Results::new(arguments.shard);
    let mut unused = unused::of_no_test(&suite);
    pool.install(|| {
        let mut session = Session::new(arguments);
        let selected: Vec<_> = suite.selected().collect();
        for cases in selected.chunk_by(|a, b| a.subject == b.subject) {
            session.run_subject(&suite.subjects[cases[0].subject], cases, |outcome, left_over| {
                // A closed pipe must not cut the run, or its reports, short.
                _ = report::print_outcome(&outcome);
                results.tests.push(outcome);
                unused.extend(left_over);
            });
        }
    });
    if arguments.prune {
        unused::prune(&std::mem::take(&mut unused))?;
    }
    results.unused = unused.iter().map(|path| discover::shown(path)).collect();
    results.seconds = started.elapsed().as_secs_f64();
    report::finish(&results, arguments.report.as_deref(), arguments.junit.as_deref())
}
