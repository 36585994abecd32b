//! Block compression. No encoder picks its instructions at run time, so every CPU gives the same bytes.

use super::bc7::{self, Block};
use crate::Quality;
use bloss_bundle::texture::TextureFormat;
use image::RgbaImage;
use rayon::prelude::*;
use texpresso::{Algorithm, Params};

pub fn level(image: &RgbaImage, format: TextureFormat, quality: Quality, keeps_alpha: bool) -> Vec<u8> {
    let (side, block_bytes) = format.block();
    if side == 1 {
        return image.pixels().flat_map(|texel| &texel.0[..block_bytes]).copied().collect();
    }
    let (columns, rows) = (image.width().div_ceil(4), image.height().div_ceil(4));
    let mut bytes = vec![0; columns as usize * rows as usize * block_bytes];
    bytes.par_chunks_mut(columns as usize * block_bytes).zip(0..rows).for_each(|(line, row)| {
        let blocks = (0..columns).map(|column| block_at(image, column, row));
        if format == TextureFormat::Bc7Srgb {
            bc7::encode(&blocks.collect::<Vec<_>>(), line.as_chunks_mut().0, quality, keeps_alpha);
        } else {
            blocks
                .zip(line.chunks_mut(block_bytes))
                .for_each(|(block, output)| by_texpresso(block, format, quality, output));
        }
    });
    bytes
}

/// A block that overhangs a small mip repeats its last texels.
fn block_at(image: &RgbaImage, column: u32, row: u32) -> Block {
    std::array::from_fn(|at| {
        let (x, y) = (column * 4 + at as u32 % 4, row * 4 + at as u32 / 4);
        image.get_pixel(x.min(image.width() - 1), y.min(image.height() - 1)).0
    })
}

fn by_texpresso(texels: Block, format: TextureFormat, quality: Quality, output: &mut [u8]) {
    let algorithm = if quality == Quality::Best { Algorithm::ClusterFit } else { Algorithm::RangeFit };
    let (format, texels) = match format {
        TextureFormat::Bc4 => (texpresso::Format::Bc4, texels),
        TextureFormat::Bc5 => (texpresso::Format::Bc5, texels),
        _ => (texpresso::Format::Bc1, texels.map(|[red, green, blue, _]| [red, green, blue, 255])),
    };
    format.compress_block_masked(texels, 0xFFFF, Params { algorithm, ..Params::default() }, output);
}
