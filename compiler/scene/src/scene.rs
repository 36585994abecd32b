//! The checked scene: values of the right type and range, each with the place it came from.

use crate::Span;
use crate::testing::{FilePattern, Test};
use bloss_bundle::components::Model;
use bloss_bundle::configs::{Action, Axis, Input};
use bloss_bundle::hierarchy::Link;
use bloss_bundle::input::{Binding, Bindings};
use bloss_bundle::schema::{Declaration, Declared, Field, FieldValue, Repetition, Value};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Stage {
    pub name: String,
    /// The start of the file that the stage is named for.
    pub span: Span,
    /// Those of the prefabs that it can spawn come last, so that they are checked and baked like the rest.
    pub entities: Vec<Entity>,
    pub(crate) placed_count: usize,
    /// Each entity that is nested or attached, with the one that its transform is relative to. A
    /// parent's own link comes first. Nodes are left to the baker, which has the models.
    pub links: Vec<Link>,
    /// One for each declared config, with all its blocks merged.
    pub configs: Vec<Record>,
    /// It shows a model file that no scene names.
    pub is_bare_model: bool,
    /// There is at least one.
    pub tests: Vec<Test>,
    /// The `files` patterns that were tried against it.
    pub file_patterns: Vec<FilePattern>,
    /// An error has kept some entities out, so a name that seems unknown may not be.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct Entity {
    /// A child's is its parent's, a `/` and its own.
    pub name: String,
    pub span: Span,
    /// The entity that it is nested in, which comes earlier.
    pub outer: Option<u32>,
    pub components: Vec<Record>,
}

/// One component, config or statement of a config.
#[derive(Clone, Debug)]
pub struct Record {
    pub declaration: Arc<Declaration>,
    pub span: Span,
    /// One for each declared field.
    pub values: Vec<Value>,
    /// Where each value was written, or `None` for a default.
    pub origins: Vec<Option<Span>>,
    /// The file that each path field names, by the field's index.
    pub files: Vec<(usize, PathBuf)>,
    /// The entity that each entity field names, by the field's index.
    pub referents: Vec<(usize, u32)>,
    /// What a config holds besides its fields, in order.
    pub statements: Vec<Record>,
    /// The arguments of an open declaration that are not its fields.
    pub extras: Vec<Extra>,
    /// Its arguments were in an outdated order.
    pub(crate) is_older: bool,
    /// An error was reported in it, so some values are stand-ins.
    pub has_errors: bool,
}

/// A value under a name that means something only to the baker.
#[derive(Clone, Debug)]
pub struct Extra {
    pub name: String,
    pub name_span: Span,
    pub value: Value,
    pub span: Span,
}

impl Record {
    pub(crate) fn new(declaration: &Arc<Declaration>, span: Span) -> Self {
        Self {
            values: declaration.defaults(),
            origins: vec![None; declaration.fields.len()],
            declaration: Arc::clone(declaration),
            span,
            files: Vec::new(),
            referents: Vec::new(),
            statements: Vec::new(),
            extras: Vec::new(),
            is_older: false,
            has_errors: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.declaration.name
    }

    pub fn read<T: Declared>(&self) -> T {
        T::from_values(|field| self.values.get(field))
    }

    /// Where a field was written, if it was.
    pub fn origin(&self, field: &str) -> Option<Span> {
        self.origins[self.declaration.field_index(field)?]
    }

    /// Where to point for a field: at its value, or else at the record.
    pub fn span_of(&self, field: &str) -> Span {
        self.origin(field).unwrap_or(self.span)
    }

    /// The file that a path field names, if it was found.
    pub fn file(&self, field: &str) -> Option<&Path> {
        let index = self.declaration.field_index(field)?;
        self.files.iter().find(|(field, _)| *field == index).map(|(_, path)| path.as_path())
    }

    /// The entity that a field names, if it was found.
    pub fn referent(&self, field: &str) -> Option<u32> {
        let index = self.declaration.field_index(field)?;
        self.referents.iter().find(|(field, _)| *field == index).map(|(_, entity)| *entity)
    }

    pub(crate) fn missing_fields(&self) -> impl Iterator<Item = &Field> {
        let fields = self.declaration.fields.iter().zip(&self.origins);
        fields.filter(|(field, origin)| field.is_required && origin.is_none()).map(|(field, _)| field)
    }

    /// The statements of one kind, less those with errors.
    pub fn statements_of<T: Declared>(&self) -> impl Iterator<Item = &Record> {
        self.statements.iter().filter(|statement| statement.name() == T::NAME && !statement.has_errors)
    }

    /// Gives a field a value that follows from others, and leaves its origin as it is.
    pub(crate) fn set(&mut self, field: &str, value: &impl FieldValue) {
        if let Some(index) = self.declaration.field_index(field) {
            self.values[index] = value.to_value();
        }
    }

    /// The one in a list that this is not merely added to.
    pub(crate) fn counterpart<'l>(&self, list: &'l mut [Record]) -> Option<&'l mut Record> {
        let namesake = match self.declaration.repetition {
            Repetition::Adds => return None,
            Repetition::ReplacesNamesake(_) if self.has_errors => return None,
            Repetition::ReplacesNamesake(field) => Some(field),
            Repetition::Replaces | Repetition::Extends => None,
        };
        list.iter_mut().find(|earlier| {
            earlier.name() == self.name() && namesake.is_none_or(|field| earlier.values[field] == self.values[field])
        })
    }

    /// Adds this to a list, in the place of the one that it replaces. Returns where that one was written.
    pub(crate) fn join(self, list: &mut Vec<Record>) -> Option<Span> {
        match self.counterpart(list) {
            Some(earlier) if self.declaration.repetition == Repetition::Extends => earlier.override_with(&self),
            Some(earlier) => return Some(std::mem::replace(earlier, self).span),
            None => list.push(self),
        }
        None
    }

    /// Takes every field that `later` sets, and adds its statements.
    pub(crate) fn override_with(&mut self, later: &Record) {
        // Extras are meant for the file that they come with.
        let keeps_file = later.files.iter().all(|file| self.files.contains(file));
        self.extras.retain(|old| keeps_file && later.extras.iter().all(|new| new.name != old.name));
        self.extras.extend_from_slice(&later.extras);
        let exclusive = &later.declaration.exclusive_fields;
        let sets_exclusive = exclusive.iter().any(|&field| later.origins[field].is_some());
        for field in 0..self.values.len() {
            let is_implied = later.is_older && later.values[field] != later.declaration.fields[field].default;
            if let (Repetition::Extends, Value::List(items), Value::List(more)) =
                (later.declaration.repetition, &mut self.values[field], &later.values[field])
            {
                items.extend_from_slice(more);
                self.origins[field] = self.origins[field].or(later.origins[field]);
            } else if later.origins[field].is_some() || is_implied || sets_exclusive && exclusive.contains(&field) {
                self.values[field] = later.values[field].clone();
                self.origins[field] = later.origins[field];
                self.files.retain(|(index, _)| *index != field);
            }
        }
        self.files.extend_from_slice(&later.files);
        for statement in &later.statements {
            statement.clone().join(&mut self.statements);
        }
        self.has_errors |= later.has_errors;
    }
}

impl Entity {
    pub fn record<T: Declared>(&self) -> Option<&Record> {
        self.components.iter().find(|record| record.name() == T::NAME)
    }

    /// Its components of one kind, less those with errors.
    pub fn all<T: Declared>(&self) -> impl Iterator<Item = (&Record, T)> {
        let records = self.components.iter().filter(|record| record.name() == T::NAME && !record.has_errors);
        records.map(|record| (record, record.read()))
    }

    pub fn get<T: Declared>(&self) -> Option<T> {
        self.record::<T>().map(Record::read)
    }

    pub fn model_file(&self) -> Option<PathBuf> {
        Some(self.record::<Model>()?.file("path")?.to_owned())
    }
}

impl Stage {
    /// The entities that it starts with.
    pub fn placed(&self) -> &[Entity] {
        &self.entities[..self.placed_count]
    }

    /// An entity, and then each that it is nested in.
    pub fn outwards(&self, entity: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(entity), |&each| self.entities[each as usize].outer)
    }

    /// An entity's name without its parent's.
    pub fn own_name(&self, entity: u32) -> &str {
        let Entity { name, outer, .. } = &self.entities[entity as usize];
        &name[outer.map_or(0, |outer| self.entities[outer as usize].name.len() + 1)..]
    }

    pub fn config_record<T: Declared>(&self) -> Option<&Record> {
        self.configs.iter().find(|record| record.name() == T::NAME)
    }

    pub fn config<T: Declared>(&self) -> T {
        self.config_record::<T>().map(Record::read).unwrap_or_default()
    }

    /// `<input>`, laid over the built-in bindings.
    pub fn bindings(&self) -> Bindings {
        let mut bindings =
            if self.is_game() { Bindings::for_games(self.has_pause_menu()) } else { Bindings::default() };
        for statement in self.config_record::<Input>().iter().flat_map(|config| &config.statements) {
            // An axis has the fields of an action.
            let Action { name, sources } = statement.read();
            bindings.bind(Binding { name, is_axis: statement.name() == Axis::NAME, sources });
        }
        bindings
    }
}
