//! The form in which bundles and saves are mutated: tagged runs of bytes, with no checksums and no compression.

use bloss_bundle::container::{self, ContainerWriter};
use ciborium::Value;

pub type Tag = [u8; 4];
pub type Parts = Vec<(Tag, Vec<u8>)>;

const SAVE_HEADER_BYTES: usize = 12;
const SAVE_CHECKSUM_BYTES: usize = 16;

pub fn join(parts: &Parts) -> Vec<u8> {
    parts.iter().flat_map(|(tag, bytes)| [&tag[..], &(bytes.len() as u32).to_le_bytes(), bytes].concat()).collect()
}

/// A part that is cut short is left out.
pub fn split(mut bytes: &[u8]) -> Parts {
    let mut next = || {
        let tag = *bytes.split_off(..4)?.first_chunk()?;
        let length = u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
        Some((tag, bytes.split_off(..length as usize)?.to_vec()))
    };
    std::iter::from_fn(&mut next).collect()
}

pub fn seal_bundle(parts: Parts) -> Vec<u8> {
    let mut writer = ContainerWriter::<Vec<u8>>::default();
    for (index, (kind, bytes)) in parts.into_iter().enumerate() {
        // The writer would store a section that equals an earlier one only once, and so renumber the rest.
        let expected = writer.add(kind, container::KNOWN_KINDS.contains(&kind), bytes);
        if expected as usize != index {
            writer.add(*b"FILL", false, index.to_le_bytes().to_vec());
        }
    }
    writer.lay_out().into_bytes()
}

pub fn unseal_save(save: &[u8]) -> Parts {
    let contents = &save[SAVE_HEADER_BYTES + SAVE_CHECKSUM_BYTES..];
    let mut packed = contents;
    ciborium::from_reader::<Value, _>(&mut packed).expect("a save starts with its summary");
    let body = miniz_oxide::inflate::decompress_to_vec(packed).expect("the rest is deflated");
    vec![(*b"SUMM", contents[..contents.len() - packed.len()].to_vec()), (*b"BODY", body)]
}

pub fn seal_save(summary: &[u8], body: &[u8]) -> Vec<u8> {
    let contents = [summary, &miniz_oxide::deflate::compress_to_vec(body, 0)].concat();
    [b"BLOSSSAV\x01\0\0\0", &blake3::hash(&contents).as_bytes()[..SAVE_CHECKSUM_BYTES], &contents].concat()
}

/// With another value at a path of keys and indices, such as `world.alive.0`, and a true checksum.
pub fn edited_save(save: &[u8], path: &str, value: Value) -> Vec<u8> {
    let parts = unseal_save(save);
    let mut body = Value::Bytes(parts[1].1.clone());
    put(&mut body, &Vec::from_iter(path.split('.')), value).unwrap_or_else(|| panic!("the save has no {path}"));
    seal_save(&parts[0].1, body.as_bytes().expect("it stays encoded"))
}

/// A path may lead into bytes that hold CBOR.
fn put(whole: &mut Value, path: &[&str], value: Value) -> Option<()> {
    match (whole, path) {
        (whole, []) => *whole = value,
        (Value::Bytes(bytes), _) => {
            let mut held = ciborium::from_reader(&bytes[..]).ok()?;
            put(&mut held, path, value)?;
            bytes.clear();
            ciborium::into_writer(&held, bytes).ok()?;
        }
        (Value::Array(items), [index, rest @ ..]) => put(items.get_mut(index.parse::<usize>().ok()?)?, rest, value)?,
        (Value::Map(entries), [key, rest @ ..]) => {
            put(&mut entries.iter_mut().find(|entry| entry.0.as_text() == Some(key))?.1, rest, value)?;
        }
        _ => return None,
    }
    Some(())
}
