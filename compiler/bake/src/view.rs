//! Settings that depend on the whole stage: the view without a camera, and the shadow cascades.

use crate::plan::StagePlan;
use bloss_bundle::Bounds;
use bloss_bundle::assets::{Lens, Model};
use bloss_bundle::components::{Camera, DirLight, Projection, Sprite, SpriteKind, Transform, Water};
use bloss_bundle::configs::Shadows;
use bloss_bundle::hierarchy::{Link, Placement};
use bloss_bundle::stage::{Drawable, Framing, ShadowPlan};
use bloss_scene::{Entity, Stage};
use glam::{Affine3A, Vec2, Vec3};
use std::collections::HashMap;

const DEFAULT_SHADOW_DISTANCE: f32 = 150.0;
/// How far the shadows of a framed view reach, in distances to its target.
const SHADOWS_PAST_TARGET: f32 = 1.5;
/// Keeps the splits apart, and above zero, as floats.
const SHORTEST_SHADOW_DISTANCE: f32 = 1e-9;
/// The share of logarithmic spacing in the splits; the rest is even (Zhang et al. 2006).
const LOGARITHMIC_SHARE: f32 = 0.9;

fn camera(stage: &Stage) -> Option<Camera> {
    stage.placed().iter().find_map(Entity::get)
}

/// Where each entity is in the world, with its models at rest.
pub fn placements(stage: &Stage, plan: &StagePlan, models: &[Model]) -> Vec<Placement> {
    let local = |entity: &Entity| Placement::of(&entity.get::<Transform>().unwrap_or_default(), None);
    let (mut placements, mut nodes) = (stage.entities.iter().map(local).collect::<Vec<_>>(), HashMap::new());
    for &Link { entity, parent, node } in &plan.links {
        let mut base = placements[parent as usize];
        if let Some((node, drawable)) = node.zip(Drawable::among(&plan.drawables, parent)) {
            let model = drawable.model as usize;
            base = base.at_node(&nodes.entry(model).or_insert_with(|| models[model].node_transforms())[node as usize]);
        }
        placements[entity as usize] = base.child(&placements[entity as usize]);
    }
    placements
}

/// The view of a stage that has no `camera`: through a model's camera, or else of everything.
pub fn framing(stage: &Stage, plan: &StagePlan, models: &[Model]) -> Option<Framing> {
    if camera(stage).is_some() {
        return None;
    }
    let placements = placements(stage, plan, models);
    let placement = |drawable: &Drawable| {
        let entity = placements[drawable.entity as usize];
        Placement { scale: entity.scale * Vec3::from(drawable.scale), ..entity }.matrix()
    };
    let placed =
        plan.drawables.iter().filter(|drawable| (drawable.entity as usize) < stage.placed().len()).map(|drawable| {
            models[drawable.model as usize].bounds_as_drawn(drawable.is_raw).transformed(&placement(drawable))
        });
    let around = |extents: fn(&Entity) -> Option<Vec3>| {
        let sized =
            stage.placed().iter().zip(&placements).filter_map(move |(entity, place)| Some((extents(entity)?, place)));
        sized.map(|(half, place)| Bounds::centered(Vec3::ZERO, half).transformed(&place.matrix()))
    };
    // A sea would dwarf what is in it.
    let bounds = placed
        .chain(around(sprite_extents))
        .reduce(Bounds::union)
        .or_else(|| around(water_extents).reduce(Bounds::union))
        .unwrap_or_default();
    let through_model = plan.model_camera.and_then(|(drawable, node)| {
        let model = &models[drawable.model as usize];
        through(model.nodes[node].camera?, placement(&drawable) * model.node_transforms()[node], bounds)
    });
    through_model.or(Some(Framing::around(bounds, Framing::USUAL_SIDE)))
}

fn sprite_extents(entity: &Entity) -> Option<Vec3> {
    let sprite = entity.get::<Sprite>().filter(|sprite| sprite.kind != SpriteKind::Overlay)?;
    Some(sprite.size.map_or(Vec2::ONE, Vec2::from).extend(0.0) * if sprite.pivot.is_some() { 1.0 } else { 0.5 })
}

fn water_extents(entity: &Entity) -> Option<Vec3> {
    entity.get::<Water>().map(|Water { half_size: [x, z], .. }| Vec3::new(x, 0.0, z))
}

fn through(lens: Lens, place: Affine3A, stage: Bounds) -> Option<Framing> {
    let (fov, near, far, height) = match lens {
        Lens::Perspective { fov, near, far } => (fov, near, far, None),
        Lens::Orthographic { half_size, near, far } => {
            let near = near.max(1e-6);
            (
                Camera::default().fov,
                near,
                Some(far).filter(|&far| far > near),
                Some((2.0 * half_size[1]).clamp(1e-6, 1e9)),
            )
        }
    };
    let (eye, forward) = (Vec3::from(place.translation), place.transform_vector3(Vec3::NEG_Z).try_normalize()?);
    let depth = Some(eye.distance(stage.center()) + stage.half_extents().length())
        .filter(|depth| depth.is_normal())
        .unwrap_or(1.0);
    Some(Framing {
        eye: eye.into(),
        target: (eye + forward * depth.min(DEFAULT_SHADOW_DISTANCE) / SHADOWS_PAST_TARGET).into(),
        fov,
        near,
        far: far.unwrap_or(depth.max(near) * 100.0),
        up: Some(place.transform_vector3(Vec3::Y).try_normalize()?.into()),
        height,
    })
}

pub fn shadow_plan(stage: &Stage, framing: Option<&Framing>, has_lifted_sun: bool) -> Option<ShadowPlan> {
    let config = Some(stage.config::<Shadows>()).filter(|config| config.enabled)?;
    let light = stage.placed().iter().position(|entity| entity.get::<DirLight>().is_some_and(|light| light.shadows));
    if light.is_none() && !has_lifted_sun {
        return None;
    }
    let (near, far, usual_distance) = match framing {
        Some(view) => (view.near, view.far, Vec3::from(view.eye).distance(view.target.into()) * SHADOWS_PAST_TARGET),
        None => camera(stage).map(|camera| (camera.near, camera.far, DEFAULT_SHADOW_DISTANCE))?,
    };
    let distance = config.distance.unwrap_or(usual_distance).min(far).max(SHORTEST_SHADOW_DISTANCE);
    // A very close near plane would spend whole cascades on the first centimetres.
    let start = near.clamp(distance / 200.0, distance / 2.0);
    // In an orthographic view, what is far needs as many texels as what is near.
    let is_flat = framing
        .map_or(camera(stage).is_some_and(|camera| camera.projection == Projection::Orthographic), |view| {
            view.height.is_some()
        });
    let share = if is_flat { 0.0 } else { LOGARITHMIC_SHARE };
    let split = |cascade: u32| {
        let fraction = cascade as f32 / config.cascades as f32;
        let (logarithmic, even) =
            (start * libm::powf(distance / start, fraction), start + (distance - start) * fraction);
        logarithmic * share + even * (1.0 - share)
    };
    let mut splits: Vec<f32> = match &config.splits[..] {
        [] => (1..config.cascades).map(split).collect(),
        shares => shares.iter().map(|share| share * distance).collect(),
    };
    splits.push(distance);
    Some(ShadowPlan {
        light: light.map(|entity| entity as u32),
        resolution: config.resolution,
        splits,
        softness: config.softness,
    })
}
