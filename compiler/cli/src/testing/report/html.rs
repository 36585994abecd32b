//! The web page. It is one file, and maud escapes all text that goes into it.

use super::text;
use crate::report::printable;
use crate::testing::outcome::{Bytes, Mismatch, Outcome, Results, Status};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// The page may load nothing, so it works offline and tells nobody that it was opened.
const POLICY: &str =
    "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// More open tests than this would make a long page slow.
const MOST_OPEN: usize = 20;
const LONGEST_TEXT: usize = 20_000;

pub fn render(results: &Results) -> String {
    let totals = text::totals(results);
    let order = [Status::Failed, Status::Updated, Status::Passed, Status::Unchanged, Status::Skipped];
    let tests = order.iter().flat_map(|&status| results.tests.iter().filter(move |test| test.status == status));
    let mut adapters: Vec<&str> = results.tests.iter().filter_map(|test| test.adapter.as_deref()).collect();
    adapters.sort_unstable();
    adapters.dedup();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "bloss test: " (totals) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { "bloss test: " (totals) }
                    p.quiet {
                        "bloss " (env!("CARGO_PKG_VERSION")) " · " (format!("{:.1} s", results.seconds))
                        @for adapter in &adapters { " · " (adapter) }
                    }
                    input #filter type="search" placeholder="Filter by name" aria-label="Filter by name";
                }
                main {
                    @for (index, test) in tests.enumerate() { (section(test, index < MOST_OPEN)) }
                    @if !results.unused.is_empty() {
                        h2 { "Unused baselines" }
                        p.quiet { code { "bloss test --prune" } " deletes them." }
                        ul { @for path in &results.unused { li { code { (printable(path)) } } } }
                    }
                }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string()
}

fn section(test: &Outcome, may_open: bool) -> Markup {
    let word = match test.status {
        Status::Failed => "failed",
        Status::Updated => "updated",
        Status::Passed => "passed",
        Status::Unchanged => "unchanged",
        Status::Skipped => "skipped",
    };
    let heading = html! {
        span class={ "status " (word) } { (word) }
        span.name { (printable(&test.name)) }
        span.quiet { (format!("{:.2} s", test.seconds)) }
    };
    html! {
        @if test.problems.is_empty() && test.mismatches.is_empty() && test.notes.is_empty() {
            div.test { div.heading { (heading) } }
        } @else {
            details.test open[may_open] {
                summary.heading { (heading) }
                @for note in &test.notes { p.note { (printable(note)) } }
                @for problem in &test.problems { pre.problem { @for line in problem.lines() { (printable(line)) "\n" } } }
                @for mismatch in &test.mismatches {
                    h3 { code { (mismatch.file) } " " (printable(&mismatch.summary)) }
                    @if mismatch.is_picture() { (pictures(mismatch)) }
                    @else if mismatch.is_sound() { (sounds(mismatch)) }
                    @else { (differences(mismatch)) }
                }
            }
        }
    }
}

fn image(bytes: &Bytes, description: &str) -> Markup {
    html! { img src={ "data:image/png;base64," (bytes.to_base64()) } alt=(description); }
}

fn pictures(mismatch: &Mismatch) -> Markup {
    let shown = [
        ("Expected", mismatch.expected.as_ref()),
        ("Actual", Some(&mismatch.actual)),
        ("Heat map", mismatch.heat_map.as_ref()),
        ("New baseline, framed afresh", mismatch.reframed.as_ref()),
    ];
    html! {
        div.pictures {
            @for (caption, bytes) in shown {
                @if let Some(bytes) = bytes { figure { (image(bytes, caption)) figcaption { (caption) } } }
            }
        }
        // The script fills the slider from the pictures above, so that the page holds each once.
        @if mismatch.heat_map.is_some() {
            figure.slider hidden {
                div.stack { img alt="Expected"; img.over alt="Actual"; div.divider {} }
                input type="range" min="0" max="100" value="50" aria-label="Divide expected from actual";
                figcaption { span { "◀ Expected" } span { "Actual ▶" } }
            }
        }
    }
}

fn sounds(mismatch: &Mismatch) -> Markup {
    let shown = [("Expected", mismatch.expected.as_ref()), ("Actual", Some(&mismatch.actual))];
    html! {
        div.pictures {
            @for (caption, bytes) in shown {
                @if let Some(bytes) = bytes {
                    figure { audio controls src={ "data:audio/wav;base64," (bytes.to_base64()) } {} figcaption { (caption) } }
                }
            }
        }
    }
}

fn differences(mismatch: &Mismatch) -> Markup {
    let cell = |value: &Option<String>| html! { @match value { Some(value) => code { (printable(value)) }, None => span.quiet { "absent" } } };
    let text = &mismatch.actual.0;
    html! {
        @if mismatch.differences.is_empty() {
            details {
                summary { "The new snapshot" }
                pre { (String::from_utf8_lossy(&text[..text.len().min(LONGEST_TEXT)])) @if text.len() > LONGEST_TEXT { "…" } }
            }
        } @else {
            div.table {
                table {
                    thead { tr { th { "What" } th { "Field" } th { "Expected" } th { "Actual" } } }
                    tbody {
                        @for each in &mismatch.differences {
                            tr {
                                td { (printable(&each.subject)) }
                                td { code { (printable(&each.field)) } }
                                td.before { (cell(&each.before)) }
                                td.after { (cell(&each.after)) }
                            }
                        }
                    }
                }
            }
            @if mismatch.more_differences > 0 { p.quiet { "and " (mismatch.more_differences) " more" } }
        }
    }
}
