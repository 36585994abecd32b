//! The models to draw. Those that stand still are handed over once, as scenery, and a frame lists only the rest.
//!
//! None of this is state: it is worked out when a world is first drawn, and no system reads it.

use crate::access::{Access, Listed};
use crate::components::{Appearance, Finish, Pose, PreviousPose, Shaded};
use crate::content::Content;
use crate::entities::Origin;
use crate::entities::visibility::Unseen;
use crate::hierarchy;
use crate::machine::Machine;
use crate::visible::blended;
use crate::{Game, Simulation};
use bloss_bundle::culling::CullingTree;
use bloss_bundle::drawn::{Instance, Scenery};
use bloss_bundle::rig::Posture;
use bloss_bundle::stage::Drawable;
use glam::Affine3A;
use rayon::prelude::*;
use shipyard::{AddComponent, Borrow, BorrowInfo, Component, EntityId, Get, IntoIter, Unique, View, ViewMut, World};
use std::sync::Arc;

/// Fewer poses than this are not worth handing to another thread.
const FEWEST_POSES: usize = 8;

/// It is not part of the scenery.
#[derive(Component)]
struct Restless;

#[derive(Default, Unique)]
pub struct Stillness {
    /// `None` until the world is first drawn.
    scenery: Option<Arc<Scenery>>,
    /// The entities that have left it since.
    stirred: Vec<u64>,
}

#[derive(Borrow, BorrowInfo)]
struct Looks<'a> {
    shown: View<'a, Appearance>,
    finishes: View<'a, Finish>,
    shaders: View<'a, Shaded>,
    machines: View<'a, Machine>,
    poses: View<'a, Pose>,
    previous: View<'a, PreviousPose>,
    unseen: View<'a, Unseen>,
}

impl Looks<'_> {
    fn shows(&self, id: EntityId) -> bool {
        self.shown.contains(id) && self.poses.contains(id) && !self.unseen.contains(id)
    }

    /// No state machine has posed it.
    fn instance(&self, id: EntityId, blend: f32) -> Instance {
        let (appearance, Pose { position, rotation, scale }) =
            (&self.shown[id], blended(id, &self.poses[id], &self.previous, blend));
        Instance {
            entity: id.index(),
            model: appearance.model,
            transform: Affine3A::from_scale_rotation_translation(scale * appearance.scale, rotation, position),
            shape_scale: Some(appearance.scale.max_element()),
            overrides: self.finishes.get(id).ok().map(|finish| Arc::clone(&finish.0)),
            posture: if appearance.is_raw && !self.machines.contains(id) { Posture::Raw } else { Posture::Rest },
            shader: self.shaders.get(id).ok().map(|shaded| shaded.0.clone()),
        }
    }
}

/// Call it whenever something changes how an entity is drawn, lets it move, or is about to remove it.
pub fn stir(world: &World, id: EntityId) {
    let Stillness { scenery: Some(scenery), stirred, .. } = &mut *world.the_mut::<Stillness>() else { return };
    if world.has::<Appearance>(id) && !world.has::<Restless>(id) {
        world.run(|mut restless: ViewMut<Restless>| restless.add_component_unchecked(id, Restless));
        stirred.extend(Some(id.index()).filter(|&entity| id.r#gen() == 0 && scenery.index_of(entity).is_some()));
    }
}

fn settle(world: &World, game: &Game) -> Scenery {
    let content = Content::of(world);
    let stage = content.stage();
    let section = stage.culling.filter(|_| !game.writes_poses());
    let tree = section.and_then(|section| CullingTree::decode(content.bundle.section(section))).unwrap_or_default();
    let mut is_member = vec![false; stage.entities.len()];
    tree.members
        .iter()
        .for_each(|member| is_member.get_mut(member.entity as usize).into_iter().for_each(|is| *is = true));
    let mut instances = Vec::new();
    world.run(|looks: Looks, origins: View<Origin>, mut restless: ViewMut<Restless>| {
        for (id, (appearance, &Origin { prefab, index, .. })) in (&looks.shown, &origins).iter().with_id() {
            let is_as_baked = prefab.is_none()
                && id.index() == index.into()
                && is_member.get(index as usize) == Some(&true)
                && Drawable::among(&stage.drawables, index).is_some_and(|baked| baked.model == appearance.model);
            let can_move =
                || looks.previous.contains(id) || looks.machines.contains(id) || hierarchy::is_driven(world, id);
            if is_as_baked && looks.shows(id) && !can_move() {
                instances.push(looks.instance(id, 1.0));
            } else {
                restless.add_component_unchecked(id, Restless);
            }
        }
    });
    instances.sort_by_key(|each| each.entity);
    Scenery { tree, instances }
}

impl Simulation {
    /// It is the same allocation for as long as the world lasts. `stirred` becomes the entities that have left
    /// it; if `known` is this scenery, it has only the latest added.
    pub fn scenery(&self, known: Option<&Arc<Scenery>>, stirred: &mut Vec<u64>) -> Arc<Scenery> {
        let stillness = &mut *self.world.the_mut::<Stillness>();
        let scenery = stillness.scenery.get_or_insert_with(|| Arc::new(settle(&self.world, &self.game)));
        if known.is_none_or(|known| !Arc::ptr_eq(known, scenery)) {
            stirred.clear();
        }
        stirred.extend_from_slice(&stillness.stirred[stirred.len()..]);
        Arc::clone(scenery)
    }

    /// Replaces `instances`, and uses their memory again. `with_scenery` adds what [`scenery`](Self::scenery) has.
    pub fn fill_models(&self, blend: f32, with_scenery: bool, instances: &mut Vec<Instance>) {
        let (blend, mut listed) = (self.blend(blend), Listed::new(&self.world));
        self.world.run(|looks: Looks, restless: View<Restless>| {
            // Those with a pose come first, so that each finds the memory of its last one.
            listed.extend(looks.machines.iter().ids().filter(|&id| looks.shows(id)));
            let (posed, is_plain) = (listed.len(), |&id: &EntityId| looks.shows(id) && !looks.machines.contains(id));
            match with_scenery {
                true => listed.extend(looks.shown.iter().ids().filter(is_plain)),
                false => listed.extend(restless.iter().ids().filter(is_plain)),
            }
            instances.resize_with(posed, Instance::default);
            instances.par_iter_mut().zip(&listed[..posed]).with_min_len(FEWEST_POSES).for_each(|(instance, &id)| {
                let mut pose = if let Posture::Posed(earlier) = &mut instance.posture {
                    std::mem::take(earlier)
                } else {
                    Default::default()
                };
                looks.machines[id].pose_into(blend, &mut pose);
                *instance = Instance { posture: Posture::Posed(pose), ..looks.instance(id, blend) };
            });
            instances.extend(listed[posed..].iter().map(|&id| looks.instance(id, blend)));
        });
    }

    /// Visits each model that shows, unposed, after the `serial` that its state has.
    pub fn for_each_model(&self, mut visit: impl FnMut(u64, Instance)) {
        self.world.run(|looks: Looks, origins: View<Origin>| {
            looks
                .shown
                .iter()
                .ids()
                .filter(|&id| looks.shows(id))
                .for_each(|id| visit(origins[id].serial, looks.instance(id, 1.0)));
        });
    }
}
