//! A world as plain data. Each storage keeps its order, since systems walk it in that.

use crate::access::{Access, Stored};
use crate::behaviours::{agents::Agent, character::Walker, orbit::Orbit, projectile::Flight};
use crate::camera::{Chosen, Pivot};
use crate::clock::Clock;
use crate::components::*;
use crate::content::Content;
use crate::entities::furnish::{self, Group};
use crate::entities::rows::{self, Edits, Row};
use crate::entities::visibility::Unseen;
use crate::entities::{self, Echoing, Origin, Referents, Roster};
use crate::events::Events;
use crate::hierarchy::{Children, Followers, Mobile, Parent, Ride};
use crate::input::Inputs;
use crate::keyed::Keyed;
use crate::machine::{self, Machine};
use crate::menus::Menus;
use crate::parameters::Parameters;
use crate::particles::{self, Emitter};
use crate::physics::Physics;
use crate::physics::touches::Touches;
use crate::run::{Requests, Run};
use crate::script::{self, Scripted, Unstarted};
use crate::sounds::{self, Speaker};
use crate::tuning::Tuning;
use bloss_bundle::cbor;
use serde::{Deserialize, Serialize};
use shipyard::{EntitiesView, EntityId, IntoIter, View, World};
use std::collections::{BTreeMap, HashSet};

type Column<T> = Vec<(EntityId, T)>;

fn column<T: Stored, R>(world: &World, part: impl Fn(&T) -> R) -> Column<R> {
    world.run(|all: View<T>| all.iter().with_id().map(|(id, each)| (id, part(each))).collect())
}

/// Gives components that were made from their rows what had become of them, and puts them in order.
fn resume<T: Stored, R>(world: &mut World, saved: Column<R>, apply: impl Fn(&mut T, R)) {
    let made: Vec<_> = saved.iter().map(|(id, _)| world.remove::<(T,)>(*id).0).collect();
    for ((id, progress), component) in saved.into_iter().zip(made) {
        if let Some(mut component) = component {
            apply(&mut component, progress);
            world.add_component(id, component);
        }
    }
}

macro_rules! copied {
    (uniques { $($unique_field:ident: $unique:ty,)+ } components { $($field:ident: $component:ty,)+ }) => {
        /// What is saved just as it is.
        #[derive(Serialize, Deserialize)]
        struct Copied {
            $($unique_field: $unique,)+
            $(#[serde(default, skip_serializing_if = "Vec::is_empty")] $field: Column<$component>,)+
        }

        impl Copied {
            fn of(world: &World) -> Self {
                Self { $($unique_field: world.the::<$unique>().clone(),)+ $($field: column(world, <$component>::clone),)+ }
            }

            fn owners(&self) -> impl Iterator<Item = EntityId> {
                std::iter::empty()$(.chain(self.$field.iter().map(|(id, _)| *id)))+
            }

            fn restore(self, world: &mut World) {
                $(world.add_unique(self.$unique_field);)+
                $(self.$field.into_iter().for_each(|(id, each)| world.add_component(id, each));)+
            }
        }
    };
}

copied! {
    uniques {
        clock: Clock, roster: Roster, run: Run, requests: Requests, inputs: Inputs, events: Events, touches: Touches,
        menus: Menus, chosen_camera: Chosen, followers: Followers, tuning: Tuning,
    }
    components {
        names: Name, origins: Origin, edits: Edits, referents: Referents, echoing: Echoing, unseen: Unseen,
        poses: Pose, previous_poses: PreviousPose, locals: Local, bases: Basis, paces: Pace, headings: Heading,
        pivots: Pivot, parents: Parent, children: Children, mobile: Mobile, rides: Ride, keyed: Keyed, bodies: Body,
        dynamics: Dynamics, solids: Solid, loose_parts: LoosePart, walkers: Walker, orbits: Orbit, flights: Flight,
        agents: Agent,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Storages {
    alive: Vec<EntityId>,
    copied: Copied,
    /// By the name of the component.
    plain: BTreeMap<String, Column<Row>>,
    parameters: Column<Parameters>,
    machines: Column<machine::Progress>,
    emitters: Column<particles::Progress>,
    speakers: Column<Vec<(String, sounds::Progress)>>,
    scripts: Column<script::Progress>,
    sprites: Column<f32>,
    /// Rapier's own form of its world, contacts and all.
    #[serde(with = "serde_bytes")]
    physics: Vec<u8>,
}

impl Storages {
    pub fn of(world: &World, content: &Content) -> Self {
        let plain = content.plain.iter().map(|plain| {
            let rows = (plain.owners)(world).into_iter().filter_map(|id| Some((id, (plain.get)(world, id)?)));
            (plain.name.to_owned(), rows.collect::<Vec<_>>())
        });
        Self {
            alive: world.run(|entities: EntitiesView| entities.iter().collect()),
            copied: Copied::of(world),
            plain: plain.filter(|(_, rows)| !rows.is_empty()).collect(),
            parameters: column(world, Parameters::clone),
            machines: column(world, Machine::progress),
            emitters: column(world, |emitter: &Emitter| emitter.progress.clone()),
            speakers: column(world, Speaker::progress),
            scripts: column(world, |scripted: &Scripted| scripted.progress.clone()),
            sprites: column(world, |card: &Card| card.since),
            physics: cbor::encode(&*world.the::<Physics>()),
        }
    }

    /// Brings back every id, and the order in which those of dead entities are used again.
    fn restore_ids(&self, world: &mut World) -> Result<(), String> {
        let (dead, alive) = (&self.copied.roster.dead, HashSet::<&EntityId>::from_iter(&self.alive));
        let mut all: Vec<EntityId> = self.alive.iter().chain(dead).copied().collect();
        all.sort_by_key(|id| id.index());
        let mut owners = self.copied.owners().chain(self.plain.values().flatten().map(|(id, _)| *id));
        // A gap is an id that has had all its generations, so there are few.
        let is_dense = all.last().is_none_or(|last| last.uindex() <= 2 * all.len() + 1000)
            && all.is_sorted_by(|a, b| a.index() < b.index());
        if !is_dense || !owners.all(|id| alive.contains(&id)) {
            return Err("its entities do not add up".to_owned());
        }
        let mut next = 0;
        for id in all {
            for retired in (std::mem::replace(&mut next, id.index() + 1)..id.index())
                .map(|index| EntityId::new_from_index_and_gen(index, u16::MAX - 2))
            {
                world.spawn(retired);
                world.delete_entity(retired);
            }
            world.spawn(id);
        }
        dead.iter().for_each(|&id| _ = world.delete_entity(id));
        Ok(())
    }

    /// Into a world with no entities.
    pub fn restore(self, world: &mut World, content: &Content) -> Result<(), String> {
        self.restore_ids(world)?;
        self.copied.restore(world);
        super::guard::check(world, content, &self.alive)?;
        world.add_unique(super::rapier::restore(&self.physics, world, content)?);
        for (name, column) in self.plain {
            for (id, row) in column {
                rows::store(world, content, id, &name, vec![row]);
            }
        }
        let emitting: HashSet<EntityId> = self.emitters.iter().map(|(id, _)| *id).collect();
        let sounding: HashSet<EntityId> = self.speakers.iter().map(|(id, _)| *id).collect();
        for id in world.all_with::<Origin>() {
            // A destroyed entity has only what had not ended when it went.
            let exists = entities::exists(world, id);
            refurnish(world, content, id, |group| match group {
                Group::Emitter => emitting.contains(&id),
                Group::Speaker => sounding.contains(&id),
                _ => exists,
            })?;
        }
        world.add_unique(Unstarted::default());
        resume(world, self.parameters, |made: &mut Parameters, saved| *made = saved);
        resume(world, self.machines, Machine::resume);
        resume(world, self.emitters, |made: &mut Emitter, progress| made.progress = progress);
        resume(world, self.speakers, Speaker::resume);
        resume(world, self.scripts, |made: &mut Scripted, progress| made.progress = progress);
        resume(world, self.sprites, Card::restart);
        Ok(())
    }
}

/// Makes again what refers to the bundle's assets, whose numbers another build may have changed.
fn refurnish(world: &mut World, content: &Content, id: EntityId, has: impl Fn(Group) -> bool) -> Result<(), String> {
    let origin: Origin = world.copy(id).ok_or("an entity is missing")?;
    if origin.prefab.is_some_and(|prefab| prefab as usize >= content.stage().prefabs.len()) {
        return Err("an entity comes from no prefab".to_owned());
    }
    for group in Group::ALL.into_iter().filter(|&group| has(group)) {
        if group.components().iter().any(|name| !rows::of(world, content, id, name).is_empty()) {
            furnish::again(world, content, id, group)?;
        }
    }
    Ok(())
}
