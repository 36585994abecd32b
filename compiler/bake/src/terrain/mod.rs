//! Turns a `terrain` into a model: square chunks that each get their own LODs, and one painted material.
//!
//! Simplifying never moves a chunk's border, so chunks at different LODs leave no cracks.

mod heights;

pub use heights::Heights;

use crate::blob::Digest;
use crate::cache::Key;
use crate::model::{Geometry, Image, Mesh, Model, Node, Primitive};
use crate::texture::{BakedTexture, mips};
use bloss_bundle::assets::{Map, Material, Sampler, Slot};
use bloss_bundle::components::{TerrainLayer, Wrap};
use bloss_bundle::material::MOST_MAPS;
use bloss_bundle::terrain::{Grid, Paint};
use bloss_bundle::texture::{TextureFormat, TextureLayout};
use bloss_scene::{Code, Problem};
use half::f16;
use rayon::prelude::*;
use std::sync::Arc;
use wide::f32x4;

const CHUNK_CELLS: u32 = 64;
/// Keeps a slope within a half float.
const STEEPEST: f32 = 1e4;

/// A layer, with its colour map and its normal map as indices into the images.
pub type Layer = (TerrainLayer, [Option<u32>; 2]);

pub fn model(heights: Heights, layers: &[Layer], images: Vec<Image>) -> Result<Model, Problem> {
    let [across, down] = heights.grid.cells.map(|cells| (0..cells).step_by(CHUNK_CELLS as usize));
    let corners: Vec<[u32; 2]> = down.flat_map(|row| across.clone().map(move |column| [column, row])).collect();
    let primitives =
        corners.into_par_iter().map(|corner| Primitive { geometry: Arc::new(chunk(&heights, corner)), material: 0 });
    Ok(Model {
        nodes: vec![Node { mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { primitives: primitives.collect(), ..Mesh::default() }],
        materials: vec![material(heights.grid, layers)?],
        images,
        terrain: Some(Arc::new(heights)),
        ..Model::default()
    })
}

/// Its normals all point up, so that only heights decide its LODs. The true ones are in a map.
fn chunk(Heights { grid, values }: &Heights, corner: [u32; 2]) -> Geometry {
    let cells = [0, 1].map(|axis| CHUNK_CELLS.min(grid.cells[axis] - corner[axis]));
    let [columns, rows] = [0, 1].map(|axis| corner[axis] as usize..=(corner[axis] + cells[axis]) as usize);
    let positions: Vec<_> =
        rows.flat_map(|row| columns.clone().map(move |column| grid.point(values, column, row))).collect();
    Geometry {
        indices: Grid::triangles(cells).flatten().collect(),
        normals: vec![[0.0, 1.0, 0.0]; positions.len()],
        positions,
        ..Geometry::default()
    }
}

fn material(grid: Grid, layers: &[Layer]) -> Result<Material, Problem> {
    // Each point of the grid is the middle of a texel.
    let [x, z] =
        [0, 1].map(|axis| grid.cells[axis] as f32 / (grid.cells[axis] + 1) as f32 / (2.0 * grid.half_size[axis]));
    let plain =
        Map { slot: Slot::Color, texture: 0, uv_set: 0, uv_transform: Map::UNTRANSFORMED, sampler: Sampler::default() };
    let clamped = Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::default() };
    let mut maps =
        vec![Map { slot: Slot::Slopes, uv_transform: [[x, 0.0, 0.5], [0.0, z, 0.5]], sampler: clamped, ..plain }];
    let mut map = |slot: Slot, texture: Option<u32>| {
        let texture = texture?;
        let known = maps.iter().position(|map| (map.slot, map.texture) == (slot, texture));
        Some(known.unwrap_or_else(|| {
            maps.push(Map { slot, texture, ..plain });
            maps.len() - 1
        }) as u32)
    };
    let bare = [(TerrainLayer::default(), [None; 2])];
    let paints =
        if layers.is_empty() { &bare[..] } else { layers }.iter().map(|(layer, [color_map, normal_map])| Paint {
            color: layer.color.unwrap_or(if color_map.is_some() { [1.0; 3] } else { Material::default().color }),
            roughness: layer.roughness,
            color_map: map(Slot::Color, *color_map),
            normal_map: map(Slot::Normal, *normal_map),
            tile: layer.tile,
            heights: [layer.above, layer.below],
            slopes: [layer.steeper, layer.flatter],
            height_blend: layer.height_blend,
            slope_blend: layer.slope_blend,
        });
    let paints = paints.collect();
    if maps.len() > MOST_MAPS {
        let message = format!("its layers have {} different maps, and {} is the most", maps.len() - 1, MOST_MAPS - 1);
        return Err(Problem::new(Code::OutOfRange, message, "let layers share a map, and tell them apart by `color`"));
    }
    Ok(Material { name: "terrain".to_owned(), maps, paints, ..Material::default() })
}

impl Heights {
    pub fn key(&self, step: &str) -> Key {
        Key::new(step, &self.grid, [Digest::of(bytemuck::cast_slice(&self.values))])
    }

    pub fn slope_texture(&self) -> BakedTexture {
        let mut size = (self.grid.columns(), self.grid.rows());
        let (width, height) = (size.0 as u32, size.1 as u32);
        let layout = TextureLayout {
            format: TextureFormat::Rg16Float,
            width,
            height,
            faces: 1,
            mips: TextureLayout::full_mip_count(width, height),
        };
        let mut level: Vec<f32x4> =
            self.slopes().into_iter().map(|[x, z]| f32x4::from_array([x, z, 0.0, 0.0])).collect();
        let mut bytes = Vec::with_capacity(layout.byte_length());
        for next in layout.levels().map(|level| (level.width as usize, level.height as usize)) {
            if next != size {
                (level, size) = (mips::resample(size, next, |at| level[at]), next);
            }
            let halves = level
                .iter()
                .flat_map(|texel| [0, 1].map(|part| f16::from_f32(texel.to_array()[part].clamp(-STEEPEST, STEEPEST))));
            bytes.extend(halves.flat_map(f16::to_le_bytes));
        }
        BakedTexture { layout, bytes }
    }
}
