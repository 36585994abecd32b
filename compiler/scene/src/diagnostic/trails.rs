//! Diagnostics in expanded text: each says what led to it, and one mistake is reported once.

use super::Diagnostic;
use crate::Sources;
use crate::source::{Cause, Expansion};

/// How many uses of one piece of text may each have messages of their own.
const MOST_USES: usize = 3;
/// Of more diagnostics, only the first are kept, and errors before warnings.
pub(crate) const MOST_DIAGNOSTICS: usize = 1000;
/// A longer trail loses its middle.
const LONGEST_TRAIL: usize = 8;

/// Puts diagnostics in the order of the files and of their lines, drops repeats, and adds trails.
pub fn settle(diagnostics: &mut Vec<Diagnostic>, sources: &Sources) {
    let key = |diagnostic: &Diagnostic| (diagnostic.span.place(), diagnostic.code);
    diagnostics.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.cmp(b)));
    diagnostics.dedup();
    let mut settled: Vec<Diagnostic> = Vec::new();
    for alike in diagnostics.chunk_by(|a, b| key(a) == key(b)) {
        let (mut kept, mut uses): (Vec<&Diagnostic>, _) = (Vec::new(), 0);
        for of_one_use in alike.chunk_by(|a, b| a.span == b.span) {
            let is_new = |each: &&Diagnostic| uses < MOST_USES && kept.iter().all(|old| old.message != each.message);
            let new: Vec<&Diagnostic> = of_one_use.iter().filter(is_new).take(MOST_DIAGNOSTICS + 1).collect();
            uses += usize::from(!new.is_empty());
            kept.extend(new);
        }
        let has_more = kept.len() < alike.len();
        let last = kept.len() - 1;
        settled
            .extend(kept.into_iter().enumerate().map(|(at, each)| with_trail(each, has_more && at == last, sources)));
    }
    *diagnostics = settled;
    cut_short(diagnostics);
}

fn cut_short(diagnostics: &mut Vec<Diagnostic>) {
    if diagnostics.len() <= MOST_DIAGNOSTICS {
        return;
    }
    let mut errors = diagnostics.iter().filter(|each| each.is_error()).take(MOST_DIAGNOSTICS).count();
    let mut warnings = MOST_DIAGNOSTICS - errors;
    diagnostics.retain(|each| {
        let room = if each.is_error() { &mut errors } else { &mut warnings };
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    let help = &mut diagnostics[MOST_DIAGNOSTICS - 1].help;
    let own = help.take().map(|own| own + ". ").unwrap_or_default();
    *help = Some(format!("{own}Only {MOST_DIAGNOSTICS} errors and warnings are shown; mend these to see the rest"));
}

fn with_trail(diagnostic: &Diagnostic, has_more: bool, sources: &Sources) -> Diagnostic {
    let mut trail: Vec<&Expansion> = sources.expansions.trail(diagnostic.span.expansion).collect();
    if trail.len() > LONGEST_TRAIL {
        trail.drain(LONGEST_TRAIL / 2..trail.len() - LONGEST_TRAIL / 2);
    }
    let repeated = trail.iter().rposition(|each| each.cause != Cause::Include).filter(|_| has_more);
    let mut diagnostic = diagnostic.clone();
    for (at, &&Expansion { site, cause }) in trail.iter().enumerate() {
        let label = match cause {
            Cause::Prefab(_) => format!("in this use of `{}`", sources.text(site)),
            Cause::Round(value) => format!("where `{}` is {value}", sources.text(site)),
            Cause::Include => "included here".to_owned(),
        };
        if site.place() != diagnostic.span.place() {
            diagnostic.related.push((site, if repeated == Some(at) { label + ", and in other cases" } else { label }));
        }
    }
    diagnostic
}
