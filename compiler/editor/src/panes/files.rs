//! What can be added to the scene: prefabs, the project's models, and things that need no file.

use crate::catalog::prefab_names;
use crate::desk::theme::{self, ROW};
use crate::desk::widgets::{Choice, body_font, choice_list, is_entered, matches, paint_icon, paint_line, search_box};
use crate::document::file_name;
use crate::editor::Editor;
use crate::edits::{PRIMITIVES, Thing};
use crate::viewport::Viewport;
use bloss_scene::index::SymbolKind;
use egui::{CursorIcon, Id, ScrollArea, Sense, Ui, vec2};
use lucide_icons::Icon;
use std::path::PathBuf;

#[derive(Default)]
pub struct Files {
    search: String,
}

/// Each with its name, and where it is from.
fn things(editor: &Editor) -> Vec<(String, String, Thing)> {
    let (scene, listing) = (&editor.session.scene, &editor.catalog.listing);
    let defining = scene.compilation.index.definitions.iter().filter(|(_, kind)| **kind == SymbolKind::Prefab);
    let mut files: Vec<_> = defining.map(|(span, _)| span.file).collect();
    files.dedup();
    let own = files.into_iter().filter_map(|file| Some((file, scene.path(file)?)));
    let own = own.flat_map(|(file, path)| prefab_names(scene.items(file)).map(|name| (name, path.to_owned())));
    // Another stage's prefab cannot be had without its entities.
    let is_other_stage = |path: &PathBuf| {
        scene
            .compilation
            .stages
            .iter()
            .any(|stage| stage.name != scene.name() && scene.path(stage.span.file) == Some(path))
    };
    let mut own: Vec<_> = own.filter(|(_, path)| !is_other_stage(path)).collect();
    own.sort();
    let prefab = |(name, path): &(String, PathBuf)| {
        (name.clone(), listing.label(path), Thing::Prefab(name.clone(), path.clone()))
    };
    let models = listing.files.iter().filter(|path| bloss_scene::is_model(path));
    let models =
        models.map(|path| (file_name(path), listing.label(path.parent().unwrap_or(path)), Thing::Model(path.clone())));
    let primitives = PRIMITIVES.iter().map(|each| (each.name.to_owned(), String::new(), Thing::Primitive(*each)));
    let others = listing.prefabs.iter().filter(|each| own.binary_search(each).is_err());
    own.iter().map(prefab).chain(models).chain(primitives).chain(others.map(prefab)).collect()
}

fn icon(thing: &Thing) -> Icon {
    theme::icon_of_kind(thing.kind()).unwrap_or(if matches!(thing, Thing::Prefab(..)) {
        Icon::Component
    } else {
        Icon::Folder
    })
}

/// The body of a menu.
pub fn things_menu(ui: &mut Ui, editor: &Editor) -> Option<Thing> {
    let mut things = things(editor);
    things.sort_by_key(|(.., thing)| !matches!(thing, Thing::Primitive(_)));
    let choices = things.into_iter().map(|(name, hint, value)| Choice {
        label: format!("{}  {name}", icon(&value).unicode()),
        hint,
        value,
    });
    choice_list(ui, choices.collect())
}

impl Files {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, viewport: &mut Viewport) {
        let search = search_box(ui, Id::unique("search of files"), &mut self.search);
        let mut things = things(editor);
        things.retain(|(name, origin, _)| matches(&format!("{origin} {name}"), &self.search));
        let mut chosen = things.first().filter(|_| is_entered(ui, &search)).map(|(.., thing)| thing.clone());
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, things.len(), |ui, rows| {
            for (name, origin, thing) in &things[rows] {
                let (rect, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK | Sense::DRAG);
                if response.hovered() || response.dragged() {
                    ui.painter().rect_filled(rect, 3.0, theme::RAISED);
                }
                let color = if matches!(thing, Thing::Prefab(..)) { theme::PREFAB } else { theme::TEXT };
                let end = paint_line(ui, paint_icon(ui, rect, icon(thing), color), name, body_font(), color);
                paint_line(ui, rect.with_min_x(end + 8.0), origin, egui::FontId::proportional(10.5), theme::FAINT);
                response.dnd_set_drag_payload(thing.clone());
                let response = response
                    .on_hover_cursor(CursorIcon::Grab)
                    .on_hover_text("Drag it into the viewport or onto an entity, or double-click it.");
                chosen = chosen.take().or(response.double_clicked().then(|| thing.clone()));
            }
        });
        chosen.into_iter().for_each(|thing| viewport.add(editor, thing, None, None));
    }
}
