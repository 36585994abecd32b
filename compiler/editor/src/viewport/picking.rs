//! Selecting in the viewport, by a click or by a dragged box.

use super::Viewport;
use super::geometry::placed;
use super::sight::Sight;
use crate::desk::theme;
use crate::editor::Editor;
use crate::preview::Preview;
use crate::scene::Owner;
use egui::{Id, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};

/// From the instance of a prefab that an entity belongs to, inwards to the entity itself.
fn way_in(preview: &Preview, serial: u64) -> Vec<Owner> {
    let Owner::Entity(_) = preview.owner(serial) else { return vec![Owner::Spawned(serial)] };
    let Some(built) = preview.built() else { return Vec::new() };
    let is_in_prefab = |id: usize| built.prefab_of(built.entities()[id].span).is_some() || built.is_inherited(id);
    let outwards = std::iter::successors(Some(serial as usize), |&id| built.parent(id).filter(|_| is_in_prefab(id)));
    outwards.map(|id| built.owner(id)).collect::<Vec<_>>().into_iter().rev().collect()
}

impl Viewport {
    /// A click takes a prefab's instance as a whole, and each further click goes one level into it.
    fn click(&mut self, point: Pos2, adds: bool, sight: &Sight, editor: &mut Editor) {
        let marked = self.markers.at(point).filter(|_| !self.hides_icons);
        let hit = marked.or_else(|| Some(self.geometry.cast(&editor.preview, sight.ray(point), |_| true)?.0));
        let (way, mut selection) =
            (hit.map(|serial| way_in(&editor.preview, serial)).unwrap_or_default(), editor.session.selection.clone());
        let reached = way.iter().position(|owner| selection.contains(owner));
        match (adds, reached) {
            (true, Some(level)) => selection.retain(|owner| *owner != way[level]),
            (true, None) => selection.extend(way.first().cloned()),
            (false, Some(level)) if selection.len() == 1 => selection = vec![way[(level + 1) % way.len()].clone()],
            (false, _) => selection = way.into_iter().take(1).collect(),
        }
        selection.retain(|owner| !matches!(owner, Owner::Config(_)));
        editor.select(selection);
    }

    /// A model counts if its middle is in the box and it is not much larger, so that the ground is left out.
    fn enclose(&self, area: Rect, adds: bool, sight: &Sight, editor: &mut Editor) {
        let models = placed(&editor.preview, |_| true).into_iter().filter(|model| {
            let (center, reach) = (model.bounds().center(), model.bounds().half_extents().max_element());
            sight.project(center).is_some_and(|point| area.contains(point))
                && reach / sight.grain_at(center) < area.size().max_elem() * 0.75
        });
        let markers = self.markers.shown.iter().filter(|(_, point)| !self.hides_icons && area.contains(*point));
        let serials = models.map(|model| model.serial).chain(markers.map(|(serial, _)| *serial));
        let kept = editor.session.selection.iter().filter(|owner| adds && !matches!(owner, Owner::Config(_))).cloned();
        let mut seen = std::collections::HashSet::new();
        let all = kept.chain(serials.filter_map(|serial| way_in(&editor.preview, serial).into_iter().next()));
        let selection = all.filter(|owner| seen.insert(owner.clone())).collect();
        editor.select(selection);
    }

    pub(super) fn pick(&mut self, ui: &Ui, view: &Response, sight: &Sight, editor: &mut Editor) {
        let (modifiers, origin) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        let (adds, corner_id) = (modifiers.shift || modifiers.command, Id::unique("corner of the box"));
        let Some(point) = view.interact_pointer_pos().filter(|_| !modifiers.alt) else { return };
        if view.clicked() {
            return self.click(point, adds, sight, editor);
        }
        if view.drag_started() {
            let corner = origin.filter(|_| view.dragged_by(PointerButton::Primary) && !self.handles.has_the_press);
            ui.data_mut(|data| data.insert_temp(corner_id, corner));
        }
        let corner = ui.data(|data| data.get_temp::<Option<Pos2>>(corner_id)).flatten();
        let Some(area) = corner.map(|corner| Rect::from_two_pos(corner, point)) else { return };
        if view.drag_stopped() {
            ui.data_mut(|data| data.insert_temp(corner_id, None::<Pos2>));
            self.enclose(area, adds, sight, editor);
        } else if view.dragged() {
            ui.painter_at(sight.rect).rect(
                area,
                0.0,
                theme::ACCENT.gamma_multiply(0.12),
                (1.0, theme::ACCENT),
                StrokeKind::Inside,
            );
        }
    }
}
