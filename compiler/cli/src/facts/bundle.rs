//! What a bundle holds, as facts. Values at their defaults are left out, so that a field that a
//! later version adds changes no snapshot.

use super::{Difference, Fact, Rules, differences};
use crate::texels;
use bloss_bundle::assets::{Manifest, Material, Model, Node, Slot};
use bloss_bundle::input::{Binding, Bindings};
use bloss_bundle::schema::{Registry, Value};
use bloss_bundle::stage::{Stage, Table};
use bloss_bundle::texture::{Texture, TextureFormat};
use bloss_bundle::{Bounds, Bundle};
use glam::Affine3A;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::built_in);

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Only what follows from the sources, and so stays when an encoder improves.
    Sources,
    /// Also the sizes and hashes of what was baked.
    Baked,
}

struct Describer<'a> {
    bundle: &'a Bundle,
    manifest: &'a Manifest,
    detail: Detail,
}

/// With `lists_stages` off, the first stage's facts stand at the top.
pub fn of(bundle: &Bundle, detail: Detail, lists_stages: bool) -> Fact {
    let describer = Describer { bundle, manifest: bundle.manifest(), detail };
    let stages = if lists_stages {
        let stages = bundle.stages().iter().map(|each| (each.name.as_str(), Fact::record(stage(each))));
        vec![("stages", Some(Fact::map(stages)))]
    } else {
        let first = &bundle.stages()[0];
        [("stage", describer.if_baked(|| Fact::text(&first.name)))].into_iter().chain(stage(first)).collect()
    };
    Fact::record(stages.into_iter().chain(describer.assets()))
}

pub fn compare(before: &Fact, after: &Fact) -> Vec<Difference> {
    // These two are measured on encoded texels.
    let tolerance = |field: &str, size: f64| match field {
        "mean" => 3.0,
        "radiance" => size * 0.03,
        _ => 0.0,
    };
    let mut found = differences(before, after, &Rules { default: &default, tolerance: &tolerance });
    // When a whole model is scaled, that each of its parts is too would bury all else.
    let scaled = found.iter().filter(|each| each.after.as_ref().is_some_and(|after| after.contains(", ×")));
    let scaled: Vec<String> = scaled
        .filter(|each| !each.subject.contains("`, part `"))
        .map(|each| format!("{}, part ", each.subject))
        .collect();
    found.retain(|each| {
        !["size", "center"].contains(&each.field.as_str())
            || !scaled.iter().any(|model| each.subject.starts_with(model))
    });
    found
}

fn default(path: &[&str]) -> Option<Fact> {
    match path {
        ["stages", _, rest @ ..] => default(rest),
        ["configs", _] => Some(Fact::Record(Vec::new())),
        ["configs", owner, field] | ["entities", _, owner, field] => declared_default(owner, field).and_then(value),
        ["inputs", name] => Bindings::default().0.iter().find(|each| each.name == *name).map(binding),
        ["models", _, "materials", _, field] => material_fields(&Material::default(), &[]).get(field).cloned(),
        _ => None,
    }
}

fn declared_default(owner: &str, field: &str) -> Option<&'static Value> {
    let declaration = REGISTRY.get(owner)?;
    Some(&declaration.fields[declaration.field_index(field)?])
        .filter(|field| !field.is_required)
        .map(|field| &field.default)
}

fn value(stored: &Value) -> Option<Fact> {
    Some(match stored {
        Value::Unset => return None,
        Value::Bool(truth) => Fact::Bool(*truth),
        Value::Integer(number) => Fact::Number((*number).into()),
        Value::Number(number) => Fact::float(*number),
        Value::Vector(numbers) => Fact::floats(numbers),
        Value::Text(text) => Fact::text(text),
        Value::List(items) => Fact::List(items.iter().filter_map(value).collect()),
    })
}

fn row(table: &Table, row: &[Value]) -> Fact {
    let fields =
        table.fields.iter().zip(row).filter(|(field, stored)| declared_default(&table.name, field) != Some(stored));
    Fact::record(fields.map(|(field, stored)| (field.as_str(), value(stored))))
}

fn binding(binding: &Binding) -> Fact {
    Fact::text(format!("{}: {}", if binding.is_axis { "axis" } else { "action" }, binding.sources.join(", ")))
}

fn stage(stage: &Stage) -> [(&'static str, Option<Fact>); 3] {
    let configs = stage.configs.iter().filter_map(|table| Some((table.name.as_str(), row(table, table.rows.first()?))));
    let built_in = Bindings::default();
    let bindings = stage.bindings.0.iter().filter(|each| !built_in.0.contains(each));
    let mut components = vec![Vec::new(); stage.entities.len()];
    for table in &stage.components {
        for (&entity, values) in table.entities.iter().zip(&table.rows) {
            components[entity as usize].push((table.name.clone(), row(table, values)));
        }
    }
    // Tables come in the order of their first use, which an edit to another entity can change.
    components.iter_mut().for_each(|each| each.sort_by(|a, b| a.0.cmp(&b.0)));
    let entities = stage.entities.iter().map(String::as_str).zip(components.into_iter().map(Fact::Record));
    [
        ("configs", Some(Fact::map(configs.filter(|(_, fields)| fields.entries() != Some(&[]))))),
        ("inputs", Some(Fact::map(bindings.map(|each| (each.name.as_str(), binding(each)))))),
        ("entities", Some(Fact::map(entities))),
    ]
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
        let plain = material_fields(&Material::default(), &[]);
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
        let materials = node.parts.iter().map(|part| named(&model.materials[part.material as usize].name));
        let material = ("material", Some(Fact::text(materials.collect::<Vec<_>>().join(", "))));
        let fields = [("triangles", Some(Fact::Number(triangles)))].into_iter().chain(box_fields(bounds, places));
        Some(Fact::record(fields.chain([material])))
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
