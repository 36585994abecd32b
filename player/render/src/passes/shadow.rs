//! Draws what casts into each map of the sun and of the lamps.

use super::begin_with_depth;
use super::meshes::{MeshPass, Purpose};
use crate::draw_list::Selection;
use crate::frame_data::{FrameData, FrameUniform};
use crate::item::Variant;
use crate::scene::Job;
use crate::selection::Region;
use crate::targets::{DEPTH_FORMAT, attachment};
use crate::view::{Frustum, View};
use crate::{FrameStats, Gpu, RenderError};

pub struct ShadowPass {
    /// One for each map.
    uniforms: Vec<wgpu::Buffer>,
    selection: Selection,
    /// The sun's, and the lamps'.
    pub maps: [wgpu::TextureView; 2],
}

/// OpenGL takes one layer for a plain texture, and square ones that come in sixes for cubes.
fn layer_count(maps: usize) -> u32 {
    maps.max(2) as u32 + u32::from(maps > 0 && maps.is_multiple_of(6))
}

fn array(gpu: &Gpu, resolution: u32, maps: usize) -> wgpu::TextureView {
    let size = [resolution, resolution, layer_count(maps)];
    attachment(gpu, "shadow maps", size, 1, DEPTH_FORMAT, wgpu::TextureUsages::TEXTURE_BINDING)
        .create_view(&Default::default())
}

/// Every face casts.
fn as_caster(variant: Variant) -> Variant {
    Variant { is_double_sided: true, ..variant.for_depth() }
}

impl ShadowPass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { uniforms: Vec::new(), selection: Selection::default(), maps: [(); 2].map(|()| array(gpu, 1, 0)) }
    }

    fn resize(&mut self, gpu: &Gpu, kind: usize, resolution: u32, maps: usize) {
        let texture = self.maps[kind].texture();
        if maps > 0 && (texture.width(), texture.depth_or_array_layers()) != (resolution, layer_count(maps)) {
            self.maps[kind] = array(gpu, resolution, maps);
        }
    }

    pub fn submit(
        &mut self,
        job: &Job,
        view: &View,
        (meshes, frame_data): (&mut MeshPass, &FrameData),
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let _span = tracing::info_span!("shadows").entered();
        let Job { gpu, assets, frame, cascades, lights, .. } = *job;
        self.resize(gpu, 0, frame.settings.shadows.as_ref().map_or(1, |plan| plan.resolution), cascades.len());
        self.resize(gpu, 1, frame.settings.lamp_shadows.lamp_resolution, lights.shadows.capacity);
        let suns = (0..).zip(cascades).map(|(layer, cascade)| (0, layer, cascade.matrix, None, None));
        let lamps = (0..).zip(&lights.shadows.maps).map(|(layer, map)| (1, layer, map.matrix, map.owner, map.reach));
        let maps = suns.chain(lamps).map(|(kind, layer, matrix, owner, reach)| {
            let region = match job.is_warm_up {
                true => Region { is_shadow: true, ..Region::seen_from(view) },
                false => Region { frustum: Frustum::new(matrix), is_shadow: true, reach, owner },
            };
            job.list.select(&region, job.detail, &mut self.selection);
            (kind, layer, matrix, meshes.instancer.batch(&self.selection.runs, as_caster))
        });
        let maps: Vec<_> = maps.collect();
        if maps.is_empty() {
            return Ok(());
        }
        while self.uniforms.len() < maps.len() {
            self.uniforms.push(gpu.buffer("shadow view", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM)?);
        }

        let mut uniform = FrameUniform::new(assets, frame, view, &[]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        meshes.instancer.lay_out(gpu, &mut encoder, job.list)?;
        for ((kind, layer, matrix, batches), buffer) in maps.iter().zip(&self.uniforms) {
            uniform.view_projection = matrix.to_cols_array();
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform));
            let map = self.maps[*kind].texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: *layer,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let mut pass = begin_with_depth(&mut encoder, "shadow", (&map, 1.0), &[]);
            pass.set_bind_group(0, &frame_data.view_group(gpu, Some(buffer)), &[]);
            meshes.draw(gpu, &mut pass, (assets, frame), batches, Purpose::Shadow)?;
            stats.shadow_draw_calls += batches.len();
            stats.shadow_triangles += batches.iter().map(|batch| job.triangles(batch)).sum::<usize>();
        }
        stats.shadow_maps = maps.len();
        gpu.submit(encoder)
    }
}
