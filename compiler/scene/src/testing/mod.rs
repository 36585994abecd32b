//! The tests that a scene declares. `bloss test` runs them.

mod declarations;
mod expectation;
mod patterns;
mod resolve;

pub use declarations::{Budget, Camera, Expect, Hold, Pixel, Settings, Side, SnapshotKind};
pub use expectation::{Expectation, Quantity, entity_keys};
pub use patterns::{FilePattern, matches_file, matches_name, normalised};
pub(crate) use resolve::resolve;

use crate::{Record, Span};
use std::path::PathBuf;

/// One second at the usual step: long enough for things to fall, and soon over.
pub const USUAL_TICKS: u32 = 100;

/// One `<test name> { … }` as it is written.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub name: String,
    pub record: Record,
    /// It comes from a config that applies to every stage, and so adds to their usual tests.
    pub is_shared: bool,
}

/// All the blocks of one name that apply to a stage, merged and checked against it.
#[derive(Clone, Debug)]
pub struct Test {
    /// Empty for the test without a name.
    pub name: String,
    /// Its `compare` and `clip_samples` have their defaults filled in.
    pub settings: Settings,
    /// The file that `settings.replay` names, if it was found.
    pub replay: Option<PathBuf>,
    /// How long it must run to cover the ticks that it names, other than in `ticks`.
    pub needed_ticks: Option<u32>,
    pub cameras: Vec<Camera>,
    /// Where each one's name is written.
    pub(crate) camera_names: Vec<Span>,
    pub holds: Vec<Hold>,
    pub expectations: Vec<Expectation>,
    /// Each stage that its statements name. Only the project can tell if there is such a one.
    pub stage_names: Vec<(Span, String)>,
    pub pixels: Vec<(Span, Pixel)>,
    /// Every `budget`, merged. The record knows where each limit is written.
    pub budget: Option<Record>,
}

impl Test {
    pub fn compares(&self, kind: SnapshotKind) -> bool {
        self.settings.compare.contains(&kind)
    }

    /// Whether it needs a graphics driver.
    pub fn draws(&self) -> bool {
        self.compares(SnapshotKind::Picture) || !self.pixels.is_empty()
    }
}
