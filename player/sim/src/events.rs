//! What has happened, on its way to scripts and to programs' systems.

use crate::Datum;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use shipyard::{EntityId, Unique};
use std::collections::VecDeque;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// `normal` points from the second entity to the first. `impulse` is in newton seconds.
    #[non_exhaustive]
    ContactBegin { entities: [EntityId; 2], point: Vec3, normal: Vec3, impulse: f32 },
    #[non_exhaustive]
    ContactEnd { entities: [EntityId; 2] },
    #[non_exhaustive]
    TriggerEnter { trigger: EntityId, visitor: EntityId },
    #[non_exhaustive]
    TriggerExit { trigger: EntityId, visitor: EntityId },
    /// Of a `state_machine`.
    #[non_exhaustive]
    StateChange { entity: EntityId, from: String, to: String },
    /// Its `hitpoints` have already lost the amount.
    #[non_exhaustive]
    Damage { entity: EntityId, amount: f32, source: Option<EntityId> },
    /// A `projectile` has hit something.
    #[non_exhaustive]
    Hit { projectile: EntityId, other: EntityId, point: Vec3, normal: Vec3 },
    /// An entity with `seek` has reached what it was going to.
    #[non_exhaustive]
    Arrival { entity: EntityId },
    #[non_exhaustive]
    Press { button: EntityId },
    /// The player has moved the focus to it.
    #[non_exhaustive]
    Focus { button: EntityId },
    /// Without a `receiver`, it goes to every script.
    #[non_exhaustive]
    Custom { name: String, data: Datum, sender: Option<EntityId>, receiver: Option<EntityId> },
}

/// The events of the tick before this one, so that a system sees each once wherever it runs.
#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Events {
    pub(crate) pending: VecDeque<Event>,
    pub(crate) delivered: Vec<Event>,
    last_tick: Vec<Event>,
    /// Of the names and the data that scripts have sent during this tick.
    #[serde(skip)]
    pub(crate) sent_bytes: usize,
}

impl Events {
    /// In the order that they happened.
    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        self.last_tick.iter()
    }

    pub(crate) fn push(&mut self, event: Event) {
        self.pending.push_back(event);
    }

    pub(crate) fn begin_tick(&mut self) {
        (self.last_tick, self.sent_bytes) = (std::mem::take(&mut self.delivered), 0);
    }
}
