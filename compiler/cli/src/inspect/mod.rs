//! `bloss inspect`.

mod summary;
mod text;

use crate::{Failure, report};
use bloss_bundle::Bundle;
use std::path::Path;
use summary::Summary;

pub fn run(path: &Path, as_json: bool) -> Result<(), Failure> {
    let bundle =
        Bundle::open(path).map_err(|error| Failure::Message(format!("cannot open {}: {error}", path.display())))?;
    let summary = Summary::of(&bundle);
    if as_json {
        report::result(&serde_json::to_string_pretty(&summary).expect("plain data encodes"))
    } else {
        report::result(&text::render(&summary))
    }
}
