//! The colliders that follow a model or shape.

use super::{Plan, StagePlan};
use crate::collision::CollisionStep;
use crate::model::Model;
use crate::rest_pose;
use bloss_bundle::components::{Collider, ColliderKind};
use bloss_bundle::stage::CollisionBinding;
use bloss_scene::Stage;
use std::collections::HashMap;

impl Plan {
    pub(super) fn add_colliders(&mut self, stages: &[Stage], models: &[Option<Model>]) {
        let mut known = HashMap::new();
        for (stage, StagePlan { drawables, collision_meshes, .. }) in stages.iter().zip(&mut self.stages) {
            for drawable in drawables {
                let record = stage.entities[drawable.entity as usize].record::<Collider>();
                let (Some(record), Some(model)) = (record, &models[drawable.model as usize]) else { continue };
                let kind @ (ColliderKind::Convex | ColliderKind::Mesh) = record.read::<Collider>().kind else {
                    continue;
                };
                let mesh = *known.entry((drawable.model, kind, drawable.is_raw)).or_insert_with(|| {
                    let still = if drawable.is_raw { rest_pose::raw(model) } else { rest_pose::frozen(model) };
                    let is_convex = kind == ColliderKind::Convex;
                    let step = CollisionStep {
                        geometry: still.placed_geometry(),
                        is_convex,
                        heights: model.terrain.clone().filter(|_| !is_convex),
                    };
                    self.jobs.collisions.add(step, &self.models[drawable.model as usize].source, record.span_of("kind"))
                        as u32
                });
                collision_meshes.push(CollisionBinding { entity: drawable.entity, mesh });
            }
        }
    }
}
