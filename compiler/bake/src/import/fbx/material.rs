//! Materials of every exporter, as ufbx maps them to metalness and roughness.

use super::factors::{self, bump_strength, color, number, opacity};
use super::find::check_image;
use super::{Importer, affine, left_out, mtl, obj};
use crate::files::Referenced;
use crate::import::image::{GreyMap, Pixels, Relief};
use crate::model::Image;
use bloss_bundle::assets::{Map, Material, Sampler, Slot, Wrap};
use bloss_bundle::components::AlphaMode;
use bloss_scene::{Code, Problem};
use std::sync::Arc;
use ufbx::{MaterialMap, Texture};

/// An image file that was found, with the texture that places it.
struct Found<'a> {
    name: String,
    bytes: Arc<Vec<u8>>,
    texture: &'a Texture,
}

/// The top image of a texture, which may be layered or a shader's.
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
            &[&pbr.specular_factor, &pbr.specular_color],
        ]
        .map(|maps| maps.iter().copied().find_map(file_texture));
        let is_used = |texture: &Texture| wanted.iter().flatten().any(|used| used.file_index == texture.file_index);
        for unused in source.textures.iter().filter(|each| !each.texture.file_textures.iter().any(|file| is_used(file)))
        {
            let message =
                format!("the `{}` map of material `{}` is left out", unused.material_prop, source.element.name);
            self.warn(message, "bloss uses colour, opacity, roughness, gloss, metalness, specular, normal, bump, occlusion and emission maps");
        }
        let [base, mask, rough, metal, normal, occlusion, emissive, specular] =
            wanted.map(|texture| self.find(texture));
        let (base, mask, rough, metal, normal, emissive, specular) =
            (base?, mask?, rough?, metal?, normal?, emissive?, specular?);

        // A texture takes the place of its value, where in glTF it multiplies it.
        let factor = number(&pbr.base_factor, 1.0).unwrap_or(1.0);
        let painted = color(&pbr.base_color, 1.0).map_or(plain.color, |color| color.map(|part| part * factor));
        let strength = number(&pbr.emission_factor, 1e6);
        let glow = color(&pbr.emission_color, 1e3).unwrap_or_default().map(|part| part * strength.unwrap_or(1.0));
        let alpha = if mask.is_some() { 1.0 } else { opacity(source) };
        let mut material = Material {
            name: source.element.name.to_string(),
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
            emissive: if emissive.is_some() { [strength.filter(|&part| part > 0.0).unwrap_or(1.0); 3] } else { glow },
            alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: source.features.double_sided.enabled,
            normal_scale: normal.as_ref().and_then(|found| bump_strength(found.texture, source)).unwrap_or(1.0),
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
        if let Some(Image { name, pixels, .. }) = self.model.images.last().filter(|_| has_mask) {
            let is_cut_out = pixels.is_cut_out().map_err(|problem| problem.within(name))?;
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

    /// A map of Phong's exponent is white where the surface is smooth, unless it is a roughness map in disguise.
    fn is_gloss(&self, found: &Found, source: &ufbx::Material) -> bool {
        let is_exponent =
            file_texture(&source.fbx.specular_exponent).is_some_and(|each| std::ptr::eq(each, found.texture));
        let is_disguised = self.is_from_blender || found.name.to_lowercase().contains("rough");
        file_texture(&source.pbr.roughness).is_none() || is_exponent && !is_disguised
    }

    /// An image that is missing or in another format is only a warning, since these formats so often lose theirs.
    fn find<'a>(&mut self, texture: Option<&'a Texture>) -> Result<Option<Found<'a>>, Problem> {
        let Some(texture) = texture else { return Ok(None) };
        let written = match mtl::path(texture) {
            Some(path) => vec![path.into()],
            None => [&texture.raw_relative_filename, &texture.raw_filename, &texture.raw_absolute_filename]
                .map(|path| obj::decode(path))
                .into(),
        };
        let paths: Vec<&str> = written.iter().map(|path| &**path).collect();
        let name = paths.iter().filter_map(|path| path.rsplit(['/', '\\']).next()).find(|name| !name.is_empty());
        let name = format!("#{}", name.unwrap_or(&texture.element.name));
        let found = match check_image(&texture.content) {
            _ if texture.content.is_empty() => self.finder.image(&paths, self.warnings),
            Ok(()) => Ok(Referenced { name, bytes: texture.content.to_vec() }),
            Err(problem) => self.finder.image(&paths, self.warnings).map_err(|_| problem.within(&name)),
        };
        match found {
            Ok(Referenced { name, bytes }) => {
                if let Some(option) = mtl::ignored_option(texture) {
                    self.warn(format!("the option `{option}` of `{name}` is ignored"), "apply it to the image itself");
                }
                Ok(Some(Found { name, bytes: Arc::new(bytes), texture }))
            }
            Err(problem) if problem.code == Code::BadAsset => Err(problem),
            Err(problem) => {
                self.warnings.push(left_out("a texture is", problem));
                Ok(None)
            }
        }
    }

    /// One map from an image, and from grey images that each give one of its channels.
    fn map<const N: usize>(
        &mut self,
        slot: Slot,
        base: Option<Found>,
        channels: [(GreyMap, Option<Found>); N],
        mesh: &ufbx::Mesh,
    ) -> Option<Map> {
        let channels: Vec<_> = channels.into_iter().filter_map(|(channel, found)| Some((channel, found?))).collect();
        let first = base.as_ref().or(channels.first().map(|(_, found)| found))?;
        let (name, texture) = (first.name.clone(), first.texture);
        let channels = channels.into_iter().map(|(channel, found)| (channel, found.bytes)).collect();
        let relief = if slot == Slot::Normal { Relief::Either } else { Relief::Normals };
        let pixels = Pixels { base: base.map(|found| found.bytes), channels, relief };
        self.model.images.push(Image { name, file: None, pixels });

        // The file's v runs up and ours runs down, both before its transform and after.
        let [ux, uy, _, vx, vy, _, _, _, _, x, y, _] =
            affine(&ufbx::transform_to_matrix(&mtl::uv_transform(texture))).to_cols_array();
        let uv_transform = [[ux, -vx, vx + x], [-uy, vy, 1.0 - vy - y]].map(|row| row.map(|part| part + 0.0));
        let is_usable = uv_transform.as_flattened().iter().all(|part| part.abs() < 1e9);
        let wrap =
            |mode| if mode == ufbx::WrapMode::Clamp || mtl::is_clamped(texture) { Wrap::Clamp } else { Wrap::Repeat };
        Some(Map {
            slot,
            texture: self.model.images.len() as u32 - 1,
            uv_set: mesh.uv_sets.get(1).is_some_and(|set| !set.name.is_empty() && *set.name == *texture.uv_set).into(),
            uv_transform: if is_usable { uv_transform } else { Map::UNTRANSFORMED },
            sampler: Sampler { wrap: [texture.wrap_u, texture.wrap_v].map(wrap), ..Sampler::default() },
        })
    }
}
