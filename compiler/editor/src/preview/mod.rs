//! The last good build, in a player of the editor's own.

mod mirror;
mod picture;
mod play;
mod tweaks;

pub use picture::{HISTORY, Sample, Shot};
pub use play::Play;

use crate::scene::{Owner, Part, Scene, numbered};
use bloss_bake::Compilation;
use bloss_bundle::Bundle;
use bloss_bundle::schema::{Declaration, Value};
use bloss_player::Player;
use bloss_render::Gpu;
use bloss_sim::{Holder, Simulation, Standing};
use std::collections::VecDeque;
use std::sync::Arc;

struct Shown {
    player: Player,
    /// The stage as it was built. Its entities are numbered as the simulation's are.
    built: Arc<Scene>,
    /// The scene whose values the simulation has been given.
    mirrored: Arc<Scene>,
    /// It has taken them all.
    shows_all: bool,
}

#[derive(Default)]
pub struct Preview {
    shown: Option<Shown>,
    gpu: Option<Gpu>,
    pub play: Option<Play>,
    /// It rises whenever the picture would differ.
    pub version: u64,
    /// The latest pictures, the oldest first.
    pub samples: VecDeque<Sample>,
}

impl Shown {
    fn serial(&self, owner: &Owner) -> Option<u64> {
        if let Owner::Spawned(serial) = owner { Some(*serial) } else { self.built.find(owner).map(|id| id as u64) }
    }

    fn holder<'p>(&self, part: &'p Part) -> Option<(Holder<'p>, Arc<Declaration>)> {
        let holder = match &part.owner {
            Owner::Config(name) if part.is_config() => Holder::Config(name, None),
            Owner::Config(name) => {
                let is_it =
                    |(index, record): (usize, &bloss_scene::Record)| index == part.index && record.name() == part.kind;
                Holder::Config(name, Some(numbered(self.built.records(&part.owner)).position(is_it)?))
            }
            entity => Holder::Component(self.serial(entity)?, part.index),
        };
        Some((holder, Arc::clone(self.built.declaration(&part.owner, &part.kind)?)))
    }

    fn value(&self, part: &Part, field: &str) -> Option<Value> {
        let (holder, declaration) = self.holder(part)?;
        let given = self.player.simulation().fields(holder, &part.kind)?.into_iter().find(|(name, _)| name == field);
        given
            .map(|(_, value)| value)
            .or_else(|| Some(declaration.fields[declaration.field_index(field)?].default.clone()))
    }

    fn set(&mut self, part: &Part, field: &str, value: Value) -> Result<(), String> {
        let (holder, declaration) = self.holder(part).ok_or("it is not in the game")?;
        self.player.simulation_mut().set_field(holder, &declaration, field, value)
    }

    /// After the simulation has been replaced, or has gone to another stage.
    fn follow_stage(&mut self, compilation: Arc<Compilation>) {
        self.built = Arc::new(Scene::new(compilation, self.player.stage_name()));
        (self.mirrored, self.shows_all) = (Arc::clone(&self.built), true);
    }

    fn show_as_written(&mut self, stage: &str) {
        let bundle = self.player.bundle();
        *self.player.simulation_mut() = Simulation::as_written(bundle, bundle.stage_index(stage).unwrap_or(0));
        self.follow_stage(Arc::clone(&self.built.compilation));
    }
}

impl Preview {
    pub fn use_gpu(&mut self, gpu: &Gpu) {
        self.shown.iter_mut().for_each(|shown| shown.player.use_gpu(gpu.clone()));
        (self.gpu, self.version) = (Some(gpu.clone()), self.version + 1);
    }

    /// A game that plays goes on in the new build, as it does under `bloss run`.
    pub fn adopt(&mut self, bundle: Bundle, compilation: &Arc<Compilation>, scene: &Arc<Scene>) {
        self.version += 1;
        let as_written = || Simulation::as_written(&bundle, bundle.stage_index(scene.name()).unwrap_or(0));
        let shown = match (&mut self.shown, &mut self.play) {
            (Some(shown), Some(_)) if shown.player.bundle().bytes() == bundle.bytes() => shown,
            (Some(shown), Some(play)) => {
                shown.player.embed(bundle.clone(), shown.player.simulation().reloaded(&bundle));
                play.restart(&shown.player);
                shown
            }
            (Some(shown), None) => {
                shown.player.embed(bundle.clone(), as_written());
                shown
            }
            (none, _) => {
                let mut player = Player::embedding(bundle.clone(), as_written());
                self.gpu.iter().for_each(|gpu| player.use_gpu(gpu.clone()));
                none.insert(Shown { player, built: Arc::clone(scene), mirrored: Arc::clone(scene), shows_all: true })
            }
        };
        shown.follow_stage(Arc::clone(compilation));
    }

    /// Forgets every value that it has been given since the build.
    pub fn start_over(&mut self) {
        if let Some(shown) = self.shown.as_mut().filter(|_| self.play.is_none()) {
            shown.show_as_written(Arc::clone(&shown.built).name());
            self.version += 1;
        }
    }

    pub fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    pub fn built(&self) -> Option<&Arc<Scene>> {
        Some(&self.shown.as_ref()?.built)
    }

    pub fn bundle(&self) -> Option<&Bundle> {
        Some(self.shown.as_ref()?.player.bundle())
    }

    pub fn simulation(&self) -> Option<&Simulation> {
        Some(self.shown.as_ref()?.player.simulation())
    }

    pub fn serial(&self, owner: &Owner) -> Option<u64> {
        self.shown.as_ref()?.serial(owner)
    }

    pub fn owner(&self, serial: u64) -> Owner {
        let built = self.built().filter(|built| serial < built.entities().len() as u64);
        built.map_or(Owner::Spawned(serial), |built| built.owner(serial as usize))
    }

    /// The serials of an entity and of all that is nested in it.
    pub fn family(&self, owner: &Owner) -> std::ops::Range<u64> {
        match (self.built().and_then(|built| Some(built.family(built.find(owner)?))), owner) {
            (Some(family), _) => family.start as u64..family.end as u64,
            (None, Owner::Spawned(serial)) => *serial..serial + 1,
            _ => 0..0,
        }
    }

    pub fn standing(&self, owner: &Owner) -> Option<Standing> {
        self.simulation()?.standing(self.serial(owner)?)
    }

    pub fn has(&self, part: &Part) -> bool {
        self.shown
            .as_ref()
            .and_then(|shown| shown.player.simulation().fields(shown.holder(part)?.0, &part.kind))
            .is_some()
    }

    /// As the simulation has it.
    pub fn value(&self, part: &Part, field: &str) -> Option<Value> {
        self.shown.as_ref()?.value(part, field)
    }
}
