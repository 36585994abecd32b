//! SplitMix64 (Steele, Lea and Flood 2014). It is written out, since replays depend on its numbers.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Random(pub u64);

impl Random {
    /// A stream that follows from some numbers and a name.
    pub fn named(numbers: &[u64], name: &str) -> Self {
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).chain(name.bytes());
        Self(u64::from_le_bytes(blake3::hash(&bytes.collect::<Vec<u8>>()).as_bytes().as_chunks().0[0]))
    }

    /// Only the top 31 bits are fully mixed.
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB)
    }

    /// From 0 up to 1, which it never is.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// [`unit`](Self::unit), with 53 bits.
    pub fn fine_unit(&mut self) -> f64 {
        let bits = self.bits();
        ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn either_way(&mut self) -> f32 {
        self.unit() * 2.0 - 1.0
    }
}
