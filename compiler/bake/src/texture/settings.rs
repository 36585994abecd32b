//! The size and the kind of format that a texture is stored in.

use crate::Quality;
use bloss_bundle::texture::MAX_TEXTURE_SIDE;
use bloss_scene::{Code, Problem};
use serde::{Deserialize, Serialize};

/// Up to this many texels, an uncompressed texture is too small to be worth a warning.
const NEGLIGIBLE_TEXELS: u32 = 64 * 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    /// Compressed if blocks divide its size.
    #[default]
    Auto,
    /// Resampled to whole blocks if need be.
    #[serde(alias = "bc7")]
    Compressed,
    /// Like `Compressed`, with opaque colour in half the bytes.
    Bc1,
    Uncompressed,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct TextureSettings {
    pub quality: Quality,
    /// Of the longer side.
    pub max_size: Option<u32>,
    pub storage: Storage,
    /// The green of a normal map points down.
    pub is_directx: bool,
}

impl TextureSettings {
    pub(super) fn stored_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        let (longer, most) = (width.max(height), self.max_size.unwrap_or(MAX_TEXTURE_SIDE));
        // What is resampled anyway may as well fit blocks.
        let fits_blocks = match self.storage {
            Storage::Auto => longer > most,
            Storage::Compressed | Storage::Bc1 => true,
            Storage::Uncompressed => false,
        };
        let side = |side: u32| {
            let side = (u64::from(side) * u64::from(most.min(longer)) / u64::from(longer)) as u32;
            if fits_blocks && most >= 4 { (side / 4 * 4).max(4) } else { side.max(1) }
        };
        (side(width), side(height))
    }

    pub(super) fn compresses(self, (width, height): (u32, u32)) -> bool {
        self.storage != Storage::Uncompressed && width.is_multiple_of(4) && height.is_multiple_of(4)
    }

    /// What a rule asked for is no cause for a warning.
    pub(super) fn size_warnings(self, source: (u32, u32)) -> Option<Problem> {
        let size @ (width, height) = self.stored_size(source);
        if self.max_size.is_none() && source.0.max(source.1) > MAX_TEXTURE_SIDE {
            let message = format!("it is reduced from {} × {} to {width} × {height}", source.0, source.1);
            let help =
                format!("GPUs take sides of up to {MAX_TEXTURE_SIDE}; an import rule's `max_size` chooses the size");
            return Some(Problem::new(Code::AssetChanged, message, help));
        }
        (self.storage == Storage::Auto && !self.compresses(size) && width * height > NEGLIGIBLE_TEXELS).then(|| {
            let help = "to save memory, make both sides multiples of 4, or give it `format: compressed` in bloss.ron";
            Problem::new(Code::AssetChanged, format!("at {width} × {height} it is stored uncompressed"), help)
        })
    }
}
