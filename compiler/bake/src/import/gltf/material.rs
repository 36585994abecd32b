//! Metallic-roughness materials and the images that they use.

use super::{Importer, damaged, get};
use crate::model::Image;
use bloss_bundle::assets::{Map, Material, Sampler, Slot, Wrap};
use bloss_bundle::components::AlphaMode;
use bloss_scene::Problem;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Index, Value};
use serde::Deserialize;

type Extensions = serde_json::Map<String, Value>;

/// `KHR_texture_transform`.
#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: [f32; 2],
    tex_coord: Option<u32>,
}

impl Default for TextureTransform {
    fn default() -> Self {
        Self { offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2], tex_coord: None }
    }
}

impl Importer<'_> {
    /// `None` is the specification's default material.
    pub(super) fn material(&mut self, index: Option<Index<json::Material>>) -> Result<usize, Problem> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let default = json::Material::default();
        let source = index.map_or(Ok(&default), |index| get(&self.root.materials, index, "material"))?;
        let pbr = &source.pbr_metallic_roughness;
        let extension = |name: &str| source.extensions.as_ref()?.others.get(name);
        let strength =
            extension("KHR_materials_emissive_strength").and_then(|found| found["emissiveStrength"].as_f64());
        let [red, green, blue, alpha] = pbr.base_color_factor.0.map(|part| part.clamp(0.0, 1.0));
        let material = Material {
            name: source.name.clone().unwrap_or_default(),
            color: [red, green, blue],
            alpha,
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            emissive: source
                .emissive_factor
                .0
                .map(|part| part.clamp(0.0, 1e9) * strength.unwrap_or(1.0).clamp(0.0, 1e9) as f32),
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-1e3, 1e3)),
            occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0.clamp(0.0, 1.0)),
            alpha_mode: match source.alpha_mode {
                Valid(json::material::AlphaMode::Mask) => AlphaMode::Mask,
                Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                Valid(json::material::AlphaMode::Opaque) => AlphaMode::Opaque,
                Checked::Invalid => return Err(damaged("a material has an unknown alphaMode")),
            },
            alpha_cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0.clamp(0.0, 2.0)),
            double_sided: source.double_sided,
            unlit: extension("KHR_materials_unlit").is_some(),
            maps: self.maps(source)?,
        };
        self.model.materials.push(material);
        self.materials.insert(key, self.model.materials.len() - 1);
        Ok(self.model.materials.len() - 1)
    }

    fn maps(&mut self, source: &json::Material) -> Result<Vec<Map>, Problem> {
        // Normal and occlusion maps have types of their own, with the same three fields.
        macro_rules! reference {
            ($info:expr) => {
                $info.as_ref().map(|info| (info.index, info.tex_coord, info.extensions.as_ref().map(|all| &all.others)))
            };
        }
        let references = [
            (Slot::Color, reference!(source.pbr_metallic_roughness.base_color_texture)),
            (Slot::RoughnessMetallic, reference!(source.pbr_metallic_roughness.metallic_roughness_texture)),
            (Slot::Normal, reference!(source.normal_texture)),
            (Slot::Occlusion, reference!(source.occlusion_texture)),
            (Slot::Emissive, reference!(source.emissive_texture)),
        ];
        let mut maps = Vec::new();
        for (slot, reference) in references {
            if let Some((texture, uv_set, extensions)) = reference {
                maps.extend(self.map(slot, texture, uv_set, extensions)?);
            }
        }
        Ok(maps)
    }

    fn map(
        &mut self,
        slot: Slot,
        index: Index<json::Texture>,
        uv_set: u32,
        extensions: Option<&Extensions>,
    ) -> Result<Option<Map>, Problem> {
        let texture = get(&self.root.textures, index, "texture")?;
        let transform =
            extensions.and_then(|all| all.get("KHR_texture_transform")).map(TextureTransform::deserialize).transpose();
        let TextureTransform { offset, rotation, scale, tex_coord } = transform
            .map_err(|error| damaged(format!("a texture transform is malformed ({error})")))?
            .unwrap_or_default();
        let (sin, cos) = libm::sincosf(rotation);
        let uv_transform = [[cos * scale[0], sin * scale[1], offset[0]], [-sin * scale[0], cos * scale[1], offset[1]]];
        if !uv_transform.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(damaged("a texture transform is infinite"));
        }
        let uv_set = tex_coord.unwrap_or(uv_set);
        if uv_set > 1 {
            self.warn("a map on a third UV set is left out", "export it on UV set 0 or 1");
            return Ok(None);
        }
        // This is how the gltf crate marks a texture without a source.
        if texture.source.value() == u32::MAX as usize {
            self.warn("a texture has no PNG or JPEG image, and is left out", "export it with PNG or JPEG images");
            return Ok(None);
        }
        let sampler = texture.sampler.map(|sampler| get(&self.root.samplers, sampler, "sampler")).transpose()?;
        let sampler = sampler.map_or_else(Sampler::default, |sampler| Sampler {
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            pixelated: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
        });
        Ok(Some(Map { slot, texture: self.image(texture.source)? as u32, uv_set, uv_transform, sampler }))
    }

    fn image(&mut self, index: Index<json::Image>) -> Result<usize, Problem> {
        if let Some(&known) = self.images.get(&index.value()) {
            return Ok(known);
        }
        let image = get(&self.root.images, index, "image")?;
        let (path, bytes) = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => (None, self.resources.view(view)?.0.to_vec()),
            (Some(uri), None) => self.resources.uri(uri)?,
            (None, None) => return Err(damaged(format!("image {index} has no data"))),
        };
        let name = match path {
            Some(path) if path.starts_with('/') => path.rsplit('/').next().unwrap_or_default().to_owned(),
            Some(path) => path,
            None => format!(
                "#{}",
                image.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image{index}"))
            ),
        };
        self.model.images.push(Image { name, pixels: bytes.into() });
        self.images.insert(index.value(), self.model.images.len() - 1);
        Ok(self.model.images.len() - 1)
    }
}
