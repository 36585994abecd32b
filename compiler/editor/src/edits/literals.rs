//! Values as a scene writes them.

use bloss_bundle::schema::{ColorSpace, Field, FieldType, Value};
use bloss_bundle::srgb::to_display;
use bloss_grammar::tree::{self, ValueKind};
use std::path::{Component, Path};

/// Without the noise that sums of floats leave, for numbers of the size of `reach`.
pub fn rounded(number: f64, reach: f64) -> f32 {
    let scale = 10_f64.powf((6.0 - reach.abs().log10().ceil()).clamp(0.0, 12.0));
    ((number * scale).round() / scale) as f32 + 0.0
}

pub fn tuple(numbers: &[f32]) -> String {
    Value::Vector(numbers.iter().map(|number| number + 0.0).collect()).to_string()
}

fn text(text: &str, may_be_bare: bool) -> String {
    let is_word = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-./#".contains(letter))
        && text.parse::<bool>().is_err();
    match text.contains(['"', '$']) {
        _ if is_word && may_be_bare => text.to_owned(),
        true => format!("~{text}~"),
        false => format!("\"{text}\""),
    }
}

/// `old` is the one literal that it replaces, whose manner it keeps where it can.
pub fn literal(value: &Value, field: Option<&Field>, old: Option<&tree::Value>) -> String {
    match (value, old.map(|old| &old.kind)) {
        (Value::Bool(truth), Some(ValueKind::Number(_))) => u8::from(*truth).to_string(),
        (Value::Number(number), _) => (number + 0.0).to_string(),
        (Value::Text(new), Some(old)) => text(new, !matches!(old, ValueKind::String(_))),
        (Value::Text(new), None) => {
            text(new, field.is_none_or(|field| field.field_type != FieldType::Text || field.name != "text"))
        }
        (Value::Vector(parts), Some(ValueKind::Color(_))) if parts.iter().all(|part| (0.0..=1.0).contains(part)) => {
            let is_display = field.is_some_and(|field| field.color == Some(ColorSpace::Display));
            let level = |part: f64| (if is_display { part } else { to_display(part) } * 255.0).round() as u8;
            parts.iter().fold("#".to_owned(), |hex, &part| format!("{hex}{:02x}", level(part.into())))
        }
        (Value::Vector(parts), Some(ValueKind::Number(_))) if parts.iter().all(|part| *part == parts[0]) => {
            (parts[0] + 0.0).to_string()
        }
        (Value::Vector(parts), _) => tuple(parts),
        (Value::List(items), _) => {
            format!("({})", items.iter().map(|item| literal(item, field, None)).collect::<Vec<_>>().join(", "))
        }
        (other, _) => other.to_string(),
    }
}

/// From the folder of the scene file, or from the project's root if that needs no `..`. All three are canonical.
pub fn path_from(scene: &Path, root: &Path, file: &Path) -> String {
    let folder = scene.parent().unwrap_or(scene);
    let start = [folder, root].into_iter().find(|start| file.starts_with(start)).unwrap_or(folder);
    let shared = start.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // No relative path leads to another drive of Windows.
        let whole = file.to_string_lossy().replace('\\', "/").replacen("//?/UNC/", "//", 1);
        return whole.trim_start_matches("//?/").to_owned();
    }
    let up = start.components().skip(shared).map(|_| Component::ParentDir);
    let names = up.chain(file.components().skip(shared)).map(|name| name.as_os_str().to_string_lossy());
    names.collect::<Vec<_>>().join("/")
}

#[test]
#[cfg(windows)]
fn a_file_on_another_drive_is_named_in_full() {
    let [scene, root, file] = [r"\\?\C:\game\level.bloss", r"\\?\C:\game", r"\\?\D:\art\a.glb"].map(Path::new);
    assert_eq!(path_from(scene, root, file), "D:/art/a.glb");
}
