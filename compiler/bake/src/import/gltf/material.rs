//! The factors of materials, with the extensions that add to them or stand in for them.

use super::document::extension;
use super::{Importer, damaged, get};
use bloss_bundle::assets::{Layers, Material, Slot};
use bloss_bundle::components::AlphaMode;
use bloss_scene::Problem;
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{self, Index, Value};
use serde::Deserialize;

pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// The factors of every extension of a material. Each extension has only its own.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Factors {
    emissive_strength: Option<f32>,
    ior: Option<f32>,
    specular_factor: Option<f32>,
    specular_color_factor: Option<[f32; 3]>,
    clearcoat_factor: Option<f32>,
    clearcoat_roughness_factor: Option<f32>,
    clearcoat_normal_texture: Option<json::material::NormalTexture>,
    transmission_factor: Option<f32>,
    thickness_factor: Option<f32>,
    attenuation_color: Option<[f32; 3]>,
    attenuation_distance: Option<f32>,
    sheen_color_factor: Option<[f32; 3]>,
    sheen_roughness_factor: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    specular_factor: Option<[f32; 3]>,
    glossiness_factor: Option<f32>,
}

fn share(number: f32) -> f32 {
    number.clamp(0.0, 1.0)
}

fn factors(tree: &Value, name: &str) -> Result<Factors, Problem> {
    Ok(extension(tree, name)?.unwrap_or_default())
}

fn layers(tree: &Value) -> Result<Layers, Problem> {
    let (specular, coat) = (factors(tree, "KHR_materials_specular")?, factors(tree, "KHR_materials_clearcoat")?);
    let (volume, sheen) = (factors(tree, "KHR_materials_volume")?, factors(tree, "KHR_materials_sheen")?);
    let plain = Layers::default();
    // Without a distance, no light is lost.
    let attenuation = volume.attenuation_color.zip(volume.attenuation_distance);
    Ok(Layers {
        ior: factors(tree, "KHR_materials_ior")?
            .ior
            .map_or(plain.ior, |ior| if ior == 0.0 { 0.0 } else { ior.clamp(1.0, 1e6) }),
        specular: specular.specular_factor.map_or(plain.specular, share),
        specular_color: specular.specular_color_factor.unwrap_or(plain.specular_color).map(|part| part.clamp(0.0, 1e6)),
        clearcoat: coat.clearcoat_factor.map_or(plain.clearcoat, share),
        clearcoat_roughness: coat.clearcoat_roughness_factor.map_or(plain.clearcoat_roughness, share),
        clearcoat_normal_scale: coat.clearcoat_normal_texture.map_or(1.0, |map| map.scale.clamp(-1e3, 1e3)),
        transmission: factors(tree, "KHR_materials_transmission")?
            .transmission_factor
            .map_or(plain.transmission, share),
        thickness: volume.thickness_factor.map_or(plain.thickness, |thickness| thickness.clamp(0.0, 1e9)),
        attenuation_color: attenuation.map_or(plain.attenuation_color, |(color, _)| color.map(share)),
        attenuation_distance: attenuation.map_or(plain.attenuation_distance, |(_, distance)| distance.clamp(1e-6, 1e9)),
        sheen_color: sheen.sheen_color_factor.unwrap_or(plain.sheen_color).map(share),
        sheen_roughness: sheen.sheen_roughness_factor.map_or(plain.sheen_roughness, share),
    })
}

impl Importer<'_> {
    /// `None` is the specification's default material. Also returns the UV sets that it reads.
    pub(super) fn material(&mut self, index: Option<Index<json::Material>>) -> Result<(usize, [u32; 2]), Problem> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let default = json::Material::default();
        let source = index.map_or(Ok(&default), |index| get(&self.root.materials, index, "material"))?;
        let (pbr, tree) =
            (&source.pbr_metallic_roughness, key.map_or(&Value::Null, |key| &self.tree["materials"][key]));
        let strength = factors(tree, "KHR_materials_emissive_strength")?.emissive_strength.unwrap_or(1.0);
        let [red, green, blue, alpha] = pbr.base_color_factor.0.map(share);
        let name = source.name.clone().filter(|name| !name.is_empty());
        let mut material = Material {
            name: name.or(key.map(|key| format!("material{key}"))).unwrap_or_default(),
            color: [red, green, blue],
            alpha,
            metallic: share(pbr.metallic_factor.0),
            roughness: share(pbr.roughness_factor.0),
            emissive: source.emissive_factor.0.map(|part| part.clamp(0.0, 1e9) * strength.clamp(0.0, 1e9)),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-1e3, 1e3)),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| share(map.strength.0)),
            alpha_mode: match source.alpha_mode {
                Valid(json::material::AlphaMode::Mask) => AlphaMode::Mask,
                Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                Valid(json::material::AlphaMode::Opaque) => AlphaMode::Opaque,
                Invalid => return Err(damaged("a material has an unknown alphaMode")),
            },
            alpha_cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0.clamp(0.0, 2.0)),
            double_sided: source.double_sided,
            unlit: tree["extensions"].get("KHR_materials_unlit").is_some(),
            maps: Vec::new(),
            layers: layers(tree)?,
            paints: Vec::new(),
        };
        let uv_sets = self.add_maps(&mut material, tree)?;
        if let Some(older) = extension(tree, SPECULAR_GLOSSINESS)? {
            self.convert(&older, &mut material);
        }
        self.model.materials.push(material);
        Ok(*self.materials.entry(key).or_insert((self.model.materials.len() - 1, uv_sets)))
    }

    /// Loses nothing: `KHR_materials_ior` sets 0 aside for a non-metal whose specular colour is its reflectance.
    fn convert(&mut self, older: &SpecularGlossiness, material: &mut Material) {
        let [red, green, blue, alpha] = older.diffuse_factor.unwrap_or([1.0; 4]).map(share);
        let gloss = older.glossiness_factor.map_or(1.0, share);
        (material.color, material.alpha, material.metallic, material.roughness) =
            ([red, green, blue], alpha, 0.0, 1.0 - gloss);
        let specular_color = older.specular_factor.unwrap_or([1.0; 3]).map(share);
        material.layers = Layers { ior: 0.0, specular: 1.0, specular_color, ..material.layers };
        if let Some(&both) = material.map(Slot::SpecularColor) {
            material.maps.push(self.roughness_from_gloss(both, gloss));
            material.roughness = 1.0;
        }
    }
}
