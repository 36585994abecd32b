//! The static colliders that each stage's navmesh is baked from.

use super::{Plan, StagePlan};
use crate::navmesh::{NavmeshStep, Obstacle, Settings};
use crate::view;
use bloss_bundle::components::*;
use bloss_bundle::configs::{Navigation, Physics};
use bloss_bundle::stage::Drawable;
use bloss_scene::{Span, Stage};
use glam::{Quat, Vec3};
use std::collections::BTreeMap;

/// The place that asks for a navmesh, and whether it does so in so many words.
fn wanted(stage: &Stage, planned: &StagePlan) -> Option<(Span, bool)> {
    let record = stage.config_record::<Navigation>()?;
    if let Some(written) = record.origins.iter().flatten().next() {
        return (record.read::<Navigation>().enabled != Some(false)).then_some((*written, true));
    }
    let walker = stage.entities.iter().find_map(|entity| {
        let seeking = entity.all::<Seek>().find(|(_, seek)| !seek.flies).map(|(record, _)| record.span);
        seeking.or(entity.all::<Wander>().find(|(_, wander)| !wander.flies).map(|(record, _)| record.span))
    });
    walker.or(planned.finds_paths.then_some(stage.span)).map(|span| (span, false))
}

impl Plan {
    pub(super) fn add_navmeshes(&mut self, stages: &[Stage]) {
        for (stage, planned) in stages.iter().zip(&mut self.stages) {
            let Some((span, is_asked_for)) = wanted(stage, planned) else { continue };
            let placements = view::placements(stage, planned, &self.models);
            let is_moving = planned.moving_entities(stage);
            let (mut obstacles, mut meshes, all_upright) =
                (Vec::new(), BTreeMap::new(), stage.config::<Physics>().upright);
            for (id, entity) in (0..).zip(stage.placed()).filter(|(id, _)| !is_moving[*id as usize]) {
                let is_ground = |collider: &Collider| {
                    !collider.trigger && collider.is_mask != 0 && collider.navigation != Some(false)
                };
                let (Some(collider), place) = (entity.get::<Collider>().filter(is_ground), placements[id as usize])
                else {
                    continue;
                };
                let model = Drawable::among(&planned.drawables, id).map(|each| {
                    (
                        self.models[each.model as usize].bounds_as_drawn(each.is_raw),
                        place.scale * Vec3::from(each.scale),
                    )
                });
                let mesh = planned
                    .collision_meshes
                    .binary_search_by_key(&id, |each| each.entity)
                    .ok()
                    .map(|at| planned.collision_meshes[at].mesh);
                meshes.extend(mesh.map(|mesh| (mesh, self.jobs.collisions.jobs[mesh as usize].step.clone())));
                let (volume, center) = collider.volume(model);
                let is_upright = mesh.is_none() && collider.upright.unwrap_or(all_upright);
                let rotation = if is_upright { Quat::IDENTITY } else { place.rotation };
                let offset = Vec3::from(collider.offset) + if mesh.is_some() { Vec3::ZERO } else { center };
                obstacles.push(Obstacle {
                    volume,
                    mesh: mesh.zip(model.map(|(_, scale)| scale)),
                    position: place.position + rotation * offset,
                    rotation,
                });
            }
            if !obstacles.is_empty() || is_asked_for {
                let step = NavmeshStep { obstacles, meshes, settings: Settings::of(&stage.config()) };
                planned.navmesh =
                    Some(self.jobs.navmeshes.add(step, &format!("navmesh of {}", stage.name), span) as u32);
            }
        }
    }
}
