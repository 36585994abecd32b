//! Colour swatches. Only a colour that is written out has one, so that picking loses no expression.

use super::analysis::in_file;
use super::workspace::{Subject, Workspace};
use bloss_bundle::schema::ColorSpace;
use bloss_bundle::srgb::{to_display, to_linear};
use bloss_grammar::tree::{Item, ItemKind, Span, Value, ValueKind};
use bloss_scene::hex_levels;
use lsp_types::{Color, ColorInformation, ColorPresentation, ColorPresentationParams, DocumentColorParams};
use std::collections::BTreeMap;

struct Swatch {
    bytes: Span,
    /// As the display shows it.
    color: [f64; 3],
    /// `None` where only hex digits are sure to mean the same.
    space: Option<ColorSpace>,
    /// A light can be brighter than white. Its swatch shows its hue, and picking keeps this.
    strength: f64,
}

fn hex_literals(value: &Value, text: &str, found: &mut Vec<Swatch>) {
    let digits = match &value.kind {
        ValueKind::Color(digits) => Some(digits.as_str()),
        ValueKind::Call { function, arguments } if function.text == "hex" && arguments.len() == 1 => {
            Some(text[arguments[0].span.clone()].trim_matches(['"', '~']))
        }
        _ => None,
    };
    match digits.and_then(hex_levels).filter(|_| !text[value.span.clone()].starts_with(['+', '-'])) {
        Some(color) => found.push(Swatch { bytes: value.span.clone(), color, space: None, strength: 1.0 }),
        None => value.parts().into_iter().for_each(|part| hex_literals(part, text, found)),
    }
}

fn hex_literals_of(items: &[Item], text: &str, found: &mut Vec<Swatch>) {
    for item in items {
        match &item.kind {
            ItemKind::Statement(statement) => {
                statement.arguments.iter().for_each(|each| hex_literals(&each.value, text, found))
            }
            ItemKind::Let { value, .. } => hex_literals(value, text, found),
            other => hex_literals_of(other.body(), text, found),
        }
    }
}

/// By their first bytes.
fn all(Subject { document, analyses }: &Subject) -> BTreeMap<usize, Swatch> {
    let mut found = Vec::new();
    hex_literals_of(&document.tree().items, &document.text, &mut found);
    let mut swatches: BTreeMap<usize, Swatch> = found.into_iter().map(|swatch| (swatch.bytes.start, swatch)).collect();
    for (analysis, file) in analyses {
        for (span, &(parts, space)) in in_file(&analysis.index().colors, *file) {
            let numbers: Vec<&str> =
                analysis.text(span).trim_start_matches('(').trim_end_matches(')').split_terminator(',').collect();
            let is_plain = |number: &&str| number.trim().trim_end_matches('f').parse::<f64>().is_ok();
            if let Some(hex) = swatches.get_mut(&span.start).filter(|hex| hex.bytes.end == span.end) {
                hex.space = Some(space);
            } else if [1, 3].contains(&numbers.len()) && numbers.iter().all(is_plain) {
                let strength = f64::from(parts.into_iter().fold(1.0, f32::max));
                let shown = |part: f32| {
                    if space == ColorSpace::Linear { to_display(f64::from(part) / strength) } else { part.into() }
                };
                swatches.insert(
                    span.start,
                    Swatch { bytes: span.range(), color: parts.map(shown), space: Some(space), strength },
                );
            }
        }
    }
    swatches
}

pub fn swatches(workspace: &mut Workspace, asked: DocumentColorParams) -> Vec<ColorInformation> {
    let Some(subject) = workspace.subject(&asked.text_document.uri) else { return Vec::new() };
    let shown = |Swatch { bytes, color, .. }| {
        let [red, green, blue] = color.map(|part| part as f32);
        ColorInformation { range: subject.document.range(&bytes), color: Color { red, green, blue, alpha: 1.0 } }
    };
    all(&subject).into_values().map(shown).collect()
}

/// The ways to write a picked colour. The way that it is written now comes first.
pub fn spellings(workspace: &mut Workspace, asked: ColorPresentationParams) -> Vec<ColorPresentation> {
    let Some(subject) = workspace.subject(&asked.text_document.uri) else { return Vec::new() };
    let bytes = subject.document.bytes(asked.range);
    let (space, strength) =
        all(&subject).get(&bytes.start).map_or((None, 1.0), |swatch| (swatch.space, swatch.strength));
    let picked = [asked.color.red, asked.color.green, asked.color.blue].map(|part| f64::from(part).clamp(0.0, 1.0));

    let digits = picked.map(|part| format!("{:02x}", (part * 255.0).round() as u8)).concat();
    let hex = if strength > 1.0 { format!("#{digits} * {}", strength as f32) } else { format!("#{digits}") };
    let vector = space.map(|space| {
        let stored = |part: f64| if space == ColorSpace::Linear { to_linear(part) * strength } else { part };
        format!("({})", picked.map(|part| ((stored(part) * 1e4).round() / 1e4).to_string()).join(", "))
    });
    let mut spellings: Vec<String> = vector.into_iter().chain([hex]).collect();
    if subject.document.text[bytes].starts_with(['#', 'h']) {
        spellings.reverse();
    }
    let presented = |label: String| ColorPresentation {
        text_edit: Some(lsp_types::TextEdit::new(asked.range, label.clone())),
        label,
        additional_text_edits: None,
    };
    spellings.into_iter().map(presented).collect()
}
