//! Making, finding and destroying entities.

pub mod editing;
pub mod furnish;
pub mod motion;
pub mod plain;
pub mod rows;
pub mod visibility;

use crate::access::Access;
use crate::clock::Clock;
use crate::components::{Data, Name, Pose};
use crate::content::Content;
use crate::particles::Emitter;
use crate::physics::bodies;
use crate::sounds::Speaker;
use crate::{hierarchy, scenery, suggest};
use bloss_bundle::components::{Tags, Transform};
use bloss_bundle::stage::Stage;
use furnish::Furnisher;
use glam::Vec3;
use rows::Edits;
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, IntoIter, Unique, View, World};
use std::collections::VecDeque;
use visibility::Unseen;

/// Beyond those of the stage as it is written.
const MOST_SPAWNED: usize = 200_000;

/// Where an entity's components are written.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Origin {
    /// Counts the stage's entities in the order that they were made.
    pub serial: u64,
    pub prefab: Option<u32>,
    /// In the stage, or in the prefab.
    pub index: u32,
}

/// The entities that an entity's components name: each after its component and its field.
#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Referents(pub Vec<(String, String, EntityId)>);

/// It goes at the end of the tick.
#[derive(Component)]
pub struct Doomed;

/// What is left of a destroyed entity until its sounds and its lingering particles have ended.
#[derive(Clone, Component, Serialize, Deserialize)]
pub struct Echoing;

#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Roster {
    next_serial: u64,
    /// Those from this serial on have not been through a step of the physics.
    first_unstepped: u64,
    /// Shipyard uses these ids again, in this order. A save must bring that back.
    pub dead: VecDeque<EntityId>,
    #[serde(skip)]
    pub doomed: VecDeque<EntityId>,
}

impl Roster {
    pub fn note_step(&mut self) {
        self.first_unstepped = self.next_serial;
    }
}

pub fn is_new(world: &World, id: EntityId) -> bool {
    world.read(id, |origin: &Origin| origin.serial >= world.the::<Roster>().first_unstepped) == Some(true)
}

pub fn exists(world: &World, id: EntityId) -> bool {
    world.has::<Name>(id)
}

/// It exists, and has not been told to go.
pub fn is_alive(world: &World, id: EntityId) -> bool {
    exists(world, id) && !world.has::<Doomed>(id)
}

pub fn name(world: &World, id: EntityId) -> Option<String> {
    world.read(id, |name: &Name| name.0.clone())
}

pub fn referent(world: &World, id: EntityId, component: &str, field: &str) -> Option<EntityId> {
    let named =
        world.read(id, |all: &Referents| Some(all.0.iter().find(|each| each.0 == component && each.1 == field)?.2));
    named.flatten().filter(|&other| exists(world, other))
}

pub fn refer(world: &mut World, id: EntityId, component: &str, field: &str, referent: Option<EntityId>) {
    let Referents(mut all) = world.copy(id).unwrap_or_default();
    all.retain(|each| each.0 != component || each.1 != field);
    all.extend(referent.map(|referent| (component.to_owned(), field.to_owned(), referent)));
    world.add_component(id, Referents(all));
}

fn living(world: &World, mut ids: Vec<EntityId>) -> Vec<EntityId> {
    world.run(|doomed: View<Doomed>| ids.retain(|&id| !doomed.contains(id)));
    world.sort(&mut ids);
    ids
}

pub fn named(world: &World, wanted: &str) -> Vec<EntityId> {
    let matching =
        |names: View<Name>| names.iter().with_id().filter(|(_, name)| name.0 == wanted).map(|(id, _)| id).collect();
    living(world, world.run(matching))
}

pub fn tagged(world: &World, wanted: &str) -> Vec<EntityId> {
    let has_it = |tags: &Tags| tags.names.iter().any(|tag| tag == wanted);
    let matching =
        |tags: View<Data<Tags>>| tags.iter().with_id().filter(|(_, tags)| has_it(tags)).map(|(id, _)| id).collect();
    living(world, world.run(matching))
}

/// Makes the entities of the stage, or of one of its prefabs. `place` may move the first.
pub fn instantiate(world: &mut World, prefab: Option<u32>, place: impl FnOnce(&mut Transform)) -> Vec<EntityId> {
    let content = Content::of(world);
    let part = content.part(prefab);
    let mut transforms = vec![Transform::default(); part.entities.len()];
    part.components().for_each(|(entity, transform)| transforms[entity as usize] = transform);
    transforms.first_mut().map(place);

    let mut roster = std::mem::take(&mut *world.the_mut::<Roster>());
    let named = (0..).zip(&part.entities).zip(&transforms).map(|((index, name), transform)| {
        let origin = Origin { serial: roster.next_serial, prefab, index };
        let id = world.add_entity((Name(name.clone()), Pose::of(transform, None), origin));
        roster.next_serial += 1;
        // An id that has had all its generations is skipped for good.
        while roster.dead.pop_front().is_some_and(|dead| dead.index() != id.index()) {}
        id
    });
    let ids: Vec<EntityId> = named.collect();
    *world.the_mut::<Roster>() = roster;
    resolve(world, part, &ids);
    Furnisher { world, content: &content, part, ids: &ids, transforms }.everything();
    let ordered = hierarchy::link_all(world, part, &ids);
    hierarchy::settle(world, &ordered);
    bodies::add(world, &ids);
    visibility::hide_new(world, part, &ids);
    ids
}

fn resolve(world: &mut World, part: &Stage, ids: &[EntityId]) {
    for each in &part.references {
        // The stage's own entities are the first that its world makes.
        let outside = EntityId::new_from_index_and_gen(each.referent.into(), 0);
        let referent = if each.is_to_stage { outside } else { ids[each.referent as usize] };
        refer(world, ids[each.entity as usize], &each.component, &each.field, Some(referent));
    }
}

/// `facing` is where its +Z is to point.
pub fn spawn(
    world: &mut World,
    prefab: &str,
    position: Option<Vec3>,
    facing: Option<Vec3>,
) -> Result<EntityId, String> {
    let content = Content::of(world);
    let names = || content.stage().prefabs.iter().map(|each| each.name.as_str());
    let index = names().position(|name| name == prefab).ok_or_else(|| {
        let others =
            if names().count() > 0 { format!(", or {}", suggest::among(prefab, names())) } else { String::new() };
        format!("the stage cannot spawn `{prefab}`; list it in `<game> {{ prefabs: {prefab}; }}`{others}")
    })?;
    if world.run(|origins: View<Origin>| origins.len()) >= content.stage().entities.len() + MOST_SPAWNED {
        return Err(format!("{MOST_SPAWNED} spawned entities exist already; destroy some, or give them a `lifetime`"));
    }
    let has_camera =
        content.part(Some(index as u32)).table("camera").is_some_and(|table| table.entities.first() == Some(&0));
    let place = |transform: &mut Transform| {
        transform.position = position.map_or(transform.position, Into::into);
        transform.rotation =
            facing.and_then(|way| motion::angles_facing(way, has_camera)).unwrap_or(transform.rotation);
    };
    Ok(instantiate(world, Some(index as u32), place)[0])
}

/// Marks an entity, with all that is nested in it or attached to it, to go at the end of the tick.
pub fn destroy(world: &mut World, id: EntityId) {
    for each in hierarchy::tree(world, id) {
        if is_alive(world, each) {
            world.add_component(each, Doomed);
            world.the_mut::<Roster>().doomed.push_back(each);
        }
    }
}

fn delete(world: &mut World, id: EntityId) {
    if world.delete_entity(id) {
        world.the_mut::<Roster>().dead.push_back(id);
    }
}

/// Removes doomed entities, and what was left of earlier ones.
pub fn bury(world: &mut World, doomed: &[EntityId]) {
    let clock = *world.the::<Clock>();
    for id in world.all_with::<Echoing>() {
        let lingers = world.read(id, |emitter: &Emitter| emitter.lingers(clock)) == Some(true);
        if !lingers && world.read(id, Speaker::is_silent).unwrap_or(true) {
            delete(world, id);
        }
    }
    if doomed.is_empty() {
        return;
    }
    bodies::remove(world, doomed);
    hierarchy::forget(world, doomed);
    for &id in doomed {
        scenery::stir(world, id);
        let (speaker, emitter, origin, pose, edits) = world.remove::<(Speaker, Emitter, Origin, Pose, Edits)>(id);
        let speaker = speaker.filter(|speaker| !speaker.is_silent());
        let emitter = emitter.filter(|emitter| emitter.lingers(clock) && !world.has::<Unseen>(id));
        match origin.zip(pose) {
            Some((origin, pose)) if speaker.is_some() || emitter.is_some() => {
                world.strip(id);
                world.add_component(id, (origin, pose, edits.unwrap_or_default(), Echoing));
                if let Some(mut speaker) = speaker {
                    speaker.wind_down(clock);
                    world.add_component(id, speaker);
                }
                emitter.into_iter().for_each(|emitter| world.add_component(id, emitter));
            }
            _ => delete(world, id),
        }
    }
}
