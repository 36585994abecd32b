//! Materials of every exporter, as ufbx maps them to metalness and roughness.

use super::Importer;
use super::factors::{self, bump_strength, color, number, opacity};
use super::maps::Found;
use crate::import::image::GreyMap;
use crate::model::Image;
use bloss_bundle::assets::{Material, Slot};
use bloss_bundle::components::AlphaMode;
use bloss_scene::Problem;
use ufbx::{MaterialMap, Texture};

/// The first image of a texture, which may be layered or a shader's.
fn file_texture(map: &MaterialMap) -> Option<&Texture> {
    map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first().map(|texture| &**texture)
}

impl Importer<'_> {
    pub(super) fn material(&mut self, source: Option<&ufbx::Material>, mesh: &ufbx::Mesh) -> Result<usize, Problem> {
        let key = source.map(|source| source.element.typed_id);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let material = source.map_or(Ok(Material::default()), |source| self.convert(source, mesh))?;
        self.model.materials.push(material);
        Ok(*self.materials.entry(key).or_insert(self.model.materials.len() - 1))
    }

    fn convert(&mut self, source: &ufbx::Material, mesh: &ufbx::Mesh) -> Result<Material, Problem> {
        let (pbr, fbx, plain) = (&source.pbr, &source.fbx, Material::default());
        let masks = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        let glows = [&pbr.emission_color, &pbr.emission_factor];
        let wanted = [
            &[&pbr.base_color][..],
            &masks,
            &[&pbr.roughness, &pbr.glossiness],
            &[&pbr.metalness],
            &[&pbr.normal_map, &fbx.bump],
            &[&pbr.ambient_occlusion],
            &glows,
            &[&pbr.specular_factor, &pbr.specular_color, &fbx.specular_factor],
        ]
        .map(|maps| maps.iter().copied().find_map(file_texture));
        self.warn_of_unused(source, &wanted);
        let [base, mask, rough, metal, normal, occlusion, emissive, specular] =
            wanted.map(|texture| self.find(texture));
        let (base, mask, rough, metal, normal, emissive, specular) =
            (base?, mask?, rough?, metal?, normal?, emissive?, specular?);

        // A texture takes the place of its value, where in glTF it multiplies it.
        let factor = number(&pbr.base_factor, 1.0).unwrap_or(1.0);
        let painted = factors::base_color(source).map_or(plain.color, |color| color.map(|part| part * factor));
        let strength = number(&pbr.emission_factor, 1e6);
        let glow = color(&pbr.emission_color, 1e3).unwrap_or_default().map(|part| part * strength.unwrap_or(1.0));
        let alpha = if mask.is_some() { 1.0 } else { opacity(source) };
        // Only Blender means it when it gives a map a strength of 0.
        let mut material = Material {
            name: self.name(&source.element),
            color: if base.is_some() { [1.0; 3] } else { painted },
            alpha,
            metallic: metal
                .as_ref()
                .map(|_| 1.0)
                .or(factors::metalness(source, self.is_from_blender))
                .unwrap_or(plain.metallic),
            roughness: rough
                .as_ref()
                .map(|_| 1.0)
                .or(factors::roughness(source, self.is_from_blender))
                .unwrap_or(plain.roughness),
            emissive: if emissive.is_some() {
                [strength.filter(|&part| part > 0.0 || self.is_from_blender).unwrap_or(1.0); 3]
            } else {
                glow
            },
            alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: source.features.double_sided.enabled,
            normal_scale: normal
                .as_ref()
                .and_then(|found| bump_strength(found.texture, source, self.is_from_blender))
                .unwrap_or(1.0),
            layers: factors::layers(source, specular.is_some(), self.is_from_blender),
            ..plain
        };
        if alpha == 0.0 {
            self.warn(
                format!("material `{}` is fully transparent", material.name),
                "if it should show, give it `material: alpha = 1`",
            );
        }
        let has_mask = mask.is_some();
        let mask = mask.filter(|mask| base.as_ref().is_none_or(|base| base.bytes != mask.bytes));
        let is_reversed = self.is_from_maya && file_texture(&pbr.opacity).is_none();
        let meaning = if is_reversed { GreyMap::Transparency } else { GreyMap::Opacity };
        material.maps.extend(self.map(Slot::Color, base, [(meaning, mask)], mesh));
        // These formats do not say whether a mask cuts or blends, so its texels must.
        let colored = material.map(Slot::Color).map(|map| &self.model.images[map.texture as usize]);
        if let Some(Image { origins, pixels }) = colored.filter(|_| has_mask) {
            let is_cut_out = pixels.is_cut_out().map_err(|problem| problem.within(origins[0].name()))?;
            material.alpha_mode = if is_cut_out { AlphaMode::Mask } else { AlphaMode::Blend };
        }
        let is_gloss = rough.as_ref().is_some_and(|found| self.is_gloss(found, source));
        let surface =
            [(if is_gloss { GreyMap::Gloss } else { GreyMap::Roughness }, rough), (GreyMap::Metalness, metal)];
        material.maps.extend(self.map(Slot::RoughnessMetallic, None, surface, mesh));
        material.maps.extend(self.map(Slot::Specular, None, [(GreyMap::Opacity, specular)], mesh));
        for (slot, image) in [(Slot::Normal, normal), (Slot::Occlusion, occlusion?), (Slot::Emissive, emissive)] {
            material.maps.extend(self.map(slot, image, [], mesh));
        }
        Ok(material)
    }

    fn warn_of_unused(&mut self, source: &ufbx::Material, used: &[Option<&Texture>]) {
        let is_used = |texture: &Texture| used.iter().flatten().any(|used| used.file_index == texture.file_index);
        for each in &source.textures {
            let (files, map) = (
                &each.texture.file_textures,
                format!("the `{}` map of material `{}`", each.material_prop, self.name(&source.element)),
            );
            if !files.iter().any(|file| is_used(file)) {
                let help = "bloss uses colour, opacity, roughness, gloss, metalness, specular, normal, bump, occlusion and emission maps";
                self.warn(format!("{map} is left out"), help);
            } else if !files.iter().all(|file| is_used(file)) {
                self.warn(format!("{map} has several layers, and only the first is used"), "flatten it into one image");
            }
        }
    }

    /// A map of Phong's exponent is white where the surface is smooth, unless it is a roughness map in disguise.
    fn is_gloss(&self, found: &Found, source: &ufbx::Material) -> bool {
        let is_exponent =
            file_texture(&source.fbx.specular_exponent).is_some_and(|each| std::ptr::eq(each, found.texture));
        let is_disguised = self.is_from_blender || found.name.to_lowercase().contains("rough");
        file_texture(&source.pbr.roughness).is_none() || is_exponent && !is_disguised
    }
}
