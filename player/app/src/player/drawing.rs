//! A player's pictures, and the frames that it describes to the renderer.

use super::Player;
use super::graphics::Graphics;
use crate::Error;
use bloss_bundle::Bounds;
use bloss_bundle::configs::PostPass;
use bloss_bundle::light::{PlacedLight, Source};
use bloss_bundle::rig::Posture;
use bloss_bundle::switches::DebugView;
use bloss_render::{
    Camera, Frame, FrameStats, Gpu, Instance, Label, LineEnd, Picture, PlacedPanel, PlacedSprite, PlacedWater,
    RenderError, Renderer, Settings,
};
use bloss_sim::{ColliderState, Simulation, Viewpoint};
use std::sync::Arc;
use tracing::info_span;
use wgpu::TextureFormat;

impl Player {
    /// Draws the current tick.
    pub fn capture(&mut self, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        self.capture_from(self.viewpoint(), width, height)
    }

    /// Draws the current tick as it looks from elsewhere. If the graphics device is lost, it tries a new one.
    pub fn capture_from(&mut self, view: Viewpoint, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        let attempt =
            |player: &mut Self| player.draw(view, 1.0, |renderer, frame| renderer.capture(frame, width, height));
        match attempt(self) {
            Err(_) if self.gpu().is_some_and(Gpu::is_lost) => {
                self.drop_gpu();
                attempt(self)
            }
            result => result,
        }
    }

    /// Makes every pipeline that [`capture`](Self::capture) can need, for every stage, effect and debug
    /// view. Otherwise each is made by the first picture that needs it. A window does this by itself.
    pub fn load_pipelines(&mut self) -> Result<(), Error> {
        self.load_pipelines_for(TextureFormat::Rgba8Unorm)
    }

    pub(crate) fn load_pipelines_for(&mut self, format: TextureFormat) -> Result<(), Error> {
        let _span = info_span!("warm up").entered();
        let playing = self.simulation.stage();
        for stage in (0..self.bundle.stages().len()).filter(|&stage| stage != playing) {
            self.graphics.warm_up(&self.bundle, stage, self.showcase(stage), format)?;
        }
        self.load_stage_pipelines(format)
    }

    pub(crate) fn load_stage_pipelines(&mut self, format: TextureFormat) -> Result<(), Error> {
        let stage = self.simulation.stage();
        let frames = match self.simulation.shows_all() {
            true => vec![whole_frame(&self.simulation, self.choices.settings(&self.bundle, &self.simulation))],
            false => self.showcase(stage),
        };
        self.renderer()?;
        self.graphics.warm_up(&self.bundle, stage, frames, format)
    }

    /// A frame with one of everything that the stage can show, and another if it has passes that are off.
    fn showcase(&self, stage: usize) -> Vec<Frame> {
        let simulation = Simulation::showcase(&self.bundle, stage);
        let settings = self.choices.settings(&self.bundle, &simulation);
        let passes = PostPass::all_of(&self.bundle.stages()[stage]);
        let with_all = (passes.len() > settings.passes.len()).then(|| Settings { passes, ..settings.clone() });
        [settings].into_iter().chain(with_all).map(|settings| whole_frame(&simulation, settings)).collect()
    }

    /// The size, as the bundle stores them, of the meshes and textures that the last picture had on the
    /// graphics device: those of its stage.
    pub fn asset_bytes(&self) -> usize {
        self.graphics.asset_bytes()
    }

    /// The box around each model that shows, with the `serial` of its entity.
    #[doc(hidden)]
    pub fn drawn_boxes(&self) -> Vec<(u64, Bounds)> {
        let mut boxes = Vec::new();
        self.simulation.for_each_model(|serial, Instance { model, transform, posture, .. }| {
            let bounds = self.bundle.manifest().models[model as usize].bounds_as_drawn(matches!(posture, Posture::Raw));
            boxes.push((serial, bounds.transformed(&transform)));
        });
        boxes
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.graphics.gpu.as_ref()
    }

    /// Draws on this device from now on. Its type is internal, and so no promise.
    #[doc(hidden)]
    pub fn use_gpu(&mut self, gpu: Gpu) {
        self.graphics = Graphics::on(Some(gpu));
    }

    pub(crate) fn drop_gpu(&mut self) {
        self.graphics = Graphics::on(None);
    }

    fn renderer(&mut self) -> Result<&mut Renderer, Error> {
        self.graphics.renderer(&self.bundle, self.simulation.stage(), self.simulation.coming_stage())
    }

    /// Hands `draw` the moment `blend` of the way from the previous tick to the current one.
    #[doc(hidden)]
    pub fn draw<T>(
        &mut self,
        view: Viewpoint,
        blend: f32,
        draw: impl FnOnce(&mut Renderer, &mut Frame) -> Result<T, RenderError>,
    ) -> Result<T, Error> {
        self.renderer()?;
        let (_span, describing) = (info_span!("frame").entered(), info_span!("describe").entered());
        let (settings, camera) = (self.choices.settings(&self.bundle, &self.simulation), camera(view));
        let mut frame = match self.last_frame.take() {
            Some(last) => Frame { settings, camera, frame_time: None, ..last },
            None => Frame::new(settings, camera),
        };
        // A pose that is held applies to what stands still too.
        frame.scenery =
            self.held_pose.is_none().then(|| self.simulation.scenery(frame.scenery.as_ref(), &mut frame.stirred));
        describe(&self.simulation, blend, &mut frame);
        if let Some((model, pose)) = &self.held_pose {
            frame.instances.iter_mut().filter(|each| each.model == *model).for_each(|each| each.posture = pose.clone());
        }
        drop(describing);
        let drawn = draw(self.renderer()?, &mut frame);
        self.last_frame = Some(frame);
        Ok(drawn?)
    }
}

fn camera(Viewpoint { eye, forward, up, fov, near, far, height, .. }: Viewpoint) -> Camera {
    Camera { eye, forward, up, fov, near, far, height }
}

/// One that lists every model, and has no scenery.
fn whole_frame(simulation: &Simulation, settings: Settings) -> Frame {
    let mut frame = Frame::new(settings, camera(simulation.viewpoint(1.0)));
    describe(simulation, 1.0, &mut frame);
    frame
}

/// Replaces the frame's lists, and uses their memory again.
fn describe(simulation: &Simulation, blend: f32, frame: &mut Frame) {
    frame.seconds = simulation.seconds_at(blend);
    simulation.fill_lights(blend, &mut frame.lights);
    // Only one light has the sun's shadow maps.
    let is_caster = |light: &PlacedLight| light.casts_shadows && matches!(light.source, Source::Directional(_));
    let casts_shadows = frame.settings.shadows.is_some() && !frame.lights.iter().any(is_caster);
    frame.lights.extend(frame.settings.lifted_sun.map(|sun| PlacedLight { casts_shadows, ..sun }));
    simulation.fill_models(blend, frame.scenery.is_none(), &mut frame.instances);
    simulation.fill_emitters(blend, &mut frame.emitters);
    frame.waters.clear();
    frame.sprites.clear();
    frame.panels.clear();
    frame.labels.clear();
    frame.lines.clear();
    simulation.for_each_water(blend, |water, placement| {
        frame.waters.push(PlacedWater { settings: water.clone(), placement })
    });
    simulation.for_each_sprite(blend, |sheet, sprite, placement| {
        frame.sprites.push(PlacedSprite { sheet, settings: Arc::clone(sprite), placement });
    });
    simulation.for_each_panel(blend, |settings, center| frame.panels.push(PlacedPanel { settings, center }));
    simulation.for_each_text(blend, |font, text, is_centred| frame.labels.push(Label { font, text, is_centred }));
    simulation.for_each_debug_line(|ends, color| {
        frame.lines.push(ends.map(|end| LineEnd { position: end.into(), color: color.into() }));
    });
    if frame.settings.switches.shows(DebugView::Colliders) {
        simulation.for_each_collider_edge(blend, |edge, state| {
            let color = match state {
                ColliderState::Free => [0.0, 1.0, 0.0],
                ColliderState::Touching => [1.0, 0.0, 0.0],
                ColliderState::Trigger => [1.0, 1.0, 0.0],
                ColliderState::Navmesh => [0.0, 0.6, 1.0],
            };
            frame.lines.push(edge.map(|end| LineEnd { position: end.into(), color }));
        });
    }
}
