//! The bits of modes 6, 1 and 3.

use super::Packed;
use super::fit::Fit;
use super::partitions::{SECOND_ANCHORS, SHAPES};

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
