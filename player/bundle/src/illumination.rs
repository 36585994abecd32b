//! A stage's baked light: a tree of cells, the probes at their corners, and reflection probes. Its section is
//! 32-bit words that illumination.wgsl reads as they are; docs/bundle-format.md lays them out.

use serde::{Deserialize, Serialize};

/// The words before the tree's root.
pub const HEADER_WORDS: usize = 48;
/// What every GPU can bind as one buffer.
pub const MOST_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Illumination {
    pub section: u32,
    pub probes: u32,
    pub reflection_probes: u32,
    /// The side of the smallest cells, in metres.
    pub spacing: f32,
}
