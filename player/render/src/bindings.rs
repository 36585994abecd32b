//! Bind groups whose bindings are numbered in the order that they are listed.

use wgpu::{
    BindingResource, BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType,
    TextureViewDimension,
};

/// A kind of binding, and the stages that see it.
pub type Binding = (BindingType, ShaderStages);

const READ_ONLY: BufferBindingType = BufferBindingType::Storage { read_only: true };
const FILTERED: TextureSampleType = TextureSampleType::Float { filterable: true };

pub const UNIFORM: Binding = buffer(BufferBindingType::Uniform, ShaderStages::VERTEX_FRAGMENT);
pub const STORAGE: Binding = buffer(READ_ONLY, ShaderStages::FRAGMENT);
pub const VERTEX_STORAGE: Binding = buffer(READ_ONLY, ShaderStages::VERTEX);
pub const SHARED_STORAGE: Binding = buffer(READ_ONLY, ShaderStages::VERTEX_FRAGMENT);
pub const COMPUTE_INPUT: Binding = buffer(READ_ONLY, ShaderStages::COMPUTE);
pub const COMPUTE_OUTPUT: Binding = buffer(BufferBindingType::Storage { read_only: false }, ShaderStages::COMPUTE);
/// Read texel by texel. Depth is bound so too, since OpenGL cannot load from a depth texture.
pub const TEXELS: Binding = texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2);
pub const WORDS: Binding = texture(TextureSampleType::Uint, TextureViewDimension::D2);
pub const TEXTURE: Binding = texture(FILTERED, TextureViewDimension::D2);
pub const CUBE: Binding = texture(FILTERED, TextureViewDimension::Cube);
pub const DEPTH_ARRAY: Binding = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
pub const SAMPLER: Binding = (BindingType::Sampler(SamplerBindingType::Filtering), ShaderStages::FRAGMENT);
pub const COMPARISON_SAMPLER: Binding = (BindingType::Sampler(SamplerBindingType::Comparison), ShaderStages::FRAGMENT);

const fn buffer(ty: BufferBindingType, stages: ShaderStages) -> Binding {
    (BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }, stages)
}

const fn texture(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> Binding {
    (BindingType::Texture { sample_type, view_dimension, multisampled: false }, ShaderStages::FRAGMENT)
}

pub fn layout(device: &wgpu::Device, label: &str, bindings: &[Binding]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &(ty, visibility))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

pub fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A texture and its sampler, as one group.
pub struct Sampled {
    pub layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Sampled {
    pub fn new(device: &wgpu::Device, texture: Binding, sampler: &wgpu::Sampler) -> Self {
        Self { layout: layout(device, "image", &[texture, SAMPLER]), sampler: sampler.clone() }
    }

    pub fn group(&self, device: &wgpu::Device, texture: &wgpu::TextureView) -> wgpu::BindGroup {
        group(device, &self.layout, [BindingResource::TextureView(texture), BindingResource::Sampler(&self.sampler)])
    }
}

pub fn pipeline_layout(device: &wgpu::Device, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    })
}

/// Checks that a Rust struct is as large as its namesake in a shader.
#[cfg(test)]
pub fn assert_size_matches<T>(source: &str, name: &str) {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let (_, found) = module.types.iter().find(|(_, each)| each.name.as_deref() == Some(name)).unwrap();
    assert_eq!(found.inner.size(module.to_ctx()) as usize, size_of::<T>(), "{name}");
}
