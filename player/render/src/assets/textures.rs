//! Uploads textures, expanding their blocks first where the device needs that.

use crate::Gpu;
use bloss_bundle::texture::{Level, TextureFormat, TextureLayout};
use rayon::prelude::*;
use wgpu::TextureFormat as Wgpu;
use wgpu::util::{DeviceExt, TextureDataOrder};

/// Expands one block into rows of four texels.
type Decoder = fn(&[u8], &mut [u8; 128]);

fn stored_format(format: TextureFormat) -> Wgpu {
    match format {
        TextureFormat::Bc1Srgb => Wgpu::Bc1RgbaUnormSrgb,
        TextureFormat::Bc4 => Wgpu::Bc4RUnorm,
        TextureFormat::Bc5 => Wgpu::Bc5RgUnorm,
        TextureFormat::Bc6h => Wgpu::Bc6hRgbUfloat,
        TextureFormat::Bc7Srgb => Wgpu::Bc7RgbaUnormSrgb,
        TextureFormat::R8 => Wgpu::R8Unorm,
        TextureFormat::Rg8 => Wgpu::Rg8Unorm,
        TextureFormat::Rgba8Srgb => Wgpu::Rgba8UnormSrgb,
        TextureFormat::Rg16Float => Wgpu::Rg16Float,
        TextureFormat::Rgb9e5 => Wgpu::Rgb9e5Ufloat,
    }
}

/// The plain format that a compressed one expands to, its bytes per texel, and the decoder.
fn expansion(format: TextureFormat) -> Option<(Wgpu, usize, Decoder)> {
    match format {
        TextureFormat::Bc4 => Some((Wgpu::R8Unorm, 1, |block, texels| bcdec_rs::bc4(block, texels, 4, false))),
        TextureFormat::Bc5 => Some((Wgpu::Rg8Unorm, 2, |block, texels| bcdec_rs::bc5(block, texels, 8, false))),
        TextureFormat::Bc1Srgb => Some((Wgpu::Rgba8UnormSrgb, 4, |block, texels| bcdec_rs::bc1(block, texels, 16))),
        TextureFormat::Bc7Srgb => Some((Wgpu::Rgba8UnormSrgb, 4, |block, texels| bcdec_rs::bc7(block, texels, 16))),
        TextureFormat::Bc6h => Some((Wgpu::Rgba16Float, 8, |block, texels| {
            let mut halves = [[0_u16; 3]; 16];
            bcdec_rs::bc6h_half(block, halves.as_flattened_mut(), 12, false);
            *texels = bytemuck::cast(halves.map(|[red, green, blue]| [red, green, blue, 0]));
        })),
        _ => None,
    }
}

fn expand(level: &Level, layout: TextureLayout, bytes: &[u8], texel_bytes: usize, decode: Decoder) -> Vec<u8> {
    let (line_bytes, block_bytes) = (level.width as usize * texel_bytes, layout.format.block().1);
    let blocks = &bytes[level.bytes.clone()];
    let mut expanded = vec![0; line_bytes * (level.height * layout.faces) as usize];
    for (face, blocks) in
        expanded.chunks_mut(line_bytes * level.height as usize).zip(blocks.chunks(blocks.len() / layout.faces as usize))
    {
        let strips =
            face.par_chunks_mut(line_bytes * 4).zip(blocks.par_chunks(level.width.div_ceil(4) as usize * block_bytes));
        strips.for_each(|(strip, blocks)| {
            let mut texels = [0; 128];
            for (block, left) in blocks.chunks(block_bytes).zip((0..).step_by(4 * texel_bytes)) {
                decode(block, &mut texels);
                let shown = (line_bytes - left).min(4 * texel_bytes);
                for (line, row) in strip.chunks_mut(line_bytes).zip(texels.chunks(4 * texel_bytes)) {
                    line[left..left + shown].copy_from_slice(&row[..shown]);
                }
            }
        });
    }
    expanded
}

/// The texels of one mip, with any blocks expanded: BC4 to R8, BC5 to RG8, BC1 and BC7 to RGBA8, and
/// BC6H to four half floats.
pub fn plain_level(layout: TextureLayout, level: &Level, bytes: &[u8]) -> Vec<u8> {
    match expansion(layout.format) {
        Some((_, texel_bytes, decode)) => expand(level, layout, bytes, texel_bytes, decode),
        None => bytes[level.bytes.clone()].to_vec(),
    }
}

pub fn upload(gpu: &Gpu, layout: TextureLayout, bytes: &[u8]) -> wgpu::TextureView {
    let expanded = expansion(layout.format).filter(|_| gpu.expands_blocks).map(|(format, ..)| {
        (format, layout.levels().map(|level| plain_level(layout, &level, bytes)).collect::<Vec<_>>().concat())
    });
    let (format, bytes) =
        expanded.as_ref().map_or((stored_format(layout.format), bytes), |(format, bytes)| (*format, bytes));
    let descriptor = wgpu::TextureDescriptor {
        label: Some("baked texture"),
        size: wgpu::Extent3d { width: layout.width, height: layout.height, depth_or_array_layers: layout.faces },
        mip_level_count: layout.mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let dimension = if layout.faces == 6 { wgpu::TextureViewDimension::Cube } else { wgpu::TextureViewDimension::D2 };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, bytes);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}

pub fn white(gpu: &Gpu, faces: u32) -> wgpu::TextureView {
    let layout = TextureLayout { format: TextureFormat::Rgba8Srgb, width: 1, height: 1, faces, mips: 1 };
    upload(gpu, layout, &vec![255; layout.byte_length()])
}
