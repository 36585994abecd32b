//! Children follow their parents, and attachments their nodes. What can never move is placed once.

use crate::access::Access;
use crate::behaviours::character::Walker;
use crate::camera::Pivot;
use crate::clock::Clock;
use crate::components::{Appearance, Basis, Body, Data, Heading, Local, LoosePart, Pose, PreviousPose, Solid};
use crate::content::Content;
use crate::entities::{self, visibility};
use crate::keyed::Keyed;
use crate::lights::Sun;
use crate::machine::Machine;
use crate::physics::{Physics, bodies};
use crate::{scenery, suggest};
use bloss_bundle::components::{Attach, CameraController, Collider, PhysicsObject};
use bloss_bundle::hierarchy::{Link, Placement};
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::Stage;
use glam::Affine3A;
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, Get, IntoIter, Unique, UniqueView, UniqueViewMut, View, ViewMut, World};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub struct Parent {
    id: EntityId,
    /// Of the parent's model, with its transform at rest.
    node: Option<(usize, Affine3A)>,
}

#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Children(Vec<EntityId>);

/// A script or a behaviour moves it.
#[derive(Clone, Component, Serialize, Deserialize)]
pub struct Mobile;

/// The children that can move. Each comes after its parent.
#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Followers(Vec<EntityId>);

/// What moves a follower, as its collider needs to know.
#[derive(Clone, Copy, Component, Serialize, Deserialize)]
pub enum Ride {
    /// Keys, clips, a controller or a script.
    Carried,
    /// The body of `owner`, within which it stays put if `is_fixed`.
    Part { owner: EntityId, is_fixed: bool },
}

pub fn parent(world: &World, id: EntityId) -> Option<EntityId> {
    world.read(id, |parent: &Parent| parent.id)
}

pub fn children(world: &World, id: EntityId) -> Vec<EntityId> {
    world.copy::<Children>(id).unwrap_or_default().0
}

/// An entity, its parent, and so on up.
pub fn lineage(world: &World, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(Some(id), |&each| parent(world, each))
}

/// An entity and all below it. Each comes after its parent.
pub fn tree(world: &World, root: EntityId) -> Vec<EntityId> {
    let (mut all, mut done) = (vec![root], 0);
    while let Some(&id) = all.get(done) {
        all.extend(children(world, id));
        done += 1;
    }
    all
}

/// What an entity's transform is relative to.
pub fn base(world: &World, id: EntityId) -> Option<Placement> {
    let parent: Parent = world.copy(id)?;
    let pose = world.copy(parent.id)?;
    Some(world.run(|machines: View<Machine>| parent.base(pose, &machines, &mut HashMap::new())))
}

fn link(world: &mut World, id: EntityId, parent: Parent) {
    let own = entities::motion::own_pose(world, id).map(Local);
    own.into_iter().for_each(|own| world.add_component(id, (parent, own)));
    if world.write(parent.id, |children: &mut Children| children.0.push(id)).is_none() {
        world.add_component(parent.id, Children(vec![id]));
    }
}

fn unlink(world: &mut World, id: EntityId) {
    if let (Some(parent), _) = world.remove::<(Parent, Local)>(id) {
        world.write(parent.id, |children: &mut Children| children.0.retain(|&child| child != id));
    }
}

/// Takes each child's pose as one within its parent. Returns the children, each after its parent.
pub fn link_all(world: &mut World, part: &Stage, ids: &[EntityId]) -> Vec<EntityId> {
    let (content, mut at_rest) = (Content::of(world), HashMap::new());
    let linked = part.links.iter().map(|&Link { entity, parent, node }| {
        let (id, parent) = (ids[entity as usize], ids[parent as usize]);
        let node = node.zip(world.read(parent, |shown: &Appearance| shown.model)).map(|(node, model)| {
            (
                node as usize,
                at_rest.entry(model).or_insert_with(|| content.model(model).node_transforms())[node as usize],
            )
        });
        link(world, id, Parent { id: parent, node });
        id
    });
    linked.collect()
}

fn find_node(world: &World, content: &Content, id: EntityId, name: &str) -> Result<(usize, Affine3A), String> {
    let model = content.model(world.read(id, |shown: &Appearance| shown.model).ok_or("the other entity has no model")?);
    let names = || model.nodes.iter().map(|node| node.name.as_str());
    let unknown = || format!("`{}` has no node `{name}`; {}", model.source, suggest::among(name, names()));
    let node = names().position(|each| each == name).ok_or_else(unknown)?;
    Ok((node, model.node_transforms()[node]))
}

/// Gives an entity another parent, within which its transform then counts. Without one, it stays where it is.
pub fn attach(world: &mut World, content: &Content, id: EntityId, settings: Option<Attach>) -> Result<(), String> {
    let new = settings.map(|Attach { node, .. }| {
        let to = entities::referent(world, id, Attach::NAME, "to").or(parent(world, id)).ok_or("it needs its `to`")?;
        if lineage(world, to).any(|each| each == id) {
            return Err("an entity cannot be attached to itself, or to one that follows it".to_owned());
        }
        Ok(Parent { id: to, node: node.map(|name| find_node(world, content, to, &name)).transpose()? })
    });
    let (new, own) = (new.transpose()?, world.copy::<Local>(id));
    unlink(world, id);
    if let Some(new) = new {
        own.into_iter().for_each(|own| world.add_component(id, own));
        link(world, id, new);
    }
    world.delete_component::<(Basis,)>(id);
    rejoin(world, id);
    visibility::refresh(world, id);
    Ok(())
}

/// Finds the nodes that children are attached to in an entity's new model.
pub fn remount(world: &World, content: &Content, id: EntityId, old_model: Option<u32>) {
    for child in children(world, id) {
        let node = world.read(child, |parent: &Parent| parent.node).flatten().zip(old_model);
        let node =
            node.and_then(|((node, _), old)| find_node(world, content, id, &content.model(old).nodes[node].name).ok());
        world.write(child, |parent: &mut Parent| parent.node = node);
    }
}

/// Before these entities go.
pub fn forget(world: &mut World, ids: &[EntityId]) {
    let gone: HashSet<EntityId> = ids.iter().copied().collect();
    world.the_mut::<Followers>().0.retain(|id| !gone.contains(id));
    ids.iter().for_each(|&id| unlink(world, id));
    // One that was attached after its parent was told to go is left behind.
    let orphans: Vec<EntityId> = ids.iter().flat_map(|&id| children(world, id)).collect();
    for orphan in orphans {
        unlink(world, orphan);
        rejoin(world, orphan);
    }
}

/// Makes the rides and bodies of an entity and all that goes with it anew, after a change to any.
pub fn rejoin(world: &mut World, id: EntityId) {
    let all = tree(world, lineage(world, id).find(|&each| is_free(world, each)).unwrap_or(id));
    let members: HashSet<EntityId> = all.iter().copied().collect();
    bodies::remove(world, &all);
    world.the_mut::<Followers>().0.retain(|id| !members.contains(id));
    for &each in &all {
        scenery::stir(world, each);
        world.delete_component::<(Ride,)>(each);
        if let Some(pose) = world.copy(each).filter(|_| world.has::<Mobile>(each) && !world.has::<PreviousPose>(each)) {
            world.add_component(each, PreviousPose(pose));
        }
    }
    settle(world, &all);
    bodies::add(world, &all);
}

/// Puts children in the world, and finds the ride of each that can move. Parents come first.
pub fn settle(world: &mut World, ids: &[EntityId]) {
    let mut posed = HashMap::new();
    for &id in ids {
        let (Some(parent), Some(mut pose)) = (world.copy::<Parent>(id), world.copy::<Pose>(id)) else { continue };
        let base = world
            .run(|poses: View<Pose>, machines: View<Machine>| parent.base(poses[parent.id], &machines, &mut posed));
        match world.copy(id) {
            Some(Local(local)) => pose = base.child(&local.placement()).into(),
            None => {
                let (position, rotation) = base.within(pose.position, pose.rotation);
                let scale = Some(pose.scale / base.scale).filter(|scale| scale.is_finite()).unwrap_or(pose.scale);
                world.add_component(id, Local(Pose { position, rotation, scale }));
            }
        }
        world.add_component(id, pose);
        if world.has::<Heading>(id) && !world.has::<Basis>(id) {
            world.write(id, |pivot: &mut Pivot| pivot.jump_to(pose.position));
            world.add_component(id, PreviousPose(pose));
        }
        if (world.has::<Heading>(id) || world.has::<Sun>(id)) && !world.has::<Basis>(id) {
            world.add_component(id, Basis { now: base.rotation, previous: base.rotation });
        }
        if is_free(world, id) {
            world.delete_component::<(Local,)>(id);
            continue;
        }
        let is_loose = is_driven(world, id) || parent.node.is_some() && world.has::<Machine>(parent.id);
        let ride = match world.copy(parent.id) {
            _ if is_free(world, parent.id) => Ride::Part { owner: parent.id, is_fixed: !is_loose },
            Some(Ride::Part { owner, is_fixed }) => Ride::Part { owner, is_fixed: is_fixed && !is_loose },
            above if above.is_some() || is_loose || is_driven(world, parent.id) => Ride::Carried,
            _ => continue,
        };
        world.add_component(id, (ride, PreviousPose(pose)));
        world.the_mut::<Followers>().0.push(id);
    }
}

pub fn is_driven(world: &World, id: EntityId) -> bool {
    world.has::<Keyed>(id) || world.has::<Data<CameraController>>(id) || world.has::<Mobile>(id)
}

/// Whether it moves as a body of its own, whatever its parent does.
pub fn is_free(world: &World, id: EntityId) -> bool {
    let is_immovable = || world.read(id, |collider: &Data<Collider>| collider.immovable) == Some(true);
    world.has::<Data<PhysicsObject>>(id) && !is_immovable() && !world.has::<Keyed>(id) || world.has::<Walker>(id)
}

impl Parent {
    /// `posed` keeps each model from being posed twice.
    fn base(&self, pose: Pose, machines: &View<Machine>, posed: &mut HashMap<EntityId, Vec<Affine3A>>) -> Placement {
        match (self.node, machines.get(self.id)) {
            (None, _) => pose.placement(),
            (Some((_, at_rest)), Err(_)) => pose.placement().at_node(&at_rest),
            (Some((node, _)), Ok(machine)) => {
                pose.placement().at_node(&posed.entry(self.id).or_insert_with(|| machine.pose(1.0).nodes)[node])
            }
        }
    }
}

pub fn has_animated_nodes(followers: UniqueView<Followers>, parents: View<Parent>, machines: View<Machine>) -> bool {
    followers.0.iter().any(|&id| parents[id].node.is_some() && machines.contains(parents[id].id))
}

pub fn follow(
    (clock, followers): (UniqueView<Clock>, UniqueView<Followers>),
    (parents, locals): (View<Parent>, View<Local>),
    (machines, keyed, bodies): (View<Machine>, View<Keyed>, View<Body>),
    (mut poses, mut previous, mut bases): (ViewMut<Pose>, ViewMut<PreviousPose>, ViewMut<Basis>),
    mut physics: UniqueViewMut<Physics>,
) {
    let (mut posed, mut jumped) = (HashMap::new(), HashSet::new());
    let keys_jump = |id| keyed.get(id).is_ok_and(|keyed| keyed.jumps_at(*clock));
    for &id in &followers.0 {
        let parent = parents[id];
        let base = parent.base(poses[parent.id], &machines, &mut posed);
        poses[id] = base.child(&locals[id].0.placement()).into();
        let has_jumped = keys_jump(id) || keys_jump(parent.id) || jumped.contains(&parent.id);
        if let Ok(mut basis) = (&mut bases).get(id) {
            *basis = Basis { now: base.rotation, previous: if has_jumped { base.rotation } else { basis.previous } };
        }
        if has_jumped {
            jumped.insert(id);
            previous[id].0 = poses[id];
        }
        match bodies.get(id) {
            Ok(body) if has_jumped => physics.place(body, &poses[id]),
            Ok(body) => physics.carry(body, &poses[id]),
            Err(_) => {}
        }
    }
}

/// Moves colliders within the bodies that they are part of.
pub fn shift_parts(
    parts: View<LoosePart>,
    solids: View<Solid>,
    poses: View<Pose>,
    mut physics: UniqueViewMut<Physics>,
) {
    for (part, solid, pose) in (&parts, &solids, &poses).iter() {
        physics.shift_part(solid, part, pose);
    }
}
