//! Turns what the user asks for into the smallest change of the text.
//!
//! Each edit is tried on a draft, which is checked again. One that adds an error, or that changes what it should
//! not, is refused, and the text stays as it was.

mod draft;
mod entities;
mod fields;
mod layout;
mod literals;
mod nesting;
mod offsets;
mod parts;

pub use draft::{Checker, Draft};
pub use entities::{PRIMITIVES, Thing};
pub use literals::{literal, rounded, tuple};
pub use parts::chosen_field;

use crate::scene::{Owner, Part};
use bloss_bundle::schema::Value;
use glam::Vec3;
use std::path::PathBuf;

/// Says why not.
type Outcome<T = ()> = Result<T, String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    Value(Value),
    /// It is written as a path from the file that names it.
    File(PathBuf),
    /// Scene text, such as an expression.
    Source(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub part: Part,
    pub field: String,
    pub given: Given,
}

impl Assignment {
    pub fn new(part: Part, field: &str, value: Value) -> Self {
        Self { part, field: field.to_owned(), given: Given::Value(value) }
    }

    pub fn aim(&self) -> (&Part, &str) {
        (&self.part, &self.field)
    }
}

/// An entity that gets another parent, with the fields that keep it where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub entity: Owner,
    pub transform: Vec<(&'static str, [f32; 3])>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Set(Vec<Assignment>),
    /// Leaves a field out, so that it is inherited or has its default.
    Reset(Part, String),
    /// `given` is for the declaration's [`chosen_field`].
    AddPart {
        owner: Owner,
        kind: String,
        given: Option<Given>,
    },
    RemovePart(Part),
    /// Two passes that run one after the other.
    SwapPasses(Part, Part),
    Add {
        thing: Thing,
        parent: Option<Owner>,
        position: Vec3,
    },
    Duplicate(Vec<Owner>),
    Rename(Owner, String),
    Reparent(Vec<Move>, Option<Owner>),
    Delete(Vec<Owner>),
    /// A whole file, with `\n` for line ends. It may have errors.
    Type(PathBuf, String),
}

fn describe(owners: &[Owner]) -> String {
    match owners {
        [Owner::Entity(key)] => format!("`{}`", key.name),
        [Owner::Config(name)] => format!("`<{name}>`"),
        several => format!("{} entities", several.len()),
    }
}

impl Edit {
    /// Whether it gives the same things other values.
    pub fn has_the_aim_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Set(a), Self::Set(b)) => a.iter().map(Assignment::aim).eq(b.iter().map(Assignment::aim)),
            (Self::Type(a, _), Self::Type(b, _)) => a == b,
            _ => false,
        }
    }

    /// As in "undo …".
    pub fn label(&self) -> String {
        let one = |owner: &Owner| describe(std::slice::from_ref(owner));
        match self {
            Self::Set(all) => {
                let mut owners: Vec<Owner> = all.iter().map(|each| each.part.owner.clone()).collect();
                owners.dedup();
                format!("set `{}` of {}", all.first().map_or("", |first| &first.field), describe(&owners))
            }
            Self::Reset(part, field) => format!("reset `{field}` of {}", one(&part.owner)),
            Self::AddPart { owner, kind, .. } => format!("add `{kind}` to {}", one(owner)),
            Self::RemovePart(part) => format!("remove `{}` from {}", part.kind, one(&part.owner)),
            Self::SwapPasses(first, second) => format!("swap `{}` and `{}`", first.kind, second.kind),
            Self::Add { thing, .. } => format!("add `{}`", thing.name()),
            Self::Duplicate(owners) => format!("duplicate {}", describe(owners)),
            Self::Rename(owner, _) => format!("rename {}", one(owner)),
            Self::Reparent(moves, _) => {
                format!("reparent {}", describe(&moves.iter().map(|each| each.entity.clone()).collect::<Vec<_>>()))
            }
            Self::Delete(owners) => format!("delete {}", describe(owners)),
            Self::Type(path, _) => format!("type in {}", crate::document::file_name(path)),
        }
    }
}

impl Draft<'_> {
    pub fn perform(&mut self, edit: &Edit) -> Outcome {
        match edit {
            Edit::Set(assignments) => self.set(assignments),
            Edit::Reset(part, field) => self.guarded(|draft| draft.reset(part, field)),
            // What a new component lacks is told in the console, and filled in afterwards.
            Edit::AddPart { owner, kind, given } => self.add_part(owner, kind, given.as_ref()),
            Edit::RemovePart(part) => self.guarded(|draft| draft.remove_part(part)),
            Edit::SwapPasses(first, second) => self.swap_passes(first, second),
            Edit::Add { thing, parent, position } => self.add_entity(thing, parent.as_ref(), *position),
            Edit::Duplicate(owners) => self.guarded(|draft| draft.duplicate(owners)),
            Edit::Rename(owner, name) => self.guarded(|draft| draft.rename(owner, name)),
            Edit::Reparent(moves, parent) => self.guarded(|draft| draft.reparent(moves, parent.as_ref())),
            Edit::Delete(owners) => self.guarded(|draft| draft.delete(owners)),
            Edit::Type(path, text) => self.replace_text(path, text),
        }
    }
}
