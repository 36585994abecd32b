//! The Rust types that the API takes and returns, and their names in Luau.

use super::entity::{self, Handle};
use super::{Answer, Call};
use crate::script::plain_data;
use crate::{Datum, entities};
use glam::Vec3;
use mlua::{MultiValue, Table, Value, Vector};
use shipyard::EntityId;

/// No number that enters the world is larger, so that products of a few of them stay finite.
const LARGEST: f64 = 1e9;

pub trait Typed {
    fn name() -> String;
}

pub trait Argument: Sized {
    /// An error follows the argument's name, as in "must be a number, but is nil".
    fn read(value: &Value, call: &Call) -> Answer<Self>;
}

pub trait Returned: Sized {
    fn value(self, call: &Call) -> Answer<Value>;

    fn values(self, call: &Call) -> Answer<MultiValue> {
        Ok(MultiValue::from_iter([self.value(call)?]))
    }
}

pub fn mismatch(expected: &str, found: &Value) -> String {
    let found = match found {
        Value::Nil => "nil".to_owned(),
        Value::Integer(_) => "a number".to_owned(),
        Value::UserData(data) if data.is::<Handle>() => "an entity".to_owned(),
        Value::UserData(_) => "a component".to_owned(),
        other => format!("a {}", other.type_name()),
    };
    format!("must be {expected}, but is {found}")
}

/// Luau can fail only for want of memory here.
pub fn made<T>(result: mlua::Result<T>) -> Answer<T> {
    result.map_err(|error| {
        if let mlua::Error::MemoryError(_) = error { "not enough memory".to_owned() } else { error.to_string() }
    })
}

pub struct Given {
    function: &'static str,
    rest: MultiValue,
}

impl Given {
    pub fn new(function: &'static str, rest: MultiValue) -> Self {
        Self { function, rest }
    }

    pub fn take<T: Argument>(&mut self, call: &Call, name: &str) -> Answer<T> {
        let (value, function) = (self.rest.pop_front().unwrap_or(Value::Nil), self.function);
        T::read(&value, call).map_err(|cause| match name {
            "this" if cause.starts_with("must") => {
                format!("`{function}` is a method; call it with a colon, as in `entity:{function}(…)`")
            }
            "this" => format!("`{function}` was called on an entity that {cause}"),
            _ => format!("the `{name}` of `{function}` {cause}"),
        })
    }

    pub fn finish(&self) -> Answer<()> {
        if self.rest.iter().all(Value::is_nil) {
            Ok(())
        } else {
            Err(format!("`{}` was given too many arguments", self.function))
        }
    }
}

/// An entity that may have been destroyed.
pub struct AnyEntity(pub EntityId);

/// A table of the script's own, as it is.
pub struct Fields(pub Table);

macro_rules! typed {
    ($($rust:ty = $name:literal),+) => {$(
        impl $crate::script::api::arguments::Typed for $rust {
            fn name() -> String {
                $name.to_owned()
            }
        }
    )+};
}
pub(super) use typed;

typed!(() = "()", bool = "boolean", f32 = "number", f64 = "number", u32 = "number", String = "string", Vec3 = "vector");
typed!(EntityId = "Entity", AnyEntity = "Entity", Datum = "any", Value = "any", Fields = "{ [string]: any }");

impl<T: Typed> Typed for Option<T> {
    fn name() -> String {
        T::name() + "?"
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn name() -> String {
        format!("{{ {} }}", T::name())
    }
}

impl<A: Typed, B: Typed> Typed for (A, B) {
    fn name() -> String {
        format!("({}, {})", A::name(), B::name())
    }
}

fn bounded(number: f64) -> Answer<f64> {
    if number.abs() <= LARGEST { Ok(number) } else { Err(format!("must be finite and within ±1e9, but has {number}")) }
}

impl Argument for f64 {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        match *value {
            Value::Integer(number) => bounded(number as f64),
            Value::Number(number) => bounded(number),
            _ => Err(mismatch("a number", value)),
        }
    }
}

impl Argument for f32 {
    fn read(value: &Value, call: &Call) -> Answer<Self> {
        f64::read(value, call).map(|number| number as f32)
    }
}

impl Argument for u32 {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        let number =
            value.as_f64().or(value.as_i64().map(|whole| whole as f64)).ok_or_else(|| mismatch("a number", value))?;
        if number == f64::from(number as u32) {
            Ok(number as u32)
        } else {
            Err(format!("must be a whole number from 0 up, but is {number}"))
        }
    }
}

impl Argument for bool {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        value.as_boolean().ok_or_else(|| mismatch("true or false", value))
    }
}

impl Argument for String {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        value.as_string().map(|text| text.to_string_lossy()).ok_or_else(|| mismatch("a string", value))
    }
}

impl Argument for Vec3 {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        let Value::Vector(vector) = value else {
            return Err(mismatch("a vector", value) + "; make one with `vector.create(x, y, z)`");
        };
        let parts = [vector.x(), vector.y(), vector.z()];
        match parts.iter().try_for_each(|&part| bounded(part.into()).map(drop)) {
            Err(cause) if parts.iter().any(|part| part.is_nan()) => {
                Err(cause + "; `vector.normalize` of a zero vector gives that")
            }
            checked => checked.map(|()| parts.into()),
        }
    }
}

impl Argument for AnyEntity {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        let handle = value.as_userdata().and_then(|data| data.borrow::<Handle>().ok());
        handle.map(|handle| Self(handle.0)).ok_or_else(|| mismatch("an entity", value))
    }
}

pub const DESTROYED: &str = "has been destroyed; test its `exists` first";

impl Argument for EntityId {
    fn read(value: &Value, call: &Call) -> Answer<Self> {
        let AnyEntity(id) = AnyEntity::read(value, call)?;
        if entities::exists(call.world, id) { Ok(id) } else { Err(DESTROYED.to_owned()) }
    }
}

impl Argument for Datum {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        plain_data::read(value, "data").map_err(|cause| format!("cannot be sent: {cause}"))
    }
}

impl Argument for Value {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        Ok(value.clone())
    }
}

impl Argument for Fields {
    fn read(value: &Value, _: &Call) -> Answer<Self> {
        value.as_table().cloned().map(Self).ok_or_else(|| mismatch("a table", value))
    }
}

impl Fields {
    /// In the order of their names.
    pub fn entries(&self) -> Answer<Vec<(String, Value)>> {
        let named = self
            .0
            .pairs::<Value, Value>()
            .flatten()
            .map(|(key, value)| Some((key.as_string()?.to_string_lossy(), value)));
        let mut entries =
            named.collect::<Option<Vec<_>>>().ok_or("each field needs its name, as in `{ name = value }`")?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }
}

impl<T: Argument> Argument for Option<T> {
    fn read(value: &Value, call: &Call) -> Answer<Self> {
        (!value.is_nil()).then(|| T::read(value, call)).transpose()
    }
}

impl<T: Argument> Argument for Vec<T> {
    fn read(value: &Value, call: &Call) -> Answer<Self> {
        let list = value.as_table().ok_or_else(|| mismatch("a list", value))?;
        list.sequence_values::<Value>()
            .map(|item| {
                let item = item.map_err(|_| format!("is {}", plain_data::TOO_MANY_REFERENCES))?;
                T::read(&item, call).map_err(|cause| format!("has an item that {cause}"))
            })
            .collect()
    }
}

macro_rules! returned {
    ($($rust:ty => |$this:pat_param, $call:pat_param| $value:expr;)+) => {$(
        impl Returned for $rust {
            fn value(self, $call: &Call) -> Answer<Value> {
                let $this = self;
                $value
            }
        }
    )+};
}

returned! {
    () => |(), _| Ok(Value::Nil);
    bool => |this, _| Ok(Value::Boolean(this));
    f32 => |this, _| Ok(Value::Number(this.into()));
    f64 => |this, _| Ok(Value::Number(this));
    Vec3 => |this, _| Ok(Value::Vector(Vector::new(this.x, this.y, this.z)));
    String => |this, call| made(call.lua.create_string(this).map(Value::String));
    EntityId => |this, call| made(entity::handle(call.lua, this));
    Datum => |this, call| made(plain_data::to_luau(call.lua, &this));
    Value => |this, _| Ok(this);
}

impl<T: Returned> Returned for Option<T> {
    fn value(self, call: &Call) -> Answer<Value> {
        self.map_or(Ok(Value::Nil), |some| some.value(call))
    }
}

impl<T: Returned> Returned for Vec<T> {
    fn value(self, call: &Call) -> Answer<Value> {
        call.spend(self.len());
        let items = self.into_iter().map(|item| item.value(call)).collect::<Answer<Vec<Value>>>()?;
        made(call.lua.create_sequence_from(items).map(Value::Table))
    }
}

impl<A: Returned, B: Returned> Returned for (A, B) {
    fn value(self, call: &Call) -> Answer<Value> {
        self.0.value(call)
    }

    fn values(self, call: &Call) -> Answer<MultiValue> {
        Ok(MultiValue::from_iter([self.0.value(call)?, self.1.value(call)?]))
    }
}
