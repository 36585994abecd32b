//! The questions that guard unsaved work.

use super::{Closing, Desk, theme};
use crate::document::{Side, file_name};
use diffy::Line;
use egui::{Button, Frame, Id, Key, Modal, RichText, ScrollArea, Ui};

const MOST_LINES: usize = 200;
const WIDTH: f32 = 620.0;

/// The lines in which two texts differ.
fn difference(ui: &mut Ui, title: &str, old: &str, new: &str) {
    ui.label(title);
    let patch = diffy::DiffOptions::new().set_context_len(0).create_patch(old, new);
    Frame::new().fill(theme::DEEP).inner_margin(6).corner_radius(3).show(ui, |ui| {
        ScrollArea::both().id_salt(title).max_height(130.0).auto_shrink([false, true]).show(ui, |ui| {
            for line in patch.hunks().iter().flat_map(|hunk| hunk.lines()).take(MOST_LINES) {
                let (sign, text, color) = match line {
                    Line::Delete(text) => ('-', text, theme::ERROR),
                    Line::Insert(text) => ('+', text, theme::PLAYING),
                    Line::Context(text) => (' ', text, theme::FAINT),
                };
                ui.add(
                    egui::Label::new(RichText::new(format!("{sign} {}", text.trim_end())).monospace().color(color))
                        .extend(),
                );
            }
        });
    });
    ui.add_space(6.0);
}

/// Enter gives the first answer, so that must be one which loses nothing.
fn ask<T: Copy>(ui: &Ui, title: &str, body: impl FnOnce(&mut Ui), answers: &[(&str, T)]) -> Option<T> {
    let frame = Frame::popup(ui.style()).inner_margin(18);
    let dialog = Modal::new(Id::unique(title)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0));
        ui.heading(RichText::new(title).color(theme::BRIGHT));
        ui.add_space(8.0);
        body(ui);
        ui.add_space(10.0);
        ui.spacing_mut().button_padding = egui::vec2(12.0, 5.0);
        ui.horizontal(|ui| {
            let has_no_focus = ui.memory(|memory| memory.focused().is_none());
            let taken = answers.iter().enumerate().filter(|(index, (label, _))| {
                let is_entered = *index == 0 && has_no_focus && ui.input(|input| input.key_pressed(Key::Enter));
                ui.add(Button::new(*label).selected(*index == 0)).clicked() || is_entered
            });
            taken.last().map(|(_, (_, answer))| *answer)
        })
        .inner
    });
    dialog.inner.inspect(|_| ui.ctx().request_repaint())
}

impl Desk {
    pub(super) fn is_asking(&self) -> bool {
        let document = &self.editor.session.document;
        self.closing == Closing::Asking || !document.clashes.is_empty() || !document.orphans.is_empty()
    }

    fn ask_about_clash(&mut self, ui: &Ui) -> Option<()> {
        let clash = self.editor.session.document.clashes.first()?;
        let name = file_name(&clash.path);
        let body = |ui: &mut Ui| {
            difference(ui, "Your edits", &clash.base, &clash.mine);
            difference(ui, "On disk", &clash.base, clash.theirs());
            ui.label(match clash.merged {
                Some(_) => format!(
                    "They touch different lines, so both can be kept. A side that you leave out is saved beside {name}."
                ),
                None => format!(
                    "They touch the same lines. The side that you leave out is saved beside {name}, so nothing is lost."
                ),
            });
        };
        let answers =
            [("Keep both", Side::Both), ("Keep my edits", Side::Mine), ("Take the file on disk", Side::Theirs)];
        let side =
            ask(ui, &format!("{name} has changed on disk"), body, &answers[usize::from(clash.merged.is_none())..]);
        side.into_iter().for_each(|side| self.editor.session.settle_clash(side));
        Some(())
    }

    fn offer_orphan(&mut self, ui: &Ui) -> Option<()> {
        let orphan = self.editor.session.document.orphans.first()?;
        let body = |ui: &mut Ui| {
            difference(ui, "The editor ended before these edits were saved.", &orphan.work.base, &orphan.work.text)
        };
        let title = format!("There is unsaved work on {}", file_name(&orphan.path));
        let restores = ask(ui, &title, body, &[("Restore it", true), ("Discard it", false)]);
        restores.into_iter().for_each(|restores| self.editor.session.settle_orphan(restores));
        Some(())
    }

    fn ask_about_closing(&mut self, ui: &Ui) -> Option<()> {
        let document = Some(&self.editor.session.document).filter(|_| self.closing == Closing::Asking)?;
        let body = |ui: &mut Ui| {
            for path in document.unsaved().iter().take(3) {
                difference(ui, &file_name(path), document.saved_text(path), &document.texts[path]);
            }
        };
        let answers = [("Save and close", Some(true)), ("Discard the edits", Some(false)), ("Cancel", None)];
        let answer = ask(
            ui,
            &format!("Save {}?", document.unsaved().iter().map(|path| file_name(path)).collect::<Vec<_>>().join(", ")),
            body,
            &answers,
        );
        self.closing = match answer.or(ui.input(|input| input.key_pressed(Key::Escape)).then_some(None))? {
            Some(true) if self.editor.save() => Closing::Yes,
            Some(false) => {
                self.editor.session.document.discard_copies();
                Closing::Yes
            }
            _ => Closing::No,
        };
        Some(())
    }

    pub(super) fn show_dialogs(&mut self, ui: &Ui) {
        // A field behind the dialog would go on taking keys, and change the side that is being asked about.
        if self.is_asking() && ui.ctx().text_edit_focused() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        self.ask_about_clash(ui).or_else(|| self.offer_orphan(ui)).or_else(|| self.ask_about_closing(ui));
    }
}
