//! A Luau state that reaches nothing but the API, and the loading of files into it.

use super::budget::Budget;
use super::constants::{self, Constants};
use super::handlers::Handler;
use super::plain_data;
use super::{GAME, Host, Kept, Library, Loaded, PARAMETERS, Scripts, api, blame, maths};
use crate::Failure;
use bloss_bundle::script::hooks;
use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, Lua, LuaOptions, Result, StdLib, Table, Value, Variadic, VmState};
use std::collections::BTreeSet;
use std::sync::Arc;

/// They reach other files or environments, or tell of the collector.
const REMOVED: [&str; 8] =
    ["_G", "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv"];
/// Of what one call of `print` writes, in bytes.
const LONGEST_PRINT: usize = 4000;
const PRINT_STEPS: i64 = 1000;

/// At this level no call is worked out ahead of time with the system's maths library.
pub fn compiler() -> Compiler {
    let replaced =
        maths::replaced_fast_calls().chain(["tostring", "setmetatable", "pcall", "xpcall"].map(str::to_owned));
    Compiler::new()
        .set_optimization_level(1)
        .set_mutable_globals([GAME, "pairs", "next"])
        .set_disabled_builtins(replaced)
}

fn print(lua: &Lua, values: Variadic<Value>) -> Result<()> {
    let text: Function = lua.globals().get(hooks::TEXT)?;
    let parts = values.into_iter().map(|value| text.call::<mlua::LuaString>(value).map(|part| part.to_string_lossy()));
    let mut line = parts.collect::<Result<Vec<String>>>()?.join("\t");
    line.truncate(line.floor_char_boundary(LONGEST_PRINT));
    lua.app_data_ref::<Arc<Budget>>().map_or(Ok(()), |budget| budget.spend(PRINT_STEPS))?;
    lua.app_data_mut::<Host>().into_iter().for_each(|mut host| host.printed.push(line.clone()));
    Ok(())
}

pub fn new(budget: &Arc<Budget>) -> Result<Lua> {
    let libraries =
        StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH | StdLib::BUFFER | StdLib::VECTOR;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let globals = lua.globals();
    maths::install(&lua)?;
    let helpers = lua.create_table_from([
        ("sort_keys", lua.create_function(plain_data::sort_keys)?),
        ("describe", lua.create_function(plain_data::describe)?),
        ("power", globals.get::<Table>("math")?.get("pow")?),
        ("metatable_of", lua.create_function(|_, table: Table| Ok(table.metatable()))?),
        ("explain", lua.create_function(blame::explain)?),
    ])?;
    let prelude = lua.load(include_str!("prelude.luau")).set_name("=prelude");
    prelude.call::<Table>(helpers)?.for_each(|name: Value, function: Value| globals.set(name, function))?;
    REMOVED.into_iter().try_for_each(|name| globals.set(name, Value::Nil))?;
    globals.get::<Table>("table")?.set("foreach", Value::Nil)?;
    globals.set("print", lua.create_function(print)?)?;
    api::install(&lua)?;
    globals.for_each(|_: Value, library: Value| {
        library.as_table().into_iter().for_each(|library| library.set_readonly(true));
        Ok(())
    })?;
    lua.type_metatable::<mlua::LuaString>()
        .into_iter()
        .chain(lua.type_metatable::<mlua::Vector>())
        .for_each(|each| each.set_readonly(true));

    lua.set_compiler(compiler());
    lua.set_app_data(Constants::default());
    lua.set_app_data(Arc::clone(budget));
    lua.set_memory_limit(budget.megabytes as usize * 1_000_000)?;
    let budget = Arc::clone(budget);
    lua.set_interrupt(move |_| budget.spend(1).map(|()| VmState::Continue));
    Ok(lua)
}

impl Scripts {
    /// Returns its globals and its result, which are constants from then on.
    fn run_file(&self, index: u32, results: &[Value]) -> Result<(Table, Value)> {
        let (lua, script) = (&self.lua, &self.content.bundle.manifest().scripts[index as usize]);
        let modules: Vec<(String, Value)> =
            script.requires.iter().map(|(path, module)| (path.clone(), results[*module as usize].clone())).collect();
        let require = move |_: &Lua, path: String| {
            let found = modules.iter().find(|(each, _)| *each == path).map(|(_, module)| module.clone());
            found.ok_or_else(|| Error::runtime("`require` takes a path that is written out"))
        };
        let name = script.source.clone();
        let freeze_locals = move |lua: &Lua, locals: Table| constants::freeze(lua, &format!("{name}:local"), &locals);
        let environment = lua.create_table_from([
            ("require", lua.create_function(require)?),
            (hooks::CONSTANTS, lua.create_function(freeze_locals)?),
        ])?;
        let fallback = lua.create_table_from([("__index", lua.globals())])?;
        environment.set_metatable(Some(fallback))?;
        environment.set_safeenv(true);

        self.budget.renew();
        let chunk = lua
            .load(script.code().unwrap_or_default())
            .set_mode(ChunkMode::Text)
            .set_name(format!("={}", script.source));
        let result: Value = chunk.set_environment(environment.clone()).call(())?;
        let own = lua.create_table_from(environment.pairs::<Value, Value>().flatten())?;
        own.set("return", &result)?;
        constants::freeze(lua, &script.source, &own)?;
        constants::freeze_captives(lua, index, &script.text)?;
        environment.set_readonly(true);
        Ok((own, result))
    }

    pub(super) fn load(&self, used: &[u32]) -> std::result::Result<(), Failure> {
        let all = &self.content.bundle.manifest().scripts;
        let mut needed: BTreeSet<u32> = used.iter().copied().collect();
        for index in (0..all.len()).rev() {
            if needed.contains(&(index as u32)) {
                needed.extend(all[index].requires.iter().map(|(_, module)| *module));
            }
        }
        let (mut results, mut library) = (vec![Value::Nil; all.len()], Library(all.iter().map(|_| None).collect()));
        for index in needed {
            let loaded = self.run_file(index, &results).and_then(|(globals, result)| {
                results[index as usize] = result;
                let handlers = Handler::ALL
                    .iter()
                    .map(|handler| globals.get::<Value>(handler.name()).map(|found| found.as_function().cloned()));
                let defaults = plain_data::read(&globals.get(PARAMETERS)?, PARAMETERS).map_err(Error::runtime)?;
                Ok(Loaded { handlers: handlers.collect::<Result<_>>()?, defaults })
            });
            library.0[index as usize] = Some(loaded.map_err(|error| self.blame(&error, Some((index, 1))))?);
        }
        self.lua.set_app_data(library);
        Ok(())
    }

    /// `game` is there only once every top level has run, so that no constant can depend on it.
    pub(super) fn open_game(&self, carried: &Kept) -> Result<()> {
        if let Value::Table(earlier) = carried.to_luau(&self.lua)? {
            earlier.for_each(|key: Value, value: Value| self.game.raw_set(key, value))?;
        }
        self.lua.globals().set(GAME, &self.game)?;
        self.lua.globals().set_readonly(true);
        Ok(())
    }
}
