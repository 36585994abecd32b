//! Changes that keep most of an input's structure, and so get further than flipped bits do.

mod text;
mod tree;

use crate::{Reader, parts, rigged};
use bloss_bundle::container::{MANIFEST, STAGE};
use fastrand::Rng;

const ODD_FLOATS: [f32; 16] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 1e-45, 1e-20, 1e-6, 180.0, 1e4, 1e9, -1e9, 1e20, f32::MAX, f32::INFINITY, f32::NAN];
const ODD_INTEGERS: [u64; 12] = [0, 1, 2, 3, 7, 255, 65535, 65536, 1 << 24, 1 << 31, u32::MAX as u64, u64::MAX];

fn pick<T: Clone>(random: &mut Rng, from: &[T]) -> T {
    from[random.usize(..from.len())].clone()
}

/// `blindly` changes bytes whose structure is unknown, or is to be broken.
pub fn mutate(reader: Reader, input: &[u8], seed: u64, blindly: &mut dyn FnMut(&mut Vec<u8>)) -> Vec<u8> {
    let (random, mut bytes) = (&mut Rng::with_seed(seed), input.to_vec());
    let is_blind = random.u8(..) < if matches!(reader, Reader::Text | Reader::Replay) { 150 } else { 30 };
    match reader {
        Reader::Text | Reader::Scene | Reader::Replay | Reader::Gltf if is_blind => blindly(&mut bytes),
        Reader::Text | Reader::Scene => bytes = text::mutate_scene(&String::from_utf8_lossy(input), random).into(),
        Reader::Replay => bytes = text::mutate_number(&String::from_utf8_lossy(input), random).into(),
        Reader::Gltf => match rigged::chunks(input) {
            Some((document, buffer)) if random.u8(..4) == 0 => {
                bytes = rigged::glb(document, &mutate_word(buffer, random))
            }
            Some((document, buffer)) => bytes = rigged::glb(&tree::mutate_json(document, random), buffer),
            None => bytes = tree::mutate_json(input, random),
        },
        Reader::Bundle | Reader::Save => {
            let mut all = parts::split(input);
            let is_table = |index: &usize| [MANIFEST, STAGE, *b"BODY"].contains(&all[*index].0);
            let tables = Vec::from_iter((0..all.len()).filter(is_table));
            let chosen = if random.u8(..6) > 0 { random.choice(tables) } else { random.choice(0..all.len()) };
            let Some((_, part)) = chosen.map(|index| &mut all[index]) else { return bytes };
            match is_blind {
                true => blindly(part),
                false => *part = tree::mutate_cbor(part, random).unwrap_or_else(|| mutate_word(part, random)),
            }
            bytes = parts::join(&all);
        }
    }
    bytes
}

fn mutate_word(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let word = if random.bool() { pick(random, &ODD_FLOATS).to_bits() } else { pick(random, &ODD_INTEGERS) as u32 };
    let mut bytes = bytes.to_vec();
    random.choice(bytes.as_chunks_mut().0).into_iter().for_each(|old| *old = word.to_le_bytes());
    bytes
}
