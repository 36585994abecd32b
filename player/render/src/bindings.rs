//! Bind groups whose bindings are numbered in the order that they are listed.

use wgpu::{BindingResource, BindingType, ShaderStages, TextureSampleType, TextureViewDimension};

pub const UNIFORM: BindingType = buffer(wgpu::BufferBindingType::Uniform);
pub const STORAGE: BindingType = buffer(wgpu::BufferBindingType::Storage { read_only: true });
pub const TEXTURE: BindingType = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
pub const CUBE: BindingType = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::Cube);
pub const DEPTH_ARRAY: BindingType = texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
pub const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub const COMPARISON_SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);

const fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn texture(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// Vertex shaders see only the uniforms.
pub fn layout(device: &wgpu::Device, label: &str, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| {
        let visibility = if ty == UNIFORM { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::FRAGMENT };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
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
