//! The bytes of a save: a header, a summary, and the compressed rest.

use super::Summary;
use crate::Failure;
use bloss_bundle::cbor::{self, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAGIC: &[u8; 8] = b"BLOSSSAV";
const FORMAT_VERSION: u32 = 1;
const CHECKSUM_BYTES: usize = 16;
const LARGEST_BODY: usize = 2 << 30;
/// Of miniz. A save is made during play, so speed counts for more than size.
const COMPRESSION_LEVEL: u8 = 1;

/// Why a save cannot be loaded. Messages follow the file's name and end with the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    #[error("it is not a bloss save; make one with `--save`, or with `saves.write` in a script")]
    NotASave,
    #[error("it has format version {0}, but this bloss reads version {FORMAT_VERSION}; update bloss")]
    Version(u32),
    #[error("it is damaged ({0}); use an earlier save")]
    Damaged(String),
    #[error("it is of the stage `{0}`, which this bundle lacks; load it into the game that made it")]
    UnknownStage(String),
    #[error(
        "the stage `{0}` has been changed since it was made; load it into the build that made it, or start that stage again"
    )]
    Changed(String),
    #[error("a script failed as it was loaded: {0}")]
    Script(Box<Failure>),
}

fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, SaveError> {
    cbor::decode(bytes).map_err(|error| SaveError::Damaged(format!("it does not decode: {error}")))
}

pub fn write(summary: &Summary, body: &impl Serialize) -> Vec<u8> {
    let contents = [encode(summary), miniz_oxide::deflate::compress_to_vec(&encode(body), COMPRESSION_LEVEL)].concat();
    [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &blake3::hash(&contents).as_bytes()[..CHECKSUM_BYTES], &contents]
        .concat()
}

/// Returns the rest too, still compressed.
pub fn read(bytes: &[u8]) -> Result<(Summary, &[u8]), SaveError> {
    let cut_short = || SaveError::Damaged("it ends inside its header".to_owned());
    let (version, rest) =
        bytes.strip_prefix(MAGIC).ok_or(SaveError::NotASave)?.split_first_chunk().ok_or_else(cut_short)?;
    if u32::from_le_bytes(*version) != FORMAT_VERSION {
        return Err(SaveError::Version(u32::from_le_bytes(*version)));
    }
    let (checksum, mut contents) = rest.split_at_checked(CHECKSUM_BYTES).ok_or_else(cut_short)?;
    if !blake3::hash(contents).as_bytes().starts_with(checksum) {
        return Err(SaveError::Damaged("it fails its checksum".to_owned()));
    }
    Ok((decode(&mut contents)?, contents))
}

pub fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T, SaveError> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, LARGEST_BODY);
    decode(&mut &bytes.map_err(|error| SaveError::Damaged(error.to_string()))?[..])
}
