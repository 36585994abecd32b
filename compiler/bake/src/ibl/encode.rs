//! Stores mip chains of cubes in HDR texture formats, divided by the environment's scale.

use super::cube::Cube;
use crate::Quality;
use crate::texture::BakedTexture;
use block_compression::{BC6HSettings, CompressionVariant};
use bloss_bundle::texture::{TextureFormat, TextureLayout};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

/// The ratio of a block's brightest texel to its darkest above which it holds an edge.
const EDGE_CONTRAST: f32 = 3.0;

fn layout(largest: &Cube, mips: usize, format: TextureFormat) -> TextureLayout {
    let size = largest.size as u32;
    TextureLayout { format, width: size, height: size, faces: 6, mips: mips as u32 }
}

/// Every mip must be at least one block wide.
pub fn bc6h(mips: &[Cube], scale: f32, quality: Quality) -> BakedTexture {
    let strips: Vec<&[[f32; 3]]> = mips.iter().flat_map(|cube| cube.texels.chunks(cube.size * 4)).collect();
    let encode = |strip: &[[f32; 3]]| {
        let width = strip.len() / 4;
        let block_at = |left: usize| std::array::from_fn(|at| strip[at / 4 * width + left + at % 4]);
        (0..width).step_by(4).map(|left| bc6h_block(block_at(left), scale, quality)).collect::<Vec<_>>()
    };
    let blocks = strips.into_par_iter().map(encode).collect::<Vec<_>>().concat();
    BakedTexture { layout: layout(&mips[0], mips.len(), TextureFormat::Bc6h), bytes: blocks.into_flattened() }
}

fn bc6h_block(texels: [[f32; 3]; 16], scale: f32, quality: Quality) -> [u8; 16] {
    let brightness = texels.map(|[red, green, blue]| red + green + blue);
    let (least, most) =
        brightness.iter().fold((f32::MAX, 0.0_f32), |(least, most), &each| (least.min(each), most.max(each)));
    // Splitting a block in two takes several times as long, and pays only across an edge.
    let settings = match quality {
        Quality::Best => BC6HSettings::basic(),
        Quality::Normal if most > least * EDGE_CONTRAST => BC6HSettings::fast(),
        Quality::Normal | Quality::Draft => BC6HSettings::very_fast(),
    };
    let mut halves = [f16::ZERO; 64];
    halves.convert_from_f32_slice(
        texels.map(|[red, green, blue]| [red / scale, green / scale, blue / scale, 1.0]).as_flattened(),
    );
    let mut block = [0; 16];
    block_compression::encode::compress_rgba16(CompressionVariant::BC6H(settings), &halves, &mut block, 4, 4, 16);
    block
}

pub fn rgb9e5(mips: &[&Cube], scale: f32) -> BakedTexture {
    let mut words = Vec::with_capacity(mips.iter().map(|cube| cube.texels.len()).sum());
    for cube in mips {
        words.extend(
            cube.texels.iter().map(|texel| shared_exponent(texel.map(|value| value * scale.recip())).to_le_bytes()),
        );
    }
    BakedTexture { layout: layout(mips[0], mips.len(), TextureFormat::Rgb9e5), bytes: words.into_flattened() }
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
