//! Stores mip chains of cubes in HDR texture formats, divided by the environment's scale.

use super::cube::Cube;
use super::one_line;
use crate::Quality;
use crate::line_fit::LANES;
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
    let blocks = strips.into_par_iter().map(|strip| bc6h_strip(strip, scale, quality)).collect::<Vec<_>>().concat();
    BakedTexture { layout: layout(&mips[0], mips.len(), TextureFormat::Bc6h), bytes: blocks.into_flattened() }
}

fn has_edge(block: &[[f32; 4]; 16]) -> bool {
    let brightness = block.iter().map(|[red, green, blue, _]| red + green + blue);
    let (least, most) = brightness.fold((f32::MAX, 0.0_f32), |(least, most), each| (least.min(each), most.max(each)));
    most > least * EDGE_CONTRAST
}

/// `strip` is four rows of texels.
fn bc6h_strip(strip: &[[f32; 3]], scale: f32, quality: Quality) -> Vec<[u8; 16]> {
    let (width, shrink) = (strip.len() / 4, scale.recip());
    let (mut packed, mut smooth) = (vec![[0; 16]; width / 4], Vec::with_capacity(width / 4));
    for (index, packed) in packed.iter_mut().enumerate() {
        let block = std::array::from_fn(|at| strip[at / 4 * width + 4 * index + at % 4]);
        let block = block.map(|[red, green, blue]| [red * shrink, green * shrink, blue * shrink, 1.0]);
        let mut halves = [[f16::ZERO; 4]; 16];
        halves.as_flattened_mut().convert_from_f32_slice(block.as_flattened());
        // Splitting a block in two takes many times as long, and pays only across an edge.
        let settings = match quality {
            Quality::Best => BC6HSettings::basic(),
            Quality::Normal if has_edge(&block) => BC6HSettings::fast(),
            Quality::Normal | Quality::Draft => {
                smooth.push((index, halves));
                continue;
            }
        };
        block_compression::encode::compress_rgba16(
            CompressionVariant::BC6H(settings),
            halves.as_flattened(),
            packed,
            4,
            4,
            16,
        );
    }
    for group in smooth.chunks(LANES) {
        let blocks = one_line::encode(std::array::from_fn(|lane| &group[lane.min(group.len() - 1)].1));
        group.iter().zip(blocks).for_each(|(&(index, _), block)| packed[index] = block);
    }
    packed
}

pub fn rgb9e5(mips: &[&Cube], scale: f32) -> BakedTexture {
    let mut words = Vec::with_capacity(mips.iter().map(|cube| cube.texels.len()).sum());
    for cube in mips {
        words.extend(
            cube.texels.iter().map(|texel| shared_exponent(texel.map(|value| value * scale.recip()), 9).to_le_bytes()),
        );
    }
    BakedTexture { layout: layout(mips[0], mips.len(), TextureFormat::Rgb9e5), bytes: words.into_flattened() }
}

/// Three mantissas of so many bits, and one 5-bit exponent `e` that scales them by 2^(e − 15 − `bits`).
pub fn shared_exponent(color: [f32; 3], bits: u32) -> u32 {
    // The margin picks the next exponent for a mantissa that would round up past its bits.
    let largest = color[0].max(color[1]).max(color[2]) * (1.0 + (512 >> bits) as f32 / 1000.0);
    let exponent = (largest.to_bits() >> 23).saturating_sub(127 - 16).min(31);
    let inverse_step = f32::from_bits((127 + 15 + bits - exponent) << 23);
    let [red, green, blue] = color.map(|value| ((value * inverse_step + 0.5) as u32).min((1 << bits) - 1));
    red | green << bits | blue << (2 * bits) | exponent << (3 * bits)
}
