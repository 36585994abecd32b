//! Lays baked light out as the words that illumination.wgsl reads.

use super::field::{Entry, Field, Node};
use super::harmonics::Harmonics;
use super::mirrors::{Choice, LEVELS, Mirror, Mirrors, Room, level_side};
use crate::ibl::shared_exponent;
use crate::trace::luminance;
use bloss_bundle::illumination::HEADER_WORDS;
use glam::Vec3;

const BRANCH: u32 = 1 << 31;
/// Of a reflection probe, before its texels.
const ROOM_WORDS: usize = 11;
const BRIGHTEST_STORED: f32 = 60000.0;

fn floats(numbers: impl IntoIterator<Item = f32>) -> impl Iterator<Item = u32> {
    numbers.into_iter().map(f32::to_bits)
}

/// Each term is a multiple of the mean, which light can make no larger than 2.
fn terms(light: &Harmonics) -> impl Iterator<Item = u32> {
    (1..9).map(|index| {
        let ratio = light.term(index) / light.mean().max(Vec3::splat(1e-30));
        let [red, green, blue] = (ratio * (511.0 / 2.0) + 511.5).to_array().map(|steps| (steps as u32).min(1022));
        red | green << 10 | blue << 20
    })
}

pub fn section(field: &Field, lights: &[Harmonics], sky: &Harmonics, mirrors: &Mirrors) -> Vec<u8> {
    let texels = mirrors.probes.iter().flat_map(|mirror| &mirror.texels).map(|texel| texel.light);
    let brightest =
        lights.iter().map(Harmonics::mean).chain(texels).fold(1e-20, |most, light| light.max_element().max(most));
    let scale = libm::ldexpf(1.0, libm::frexpf(brightest / BRIGHTEST_STORED).1);
    let stored = |light: Vec3, bits| shared_exponent((light / scale).max(Vec3::ZERO).into(), bits);

    let (mut words, mut probe_at) = (vec![0; HEADER_WORDS + field.nodes.len()], Vec::new());
    for ((probe, light), choice) in field.probes.iter().zip(lights).zip(&mirrors.chosen) {
        let (Choice { mirrors: [first, second], second_share }, planes) = (choice, &probe.region.planes);
        let [open, share] =
            [light.extra() / luminance(sky.mean()), *second_share].map(|share| ((share * 255.0 + 0.5) as u32).min(255));
        probe_at.push(words.len() as u32);
        words.extend([
            planes.len() as u32 | open << 4 | first << 12 | second << 18 | share << 24,
            stored(light.mean(), 9),
        ]);
        words.extend(terms(light).chain(planes.iter().map(|plane| plane.word())));
    }
    for (at, node) in (HEADER_WORDS..).zip(&field.nodes) {
        match node {
            Node::Branch(first) => words[at] = BRANCH | (HEADER_WORDS as u32 + first),
            Node::Leaf { lacking, entries } => {
                words[at] = words.len() as u32;
                words.push(u32::from(*lacking) | (entries.len() as u32) << 8);
                let entries = &field.entries[entries.start as usize..entries.end as usize];
                words.extend(entries.iter().map(|&Entry { probe, corner }| probe_at[probe as usize] << 4 | corner));
            }
        }
    }
    let first_mirror = words.len() as u32;
    for Mirror { room: Room { position, turn, low, high, .. }, texels, .. } in &mirrors.probes {
        words.extend(floats([&position.to_array()[..], &turn.to_array(), &low.to_array(), &high.to_array()].concat()));
        words.extend(texels.iter().map(|texel| stored(texel.light, 7) | texel.open << 26));
    }

    let (mut levels, mut stride) = (Vec::new(), ROOM_WORDS as u32);
    for side in (0..LEVELS).map(|level| level_side(mirrors.side, level) as u32) {
        levels.extend([stride, side]);
        stride += side * side;
    }
    let place = floats(field.cells.corner.to_array().into_iter().chain([field.cells.side, field.lift()]));
    let header = place.chain([first_mirror, stride, scale.to_bits()]).chain(levels);
    words
        .iter_mut()
        .zip(header.chain(floats((0..9).flat_map(|term| sky.term(term).to_array()))))
        .for_each(|(word, value)| *word = value);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
