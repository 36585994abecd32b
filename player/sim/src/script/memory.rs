//! What scripts keep: each one's `self`, and `game`.

use super::plain_data::{self, Kept};
use super::{GAME, Library, Scripted, Scripts, api, constants};
use crate::access::Access;
use crate::content::Content;
use crate::entities::{self, rows};
use crate::{Datum, Failure};
use bloss_bundle::components::Script;
use bloss_bundle::schema::{self, Declared};
use bloss_bundle::script::{Kind, Parameter};
use mlua::{Lua, Result, Table, Value};
use serde::{Deserialize, Serialize};
use shipyard::{EntityId, World};
use std::collections::BTreeMap;

/// The field of `self` that holds its entity.
const ENTITY: &str = "entity";

#[derive(Serialize, Deserialize)]
pub struct Memory {
    /// One table of `game` and of each `self` by its entity, since they may share tables.
    kept: Kept,
    /// The defaults of each file, to tell a parameter that is new from one that has been set to nil.
    defaults: BTreeMap<String, Datum>,
}

/// What a scene wrote for a parameter, as the kind of value that the script's default is.
fn argument(value: &schema::Value, parameter: Option<&Parameter>) -> Datum {
    let numbers: Vec<f32> = value.numbers().map(|number| number as f32).collect();
    let each = |width| numbers.chunks(width).map(|part| schema::Value::Vector(part.to_vec()));
    match (parameter.map(|parameter| (parameter.kind, parameter.is_list)), &numbers[..]) {
        (Some((Kind::Bool, false)), &[number]) => Datum::Bool(number != 0.0),
        (Some((Kind::Vector, false)), &[number]) => Datum::Vector([number; 3]),
        (Some((Kind::Vector, true)), _) => Datum::list(each(3).map(|vector| (&vector).into())),
        (Some((Kind::Text, true)), []) if !matches!(value, schema::Value::List(_)) => Datum::list([value.into()]),
        (Some((_, true)) | None, [_, _] | [_, _, _, _, ..]) | (Some((_, true)), [_, ..]) => {
            Datum::list(numbers.iter().map(|&number| (&schema::Value::Number(number)).into()))
        }
        _ => value.into(),
    }
}

/// A script's defaults under the scene's arguments.
fn new_self(lua: &Lua, world: &World, id: EntityId, script: u32) -> Result<Table> {
    let (content, library) = (Content::of(world), lua.app_data_ref::<Library>());
    let defaults = library
        .as_ref()
        .and_then(|library| library.0[script as usize].as_ref())
        .map_or(&Datum::Nil, |loaded| &loaded.defaults);
    let this = if let Value::Table(table) = plain_data::to_luau(lua, defaults)? { table } else { lua.create_table()? };
    let (row, parameters) = (
        rows::of(world, &content, id, Script::NAME).pop(),
        &content.bundle.manifest().scripts[script as usize].parameters,
    );
    for (name, value) in row.iter().flat_map(|row| &row.0).filter(|(name, _)| !Script::FIELDS.contains(&name.as_str()))
    {
        let parameter = parameters.iter().find(|parameter| parameter.name == *name);
        let datum = match entities::referent(world, id, Script::NAME, name) {
            Some(other) => Datum::Entity(other),
            None if parameter.is_some_and(|parameter| parameter.kind == Kind::Entity) => Datum::Nil,
            None => argument(value, parameter),
        };
        this.raw_set(name.as_str(), plain_data::to_luau(lua, &datum)?)?;
    }
    this.raw_set(ENTITY, api::entity::handle(lua, id)?)?;
    Ok(this)
}

/// `None` if the entity has no script.
pub(super) fn this(lua: &Lua, world: &World, id: EntityId) -> Result<Option<Table>> {
    let Some((script, made)) = world.read(id, |scripted: &Scripted| (scripted.script, scripted.this.clone())) else {
        return Ok(None);
    };
    if made.is_some() {
        return Ok(made);
    }
    let this = new_self(lua, world, id, script)?;
    world.write(id, |scripted: &mut Scripted| scripted.this = Some(this.clone()));
    Ok(Some(this))
}

fn made(world: &World, id: EntityId) -> Option<Table> {
    world.read(id, |scripted: &Scripted| scripted.this.clone()).flatten()
}

impl Scripts {
    pub fn game(&self) -> Datum {
        plain_data::read_leniently(&self.game)
    }

    pub fn own_data(&self, world: &World, id: EntityId) -> Datum {
        let Some(Datum::Table(mut entries)) = made(world, id).map(|this| plain_data::read_leniently(&this)) else {
            return Datum::Nil;
        };
        entries.retain(|entry| *entry != (ENTITY.into(), Datum::Entity(id)));
        Datum::Table(entries)
    }

    pub(super) fn check_self(&self, world: &World, id: EntityId) -> std::result::Result<(), Failure> {
        let checked = made(world, id).map_or(Ok(Datum::Nil), |this| plain_data::read(&Value::Table(this), "self"));
        checked.map(drop).map_err(|cause| {
            let script = world.read(id, |scripted: &Scripted| {
                &self.content.bundle.manifest().scripts[scripted.script as usize].source
            });
            Failure {
                entity: entities::name(world, id),
                ..Failure::new(format!("{}: {cause}", script.map_or("", String::as_str)))
            }
        })
    }

    /// Fails if anything that is kept could not be saved.
    pub(super) fn check_plain(&self, world: &World) -> std::result::Result<(), Failure> {
        if let Some(place) = constants::find_change(&self.lua) {
            let message = "a variable or a buffer that the top level made has been changed since, which no save would \
                hold; keep what changes in `self` or `game`";
            return Err(self.blame(&mlua::Error::runtime(message), Some(place)));
        }
        plain_data::read(&Value::Table(self.game.clone()), GAME).map_err(Failure::new)?;
        world.all_with::<Scripted>().into_iter().try_for_each(|id| self.check_self(world, id))
    }

    pub fn carry_game(&self) -> std::result::Result<Kept, Failure> {
        plain_data::read(&Value::Table(self.game.clone()), GAME)
            .and_then(|_| Kept::of(&self.lua, &self.game))
            .map(Kept::portable)
            .map_err(Failure::new)
    }

    pub fn memorise(&self, world: &World) -> std::result::Result<Memory, Failure> {
        self.check_plain(world)?;
        let gather = || {
            let all = self.lua.create_table_from([(GAME, &self.game)])?;
            for id in world.all_with::<Scripted>() {
                all.raw_set(api::entity::handle(&self.lua, id)?, made(world, id))?;
            }
            Ok(all)
        };
        let kept = Kept::of(&self.lua, &gather().map_err(|error| self.blame(&error, None))?).map_err(Failure::new)?;
        let scripts = (0..).zip(&self.content.bundle.manifest().scripts);
        Ok(Memory {
            kept,
            defaults: scripts.map(|(index, each)| (each.source.clone(), self.defaults(index))).collect(),
        })
    }

    fn defaults(&self, script: u32) -> Datum {
        let library = self.lua.app_data_ref::<Library>();
        library.and_then(|library| Some(library.0[script as usize].as_ref()?.defaults.clone())).unwrap_or_default()
    }

    /// Gives a saved `self` the parameters that its file has gained since.
    fn catch_up(&self, this: &Table, script: u32, memory: &Memory) -> Result<()> {
        let earlier = memory.defaults.get(&self.content.bundle.manifest().scripts[script as usize].source);
        let Datum::Table(defaults) = self.defaults(script) else { return Ok(()) };
        for (key, value) in
            defaults.iter().filter(|(key, _)| earlier.is_none_or(|old| *old.get(&key.to_string()) == Datum::Nil))
        {
            let key = plain_data::to_luau(&self.lua, key)?;
            if this.raw_get::<Value>(&key)?.is_nil() {
                this.raw_set(key, plain_data::to_luau(&self.lua, value)?)?;
            }
        }
        Ok(())
    }

    pub fn recall(&mut self, world: &World, memory: &Memory) -> std::result::Result<(), Failure> {
        let restore = || {
            let all: Table = self.lua.unpack(memory.kept.to_luau(&self.lua)?)?;
            for id in world.all_with::<Scripted>() {
                let saved = all.raw_get::<Option<Table>>(api::entity::handle(&self.lua, id)?)?;
                if let Some((this, script)) = saved.as_ref().zip(world.read(id, |scripted: &Scripted| scripted.script))
                {
                    self.catch_up(this, script, memory)?;
                }
                world.write(id, |scripted: &mut Scripted| scripted.this = saved);
            }
            let (game, globals) = (all.raw_get::<Table>(GAME)?, self.lua.globals());
            globals.set_readonly(false);
            globals.set(GAME, &game)?;
            globals.set_readonly(true);
            Ok(game)
        };
        self.game = restore().map_err(|error| self.blame(&error, None))?;
        Ok(())
    }
}
