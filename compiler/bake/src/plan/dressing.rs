//! Lays `material` components over a model's materials, with the images that they name.

use super::layers::Layer;
use crate::blob::Blob;
use crate::files::{Files, canonical};
use crate::import::choose;
use crate::import::image::{GreyMap, Pixels, Relief};
use crate::model::{Image, Model, Origin};
use bloss_bundle::assets::{self, Map, Material, Sampler, Slot};
use bloss_bundle::components::{self, AlphaMode};
use bloss_bundle::schema::Value;
use bloss_scene::{Diagnostic, Entity, Record};
use std::collections::HashMap;
use std::path::PathBuf;

/// The fields that name an image: each with its slot, and the channel that it gives if not all.
const MAP_FIELDS: [(&str, Slot, Option<GreyMap>); 18] = [
    ("color_map", Slot::Color, None),
    ("alpha_map", Slot::Color, Some(GreyMap::Opacity)),
    ("roughness_metallic_map", Slot::RoughnessMetallic, None),
    ("roughness_map", Slot::RoughnessMetallic, Some(GreyMap::Roughness)),
    ("metallic_map", Slot::RoughnessMetallic, Some(GreyMap::Metalness)),
    ("normal_map", Slot::Normal, None),
    ("height_map", Slot::Normal, None),
    ("occlusion_map", Slot::Occlusion, None),
    ("emissive_map", Slot::Emissive, None),
    ("specular_map", Slot::Specular, Some(GreyMap::Opacity)),
    ("specular_color_map", Slot::SpecularColor, None),
    ("clearcoat_map", Slot::Clearcoat, None),
    ("clearcoat_roughness_map", Slot::ClearcoatRoughness, None),
    ("clearcoat_normal_map", Slot::ClearcoatNormal, None),
    ("transmission_map", Slot::Transmission, None),
    ("thickness_map", Slot::Thickness, None),
    ("sheen_color_map", Slot::SheenColor, None),
    ("sheen_roughness_map", Slot::SheenRoughness, Some(GreyMap::Opacity)),
];

pub struct Dresser<'a> {
    files: &'a Files,
    /// By canonical path. `None` after an error.
    images: HashMap<PathBuf, Option<Blob>>,
    /// Whether an alpha map blends, by the identity of its pixels.
    blends: HashMap<String, bool>,
}

impl<'a> Dresser<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, images: HashMap::new(), blends: HashMap::new() }
    }

    pub fn dress(&mut self, mut model: Model, layers: &[Layer], diagnostics: &mut Vec<Diagnostic>) -> Model {
        for material in &mut model.materials {
            let (name, own_maps) = (material.name.clone(), material.maps.clone());
            let own = || components::Material::layers(layers, &name);
            for layer in own() {
                self.set_maps(layer, material, &own_maps, &mut model.images, diagnostics);
                layer.set_factors(material);
            }
            own().for_each(|layer| layer.place_maps(material));
        }
        diagnostics.extend(layers.iter().flat_map(|layer| layer.idle_fields(&model.materials)));
        model
    }

    /// `own_maps` are the model's, whose placement new maps take: a packer may have scaled the UVs to suit it.
    fn set_maps(
        &mut self,
        layer: &Layer,
        material: &mut Material,
        own_maps: &[Map],
        images: &mut Vec<Image>,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for (field, slot, channel) in MAP_FIELDS {
            let Some((origin, bytes)) = self.read(layer.record, field, diagnostics) else { continue };
            let earlier = material.map(slot).map(|map| images[map.texture as usize].clone());
            let mut image = earlier.unwrap_or(Image { origins: Vec::new(), pixels: Pixels::default() });
            match channel {
                Some(channel) => {
                    image.pixels.replace_channel(channel, bytes);
                    image.origins.push(origin);
                }
                // An opacity map of the model's own stays.
                None if slot == Slot::Color => {
                    image.origins.splice(..usize::from(image.pixels.base.is_some()), [origin]);
                    image.pixels.base = Some(bytes);
                }
                None => {
                    let relief = if field == "height_map" { Relief::Heights } else { Relief::Normals };
                    image = Image { origins: vec![origin], pixels: Pixels { relief, ..Pixels::of(bytes) } };
                }
            }
            if field == "alpha_map" && layer.given.alpha_mode.is_none() {
                // An image that does not decode is reported when it is baked.
                let blends = self
                    .blends
                    .entry(image.pixels.identity())
                    .or_insert_with(|| image.pixels.is_cut_out() == Ok(false));
                material.alpha_mode = if *blends { AlphaMode::Blend } else { AlphaMode::Mask };
            }
            images.push(image);
            let plain = Map {
                slot,
                texture: 0,
                uv_set: layer.given.uv_set.unwrap_or(0),
                uv_transform: Map::UNTRANSFORMED,
                sampler: Sampler::default(),
            };
            let on_same_uvs = || own_maps.iter().filter(|map| layer.given.uv_set.is_none_or(|set| set == map.uv_set));
            let like = on_same_uvs().find(|map| map.slot == slot).or(on_same_uvs().next()).unwrap_or(&plain);
            material.maps.retain(|map| map.slot != slot);
            material.maps.push(Map { slot, texture: images.len() as u32 - 1, ..*like });
        }
    }

    /// The image that a field names, if it is given and can be read.
    fn read(&mut self, record: &Record, field: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<(Origin, Blob)> {
        let (file, span) = (record.file(field)?, record.span_of(field));
        let Value::Text(name) = &record.values[record.declaration.field_index(field)?] else { return None };
        let bytes = self
            .images
            .entry(canonical(file))
            .or_insert_with(|| self.files.blob(file).map_err(|problem| diagnostics.push(problem.at(span))).ok());
        Some((Origin::Scene { name: name.clone(), file: file.to_owned(), span }, bytes.clone()?))
    }
}

/// An error for each `material` of the entity that names one that its model lacks.
pub fn unknown_names<'a>(entity: &'a Entity, model: &'a assets::Model) -> impl Iterator<Item = Diagnostic> + 'a {
    entity.all::<components::Material>().filter_map(|(record, given)| {
        let (wanted, names) = (given.name?, model.materials.iter().map(|material| material.name.clone()));
        Some(
            choose("material", &wanted, &names.collect::<Vec<_>>())
                .err()?
                .within(&model.source)
                .at(record.span_of("name")),
        )
    })
}
