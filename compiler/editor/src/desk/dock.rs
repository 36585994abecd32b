//! The docks around the viewport, and the tabs that can be dragged between them.

use super::theme;
use egui::{Align2, DragAndDrop, FontId, Frame, Panel, Rect, Sense, StrokeKind, Ui, UiBuilder, vec2};

const TAB_HEIGHT: f32 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Entities,
    Files,
    Inspector,
    Text,
    Console,
    Graphs,
}

#[derive(Default)]
struct Tabs {
    panes: Vec<Pane>,
    shown: usize,
}

/// The left, the right and the bottom side. Each has two halves, and a half without tabs takes no room.
pub struct Dock([[Tabs; 2]; 3]);

impl Default for Dock {
    fn default() -> Self {
        use Pane::*;
        let sides: [[&[Pane]; 2]; 3] = [[&[Entities], &[Files]], [&[Inspector], &[]], [&[Text], &[Console, Graphs]]];
        Self(sides.map(|halves| halves.map(|panes| Tabs { panes: panes.to_vec(), shown: 0 })))
    }
}

type Show<'s> = &'s mut dyn FnMut(&mut Ui, Pane);

impl Tabs {
    /// Returns a pane that is dropped here.
    fn show(&mut self, ui: &mut Ui, badge: &str, show: Show) -> Option<Pane> {
        let whole = ui.available_rect_before_wrap();
        let (bar, body) = whole.split_top_bottom_at_y(whole.top() + TAB_HEIGHT);
        ui.advance_cursor_after_rect(whole);
        ui.painter().rect_filled(bar, 0.0, theme::DEEP);
        let mut left = bar.left();
        for (index, &pane) in self.panes.iter().enumerate() {
            let label = format!("{pane:?}{}", if pane == Pane::Console { badge } else { "" });
            let color = if index == self.shown { theme::BRIGHT } else { theme::FAINT };
            let galley = ui.painter().layout_no_wrap(label, FontId::proportional(12.0), color);
            let rect = Rect::from_x_y_ranges(left..=left + galley.size().x + 22.0, bar.y_range());
            let response = ui.interact(rect, egui::Id::unique(pane), Sense::CLICK | Sense::DRAG);
            response.dnd_set_drag_payload(pane);
            if index == self.shown {
                ui.painter().rect_filled(rect, 0.0, theme::PANEL);
            }
            ui.painter().galley(Align2::CENTER_CENTER.align_size_within_rect(galley.size(), rect).min, galley, color);
            (left, self.shown) = (rect.right(), if response.clicked() { index } else { self.shown });
        }
        if let Some(&pane) = self.panes.get(self.shown) {
            let mut inner = ui.new_child(
                UiBuilder::new().scope_id(egui::Id::unique((pane, "body"))).max_rect(body.shrink2(vec2(6.0, 5.0))),
            );
            inner.shrink_clip_rect(body);
            show(&mut inner, pane);
        }
        DragAndDrop::payload::<Pane>(ui.ctx()).filter(|_| ui.rect_contains_pointer(whole))?;
        ui.painter().rect(whole, 0.0, theme::ACCENT.gamma_multiply(0.1), (2.0, theme::ACCENT), StrokeKind::Inside);
        ui.input(|input| input.pointer.any_released())
            .then(|| DragAndDrop::take_payload(ui.ctx()))
            .flatten()
            .map(|pane| *pane)
    }
}

impl Dock {
    pub fn reveal(&mut self, pane: Pane) {
        for tabs in self.0.as_flattened_mut() {
            tabs.shown = tabs.panes.iter().position(|each| *each == pane).unwrap_or(tabs.shown);
        }
    }

    fn put(&mut self, pane: Pane, side: usize, half: usize) {
        for tabs in self.0.as_flattened_mut() {
            tabs.panes.retain(|each| *each != pane);
            tabs.shown = tabs.shown.min(tabs.panes.len().saturating_sub(1));
        }
        self.0[side][half].panes.push(pane);
        self.reveal(pane);
    }

    /// `badge` follows the console's name.
    pub fn show(&mut self, ui: &mut Ui, badge: &str, show: Show) {
        let (is_moving, room, frame) =
            (DragAndDrop::has_payload_of_type::<Pane>(ui.ctx()), ui.available_size(), Frame::new());
        let outer = [
            Panel::left("left").default_size((room.x * 0.16).clamp(180.0, 260.0)).max_size(room.x * 0.4),
            Panel::right("right").default_size((room.x * 0.22).clamp(280.0, 350.0)).max_size(room.x * 0.5),
            Panel::bottom("bottom").default_size(room.y * 0.25).max_size(room.y * 0.8),
        ];
        let mut dropped = None;
        for (side, (panel, halves)) in outer.into_iter().zip(&mut self.0).enumerate() {
            let is_open = halves.each_ref().map(|tabs| is_moving || !tabs.panes.is_empty());
            if is_open == [false; 2] {
                continue;
            }
            panel.frame(frame).resizable(true).min_size(90.0).show(ui, |ui| {
                let mut show_half = |ui: &mut Ui, half: usize| {
                    dropped = dropped.or(halves[half].show(ui, badge, show).map(|pane| (pane, side, half)));
                };
                if is_open == [true; 2] {
                    let (second, length) = if side == 2 {
                        (Panel::right("second"), ui.available_width())
                    } else {
                        (Panel::bottom(("second", side)), ui.available_height())
                    };
                    let second = second.default_size(length * 0.36).size_range(length * 0.12..=length * 0.88);
                    second.frame(frame).resizable(true).show(ui, |ui| show_half(ui, 1));
                }
                show_half(ui, usize::from(!is_open[0]));
            });
        }
        dropped.into_iter().for_each(|(pane, side, half)| self.put(pane, side, half));
    }
}
