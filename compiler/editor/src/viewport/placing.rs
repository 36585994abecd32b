//! Where things go that are added, dropped, or nested in others.

use super::Viewport;
use super::geometry::bounds_of;
use super::handles::fine_step;
use super::motion::{Held, Motion};
use super::sight::Ray;
use crate::document::{Texts, Way};
use crate::editor::Editor;
use crate::edits::{Edit, Move, Thing, rounded};
use crate::scene::Owner;
use bloss_bundle::Bounds;
use bloss_bundle::components::{Attach, Camera};
use egui::Pos2;
use glam::Vec3;

/// A thing that falls looks for ground at this many points each way.
const FEELERS: usize = 3;

/// The latest edit, if it has added a model or a prefab on a surface.
pub struct Added {
    thing: Thing,
    position: Vec3,
    /// As it has left them.
    texts: Texts,
}

fn in_steps(number: f32, step: f32) -> f32 {
    rounded(f64::from((number / step).round()) * f64::from(step), f64::from(number.abs().max(step)))
}

impl Viewport {
    /// On the surface under a point of the window, else on the ground, else as far away as the view's target.
    pub(super) fn spot(&mut self, editor: &Editor, point: Pos2) -> Option<Vec3> {
        let (sight, reach) = (self.sight?, self.eye?.distance);
        let ray = sight.ray(point);
        let ground =
            Some(-ray.origin.y / ray.direction.y).filter(|distance| (0.0..reach * 10.0 + 50.0).contains(distance));
        let hit = self.geometry.cast(&editor.preview, ray, |_| true).map(|(_, distance)| distance);
        let place = ray.at(hit.or(ground).unwrap_or(reach));
        let fine = fine_step(sight.grain_at(place));
        let across = if self.handles.snaps { self.handles.steps[0] } else { fine_step(sight.grain_at(place) * 10.0) };
        Some(Vec3::new(in_steps(place.x, across), in_steps(place.y, fine.min(0.01)), in_steps(place.z, across)))
    }

    /// Without a point, in the middle of the view. A child starts at its parent.
    pub fn add(&mut self, editor: &mut Editor, thing: Thing, parent: Option<Owner>, point: Option<Pos2>) {
        let point = point.or(self.sight.map(|sight| sight.rect.center())).filter(|_| parent.is_none());
        let lift = if let Thing::Primitive(primitive) = &thing { primitive.lift } else { 0.0 };
        let spot = point.and_then(|point| self.spot(editor, point));
        let position = spot.map_or(Vec3::ZERO, |spot| spot.with_y(rounded(f64::from(spot.y + lift), 1e3)));
        let (revision, is_model) = (editor.session.revision, spot.is_some() && !matches!(thing, Thing::Primitive(_)));
        editor.perform(Edit::Add { thing: thing.clone(), parent, position });
        self.added = (is_model && editor.session.revision != revision).then_some(Added {
            thing,
            position,
            texts: editor.session.document.texts.clone(),
        });
    }

    /// A model whose origin is its middle would be half sunk. That is known only once it is built.
    pub(super) fn raise_added(&mut self, editor: &mut Editor) {
        self.added.take_if(|added| {
            added.texts != editor.session.document.texts || editor.is_adjusting() || editor.preview.is_playing()
        });
        let Some(Added { thing, position, .. }) = self.added.take_if(|_| editor.builder.is_up_to_date(&editor.session))
        else {
            return;
        };
        let (scene, selection) = (editor.scene(), editor.session.selection.clone());
        let last = scene.children(None).iter().rfind(|&&id| scene.own_name(id).starts_with(&thing.name()));
        let Some(bounds) = last.and_then(|&id| bounds_of(&editor.preview, editor.preview.family(&scene.owner(id))))
        else {
            return;
        };
        let (depth, half) = (position.y - bounds.min().y, bounds.half_extents().y);
        if (depth - half).abs() < half * 0.25 {
            editor.travel(Way::Back);
            editor.perform(Edit::Add {
                thing,
                parent: None,
                position: position.with_y(in_steps(position.y + depth, 0.001)),
            });
            editor.select(selection);
        }
    }

    /// Gives the editor's view to the camera that is selected, or else to the first.
    pub fn place_camera(&self, editor: &mut Editor) {
        let (scene, Some((sight, eye))) = (editor.scene(), self.sight.zip(self.eye)) else { return };
        let all = (0..scene.entities().len())
            .filter(|&id| scene.entities()[id].record::<Camera>().is_some())
            .map(|id| scene.owner(id));
        let mut cameras = editor.session.selection.iter().rev().cloned().chain(all);
        match cameras.find_map(|owner| Held::of(editor, &owner)?.looking(sight.view.eye, eye.target)) {
            Some(assignments) => editor.perform(Edit::Set(assignments)),
            None => editor.warn("The scene has no camera; add one first."),
        }
    }

    fn fall(&mut self, editor: &Editor, bounds: Bounds, is_ground: impl Fn(u64) -> bool) -> Option<f32> {
        let along = |step: usize| (step as f32 / (FEELERS - 1) as f32 * 2.0 - 1.0) * 0.8;
        let feelers = (0..FEELERS * FEELERS).map(|at| Vec3::new(along(at % FEELERS), 0.8, along(at / FEELERS)));
        let drops = feelers.filter_map(|feeler| {
            let ray = Ray { origin: bounds.center() + feeler * bounds.half_extents(), direction: Vec3::NEG_Y };
            Some(self.geometry.cast(&editor.preview, ray, &is_ground)?.1 - bounds.half_extents().y * 1.8)
        });
        drops.reduce(f32::min)
    }

    /// Lowers each selected entity until it stands on what is under it.
    pub fn drop_selection(&mut self, editor: &mut Editor) {
        let mut assignments = Vec::new();
        for held in Held::selection(editor) {
            let family = editor.preview.family(held.owner());
            let Some(bounds) = bounds_of(&editor.preview, family.clone()) else { continue };
            let fall = self.fall(editor, bounds, |serial| !family.contains(&serial)).unwrap_or(bounds.min().y);
            assignments.extend(held.after(Motion::Shift(Vec3::NEG_Y * in_steps(fall, 0.001)), Vec3::ZERO));
        }
        editor.perform(Edit::Set(assignments));
    }
}

/// Each stays where it is in the world.
pub fn reparent(editor: &mut Editor, owners: &[Owner], parent: Option<Owner>) {
    let (scene, base) = (editor.scene(), parent.as_ref().map(|parent| editor.preview.standing(parent)));
    let moves = scene.outermost(owners).into_iter().map(|id| {
        let held = Held::of(editor, &scene.owner(id)).filter(|_| base.is_none_or(|base| base.is_some()))?;
        // What is attached to something else stays relative to that.
        let is_attached = scene.entities()[id].record::<Attach>().is_some();
        let moved = held.under(base.flatten().map(|standing| standing.placement));
        Some(if is_attached { Move { transform: Vec::new(), ..moved } } else { moved })
    });
    match moves.collect::<Option<Vec<Move>>>() {
        Some(moves) => editor.perform(Edit::Reparent(moves, parent)),
        None => {
            editor.warn("Cannot reparent what the viewport does not show yet; wait for the build, or mend the errors.")
        }
    }
}
