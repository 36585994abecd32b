//! The maps of materials: their images, samplers and transforms.

use super::document::{extension, typed};
use super::material::SPECULAR_GLOSSINESS;
use super::{Importer, damaged, get};
use crate::files::Need;
use crate::import::image::{GreyMap, Pixels};
use crate::model::{Image, Origin};
use bloss_bundle::assets::{Map, Material, Sampler, Slot, Wrap};
use bloss_scene::{Code, Problem};
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value};
use serde::Deserialize;

/// Where a material keeps each of its maps.
const COMMON: [(Slot, &str); 10] = [
    (Slot::Normal, "/normalTexture"),
    (Slot::Occlusion, "/occlusionTexture"),
    (Slot::Emissive, "/emissiveTexture"),
    (Slot::Clearcoat, "/extensions/KHR_materials_clearcoat/clearcoatTexture"),
    (Slot::ClearcoatRoughness, "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture"),
    (Slot::ClearcoatNormal, "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"),
    (Slot::Transmission, "/extensions/KHR_materials_transmission/transmissionTexture"),
    (Slot::Thickness, "/extensions/KHR_materials_volume/thicknessTexture"),
    (Slot::SheenColor, "/extensions/KHR_materials_sheen/sheenColorTexture"),
    (Slot::SheenRoughness, "/extensions/KHR_materials_sheen/sheenRoughnessTexture"),
];
const METALLIC: [(Slot, &str); 4] = [
    (Slot::Color, "/pbrMetallicRoughness/baseColorTexture"),
    (Slot::RoughnessMetallic, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (Slot::Specular, "/extensions/KHR_materials_specular/specularTexture"),
    (Slot::SpecularColor, "/extensions/KHR_materials_specular/specularColorTexture"),
];
const GLOSSY: [(Slot, &str); 2] = [
    (Slot::Color, "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"),
    (Slot::SpecularColor, "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"),
];

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Deserialize)]
struct OtherSource {
    source: Option<Index<json::Image>>,
}

impl Importer<'_> {
    /// Returns the UV sets that become the first and the second.
    pub(super) fn add_maps(&mut self, material: &mut Material, tree: &Value) -> Result<[u32; 2], Problem> {
        let own = if tree["extensions"].get(SPECULAR_GLOSSINESS).is_some() { &GLOSSY[..] } else { &METALLIC };
        for &(slot, pointer) in own.iter().chain(&COMMON).filter(|(slot, _)| !material.unlit || *slot == Slot::Color) {
            if let Some(info) = tree.pointer(pointer) {
                material.maps.extend(self.map(slot, info)?);
            }
        }
        let mut used: Vec<u32> = Vec::new();
        material.maps.iter().for_each(|map| used.extend((!used.contains(&map.uv_set)).then_some(map.uv_set)));
        // Sets 0 and 1 keep their places, so that a scene's `uv_set` means the file's.
        let sets = match used[..] {
            [] | [0] => [0, 1],
            [only] => [0, only],
            [first, second, ..] if first == 1 || second == 0 => [second, first],
            [first, second, ..] => [first, second],
        };
        if used.len() > 2 {
            let message =
                format!("material `{}` uses more than two UV sets, so some of its maps are left out", material.name);
            self.warn(message, "export it with its maps on two UV sets");
        }
        material.maps.retain(|map| sets.contains(&map.uv_set));
        material.maps.iter_mut().for_each(|map| map.uv_set = u32::from(map.uv_set != sets[0]));
        Ok(sets)
    }

    fn map(&mut self, slot: Slot, tree: &Value) -> Result<Option<Map>, Problem> {
        let info: json::texture::Info = typed(tree, "a material's texture")?;
        let TextureTransform { offset, rotation, scale, tex_coord } =
            extension(tree, "KHR_texture_transform")?.unwrap_or_default();
        let uv_transform = Map::transform(scale.unwrap_or([1.0; 2]), rotation, offset);
        if !uv_transform.as_flattened().iter().all(|number| number.abs() <= 1e9) {
            return Err(damaged("a texture transform is beyond 1e9"));
        }
        let texture = get(&self.root.textures, info.index, "texture")?;
        let sampler = texture.sampler.map(|sampler| get(&self.root.samplers, sampler, "sampler")).transpose()?;
        let sampler = sampler.map_or_else(Sampler::default, |sampler| Sampler {
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            pixelated: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
            without_mips: matches!(sampler.min_filter, Some(Valid(MinFilter::Nearest | MinFilter::Linear))),
        });
        let Some(image) = self.image_of(info.index)? else {
            self.warn(
                format!("texture {} has no image that bloss reads, and is left out", info.index),
                "export it with PNG or JPEG images",
            );
            return Ok(None);
        };
        Ok(Some(Map {
            slot,
            texture: image as u32,
            uv_set: tex_coord.unwrap_or(info.tex_coord),
            uv_transform,
            sampler,
        }))
    }

    /// An extension's image goes before the plain one, unless its file is missing.
    fn image_of(&mut self, texture: Index<json::Texture>) -> Result<Option<usize>, Problem> {
        let tree = &self.tree["textures"][texture.value()];
        let plain = typed::<OtherSource>(tree, "a texture")?.source;
        for name in ["KHR_texture_basisu", "EXT_texture_webp"] {
            let Some(OtherSource { source: Some(source) }) = extension(tree, name)? else { continue };
            match self.image(source) {
                Err(problem) if problem.code == Code::MissingFile && plain.is_some() => {}
                found => return found.map(Some),
            }
        }
        plain.map(|source| self.image(source)).transpose()
    }

    fn image(&mut self, index: Index<json::Image>) -> Result<usize, Problem> {
        if let Some(&known) = self.images.get(&index.value()) {
            return Ok(known);
        }
        let image = get(&self.root.images, index, "image")?;
        let (path, bytes) = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => {
                let bytes = self.resources.view(view)?.0;
                self.resources.budget.spend(bytes.len(), 1)?;
                (None, bytes.to_vec().into())
            }
            (Some(uri), None) => self.resources.uri(uri, Need::Later)?,
            (None, None) => return Err(damaged(format!("image {index} has no data"))),
        };
        let own_name = image.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image{index}"));
        self.model.images.push(Image {
            origins: vec![Origin::Model(path.unwrap_or(format!("#{own_name}")))],
            pixels: Pixels::of(bytes),
        });
        Ok(*self.images.entry(index.value()).or_insert(self.model.images.len() - 1))
    }

    /// A roughness map from the alpha of a specular-glossiness one.
    pub(super) fn roughness_from_gloss(&mut self, both: Map, factor: f32) -> Map {
        let source = self.model.images[both.texture as usize].clone();
        let channels = source.pixels.base.into_iter().map(|file| (GreyMap::GlossInAlpha(factor), file)).collect();
        self.model.images.push(Image { pixels: Pixels { channels, ..Pixels::default() }, ..source });
        Map { slot: Slot::RoughnessMetallic, texture: self.model.images.len() as u32 - 1, ..both }
    }
}
