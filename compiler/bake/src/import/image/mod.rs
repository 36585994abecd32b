//! Images: from files, and from how they are laid together, to pixels.

mod decode;
mod exr;
mod ktx2;
mod relief;
#[cfg(test)]
mod tests;
mod vulkan;

pub use decode::{decode, is_readable};

use crate::blob::{Blob, Scratch};
use crate::texture::srgb;
use bloss_scene::Problem;
use image::imageops::FilterType;
use image::{DynamicImage, RgbaImage};
use serde::Serialize;

/// Image files, and how they are laid together.
#[derive(Clone, Debug, Default)]
pub struct Pixels {
    /// Without it, white.
    pub base: Option<Blob>,
    /// Images that each replace one channel, for formats that keep their maps apart.
    pub channels: Vec<(GreyMap, Blob)>,
    pub relief: Relief,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum GreyMap {
    Roughness,
    /// The opposite of roughness.
    Gloss,
    /// Gloss in alpha, to be multiplied by this.
    GlossInAlpha(f32),
    Metalness,
    /// These two use an image's alpha as the opacity, if it has any, and else its brightness.
    Opacity,
    Transparency,
}

/// What the base image holds, if it serves as a normal map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Relief {
    #[default]
    Normals,
    Heights,
    /// Exporters put both under one name, and only heights are grey.
    Either,
}

/// What pixels stand for, which matters where a file holds floats or lacks a channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Color,
    Data,
    Normals { is_directx: bool },
}

pub struct Composed {
    /// Colour is sRGB, and the green of normals points up.
    pub image: RgbaImage,
    /// It is colour, and some was brighter than 1.
    pub is_clipped: bool,
}

#[cfg(test)]
impl From<Vec<u8>> for Pixels {
    fn from(file: Vec<u8>) -> Self {
        Self::of(file.into())
    }
}

impl Pixels {
    pub fn of(file: Blob) -> Self {
        Self { base: Some(file), ..Self::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = &Blob> {
        self.base.iter().chain(self.channels.iter().map(|(_, file)| file))
    }

    /// Lets go of the files that came from inside a model, unless there is room for them.
    pub fn set_aside(&mut self, scratch: &Scratch) {
        let files = self.base.iter_mut().chain(self.channels.iter_mut().map(|(_, file)| file));
        files.for_each(|file| *file = scratch.keep(file.clone()));
    }

    /// Equal for the same files, laid together alike.
    pub fn identity(&self) -> String {
        let channels: Vec<_> = self.channels.iter().map(|(map, file)| (map, file.digest())).collect();
        format!("{:?}", (self.base.as_ref().map(Blob::digest), channels, self.relief))
    }

    pub fn replace_channel(&mut self, map: GreyMap, file: Blob) {
        self.channels.retain(|(earlier, _)| earlier.channel() != map.channel());
        self.channels.push((map, file));
    }

    /// Lays the files together, at the size of the largest.
    pub fn compose(&self, meaning: Meaning) -> Result<Composed, Problem> {
        let images: Vec<DynamicImage> = self.files().map(|file| decode(&file.read()?)).collect::<Result<_, _>>()?;
        let sizes = images.iter().map(|image| (image.width(), image.height()));
        let (width, height) =
            sizes.max_by_key(|&(width, height)| u64::from(width) * u64::from(height)).unwrap_or((1, 1));
        let mut images = images.into_iter().map(|image| {
            let fits = (image.width(), image.height()) == (width, height);
            if fits { image } else { image.resize_exact(width, height, FilterType::Triangle) }
        });
        let mut is_clipped = false;
        let mut image = match (self.base.as_ref().and_then(|_| images.next()), meaning) {
            (None, _) => RgbaImage::from_pixel(width, height, [255; 4].into()),
            (Some(base), Meaning::Normals { is_directx }) => relief::normal_map(base, self.relief, is_directx),
            (Some(base), Meaning::Color) if holds_floats(&base) => {
                let linear = base.into_rgba32f();
                // Lossy coding leaves white a little over.
                is_clipped = linear.iter().any(|&part| part > 1.1);
                RgbaImage::from_fn(width, height, |x, y| {
                    let [red, green, blue, alpha] = linear[(x, y)].0;
                    let [red, green, blue] = [red, green, blue].map(|part| srgb::from_linear(part.min(1.0)));
                    [red, green, blue, (alpha * 255.0 + 0.5) as u8].into()
                })
            }
            (Some(base), _) => base.into_rgba8(),
        };
        self.channels.iter().zip(images).for_each(|((map, _), grey)| map.lay(&grey.into_rgba8(), &mut image));
        Ok(Composed { image, is_clipped })
    }

    /// Whether its alpha only cuts holes, with little between, as in leaves and fences.
    pub fn is_cut_out(&self) -> Result<bool, Problem> {
        let image = self.compose(Meaning::Data)?.image;
        let count =
            |range: std::ops::RangeInclusive<u8>| image.pixels().filter(|texel| range.contains(&texel[3])).count();
        Ok(count(16..=239) <= count(240..=255) / 2)
    }
}

/// Floats are linear, where whole numbers are sRGB.
pub fn holds_floats(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

impl GreyMap {
    fn channel(self) -> usize {
        match self {
            Self::Roughness | Self::Gloss | Self::GlossInAlpha(_) => 1,
            Self::Metalness => 2,
            Self::Opacity | Self::Transparency => 3,
        }
    }

    fn lay(self, grey: &RgbaImage, image: &mut RgbaImage) {
        let has_alpha = grey.pixels().any(|texel| texel[3] < 255);
        for (texel, grey) in image.pixels_mut().zip(grey.pixels()) {
            texel[self.channel()] = match self {
                Self::Roughness | Self::Metalness => grey[self.channel()],
                Self::Gloss => 255 - grey[1],
                Self::GlossInAlpha(factor) => 255 - (f32::from(grey[3]) * factor + 0.5) as u8,
                Self::Opacity | Self::Transparency if has_alpha => grey[3],
                Self::Opacity => grey[1],
                Self::Transparency => 255 - grey[1],
            };
        }
    }
}
