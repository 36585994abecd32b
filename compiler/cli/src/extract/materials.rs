//! Baked materials as glTF.

use super::gltf::{Document, uri};
use super::images::MapFiles;
use bloss_bundle::assets::{Layers, Map, Material, Slot, Wrap};
use bloss_bundle::terrain::Paint;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const SPECULAR: &str = "KHR_materials_specular";
const CLEARCOAT: &str = "KHR_materials_clearcoat";
const TRANSMISSION: &str = "KHR_materials_transmission";
const VOLUME: &str = "KHR_materials_volume";
const SHEEN: &str = "KHR_materials_sheen";

impl Document {
    fn extend(&mut self, object: &mut Value, extension: &'static str, fields: Value) {
        self.extensions.insert(extension);
        object["extensions"][extension] = fields;
    }

    pub(super) fn material(&mut self, material: &Material, maps: &MapFiles) -> Value {
        // glTF has no layers by height and slope, so a terrain takes the colour of its first.
        if let Some(&Paint { color, roughness, .. }) = material.paints.first() {
            return self
                .material(&Material { name: material.name.clone(), color, roughness, ..Material::default() }, maps);
        }
        let [red, green, blue] = material.color;
        let strength = Vec3::from(material.emissive).max_element().max(1.0);
        let mut written = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, material.alpha],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": material.emissive.map(|part| part / strength),
            "alphaMode": material.alpha_mode.word().to_uppercase(),
            "doubleSided": material.double_sided,
        });
        if written["alphaMode"] == "MASK" {
            written["alphaCutoff"] = json!(material.alpha_cutoff);
        }
        if strength > 1.0 {
            self.extend(&mut written, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        if material.unlit {
            self.extend(&mut written, "KHR_materials_unlit", json!({}));
        }
        self.add_layers(material, &mut written);
        for map in &material.maps {
            let mut texture = self.texture(map, &maps[&(map.texture, map.slot)]);
            let place = match map.slot {
                Slot::Color => &mut written["pbrMetallicRoughness"]["baseColorTexture"],
                Slot::RoughnessMetallic => &mut written["pbrMetallicRoughness"]["metallicRoughnessTexture"],
                Slot::Emissive => &mut written["emissiveTexture"],
                Slot::Normal => {
                    texture["scale"] = json!(material.normal_scale);
                    &mut written["normalTexture"]
                }
                Slot::Occlusion => {
                    texture["strength"] = json!(material.occlusion_strength);
                    &mut written["occlusionTexture"]
                }
                Slot::Specular => &mut written["extensions"][SPECULAR]["specularTexture"],
                Slot::SpecularColor => &mut written["extensions"][SPECULAR]["specularColorTexture"],
                Slot::Clearcoat => &mut written["extensions"][CLEARCOAT]["clearcoatTexture"],
                Slot::ClearcoatRoughness => &mut written["extensions"][CLEARCOAT]["clearcoatRoughnessTexture"],
                Slot::ClearcoatNormal => {
                    texture["scale"] = json!(material.layers.clearcoat_normal_scale);
                    &mut written["extensions"][CLEARCOAT]["clearcoatNormalTexture"]
                }
                Slot::Transmission => &mut written["extensions"][TRANSMISSION]["transmissionTexture"],
                Slot::Thickness => &mut written["extensions"][VOLUME]["thicknessTexture"],
                Slot::SheenColor => &mut written["extensions"][SHEEN]["sheenColorTexture"],
                Slot::SheenRoughness => &mut written["extensions"][SHEEN]["sheenRoughnessTexture"],
                Slot::Slopes => continue,
            };
            *place = texture;
        }
        written
    }

    fn add_layers(&mut self, material: &Material, written: &mut Value) {
        let (layers, plain) = (material.layers, Layers::default());
        let has_any = |slots: &[Slot]| material.maps.iter().any(|map| slots.contains(&map.slot));
        if layers.ior != plain.ior {
            self.extend(written, "KHR_materials_ior", json!({"ior": layers.ior}));
        }
        if (layers.specular, layers.specular_color) != (plain.specular, plain.specular_color)
            || has_any(&[Slot::Specular, Slot::SpecularColor])
        {
            self.extend(
                written,
                SPECULAR,
                json!({"specularFactor": layers.specular, "specularColorFactor": layers.specular_color}),
            );
        }
        if layers.clearcoat > 0.0 || has_any(&[Slot::Clearcoat, Slot::ClearcoatRoughness, Slot::ClearcoatNormal]) {
            let factors =
                json!({"clearcoatFactor": layers.clearcoat, "clearcoatRoughnessFactor": layers.clearcoat_roughness});
            self.extend(written, CLEARCOAT, factors);
        }
        if layers.transmission > 0.0 || has_any(&[Slot::Transmission]) {
            self.extend(written, TRANSMISSION, json!({"transmissionFactor": layers.transmission}));
        }
        if layers.thickness > 0.0 || has_any(&[Slot::Thickness]) {
            let factors = json!({"thicknessFactor": layers.thickness, "attenuationColor": layers.attenuation_color, "attenuationDistance": layers.attenuation_distance});
            self.extend(written, VOLUME, factors);
        }
        if layers.sheen_color != plain.sheen_color || has_any(&[Slot::SheenColor, Slot::SheenRoughness]) {
            self.extend(
                written,
                SHEEN,
                json!({"sheenColorFactor": layers.sheen_color, "sheenRoughnessFactor": layers.sheen_roughness}),
            );
        }
    }

    fn texture(&mut self, map: &Map, file: &str) -> Value {
        let [wrap_s, wrap_t] = map.sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        });
        let filter = if map.sampler.pixelated { NEAREST } else { LINEAR };
        let min_filter = if map.sampler.without_mips { filter } else { LINEAR_MIPMAP_LINEAR };
        let sampler = self
            .add("samplers", json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": filter, "minFilter": min_filter}));
        let source = self.add("images", json!({"uri": uri(file)}));
        let index = self.add("textures", json!({"sampler": sampler, "source": source}));
        let mut written = json!({"index": index, "texCoord": map.uv_set});

        let [[uu, uv, u_shift], [vu, vv, v_shift]] = map.uv_transform;
        if map.uv_transform != Map::UNTRANSFORMED {
            // The columns are scale.x × (cos, -sin) and scale.y × (sin, cos).
            let rotation = (-vu).atan2(uu);
            let scale = [uu.hypot(vu), Vec2::new(uv, vv).dot(rotation.sin_cos().into())];
            let transform = json!({"offset": [u_shift, v_shift], "rotation": rotation, "scale": scale});
            self.extend(&mut written, "KHR_texture_transform", transform);
        }
        written
    }
}
