//! Undo and redo. Every change is one of text, so there is only one kind of step.

use super::Texts;
use super::buffer::difference;
use crate::scene::Owner;
use std::path::PathBuf;

struct Change {
    path: PathBuf,
    at: usize,
    /// Before and after.
    texts: [String; 2],
}

struct Step {
    label: String,
    changes: Vec<Change>,
    /// Before and after.
    selections: [Vec<Owner>; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Back,
    Forward,
}

#[derive(Default)]
pub struct History {
    steps: Vec<Step>,
    /// How many of them have not been undone.
    done: usize,
}

impl History {
    /// Adds a step, unless the texts are the same.
    pub fn record(&mut self, label: &str, before: &Texts, after: &Texts, selections: [Vec<Owner>; 2]) {
        let changes = after.iter().filter_map(|(path, new)| {
            let old = before.get(path).filter(|old| *old != new)?;
            let (removed, added) = difference(old, new);
            Some(Change { path: path.clone(), at: removed.start, texts: [old[removed].into(), new[added].into()] })
        });
        let changes: Vec<Change> = changes.collect();
        if !changes.is_empty() {
            self.steps.truncate(self.done);
            self.steps.push(Step { label: label.to_owned(), changes, selections });
            self.done += 1;
        }
    }

    fn next(&self, way: Way) -> Option<usize> {
        match way {
            Way::Back => self.done.checked_sub(1),
            Way::Forward => Some(self.done).filter(|&next| next < self.steps.len()),
        }
    }

    pub fn label(&self, way: Way) -> Option<&str> {
        Some(&self.steps[self.next(way)?].label)
    }

    /// Returns what was selected at the point that it comes to.
    pub fn travel(&mut self, way: Way, texts: &mut Texts) -> Option<Vec<Owner>> {
        let (index, to) = (self.next(way)?, usize::from(way == Way::Forward));
        let step = &self.steps[index];
        for Change { path, at, texts: sides } in &step.changes {
            let text = texts.get_mut(path)?;
            *text = [&text[..*at], &sides[to], &text[at + sides[1 - to].len()..]].concat().into();
        }
        self.done = index + to;
        Some(step.selections[to].clone())
    }
}
