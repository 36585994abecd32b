//! A player's pictures, and the frames that it describes to the renderer.

use super::Player;
use super::graphics::Graphics;
use crate::Error;
use bloss_bundle::Bounds;
use bloss_bundle::configs::PostPass;
use bloss_bundle::rig::Posture;
use bloss_bundle::switches::DebugView;
use bloss_render::{
    Camera, Emitter, Frame, FrameStats, Gpu, Instance, Label, LineEnd, Particle, Picture, PlacedPanel, PlacedSprite,
    PlacedWater, Renderer, Settings,
};
use bloss_sim::{ColliderState, Simulation, Viewpoint, VisibleModel, VisibleParticle};
use std::sync::Arc;
use wgpu::TextureFormat;

impl Player {
    /// Draws the current tick.
    pub fn capture(&mut self, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        self.capture_from(self.viewpoint(), width, height)
    }

    /// Draws the current tick as it looks from elsewhere. If the graphics device is lost, it tries a new one.
    pub fn capture_from(&mut self, view: Viewpoint, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        let frame = self.frame_from(view, 1.0);
        let attempt = |player: &mut Self| Ok(player.renderer()?.capture(&frame, width, height)?);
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
        let playing = self.simulation.stage();
        for stage in (0..self.bundle.stages().len()).filter(|&stage| stage != playing) {
            self.graphics.warm_up(&self.bundle, stage, self.showcase(stage), format)?;
        }
        self.load_stage_pipelines(format)
    }

    pub(crate) fn load_stage_pipelines(&mut self, format: TextureFormat) -> Result<(), Error> {
        let stage = self.simulation.stage();
        let frames = if self.simulation.shows_all() { vec![self.frame(1.0)] } else { self.showcase(stage) };
        self.renderer()?;
        self.graphics.warm_up(&self.bundle, stage, frames, format)
    }

    /// A frame with one of everything that the stage can show, and another if it has passes that are off.
    fn showcase(&self, stage: usize) -> Vec<Frame> {
        let simulation = Simulation::showcase(&self.bundle, stage);
        let settings = self.choices.settings(&self.bundle, &simulation);
        let passes = PostPass::all_of(&self.bundle.stages()[stage]);
        let with_all = (passes.len() > settings.passes.len()).then(|| Settings { passes, ..settings.clone() });
        let frame = |settings| describe(&simulation, settings, simulation.viewpoint(1.0), 1.0);
        [settings].into_iter().chain(with_all).map(frame).collect()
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
        self.simulation.for_each_model(1.0, |VisibleModel { serial, model, transform, posture, .. }| {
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

    pub(crate) fn renderer(&mut self) -> Result<&mut Renderer, Error> {
        self.graphics.renderer(&self.bundle, self.simulation.stage(), self.simulation.coming_stage())
    }

    /// Describes the moment `blend` of the way from the previous tick to the current one.
    pub(crate) fn frame(&self, blend: f32) -> Frame {
        self.frame_from(self.simulation.viewpoint(blend), blend)
    }

    fn frame_from(&self, view: Viewpoint, blend: f32) -> Frame {
        let mut frame = describe(&self.simulation, self.choices.settings(&self.bundle, &self.simulation), view, blend);
        if let Some((model, pose)) = &self.held_pose {
            frame.instances.iter_mut().filter(|each| each.model == *model).for_each(|each| each.posture = pose.clone());
        }
        frame
    }
}

fn describe(simulation: &Simulation, settings: Settings, view: Viewpoint, blend: f32) -> Frame {
    let Viewpoint { eye, forward, up, fov, near, far, height } = view;
    let mut frame = Frame::new(settings, Camera { eye, forward, up, fov, near, far, height });
    (frame.seconds, frame.lights) = (simulation.seconds_at(blend), simulation.lights(blend));
    simulation.for_each_model(
        blend,
        |VisibleModel { entity, model, transform, shape_scale, overrides, posture, shader, .. }| {
            frame.instances.push(Instance {
                entity,
                model,
                transform,
                shape_scale: Some(shape_scale),
                overrides,
                posture,
                shader,
            });
        },
    );
    simulation.for_each_water(blend, |water, placement| {
        frame.waters.push(PlacedWater { settings: water.clone(), placement })
    });
    simulation.for_each_sprite(blend, |sheet, sprite, placement| {
        frame.sprites.push(PlacedSprite { sheet, settings: Arc::clone(sprite), placement });
    });
    simulation.for_each_emitter(blend, |settings, texture, particles| {
        let particles = particles.map(|VisibleParticle { position, radius, color, roll, stretch }| Particle {
            position: position.into(),
            radius,
            color: color.into(),
            roll,
            stretch: stretch.into(),
        });
        frame.emitters.push(Emitter { settings: settings.clone(), texture, particles: particles.collect() });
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
    frame
}
