//! Baked textures, stored as the GPU takes them: largest mip first, a cube's faces together.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The longest side that every supported GPU accepts.
pub const MAX_TEXTURE_SIDE: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextureFormat {
    Bc1Srgb,
    Bc4,
    Bc5,
    Bc6h,
    Bc7Srgb,
    R8,
    Rg8,
    Rgba8Srgb,
    Rg16Float,
    Rgb9e5,
}

impl TextureFormat {
    /// The side of one block in texels, and its size in bytes.
    pub fn block(self) -> (u32, usize) {
        match self {
            Self::Bc1Srgb | Self::Bc4 => (4, 8),
            Self::Bc5 | Self::Bc6h | Self::Bc7Srgb => (4, 16),
            Self::R8 => (1, 1),
            Self::Rg8 => (1, 2),
            Self::Rgba8Srgb | Self::Rg16Float | Self::Rgb9e5 => (1, 4),
        }
    }
}

/// The colour of one texel of [`TextureFormat::Rgb9e5`].
pub fn shared_exponent_color(packed: u32) -> [f32; 3] {
    let step = f32::from_bits(((packed >> 27) + 127 - 24) << 23);
    [0, 9, 18].map(|shift| (packed >> shift & 511) as f32 * step)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureLayout {
    pub format: TextureFormat,
    pub width: u32,
    pub height: u32,
    /// 1, or 6 for a cube in the order +X, -X, +Y, -Y, +Z, -Z.
    pub faces: u32,
    pub mips: u32,
}

/// One mip of a texture, with all its faces.
pub struct Level {
    pub width: u32,
    pub height: u32,
    pub bytes: Range<usize>,
}

impl TextureLayout {
    /// How many mips lead from this size down to one texel.
    pub fn full_mip_count(width: u32, height: u32) -> u32 {
        width.max(height).max(1).ilog2() + 1
    }

    pub fn levels(self) -> impl Iterator<Item = Level> {
        let (side, block_bytes) = self.format.block();
        (0..self.mips).scan(0, move |offset, mip| {
            let (width, height) = ((self.width >> mip).max(1), (self.height >> mip).max(1));
            let blocks = width.div_ceil(side) as usize * height.div_ceil(side) as usize;
            let start = *offset;
            *offset += blocks * self.faces as usize * block_bytes;
            Some(Level { width, height, bytes: start..*offset })
        })
    }

    pub fn byte_length(self) -> usize {
        self.levels().last().map_or(0, |level| level.bytes.end)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Texture {
    pub source: String,
    pub layout: TextureLayout,
    pub section: u32,
}
