//! Changes one value of a CBOR or JSON document.

use super::{ODD_FLOATS, ODD_INTEGERS, pick};
use ciborium::Value;
use fastrand::Rng;

/// `None` unless the bytes are one array or map.
pub fn mutate_cbor(mut bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut root: Value = ciborium::from_reader(&mut bytes).ok()?;
    (bytes.is_empty() && (root.is_map() || root.is_array())).then(|| {
        mutate(&mut root, random);
        bloss_bundle::cbor::encode(&root)
    })
}

pub fn mutate_json(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mutated = serde_json::from_slice(bytes).and_then(|mut root: Value| {
        mutate(&mut root, random);
        serde_json::to_vec(&root)
    });
    mutated.unwrap_or_else(|_| bytes.to_vec())
}

fn children(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Map(entries) => entries.iter().map(|(_, value)| size(value)).sum(),
        Value::Bytes(bytes) => bytes.len() / 64,
        _ => 0,
    }
}

/// Counts through a value and all within it.
fn nth(value: &mut Value, mut place: usize) -> &mut Value {
    if place == 0 || value.is_bytes() {
        return value;
    }
    place -= 1;
    let holds_it = |child: &&mut Value| place.checked_sub(size(child)).map(|rest| place = rest).is_none();
    let child = children(value).into_iter().find(holds_it).expect("the place is within its size");
    nth(child, place)
}

fn mutate(root: &mut Value, random: &mut Rng) {
    let [target, source] = [(); 2].map(|()| random.usize(..size(root)));
    let other = nth(root, source).clone();
    match nth(root, target) {
        value if random.u8(..16) == 0 => *value = if random.bool() { other } else { Value::Null },
        Value::Integer(number) => {
            let near = u64::try_from(*number).unwrap_or(0).wrapping_add_signed(random.i64(-2..=2));
            *number = if random.bool() { near } else { pick(random, &ODD_INTEGERS) }.into();
        }
        Value::Float(number) => *number = pick(random, &ODD_FLOATS).into(),
        Value::Bool(flag) => *flag = !*flag,
        Value::Text(text) => *text = other.into_text().unwrap_or_default(),
        Value::Bytes(bytes) => *bytes = mutate_cbor(bytes, random).unwrap_or_default(),
        Value::Array(items) if items.iter().all(Value::is_float) && random.bool() => {
            items.fill(f64::from(pick(random, &ODD_FLOATS)).into());
        }
        Value::Array(items) => rearrange(items, random),
        Value::Map(entries) => rearrange(entries, random),
        value => {
            *value = if random.bool() { random.u8(..4).into() } else { f64::from(pick(random, &ODD_FLOATS)).into() }
        }
    }
}

fn rearrange<T: Clone>(items: &mut Vec<T>, random: &mut Rng) {
    let Some((first, second)) = random.choice(0..items.len()).zip(random.choice(0..items.len())) else { return };
    match random.u8(..4) {
        0 => items.swap(first, second),
        1 => items.insert(first, items[second].clone()),
        2 => items.truncate(first),
        _ => _ = items.remove(first),
    }
}
