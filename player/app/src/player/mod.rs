mod drawing;
mod switching;

use crate::Error;
use bloss_bundle::Bundle;
use bloss_bundle::rig::{ClipMoment, Posture, Rig};
use bloss_bundle::stage::Stage;
use bloss_bundle::switches::Switches;
use bloss_render::{Gpu, Renderer, Settings};
use bloss_sim::{Input, Simulation, SoundCommand, State, Viewpoint, Voice};

/// One stage of a bundle, being played. It needs a graphics driver only for pictures.
pub struct Player {
    bundle: Bundle,
    stage: usize,
    simulation: Simulation,
    settings: Settings,
    switches: Switches,
    /// Shows a model in this pose, whatever the simulation says.
    held_pose: Option<(u32, Posture)>,
    gpu: Option<Gpu>,
    renderer: Option<Renderer>,
    /// The renderer still holds the assets of an earlier bundle.
    is_stale: bool,
}

fn stage_index(bundle: &Bundle, name: &str) -> Result<usize, Error> {
    let names: Vec<&str> = bundle.stages().iter().map(|stage| stage.name.as_str()).collect();
    names.iter().position(|&each| each == name).ok_or_else(|| Error::UnknownStage(name.to_owned(), names.join(", ")))
}

impl Player {
    /// Tick 0 of the bundle's first stage.
    pub fn new(bundle: Bundle, seed: u64) -> Self {
        Self::at(bundle, 0, seed)
    }

    /// Tick 0 of the named stage.
    pub fn with_stage(bundle: Bundle, name: &str, seed: u64) -> Result<Self, Error> {
        let stage = stage_index(&bundle, name)?;
        Ok(Self::at(bundle, stage, seed))
    }

    fn at(bundle: Bundle, stage: usize, seed: u64) -> Self {
        let (simulation, settings) =
            (Simulation::new(&bundle, &bundle.stages()[stage], seed), Settings::of(&bundle.stages()[stage]));
        Self {
            bundle,
            stage,
            simulation,
            settings,
            switches: Switches::default(),
            held_pose: None,
            gpu: None,
            renderer: None,
            is_stale: false,
        }
    }

    /// Goes to tick 0 of another stage of the bundle. Its assets are on the graphics device already.
    pub fn change_stage(&mut self, name: &str) -> Result<(), Error> {
        self.stage = stage_index(&self.bundle, name)?;
        self.settings = Settings::of(self.stage());
        self.restart(self.seed());
        Ok(())
    }

    /// Starts another bundle from its tick 0, keeping the graphics device and its compiled shaders.
    pub fn swap_bundle(&mut self, bundle: Bundle, seed: u64) {
        *self =
            Self { gpu: self.gpu.take(), renderer: self.renderer.take(), is_stale: true, ..Self::new(bundle, seed) };
    }

    /// Starts a new build of the same scenes, at the same stage if that is still there, and keeps the view.
    pub(crate) fn reload(&mut self, bundle: Bundle) {
        let stage = stage_index(&bundle, &self.stage().name).ok();
        let mut new = Self::at(bundle, stage.unwrap_or(0), self.seed());
        if stage.is_some() {
            new.simulation.keep_view(&self.simulation);
        }
        *self = Self {
            gpu: self.gpu.take(),
            renderer: self.renderer.take(),
            is_stale: true,
            switches: self.switches,
            ..new
        };
    }

    /// Goes back to tick 0 of the stage.
    pub fn restart(&mut self, seed: u64) {
        self.simulation = Simulation::new(&self.bundle, self.stage(), seed);
        self.held_pose = None;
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

    /// The time since tick 0.
    pub fn seconds(&self) -> f64 {
        self.simulation.seconds()
    }

    /// Sets a `parameter`, or `hitpoints`, on every entity of the name. Returns whether any has it.
    /// Replays do not record this.
    pub fn set_parameter(&mut self, entity: &str, name: &str, value: f32) -> bool {
        self.simulation.set_parameter(entity, name, value)
    }

    /// Plays, stops or fades every sound of the name. Returns whether there is any. Replays do not
    /// record this.
    pub fn command_sound(&mut self, name: &str, command: SoundCommand) -> bool {
        self.simulation.command_sound(Some(name), command)
    }

    pub fn stop_all_sounds(&mut self) {
        self.simulation.command_sound(None, SoundCommand::Stop);
    }

    pub(crate) fn voices(&self) -> Vec<Voice> {
        self.simulation.voices()
    }

    /// Draws a model of the bundle at a moment of one of its clips, until the next restart.
    #[doc(hidden)]
    pub fn hold_pose(&mut self, model: u32, clip: u32, seconds: f32) {
        let rig = self.bundle.manifest().models.get(model as usize).map(|model| Rig::new(&self.bundle, model));
        self.held_pose = rig.map(|rig| (model, Posture::Posed(rig.pose([ClipMoment { clip, seconds, weight: 1.0 }]))));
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

    pub(crate) fn stage(&self) -> &Stage {
        &self.bundle.stages()[self.stage]
    }
}
