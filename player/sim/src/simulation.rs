//! A game from its first stage to its end.

use crate::access::Access;
use crate::clock::Clock;
use crate::content::Content;
use crate::entities::visibility::Unseen;
use crate::entities::{self, Origin};
use crate::input::Inputs;
use crate::loading::{self, Loading};
use crate::reload::Start;
use crate::run::{self, Requests, Run};
use crate::save::{Slots, SlotsInMemory};
use crate::script::{Kept, Scripts};
use crate::sounds::{SoundCommand, Speaker, Voice};
use crate::{Failure, Game, Input, behaviours, menus, parameters, tuning};
use bloss_bundle::Bundle;
use bloss_bundle::input::Bindings;
use bloss_bundle::stage::Stage;
use bloss_bundle::switches::Effect;
use shipyard::{IntoIter, View, ViewMut, World};
use std::sync::Arc;

/// What a run is given, besides its bundle and its input.
#[derive(Clone)]
pub struct Setup {
    pub seed: u64,
    pub game: Game,
    pub slots: Arc<dyn Slots>,
}

impl Setup {
    pub fn new(seed: u64) -> Self {
        Self { seed, game: Game::default(), slots: Arc::new(SlotsInMemory::default()) }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    Quit,
    Failed(Failure),
}

pub struct Simulation {
    pub(crate) world: World,
    /// Only a stage with scripts has a Luau state.
    pub(crate) scripts: Option<Scripts>,
    /// The `game` table as the stage began.
    pub(crate) carried: Kept,
    pub(crate) game: Game,
    pub(crate) slots: Arc<dyn Slots>,
    /// Of the whole run.
    pub(crate) tick: u64,
    /// The tick and the second at which this world took over.
    pub(crate) since: (u64, f64),
    /// How many worlds there have been before this one.
    pub(crate) epoch: u64,
    pub(crate) ending: Option<Ending>,
    pub(crate) start: Option<Start>,
    /// What scripts have printed, and warnings, that nobody has taken yet.
    pub(crate) printed: Vec<String>,
    pub(crate) is_from_save: bool,
    loading: Option<Loading>,
}

impl Simulation {
    /// Tick 0 of one of the bundle's stages.
    pub fn new(bundle: &Bundle, stage: usize, setup: Setup) -> Self {
        Self::carrying(bundle, stage, setup, Kept::default())
    }

    pub(crate) fn carrying(bundle: &Bundle, stage: usize, setup: Setup, carried: Kept) -> Self {
        let mut simulation =
            Self { carried, ..Self::around(loading::world(bundle, stage, setup.seed, &setup.game), setup) };
        let opened = simulation.enter();
        simulation.settle(opened);
        simulation
    }

    /// No script has run in it.
    pub(crate) fn around(world: World, Setup { game, slots, .. }: Setup) -> Self {
        let (scripts, carried, tick, since, epoch, ending, printed, loading) = Default::default();
        Self {
            start: Start::of(&world),
            world,
            scripts,
            carried,
            game,
            slots,
            tick,
            since,
            epoch,
            ending,
            printed,
            is_from_save: false,
            loading,
        }
    }

    /// Whether it has nothing hidden, nothing to spawn and no script, and so can stand in for its showcase.
    pub fn shows_all(&self) -> bool {
        self.scripts.is_none() && self.world.the::<Content>().stage().prefabs.is_empty() && self.unseen().is_empty()
    }

    /// A stage with one of each prefab and with nothing hidden, to make pipelines from. It is not for playing.
    pub fn showcase(bundle: &Bundle, stage: usize) -> Self {
        let mut world = loading::world(bundle, stage, 0, &Game::default());
        for prefab in 0..bundle.stages()[stage].prefabs.len() as u32 {
            entities::instantiate(&mut world, Some(prefab), |_| {});
        }
        world.run(|mut unseen: ViewMut<Unseen>| unseen.clear());
        // Too many are an error only in play.
        _ = world.run(crate::particles::step);
        Self::around(world, Setup::new(0))
    }

    fn enter(&mut self) -> Result<(), Failure> {
        self.scripts = Scripts::new(&Content::of(&self.world), &self.carried, &self.slots)?;
        self.open_stage()
    }

    pub(crate) fn settle(&mut self, result: Result<(), Failure>) {
        self.printed.extend(self.scripts.iter().flat_map(Scripts::take_printed));
        if let Err(failure) = result {
            self.ending = Some(Ending::Failed(Failure { tick: self.tick, ..failure }));
        }
    }

    /// Once the game has ended, only the count of ticks goes on.
    pub fn step(&mut self, input: &Input) {
        self.tick += 1;
        if self.ending.is_none() {
            let result = if self.is_from_save { self.step_guarded(input) } else { self.advance(input) };
            self.settle(result);
        }
    }

    pub(crate) fn advance(&mut self, input: &Input) -> Result<(), Failure> {
        self.run_tick(input).and_then(|()| self.grant_requests())
    }

    fn grant_requests(&mut self) -> Result<(), Failure> {
        let mut requests = self.world.the_mut::<Requests>();
        let (saves, load, quits) = (std::mem::take(&mut requests.saves), requests.load.take(), requests.quits);
        let due =
            requests.next_stage.take_if(|(_, left)| left.checked_sub(1).inspect(|&fewer| *left = fewer).is_none());
        drop(requests);
        // A save that is made as the stage changes is of the new one.
        if let Some((name, _)) = due.filter(|_| !quits) {
            let stage = run::stage_index(&Content::of(&self.world), &name).map_err(Failure::new)?;
            let rewinds_game = self.world.the::<Requests>().rewinds_game;
            self.enter_stage(stage, rewinds_game)?;
        }
        saves.iter().try_for_each(|slot| self.save_to(slot))?;
        if quits {
            self.ending = Some(Ending::Quit);
        } else if let Some(bytes) = load {
            self.load_during_play(&bytes)?;
        }
        let wanted = self.coming_stage();
        if self.loading.as_ref().map(|loading| loading.stage) != wanted {
            self.loading = wanted.and_then(|stage| Loading::start(&Content::of(&self.world), stage, &self.game));
        }
        Ok(())
    }

    /// Begins a new world at this tick.
    pub(crate) fn replace_world(&mut self, world: World) {
        self.printed.extend(self.scripts.take().iter().flat_map(Scripts::take_printed));
        (self.since, self.epoch) = ((self.tick, self.seconds()), self.epoch + 1);
        (self.world, self.is_from_save) = (world, false);
    }

    fn enter_stage(&mut self, stage: usize, rewinds_game: bool) -> Result<(), Failure> {
        let content = Content::of(&self.world);
        let loaded = self.loading.take().filter(|loading| loading.stage == stage).map(Loading::wait);
        let world = loaded.unwrap_or_else(|| loading::world(&content.bundle, stage, content.seed, &self.game));
        world.add_unique(self.world.the::<Run>().clone());
        world.add_unique(self.world.the::<Inputs>().clone());
        if let Some(scripts) = self.scripts.as_ref().filter(|_| !rewinds_game) {
            self.carried = scripts.carry_game()?;
        }
        self.start = Start::of(&world);
        self.replace_world(world);
        self.enter()
    }

    /// Goes to tick 0 of a stage, and keeps what outlives stages.
    pub fn restart_at(&mut self, stage: usize) {
        (self.tick, self.since, self.ending) = (0, (0, 0.0), None);
        let entered = self.enter_stage(stage, false);
        self.settle(entered);
    }

    /// The stage that is loading in the background.
    pub fn coming_stage(&self) -> Option<usize> {
        let requests = self.world.the::<Requests>();
        let name = requests.next_stage.as_ref().map(|(name, _)| name).or(requests.wanted_stage.as_ref())?;
        self.world.the::<Content>().bundle.stage_index(name)
    }

    pub fn stage(&self) -> usize {
        self.world.the::<Content>().stage_index
    }

    /// Counts on through pauses, changes of stage and loads.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The ticks since the stage began, or since a save was loaded.
    pub fn ticks_in_stage(&self) -> u64 {
        self.tick - self.since.0
    }

    /// It changes when a stage is entered or a save is loaded.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The length of a tick, in seconds.
    pub fn timestep(&self) -> f32 {
        self.world.the::<Clock>().timestep as f32
    }

    /// The time since tick 0.
    pub fn seconds(&self) -> f64 {
        self.since.1 + (self.tick - self.since.0) as f64 * self.world.the::<Clock>().timestep
    }

    pub fn seed(&self) -> u64 {
        self.world.the::<Content>().seed
    }

    pub fn setup(&self) -> Setup {
        Setup { seed: self.seed(), game: self.game.clone(), slots: Arc::clone(&self.slots) }
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn take_printed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.printed)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// A stage that holds only the configs, as scripts have left them. It is the same allocation until one changes.
    pub fn configs(&self) -> Arc<Stage> {
        tuning::configs(&self.world)
    }

    /// Those that scripts have switched off.
    pub fn effects_off(&self) -> Vec<Effect> {
        self.world.the::<Run>().effects_off.iter().copied().collect()
    }

    pub fn bindings(&self) -> Bindings {
        run::bindings(&self.world)
    }

    pub fn wants_mouse(&self) -> bool {
        let wanted =
            self.world.the::<Requests>().captures_mouse.unwrap_or_else(|| behaviours::wants_mouse(&self.world));
        wanted && self.ending.is_none() && !menus::is_any_open(&self.world) && !self.world.the::<Requests>().is_paused
    }

    /// Whether a script wants to know which key is pressed next.
    pub fn is_listening(&self) -> bool {
        self.world.the::<Requests>().is_listening
    }

    pub fn voices(&self) -> Vec<Voice> {
        let clock = *self.world.the::<Clock>();
        self.world.run(|speakers: View<Speaker>, origins: View<Origin>| {
            let all = (&speakers, &origins).iter().flat_map(|(speaker, origin)| speaker.voices(origin.serial, clock));
            all.map(|voice| if self.ending.is_some() { Voice { gain: 0.0, ..voice } } else { voice }).collect()
        })
    }

    /// Sets a `parameter`, or `hitpoints`, on every entity of the name. Returns whether any has it.
    pub fn set_parameter(&mut self, entity: &str, name: &str, value: f32) -> bool {
        entities::named(&self.world, entity)
            .into_iter()
            .filter(|&id| value.is_finite() && parameters::set(&self.world, id, name, value))
            .count()
            > 0
    }

    /// Commands every sound of the name, or with `None` all sounds. Returns whether there is any.
    pub fn command_sound(&mut self, name: Option<&str>, command: SoundCommand) -> bool {
        let clock = *self.world.the::<Clock>();
        let next = Clock { tick: clock.tick + 1, ..clock };
        self.world.run(|mut speakers: ViewMut<Speaker>| {
            (&mut speakers).iter().map(|speaker| speaker.command(name, command, next)).filter(|&found| found).count()
                > 0
        })
    }
}
