//! A stage's assets, ready to draw.

mod materials;
mod meshes;
mod resident;
pub mod textures;

use crate::{Gpu, RenderError};
use bloss_bundle::Bundle;
use bloss_bundle::assets::{Environment, Material};
use bloss_bundle::font::{Glyphs, Metrics};
use bloss_bundle::rig::ModelPose;
use bloss_bundle::shader::Shader;
use bloss_bundle::sheet::SpriteSheet;
use materials::MaterialBinder;
pub use materials::absorption;
pub use meshes::{Indices, Mesh};
pub use resident::Resident;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Names a shader by its text, so that its pipelines outlast a change of bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LookId(u64);

impl LookId {
    pub const PLAIN: Self = Self(0);
}

pub struct Model {
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub at_rest: ModelPose,
    pub is_terrain: bool,
}

/// One mesh of one node.
pub struct Part {
    pub node: usize,
    pub skin: Option<usize>,
    pub mesh: usize,
    /// An index into the model's materials.
    pub material: usize,
    /// An index into [`Assets::map_groups`].
    pub maps: usize,
    pub look: LookId,
}

pub struct Font {
    pub metrics: Metrics,
    pub glyphs: Glyphs,
    pub atlas: wgpu::TextureView,
}

pub struct Assets {
    pub resident: Resident,
    pub models: Vec<Option<Model>>,
    pub fonts: Vec<Font>,
    pub sheets: Vec<SpriteSheet>,
    pub shaders: Vec<(LookId, Shader)>,
    /// The whole source of each look and each user's pass.
    pub looks: HashMap<LookId, String>,
    pub deformation_layout: wgpu::BindGroupLayout,
    pub map_layout: wgpu::BindGroupLayout,
    /// The maps of each material, as they are and blurred to their means. Materials without maps share
    /// the first, and so batch together.
    pub map_groups: Vec<[wgpu::BindGroup; 2]>,
    pub textures: Vec<wgpu::TextureView>,
    pub environments: Vec<Environment>,
    pub brdf_table: wgpu::TextureView,
    /// Fills the cube bindings under a flat environment, which does not read them.
    white_cube: wgpu::TextureView,
    pub white: wgpu::TextureView,
    /// The baked light of the stage, or zeros.
    pub illumination: wgpu::Buffer,
}

impl Assets {
    /// A texture that is not resident is white.
    pub fn bind(gpu: &Gpu, bundle: &Bundle, resident: Resident) -> Result<Self, RenderError> {
        let (manifest, [white, white_cube]) = (bundle.manifest(), [1, 6].map(|faces| textures::white(gpu, faces)));
        let textures = manifest.textures.iter().zip(&resident.textures).map(|(baked, uploaded)| {
            uploaded.as_ref().unwrap_or(if baked.layout.faces == 6 { &white_cube } else { &white }).clone()
        });
        let textures: Vec<_> = textures.collect();
        let fonts = manifest.fonts.iter().filter_map(|font| {
            let glyphs = Glyphs::read(&font.metrics, bundle.section(font.section))?;
            Some(Font { metrics: font.metrics, glyphs, atlas: textures[font.texture as usize].clone() })
        });

        let mut looks = HashMap::from([(LookId::PLAIN, bloss_shaders::meshes())]);
        let mut add_look = |source: String| {
            let id = LookId(BuildHasherDefault::<DefaultHasher>::new().hash_one(&source));
            looks.insert(id, source);
            id
        };
        let shaders = manifest.shaders.iter().map(|shader| {
            let join = if shader.is_pass { bloss_shaders::user_pass } else { bloss_shaders::user_material };
            (add_look(join(&shader.code)), shader.clone())
        });
        let shaders = shaders.collect();

        let mut binder = MaterialBinder::new(gpu, &textures)?;
        let mut models = Vec::new();
        for (model, &is_resident) in manifest.models.iter().zip(&resident.models) {
            let look_of = |Material { paints, .. }: &Material| {
                if paints.is_empty() { LookId::PLAIN } else { add_look(bloss_shaders::terrain(paints)) }
            };
            // The looks of every stage are listed, so that their pipelines are kept.
            let looks: Vec<LookId> = model.materials.iter().map(look_of).collect();
            if !is_resident {
                models.push(None);
                continue;
            }
            let maps: Vec<usize> =
                model.materials.iter().map(|material| binder.bind(material)).collect::<Result<_, _>>()?;
            let parts = model.nodes.iter().enumerate().flat_map(|(index, node)| {
                let (maps, looks) = (&maps, &looks);
                node.parts.iter().map(move |part| Part {
                    node: index,
                    skin: node.skin.map(|skin| skin as usize),
                    mesh: part.mesh as usize,
                    material: part.material as usize,
                    maps: maps[part.material as usize],
                    look: looks[part.material as usize],
                })
            });
            models.push(Some(Model {
                parts: parts.collect(),
                materials: model.materials.clone(),
                at_rest: ModelPose::at_rest(model),
                is_terrain: looks.iter().any(|&look| look != LookId::PLAIN),
            }));
        }
        let illumination = match &resident.illumination {
            Some((_, baked)) => baked.clone(),
            None => gpu.buffer("no baked light", 0, wgpu::BufferUsages::STORAGE)?,
        };
        Ok(Self {
            illumination,
            resident,
            models,
            fonts: fonts.collect(),
            sheets: manifest.sprite_sheets.clone(),
            shaders,
            looks,
            deformation_layout: resident::deformation_layout(gpu),
            map_layout: binder.layout,
            map_groups: binder.groups,
            environments: manifest.environments.clone(),
            brdf_table: textures[manifest.brdf_table as usize].clone(),
            white_cube,
            white,
            textures,
        })
    }

    /// That of a part of one of the `models`.
    pub fn mesh(&self, index: usize) -> &Mesh {
        self.resident.meshes[index].as_ref().expect("a resident model's meshes are resident")
    }

    /// The sky, the specular cube and the irradiance of an environment.
    pub fn cubes(&self, environment: Option<u32>) -> [&wgpu::TextureView; 3] {
        let baked = environment.and_then(|index| self.environments.get(index as usize));
        let cubes = baked.map(|baked| [baked.sky, baked.specular, baked.irradiance]);
        cubes.map_or([&self.white_cube; 3], |cubes| cubes.map(|cube| &self.textures[cube as usize]))
    }
}
