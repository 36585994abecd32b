//! Bakes into a model what its entity's `material` components cannot apply as it plays: maps, and
//! the factors that go with them. Entities that agree on these share the model.

use crate::files::{Files, canonical};
use crate::import::choose;
use crate::import::image::{GreyMap, Pixels, Relief};
use crate::model::{Image, Model};
use bloss_bundle::assets::{self, Map, Material, Sampler, Slot};
use bloss_bundle::components::{self, AlphaMode};
use bloss_bundle::schema::Value;
use bloss_scene::{Code, Diagnostic, Entity, Record};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// The fields that name an image: each with its slot, and the channel that it gives if not all.
const MAP_FIELDS: [(&str, Slot, Option<GreyMap>); 14] = [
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
];

/// The baked part of one `material` component.
pub struct Layer<'a> {
    record: &'a Record,
    given: components::Material,
}

impl AsRef<components::Material> for Layer<'_> {
    fn as_ref(&self) -> &components::Material {
        &self.given
    }
}

impl<'a> Layer<'a> {
    pub fn all_of(entity: &'a Entity) -> Vec<Self> {
        let all = || entity.all::<components::Material>();
        // The mode decides how such a map is filtered.
        let keeps_mode = all().any(|(_, given)| given.color_map.is_some() || given.alpha_map.is_some());
        let layers = all().map(|(record, given)| {
            let (alpha_mode, alpha_cutoff) =
                if keeps_mode { (given.chosen_alpha_mode(), given.alpha_cutoff) } else { (None, None) };
            let (color, metallic, roughness, emissive, alpha, double_sided) = Default::default();
            let given = components::Material {
                color,
                metallic,
                roughness,
                emissive,
                alpha,
                double_sided,
                alpha_mode,
                alpha_cutoff,
                ..given
            };
            Self { record, given }
        });
        layers
            .filter(|Self { given, .. }| {
                *given != components::Material { name: given.name.clone(), ..Default::default() }
            })
            .collect()
    }

    /// Equal for layers that bake the same.
    pub fn key(&self) -> (String, Vec<PathBuf>) {
        let mut files: Vec<_> = self.record.files.iter().collect();
        files.sort();
        (format!("{:?}", self.given), files.into_iter().map(|(_, file)| canonical(file)).collect())
    }

    fn applies_to(&self, material: &Material) -> bool {
        self.given.name.as_ref().is_none_or(|name| *name == material.name)
    }

    /// A map that is given resets its factor, and a factor that is given alone removes the map.
    fn set_factors(&self, material: &mut Material) {
        let (given, layers, maps) = (&self.given, &mut material.layers, &mut material.maps);
        let has = |field| self.record.file(field).is_some();
        let mut lay = |slot: Slot, value: Option<&[f32]>, factor: &mut [f32]| match value {
            Some(value) => {
                factor.copy_from_slice(value);
                maps.retain(|map| map.slot != slot || has(slot.field()));
            }
            None if has(slot.field()) => factor.fill(1.0),
            None => {}
        };
        let (one, one_mut) = (std::slice::from_ref, std::slice::from_mut);
        lay(Slot::Color, None, &mut material.color);
        lay(Slot::Emissive, None, &mut material.emissive);
        lay(Slot::Specular, given.specular.as_ref().map(one), one_mut(&mut layers.specular));
        lay(Slot::SpecularColor, given.specular_color.as_ref().map(|color| &color[..]), &mut layers.specular_color);
        lay(Slot::Clearcoat, given.clearcoat.as_ref().map(one), one_mut(&mut layers.clearcoat));
        lay(
            Slot::ClearcoatRoughness,
            given.clearcoat_roughness.as_ref().map(one),
            one_mut(&mut layers.clearcoat_roughness),
        );
        let reset = |factor: &mut f32, value: Option<f32>, fields: &[&'static str]| {
            *factor = value.unwrap_or(if fields.iter().copied().any(has) { 1.0 } else { *factor });
        };
        reset(&mut material.alpha, None, &["alpha_map"]);
        reset(&mut material.roughness, None, &["roughness_map", "roughness_metallic_map"]);
        reset(&mut material.metallic, None, &["metallic_map", "roughness_metallic_map"]);
        reset(&mut material.normal_scale, given.normal_scale, &["normal_map", "height_map"]);
        reset(&mut material.occlusion_strength, given.occlusion_strength, &["occlusion_map"]);
        reset(&mut layers.clearcoat_normal_scale, None, &["clearcoat_normal_map"]);
        reset(&mut layers.ior, given.ior, &[]);
        reset(&mut material.alpha_cutoff, given.alpha_cutoff, &[]);
        material.alpha_mode = given.alpha_mode.unwrap_or(material.alpha_mode);
        material.unlit = given.unlit.unwrap_or(material.unlit);
    }

    fn place_maps(&self, material: &mut Material) {
        let components::Material { uv_scale, uv_rotation, uv_offset, wrap, pixelated, .. } = self.given;
        let outer = Map::transform(
            uv_scale.unwrap_or([1.0; 2]),
            uv_rotation.unwrap_or(0.0).to_radians(),
            uv_offset.unwrap_or_default(),
        );
        for Map { uv_transform: inner, sampler, .. } in &mut material.maps {
            let column = |[u, v, _]: [f32; 3], at: usize| u * inner[0][at] + v * inner[1][at];
            *inner = outer.map(|row| [column(row, 0), column(row, 1), column(row, 2) + row[2]].map(|part| part + 0.0));
            sampler.wrap = wrap.map_or(sampler.wrap, |wrap| [wrap; 2]);
            sampler.pixelated = pixelated.unwrap_or(sampler.pixelated);
        }
    }

    /// Warns of the fields that none of its materials can use.
    fn idle_fields(&self, materials: &[Material]) -> Vec<Diagnostic> {
        let own = || materials.iter().filter(|material| self.applies_to(material));
        let has = |slot| own().any(|material| material.map(slot).is_some());
        let needs: [(&[&str], bool, &str); 5] = [
            (&["normal_scale"], has(Slot::Normal), "it needs a normal or height map"),
            (&["occlusion_strength"], has(Slot::Occlusion), "it needs an occlusion map"),
            (
                &["uv_scale", "uv_rotation", "uv_offset", "wrap", "pixelated"],
                Slot::ALL.into_iter().any(has),
                "it needs a map",
            ),
            (&["uv_set"], !self.record.files.is_empty(), "it applies to the maps that are given with it"),
            (
                &["clearcoat_roughness", "clearcoat_roughness_map", "clearcoat_normal_map"],
                own().any(|material| material.layers.clearcoat > 0.0),
                "it needs a `clearcoat` above 0",
            ),
        ];
        let unmet = needs.into_iter().filter(|(_, is_met, _)| !is_met && own().next().is_some());
        let warnings = unmet.flat_map(|(fields, _, help)| {
            fields.iter().filter_map(move |field| {
                Some(
                    Diagnostic::new(Code::NoEffect, self.record.origin(field)?, format!("`{field}` has no effect"))
                        .help(help),
                )
            })
        });
        warnings.collect()
    }
}

pub struct Dresser<'a> {
    files: &'a Files,
    /// By canonical path. `None` after an error.
    images: HashMap<PathBuf, Option<Arc<Vec<u8>>>>,
}

impl<'a> Dresser<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, images: HashMap::new() }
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
            let Some((mut image, bytes)) = self.read(layer.record, field, diagnostics) else { continue };
            let earlier = material.map(slot).map(|map| &images[map.texture as usize]);
            image.pixels = earlier.map(|earlier| earlier.pixels.clone()).unwrap_or_default();
            match channel {
                Some(channel) => {
                    image.pixels.replace_channel(channel, bytes);
                    // It is still known by the file that gives most of it.
                    if let Some(earlier) = earlier.filter(|_| slot == Slot::Color) {
                        image = Image { pixels: image.pixels, ..earlier.clone() };
                    }
                }
                None if slot == Slot::Color => image.pixels.base = Some(bytes),
                None => {
                    let relief = if field == "height_map" { Relief::Heights } else { Relief::Normals };
                    image.pixels = Pixels { relief, ..Pixels::of(bytes) };
                }
            }
            if field == "alpha_map" && layer.given.alpha_mode.is_none() {
                // An image that does not decode is reported when it is baked.
                material.alpha_mode =
                    if image.pixels.is_cut_out() == Ok(false) { AlphaMode::Blend } else { AlphaMode::Mask };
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

    /// The image of a field, still without its pixels, and the file's bytes.
    fn read(
        &mut self,
        record: &Record,
        field: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(Image, Arc<Vec<u8>>)> {
        let (file, span) = (record.file(field)?, record.span_of(field));
        let Value::Text(name) = &record.values[record.declaration.field_index(field)?] else { return None };
        let bytes = self.images.entry(canonical(file)).or_insert_with(|| {
            self.files.read(file).map(Arc::new).map_err(|problem| diagnostics.push(problem.at(span))).ok()
        });
        Some((
            Image { name: name.clone(), file: Some((file.to_owned(), span)), pixels: Pixels::default() },
            bytes.clone()?,
        ))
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
