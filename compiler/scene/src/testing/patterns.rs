//! The patterns of `files` and `clips`.

use crate::Span;
use glob::{MatchOptions, Pattern};
use std::path::{Component, Path, PathBuf};

/// Letter case never matters, so that a rule means the same on every system.
const OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: false, require_literal_separator: true, require_literal_leading_dot: false };

/// A pattern of a block's `files`, and whether it matched a stage.
#[derive(Clone, Debug)]
pub struct FilePattern {
    pub text: String,
    pub span: Span,
    pub matches: bool,
}

/// Whether `name` is `pattern` itself, or matches it.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    let options = MatchOptions { require_literal_separator: false, ..OPTIONS };
    pattern == name || Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_with(name, options))
}

/// An absolute path without `.` or `..`. Links are not followed.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => _ = result.pop(),
            Component::CurDir => {}
            other => result.push(other),
        }
    }
    result
}

/// Matches as `.gitignore` does: a pattern with a slash starts from the folder of `declared_in`,
/// one without matches a name at any depth, and a folder stands for all that is in it.
pub fn matches_file(pattern: &str, file: &Path, declared_in: &Path) -> Result<bool, &'static str> {
    let text = pattern.replace('\\', "/");
    let text = text.trim_end_matches('/');
    let pattern = Pattern::new(text.trim_start_matches("./").trim_start_matches('/')).map_err(|error| error.msg)?;
    let (file, declared_in) = (normalised(file), normalised(declared_in));
    let inside = declared_in.parent().and_then(|folder| file.strip_prefix(folder).ok());
    let relative = inside.or(file.file_name().map(Path::new)).unwrap_or(&file);
    Ok(if text.contains('/') {
        relative.ancestors().any(|path| pattern.matches_path_with(path, OPTIONS))
    } else {
        relative.iter().any(|name| pattern.matches_path_with(Path::new(name), OPTIONS))
    })
}

#[test]
fn patterns_match_as_in_gitignore() {
    for (pattern, expected) in [
        ("*.glb", true),
        ("KNIGHT.*", true),
        ("heroes", true),
        ("people/", true),
        ("people/**", true),
        ("./people/*/k*.glb", true),
        ("**/heroes/*", true),
        (r"people\heroes", true),
        ("people/*.glb", false),
        ("/heroes", false),
        ("art", false),
    ] {
        let found = matches_file(pattern, "art/people/heroes/knight.glb".as_ref(), "x/../art/tests.bcfg".as_ref());
        assert_eq!(found, Ok(expected), "{pattern}");
    }
}
