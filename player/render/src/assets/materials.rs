//! Bind groups for the maps and layers of materials. Their main factors travel with each instance instead.

use super::textures;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::assets::{Map, Material, Sampler, Slot, Wrap};
use bloss_bundle::material::MOST_MAPS;
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use wgpu::BindingResource;

const ANISOTROPY: u16 = 8;

/// `Material` in material.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    placements: [[[f32; 4]; 2]; MOST_MAPS],
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    reflectance: [f32; 3],
    specular: f32,
    sheen_color: [f32; 3],
    sheen_roughness: f32,
    absorption: [f32; 3],
    thickness: f32,
    transmission: f32,
    ior: f32,
    clearcoat_normal_scale: f32,
    padding: f32,
}

/// Per metre, of something that leaves `color` of white light after `distance`.
pub fn absorption(color: [f32; 3], distance: f32) -> [f32; 3] {
    color.map(|left| -left.max(1e-6).ln() / distance)
}

fn bound_maps(material: &Material) -> [Option<&Map>; MOST_MAPS] {
    if !material.paints.is_empty() {
        return std::array::from_fn(|binding| material.maps.get(binding));
    }
    let mut maps = Slot::BASIC.into_iter().map(|slot| material.map(slot)).chain(material.layer_maps().map(Some));
    std::array::from_fn(|_| maps.next().flatten())
}

pub struct MaterialBinder<'a> {
    gpu: &'a Gpu,
    textures: &'a [wgpu::TextureView],
    white: wgpu::TextureView,
    samplers: HashMap<(Sampler, bool), wgpu::Sampler>,
    pub layout: wgpu::BindGroupLayout,
    pub groups: Vec<[wgpu::BindGroup; 2]>,
}

impl<'a> MaterialBinder<'a> {
    pub fn new(gpu: &'a Gpu, textures: &'a [wgpu::TextureView]) -> Result<Self, RenderError> {
        let maps = [[bindings::TEXTURE, bindings::SAMPLER]; MOST_MAPS];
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
        let (maps, layers) = (bound_maps(material), material.layers);
        let uniform = MaterialUniform {
            placements: maps.map(|map| {
                map.map(|map| map.uv_transform.map(|[u, v, shift]| [u, v, shift, map.uv_set as f32]))
                    .unwrap_or_default()
            }),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            clearcoat: layers.clearcoat,
            clearcoat_roughness: layers.clearcoat_roughness,
            reflectance: layers.reflectance(),
            specular: layers.specular,
            clearcoat_normal_scale: layers.clearcoat_normal_scale,
            sheen_color: layers.sheen_color,
            sheen_roughness: layers.sheen_roughness,
            absorption: absorption(layers.attenuation_color, layers.attenuation_distance),
            thickness: layers.thickness,
            transmission: layers.transmission,
            ior: layers.ior.max(1.0),
            padding: 0.0,
        };
        let buffer = self.gpu.buffer_with("material", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM)?;
        let groups = [false, true].map(|is_blurred| {
            let samplers = maps.map(|map| {
                self.sampler(
                    map.map(|map| map.sampler).unwrap_or_default(),
                    is_blurred && map.is_some_and(|map| map.slot != Slot::Slopes),
                )
            });
            let slots = maps.iter().zip(&samplers).flat_map(|(map, sampler)| {
                let texture = map.map_or(&self.white, |map| &self.textures[map.texture as usize]);
                [BindingResource::TextureView(texture), BindingResource::Sampler(sampler)]
            });
            bindings::group(&self.gpu.device, &self.layout, [buffer.as_entire_binding()].into_iter().chain(slots))
        });
        self.groups.push(groups);
        Ok(self.groups.len() - 1)
    }

    fn sampler(&mut self, sampler: Sampler, is_blurred: bool) -> wgpu::Sampler {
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
            lod_min_clamp: if is_blurred { 32.0 } else { 0.0 },
            lod_max_clamp: if sampler.without_mips && !is_blurred { 0.0 } else { 32.0 },
            anisotropy_clamp: if sampler.pixelated || self.gpu.is_software() { 1 } else { ANISOTROPY },
            ..Default::default()
        };
        self.samplers
            .entry((sampler, is_blurred))
            .or_insert_with(|| self.gpu.device.create_sampler(&descriptor))
            .clone()
    }
}

#[test]
fn the_uniform_matches_the_shader() {
    bindings::assert_size_matches::<MaterialUniform>(&bloss_shaders::meshes(), "Material");
}
