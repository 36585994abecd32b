//! How a build tells of its progress, and hears that it is no longer wanted.

use bloss_scene::{Code, Problem};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Hears how baking advances. Its methods are called from several threads.
pub trait Progress: Sync {
    fn begin(&self, _steps: usize) {}
    fn started(&self, _asset: &str) {}
    /// A long step has done this many hundredths of its work.
    fn advanced(&self, _asset: &str, _percent: u32) {}
    fn finished(&self) {}

    /// Once this is true, long steps end early with an error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

/// A part of one long step.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    progress: &'a dyn Progress,
    asset: &'a str,
    start: f32,
    length: f32,
}

impl<'a> Watch<'a> {
    pub fn new(progress: &'a dyn Progress, asset: &'a str) -> Self {
        Self { progress, asset, start: 0.0, length: 1.0 }
    }

    /// `shares` are of this part.
    pub fn part(self, shares: Range<f32>) -> Self {
        Self {
            start: self.start + self.length * shares.start,
            length: self.length * (shares.end - shares.start),
            ..self
        }
    }

    /// Does this part's work on all threads.
    pub fn map<T: Sync, U: Send>(self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Result<Vec<U>, Problem> {
        let percent = |done: usize| (100.0 * (self.start + self.length * done as f32 / items.len() as f32)) as u32;
        let done = AtomicUsize::new(0);
        let watched = |item| {
            let (result, before) =
                ((!self.progress.is_cancelled()).then(|| work(item))?, done.fetch_add(1, Ordering::Relaxed));
            if percent(before + 1) > percent(before) {
                self.progress.advanced(self.asset, percent(before + 1));
            }
            Some(result)
        };
        let results: Option<Vec<U>> = items.par_iter().with_max_len(16).map(watched).collect();
        results.ok_or_else(|| Problem::new(Code::BadInputs, "the build was cancelled", "build again"))
    }
}
