//! An exported game: a player's executable, zeros, a bundle, zeros, and a trailer that says where each is.

use crate::container::FORMAT_VERSION;
use bytemuck::{Pod, Zeroable};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

const MAGIC: [u8; 8] = *b"BLOSSEXE";
/// Of the bundle and of the trailer.
const ALIGNMENT: u64 = 64;
/// How far from the end a trailer may lie. Signing a Windows program adds certificates after it.
const SIGNATURE_ROOM: u64 = 1 << 18;

/// Every program that can play a bundle of its own holds these bytes, then the format and its version of bloss.
pub const MARK_START: &str = "bloss-player mark: ";
pub const MARK: &str = concat!("bloss-player mark: 1 ", env!("CARGO_PKG_VERSION"), "\0");
const _: () = assert!(MARK.as_bytes()[MARK_START.len()] as u32 == '0' as u32 + FORMAT_VERSION);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Trailer {
    player_bytes: u64,
    bundle_bytes: u64,
    magic: [u8; 8],
}

/// Where the parts of an exported game lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts {
    pub player_bytes: u64,
    bundle_bytes: u64,
}

impl Parts {
    /// `None` for a file that is not an exported game.
    pub fn find(mut file: &File) -> io::Result<Option<Self>> {
        let first = file.metadata()?.len().saturating_sub(SIGNATURE_ROOM).next_multiple_of(ALIGNMENT);
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(first))?;
        file.take(SIGNATURE_ROOM).read_to_end(&mut tail)?;
        Ok(tail.chunks(ALIGNMENT as usize).enumerate().rev().find_map(|(index, chunk)| {
            let trailer: Trailer = bytemuck::pod_read_unaligned(chunk.get(..size_of::<Trailer>())?);
            let (place, Trailer { player_bytes, bundle_bytes, magic }) = (first + index as u64 * ALIGNMENT, trailer);
            // A player holds the magic too, but not after numbers that lead to that very place.
            let is_trailer = magic == MAGIC && player_bytes.max(bundle_bytes) <= place;
            Some(Self { player_bytes, bundle_bytes }).filter(|parts| is_trailer && parts.trailer_start() == place)
        }))
    }

    pub fn bundle(self) -> Range<u64> {
        let start = self.player_bytes.next_multiple_of(ALIGNMENT);
        start..start + self.bundle_bytes
    }

    fn trailer_start(self) -> u64 {
        self.bundle().end.next_multiple_of(ALIGNMENT)
    }
}

/// False for a file that cannot be read.
pub fn is_game(path: &Path) -> bool {
    path.is_file() && File::open(path).and_then(|file| Parts::find(&file)).is_ok_and(|parts| parts.is_some())
}

/// The contents of an exported game.
pub fn join<'a>(player: &'a [u8], bundle: &'a [u8]) -> impl Read + 'a {
    let (player_bytes, bundle_bytes) = (player.len() as u64, bundle.len() as u64);
    let zeros = |after: u64| io::repeat(0).take(after.next_multiple_of(ALIGNMENT) - after);
    let trailer = bytemuck::bytes_of(&Trailer { player_bytes, bundle_bytes, magic: MAGIC }).to_vec();
    player.chain(zeros(player_bytes)).chain(bundle).chain(zeros(bundle_bytes)).chain(io::Cursor::new(trailer))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    fn parts_of(bytes: &[u8]) -> Option<Parts> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        Parts::find(&file).unwrap()
    }

    #[test]
    fn both_parts_are_found_at_any_size_and_under_a_signature() {
        for (player, bundle, signature) in [(0, 1, 0), (64, 128, 0), (65, 63, 9000), (300_001, 700_003, 200_000)] {
            let mut bytes = Vec::new();
            join(&vec![1; player], &vec![2; bundle]).read_to_end(&mut bytes).unwrap();
            assert_eq!(parts_of(&bytes[..bytes.len() - 1]), None);
            assert_eq!(parts_of(&[&[0; 64], &bytes[..]].concat()), None);
            bytes.resize(bytes.len() + signature, 3);
            let parts = parts_of(&bytes).unwrap();
            assert_eq!(parts.player_bytes, player as u64);
            assert_eq!(bytes[parts.bundle().start as usize..parts.bundle().end as usize], vec![2; bundle]);
        }
    }

    #[test]
    fn the_magic_alone_is_no_trailer() {
        assert_eq!(parts_of(&[&[0xFF; 80], &MAGIC[..]].concat()), None);
        assert_eq!(parts_of(&[]), None);
    }
}
