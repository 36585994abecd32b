//! All that the window shows: bars, docked panes, the viewport and dialogs.

mod bars;
mod commands;
mod dialogs;
mod dock;
pub mod theme;
pub mod widgets;

pub use commands::{COMMAND_KEY, Command};

use crate::editor::Editor;
use crate::panes::{self, Console, Files, Inspector, Text, Tree};
use crate::viewport::Viewport;
use dock::{Dock, Pane};
use egui::{CentralPanel, Popup, Ui};
use std::time::Duration;

/// A pause in typing that is this long ends a step of the history.
const TYPING_PAUSE: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Closing {
    #[default]
    No,
    Asking,
    Yes,
}

pub struct Desk {
    pub editor: Editor,
    pub viewport: Viewport,
    pub closing: Closing,
    dock: Dock,
    tree: Tree,
    files: Files,
    inspector: Inspector,
    console: Console,
    text: Text,
    /// They run once the panes have handed in what was being typed.
    due: Vec<Command>,
    /// As of the last pass. `None` for a game that does not play.
    was_running: Option<bool>,
    /// In the last pass. Esc takes the focus from a field before anything else hears of the key.
    had_field: bool,
}

impl Desk {
    pub fn new(editor: Editor) -> Self {
        let (viewport, closing, dock, tree, files, inspector, console, text, due, was_running, had_field) =
            Default::default();
        Self { editor, viewport, closing, dock, tree, files, inspector, console, text, due, was_running, had_field }
    }

    pub fn title(&self) -> String {
        let mark = if self.editor.session.document.unsaved().is_empty() { "" } else { "*" };
        format!("{mark}{} - bloss", self.editor.session.scene.name()).replace(char::is_control, " ")
    }

    /// As if its key had been pressed.
    pub fn order(&mut self, command: Command) {
        self.due.push(command);
    }

    fn ask_to_close(&mut self) {
        self.editor.stop();
        self.closing = if self.editor.session.document.unsaved().is_empty() { Closing::Yes } else { Closing::Asking };
    }

    pub fn gives_input_to_game(&self) -> bool {
        self.viewport.is_the_games(&self.editor.preview) && self.viewport.has_focus && !self.is_asking()
    }

    fn take_shortcuts(&mut self, ui: &Ui) {
        let focused = ui.memory(|memory| memory.focused());
        let is_in_text = focused == Some(Text::id());
        let is_busy = ui.ctx().text_edit_focused() || Popup::is_any_open(ui.ctx()) || self.had_field;
        let is_dragging = ui.input(|input| input.pointer.any_down()) || egui::DragAndDrop::has_any_payload(ui.ctx());
        for &command in Command::ALL {
            let is_heard = match command {
                _ if self.gives_input_to_game() => command.is_transport(),
                _ if is_dragging => false,
                Command::Undo | Command::Redo if is_in_text => true,
                _ => command.is_global() || !is_busy,
            };
            if is_heard && command.shortcuts().iter().any(|keys| ui.input_mut(|input| input.consume_shortcut(keys))) {
                Popup::close_all(ui.ctx());
                self.due.push(command);
            }
        }
        if let Some(field) = focused.filter(|_| !is_in_text && !self.due.is_empty()) {
            ui.memory_mut(|memory| memory.surrender_focus(field));
        }
    }

    fn show_pane(&mut self, ui: &mut Ui, pane: Pane) {
        let Self { editor, viewport, due, .. } = self;
        match pane {
            Pane::Entities => self.tree.show(ui, editor, viewport, due),
            Pane::Files => self.files.show(ui, editor, viewport),
            Pane::Inspector => self.inspector.show(ui, editor),
            Pane::Text => self.text.show(ui, editor),
            Pane::Console => self.console.show(ui, editor),
            Pane::Graphs => panes::graphs(ui, &editor.preview),
        }
    }

    /// Play is seen through the game's camera, and editing through the editor's.
    fn follow_play(&mut self) {
        let preview = &self.editor.preview;
        let is_running = preview.is_playing().then(|| preview.is_running());
        let was_running = std::mem::replace(&mut self.was_running, is_running);
        if was_running.is_some() != is_running.is_some() {
            self.viewport.is_through_camera = is_running == Some(true);
        }
        self.viewport.has_focus |= is_running == Some(true) && was_running != is_running;
    }

    fn settle_if_done(&mut self, ui: &Ui) {
        let is_done = match self.editor.is_typing() {
            true => self.text.typed_at.is_none_or(|at| at.elapsed() >= TYPING_PAUSE),
            false => !ui.input(|input| input.pointer.any_down()),
        };
        if is_done && self.editor.is_adjusting() {
            self.editor.settle();
            ui.ctx().request_repaint();
        } else if self.editor.is_typing() {
            ui.ctx().request_repaint_after(TYPING_PAUSE);
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let before = (self.editor.scene(), self.editor.session.selection.clone());
        if !self.is_asking() {
            self.take_shortcuts(ui);
        }
        if self.editor.place_to_show.is_some() {
            self.dock.reveal(Pane::Text);
        }
        self.show_bars(ui);
        let mut dock = std::mem::take(&mut self.dock);
        dock.show(ui, &Console::badge(&self.editor), &mut |ui, pane| self.show_pane(ui, pane));
        self.dock = dock;
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.editor));
        self.show_dialogs(ui);
        self.settle_if_done(ui);
        let is_due = !self.due.is_empty();
        for command in std::mem::take(&mut self.due) {
            if self.can(command) {
                self.run(command);
            }
        }
        let has_news = self.editor.keep_up();
        self.follow_play();
        self.viewport.finish(ui, &self.editor);
        // The panes were laid out before what has just happened.
        let has_changed =
            !std::sync::Arc::ptr_eq(&before.0, &self.editor.session.scene) || before.1 != self.editor.session.selection;
        if is_due || has_news || has_changed {
            ui.ctx().request_repaint();
        }
        self.had_field = ui.ctx().text_edit_focused();
    }
}
