//! The numbers of a material, as each kind of exporter means them.

use super::mtl;
use crate::texture::srgb;
use bloss_bundle::assets::Layers;
use ufbx::{MaterialMap, ShaderType, Texture};

fn bounded(number: f64, most: f32) -> f32 {
    if number.is_nan() { 0.0 } else { (number as f32).clamp(0.0, most) }
}

pub fn number(map: &MaterialMap, most: f32) -> Option<f32> {
    map.has_value.then(|| bounded(map.value_vec4.x, most))
}

pub fn color(map: &MaterialMap, most: f32) -> Option<[f32; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then(|| [x, y, z].map(|part| bounded(part, most)))
}

/// Some exporters write full transparency for a material that has none.
pub fn opacity(source: &ufbx::Material) -> f32 {
    let is_classic = matches!(source.shader_type, ShaderType::FbxLambert | ShaderType::FbxPhong);
    let classic = || {
        let tint = color(&source.fbx.transparency_color, 1.0)?.iter().sum::<f32>() / 3.0;
        Some(1.0 - tint * number(&source.fbx.transparency_factor, 1.0)?).filter(|&alpha| is_classic && alpha > 0.0)
    };
    let from_mtl = || {
        ufbx::find_prop(&source.element.props, "Tr")
            .map(|clear| 1.0 - bounded(clear.value_vec4.x, 1.0))
            .filter(|&alpha| alpha > 0.0)
    };
    number(&source.pbr.opacity, 1.0).or_else(classic).or_else(from_mtl).unwrap_or(1.0)
}

/// Some exporters write colours from 0 to 255.
pub fn base_color(source: &ufbx::Material) -> Option<[f32; 3]> {
    let color = color(&source.pbr.base_color, 255.0)?;
    let is_bytes = color.iter().all(|part| part.fract() == 0.0) && color.iter().any(|&part| part > 2.0);
    Some(color.map(|part| if is_bytes { srgb::to_linear(part as u8) } else { part.min(1.0) }))
}

pub fn bump_strength(texture: &Texture, source: &ufbx::Material, may_be_zero: bool) -> Option<f32> {
    let from_fbx = || number(&source.fbx.bump_factor, 1e3).filter(|&factor| factor > 0.0 || may_be_zero);
    mtl::bump_strength(texture).filter(|factor| factor.abs() <= 1e3).map(|factor| factor as f32).or_else(from_fbx)
}

fn stated(source: &ufbx::Material, name: &str) -> Option<f64> {
    let is_mtl = source.shader_type == ShaderType::WavefrontMtl;
    ufbx::find_prop(&source.element.props, name).filter(|_| is_mtl).map(|prop| prop.value_vec4.x)
}

pub fn roughness(source: &ufbx::Material, is_from_blender: bool) -> Option<f32> {
    match stated(source, "Ns").filter(|_| stated(source, "Pr").is_none()).map(|exponent| bounded(exponent, 1e6)) {
        Some(exponent) if is_from_blender => Some(1.0 - (exponent / 1000.0).min(1.0).sqrt()),
        // The lobe of the same width (Walter et al. 2007).
        Some(exponent) => Some((2.0 / (exponent + 2.0)).sqrt().sqrt()),
        None if source.shader_type == ShaderType::FbxLambert => Some(1.0),
        None => number(&source.pbr.roughness, 1.0),
    }
}

/// Blender writes it as the ambient colour, under the models of illumination that reflect.
pub fn metalness(source: &ufbx::Material, is_from_blender: bool) -> Option<f32> {
    let reflects = stated(source, "illum").is_some_and(|model| [3.0, 6.0].contains(&model));
    let as_ambient = || stated(source, "Ka").filter(|_| is_from_blender && reflects).map(|part| bounded(part, 1.0));
    number(&source.pbr.metalness, 1.0).or_else(as_ambient)
}

pub fn layers(source: &ufbx::Material, has_specular_map: bool, is_from_blender: bool) -> Layers {
    let plain = Layers::default();
    // The usual reflection is 0.5 in an MTL file, and 0.25 in Blender's FBX.
    let shine = match color(&source.pbr.specular_color, 0.5).filter(|_| stated(source, "Ks").is_some()) {
        Some([red, green, blue]) => Some(2.0 * red.max(green).max(blue)),
        None => number(&source.fbx.specular_factor, 0.25).filter(|_| is_from_blender).map(|factor| 4.0 * factor),
    };
    let clearcoat = number(&source.pbr.coat_factor, 1.0).filter(|&amount| amount > 0.0 && source.features.coat.enabled);
    Layers {
        specular: shine.filter(|_| !has_specular_map).unwrap_or(plain.specular),
        // In Blender's maps too, the usual is halfway to white.
        specular_color: [if has_specular_map && is_from_blender { 2.0 } else { 1.0 }; 3],
        clearcoat: clearcoat.unwrap_or(plain.clearcoat),
        clearcoat_roughness: clearcoat
            .and(number(&source.pbr.coat_roughness, 1.0))
            .unwrap_or(plain.clearcoat_roughness),
        ..plain
    }
}
