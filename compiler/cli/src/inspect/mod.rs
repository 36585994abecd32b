//! `bloss inspect`.

mod markers;
mod summary;
mod text;

pub use summary::bytes_by_kind;

use crate::{Failure, report};
use bloss_bundle::Bundle;
use summary::Summary;

pub fn run(bundle: &Bundle, as_json: bool) -> Result<(), Failure> {
    let summary = Summary::of(bundle);
    if as_json {
        report::result(&serde_json::to_string_pretty(&summary).expect("plain data encodes"))
    } else {
        report::result(&text::render(&summary))
    }
}
