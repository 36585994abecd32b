//! Which entities are not drawn, and which lie in a menu.

use crate::access::Access;
use crate::components::Data;
use crate::{hierarchy, scenery};
use bloss_bundle::components::{Hidden, Menu};
use bloss_bundle::schema::Declared;
use bloss_bundle::stage::Stage;
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};

/// It is hidden, or is in a closed menu or in something hidden.
#[derive(Clone, Component, Serialize, Deserialize)]
pub struct Unseen;

/// Works it out again for an entity and all below it.
pub fn refresh(world: &mut World, root: EntityId) {
    for id in hierarchy::tree(world, root) {
        let is_unseen = world.read(id, |hidden: &Data<Hidden>| hidden.value) == Some(true)
            || world.read(id, |menu: &Data<Menu>| menu.open) == Some(false)
            || hierarchy::parent(world, id).is_some_and(|parent| world.has::<Unseen>(parent));
        if is_unseen {
            scenery::stir(world, id);
            world.add_component(id, Unseen);
        } else {
            world.delete_component::<(Unseen,)>(id);
        }
    }
}

pub fn hide_new(world: &mut World, part: &Stage, ids: &[EntityId]) {
    for table in [Hidden::NAME, Menu::NAME].into_iter().filter_map(|name| part.table(name)) {
        table.entities.iter().for_each(|&entity| refresh(world, ids[entity as usize]));
    }
}

/// The entity itself if it is a menu, or else the nearest above it.
pub fn menu_of(world: &World, id: EntityId) -> Option<EntityId> {
    hierarchy::lineage(world, id).find(|&each| world.has::<Data<Menu>>(each))
}
