//! Settings that depend on the whole stage: the view without a camera, and the shadow cascades.

use bloss_bundle::Bounds;
use bloss_bundle::assets::Model;
use bloss_bundle::components::{Camera, DirLight, Transform};
use bloss_bundle::configs::Shadows;
use bloss_bundle::orientation;
use bloss_bundle::stage::{Drawable, Framing, ShadowPlan};
use bloss_scene::{Entity, Stage};
use glam::{Affine3A, Vec3};

const DEFAULT_SHADOW_DISTANCE: f32 = 150.0;
/// Keeps the splits apart, and above zero, as floats.
const SHORTEST_SHADOW_DISTANCE: f32 = 1e-9;
/// The share of logarithmic spacing in the splits; the rest is even (Zhang et al. 2006).
const LOGARITHMIC_SHARE: f32 = 0.9;

fn camera(stage: &Stage) -> Option<Camera> {
    stage.entities.iter().find_map(Entity::get)
}

/// A view of everything in a stage, if it has no camera.
pub fn framing(stage: &Stage, drawables: &[Drawable], models: &[Model]) -> Option<Framing> {
    if camera(stage).is_some() {
        return None;
    }
    let placed = drawables.iter().map(|drawable| {
        let transform: Transform = stage.entities[drawable.entity as usize].get().unwrap_or_default();
        let scale = Vec3::from(transform.scale) * Vec3::from(drawable.scale);
        let matrix = Affine3A::from_scale_rotation_translation(
            scale,
            orientation::rotation(&transform, None),
            transform.position.into(),
        );
        models[drawable.model as usize].bounds_as_drawn(drawable.is_raw).transformed(&matrix)
    });
    Some(Framing::around(placed.reduce(Bounds::union).unwrap_or_default(), Framing::USUAL_SIDE))
}

pub fn shadow_plan(stage: &Stage, framing: Option<&Framing>) -> Option<ShadowPlan> {
    let config = Some(stage.config::<Shadows>()).filter(|config| config.enabled)?;
    let light = stage.entities.iter().position(|entity| entity.get::<DirLight>().is_some_and(|light| light.shadows))?;
    let (near, far, usual_distance) = match framing {
        Some(view) => (view.near, view.far, Vec3::from(view.eye).distance(view.target.into()) * 1.5),
        None => camera(stage).map(|camera| (camera.near, camera.far, DEFAULT_SHADOW_DISTANCE))?,
    };
    let distance = config.distance.unwrap_or(usual_distance).min(far).max(SHORTEST_SHADOW_DISTANCE);
    // A very close near plane would spend whole cascades on the first centimetres.
    let start = near.clamp(distance / 200.0, distance / 2.0);
    let split = |cascade: u32| {
        let fraction = cascade as f32 / config.cascades as f32;
        let (logarithmic, even) =
            (start * libm::powf(distance / start, fraction), start + (distance - start) * fraction);
        logarithmic * LOGARITHMIC_SHARE + even * (1.0 - LOGARITHMIC_SHARE)
    };
    let mut splits: Vec<f32> = match &config.splits[..] {
        [] => (1..config.cascades).map(split).collect(),
        shares => shares.iter().map(|share| share * distance).collect(),
    };
    splits.push(distance);
    Some(ShadowPlan { light: light as u32, resolution: config.resolution, splits, softness: config.softness })
}
