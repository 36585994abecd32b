//! Bevy lights a scene from a cube, so a panorama is turned into one at load.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};
use std::f32::consts::{PI, TAU};

const SIDE: u32 = 256;

pub fn cube(path: &str) -> image::ImageResult<Image> {
    let panorama = image::open(path)?.into_rgb32f();
    let texel = |at: u32| {
        let [s, t] = [at % SIDE, at / SIDE % SIDE].map(|cell| (2 * cell + 1) as f32 / SIDE as f32 - 1.0);
        let faces = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
        // Bevy's cubes have Z the other way round.
        let way = (Vec3::from(faces[(at / SIDE / SIDE) as usize]) * Vec3::new(1.0, 1.0, -1.0)).normalize();
        let found = image::imageops::sample_nearest(&panorama, way.z.atan2(way.x) / TAU + 0.5, way.y.acos() / PI);
        let [red, green, blue] = found.map_or([0.0; 3], |found| found.0);
        [red, green, blue, 1.0].map(|part| half::f16::from_f32(part.min(60000.0)).to_le_bytes())
    };
    let mut cube = Image::new(
        Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 6 },
        TextureDimension::D2,
        (0..6 * SIDE * SIDE).flat_map(texel).flatten().collect(),
        TextureFormat::Rgba16Float,
        RenderAssetUsages::default(),
    );
    cube.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    Ok(cube)
}
