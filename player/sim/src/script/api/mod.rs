//! What scripts can call. Each function is declared once, and that gives its checks, its type and its page.

mod actions;
mod arguments;
pub mod components;
pub mod entity;
mod input;
mod session;
mod space;

use super::Host;
use super::budget::Budget;
use crate::access::Access;
use crate::clock::Clock;
use crate::content::Content;
use crate::save::Slots;
use mlua::{Error, Function, Lua, MultiValue, Result, Value};
use shipyard::{EntityId, World};
use std::sync::Arc;

/// What a function of the API works with.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub world: &'a mut World,
    /// The entity whose script is calling.
    pub caller: EntityId,
    pub slots: &'a dyn Slots,
}

pub type Answer<T> = std::result::Result<T, String>;

impl Call<'_> {
    fn content(&self) -> Content {
        Content::of(self.world)
    }

    fn clock(&self) -> Clock {
        *self.world.the()
    }

    /// For work that takes as long as that many steps of a script.
    fn spend(&self, steps: usize) {
        // The next step of the script fails if this was too much.
        _ = self.lua.app_data_ref::<Arc<Budget>>().map(|budget| budget.spend(steps as i64));
    }
}

/// Runs a part of the API, if a handler is what asks for it.
fn in_call<R>(lua: &Lua, act: impl FnOnce(&mut Call) -> Answer<R>) -> Result<R> {
    let early = || {
        Error::runtime("the top level of a file runs before the stage does; move this into a handler, such as `start`")
    };
    let mut host = lua.app_data_mut::<Host>().ok_or_else(early)?;
    let Host { world, current, slots, .. } = &mut *host;
    act(&mut Call { lua, caller: current.ok_or_else(early)?, world, slots: &**slots }).map_err(Error::runtime)
}

pub struct Member {
    pub name: &'static str,
    pub doc: &'static str,
    /// Each with its type in Luau.
    pub parameters: fn() -> Vec<(&'static str, String)>,
    pub returns: fn() -> String,
    pub run: fn(&mut Call, MultiValue) -> Answer<MultiValue>,
}

/// Declares a list of [`Member`]s as Rust functions. Doc comments become the reference page.
macro_rules! members {
    ($list:ident: $(
        $(#[doc = $doc:literal])+
        fn $name:ident($call:ident $(, $argument:ident: $argument_type:ty)*) -> $returns:ty $body:block
    )+) => {
        pub const $list: &[$crate::script::api::Member] = &[$($crate::script::api::Member {
            name: stringify!($name),
            doc: concat!($($doc),+),
            parameters: || vec![$((stringify!($argument), <$argument_type as $crate::script::api::arguments::Typed>::name())),*],
            returns: <$returns as $crate::script::api::arguments::Typed>::name,
            run: |call, given| {
                fn body($call: &mut $crate::script::api::Call $(, $argument: $argument_type)*) -> $crate::script::api::Answer<$returns> $body
                let given = &mut $crate::script::api::arguments::Given::new(stringify!($name), given);
                $(let $argument = given.take(call, stringify!($argument))?;)*
                given.finish()?;
                $crate::script::api::arguments::Returned::values(body(call $(, $argument)*)?, call)
            },
        },)+];
    };
}
use members;

/// A table of functions. The one with no name holds the globals.
pub struct Library {
    pub name: &'static str,
    pub members: &'static [Member],
}

pub const LIBRARIES: [Library; 9] = [
    Library { name: "", members: actions::GLOBALS },
    Library { name: "input", members: input::INPUT },
    Library { name: "time", members: session::TIME },
    Library { name: "stage", members: session::STAGE },
    Library { name: "saves", members: session::SAVES },
    Library { name: "physics", members: space::PHYSICS },
    Library { name: "navigation", members: space::NAVIGATION },
    Library { name: "render", members: space::RENDER },
    Library { name: "audio", members: actions::AUDIO },
];

/// Of an entity.
pub const METHODS: [&[Member]; 3] = [entity::METHODS, components::METHODS, actions::METHODS];

fn function(lua: &Lua, member: &'static Member) -> Result<Function> {
    lua.create_function(|lua, given: MultiValue| in_call(lua, |call| (member.run)(call, given)))
}

pub fn install(lua: &Lua) -> Result<()> {
    for Library { name, members } in LIBRARIES {
        let table = if name.is_empty() { lua.globals() } else { lua.create_table()? };
        members.iter().try_for_each(|member| table.set(member.name, function(lua, member)?))?;
        if !name.is_empty() {
            lua.globals().set(name, Value::Table(table))?;
        }
    }
    entity::install(lua)
}
