//! Finds the player that a game is exported with, and makes sure that it is one.

use crate::Failure;
use bloss_bundle::container::FORMAT_VERSION;
use bloss_bundle::exported::{MARK_START, Parts};
use bloss_scene::has_extension;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Player {
    pub path: PathBuf,
    /// Without the bundle, if the file is itself an exported game.
    pub bytes: Vec<u8>,
    version: String,
}

impl Player {
    pub fn open(named: Option<PathBuf>) -> Result<Self, Failure> {
        let path = named.map_or_else(installed, Ok)?;
        let refusal = |reason| Failure::Message(format!("cannot export with the player {}: {reason}", path.display()));
        let bytes = read(&path).map_err(|error| {
            refusal(format!("it cannot be read ({error}); give `--player` the path of a `bloss-player` program"))
        })?;
        let (format, version) = mark(&bytes).ok_or_else(|| {
            refusal(format!(
                "it is not a player that can hold a game; give `--player` the `bloss-player` of bloss {VERSION}, \
                 unpacked, or a program that calls `bloss_player::main_with`"
            ))
        })?;
        if format < FORMAT_VERSION {
            return Err(refusal(format!(
                "it reads format version {format}, but this bloss writes version {FORMAT_VERSION}; \
                 use the player of bloss {VERSION}"
            )));
        }
        Ok(Self { version: version.to_owned(), path, bytes })
    }

    /// What may go wrong with a game of this name.
    pub fn warnings(&self, game: &Path) -> Vec<String> {
        let (version, mut warnings) = (&self.version, Vec::new());
        if version != VERSION {
            warnings.push(format!("the player is of bloss {version}, not {VERSION}, and skips what it does not know"));
        }
        if self.is_for_windows() && !has_extension(game, &["exe"]) {
            warnings.push(format!("Windows will not run {} until its name ends in .exe", game.display()));
        }
        warnings
    }

    pub fn is_for_windows(&self) -> bool {
        self.bytes.starts_with(b"MZ")
    }
}

/// The one beside this program, which is of its version, or else the first on the path.
fn installed() -> Result<PathBuf, Failure> {
    let own_folder = env::current_exe().and_then(fs::canonicalize).ok().and_then(|own| Some(own.parent()?.to_owned()));
    let on_path = env::var_os("PATH").unwrap_or_default();
    let folders = own_folder.into_iter().chain(env::split_paths(&on_path).filter(|folder| folder.is_absolute()));
    let found = folders.map(|folder| folder.join(format!("bloss-player{EXE_SUFFIX}"))).find(|path| path.is_file());
    let absent = "there is no `bloss-player` beside `bloss` or on the path; build it with `cargo build --release`, \
                  or name one with `--player`";
    found.ok_or_else(|| Failure::Message(absent.into()))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let length = Parts::find(&file)?.map_or(u64::MAX, |parts| parts.player_bytes);
    file.rewind()?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The newest bundle format that a player reads, and its version of bloss.
fn mark(bytes: &[u8]) -> Option<(u32, &str)> {
    memchr::memmem::find_iter(bytes, MARK_START).find_map(|start| {
        let rest = &bytes[start + MARK_START.len()..];
        let (format, version) = str::from_utf8(&rest[..memchr::memchr(0, rest)?]).ok()?.split_once(' ')?;
        let is_version = version.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-+".contains(letter));
        format.parse().ok().zip(is_version.then_some(version))
    })
}
