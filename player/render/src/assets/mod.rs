//! A bundle's assets, uploaded.

mod materials;
pub mod textures;

use crate::{Gpu, RenderError};
use bloss_bundle::Bundle;
use bloss_bundle::assets::{Environment, Material};
use bloss_bundle::mesh::{MeshLayout, Streams};
use glam::Affine3A;
use materials::MaterialBinder;

pub struct Mesh {
    pub layout: MeshLayout,
    pub streams: Streams,
    pub buffer: wgpu::Buffer,
}

/// One mesh of a model, with its node's transform multiplied out.
pub struct Part {
    pub transform: Affine3A,
    pub mesh: usize,
    pub material: Material,
    /// An index into [`Assets::map_groups`].
    pub maps: usize,
}

pub struct Assets {
    pub meshes: Vec<Mesh>,
    pub models: Vec<Vec<Part>>,
    pub map_layout: wgpu::BindGroupLayout,
    /// The maps of each material. Materials without maps share the first, and so batch together.
    pub map_groups: Vec<wgpu::BindGroup>,
    pub textures: Vec<wgpu::TextureView>,
    pub environments: Vec<Environment>,
    pub brdf_table: wgpu::TextureView,
    /// Fills the cube bindings under a flat environment, which does not read them.
    pub white_cube: wgpu::TextureView,
}

impl Assets {
    pub fn upload(gpu: &Gpu, bundle: &Bundle) -> Result<Self, RenderError> {
        let manifest = bundle.manifest();
        let textures: Vec<_> = manifest
            .textures
            .iter()
            .map(|each| textures::upload(gpu, each.layout, bundle.section(each.section)))
            .collect();
        let meshes = manifest.meshes.iter().map(|mesh| {
            let buffer = gpu.buffer_with(
                "mesh",
                bundle.section(mesh.section),
                wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX,
            )?;
            Ok(Mesh { layout: mesh.layout.clone(), streams: mesh.layout.streams(), buffer })
        });

        let mut binder = MaterialBinder::new(gpu, &textures)?;
        let mut models = Vec::new();
        for model in &manifest.models {
            let maps: Vec<usize> =
                model.materials.iter().map(|material| binder.bind(material)).collect::<Result<_, _>>()?;
            let parts = model
                .nodes
                .iter()
                .zip(model.node_transforms())
                .flat_map(|(node, transform)| node.parts.iter().map(move |part| (part, transform)));
            let parts = parts.map(|(part, transform)| {
                let material = part.material as usize;
                Part {
                    transform,
                    mesh: part.mesh as usize,
                    material: model.materials[material].clone(),
                    maps: maps[material],
                }
            });
            models.push(parts.collect());
        }
        Ok(Self {
            meshes: meshes.collect::<Result<_, RenderError>>()?,
            models,
            map_layout: binder.layout,
            map_groups: binder.groups,
            environments: manifest.environments.clone(),
            brdf_table: textures[manifest.brdf_table as usize].clone(),
            white_cube: textures::white(gpu, 6),
            textures,
        })
    }
}
