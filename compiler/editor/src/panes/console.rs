//! The compiler's diagnostics, and the log.

use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{body_font, icon_button, paint_icon, paint_line};
use crate::editor::Editor;
use crate::log::Level;
use crate::scene::{describe_place, real_path};
use bloss_scene::{Diagnostic, Sources};
use egui::{Button, CursorIcon, Label, Rect, Response, RichText, ScrollArea, Sense, Ui, vec2};
use lucide_icons::Icon;

const LEVELS: [Level; 3] = [Level::Error, Level::Warning, Level::Note];
const MOST_DIAGNOSTICS: usize = 200;

#[derive(Default)]
pub struct Console {
    /// For each level.
    hides: [bool; 3],
    /// The message of the line that is shown in full.
    opened: Option<String>,
}

fn level_of(diagnostic: &Diagnostic) -> Level {
    if diagnostic.is_error() { Level::Error } else { Level::Warning }
}

/// `ending` stands at the right.
fn row(ui: &mut Ui, level: Level, text: &str, ending: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
    if ui.is_rect_visible(rect) {
        let ((icon, color), painter) = (theme::level(level), ui.painter());
        if response.hovered() {
            painter.rect_filled(rect, 3.0, theme::RAISED);
        }
        let ending = painter.text(
            rect.right_center() - vec2(10.0, 0.0),
            egui::Align2::RIGHT_CENTER,
            ending,
            body_font(),
            theme::PREFAB,
        );
        let rest: Rect = paint_icon(ui, rect, icon, color).with_max_x(ending.left() - 6.0);
        paint_line(ui, rest, text.lines().next().unwrap_or_default(), body_font(), color);
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
}

/// The text pane shows the place in a scene. That in another file, such as a script, is quoted.
fn in_full(sources: &Sources, diagnostic: &Diagnostic) -> RichText {
    if !bloss_scene::is_scene_text(&sources.get(diagnostic.span.file).path) {
        return RichText::new(diagnostic.render(sources, false)).monospace().size(11.0);
    }
    let related =
        diagnostic.related.iter().map(|(span, label)| format!("\n{}: {label}", describe_place(sources, *span)));
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    RichText::new(format!(
        "{}: {}{}",
        diagnostic.code.id(),
        diagnostic.message,
        related.chain(help).collect::<String>()
    ))
}

fn go_to(editor: &mut Editor, sources: &Sources, diagnostic: &Diagnostic) {
    let (path, scene) = (real_path(&sources.get(diagnostic.span.file).path), editor.scene());
    if let Some(id) = scene.entity_at(&path, diagnostic.span.start) {
        editor.select(vec![scene.owner(id)]);
    }
    editor.place_to_show = editor.session.document.texts.contains_key(&path).then_some((path, diagnostic.span.start));
}

impl Console {
    /// How many errors and warnings the scene has, if any.
    pub fn badge(editor: &Editor) -> String {
        let findings = editor.findings();
        let counts =
            LEVELS.map(|level| (level, findings.diagnostics.iter().filter(|each| level_of(each) == level).count()));
        counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(level, count)| format!("  {} {count}", theme::level(*level).0.unicode()))
            .collect()
    }

    /// Returns whether it was clicked.
    fn entry(&mut self, ui: &mut Ui, level: Level, text: &str, ending: &str, whole: impl FnOnce() -> RichText) -> bool {
        if self.hides[level as usize] {
            return false;
        }
        let is_clicked = row(ui, level, text, ending).clicked();
        let was_open = self.opened.as_ref().and_then(|opened| opened.strip_prefix(text)) == Some(ending);
        if is_clicked {
            self.opened = (!was_open).then(|| format!("{text}{ending}"));
        }
        if was_open != is_clicked {
            egui::Frame::new().fill(theme::DEEP).inner_margin(6).corner_radius(3).show(ui, |ui| {
                ui.set_min_width(ui.available_width());
                ui.add(Label::new(whole()).selectable(true).wrap());
                if is_clicked {
                    ui.scroll_to_rect(ui.min_rect().expand(6.0), None);
                }
            });
        }
        is_clicked
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let findings = editor.findings();
        ui.horizontal_wrapped(|ui| {
            for (level, name) in LEVELS.into_iter().zip(["Errors", "Warnings", "Notes"]) {
                let logged = editor.session.log.0.iter().filter(|line| line.level == level).count();
                let count = logged + findings.diagnostics.iter().filter(|each| level_of(each) == level).count();
                let (is_hidden, (icon, color)) = (&mut self.hides[level as usize], theme::level(level));
                let label = RichText::new(format!("{} {name} {count}", icon.unicode()))
                    .color(if *is_hidden || count == 0 { theme::FAINT } else { color });
                *is_hidden ^= ui.add(Button::new(label).frame_when_inactive(!*is_hidden)).clicked();
            }
            if icon_button(ui, Icon::Eraser, theme::FAINT, "Clear the log").clicked() {
                editor.session.log.0.clear();
            }
        });
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(self.opened.is_none()).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for line in &editor.session.log.0 {
                let count = if line.count > 1 { format!("× {}", line.count) } else { String::new() };
                self.entry(ui, line.level, &line.text, &count, || RichText::new(&line.text).monospace().size(11.0));
            }
            for diagnostic in findings.diagnostics.iter().take(MOST_DIAGNOSTICS) {
                let (place, whole) =
                    (describe_place(&findings.sources, diagnostic.span), || in_full(&findings.sources, diagnostic));
                if self.entry(ui, level_of(diagnostic), &diagnostic.message, &place, whole) {
                    go_to(editor, &findings.sources, diagnostic);
                }
            }
            if findings.diagnostics.len() > MOST_DIAGNOSTICS {
                ui.colored_label(theme::FAINT, "`bloss check` lists the rest.");
            }
        });
    }
}
