//! The scene text itself, which follows the selection and can be typed in.

mod colors;

use crate::desk::theme;
use crate::document::{difference, file_name};
use crate::editor::Editor;
use crate::edits::Edit;
use crate::scene::{Owner, Scene, real_path};
use bloss_scene::normal_text;
use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Align2, Button, FontId, Frame, Galley, Id, Margin, Pos2, Rect, RichText, ScrollArea, Shape, TextEdit, Ui,
    vec2,
};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// Of a longer file, only about this many bytes are laid out at a time.
const PAGE: usize = 100_000;
const GUTTER: i8 = 44;

#[derive(Default)]
pub struct Text {
    pub typed_at: Option<Instant>,
    typed: Option<String>,
    path: Option<PathBuf>,
    /// Its file is shown when it changes.
    stage: String,
    /// The selection that has been scrolled to.
    followed: Option<Owner>,
    /// The file as it is kept, and as it is shown.
    known: Option<(Arc<str>, String)>,
    /// How many bytes lie before and after the page.
    hidden: [usize; 2],
    laid_out: Option<(f32, Arc<Galley>)>,
}

/// The file and the bytes of the block that an edit of it goes into.
fn block_of<'s>(scene: &'s Scene, owner: &Owner) -> Option<(&'s Path, Range<usize>)> {
    let (file, item) = match scene.find(owner) {
        Some(id) => scene.item_at(scene.home(id).0).map(|item| (scene.home(id).0.file, item))?,
        None => scene.config_block(owner)?,
    };
    Some((scene.path(file)?, item.span.clone()))
}

/// The whole lines around a byte.
fn page_around(text: &str, offset: usize) -> [usize; 2] {
    if text.len() <= PAGE {
        return [0, 0];
    }
    let [start, end] = [offset.saturating_sub(PAGE / 2), offset + PAGE / 2].map(|at| text.floor_char_boundary(at));
    [text[..start].rfind('\n').map_or(0, |at| at + 1), text[end..].find('\n').map_or(0, |at| text.len() - end - at)]
}

/// The laid out page, and where it is in the file and in the window.
struct Sheet<'s> {
    galley: &'s Galley,
    origin: Pos2,
    start: usize,
}

impl Sheet<'_> {
    fn cursor(&self, offset: usize) -> CCursor {
        let text = self.galley.text();
        CCursor::new(text[..text.floor_char_boundary(offset.saturating_sub(self.start))].chars().count())
    }

    fn rect(&self, offset: usize) -> Rect {
        self.galley.pos_from_cursor(self.cursor(offset)).translate(self.origin.to_vec2())
    }

    fn has(&self, range: &Range<usize>) -> bool {
        range.end >= self.start && range.start <= self.start + self.galley.text().len()
    }

    fn number_lines(&self, ui: &Ui, first: usize) {
        for (index, row) in self.galley.rows.iter().enumerate() {
            let rect = row.rect().translate(self.origin.to_vec2());
            if ui.clip_rect().y_range().intersects(rect.y_range()) {
                let place = Pos2::new(self.origin.x - 10.0, rect.center().y);
                ui.painter().text(
                    place,
                    Align2::RIGHT_CENTER,
                    first + index,
                    FontId::monospace(10.5),
                    theme::FAINT.gamma_multiply(0.6),
                );
            }
        }
    }

    fn underline_findings(&self, ui: &Ui, editor: &Editor, path: &Path) {
        let findings = editor.findings();
        let own = findings.diagnostics.iter().take(100).filter(|each| self.has(&each.span.range()));
        for diagnostic in own.filter(|each| real_path(&findings.sources.get(each.span.file).path) == path) {
            let [from, to] = [diagnostic.span.start, diagnostic.span.end].map(|offset| self.rect(offset));
            let right = if to.top() == from.top() { to.left().max(from.left() + 6.0) } else { from.left() + 40.0 };
            ui.painter().hline(
                from.left()..=right,
                from.bottom(),
                (1.5, if diagnostic.is_error() { theme::ERROR } else { theme::WARNING }),
            );
        }
    }
}

impl Text {
    pub fn id() -> Id {
        Id::unique("scene text")
    }

    pub fn follow_selection_again(&mut self) {
        self.followed = None;
    }

    /// Returns the byte that is to be scrolled to, and whether the cursor goes there too.
    fn wanted_place(&mut self, editor: &mut Editor) -> Option<(usize, bool)> {
        let (scene, selected) = (editor.scene(), editor.session.selection.last().cloned());
        let is_new = std::mem::replace(&mut self.followed, selected.clone()) != selected;
        let followed = selected
            .filter(|_| is_new)
            .and_then(|owner| block_of(&scene, &owner).map(|(path, block)| (path.to_owned(), block.start)));
        let asked = editor.place_to_show.take();
        let (takes_cursor, (path, offset)) = (asked.is_some(), asked.or(followed)?);
        self.path = Some(path);
        Some((offset, takes_cursor))
    }

    fn file_tabs(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let paths: Vec<PathBuf> = editor.session.document.texts.keys().cloned().collect();
        ScrollArea::horizontal().id_salt("files").show(ui, |ui| {
            ui.horizontal(|ui| {
                for path in paths {
                    let (is_shown, mark) = (
                        self.path.as_ref() == Some(&path),
                        if editor.session.document.is_unsaved(&path) { " •" } else { "" },
                    );
                    let label = RichText::new(file_name(&path) + mark).color(if is_shown {
                        theme::BRIGHT
                    } else {
                        theme::FAINT
                    });
                    if ui
                        .add(Button::new(label).frame_when_inactive(is_shown))
                        .on_hover_text(path.display().to_string())
                        .clicked()
                    {
                        editor.settle();
                        self.path = Some(path);
                    }
                }
            })
        });
    }

    /// Returns a byte of the page that is asked for.
    fn page_buttons(&self, ui: &mut Ui, length: usize) -> Option<usize> {
        let pages = [
            ("Earlier lines", self.hidden[0], self.hidden[0]),
            ("Later lines", self.hidden[1], length - self.hidden[1]),
        ];
        ui.horizontal(|ui| {
            pages
                .into_iter()
                .filter(|(label, hidden, _)| ui.add_enabled(*hidden > 0, Button::new(*label)).clicked())
                .last()
        })
        .inner
        .map(|(.., at)| at)
    }

    fn show_page(&mut self, ui: &mut Ui, editor: &mut Editor, path: &Path, whole: &str, wanted: Option<(usize, bool)>) {
        let (page, backdrop) = (self.hidden[0]..whole.len() - self.hidden[1], ui.painter().add(Shape::Noop));
        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
            self.laid_out.take_if(|(zoom, galley)| *zoom != ui.pixels_per_point() || galley.text() != text.as_str());
            let job = match &self.laid_out {
                Some((_, galley)) => egui::text::LayoutJob::clone(&galley.job),
                None => colors::colored(text.as_str(), &FontId::monospace(12.0)),
            };
            Arc::clone(&self.laid_out.insert((ui.pixels_per_point(), ui.painter().layout_job(job))).1)
        };
        let (mut typed, mut fixed) = (whole[page.clone()].to_owned(), &whole[page.clone()]);
        let buffer: &mut dyn egui::TextBuffer = if editor.preview.is_playing() { &mut fixed } else { &mut typed };
        let edit = TextEdit::multiline(buffer)
            .id(Self::id())
            .code_editor()
            .layouter(&mut layouter)
            .desired_width(f32::INFINITY);
        let frame = Frame::new().inner_margin(Margin { left: GUTTER, right: 4, top: 4, bottom: 4 });
        let mut output = edit.frame(frame).min_size(ui.available_size()).show(ui);
        let sheet = Sheet { galley: &output.galley, origin: output.galley_pos, start: page.start };
        sheet.number_lines(ui, whole[..page.start].matches('\n').count() + 1);
        sheet.underline_findings(ui, editor, path);
        let scene = editor.scene();
        let block = editor
            .session
            .selection
            .last()
            .and_then(|owner| block_of(&scene, owner))
            .filter(|(own, block)| *own == path && sheet.has(block));
        if let Some((_, block)) = block {
            let lines = Rect::from_x_y_ranges(
                ui.clip_rect().x_range(),
                sheet.rect(block.start).top()..=sheet.rect(block.end).bottom(),
            );
            ui.painter().set(backdrop, Shape::rect_filled(lines, 0.0, theme::SELECTED.gamma_multiply(0.45)));
        }
        if let Some((offset, takes_cursor)) = wanted {
            let line = sheet.rect(offset);
            let goal = if takes_cursor {
                line
            } else {
                Rect::from_x_y_ranges(ui.min_rect().left()..=ui.min_rect().left(), line.y_range())
            };
            ui.scroll_to_rect(goal.expand2(vec2(0.0, 3.0 * line.height())), takes_cursor.then_some(Align::Center));
            if takes_cursor {
                output.state.cursor.set_char_range(Some(CCursorRange::one(sheet.cursor(offset))));
                output.state.clone().store(ui.ctx(), Self::id());
                output.response.request_focus();
            }
        }
        if let Some(cursor) = output.cursor_range.filter(|_| output.response.clicked()) {
            let offset =
                page.start + typed.char_indices().nth(cursor.primary.index.into()).map_or(typed.len(), |(at, _)| at);
            self.followed = scene.entity_at(path, offset).map(|id| scene.owner(id)).or(self.followed.take());
            editor.select(self.followed.iter().cloned().collect());
        }
        if typed != whole[page.clone()] {
            self.typed_at = Some(Instant::now());
            let typed = self.typed.insert([&whole[..page.start], &typed, &whole[page.end..]].concat());
            editor.adjust(Edit::Type(path.to_owned(), typed.clone()));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let (earlier, scene) = (self.path.clone(), editor.scene());
        let mut wanted = self.wanted_place(editor);
        let is_same_stage = std::mem::replace(&mut self.stage, scene.name().to_owned()) == scene.name();
        self.path = self
            .path
            .take()
            .filter(|_| is_same_stage)
            .or_else(|| Some(scene.path(scene.stage()?.span.file)?.to_owned()));
        if editor.session.document.texts.len() > 1 {
            self.file_tabs(ui, editor);
        }
        let Some((path, kept)) = self
            .path
            .clone()
            .and_then(|path| Some((path.clone(), Arc::clone(editor.session.document.texts.get(&path)?))))
        else {
            ui.colored_label(
                theme::FAINT,
                "A bare model has no scene text. Start a scene with `bloss edit NAME.bloss`.",
            );
            return;
        };
        let known = match self.known.take() {
            Some(known) if Arc::ptr_eq(&known.0, &kept) => known,
            old => {
                let new = normal_text(&kept);
                // A change from elsewhere is scrolled to.
                let old = old.filter(|_| earlier == self.path && self.typed.take().is_none_or(|typed| typed != new));
                let has_focus = ui.memory(|memory| memory.has_focus(Self::id()));
                wanted = wanted.or(old
                    .map(|(_, old)| difference(&old, &new).1)
                    .map(|new| if has_focus { (new.end, true) } else { (new.start, false) }));
                (kept, new)
            }
        };
        let whole = match editor.unwritten() {
            Some(Edit::Type(typed_in, text)) if *typed_in == path => &text.clone(),
            _ => &known.1,
        };
        if self.hidden != [0, 0] && whole.len() > PAGE {
            wanted = wanted.or(self.page_buttons(ui, whole.len().max(self.hidden[1])).map(|offset| (offset, false)));
        }
        let page = whole.len().checked_sub(self.hidden[1]).and_then(|end| whole.get(self.hidden[0]..end));
        if wanted.is_some() || earlier != self.path || page.is_none_or(|page| page.len() > 2 * PAGE) {
            self.hidden = page_around(whole, wanted.map_or(0, |(offset, _)| offset));
        }
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 3.0, theme::DEEP);
        ScrollArea::both()
            .id_salt(&path)
            .auto_shrink(false)
            .show(ui, |ui| self.show_page(ui, editor, &path, whole, wanted));
        self.known = Some(known);
    }
}
