//! An entity's components as they are written: in the bundle's tables, unless play has changed them.

use super::Origin;
use crate::access::Access;
use crate::content::Content;
use bloss_bundle::components::{Material, Model, ParticleSystem, Shape, State, StateMachine, Terrain, TerrainLayer};
use bloss_bundle::schema::{Declaration, Declared, Value};
use bloss_bundle::stage::{Drawable, Stage, Table};
use serde::{Deserialize, Serialize};
use shipyard::{Component, EntityId, World};
use std::collections::BTreeMap;

/// The components of which one makes an entity's [`Drawable`].
pub const DRAWN: [&str; 3] = [Model::NAME, Shape::NAME, Terrain::NAME];

/// The fields of one component, by name. Those that it lacks have their defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row(pub Vec<(String, Value)>);

/// The rows that take the place of the entity's own, by component.
#[derive(Clone, Default, Component, Serialize, Deserialize)]
pub struct Edits(pub BTreeMap<String, Vec<Row>>);

impl Row {
    pub fn of(table: &Table, row: usize) -> Self {
        let cells = table.fields.iter().zip(table.rows.get(row).into_iter().flatten());
        Self(
            cells
                .filter(|(_, value)| **value != Value::Unset)
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        )
    }

    pub fn from_struct<T: Declared>(component: &T) -> Self {
        let cells = T::FIELDS.iter().zip(component.to_values()).filter(|(_, value)| *value != Value::Unset);
        Self(cells.map(|(&name, value)| (name.to_owned(), value)).collect())
    }

    pub fn get(&self, field: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| name == field).map(|(_, value)| value)
    }

    pub fn or_default<'a>(&'a self, declaration: &'a Declaration, field: usize) -> &'a Value {
        self.get(&declaration.fields[field].name).unwrap_or(&declaration.fields[field].default)
    }

    pub fn set(&mut self, field: &str, value: Value) {
        match self.0.iter_mut().find(|(name, _)| name == field) {
            Some((_, old)) => *old = value,
            None => self.0.push((field.to_owned(), value)),
        }
    }

    pub fn read<T: Declared>(&self) -> T {
        T::from_values(|field| self.get(T::FIELDS[field]))
    }

    /// Whether the compiler would make the same asset of both.
    fn bakes_like(&self, other: &Self, declaration: &Declaration) -> bool {
        let mut baked = (0..declaration.fields.len()).filter(|&field| declaration.fields[field].is_baked);
        baked.all(|field| self.or_default(declaration, field) == other.or_default(declaration, field))
    }
}

/// Whatever has happened to the entity since.
fn as_written(content: &Content, origin: Origin, component: &str) -> Vec<Row> {
    let table = content.part(origin.prefab).table(component);
    table.map(|table| table.rows_of(origin.index).map(|row| Row::of(table, row)).collect()).unwrap_or_default()
}

pub fn of(world: &World, content: &Content, id: EntityId, component: &str) -> Vec<Row> {
    if let Some(plain) = content.plain(component) {
        return (plain.get)(world, id).into_iter().collect();
    }
    let edited = world.read(id, |edits: &Edits| edits.0.get(component).cloned()).flatten();
    edited.or_else(|| Some(as_written(content, world.copy(id)?, component))).unwrap_or_default()
}

pub fn store(world: &mut World, content: &Content, id: EntityId, component: &str, rows: Vec<Row>) {
    if let Some(plain) = content.plain(component) {
        return (plain.set)(world, id, rows.first());
    }
    let Edits(mut edits) = world.remove::<(Edits,)>(id).0.unwrap_or_default();
    edits.insert(component.to_owned(), rows);
    world.add_component(id, Edits(edits));
}

/// A row of the stage or its prefabs that was baked as `row` would be. The entity's own come first.
fn donor<'c>(
    content: &'c Content,
    origin: Origin,
    declaration: &Declaration,
    row: &Row,
) -> Option<(&'c Stage, &'c Table, usize)> {
    let rows = |part: &'c Stage, only: Option<u32>| {
        part.table(&declaration.name).into_iter().flat_map(move |table| {
            only.map_or(0..table.rows.len(), |entity| table.rows_of(entity)).map(move |index| (part, table, index))
        })
    };
    let others = content.stage().with_prefabs().flat_map(|part| rows(part, None));
    let mut all = rows(content.part(origin.prefab), Some(origin.index)).chain(others);
    all.find(|(_, table, index)| row.bakes_like(&Row::of(table, *index), declaration))
}

fn not_baked(declaration: &Declaration, row: &Row) -> String {
    let baked = declaration.fields.iter().filter(|field| field.is_baked);
    let given: Vec<String> =
        baked.filter_map(|field| Some(format!("{} = {}", field.name, row.get(&field.name)?))).collect();
    let such = if given.is_empty() { "the usual settings".to_owned() } else { format!("`{}`", given.join(", ")) };
    format!(
        "no `{}` of the stage has {such}, so that is not baked; give one to an entity, or to a prefab of `<game>`",
        declaration.name
    )
}

fn clip(content: &Content, model: Option<u32>, name: Option<&str>, file: Option<&str>) -> Result<u32, String> {
    let model = content.model(model.ok_or("it needs a `model` to play clips of")?);
    let from_file =
        || model.clips.iter().enumerate().filter(|(_, clip)| file.is_none() || clip.source.as_deref() == file);
    let found = from_file().find(|(_, clip)| name.is_none_or(|name| name == clip.name));
    found.or_else(|| from_file().next().filter(|_| file.is_some())).map(|(index, _)| index as u32).ok_or_else(|| {
        let (name, names) = (name.unwrap_or_default(), model.clips.iter().map(|clip| clip.name.as_str()));
        format!("`{}` has no clip `{name}`; {}", model.source, crate::suggest::among(name, names))
    })
}

/// Looks rows up for one entity, as the compiler would have.
pub struct Describer<'a> {
    pub world: &'a World,
    pub content: &'a Content,
    pub id: EntityId,
    pub origin: Origin,
}

impl Describer<'_> {
    fn rows(&self, component: &str) -> Vec<Row> {
        of(self.world, self.content, self.id, component)
    }

    pub fn drawable(&self) -> Result<Option<Drawable>, String> {
        let drawn = DRAWN.iter().find_map(|name| self.content.declaration(name).zip(self.rows(name).pop()));
        let Some((declaration, row)) = drawn else { return Ok(None) };
        let (part, table, index) =
            donor(self.content, self.origin, declaration, &row).ok_or_else(|| not_baked(declaration, &row))?;
        let drawable = Drawable::among(&part.drawables, table.entities[index]);
        Ok(drawable.map(|drawable| Drawable { entity: 0, ..drawable }))
    }

    fn asset(&self, declaration: &Declaration, row: &Row, model: Option<u32>) -> Result<Option<u32>, String> {
        let content = self.content;
        match declaration.name.as_str() {
            State::NAME => {
                let State { name, clip: given, file, .. } = row.read();
                clip(content, model, Some(given.as_ref().unwrap_or(&name)), file.as_ref().map(|file| file.0.as_str()))
                    .map(Some)
            }
            StateMachine::NAME => {
                let StateMachine { initial, file, .. } = row.read();
                let is_state = |row: &Row| initial.as_ref().is_none_or(|initial| *initial == row.read::<State>().name);
                if self.rows(State::NAME).iter().any(is_state) {
                    return Ok(None);
                }
                clip(content, model, initial.as_deref(), file.as_ref().map(|file| file.0.as_str())).map(Some)
            }
            // These are baked into the entity's own model, so no other's will do.
            Material::NAME | TerrainLayer::NAME => {
                let own = as_written(content, self.origin, &declaration.name);
                let mut known = own.iter().cloned().chain((declaration.name == Material::NAME).then(Row::default));
                let changed = |field: &usize| {
                    declaration.fields[*field].is_baked
                        && own
                            .iter()
                            .chain([&Row::default()])
                            .all(|old| old.or_default(declaration, *field) != row.or_default(declaration, *field))
                };
                if known.any(|old| old.bakes_like(row, declaration)) {
                    return Ok(None);
                }
                let field =
                    (0..declaration.fields.len()).find(changed).map_or("this", |field| &declaration.fields[field].name);
                Err(format!(
                    "`{field}` of a `{}` is baked into the model, so only the scene can set it",
                    declaration.name
                ))
            }
            ParticleSystem::NAME if row.read::<ParticleSystem>().texture.is_none() => Ok(None),
            _ if declaration.fields.iter().all(|field| !field.is_baked) => Ok(None),
            _ => {
                let (_, table, index) =
                    donor(content, self.origin, declaration, row).ok_or_else(|| not_baked(declaration, row))?;
                Ok(table.assets.get(index).copied().flatten())
            }
        }
    }

    /// A stage of just this entity, with just these kinds of component.
    pub fn stage(&self, components: &[&str]) -> Result<Stage, String> {
        let is_drawn = components.iter().any(|name| DRAWN.contains(name) || *name == StateMachine::NAME);
        let drawable = if is_drawn { self.drawable()? } else { None };
        let mut stage = Stage { drawables: drawable.into_iter().collect(), ..Stage::default() };
        for declaration in components.iter().filter_map(|name| self.content.declaration(name)) {
            let rows = self.rows(&declaration.name);
            if rows.is_empty() {
                continue;
            }
            let mut table = Table::new(declaration);
            for row in &rows {
                table.entities.push(0);
                table.assets.push(self.asset(declaration, row, drawable.map(|drawable| drawable.model))?);
                table.push(&declaration.defaults(), row.0.iter().map(|(name, value)| (name.as_str(), value)));
            }
            stage.components.push(table);
        }
        Ok(stage)
    }
}
