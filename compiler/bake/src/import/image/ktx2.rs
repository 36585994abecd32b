//! KTX 2.0: Basis Universal, ASTC, BCn and plain texels. Only the largest mip is read, since the
//! baker makes its own.

use super::decode::{broken, check_size, unusual};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use bloss_scene::{Code, Problem};
use bytemuck::{Pod, pod_read_unaligned};
use half::f16;
use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use ktx2::{ColorModel, Format, Header, Reader, SupercompressionScheme};
use std::borrow::Cow;
use std::io::Read;

/// Four floats.
const LARGEST_TEXEL: usize = 16;

pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let file = Reader::new(bytes).map_err(broken)?;
    let Header { format, pixel_width: width, pixel_height, pixel_depth, layer_count, face_count, .. } = file.header();
    if face_count > 1 || layer_count > 1 || pixel_depth > 1 {
        let message = "it is a cube map, an array or a volume, not one flat image";
        let help = "use the equirectangular panorama that it was made from, or take one image out with `ktx extract`";
        return Err(Problem::new(Code::UnsupportedAsset, message, help));
    }
    let size = (width, pixel_height.max(1));
    check_size(size.0.into(), size.1.into())?;
    let mut image = match format.filter(|_| file.color_model() != Some(ColorModel::ASTC)) {
        Some(format) => stored(format, &inflated(&file, size)?, size)?,
        None => transcoded(&file, size)?,
    };
    let value = |key: &str| file.key_value_data().find(|(name, _)| *name == key).map_or(&[][..], |(_, value)| value);
    if value("KTXorientation").first() == Some(&b'l') {
        image = image.fliph();
    }
    if value("KTXorientation").get(1) == Some(&b'u') {
        image = image.flipv();
    }
    if let (Some(order), Some(texels)) = (value("KTXswizzle").first_chunk(), image.as_mut_rgba8()) {
        texels.pixels_mut().for_each(|texel| texel.0 = swizzled(texel.0, order));
    }
    Ok(image)
}

fn swizzled(texel: [u8; 4], order: &[u8; 4]) -> [u8; 4] {
    order.map(|letter| {
        b"rgba".iter().position(|&each| each == letter).map_or(if letter == b'0' { 0 } else { 255 }, |at| texel[at])
    })
}

fn transcoded(file: &Reader<&[u8]>, size: (u32, u32)) -> Result<DynamicImage, Problem> {
    let explain = |error| match error {
        basisu::Error::InvalidData | basisu::Error::Truncated => broken("its Basis Universal data is damaged"),
        other => unusual(format!("{other:?}")),
    };
    let transcoder = Transcoder::new(file.data()).map_err(explain)?;
    if !transcoder.supports(TargetFormat::Rgba32) {
        let halves = transcoder.transcode(0, TargetFormat::RgbaHalf, DecodeFlags::NONE).map_err(explain)?;
        return stored(Format::R16G16B16A16_SFLOAT, &halves, size);
    }
    let mut texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    // Two-channel data keeps its green in alpha: ETC1S calls that GGG, and UASTC calls it RRRG.
    let channels = file.basic_dfd().into_iter().flat_map(|format| &format.sample_information);
    let green_in_alpha = if file.color_model() == Some(ColorModel::ETC1S) { 4 } else { 5 };
    if channels.into_iter().any(|channel| channel.channel_type == green_in_alpha) {
        texels.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = swizzled(*texel, b"ra01"));
    }
    stored(Format::R8G8B8A8_UNORM, &texels, size)
}

fn inflated<'a>(file: &'a Reader<&[u8]>, (width, height): (u32, u32)) -> Result<Cow<'a, [u8]>, Problem> {
    let data = file.levels().next().ok_or_else(|| broken("it has no mips"))?.data;
    let most = width as usize * height as usize * LARGEST_TEXEL;
    match file.header().supercompression_scheme {
        None => Ok(data.into()),
        Some(SupercompressionScheme::Zstandard) => {
            let (decoder, mut bytes) = (ruzstd::StreamingDecoder::new(data).map_err(broken)?, Vec::new());
            decoder.take(most as u64).read_to_end(&mut bytes).map_err(broken)?;
            Ok(bytes.into())
        }
        Some(SupercompressionScheme::ZLIB) => {
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, most).map(Cow::Owned).map_err(broken)
        }
        Some(other) => Err(unusual(format!("{other:?} supercompression"))),
    }
}

fn stored(format: Format, data: &[u8], size: (u32, u32)) -> Result<DynamicImage, Problem> {
    let (byte, short, half) = (|part: u8| part, |part: u16| part, f16::to_f32);
    let bgr = |mut image: ImageBuffer<Rgba<u8>, Vec<u8>>| {
        image.pixels_mut().for_each(|texel| texel.0.swap(0, 2));
        image
    };
    let image: Option<DynamicImage> = match format {
        Format::R8_UNORM | Format::R8_SRGB => plain(data, size, 1, byte, 255).map(Into::into),
        Format::R8G8_UNORM | Format::R8G8_SRGB => plain(data, size, 2, byte, 255).map(Into::into),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => plain(data, size, 3, byte, 255).map(Into::into),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => plain(data, size, 4, byte, 255).map(Into::into),
        Format::B8G8R8_UNORM | Format::B8G8R8_SRGB => plain(data, size, 3, byte, 255).map(bgr).map(Into::into),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => plain(data, size, 4, byte, 255).map(bgr).map(Into::into),
        Format::R16_UNORM => plain(data, size, 1, short, 65535).map(Into::into),
        Format::R16G16_UNORM => plain(data, size, 2, short, 65535).map(Into::into),
        Format::R16G16B16_UNORM => plain(data, size, 3, short, 65535).map(Into::into),
        Format::R16G16B16A16_UNORM => plain(data, size, 4, short, 65535).map(Into::into),
        Format::R16_SFLOAT => plain(data, size, 1, half, 1.0).map(Into::into),
        Format::R16G16B16_SFLOAT => plain(data, size, 3, half, 1.0).map(Into::into),
        Format::R16G16B16A16_SFLOAT => plain(data, size, 4, half, 1.0).map(Into::into),
        Format::R32_SFLOAT => plain(data, size, 1, |part: f32| part, 1.0).map(Into::into),
        Format::R32G32B32_SFLOAT => plain(data, size, 3, |part: f32| part, 1.0).map(Into::into),
        Format::R32G32B32A32_SFLOAT => plain(data, size, 4, |part: f32| part, 1.0).map(Into::into),
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => {
            blocks(data, size, (8, 4), 255, bcdec_rs::bc1).map(|image| DynamicImage::from(image).into_rgb8().into())
        }
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => {
            blocks(data, size, (8, 4), 255, bcdec_rs::bc1).map(Into::into)
        }
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => {
            blocks(data, size, (16, 4), 255, bcdec_rs::bc2).map(Into::into)
        }
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => {
            blocks(data, size, (16, 4), 255, bcdec_rs::bc3).map(Into::into)
        }
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => {
            blocks(data, size, (16, 4), 255, bcdec_rs::bc7).map(Into::into)
        }
        Format::BC4_UNORM_BLOCK => {
            blocks(data, size, (8, 1), 255, |from, to, pitch| bcdec_rs::bc4(from, to, pitch, false)).map(Into::into)
        }
        Format::BC5_UNORM_BLOCK => {
            blocks(data, size, (16, 2), 255, |from, to, pitch| bcdec_rs::bc5(from, to, pitch, false)).map(Into::into)
        }
        Format::BC6H_UFLOAT_BLOCK | Format::BC6H_SFLOAT_BLOCK => {
            let is_signed = format == Format::BC6H_SFLOAT_BLOCK;
            blocks(data, size, (16, 3), 1.0, |from, to, pitch| bcdec_rs::bc6h_float(from, to, pitch, is_signed))
                .map(Into::into)
        }
        other => return Err(unusual(format!("KTX2 in {other:?}"))),
    };
    image.ok_or_else(|| broken("it has fewer texels than its size needs"))
}

type Texels<T> = Option<ImageBuffer<Rgba<T>, Vec<T>>>;

/// One channel is grey, and two leave blue empty.
fn widened<T: Copy + Default>(channels: usize, opaque: T, part: impl Fn(usize) -> T) -> Rgba<T> {
    Rgba(match channels {
        1 => [part(0), part(0), part(0), opaque],
        2 => [part(0), part(1), T::default(), opaque],
        3 => [part(0), part(1), part(2), opaque],
        _ => [0, 1, 2, 3].map(part),
    })
}

fn plain<S: Pod, T: Copy + Default>(
    data: &[u8],
    (width, height): (u32, u32),
    channels: usize,
    convert: impl Fn(S) -> T,
    opaque: T,
) -> Texels<T>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let size = size_of::<S>();
    let data = data.get(..width as usize * height as usize * channels * size)?;
    let texel =
        |bytes: &[u8]| widened(channels, opaque, |at| convert(pod_read_unaligned(&bytes[at * size..][..size]))).0;
    ImageBuffer::from_raw(width, height, data.chunks_exact(channels * size).flat_map(texel).collect())
}

fn blocks<T: Copy + Default>(
    data: &[u8],
    (width, height): (u32, u32),
    (block_bytes, channels): (usize, usize),
    opaque: T,
    decode: impl Fn(&[u8], &mut [T], usize),
) -> Texels<T>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let columns = width.div_ceil(4);
    let data = data.get(..columns as usize * height.div_ceil(4) as usize * block_bytes)?;
    let (mut image, mut parts) = (ImageBuffer::new(width, height), [T::default(); 64]);
    for (block, index) in data.chunks_exact(block_bytes).zip(0..) {
        decode(block, &mut parts, 4 * channels);
        for at in 0..16 {
            if let Some(texel) = image.get_pixel_mut_checked(index % columns * 4 + at % 4, index / columns * 4 + at / 4)
            {
                *texel = widened(channels, opaque, |channel| parts[at as usize * channels + channel]);
            }
        }
    }
    Some(image)
}
