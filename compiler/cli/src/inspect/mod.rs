//! `bloss inspect`.

mod markers;
mod summary;
mod text;

pub use summary::bytes_by_kind;

use crate::{Failure, open_bundle, report};
use std::path::Path;
use summary::Summary;

pub fn run(path: &Path, as_json: bool) -> Result<(), Failure> {
    let bundle = open_bundle(path)?;
    let summary = Summary::of(&bundle);
    if as_json {
        report::result(&serde_json::to_string_pretty(&summary).expect("plain data encodes"))
    } else {
        report::result(&text::render(&summary))
    }
}
