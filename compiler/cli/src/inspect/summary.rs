//! The facts about a bundle, in the shape of `inspect --json`.

use super::markers::Marker;
use bloss_bundle::components::Material;
use bloss_bundle::container::{self, ENTRY_BYTES, FORMAT_VERSION, HEADER_BYTES};
use bloss_bundle::illumination::Illumination;
use bloss_bundle::input::Bindings;
use bloss_bundle::light::LiftedSun;
use bloss_bundle::schema::{Declared, Registry, Repetition, Value};
use bloss_bundle::sheet::SpriteSheet;
use bloss_bundle::stage::{self, ShadowPlan, Table};
use bloss_bundle::texture::TextureFormat;
use bloss_bundle::{Bounds, Bundle};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// A JSON object that keeps its order.
pub struct Object<'a, T>(pub Vec<(Cow<'a, str>, T)>);

impl<'a, T> FromIterator<(&'a str, T)> for Object<'a, T> {
    fn from_iter<I: IntoIterator<Item = (&'a str, T)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl<T: Serialize> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

type Fields<'a> = Object<'a, &'a Value>;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Component<'a> {
    One(Fields<'a>),
    /// Of a kind that an entity can have several of.
    Several(Vec<Fields<'a>>),
}

#[derive(Serialize)]
pub struct Config<'a> {
    #[serde(flatten)]
    fields: Fields<'a>,
    /// In order, each as an object with its name for the only key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statements: Vec<Object<'a, Fields<'a>>>,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    pub format_version: u32,
    pub bytes: usize,
    /// Adds up to `bytes`.
    pub bytes_by_kind: Object<'a, usize>,
    pub stages: Vec<Stage<'a>>,
    pub models: Vec<Model<'a>>,
    pub shapes: Vec<Model<'a>>,
    pub textures: Vec<Texture<'a>>,
    pub meshes: Vec<Mesh>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<Script<'a>>,
    pub fonts: Vec<Font<'a>>,
    pub sounds: Vec<Sound<'a>>,
    pub sprite_sheets: &'a [SpriteSheet],
    pub shaders: Vec<Shader<'a>>,
}

#[derive(Serialize)]
pub struct Stage<'a> {
    pub name: &'a str,
    pub bytes: usize,
    pub configs: Object<'a, Config<'a>>,
    pub shadows: Option<&'a ShadowPlan>,
    pub bindings: &'a Bindings,
    pub entities: Vec<Entity<'a>>,
    /// The entities of what it can spawn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prefabs: Vec<Entity<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navmesh_triangles: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baked_light: Option<BakedLight>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifted_sun: Option<LiftedSun>,
}

#[derive(Serialize)]
pub struct BakedLight {
    pub probes: u32,
    pub reflection_probes: u32,
    pub spacing: f32,
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct Entity<'a> {
    pub name: &'a str,
    pub components: Object<'a, Component<'a>>,
}

#[derive(Serialize)]
pub struct Model<'a> {
    pub source: &'a str,
    pub triangles: u64,
    pub bounds: Bounds,
    pub clips: Vec<Clip<'a>>,
    pub nodes: usize,
    /// What `attach` can choose.
    pub node_names: Vec<&'a str>,
    pub joints: usize,
    pub materials: Vec<&'a str>,
    /// Indices into the summary's meshes, which models can share.
    pub meshes: BTreeSet<usize>,
    pub markers: Vec<Marker<'a>>,
    /// What `scene` and `variant` can choose.
    pub scenes: &'a [String],
    pub variants: &'a [String],
}

#[derive(Serialize)]
pub struct Clip<'a> {
    pub name: &'a str,
    pub seconds: f32,
    pub bytes: usize,
    /// The file that it is borrowed from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Shader<'a> {
    pub source: &'a str,
    pub is_pass: bool,
    /// With their defaults.
    pub parameters: Object<'a, &'a [f32]>,
}

#[derive(Serialize)]
pub struct Font<'a> {
    pub source: &'a str,
    pub glyphs: u32,
    /// Without its atlas, which is among the textures.
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct Sound<'a> {
    pub source: &'a str,
    pub seconds: f64,
    pub sample_rate: u32,
    pub channels: u32,
    /// It is decoded as it plays.
    pub compressed: bool,
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct Texture<'a> {
    pub source: &'a str,
    pub format: TextureFormat,
    pub width: u32,
    pub height: u32,
    pub faces: u32,
    pub mips: u32,
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct Script<'a> {
    pub source: &'a str,
    pub lines: usize,
    pub parameters: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Mesh {
    pub vertices: u32,
    /// The triangles of each level, finest first.
    pub lods: Vec<usize>,
    pub bytes: usize,
}

impl<'a> Summary<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        let manifest = bundle.manifest();
        let models = |are_shapes: bool| {
            let chosen = manifest.models.iter().filter(|model| model.is_shape == are_shapes);
            chosen
                .map(|model| Model {
                    source: &model.source,
                    triangles: model.triangles,
                    bounds: model.bounds,
                    clips: Vec::from_iter(model.clips.iter().map(|clip| Clip {
                        name: &clip.name,
                        seconds: clip.seconds,
                        bytes: clip.section.map_or(0, |section| bundle.section(section).len()),
                        source: clip.source.as_deref(),
                    })),
                    joints: model
                        .skins
                        .iter()
                        .flat_map(|skin| &skin.joints)
                        .map(|(node, _)| node)
                        .collect::<BTreeSet<_>>()
                        .len(),
                    nodes: model.nodes.len(),
                    node_names: model.nodes.iter().map(|node| &*node.name).filter(|name| !name.is_empty()).collect(),
                    materials: model.materials.iter().map(|material| material.name.as_str()).collect(),
                    meshes: model.nodes.iter().flat_map(|node| &node.parts).map(|part| part.mesh as usize).collect(),
                    markers: Marker::all_of(model),
                    scenes: &model.scenes,
                    variants: &model.variants,
                })
                .collect()
        };
        let textures = manifest.textures.iter().map(|texture| {
            let bloss_bundle::texture::TextureLayout { format, width, height, faces, mips } = texture.layout;
            Texture {
                source: &texture.source,
                format,
                width,
                height,
                faces,
                mips,
                bytes: bundle.section(texture.section).len(),
            }
        });
        let meshes = manifest.meshes.iter().map(|mesh| Mesh {
            vertices: mesh.layout.vertex_count,
            lods: (0..mesh.layout.lods.len()).map(|lod| mesh.layout.triangles(lod)).collect(),
            bytes: bundle.section(mesh.section).len(),
        });
        let fonts = manifest.fonts.iter().map(|font| Font {
            source: &font.source,
            glyphs: font.metrics.glyph_count,
            bytes: bundle.section(font.section).len(),
        });
        let sounds = manifest.sounds.iter().map(|sound| Sound {
            source: &sound.source,
            seconds: sound.layout.seconds(),
            sample_rate: sound.layout.sample_rate,
            channels: sound.layout.channels,
            compressed: sound.layout.is_compressed,
            bytes: bundle.section(sound.section).len(),
        });
        let shaders = manifest.shaders.iter().map(|shader| Shader {
            source: &shader.source,
            is_pass: shader.is_pass,
            parameters: shader.parameters.iter().map(|each| (each.name.as_str(), &each.default[..])).collect(),
        });
        let scripts = manifest.scripts.iter().map(|script| Script {
            source: &script.source,
            lines: script.text.lines().count(),
            parameters: script.parameters.iter().map(|each| each.name.as_str()).collect(),
        });
        let stages = bundle.stages().iter().zip(&manifest.stages);
        Self {
            format_version: FORMAT_VERSION,
            bytes: bundle.bytes().len(),
            bytes_by_kind: Object::from_iter(bytes_by_kind(bundle)),
            stages: stages.map(|(stage, &section)| Stage::of(bundle, stage, bundle.section(section).len())).collect(),
            models: models(false),
            shapes: models(true),
            textures: textures.collect(),
            meshes: meshes.collect(),
            scripts: scripts.collect(),
            fonts: fonts.collect(),
            sounds: sounds.collect(),
            sprite_sheets: &manifest.sprite_sheets,
            shaders: shaders.collect(),
        }
    }
}

pub fn bytes_by_kind(bundle: &Bundle) -> Vec<(&'static str, usize)> {
    let sections = bundle.sections();
    let table_end = HEADER_BYTES + sections.len() * ENTRY_BYTES;
    let names = [
        "manifest",
        "stages",
        "meshes",
        "textures",
        "collision",
        "clips",
        "fonts",
        "sounds",
        "culling",
        "light",
        "unknown",
    ];
    let (mut totals, kinds) = (names.map(|name| (name, 0)), container::KNOWN_KINDS);
    let (mut padding, mut end) = (0, table_end);
    for section in sections {
        totals[kinds.iter().position(|&kind| kind == section.kind).unwrap_or(kinds.len())].1 += section.range.len();
        padding += section.range.start - end;
        end = section.range.end;
    }
    [&[("header", table_end)], &totals[..], &[("padding", padding)]].concat()
}

/// A row's fields, less the optional ones that were left out.
fn fields<'a>(table: &'a Table, row: &'a [Value]) -> Fields<'a> {
    table.fields.iter().map(String::as_str).zip(row).filter(|(_, value)| **value != Value::Unset).collect()
}

impl<'a> Stage<'a> {
    fn entities(stage: &'a stage::Stage) -> Vec<Entity<'a>> {
        let mut entities: Vec<Entity> =
            stage.entities.iter().map(|name| Entity { name, components: Object(Vec::new()) }).collect();
        let registry = Registry::built_in();
        for table in &stage.components {
            let repeats = registry.get(&table.name).is_some_and(|declared| declared.repetition != Repetition::Replaces);
            for (&entity, row) in table.entities.iter().zip(&table.rows) {
                let (components, fields) = (&mut entities[entity as usize].components.0, fields(table, row));
                let own_name = fields.0.iter().find(|(field, _)| field == "name").map(|(_, name)| *name);
                match (components.last_mut(), own_name) {
                    (_, Some(Value::Text(name))) if table.name == Material::NAME => {
                        components.push((format!("{}:{name}", table.name).into(), Component::One(fields)));
                    }
                    (Some((name, Component::Several(all))), _) if *name == table.name => all.push(fields),
                    _ if repeats && table.name != Material::NAME => {
                        components.push((Cow::from(&table.name), Component::Several(vec![fields])))
                    }
                    _ => components.push((Cow::from(&table.name), Component::One(fields))),
                }
            }
        }
        entities
    }

    fn of(bundle: &Bundle, stage: &'a stage::Stage, bytes: usize) -> Self {
        let named = |table: &'a Table| Some((table.name.as_str(), fields(table, table.rows.first()?)));
        let configs = stage.configs.iter().filter_map(|table| {
            let statements = table.statements.iter().filter_map(named).map(|statement| Object::from_iter([statement]));
            named(table).map(|(name, fields)| (name, Config { fields, statements: statements.collect() }))
        });
        Self {
            name: &stage.name,
            bytes,
            configs: configs.collect(),
            shadows: stage.shadows.as_ref(),
            bindings: &stage.bindings,
            entities: Self::entities(stage),
            prefabs: stage.prefabs.iter().flat_map(Self::entities).collect(),
            navmesh_triangles: stage
                .navmesh
                .map(|mesh| bundle.manifest().collision_meshes[mesh as usize].triangle_count),
            baked_light: bundle.manifest().illumination_of(stage).map(
                |Illumination { section, probes, reflection_probes, spacing }| BakedLight {
                    probes,
                    reflection_probes,
                    spacing,
                    bytes: bundle.section(section).len(),
                },
            ),
            lifted_sun: stage.lifted_sun,
        }
    }
}
