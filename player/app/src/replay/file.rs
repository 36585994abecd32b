//! The RON form of a replay, which lists only what changes.

use super::{HASH_DIGITS, LAST_TICK, Replay};
use crate::stored::{check_ron_version, ron_options};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

const FORMAT_VERSION: u32 = 1;
const HASHES_PER_LINE: usize = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Replay")]
struct File {
    version: Option<u32>,
    stage: Option<String>,
    seed: Option<u64>,
    ticks: Option<u64>,
    input: Entries<u64, Entries<String, Level>>,
    hashes: Entries<u64, String>,
}

pub fn parse(bytes: &[u8]) -> Result<Replay, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{FEFF}');
    check_ron_version(text, "Replay", FORMAT_VERSION)?;
    str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text; save it again with that encoding")?;
    let file: File = ron_options().from_str(text).map_err(|error| {
        let (ron::error::Position { line, col }, cause) = (error.span.start, error.code);
        format!("at line {line}, column {col}: {cause}; a replay reads `(ticks: 100, input: {{0: {{\"move_forward\": 1}}}})`")
    })?;

    let mut changes = file.input.0;
    changes.sort_by_key(|(tick, _)| *tick);
    let last_change = changes.last().map(|(tick, _)| *tick);
    let mentioned = file.hashes.0.iter().map(|(tick, _)| *tick).chain(last_change).chain(file.ticks);
    if let Some(tick) = mentioned.max().filter(|tick| *tick > LAST_TICK) {
        return Err(format!("it names tick {tick}; a replay is at most {LAST_TICK} ticks long"));
    }
    if let Some((end, late)) = file.ticks.zip(last_change).filter(|(end, late)| late > end) {
        return Err(format!(
            "it has input at tick {late}, after its end at {end}; raise its `ticks`, or leave that out"
        ));
    }
    let hashes = hashes(file.hashes)?;
    if let Some((end, late)) = file.ticks.zip(hashes.keys().next_back()).filter(|(end, late)| *late > end) {
        return Err(format!(
            "it has a hash for tick {late}, after its end at {end}; raise its `ticks`, or delete the hash"
        ));
    }
    let mut replay = Replay {
        seed: file.seed,
        stage: file.stage,
        end: file.ticks,
        last_input: last_change,
        hashes,
        ..Replay::default()
    };
    for (tick, Entries(levels)) in changes {
        levels.iter().for_each(|(name, Level(value))| replay.change(tick, name, *value));
    }
    Ok(replay)
}

fn hashes(Entries(lines): Entries<u64, String>) -> Result<BTreeMap<u64, String>, String> {
    let each = lines.iter().flat_map(|(first, line)| (*first..).zip(line.split_whitespace()));
    each.map(|(tick, hash)| {
        if hash.len() >= HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Ok((tick, hash[..HASH_DIGITS].to_ascii_lowercase()));
        }
        Err(format!("the hash of tick {tick} is not {HASH_DIGITS} hex digits; record it again, or delete its `hashes`"))
    })
    .collect()
}

pub fn write(replay: &Replay) -> String {
    let mut changes: BTreeMap<u64, Entries<String, Level>> = BTreeMap::new();
    for (name, of_name) in &replay.inputs {
        of_name.iter().for_each(|&(tick, value)| changes.entry(tick).or_default().0.push((name.clone(), Level(value))));
    }
    // A recording has the hash of every tick.
    let hashes: Vec<&str> = replay.hashes.values().map(String::as_str).collect();
    let first = replay.hashes.keys().next().copied().unwrap_or(0);
    let lines = (first..).step_by(HASHES_PER_LINE).zip(hashes.chunks(HASHES_PER_LINE).map(|line| line.join(" ")));
    let file = File {
        version: Some(FORMAT_VERSION),
        stage: replay.stage.clone(),
        seed: replay.seed,
        ticks: replay.end,
        input: Entries(changes.into_iter().collect()),
        hashes: Entries(lines.collect()),
    };
    let layout = ron::ser::PrettyConfig::new().new_line("\n").depth_limit(2);
    ron_options().to_string_pretty(&file, layout).expect("plain data encodes") + "\n"
}

/// A map that keeps every entry, where a `BTreeMap` would drop all but one of a repeated key.
struct Entries<K, V>(Vec<(K, V)>);

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Entries<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collector<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Collector<K, V> {
            type Value = Entries<K, V>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("`{key: value, …}`")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
            }
        }

        deserializer.deserialize_map(Collector(PhantomData))
    }
}

/// An input's value, which a person may also write as a whole number, `true` or `false`.
#[derive(Serialize)]
#[serde(transparent)]
struct Level(f32);

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = match ron::Value::deserialize(deserializer)? {
            ron::Value::Bool(is_held) => f32::from(is_held),
            ron::Value::Number(number) => number.into_f64() as f32,
            _ => f32::NAN,
        };
        if value.abs() <= 1e6 {
            return Ok(Self(value));
        }
        Err(de::Error::custom("an input is `true`, `false`, or a number within ±1000000"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Input;

    #[test]
    fn any_recording_reads_back_exactly() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut replay = Replay { seed: Some(u64::MAX), stage: Some("a \"b\"".into()), ..Replay::default() };
        let mut input = Input::default();
        for tick in 0..2000 {
            let any = f32::from_bits(random.u32(..));
            let values = [0.0, 1.0, random.f32(), any];
            input.set(["jump", "look", "é\\"][random.usize(..3)], values[random.usize(..4)]);
            replay.append(tick, &input);
            assert_eq!(replay.input_at(tick), input);
            replay.hashes.insert(tick, format!("{:08x}", random.u32(..)));
        }
        assert_eq!(parse(write(&replay).as_bytes()), Ok(replay));
    }

    #[test]
    fn a_value_holds_until_it_is_changed_and_no_entry_is_lost() {
        let text = "\u{FEFF}// By hand.\r\n(input: {9: {\"a\": false}, 2: {\"a\": true}, 2: {\"b\": -3}})";
        let replay = parse(text.as_bytes()).unwrap();
        let at = |tick| ["a", "b"].map(|name| replay.input_at(tick).value(name));
        assert_eq!([1, 2, 8, 9, 500].map(at), [[0.0, 0.0], [1.0, -3.0], [1.0, -3.0], [0.0, -3.0], [0.0, -3.0]]);
        assert_eq!(replay.ticks(), 10);
    }

    #[test]
    fn memory_grows_with_the_file_and_not_with_its_square() {
        let entries: Vec<String> = (0..2000).map(|tick| format!("{tick}: {{\"{tick}\": 1}}")).collect();
        let replay = parse(format!("(input: {{{}}})", entries.join(",")).as_bytes()).unwrap();
        assert_eq!((replay.inputs.values().flatten().count(), replay.input_at(1999).iter().count()), (2000, 2000));
    }

    #[test]
    fn mistakes_name_their_cause() {
        let deep = format!("(input: {{0: {{\"a\": {}", "[".repeat(9999));
        for (text, cause) in [
            ("(version: 2, frames: [])", "version 2, but this bloss reads version 1"),
            ("Replay(new: [1], version: Some(3), frames: <", "version 3, but"),
            (deep.as_str(), "recursion limit"),
            ("(\n  tics: 5)", "line 2"),
            ("(input: {0: {\"a\": NaN}})", "a number within"),
            ("(ticks: 5, input: {6: {}})", "after its end"),
            ("(ticks: 5, hashes: {5: \"01234567 01234567\"})", "hash for tick 6"),
            ("(hashes: {18446744073709551615: \"0 1\"})", "at most"),
            ("(hashes: {3: \"01234567 0123é567\"})", "hash of tick 4"),
            ("", "a replay reads"),
        ] {
            let message = parse(text.as_bytes()).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
