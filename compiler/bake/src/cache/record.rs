//! What the last build of the same inputs knew. It spares reading and writing, and explains a bake.

use super::key::{Key, digest_of};
use crate::blob::Digest;
use crate::files::canonical;
use crate::stamps::Stamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The length and the hash that a file had while it had this stamp, by the file's real path.
pub type KnownFiles = BTreeMap<String, (Stamp, (u64, Digest))>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub files: KnownFiles,
    /// Each step, after its kind and its asset.
    pub steps: Vec<(String, String, Key)>,
    /// The bundle as it was left, and the hash of its table and of the machine's last start.
    pub output: Option<(Stamp, Digest)>,
}

/// As text, which loses nothing on the system that it is made on.
pub fn path_name(path: &Path) -> String {
    format!("{:?}", canonical(path))
}

impl Record {
    pub fn name(inputs: &[PathBuf]) -> Digest {
        digest_of(&("build record", Vec::from_iter(inputs.iter().map(|input| path_name(input)))))
    }
}
