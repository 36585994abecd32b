//! The stock behaviours, which move entities with no script.

pub mod agents;
pub mod character;
mod corridor;
pub mod flying;
pub mod navigation;
pub mod orbit;
mod player;
pub mod projectile;

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Data, Pose, PreviousPose};
use crate::entities;
use crate::hierarchy::{self, Mobile};
use agents::Agent;
use bloss_bundle::components::{Character, Lifetime, OrbitCamera, Projectile, Seek, Wander};
use bloss_bundle::schema::Declared;
use character::Walker;
use orbit::Orbit;
use projectile::Flight;
use shipyard::{EntityId, World};

pub use player::wants_mouse;

/// Those that keep a state of their own.
pub const COMPONENTS: [&str; 5] = [Character::NAME, OrbitCamera::NAME, Projectile::NAME, Seek::NAME, Wander::NAME];

/// Gives an entity the state of each behaviour that it has, and takes away the rest. Returns whether anything changed.
pub fn equip(world: &mut World, id: EntityId) -> bool {
    fn keep<T: crate::access::Stored + Default>(world: &mut World, id: EntityId, is_wanted: bool) -> bool {
        match (world.has::<T>(id), is_wanted) {
            (false, true) => world.add_component(id, T::default()),
            (true, false) => world.delete_component::<(T,)>(id),
            _ => return false,
        }
        true
    }
    let changes = [
        keep::<Walker>(world, id, world.has::<Data<Character>>(id)),
        keep::<Orbit>(world, id, world.has::<Data<OrbitCamera>>(id)),
        keep::<Flight>(world, id, world.has::<Data<Projectile>>(id)),
        keep::<Agent>(world, id, world.has::<Data<Seek>>(id) || world.has::<Data<Wander>>(id)),
    ];
    if let Some(pose) = world.copy::<Pose>(id).filter(|_| !world.has::<Mobile>(id)) {
        world.add_component(id, (Mobile, PreviousPose(pose)));
    }
    changes.contains(&true)
}

pub fn note_change(world: &mut World, id: EntityId, component: &str, fields: &[&str]) {
    if equip(world, id) {
        hierarchy::rejoin(world, id);
    }
    if component == Seek::NAME && fields.contains(&"target") {
        world.write(id, |agent: &mut Agent| agent.go_to(None));
    }
}

/// What comes before the bodies move.
pub fn steer(world: &mut World) {
    world.run(flying::steer);
    orbit::steer(world);
    player::steer(world);
    agents::steer(world);
}

pub fn age(world: &mut World) {
    let clock = *world.the::<Clock>();
    for id in world.all_with::<Data<Lifetime>>() {
        let is_over = world.write(id, |left: &mut Data<Lifetime>| {
            // Counting in ticks keeps rounding from adding up.
            let ticks = clock.ticks_for(f64::from(left.seconds) * (1.0 - 1e-7)).saturating_sub(1);
            left.seconds = (ticks as f64 * clock.timestep) as f32;
            ticks == 0
        });
        if is_over == Some(true) {
            entities::destroy(world, id);
        }
    }
}
