//! What is written over the picture.

use super::sight::Sight;
use crate::desk::theme;
use crate::editor::Editor;
use crate::log::Level;
use egui::{Align2, Color32, FontId, Rect, StrokeKind, Ui, vec2};
use glam::Vec3;
use std::time::Duration;

/// How long the last line of the log shows.
const SHOWN_FOR: Duration = Duration::from_secs(5);
/// A shorter build goes unmentioned.
const NOTICEABLE: Duration = Duration::from_millis(300);
const LONGEST: usize = 400;

fn plate(ui: &Ui, view: Rect, align: Align2, text: &str, color: Color32) {
    let text: String = text.chars().take(LONGEST).collect();
    let galley = ui.painter().layout(text, FontId::proportional(13.0), color, (view.width() - 200.0).max(120.0));
    let rect = align.align_size_within_rect(galley.size(), view.shrink2(vec2(22.0, 18.0)));
    ui.painter().rect_filled(rect.expand2(vec2(10.0, 6.0)), 5.0, theme::DEEP.gamma_multiply(0.9));
    ui.painter().galley(rect.min, galley, color);
}

/// The world's axes, as they point in the view.
pub fn compass(ui: &Ui, sight: &Sight) {
    let (center, painter) = (sight.rect.left_bottom() + vec2(42.0, -42.0), ui.painter_at(sight.rect));
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| sight.view.forward[b].total_cmp(&sight.view.forward[a]));
    for axis in axes {
        let end = center + vec2(Vec3::AXES[axis].dot(sight.right()), -Vec3::AXES[axis].dot(sight.view.up)) * 26.0;
        painter.line_segment([center, end], (2.0, theme::AXES[axis].gamma_multiply(0.85)));
        painter.circle_filled(end, 7.5, theme::AXES[axis].gamma_multiply(0.92));
        painter.text(end, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], FontId::proportional(10.0), theme::DEEP);
    }
}

pub fn show(ui: &Ui, view: Rect, editor: &Editor, readout: Option<String>) {
    let has_errors = editor.findings().has_errors();
    let baking = editor.builder.activity().inspect(|_| ui.ctx().request_repaint_after(NOTICEABLE));
    let baking = baking
        .filter(|(time, _)| *time > NOTICEABLE)
        .map(|(_, asset)| format!("Baking {asset}").trim_end().to_owned() + "…");
    let is_empty = editor.preview.built().is_none();
    let state = match baking {
        Some(baking) => Some((baking, theme::BRIGHT)),
        None if has_errors && is_empty => {
            Some(("The scene has errors. The console lists them.".to_owned(), theme::ERROR))
        }
        None if has_errors => Some(("The scene has errors, so this may not be all of it.".to_owned(), theme::ERROR)),
        None => readout.map(|readout| (readout, theme::BRIGHT)),
    };
    if let Some((text, color)) = state {
        plate(ui, view, if is_empty { Align2::CENTER_CENTER } else { Align2::CENTER_TOP }, &text, color);
    }
    if editor.preview.is_playing() {
        let color = if editor.preview.is_running() { theme::PLAYING } else { theme::WARNING };
        ui.painter().rect_stroke(view, 0.0, (2.0, color), StrokeKind::Inside);
    }
    // A game that runs may print all the time.
    let line = editor.session.log.0.back().filter(|line| line.level != Level::Note || !editor.preview.is_running());
    if let Some((line, left)) = line.and_then(|line| Some((line, SHOWN_FOR.checked_sub(line.at.elapsed())?))) {
        plate(
            ui,
            view,
            Align2::CENTER_BOTTOM,
            line.text.lines().next().unwrap_or_default(),
            theme::level(line.level).1,
        );
        ui.ctx().request_repaint_after(left);
    }
}
