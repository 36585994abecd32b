//! Shows an edit at once, by giving the simulation the values that differ from those of its build.

use super::{Preview, Shown};
use crate::edits::{Assignment, Given};
use crate::scene::{Owner, Part, Scene, numbered};
use bloss_bundle::components::{Camera, Transform};
use bloss_bundle::schema::{Declared, FieldValue, Value};
use bloss_scene::Record;
use std::sync::Arc;

/// Each field and parameter, with its value.
fn values(record: &Record) -> impl Iterator<Item = (&str, &Value)> {
    let fields = record.declaration.fields.iter().map(|field| field.name.as_str()).zip(&record.values);
    fields.chain(record.extras.iter().map(|extra| (extra.name.as_str(), &extra.value)))
}

fn is_same(old: &Record, new: &Record) -> bool {
    old.name() == new.name() && values(old).eq(values(new))
}

/// Every entity has a transform, whether it is written or not.
fn but_transform(records: &[Record]) -> Vec<(usize, &Record)> {
    numbered(records).filter(|(_, record)| record.name() != Transform::NAME).collect()
}

impl Shown {
    fn mirror_record(&mut self, part: &Part, old: &Record, new: &Record) -> bool {
        let is_alike = old.name() == new.name() && values(old).map(|each| each.0).eq(values(new).map(|each| each.0));
        let mut changed = values(old).zip(values(new)).filter(|(old, new)| old != new);
        is_alike && !new.has_errors && changed.all(|(_, (field, value))| self.set(part, field, value.clone()).is_ok())
    }

    fn mirror_records(&mut self, owner: &Owner, old: &[Record], new: &[Record]) -> bool {
        let (old, new) = (but_transform(old), but_transform(new));
        old.len() == new.len()
            && old.into_iter().zip(new).all(|((_, old), (index, new))| {
                self.mirror_record(&Part { owner: owner.clone(), kind: new.name().to_owned(), index }, old, new)
            })
    }

    fn mirror_entity(&mut self, before: &Scene, scene: &Scene, id: usize) -> bool {
        let new = &scene.entities()[id];
        let in_place = before.entities().get(id).filter(|old| old.name == new.name);
        let Some(old) = in_place.or_else(|| Some(&before.entities()[before.find(&scene.owner(id))?])) else {
            return false;
        };
        if old.components.len() == new.components.len()
            && old.components.iter().zip(&new.components).all(|(a, b)| is_same(a, b))
        {
            return true;
        }
        // In half-typed text, a transform may be broken or lost. The last good one is the better picture.
        if new.record::<Transform>().map_or_else(|| scene.errors().next().is_some(), |record| record.has_errors) {
            return false;
        }
        let (owner, [from, to]) =
            (scene.owner(id), [old, new].map(|each| each.get::<Transform>().unwrap_or_default().to_values()));
        let mut moved = Transform::FIELDS.iter().zip(from.into_iter().zip(to)).filter(|(_, (from, to))| from != to);
        let has_moved =
            moved.all(|(field, (_, to))| self.set(&Part::first(&owner, Transform::NAME), field, to).is_ok());
        // A camera is aimed only when it is told where to look.
        if let Some(aim) = new.get::<Camera>().and_then(|camera| camera.look_at) {
            _ = self.set(&Part::first(&owner, Camera::NAME), "look_at", aim.to_value());
        }
        self.mirror_records(&owner, &old.components, &new.components) && has_moved
    }

    fn mirror(&mut self, scene: &Arc<Scene>) {
        let before = std::mem::replace(&mut self.mirrored, Arc::clone(scene));
        self.shows_all &= before.entities().len() == scene.entities().len();
        for id in 0..scene.entities().len() {
            self.shows_all &= self.mirror_entity(&before, scene, id);
        }
        for (old, new) in before.configs().iter().zip(scene.configs()) {
            let owner = Owner::Config(new.name().to_owned());
            self.shows_all &= self.mirror_record(&Part::first(&owner, new.name()), old, new);
            self.shows_all &= self.mirror_records(&owner, &old.statements, &new.statements);
        }
    }
}

impl Preview {
    /// Returns whether all of the scene shows. The rest needs a build.
    pub fn mirror(&mut self, scene: &Arc<Scene>) -> bool {
        let Some(shown) = self.shown.as_mut().filter(|_| self.play.is_none()) else { return false };
        if !Arc::ptr_eq(&shown.mirrored, scene) {
            if scene.name() != shown.built.name() {
                shown.show_as_written(scene.name());
            }
            shown.mirror(scene);
            self.version += 1;
        }
        shown.shows_all
    }

    /// Shows values that the text is about to get.
    pub fn foreshadow(&mut self, assignments: &[Assignment]) {
        for Assignment { part, field, given } in assignments {
            if let (Some(shown), Given::Value(value)) = (&mut self.shown, given) {
                _ = shown.set(part, field, value.clone());
            }
        }
        self.version += 1;
    }
}
