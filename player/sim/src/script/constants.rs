//! Keeps what the top level of a file has made from changing, since no save would hold that.

use super::plain_data::simple;
use crate::Datum;
use mlua::{Function, Lua, Result, Table, Value, Variadic, ffi};
use std::collections::{HashMap, HashSet, VecDeque};

#[derive(Default)]
pub struct Constants {
    /// The tables, by their addresses and by names that are the same in every run.
    pub names: HashMap<usize, String>,
    pub tables: HashMap<String, Table>,
    /// The functions and buffers of the file that is being loaded, which have not been looked into yet.
    holders: VecDeque<Value>,
    /// Those of every file that have variables or bytes: each with its script, and with what it held then.
    watched: Vec<(u32, Value, Vec<Value>)>,
}

/// Makes a table and all the tables in it read-only.
pub fn freeze(lua: &Lua, name: &str, root: &Table) -> Result<()> {
    let Some(mut constants) = lua.app_data_mut::<Constants>() else { return Ok(()) };
    let mut queue = VecDeque::from([(name.to_owned(), root.clone())]);
    while let Some((name, table)) = queue.pop_front() {
        if constants.names.contains_key(&(table.to_pointer() as usize)) {
            continue;
        }
        table.set_readonly(true);
        let mut inner = Vec::from_iter(table.metatable().map(|each| (Datum::Nil, Value::Table(each))));
        for entry in table.pairs::<Value, Value>() {
            if let (key, value @ (Value::Table(_) | Value::Function(_) | Value::Buffer(_))) = entry? {
                inner.push((simple(&key).unwrap_or_default(), value));
            }
        }
        inner.sort_by(|a, b| a.0.order(&b.0));
        for (key, value) in inner {
            match value {
                // A hash keeps the names of a long chain short.
                Value::Table(each) => queue.push_back((short_hash(&format!("{name}/{key:?}")), each)),
                holder => constants.holders.push_back(holder),
            }
        }
        constants.names.insert(table.to_pointer() as usize, name.clone());
        constants.tables.insert(name, table);
    }
    Ok(())
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}

fn upvalues(lua: &Lua, function: &Function) -> Result<Vec<Value>> {
    // SAFETY: the function is the only value on the stack, there is room for each one that is pushed, and
    // neither call raises an error.
    let found = unsafe {
        lua.exec_raw::<Variadic<Value>>(function, |state| {
            let mut index = 1;
            while ffi::lua_checkstack(state, 1) != 0 && !ffi::lua_getupvalue(state, 1, index).is_null() {
                index += 1;
            }
        })
    };
    Ok(found?.into_iter().skip(1).collect())
}

fn contents(lua: &Lua, holder: &Value) -> Result<Vec<Value>> {
    match holder {
        Value::Function(function) => upvalues(lua, function),
        Value::Buffer(buffer) => Ok(vec![Value::String(lua.create_string(blake3::hash(&buffer.to_vec()).as_bytes())?)]),
        _ => Ok(Vec::new()),
    }
}

/// Once a file has run: freezes the tables that only its functions hold, and notes what cannot be frozen.
pub fn freeze_captives(lua: &Lua, script: u32, text: &str) -> Result<()> {
    // These tables are known only by their order, so in an edited file they have other names.
    let (version, mut seen) = (short_hash(text), HashSet::new());
    while let Some(holder) = lua.app_data_mut::<Constants>().and_then(|mut constants| constants.holders.pop_front()) {
        if !seen.insert(holder.to_pointer()) {
            continue;
        }
        let held = contents(lua, &holder)?;
        freeze(lua, &format!("{version}:{}", seen.len()), &lua.create_sequence_from(&held)?)?;
        if let Some(mut constants) = lua.app_data_mut::<Constants>().filter(|_| !held.is_empty()) {
            constants.watched.push((script, holder, held));
        }
    }
    Ok(())
}

/// The script of the first function or buffer that no longer holds what it did, and that function's line.
pub fn find_change(lua: &Lua) -> Option<(u32, u32)> {
    let is_nan = |value: &Value| value.ne(value);
    let is_same = |(now, then): (&Value, &Value)| now == then || is_nan(now) && is_nan(then);
    let constants = lua.app_data_ref::<Constants>()?;
    let mut changed = constants
        .watched
        .iter()
        .filter(|(_, holder, held)| contents(lua, holder).is_ok_and(|now| !now.iter().zip(held).all(is_same)));
    let (script, holder, _) = changed.next()?;
    Some((*script, holder.as_function().and_then(|function| function.info().line_defined).unwrap_or(1) as u32))
}
