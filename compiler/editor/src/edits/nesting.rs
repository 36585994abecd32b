//! Moves an entity's block into another's, or out to the top level.

use super::draft::{Draft, Splice, item};
use super::entities::{last_child, mentions, refuse_inherited, under};
use super::{Assignment, Move, Outcome, layout};
use crate::scene::{Owner, Part, Scene};
use bloss_bundle::components::Transform;
use bloss_bundle::schema::{Declared, FieldType, Value};
use bloss_scene::{Record, is_name_letter};
use std::ops::Range;
use std::sync::Arc;

/// How the entities are numbered after a run of them has moved.
#[derive(Clone)]
struct Renumbering {
    moved: Range<usize>,
    to: usize,
}

impl Renumbering {
    fn of(&self, id: usize) -> usize {
        let without = if id >= self.moved.end { id - self.moved.len() } else { id };
        match self.moved.contains(&id) {
            true => self.to + id - self.moved.start,
            false if without >= self.to => without + self.moved.len(),
            false => without,
        }
    }

    /// A block can come to see other variables, files and entities in its new place.
    fn keeps_meaning(&self, before: &Scene, after: &Scene) -> bool {
        let is_same = |(old, new): (&Record, &Record)| {
            let mut fields = old.declaration.fields.iter().zip(old.values.iter().zip(&new.values));
            let files =
                |record: &Record| record.files.iter().map(|(_, path)| bloss_bake::canonical(path)).collect::<Vec<_>>();
            fields.all(|(field, (old, new))| old == new || field.field_type == FieldType::Entity)
                && (old.files == new.files || files(old) == files(new))
                && old
                    .referents
                    .iter()
                    .map(|&(field, id)| (field, self.of(id as usize) as u32))
                    .eq(new.referents.iter().copied())
        };
        before.entities().len() == after.entities().len()
            && before.entities().iter().enumerate().all(|(id, old)| {
                let new = &after.entities()[self.of(id)].components;
                old.components.len() == new.len() && old.components.iter().zip(new).all(is_same)
            })
    }
}

fn refuse_shared(scene: &Scene, id: usize) -> Outcome {
    let entity = &scene.entities()[id];
    match scene.twins(id).len() > 1
        || scene.prefab_of(entity.span).is_none() && !scene.rounds_of(entity.span).is_empty()
    {
        true => {
            Err(format!("`{}` is made by a loop, or by text that is used twice; move the text itself", entity.name))
        }
        false => Ok(()),
    }
}

impl Draft<'_> {
    /// `spells_out` also gives each mention of it the whole new path.
    fn move_block(&mut self, id: usize, parent: Option<usize>, spells_out: bool) -> Outcome<Renumbering> {
        let scene = Arc::clone(&self.scene);
        let (span, name, moved) = (scene.entities()[id].span, scene.own_name(id), scene.family(id));
        let (text, block) = (scene.text(span.file), item(&scene, span)?);
        let mut splices = vec![
            Splice { file: span.file, edit: layout::removal(text, block) },
            under(&scene, parent, &layout::lifted(text, layout::extent(text, block)))?,
        ];
        let path = parent.map_or(name.to_owned(), |parent| format!("{}/{name}", scene.entities()[parent].name));
        let is_outside =
            |mention: &bloss_scene::Span| mention.file != span.file || !block.span.contains(&mention.start);
        for mention in mentions(&scene, span).filter(is_outside).filter(|_| spells_out) {
            let before = scene.text(mention.file)[..mention.start]
                .trim_end_matches(|letter| is_name_letter(letter) || "/-#".contains(letter));
            splices.push(Splice::new(mention.file, before.len()..mention.end, &path));
        }
        self.splice(splices)?;
        let parent = parent.map(|parent| if parent >= moved.end { parent - moved.len() } else { parent });
        let changes = || "that would change what the text means; move it in the text".to_owned();
        if scene.entities().len() != self.scene.entities().len() {
            return Err(changes());
        }
        let renumbering = Renumbering { to: last_child(&self.scene, parent, name)?, moved };
        let fits = renumbering.to + renumbering.moved.len() <= scene.entities().len();
        if fits && renumbering.keeps_meaning(&scene, &self.scene) { Ok(renumbering) } else { Err(changes()) }
    }

    pub(super) fn reparent(&mut self, moves: &[Move], parent: Option<&Owner>) -> Outcome {
        let mut parent = parent.map(|parent| self.entity(parent)).transpose()?;
        let mut ids = moves.iter().map(|each| self.entity(&each.entity)).collect::<Outcome<Vec<usize>>>()?;
        for at in 0..ids.len() {
            let id = ids[at];
            if parent.is_some_and(|parent| self.scene.family(id).contains(&parent)) {
                return Err("an entity cannot be nested in itself".to_owned());
            }
            if self.scene.parent(id) == parent {
                continue;
            }
            refuse_inherited(&self.scene, id)?;
            [id].into_iter().chain(parent).try_for_each(|each| refuse_shared(&self.scene, each))?;
            let mut renumbering = Renumbering { moved: 0..0, to: 0 };
            let mut attempt = |draft: &mut Self, spells_out| {
                draft.guarded(|draft| draft.move_block(id, parent, spells_out).map(|found| renumbering = found))
            };
            attempt(self, false).or_else(|_| attempt(self, true))?;
            ids.iter_mut().chain(&mut parent).for_each(|each| *each = renumbering.of(*each));
        }
        let owners: Vec<Owner> = ids.iter().map(|&id| self.scene.owner(id)).collect();
        let assignments = moves.iter().zip(&owners).flat_map(|(each, owner)| {
            let part = Part::first(owner, Transform::NAME);
            each.transform
                .iter()
                .map(move |(field, numbers)| Assignment::new(part.clone(), field, Value::Vector(numbers.to_vec())))
        });
        self.set(&assignments.collect::<Vec<_>>())?;
        self.selection = Some(owners);
        Ok(())
    }
}
