//! Between Luau's values and [`Datum`].

use super::Host;
use super::api::entity::{self, Handle};
use super::constants::Constants;
use crate::{Datum, entities};
use mlua::{Error, Lua, Result, Table, Value, Vector};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const DEEPEST: usize = 32;
/// Tables that hold one another many times over would otherwise take for ever.
const MOST_VALUES: usize = 2_000_000;
/// Luau holds a string once, however often it is used, so its memory limit does not bound the copies.
const MOST_TEXT_BYTES: usize = 256_000_000;
/// mlua has room for about a million references at a time.
pub const TOO_MANY_REFERENCES: &str = "past the limit of about a million strings, entities and tables in one table";

/// The keys that lead to a value.
type Path = Vec<Datum>;

#[derive(Clone, Serialize, Deserialize)]
enum Original {
    Earlier(Path),
    Constant(String),
}

/// Plain data that knows which of its tables are one and the same.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Kept {
    pub datum: Datum,
    copies: Vec<(Path, Original)>,
}

/// Of all but a table.
pub fn simple(value: &Value) -> std::result::Result<Datum, &'static str> {
    Ok(match value {
        Value::Nil => Datum::Nil,
        Value::Boolean(value) => Datum::Bool(*value),
        Value::Integer(number) => Datum::Number(*number as f64),
        // The bits of a NaN differ between CPUs.
        Value::Number(number) => Datum::Number(if number.is_nan() { f64::NAN } else { *number }),
        Value::Vector(vector) => {
            Datum::Vector([vector.x(), vector.y(), vector.z()].map(|part| if part.is_nan() { f32::NAN } else { part }))
        }
        Value::String(text) => Datum::Text(text.to_str().map_err(|_| "a string that is not UTF-8")?.to_owned()),
        Value::UserData(data) => Datum::Entity(data.borrow::<Handle>().map_err(|_| "a component or a config")?.0),
        Value::Table(_) => return Err("a table"),
        Value::Function(_) => return Err("a function"),
        Value::Buffer(_) => return Err("a buffer"),
        _ => return Err("of a type that cannot be saved"),
    })
}

struct Reader<'a> {
    path: Path,
    count: usize,
    text_bytes: usize,
    /// What is not plain then becomes a text that says what it is.
    is_lenient: bool,
    /// The constants, and where each table was first met.
    identities: Option<(&'a Constants, HashMap<usize, Path>)>,
    copies: Vec<(Path, Original)>,
}

impl<'a> Reader<'a> {
    fn new(is_lenient: bool, constants: Option<&'a Constants>) -> Self {
        Self {
            path: Vec::new(),
            count: 0,
            text_bytes: 0,
            is_lenient,
            identities: constants.map(|each| (each, HashMap::new())),
            copies: Vec::new(),
        }
    }

    fn count_text(&mut self, value: &Value) -> std::result::Result<(), &'static str> {
        self.text_bytes += value.as_string().map_or(0, |text| text.as_bytes().len());
        if self.text_bytes > MOST_TEXT_BYTES { Err("past the limit of 256 MB of strings") } else { Ok(()) }
    }

    /// After an error, `path` leads to its cause.
    fn value(&mut self, value: &Value) -> std::result::Result<Datum, &'static str> {
        self.count += 1;
        self.count_text(value)?;
        let read = match value {
            _ if self.count > MOST_VALUES => return Err("past the limit of 2,000,000 values"),
            Value::Table(table) if table.has_metatable() => Err("a table with a metatable"),
            Value::Table(_) if self.path.len() >= DEEPEST => Err("a table that holds itself, or is nested 32 deep"),
            Value::Table(table) => return self.table(table),
            other => simple(other),
        };
        read.or_else(|what| if self.is_lenient { Ok(format!("({what})").into()) } else { Err(what) })
    }

    fn table(&mut self, table: &Table) -> std::result::Result<Datum, &'static str> {
        let address = table.to_pointer() as usize;
        let original = self.identities.as_mut().and_then(|(constants, met)| match constants.names.get(&address) {
            Some(name) => Some(Original::Constant(name.clone())),
            None => Some(met.entry(address).or_insert_with(|| self.path.clone()))
                .filter(|first| **first != self.path)
                .map(|first| Original::Earlier(first.clone())),
        });
        self.copies.extend(original.map(|original| (self.path.clone(), original)));
        let mut keyed = Vec::new();
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry.map_err(|_| TOO_MANY_REFERENCES)?;
            self.count_text(&key)?;
            match simple(&key) {
                Ok(key) => keyed.push((key, value)),
                Err(_) if self.is_lenient => {}
                Err(_) => return Err("a table with a key that is no number, string, boolean, vector or entity"),
            }
        }
        keyed.sort_by(|a, b| a.0.order(&b.0));
        let entries = keyed.into_iter().map(|(key, value)| {
            self.path.push(key);
            let value = self.value(&value)?;
            Ok((self.path.pop().unwrap_or_default(), value))
        });
        entries.collect::<std::result::Result<_, _>>().map(Datum::Table)
    }

    fn complaint(&self, root: &str, what: &str) -> String {
        let steps = self.path.iter().take(6).map(|key| match key {
            Datum::Text(name) => format!(".{name}"),
            other => format!("[{other}]"),
        });
        let plain = "numbers, strings, booleans, vectors, entities and tables of those";
        let place = format!("`{root}{}`", steps.collect::<String>());
        match what.starts_with("past the limit") {
            true => format!("{place} is {what}; keep less"),
            false => format!("{place} is {what}, which is not plain data; keep only {plain}"),
        }
    }
}

/// `root` names the value in an error.
pub fn read(value: &Value, root: &str) -> std::result::Result<Datum, String> {
    let mut reader = Reader::new(false, None);
    reader.value(value).map_err(|what| reader.complaint(root, what))
}

/// For dumps and hashes, which must not fail.
pub fn read_leniently(table: &Table) -> Datum {
    Reader::new(true, None).table(table).unwrap_or_else(|what| format!("({what})").into())
}

pub fn to_luau(lua: &Lua, datum: &Datum) -> Result<Value> {
    Ok(match datum {
        Datum::Nil => Value::Nil,
        Datum::Bool(value) => Value::Boolean(*value),
        Datum::Number(number) => Value::Number(*number),
        Datum::Text(text) => Value::String(lua.create_string(text)?),
        Datum::Vector([x, y, z]) => Value::Vector(Vector::new(*x, *y, *z)),
        Datum::Entity(id) => entity::handle(lua, *id)?,
        Datum::Table(entries) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, value)| table.raw_set(to_luau(lua, key)?, to_luau(lua, value)?))?;
            Value::Table(table)
        }
    })
}

impl Kept {
    /// The table is known to be plain.
    pub fn of(lua: &Lua, table: &Table) -> std::result::Result<Self, String> {
        let constants = lua.app_data_ref::<Constants>();
        let mut reader = Reader::new(false, constants.as_deref());
        let datum = reader.table(table).map_err(|what| reader.complaint("", what))?;
        Ok(Self { datum, copies: reader.copies })
    }

    /// Without the entities, which mean nothing in another stage.
    pub fn portable(self) -> Self {
        Self { datum: self.datum.map_entities(&|_| Datum::Nil), ..self }
    }

    /// A constant that no loaded script has stays a copy.
    pub fn to_luau(&self, lua: &Lua) -> Result<Value> {
        let root = to_luau(lua, &self.datum)?;
        let follow = |path: &[Datum]| {
            path.iter()
                .try_fold(root.as_table()?.clone(), |table, key| table.raw_get::<Table>(to_luau(lua, key).ok()?).ok())
        };
        for (path, original) in &self.copies {
            let original = match original {
                Original::Earlier(path) => follow(path),
                Original::Constant(name) => {
                    lua.app_data_ref::<Constants>().and_then(|constants| constants.tables.get(name).cloned())
                }
            };
            let Some(((key, above), original)) = path.split_last().zip(original) else { continue };
            if let Some(holder) = follow(above).filter(|holder| !holder.is_readonly()) {
                holder.raw_set(to_luau(lua, key)?, original)?;
            }
        }
        Ok(root)
    }
}

/// Puts a list of keys in the order that tables are walked in.
pub fn sort_keys(_: &Lua, keys: Table) -> Result<()> {
    let unordered = |what| {
        Error::runtime(format!(
            "a table whose key is {what} has no fixed order to walk it in; use a list, or other keys"
        ))
    };
    let ranked =
        keys.sequence_values::<Value>().map(|key| key.and_then(|key| Ok((simple(&key).map_err(unordered)?, key))));
    let mut ranked = ranked.collect::<Result<Vec<_>>>()?;
    ranked.sort_by(|a, b| a.0.order(&b.0));
    ranked.into_iter().zip(1..).try_for_each(|((_, key), index)| keys.raw_seti(index, key))
}

pub fn describe(lua: &Lua, table: Table) -> Result<String> {
    let name = |id| lua.app_data_ref::<Host>().and_then(|host| entities::name(&host.world, id));
    Ok(read_leniently(&table).map_entities(&|id| name(id).as_deref().unwrap_or("(destroyed)").into()).to_string())
}
