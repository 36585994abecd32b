//! A bundle's assets, uploaded.

mod materials;
pub mod textures;

use crate::{Gpu, RenderError, bindings};
use bloss_bundle::Bundle;
use bloss_bundle::assets::{Environment, Material, Skin};
use bloss_bundle::font::{Glyphs, Metrics};
use bloss_bundle::mesh::{MeshLayout, Streams};
use bloss_bundle::rig::ModelPose;
use materials::MaterialBinder;
use wgpu::BufferUsages;

pub struct Mesh {
    pub layout: MeshLayout,
    pub streams: Streams,
    pub buffer: wgpu::Buffer,
    /// Its joint weights and morphs. Rigid meshes share an empty one.
    pub deformation: wgpu::BindGroup,
}

pub struct Model {
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub skins: Vec<Skin>,
    pub at_rest: ModelPose,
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
    pub deformation_layout: wgpu::BindGroupLayout,
    pub map_layout: wgpu::BindGroupLayout,
    /// The maps of each material. Materials without maps share the first, and so batch together.
    pub map_groups: Vec<wgpu::BindGroup>,
    pub textures: Vec<wgpu::TextureView>,
    pub environments: Vec<Environment>,
    pub brdf_table: wgpu::TextureView,
    /// Fills the cube bindings under a flat environment, which does not read them.
    pub white_cube: wgpu::TextureView,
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
            let (section, streams) = (bundle.section(mesh.section), mesh.layout.streams());
            let words = &section[streams.deformation.clone()];
            Ok(Mesh {
                layout: mesh.layout.clone(),
                buffer: gpu.buffer_with("mesh", section, BufferUsages::VERTEX | BufferUsages::INDEX)?,
                deformation: if words.is_empty() { rigid.clone() } else { deformation(words)? },
                streams,
            })
        });
        let fonts = manifest.fonts.iter().filter_map(|font| {
            let glyphs = Glyphs::read(&font.metrics, bundle.section(font.section))?;
            Some(Font { metrics: font.metrics, glyphs, atlas: textures[font.texture as usize].clone() })
        });

        let mut binder = MaterialBinder::new(gpu, &textures)?;
        let mut models = Vec::new();
        for model in &manifest.models {
            let maps: Vec<usize> =
                model.materials.iter().map(|material| binder.bind(material)).collect::<Result<_, _>>()?;
            let parts = model.nodes.iter().enumerate().flat_map(|(index, node)| {
                let maps = &maps;
                node.parts.iter().map(move |part| Part {
                    node: index,
                    skin: node.skin.map(|skin| skin as usize),
                    mesh: part.mesh as usize,
                    material: part.material as usize,
                    maps: maps[part.material as usize],
                })
            });
            models.push(Model {
                parts: parts.collect(),
                materials: model.materials.clone(),
                skins: model.skins.clone(),
                at_rest: ModelPose::at_rest(model),
            });
        }
        Ok(Self {
            meshes: meshes.collect::<Result<_, RenderError>>()?,
            models,
            fonts: fonts.collect(),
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
}
