//! BC6H blocks that are one line of colours, which is most of any sky.

use crate::line_fit::{Fit, LANES, Lanes, Line, Storage, Subsets, Texels, difference, rounded, within};
use half::f16;
use std::array::from_fn;

/// Of modes 11 to 14: the bits of the first end, and of the second. But in mode 11, that is counted from the first.
const BITS: [[u32; 2]; 4] = [[10, 10], [11, 9], [12, 8], [16, 4]];
/// A code also carries its mode, above its 16 bits.
const MODE_STEP: f32 = 65536.0;
/// Lines are drawn between the bits of half floats, stretched by this.
const STRETCH: f32 = 64.0 / 31.0;

struct Finest;

impl Storage for Finest {
    fn index_bits(&self) -> u32 {
        4
    }

    /// In the finest mode whose second end reaches far enough.
    #[inline(always)]
    fn quantised(&self, line: Line) -> (Line, Line) {
        let span = difference(line[1], line[0]).map(Lanes::abs).into_iter().fold(Lanes::ZERO, Lanes::fast_max);
        let (mut step, mut mode) = (Lanes::splat(64.0), Lanes::ZERO);
        for (index, [first, second]) in (0_u8..).zip(BITS).skip(1) {
            let finer = (1 << (16 - first)) as f32;
            let reaches = span.simd_lt(Lanes::splat(((1 << (second - 1)) - 2) as f32 * finer));
            (step, mode) =
                (reaches.select(Lanes::splat(finer), step), reaches.select(Lanes::splat(index.into()), mode));
        }
        // A code stands for the middle of its step, except at either end of the range.
        let (half_step, last) = ((step * 0.5) & step.simd_gt(Lanes::ONE), MODE_STEP / step - 1.0);
        let codes =
            line.map(|end| end.map(|value| rounded(within((value - half_step) / step, MODE_STEP).fast_min(last))));
        let decoded = |code: Lanes| {
            code.simd_eq(last).select(Lanes::splat(65535.0), code * step + half_step) & code.simd_gt(Lanes::ZERO)
        };
        (codes.map(|end| end.map(|code| code + mode * MODE_STEP)), codes.map(|end| end.map(decoded)))
    }
}

fn pack(fit: &Fit, lane: usize) -> [u8; 16] {
    let mut ends = fit.codes[0].map(|end| end.map(|code| code.to_array()[lane] as u32));
    let (indices, mode) = (fit.indices.map(|index| index.to_array()[lane] as u32), ends[0][0] >> 16);
    // The first index is stored without its top bit.
    let flip = if indices[0] > 7 { 15 } else { 0 };
    ends.rotate_left(usize::from(flip != 0));

    let (mut bits, mut used, [first, second]) = (0_u128, 0, BITS[mode as usize]);
    let mut put =
        |value: u32, width: u32| (bits, used) = (bits | u128::from(value & ((1 << width) - 1)) << used, used + width);
    put(mode << 2 | 3, 5);
    ends[0].iter().for_each(|&start| put(start, 10));
    for (start, end) in ends[0].into_iter().zip(ends[1]) {
        put(if mode == 0 { end } else { end.wrapping_sub(start) }, second);
        (10..first).rev().for_each(|bit| put(start >> bit, 1));
    }
    indices.into_iter().enumerate().for_each(|(texel, index)| put(index ^ flip, if texel == 0 { 3 } else { 4 }));
    bits.to_le_bytes()
}

/// The texels are RGBA, and not negative.
pub fn encode(blocks: [&[[f16; 4]; 16]; LANES]) -> [[u8; 16]; LANES] {
    // The decoder rounds down, so the aim is the middle of what gives each half float.
    let stretched = |texel: usize, channel: usize| {
        (Lanes::from(blocks.map(|block| f32::from(block[texel][channel].to_bits() & 0x7FFF))) + 0.5) * STRETCH
    };
    let texels: Texels = from_fn(|texel| from_fn(|channel| stretched(texel, channel)));
    let fit = Subsets::<1>::new(&texels, [Lanes::ZERO; 16]).fit(&Finest, 3);
    from_fn(|lane| pack(&fit, lane))
}
