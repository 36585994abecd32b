use crate::components::{Heading, Pose, PreviousPose};
use crate::controller::{self, Input};
use crate::state::{self, State};
use crate::{physics, spawn};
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
}

impl Simulation {
    /// Tick 0 of one of the bundle's stages.
    pub fn new(bundle: &Bundle, stage: &Stage, seed: u64) -> Self {
        let timestep = stage.config::<Physics>().timestep;
        Self { world: spawn::world(bundle, stage), stage: stage.name.clone(), seed, tick: 0, timestep }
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
        self.tick += 1;
    }

    pub fn state(&self) -> State {
        state::capture(&self.world, &self.stage, self.seed, self.tick)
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
