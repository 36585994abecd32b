//! Components and configs as scripts see them. All that is known of one comes from its declaration.

use super::arguments::{AnyEntity, Argument, DESTROYED, Fields, Returned, made, typed};
use super::entity::about;
use super::{Answer, Call, in_call, members};
use crate::access::Access;
use crate::components::Shaded;
use crate::entities::editing::{self, Change};
use crate::entities::rows::Row;
use crate::tuning::{self, Setting};
use crate::{Datum, entities, suggest};
use bloss_bundle::components::Script;
use bloss_bundle::schema::{Declaration, Declared, Field, FieldType, Role, Value};
use bloss_bundle::shader::Parameter;
use glam::Vec3;
use mlua::{MetaMethod, UserData, UserDataFields, UserDataMethods};
use shipyard::EntityId;
use std::sync::Arc;

/// Changing a component makes part of the entity anew.
const CHANGE_STEPS: usize = 20;

#[derive(Clone)]
enum Owner {
    /// With the value of its key if its kind has one, and else its place among its kind.
    Entity(EntityId, Result<Value, usize>),
    Stage(Setting),
}

/// Reads and writes the live fields of a component, a config or a statement.
#[derive(Clone)]
pub struct Part {
    owner: Owner,
    declaration: Arc<Declaration>,
}

typed!(Part = "any");

impl Returned for Part {
    fn value(self, call: &Call) -> Answer<mlua::Value> {
        made(call.lua.create_userdata(self).map(mlua::Value::UserData))
    }
}

fn declared(call: &Call, role: Role, noun: &str, name: &str) -> Answer<Arc<Declaration>> {
    let content = call.content();
    let names = content.bundle.registry().with_role(role).map(|each| each.name.as_str());
    let found = content.declaration(name).filter(|each| each.role == role).cloned();
    found.ok_or_else(|| format!("there is no {noun} `{name}`; {}", suggest::among(name, names)))
}

pub fn declaration(call: &Call, name: &str) -> Answer<Arc<Declaration>> {
    declared(call, Role::Component, "component", name)
}

fn rows(call: &Call, id: EntityId, declaration: &Declaration) -> Vec<Row> {
    editing::read(call.world, &call.content(), id, &declaration.name)
}

fn part(id: EntityId, declaration: &Arc<Declaration>, index: usize, row: &Row) -> Part {
    let key = declaration.key_field().map(|key| row.or_default(declaration, key).clone()).ok_or(index);
    Part { owner: Owner::Entity(id, key), declaration: Arc::clone(declaration) }
}

/// Among several of a kind, by name or by number from 1. Without either, the first.
fn choose(rows: &[Row], declaration: &Declaration, which: Option<&mlua::Value>) -> Answer<Option<usize>> {
    match (which.filter(|which| !which.is_nil()), declaration.key_field()) {
        (None, _) => Ok((!rows.is_empty()).then_some(0)),
        (Some(mlua::Value::String(name)), Some(key)) => {
            Ok(rows.iter().position(|row| *row.or_default(declaration, key) == Value::Text(name.to_string_lossy())))
        }
        (Some(other), key) => {
            let ways = if key.is_some() { "a name or a number from 1" } else { "a number from 1" };
            let number = other
                .as_usize()
                .filter(|&number| number > 0)
                .ok_or_else(|| format!("a `{}` is chosen by {ways}", declaration.name))?;
            Ok((number <= rows.len()).then(|| number - 1))
        }
    }
}

pub fn find(
    call: &Call,
    id: EntityId,
    declaration: Arc<Declaration>,
    which: Option<&mlua::Value>,
) -> Answer<Option<Part>> {
    let rows = rows(call, id, &declaration);
    Ok(choose(&rows, &declaration, which)?.map(|index| part(id, &declaration, index, &rows[index])))
}

pub fn config(call: &Call, name: &str, statement: Option<&str>, which: &mlua::Value) -> Answer<Option<Part>> {
    let config = declared(call, Role::Config, "config", name)?;
    let setting = |statement| Owner::Stage(Setting { config: name.to_owned(), statement });
    let Some(statement) = statement else { return Ok(Some(Part { owner: setting(None), declaration: config })) };
    let unknown = || {
        format!(
            "`<{name}>` holds no `{statement}`; {}",
            suggest::among(statement, config.statements.iter().map(|each| each.name.as_str()))
        )
    };
    let declaration = config.statements.iter().find(|each| each.name == statement).ok_or_else(unknown)?;
    let configs = tuning::configs(call.world);
    let written =
        configs.configs.iter().filter(|table| table.name == name).flat_map(|table| table.statements.iter().enumerate());
    let (places, rows): (Vec<usize>, Vec<Row>) =
        written.filter(|(_, table)| table.name == statement).map(|(at, table)| (at, Row::of(table, 0))).unzip();
    Ok(choose(&rows, declaration, Some(which))?
        .map(|index| Part { owner: setting(Some(places[index])), declaration: Arc::clone(declaration) }))
}

fn convert(call: &Call, field: &Field, field_type: &FieldType, given: &mlua::Value) -> Answer<Value> {
    Ok(match field_type {
        FieldType::Bool => Value::Bool(bool::read(given, call)?),
        FieldType::Integer => Value::Integer(u32::read(given, call)?),
        FieldType::Number => Value::Number(f32::read(given, call)?),
        FieldType::Vector(length) if field.allows_uniform && !given.is_vector() => {
            Value::Vector(vec![f32::read(given, call)?; *length])
        }
        FieldType::Vector(length) => {
            Value::Vector(Vec3::read(given, call)?.to_array().into_iter().take(*length).collect())
        }
        FieldType::Text if given.is_integer() || given.is_number() => Value::Text(made(given.to_string())?),
        FieldType::Text | FieldType::Path => Value::Text(String::read(given, call)?),
        FieldType::Entity => Value::Text(entities::name(call.world, EntityId::read(given, call)?).unwrap_or_default()),
        FieldType::Choice(words) => match String::read(given, call)? {
            word if words.contains(&word) => Value::Text(word),
            word => {
                return Err(format!("cannot be `{word}`; {}", suggest::among(&word, words.iter().map(String::as_str))));
            }
        },
        FieldType::List(item) => Value::List(
            Vec::<mlua::Value>::read(given, call)?
                .iter()
                .map(|each| convert(call, field, item, each))
                .collect::<Answer<_>>()?,
        ),
    })
}

/// `nil` gives the field its default.
fn checked(call: &Call, field: &Field, given: &mlua::Value) -> Answer<Value> {
    if given.is_nil() && !field.is_required {
        return Ok(field.default.clone());
    }
    let value = convert(call, field, &field.field_type, given)?;
    if !field.accepts(&value) {
        return Err(format!("must be {}, but is {value}", field.limits));
    }
    if field.is_direction && value.numbers().all(|number| number == 0.0) {
        Err("is a direction, so it cannot be zero".to_owned())
    } else {
        Ok(value)
    }
}

fn no_field(declaration: &Declaration, name: &str, others: &[Parameter]) -> String {
    let names =
        declaration.fields.iter().map(|field| field.name.as_str()).chain(others.iter().map(|each| each.name.as_str()));
    match declaration.name.as_str() {
        Script::NAME => format!("a `script` has no field `{name}`; its parameters are in the entity's `data`"),
        kind => format!("`{kind}` has no field `{name}`; {}", suggest::among(name, names)),
    }
}

/// Of a field, or of a parameter of a shader or a new script.
fn change(call: &Call, declaration: &Declaration, name: &str, given: &mlua::Value) -> Answer<Change> {
    let referent = AnyEntity::read(given, call).ok().map(|entity| entity.0);
    let value = match (declaration.field_index(name), given) {
        (Some(index), _) => checked(call, &declaration.fields[index], given),
        (None, _) if !declaration.is_open => return Err(no_field(declaration, name, &[])),
        (None, mlua::Value::Vector(_)) => Vec3::read(given, call).map(|vector| Value::Vector(vector.to_array().into())),
        (None, mlua::Value::Table(_)) => Vec::read(given, call).map(Value::Vector),
        (None, mlua::Value::Boolean(value)) if declaration.name == Script::NAME => Ok(Value::Bool(*value)),
        (None, mlua::Value::String(text)) if declaration.name == Script::NAME => {
            Ok(Value::Text(text.to_string_lossy()))
        }
        (None, _) if declaration.name == Script::NAME && referent.is_some() => Ok(Value::Text(String::new())),
        (None, _) => f32::read(given, call).map(Value::Number),
    };
    Ok(Change {
        field: name.to_owned(),
        value: value.map_err(|cause| format!("the `{name}` of `{}` {cause}", declaration.name))?,
        referent,
    })
}

impl Part {
    /// Its place among its kind, and its fields.
    fn row(&self, call: &Call) -> Answer<(usize, Row)> {
        let (id, key) = match &self.owner {
            Owner::Stage(setting) => return Ok((0, tuning::read(call.world, setting))),
            Owner::Entity(id, _) if !entities::exists(call.world, *id) => {
                return Err(format!("the entity of this `{}` {DESTROYED}", self.declaration.name));
            }
            Owner::Entity(id, key) => (*id, key),
        };
        let is_it = |(index, row): &(usize, Row)| match (key, self.declaration.key_field()) {
            (Ok(key), Some(field)) => row.or_default(&self.declaration, field) == key,
            _ => *key == Err(*index),
        };
        let found = rows(call, id, &self.declaration).into_iter().enumerate().find(is_it);
        about(call, id, found.ok_or_else(|| format!("its `{}` has been removed", self.declaration.name)))
    }

    /// Those of a shader, or none.
    fn parameters(&self, call: &Call) -> Vec<Parameter> {
        let shader = match &self.owner {
            Owner::Entity(id, _) => call
                .world
                .read(*id, |shaded: &Shaded| shaded.0.shader)
                .filter(|_| self.declaration.name != Script::NAME),
            Owner::Stage(setting) => tuning::asset(call.world, setting),
        };
        let shader = shader.filter(|_| self.declaration.is_open);
        shader
            .map(|shader| call.content().bundle.manifest().shaders[shader as usize].parameters.clone())
            .unwrap_or_default()
    }

    fn get(&self, call: &Call, name: &str) -> Answer<Datum> {
        let (declaration, (_, row)) = (&self.declaration, self.row(call)?);
        let Some(index) = declaration.field_index(name) else {
            let parameters = self.parameters(call);
            let parameter = parameters
                .iter()
                .find(|each| each.name == name)
                .ok_or_else(|| no_field(declaration, name, &parameters))?;
            let given: Option<Vec<f32>> =
                row.get(name).map(|value| value.numbers().map(|number| number as f32).collect());
            let padded = bloss_bundle::shader::padded(given.as_ref().unwrap_or(&parameter.default));
            return Ok(match parameter.default.len() {
                1 => (&Value::Number(padded[0])).into(),
                4 => Datum::list(padded.map(Datum::from)),
                count => (&Value::Vector(padded[..count].into())).into(),
            });
        };
        Ok(match (&declaration.fields[index].field_type, &self.owner, row.or_default(declaration, index)) {
            (FieldType::Entity, Owner::Entity(id, _), _) => {
                entities::referent(call.world, *id, &declaration.name, name).map_or(Datum::Nil, Datum::from)
            }
            (FieldType::List(_), _, Value::Vector(numbers)) => {
                Datum::list(numbers.iter().map(|&number| (&Value::Number(number)).into()))
            }
            (.., value) => value.into(),
        })
    }

    fn set(&self, call: &mut Call, name: &str, given: &mlua::Value) -> Answer<()> {
        let (declaration, (index, row)) = (&self.declaration, self.row(call)?);
        if declaration.field_index(name).is_none() && self.parameters(call).iter().all(|each| each.name != name) {
            return Err(no_field(declaration, name, &self.parameters(call)));
        }
        let change = change(call, declaration, name, given)?;
        // A script that sets a field at every tick then costs little while nothing changes.
        let is_live =
            matches!(declaration.name.as_str(), "transform" | "sound") || change.referent.is_some() || given.is_nil();
        if row.get(name) == Some(&change.value) && !is_live {
            return Ok(());
        }
        call.spend(CHANGE_STEPS);
        match &self.owner {
            Owner::Stage(setting) => tuning::set(call.world, setting, declaration, name, change.value),
            &Owner::Entity(id, _) => {
                let done = editing::change(call.world, id, declaration, Some(index), vec![change]);
                about(call, id, done.map(drop))
            }
        }
    }
}

impl UserData for Part {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Component");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, name: String| {
            in_call(lua, |call| this.get(call, &name)?.value(call))
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (name, value): (String, mlua::Value)| {
            in_call(lua, |call| this.set(call, &name, &value))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.declaration.name.clone()));
    }
}

members! { METHODS:
    /// The component of this kind, or nil. `which` chooses among several, by name or by number from 1.
    /// `entity.text` is short for `entity:get("text")`.
    fn get(call, this: EntityId, kind: String, which: Option<mlua::Value>) -> Option<Part> {
        find(call, this, declaration(call, &kind)?, which.as_ref())
    }

    /// Every component of this kind, such as its sounds.
    fn all(call, this: EntityId, kind: String) -> Vec<Part> {
        let declaration = declaration(call, &kind)?;
        Ok(rows(call, this, &declaration).iter().enumerate().map(|(index, row)| part(this, &declaration, index, row)).collect())
    }

    /// Whether it has a component of this kind. False once it has been removed.
    fn has(call, this: AnyEntity, kind: String) -> bool {
        let declaration = declaration(call, &kind)?;
        Ok(entities::exists(call.world, this.0) && !rows(call, this.0, &declaration).is_empty())
    }

    /// Adds a component, in the place of one that a second statement would replace, and returns it.
    fn add(call, this: EntityId, kind: String, fields: Option<Fields>) -> Part {
        let (declaration, given) = (declaration(call, &kind)?, fields.map(|fields| fields.entries()).transpose()?);
        let changes = given.iter().flatten().map(|(name, value)| change(call, &declaration, name, value)).collect::<Answer<_>>()?;
        call.spend(CHANGE_STEPS * (1 + rows(call, this, &declaration).len()));
        let added = editing::change(call.world, this, &declaration, None, changes);
        let index = about(call, this, added)?;
        Ok(part(this, &declaration, index, &rows(call, this, &declaration).get(index).cloned().unwrap_or_default()))
    }

    /// Removes the components of this kind, or with `which` one of them.
    fn remove(call, this: EntityId, kind: String, which: Option<mlua::Value>) -> () {
        let declaration = declaration(call, &kind)?;
        let Some(index) = choose(&rows(call, this, &declaration), &declaration, which.as_ref())? else { return Ok(()) };
        call.spend(CHANGE_STEPS);
        let done = editing::remove(call.world, this, &declaration, which.map(|_| index));
        about(call, this, done)
    }
}
