//! Textures as PNG files, and environments as Radiance files.

use super::{Output, short_name};
use crate::facts::assets::card_textures;
use crate::file_name::Unique;
use crate::{Failure, texels};
use bloss_bundle::Bundle;
use bloss_bundle::assets::Slot;
use glam::Vec3;
use image::{DynamicImage, ImageFormat, Rgb32FImage, imageops};
use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

/// The file of the largest mip of each texture, in each slot that it fills.
pub type MapFiles = HashMap<(u32, Slot), String>;

pub fn write_maps(bundle: &Bundle, output: &mut Output) -> Result<MapFiles, Failure> {
    let manifest = bundle.manifest();
    let (mut files, mut names) = (MapFiles::new(), Unique::default());
    let maps = manifest.models.iter().flat_map(|model| &model.materials).flat_map(|material| &material.maps);
    let cards = card_textures(bundle).map(|texture| (texture, Slot::Color));
    for (index, slot) in maps.map(|map| (map.texture, map.slot)).chain(cards) {
        if files.contains_key(&(index, slot)) {
            continue;
        }
        let texture = &manifest.textures[index as usize];
        let name = names.name(&short_name(&texture.source));
        for (mip, level) in texture.layout.levels().enumerate() {
            let image = as_gltf_expects(texels::decode(bundle, texture, &level), slot);
            output.write(format!("textures/{name}/mip{mip}.png"), &texels::encode(&image, ImageFormat::Png))?;
        }
        files.insert((index, slot), format!("textures/{name}/mip0.png"));
    }
    Ok(files)
}

pub fn write_atlases(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let mut names = Unique::default();
    for font in &bundle.manifest().fonts {
        let (texture, name) =
            (&bundle.manifest().textures[font.texture as usize], names.name(&short_name(&font.source)));
        for level in texture.layout.levels().take(1) {
            let image = texels::decode(bundle, texture, &level);
            output.write(format!("fonts/{name}.png"), &texels::encode(&image, ImageFormat::Png))?;
        }
    }
    Ok(())
}

/// Some slots are baked in fewer channels, or in others. A terrain's slopes become a normal map.
fn as_gltf_expects(image: DynamicImage, slot: Slot) -> DynamicImage {
    let spread: fn([u8; 3]) -> [u8; 3] = match slot {
        Slot::RoughnessMetallic => |[roughness, metallic, _]| [255, roughness, metallic],
        Slot::Normal | Slot::ClearcoatNormal => |[red, green, _]| {
            let [x, y] = [red, green].map(|part| f32::from(part) / 127.5 - 1.0);
            [red, green, (((1.0 - x * x - y * y).max(0.0).sqrt() + 1.0) * 127.5).round() as u8]
        },
        Slot::Slopes => {
            let mut slopes = image.into_rgb32f();
            slopes
                .pixels_mut()
                .for_each(|texel| texel.0 = (Vec3::new(-texel[0], texel[1], 1.0).normalize() * 0.5 + 0.5).into());
            return DynamicImage::from(slopes).into_rgb8().into();
        }
        Slot::Specular | Slot::SheenRoughness => {
            let mut image = image.into_luma_alpha8();
            image.pixels_mut().for_each(|texel| texel[1] = texel[0]);
            return image.into();
        }
        _ => return image,
    };
    let mut image = image.into_rgb8();
    image.pixels_mut().for_each(|texel| texel.0 = spread(texel.0));
    image.into()
}

pub fn write_lighting(bundle: &Bundle, output: &mut Output) -> Result<(), Failure> {
    let manifest = bundle.manifest();
    let mut names = Unique::default();
    for environment in &manifest.environments {
        let name = names.name(&short_name(&manifest.textures[environment.sky as usize].source));
        let cubes =
            [("sky", environment.sky), ("specular", environment.specular), ("irradiance", environment.irradiance)];
        for (kind, cube) in cubes {
            let texture = &manifest.textures[cube as usize];
            for (mip, level) in texture.layout.levels().enumerate() {
                let mut faces = texels::decode(bundle, texture, &level).into_rgb32f();
                faces.iter_mut().for_each(|part| *part *= environment.scale);
                for (form, image) in [("", panorama(&faces)), ("-faces", faces)] {
                    let bytes = texels::encode(&image.into(), ImageFormat::Hdr);
                    output.write(format!("environments/{name}/{kind}-mip{mip}{form}.hdr"), &bytes)?;
                }
            }
        }
    }
    let table = &manifest.textures[manifest.brdf_table as usize];
    table.layout.levels().take(1).try_for_each(|level| {
        let image = texels::decode(bundle, table, &level).into_rgb16().into();
        output.write("environments/brdf-table.png".to_owned(), &texels::encode(&image, ImageFormat::Png))
    })
}

/// A cube whose faces are stacked from top to bottom, as the panorama that `map:` takes.
fn panorama(faces: &Rgb32FImage) -> Rgb32FImage {
    let size = faces.width();
    let side = size as f32;
    Rgb32FImage::from_fn(size * 4, size * 2, |column, row| {
        let azimuth = ((column as f32 + 0.5) / (side * 4.0) - 0.5) * TAU;
        let polar = (row as f32 + 0.5) / (side * 2.0) * PI;
        let way = Vec3::new(azimuth.cos() * polar.sin(), polar.cos(), azimuth.sin() * polar.sin());
        let axis = way.abs().max_position();
        let Vec3 { x, y, z } = way / way[axis].abs();
        let face = axis * 2 + usize::from(way[axis] < 0.0);
        let (s, t) = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face];
        let texel = |along: f32| ((along + 1.0) / 2.0 * side - 0.5).clamp(0.0, side - 1.0);
        imageops::interpolate_bilinear(faces, texel(s), texel(t) + face as f32 * side).unwrap_or([0.0; 3].into())
    })
}
