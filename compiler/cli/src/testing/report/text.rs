//! The words that every form of report shares. They hold no control characters.

use crate::report::{count, printable};
use crate::testing::outcome::{Outcome, Results, Status};

pub fn totals(results: &Results) -> String {
    let kinds = [
        (Status::Failed, "failed"),
        (Status::Passed, "passed"),
        (Status::Updated, "updated"),
        (Status::Unchanged, "unchanged"),
        (Status::Skipped, "skipped"),
    ];
    let counted =
        kinds.into_iter().map(|(status, word)| (results.count(status), word)).filter(|(number, _)| *number > 0);
    let parts: Vec<String> = counted.map(|(number, word)| format!("{number} {word}")).collect();
    if parts.is_empty() { "no tests in this shard".to_owned() } else { parts.join(", ") }
}

/// Why a test failed or was updated, with at most `most` differences for each snapshot.
pub fn details(test: &Outcome, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = test.problems.iter().flat_map(|problem| problem.lines()).map(str::to_owned).collect();
    let (new, changed): (Vec<_>, Vec<_>) = test.mismatches.iter().partition(|mismatch| mismatch.is_new);
    for mismatch in changed {
        lines.push(format!("{} {}", mismatch.file, mismatch.summary));
        lines.extend(mismatch.differences.iter().take(most).map(|difference| format!("  {difference}")));
        let more = mismatch.differences.len().saturating_sub(most) + mismatch.more_differences;
        lines.extend((more > 0).then(|| format!("  and {more} more")));
    }
    if !new.is_empty() {
        let names: Vec<&str> = new.iter().map(|mismatch| mismatch.file.as_str()).collect();
        let names = if names.len() > most { count(names.len(), "snapshot") } else { names.join(", ") };
        lines.push(format!("{} {names}", if test.is_rewritten { "new:" } else { "no baseline for" }));
    }
    lines.extend(test.notes.iter().map(|note| format!("note: {note}")));
    lines.iter().map(|line| printable(line)).collect()
}

/// The one line that says most about a failure.
pub fn headline(test: &Outcome) -> String {
    let lines = details(test, 1);
    let first_difference = lines.get(1).filter(|line| test.problems.is_empty() && line.starts_with(' '));
    first_difference.or(lines.first()).map(|line| line.trim().to_owned()).unwrap_or_default()
}
