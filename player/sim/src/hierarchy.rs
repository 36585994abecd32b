//! Children follow their parents, and attachments their nodes. What can never move is placed once.

use crate::camera::Pivot;
use crate::clock::Clock;
use crate::components::{Appearance, Basis, Body, Data, Heading, Local, LoosePart, Pose, PreviousPose, Solid};
use crate::keyed::Keyed;
use crate::lights::Sun;
use crate::machine::Machine;
use crate::physics::Physics;
use bloss_bundle::Bundle;
use bloss_bundle::components::{CameraController, Collider, PhysicsObject};
use bloss_bundle::hierarchy::{Link, Placement};
use bloss_bundle::stage::Stage;
use glam::Affine3A;
use shipyard::{EntityId, Get, IntoIter, Unique, UniqueView, UniqueViewMut, View, ViewMut, World};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy)]
enum Mount {
    Entity,
    StillNode(Affine3A),
    AnimatedNode(usize),
}

struct Follower {
    id: EntityId,
    parent: EntityId,
    mount: Mount,
}

/// The children that can move. Each comes after its parent.
#[derive(Unique, Default)]
pub struct Followers(Vec<Follower>);

/// What moves a follower, as its collider needs to know.
#[derive(Clone, Copy)]
pub enum Ride {
    /// Keys, clips or a controller.
    Carried,
    /// The body of the entity `owner`, within which it stays put if `is_fixed`.
    Part { owner: u32, is_fixed: bool },
}

impl Followers {
    pub fn has_animated_nodes(&self) -> bool {
        self.0.iter().any(|follower| matches!(follower.mount, Mount::AnimatedNode(_)))
    }
}

/// Turns each child's pose into one in world space, and returns the ride of each that can move.
pub fn spawn(world: &mut World, bundle: &Bundle, stage: &Stage, ids: &[EntityId]) -> HashMap<u32, Ride> {
    let (mut followers, mut rides) = (Vec::new(), HashMap::new());
    let free = if stage.links.is_empty() { HashSet::new() } else { free_bodies(world, stage, ids) };
    let (mut at_rest, mut posed) = (HashMap::new(), HashMap::new());
    for &Link { entity, parent, node } in &stage.links {
        let (id, parent_id) = (ids[entity as usize], ids[parent as usize]);
        let mount = match (node, world.get::<&Appearance>(parent_id)) {
            (Some(node), _) if world.get::<&Machine>(parent_id).is_ok() => Mount::AnimatedNode(node as usize),
            (Some(node), Ok(shown)) => {
                let model = &bundle.manifest().models[shown.model as usize];
                Mount::StillNode(at_rest.entry(shown.model).or_insert_with(|| model.node_transforms())[node as usize])
            }
            _ => Mount::Entity,
        };
        let follower = Follower { id, parent: parent_id, mount };
        let (base, local) = world.run(|poses: View<Pose>, machines: View<Machine>| {
            (follower.base(poses[parent_id], &machines, &mut posed), poses[id])
        });
        let pose = Pose::from(base.child(&local.placement()));
        world.add_component(id, pose);
        if world.get::<&Heading>(id).is_ok() {
            world.add_component(id, (Pivot { now: pose.position, previous: pose.position }, PreviousPose(pose)));
        }
        if world.get::<&Heading>(id).is_ok() || world.get::<&Sun>(id).is_ok() {
            world.add_component(id, Basis { now: base.rotation, previous: base.rotation });
        }

        let is_loose = is_driven(world, id) || matches!(mount, Mount::AnimatedNode(_));
        let ride = match rides.get(&parent) {
            _ if free.contains(&entity) => continue,
            _ if free.contains(&parent) => Ride::Part { owner: parent, is_fixed: !is_loose },
            Some(&Ride::Part { owner, is_fixed }) => Ride::Part { owner, is_fixed: is_fixed && !is_loose },
            above if above.is_some() || is_loose || is_driven(world, parent_id) => Ride::Carried,
            _ => continue,
        };
        world.add_component(id, (Local(local), PreviousPose(pose)));
        rides.insert(entity, ride);
        followers.push(follower);
    }
    world.add_unique(Followers(followers));
    rides
}

fn is_driven(world: &World, id: EntityId) -> bool {
    world.get::<&Keyed>(id).is_ok() || world.get::<&Data<CameraController>>(id).is_ok()
}

/// The entities that rapier moves, whatever their parents do.
fn free_bodies(world: &World, stage: &Stage, ids: &[EntityId]) -> HashSet<u32> {
    let immovable = stage.components::<Collider>().filter(|(_, collider)| collider.immovable);
    let immovable: HashSet<u32> = immovable.map(|(entity, _)| entity).collect();
    let bodies = stage.components::<PhysicsObject>().map(|(entity, _)| entity);
    bodies.filter(|entity| !immovable.contains(entity) && world.get::<&Keyed>(ids[*entity as usize]).is_err()).collect()
}

impl Follower {
    /// What its transform is relative to. `posed` keeps each model from being posed twice.
    fn base(&self, parent: Pose, machines: &View<Machine>, posed: &mut HashMap<EntityId, Vec<Affine3A>>) -> Placement {
        match self.mount {
            Mount::Entity => parent.placement(),
            Mount::StillNode(node) => parent.placement().at_node(&node),
            Mount::AnimatedNode(node) => {
                let nodes = posed.entry(self.parent).or_insert_with(|| machines[self.parent].pose(1.0).nodes);
                parent.placement().at_node(&nodes[node])
            }
        }
    }
}

pub fn follow(
    (clock, followers): (UniqueView<Clock>, UniqueView<Followers>),
    (locals, machines, keyed): (View<Local>, View<Machine>, View<Keyed>),
    (mut poses, mut previous, mut bases): (ViewMut<Pose>, ViewMut<PreviousPose>, ViewMut<Basis>),
    bodies: View<Body>,
    mut physics: UniqueViewMut<Physics>,
) {
    let (mut posed, mut jumped) = (HashMap::new(), HashSet::new());
    let keys_jump = |id| keyed.get(id).is_ok_and(|keyed| keyed.jumps_at(*clock));
    for follower @ &Follower { id, parent, .. } in &followers.0 {
        let base = follower.base(poses[parent], &machines, &mut posed);
        poses[id] = base.child(&locals[id].0.placement()).into();
        let has_jumped = keys_jump(id) || keys_jump(parent) || jumped.contains(&parent);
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
