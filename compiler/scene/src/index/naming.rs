//! The edits that turn positional arguments and older forms into named ones.

use super::Index;
use crate::values::Atom;
use crate::{Record, Sources, Span};
use bloss_bundle::components::CameraController;
use bloss_bundle::schema::{Declared, Form};
use std::ops::Range;
use std::sync::Arc;

/// Bytes of a file, and the text that takes their place.
pub type Edit = (Range<usize>, String);

/// The edits are in order, and do not overlap.
pub fn apply<'e>(text: &str, edits: impl Iterator<Item = &'e Edit>) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in edits {
        edited.extend([&text[done..range.start], new]);
        done = range.end;
    }
    edited + &text[done..]
}

/// The positional values that fill one field.
pub(crate) struct Group<'a> {
    pub field: usize,
    pub atoms: &'a [Atom],
}

impl Group<'_> {
    fn arguments(&self) -> Span {
        self.atoms[0].argument.0.to(self.atoms[self.atoms.len() - 1].argument.0)
    }

    /// The expressions that its values come from.
    fn leaves(&self) -> Vec<Span> {
        let mut leaves: Vec<Span> = self.atoms.iter().map(|atom| atom.span).collect();
        leaves.dedup();
        leaves
    }
}

impl Index {
    pub(crate) fn note_positional(&mut self, record: &Record, form: &Form, groups: &[Group], sources: &Sources) {
        for run in groups.chunk_by(share_an_argument) {
            for group in run {
                let leaves = group.leaves();
                let span = if run.len() == 1 { group.arguments() } else { leaves[0].to(leaves[leaves.len() - 1]) };
                self.positional.entry(span.place()).or_insert_with(|| (Arc::clone(&record.declaration), group.field));
            }
        }
        // What that form's numbers mean depends on the rest of the entity.
        let awaits_upgrade = record.is_older && record.name() == CameraController::NAME;
        if !awaits_upgrade && (record.is_older || !groups.is_empty()) {
            let text = sources.get(record.span.file).text.as_deref();
            self.note_naming(record, text.and_then(|text| naming(record, form, groups, text)));
        }
    }

    pub(crate) fn note_upgrade(&mut self, record: &Record, sources: &Sources) {
        if record.name() != CameraController::NAME {
            return;
        }
        let arguments = record.span_of("speed").to(record.span_of("sensitivity"));
        let CameraController { speed, sensitivity, .. } = record.read();
        let is_plain = !sources.text(arguments).contains('$') && !sources.text(arguments).contains("//");
        let named = speed.zip(sensitivity).filter(|_| is_plain).map(|([speed, ..], sensitivity)| {
            vec![(arguments.range(), format!("speed = {speed}, sensitivity = {sensitivity}"))]
        });
        self.note_naming(record, named);
    }

    /// The same edits must suit every use of the statement.
    fn note_naming(&mut self, record: &Record, edits: Option<Vec<Edit>>) {
        let known = self.namings.entry(record.span.place()).or_insert_with(|| edits.clone());
        if *known != edits || record.has_errors {
            *known = None;
        }
    }
}

fn share_an_argument(a: &Group, b: &Group) -> bool {
    a.arguments().end > b.arguments().start
}

fn naming(record: &Record, form: &Form, groups: &[Group], text: &str) -> Option<Vec<Edit>> {
    let name = |field: usize| &record.declaration.fields[field].name;
    let insert = |at: usize, text: String| (at..at, text);
    let mut edits = Vec::new();
    for run in groups.chunk_by(share_an_argument) {
        let span = run[0].arguments().to(run[run.len() - 1].arguments());
        match run {
            [only] if only.atoms[0].argument.0 == span => {
                edits.push(insert(span.start, format!("{} = ", name(only.field))))
            }
            [only] => {
                edits.extend([insert(span.start, format!("{} = (", name(only.field))), insert(span.end, ")".into())])
            }
            // One tuple fills several fields. It can be taken apart, but one expression cannot.
            _ => {
                let leaves: Vec<Vec<Span>> = run.iter().map(Group::leaves).collect();
                if leaves.windows(2).any(|pair| pair[0].last() == pair[1].first()) || text[span.range()].contains("//")
                {
                    return None;
                }
                let named = run.iter().zip(leaves).map(|(group, leaves)| {
                    let parts: Vec<&str> = leaves.iter().map(|leaf| &text[leaf.range()]).collect();
                    let value = if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) };
                    format!("{} = {value}", name(group.field))
                });
                edits.push((span.range(), named.collect::<Vec<_>>().join(", ")));
            }
        }
    }

    // A `;` continues a statement only before a `(`.
    let mut arguments: Vec<Span> = groups.iter().flat_map(|group| group.atoms).map(|atom| atom.argument.0).collect();
    arguments.dedup();
    let semicolons = arguments.windows(2).filter_map(|pair| semicolon(text, pair[0].end..pair[1].start));
    let semicolons: Vec<usize> = semicolons.filter(|at| !edits.iter().any(|(range, _)| range.contains(at))).collect();
    edits.extend(semicolons.into_iter().map(|at| (at..at + 1, ",".to_owned())));

    let mut implied = form.implied.iter().map(|(field, value)| format!("{} = {value}", name(*field))).peekable();
    if implied.peek().is_some() {
        let implied = implied.collect::<Vec<_>>().join(", ");
        edits.push(match arguments.last() {
            Some(last) => insert(last.end, format!(", {implied}")),
            None => insert(record.span.end + text[record.span.end..].find(':')? + 1, format!(" {implied}")),
        });
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    Some(edits)
}

/// In text that holds only a separator, white space and comments.
fn semicolon(text: &str, gap: Range<usize>) -> Option<usize> {
    let mut start = gap.start;
    text[gap].split_inclusive('\n').find_map(|line| {
        let found = line.split("//").next()?.find(';').map(|at| start + at);
        start += line.len();
        found
    })
}
