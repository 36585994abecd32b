//! Changes to scene text that mostly leave it valid. New statements come from the declarations.

use super::{ODD_FLOATS, ODD_INTEGERS, pick};
use bloss_bundle::schema::{Declaration, Field, FieldType, Registry, Role};
use fastrand::Rng;
use std::sync::LazyLock;

static REGISTRY: LazyLock<Registry> = LazyLock::new(bloss_scene::registry);

pub fn mutate_scene(text: &str, random: &mut Rng) -> String {
    let any = |role, random: &mut Rng| random.choice(Vec::from_iter(REGISTRY.with_role(role))).expect("there are some");
    let mut places = |letter: char| random.choice(Vec::from_iter(text.match_indices(letter).map(|(at, _)| at)));
    let (end, colon) = (places(';').unwrap_or(text.len()), places(':').unwrap_or(0));
    match random.u8(..8) {
        0 | 1 => mutate_number(text, random),
        2 => {
            let component = any(Role::Component, random);
            format!("{}; {}: {}{}", &text[..end], component.name, argument(component, " =", random), &text[end..])
        }
        3 => {
            let config = any(Role::Config, random);
            let statement = match random.choice(&config.statements).filter(|_| random.u8(..4) > 0) {
                Some(statement) => format!("{}: {}", statement.name, argument(statement, " =", random)),
                None => argument(config, ":", random),
            };
            format!("{text}\n<{}> {{ {statement}; }}", config.name)
        }
        4 => {
            let mut lines = Vec::from_iter(text.lines());
            let Some(line) = random.choice(0..lines.len()) else { return String::new() };
            let taken = if random.bool() { lines[line] } else { lines.remove(line) };
            lines.insert(random.usize(..=lines.len()), if random.bool() { taken } else { "" });
            lines.join("\n")
        }
        _ => {
            let name = text[..colon].rsplit([' ', '\n']).next().and_then(|name| REGISTRY.get(name));
            let Some((declaration, length)) = name.zip(text[colon..].find(';')) else { return text.to_owned() };
            let (before, after) = text.split_at(colon + length);
            let comma = if before.trim_end().ends_with(':') { "" } else { "," };
            format!("{before}{comma} {}{after}", argument(declaration, " =", random))
        }
    }
}

pub fn mutate_number(text: &str, random: &mut Rng) -> String {
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let digits = Vec::from_iter(text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at));
    let (before, after) = text.split_at(random.choice(digits).unwrap_or(0));
    let number = match random.bool() {
        true => format!("{:e}", pick(random, &ODD_FLOATS)),
        false => pick(random, &ODD_INTEGERS).to_string(),
    };
    [before.trim_end_matches(is_numeric), &number, after.trim_start_matches(is_numeric)].concat()
}

fn argument(declaration: &Declaration, joiner: &str, random: &mut Rng) -> String {
    let Some(field) = random.choice(&declaration.fields) else { return String::new() };
    format!("{}{joiner} {}", field.name, value(field, random))
}

/// Mostly at an end of the field's range, or as near to 0 as it can be.
fn value(field: &Field, random: &mut Rng) -> String {
    let (least, most) = (field.limits.min, field.limits.max);
    let number =
        |random: &mut Rng| pick(random, &[least, most, 0.0, 0.0, 1e-38, 1e-9, 1.0, -1.0, 1e3]).clamp(least, most);
    match field.field_type.item() {
        FieldType::Bool => random.bool().to_string(),
        FieldType::Integer => (number(random) as u32).to_string(),
        FieldType::Number => format!("{:e}", number(random)),
        FieldType::Vector(length) => {
            let same = random.bool().then(|| number(random));
            let numbers = (0..*length).map(|_| format!("{:e}", same.unwrap_or_else(|| number(random))));
            format!("({})", Vec::from_iter(numbers).join(", "))
        }
        FieldType::Choice(words) => pick(random, words),
        FieldType::Path => pick(random, &["rigged.glb", "spark.png", "chime.wav", "game.luau", "swell.wgsl"]).into(),
        _ => pick(random, &["hero", "camera", "walker", "tip", "Bend", "junk", "speed", "hall", "\"\""]).into(),
    }
}
