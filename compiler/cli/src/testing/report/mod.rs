//! Tells of a run: in the terminal, as a web page, as JUnit XML and as Markdown.

mod html;
mod junit;
mod markdown;
mod text;

use super::discover::shown;
use super::outcome::{Outcome, RESULTS_FILE, Results, Status};
use crate::Failure;
use crate::report::{self, DIM, GREEN, RED, RESET, YELLOW, printable};
use bloss_bundle::write_atomically;
use bloss_player::parts::read_file;
use std::path::{Path, PathBuf};

/// Where a run that fails leaves its report, unless told.
const USUAL_FOLDER: &str = "bloss-report";
const PAGE_FILE: &str = "index.html";
const SUMMARY_FILE: &str = "summary.md";
const LINES_IN_TERMINAL: usize = 12;

pub fn print_outcome(test: &Outcome) -> Result<(), Failure> {
    let (color, word, reason) = match test.status {
        Status::Passed => (GREEN, "ok", ""),
        Status::Failed => (RED, "FAILED", ""),
        Status::Updated => (YELLOW, "updated", ""),
        Status::Unchanged => (DIM, "skipped", " (unchanged since it passed)"),
        Status::Skipped => (DIM, "skipped", " (`skip: true`)"),
    };
    let details = text::details(test, LINES_IN_TERMINAL)
        .into_iter()
        .map(|line| format!("\n    {line}").trim_end_matches(' ').to_owned());
    report::result(&format!("{color}{word:8}{RESET} {}{reason}{}", printable(&test.name), details.collect::<String>()))
}

/// Prints the totals and writes the reports. It fails if a test did.
pub fn finish(results: &Results, folder: Option<&Path>, junit: Option<&Path>) -> Result<(), Failure> {
    let has_failed = results.count(Status::Failed) > 0;
    let (usual, mark) = (Path::new(USUAL_FOLDER), Path::new(USUAL_FOLDER).join(".gitignore"));
    // An old report would mislead beside a run that passed. One without the mark was asked for or
    // downloaded, and is kept.
    let written_to = folder.or((has_failed || mark.is_file()).then_some(usual));
    let is_new = folder.is_none() && has_failed && !usual.exists();
    let written =
        write_all(results, written_to, junit).and_then(|()| if is_new { write(&mark, "*\n") } else { Ok(()) });

    let mut lines = vec![String::new()];
    if !results.unused.is_empty() {
        lines.push(format!("{}, which `--prune` deletes:", report::count(results.unused.len(), "unused baseline")));
        lines.extend(results.unused.iter().map(|path| format!("    {}", printable(path))).chain([String::new()]));
    }
    let color = if has_failed { RED } else { GREEN };
    lines.push(format!("{color}{}{RESET} in {:.1} s", text::totals(results), results.seconds));
    if let Some(folder) = written_to.filter(|_| written.is_ok() && (has_failed || folder.is_some())) {
        lines.push(format!("The report is {}", printable(&shown(&folder.join(PAGE_FILE)))));
    }
    if results.tests.iter().any(|test| test.status == Status::Failed && test.problems.is_empty()) {
        lines.push("If the new snapshots are right, run again with `--update`.".to_owned());
    } else if results.count(Status::Unchanged) == results.tests.len() && !results.tests.is_empty() {
        lines.push("`--force` runs them anyway.".to_owned());
    }
    report::result(&lines.join("\n"))?;
    written.and(if has_failed { Err(Failure::Reported) } else { Ok(()) })
}

/// `bloss merge-reports`.
pub fn merge(reports: &[PathBuf], folder: &Path, junit: Option<&Path>) -> Result<(), Failure> {
    check_destinations(Some(folder), junit)?;
    let mut results = Results::gather(reports, Some(folder))?;
    results.tests.sort_by(|a, b| Path::new(&a.file).cmp(Path::new(&b.file)));
    // A shard that crashed must not leave a report that looks whole.
    for shard in results.missing_shards() {
        let problem =
            "it has no report here, so its tests may not have run; see its log, and give every shard the same inputs";
        results
            .tests
            .push(Outcome { problems: vec![problem.to_owned()], ..Outcome::failed(&format!("shard {shard}"), "", "") });
    }
    results.tests.iter().filter(|test| test.status == Status::Failed).try_for_each(print_outcome)?;
    finish(&results, Some(folder), junit)
}

/// Refuses to write over files that are not reports.
pub fn check_destinations(folder: Option<&Path>, junit: Option<&Path>) -> Result<(), Failure> {
    if let Some(file) = folder.map(|folder| folder.join(RESULTS_FILE))
        && let Ok(Err(reason)) = read_file(&file).map(|bytes| Results::check_version(&bytes))
    {
        return Err(Failure::Message(format!("cannot replace {}: {reason}", file.display())));
    }
    let is_report = |folder: &Path| Results::read(&folder.join(RESULTS_FILE)).is_ok();
    let in_folder = folder
        .filter(|folder| !is_report(folder))
        .into_iter()
        .flat_map(|folder| [RESULTS_FILE, PAGE_FILE, SUMMARY_FILE].map(|file| folder.join(file)));
    let is_other = |path: &&Path| {
        path.is_file()
            && std::fs::read(path).is_ok_and(|bytes| {
                let text = bytes.trim_ascii_start();
                !(text.is_empty() || text.starts_with(b"<?xml") || text.starts_with(b"<testsuite"))
            })
    };
    match in_folder.filter(|path| path.exists()).chain(junit.filter(is_other).map(Path::to_owned)).next() {
        Some(path) => Err(Failure::Message(format!(
            "{} is not part of a report; move it, or choose another path",
            path.display()
        ))),
        None => Ok(()),
    }
}

fn write(path: &Path, text: &str) -> Result<(), Failure> {
    write_atomically(path, text.as_bytes()).map_err(|error| {
        Failure::Message(format!("cannot write {}: {error}; choose another path for the report", path.display()))
    })
}

fn write_all(results: &Results, folder: Option<&Path>, junit: Option<&Path>) -> Result<(), Failure> {
    if let Some(path) = junit {
        write(path, &junit::render(results))?;
    }
    let Some(folder) = folder else { return Ok(()) };
    write(&folder.join(RESULTS_FILE), &serde_json::to_string(results).expect("plain data encodes"))?;
    write(&folder.join(PAGE_FILE), &html::render(results))?;
    write(&folder.join("junit.xml"), &junit::render(results))?;
    write(&folder.join(SUMMARY_FILE), &markdown::render(results))
}
