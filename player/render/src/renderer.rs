//! The order of a frame: shadow maps, the views that water mirrors, the camera's view, and the finish.

use crate::assets::{Assets, Resident};
use crate::draw_list::DrawList;
use crate::finish::Finisher;
use crate::frame::Frame;
use crate::lights::{Lights, cascades, lighting};
use crate::pools::{self, MOST_MIRRORS};
use crate::scene::{Job, ScenePasses};
use crate::selection::Detail;
use crate::targets::{SceneFormat, Targets};
use crate::view::{Frustum, View};
use crate::{FrameStats, Gpu, RenderError};
use bloss_bundle::Bundle;
use bloss_bundle::switches::Effect;

const MSAA_SAMPLES: u32 = 4;

/// Draws frames of one stage at a time.
pub struct Renderer {
    pub(crate) gpu: Gpu,
    assets: Assets,
    list: DrawList,
    lights: Lights,
    scene: ScenePasses,
    finisher: Finisher,
    targets: Option<Targets>,
    mirror_targets: [Option<Targets>; MOST_MIRRORS],
    /// Every frame is drawn as if it had these kinds of lamp, so that none needs new pipelines when its first
    /// one comes or its last one goes. A warm-up adds those that it sees.
    pub lamp_kinds: u32,
}

impl Renderer {
    pub fn new(gpu: &Gpu, bundle: &Bundle, resident: Resident) -> Result<Self, RenderError> {
        let assets = Assets::bind(gpu, bundle, resident)?;
        let scene = ScenePasses::new(gpu, &assets)?;
        let finisher = Finisher::new(gpu, &scene.frame_data.linear_sampler)?;
        let (list, lights, targets, mirror_targets, lamp_kinds) = Default::default();
        gpu.check().map(|()| Self {
            gpu: gpu.clone(),
            assets,
            list,
            lights,
            scene,
            finisher,
            targets,
            mirror_targets,
            lamp_kinds,
        })
    }

    /// Draws other assets from now on. Compiled pipelines are kept, as they take longest to make.
    pub fn swap_assets(&mut self, bundle: &Bundle, resident: Resident) -> Result<(), RenderError> {
        self.assets = Assets::bind(&self.gpu, bundle, resident)?;
        self.list = DrawList::default();
        self.scene.meshes.forget_other_looks(&self.assets);
        self.finisher.post.forget_other_looks(&self.assets);
        self.gpu.check()
    }

    /// Submits the drawing of `frame` into `target`, which needs a colour format of 8 or 10 bits.
    pub fn render(&mut self, frame: &Frame, target: &wgpu::Texture) -> Result<FrameStats, RenderError> {
        self.draw(frame, target, false)
    }

    pub(crate) fn draw(
        &mut self,
        frame: &Frame,
        target: &wgpu::Texture,
        is_warm_up: bool,
    ) -> Result<FrameStats, RenderError> {
        let Self { gpu, assets, list, lights, scene, .. } = self;
        let (pipelines, render) = (gpu.count_pipelines(0), &frame.settings.render);
        let samples = if frame.settings.is_multisampled() { MSAA_SAMPLES } else { 1 };
        let format = SceneFormat { samples, has_fog: frame.fog().is_some() };
        let mut view = View::new(frame.camera, [target.width(), target.height()]);
        let (listing, detail) = (tracing::info_span!("list").entered(), &Detail::new(assets, &view, render.lod_error));
        list.rebuild(frame, assets, detail);
        if is_warm_up {
            view.frustum = Frustum::EVERYTHING;
            list.thin_out();
        }
        let (poses, kept) = (&list.extras.poses, if list.is_still_kept { list.still_lengths[1] } else { 0 });
        gpu.refill_after(
            &mut scene.frame_data.poses,
            "poses",
            bytemuck::cast_slice(poses),
            size_of_val(&poses[..kept]),
        )?;
        scene.meshes.instancer.begin_frame(gpu, list, is_warm_up)?;
        let sun = frame.shadow_light().filter(|_| frame.has(Effect::Shadows) && frame.has(Effect::DirLights));
        let cascades = sun.map(|(direction, plan)| cascades::fit(&frame.camera, view.aspect, direction, plan, list));
        lights.refill(frame, &view);
        lights.lighting |= self.lamp_kinds;
        if is_warm_up {
            self.lamp_kinds = lights.lighting & lighting::OF_LAMPS;
        }
        let cascades = &cascades.unwrap_or_default();
        let job = Job { gpu, assets, frame, list, detail, lights, cascades, format, is_warm_up };
        drop(listing);

        let mut stats = FrameStats::default();
        scene.shadow.submit(&job, &view, (&mut scene.meshes, &scene.frame_data), &mut stats)?;
        let ((pools, mirror_views), mut mirrors) = (pools::in_view(frame, &view), Vec::new());
        for (view, slot) in mirror_views.iter().zip(&mut self.mirror_targets) {
            let (targets, mut own) = (Targets::kept(slot, gpu, (view.size, format)), FrameStats::default());
            scene.submit(&job, view, (&[], &[]), targets, &mut own)?;
            stats.mirror_draw_calls += own.draw_calls + own.depth_draw_calls;
            mirrors.push(targets.light().clone());
        }
        let targets = Targets::kept(&mut self.targets, gpu, (view.size, format));
        scene.submit(&job, &view, (&pools, &mirrors), targets, &mut stats)?;
        self.finisher.submit(&job, &scene.frame_data, targets, &target.create_view(&Default::default()), &mut stats)?;
        Ok(FrameStats { new_pipelines: gpu.count_pipelines(0) - pipelines, ..stats })
    }
}
