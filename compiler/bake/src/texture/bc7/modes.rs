//! The bits of modes 6, 1 and 3.

use super::Packed;
use super::partitions::{SECOND_ANCHORS, SHAPES};
use crate::line_fit::{Color, Fit, Lanes, Line, Storage, choose, difference, dot, rounded, within};
use std::array::from_fn;

/// Each end of a line has three channels, which share their lowest bit.
#[derive(Clone, Copy)]
pub struct Mode {
    pub number: u32,
    pub subsets: usize,
    /// Besides the lowest.
    pub color_bits: u32,
    /// Both ends have the same lowest bit.
    pub shares_lowest_bit: bool,
    pub index_bits: u32,
    /// The lowest bit is 1, since it is that of alpha too.
    pub has_odd_ends: bool,
}

pub const WHOLE: Mode =
    Mode { number: 6, subsets: 1, color_bits: 7, shares_lowest_bit: false, index_bits: 4, has_odd_ends: false };
/// For two long lines.
pub const SHARP_HALVES: Mode =
    Mode { number: 1, subsets: 2, color_bits: 6, shares_lowest_bit: true, index_bits: 3, ..WHOLE };
/// For two short ones.
pub const FINE_HALVES: Mode = Mode { number: 3, subsets: 2, index_bits: 2, ..WHOLE };

impl Mode {
    /// `partition` counts only in a mode with two subsets.
    pub fn pack(&self, partition: usize, fit: &Fit, lane: usize) -> Packed {
        let (shape, anchors) =
            if self.subsets == 2 { (SHAPES[partition], [0, SECOND_ANCHORS[partition].into()]) } else { (0, [0; 2]) };
        let mut ends = fit.codes.map(|ends| ends.map(|end| end.map(|channel| channel.to_array()[lane] as u32)));
        let indices = fit.indices.map(|index| index.to_array()[lane] as u32);
        // An anchor's index is stored without its top bit, so a line that would set that is turned round.
        let last = (1 << self.index_bits) - 1;
        let flips = anchors.map(|anchor: usize| if indices[anchor] > last / 2 { last } else { 0 });
        ends.iter_mut().zip(flips).filter(|(_, flip)| *flip != 0).for_each(|(ends, _)| ends.reverse());
        let ends = ends[..self.subsets].as_flattened();

        let (mut bits, mut used) = (0_u128, 0);
        let mut put = |value: u32, width: u32| (bits, used) = (bits | u128::from(value) << used, used + width);
        put(1 << self.number, self.number + 1);
        if self.subsets == 2 {
            put(partition as u32, 6);
        }
        for channel in 0..3 {
            ends.iter().for_each(|end| put(end[channel] >> 1, self.color_bits));
        }
        if self.subsets == 1 {
            ends.iter().for_each(|_| put(127, self.color_bits));
        }
        ends.iter().step_by(1 + usize::from(self.shares_lowest_bit)).for_each(|end| put(end[0] & 1, 1));
        for (texel, index) in indices.into_iter().enumerate() {
            put(index ^ flips[usize::from(shape >> texel & 1)], self.index_bits - u32::from(anchors.contains(&texel)));
        }
        bits.to_le_bytes()
    }
}

impl Storage for Mode {
    fn index_bits(&self) -> u32 {
        self.index_bits
    }

    #[inline(always)]
    fn quantised(&self, line: Line) -> (Line, Line) {
        let most = ((1 << self.color_bits) - 1) as f32;
        let nearest = |end: Color, lowest_bit: f32| {
            let codes = end.map(|value| {
                rounded(within(value * ((most + 0.5) / 255.0) - lowest_bit / 2.0, most)) * 2.0 + lowest_bit
            });
            // Seven bits become eight by repeating the top one.
            let widened = |code: Lanes| code * 2.0 + (Lanes::ONE & code.simd_gt(Lanes::splat(most)));
            let color = if self.color_bits == 7 { codes } else { codes.map(widened) };
            let miss = difference(color, end);
            (codes, color, dot(miss, miss))
        };
        let [even, odd] = [0.0, 1.0].map(|lowest_bit| line.map(|end| nearest(end, lowest_bit)));
        let gains: [Lanes; 2] = from_fn(|end| even[end].2 - odd[end].2);
        let is_odd = match self {
            Mode { has_odd_ends: true, .. } => [Lanes::ONE; 2],
            Mode { shares_lowest_bit: true, .. } => [gains[0] + gains[1]; 2],
            _ => gains,
        };
        let is_odd = is_odd.map(|gain| gain.simd_gt(Lanes::ZERO));
        (
            from_fn(|end| choose(is_odd[end], odd[end].0, even[end].0)),
            from_fn(|end| choose(is_odd[end], odd[end].1, even[end].1)),
        )
    }
}
