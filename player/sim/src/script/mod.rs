//! Luau scripts. The world holds all that lasts, so the Luau state can be made anew at any tick.

mod api;
mod blame;
mod budget;
mod constants;
mod delivery;
mod handlers;
mod manual;
mod maths;
mod memory;
mod plain_data;
mod sandbox;

pub use manual::{reference_page, type_definitions};
pub(crate) use memory::Memory;
pub(crate) use plain_data::Kept;

use crate::Failure;
use crate::content::Content;
use crate::save::Slots;
use bloss_bundle::components::Script;
use bloss_bundle::schema::Declared;
use handlers::Handler;
use mlua::{Function, Lua, Table, Value};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, Unique, World};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// The global that holds a script's parameters, and the one that all scripts share.
pub const PARAMETERS: &str = "parameters";
pub const GAME: &str = "game";

/// The names of the functions that the player calls.
pub fn handler_names() -> impl Iterator<Item = &'static str> + Clone {
    Handler::ALL.iter().map(|handler| handler.name())
}

/// Every global that a script finds, with its members if it is a library.
pub fn globals() -> BTreeMap<String, Option<Vec<String>>> {
    let list = || {
        let lua = sandbox::new(&Arc::default())?;
        let members = |value: Value| {
            value.as_table().map(|library| library.pairs::<String, Value>().flatten().map(|(name, _)| name).collect())
        };
        let all = lua
            .globals()
            .pairs::<String, Value>()
            .flatten()
            .map(|(name, value)| (name, members(value)))
            .collect::<Vec<_>>();
        mlua::Result::Ok(all.into_iter().chain([GAME, "require"].map(|name| (name.to_owned(), None))).collect())
    };
    list().expect("an empty sandbox can be made")
}

/// Luau's own verdict on a text. An error is the line, from 1, and the cause.
pub fn check_syntax(text: &str) -> Result<(), (usize, String)> {
    sandbox::compiler().compile(text).map(drop).map_err(|error| {
        let message = if let mlua::Error::SyntaxError { message, .. } = error { message } else { error.to_string() };
        let located = message
            .trim_start_matches(':')
            .split_once(": ")
            .and_then(|(line, cause)| Some((line.parse().ok()?, cause.to_owned())));
        located.unwrap_or((1, message))
    })
}

#[derive(Component)]
pub(crate) struct Scripted {
    /// Of the bundle.
    script: u32,
    while_paused: Option<bool>,
    /// Its `self`, made when it is first needed.
    this: Option<Table>,
    pub progress: Progress,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    has_started: bool,
    /// In the order that they were started.
    timers: Vec<Timer>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Timer {
    name: String,
    /// These two are in ticks.
    left: u64,
    period: Option<u64>,
}

impl Scripted {
    pub fn new(script: u32, while_paused: Option<bool>) -> Self {
        Self { script, while_paused, this: None, progress: Progress::default() }
    }

    /// Another file starts afresh.
    pub fn take_over(&mut self, old: Self) {
        if old.script == self.script {
            (self.this, self.progress) = (old.this, old.progress);
        }
    }
}

/// Those whose `start` may still be due, in order.
#[derive(Default, Unique)]
pub(crate) struct Unstarted(pub VecDeque<EntityId>);

/// What the API's functions work on. The world is here only while handlers run.
struct Host {
    world: World,
    /// The entity whose handler is running.
    current: Option<EntityId>,
    slots: Arc<dyn Slots>,
    printed: Vec<String>,
}

/// A file whose top level has run.
struct Loaded {
    /// By [`Handler`].
    handlers: Vec<Option<Function>>,
    defaults: crate::Datum,
}

/// The bundle's scripts by index, where the stage has them on an entity.
struct Library(Vec<Option<Loaded>>);

pub(crate) struct Scripts {
    lua: Lua,
    content: Content,
    game: Table,
    budget: Arc<budget::Budget>,
}

impl Scripts {
    /// Runs the top level of each script that the stage can come to use. `None` if there are none.
    pub fn new(content: &Content, carried: &Kept, slots: &Arc<dyn Slots>) -> Result<Option<Self>, Failure> {
        let tables = content.stage().with_prefabs().filter_map(|part| part.table(Script::NAME));
        let mut used: Vec<u32> =
            tables.flat_map(|table| table.assets.iter().take(table.entities.len()).flatten().copied()).collect();
        if used.is_empty() {
            return Ok(None);
        }
        used.sort_unstable();
        used.dedup();
        let budget = Arc::new(budget::Budget::new(&content.stage().config()));
        let open = || {
            let lua = sandbox::new(&budget)?;
            lua.set_app_data(Host {
                world: World::new(),
                current: None,
                slots: Arc::clone(slots),
                printed: Vec::new(),
            });
            Ok(Self { game: lua.create_table()?, lua, content: content.clone(), budget: Arc::clone(&budget) })
        };
        let scripts = open().map_err(|error: mlua::Error| Failure::new(format!("Luau cannot start: {error}")))?;
        scripts.load(&used)?;
        scripts.open_game(carried).map_err(|error| scripts.blame(&error, None))?;
        Ok(Some(scripts))
    }

    fn host(&self) -> mlua::AppDataRefMut<'_, Host> {
        self.lua.app_data_mut().expect("the host is set as the state is made")
    }

    pub fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut self.host().printed)
    }
}
