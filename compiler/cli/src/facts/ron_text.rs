//! Facts as RON, laid out so that one change is one line of a pull request.

use super::Fact;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

fn quoted(text: &str) -> String {
    ron::to_string(text).expect("text encodes")
}

/// RON allows only identifiers as the fields of a struct, so a record with others is written as a map.
fn has_plain_names(fields: &[(String, Fact)]) -> bool {
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    fields.iter().all(|(name, _)| is_plain(name))
}

impl Fact {
    pub fn to_ron(&self) -> String {
        let mut text = String::new();
        self.lay_out(0, &mut text);
        text + "\n"
    }

    fn lay_out(&self, depth: usize, text: &mut String) {
        let (entries, is_map) = match self {
            Self::Map(entries) if !entries.is_empty() => (entries, true),
            Self::Record(fields) if fields.iter().any(|(_, fact)| fact.entries().is_some()) => {
                (fields, !has_plain_names(fields))
            }
            _ => return *text += &self.to_string(),
        };
        let indent = "    ".repeat(depth);
        *text += if is_map { "{\n" } else { "(\n" };
        for (name, fact) in entries {
            *text += &format!("{indent}    {}: ", if is_map { quoted(name) } else { name.clone() });
            fact.lay_out(depth + 1, text);
            *text += ",\n";
        }
        *text += &format!("{indent}{}", if is_map { '}' } else { ')' });
    }
}

/// RON on one line.
impl fmt::Display for Fact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (open, parts, close): (_, Vec<String>, _) = match self {
            Self::Bool(value) => return write!(out, "{value}"),
            Self::Number(number) if number.abs() >= 1e15 => return write!(out, "{number:e}"),
            Self::Number(number) => return write!(out, "{number}"),
            Self::Text(text) => return out.write_str(&quoted(text)),
            Self::List(items) => {
                let is_vector = items.len() > 1 && items.iter().all(|item| matches!(item, Self::Number(_)));
                let (open, close) = if is_vector { ('(', ')') } else { ('[', ']') };
                (open, items.iter().map(Self::to_string).collect(), close)
            }
            Self::Record(fields) if has_plain_names(fields) => {
                ('(', fields.iter().map(|(name, fact)| format!("{name}: {fact}")).collect(), ')')
            }
            Self::Map(entries) | Self::Record(entries) => {
                ('{', entries.iter().map(|(name, fact)| format!("{}: {fact}", quoted(name))).collect(), '}')
            }
        };
        write!(out, "{open}{}{close}", parts.join(", "))
    }
}

impl<'de> Deserialize<'de> for Fact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FactVisitor)
    }
}

struct FactVisitor;

impl<'de> Visitor<'de> for FactVisitor {
    type Value = Fact;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, text, list or map")
    }

    fn visit_unit<E>(self) -> Result<Fact, E> {
        Ok(Fact::Map(Vec::new()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Fact, E> {
        Ok(Fact::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Fact, E> {
        Ok(Fact::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Fact, E> {
        Ok(Fact::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Fact, E> {
        Ok(Fact::Number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Fact, E> {
        Ok(Fact::text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Fact, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Fact::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fact, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Fact::Map)
    }
}

#[cfg(test)]
mod tests {
    use crate::facts::{Fact, Rules, differences};

    fn any_fact(random: &mut fastrand::Rng, depth: u32) -> Fact {
        let names = ["ball", "a \"b\" \\", "é\n", "", "// x", "a: (b"];
        let count = random.usize(..4);
        match random.u32(..if depth == 0 { 4 } else { 6 }) {
            0 => Fact::Bool(random.bool()),
            1 => Fact::float(f32::from_bits(random.u32(..))),
            2 => Fact::text(names[random.usize(..names.len())]),
            3 => Fact::rounded((0..count).map(|_| random.f64() * 200.0 - 100.0), 4),
            4 => {
                Fact::record(["a", "b_c", "d#2"][..count].iter().map(|name| (*name, Some(any_fact(random, depth - 1)))))
            }
            _ => Fact::map((0..count).map(|_| (names[random.usize(..names.len())], any_fact(random, depth - 1)))),
        }
    }

    #[test]
    fn any_tree_reads_back_with_no_difference() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let fact = any_fact(&mut random, 3);
            let read: Fact = ron::from_str(&fact.to_ron()).unwrap_or_else(|error| panic!("{error}: {fact}"));
            let exactly = Rules { default: &|_| None, tolerance: &|_, _| 0.0 };
            assert_eq!(differences(&fact, &read, &exactly), []);
        }
    }
}
