//! BC7. Opaque blocks are fitted here, in the three modes that suit most of them. bc7f takes the rest, and has a
//! try at those that are left with a large error.

mod modes;
mod partitions;

use crate::Quality;
use crate::line_fit::{Fit, LANES, Lanes, Subsets, Texels};
use ctt_bc7f::bindings as bc7f;
use modes::{FINE_HALVES, Mode, SHARP_HALVES, WHOLE};

pub type Block = [[u8; 4]; 16];
type Packed = [u8; 16];

/// How hard to try.
struct Effort {
    /// Of the best ways to split a block in two.
    partitions: usize,
    rounds: usize,
    /// The squared error of a block at which no further split is tried.
    small_error: f32,
    /// That above which bc7f tries its other modes.
    large_error: f32,
    flags: u32,
}

/// `keeps_alpha` has opaque texels come out at 255, where otherwise 254 will do.
pub fn encode(blocks: &[Block], output: &mut [Packed], quality: Quality, keeps_alpha: bool) {
    let effort = match quality {
        Quality::Draft => {
            let flags = bc7f::cPackBC7FlagDefaultFastest as _;
            return ctt_bc7f::compress_blocks_into(
                blocks.as_flattened().as_flattened(),
                output.as_flattened_mut(),
                flags,
            );
        }
        Quality::Normal => Effort {
            partitions: 2,
            rounds: 2,
            small_error: 32.0,
            large_error: 200.0,
            flags: bc7f::cPackBC7FlagDefault as _,
        },
        Quality::Best => Effort {
            partitions: 4,
            rounds: 3,
            small_error: 0.0,
            large_error: 0.0,
            flags: bc7f::cPackBC7FlagDefaultNonAnalytical as _,
        },
    };
    let mut fitted = Vec::with_capacity(blocks.len());
    for (index, block) in blocks.iter().enumerate() {
        let is_plain = block.iter().all(|texel| *texel == block[0]);
        if is_plain || block.iter().any(|texel| texel[3] < 255) {
            output[index] = by_library(block, &effort);
        } else {
            fitted.push(index);
        }
    }
    for indices in fitted.chunks(LANES) {
        let group = std::array::from_fn(|lane| &blocks[indices[lane.min(indices.len() - 1)]]);
        for (&index, (error, packed)) in indices.iter().zip(best_fits(group, &effort, keeps_alpha)) {
            let other = (error > effort.large_error).then(|| by_library(&blocks[index], &effort));
            output[index] =
                other.filter(|other| squared_error(&blocks[index], other, keeps_alpha) < error).unwrap_or(packed);
        }
    }
}

fn by_library(block: &Block, effort: &Effort) -> Packed {
    let mut packed = [0; 16];
    ctt_bc7f::compress_blocks_into(block.as_flattened(), &mut packed, effort.flags);
    packed
}

/// Of an opaque block.
fn squared_error(block: &Block, packed: &Packed, keeps_alpha: bool) -> f32 {
    let mut decoded: Block = [[0; 4]; 16];
    bcdec_rs::bc7(packed, decoded.as_flattened_mut(), 16);
    if keeps_alpha && decoded.iter().any(|texel| texel[3] < 255) {
        return f32::MAX;
    }
    let channels = block.iter().zip(decoded).flat_map(|(texel, found)| texel.iter().zip(found).take(3));
    channels.map(|(&wanted, found)| u32::from(wanted.abs_diff(found)).pow(2)).sum::<u32>() as f32
}

fn best_fits(blocks: [&Block; LANES], effort: &Effort, keeps_alpha: bool) -> [(f32, Packed); LANES] {
    let texels: Texels = std::array::from_fn(|texel| {
        std::array::from_fn(|channel| Lanes::from(blocks.map(|block| f32::from(block[texel][channel]))))
    });
    let mut best = [(f32::MAX, [0; 16]); LANES];
    let mut consider = |mode: &Mode, partitions: [usize; LANES], fit: Fit| {
        for (lane, (best, error)) in best.iter_mut().zip(fit.error.to_array()).enumerate() {
            if error < best.0 {
                *best = (error, mode.pack(partitions[lane], &fit, lane));
            }
        }
        best.iter().map(|(error, _)| *error).fold(0.0, f32::max)
    };
    let whole = Subsets::<1>::new(&texels, [Lanes::ZERO; 16]);
    consider(&WHOLE, [0; LANES], whole.fit(&Mode { has_odd_ends: keeps_alpha, ..WHOLE }, effort.rounds));
    for partitions in partitions::best(&texels).take(effort.partitions) {
        let halves = Subsets::<2>::new(&texels, partitions::masks(partitions));
        let [_, worst] =
            [&SHARP_HALVES, &FINE_HALVES].map(|mode| consider(mode, partitions, halves.fit(mode, effort.rounds)));
        if worst <= effort.small_error {
            break;
        }
    }
    best
}
