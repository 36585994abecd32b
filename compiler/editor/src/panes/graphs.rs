//! Frame time, draw calls and triangles of the latest pictures.

use crate::desk::theme;
use crate::preview::{HISTORY, Preview, Sample};
use egui::{Align2, Color32, FontId, Rect, ScrollArea, Sense, Ui, vec2};

const LOWEST: f32 = 38.0;

fn histogram(ui: &mut Ui, height: f32, name: &str, color: Color32, values: &[f32], describe: impl Fn(f32) -> String) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (most, width, painter) =
        (values.iter().copied().fold(0.0, f32::max), rect.width() / HISTORY as f32, ui.painter());
    painter.rect_filled(rect, 3.0, theme::DEEP);
    let mut shown = values.last().copied();
    for (age, &value) in values.iter().rev().enumerate() {
        let (right, top) =
            (rect.right() - age as f32 * width, rect.bottom() - (height - 18.0) * value / most.max(f32::MIN_POSITIVE));
        let is_pointed_at = response.hover_pos().is_some_and(|point| (right - width..right).contains(&point.x));
        shown = if is_pointed_at { Some(value) } else { shown };
        let bar = Rect::from_x_y_ranges(right - width * 0.8..=right, top..=rect.bottom());
        painter.rect_filled(bar, 0.0, if is_pointed_at { theme::BRIGHT } else { color.gamma_multiply(0.75) });
    }
    let (inner, font) = (rect.shrink2(vec2(6.0, 3.0)), FontId::proportional(11.0));
    let end = painter.text(inner.left_top(), Align2::LEFT_TOP, name, font.clone(), theme::FAINT).right_top();
    painter.text(
        end + vec2(8.0, 0.0),
        Align2::LEFT_TOP,
        shown.map(&describe).unwrap_or_default(),
        font.clone(),
        theme::BRIGHT,
    );
    painter.text(inner.right_top(), Align2::RIGHT_TOP, format!("top {most:.0}"), font, theme::FAINT);
}

pub fn graphs(ui: &mut Ui, preview: &Preview) {
    let of = |read: fn(&Sample) -> f32| preview.samples.iter().map(read).collect::<Vec<f32>>();
    let (height, count) = (((ui.available_height() - 30.0) / 3.0).max(LOWEST), |count: f32| format!("{count:.0}"));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let time = |milliseconds: f32| format!("{milliseconds:.1} ms, {:.0} fps", 1000.0 / milliseconds);
        histogram(ui, height, "Frame time", theme::ACCENT, &of(|each| each.time.as_secs_f32() * 1000.0), time);
        histogram(ui, height, "Draw calls", theme::PREFAB, &of(|each| each.stats.draw_calls as f32), count);
        histogram(ui, height, "Triangles", theme::PLAYING, &of(|each| each.stats.triangles as f32), count);
        if let Some(Sample { stats, size: [width, height], .. }) = preview.samples.back() {
            let counts = stats
                .named()
                .into_iter()
                .filter(|(_, count)| *count > 0)
                .map(|(name, count)| format!(", {count} {name}"));
            ui.label(
                egui::RichText::new(format!("{width}×{height}{}", counts.collect::<String>()))
                    .small()
                    .color(theme::FAINT),
            );
        }
    });
}
