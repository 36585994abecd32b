use super::*;
use image::Rgba;

/// One mip as RGBA, through bcdec: a decoder that shares no code with the encoders.
fn decoded(texture: &BakedTexture, mip: usize) -> RgbaImage {
    let (format, level) = (texture.layout.format, texture.layout.levels().nth(mip).unwrap());
    let (side, block_bytes) = format.block();
    RgbaImage::from_fn(level.width, level.height, |x, y| {
        let start = level.bytes.start + (y / side * level.width.div_ceil(side) + x / side) as usize * block_bytes;
        let (block, mut texels) = (&texture.bytes[start..start + block_bytes], [0; 64]);
        let channels = match format {
            TextureFormat::Bc7Srgb => 4,
            TextureFormat::Bc5 => 2,
            TextureFormat::Bc4 => 1,
            _ => block_bytes,
        };
        match format {
            TextureFormat::Bc7Srgb => bcdec_rs::bc7(block, &mut texels, 16),
            TextureFormat::Bc5 => bcdec_rs::bc5(block, &mut texels, 8, false),
            TextureFormat::Bc4 => bcdec_rs::bc4(block, &mut texels, 4, false),
            _ => texels[..block_bytes].copy_from_slice(block),
        }
        let texel = &texels[(y % side * 4 + x % side) as usize * channels..][..channels];
        Rgba(std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(0)))
    })
}

#[test]
fn each_use_keeps_its_channels_through_compression() {
    let wave = |at: u32, rate: f32| (128.0 + 100.0 * (at as f32 * rate).sin()) as u8;
    let image = RgbaImage::from_fn(64, 64, |x, y| Rgba([wave(x, 0.05), wave(y, 0.07), wave(x + y, 0.03), 255]));
    let uses = [
        (Usage::Color, TextureFormat::Bc7Srgb, &[0, 1, 2, 3][..]),
        (Usage::RoughnessMetallic, TextureFormat::Bc5, &[1, 2]),
        (Usage::Channel(0), TextureFormat::Bc4, &[0]),
    ];
    for (usage, format, channels) in uses {
        let texture = bake(image.clone(), usage, TextureSettings::default());
        assert_eq!((texture.layout.format, texture.bytes.len()), (format, texture.layout.byte_length()));
        for (found, source) in decoded(&texture, 0).pixels().zip(image.pixels()) {
            assert!(
                channels.iter().zip(found.0).all(|(&channel, found)| found.abs_diff(source[channel]) <= 12),
                "{usage:?}"
            );
        }
    }
}

#[test]
fn averaged_normals_are_made_unit_length_again() {
    let tilted = RgbaImage::from_fn(4, 4, |x, _| Rgba([[255, 128, 128, 255], [128, 128, 255, 255]][x as usize % 2]));
    let [x, y, ..] = decoded(&bake(tilted, Usage::Normal, TextureSettings::default()), 1).get_pixel(0, 0).0;
    // Halfway between +X and +Z has x = √½.
    assert!(x.abs_diff(218) <= 1 && y.abs_diff(128) <= 1, "{x}, {y}");
}

#[test]
fn odd_sizes_are_kept_exactly_and_their_last_mip_is_the_mean() {
    for (width, height, format) in [
        (1, 1, TextureFormat::R8),
        (745, 3, TextureFormat::R8),
        (250, 250, TextureFormat::R8),
        (12, 20, TextureFormat::Bc4),
    ] {
        let image = RgbaImage::from_fn(width, height, |x, y| Rgba([(x * x * 7 + y * 31) as u8; 4]));
        let mean = image.pixels().map(|texel| f32::from(texel[0])).sum::<f32>() / (width * height) as f32;
        let texture = bake(image, Usage::Channel(0), TextureSettings::default());
        let layout =
            TextureLayout { format, width, height, faces: 1, mips: TextureLayout::full_mip_count(width, height) };
        assert_eq!((texture.layout, texture.bytes.len()), (layout, layout.byte_length()));
        assert!((f32::from(decoded(&texture, layout.mips as usize - 1).get_pixel(0, 0)[0]) - mean).abs() <= 1.0);
    }
    assert_eq!([250, 256].map(|side| TextureSettings::default().size_warnings((side, side)).is_some()), [true, false]);
}

#[test]
fn an_image_too_large_for_gpus_is_reduced_with_a_warning() {
    let layout = bake(RgbaImage::new(16384, 8), Usage::Channel(0), TextureSettings::default()).layout;
    assert_eq!((layout.width, layout.height, layout.mips), (8192, 4, 14));
    assert!(TextureSettings::default().size_warnings((16384, 8)).unwrap().message.contains("8192 × 4"));
}

/// Smooth shades, two-coloured edges at every angle, and noise.
fn varied_blocks() -> Vec<bc7::Block> {
    let mut random = fastrand::Rng::with_seed(3);
    let block = |index: usize| {
        let [first, second] = [(); 2].map(|()| [(); 3].map(|()| random.f32() * 255.0));
        let ((sin, cos), grain) = ((random.f32() * 6.3).sin_cos(), [0.0, 3.0, 8.0, 40.0][index / 2 % 4]);
        std::array::from_fn(|at| {
            let along = ((at % 4) as f32 - 1.5) * cos + ((at / 4) as f32 - 1.5) * sin;
            let share = if index.is_multiple_of(2) { 0.5 + along / 20.0 } else { f32::from(along > 0.3) };
            let [red, green, blue] =
                [0, 1, 2].map(|at| (first[at] + (second[at] - first[at]) * share + random.f32() * grain) as u8);
            [red, green, blue, 255]
        })
    };
    (0..1001).map(block).collect()
}

#[test]
fn our_bc7_beats_the_library_alone_and_keeps_opaque_texels_opaque_where_alpha_shows() {
    let blocks = varied_blocks();
    let decode = |packed: &[u8; 16]| {
        let mut texels: bc7::Block = [[0; 4]; 16];
        bcdec_rs::bc7(packed, texels.as_flattened_mut(), 16);
        texels
    };
    let error = |packed: &[[u8; 16]]| -> u64 {
        let pairs = packed.iter().flat_map(decode).zip(blocks.as_flattened());
        pairs.flat_map(|(found, wanted)| [0, 1, 2].map(|at| u64::from(found[at].abs_diff(wanted[at])).pow(2))).sum()
    };
    let encoded = |quality, keeps_alpha| {
        let mut packed = vec![[0; 16]; blocks.len()];
        bc7::encode(&blocks, &mut packed, quality, keeps_alpha);
        packed
    };
    let library =
        ctt_bc7f::compress_blocks(blocks.as_flattened().as_flattened(), ctt_bc7f::bindings::cPackBC7FlagDefault as _);
    let [best, normal] = [crate::Quality::Best, crate::Quality::Normal].map(|quality| error(&encoded(quality, false)));
    assert!(
        best <= normal && normal < error(library.as_chunks().0) * 19 / 20,
        "{best}, {normal}, {}",
        error(library.as_chunks().0)
    );
    assert!(encoded(crate::Quality::Normal, true).iter().flat_map(decode).all(|texel| texel[3] == 255));
}
