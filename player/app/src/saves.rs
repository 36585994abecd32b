//! Saves as files.

use crate::stored::{is_device_name, read_file};
use bloss_bundle::configs::{Game, Window};
use bloss_bundle::{Bundle, write_atomically};
use bloss_sim::Slots;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

pub const EXTENSION: &str = "bsav";

/// No other name that is given here has a `~`.
fn portable(name: &str) -> String {
    name.to_owned() + if cfg!(windows) && is_device_name(name) { "~" } else { "" }
}

/// A file for each slot. The folder is made by the first save.
pub struct SaveFolder(pub PathBuf);

impl SaveFolder {
    fn path(&self, slot: &str) -> PathBuf {
        self.0.join(portable(slot)).with_extension(EXTENSION)
    }

    fn complaint(&self, deed: &str, slot: &str, error: &io::Error) -> String {
        format!("cannot {deed} {}: {error}; choose another folder with `--saves`", self.path(slot).display())
    }
}

impl Slots for SaveFolder {
    fn read(&self, slot: &str) -> Result<Option<Vec<u8>>, String> {
        match read_file(&self.path(slot)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| self.complaint("read", slot, &error)),
        }
    }

    fn write(&self, slot: &str, bytes: &[u8]) -> Result<(), String> {
        write_atomically(&self.path(slot), bytes).map_err(|error| self.complaint("write", slot, &error))
    }

    fn delete(&self, slot: &str) -> Result<(), String> {
        match std::fs::remove_file(self.path(slot)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(self.complaint("delete", slot, &error)),
            _ => Ok(()),
        }
    }
}

/// The game's own folder among the user's data.
pub fn usual_folder(bundle: &Bundle) -> Option<PathBuf> {
    let (stages, first) = (bundle.stages(), bundle.stages().first()?);
    let named = stages.iter().find_map(|stage| stage.config::<Game>().name);
    let name = named.or_else(|| first.config::<Window>().title).unwrap_or_else(|| first.name.clone());
    // Nothing in a name may lead out of the folder.
    let plain: String = name.chars().take(60).map(|each| if each.is_alphanumeric() { each } else { '_' }).collect();
    Some(dirs::data_dir()?.join("bloss").join("saves").join(portable(&plain.to_lowercase())))
}
