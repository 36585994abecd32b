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
        Self { bundle, stage, simulation, gpu: None, renderer: None }
    }

    /// Starts another bundle from its tick 0, keeping the graphics device.
    pub fn swap_bundle(&mut self, bundle: Bundle, seed: u64) {
        *self = Self { gpu: self.gpu.take(), ..Self::new(bundle, seed) };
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

    /// Draws the current tick.
    pub fn capture(&mut self, width: u32, height: u32) -> Result<(Picture, FrameStats), Error> {
        let frame = self.frame(1.0);
        Ok(self.renderer()?.capture(&frame, width, height)?)
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.bundle.stages()[self.stage]
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    pub(crate) fn use_gpu(&mut self, gpu: Gpu) {
        (self.renderer, self.gpu) = (None, Some(gpu));
    }

    pub(crate) fn renderer(&mut self) -> Result<&mut Renderer, Error> {
        let gpu = match &mut self.gpu {
            Some(gpu) => gpu,
            absent => absent.insert(Gpu::headless()?),
        };
        match &mut self.renderer {
            Some(renderer) => Ok(renderer),
            absent => Ok(absent.insert(Renderer::new(gpu, &self.bundle)?)),
        }
    }

    /// Describes the moment `blend` of the way from the previous tick to the current one.
    pub(crate) fn frame(&self, blend: f32) -> Frame {
        let Viewpoint { eye, forward, up, fov, near, far } = self.simulation.viewpoint(blend);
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
