//! Draws each cascade's casters into its layer of the shadow map.

use super::meshes::{self, Geometry};
use super::{PipelineState, Program, depth_test};
use crate::assets::Assets;
use crate::cascades::Cascade;
use crate::draw_list::{Batch, Variant};
use crate::surface::feature;
use crate::targets::{DEPTH_FORMAT, attachment, cleared_depth};
use crate::{Gpu, RenderError, bindings};
use bloss_bundle::stage::MAX_CASCADES;
use std::collections::HashMap;

pub struct ShadowPass {
    program: Program,
    pipelines: HashMap<Variant, wgpu::RenderPipeline>,
    /// Each cascade's matrix.
    uniforms: Vec<wgpu::Buffer>,
    layout: wgpu::BindGroupLayout,
    pub maps: wgpu::TextureView,
}

/// OpenGL takes one layer for a plain texture and six square ones for a cube.
fn layer_count(cascades: usize) -> u32 {
    if matches!(cascades, 0 | 1 | 6) { cascades.max(1) as u32 + 1 } else { cascades as u32 }
}

fn maps(gpu: &Gpu, resolution: u32, cascades: usize) -> wgpu::TextureView {
    let size = [resolution, resolution, layer_count(cascades)];
    attachment(gpu, "shadow maps", size, 1, DEPTH_FORMAT, wgpu::TextureUsages::TEXTURE_BINDING)
        .create_view(&Default::default())
}

impl ShadowPass {
    pub fn new(gpu: &Gpu, assets: &Assets) -> Result<Self, RenderError> {
        let layout = bindings::layout(&gpu.device, "cascade", &[bindings::UNIFORM, bindings::VERTEX_STORAGE]);
        let uniform = |_| gpu.buffer("cascade", size_of::<[f32; 16]>(), wgpu::BufferUsages::UNIFORM);
        let layouts = [&layout, &assets.map_layout, &assets.deformation_layout];
        Ok(Self {
            program: Program::new(gpu, "shadow", bloss_shaders::SHADOW, &layouts),
            layout,
            pipelines: HashMap::new(),
            uniforms: (0..MAX_CASCADES).map(uniform).collect::<Result<_, RenderError>>()?,
            maps: maps(gpu, 1, 0),
        })
    }

    pub fn resize(&mut self, gpu: &Gpu, resolution: u32, cascades: usize) {
        let texture = self.maps.texture();
        if (texture.width(), texture.depth_or_array_layers()) != (resolution, layer_count(cascades)) {
            self.maps = maps(gpu, resolution, cascades);
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu, variant: Variant) {
        self.pipelines.entry(variant).or_insert_with(|| {
            let bias = wgpu::DepthBiasState { constant: 2, slope_scale: 1.0, clamp: 0.0 };
            let depth = wgpu::DepthStencilState { bias, ..depth_test(wgpu::CompareFunction::Less, true) };
            let has_holes = variant.features & feature::HOLES != 0;
            let state = PipelineState { depth: Some(depth), targets: has_holes.then_some(&[]), ..Default::default() };
            meshes::pipeline(gpu, &self.program, variant, state)
        });
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        geometry: Geometry,
        cascades: &[Cascade],
        casters: &[Vec<Batch>],
    ) {
        for (layer, ((cascade, batches), buffer)) in (0..).zip(cascades.iter().zip(casters).zip(&self.uniforms)) {
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&cascade.matrix.to_cols_array()));
            let view = self.maps.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let depth_stencil_attachment = Some(cleared_depth(&view, 1.0, wgpu::StoreOp::Store));
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadow"),
                depth_stencil_attachment,
                ..Default::default()
            });
            let resources = [buffer, geometry.poses].map(wgpu::Buffer::as_entire_binding);
            pass.set_bind_group(0, &bindings::group(&gpu.device, &self.layout, resources), &[]);
            meshes::draw(&mut pass, geometry, batches, |variant| &self.pipelines[&variant]);
        }
    }
}
