use super::{Field, Value};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A statement inside `[entity] { … }`.
    Component,
    /// A `<config> { … }` block, whose statements are its fields.
    Config,
    /// A statement with arguments, which one kind of config may hold any number of.
    Statement,
}

/// An order in which arguments can be given without names.
#[derive(Clone, Debug)]
pub struct Form {
    /// The value of the first field that selects this form, as `box` does for a collider.
    pub variant: Option<String>,
    /// Indices into the declaration's fields.
    pub fields: Vec<usize>,
    pub kind: FormKind,
    /// Values that the form gives without their being written, by the field's index.
    pub implied: Vec<(usize, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormKind {
    Usual,
    /// An outdated order, recognised by its exact count of values, none of them named.
    Older,
    /// A shorter order, recognised by its exact count of values, unless one of its fields is named.
    Short,
}

/// What a second statement of the same kind does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Replaces,
    /// It replaces one that has the same value in this field, and is otherwise added.
    ReplacesNamesake(usize),
    Adds,
    /// Its lists lengthen the earlier one's.
    Extends,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub doc: String,
    pub role: Role,
    pub fields: Vec<Field>,
    pub forms: Vec<Form>,
    /// What a config may hold besides its fields.
    pub statements: Vec<Arc<Declaration>>,
    /// The entity must also have one of these components.
    pub needs_one_of: Vec<String>,
    /// The entity cannot also have any of these components.
    pub conflicts_with: Vec<String>,
    /// Fields of which only one can be set. A later config block unsets the others.
    pub exclusive_fields: Vec<usize>,
    pub repetition: Repetition,
    /// It takes named values besides its fields, whose meaning the baker checks.
    pub is_open: bool,
}

impl Declaration {
    pub fn new(role: Role, name: &str, doc: &str, fields: Vec<Field>) -> Self {
        Self {
            name: name.to_owned(),
            doc: doc.trim().to_owned(),
            role,
            fields,
            forms: Vec::new(),
            statements: Vec::new(),
            needs_one_of: Vec::new(),
            conflicts_with: Vec::new(),
            exclusive_fields: Vec::new(),
            repetition: if role == Role::Statement { Repetition::Adds } else { Repetition::Replaces },
            is_open: false,
        }
    }

    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// The field that tells an entity's components of this kind apart.
    pub fn key_field(&self) -> Option<usize> {
        if let Repetition::ReplacesNamesake(field) = self.repetition { Some(field) } else { None }
    }

    pub fn defaults(&self) -> Vec<Value> {
        self.fields.iter().map(|field| field.default.clone()).collect()
    }

    /// Turns a list of field names, separated by spaces, into indices.
    fn indices(&self, names: &str) -> Vec<usize> {
        let index_of = |name| self.field_index(name).unwrap_or_else(|| panic!("`{}` has no field `{name}`", self.name));
        names.split_whitespace().map(index_of).collect()
    }

    fn with_form(mut self, variant: Option<&str>, fields: &str, kind: FormKind) -> Self {
        let fields = self.indices(fields);
        self.forms.push(Form { variant: variant.map(str::to_owned), fields, kind, implied: Vec::new() });
        self
    }

    pub fn positional(self, fields: &str) -> Self {
        self.with_form(None, fields, FormKind::Usual)
    }

    pub fn variant(self, word: &str, fields: &str) -> Self {
        self.with_form(Some(word), fields, FormKind::Usual)
    }

    pub fn older(self, fields: &str) -> Self {
        self.with_form(None, fields, FormKind::Older)
    }

    pub fn older_variant(self, word: &str, fields: &str) -> Self {
        self.with_form(Some(word), fields, FormKind::Older)
    }

    pub fn shorthand(self, fields: &str) -> Self {
        self.with_form(None, fields, FormKind::Short)
    }

    /// Refines the form before it.
    pub fn implying(mut self, field: &str, value: Value) -> Self {
        let field = self.indices(field)[0];
        self.forms.last_mut().expect("a form comes first").implied.push((field, value));
        self
    }

    pub fn repeatable(self) -> Self {
        Self { repetition: Repetition::Adds, ..self }
    }

    pub fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    pub fn extending(self) -> Self {
        Self { repetition: Repetition::Extends, ..self }
    }

    /// Whether the field has a meaning in the variant that `word` selects.
    pub fn variant_has(&self, word: &str, field: usize) -> bool {
        let mut forms = self.forms.iter().filter(|form| form.fields.contains(&field)).peekable();
        forms.peek().is_none() || forms.any(|form| form.variant.as_ref().is_none_or(|variant| variant == word))
    }

    pub fn only_once(self) -> Self {
        Self { repetition: Repetition::Replaces, ..self }
    }

    pub fn one_for_each(self, field: &str) -> Self {
        Self { repetition: Repetition::ReplacesNamesake(self.indices(field)[0]), ..self }
    }

    pub fn statement(mut self, statement: Declaration) -> Self {
        self.statements.push(Arc::new(statement));
        self
    }

    pub fn needs(self, one_of: &[&str]) -> Self {
        Self { needs_one_of: one_of.iter().map(|&name| name.to_owned()).collect(), ..self }
    }

    pub fn conflicts(mut self, component: &str) -> Self {
        self.conflicts_with.push(component.to_owned());
        self
    }

    pub fn baked(mut self, fields: &str) -> Self {
        self.indices(fields).into_iter().for_each(|field| self.fields[field].is_baked = true);
        self
    }

    /// Marks all other fields as baked.
    pub fn fixed_but(mut self, fields: &str) -> Self {
        let live = self.indices(fields);
        self.fields.iter_mut().enumerate().for_each(|(index, field)| field.is_baked = !live.contains(&index));
        self
    }

    pub fn fixed(self) -> Self {
        self.fixed_but("")
    }

    pub fn exclusive(self, fields: &str) -> Self {
        Self { exclusive_fields: self.indices(fields), ..self }
    }
}

/// A Rust struct that mirrors a declaration. [`declare!`](crate::declare) makes both.
pub trait Declared: Default + Send + Sync + 'static {
    const NAME: &'static str;
    /// The names of its fields, in order.
    const FIELDS: &'static [&'static str];

    fn declaration() -> Declaration;

    /// Builds the struct from the value at each field's index, using defaults where there is none.
    fn from_values<'a>(value_at: impl Fn(usize) -> Option<&'a Value>) -> Self;

    fn to_values(&self) -> Vec<Value>;
}
