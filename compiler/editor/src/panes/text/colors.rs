//! Colours scene text by its syntax.

use crate::desk::theme;
use bloss_grammar::tree::{Item, ItemKind, Value, ValueKind};
use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId};
use std::ops::Range;

const NUMBER: Color32 = Color32::from_rgb(0xe8, 0xc0, 0x8a);
const WORD: Color32 = Color32::from_rgb(0xa5, 0xd6, 0x98);
const COMMENT: Color32 = Color32::from_rgb(0x72, 0x78, 0x83);

type Runs = Vec<(Range<usize>, Color32)>;

fn add_value(value: &Value, runs: &mut Runs) {
    match &value.kind {
        ValueKind::Number(_) | ValueKind::Color(_) => runs.push((value.span.clone(), NUMBER)),
        ValueKind::Word(_) | ValueKind::String(_) => runs.push((value.span.clone(), WORD)),
        ValueKind::Variable(_) => runs.push((value.span.clone(), theme::COMPUTED)),
        ValueKind::Call { function, .. } => runs.push((function.span.clone(), theme::COMPUTED)),
        _ => {}
    }
    value.parts().into_iter().for_each(|part| add_value(part, runs));
}

fn add_item(item: &Item, runs: &mut Runs) {
    match &item.kind {
        ItemKind::Config { name, .. } => runs.push((name.span.clone(), theme::ACCENT)),
        ItemKind::Entity(header) | ItemKind::Prefab(header) => {
            runs.push((header.name.span.clone(), theme::ACCENT));
            runs.extend(header.bases.iter().map(|base| (base.span.clone(), theme::PREFAB)));
        }
        ItemKind::Statement(statement) => {
            runs.push((statement.name.span.clone(), theme::BRIGHT));
            statement.arguments.iter().for_each(|argument| add_value(&argument.value, runs));
        }
        ItemKind::Include(value) => add_value(value, runs),
        ItemKind::Let { name, value } => {
            runs.push((name.span.clone(), theme::COMPUTED));
            add_value(value, runs);
        }
        ItemKind::For { name, start, end, .. } => {
            runs.push((name.span.clone(), theme::COMPUTED));
            [start, end].into_iter().for_each(|value| add_value(value, runs));
        }
    }
    item.kind.body().iter().for_each(|item| add_item(item, runs));
}

pub fn colored(text: &str, font: &FontId) -> LayoutJob {
    let tree = bloss_grammar::parse(text);
    let mut runs: Runs = tree.comments.iter().map(|comment| (comment.span.clone(), COMMENT)).collect();
    tree.items.iter().for_each(|item| add_item(item, &mut runs));
    runs.sort_by_key(|(range, _)| range.start);
    let (mut job, mut done) = (LayoutJob::default(), 0);
    for (range, color) in runs.into_iter().chain([(text.len()..text.len(), theme::FAINT)]) {
        if let Some((between, own)) = text.get(done..range.start).zip(text.get(range.clone())) {
            job.append(between, 0.0, TextFormat::simple(font.clone(), theme::TEXT.gamma_multiply(0.8)));
            job.append(own, 0.0, TextFormat::simple(font.clone(), color));
            done = range.end;
        }
    }
    job
}
