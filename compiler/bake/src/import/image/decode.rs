//! Decodes one image file, telling its format by its content.

use super::{exr, ktx2};
use crate::import::{damaged, unread};
use bloss_scene::{Code, Problem};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use std::io::Cursor;

/// 16384 × 16384, which a small file can claim to be but which still fits in memory.
pub(super) const MOST_PIXELS: u64 = 1 << 28;
/// The work on a panorama grows with the square of its longer side.
const LONGEST_SIDE: u64 = 1 << 15;

enum Format {
    Radiance,
    Exr,
    Ktx2,
    Plain(ImageFormat),
}

fn format(bytes: &[u8]) -> Option<Format> {
    use ImageFormat::{Bmp, Jpeg, OpenExr, Png, Tga, WebP};
    match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | Bmp)) => Some(Format::Plain(format)),
        Ok(WebP) if bytes.get(8..12) == Some(b"WEBP") => Some(Format::Plain(WebP)),
        Ok(OpenExr) => Some(Format::Exr),
        // The name of whichever program wrote the file follows.
        _ if bytes.starts_with(b"#?") => Some(Format::Radiance),
        _ if bytes.starts_with(&::ktx2::MAGIC) => Some(Format::Ktx2),
        _ => is_targa(bytes).then_some(Format::Plain(Tga)),
    }
}

/// It has no signature, so its header must make sense.
fn is_targa(bytes: &[u8]) -> bool {
    let Some(&[_, has_palette, kind, .., width_low, width_high, height_low, height_high, bits, flags]) =
        bytes.first_chunk::<18>()
    else {
        return false;
    };
    matches!((has_palette, kind), (1, 1 | 9) | (0 | 1, 2 | 3 | 10 | 11))
        && [8, 15, 16, 24, 32].contains(&bits)
        && flags < 64
        && width_low | width_high != 0
        && height_low | height_high != 0
}

/// The decoder fills in what is missing with grey. The segments before the scan are skipped, since
/// one may hold a thumbnail with an end of its own.
fn jpeg_has_its_end(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    while let [0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xFF, 0xD9])
}

pub fn is_readable(bytes: &[u8]) -> bool {
    format(bytes).is_some()
}

/// Colour profiles, gamma chunks and EXIF turns are ignored: an image's use decides its colour space.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    match format(bytes).ok_or_else(|| unread::image(bytes))? {
        Format::Radiance => pixels(HdrDecoder::new_nonstrict(bytes).map_err(explain)?),
        Format::Exr => exr::decode(bytes),
        Format::Ktx2 => ktx2::decode(bytes),
        Format::Plain(ImageFormat::Jpeg) if !jpeg_has_its_end(bytes) => Err(broken("it is cut short")),
        Format::Plain(format) => {
            let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
            let mut limits = Limits::default();
            limits.max_alloc = Some(MOST_PIXELS * 8);
            reader.limits(limits);
            let mut image = pixels(reader.into_decoder().map_err(explain)?)?;
            if let (ImageFormat::Tga | ImageFormat::Bmp, DynamicImage::ImageRgba8(texels)) = (format, &mut image)
                // Programs pad these to 32 bits with zeros.
                && texels.pixels().all(|texel| texel[3] == 0)
            {
                texels.pixels_mut().for_each(|texel| texel[3] = 255);
            }
            Ok(image)
        }
    }
}

pub(super) fn check_size(width: u64, height: u64) -> Result<(), Problem> {
    let message = || format!("the image is {width} × {height}");
    if width.min(height) == 0 {
        return Err(damaged(message()));
    }
    if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
        let help = format!("resize it to no more texels than 16384 × 16384, with no side above {LONGEST_SIDE}");
        return Err(Problem::new(Code::TooLarge, message(), help));
    }
    Ok(())
}

pub(super) fn broken(reason: impl std::fmt::Display) -> Problem {
    damaged(format!("the image does not decode ({})", reason.to_string().trim()))
}

pub(super) fn unusual(kind: impl std::fmt::Display) -> Problem {
    let message = format!("bloss does not read this kind of image ({kind})");
    Problem::new(
        Code::UnsupportedAsset,
        message,
        "save it again as PNG, or a panorama as `.hdr` or as RGB `.exr` with ZIP compression",
    )
}

fn pixels(decoder: impl ImageDecoder) -> Result<DynamicImage, Problem> {
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    DynamicImage::from_decoder(decoder).map_err(explain)
}

fn explain(error: ImageError) -> Problem {
    if matches!(error, ImageError::Unsupported(_)) { unusual(error) } else { broken(error) }
}
