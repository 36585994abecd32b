//! The components that the world holds just as they are declared.

use super::rows::Row;
use crate::access::Access;
use crate::components::Data;
use bloss_bundle::components::*;
use bloss_bundle::schema::{Declaration, Declared};
use bloss_bundle::stage::Stage;
use shipyard::{EntityId, IntoIter, View, World};

/// Reaches one kind of [`Data`] by its name.
#[derive(Clone)]
pub struct Plain {
    pub name: &'static str,
    pub declaration: fn() -> Declaration,
    /// Adds a table's rows to these entities.
    pub fill: fn(&mut World, &Stage, &[EntityId]),
    pub get: fn(&World, EntityId) -> Option<Row>,
    /// `None` removes it.
    pub set: fn(&mut World, EntityId, Option<&Row>),
    /// In the order of their storage.
    pub owners: fn(&World) -> Vec<EntityId>,
}

impl Plain {
    pub fn of<T: Declared>() -> Self {
        Self {
            name: T::NAME,
            declaration: T::declaration,
            fill: |world, part, ids| {
                part.components::<T>().for_each(|(entity, each)| world.add_component(ids[entity as usize], Data(each)));
            },
            get: |world, id| world.read(id, |data: &Data<T>| Row::from_struct(&data.0)),
            set: |world, id, row| match row {
                Some(row) => world.add_component(id, Data(row.read::<T>())),
                None => world.delete_component::<(Data<T>,)>(id),
            },
            owners: |world| world.run(|all: View<Data<T>>| all.iter().ids().collect()),
        }
    }

    pub fn built_in() -> Vec<Self> {
        macro_rules! all {
            ($($kind:ty),+) => { vec![$(Self::of::<$kind>()),+] };
        }
        all![
            Camera,
            CameraController,
            Collider,
            PhysicsObject,
            Hitpoints,
            Timer,
            Tags,
            Water,
            Text,
            Hidden,
            Lifetime,
            Projectile,
            Character,
            FirstPerson,
            ThirdPerson,
            OrbitCamera,
            Seek,
            Wander,
            Menu,
            Button,
            Panel
        ]
    }
}
