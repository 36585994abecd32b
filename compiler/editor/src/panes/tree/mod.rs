//! The stage's entities as they are nested, under its configs.

mod rows;

use super::things_menu;
use crate::desk::Command;
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{is_entered, matches, menu, search_box, select_all, text_line};
use crate::editor::Editor;
use crate::edits::{Edit, Thing};
use crate::scene::{Owner, Scene};
use crate::viewport::{Viewport, reparent};
use egui::{
    Align, Button, Id, Key, Layout, Modifiers, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, UiBuilder, vec2,
};
use lucide_icons::Icon;
use rows::{Row, Subject};
use std::collections::HashSet;
use std::sync::Arc;

const ROW_COMMANDS: [Command; 7] = [
    Command::Duplicate,
    Command::Rename,
    Command::Delete,
    Command::Unnest,
    Command::Drop,
    Command::Frame,
    Command::ShowText,
];

/// Entities that are being dragged to another parent.
struct Dragged(Vec<Owner>);

#[derive(Default)]
pub struct Tree {
    pub wants_search: bool,
    search: String,
    unfolded: HashSet<Owner>,
    /// With the scene that they are of.
    rows: Option<(Arc<Scene>, Arc<Vec<Row>>)>,
    /// With whether its field has had the focus yet.
    renamed: Option<(Owner, bool)>,
    /// The selection that has been scrolled to.
    revealed: Option<Owner>,
    /// It was clicked last, so the arrow keys are its own.
    has_keys: bool,
}

/// What rows act on.
struct Around<'a> {
    editor: &'a mut Editor,
    viewport: &'a mut Viewport,
    due: &'a mut Vec<Command>,
    scene: Arc<Scene>,
    rows: &'a [Row],
}

impl Around<'_> {
    fn index_of(&self, owner: &Owner) -> Option<usize> {
        let id = self.scene.find(owner);
        self.rows.iter().position(|row| {
            if let Subject::Entity(own) = row.subject { Some(own) == id } else { row.owner(&self.scene) == *owner }
        })
    }

    fn click(&mut self, index: usize, modifiers: Modifiers) {
        let (owner, mut selection) = (self.rows[index].owner(&self.scene), self.editor.session.selection.clone());
        selection.retain(|each| !matches!(each, Owner::Config(_)));
        match selection.first().and_then(|first| self.index_of(first)) {
            _ if matches!(owner, Owner::Config(_)) => selection = vec![owner],
            Some(first) if modifiers.shift => {
                selection =
                    self.rows[first.min(index)..=first.max(index)].iter().map(|row| row.owner(&self.scene)).collect();
                if index < first {
                    selection.reverse();
                }
            }
            _ if modifiers.command && selection.contains(&owner) => selection.retain(|each| *each != owner),
            _ if modifiers.command => selection.push(owner),
            _ => selection = vec![owner],
        }
        self.editor.select(selection);
    }

    /// Without a parent, at the top level.
    fn take_drop(&mut self, ui: &Ui, response: &Response, parent: Option<Owner>) {
        if response.dnd_hover_payload::<Dragged>().is_some() || response.dnd_hover_payload::<Thing>().is_some() {
            ui.painter().rect_stroke(response.rect, 3.0, (1.0, theme::ACCENT), StrokeKind::Inside);
        }
        if response.dnd_hover_payload::<Thing>().is_some() {
            let thing = response.dnd_release_payload::<Thing>();
            thing
                .into_iter()
                .for_each(|thing| self.viewport.add(self.editor, Thing::clone(&thing), parent.clone(), None));
        } else if let Some(dragged) =
            response.dnd_hover_payload::<Dragged>().and_then(|_| response.dnd_release_payload::<Dragged>())
            && parent.as_ref().is_none_or(|parent| !dragged.0.contains(parent))
        {
            reparent(self.editor, &dragged.0, parent);
        }
    }

    fn context_menu(&mut self, ui: &mut Ui, owner: &Owner) {
        let config =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let submenu =
            egui::containers::menu::SubMenuButton::new(format!("{}  Add a child", Icon::Plus.unicode())).config(config);
        if let Some(thing) = submenu.ui(ui, |ui| things_menu(ui, self.editor)).1.and_then(|shown| shown.inner) {
            self.viewport.add(self.editor, thing, Some(owner.clone()), None);
            ui.close();
        }
        for command in ROW_COMMANDS {
            if ui.add(command.menu_item(ui, command.label())).clicked() {
                self.due.push(command);
            }
        }
    }
}

impl Tree {
    pub fn start_renaming(&mut self, owner: Option<Owner>) {
        (self.renamed, self.revealed) = (owner.map(|owner| (owner, false)), None);
    }

    fn fold(&mut self, owner: Owner) {
        if !self.unfolded.remove(&owner) {
            self.unfolded.insert(owner);
        }
        self.rows = None;
    }

    fn rename(&mut self, ui: &mut Ui, rect: Rect, id: usize, around: &mut Around) {
        let Some((owner, has_begun)) = &mut self.renamed else { return };
        // As it is written, so that the variable of a loop stays in it.
        let (field, name) =
            (Id::unique("new name"), around.scene.compilation.sources.text(around.scene.entities()[id].span));
        let mut inner = ui.new_child(UiBuilder::new().max_rect(rect.translate(vec2(-5.0, 0.0))));
        let (response, typed) = text_line(&mut inner, field, name, |edit| edit);
        if !std::mem::replace(has_begun, true) {
            response.request_focus();
            select_all(ui, field, name);
        } else if !response.has_focus() {
            typed.into_iter().for_each(|name| around.editor.perform(Edit::Rename(owner.clone(), name)));
            self.renamed = None;
        }
    }

    fn show_row(&mut self, ui: &mut Ui, index: usize, around: &mut Around) {
        let (row, rect) = (&around.rows[index], ui.allocate_space(vec2(ui.available_width(), ROW)).1);
        let owner = row.owner(&around.scene);
        let response = ui.interact(rect, Id::unique(("row", &owner)), Sense::CLICK | Sense::DRAG);
        let is_selected = around.editor.session.selection.contains(&owner);
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, 3.0, if is_selected { theme::SELECTED } else { theme::RAISED });
        }
        let name = row.paint(ui, rect, &around.scene, !self.search.is_empty());
        let is_on_arrow = row.is_open.is_some()
            && response.interact_pointer_pos().is_some_and(|point| row.arrow(rect).contains(point));
        if response.clicked() && (is_on_arrow || row.subject == Subject::Settings) {
            self.fold(owner.clone());
        } else if response.double_clicked()
            && is_selected
            && matches!(row.subject, Subject::Entity(_) | Subject::Spawned(..))
        {
            around.due.push(Command::Frame);
        } else if response.clicked() || response.secondary_clicked() && !is_selected && row.subject != Subject::Settings
        {
            around.click(index, ui.input(|input| input.modifiers));
        }
        let Subject::Entity(id) = row.subject else { return };
        if response.drag_started() {
            response.dnd_set_drag_payload(Dragged(if is_selected {
                around.editor.session.selection.clone()
            } else {
                vec![owner.clone()]
            }));
        }
        around.take_drop(ui, &response, Some(owner.clone()));
        response.context_menu(|ui| around.context_menu(ui, &owner));
        if self.renamed.as_ref().is_some_and(|(renamed, _)| *renamed == owner) {
            self.rename(ui, name, id, around);
        }
    }

    fn take_keys(&mut self, ui: &Ui, around: &mut Around) {
        if ui.input(|input| input.pointer.any_pressed()) {
            self.has_keys = ui.rect_contains_pointer(ui.max_rect());
        }
        let is_free = self.has_keys
            && ui.memory(|memory| memory.focused().is_none())
            && !around.viewport.is_the_games(&around.editor.preview);
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight];
        let Some(key) = keys.into_iter().find(|&key| is_free && ui.input(|input| input.key_pressed(key))) else {
            return;
        };
        let Some(at) = around.editor.session.selection.last().and_then(|last| around.index_of(last)) else { return };
        let step =
            |to: usize| Some(to).filter(|&to| around.rows.get(to).is_some_and(|row| row.subject != Subject::Settings));
        match key {
            Key::ArrowUp | Key::ArrowDown => {
                let next = step(if key == Key::ArrowUp { at.saturating_sub(1) } else { at + 1 });
                next.into_iter().for_each(|next| around.click(next, ui.input(|input| input.modifiers)));
            }
            _ if around.rows[at].is_open == Some(key == Key::ArrowLeft) => {
                self.fold(around.rows[at].owner(&around.scene))
            }
            _ => {}
        }
    }

    /// Unfolds the way to what has been selected elsewhere, and returns that.
    fn newly_selected(&mut self, scene: &Scene, selection: &[Owner]) -> Option<Owner> {
        let owner = selection.last().cloned();
        let owner = (std::mem::replace(&mut self.revealed, owner.clone()) != owner).then_some(owner)??;
        let outer = scene.find(&owner).into_iter().flat_map(|id| scene.outwards(id).skip(1)).map(|id| scene.owner(id));
        self.unfolded.extend(outer.chain(matches!(owner, Owner::Config(_)).then(rows::settings_key)));
        self.rows = None;
        Some(owner)
    }

    fn header(&mut self, ui: &mut Ui, editor: &mut Editor, viewport: &mut Viewport) -> Response {
        let layout = Layout::right_to_left(Align::Center);
        let search = ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), layout, |ui| {
            if let Some(thing) = menu(ui, Button::new(Icon::Plus.unicode().to_string()), |ui| things_menu(ui, editor)) {
                viewport.add(editor, thing, None, None);
            }
            search_box(ui, Id::unique("search of entities"), &mut self.search)
        });
        if std::mem::take(&mut self.wants_search) {
            search.inner.request_focus();
            select_all(ui, search.inner.id, &self.search);
        }
        search.inner
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, viewport: &mut Viewport, due: &mut Vec<Command>) {
        let searched = self.search.clone();
        let (search, scene) = (self.header(ui, editor, viewport), editor.scene());
        let to_reveal = self.newly_selected(&scene, &editor.session.selection);
        self.rows.take_if(|(known, _)| !Arc::ptr_eq(known, &scene) || searched != self.search);
        let listed = || (Arc::clone(&scene), Arc::new(rows::list(&scene, self.search.trim(), &self.unfolded)));
        let mut rows = Arc::clone(&self.rows.get_or_insert_with(listed).1);
        if let Some(game) = editor.preview.simulation().filter(|_| editor.preview.is_playing()) {
            let spawned = game.spawned().into_iter().filter(|(_, name)| matches(name, &self.search));
            Arc::make_mut(&mut rows).extend(spawned.map(|(serial, name)| Row {
                subject: Subject::Spawned(serial, name),
                depth: 0,
                is_open: None,
            }));
        }
        let mut around = Around { editor, viewport, due, scene, rows: &rows };
        if is_entered(ui, &search) && !self.search.trim().is_empty() && !rows.is_empty() {
            around.click(0, Modifiers::NONE);
            (self.rows, self.revealed, self.has_keys) = (None, None, true);
            self.search.clear();
        }
        self.take_keys(ui, &mut around);
        self.renamed.take_if(|(owner, _)| around.index_of(owner).is_none());
        ui.spacing_mut().item_spacing.y = 0.0;
        // The last row is empty. What is dropped on it goes to the top level.
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len() + 1, |ui, shown| {
            if let Some(index) = to_reveal.and_then(|owner| around.index_of(&owner)) {
                let top = ui.max_rect().top() + (index as f32 - shown.start as f32) * ROW;
                ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
            }
            (shown.start..shown.end.min(rows.len())).for_each(|index| self.show_row(ui, index, &mut around));
            let rest = Rect::from_min_max(ui.cursor().min, ui.clip_rect().max - vec2(6.0, 4.0));
            if rest.is_positive() {
                let response = ui.interact(rest, Id::unique("below the rows"), Sense::CLICK);
                around.take_drop(ui, &response, None);
                around.due.extend(response.clicked().then_some(Command::Deselect));
            }
        });
    }
}
