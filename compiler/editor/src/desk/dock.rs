//! The docks around the viewport, and the tabs that can be dragged between them.

use super::theme;
use egui::{Align2, DragAndDrop, FontId, Frame, Panel, Rect, Sense, StrokeKind, Ui, UiBuilder, vec2};

const TAB_HEIGHT: f32 = 24.0;
const SMALLEST: f32 = 90.0;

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

/// It has two halves, and a half without tabs takes no room.
struct Side {
    halves: [Tabs; 2],
    /// Both are as the user has left them, however small the window has been since.
    size: f32,
    second_share: f32,
}

pub struct Dock {
    /// The left, the right and the bottom.
    sides: [Side; 3],
}

impl Default for Dock {
    fn default() -> Self {
        use Pane::*;
        let side = |halves: [&[Pane]; 2], size| Side {
            halves: halves.map(|panes| Tabs { panes: panes.to_vec(), shown: 0 }),
            size,
            second_share: 0.36,
        };
        Self {
            sides: [
                side([&[Entities], &[Files]], 240.0),
                side([&[Inspector], &[]], 340.0),
                side([&[Text], &[Console, Graphs]], 226.0),
            ],
        }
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

/// Only a drag of its edge changes `size`. `axis` is the one that it is measured along.
fn show_panel(ui: &mut Ui, panel: Panel, axis: usize, size: &mut f32, most: f32, body: impl FnOnce(&mut Ui)) {
    let (range, is_pointer_busy) =
        (SMALLEST.min(most)..=most, ui.input(|input| input.pointer.any_down() || input.pointer.any_released()));
    let (panel, fitted) = (panel.frame(Frame::new()).resizable(true), size.clamp(*range.start(), most).round());
    let panel = if is_pointer_busy { panel.default_size(fitted).size_range(range) } else { panel.exact_size(fitted) };
    let shown = panel.show(ui, body).response.rect.size()[axis];
    if is_pointer_busy && (shown - fitted).abs() > 1.5 {
        *size = shown;
    }
}

impl Dock {
    fn all_tabs(&mut self) -> impl Iterator<Item = &mut Tabs> {
        self.sides.iter_mut().flat_map(|side| &mut side.halves)
    }

    pub fn reveal(&mut self, pane: Pane) {
        self.all_tabs()
            .for_each(|tabs| tabs.shown = tabs.panes.iter().position(|each| *each == pane).unwrap_or(tabs.shown));
    }

    fn put(&mut self, pane: Pane, side: usize, half: usize) {
        for tabs in self.all_tabs() {
            tabs.panes.retain(|each| *each != pane);
            tabs.shown = tabs.shown.min(tabs.panes.len().saturating_sub(1));
        }
        self.sides[side].halves[half].panes.push(pane);
        self.reveal(pane);
    }

    /// `badge` follows the console's name.
    pub fn show(&mut self, ui: &mut Ui, badge: &str, show: Show) {
        let (is_moving, room) =
            (DragAndDrop::has_payload_of_type::<Pane>(ui.ctx()), ui.available_size().max(vec2(1.0, 1.0)));
        let outer =
            [(Panel::left("left"), 0, 0.3), (Panel::right("right"), 0, 0.45), (Panel::bottom("bottom"), 1, 0.8)];
        let mut dropped = None;
        for (index, ((panel, axis, most), Side { halves, size, second_share })) in
            outer.into_iter().zip(&mut self.sides).enumerate()
        {
            let is_open = halves.each_ref().map(|tabs| is_moving || !tabs.panes.is_empty());
            if is_open == [false; 2] {
                continue;
            }
            show_panel(ui, panel, axis, size, room[axis] * most, |ui| {
                let mut show_half = |ui: &mut Ui, half: usize| {
                    dropped = dropped.or(halves[half].show(ui, badge, show).map(|pane| (pane, index, half)));
                };
                if is_open == [true; 2] {
                    let second = if axis == 1 { Panel::right("second") } else { Panel::bottom(("second", index)) };
                    let length = ui.available_size()[1 - axis].max(1.0);
                    let mut size = length * *second_share;
                    show_panel(ui, second, 1 - axis, &mut size, length * 0.88, |ui| show_half(ui, 1));
                    *second_share = size / length;
                }
                show_half(ui, usize::from(!is_open[0]));
            });
        }
        dropped.into_iter().for_each(|(pane, side, half)| self.put(pane, side, half));
    }
}
