//! The picture of the scene, and what the mouse does in it.

mod contour;
mod eye;
mod geometry;
mod handles;
mod markers;
mod motion;
mod notices;
mod outlines;
mod picking;
mod placing;
mod sight;

pub use handles::Tool;
#[cfg(test)]
pub use motion::{Held, Motion};
pub use placing::reparent;

use crate::desk::theme;
use crate::editor::Editor;
use crate::edits::Thing;
use crate::preview::{Preview, Shot};
use bloss_bundle::Bounds;
use bloss_bundle::components::Collider;
use bloss_bundle::orientation::Look;
use bloss_bundle::switches::{DebugView, Switches};
use egui::layers::ShapeIdx;
use egui::{Color32, Painter, Pos2, Rect, Response, Sense, Shape, TextureId, Ui, pos2};
use eye::Eye;
use geometry::{Geometry, Placed, bounds_of, placed};
use handles::Handles;
use markers::Markers;
use outlines::Outlines;
use sight::Sight;
use std::collections::BTreeSet;

/// The first texture that the painter is given.
pub const PICTURE: TextureId = TextureId::User(0);
/// In the view of colliders, this many show their axes.
const MOST_AXES: usize = 500;
const MOST_OUTLINED: usize = 2000;

#[derive(Default)]
pub struct Viewport {
    pub handles: Handles,
    pub switches: Switches,
    pub shows_grid: bool,
    pub hides_icons: bool,
    /// Of every light and camera, and not only of those that are selected.
    pub shows_equipment: bool,
    pub is_through_camera: bool,
    /// The keys and the mouse are the game's.
    pub has_focus: bool,
    /// What the window is to draw.
    pub shot: Option<Shot>,
    pub sight: Option<Sight>,
    /// `None` until there is something to look at.
    eye: Option<Eye>,
    geometry: Geometry,
    markers: Markers,
    added: Option<placing::Added>,
    contour: Vec<[Pos2; 2]>,
    /// Where that is painted, between the picture and the handles.
    slot: Option<(Painter, ShapeIdx)>,
    /// What the lines of `shot` were made for.
    outlined: Option<(Shot, Vec<crate::scene::Owner>, [bool; 3])>,
}

impl Viewport {
    /// It takes the place of the game's camera.
    fn eye_at_camera(&mut self, preview: &Preview, rect: Rect) -> Option<Eye> {
        let view = preview.game_view()?;
        let ray = Sight { view, rect }.ray(rect.center());
        let hit = self.geometry.cast(preview, ray, |_| true).map(|(_, distance)| distance);
        Some(Eye::at(
            &view,
            hit.filter(|distance| *distance > view.near * 4.0).unwrap_or(view.eye.length().clamp(5.0, 50.0)),
        ))
    }

    pub fn is_the_games(&self, preview: &Preview) -> bool {
        self.is_through_camera && preview.is_running()
    }

    /// Goes back to the editor's own camera.
    fn own_eye(&mut self) -> Option<&mut Eye> {
        self.is_through_camera = false;
        self.eye.as_mut()
    }

    /// It starts at the game's camera again.
    pub fn forget_eye(&mut self) {
        self.eye = None;
    }

    pub fn look_from(&mut self, look: Look) {
        self.own_eye().into_iter().for_each(|eye| eye.look = look);
    }

    pub fn is_orthographic(&self) -> bool {
        self.eye.is_some_and(|eye| eye.is_orthographic)
    }

    pub fn switch_projection(&mut self) {
        self.own_eye().into_iter().for_each(|eye| eye.is_orthographic ^= true);
    }

    /// With nothing selected, the whole scene.
    pub fn frame_selection(&mut self, Editor { preview, session, .. }: &Editor) {
        let each = session.selection.iter().filter_map(|owner| bounds_of(preview, preview.family(owner)));
        let all = || placed(preview, |_| true).iter().map(Placed::bounds).reduce(Bounds::union);
        let aspect = self.sight.map_or(1.0, |sight| sight.rect.aspect_ratio());
        if let Some((bounds, eye)) = each.take(100).reduce(Bounds::union).or_else(all).zip(self.own_eye()) {
            eye.frame(bounds, aspect);
        }
    }

    fn steer(&mut self, ui: &Ui, view: &Response, Editor { preview, session, .. }: &Editor) {
        if self.eye.is_none() && preview.built().is_some_and(|built| built.name() == session.scene.name()) {
            self.eye = self.eye_at_camera(preview, view.rect);
        }
        let Some(mut eye) = self.eye.filter(|_| !self.is_the_games(preview) && !self.handles.is_dragged()) else {
            return;
        };
        if !eye.steer(ui, view) {
            return;
        }
        self.eye = if std::mem::take(&mut self.is_through_camera) {
            self.eye_at_camera(preview, view.rect)
        } else {
            Some(eye)
        };
    }

    fn outline(&mut self, editor: &Editor, sight: &Sight) -> Outlines {
        let (preview, mut outlines) = (&editor.preview, Outlines::new(*sight));
        if let Some(eye) = self.eye.filter(|_| self.shows_grid) {
            outlines.grid(eye.target, eye.distance);
        }
        if self.shows_equipment {
            self.markers.shown.iter().for_each(|&(serial, _)| outlines.equipment(preview, serial));
        }
        if let Some((built, simulation)) =
            preview.built().zip(preview.simulation()).filter(|_| self.switches.shows(DebugView::Colliders))
        {
            let solid = (0..).zip(built.entities()).filter(|(_, entity)| entity.record::<Collider>().is_some());
            solid
                .take(MOST_AXES)
                .filter_map(|(serial, _)| simulation.standing(serial))
                .for_each(|each| outlines.axes(each.placement));
        }
        let selected = editor.session.selection.iter().flat_map(|owner| preview.family(owner));
        let serials: BTreeSet<u64> = selected.take(MOST_OUTLINED).collect();
        serials.iter().for_each(|&serial| outlines.selected(preview, serial));
        if !serials.is_empty() {
            self.contour = contour::trace(
                &placed(preview, |serial| serials.contains(&serial)),
                preview,
                sight,
                &mut self.geometry,
            );
        }
        outlines
    }

    fn ask_for_picture(&mut self, ui: &Ui, editor: &Editor, sight: &Sight) {
        let size = sight.rect.size() * ui.pixels_per_point();
        let shot = Shot {
            size: [size.x, size.y].map(|side| (side.round() as u32).max(1)),
            view: Some(sight.view).filter(|_| !self.is_through_camera),
            switches: self.switches,
            lines: Vec::new(),
            shows_overlay: self.is_through_camera,
            version: editor.preview.version,
        };
        let is_the_games = self.is_the_games(&editor.preview);
        let subject = Some((
            shot.clone(),
            editor.session.selection.clone(),
            [self.shows_grid, self.shows_equipment, is_the_games],
        ));
        if subject != self.outlined {
            self.contour.clear();
            let lines = if is_the_games { Vec::new() } else { self.outline(editor, sight).lines };
            (self.shot, self.outlined) = (Some(Shot { lines, ..shot }), subject);
        }
    }

    fn take_drop(&mut self, ui: &Ui, view: &Response, editor: &mut Editor) {
        let Some(point) = ui.ctx().pointer_latest_pos().filter(|_| view.dnd_hover_payload::<Thing>().is_some()) else {
            return;
        };
        if let Some(spot) = self.spot(editor, point).and_then(|spot| self.sight?.project(spot)) {
            ui.painter().circle_stroke(spot, 7.0, (2.0, theme::ACCENT));
        }
        if let Some(thing) = view.dnd_release_payload::<Thing>() {
            self.add(editor, Thing::clone(&thing), None, Some(point));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let rect = ui.available_rect_before_wrap();
        // Its rim is left to the edges of the docks.
        let view =
            ui.allocate_rect(rect.shrink(ui.style().interaction.resize_grab_radius_side), Sense::CLICK | Sense::DRAG);
        if ui.input(|input| input.pointer.any_pressed()) {
            self.has_focus = view.contains_pointer();
        }
        self.raise_added(editor);
        self.steer(ui, &view, editor);
        let game = editor.preview.game_view().filter(|_| rect.is_positive());
        let own = |game| self.eye.filter(|_| !self.is_through_camera).map_or(game, |eye| eye.viewpoint(&game));
        self.sight = game.map(|game| Sight { view: own(game), rect });
        if let Some(sight) = self.sight {
            ui.painter().image(PICTURE, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
            if !self.is_the_games(&editor.preview) {
                self.slot = Some((ui.painter_at(rect), ui.painter().add(Shape::Noop)));
                self.markers.place(&editor.preview, &sight);
                if !self.hides_icons {
                    self.markers.paint(&ui.painter_at(rect), &editor.session.selection);
                }
                self.handles.show(ui, &view, &sight, editor);
                self.pick(ui, &view, &sight, editor);
                self.take_drop(ui, &view, editor);
                notices::compass(ui, &sight);
            }
        }
        notices::show(ui, rect, editor, self.handles.readout());
    }

    /// Call it after all that may have changed the scene.
    pub fn finish(&mut self, ui: &Ui, editor: &Editor) {
        self.sight.into_iter().for_each(|sight| self.ask_for_picture(ui, editor, &sight));
        if let Some((painter, slot)) = self.slot.take() {
            let strokes = [(3.5, theme::DEEP.gamma_multiply(0.5)), (1.8, theme::ACCENT)];
            let lines = strokes
                .iter()
                .flat_map(|&stroke| self.contour.iter().map(move |&ends| Shape::line_segment(ends, stroke)));
            painter.set(slot, Shape::Vec(lines.collect()));
        }
    }
}
