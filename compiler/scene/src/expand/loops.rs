//! `for`.

use super::{Body, Context};
use crate::check::{Checker, Reported};
use crate::source::Cause;
use crate::values::{Atom, Scalar, snapped};
use crate::{Code, Diagnostic, Span};
use bloss_grammar::tree::{Item, ItemKind, Name, Value};

/// A loop's variable is a whole number within this.
const LARGEST_BOUND: f64 = 1e9;

/// A loop in one of its rounds.
pub(crate) struct OpenLoop {
    /// This one included.
    rounds_left: f64,
    /// The number of the loop's variable. Any later one may differ from round to round.
    variable: u32,
    /// The number of the latest variable that its bounds read.
    reads: Option<u32>,
}

impl<'a> Checker<'a> {
    pub(super) fn repeat(
        &mut self,
        name: &'a Name,
        [start, end]: [&Value; 2],
        items: &'a [Item],
        body: &mut Body<'a>,
    ) -> Result<(), Reported> {
        let (site, outer, bounds) = (self.span(&name.span), self.context, self.span(&(start.span.start..end.span.end)));
        self.scopes.latest_read = None;
        let (first, last) = (self.bound(start), self.bound(end));
        let (first, last, reads) = (first?, last?, self.scopes.latest_read);
        let certain_rounds = (last - first) * self.certain_repeats(reads);
        let entities = items.iter().filter(|item| matches!(item.kind, ItemKind::Entity(_))).count();
        self.require_rounds(certain_rounds, bounds)?;
        self.require_entities(certain_rounds * entities as f64, bounds)?;
        self.check_bounds(first, last, bounds)?;
        for round in first as i32..last as i32 {
            let expansion = self.begin_expansion(site, Cause::Round(round))?;
            let (rounds_left, variable) = (last - f64::from(round), self.scopes.next_variable());
            self.context = Context { scope: self.scopes.open(outer.scope), expansion, ..outer };
            self.bind_variable(name, Some([Atom::new(Scalar::Number(round.into()), site)].into()));
            self.loops.push(OpenLoop { rounds_left, variable, reads });
            self.deeper(site, |checker| checker.expand(items, &[], body));
            self.loops.pop();
        }
        Ok(())
    }

    /// How often the loops around one are sure to run it with the same bounds. Nested loops that
    /// are too large are then refused before they run.
    fn certain_repeats(&self, mut reads: Option<u32>) -> f64 {
        let alike = self.loops.iter().rev().take_while(|outer| {
            let is_alike = reads < Some(outer.variable);
            reads = reads.max(outer.reads);
            is_alike
        });
        alike.map(|outer| outer.rounds_left).product()
    }

    fn check_bounds(&mut self, first: f64, last: f64, span: Span) -> Result<(), Reported> {
        if first.abs().max(last.abs()) > LARGEST_BOUND {
            let message = format!("a loop's bounds must lie within ±{LARGEST_BOUND}");
            return self.fail(Diagnostic::new(Code::OutOfRange, span, message).help("count from 0, and add the rest"));
        }
        if first > last {
            let message = format!("this loop never runs, because {first} is above {last}");
            let help = "a loop counts up; to count down, subtract its variable from the highest value";
            self.report(Diagnostic::new(Code::Suspicious, span, message).help(help));
        }
        Ok(())
    }

    fn bound(&mut self, value: &Value) -> Result<f64, Reported> {
        let atoms = self.atoms(value)?;
        if let [only] = &atoms[..]
            && let Some(number) = only.number().map(snapped).filter(|number| number.fract() == 0.0)
        {
            return Ok(number);
        }
        let found = if atoms.len() == 1 { self.quoted(&atoms[0]) } else { format!("{} values", atoms.len()) };
        let wrong =
            Diagnostic::new(Code::WrongType, self.span(&value.span), format!("expected a whole number, found {found}"));
        self.fail(atoms[0].explain(wrong.help("a loop counts in ones; multiply its variable, or use `floor(…)`")))
    }
}
