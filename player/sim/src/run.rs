//! What outlives a stage, and what a game has asked to happen at the end of a tick.

use crate::access::Access;
use crate::content::Content;
use crate::random::Random;
use crate::suggest;
use bloss_bundle::input::Bindings;
use bloss_bundle::switches::Effect;
use serde::{Deserialize, Serialize};
use shipyard::{Unique, World};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Unique, Serialize, Deserialize)]
pub struct Run {
    /// Of scripts.
    pub random: Random,
    /// The sources that scripts have given to inputs.
    pub rebound: BTreeMap<String, Vec<String>>,
    pub effects_off: BTreeSet<Effect>,
}

impl Run {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::named(&[seed], "scripts"), rebound: BTreeMap::new(), effects_off: BTreeSet::new() }
    }
}

pub fn bindings(world: &World) -> Bindings {
    let (mut bindings, run) = (Content::of(world).stage().bindings.clone(), world.the::<Run>());
    for binding in &mut bindings.0 {
        run.rebound.get(&binding.name).into_iter().for_each(|sources| binding.sources.clone_from(sources));
    }
    bindings
}

#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Requests {
    /// With the ticks that are still to pass.
    pub next_stage: Option<(String, u64)>,
    /// That change puts the `game` table back as this stage began with it.
    pub rewinds_game: bool,
    /// To load in the background.
    pub wanted_stage: Option<String>,
    pub is_paused: bool,
    /// Overrides the controllers.
    pub captures_mouse: Option<bool>,
    /// A script has asked during this tick which key was pressed.
    pub is_listening: bool,
    #[serde(skip)]
    pub saves: Vec<String>,
    #[serde(skip)]
    pub load: Option<Vec<u8>>,
    #[serde(skip)]
    pub quits: bool,
}

pub fn stage_index(content: &Content, name: &str) -> Result<usize, String> {
    let names = || content.bundle.stages().iter().map(|stage| stage.name.as_str());
    content.bundle.stage_index(name).ok_or_else(|| {
        let cure = match names().count() {
            1 => "list the game's `stages` in bloss.ron, or build its scenes together".to_owned(),
            _ => suggest::among(name, names()),
        };
        format!("the bundle has no stage `{name}`; {cure}")
    })
}

pub fn preload(world: &World, name: &str) -> Result<(), String> {
    stage_index(&Content::of(world), name)?;
    world.the_mut::<Requests>().wanted_stage = Some(name.to_owned());
    Ok(())
}

pub fn change_stage(world: &World, name: &str, ticks: u64) -> Result<(), String> {
    stage_index(&Content::of(world), name)?;
    ask_for_stage(world, name, ticks, false);
    Ok(())
}

pub fn restart_stage(world: &World, ticks: u64, rewinds_game: bool) {
    ask_for_stage(world, &Content::of(world).stage().name, ticks, rewinds_game);
}

/// Of several changes, the soonest holds, and of equally soon ones the first.
fn ask_for_stage(world: &World, name: &str, ticks: u64, rewinds_game: bool) {
    let mut requests = world.the_mut::<Requests>();
    if requests.next_stage.as_ref().is_none_or(|(_, left)| ticks < *left) {
        (requests.next_stage, requests.rewinds_game) = (Some((name.to_owned(), ticks)), rewinds_game);
    }
}
