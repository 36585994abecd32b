//! The outer layout of a `.bpak`: a header, a checksummed table, then aligned sections.

use crate::BundleError;
use crate::error::ensure;
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

#[cfg(target_endian = "big")]
compile_error!("bundles are little-endian and are used in place");

pub const FORMAT_VERSION: u32 = 1;
const MAGIC: [u8; 8] = *b"BLOSSPAK";
const ALIGNMENT: usize = 64;
const REQUIRED: u32 = 1;

/// Four ASCII letters that say what a section holds.
pub type SectionKind = [u8; 4];
pub const MANIFEST: SectionKind = *b"MANI";
pub const STAGE: SectionKind = *b"STAG";
pub const MESH: SectionKind = *b"MESH";
pub const TEXTURE: SectionKind = *b"TEXR";
pub const COLLISION: SectionKind = *b"COLL";
pub const CLIP: SectionKind = *b"CLIP";
pub const FONT: SectionKind = *b"FONT";
pub const SOUND: SectionKind = *b"SOND";
pub const CULLING: SectionKind = *b"CULL";
pub const ILLUMINATION: SectionKind = *b"ILLU";
pub const KNOWN_KINDS: [SectionKind; 10] =
    [MANIFEST, STAGE, MESH, TEXTURE, COLLISION, CLIP, FONT, SOUND, CULLING, ILLUMINATION];

type Checksum = [u8; 16];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    section_count: u32,
    total_bytes: u64,
    table_checksum: Checksum,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    kind: SectionKind,
    flags: u32,
    offset: u64,
    length: u64,
    checksum: Checksum,
}

pub const HEADER_BYTES: usize = size_of::<Header>();
pub const ENTRY_BYTES: usize = size_of::<Entry>();
const _: () = assert!(HEADER_BYTES == 40 && ENTRY_BYTES == 40);

/// Where one section lies in the bundle.
#[derive(Clone, Debug)]
pub struct Section {
    pub kind: SectionKind,
    pub range: Range<usize>,
}

fn shortened(hash: &[u8; 32]) -> Checksum {
    std::array::from_fn(|index| hash[index])
}

fn checksum(bytes: &[u8]) -> Checksum {
    shortened(blake3::hash(bytes).as_bytes())
}

/// Checks every byte of the container and lists its sections.
pub fn read(bytes: &[u8]) -> Result<Vec<Section>, BundleError> {
    if !bytes.starts_with(&MAGIC) {
        return Err(BundleError::NotABundle);
    }
    ensure!(bytes.len() >= HEADER_BYTES, "it ends inside its header");
    let header: Header = bytemuck::pod_read_unaligned(&bytes[..HEADER_BYTES]);
    if header.version != FORMAT_VERSION {
        return Err(BundleError::Version(header.version));
    }
    let (found, expected) = (bytes.len() as u64, header.total_bytes);
    ensure!(found == expected, "it has {found} bytes, but should have {expected}");
    let table_end = HEADER_BYTES as u64 + u64::from(header.section_count) * ENTRY_BYTES as u64;
    ensure!(table_end <= found, "its section table runs past the end");
    let table = &bytes[HEADER_BYTES..table_end as usize];
    ensure!(checksum(table) == header.table_checksum, "its section table fails its checksum");

    let (mut sections, mut checksums) = (Vec::new(), Vec::new());
    let mut cursor = table_end as usize;
    for (index, entry) in table.chunks_exact(ENTRY_BYTES).enumerate() {
        let entry: Entry = bytemuck::pod_read_unaligned(entry);
        let start = cursor.next_multiple_of(ALIGNMENT);
        let end = entry.offset.saturating_add(entry.length);
        ensure!(entry.offset == start as u64 && end <= found, "section {index} is out of place");
        let range = start..end as usize;
        ensure!(bytes[cursor..start].iter().all(|&byte| byte == 0), "the padding before section {index} is not zero");
        checksums.push(entry.checksum);
        if entry.flags & REQUIRED != 0 && !KNOWN_KINDS.contains(&entry.kind) {
            return Err(BundleError::UnknownSection(entry.kind.escape_ascii().to_string()));
        }
        cursor = range.end;
        sections.push(Section { kind: entry.kind, range });
    }
    ensure!(cursor == bytes.len(), "bytes follow its last section");
    let is_damaged = |(section, expected): (&Section, Checksum)| checksum(&bytes[section.range.clone()]) != expected;
    match sections.par_iter().zip(checksums).position_first(is_damaged) {
        Some(index) => Err(BundleError::Damaged(format!("section {index} fails its checksum"))),
        None => Ok(sections),
    }
}

/// Collects sections, storing identical ones once. A `T` holds a section's bytes, or knows where they are.
pub struct ContainerWriter<T = Vec<u8>> {
    sections: Vec<(Entry, T)>,
    by_content: HashMap<(SectionKind, Checksum), u32>,
}

impl<T> Default for ContainerWriter<T> {
    fn default() -> Self {
        Self { sections: Vec::new(), by_content: HashMap::new() }
    }
}

/// A bundle that has only to be written out.
pub struct Layout<T> {
    /// The header and the table, which differ between any two bundles.
    pub head: Vec<u8>,
    /// Each after the number of zeros that come before it.
    pub sections: Vec<(usize, T)>,
    pub total_bytes: u64,
}

impl<T: From<Vec<u8>>> ContainerWriter<T> {
    /// Adds a section and returns its index. Readers skip an unknown kind unless it is `required`.
    pub fn add(&mut self, kind: SectionKind, required: bool, bytes: Vec<u8>) -> u32 {
        self.add_hashed(kind, required, (bytes.len() as u64, *blake3::hash(&bytes).as_bytes()), bytes.into())
    }

    /// [`add`](Self::add), for contents whose length and BLAKE3 hash are known.
    pub fn add_hashed(
        &mut self,
        kind: SectionKind,
        required: bool,
        (length, hash): (u64, [u8; 32]),
        contents: T,
    ) -> u32 {
        let checksum = shortened(&hash);
        *self.by_content.entry((kind, checksum)).or_insert_with(|| {
            let flags = if required { REQUIRED } else { 0 };
            self.sections.push((Entry { kind, flags, offset: 0, length, checksum }, contents));
            self.sections.len() as u32 - 1
        })
    }

    pub fn lay_out(self) -> Layout<T> {
        let mut end = (HEADER_BYTES + self.sections.len() * ENTRY_BYTES) as u64;
        let (mut table, mut sections) = (Vec::new(), Vec::new());
        for (entry, contents) in self.sections {
            let offset = end.next_multiple_of(ALIGNMENT as u64);
            sections.push(((offset - end) as usize, contents));
            end = offset + entry.length;
            table.extend_from_slice(bytemuck::bytes_of(&Entry { offset, ..entry }));
        }
        let header = Header {
            magic: MAGIC,
            version: FORMAT_VERSION,
            section_count: sections.len() as u32,
            total_bytes: end,
            table_checksum: checksum(&table),
        };
        Layout { head: [bytemuck::bytes_of(&header), &table].concat(), sections, total_bytes: end }
    }
}

impl Layout<Vec<u8>> {
    pub fn into_bytes(self) -> Vec<u8> {
        self.sections.into_iter().fold(self.head, |mut output, (zeros, bytes)| {
            output.resize(output.len() + zeros, 0);
            output.extend_from_slice(&bytes);
            output
        })
    }
}
