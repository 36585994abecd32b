//! File names for things that users have named, and paths as text.

use bloss_player::parts::is_device_name;
use std::collections::HashSet;

const LONGEST_BYTES: usize = 100;

fn is_plain_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "-_. ".contains(letter)
}

/// Whether [`safe`] could have made this name.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_plain_letter)
}

/// One plain path segment on every system. A name that has to change ends in a hash of what it
/// was, so that two do not become one.
pub fn safe(name: &str) -> String {
    let mut kept = String::new();
    for letter in name.trim_matches(['.', ' ']).chars() {
        if kept.len() < LONGEST_BYTES {
            kept.push(if is_plain_letter(letter) { letter } else { '_' });
        }
    }
    if kept == name && !name.is_empty() && !is_device_name(name) {
        return kept;
    }
    format!("{}-{}", kept.replace('.', "_"), &blake3::hash(name.as_bytes()).to_hex()[..8])
}

/// A path as other tools read it: with `/`, and without the `\\?\` that a canonical one has on Windows.
pub fn with_slashes(path: &str) -> String {
    if cfg!(windows) { windows_with_slashes(path) } else { path.to_owned() }
}

fn windows_with_slashes(path: &str) -> String {
    path.replacen(r"\\?\UNC\", r"\\", 1).trim_start_matches(r"\\?\").replace('\\', "/")
}

/// Hands out safe names that differ even where letter case does not count.
#[derive(Default)]
pub struct Unique(HashSet<String>);

impl Unique {
    pub fn name(&mut self, wanted: &str) -> String {
        let wanted = safe(wanted);
        let mut name = wanted.clone();
        for number in 2.. {
            if self.0.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{wanted}-{number}");
        }
        name
    }
}

#[test]
fn every_name_becomes_one_plain_segment_of_its_own() {
    let long = "é".repeat(300);
    let names =
        ["", ".", "..", "../up", "..\\up", "/etc", "C:", "a/b", "a_b", "NUL", "com1.x", "<b>", "a\n", " a", &long];
    let safe_names: HashSet<String> = names.iter().map(|name| safe(name)).collect();
    assert_eq!(safe_names.len(), names.len());
    for name in &safe_names {
        assert!(
            name.len() < 120 && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)),
            "{name}"
        );
    }
    assert_eq!(safe("Größe 1.5"), "Größe 1.5");
    let mut unique = Unique::default();
    assert_eq!(["Run", "run", "Run"].map(|name| unique.name(name)), ["Run", "run-2", "Run-3"]);
}

#[test]
fn canonical_paths_of_windows_lose_their_prefix() {
    let paths = [r"\\?\C:\a\b", r"\\?\UNC\host\share\a", r"\\host\share", r"a\b"];
    assert_eq!(paths.map(windows_with_slashes), ["C:/a/b", "//host/share/a", "//host/share", "a/b"]);
}
