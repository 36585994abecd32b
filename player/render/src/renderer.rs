//! The order of a frame.

use crate::assets::Assets;
use crate::cascades::{self, Cascade};
use crate::draw_list::{Batch, DrawList, Drawing, Frustum};
use crate::finish::Finisher;
use crate::frame::{Frame, Settings};
use crate::frame_data::FrameData;
use crate::passes::{
    forward::ForwardPass, meshes::Geometry, particles::ParticlePass, shadow::ShadowPass, sky::SkyPass,
};
use crate::targets::{SceneFormat, Targets};
use crate::{Gpu, RenderError};
use bloss_bundle::Bundle;

const MSAA_SAMPLES: u32 = 4;
/// `BRIGHTEST` in frame.wgsl.
const BRIGHTEST: f32 = 60000.0;

/// What one frame drew. An instance here is one mesh of one entity. Draw calls and triangles count
/// meshes, particles and text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    pub draw_calls: usize,
    pub instances: usize,
    pub culled: usize,
    pub triangles: usize,
    pub particles: usize,
    pub glyphs: usize,
    pub shadow_draw_calls: usize,
    pub shadow_triangles: usize,
}

/// Draws frames of one bundle at a time.
pub struct Renderer {
    pub(crate) gpu: Gpu,
    assets: Assets,
    frame_data: FrameData,
    list: DrawList,
    instances: wgpu::Buffer,
    targets: Option<Targets>,
    shadow: ShadowPass,
    forward: ForwardPass,
    sky: SkyPass,
    particles: ParticlePass,
    finisher: Finisher,
}

impl Renderer {
    pub fn new(gpu: &Gpu, bundle: &Bundle) -> Result<Self, RenderError> {
        let (assets, frame_data) = (Assets::upload(gpu, bundle)?, FrameData::new(gpu)?);
        let renderer = Self {
            gpu: gpu.clone(),
            list: DrawList::default(),
            instances: gpu.buffer("instances", 0, wgpu::BufferUsages::VERTEX)?,
            targets: None,
            shadow: ShadowPass::new(gpu, &assets)?,
            forward: ForwardPass::new(gpu, &frame_data.layout, &assets),
            sky: SkyPass::new(gpu, &frame_data.layout),
            particles: ParticlePass::new(gpu, &frame_data.layout)?,
            finisher: Finisher::new(gpu, &frame_data.linear_sampler)?,
            assets,
            frame_data,
        };
        gpu.check().map(|()| renderer)
    }

    /// Uploads another bundle's assets. Compiled pipelines are kept, as they take longest to make.
    pub fn swap_bundle(&mut self, bundle: &Bundle) -> Result<(), RenderError> {
        self.assets = Assets::upload(&self.gpu, bundle)?;
        self.gpu.check()
    }

    /// Submits the drawing of `frame` into `target`, which needs a colour format of 8 or 10 bits.
    pub fn render(&mut self, frame: &Frame, target: &wgpu::Texture) -> Result<FrameStats, RenderError> {
        let samples = if frame.settings.render.msaa { MSAA_SAMPLES } else { 1 };
        let format = SceneFormat { samples, has_fog: frame.fog().is_some() };
        let aspect = target.width() as f32 / target.height() as f32;
        self.list.rebuild(frame, &self.assets, target.height());
        let (cascades, casters) = self.prepare_shadows(frame, aspect);
        // Pipelines are made for hidden items too, so that turning the camera never waits for one.
        for same in self.list.items.chunk_by(|a, b| a.drawing.variant == b.drawing.variant) {
            self.forward.prepare(&self.gpu, same[0].drawing.variant, format);
        }
        let view = Frustum::new(frame.camera.view_projection(aspect));
        let [solid, blended] = [false, true].map(|blended| {
            self.list.batch(|item| (item.is_blended() == blended && view.touches(&item.bounds)).then_some(item.drawing))
        });

        let gpu = &self.gpu;
        gpu.refill(&mut self.instances, "instances", bytemuck::cast_slice(&self.list.instance_data))?;
        gpu.refill(&mut self.frame_data.poses, "poses", bytemuck::cast_slice(&self.list.poses))?;
        self.particles.prepare(gpu, &self.assets, frame, &view, format)?;
        let frame_group = self.frame_data.bind(gpu, &self.assets, frame, aspect, &cascades, &self.shadow.maps)?;
        let shape = ([target.width(), target.height()], format);
        self.targets.take_if(|targets| targets.shape != shape);
        let targets = self.targets.get_or_insert_with(|| Targets::new(gpu, shape));
        let geometry = Geometry { assets: &self.assets, instances: &self.instances, poses: &self.frame_data.poses };
        let background = plain_background(&frame.settings);
        gpu.check()?;

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.shadow.draw(gpu, &mut encoder, geometry, &cascades, &casters);
        let mut pass = targets.begin(&mut encoder, background.unwrap_or_default());
        pass.set_bind_group(0, &frame_group, &[]);
        self.forward.draw(&mut pass, geometry, &solid, format);
        self.particles.draw(&mut pass, true);
        if background.is_none() {
            self.sky.draw(gpu, &mut pass, format);
        }
        self.forward.draw(&mut pass, geometry, &blended, format);
        self.particles.draw(&mut pass, false);
        drop(pass);
        let target = target.create_view(&Default::default());
        let (text_calls, glyphs) = self.finisher.draw(gpu, &mut encoder, (&self.assets, frame), targets, &target)?;
        gpu.queue.submit([encoder.finish()]);
        gpu.check()?;

        let (draw_calls, instances, triangles) = self.count(solid.iter().chain(&blended));
        let (shadow_draw_calls, _, shadow_triangles) = self.count(casters.iter().flatten());
        let (particle_calls, particles, particle_triangles) = self.particles.count();
        Ok(FrameStats {
            draw_calls: draw_calls + particle_calls + text_calls,
            instances,
            culled: self.list.items.len() - instances,
            triangles: triangles + particle_triangles + 2 * glyphs,
            particles,
            glyphs,
            shadow_draw_calls,
            shadow_triangles,
        })
    }

    /// The cascades, and what casts into each.
    fn prepare_shadows(&mut self, frame: &Frame, aspect: f32) -> (Vec<Cascade>, Vec<Vec<Batch>>) {
        let Some((direction, plan)) = frame.shadow_light() else { return Default::default() };
        let cascades =
            cascades::fit(&frame.camera, aspect, direction, plan, self.list.items.iter().map(|item| item.bounds));
        self.shadow.resize(&self.gpu, plan.resolution, cascades.len());
        for same in self.list.items.chunk_by(|a, b| a.drawing.variant == b.drawing.variant) {
            same[0]
                .drawing
                .variant
                .for_shadows()
                .into_iter()
                .for_each(|variant| self.shadow.prepare(&self.gpu, variant));
        }
        let casters = cascades.iter().map(|cascade| Frustum::new(cascade.matrix)).map(|volume| {
            self.list.batch(|item| {
                let variant = item.drawing.variant.for_shadows().filter(|_| volume.touches(&item.bounds))?;
                Some(Drawing { variant, ..item.drawing })
            })
        });
        let casters = casters.collect();
        (cascades, casters)
    }

    /// Draw calls, instances and triangles.
    fn count<'a>(&self, batches: impl Iterator<Item = &'a Batch>) -> (usize, usize, usize) {
        batches.fold((0, 0, 0), |(draws, total, triangles), Batch { drawing, instances }| {
            let each = self.assets.meshes[drawing.mesh].layout.triangles(drawing.lod);
            (draws + 1, total + instances.len(), triangles + each * instances.len())
        })
    }
}

/// The exposed colour behind the scene, unless a sky is drawn there.
fn plain_background(Settings { environment, baked_environment, render, .. }: &Settings) -> Option<[f32; 3]> {
    let flat = baked_environment.is_none().then(|| environment.color.map(|part| part * environment.intensity));
    Some(environment.background.or(flat)?.map(|part| (part * render.exposure).min(BRIGHTEST)))
}
