use super::*;
use ::ktx2::{Format, dfd};
use bloss_scene::Code;
use image::{ImageFormat, Rgb, RgbImage};
use std::io::Cursor;

const INK: [u8; 3] = [200, 120, 40];
const PAPER: [u8; 3] = [20, 60, 220];

/// 8 × 8, with ink in its top left quarter.
fn corner() -> RgbImage {
    RgbImage::from_fn(8, 8, |x, y| Rgb(if x < 4 && y < 4 { INK } else { PAPER }))
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn linear() -> Vec<f32> {
    corner().iter().map(|&part| srgb::to_linear(part)).collect()
}

/// An 8 × 8 image of one mip. Without a format it is UASTC.
fn ktx2(format: Option<Format>, scheme: u32, orientation: &str, data: &[u8]) -> Vec<u8> {
    let (mut basic, _) = dfd::Basic::from_format(format.unwrap_or(Format::ASTC_4x4_SRGB_BLOCK)).unwrap();
    basic.color_model = format.map_or(Some(::ktx2::ColorModel::UASTC), |_| basic.color_model);
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes()[..], &block].concat();
    let key_values = [&18_u32.to_le_bytes()[..], b"KTXorientation\0", orientation.as_bytes(), &[0; 3]].concat();
    let packed = if scheme == 3 { miniz_oxide::deflate::compress_to_vec_zlib(data, 6) } else { data.to_vec() };
    let [first, second] = [descriptor.len(), key_values.len()].map(|length| length as u32);
    let header =
        [format.map_or(0, |format| format.value()), 1, 8, 8, 0, 0, 1, 1, scheme, 104, first, 104 + first, second];
    let level = [0, 0, u64::from(104 + first + second), packed.len() as u64, data.len() as u64];
    [&::ktx2::MAGIC[..], bytemuck::cast_slice(&header), bytemuck::cast_slice(&level), &descriptor, &key_values, &packed]
        .concat()
}

/// Layers of channels, each named and taken from red, green or blue.
fn exr(channels: &[(&str, usize)]) -> Vec<u8> {
    use ::exr::prelude::*;
    let channel = |&(name, at): &(&str, usize)| {
        AnyChannel::new(name, FlatSamples::F32(linear().into_iter().skip(at).step_by(3).collect()))
    };
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((8, 8), AnyChannels::sort(channels.iter().map(channel).collect()))
        .write()
        .non_parallel()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    // One block of one colour: UASTC's mode 8, and BC1 with equal ends.
    let solid = |[red, green, blue]: [u8; 3]| {
        (0x17 | u128::from(u32::from_le_bytes([red, green, blue, 255])) << 5).to_le_bytes()
    };
    let bc1 = |[red, green, blue]: [u8; 3]| {
        u64::from(u16::from(red >> 3) << 11 | u16::from(green >> 2) << 5 | u16::from(blue >> 3)).to_le_bytes()
    };
    let quarters = [INK, PAPER, PAPER, PAPER];
    let halves: Vec<half::f16> = linear().into_iter().map(half::f16::from_f32).collect();
    let mut padded = DynamicImage::from(corner()).into_rgba8();
    padded.pixels_mut().for_each(|texel| texel[3] = 0);
    let mut palette = Vec::new();
    let mut encoder = png::Encoder::new(&mut palette, 8, 8);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette([PAPER, INK].concat());
    encoder.write_header().unwrap().write_image_data(&[0xF0, 0xF0, 0xF0, 0xF0, 0, 0, 0, 0]).unwrap();
    vec![
        ("palette", palette),
        ("jpeg", encoded(corner(), ImageFormat::Jpeg)),
        ("tga", encoded(corner(), ImageFormat::Tga)),
        ("padded tga", encoded(padded, ImageFormat::Tga)),
        ("bmp", encoded(corner(), ImageFormat::Bmp)),
        ("webp", encoded(corner(), ImageFormat::WebP)),
        ("hdr", encoded(image::Rgb32FImage::from_raw(8, 8, linear()).unwrap(), ImageFormat::Hdr)),
        ("exr", exr(&[("R", 0), ("G", 1), ("B", 2)])),
        (
            "layers",
            exr(&[
                ("V.AO.R", 1),
                ("V.AO.G", 1),
                ("V.AO.B", 1),
                ("V.Combined.R", 0),
                ("V.Combined.G", 1),
                ("V.Combined.B", 2),
            ]),
        ),
        ("plain ktx2", ktx2(Some(Format::R8G8B8_SRGB), 0, "rd", &corner())),
        ("upturned ktx2", ktx2(Some(Format::R8G8B8_SRGB), 3, "ru", &image::imageops::flip_vertical(&corner()))),
        ("half ktx2", ktx2(Some(Format::R16G16B16_SFLOAT), 0, "rd", bytemuck::cast_slice(&halves))),
        ("bc1", ktx2(Some(Format::BC1_RGB_SRGB_BLOCK), 0, "rd", &quarters.map(bc1).concat())),
        ("uastc", ktx2(None, 0, "rd", &quarters.map(solid).concat())),
    ]
}

#[test]
fn every_format_is_known_by_its_content_and_gives_the_same_picture() {
    for (name, bytes) in samples() {
        let image =
            Pixels::from(bytes).compose(Meaning::Color).unwrap_or_else(|problem| panic!("{name}: {problem:?}")).image;
        for (place, expected) in [((1, 1), INK), ((6, 1), PAPER), ((1, 6), PAPER)] {
            let found = image[place].0;
            assert!(found[3] == 255 && (0..3).all(|at| found[at].abs_diff(expected[at]) <= 10), "{name}: {found:?}");
        }
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for (name, bytes) in samples() {
        assert!(decode(&bytes[..bytes.len() * 4 / 5]).is_err_and(|problem| problem.code == Code::BadAsset), "{name}");
    }
}

#[test]
fn floats_are_linear_as_colour_and_taken_as_they_are_as_data() {
    let grey = Pixels::from(exr(&[("Y", 0)]));
    let [color, data] = [Meaning::Color, Meaning::Data].map(|meaning| grey.compose(meaning).unwrap().image[(0, 0)].0);
    assert_eq!((color, data), ([200, 200, 200, 255], [147, 147, 147, 255]));
    // Red 2, green 0.5 and blue 1.5, in 11, 11 and 10 bits.
    let bright = ktx2(
        Some(Format::B10G11R11_UFLOAT_PACK32),
        0,
        "rd",
        &(16_u32 << 6 | 14 << 17 | 31 << 26).to_le_bytes().repeat(64),
    );
    assert_eq!(decode(&bright).unwrap().into_rgb32f()[(0, 0)].0, [2.0, 0.5, 1.5]);
    assert!(Pixels::from(bright).compose(Meaning::Color).unwrap().is_clipped);
}

#[test]
fn a_bump_map_is_heights_only_if_it_is_grey_and_a_missing_blue_is_rebuilt() {
    let normal = |texel: fn(u32) -> [u8; 3]| {
        let file = encoded(RgbImage::from_fn(100, 4, |x, _| Rgb(texel(x))), ImageFormat::Png);
        Pixels { relief: Relief::Either, ..file.into() }.compose(Meaning::Normals { is_directx: false }).unwrap().image
            [(2, 2)]
            .0
    };
    // At this width white is one texel high, so this rises by 0.2 of a texel with each.
    assert_eq!(normal(|x| [x.min(5) as u8 * 51; 3]), [102, 128, 253, 255]);
    assert_eq!(normal(|_| [218, 128, 218]), [218, 128, 218, 255]);
    assert_eq!(normal(|_| [218, 128, 0]), [218, 128, 217, 255]);
}

#[test]
fn another_format_is_named_with_a_way_to_convert_it() {
    let mut cube = ktx2(Some(Format::R8_UNORM), 0, "rd", &[0; 6 * 64]);
    cube[36] = 6;
    let cases: [(&[u8], _, _); _] = [
        (b"II*\0 and the rest", "a TIFF image", "magick"),
        (b"8BPS and the rest", "a Photoshop file", "PNG"),
        (b"\n<!DOCTYPE html><html>", "a web page", "download"),
        (b"", "empty", "again"),
        (&cube, "a cube map", "panorama"),
    ];
    for (bytes, cause, cure) in cases {
        let problem = decode(bytes).unwrap_err();
        assert!(problem.message.contains(cause) && problem.help.contains(cure), "{problem:?}");
    }
}

#[test]
fn no_changed_byte_of_a_header_causes_a_panic_or_a_vast_allocation() {
    let mut refused = 0;
    for (_, bytes) in
        samples().into_iter().filter(|(name, _)| name.contains("ktx2") || ["bc1", "uastc", "exr"].contains(name))
    {
        for (at, other) in (0..bytes.len().min(200)).flat_map(|at| [(at, 0), (at, 255)]) {
            let changed = [&bytes[..at], &[other], &bytes[at + 1..]].concat();
            refused += usize::from(decode(&changed).is_err_and(|problem| problem.code == Code::BadAsset));
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_size_past_the_limits_is_refused_before_any_texel_is_read() {
    for (width, height) in [(16385, 16384), (32769, 1), (1, 1 << 28)] {
        let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n");
        assert_eq!(decode(header.as_bytes()).unwrap_err().code, Code::TooLarge);
    }
}

#[test]
fn zstandard_data_may_not_claim_a_vast_window() {
    // One last block, which repeats a byte 64 times.
    let frame = |window: u8| [0x28, 0xB5, 0x2F, 0xFD, 0, window, 3, 2, 0, 7];
    let grey = decode(&ktx2(Some(Format::R8_UNORM), 2, "rd", &frame(0))).unwrap();
    assert_eq!(grey.into_rgba8()[(7, 7)].0, [7, 7, 7, 255]);
    for format in [Some(Format::R8_UNORM), None] {
        assert!(decode(&ktx2(format, 2, "rd", &frame(0xF0))).unwrap_err().message.contains("far more"));
    }
}
