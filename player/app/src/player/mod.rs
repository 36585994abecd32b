mod drawing;
mod embedded;
mod graphics;
mod setup;
mod switching;

pub use setup::Setup;

use crate::{Error, console};
use bloss_bundle::Bundle;
use bloss_bundle::rig::{ClipMoment, Posture, Rig};
use bloss_bundle::stage::Stage;
use bloss_sim::{Ending, Input, Simulation, SoundCommand, State, Viewpoint};
use graphics::Graphics;
use setup::stage_index;
use switching::Choices;

/// A bundle, being played. It needs a graphics driver only for pictures. What its scripts print goes to standard error.
pub struct Player {
    bundle: Bundle,
    setup: Setup,
    /// The one that a restart goes to.
    first_stage: usize,
    simulation: Simulation,
    choices: Choices,
    /// Shows a model in this pose, whatever the simulation says.
    held_pose: Option<(u32, Posture)>,
    graphics: Graphics,
    /// The next one uses its memory.
    last_frame: Option<bloss_render::Frame>,
}

impl Player {
    /// Tick 0 of the bundle's first stage.
    pub fn new(bundle: Bundle, seed: u64) -> Self {
        let setup = Setup::new().seed(seed);
        Self::around(Simulation::new(&bundle, 0, setup.for_simulation()), bundle, setup)
    }

    /// Tick 0 of the named stage.
    pub fn with_stage(bundle: Bundle, name: &str, seed: u64) -> Result<Self, Error> {
        Self::start(bundle, Setup::new().stage(name).seed(seed))
    }

    /// Tick 0, as `setup` says.
    pub fn start(bundle: Bundle, setup: Setup) -> Result<Self, Error> {
        setup.game.check(&bundle).map_err(Error::UnfitBundle)?;
        let stage = setup.stage.as_ref().map_or(Ok(0), |name| stage_index(&bundle, name))?;
        Ok(Self::around(Simulation::new(&bundle, stage, setup.for_simulation()), bundle, setup))
    }

    /// Goes on from what [`save`](Self::save) returned, which has its own stage and seed.
    pub fn load(bundle: Bundle, save: &[u8], setup: Setup) -> Result<Self, Error> {
        setup.game.check(&bundle).map_err(Error::UnfitBundle)?;
        Ok(Self::around(Simulation::load(save, &bundle, setup.for_simulation())?, bundle, setup))
    }

    fn around(simulation: Simulation, bundle: Bundle, setup: Setup) -> Self {
        let (first_stage, (choices, held_pose, graphics, last_frame)) = (simulation.stage(), Default::default());
        let mut player = Self { bundle, setup, first_stage, simulation, choices, held_pose, graphics, last_frame };
        player.print();
        player
    }

    /// What scripts print goes to standard error, which leaves standard output to results.
    fn print(&mut self) {
        self.simulation.take_printed().iter().for_each(|line| console::tell(line));
    }

    /// The whole state of the game. It fails after a script's error, and if a script keeps what is not plain data.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        let saved = match self.ending() {
            Some(Ending::Failed(failure)) => Err(failure.clone()),
            _ => self.simulation.save(),
        };
        saved.map_err(|failure| Error::Failed(Box::new(failure)))
    }

    /// Goes to tick 0 of another stage of the bundle, and keeps the scripts' `game` table.
    pub fn change_stage(&mut self, name: &str) -> Result<(), Error> {
        self.first_stage = stage_index(&self.bundle, name)?;
        self.simulation.restart_at(self.first_stage);
        self.held_pose = None;
        self.print();
        Ok(())
    }

    /// Starts another bundle from its tick 0, keeping the graphics device and its compiled shaders.
    /// Switches go back to their defaults. The [`Game`](crate::Game) stays, and is not checked against this bundle.
    pub fn swap_bundle(&mut self, bundle: Bundle, seed: u64) {
        (self.bundle, self.first_stage, self.choices) = (bundle, 0, Choices::default());
        self.graphics.forget_bundle();
        self.restart(seed);
    }

    /// Goes on in a new build of the same scenes, keeping what can be kept.
    pub(crate) fn reload(&mut self, bundle: Bundle) {
        self.simulation = self.simulation.reloaded(&bundle);
        (self.bundle, self.first_stage) = (bundle, self.simulation.stage());
        self.graphics.forget_bundle();
        self.print();
    }

    /// Starts a new run, at the stage where this one started or that [`change_stage`](Self::change_stage) chose.
    pub fn restart(&mut self, seed: u64) {
        self.setup.seed = seed;
        self.simulation = Simulation::new(&self.bundle, self.first_stage, self.setup.for_simulation());
        self.held_pose = None;
        self.print();
    }

    /// The one that is playing.
    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    /// What particles and scripts draw their random numbers from.
    pub fn seed(&self) -> u64 {
        self.simulation.seed()
    }

    /// Runs one tick. Once the game has [ended](Self::ending), only the count of ticks goes on.
    pub fn step(&mut self, input: &Input) {
        self.simulation.step(input);
        self.print();
    }

    /// Why the game has stopped, if it has: it was quit, or a script or a system failed.
    pub fn ending(&self) -> Option<&Ending> {
        self.simulation.ending()
    }

    /// The name of the stage that is playing.
    pub fn stage_name(&self) -> &str {
        &self.stage().name
    }

    /// The ticks since that stage began, or since a save was loaded.
    pub fn ticks_in_stage(&self) -> u64 {
        self.simulation.ticks_in_stage()
    }

    /// The entities, with the components that [`ecs`](crate::ecs) lists.
    pub fn world(&self) -> &shipyard::World {
        self.simulation.world()
    }

    /// The ticks so far. It counts on through pauses and through the changes of stage that the game makes.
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

    /// Sets a `parameter`, or `hitpoints`, on every entity of the name. Returns whether any has it, and
    /// the value is finite. Replays do not record this.
    pub fn set_parameter(&mut self, entity: &str, name: &str, value: f32) -> bool {
        self.simulation.set_parameter(entity, name, value)
    }

    /// Plays, stops or fades every sound of the name. Returns whether there is any. Replays do not
    /// record this.
    pub fn command_sound(&mut self, name: &str, command: SoundCommand) -> bool {
        self.simulation.command_sound(Some(name), command)
    }

    /// Stops each sound, with its `fade_out`. Replays do not record this.
    pub fn stop_all_sounds(&mut self) {
        self.simulation.command_sound(None, SoundCommand::Stop);
    }

    #[doc(hidden)]
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Draws a model of the bundle at a moment of one of its clips, until the next restart.
    #[doc(hidden)]
    pub fn hold_pose(&mut self, model: u32, clip: u32, seconds: f32) {
        let rig = self.bundle.manifest().models.get(model as usize).map(|model| Rig::new(&self.bundle, model));
        self.held_pose = rig.map(|rig| (model, Posture::Posed(rig.pose([ClipMoment { clip, seconds, weight: 1.0 }]))));
    }

    /// What `--dump-state` writes.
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
        self.simulation.view_from(entity)
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.bundle.stages()[self.simulation.stage()]
    }
}
