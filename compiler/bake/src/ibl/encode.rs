//! Stores mip chains of cubes in HDR texture formats, divided by the environment's scale.

use super::cube::Cube;
use crate::Quality;
use crate::texture::BakedTexture;
use block_compression::{BC6HSettings, CompressionVariant};
use bloss_bundle::texture::{TextureFormat, TextureLayout};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

fn layout(mips: &[Cube], format: TextureFormat) -> TextureLayout {
    let size = mips[0].size as u32;
    TextureLayout { format, width: size, height: size, faces: 6, mips: mips.len() as u32 }
}

/// Every mip must be at least one block wide.
pub fn bc6h(mips: &[Cube], scale: f32, quality: Quality) -> BakedTexture {
    let settings = match quality {
        Quality::Draft => BC6HSettings::very_fast(),
        Quality::Normal => BC6HSettings::fast(),
        Quality::Best => BC6HSettings::basic(),
    };
    let strips: Vec<&[[f32; 3]]> = mips.iter().flat_map(|cube| cube.texels.chunks(cube.size * 4)).collect();
    let encode = |strip: &[[f32; 3]]| {
        let floats: Vec<f32> =
            strip.iter().flat_map(|&[red, green, blue]| [red / scale, green / scale, blue / scale, 1.0]).collect();
        let mut halves = vec![f16::ZERO; floats.len()];
        halves.convert_from_f32_slice(&floats);
        let width = strip.len() as u32 / 4;
        let mut blocks = vec![0; strip.len()];
        block_compression::encode::compress_rgba16(
            CompressionVariant::BC6H(settings),
            &halves,
            &mut blocks,
            width,
            4,
            width * 4,
        );
        blocks
    };
    BakedTexture {
        layout: layout(mips, TextureFormat::Bc6h),
        bytes: strips.into_par_iter().map(encode).collect::<Vec<_>>().concat(),
    }
}

pub fn rgb9e5(mips: &[Cube], scale: f32) -> BakedTexture {
    let texels = mips.iter().flat_map(|cube| &cube.texels);
    let bytes = texels.flat_map(|texel| shared_exponent(texel.map(|value| value / scale)).to_le_bytes()).collect();
    BakedTexture { layout: layout(mips, TextureFormat::Rgb9e5), bytes }
}

/// Three 9-bit mantissas, and one 5-bit exponent `e` that scales them by 2^(e − 24).
fn shared_exponent(color: [f32; 3]) -> u32 {
    // The margin picks the next exponent for a mantissa that would round up to 512.
    let largest = color[0].max(color[1]).max(color[2]) * (1.0 + 1.0 / 1000.0);
    let exponent = (largest.to_bits() >> 23).saturating_sub(127 - 16).min(31);
    let inverse_step = f32::from_bits((127 + 24 - exponent) << 23);
    let [red, green, blue] = color.map(|value| ((value * inverse_step + 0.5) as u32).min(511));
    red | green << 9 | blue << 18 | exponent << 27
}
