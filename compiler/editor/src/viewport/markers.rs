//! Icons that stand for the entities which have no model to click on.

use super::sight::Sight;
use crate::desk::theme::{self, icon_of};
use crate::preview::Preview;
use crate::scene::{Owner, Scene};
use bloss_bundle::components::{Button, Menu, Panel, Sprite, SpriteKind, Text, Transform};
use bloss_bundle::schema::Declared;
use egui::{Align2, Color32, FontId, Painter, Pos2};
use std::sync::Arc;

const RADIUS: f32 = 11.0;
const MOST: usize = 1000;

#[derive(Default)]
pub struct Markers {
    /// The build that `serials` are of.
    built: Option<Arc<Scene>>,
    serials: Vec<u64>,
    /// Those in view.
    pub shown: Vec<(u64, Pos2)>,
}

fn needs_marker(preview: &Preview, scene: &Scene, id: usize) -> bool {
    let has = |names: &[&str]| scene.entities()[id].components.iter().any(|record| names.contains(&record.name()));
    let is_flat = has(&[Text::NAME, Panel::NAME, Button::NAME, Menu::NAME])
        || scene.entities()[id].get::<Sprite>().is_some_and(|sprite| sprite.kind == SpriteKind::Overlay);
    let is_mere_group = icon_of(&scene.entities()[id]).is_none() && !scene.children(Some(id)).is_empty();
    // Suns and scripts would crowd the origin.
    let has_place = has(&[Transform::NAME]) || scene.parent(id).is_some() && icon_of(&scene.entities()[id]).is_some();
    let standing = preview.simulation().and_then(|simulation| simulation.standing(id as u64));
    has_place && !is_flat && !is_mere_group && standing.is_some_and(|standing| standing.model.is_none())
}

impl Markers {
    pub fn place(&mut self, preview: &Preview, sight: &Sight) {
        let Some((built, simulation)) = preview.built().zip(preview.simulation()) else { return };
        if self.built.replace(Arc::clone(built)).is_none_or(|known| !Arc::ptr_eq(&known, built)) {
            self.serials = (0..built.entities().len())
                .filter(|&id| needs_marker(preview, built, id))
                .map(|id| id as u64)
                .collect();
        }
        let placed = self.serials.iter().filter_map(|&serial| {
            let position = simulation.standing(serial)?.placement.position;
            let is_apart = sight.is_well_ahead(position);
            Some((serial, sight.project(position).filter(|point| is_apart && sight.rect.contains(*point))?))
        });
        self.shown = placed.take(MOST).collect();
    }

    pub fn at(&self, point: Pos2) -> Option<u64> {
        let near = self
            .shown
            .iter()
            .map(|(serial, place)| (*serial, place.distance(point)))
            .filter(|(_, distance)| *distance <= RADIUS);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(serial, _)| serial)
    }

    pub fn paint(&self, painter: &Painter, selection: &[Owner]) {
        let Some(built) = &self.built else { return };
        for &(serial, point) in &self.shown {
            let icon = icon_of(&built.entities()[serial as usize]).unwrap_or(lucide_icons::Icon::Axis3d);
            let color = if selection.contains(&built.owner(serial as usize)) { theme::ACCENT } else { theme::BRIGHT };
            painter.circle_filled(point, RADIUS, Color32::from_black_alpha(130));
            painter.text(point, Align2::CENTER_CENTER, icon.unicode(), FontId::proportional(13.0), color);
        }
    }
}
