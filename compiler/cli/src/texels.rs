//! A bundle's textures, read back as images.

use bloss_bundle::Bundle;
use bloss_bundle::texture::{Level, Texture, TextureFormat, shared_exponent_color};
use half::f16;
use image::{DynamicImage, ImageBuffer, ImageFormat};
use std::io::Cursor;

/// One mip, with a cube's faces one above the other. Two channels become red and green.
pub fn decode(bundle: &Bundle, texture: &Texture, level: &Level) -> DynamicImage {
    use TextureFormat::*;
    let bytes = bloss_render::plain_level(texture.layout, level, bundle.section(texture.section));
    let (width, height) = (level.width, level.height * texture.layout.faces);
    let half = |bytes: &[u8], lane: usize| f16::from_le_bytes([bytes[lane * 2], bytes[lane * 2 + 1]]).to_f32();
    let floats = |texel_bytes: usize, read: &dyn Fn(&[u8]) -> [f32; 3]| {
        let floats = bytes.chunks_exact(texel_bytes).flat_map(read).collect();
        ImageBuffer::from_raw(width, height, floats).map(DynamicImage::ImageRgb32F)
    };
    let image = match texture.layout.format {
        Bc4 | R8 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
        Bc1Srgb | Bc7Srgb | Rgba8Srgb => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        Bc5 | Rg8 => {
            let rgb = bytes.as_chunks().0.iter().flat_map(|&[red, green]| [red, green, 0]).collect();
            ImageBuffer::from_raw(width, height, rgb).map(DynamicImage::ImageRgb8)
        }
        Bc6h => floats(8, &|texel| [0, 1, 2].map(|lane| half(texel, lane))),
        Rg16Float => floats(4, &|texel| [half(texel, 0), half(texel, 1), 0.0]),
        Rgb9e5 => floats(4, &|texel| shared_exponent_color(bytemuck::pod_read_unaligned(texel))),
    };
    image.expect("opening the bundle checked the texture's size")
}

/// The mean of each channel as it is stored, from 0 to 1 unless the texture holds floats.
pub fn mean(bundle: &Bundle, texture: &Texture) -> [f64; 4] {
    let levels: Vec<Level> = texture.layout.levels().collect();
    let small = levels.iter().find(|level| level.width.max(level.height) <= 16).unwrap_or(&levels[levels.len() - 1]);
    let image = decode(bundle, texture, small).into_rgba32f();
    let count = f64::from(image.width() * image.height());
    std::array::from_fn(|channel| image.pixels().map(|texel| f64::from(texel[channel])).sum::<f64>() / count)
}

pub fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).expect("the format holds this kind of pixel");
    bytes.into_inner()
}
