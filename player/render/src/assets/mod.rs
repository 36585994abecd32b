//! A bundle's assets, uploaded.

mod materials;
mod meshes;
pub mod textures;

use crate::{Gpu, RenderError, bindings};
use bloss_bundle::Bundle;
use bloss_bundle::assets::{Environment, Material, Skin};
use bloss_bundle::font::{Glyphs, Metrics};
use bloss_bundle::rig::ModelPose;
use bloss_bundle::shader::Shader;
use bloss_bundle::sheet::SpriteSheet;
use materials::MaterialBinder;
pub use materials::absorption;
pub use meshes::{Indices, Mesh};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use wgpu::BufferUsages;

/// Names a shader by its text, so that its pipelines outlast a change of bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LookId(u64);

impl LookId {
    pub const PLAIN: Self = Self(0);
}

pub struct Model {
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub skins: Vec<Skin>,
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
    pub meshes: Vec<Mesh>,
    pub models: Vec<Model>,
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
}

impl Assets {
    pub fn upload(gpu: &Gpu, bundle: &Bundle) -> Result<Self, RenderError> {
        let manifest = bundle.manifest();
        let textures: Vec<_> = manifest
            .textures
            .iter()
            .map(|each| textures::upload(gpu, each.layout, bundle.section(each.section)))
            .collect();
        let deformation_layout = bindings::layout(&gpu.device, "deformation", &[bindings::VERTEX_STORAGE]);
        let deformation = |words: &[u8]| {
            let buffer = gpu.buffer_with("deformation", words, BufferUsages::STORAGE)?;
            Ok(bindings::group(&gpu.device, &deformation_layout, [buffer.as_entire_binding()]))
        };
        let rigid = deformation(&[])?;
        let meshes = manifest.meshes.iter().map(|mesh| {
            let section = bundle.shared_section(mesh.section);
            let words = &section.as_ref()[mesh.layout.streams().deformation];
            let deformation = if words.is_empty() { rigid.clone() } else { deformation(words)? };
            Mesh::upload(gpu, &mesh.layout, section, deformation)
        });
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
        for model in &manifest.models {
            let maps: Vec<usize> =
                model.materials.iter().map(|material| binder.bind(material)).collect::<Result<_, _>>()?;
            let look_of = |Material { paints, .. }: &Material| {
                if paints.is_empty() { LookId::PLAIN } else { add_look(bloss_shaders::terrain(paints)) }
            };
            let looks: Vec<LookId> = model.materials.iter().map(look_of).collect();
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
            models.push(Model {
                parts: parts.collect(),
                materials: model.materials.clone(),
                skins: model.skins.clone(),
                at_rest: ModelPose::at_rest(model),
                is_terrain: looks.iter().any(|&look| look != LookId::PLAIN),
            });
        }
        Ok(Self {
            meshes: meshes.collect::<Result<_, RenderError>>()?,
            models,
            fonts: fonts.collect(),
            sheets: manifest.sprite_sheets.clone(),
            shaders,
            looks,
            deformation_layout,
            map_layout: binder.layout,
            map_groups: binder.groups,
            environments: manifest.environments.clone(),
            brdf_table: textures[manifest.brdf_table as usize].clone(),
            white_cube: textures::white(gpu, 6),
            white: textures::white(gpu, 1),
            textures,
        })
    }

    /// The sky, the specular cube and the irradiance of an environment.
    pub fn cubes(&self, environment: Option<u32>) -> [&wgpu::TextureView; 3] {
        let baked = environment.and_then(|index| self.environments.get(index as usize));
        let cubes = baked.map(|baked| [baked.sky, baked.specular, baked.irradiance]);
        cubes.map_or([&self.white_cube; 3], |cubes| cubes.map(|cube| &self.textures[cube as usize]))
    }
}
