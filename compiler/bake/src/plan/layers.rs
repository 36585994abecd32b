//! What of a `material` component is baked into its entity's model: maps, and the factors that go
//! with them. Entities that agree on these share the model, and the rest applies as a stage plays.

use crate::files::canonical;
use bloss_bundle::assets::{Map, Material, Slot};
use bloss_bundle::components;
use bloss_scene::{Code, Diagnostic, Entity, Record};
use std::path::PathBuf;

/// The baked part of one `material` component.
pub struct Layer<'a> {
    pub record: &'a Record,
    pub given: components::Material,
}

impl AsRef<components::Material> for Layer<'_> {
    fn as_ref(&self) -> &components::Material {
        &self.given
    }
}

impl<'a> Layer<'a> {
    pub fn all_of(entity: &'a Entity) -> Vec<Self> {
        let all: Vec<(&Record, components::Material)> = entity.all().collect();
        // The mode decides how such a map is filtered.
        let keeps_mode = all.iter().any(|(_, given)| given.color_map.is_some() || given.alpha_map.is_some());
        let layers = all.into_iter().map(|(record, given)| {
            let (alpha_mode, alpha_cutoff) =
                if keeps_mode { (given.chosen_alpha_mode(), given.alpha_cutoff) } else { (None, None) };
            let (color, metallic, roughness, emissive, alpha, double_sided, shading, shininess, shadows) =
                Default::default();
            let given = components::Material {
                color,
                metallic,
                roughness,
                emissive,
                alpha,
                double_sided,
                shading,
                shininess,
                shadows,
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
    pub fn set_factors(&self, material: &mut Material) {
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
        lay(Slot::Transmission, given.transmission.as_ref().map(one), one_mut(&mut layers.transmission));
        lay(Slot::Thickness, given.thickness.as_ref().map(one), one_mut(&mut layers.thickness));
        lay(Slot::SheenColor, given.sheen_color.as_ref().map(|color| &color[..]), &mut layers.sheen_color);
        lay(Slot::SheenRoughness, given.sheen_roughness.as_ref().map(one), one_mut(&mut layers.sheen_roughness));
        layers.attenuation_color = given.attenuation_color.unwrap_or(layers.attenuation_color);
        layers.attenuation_distance = given.attenuation_distance.unwrap_or(layers.attenuation_distance);
        let reset = |factor: &mut f32, value: Option<f32>, fields: &[&'static str]| {
            *factor = value.unwrap_or(if fields.iter().copied().any(has) { 1.0 } else { *factor });
        };
        reset(&mut material.alpha, None, &["alpha_map"]);
        reset(&mut material.roughness, None, &["roughness_map", "roughness_metallic_map"]);
        reset(&mut material.metallic, None, &["metallic_map", "roughness_metallic_map"]);
        reset(&mut material.normal_scale, given.normal_scale, &["normal_map", "height_map"]);
        reset(&mut material.occlusion_strength, given.occlusion_strength, &["occlusion_map"]);
        reset(&mut layers.clearcoat_normal_scale, None, &["clearcoat_normal_map"]);
        layers.ior = given.ior.unwrap_or(layers.ior);
        material.alpha_cutoff = given.alpha_cutoff.unwrap_or(material.alpha_cutoff);
        material.alpha_mode = given.alpha_mode.unwrap_or(material.alpha_mode);
        material.unlit = given.unlit.unwrap_or(material.unlit);
    }

    pub fn place_maps(&self, material: &mut Material) {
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
    pub fn idle_fields(&self, materials: &[Material]) -> Vec<Diagnostic> {
        let own = || materials.iter().filter(|material| self.applies_to(material));
        let has = |slot| own().any(|material| material.map(slot).is_some());
        let needs: [(&[&str], bool, &str); 9] = [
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
            (
                &["thickness", "thickness_map"],
                own().any(|each| each.layers.transmission > 0.0),
                "it needs a `transmission` above 0",
            ),
            (
                &["attenuation_color"],
                own().any(|each| each.layers.transmission * each.layers.thickness > 0.0),
                "it needs a `transmission` and a `thickness` above 0",
            ),
            (
                &["attenuation_distance"],
                own().any(|each| each.layers.attenuation_color != [1.0; 3]),
                "it needs an `attenuation_color`",
            ),
            (
                &["sheen_roughness", "sheen_roughness_map"],
                own().any(|each| each.layers.sheen_color != [0.0; 3]),
                "it needs a `sheen_color`",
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
