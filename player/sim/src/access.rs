//! Short ways to read and write one entity or one unique of a world.

use crate::entities::Origin;
use shipyard::{Component, EntityId, Get, IntoIter, Unique, UniqueView, UniqueViewMut, View, World};
use std::ops::{Deref, DerefMut};

pub trait Stored: Component + Send + Sync {}

impl<T: Component + Send + Sync> Stored for T {}

pub trait Access {
    fn has<T: Stored>(&self, id: EntityId) -> bool;

    fn read<T: Stored, R>(&self, id: EntityId, read: impl FnOnce(&T) -> R) -> Option<R>;

    fn write<T: Stored, R>(&self, id: EntityId, write: impl FnOnce(&mut T) -> R) -> Option<R>;

    fn copy<T: Stored + Clone>(&self, id: EntityId) -> Option<T> {
        self.read(id, T::clone)
    }

    /// The entities that have a `T`, in the order that they were made.
    fn all_with<T: Stored>(&self) -> Vec<EntityId>;

    fn the<T: Unique + Send + Sync>(&self) -> UniqueView<'_, T>;

    fn the_mut<T: Unique + Send + Sync>(&self) -> UniqueViewMut<'_, T>;

    /// Puts entities in the order that they were made. The stand-in camera comes last.
    fn sort(&self, ids: &mut [EntityId]);
}

impl Access for World {
    fn has<T: Stored>(&self, id: EntityId) -> bool {
        self.run(|all: View<T>| all.contains(id))
    }

    fn read<T: Stored, R>(&self, id: EntityId, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.get::<&T>(id).ok().map(|found| read(&found))
    }

    fn write<T: Stored, R>(&self, id: EntityId, write: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.get::<&mut T>(id).ok().map(|mut found| write(&mut found))
    }

    fn all_with<T: Stored>(&self) -> Vec<EntityId> {
        let mut ids: Vec<EntityId> = self.run(|all: View<T>| all.iter().ids().collect());
        self.sort(&mut ids);
        ids
    }

    fn the<T: Unique + Send + Sync>(&self) -> UniqueView<'_, T> {
        self.borrow::<UniqueView<T>>().expect("a world is made with all its uniques")
    }

    fn the_mut<T: Unique + Send + Sync>(&self) -> UniqueViewMut<'_, T> {
        self.borrow::<UniqueViewMut<T>>().expect("a world is made with all its uniques")
    }

    fn sort(&self, ids: &mut [EntityId]) {
        if ids.len() > 1 {
            self.run(|origins: View<Origin>| {
                ids.sort_unstable_by_key(|&id| origins.get(id).map_or(u64::MAX, |origin| origin.serial))
            });
        }
    }
}

/// The memory of the last [`Listed`].
#[derive(Default, Unique)]
pub struct Room(Vec<EntityId>);

/// A list of entities for one frame. It starts empty, and leaves its memory to the next.
pub struct Listed<'a>(Vec<EntityId>, &'a World);

impl<'a> Listed<'a> {
    pub fn new(world: &'a World) -> Self {
        Self(std::mem::take(&mut world.the_mut::<Room>().0), world)
    }
}

impl Deref for Listed<'_> {
    type Target = Vec<EntityId>;

    fn deref(&self) -> &Vec<EntityId> {
        &self.0
    }
}

impl DerefMut for Listed<'_> {
    fn deref_mut(&mut self) -> &mut Vec<EntityId> {
        &mut self.0
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.clear();
        self.1.the_mut::<Room>().0 = std::mem::take(&mut self.0);
    }
}
