//! The bind group of frame.wgsl: camera, lights, shadow maps and environment.

use crate::assets::Assets;
use crate::cascades::Cascade;
use crate::frame::{Frame, Light};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::stage::MAX_CASCADES;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CascadeUniform {
    matrix: [f32; 16],
    fade_start: f32,
    end: f32,
    texel: f32,
    padding: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FrameUniform {
    view_projection: [f32; 16],
    eye: [f32; 3],
    exposure: f32,
    forward: [f32; 3],
    light_count: u32,
    right: [f32; 3],
    cascade_count: u32,
    up: [f32; 3],
    shadow_softness: f32,
    environment_tint: [f32; 3],
    last_specular_mip: f32,
    to_shadow_light: [f32; 4],
    environment_turn: [f32; 2],
    fog: [f32; 2],
    sky_tint: [f32; 4],
    cascades: [CascadeUniform; MAX_CASCADES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightData {
    place: [f32; 4],
    color: [f32; 3],
    is_shadowed: u32,
    cone: [f32; 4],
    inverse_range_squared: f32,
    padding: [f32; 3],
}

impl From<&Light> for LightData {
    fn from(light: &Light) -> Self {
        let (place, color, is_shadowed, range, cone) = match *light {
            Light::Directional { direction, color, casts_shadows } => {
                ((-direction).extend(0.0), color, casts_shadows, None, None)
            }
            Light::Point { position, color, range, cone } => (position.extend(1.0), color, false, range, cone),
        };
        let cone = cone.map_or(Vec4::W, |(axis, angles)| {
            let [inner, outer] = angles.map(|angle| angle.to_radians().cos());
            (-axis).extend(-outer) / (inner - outer).max(1e-3)
        });
        Self {
            place: place.into(),
            color: color.into(),
            is_shadowed: is_shadowed.into(),
            cone: cone.into(),
            inverse_range_squared: range.map_or(0.0, |range| range.max(1e-6).powi(-2)),
            padding: [0.0; 3],
        }
    }
}

pub struct FrameData {
    pub layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    lights: wgpu::Buffer,
    shadow_sampler: wgpu::Sampler,
    /// It clamps to the edge.
    pub linear_sampler: wgpu::Sampler,
    /// The joints and morph weights of every instance.
    pub poses: wgpu::Buffer,
}

impl FrameData {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        use bindings::{COMPARISON_SAMPLER, CUBE, DEPTH_ARRAY, SAMPLER, STORAGE, TEXTURE, UNIFORM, VERTEX_STORAGE};
        let types =
            [UNIFORM, STORAGE, DEPTH_ARRAY, COMPARISON_SAMPLER, CUBE, CUBE, CUBE, TEXTURE, SAMPLER, VERTEX_STORAGE];
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let comparing = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::LessEqual), ..bilinear };
        Ok(Self {
            layout: bindings::layout(&gpu.device, "frame", &types),
            uniform: gpu.buffer("frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM)?,
            lights: gpu.buffer("lights", size_of::<LightData>(), wgpu::BufferUsages::STORAGE)?,
            poses: gpu.buffer("poses", size_of::<[f32; 4]>(), wgpu::BufferUsages::STORAGE)?,
            shadow_sampler: gpu.device.create_sampler(&comparing),
            linear_sampler: gpu
                .device
                .create_sampler(&wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear }),
        })
    }

    pub fn bind(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        frame: &Frame,
        aspect: f32,
        cascades: &[Cascade],
        shadow_maps: &wgpu::TextureView,
    ) -> Result<wgpu::BindGroup, RenderError> {
        let (camera, config) = (&frame.camera, &frame.settings.environment);
        let baked = frame.settings.baked_environment.and_then(|index| assets.environments.get(index as usize));
        let cubes = baked
            .map(|baked| [baked.sky, baked.specular, baked.irradiance].map(|cube| &assets.textures[cube as usize]));
        let [sky, specular, irradiance] = cubes.unwrap_or([&assets.white_cube; 3]);
        let (half_view, (sin, cos)) = (camera.half_view(aspect), config.rotation.to_radians().sin_cos());
        let (light_direction, shadow_softness) =
            frame.shadow_light().map_or((Vec3::ZERO, 0.0), |(direction, plan)| (direction, plan.softness));
        let sky_tint = Vec3::from(baked.map_or(config.color, |baked| [baked.scale; 3])) * config.intensity;
        let mut uniform = FrameUniform {
            view_projection: camera.view_projection(aspect).to_cols_array(),
            eye: camera.eye.into(),
            exposure: frame.settings.render.exposure,
            forward: camera.forward.into(),
            light_count: frame.lights.len() as u32,
            right: (camera.forward.cross(camera.up) * half_view.x).into(),
            cascade_count: cascades.len() as u32,
            up: (camera.up * half_view.y).into(),
            shadow_softness,
            environment_tint: (sky_tint * Vec3::from(frame.settings.ambient_tint)).into(),
            last_specular_mip: (specular.texture().mip_level_count() - 1) as f32,
            to_shadow_light: (-light_direction).extend(0.0).into(),
            environment_turn: [cos, sin],
            fog: frame.fog().map_or([0.0; 2], |[min, max]| [max, 1.0 / (max - min).max(1e-6)]),
            sky_tint: sky_tint.extend(0.0).into(),
            cascades: Zeroable::zeroed(),
        };
        for (slot, &Cascade { matrix, fade_start, end, texel }) in uniform.cascades.iter_mut().zip(cascades) {
            *slot = CascadeUniform { matrix: matrix.to_cols_array(), fade_start, end, texel, padding: 0.0 };
        }
        let lights: Vec<LightData> = frame.lights.iter().map(LightData::from).collect();
        gpu.refill(&mut self.uniform, "frame", bytemuck::bytes_of(&uniform))?;
        gpu.refill(&mut self.lights, "lights", bytemuck::cast_slice(&lights))?;

        let resources = [
            self.uniform.as_entire_binding(),
            self.lights.as_entire_binding(),
            TextureView(shadow_maps),
            Sampler(&self.shadow_sampler),
            TextureView(sky),
            TextureView(specular),
            TextureView(irradiance),
            TextureView(&assets.brdf_table),
            Sampler(&self.linear_sampler),
            self.poses.as_entire_binding(),
        ];
        Ok(bindings::group(&gpu.device, &self.layout, resources))
    }
}

#[test]
fn the_structs_match_the_shader() {
    bindings::assert_size_matches::<FrameUniform>(bloss_shaders::FORWARD, "Frame");
    bindings::assert_size_matches::<LightData>(bloss_shaders::FORWARD, "Light");
}
