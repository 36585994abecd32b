//! Decodes images, telling their format by their content.

use super::damaged;
use crate::model::{GreyMap, Pixels};
use bloss_scene::{Code, Problem};
use image::codecs::hdr::HdrDecoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits, RgbaImage};
use std::io::Cursor;

/// 16384 × 16384, which a small file can claim to be but which still fits in memory.
const MOST_PIXELS: u64 = 1 << 28;

/// Colour profiles and gamma chunks are ignored: an image's use decides its colour space.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    // Radiance files start with `#?` and then the name of whichever program wrote them.
    if bytes.starts_with(b"#?") {
        return pixels(HdrDecoder::new_nonstrict(bytes).map_err(explain)?);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).map_err(explain)?);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_PIXELS * 8);
    reader.limits(limits);
    pixels(reader.into_decoder().map_err(explain)?)
}

/// Lays the files together, at the size of the largest.
pub fn compose(pixels: &Pixels) -> Result<RgbaImage, Problem> {
    let images: Vec<DynamicImage> = pixels.files().map(decode).collect::<Result<_, _>>()?;
    let sizes = images.iter().map(|image| (image.width(), image.height()));
    let (width, height) = sizes.max_by_key(|&(width, height)| u64::from(width) * u64::from(height)).unwrap_or((1, 1));
    let mut images = images.into_iter().map(|image| {
        let fits = (image.width(), image.height()) == (width, height);
        if fits { image } else { image.resize_exact(width, height, FilterType::Triangle) }.into_rgba8()
    });
    let base = pixels.base.as_ref().and_then(|_| images.next());
    let mut composed = base.unwrap_or_else(|| RgbaImage::from_pixel(width, height, [255; 4].into()));
    for ((map, _), grey) in pixels.channels.iter().zip(images) {
        let has_alpha = grey.pixels().any(|texel| texel[3] < 255);
        for (texel, grey) in composed.pixels_mut().zip(grey.pixels()) {
            match map {
                GreyMap::Roughness => texel[1] = grey[1],
                GreyMap::Metalness => texel[2] = grey[1],
                _ if has_alpha => texel[3] = grey[3],
                GreyMap::Opacity => texel[3] = grey[1],
                GreyMap::Transparency => texel[3] = 255 - grey[1],
            }
        }
    }
    Ok(composed)
}

/// Whether an image's alpha only cuts holes, with little between, as in leaves and fences.
pub fn is_cut_out(pixels: &Pixels) -> Result<bool, Problem> {
    let image = compose(pixels)?;
    let count = |range: std::ops::RangeInclusive<u8>| image.pixels().filter(|texel| range.contains(&texel[3])).count();
    Ok(count(16..=239) <= count(240..=255) / 2)
}

/// Up to the tint that JPEG leaves.
pub fn is_grey(pixels: &Pixels) -> bool {
    compose(pixels).is_ok_and(|image| image.pixels().all(|texel| texel[0].abs_diff(texel[2]) < 16))
}

fn pixels(decoder: impl ImageDecoder) -> Result<DynamicImage, Problem> {
    let (width, height) = decoder.dimensions();
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        let message = format!("the image is {width} × {height}");
        return Err(Problem::new(Code::UnsupportedAsset, message, "resize it to between 1 × 1 and 16384 × 16384"));
    }
    DynamicImage::from_decoder(decoder).map_err(explain)
}

fn explain(error: ImageError) -> Problem {
    match error {
        ImageError::Unsupported(_) => Problem::new(
            Code::UnsupportedAsset,
            format!("it is not an image that bloss reads ({error})"),
            "convert it to PNG or JPEG, or a panorama to Radiance `.hdr`",
        ),
        _ => damaged(format!("the image does not decode ({})", error.to_string().trim())),
    }
}
