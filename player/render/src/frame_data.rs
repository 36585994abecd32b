//! The bind groups of frame.wgsl and lights.wgsl: camera, lights, shadow maps and environment.

use crate::assets::Assets;
use crate::frame::Frame;
use crate::lights::cascades::Cascade;
use crate::lights::clusters::Clusters;
use crate::lights::{LightData, Lights};
use crate::view::View;
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::stage::MAX_CASCADES;
use bloss_bundle::switches::{DebugView, Effect};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CascadeUniform {
    matrix: [f32; 16],
    fade_start: f32,
    end: f32,
    texel: f32,
    padding: f32,
}

/// `Frame` in frame.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FrameUniform {
    pub view_projection: [f32; 16],
    to_world: [f32; 16],
    eye: [f32; 3],
    exposure: f32,
    forward: [f32; 3],
    global_lights: u32,
    right: [f32; 3],
    cascade_count: u32,
    up: [f32; 3],
    shadow_softness: f32,
    environment_tint: [f32; 3],
    last_specular_mip: f32,
    to_shadow_light: [f32; 3],
    first_specular_mip: f32,
    environment_turn: [f32; 2],
    fog: [f32; 2],
    sky_tint: [f32; 3],
    seconds: f32,
    cascade_plane: [f32; 4],
    size: [f32; 2],
    is_orthographic: u32,
    debug_views: u32,
    cluster_counts: [u32; 3],
    clusters_per_pixel: f32,
    slicing: [f32; 2],
    baked_share: f32,
    sample_reach: f32,
    cascades: [CascadeUniform; MAX_CASCADES],
}

impl FrameUniform {
    /// With no lights listed yet.
    pub fn new(assets: &Assets, frame: &Frame, view: &View, cascades: &[Cascade]) -> Self {
        let (camera, settings, config) = (&view.camera, &frame.settings, &frame.settings.environment);
        let baked = settings.baked_environment.and_then(|index| assets.environments.get(index as usize));
        let (slopes, (sin, cos)) = (camera.slopes(view.aspect), config.rotation.to_radians().sin_cos());
        let sky_tint = Vec3::from(baked.map_or(config.color, |baked| [baked.scale; 3])) * config.intensity;
        let [_, specular, _] = assets.cubes(settings.baked_environment);
        let last_specular_mip = (specular.texture().mip_level_count() - 1) as f32;
        let debug_views = [(1, DebugView::Normals), (2, DebugView::Cascades), (4, DebugView::Lods)];
        let mut uniform = Self {
            view_projection: view.view_projection.to_cols_array(),
            to_world: view.to_world.to_cols_array(),
            eye: camera.eye.into(),
            exposure: settings.render.exposure,
            forward: camera.forward.into(),
            right: (camera.right() * slopes.x).into(),
            cascade_count: cascades.len() as u32,
            up: (camera.up * slopes.y).into(),
            shadow_softness: settings.lamp_shadows.softness,
            environment_tint: (sky_tint * Vec3::from(settings.ambient_tint)).into(),
            last_specular_mip,
            to_shadow_light: frame.shadow_light().map_or(Vec3::ZERO, |(direction, _)| -direction).into(),
            first_specular_mip: if frame.has(Effect::Reflections) { 0.0 } else { last_specular_mip },
            environment_turn: [cos, sin],
            fog: frame.fog().map_or([0.0; 2], |[min, max]| [max, 1.0 / (max - min).max(1e-6)]),
            sky_tint: sky_tint.into(),
            seconds: frame.seconds as f32,
            cascade_plane: frame.camera.forward.extend(frame.camera.depth_of(Vec3::ZERO)).into(),
            size: view.size.map(|side| side as f32),
            is_orthographic: camera.height.is_some().into(),
            debug_views: bloss_bundle::surface::bits_of(debug_views.map(|(bit, view)| (bit, frame.shows(view)))),
            baked_share: f32::from(u8::from(frame.has(Effect::GlobalIllumination))),
            sample_reach: if settings.is_multisampled() { 0.4 } else { 0.0 },
            ..Zeroable::zeroed()
        };
        for (slot, &Cascade { matrix, fade_start, end, texel }) in uniform.cascades.iter_mut().zip(cascades) {
            *slot = CascadeUniform { matrix: matrix.to_cols_array(), fade_start, end, texel, padding: 0.0 };
        }
        uniform
    }
}

pub struct FrameData {
    /// Of frame.wgsl alone, and of that with lights.wgsl.
    pub view_layout: wgpu::BindGroupLayout,
    pub lit_layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    lights: wgpu::Buffer,
    clusters: wgpu::Buffer,
    /// What those two are filled from.
    ordered: Vec<LightData>,
    cells: Clusters,
    shadow_sampler: wgpu::Sampler,
    /// It clamps to the edge.
    pub linear_sampler: wgpu::Sampler,
    pub poses: wgpu::Buffer,
}

impl FrameData {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        use bindings::{COMPARISON_SAMPLER, CUBE, DEPTH_ARRAY, SAMPLER, SHARED_STORAGE, STORAGE, TEXTURE, UNIFORM};
        let view = [UNIFORM, SHARED_STORAGE];
        let lights = [
            STORAGE,
            STORAGE,
            DEPTH_ARRAY,
            DEPTH_ARRAY,
            COMPARISON_SAMPLER,
            CUBE,
            CUBE,
            TEXTURE,
            TEXTURE,
            SAMPLER,
            STORAGE,
        ];
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let comparing = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::LessEqual), ..bilinear };
        Ok(Self {
            view_layout: bindings::layout(&gpu.device, "view", &view),
            lit_layout: bindings::layout(&gpu.device, "lit view", &[&view[..], &lights].concat()),
            uniform: gpu.buffer("frame", size_of::<FrameUniform>(), BufferUsages::UNIFORM)?,
            lights: gpu.buffer("lights", size_of::<LightData>(), BufferUsages::STORAGE)?,
            clusters: gpu.buffer("clusters", 0, BufferUsages::STORAGE)?,
            ordered: Vec::new(),
            cells: Clusters::default(),
            poses: gpu.buffer("poses", 0, BufferUsages::STORAGE)?,
            shadow_sampler: gpu.device.create_sampler(&comparing),
            linear_sampler: gpu
                .device
                .create_sampler(&wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear }),
        })
    }

    /// Sets the view of the next submission. Returns how many lights reach it.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        unlit: FrameUniform,
        view: &View,
        lights: &Lights,
    ) -> Result<usize, RenderError> {
        self.cells.refill(view, &lights.reaches);
        let Clusters { ref order, global_lights, ref table, counts, tile, slicing: [scale, bias], .. } = self.cells;
        let uniform = FrameUniform {
            global_lights,
            cluster_counts: counts,
            clusters_per_pixel: 1.0 / tile as f32,
            slicing: [scale, bias],
            ..unlit
        };
        self.ordered.clear();
        self.ordered.extend(order.iter().map(|&light| lights.data[light]));
        gpu.refill(&mut self.uniform, "frame", bytemuck::bytes_of(&uniform))?;
        gpu.refill(&mut self.lights, "lights", bytemuck::cast_slice(&self.ordered))?;
        gpu.refill(&mut self.clusters, "clusters", bytemuck::cast_slice(table))?;
        Ok(order.len())
    }

    /// `uniform` is that of a shadow map, if it is not the uploaded one.
    pub fn view_group(&self, gpu: &Gpu, uniform: Option<&wgpu::Buffer>) -> wgpu::BindGroup {
        let buffers = [uniform.unwrap_or(&self.uniform), &self.poses];
        bindings::group(&gpu.device, &self.view_layout, buffers.map(wgpu::Buffer::as_entire_binding))
    }

    pub fn lit_group(
        &self,
        gpu: &Gpu,
        (assets, frame): (&Assets, &Frame),
        [sun_maps, lamp_maps]: &[wgpu::TextureView; 2],
        screen: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let [_, specular, irradiance] = assets.cubes(frame.settings.baked_environment);
        let buffers = [&self.uniform, &self.poses, &self.lights, &self.clusters].map(wgpu::Buffer::as_entire_binding);
        let shadows = [TextureView(sun_maps), TextureView(lamp_maps), Sampler(&self.shadow_sampler)];
        let textures = [specular, irradiance, &assets.brdf_table, screen].map(TextureView);
        let resources = buffers
            .into_iter()
            .chain(shadows)
            .chain(textures)
            .chain([Sampler(&self.linear_sampler), assets.illumination.as_entire_binding()]);
        bindings::group(&gpu.device, &self.lit_layout, resources)
    }
}

#[test]
fn the_struct_matches_the_shader() {
    bindings::assert_size_matches::<FrameUniform>(bloss_shaders::SKY, "Frame");
}
