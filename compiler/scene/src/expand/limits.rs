//! How far one input may expand. docs/limits.md states these numbers.

use crate::check::{Checker, Reported};
use crate::diagnostic::MOST_DIAGNOSTICS;
use crate::source::{Cause, ExpansionId};
use crate::{Code, Diagnostic, Span};

const MOST_ENTITIES: usize = 2_000_000;
/// Loop rounds, prefab uses and includes together.
const MOST_EXPANSIONS: usize = 5_000_000;
/// The bytes that the scene would take if it were written out.
pub const LARGEST_SIZE: usize = 500_000_000;
/// Entities, loops, prefabs and includes within each other.
pub const DEEPEST: usize = 100;
/// In one entity or config. Each is compared with those before it.
const MOST_STATEMENTS: usize = 10_000;
/// Each is looked for in the text that lists them.
const MOST_SPAWNABLE: usize = 10_000;
/// The prefabs and overrides that make up one entity. Each sees the variables of all later ones.
const MOST_LAYERS: usize = 1000;
/// With each tag written out.
pub const MOST_EXPECTATIONS: usize = 2_000_000;
/// The numbers and characters in one variable.
const LARGEST_VALUE: usize = 100_000;
/// In one statement or expression: twice what the longest `transform_animation` has.
const MOST_VALUES: usize = 2_000_000;
/// In all variables together, which are kept to the end. A value takes far more memory than its text.
const MOST_HELD_VALUES: usize = 30_000_000;
/// Text that has failed this often is not tried again, since finding suggestions is slow.
const MOST_FAILURES: u32 = 20;
/// Checking stops once more has failed than will be shown. A value and its statement count as two.
const MOST_FAILED_PLACES: usize = 2 * MOST_DIAGNOSTICS;
/// Before those that say the same of each loop round and prefab use are merged.
const MOST_REPORTS: usize = 10_000_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    entities: usize,
    expansions: usize,
    size: usize,
    held_values: usize,
    depth: usize,
    /// A limit has been reported, and nothing more is done.
    pub is_exhausted: bool,
}

impl Checker<'_> {
    fn require(&mut self, holds: bool, span: Span, excess: impl FnOnce() -> String) -> Result<(), Reported> {
        if !holds && !std::mem::replace(&mut self.spent.is_exhausted, true) {
            let help = "lower the counts, or split the scene into stages";
            self.report(Diagnostic::new(Code::TooLarge, span, excess()).help(help));
        }
        if self.spent.is_exhausted { Err(Reported) } else { Ok(()) }
    }

    pub(crate) fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Reported> {
        self.spent.size += bytes;
        self.require(self.spent.size <= LARGEST_SIZE, span, || {
            format!("the scene expands past the limit of {} MB of text", LARGEST_SIZE / 1_000_000)
        })
    }

    pub(super) fn spend_entity(&mut self, span: Span) -> Result<(), Reported> {
        self.require_entities(1.0, span)?;
        self.spent.entities += 1;
        Ok(())
    }

    pub(super) fn require_entities(&mut self, count: f64, span: Span) -> Result<(), Reported> {
        self.require(count <= (MOST_ENTITIES - self.spent.entities) as f64, span, || {
            format!("the scene expands past the limit of {} million entities", MOST_ENTITIES / 1_000_000)
        })
    }

    pub(super) fn require_rounds(&mut self, rounds: f64, span: Span) -> Result<(), Reported> {
        self.require(rounds <= MOST_EXPANSIONS.saturating_sub(self.spent.expansions) as f64, span, || {
            let millions = MOST_EXPANSIONS / 1_000_000;
            format!("the scene expands past the limit of {millions} million loop rounds, prefab uses and includes")
        })
    }

    pub(super) fn require_few_statements(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.require(count <= MOST_STATEMENTS, span, || {
            format!("this block expands past the limit of {MOST_STATEMENTS} statements or configs")
        })
    }

    /// Of all the blocks that merge into one config or test.
    pub(crate) fn require_few_merged(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.require(count <= MOST_STATEMENTS, span, || {
            format!("the blocks of this name pass the limit of {MOST_STATEMENTS} statements")
        })
    }

    pub(crate) fn require_few_spawnable(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.require(count <= MOST_SPAWNABLE, span, || format!("this passes the limit of {MOST_SPAWNABLE} prefabs"))
    }

    pub(super) fn require_small_value(&mut self, size: usize, span: Span) -> Result<(), Reported> {
        self.require(size <= LARGEST_VALUE, span, || {
            format!("this variable grows past the limit of {LARGEST_VALUE} numbers and characters")
        })
    }

    pub(super) fn require_few_layers(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.require(count <= MOST_LAYERS, span, || {
            format!("this entity passes the limit of {MOST_LAYERS} prefabs and overrides")
        })
    }

    pub(crate) fn require_few_values(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.require(count <= MOST_VALUES, span, || {
            format!("this list grows past the limit of {} million values", MOST_VALUES / 1_000_000)
        })
    }

    pub(super) fn hold_values(&mut self, count: usize, span: Span) -> Result<(), Reported> {
        self.spent.held_values += count;
        self.require(self.spent.held_values <= MOST_HELD_VALUES, span, || {
            format!("the variables together grow past the limit of {} million values", MOST_HELD_VALUES / 1_000_000)
        })
    }

    pub(super) fn begin_expansion(&mut self, site: Span, cause: Cause) -> Result<ExpansionId, Reported> {
        self.require_rounds(1.0, site)?;
        self.spent.expansions += 1;
        Ok(self.expansions.add(site, cause))
    }

    /// Every recursion of the expansion goes through here, so that none can overflow the stack.
    pub(super) fn deeper(&mut self, span: Span, work: impl FnOnce(&mut Self)) {
        if self.spent.depth == DEEPEST && !std::mem::replace(&mut self.spent.is_exhausted, true) {
            self.report(too_deep(span));
        }
        if !self.spent.is_exhausted {
            self.spent.depth += 1;
            work(self);
            self.spent.depth -= 1;
        }
    }

    /// Fails at once, and silently, where many earlier uses of the same text have been reported.
    pub(crate) fn unless_hopeless<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T, Reported>,
    ) -> Result<T, Reported> {
        if self.failures.get(&span.place()).is_some_and(|&count| count >= MOST_FAILURES) {
            return Err(Reported);
        }
        let reported = self.diagnostics.len();
        if self.failures.len() > MOST_FAILED_PLACES || reported > MOST_REPORTS {
            if !std::mem::replace(&mut self.spent.is_exhausted, true) {
                let stop =
                    Diagnostic::new(Code::TooLarge, span, "checking stops here, after too many errors and warnings");
                self.report(stop.help("mend the others first"));
            }
            return Err(Reported);
        }
        let outcome = work(self);
        if !self.is_trial && self.diagnostics[reported..].iter().any(Diagnostic::is_error) {
            *self.failures.entry(span.place()).or_default() += 1;
        }
        outcome
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    let message = format!("entities, loops, prefabs and includes lie more than {DEEPEST} deep within each other");
    Diagnostic::new(Code::TooLarge, span, message).help("flatten the scene; `attach` joins entities without nesting")
}
