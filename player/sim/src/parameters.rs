//! The numbers that transitions and sounds wait on.

use crate::Input;
use crate::access::Access;
use crate::behaviours::character::Walker;
use crate::clock::Clock;
use crate::components::{Data, Pose, PreviousPose, Solid};
use crate::physics::Physics;
use bloss_bundle::components::{Hitpoints, Measure, Timer};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, UniqueView, World};

/// An entity's `parameter` components.
#[derive(Clone, Component, Serialize, Deserialize)]
pub struct Parameters(pub Vec<(String, f32)>);

/// Reads one entity's parameters.
pub struct Gauges<'a> {
    pub world: &'a World,
    pub input: &'a Input,
    pub clock: Clock,
    pub id: EntityId,
}

impl<'a> Gauges<'a> {
    pub fn new(world: &'a World, input: &'a Input, id: EntityId) -> Self {
        Self { world, input, clock: *world.the(), id }
    }

    /// Built-in names come first, then the entity's own, and then inputs.
    pub fn read(&self, name: &str) -> f32 {
        let own =
            || self.world.get::<&Parameters>(self.id).ok()?.0.iter().find(|each| each.0 == name).map(|each| each.1);
        match Measure::from_word(name) {
            Some(measure) => self.measure(measure).unwrap_or(0.0),
            None => own().unwrap_or_else(|| self.input.value(name)),
        }
    }

    /// Over the last tick, whatever moved the entity.
    pub fn velocity(&self) -> Vec3 {
        let moved = self.world.get::<(&Pose, &PreviousPose)>(self.id).map(|(now, then)| now.position - then.0.position);
        moved.unwrap_or_default() / self.clock.timestep as f32
    }

    /// `None` if the entity lacks the component that it is taken from.
    pub fn measure(&self, measure: Measure) -> Option<f32> {
        let Self { world, id, .. } = *self;
        let physics = || world.borrow::<UniqueView<Physics>>().ok();
        // A character that stands on a lift is at rest.
        let walked = || world.read(id, Walker::velocity);
        Some(match measure {
            Measure::Speed => walked().map_or_else(|| self.velocity(), |velocity| velocity.with_y(0.0)).length(),
            Measure::ForwardSpeed => {
                walked().unwrap_or_else(|| self.velocity()).dot(world.get::<&Pose>(id).ok()?.rotation * Vec3::Z)
            }
            Measure::VerticalSpeed => walked().unwrap_or_else(|| self.velocity()).y,
            Measure::Contacts => physics()?.touching(*world.get::<&Solid>(id).ok()?).len() as f32,
            Measure::Grounded if world.has::<Walker>(id) => world.read(id, Walker::is_grounded)?.into(),
            Measure::Grounded => physics()?.is_grounded(*world.get::<&Solid>(id).ok()?).into(),
            Measure::Hitpoints => world.get::<&Data<Hitpoints>>(id).ok()?.value,
            Measure::Timer => (f64::from(world.get::<&Data<Timer>>(id).ok()?.time) + self.clock.seconds()) as f32,
        })
    }
}

/// Returns whether the entity has a parameter of that name that can be set.
pub fn set(world: &World, id: EntityId, name: &str, value: f32) -> bool {
    if Measure::from_word(name) == Some(Measure::Hitpoints) {
        return world.get::<&mut Data<Hitpoints>>(id).map(|mut hitpoints| hitpoints.0.value = value).is_ok();
    }
    let Ok(mut parameters) = world.get::<&mut Parameters>(id) else { return false };
    parameters.0.iter_mut().find(|each| each.0 == name).map(|each| each.1 = value).is_some()
}
