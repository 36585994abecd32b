//! Which entities move, as far as that can be told without running scripts.

use super::StagePlan;
use bloss_bundle::components::*;
use bloss_bundle::schema::Declared;
use bloss_scene::{Entity, Stage};

const MOVERS: [&str; 7] = [
    TransformAnimation::NAME,
    CameraController::NAME,
    Character::NAME,
    OrbitCamera::NAME,
    Projectile::NAME,
    Seek::NAME,
    Wander::NAME,
];

fn moves(entity: &Entity) -> bool {
    let is_immovable = entity.get::<Collider>().is_some_and(|collider| collider.immovable);
    entity
        .components
        .iter()
        .any(|record| MOVERS.contains(&record.name()) || record.name() == PhysicsObject::NAME && !is_immovable)
}

impl StagePlan {
    /// By entity.
    pub fn moving_entities(&self, stage: &Stage) -> Vec<bool> {
        let mut is_moving: Vec<bool> = stage.entities.iter().map(moves).collect();
        for link in &self.links {
            let is_on_bone =
                link.node.is_some() && stage.entities[link.parent as usize].record::<StateMachine>().is_some();
            is_moving[link.entity as usize] |= is_moving[link.parent as usize] || is_on_bone;
        }
        is_moving
    }
}
