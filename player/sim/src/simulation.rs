use crate::components::{Heading, Pose, PreviousPose};
use crate::state::{self, State};
use crate::{Input, controller, physics, spawn};
use bloss_bundle::Bundle;
use bloss_bundle::configs::Physics;
use bloss_bundle::stage::Stage;
use shipyard::{IntoIter, View, ViewMut, World};

pub struct Simulation {
    pub(crate) world: World,
    stage: String,
    seed: u64,
    tick: u64,
    timestep: f32,
    last_input: Input,
}

impl Simulation {
    /// Tick 0 of one of the bundle's stages.
    pub fn new(bundle: &Bundle, stage: &Stage, seed: u64) -> Self {
        let timestep = stage.config::<Physics>().timestep;
        let world = spawn::world(bundle, stage);
        Self { world, stage: stage.name.clone(), seed, tick: 0, timestep, last_input: Input::default() }
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of a tick, in seconds.
    pub fn timestep(&self) -> f32 {
        self.timestep
    }

    pub fn step(&mut self, input: &Input) {
        self.world.run(remember_poses);
        self.world.run_with_data(controller::fly, (input, self.timestep));
        self.world.run(physics::step);
        self.last_input.clone_from(input);
        self.tick += 1;
    }

    pub fn state(&self) -> State {
        State {
            tick: self.tick,
            stage: self.stage.clone(),
            seed: self.seed,
            hash: self.hash(),
            input: self.last_input.clone(),
            entities: state::entities(&self.world),
        }
    }

    /// The state's `hash`, without the cost of the rest.
    pub fn hash(&self) -> String {
        state::hash(&self.world, self.tick)
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }
}

fn remember_poses(poses: View<Pose>, mut previous: ViewMut<PreviousPose>, mut headings: ViewMut<Heading>) {
    for (pose, previous) in (&poses, &mut previous).iter() {
        previous.0 = *pose;
    }
    for heading in (&mut headings).iter() {
        heading.previous = heading.look;
    }
}
