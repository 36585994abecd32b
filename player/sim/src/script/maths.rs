//! Takes the place of the functions that Luau leaves to the system's maths library, whose last digits vary.

use super::Host;
use crate::access::Access;
use crate::random::Random;
use crate::run::Run;
use glam::Vec3;
use mlua::{Error, Lua, Result, Table, Vector};

type OfOne = fn(f64) -> f64;

const OF_ONE: [(&str, OfOne); 11] = [
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("exp", libm::exp),
    ("log10", libm::log10),
];

/// Luau would call its own without looking them up.
pub fn replaced_fast_calls() -> impl Iterator<Item = String> {
    OF_ONE.iter().map(|(name, _)| *name).chain(["atan2", "log", "pow"]).map(|name| format!("math.{name}"))
}

fn with_random<R>(lua: &Lua, act: impl FnOnce(&mut Random) -> R) -> Result<R> {
    let host = lua.app_data_ref::<Host>().filter(|host| host.current.is_some());
    let host = host.ok_or_else(|| Error::runtime("random numbers can be drawn only in a handler, such as `start`"))?;
    Ok(act(&mut host.world.the_mut::<Run>().random))
}

fn random(lua: &Lua, bounds: (Option<f64>, Option<f64>)) -> Result<f64> {
    let (least, most) = match bounds {
        (None, _) => return with_random(lua, Random::fine_unit),
        (Some(most), None) => (1.0, most.trunc()),
        (Some(least), Some(most)) => (least.trunc(), most.trunc()),
    };
    if !(least <= most && (most - least).is_finite()) {
        return Err(Error::runtime(format!("`math.random` has no whole number from {least} to {most} to choose")));
    }
    with_random(lua, |random| least + (random.fine_unit() * (most - least + 1.0)).floor())
}

fn angle(_: &Lua, (from, to, axis): (Vector, Vector, Option<Vector>)) -> Result<f64> {
    let [from, to, axis] =
        [from, to, axis.unwrap_or(Vector::zero())].map(|each| Vec3::new(each.x(), each.y(), each.z()).as_dvec3());
    let angle = libm::atan2(from.cross(to).length(), from.dot(to));
    Ok(if from.cross(to).dot(axis) < 0.0 { -angle } else { angle })
}

fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

pub fn install(lua: &Lua) -> Result<()> {
    let math: Table = lua.globals().get("math")?;
    for (name, function) in OF_ONE {
        math.set(name, lua.create_function(move |_, x: f64| Ok(function(x)))?)?;
    }
    math.set("atan2", lua.create_function(|_, (y, x)| Ok(libm::atan2(y, x)))?)?;
    let log = |_: &Lua, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    };
    math.set("log", lua.create_function(log)?)?;
    math.set("pow", lua.create_function(|_, (base, exponent)| Ok(power(base, exponent)))?)?;
    math.set("random", lua.create_function(random)?)?;
    math.set(
        "randomseed",
        lua.create_function(|lua, seed: f64| {
            with_random(lua, |random| *random = Random::named(&[seed.to_bits()], ""))
        })?,
    )?;
    lua.globals().get::<Table>("vector")?.set("angle", lua.create_function(angle)?)
}
