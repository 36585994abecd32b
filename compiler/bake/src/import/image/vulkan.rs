//! Texels in the formats that Vulkan names, as KTX2 files hold them.

use super::decode::{broken, unusual};
use bloss_bundle::texture::shared_exponent_color;
use bloss_scene::Problem;
use bytemuck::{Pod, pod_read_unaligned};
use half::f16;
use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use ktx2::Format;

pub fn stored(format: Format, data: &[u8], size: (u32, u32)) -> Result<DynamicImage, Problem> {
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
        Format::E5B9G9R9_UFLOAT_PACK32 => packed(data, size, shared_exponent_color),
        Format::B10G11R11_UFLOAT_PACK32 => packed(data, size, short_floats),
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

/// They are half floats with no sign and fewer digits.
fn short_floats(word: u32) -> [f32; 3] {
    [word << 4 & 0x7FF0, word >> 7 & 0x7FF0, word >> 17 & 0x7FE0].map(|bits| f16::from_bits(bits as u16).to_f32())
}

fn packed(data: &[u8], (width, height): (u32, u32), unpack: fn(u32) -> [f32; 3]) -> Option<DynamicImage> {
    let words = data.as_chunks().0.get(..width as usize * height as usize)?;
    let texels = words.iter().flat_map(|&word| unpack(u32::from_le_bytes(word))).collect();
    ImageBuffer::from_raw(width, height, texels).map(DynamicImage::ImageRgb32F)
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
