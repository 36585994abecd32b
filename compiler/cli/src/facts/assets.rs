//! A bundle's models, textures and environments, as facts.

use super::Fact;
use super::bundle::Detail;
use super::surface::Surface;
use crate::texels;
use bloss_bundle::assets::{Manifest, Material, Model, Node, Slot};
use bloss_bundle::texture::{Texture, TextureFormat};
use bloss_bundle::{Bounds, Bundle};
use glam::Affine3A;
use std::collections::BTreeSet;

struct Describer<'a> {
    bundle: &'a Bundle,
    manifest: &'a Manifest,
    detail: Detail,
}

pub fn of(bundle: &Bundle, detail: Detail) -> [(&'static str, Option<Fact>); 4] {
    Describer { bundle, manifest: bundle.manifest(), detail }.assets()
}

/// The values that a material's facts leave out.
pub fn plain_material() -> Fact {
    material_fields(&Material::default(), &[])
}

fn material_fields(material: &Material, textures: &[Texture]) -> Fact {
    let map = |slot| {
        let map = material.map(slot)?;
        let is_plain = map.uv_set == 0 && map.uv_transform == [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Some(Fact::record([
            ("texture", Some(Fact::text(&textures[map.texture as usize].source))),
            ("uv_set", (!is_plain).then(|| Fact::Number(map.uv_set.into()))),
            ("uv_transform", (!is_plain).then(|| Fact::floats(map.uv_transform.as_flattened()))),
            (
                "sampler",
                (map.sampler != Default::default())
                    .then(|| Fact::text(ron::to_string(&map.sampler).unwrap_or_default())),
            ),
        ]))
    };
    Fact::record([
        ("color", Some(Fact::rounded(material.color, 4))),
        ("metallic", Some(Fact::float(material.metallic))),
        ("roughness", Some(Fact::float(material.roughness))),
        ("emissive", Some(Fact::rounded(material.emissive, 4))),
        ("alpha", Some(Fact::float(material.alpha))),
        ("alpha_mode", Some(Fact::text(material.alpha_mode.word()))),
        ("alpha_cutoff", Some(Fact::float(material.alpha_cutoff))),
        ("normal_scale", Some(Fact::float(material.normal_scale))),
        ("occlusion_strength", Some(Fact::float(material.occlusion_strength))),
        ("double_sided", Some(Fact::Bool(material.double_sided))),
        ("unlit", Some(Fact::Bool(material.unlit))),
        ("color_map", map(Slot::Color)),
        ("roughness_metallic_map", map(Slot::RoughnessMetallic)),
        ("normal_map", map(Slot::Normal)),
        ("occlusion_map", map(Slot::Occlusion)),
        ("emissive_map", map(Slot::Emissive)),
    ])
}

fn named(name: &str) -> &str {
    if name.is_empty() { "unnamed" } else { name }
}

/// The decimal places that keep four digits of a length.
fn places_for(length: f64) -> i32 {
    if length.is_normal() {
        3 - format!("{length:e}").rsplit('e').next().and_then(|power| power.parse().ok()).unwrap_or(0)
    } else {
        0
    }
}

fn box_fields(bounds: Bounds, places: i32) -> [(&'static str, Option<Fact>); 2] {
    [("size", bounds.half_extents() * 2.0), ("center", bounds.center())]
        .map(|(field, vector)| (field, Some(Fact::rounded(vector.to_array(), places))))
}

impl Describer<'_> {
    fn if_baked(&self, fact: impl FnOnce() -> Fact) -> Option<Fact> {
        (self.detail == Detail::Baked).then(fact)
    }

    /// The size and the hash of some sections, taken together.
    fn baked_fields(&self, sections: impl IntoIterator<Item = u32>) -> [(&'static str, Option<Fact>); 2] {
        let mut hasher = blake3::Hasher::new();
        if self.detail == Detail::Baked {
            sections.into_iter().for_each(|section| _ = hasher.update(self.bundle.section(section)));
        }
        [
            ("bytes", self.if_baked(|| Fact::Number(hasher.count() as f64))),
            ("hash", self.if_baked(|| Fact::text(&hasher.finalize().to_hex()[..8]))),
        ]
    }

    fn assets(&self) -> [(&'static str, Option<Fact>); 4] {
        let manifest = self.manifest;
        let models = |are_shapes: bool| {
            let chosen = manifest.models.iter().filter(|model| model.is_shape == are_shapes);
            Fact::map(chosen.map(|model| (model.source.as_str(), self.model(model))))
        };
        let textures = model_textures(manifest).map(|texture| (texture.source.as_str(), self.texture(texture)));
        let environments = manifest.environments.iter().map(|environment| {
            let cubes = [environment.sky, environment.specular, environment.irradiance]
                .map(|cube| &manifest.textures[cube as usize]);
            let mean = texels::mean(self.bundle, cubes[2]).map(|part| part * f64::from(environment.scale));
            let radiance = Fact::rounded(mean[..3].iter().copied(), places_for(mean[0].max(mean[1]).max(mean[2])));
            let fields =
                [("radiance", Some(radiance))].into_iter().chain(self.baked_fields(cubes.map(|cube| cube.section)));
            (cubes[0].source.as_str(), Fact::record(fields))
        });
        [
            ("models", Some(models(false))),
            ("shapes", self.if_baked(|| models(true))),
            ("textures", Some(Fact::map(textures))),
            ("environments", Some(Fact::map(environments))),
        ]
    }

    fn model(&self, model: &Model) -> Fact {
        let triangles = ("triangles", Some(Fact::Number(model.triangles as f64)));
        let meshes = model.nodes.iter().flat_map(|node| &node.parts).map(|part| part.mesh).collect::<BTreeSet<u32>>();
        let baked = self.baked_fields(meshes.into_iter().map(|mesh| self.manifest.meshes[mesh as usize].section));
        if model.is_shape {
            return Fact::record([triangles].into_iter().chain(baked));
        }
        let places = places_for(f64::from(model.bounds.half_extents().max_element()) * 2.0);
        let placed = model.nodes.iter().zip(model.node_transforms());
        let parts: Vec<_> =
            placed.filter_map(|(node, at)| Some((named(&node.name), self.part(model, node, at, places)?))).collect();
        let plain = plain_material();
        let materials = model.materials.iter().map(|material| {
            let fields = material_fields(material, &self.manifest.textures);
            let fields =
                fields.entries().unwrap_or_default().iter().filter(|(field, fact)| plain.get(field) != Some(fact));
            (named(&material.name), Fact::Record(fields.cloned().collect()))
        });
        let clips = model
            .clips
            .iter()
            .map(|clip| (named(&clip.name), Fact::record([("seconds", Some(Fact::float(clip.seconds)))])));
        let lists = [("materials", Fact::map(materials)), ("clips", Fact::map(clips)), ("parts", Fact::map(parts))];
        let fields = [triangles].into_iter().chain(box_fields(model.bounds, places)).chain(baked);
        Fact::record(fields.chain(lists.map(|(name, list)| (name, Some(list)))))
    }

    /// `None` for a node that draws nothing.
    fn part(&self, model: &Model, node: &Node, transform: Affine3A, places: i32) -> Option<Fact> {
        let layouts = || node.parts.iter().map(|part| &self.manifest.meshes[part.mesh as usize].layout);
        let bounds = layouts().map(|layout| layout.bounds.transformed(&transform)).reduce(Bounds::union)?;
        let triangles = layouts().map(|layout| f64::from(layout.lods[0].index_count / 3)).sum();
        let materials: Vec<&Material> =
            node.parts.iter().map(|part| &model.materials[part.material as usize]).collect();
        let names: Vec<&str> = materials.iter().map(|material| named(&material.name)).collect();
        let mut surface = Surface::default();
        node.parts
            .iter()
            .for_each(|part| surface.add(self.bundle, &self.manifest.meshes[part.mesh as usize], transform));
        let has_maps = materials.iter().any(|material| !material.maps.is_empty());
        let [size, center] = box_fields(bounds, places);
        Some(Fact::record([
            ("material", Some(Fact::text(names.join(", ")))),
            ("triangles", Some(Fact::Number(triangles))),
            size,
            center,
            ("area", Some(Fact::round(surface.area, places_for(surface.area)))),
            ("normal_agreement", Some(Fact::round(surface.normal_agreement(), 3))),
            ("mean_uv", has_maps.then(|| Fact::rounded(surface.mean_uv(), 3))),
            ("vertex_color", layouts().any(|layout| layout.has_colors).then(|| Fact::rounded(surface.mean_color(), 3))),
        ]))
    }

    fn texture(&self, texture: &Texture) -> Fact {
        let layout = texture.layout;
        let channels = match layout.format {
            TextureFormat::Bc4 | TextureFormat::R8 => 1,
            TextureFormat::Bc5 | TextureFormat::Rg8 => 2,
            _ => 4,
        };
        let mean = texels::mean(self.bundle, texture).map(|part| part * 255.0);
        let fields = [
            ("size", Some(Fact::rounded([layout.width, layout.height], 0))),
            ("mean", Some(Fact::rounded(mean[..channels].iter().copied(), 0))),
            ("format", self.if_baked(|| Fact::text(ron::to_string(&layout.format).unwrap_or_default()))),
            ("mips", self.if_baked(|| Fact::Number(layout.mips.into()))),
        ];
        Fact::record(fields.into_iter().chain(self.baked_fields([texture.section])))
    }
}

/// The textures that materials use, each once.
pub fn model_textures(manifest: &Manifest) -> impl Iterator<Item = &Texture> {
    let maps = manifest.models.iter().flat_map(|model| &model.materials).flat_map(|material| &material.maps);
    maps.map(|map| map.texture).collect::<BTreeSet<u32>>().into_iter().map(|index| &manifest.textures[index as usize])
}
