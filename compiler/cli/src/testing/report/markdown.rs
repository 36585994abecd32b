//! A summary for a pull request. Users' text stands only in code, where Markdown means nothing.

use super::text;
use crate::report::{count, printable};
use crate::testing::outcome::{Results, Status};

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST: usize = 60_000;
const MOST_LINES: usize = 40;

/// A run of backticks that `text` cannot close.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn block(lines: &[String]) -> String {
    let more = (lines.len() > MOST_LINES).then(|| format!("and {} more lines", lines.len() - MOST_LINES));
    let text = lines.iter().take(MOST_LINES).cloned().chain(more).collect::<Vec<_>>().join("\n");
    format!("{0}text\n{text}\n{0}\n", fence(&text, 3))
}

pub fn render(results: &Results) -> String {
    let mark = if results.count(Status::Failed) > 0 { '❌' } else { '✅' };
    let mut page = format!("## {mark} bloss test: {}\n", text::totals(results));
    let mut left_out = 0;
    for status in [Status::Failed, Status::Updated] {
        for test in results.tests.iter().filter(|test| test.status == status) {
            let (word, name) = (if status == Status::Failed { "Failed" } else { "Updated" }, printable(&test.name));
            let section =
                format!("\n### {word}: {0} {name} {0}\n\n{1}", fence(&name, 1), block(&text::details(test, 8)));
            if page.len() + section.len() <= LONGEST { page += &section } else { left_out += 1 }
        }
    }
    if left_out > 0 {
        page += &format!("\nThe HTML report has {} more.\n", count(left_out, "test"));
    }
    if results.tests.iter().any(|test| test.status == Status::Failed && !test.mismatches.is_empty()) {
        page += "\nIf the new snapshots are right, download the report and run `bloss test INPUT… --accept REPORT`.\n";
    }
    if !results.unused.is_empty() {
        let paths: Vec<String> = results.unused.iter().map(|path| printable(path)).collect();
        page += &format!("\n### {}\n\n{}", count(paths.len(), "unused baseline"), block(&paths));
    }
    page
}
