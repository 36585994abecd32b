//! Values that are changed during play. They go to the game alone, and have a history of their own.

use super::Preview;
use crate::document::Way;
use crate::edits::{Assignment, Edit, Given};
use crate::scene::Owner;
use bloss_bundle::schema::Value;

struct Tweak {
    assignments: Vec<Assignment>,
    /// What each replaced.
    earlier: Vec<Option<Value>>,
    /// It was made in the stage that is being edited.
    is_at_home: bool,
}

#[derive(Default)]
pub struct Tweaks {
    done: Vec<Tweak>,
    undone: Vec<Tweak>,
    /// The last one is still being dragged.
    is_open: bool,
}

impl Tweaks {
    /// The last value of each field that the text has a place for.
    pub fn outcome(self) -> Vec<Assignment> {
        let mut kept: Vec<Assignment> = Vec::new();
        for assignment in self.done.into_iter().filter(|tweak| tweak.is_at_home).flat_map(|tweak| tweak.assignments) {
            kept.retain(|each| each.aim() != assignment.aim());
            // Those of one part must stand together.
            let at = kept.iter().position(|each| each.part == assignment.part).unwrap_or(kept.len());
            kept.insert(at, assignment);
        }
        kept.retain(|each| !matches!(each.part.owner, Owner::Spawned(_)));
        kept
    }
}

impl Preview {
    pub fn tweak(&mut self, assignments: &[Assignment]) -> Result<(), String> {
        let (Some(shown), Some(play)) = (&mut self.shown, &mut self.play) else { return Ok(()) };
        let earlier = assignments.iter().map(|each| shown.value(&each.part, &each.field)).collect();
        self.version += 1;
        for Assignment { part, field, given } in assignments {
            let Given::Value(value) = given else {
                return Err("the compiler works that out; stop playing first".to_owned());
            };
            shown.set(part, field, value.clone())?;
        }
        let Tweaks { done, undone, is_open } = &mut play.tweaks;
        let earlier = done.pop_if(|_| *is_open).map_or(earlier, |open| open.earlier);
        done.push(Tweak { assignments: assignments.to_vec(), earlier, is_at_home: shown.built.name() == play.stage });
        *is_open = true;
        undone.clear();
        Ok(())
    }

    pub fn finish_tweak(&mut self) {
        self.play.iter_mut().for_each(|play| play.tweaks.is_open = false);
    }

    pub fn cancel_tweak(&mut self) {
        if self.play.as_mut().is_some_and(|play| std::mem::take(&mut play.tweaks.is_open)) {
            self.travel(Way::Back);
            self.play.iter_mut().for_each(|play| play.tweaks.undone.clear());
        }
    }

    pub fn tweak_label(&self, way: Way) -> Option<String> {
        let Tweaks { done, undone, .. } = &self.play.as_ref()?.tweaks;
        Some(Edit::Set(if way == Way::Back { done } else { undone }.last()?.assignments.clone()).label())
    }

    pub fn travel(&mut self, way: Way) {
        let (Some(shown), Some(play)) = (&mut self.shown, &mut self.play) else { return };
        let Tweaks { done, undone, .. } = &mut play.tweaks;
        let (from, to) = if way == Way::Back { (done, undone) } else { (undone, done) };
        let Some(tweak) = from.pop() else { return };
        for (Assignment { part, field, given }, earlier) in tweak.assignments.iter().zip(&tweak.earlier) {
            if let (Way::Back, Some(value), _) | (Way::Forward, _, Given::Value(value)) = (way, earlier, given) {
                _ = shown.set(part, field, value.clone());
            }
        }
        to.push(tweak);
        self.version += 1;
    }
}
