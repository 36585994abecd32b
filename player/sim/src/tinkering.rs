//! Looking into a world and changing its values from outside, as the editor does. The player calls none of this.

use crate::access::Access;
use crate::components::{Appearance, Name, Pose};
use crate::content::Content;
use crate::entities::editing::{self, Change};
use crate::entities::rows::Row;
use crate::entities::{self, Origin};
use crate::machine::Machine;
use crate::tuning::{self, Setting};
use crate::{Game, Setup, Simulation, hierarchy, loading};
use bloss_bundle::Bundle;
use bloss_bundle::hierarchy::Placement;
use bloss_bundle::rig::ModelPose;
use bloss_bundle::schema::{Declaration, Declared, FieldType, Value};
use shipyard::{EntityId, IntoIter, View};

/// What has fields.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// Of the entity with this serial: the one at this index, among those of its kind.
    Component(u64, usize),
    /// A config, or with an index one of its statements.
    Config(&'a str, Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Standing {
    pub placement: Placement,
    /// What its transform is relative to.
    pub base: Option<Placement>,
    pub model: Option<u32>,
}

impl Simulation {
    /// A stage in which no script has run. It is not for playing.
    pub fn as_written(bundle: &Bundle, stage: usize) -> Self {
        let mut simulation = Self::around(loading::world(bundle, stage, 0, &Game::default()), Setup::new(0));
        let opened = simulation.open_stage();
        simulation.settle(opened);
        simulation
    }

    pub(crate) fn entity(&self, serial: u64) -> Option<EntityId> {
        // The stage's own entities are the first that its world makes.
        let own = self.world.the::<Content>().stage().entities.len() as u64;
        let id = match serial < own {
            true => EntityId::new_from_index_and_gen(serial, 0),
            false => self.world.run(|origins: View<Origin>| {
                origins.iter().with_id().find(|(_, origin)| origin.serial == serial).map(|(id, _)| id)
            })?,
        };
        entities::exists(&self.world, id).then_some(id)
    }

    /// The serial and the name of each entity that play has added, in order.
    pub fn spawned(&self) -> Vec<(u64, String)> {
        let mut all: Vec<(u64, String)> = self.world.run(|origins: View<Origin>, names: View<Name>| {
            let added = (&origins, &names).iter().filter(|(origin, _)| origin.prefab.is_some());
            added.map(|(origin, name)| (origin.serial, name.0.clone())).collect()
        });
        all.sort();
        all
    }

    pub fn standing(&self, serial: u64) -> Option<Standing> {
        let id = self.entity(serial)?;
        Some(Standing {
            placement: self.world.copy::<Pose>(id)?.placement(),
            base: hierarchy::base(&self.world, id),
            model: self.world.read(id, |shown: &Appearance| shown.model),
        })
    }

    pub fn is_animated(&self, serial: u64) -> bool {
        self.entity(serial).is_some_and(|id| self.world.has::<Machine>(id))
    }

    /// Of a model that a state machine moves.
    pub fn pose(&self, serial: u64) -> Option<ModelPose> {
        let mut pose = ModelPose::default();
        self.world.read(self.entity(serial)?, |machine: &Machine| machine.pose_into(1.0, &mut pose))?;
        Some(pose)
    }

    fn row(&self, holder: Holder, kind: &str) -> Option<Row> {
        match holder {
            Holder::Component(serial, index) => {
                editing::read(&self.world, &Content::of(&self.world), self.entity(serial)?, kind).into_iter().nth(index)
            }
            Holder::Config(config, statement) => {
                Some(tuning::read(&self.world, &Setting { config: config.to_owned(), statement }))
            }
        }
    }

    /// As they are now, by name. Those that are left out have their defaults.
    pub fn fields(&self, holder: Holder, kind: &str) -> Option<Vec<(String, Value)>> {
        self.row(holder, kind).map(|row| row.0)
    }

    pub fn component<T: Declared>(&self, serial: u64) -> Option<T> {
        self.row(Holder::Component(serial, 0), T::NAME).map(|row| row.read())
    }

    pub fn set_field(
        &mut self,
        holder: Holder,
        declaration: &Declaration,
        name: &str,
        value: Value,
    ) -> Result<(), String> {
        if let Some(field) = declaration.field_index(name).map(|index| &declaration.fields[index]) {
            if field.is_baked || field.field_type == FieldType::Entity {
                return Err(format!("the compiler fixes the `{name}` of `{}`", declaration.name));
            }
            if !field.accepts(&value) {
                return Err(format!("`{name}` cannot be {value}"));
            }
        }
        match holder {
            Holder::Component(serial, index) => {
                let id = self.entity(serial).filter(|_| self.row(holder, &declaration.name).is_some());
                let change = Change { field: name.to_owned(), value, referent: None };
                editing::change(&mut self.world, id.ok_or("it is gone")?, declaration, Some(index), vec![change])
                    .map(drop)
            }
            Holder::Config(config, statement) => {
                tuning::set(&self.world, &Setting { config: config.to_owned(), statement }, declaration, name, value)
            }
        }
    }
}
