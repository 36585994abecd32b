//! `bloss diff`.

use crate::facts::bundle::{self, Detail};
use crate::inspect::bytes_by_kind;
use crate::{Failure, report};
use bloss_bundle::Bundle;

pub fn run(bundles: [Bundle; 2]) -> Result<(), Failure> {
    if bundles[0].bytes() == bundles[1].bytes() {
        return report::result("The bundles are the same, byte for byte.");
    }
    let lists_stages = bundles.iter().any(|bundle| bundle.stages().len() > 1);
    let [before, after] = bundles.each_ref().map(|each| bundle::of(each, Detail::Baked, lists_stages));
    let mut lines: Vec<String> =
        bundle::compare(&before, &after).iter().map(|each| report::printable(&each.to_string())).collect();
    if lines.is_empty() {
        lines.push(
            "Entities and assets are the same; their order, or what the compiler derived from them, is not.".into(),
        );
    }
    lines.push(String::new());
    lines.extend(sizes(&bundles));
    report::result(&lines.join("\n"))?;
    Err(Failure::Reported)
}

/// A table of each part whose size differs, and of the whole.
fn sizes(bundles: &[Bundle; 2]) -> Vec<String> {
    let [before, after] = bundles.each_ref().map(bytes_by_kind);
    let parts = before.into_iter().zip(after).map(|((part, before), (_, after))| (part, before, after));
    let total = ("total", bundles[0].bytes().len(), bundles[1].bytes().len());
    let rows = parts.filter(|(_, before, after)| before != after).chain([total]);
    let rows = rows
        .map(|(part, before, after)| format!("{part:10}{before:>12}{after:>12}{:>+12}", after as i64 - before as i64));
    [format!("{:10}{:>12}{:>12}{:>12}", "Bytes", "Before", "After", "Change")].into_iter().chain(rows).collect()
}
