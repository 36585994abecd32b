//! KTX 2.0: Basis Universal, ASTC, BCn and plain texels. Only the largest mip is read, since the
//! baker makes its own.

use super::decode::{broken, check_size, unusual};
use super::vulkan::stored;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use bloss_scene::{Code, Problem};
use image::DynamicImage;
use ktx2::{ColorModel, Format, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme};
use std::borrow::Cow;
use std::io::Read;

/// In bytes: that of Zstandard's highest level. A larger image may have a window of its own size.
const WIDEST_WINDOW: u64 = 128 << 20;

/// The parts of a file. The ktx2 crate's own reader panics on some format descriptors, so they are cut out here.
struct File<'a> {
    bytes: &'a [u8],
    header: Header,
    largest_mip: &'a [u8],
    /// Its size, and then a basic descriptor block of the Khronos Data Format.
    descriptor: &'a [u8],
    key_values: &'a [u8],
}

impl<'a> File<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (header, levels) = bytes.split_first_chunk()?;
        let header = Header::from_bytes(header).ok()?;
        let part = |start: u64, length: u64| bytes.get(start as usize..)?.get(..length as usize);
        // Decoders reserve what these two claim.
        let largest_mip = LevelIndex::from_bytes(levels.first_chunk()?);
        let is_plausible = header.level_count <= 32 && largest_mip.uncompressed_byte_length <= most_bytes(&header);
        Some(Self {
            bytes,
            header,
            largest_mip: part(largest_mip.byte_offset, largest_mip.byte_length)?,
            descriptor: part(header.index.dfd_byte_offset.into(), header.index.dfd_byte_length.into())
                .filter(|_| is_plausible)?,
            key_values: part(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?,
        })
    }

    fn color_model(&self) -> Option<ColorModel> {
        ColorModel::new(*self.descriptor.get(12)?)
    }

    fn has_channel(&self, channel: u8) -> bool {
        self.descriptor.get(28..).unwrap_or_default().chunks_exact(16).any(|sample| sample[3] & 15 == channel)
    }

    fn value(&self, key: &str) -> &[u8] {
        KeyValueDataIterator::new(self.key_values).find(|(name, _)| *name == key).map_or(&[], |(_, value)| value)
    }
}

/// Of one mip, at four floats to the texel.
fn most_bytes(header: &Header) -> u64 {
    let sides = [header.pixel_width, header.pixel_height, header.pixel_depth, header.layer_count, header.face_count];
    sides.into_iter().fold(16, |bytes: u64, side| bytes.saturating_mul(side.max(1).into()))
}

pub fn decode(bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let file = File::read(bytes).ok_or_else(|| broken("it is cut short, or its KTX2 header is damaged"))?;
    let Header { format, pixel_width: width, pixel_height, pixel_depth, layer_count, face_count, .. } = file.header;
    if face_count > 1 || layer_count > 1 || pixel_depth > 1 {
        let message = "it is a cube map, an array or a volume, not one flat image";
        let help = "use the equirectangular panorama that it was made from, or take one image out with `ktx extract`";
        return Err(Problem::new(Code::UnsupportedAsset, message, help));
    }
    let size = (width, pixel_height.max(1));
    check_size(size.0.into(), size.1.into())?;
    if file.header.supercompression_scheme == Some(SupercompressionScheme::Zstandard) {
        check_window(&file)?;
    }
    let mut image = match format.filter(|_| file.color_model() != Some(ColorModel::ASTC)) {
        Some(format) => stored(format, &inflated(&file)?, size)?,
        None => transcoded(&file, size)?,
    };
    if file.value("KTXorientation").first() == Some(&b'l') {
        image = image.fliph();
    }
    if file.value("KTXorientation").get(1) == Some(&b'u') {
        image = image.flipv();
    }
    if let (Some(order), Some(texels)) = (file.value("KTXswizzle").first_chunk(), image.as_mut_rgba8()) {
        texels.pixels_mut().for_each(|texel| texel.0 = swizzled(texel.0, order));
    }
    Ok(image)
}

/// The decoder fills its window before it hands over a byte, so no limit on its output would hold.
fn check_window(file: &File) -> Result<(), Problem> {
    let (frame, _) = ruzstd::frame::read_frame_header(file.largest_mip).map_err(broken)?;
    if frame.header.window_size().map_err(broken)? > most_bytes(&file.header).max(WIDEST_WINDOW) {
        return Err(broken("its Zstandard data claims far more than the image can hold"));
    }
    Ok(())
}

fn swizzled(texel: [u8; 4], order: &[u8; 4]) -> [u8; 4] {
    order.map(|letter| {
        b"rgba".iter().position(|&each| each == letter).map_or(if letter == b'0' { 0 } else { 255 }, |at| texel[at])
    })
}

fn transcoded(file: &File, size: (u32, u32)) -> Result<DynamicImage, Problem> {
    let explain = |error| match error {
        basisu::Error::InvalidData | basisu::Error::Truncated => broken("its Basis Universal data is damaged"),
        other => unusual(format!("{other:?}")),
    };
    let transcoder = Transcoder::new(file.bytes).map_err(explain)?;
    if !transcoder.supports(TargetFormat::Rgba32) {
        let halves = transcoder.transcode(0, TargetFormat::RgbaHalf, DecodeFlags::NONE).map_err(explain)?;
        return stored(Format::R16G16B16A16_SFLOAT, &halves, size);
    }
    let mut texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    // Two-channel data keeps its green in alpha: ETC1S calls that GGG, and UASTC calls it RRRG.
    let green_in_alpha = if file.color_model() == Some(ColorModel::ETC1S) { 4 } else { 5 };
    if file.has_channel(green_in_alpha) {
        texels.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = swizzled(*texel, b"ra01"));
    }
    stored(Format::R8G8B8A8_UNORM, &texels, size)
}

fn inflated<'a>(file: &File<'a>) -> Result<Cow<'a, [u8]>, Problem> {
    let (data, most) = (file.largest_mip, most_bytes(&file.header) as usize);
    match file.header.supercompression_scheme {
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
