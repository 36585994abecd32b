//! The stage's configs, as play has changed them.

use crate::access::Access;
use crate::content::Content;
use crate::entities::rows::Row;
use crate::physics::Physics;
use bloss_bundle::configs;
use bloss_bundle::schema::{Declaration, Declared, Value};
use bloss_bundle::stage::{Stage, Table};
use serde::{Deserialize, Serialize};
use shipyard::{Unique, World};
use std::sync::Arc;

/// A config, or with an index one of its statements.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub config: String,
    pub statement: Option<usize>,
}

#[derive(Clone, Default, Unique, Serialize, Deserialize)]
pub struct Tuning {
    changes: Vec<(Setting, Row)>,
    /// Holds only configs. It is made again after each change.
    #[serde(skip)]
    current: Option<Arc<Stage>>,
}

fn table_mut<'a>(configs: &'a mut [Table], setting: &Setting) -> Option<&'a mut Table> {
    let config = configs.iter_mut().find(|table| table.name == setting.config)?;
    match setting.statement {
        Some(index) => config.statements.get_mut(index),
        None => Some(config),
    }
}

/// A stage that has nothing but the configs. It is the same allocation until one of them changes.
pub fn configs(world: &World) -> Arc<Stage> {
    let Tuning { changes, current } = &mut *world.the_mut::<Tuning>();
    Arc::clone(current.get_or_insert_with(|| {
        let mut configs = Content::of(world).stage().configs.clone();
        for (setting, changed) in changes {
            let Some(table) = table_mut(&mut configs, setting) else { continue };
            let mut row = Row::of(table, 0);
            changed.0.iter().for_each(|(field, value)| row.set(field, value.clone()));
            let (fields, values) = row.0.into_iter().unzip();
            (table.fields, table.rows) = (fields, vec![values]);
        }
        Arc::new(Stage { configs, ..Stage::default() })
    }))
}

fn table<'a>(configs: &'a Stage, setting: &Setting) -> Option<&'a Table> {
    let config = configs.configs.iter().find(|table| table.name == setting.config)?;
    setting.statement.map_or(Some(config), |index| config.statements.get(index))
}

pub fn read(world: &World, setting: &Setting) -> Row {
    table(&configs(world), setting).map(|table| Row::of(table, 0)).unwrap_or_default()
}

/// The shader of a `shader_pass`.
pub fn asset(world: &World, setting: &Setting) -> Option<u32> {
    *table(&configs(world), setting)?.assets.first()?
}

/// The value has been checked against the field.
pub fn set(
    world: &World,
    setting: &Setting,
    declaration: &Declaration,
    field: &str,
    value: Value,
) -> Result<(), String> {
    if declaration.field_index(field).is_some_and(|index| declaration.fields[index].is_baked) {
        return Err(format!("the `{field}` of `{}` is fixed by the compiler; set it in the scene", declaration.name));
    }
    let mut tuning = world.the_mut::<Tuning>();
    let index = tuning.changes.iter().position(|(each, _)| each == setting).unwrap_or_else(|| {
        tuning.changes.push((setting.clone(), Row::default()));
        tuning.changes.len() - 1
    });
    tuning.changes[index].1.set(field, value);
    tuning.current = None;
    drop(tuning);
    if setting.config == configs::Physics::NAME {
        let (gravity, mut physics) = (configs(world).config::<configs::Physics>().gravity, world.the_mut::<Physics>());
        physics.world.gravity = gravity.into();
        physics.world.wake_up_all(true);
    }
    Ok(())
}
