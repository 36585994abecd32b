//! Paths as `file:` URIs.

use crate::file_name::with_slashes;
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//").filter(|path| path.starts_with('/')))
        .unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    Some(path[usize::from(has_drive)..].into())
}

pub fn of_path(path: &Path) -> Option<Uri> {
    let path = with_slashes(std::path::absolute(path).ok()?.to_str()?);
    // A network share's host is the URI's.
    let start = if cfg!(windows) && path.starts_with("//") { "file://" } else { "file:///" };
    format!("{start}{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}
