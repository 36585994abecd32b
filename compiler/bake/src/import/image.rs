//! Decodes images, telling their format by their content.

use super::damaged;
use bloss_scene::{Code, Problem};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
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
