//! The order of a tick.

use crate::access::Access;
use crate::behaviours::{self, character, orbit, projectile};
use crate::camera::{self, Pivot};
use crate::clock::Clock;
use crate::components::{Basis, Dynamics, Heading, Pace, Pose, PreviousPose};
use crate::entities::{self, Roster};
use crate::events::{Event, Events};
use crate::extension::Step;
use crate::input::Inputs;
use crate::machine::Machine;
use crate::parameters::Gauges;
use crate::physics::Physics;
use crate::run::Requests;
use crate::sounds::{Listener, Speaker};
use crate::visible::DebugLines;
use crate::{Failure, Input, Simulation, hierarchy, keyed, menus, particles, physics, tuning};
use shipyard::{AddComponent, EntityId, IntoIter, UniqueView, View, ViewMut, World};
use tracing::{Span, info_span};

pub fn is_pause_wanted(world: &World) -> bool {
    world.the::<Requests>().is_paused || menus::pause_game(world)
}

fn span_of(step: Step) -> Span {
    match step {
        Step::Menus => info_span!("menus"),
        Step::Scripts => info_span!("scripts"),
        Step::Behaviours => info_span!("behaviours"),
        Step::Physics => info_span!("physics"),
        Step::Animation => info_span!("animation"),
        Step::Events => info_span!("events"),
        Step::Cameras => info_span!("cameras"),
        Step::Effects => info_span!("effects"),
    }
}

impl Simulation {
    /// Tick 0, so that its picture and its sound are complete.
    pub(crate) fn open_stage(&mut self) -> Result<(), Failure> {
        menus::tidy(&mut self.world);
        self.place_cameras();
        self.deliver()?;
        self.bury()?;
        self.place_cameras();
        self.world.run(|poses: View<Pose>, mut pivots: ViewMut<Pivot>| {
            (&poses, &mut pivots).iter().for_each(|(pose, pivot)| pivot.jump_to(pose.position));
        });
        camera::aim(&self.world);
        self.world.run(remember_poses);
        menus::tidy(&mut self.world);
        self.step_effects()
    }

    pub(crate) fn run_tick(&mut self, input: &Input) -> Result<(), Failure> {
        let _span = info_span!("tick", tick = self.tick).entered();
        self.begin_tick(input);
        let was_paused = is_pause_wanted(&self.world);
        self.world.the_mut::<Clock>().is_paused = was_paused;
        self.part(Step::Menus, |this| menus::step(&mut this.world).map_err(|fault| this.blame(fault)))?;
        // The key that closes a menu must not also act in the game.
        let is_paused = was_paused || is_pause_wanted(&self.world);
        let mut clock = self.world.the_mut::<Clock>();
        (clock.tick, clock.paused_ticks, clock.is_paused) =
            (clock.tick + u64::from(!is_paused), clock.paused_ticks + u64::from(is_paused), is_paused);
        drop(clock);

        self.part(Step::Scripts, Self::run_scripts)?;
        let unless_paused = |step: fn(&mut Self) -> Result<(), Failure>| {
            move |this: &mut Self| if is_paused { Ok(()) } else { step(this) }
        };
        self.part(Step::Behaviours, unless_paused(Self::steer))?;
        self.part(Step::Physics, unless_paused(Self::move_bodies))?;
        self.part(Step::Animation, unless_paused(Self::animate))?;
        self.part(Step::Events, |this| this.deliver().and_then(|()| this.bury()))?;
        self.part(
            Step::Cameras,
            unless_paused(|this| {
                this.place_cameras();
                Ok(())
            }),
        )?;
        self.part(Step::Effects, |this| {
            menus::tidy(&mut this.world);
            this.step_effects()
        })?;
        // What the last systems have asked for must not be left half done in a save.
        if self.game.has_systems() { self.deliver().and_then(|()| self.bury()) } else { Ok(()) }
    }

    fn part(&mut self, step: Step, built_in: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Result<(), Failure> {
        let _span = span_of(step).entered();
        self.game.run_at(&mut self.world, step, false)?;
        built_in(self)?;
        self.game.run_at(&mut self.world, step, true)
    }

    fn blame(&self, (id, cause): (EntityId, String)) -> Failure {
        Failure { entity: entities::name(&self.world, id), ..Failure::new(cause) }
    }

    /// Whether anything can react to events.
    fn is_heard(&self) -> bool {
        self.scripts.is_some() || self.game.has_systems()
    }

    fn begin_tick(&mut self, input: &Input) {
        let Inputs { now, before } = &mut *self.world.the_mut::<Inputs>();
        std::mem::swap(now, before);
        now.clone_from(input);
        self.world.the_mut::<Events>().begin_tick();
        self.world.the_mut::<DebugLines>().age();
        if self.scripts.is_some() {
            self.world.run(note_paces);
        }
        self.world.run(remember_poses);
    }

    fn steer(&mut self) -> Result<(), Failure> {
        behaviours::steer(&mut self.world);
        self.world.run(keyed::advance);
        Ok(())
    }

    /// Parry panics at some shapes of an absurd size. A world that came from a save is guarded as a whole.
    fn move_bodies(&mut self) -> Result<(), Failure> {
        if self.is_from_save {
            return self.move_bodies_unguarded();
        }
        bloss_bundle::catch_quietly(|| self.move_bodies_unguarded()).unwrap_or_else(|panic| {
            Err(Failure::new(format!("the physics cannot go on ({panic}); look for a collider of an extreme size")))
        })
    }

    fn move_bodies_unguarded(&mut self) -> Result<(), Failure> {
        // Colliders must know where they are going before the step, and bodies are only known after it.
        self.world.run(hierarchy::follow);
        self.world.run(hierarchy::shift_parts);
        character::advance_all(&self.world);
        self.world.run(physics::step);
        self.warn_of_blown_bodies();
        self.world.the_mut::<Roster>().note_step();
        self.world.run(hierarchy::follow);
        if self.is_heard() {
            physics::touches::report(&self.world);
        }
        behaviours::age(&mut self.world);
        projectile::advance_all(&mut self.world).map_err(|fault| self.blame(fault))
    }

    fn warn_of_blown_bodies(&mut self) {
        for name in self.world.the::<Physics>().blown_up().filter_map(|id| entities::name(&self.world, id)) {
            self.printed.push(format!(
                "warning: at tick {}, the motion of `{name}` was no longer finite, so its body has left the physics; \
                 look for an extreme size, mass, speed or force",
                self.tick
            ));
        }
    }

    fn animate(&mut self) -> Result<(), Failure> {
        let in_order = self.world.all_with::<Machine>();
        self.world.run(|mut machines: ViewMut<Machine>, inputs: UniqueView<Inputs>| {
            for entity in in_order {
                let machine = &mut machines[entity];
                if let Some(from) = machine.step(&Gauges::new(&self.world, &inputs.now, entity)) {
                    self.world.the_mut::<Events>().push(Event::StateChange {
                        entity,
                        from,
                        to: machine.state_name().to_owned(),
                    });
                }
            }
        });
        if self.world.run(hierarchy::has_animated_nodes) {
            self.world.run(hierarchy::follow);
        }
        Ok(())
    }

    fn place_cameras(&mut self) {
        orbit::follow(&mut self.world);
        self.world.run(camera::follow);
        camera::aim(&self.world);
    }

    /// Removes what has been destroyed, after its scripts' last words, which can destroy more.
    fn bury(&mut self) -> Result<(), Failure> {
        let mut doomed = Vec::new();
        loop {
            let Some(id) = self.world.the_mut::<Roster>().doomed.pop_front() else { break };
            doomed.push(id);
            self.finish_script(id)?;
        }
        entities::bury(&mut self.world, &doomed);
        Ok(())
    }

    fn step_effects(&self) -> Result<(), Failure> {
        let (world, clock) = (&self.world, *self.world.the::<Clock>());
        if !clock.is_paused {
            world.run(particles::step).map_err(Failure::new)?;
        }
        world.run(|mut speakers: ViewMut<Speaker>, poses: View<Pose>, inputs: UniqueView<Inputs>| {
            if speakers.is_empty() {
                return;
            }
            let moved = camera::active(world).and_then(|id| world.read(id, |pivot: &Pivot| pivot.now - pivot.previous));
            let listener = Listener {
                position: camera::viewpoint(world, 1.0).eye,
                velocity: moved.unwrap_or_default() / clock.timestep as f32,
            };
            let audio = tuning::configs(world).config();
            for (id, (speaker, pose)) in (&mut speakers, &poses).iter().with_id() {
                speaker.step(&Gauges::new(world, &inputs.now, id), pose.position, listener, &audio);
            }
        });
        Ok(())
    }
}

/// Scripts ask for velocities once the last tick's poses are forgotten.
fn note_paces(
    clock: UniqueView<Clock>,
    poses: View<Pose>,
    previous: View<PreviousPose>,
    bodies: View<Dynamics>,
    mut paces: ViewMut<Pace>,
) {
    for (id, (pose, previous)) in
        (&poses, &previous).iter().with_id().filter(|(id, _)| !bodies.contains(*id) && !clock.is_paused)
    {
        paces.add_component_unchecked(id, Pace((pose.position - previous.0.position) / clock.timestep as f32));
    }
}

pub fn remember_poses(
    poses: View<Pose>,
    mut previous: ViewMut<PreviousPose>,
    mut headings: ViewMut<Heading>,
    mut bases: ViewMut<Basis>,
    mut pivots: ViewMut<Pivot>,
) {
    for (pose, previous) in (&poses, &mut previous).iter() {
        previous.0 = *pose;
    }
    (&mut headings).iter().for_each(|heading| heading.previous = heading.look);
    (&mut bases).iter().for_each(|basis| basis.previous = basis.now);
    (&mut pivots).iter().for_each(|pivot| pivot.previous = pivot.now);
}
