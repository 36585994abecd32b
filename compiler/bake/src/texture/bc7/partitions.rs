//! The 64 ways that BC7 can split a block in two, and the search among them.

use crate::line_fit::{LANES, Lanes, Moments, Texels};

/// A bit for each texel of the second subset.
#[rustfmt::skip]
pub const SHAPES: [u16; 64] = [
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000,
    0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C,
    0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660,
    0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22,
];

#[rustfmt::skip]
pub const SECOND_ANCHORS: [u8; 64] = [
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2,
    15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6, 6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
];

/// For each texel, the lanes in which it is of the second subset.
pub fn masks(partitions: [usize; LANES]) -> [Lanes; 16] {
    std::array::from_fn(|texel| {
        Lanes::from(partitions.map(|each| f32::from(SHAPES[each] >> texel & 1))).simd_gt(Lanes::ZERO)
    })
}

/// The partitions of each lane, from that whose two lines leave the least error.
pub fn best(texels: &Texels) -> impl Iterator<Item = [usize; LANES]> {
    // The sums over every choice of texels in a row, so that a subset takes three additions.
    let mut rows = [[Moments::ZERO; 16]; 4];
    for (sums, row) in rows.iter_mut().zip(texels.as_chunks::<4>().0) {
        let own = row.map(|texel| Moments::of(std::array::from_fn(|channel| texel[channel] - texels[5][channel])));
        for choice in 1..16_usize {
            sums[choice] = sums[choice & (choice - 1)].plus(&own[choice.trailing_zeros() as usize]);
        }
    }
    let sum = |shape: u16| {
        let row = |row: usize| &rows[row][usize::from(shape >> (4 * row) & 15)];
        row(0).plus(row(1)).plus(row(2)).plus(row(3))
    };
    let all = sum(u16::MAX);
    let mut errors = [Lanes::ZERO; 64];
    for (error, shape) in errors.iter_mut().zip(SHAPES) {
        let (second, count) = (sum(shape), shape.count_ones() as f32);
        let spreads =
            [second.spread(Lanes::splat(1.0 / count)), all.minus(&second).spread(Lanes::splat(1.0 / (16.0 - count)))];
        *error = spreads[0].likely_error() + spreads[1].likely_error();
    }
    std::iter::repeat_with(move || {
        let (mut least, mut chosen) = (Lanes::splat(f32::MAX), Lanes::ZERO);
        for (partition, &error) in (0_u8..).zip(&errors) {
            chosen = error.simd_lt(least).select(Lanes::splat(partition.into()), chosen);
            least = least.fast_min(error);
        }
        let chosen = chosen.to_array().map(|partition| partition as usize);
        chosen.iter().enumerate().for_each(|(lane, &partition)| errors[partition].as_mut_array()[lane] = f32::MAX);
        chosen
    })
}
