//! Bind groups for the maps and layers of materials. Their main factors travel with each instance instead.

use super::textures;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::assets::{Material, Sampler, Slot, Wrap};
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use wgpu::BindingResource;

const ANISOTROPY: u16 = 8;

/// `Material` in mesh.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    placements: [[[f32; 4]; 2]; Slot::ALL.len()],
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    reflectance: [f32; 3],
    specular: f32,
    clearcoat_normal_scale: f32,
    padding: [f32; 3],
}

pub struct MaterialBinder<'a> {
    gpu: &'a Gpu,
    textures: &'a [wgpu::TextureView],
    white: wgpu::TextureView,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    pub layout: wgpu::BindGroupLayout,
    pub groups: Vec<wgpu::BindGroup>,
}

impl<'a> MaterialBinder<'a> {
    pub fn new(gpu: &'a Gpu, textures: &'a [wgpu::TextureView]) -> Result<Self, RenderError> {
        let maps = [[bindings::TEXTURE, bindings::SAMPLER]; Slot::ALL.len()];
        let layout = bindings::layout(&gpu.device, "maps", &[&[bindings::UNIFORM], maps.as_flattened()].concat());
        let mut binder = Self {
            gpu,
            textures,
            white: textures::white(gpu, 1),
            samplers: HashMap::new(),
            layout,
            groups: Vec::new(),
        };
        binder.add_group(&Material::default())?;
        Ok(binder)
    }

    /// Returns the index of the material's group.
    pub fn bind(&mut self, material: &Material) -> Result<usize, RenderError> {
        if material.maps.is_empty() && material.layers.is_plain() { Ok(0) } else { self.add_group(material) }
    }

    fn add_group(&mut self, material: &Material) -> Result<usize, RenderError> {
        let (maps, layers) = (Slot::ALL.map(|slot| material.map(slot)), material.layers);
        let uniform = MaterialUniform {
            placements: maps.map(|map| {
                map.map(|map| map.uv_transform.map(|[u, v, shift]| [u, v, shift, map.uv_set as f32]))
                    .unwrap_or_default()
            }),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            clearcoat: layers.clearcoat,
            clearcoat_roughness: layers.clearcoat_roughness,
            reflectance: layers.specular_color.map(|part| part * ((layers.ior - 1.0) / (layers.ior + 1.0)).powi(2)),
            specular: layers.specular,
            clearcoat_normal_scale: layers.clearcoat_normal_scale,
            padding: [0.0; 3],
        };
        let buffer = self.gpu.buffer_with("material", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM)?;
        let samplers = maps.map(|map| self.sampler(map.map(|map| map.sampler).unwrap_or_default()));
        let slots = maps.iter().zip(&samplers).flat_map(|(map, sampler)| {
            let texture = map.map_or(&self.white, |map| &self.textures[map.texture as usize]);
            [BindingResource::TextureView(texture), BindingResource::Sampler(sampler)]
        });
        let group =
            bindings::group(&self.gpu.device, &self.layout, [buffer.as_entire_binding()].into_iter().chain(slots));
        self.groups.push(group);
        Ok(self.groups.len() - 1)
    }

    fn sampler(&mut self, sampler: Sampler) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let filter = |is_hard| if is_hard { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(sampler.pixelated),
            min_filter: filter(sampler.pixelated && sampler.without_mips),
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            lod_max_clamp: if sampler.without_mips { 0.0 } else { 32.0 },
            anisotropy_clamp: if sampler.pixelated || self.gpu.is_software() { 1 } else { ANISOTROPY },
            ..Default::default()
        };
        self.samplers.entry(sampler).or_insert_with(|| self.gpu.device.create_sampler(&descriptor)).clone()
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    bindings::assert_size_matches::<MaterialUniform>(bloss_shaders::FORWARD, "Material");
}
