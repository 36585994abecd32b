//! Block compression. The encoders are scalar, so every CPU gives the same bytes.

use crate::Quality;
use bloss_bundle::texture::TextureFormat;
use ctt_bc7f::bindings as bc7f;
use image::RgbaImage;
use rayon::prelude::*;
use texpresso::{Algorithm, Params};

pub fn level(image: &RgbaImage, format: TextureFormat, quality: Quality) -> Vec<u8> {
    let (side, block_bytes) = format.block();
    if side == 1 {
        return image.pixels().flat_map(|texel| &texel.0[..block_bytes]).copied().collect();
    }
    let (columns, rows) = (image.width().div_ceil(4), image.height().div_ceil(4));
    let mut bytes = vec![0; columns as usize * rows as usize * block_bytes];
    bytes.par_chunks_mut(columns as usize * block_bytes).zip(0..rows).for_each(|(line, row)| {
        for (output, column) in line.chunks_mut(block_bytes).zip(0..) {
            encode_block(block_at(image, column, row), format, quality, output);
        }
    });
    bytes
}

/// A block that overhangs a small mip repeats its last texels.
fn block_at(image: &RgbaImage, column: u32, row: u32) -> [[u8; 4]; 16] {
    std::array::from_fn(|at| {
        let (x, y) = (column * 4 + at as u32 % 4, row * 4 + at as u32 / 4);
        image.get_pixel(x.min(image.width() - 1), y.min(image.height() - 1)).0
    })
}

fn encode_block(texels: [[u8; 4]; 16], format: TextureFormat, quality: Quality, output: &mut [u8]) {
    let channels = match format {
        TextureFormat::Bc1Srgb => {
            let algorithm = if quality == Quality::Best { Algorithm::ClusterFit } else { Algorithm::RangeFit };
            let opaque = texels.map(|[red, green, blue, _]| [red, green, blue, 255]);
            return texpresso::Format::Bc1.compress_block_masked(
                opaque,
                0xFFFF,
                Params { algorithm, ..Params::default() },
                output,
            );
        }
        TextureFormat::Bc4 => texpresso::Format::Bc4,
        TextureFormat::Bc5 => texpresso::Format::Bc5,
        _ => {
            let flags = match quality {
                Quality::Draft => bc7f::cPackBC7FlagDefaultFastest,
                Quality::Normal => bc7f::cPackBC7FlagDefault,
                Quality::Best => bc7f::cPackBC7FlagDefaultNonAnalytical,
            };
            return ctt_bc7f::compress_blocks_into(texels.as_flattened(), output, flags as _);
        }
    };
    channels.compress_block_masked(texels, 0xFFFF, Params::default(), output);
}
