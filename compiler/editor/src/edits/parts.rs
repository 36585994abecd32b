//! Adds and removes components and the statements of configs, and reorders passes.

use super::draft::{Draft, Splice, item};
use super::fields::{into_block, is_own, own_file};
use super::{Assignment, Given, Outcome, layout};
use crate::scene::{Owner, POSITION, Part, Scene, numbered, running_order, value_of};
use bloss_bundle::components::TransformAnimation;
use bloss_bundle::schema::{Declaration, Declared, Field, FieldType, FormKind, Value};
use bloss_scene::Record;
use std::sync::Arc;

/// One key that stays in place for a second. No default says how many numbers a key has.
const FIRST_KEY: &str = "1, ((0, 0, 0), (0, 0, 0), (1, 1, 1), 1)";

/// The field that a new one is told by: the first that it needs, or the one that sets it apart from its like.
pub fn chosen_field<'d>(declaration: &'d Declaration, present: &[Record]) -> Option<&'d Field> {
    let is_second = present.iter().any(|record| record.name() == declaration.name);
    let key = declaration.key_field().filter(|_| is_second).map(|key| &declaration.fields[key]);
    declaration.fields.iter().find(|field| field.is_required).or(key)
}

/// What tells a pass from the others, wherever it stands.
fn identity(record: &Record) -> (String, Option<Value>) {
    (record.name().to_owned(), record.declaration.key_field().map(|key| record.values[key].clone()))
}

fn passes<'s>(scene: &'s Scene, owner: &Owner) -> Vec<&'s Record> {
    let all = scene.records(owner);
    running_order(all, |at| value_of(&all[at], POSITION).cloned()).into_iter().map(|at| &all[at]).collect()
}

impl Draft<'_> {
    fn new_statement(&self, owner: &Owner, declaration: &Declaration, given: Option<&Given>) -> Outcome<String> {
        let (present, file) = (self.scene.records(owner), own_file(&self.scene, owner)?);
        let (chosen, mut arguments) = (chosen_field(declaration, present), Vec::new());
        let usual = declaration.forms.iter().find(|form| form.kind == FormKind::Usual);
        for (index, field) in declaration.fields.iter().enumerate() {
            let is_chosen = chosen.is_some_and(|chosen| chosen.name == field.name);
            if !field.is_required && !is_chosen {
                continue;
            }
            let is_free = |name: &Value| present.iter().all(|record| !record.values.contains(name));
            let stand_in = match field.field_type.item() {
                FieldType::Text => {
                    (1..).map(|count| Value::Text(format!("{}_{count}", declaration.name))).find(is_free)
                }
                _ => None,
            };
            let stand_in = Given::Value(stand_in.unwrap_or_else(|| field.default.clone()));
            let text = self.spell(given.filter(|_| is_chosen).unwrap_or(&stand_in), Some(field), file, None)?;
            let is_next = usual.is_some_and(|form| form.fields.get(arguments.len()) == Some(&index));
            arguments.push(if is_next { text } else { format!("{} = {text}", field.name) });
        }
        // An empty pass is an older form, which is off.
        let implied = declaration.forms.iter().filter(|form| form.fields.is_empty()).flat_map(|form| &form.implied);
        arguments.extend(
            implied.map(|&(at, _)| format!("{} = {}", declaration.fields[at].name, declaration.fields[at].default)),
        );
        let arguments =
            if declaration.name == TransformAnimation::NAME { FIRST_KEY.to_owned() } else { arguments.join(", ") };
        Ok(format!("{}: {arguments};", declaration.name))
    }

    pub(super) fn add_part(&mut self, owner: &Owner, kind: &str, given: Option<&Given>) -> Outcome {
        let scene = Arc::clone(&self.scene);
        let declaration = scene.declaration(owner, kind).ok_or("there is no such component")?;
        let has = |name: &String| scene.records(owner).iter().any(|record| record.name() == name);
        if let Some(needed) = declaration.needs_one_of.first().filter(|_| !declaration.needs_one_of.iter().any(has)) {
            self.add_part(owner, needed, None)?;
            self.notes.push(format!("A `{kind}` needs a `{needed}`, so that is added too."));
        }
        let statement = self.new_statement(owner, declaration, given)?;
        self.splice(vec![into_block(&self.scene, owner, &statement)?])?;
        scene.find(owner).into_iter().for_each(|id| self.note_twins(id));
        Ok(())
    }

    pub(super) fn remove_part(&mut self, part: &Part) -> Outcome {
        let count = |scene: &Scene| scene.records(&part.owner).iter().filter(|each| each.name() == part.kind).count();
        let before = count(&self.scene);
        // Under a statement may lie the one that it overrides or replaces.
        while let Some(record) = self.scene.record(part).filter(|_| count(&self.scene) == before) {
            let (scene, span) = (Arc::clone(&self.scene), record.span);
            if is_own(&scene, record) && scene.prefab_of(span).is_none() {
                self.splice(vec![Splice {
                    file: span.file,
                    edit: layout::removal(scene.text(span.file), item(&scene, span)?),
                }])?;
            } else if matches!(part.owner, Owner::Config(_)) {
                return Err("it comes from a preset; switch it off instead".to_owned());
            } else {
                self.splice(vec![into_block(&scene, &part.owner, &format!("without: {};", part.kind))?])?;
                break;
            }
        }
        if count(&self.scene) + 1 != before {
            return Err(format!("every `{}` that is written with it would go too; edit the text", part.kind));
        }
        self.scene.find(&part.owner).into_iter().for_each(|id| self.note_twins(id));
        Ok(())
    }

    /// By their lines, else by their positions, else by giving each pass a position.
    pub(super) fn swap_passes(&mut self, first: &Part, second: &Part) -> Outcome {
        let (scene, owner) = (Arc::clone(&self.scene), &first.owner);
        let pair = [first, second].map(|part| scene.record(part));
        let [Some(a), Some(b)] = pair else { return Err("the pass is no longer there".to_owned()) };
        let mut wanted = passes(&scene, owner);
        let places = [a, b].map(|own| wanted.iter().position(|each| std::ptr::eq(*each, own)));
        let [Some(x), Some(y)] = places else { return Err("only passes have an order".to_owned()) };
        wanted.swap(x, y);
        let is_in_order = |draft: &mut Self| {
            let is_right =
                passes(&draft.scene, owner).into_iter().map(identity).eq(wanted.iter().copied().map(identity));
            if is_right { Ok(()) } else { Err("the passes cannot be put in that order; edit the text".to_owned()) }
        };
        let place = |record: &Record, position: Value| {
            let found = numbered(scene.records(owner)).find(|(_, each)| std::ptr::eq(*each, record));
            let part = Part {
                owner: owner.clone(),
                kind: record.name().to_owned(),
                index: found.map_or(0, |(index, _)| index),
            };
            Assignment::new(part, POSITION, position)
        };
        let by_lines = |draft: &mut Self| {
            let (text, file) =
                (scene.text(a.span.file), Some(a.span.file).filter(|file| *file == b.span.file).ok_or("")?);
            let items = [item(&scene, a.span)?, item(&scene, b.span)?];
            let ranges = items.map(|item| layout::extent(text, item));
            // A comment would swallow what follows its new place.
            let [x, y] = if ranges.iter().all(|range| text[range.end..].starts_with('\n')) {
                ranges
            } else {
                items.map(|item| item.span.clone())
            };
            draft.splice(vec![Splice::new(file, x.clone(), &text[y.clone()]), Splice::new(file, y, &text[x])])?;
            is_in_order(draft)
        };
        let by_positions = |draft: &mut Self| {
            let position =
                |record| value_of(record, POSITION).filter(|value| **value != Value::Unset).cloned().ok_or("");
            draft.set(&[place(a, position(b)?), place(b, position(a)?)])?;
            is_in_order(draft)
        };
        let by_numbering = |draft: &mut Self| {
            draft.set(&(1..).zip(&wanted).map(|(at, record)| place(record, Value::Integer(at))).collect::<Vec<_>>())?;
            is_in_order(draft)
        };
        self.either(by_lines, by_positions).or_else(|_| self.guarded(by_numbering))
    }
}
