use crate::Error;
use bloss_bundle::Bundle;
use bloss_bundle::stage::Stage;
use bloss_render::{Camera, Frame, FrameStats, Gpu, Instance, Light, Picture, Renderer, Settings};
use bloss_sim::{Input, Simulation, State, Viewpoint, VisibleLight, VisibleModel};

/// One stage of a bundle, being played. It needs a graphics driver only for pictures.
pub struct Player {
    bundle: Bundle,
    stage: usize,
    simulation: Simulation,
    gpu: Option<Gpu>,
    renderer: Option<Renderer>,
    /// The renderer still holds the assets of an earlier bundle.
    is_stale: bool,
}

impl Player {
    /// Tick 0 of the bundle's first stage.
    pub fn new(bundle: Bundle, seed: u64) -> Self {
        Self::at(bundle, 0, seed)
    }

    /// Tick 0 of the named stage.
    pub fn with_stage(bundle: Bundle, name: &str, seed: u64) -> Result<Self, Error> {
        let names: Vec<&str> = bundle.stages().iter().map(|stage| stage.name.as_str()).collect();
        let stage = names
            .iter()
            .position(|&each| each == name)
            .ok_or_else(|| Error::UnknownStage(name.to_owned(), names.join(", ")))?;
        Ok(Self::at(bundle, stage, seed))
    }

    fn at(bundle: Bundle, stage: usize, seed: u64) -> Self {
        let simulation = Simulation::new(&bundle, &bundle.stages()[stage], seed);
        Self { bundle, stage, simulation, gpu: None, renderer: None, is_stale: false }
    }

    /// Starts another bundle from its tick 0, keeping the graphics device and its compiled shaders.
    pub fn swap_bundle(&mut self, bundle: Bundle, seed: u64) {
        *self =
            Self { gpu: self.gpu.take(), renderer: self.renderer.take(), is_stale: true, ..Self::new(bundle, seed) };
    }

    /// Goes back to tick 0 of the stage.
    pub fn restart(&mut self, seed: u64) {
        self.simulation = Simulation::new(&self.bundle, self.stage(), seed);
    }

    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    pub fn seed(&self) -> u64 {
        self.simulation.seed()
    }

    pub fn step(&mut self, input: &Input) {
        self.simulation.step(input);
    }

    pub fn tick(&self) -> u64 {
        self.simulation.tick()
    }

    /// The length of a tick, in seconds.
    pub fn timestep(&self) -> f32 {
        self.simulation.timestep()
    }

    pub fn state(&self) -> State {
        self.simulation.state()
    }

    /// The `hash` of [`state`](Self::state), without the cost of the rest.
    pub fn hash(&self) -> String {
        self.simulation.hash()
    }

    /// The view that [`capture`](Self::capture) draws.
    pub fn viewpoint(&self) -> Viewpoint {
        self.simulation.viewpoint(1.0)
    }

    /// The view from the first entity of this name that has a camera.
    pub fn viewpoint_of(&self, entity: &str) -> Option<Viewpoint> {
        self.simulation.view_from(Some(entity), 1.0)
    }

    /// Draws the current tick.
    pub fn capture(&mut self, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        self.capture_from(self.viewpoint(), width, height)
    }

    /// Draws the current tick as it looks from elsewhere.
    pub fn capture_from(&mut self, view: Viewpoint, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        let frame = self.frame_from(view, 1.0);
        Ok(self.renderer()?.capture(&frame, width, height)?)
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.bundle.stages()[self.stage]
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// Draws on this device from now on. Its type is internal, and so no promise.
    #[doc(hidden)]
    pub fn use_gpu(&mut self, gpu: Gpu) {
        (self.renderer, self.gpu) = (None, Some(gpu));
    }

    pub(crate) fn renderer(&mut self) -> Result<&mut Renderer, Error> {
        let gpu = match &mut self.gpu {
            Some(gpu) => gpu,
            absent => absent.insert(Gpu::headless()?),
        };
        let renderer = match self.renderer.take() {
            Some(mut renderer) if self.is_stale => renderer.swap_bundle(&self.bundle).map(|()| renderer)?,
            Some(renderer) => renderer,
            None => Renderer::new(gpu, &self.bundle)?,
        };
        self.is_stale = false;
        Ok(self.renderer.insert(renderer))
    }

    /// Describes the moment `blend` of the way from the previous tick to the current one.
    pub(crate) fn frame(&self, blend: f32) -> Frame {
        self.frame_from(self.simulation.viewpoint(blend), blend)
    }

    fn frame_from(&self, Viewpoint { eye, forward, up, fov, near, far }: Viewpoint, blend: f32) -> Frame {
        let (mut instances, mut lights) = (Vec::new(), Vec::new());
        self.simulation.for_each_model(blend, |VisibleModel { model, transform, material }| {
            instances.push(Instance { model, transform, material })
        });
        self.simulation.for_each_light(blend, |light| {
            lights.push(match light {
                VisibleLight::Directional { direction, color, casts_shadows } => {
                    Light::Directional { direction, color, casts_shadows }
                }
                VisibleLight::Point { position, color } => Light::Point { position, color },
            });
        });
        Frame {
            settings: Settings::of(self.stage()),
            camera: Camera { eye, forward, up, fov, near, far },
            instances,
            lights,
        }
    }
}
