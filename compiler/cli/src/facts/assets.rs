//! A bundle's models, textures, sprites, shaders, scripts, environments, fonts and sounds, as facts.

use super::Fact;
use super::bundle::Detail;
use super::outline::{self, box_fields, named, places_for};
use crate::texels;
use bloss_bake::{Outline, short_hash};
use bloss_bundle::Bundle;
use bloss_bundle::assets::{Manifest, Map, Material, Model, Slot};
use bloss_bundle::components::ParticleSystem;
use bloss_bundle::sound::{Frames, Sound};
use bloss_bundle::texture::{Texture, TextureFormat};
use std::collections::BTreeSet;

struct Describer<'a> {
    bundle: &'a Bundle,
    manifest: &'a Manifest,
    detail: Detail<'a>,
}

pub fn of(bundle: &Bundle, detail: Detail) -> [(&'static str, Option<Fact>); 9] {
    Describer { bundle, manifest: bundle.manifest(), detail }.assets()
}

/// The values that a material's facts leave out.
pub fn plain_material() -> Fact {
    material_fields(&Material::default(), &[])
}

fn material_fields(material: &Material, textures: &[Texture]) -> Fact {
    let map = |slot| {
        // The maps of a terrain are among the facts of its layers.
        let map = material.map(slot).filter(|_| material.paints.is_empty())?;
        let is_plain = map.uv_set == 0 && map.uv_transform == Map::UNTRANSFORMED;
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
    let layers = material.layers;
    let factors = [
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
        ("ior", Some(Fact::float(layers.ior))),
        ("specular", Some(Fact::float(layers.specular))),
        ("specular_color", Some(Fact::rounded(layers.specular_color, 4))),
        ("clearcoat", Some(Fact::float(layers.clearcoat))),
        ("clearcoat_roughness", Some(Fact::float(layers.clearcoat_roughness))),
        ("clearcoat_normal_scale", Some(Fact::float(layers.clearcoat_normal_scale))),
        ("transmission", Some(Fact::float(layers.transmission))),
        ("thickness", Some(Fact::float(layers.thickness))),
        ("attenuation_color", Some(Fact::rounded(layers.attenuation_color, 4))),
        ("attenuation_distance", Some(Fact::float(layers.attenuation_distance))),
        ("sheen_color", Some(Fact::rounded(layers.sheen_color, 4))),
        ("sheen_roughness", Some(Fact::float(layers.sheen_roughness))),
    ];
    Fact::record(factors.into_iter().chain(Slot::ALL.map(|slot| (slot.field(), map(slot)))))
}

impl Describer<'_> {
    fn if_baked(&self, fact: impl FnOnce() -> Fact) -> Option<Fact> {
        matches!(self.detail, Detail::Baked).then(fact)
    }

    fn bytes_field(&self, sections: &[u32]) -> (&'static str, Option<Fact>) {
        let lengths = sections.iter().map(|&section| self.bundle.section(section).len() as f64);
        ("bytes", self.if_baked(|| Fact::Number(lengths.sum())))
    }

    /// The size and the hash of some sections, taken together.
    fn baked_fields(&self, sections: &[u32]) -> [(&'static str, Option<Fact>); 2] {
        let data = sections.iter().map(|&section| self.bundle.section(section));
        [self.bytes_field(sections), ("data", self.if_baked(|| Fact::text(short_hash(data).unwrap_or_default())))]
    }

    fn assets(&self) -> [(&'static str, Option<Fact>); 9] {
        let manifest = self.manifest;
        let models = |are_shapes: bool| {
            let chosen = manifest.models.iter().enumerate().filter(|(_, model)| model.is_shape == are_shapes);
            Fact::map(chosen.map(|(index, model)| (model.source.as_str(), self.model(index, model))))
        };
        let textures = surface_textures(self.bundle).map(|texture| (texture.source.as_str(), self.texture(texture)));
        let environments = manifest.environments.iter().map(|environment| {
            let cubes = [environment.sky, environment.specular, environment.irradiance]
                .map(|cube| &manifest.textures[cube as usize]);
            let mean = texels::mean(self.bundle, cubes[2]).map(|part| part * f64::from(environment.scale));
            let radiance = Fact::rounded(mean[..3].iter().copied(), places_for(mean[0].max(mean[1]).max(mean[2])));
            let fields =
                [("radiance", Some(radiance))].into_iter().chain(self.baked_fields(&cubes.map(|cube| cube.section)));
            (cubes[0].source.as_str(), Fact::record(fields))
        });
        let fonts = manifest.fonts.iter().map(|font| {
            let fields = [("glyphs", Some(Fact::Number(font.metrics.glyph_count.into())))].into_iter();
            let sections = [font.section, manifest.textures[font.texture as usize].section];
            (font.source.as_str(), Fact::record(fields.chain(self.baked_fields(&sections))))
        });
        let sheets = manifest.sprite_sheets.iter().map(|sheet| {
            let page = Fact::text(&manifest.textures[sheet.texture as usize].source);
            (
                sheet.source.as_str(),
                Fact::record([("frame", Some(Fact::rounded(sheet.frame_size, 0))), ("page", Some(page))]),
            )
        });
        let shaders = manifest.shaders.iter().map(|shader| {
            let parameters = shader.parameters.iter().map(|each| (each.name.as_str(), Fact::floats(&each.default)));
            let code = self.if_baked(|| Fact::text(short_hash([shader.code.as_bytes()]).unwrap_or_default()));
            (shader.source.as_str(), Fact::record([("parameters", Some(Fact::map(parameters))), ("data", code)]))
        });
        let scripts = manifest.scripts.iter().map(|script| {
            let text = self.if_baked(|| Fact::text(short_hash([script.text.as_bytes()]).unwrap_or_default()));
            (script.source.as_str(), Fact::record([("data", text)]))
        });
        [
            ("scripts", Some(Fact::map(scripts))),
            ("models", Some(models(false))),
            ("shapes", self.if_baked(|| models(true))),
            ("textures", Some(Fact::map(textures))),
            ("sprites", Some(Fact::map(sheets))),
            ("shaders", Some(Fact::map(shaders))),
            ("environments", Some(Fact::map(environments))),
            ("fonts", Some(Fact::map(fonts))),
            ("sounds", Some(Fact::map(manifest.sounds.iter().map(|sound| (sound.source.as_str(), self.sound(sound)))))),
        ]
    }

    fn sound(&self, Sound { layout, section, .. }: &Sound) -> Fact {
        let samples = Frames::new(*layout, self.bundle.shared_section(*section)).flatten();
        let fields = [
            ("seconds", Some(Fact::round(layout.seconds(), 3))),
            ("sample_rate", Some(Fact::Number(layout.sample_rate.into()))),
            ("channels", Some(Fact::Number(layout.channels.into()))),
            ("peak", Some(Fact::round(samples.map(f32::abs).fold(0.0, f32::max).into(), 2))),
        ];
        Fact::record(fields.into_iter().chain(self.baked_fields(&[*section])))
    }

    fn model(&self, index: usize, model: &Model) -> Fact {
        let triangles = ("triangles", Some(Fact::Number(model.triangles as f64)));
        let meshes = model.nodes.iter().flat_map(|node| &node.parts).map(|part| part.mesh).collect::<BTreeSet<u32>>();
        let sections: Vec<u32> = meshes.into_iter().map(|mesh| self.manifest.meshes[mesh as usize].section).collect();
        if model.is_shape {
            return Fact::record([triangles].into_iter().chain(self.baked_fields(&sections)));
        }
        let plain = plain_material();
        let materials = model.materials.iter().map(|material| {
            let fields = material_fields(material, &self.manifest.textures);
            let fields =
                fields.entries().unwrap_or_default().iter().filter(|(field, fact)| plain.get(field) != Some(fact));
            (named(&material.name), Fact::Record(fields.cloned().collect()))
        });
        let lists = match self.detail {
            Detail::Sources(outlines) => outline::lists(model, &outlines[index]),
            Detail::Baked => outline::lists(model, &Outline::of_baked(self.bundle, model)),
        };
        // Its meshes have hashes of their own.
        let bytes = self.bytes_field(&sections);
        let fields = [triangles].into_iter().chain(box_fields(model.bounds));
        Fact::record(fields.chain([bytes, ("materials", Some(Fact::map(materials)))]).chain(lists))
    }

    fn texture(&self, texture: &Texture) -> Fact {
        let layout = texture.layout;
        let channels = match layout.format {
            TextureFormat::Bc4 | TextureFormat::R8 => 1,
            TextureFormat::Bc5 | TextureFormat::Rg8 | TextureFormat::Rg16Float => 2,
            _ => 4,
        };
        let mean = texels::mean(self.bundle, texture).map(|part| part * 255.0);
        let fields = [
            ("size", Some(Fact::rounded([layout.width, layout.height], 0))),
            ("mean", Some(Fact::rounded(mean[..channels].iter().copied(), 0))),
            ("format", self.if_baked(|| Fact::text(ron::to_string(&layout.format).unwrap_or_default()))),
            ("mips", self.if_baked(|| Fact::Number(layout.mips.into()))),
        ];
        Fact::record(fields.into_iter().chain(self.baked_fields(&[texture.section])))
    }
}

/// The textures that materials, particles and sprites use, each once.
pub fn surface_textures(bundle: &Bundle) -> impl Iterator<Item = &Texture> {
    let maps = bundle.manifest().models.iter().flat_map(|model| &model.materials).flat_map(|material| &material.maps);
    let all: BTreeSet<u32> = maps.map(|map| map.texture).chain(card_textures(bundle)).collect();
    all.into_iter().map(|index| &bundle.manifest().textures[index as usize])
}

/// Those of particles and sprites.
pub fn card_textures(bundle: &Bundle) -> impl Iterator<Item = u32> {
    bundle
        .stages()
        .iter()
        .flat_map(|stage| stage.components_with_assets::<ParticleSystem>())
        .filter_map(|(.., texture)| texture)
        .chain(bundle.manifest().sprite_sheets.iter().map(|sheet| sheet.texture))
}
