//! Bakes one image for one use: decode, build mips in linear light, block-compress.

pub mod alpha;
mod bc7;
mod encode;
pub mod mips;
mod settings;
pub mod srgb;
#[cfg(test)]
mod tests;

use crate::blob::Blob;
use crate::cache::Key;
use crate::import::image::{Composed, Meaning, Pixels};
use crate::jobs::{Bulky, Step};
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::components::AlphaMode;
use bloss_bundle::texture::{TextureFormat, TextureLayout};
use bloss_scene::{Code, Problem};
use image::RgbaImage;
use serde::{Deserialize, Serialize};
pub use settings::{Storage, TextureSettings};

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
    /// One number, in this channel.
    Channel(usize),
}

impl Usage {
    pub fn of(slot: Slot, material: &Material) -> Self {
        match (slot, material.alpha_mode) {
            (Slot::Color, AlphaMode::Blend) => Self::Blended,
            (Slot::Color, AlphaMode::Mask) => Self::Masked { cutoff: material.alpha_cutoff / material.alpha.max(1e-3) },
            (Slot::Color | Slot::Emissive | Slot::SpecularColor | Slot::SheenColor, _) => Self::Color,
            (Slot::RoughnessMetallic | Slot::Slopes, _) => Self::RoughnessMetallic,
            (Slot::Normal | Slot::ClearcoatNormal, _) => Self::Normal,
            (Slot::Occlusion | Slot::Clearcoat | Slot::Transmission, _) => Self::Channel(0),
            (Slot::ClearcoatRoughness | Slot::Thickness, _) => Self::Channel(1),
            (Slot::Specular | Slot::SheenRoughness, _) => Self::Channel(3),
        }
    }

    pub fn shows_alpha(self) -> bool {
        matches!(self, Self::Blended | Self::Masked { .. })
    }

    /// The compressed format, and the plain one for sizes that blocks do not divide.
    fn formats(self) -> (TextureFormat, TextureFormat) {
        match self {
            Self::Color | Self::Blended | Self::Masked { .. } => (TextureFormat::Bc7Srgb, TextureFormat::Rgba8Srgb),
            Self::RoughnessMetallic | Self::Normal => (TextureFormat::Bc5, TextureFormat::Rg8),
            Self::Channel(_) => (TextureFormat::Bc4, TextureFormat::R8),
        }
    }
}

pub struct TextureStep {
    pub pixels: Pixels,
    pub usage: Usage,
    pub settings: TextureSettings,
}

#[derive(Serialize, Deserialize)]
pub struct BakedTexture {
    pub layout: TextureLayout,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Bulky for BakedTexture {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.bytes]
    }
}

#[derive(Serialize, Deserialize)]
pub struct BakedMap {
    pub texture: BakedTexture,
    /// The message and the help of each warning.
    notes: Vec<(String, String)>,
}

impl Bulky for BakedMap {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.texture.bytes]
    }
}

impl TextureStep {
    fn compose(&self) -> Result<(RgbaImage, Vec<Problem>), Problem> {
        let meaning = match self.usage {
            Usage::Color | Usage::Blended | Usage::Masked { .. } => Meaning::Color,
            Usage::Normal => Meaning::Normals { is_directx: self.settings.is_directx },
            Usage::RoughnessMetallic | Usage::Channel(_) => Meaning::Data,
        };
        let Composed { image, is_clipped } = self.pixels.compose(meaning)?;
        let clipped = is_clipped.then(|| {
            let help = "a map holds 0 to 1; darken it, and for a glow raise the material's `emissive`";
            Problem::new(Code::AssetChanged, "its colours above 1 are clipped", help)
        });
        let warnings = self.settings.size_warnings(image.dimensions()).into_iter().chain(clipped).collect();
        Ok((image, warnings))
    }

    /// The first of its mips that is no longer than `longest`, uncompressed.
    pub fn reduced(&self, longest: u32) -> Result<RgbaImage, Problem> {
        let image = self.compose()?.0;
        let size = self.settings.stored_size(image.dimensions());
        let (first, mut levels) = (usize::from(size != image.dimensions()), mips::chain(image, self.usage, size));
        if let Usage::Masked { cutoff } = self.usage {
            alpha::keep_coverage(&mut levels, cutoff);
        }
        Ok(levels
            .into_iter()
            .skip(first)
            .find(|level| level.width().max(level.height()) <= longest)
            .unwrap_or_default())
    }
}

impl Step for TextureStep {
    type Output = BakedMap;

    fn key(&self) -> Key {
        let Pixels { base, channels, relief } = &self.pixels;
        let recipe = (base.is_some(), channels.iter().map(|(channel, _)| *channel).collect::<Vec<_>>(), relief);
        Key::new("texture 3", &(self.usage, self.settings, recipe), self.pixels.files().map(Blob::digest))
    }

    fn run(&self) -> Result<BakedMap, Problem> {
        let (image, warnings) = self.compose()?;
        let notes = warnings.into_iter().map(|warning| (warning.message, warning.help)).collect();
        Ok(BakedMap { texture: bake(image, self.usage, self.settings), notes })
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        self.compose().map(|(_, warnings)| warnings)
    }

    fn warnings(output: &BakedMap) -> Vec<Problem> {
        output.notes.iter().map(|(message, help)| Problem::new(Code::AssetChanged, message, help)).collect()
    }
}

fn bake(image: RgbaImage, usage: Usage, settings: TextureSettings) -> BakedTexture {
    let size @ (width, height) = settings.stored_size(image.dimensions());
    let format = match usage.formats() {
        (_, plain) if !settings.compresses(size) => plain,
        _ if usage == Usage::Color && settings.storage == Storage::Bc1 => TextureFormat::Bc1Srgb,
        (compressed, _) => compressed,
    };
    let first = usize::from(size != image.dimensions());
    let mut levels = mips::chain(image, usage, size);
    if usage.shows_alpha() {
        alpha::fill_hidden_colors(&mut levels[first..]);
    }
    if let Usage::Masked { cutoff } = usage {
        alpha::keep_coverage(&mut levels, cutoff);
    }
    let levels = &levels[first..];
    let layout = TextureLayout { format, width, height, faces: 1, mips: levels.len() as u32 };
    let encoded = levels.iter().map(|level| encode::level(level, format, settings.quality, usage.shows_alpha()));
    BakedTexture { layout, bytes: encoded.collect::<Vec<_>>().concat() }
}
