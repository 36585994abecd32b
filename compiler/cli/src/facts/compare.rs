//! What differs between two trees of facts, in a scene's own terms.

use super::Fact;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, VecDeque};
use std::fmt;

/// The maps that hold named things, and what one of those is called.
const COLLECTIONS: [(&str, &str); 16] = [
    ("stages", "stage"),
    ("configs", "config"),
    ("inputs", "input"),
    ("entities", "entity"),
    ("models", "model"),
    ("shapes", "shape"),
    ("nodes", "node"),
    ("meshes", "mesh"),
    ("images", "image"),
    ("materials", "material"),
    ("clips", "clip"),
    ("textures", "texture"),
    ("environments", "environment"),
    ("fonts", "font"),
    ("sounds", "sound"),
    ("ticks", "tick"),
];
const LONGEST_VALUE: usize = 120;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Such as ``tick 100, entity `ball` ``.
    pub subject: String,
    /// Such as `transform.position`. Empty when the whole subject came or went.
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for part in [&self.subject, &self.field].into_iter().filter(|part| !part.is_empty()) {
            write!(out, "{part}: ")?;
        }
        match (&self.before, &self.after) {
            (Some(before), Some(after)) if is_hash(before) && is_hash(after) => out.write_str("changed"),
            (Some(before), Some(after)) => write!(out, "{before} → {after}"),
            (Some(before), None) => write!(out, "removed; it was {before}"),
            (None, after) => write!(out, "added, as {}", after.as_deref().unwrap_or_default()),
        }
    }
}

fn is_hash(value: &str) -> bool {
    value.strip_prefix("\"hash ").is_some_and(|digits| digits.len() == 9)
}

pub struct Rules<'a> {
    /// What a fact is when it is left out, by its path.
    pub default: &'a dyn Fn(&[&str]) -> Option<Fact>,
    /// How far a number of this field, and of this size, may move.
    pub tolerance: &'a dyn Fn(&str, f64) -> f64,
}

pub fn differences(before: &Fact, after: &Fact, rules: &Rules) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(&[], Some(before), Some(after), rules, &mut found);
    found
}

fn noun_of(collection: &str) -> Option<&'static str> {
    COLLECTIONS.iter().find(|(name, _)| *name == collection).map(|(_, noun)| *noun)
}

/// Splits a path into the things that it passes through and the field that it ends in.
fn describe<'a>(path: &[&'a str]) -> (String, Vec<&'a str>) {
    let (mut subjects, mut rest) = (Vec::new(), path);
    while let [collection, name, after @ ..] = rest
        && let Some(noun) = noun_of(collection)
    {
        subjects.push(if noun == "tick" { format!("tick {name}") } else { format!("{noun} `{name}`") });
        rest = after;
    }
    (subjects.join(", "), rest.to_vec())
}

fn compare(path: &[&str], before: Option<&Fact>, after: Option<&Fact>, rules: &Rules, found: &mut Vec<Difference>) {
    let is_collection = || matches!(describe(path).1[..], [last] if noun_of(last).is_some());
    let default = (before.is_none() || after.is_none()).then(|| {
        let is_whole_collection = before.or(after).and_then(Fact::entries).is_some() && is_collection();
        is_whole_collection.then(|| Fact::Map(Vec::new())).or_else(|| (rules.default)(path))
    });
    let default = default.flatten();
    let (before, after) = (before.or(default.as_ref()), after.or(default.as_ref()));

    if let Some((before, after)) = before.and_then(Fact::entries).zip(after.and_then(Fact::entries)) {
        for (before, after) in pair_up(before, after, is_collection()) {
            let Some((name, _)) = before.or(after) else { continue };
            let path = [path, &[name]].concat();
            if let Some((new_name, _)) = after.filter(|(new_name, _)| family(new_name) != family(name)) {
                found.push(difference(
                    &[&path[..], &["name"]].concat(),
                    Some(&Fact::text(name)),
                    Some(&Fact::text(new_name)),
                ));
            }
            compare(&path, before.map(|(_, fact)| fact), after.map(|(_, fact)| fact), rules, found);
        }
    } else if !before.zip(after).is_some_and(|(a, b)| is_near(a, b, path.last().unwrap_or(&""), rules)) {
        found.push(difference(path, before, after));
    }
}

fn is_near(before: &Fact, after: &Fact, field: &str, rules: &Rules) -> bool {
    match (before, after) {
        (Fact::Number(a), Fact::Number(b)) => {
            // The margin lets a difference of exactly the tolerance pass, however it was rounded.
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= (rules.tolerance)(field, a.abs()) * (1.0 + 1e-6)
        }
        (Fact::List(a), Fact::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b, field, rules))
        }
        _ => before == after,
    }
}

/// The name that `crate#2` shares with `crate`.
pub(super) fn family(key: &str) -> &str {
    key.rsplit_once('#').filter(|(_, number)| number.parse::<usize>().is_ok()).map_or(key, |(name, _)| name)
}

type Entry = (String, Fact);
type Pair<'a> = (Option<&'a Entry>, Option<&'a Entry>);

/// Matches entries by name. Where one of several `crate`s came or went, the rest are matched by
/// content, so that they do not all seem to have moved.
fn pair_up<'a>(before: &'a [Entry], after: &'a [Entry], finds_renames: bool) -> Vec<Pair<'a>> {
    let mut families: Vec<[Vec<&Entry>; 2]> = Vec::new();
    let mut index_of = HashMap::new();
    for (side, entry) in before.iter().map(|entry| (0, entry)).chain(after.iter().map(|entry| (1, entry))) {
        let index = *index_of.entry(family(&entry.0)).or_insert_with(|| {
            families.push(Default::default());
            families.len() - 1
        });
        families[index][side].push(entry);
    }
    let mut pairs: Vec<Pair> = Vec::new();
    for [mut old, mut new] in families {
        if old.len() != new.len() {
            drop_twins(&mut old, &mut new);
        }
        pairs.extend((0..old.len().max(new.len())).map(|index| (old.get(index).copied(), new.get(index).copied())));
    }
    let lone: Vec<Pair> = pairs.iter().copied().filter(|(old, new)| old.is_none() || new.is_none()).collect();
    if let [(Some(old), None), (None, Some(new))] = lone[..]
        && finds_renames
        && (pairs.len() == 2 || content(&old.1) == content(&new.1))
    {
        pairs.retain(|(old, new)| old.is_some() && new.is_some());
        pairs.push((Some(old), Some(new)));
    }
    pairs
}

/// Removes from both sides the entries that have an equal on the other.
fn drop_twins(old: &mut Vec<&Entry>, new: &mut Vec<&Entry>) {
    let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, (_, fact)) in new.iter().enumerate() {
        waiting.entry(content(fact)).or_default().push_back(index);
    }
    old.retain(|(_, fact)| waiting.get_mut(&content(fact)).and_then(VecDeque::pop_front).is_none());
    let mut left: Vec<usize> = waiting.into_values().flatten().collect();
    left.sort_unstable();
    *new = left.into_iter().map(|index| new[index]).collect();
}

/// One line that is the same for a record and for the map that it is read back as.
fn content(fact: &Fact) -> String {
    let Some(entries) = fact.entries() else { return fact.to_string() };
    let fields: Vec<String> = entries.iter().map(|(name, fact)| format!("{name}: {}", content(fact))).collect();
    format!("({})", fields.join(", "))
}

fn difference(path: &[&str], before: Option<&Fact>, after: Option<&Fact>) -> Difference {
    let shown = |fact: &Fact| {
        let text = content(fact);
        text.char_indices().nth(LONGEST_VALUE).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    };
    let (subject, field) = describe(path);
    let factor = before.zip(after).filter(|_| field == ["size"]).and_then(|(before, after)| factor(before, after));
    Difference {
        subject,
        field: field.join("."),
        before: before.map(shown),
        after: after.map(|after| shown(after) + &factor.map(|factor| format!(", ×{factor}")).unwrap_or_default()),
    }
}

/// The one number that takes a whole vector to another, as a change of units does.
fn factor(before: &Fact, after: &Fact) -> Option<f64> {
    let (Fact::List(before), Fact::List(after)) = (before, after) else { return None };
    let pairs = before.iter().zip(after).filter_map(|pair| match pair {
        (Fact::Number(a), Fact::Number(b)) => Some((*a, *b)),
        _ => None,
    });
    let (longest, grown) = pairs.clone().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let factor: f64 = format!("{:.2e}", grown / longest).parse().ok()?;
    (factor.is_normal() && factor != 1.0 && { pairs }.all(|(a, b)| (a * factor - b).abs() <= grown * 0.01))
        .then_some(factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(before: &str, after: &str) -> Vec<String> {
        let rules = Rules {
            default: &|path| (path.last() == Some(&"mass")).then_some(Fact::Number(1.0)),
            tolerance: &|_, _| 0.1,
        };
        let [before, after] = [before, after].map(|text| ron::from_str(text).unwrap());
        differences(&before, &after, &rules).iter().map(Difference::to_string).collect()
    }

    #[test]
    fn a_difference_names_the_thing_the_field_and_both_values() {
        assert_eq!(
            lines(
                r#"(entities: {"a": (body: (), x: 1.0), "b": (x: 5)}, models: {"m": (size: (1, 2, 0))})"#,
                r#"(entities: {"a": (body: (mass: 3), x: 1.1)}, models: {"m": (size: (100, 200, 0), clips: {"Run": 2})})"#,
            ),
            [
                "entity `a`: body.mass: 1 → 3",
                "entity `b`: removed; it was (x: 5)",
                "model `m`: size: (1, 2, 0) → (100, 200, 0), ×100",
                "model `m`, clip `Run`: added, as 2",
            ]
        );
    }

    #[test]
    fn losing_one_of_many_namesakes_or_renaming_is_one_difference() {
        let three = r#"(entities: {"c": (x: 1), "c#2": (x: 2), "c#3": (x: 3), "d": (x: 4)})"#;
        assert_eq!(
            lines(three, r#"(entities: {"c": (x: 2), "c#2": (x: 3), "d": (x: 4)})"#),
            ["entity `c`: removed; it was (x: 1)"]
        );
        assert_eq!(lines(three, &three.replace("\"d\"", "\"e\"")), ["entity `d`: name: \"d\" → \"e\""]);
    }
}
