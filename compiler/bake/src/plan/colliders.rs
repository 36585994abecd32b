//! The colliders that follow a model or shape.

use super::models::Holder;
use super::{Plan, StagePlan};
use crate::collision::CollisionStep;
use crate::model::Model;
use crate::rest_pose;
use bloss_bundle::components::{Collider, ColliderKind};
use bloss_bundle::stage::{CollisionBinding, Drawable};
use bloss_scene::{Entity, Span, Stage};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Wanted {
    model: u32,
    is_convex: bool,
    is_raw: bool,
}

/// With the place that asks for it.
fn wanted(entity: &Entity, &Drawable { model, is_raw, .. }: &Drawable) -> Option<(Wanted, Span)> {
    let record = entity.record::<Collider>()?;
    let kind @ (ColliderKind::Convex | ColliderKind::Mesh) = record.read::<Collider>().kind else { return None };
    Some((Wanted { model, is_convex: kind == ColliderKind::Convex, is_raw }, record.span_of("kind")))
}

impl Plan {
    /// Takes what an entity's collider needs of its model, while that has its geometry.
    pub(super) fn prepare_collider(
        &mut self,
        entity: &Entity,
        drawable: &Drawable,
        model: &Model,
        holder: &mut Holder,
    ) {
        let Some((wanted @ Wanted { is_convex, is_raw, .. }, _)) = wanted(entity, drawable) else { return };
        self.colliders.entry(wanted).or_insert_with(|| {
            let still = if is_raw { rest_pose::raw(model) } else { rest_pose::frozen(model) };
            let geometry = still.placed_geometry().into_iter().map(|(place, geometry)| (place, holder.hold(&geometry)));
            CollisionStep {
                geometry: geometry.collect(),
                is_convex,
                heights: model.terrain.clone().filter(|_| !is_convex),
            }
        });
    }

    pub(super) fn add_colliders(&mut self, stages: &[Stage]) {
        let mut queued = HashMap::new();
        for (stage, StagePlan { drawables, collision_meshes, .. }) in stages.iter().zip(&mut self.stages) {
            for drawable in drawables {
                let Some((wanted, span)) = wanted(&stage.entities[drawable.entity as usize], drawable) else {
                    continue;
                };
                if let Some(step) = self.colliders.remove(&wanted) {
                    queued.insert(
                        wanted,
                        self.jobs.collisions.add(step, &self.models[drawable.model as usize].source, span) as u32,
                    );
                }
                collision_meshes
                    .extend(queued.get(&wanted).map(|&mesh| CollisionBinding { entity: drawable.entity, mesh }));
            }
        }
    }
}
