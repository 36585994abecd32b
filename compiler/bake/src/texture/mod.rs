//! Bakes one image for one use: decode, build mips in linear light, block-compress.

mod alpha;
mod encode;
mod mips;
pub mod srgb;
#[cfg(test)]
mod tests;

use crate::Quality;
use crate::cache::Key;
use crate::import;
use crate::jobs::Step;
use crate::model::Pixels;
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::components::AlphaMode;
use bloss_bundle::texture::{MAX_TEXTURE_SIDE, TextureFormat, TextureLayout};
use bloss_scene::{Code, Problem};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

/// Up to this many texels, an uncompressed texture is too small to be worth a warning.
const NEGLIGIBLE_TEXELS: u32 = 64 * 64;

/// What an image is for, which decides how it is filtered and stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Usage {
    Color,
    /// Colour that is seen through its alpha.
    Blended,
    /// Colour with holes where alpha is under the cutoff.
    Masked {
        cutoff: f32,
    },
    /// Roughness in green and metalness in blue.
    RoughnessMetallic,
    Normal,
    /// Occlusion in red.
    Occlusion,
}

impl Usage {
    pub fn of(slot: Slot, material: &Material) -> Self {
        match (slot, material.alpha_mode) {
            (Slot::Color, AlphaMode::Blend) => Self::Blended,
            (Slot::Color, AlphaMode::Mask) => Self::Masked { cutoff: material.alpha_cutoff / material.alpha.max(1e-3) },
            (Slot::Color | Slot::Emissive, _) => Self::Color,
            (Slot::RoughnessMetallic, _) => Self::RoughnessMetallic,
            (Slot::Normal, _) => Self::Normal,
            (Slot::Occlusion, _) => Self::Occlusion,
        }
    }

    fn shows_alpha(self) -> bool {
        matches!(self, Self::Blended | Self::Masked { .. })
    }

    /// The compressed format, and the plain one for sizes that blocks do not divide.
    fn formats(self) -> (TextureFormat, TextureFormat) {
        match self {
            Self::Color | Self::Blended | Self::Masked { .. } => (TextureFormat::Bc7Srgb, TextureFormat::Rgba8Srgb),
            Self::RoughnessMetallic | Self::Normal => (TextureFormat::Bc5, TextureFormat::Rg8),
            Self::Occlusion => (TextureFormat::Bc4, TextureFormat::R8),
        }
    }
}

pub struct TextureStep {
    pub pixels: Pixels,
    pub usage: Usage,
    pub quality: Quality,
}

#[derive(Serialize, Deserialize)]
pub struct BakedTexture {
    pub layout: TextureLayout,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct BakedMap {
    pub texture: BakedTexture,
    source_size: (u32, u32),
}

impl Step for TextureStep {
    type Output = BakedMap;

    fn key(&self) -> Key {
        let channels: Vec<_> = self.pixels.channels.iter().map(|(channel, _)| *channel).collect();
        Key::new("texture 1", &(self.usage, self.quality, channels), &self.pixels.files().collect::<Vec<_>>())
    }

    fn run(&self) -> Result<BakedMap, Problem> {
        let image = import::image::compose(&self.pixels)?;
        Ok(BakedMap { source_size: image.dimensions(), texture: bake(image, self.usage, self.quality) })
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        Ok(size_warnings(import::image::compose(&self.pixels)?.dimensions()))
    }

    fn warnings(output: &BakedMap) -> Vec<Problem> {
        size_warnings(output.source_size)
    }
}

/// How many of the largest mips are dropped to fit the GPU, and the size that is left.
fn fitted((width, height): (u32, u32)) -> (usize, u32, u32) {
    let dropped = (0..).take_while(|mip| width.max(height) >> mip > MAX_TEXTURE_SIDE).count();
    (dropped, (width >> dropped).max(1), (height >> dropped).max(1))
}

fn is_whole_blocks(width: u32, height: u32) -> bool {
    width.is_multiple_of(4) && height.is_multiple_of(4)
}

fn size_warnings(source: (u32, u32)) -> Vec<Problem> {
    let (dropped, width, height) = fitted(source);
    let mut warnings = Vec::new();
    if dropped > 0 {
        let message = format!("it is reduced from {} × {} to {width} × {height}", source.0, source.1);
        warnings.push(Problem::new(
            Code::AssetChanged,
            message,
            format!("GPUs take sides of up to {MAX_TEXTURE_SIDE}"),
        ));
    }
    if !is_whole_blocks(width, height) && width * height > NEGLIGIBLE_TEXELS {
        let message = format!("at {width} × {height} it is stored uncompressed");
        warnings.push(Problem::new(Code::AssetChanged, message, "make both sides multiples of 4 to save memory"));
    }
    warnings
}

fn bake(image: RgbaImage, usage: Usage, quality: Quality) -> BakedTexture {
    let (dropped, width, height) = fitted(image.dimensions());
    let format = if is_whole_blocks(width, height) { usage.formats().0 } else { usage.formats().1 };
    let mut levels = mips::chain(image, usage);
    if usage.shows_alpha() {
        alpha::fill_hidden_colors(&mut levels);
    }
    if let Usage::Masked { cutoff } = usage {
        alpha::keep_coverage(&mut levels, cutoff);
    }
    let levels = &levels[dropped..];
    let layout = TextureLayout { format, width, height, faces: 1, mips: levels.len() as u32 };
    BakedTexture {
        layout,
        bytes: levels.iter().map(|level| encode::level(level, format, quality)).collect::<Vec<_>>().concat(),
    }
}
