//! A compiled scene. Its tables name their fields, so they outlast changes to the declarations.

use crate::error::ensure;
use crate::hierarchy::Link;
use crate::input::Bindings;
use crate::light::LiftedSun;
use crate::schema::{Declaration, Declared, Value};
use crate::{Bounds, BundleError};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most shadow cascades that a stage can have.
pub const MAX_CASCADES: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stage {
    pub name: String,
    /// Names, in file order. An entity's id is its index here.
    pub entities: Vec<String>,
    /// One table for each kind of component in use.
    pub components: Vec<Table>,
    /// One table of one row for each config.
    pub configs: Vec<Table>,
    pub drawables: Vec<Drawable>,
    pub collision_meshes: Vec<CollisionBinding>,
    /// An environment of the manifest, or `None` for the config's flat colour.
    pub environment: Option<u32>,
    pub shadows: Option<ShadowPlan>,
    /// The view of a stage that has no `camera`: of everything, or through a model's camera.
    pub framing: Option<Framing>,
    /// `<input>`, laid over the built-in bindings.
    pub bindings: Bindings,
    /// One for each entity that has a parent. A parent's own link comes before its children's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// In entity order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    /// What can be spawned, each under its name. One has only entities, of which the first holds the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prefabs: Vec<Stage>,
    /// A collision mesh of the manifest: the ground that can be walked on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navmesh: Option<u32>,
    /// The section of its [`CullingTree`](crate::culling::CullingTree).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culling: Option<u32>,
    /// Baked light of the manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub illumination: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifted_sun: Option<LiftedSun>,
}

/// The entity that a field of a component names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    pub entity: u32,
    pub component: String,
    pub field: String,
    pub referent: u32,
    /// It leads out of a prefab, to an entity of the stage.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_to_stage: bool,
}

/// The baked model that an entity's `model`, `shape` or `terrain` became.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Drawable {
    pub entity: u32,
    pub model: u32,
    /// Applied before the entity's transform, so that shapes of all sizes share one mesh.
    pub scale: [f32; 3],
    /// Its vertices are drawn as they are stored, with no node transform, skin or morph.
    #[serde(default)]
    pub is_raw: bool,
    /// Multiplies the model's lights. Without it, they are off or there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_scale: Option<f32>,
}

impl Drawable {
    /// `all` are in the order of their entities.
    pub fn among(all: &[Self], entity: u32) -> Option<Self> {
        all.binary_search_by_key(&entity, |each| each.entity).ok().map(|at| all[at])
    }
}

/// The baked geometry of an entity's `convex` or `mesh` collider.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CollisionBinding {
    pub entity: u32,
    pub mesh: u32,
}

/// `<shadows>`, resolved against the stage's camera and lights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShadowPlan {
    /// The entity whose `dir_light` casts, or `None` for the lifted sun.
    pub light: Option<u32>,
    pub resolution: u32,
    /// The view depth at which each cascade ends, ascending.
    pub splits: Vec<f32>,
    /// The distance between filter taps, in texels.
    pub softness: f32,
}

/// A camera that stands still. `fov` is vertical, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    pub eye: [f32; 3],
    pub target: [f32; 3],
    pub fov: f32,
    pub near: f32,
    pub far: f32,
    /// Of a model's own camera. A view that is fitted to the stage has +Y.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub up: Option<[f32; 3]>,
    /// Of an orthographic view, in metres.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<f32>,
}

impl Framing {
    /// The +Z side, raised and turned just enough to show depth.
    pub const USUAL_SIDE: Vec3 = Vec3::new(0.3, 0.3, 1.0);
    const FOV: f32 = 35.0;

    pub fn is_fitted(&self) -> bool {
        self.up.is_none()
    }

    /// A view of all of `bounds`, from the direction `side`.
    pub fn around(bounds: Bounds, side: Vec3) -> Self {
        let bounds = Some(bounds).filter(Bounds::is_valid).unwrap_or_default();
        let radius = Some(bounds.half_extents().length()).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        let distance = radius / libm::sinf(Self::FOV.to_radians() / 2.0);
        Self {
            eye: (bounds.center() + side.normalize() * distance).into(),
            target: bounds.center().into(),
            fov: Self::FOV,
            near: distance / 100.0,
            far: distance * 100.0,
            up: None,
            height: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub fields: Vec<String>,
    /// The entity of each row, in order. Empty for a config.
    pub entities: Vec<u32>,
    pub rows: Vec<Vec<Value>>,
    /// The baked asset of each row, unless no row has one: a sound, a font, a particle's texture, a
    /// sprite sheet, a shader, a script, or a clip of the entity's model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assets: Vec<Option<u32>>,
    /// A config's statements in order, each a table of one row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<Table>,
}

impl Table {
    pub fn new(declaration: &Declaration) -> Self {
        Self {
            name: declaration.name.clone(),
            fields: declaration.fields.iter().map(|field| field.name.clone()).collect(),
            entities: Vec::new(),
            rows: Vec::new(),
            assets: Vec::new(),
            statements: Vec::new(),
        }
    }

    /// Adds a row of declared values, and of an open declaration's others, which get columns of their own.
    pub fn push<'a>(&mut self, declared: &[Value], extras: impl IntoIterator<Item = (&'a str, &'a Value)>) {
        let mut row = declared.to_vec();
        row.resize(self.fields.len(), Value::Unset);
        for (name, value) in extras {
            match self.fields.iter().position(|field| field == name) {
                Some(column) => row[column] = value.clone(),
                None => {
                    self.fields.push(name.to_owned());
                    self.rows.iter_mut().for_each(|earlier| earlier.push(Value::Unset));
                    row.push(value.clone());
                }
            }
        }
        self.rows.push(row);
    }

    /// What a row holds besides the fields of `declaration`.
    pub fn extras(&self, declaration: &Declaration, row: usize) -> Vec<(String, Value)> {
        let cells = self.fields.iter().zip(self.rows.get(row).into_iter().flatten());
        let extras = cells.filter(|(name, value)| **value != Value::Unset && declaration.field_index(name).is_none());
        extras.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// Leaves out the optional fields that no row gives.
    pub fn drop_unset_columns(&mut self) {
        let is_set: Vec<bool> =
            (0..self.fields.len()).map(|column| self.rows.iter().any(|row| row[column] != Value::Unset)).collect();
        fn keep<T>(items: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter();
            items.retain(|_| is_kept.next() == Some(&true));
        }
        keep(&mut self.fields, &is_set);
        self.rows.iter_mut().for_each(|row| keep(row, &is_set));
    }

    /// For each declared field, the column that holds it.
    fn columns(&self, declaration: &Declaration) -> Vec<Option<usize>> {
        declaration.fields.iter().map(|field| self.column(&field.name)).collect()
    }

    /// Checks the stored values against the types and ranges that `declaration` gives them.
    pub fn check(&self, declaration: &Declaration) -> Result<(), BundleError> {
        for (field, column) in declaration.fields.iter().zip(self.columns(declaration)) {
            let accepted =
                |column| self.rows.iter().all(|row| row.get(column).is_some_and(|value| field.accepts(value)));
            ensure!(column.is_none_or(accepted), "`{}` has a bad `{}`", self.name, field.name);
        }
        self.statements.iter().try_for_each(|statement| {
            let known = declaration.statements.iter().find(|known| known.name == statement.name);
            known.map_or(Ok(()), |known| statement.check(known))
        })
    }

    /// The first row, if this is a table of `T`.
    pub fn first<T: Declared>(&self) -> Option<T> {
        (self.name == T::NAME).then(|| self.read().next())?
    }

    /// The rows as structs. Stored fields that `T` lacks are skipped, and fields that are not
    /// stored take their defaults.
    fn read<T: Declared>(&self) -> impl Iterator<Item = T> {
        let columns: Vec<_> = T::FIELDS.iter().map(|name| self.column(name)).collect();
        self.rows.iter().map(move |row| T::from_values(|field| row.get(columns[field]?)))
    }

    pub fn column(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|stored| stored == field)
    }

    pub fn rows_of(&self, entity: u32) -> Range<usize> {
        self.entities.partition_point(|&each| each < entity)..self.entities.partition_point(|&each| each <= entity)
    }
}

impl Stage {
    /// Every component of type `T` with its entity, in entity order.
    pub fn components<T: Declared>(&self) -> impl Iterator<Item = (u32, T)> {
        let tables = self.components.iter().filter(|table| table.name == T::NAME);
        tables.flat_map(|table| table.entities.iter().copied().zip(table.read()))
    }

    /// [`components`](Self::components), each with the baked asset that it names.
    pub fn components_with_assets<T: Declared>(&self) -> impl Iterator<Item = (u32, T, Option<u32>)> {
        self.components.iter().filter(|table| table.name == T::NAME).flat_map(|table| {
            let assets = (0..).map(|row| table.assets.get(row).copied().flatten());
            table.entities.iter().zip(table.read()).zip(assets).map(|((&entity, each), asset)| (entity, each, asset))
        })
    }

    pub fn table(&self, component: &str) -> Option<&Table> {
        self.components.iter().find(|table| table.name == component)
    }

    pub fn with_prefabs(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.prefabs)
    }

    /// Whether an entity of it, or of one of its prefabs, has the component.
    pub fn uses<T: Declared>(&self) -> bool {
        self.with_prefabs().any(|part| part.table(T::NAME).is_some())
    }

    pub fn config<T: Declared>(&self) -> T {
        self.configs.iter().find_map(Table::first).unwrap_or_default()
    }

    /// The statements of the config `T`, in order.
    pub fn statements<T: Declared>(&self) -> &[Table] {
        self.configs.iter().find(|table| table.name == T::NAME).map_or(&[], |table| &table.statements)
    }
}
