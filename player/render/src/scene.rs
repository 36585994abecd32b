//! Draws one view of the scene, in one submission.

use crate::assets::{Assets, LookId};
use crate::draw_list::{DrawList, Selection};
use crate::frame::{Frame, Settings};
use crate::frame_data::{FrameData, FrameUniform};
use crate::instancing::Batch;
use crate::item::Variant;
use crate::lights::{Lights, cascades::Cascade, lighting};
use crate::passes::deferred::{DeferredPass, FORWARD_ONLY};
use crate::passes::meshes::{MeshPass, Purpose};
use crate::passes::{backdrop::BackdropPass, begin_with_depth, lines::LinePass, occlusion::OcclusionPass};
use crate::passes::{particles::ParticlePass, shadow::ShadowPass, sky::SkyPass, sprites::SpritePass, water::WaterPass};
use crate::phases::{Phase, Phases};
use crate::pools::Pool;
use crate::selection::{Detail, Region, Run};
use crate::targets::{Resumption, SceneFormat, Targets};
use crate::view::View;
use crate::{FrameStats, Gpu, RenderError};
use bloss_bundle::configs::{PostPass, RenderPath};
use bloss_bundle::shader::Shader;
use bloss_bundle::surface::feature;
use bloss_bundle::switches::{DebugView, Effect};
use std::convert::identity;

/// `BRIGHTEST` in frame.wgsl.
const BRIGHTEST: f32 = 60000.0;

/// What all the views and passes of one frame share.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub gpu: &'a Gpu,
    pub assets: &'a Assets,
    pub frame: &'a Frame,
    pub list: &'a DrawList,
    pub detail: &'a Detail<'a>,
    pub lights: &'a Lights,
    pub cascades: &'a [Cascade],
    pub format: SceneFormat,
    /// Nothing is culled, so that every pipeline gets made.
    pub is_warm_up: bool,
}

impl Job<'_> {
    pub fn triangles(&self, Batch { drawing, instances }: &Batch) -> usize {
        self.assets.mesh(drawing.mesh).layout.triangles(drawing.lod) * instances.len()
    }

    pub fn shader_of(&self, pass: &PostPass) -> Option<&(LookId, Shader)> {
        if let PostPass::Shader { shader, .. } = pass { self.assets.shaders.get(*shader as usize) } else { None }
    }
}

/// A pass that a stage pays for only once it uses it.
pub fn made<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T, RenderError>) -> Result<&mut T, RenderError> {
    match slot {
        Some(made) => Ok(made),
        absent => Ok(absent.insert(make()?)),
    }
}

/// The batches of one view.
struct Batches {
    /// The solids, for depth alone.
    depth: Vec<Batch>,
    stored: Vec<Batch>,
    solid: Vec<Batch>,
    /// For each phase, from far to near.
    late: [Vec<Batch>; Phase::ALL.len()],
    wireframe: Vec<Batch>,
}

pub struct ScenePasses {
    pub frame_data: FrameData,
    pub meshes: MeshPass,
    pub shadow: ShadowPass,
    sky: SkyPass,
    particles: ParticlePass,
    backdrop: BackdropPass,
    deferred: Option<DeferredPass>,
    occlusion: Option<OcclusionPass>,
    water: Option<WaterPass>,
    sprites: Option<SpritePass>,
    lines: Option<LinePass>,
    selection: Selection,
    /// Room for the runs that let light through.
    late: Vec<Run>,
}

impl ScenePasses {
    pub fn new(gpu: &Gpu, assets: &Assets) -> Result<Self, RenderError> {
        let frame_data = FrameData::new(gpu)?;
        let (backdrop, deferred, occlusion, water, sprites, lines, selection, late) = Default::default();
        let (meshes, particles) = (MeshPass::new(gpu, &frame_data, assets)?, ParticlePass::new(gpu, &frame_data)?);
        let (shadow, sky) = (ShadowPass::new(gpu), SkyPass::new(gpu, &frame_data));
        Ok(Self {
            frame_data,
            meshes,
            shadow,
            sky,
            particles,
            backdrop,
            deferred,
            occlusion,
            water,
            sprites,
            lines,
            selection,
            late,
        })
    }

    /// `mirrors` are the pictures that the pools show.
    pub fn submit(
        &mut self,
        job: &Job,
        view: &View,
        (pools, mirrors): (&[Pool], &[wgpu::TextureView]),
        targets: &Targets,
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let _span = tracing::info_span!("view", is_mirror = view.is_mirror).entered();
        let Job { gpu, assets, frame, format, lights, .. } = *job;
        let is_deferred = frame.settings.render.path == RenderPath::Deferred;
        let has_prepass =
            !is_deferred && frame.settings.render.depth_prepass.unwrap_or(lights.lighting & lighting::CLUSTERS != 0);
        let is_occluded = !view.is_mirror && frame.settings.occlusion.is_on() && frame.has(Effect::AmbientOcclusion);
        let mut shaders = frame.passes().filter_map(|pass| job.shader_of(pass));
        let reads_depth =
            is_occluded || !pools.is_empty() || !view.is_mirror && shaders.any(|(_, shader)| shader.reads_depth);
        stats.lights =
            self.frame_data.upload(gpu, FrameUniform::new(assets, frame, view, job.cascades), view, lights)?;
        let batches = self.prepare(job, view, pools, has_prepass || reads_depth, stats)?;
        if !pools.is_empty() {
            self.water
                .get_or_insert_with(|| WaterPass::new(gpu, &self.frame_data))
                .prepare(job, pools, mirrors, targets)?;
        }

        let (mut encoder, view_group) =
            (gpu.device.create_command_encoder(&Default::default()), self.frame_data.view_group(gpu, None));
        self.meshes.instancer.lay_out(gpu, &mut encoder, job.list)?;
        let early = [
            reads_depth.then(|| (targets.solid_depth(gpu), &[][..], &batches.depth, Purpose::Depth { samples: 1 })),
            has_prepass.then_some((&targets.depth, &[], &batches.depth, Purpose::Depth { samples: format.samples })),
            is_deferred.then(|| (&targets.depth, &targets.gbuffer(gpu)[..], &batches.stored, Purpose::Stored)),
        ];
        for (depth, colors, batches, purpose) in early.into_iter().flatten() {
            let mut pass = begin_with_depth(&mut encoder, "before lighting", (depth, 0.0), colors);
            pass.set_bind_group(0, &view_group, &[]);
            self.meshes.draw(gpu, &mut pass, (assets, frame), batches, purpose)?;
            stats.depth_draw_calls += if colors.is_empty() { batches.len() } else { 0 };
        }
        let openness = match is_occluded {
            true => made(&mut self.occlusion, || OcclusionPass::new(gpu, &self.frame_data))?.draw(
                job,
                &mut encoder,
                &view_group,
                targets,
            ),
            false => &assets.white,
        };

        let lit_group = self.frame_data.lit_group(gpu, (assets, frame), &self.shadow.maps, openness);
        let plain = plain_background(&frame.settings);
        let mut background = Some(plain.unwrap_or_default());
        if is_deferred {
            let mut pass = targets
                .begin(&mut encoder, Resumption { background: background.take(), clears_depth: None, is_last: false });
            pass.set_bind_group(0, &lit_group, &[]);
            self.deferred.get_or_insert_with(|| DeferredPass::new(gpu, &self.frame_data)).draw(job, &mut pass, targets);
        }
        let is_last = !Phase::ALL.into_iter().any(|phase| batches.needs_backdrop(phase, pools));
        let mut pass = targets
            .begin(&mut encoder, Resumption { background, clears_depth: Some(!is_deferred && !has_prepass), is_last });
        pass.set_bind_group(0, &lit_group, &[]);
        self.meshes.draw(
            gpu,
            &mut pass,
            (assets, frame),
            &batches.solid,
            Purpose::Lit { format, lighting: lights.lighting },
        )?;
        self.particles.draw(&mut pass, None, stats);
        if plain.is_none() {
            self.sky.draw(gpu, &mut pass, assets.cubes(frame.settings.baked_environment)[0], format);
        }

        for phase in Phase::ALL {
            if batches.needs_backdrop(phase, pools) {
                drop(pass);
                self.backdrop.copy(gpu, &mut encoder, targets, phase != Phase::Water);
                pass = targets
                    .begin(&mut encoder, Resumption { background: None, clears_depth: Some(false), is_last: false });
                pass.set_bind_group(
                    0,
                    &self.frame_data.lit_group(gpu, (assets, frame), &self.shadow.maps, targets.backdrop(gpu)),
                    &[],
                );
            }
            self.draw_late(job, &mut pass, (phase, &batches.late[phase as usize]), pools, stats)?;
        }
        self.meshes.draw(gpu, &mut pass, (assets, frame), &batches.wireframe, Purpose::Wireframe(format))?;
        if !view.is_mirror && (job.is_warm_up || !frame.lines.is_empty()) {
            made(&mut self.lines, || LinePass::new(gpu, &self.frame_data))?.draw(job, &mut pass)?;
        }
        drop(pass);
        gpu.submit(encoder)
    }

    fn draw_late(
        &mut self,
        job: &Job,
        pass: &mut wgpu::RenderPass,
        (phase, batches): (Phase, &[Batch]),
        pools: &[Pool],
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        let purpose = Purpose::Lit { format: job.format, lighting: job.lights.lighting };
        self.meshes.draw(job.gpu, pass, (job.assets, job.frame), batches, purpose)?;
        self.sprites.iter_mut().for_each(|sprites| sprites.draw(job, pass, Some(job.format), phase, stats));
        self.particles.draw(pass, Some(phase), stats);
        if let Some(water) = self.water.as_ref().filter(|_| phase == Phase::Water && !pools.is_empty()) {
            water.draw_surfaces(job, pass, stats);
            // It goes by the depth of the solids, which would be too far for what is drawn after this.
            pools.iter().position(|pool| pool.holds_eye).into_iter().for_each(|pool| water.draw_murk(job, pass, pool));
        }
        Ok(())
    }

    /// Culls, sorts and uploads all that the view draws but water.
    fn prepare(
        &mut self,
        job: &Job,
        view: &View,
        pools: &[Pool],
        needs_depth: bool,
        stats: &mut FrameStats,
    ) -> Result<Batches, RenderError> {
        let Job { gpu, frame, list, .. } = *job;
        list.select(&Region::seen_from(view), job.detail, &mut self.selection);
        let (solids, late) = (&mut self.selection.runs, &mut self.late);
        stats.instances = solids.iter().map(|run| run.count as usize).sum();
        stats.culled = list.count() - stats.instances;
        late.clear();
        late.extend(solids.extract_if(.., |run| run.has(feature::SEE_THROUGH)));
        let distance = |run: &Run| view.camera.distance_to(run.center);
        late.sort_unstable_by(|a, b| distance(b).total_cmp(&distance(a)).then_with(|| a.order(b)));
        let phases = Phases::new(&view.camera, pools, late);
        let is_stored = |run: &Run| frame.settings.render.path == RenderPath::Deferred && !run.has(FORWARD_ONLY);
        let has_wires = |run: &&Run| {
            frame.shows(DebugView::Wireframe) && !view.is_mirror && run.drawing.variant.topology.is_triangles()
        };

        let (instancer, solids, late) = (&mut self.meshes.instancer, solids.iter(), late.iter());
        let batches = Batches {
            depth: instancer.batch(solids.clone().filter(|_| needs_depth), Variant::for_depth),
            stored: instancer.batch(solids.clone().filter(|run| is_stored(run)), identity),
            solid: instancer.batch(solids.clone().filter(|run| !is_stored(run)), identity),
            late: Phase::ALL
                .map(|phase| instancer.batch(late.clone().filter(|run| phases.of_run(run) == phase), identity)),
            wireframe: instancer.batch(solids.chain(late).filter(has_wires), Variant::bare),
        };
        let drawn = batches.stored.iter().chain(&batches.solid).chain(batches.late.iter().flatten());
        drawn.for_each(|batch| stats.add_draw(job.triangles(batch)));

        self.particles.prepare(job, view, &phases)?;
        if self.sprites.is_some() || !frame.sprites.is_empty() {
            let frame_data = &self.frame_data;
            made(&mut self.sprites, || SpritePass::new(gpu, &frame_data.lit_layout, frame_data))?
                .prepare(job, view, &phases)?;
        }
        Ok(batches)
    }
}

impl Batches {
    fn needs_backdrop(&self, phase: Phase, pools: &[Pool]) -> bool {
        match phase {
            Phase::Water => !pools.is_empty(),
            Phase::Glass | Phase::FarGlass => !self.late[phase as usize].is_empty(),
            _ => false,
        }
    }
}

/// The exposed colour behind the scene, unless a sky is drawn there.
fn plain_background(Settings { environment, baked_environment, render, .. }: &Settings) -> Option<[f32; 3]> {
    let flat = baked_environment.is_none().then(|| environment.color.map(|part| part * environment.intensity));
    Some(environment.background.or(flat)?.map(|part| (part * render.exposure).min(BRIGHTEST)))
}
