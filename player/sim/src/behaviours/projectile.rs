//! `projectile`, and the damage that it does.

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Data, Pose};
use crate::entities::motion::{self, Travel};
use crate::events::{Event, Events};
use crate::physics::Physics;
use crate::physics::queries::{Filter, Hit};
use crate::{entities, hierarchy};
use bloss_bundle::components::{Hitpoints, Projectile};
use bloss_bundle::orientation::Look;
use bloss_bundle::schema::Declared;
use glam::Vec3;
use rapier3d::prelude::Ball;
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};

#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Flight {
    /// Until its first tick, that follows from its speed and where it faces.
    pub velocity: Option<Vec3>,
}

pub fn velocity(world: &World, id: EntityId) -> Option<Vec3> {
    let at_start =
        || Some(world.copy::<Pose>(id)?.rotation * Vec3::Z * world.read(id, |own: &Data<Projectile>| own.speed)?);
    world.copy::<Flight>(id)?.velocity.or_else(at_start)
}

/// The entity itself or the nearest above it.
fn with_hitpoints(world: &World, id: EntityId) -> Option<EntityId> {
    hierarchy::lineage(world, id).find(|&each| world.has::<Data<Hitpoints>>(each) && entities::is_alive(world, each))
}

/// Returns whether there were hitpoints to take it from.
pub fn hurt(world: &mut World, id: EntityId, amount: f32, source: Option<EntityId>) -> bool {
    let Some(entity) = with_hitpoints(world, id) else { return false };
    let dies = world.write(entity, |Data(hitpoints): &mut Data<Hitpoints>| {
        hitpoints.value = (hitpoints.value - amount).clamp(hitpoints.value.min(0.0), 1e9);
        hitpoints.fatal && hitpoints.value <= 0.0
    });
    world.the_mut::<Events>().push(Event::Damage { entity, amount, source });
    if dies == Some(true) {
        entities::destroy(world, entity);
    }
    true
}

fn blast(world: &mut World, settings: &Projectile, center: Vec3, filter: Filter, source: Option<EntityId>) {
    let mut reached = filter.overlaps(world, center, &Ball::new(settings.blast_radius));
    reached.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut victims = Vec::new();
    for (id, distance) in reached {
        let share = (1.0 - distance / settings.blast_radius).max(0.0);
        let away = world.read(id, |pose: &Pose| pose.position - center).unwrap_or_default().normalize_or(Vec3::Y);
        if settings.blast_impulse > 0.0 {
            _ = motion::kick(world, id, away * settings.blast_impulse * share, None);
        }
        // Several colliders can share one entity's hitpoints, and the nearest of them counts.
        if let Some(victim) =
            with_hitpoints(world, id).filter(|victim| !victims.contains(victim) && settings.blast_damage != 0.0)
        {
            victims.push(victim);
            hurt(world, victim, settings.blast_damage * share, source);
        }
    }
}

fn land(
    world: &mut World,
    id: EntityId,
    settings: &Projectile,
    (hit, direction): (Hit, Vec3),
    filter: Filter,
) -> Result<(), String> {
    let Hit { entity: other, point, normal, .. } = hit;
    let source = entities::referent(world, id, Projectile::NAME, "owner").or(Some(id));
    world.the_mut::<Events>().push(Event::Hit { projectile: id, other, point, normal });
    if settings.impulse > 0.0 {
        _ = motion::kick(world, other, direction * settings.impulse, Some(point));
    }
    if settings.damage != 0.0 {
        hurt(world, other, settings.damage, source);
    }
    entities::destroy(world, id);
    if settings.blast_radius > 0.0 {
        blast(world, settings, point, filter, source);
    }
    settings.leaves.as_ref().map_or(Ok(()), |prefab| entities::spawn(world, prefab, Some(point), None).map(drop))
}

fn advance(world: &mut World, id: EntityId) -> Option<Result<(), String>> {
    let (Data(settings), pose, before) =
        (world.copy::<Data<Projectile>>(id)?, world.copy::<Pose>(id)?, velocity(world, id)?);
    let timestep = world.the::<Clock>().timestep as f32;
    let after = before + world.the::<Physics>().world.gravity * settings.gravity_scale * timestep;
    world.add_component(id, Flight { velocity: Some(after) });
    let (direction, length) = ((before + after) / 2.0 * timestep).normalize_and_length();
    let ignored = [Some(id), entities::referent(world, id, Projectile::NAME, "owner")];
    let filter = Filter { ignored, mask: settings.hits_mask, finds_triggers: false };
    let hit = filter.cast(world, (pose.position, direction), length, settings.radius);
    let rotation = (after != before || length > 0.0 && (pose.rotation * Vec3::Z).dot(direction) < 0.9999)
        .then(|| Look::along(after).rotation());
    let position = pose.position + direction * hit.map_or(length, |hit| hit.distance);
    let moved = motion::place(world, id, Some(position), rotation, Travel::Smooth);
    Some(moved.and_then(|()| hit.map_or(Ok(()), |hit| land(world, id, &settings, (hit, direction), filter))))
}

/// An error comes with its projectile.
pub fn advance_all(world: &mut World) -> Result<(), (EntityId, String)> {
    for id in world.all_with::<Flight>() {
        if entities::is_alive(world, id) {
            advance(world, id).unwrap_or(Ok(())).map_err(|cause| (id, cause))?;
        }
    }
    Ok(())
}
