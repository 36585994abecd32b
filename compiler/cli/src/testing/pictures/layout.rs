//! Where a stage's entities are, in the world and in a picture.

use super::perceptual::Change;
use bloss_bundle::Bounds;
use bloss_player::{Player, Viewpoint};
use bloss_scene::testing::entity_keys;
use glam::{BVec3, Vec2, Vec3};

pub fn whole(player: &Player) -> Bounds {
    player.drawn_boxes().into_iter().map(|(_, bounds)| bounds).reduce(Bounds::union).unwrap_or_default()
}

/// The corners of the pixels that a box may cover. `None` if it is behind the camera.
fn on_screen(bounds: Bounds, view: Viewpoint, size: Vec2) -> Option<[Vec2; 2]> {
    let right = view.forward.cross(view.up);
    let half_height =
        |depth: f32| view.height.map_or(depth * (view.fov.to_radians() / 2.0).tan(), |height| height / 2.0);
    let corners = (0..8).map(|bits| {
        Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), bounds.max(), bounds.min()) - view.eye
    });
    corners.clone().find(|corner| corner.dot(view.forward) > view.near)?;
    let points = corners.map(|corner| {
        let across =
            Vec2::new(corner.dot(right), -corner.dot(view.up)) / half_height(corner.dot(view.forward).max(view.near));
        (size / 2.0 + across * size.y / 2.0).clamp(Vec2::ZERO, size)
    });
    Some(points.fold([size, Vec2::ZERO], |[min, max], point| [min.min(point), max.max(point)]))
}

/// The entity whose outline best fits the part of a picture that changed.
pub fn entity_at(change: &Change, view: Viewpoint, (width, height): (u32, u32), player: &Player) -> Option<String> {
    let region = [change.min.as_vec2(), change.max.as_vec2() + 1.0];
    let area = |[min, max]: [Vec2; 2]| (max - min).max(Vec2::ZERO).element_product();
    // Changes scattered over the picture belong to no one entity.
    if (change.pixels.len() as f32) < area(region) * 0.15 {
        return None;
    }
    let fits = player.drawn_boxes().into_iter().filter_map(|(entity, bounds)| {
        let outline = on_screen(bounds, view, Vec2::new(width as f32, height as f32))?;
        let shared = area([outline[0].max(region[0]), outline[1].min(region[1])]);
        (shared > area(region) / 4.0).then(|| (entity, shared / (area(outline) + area(region) - shared)))
    });
    let (entity, _) = fits.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let entities = player.state().entities;
    let index = entities.iter().position(|each| each.serial == entity)?;
    entity_keys(entities.iter().map(|each| each.name.as_str())).into_iter().nth(index)
}
