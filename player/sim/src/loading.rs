//! Makes the world of a stage, on this thread or ahead of time on another.

use crate::access::{Access, Room};
use crate::camera::{self, Chosen};
use crate::clock::{Clock, as_written};
use crate::content::Content;
use crate::events::Events;
use crate::extension::Commands;
use crate::hierarchy::Followers;
use crate::input::Inputs;
use crate::menus::Menus;
use crate::physics::Physics;
use crate::physics::touches::Touches;
use crate::run::{Requests, Run};
use crate::scenery::Stillness;
use crate::script::Unstarted;
use crate::tuning::Tuning;
use crate::visible::DebugLines;
use crate::{Game, entities};
use bloss_bundle::{Bundle, configs};
use shipyard::World;
use std::thread::JoinHandle;

/// With its uniques, and no entity.
pub fn empty_world(content: Content) -> World {
    let (world, config) = (World::new(), content.stage().config::<configs::Physics>());
    world.add_unique(Clock::new(as_written(config.timestep)));
    world.add_unique(Physics::new(&config));
    world.add_unique(Run::new(content.seed));
    world.add_unique(content);
    macro_rules! add_defaults {
        ($($unique:ty),+) => { $(world.add_unique(<$unique>::default());)+ };
    }
    add_defaults!(
        Chosen,
        Commands,
        DebugLines,
        entities::Roster,
        Events,
        Followers,
        Inputs,
        Menus,
        Requests,
        Room,
        Stillness,
        Touches,
        Tuning,
        Unstarted
    );
    world
}

/// As the stage is written, before any script has run.
pub fn world(bundle: &Bundle, stage: usize, seed: u64, game: &Game) -> World {
    let mut world = empty_world(Content::new(bundle.clone(), stage, seed, &game.components));
    entities::instantiate(&mut world, None, |_| {});
    let framing = world.the::<Content>().stage().framing;
    framing.into_iter().for_each(|framing| camera::add_stand_in(&mut world, framing));
    world
}

/// A stage that is being made. Its world does not depend on when that is.
pub struct Loading {
    pub stage: usize,
    thread: JoinHandle<World>,
}

impl Loading {
    /// `None` if the system has no thread to spare.
    pub fn start(content: &Content, stage: usize, game: &Game) -> Option<Self> {
        let (bundle, seed, game) = (content.bundle.clone(), content.seed, game.clone());
        let thread =
            std::thread::Builder::new().name("stage".to_owned()).spawn(move || world(&bundle, stage, seed, &game));
        Some(Self { stage, thread: thread.ok()? })
    }

    pub fn wait(self) -> World {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
