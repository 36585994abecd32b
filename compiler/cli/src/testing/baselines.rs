//! One test's folder of baselines, and the record of how each was made.

use super::discover::{Subject, path_from, shown};
use super::outcome::Mismatch;
use crate::file_name;
use bloss_bake::LFS_POINTER;
use bloss_bundle::stage::Framing;
use bloss_bundle::write_atomically;
use bloss_player::parts::{check_ron_version, read_file, ron_options};
use bloss_scene::testing::normalised;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub const FORMAT_VERSION: u32 = 1;
pub const ORIGINS_FILE: &str = "origins.ron";
pub const BUNDLE_FILE: &str = "bundle.ron";
pub const CLIPS_FILE: &str = "clips.ron";
pub const SOUND_FILE: &str = "sound.wav";
pub const STATE_FILE: &str = "state.ron";

/// What a baseline was made with. None of it is compared; it explains a failure.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub bloss: String,
    /// A hash of every file that the test read.
    pub inputs: String,
    pub quality: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
    /// A camera that bloss chose, and uses again until the baseline is replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<Framing>,
    /// The first digits of each tick's state hash, run together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticks: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Origins {
    version: u32,
    /// The file that is tested and then its configs, from this folder. They say whose it is.
    sources: Vec<String>,
    baselines: BTreeMap<String, Origin>,
}

pub struct Baselines {
    folder: PathBuf,
    origins: Origins,
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').to_owned()
}

/// Fails for a text baseline that says it has another format.
pub fn check_version(bytes: &[u8]) -> Result<(), String> {
    check_ron_version(&text_of(bytes), "Baseline", FORMAT_VERSION)
}

/// Parses a text baseline, or says what is wrong with it.
pub fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = text_of(bytes);
    if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        return Err("it holds a merge conflict".to_owned());
    }
    ron_options().from_str(&text).map_err(|error| format!("it is damaged at {error}"))
}

pub fn check_fetched(bytes: &[u8]) -> Result<(), String> {
    if bytes.starts_with(LFS_POINTER) {
        return Err("it is a Git LFS pointer; run `git lfs pull`, or check out with LFS enabled".to_owned());
    }
    Ok(())
}

/// Whether bloss could have given a snapshot this name.
pub fn is_snapshot_name(name: &str) -> bool {
    [BUNDLE_FILE, CLIPS_FILE, SOUND_FILE, STATE_FILE].contains(&name)
        || name.strip_suffix(".png").is_some_and(file_name::is_plain)
}

fn refuse_link(path: &Path) -> Result<(), String> {
    if path.is_symlink() {
        return Err(format!("{} is a link, which could lead out of the snapshot folder; remove it", shown(path)));
    }
    Ok(())
}

impl Baselines {
    /// `folder` lies under `snapshots`, and need not exist.
    pub fn open(folder: &Path, snapshots: &Path) -> Result<Self, String> {
        folder.ancestors().take_while(|path| *path != snapshots).try_for_each(refuse_link)?;
        let mut baselines = Self { folder: folder.to_owned(), origins: Origins::default() };
        if let Some(bytes) = baselines.read(ORIGINS_FILE)? {
            baselines.origins = check_version(&bytes).and_then(|()| parse(&bytes)).map_err(|reason| {
                let cure = "mend it, or delete its folder and run with `--update`";
                format!("cannot read {}: {reason}; {cure}", shown(&baselines.path(ORIGINS_FILE)))
            })?;
        }
        Ok(baselines)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// `None` if there is no such baseline.
    pub fn read(&self, file: &str) -> Result<Option<Vec<u8>>, String> {
        let path = self.path(file);
        refuse_link(&path)?;
        match read_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read
                .map(Some)
                .map_err(|error| format!("cannot read {}: {error}; check that path, and `--snapshots`", shown(&path))),
        }
    }

    pub fn origin(&self, file: &str) -> Option<&Origin> {
        self.origins.baselines.get(file)
    }

    /// The baselines that bloss has written here. Other files are not its to delete.
    pub fn files(&self) -> Vec<PathBuf> {
        let names = self.origins.baselines.keys().filter(|name| is_snapshot_name(name));
        names.map(|name| self.path(name)).filter(|path| path.is_file()).collect()
    }

    /// The file that they were made from, and then its configs.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.origins.sources.iter().map(|source| normalised(&self.path(source))).collect()
    }

    /// Makes these snapshots the baselines, and touches no other.
    pub fn replace(&mut self, subject: &Subject, mismatches: &[Mismatch]) -> Result<(), String> {
        let sources = [&subject.file].into_iter().chain(subject.inputs.iter().filter(|input| **input != subject.file));
        self.origins.sources = sources.map(|source| path_from(&self.folder, source)).collect();
        for mismatch in mismatches {
            self.origins.baselines.insert(mismatch.file.clone(), mismatch.origin.clone());
        }
        // Origins go first. If the rest is cut short, the test still fails and is updated again.
        self.write_origins()?;
        mismatches.iter().try_for_each(|mismatch| self.write(&mismatch.file, mismatch.new_baseline()))
    }

    /// Deletes a baseline, and the folder with its last one.
    pub fn remove(&mut self, file: &str) -> Result<(), String> {
        let delete = |path: PathBuf| match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(format!("cannot delete {}: {error}; check its permissions", shown(&path)))
            }
            _ => Ok(()),
        };
        delete(self.path(file))?;
        self.origins.baselines.remove(file);
        if !self.files().is_empty() {
            return self.write_origins();
        }
        delete(self.path(ORIGINS_FILE))?;
        // Either stays if anything else is in it.
        _ = self.folder.ancestors().take(2).try_for_each(fs::remove_dir);
        Ok(())
    }

    fn write_origins(&mut self) -> Result<(), String> {
        self.origins.version = FORMAT_VERSION;
        let layout = ron::ser::PrettyConfig::new().new_line("\n").depth_limit(3);
        let text = ron_options().to_string_pretty(&self.origins, layout).expect("plain data encodes");
        self.write(ORIGINS_FILE, (text + "\n").as_bytes())
    }

    fn write(&self, file: &str, bytes: &[u8]) -> Result<(), String> {
        let path = self.path(file);
        refuse_link(&path)?;
        write_atomically(&path, bytes).map_err(|error| {
            format!("cannot write {}: {error}; choose another folder with `--snapshots`", shown(&path))
        })
    }
}
