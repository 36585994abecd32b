use crate::camera::{self, Pivot};
use crate::clock::{Clock, as_written};
use crate::components::{Basis, Heading, Name, Pose, PreviousPose};
use crate::hierarchy::{self, Followers};
use crate::machine::Machine;
use crate::parameters::{self, Gauges};
use crate::reload::Start;
use crate::sounds::{Listener, SoundCommand, Speaker, Voice};
use crate::{Input, controller, keyed, particles, physics, spawn};
use bloss_bundle::Bundle;
use bloss_bundle::configs::{Audio, Physics};
use bloss_bundle::stage::Stage;
use shipyard::{EntityId, IntoIter, UniqueView, UniqueViewMut, View, ViewMut, World};

pub struct Simulation {
    pub(crate) world: World,
    pub(crate) stage: String,
    pub(crate) clock: Clock,
    pub(crate) last_input: Input,
    pub(crate) start: Option<Start>,
    seed: u64,
    audio: Audio,
}

impl Simulation {
    /// Tick 0 of one of the bundle's stages.
    pub fn new(bundle: &Bundle, stage: &Stage, seed: u64) -> Self {
        let clock = Clock { tick: 0, timestep: as_written(stage.config::<Physics>().timestep) };
        let world = spawn::world(bundle, stage, seed, clock);
        let start = Start::of(&world);
        let simulation = Self {
            world,
            stage: stage.name.clone(),
            clock,
            last_input: Input::default(),
            start,
            seed,
            audio: stage.config(),
        };
        simulation.step_effects();
        simulation
    }

    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// The length of a tick, in seconds.
    pub fn timestep(&self) -> f32 {
        self.clock.timestep as f32
    }

    /// The time since tick 0.
    pub fn seconds(&self) -> f64 {
        self.clock.seconds()
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn step(&mut self, input: &Input) {
        self.clock.tick += 1;
        self.last_input.clone_from(input);
        self.world.run(|mut clock: UniqueViewMut<Clock>| *clock = self.clock);
        self.world.run(remember_poses);
        self.world.run_with_data(controller::steer, (input, self.timestep()));
        self.world.run(keyed::advance);
        // Colliders must know where they are going before the step, and bodies are only known after it.
        self.world.run(hierarchy::follow);
        self.world.run(hierarchy::shift_parts);
        self.world.run(physics::step);
        self.world.run(hierarchy::follow);
        self.world.run(|mut machines: ViewMut<Machine>| {
            (&mut machines).iter().with_id().for_each(|(id, machine)| machine.step(&self.gauges(id)));
        });
        if self.world.run(|followers: UniqueView<Followers>| followers.has_animated_nodes()) {
            self.world.run(hierarchy::follow);
        }
        self.world.run(camera::follow);
        self.world.run(camera::aim);
        self.step_effects();
    }

    /// These also run for tick 0, so that its picture and its sound are complete.
    fn step_effects(&self) {
        self.world.run(particles::step);
        self.world.run(|mut speakers: ViewMut<Speaker>, poses: View<Pose>, pivots: View<Pivot>| {
            let moved = pivots.iter().next().map(|pivot| pivot.now - pivot.previous).unwrap_or_default();
            let listener = Listener { position: self.viewpoint(1.0).eye, velocity: moved / self.timestep() };
            for (id, (speaker, pose)) in (&mut speakers, &poses).iter().with_id() {
                speaker.step(&self.gauges(id), pose.position, listener, &self.audio);
            }
        });
    }

    pub(crate) fn gauges(&self, id: EntityId) -> Gauges<'_> {
        Gauges { world: &self.world, input: &self.last_input, clock: self.clock, id }
    }

    pub fn voices(&self) -> Vec<Voice> {
        self.world.run(|speakers: View<Speaker>| {
            speakers.iter().with_id().flat_map(|(id, speaker)| speaker.voices(id.index(), self.clock)).collect()
        })
    }

    /// Sets a `parameter`, or `hitpoints`, on every entity of the name. Returns whether any has it.
    pub fn set_parameter(&mut self, entity: &str, name: &str, value: f32) -> bool {
        self.world.run(|names: View<Name>| {
            let named = names.iter().with_id().filter(|(_, each)| each.0 == entity);
            named.filter(|(id, _)| parameters::set(&self.world, *id, name, value)).count() > 0
        })
    }

    /// Commands every sound of the name, or with `None` all sounds. Returns whether there is any.
    pub fn command_sound(&mut self, name: Option<&str>, command: SoundCommand) -> bool {
        let next = Clock { tick: self.clock.tick + 1, ..self.clock };
        self.world.run(|mut speakers: ViewMut<Speaker>| {
            let mut found = false;
            for source in (&mut speakers).iter().flat_map(|speaker| &mut speaker.sources) {
                if name.is_none_or(|name| name == source.name()) {
                    source.obey(command, next);
                    found = true;
                }
            }
            found
        })
    }
}

pub fn remember_poses(
    poses: View<Pose>,
    mut previous: ViewMut<PreviousPose>,
    mut headings: ViewMut<Heading>,
    mut bases: ViewMut<Basis>,
) {
    for (pose, previous) in (&poses, &mut previous).iter() {
        previous.0 = *pose;
    }
    for heading in (&mut headings).iter() {
        heading.previous = heading.look;
    }
    for basis in (&mut bases).iter() {
        basis.previous = basis.now;
    }
}
