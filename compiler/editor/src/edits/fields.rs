//! Sets one field, or leaves it out.

use super::draft::{Draft, Splice, item, stage_file};
use super::literals::{literal, path_from};
use super::{Assignment, Given, Outcome, layout, offsets};
use crate::scene::{Owner, Part, Scene, Written, is_literal, value_of};
use bloss_bundle::schema::{Declaration, Field, Repetition, Value};
use bloss_grammar::tree::{Item, ItemKind, Statement};
use bloss_scene::index::Edit;
use bloss_scene::{FileId, Record, Span};
use std::sync::Arc;

/// How far a colour can stray in eight bits.
const COLOR_STEP: f64 = 0.006;

fn field<'d>(declaration: &'d Declaration, name: &str) -> Option<&'d Field> {
    declaration.field_index(name).map(|index| &declaration.fields[index])
}

fn numbers(value: &Value) -> Vec<f32> {
    value.numbers().map(|number| number as f32).collect()
}

fn is_near(found: &Value, wanted: &Value, slack: f64) -> bool {
    let (a, b): (Vec<f64>, Vec<f64>) = (found.numbers().collect(), wanted.numbers().collect());
    let is_close = |at: usize| (a[at % a.len()] - b[at]).abs() <= slack + 1e-4 * b[at].abs().max(1.0);
    found == wanted || !a.is_empty() && !b.is_empty() && (0..b.len()).all(is_close)
}

/// Whether an edit of the record goes into the statement that it is written in, and not into an override.
pub(super) fn is_own(scene: &Scene, record: &Record) -> bool {
    let can_be_overridden = record.declaration.repetition != Repetition::Adds;
    scene.path(record.span.file).is_some() && !(can_be_overridden && scene.prefab_of(record.span).is_some())
}

/// The file that an entity's overrides go into.
pub(super) fn own_file(scene: &Scene, owner: &Owner) -> Outcome<FileId> {
    let spans = scene.find(owner).into_iter().flat_map(|id| scene.outwards(id)).map(|id| scene.entities()[id].span);
    let own = { spans }.find(|&span| scene.prefab_of(span).is_none());
    own.map(|span| span.file)
        .or_else(|| scene.config_block(owner).map(|(file, _)| file))
        .map_or_else(|| stage_file(scene), Ok)
}

/// Adds a statement or a child to an owner's own block, which is made if there is none yet.
pub(super) fn into_block(scene: &Scene, owner: &Owner, new: &str) -> Outcome<Splice> {
    if let Owner::Config(name) = owner {
        let file = own_file(scene, owner)?;
        let (text, items, whole) = (scene.text(file), scene.items(file), format!("<{name}> {{ {new} }}"));
        let is_config =
            |kind: &ItemKind| matches!(kind, ItemKind::Config { name, .. } if !name.text.starts_with("test"));
        let edit = match scene.config_block(owner) {
            Some((_, block)) => layout::insertion(text, block, new),
            None if items.iter().any(|item| is_config(&item.kind)) => layout::top_level(text, items, is_config, &whole),
            None => layout::heading(text, items, &whole),
        };
        return Ok(Splice { file, edit });
    }
    let id = scene.find(owner).ok_or("the entity is no longer there")?;
    let span = scene.entities()[id].span;
    match scene.parent(id).filter(|_| scene.prefab_of(span).is_some()) {
        Some(parent) => {
            let space = if new.contains('\n') || new.contains("//") { "\n" } else { " " };
            into_block(scene, &scene.owner(parent), &format!("[{}] {{{space}{new}{space}}}", scene.own_name(id)))
        }
        None => Ok(Splice { file: span.file, edit: layout::insertion(scene.text(span.file), item(scene, span)?, new) }),
    }
}

fn appended(text: &str, statement: &Statement, arguments: &str) -> Edit {
    let Some(last) = statement.arguments.last() else {
        let start = statement.name.span.end + text[statement.name.span.end..].find(':').map_or(0, |colon| colon + 1);
        let rest = text[start..].trim_start_matches([' ', '\t']);
        return (start..if rest.starts_with(';') { text.len() - rest.len() } else { start }, format!(" {arguments}"));
    };
    (last.value.span.end..last.value.span.end, format!(", {arguments}"))
}

/// Text that stands for one argument, whatever commas it has.
fn as_one_argument(source: &str) -> Outcome<String> {
    let tree = bloss_grammar::parse(&format!("a: {source};"));
    match &tree.items[..] {
        [Item { kind: ItemKind::Statement(statement), .. }]
            if tree.errors.is_empty()
                && tree.comments.is_empty()
                && !statement.arguments.is_empty()
                && statement.arguments.iter().all(|argument| argument.name.is_none()) =>
        {
            let source = source.trim().trim_end_matches([';', ',']);
            Ok(if statement.arguments.len() > 1 { format!("({source})") } else { source.to_owned() })
        }
        _ => Err(format!("`{source}` is not a value; write a number, a vector, a quoted text or an expression")),
    }
}

impl Draft<'_> {
    /// `old` is the one literal that it replaces.
    pub(super) fn spell(
        &self,
        given: &Given,
        field: Option<&Field>,
        file: FileId,
        old: Option<&bloss_grammar::tree::Value>,
    ) -> Outcome<String> {
        Ok(match given {
            Given::Value(value) => literal(value, field, old),
            Given::Source(source) => as_one_argument(source)?,
            Given::File(path) => {
                let scene = self.scene.path(file).ok_or("a preset cannot be edited")?;
                literal(&Value::Text(path_from(scene, &self.root(scene), path)), field, old)
            }
        })
    }

    fn in_place(&self, record: &Record, written: &Written, name: &str, given: &Given) -> Outcome<Vec<Edit>> {
        let (file, field) = (written.span.file, field(&record.declaration, name));
        let (text, whole) = (self.scene.text(file), written.span.range());
        let Given::Value(value) = given else {
            let old = Some(written.leaves[0]).filter(|_| !written.is_expression());
            return Ok(vec![(whole, self.spell(given, field, file, old)?)]);
        };
        let (old, new) = (value_of(record, name).map(numbers).unwrap_or_default(), numbers(value));
        let old: Vec<f32> = old.into_iter().cycle().take(new.len()).collect();
        match &written.leaves[..] {
            _ if value_of(record, name) == Some(value) => Ok(Vec::new()),
            leaves if leaves.len() == new.len() && old.len() == new.len() => {
                let changed = (0..new.len()).filter(|&at| old[at] != new[at]).map(|at| match leaves[at] {
                    leaf if !is_literal(leaf, text) => offsets::offset(text, leaf, &old[at..=at], &new[at..=at]),
                    leaf if new.len() == 1 => (leaf.span.clone(), literal(value, field, Some(leaf))),
                    leaf => (leaf.span.clone(), literal(&Value::Number(new[at]), field, None)),
                });
                Ok(changed.collect())
            }
            [only] if !written.is_expression() => Ok(vec![(only.span.clone(), literal(value, field, Some(only)))]),
            _ if !written.is_expression() => Ok(vec![(whole, literal(value, field, None))]),
            _ if old.is_empty() => Err(format!("it comes from `{}`; edit that expression", written.source())),
            [only] => Ok(vec![offsets::offset(text, only, &old, &new)]),
            _ => Ok(vec![(whole, as_one_argument(written.source())? + &offsets::term(&old, &new, &[0.0]))]),
        }
    }

    /// For assignments to one part.
    fn plan(&mut self, part: &Part, assignments: &[Assignment]) -> Outcome<Vec<Splice>> {
        let scene = Arc::clone(&self.scene);
        let declaration = scene.declaration(&part.owner, &part.kind).ok_or("there is no such component")?;
        let record = scene.record(part);
        let own = record.filter(|record| !part.is_config() && is_own(&scene, record)).map(|record| record.span);
        let file = own.map_or_else(|| own_file(&scene, &part.owner), |own| Ok(own.file))?;
        let (mut splices, mut added) = (Vec::new(), Vec::new());
        for Assignment { field: name, given, .. } in assignments {
            let written = record.and_then(|record| Some((record, scene.written(record, name)?)));
            let is_in =
                |own: Span, written: &Written| own.file == written.span.file && written.item.span.contains(&own.start);
            match written {
                Some((record, written)) if part.is_config() || own.is_some_and(|own| is_in(own, &written)) => {
                    let edits = self.in_place(record, &written, name, given)?;
                    splices.extend(edits.into_iter().map(|edit| Splice { file: written.span.file, edit }));
                }
                _ if record
                    .and_then(|record| value_of(record, name))
                    .is_some_and(|old| *given == Given::Value(old.clone())) => {}
                inherited => {
                    if let Some((_, written)) = inherited.filter(|(_, written)| written.is_expression()) {
                        self.notes.push(format!("This overrides the `{}` of the prefab.", written.source()));
                    }
                    added.push((name, self.spell(given, field(declaration, name), file, None)?));
                }
            }
        }
        if let Some(prefab) = own.and_then(|own| scene.prefab_of(own)) {
            self.notes.push(format!("A `{}` cannot be overridden, so this changes the prefab `{prefab}`.", part.kind));
        }
        let joined = |joint: &str, between: &str| {
            added.iter().map(|(name, text)| format!("{name}{joint}{text}")).collect::<Vec<_>>().join(between)
        };
        match own.and_then(|own| scene.statement_at(own)) {
            _ if added.is_empty() => {}
            _ if part.is_config() => splices.push(into_block(&scene, &part.owner, &(joined(": ", "; ") + ";"))?),
            Some((_, statement)) => {
                splices.push(Splice { file, edit: appended(scene.text(file), statement, &joined(" = ", ", ")) })
            }
            None => {
                let kept = record.map(|record| restated(record, &part.owner, assignments)).unwrap_or_default();
                splices.push(into_block(
                    &scene,
                    &part.owner,
                    &format!("{}: {kept}{};", part.kind, joined(" = ", ", ")),
                )?);
            }
        }
        Ok(splices)
    }

    fn assign(&mut self, assignments: &[Assignment]) -> Outcome {
        let (before, mut splices) = (Arc::clone(&self.scene), Vec::new());
        let groups = || assignments.chunk_by(|a, b| a.part == b.part);
        for group in groups() {
            splices.extend(self.plan(&group[0].part, group)?);
        }
        self.splice(splices)?;
        groups().try_for_each(|group| {
            let names: Vec<&str> = group.iter().map(|each| each.field.as_str()).collect();
            let record = kept_the_rest(&before, &self.scene, &group[0].part, &names)?;
            let is_wrong = |Assignment { field: name, given, .. }: &&Assignment| {
                let Given::Value(wanted) = given else { return false };
                let is_color = field(&record.declaration, name).is_some_and(|field| field.color.is_some());
                !value_of(record, name)
                    .is_some_and(|found| is_near(found, wanted, if is_color { COLOR_STEP } else { 0.0 }))
            };
            match group.iter().find(is_wrong).filter(|_| !record.has_errors) {
                Some(wrong) => {
                    Err(format!("`{}` cannot be given this value where it is written; edit the text", wrong.field))
                }
                None => Ok(()),
            }
        })
    }

    /// Names a statement's arguments, which frees them of their order and of any older form.
    fn name_arguments(&mut self, part: &Part) -> Outcome {
        let span = self.scene.record(part).filter(|record| is_own(&self.scene, record)).ok_or("")?.span;
        let edits = self.scene.compilation.index.namings.get(&span.place()).cloned().flatten().ok_or("")?;
        self.splice(edits.into_iter().map(|edit| Splice { file: span.file, edit }).collect())
    }

    /// Leaves out the fields that cannot stand beside a new value.
    fn make_way(&mut self, Assignment { part, field: name, given }: &Assignment) -> Outcome {
        let Some(declaration) = self.scene.record(part).map(|record| Arc::clone(&record.declaration)) else {
            return Ok(());
        };
        let Some(index) = declaration.field_index(name) else { return Ok(()) };
        let excludes = |other: usize| match given {
            Given::Value(Value::Text(word)) if index == 0 && !declaration.variant_has(word, other) => true,
            _ => [index, other].iter().all(|each| declaration.exclusive_fields.contains(each)),
        };
        for other in (0..declaration.fields.len()).rev().filter(|&other| other != index && excludes(other)) {
            if self.own_value(part, &declaration.fields[other].name).is_some() {
                self.reset(part, &declaration.fields[other].name)?;
            }
        }
        Ok(())
    }

    pub(super) fn set(&mut self, assignments: &[Assignment]) -> Outcome {
        let mut ids = assignments.iter().filter_map(|each| self.scene.find(&each.part.owner)).collect::<Vec<_>>();
        ids.dedup();
        let one_by_one = |draft: &mut Self| {
            assignments.chunk_by(|a, b| a.part == b.part).try_for_each(|group| {
                group.iter().try_for_each(|each| draft.make_way(each))?;
                draft.either(
                    |draft| draft.assign(group),
                    |draft| draft.name_arguments(&group[0].part).and_then(|()| draft.assign(group)),
                )
            })
        };
        // Many at once need only one check, unless they get in each other's way.
        if ids.len() < 2 || self.guarded(|draft| draft.assign(assignments)).is_err() {
            self.guarded(one_by_one)?;
        }
        ids.first().into_iter().for_each(|&id| self.note_twins(id));
        Ok(())
    }

    /// Where a field is written, unless it is inherited.
    fn own_value(&self, part: &Part, field: &str) -> Option<Written<'_>> {
        let record = self.scene.record(part)?;
        let is_here = |written: &Written| self.scene.prefab_of(written.span) == self.scene.prefab_of(record.span);
        self.scene
            .written(record, field)
            .filter(|written| part.is_config() || is_own(&self.scene, record) && is_here(written))
    }

    fn leave_out(&mut self, part: &Part, field: &str) -> Outcome {
        let before = Arc::clone(&self.scene);
        let written = self.own_value(part, field).ok_or("it is not written here, so there is nothing to reset")?;
        let (file, arguments, range) = (written.span.file, &written.statement.arguments, written.arguments.clone());
        let start =
            |at: usize| arguments[at].name.as_ref().map_or(arguments[at].value.span.start, |name| name.span.start);
        let (text, end) = (before.text(file), arguments[range.end - 1].value.span.end);
        let whole = Splice { file, edit: layout::removal(text, written.item) };
        let cut = match range.start {
            _ if part.is_config() => return self.splice(vec![whole]),
            0 if range.end < arguments.len() => start(0)..start(range.end),
            0 => start(0)..text.len() - text[end..].trim_start_matches(',').len(),
            first => arguments[first - 1].value.span.end..end,
        };
        // The comments between two arguments stay.
        let comments =
            text[cut.clone()].split_inclusive('\n').filter_map(|line| line.find(" //").map(|at| &line[at..]));
        let is_last = range == (0..arguments.len());
        let cut = Splice::new(
            file,
            cut.clone(),
            comments.filter(|comment| comment.ends_with('\n') && !comment.contains('"')).collect::<String>(),
        );
        let attempt = |splice: Splice| {
            |draft: &mut Self| {
                draft.splice(vec![splice]).and_then(|()| kept_the_rest(&before, &draft.scene, part, &[field]).map(drop))
            }
        };
        // An override that is left with nothing goes too.
        match is_last && before.prefab_of(before.record(part).ok_or("")?.span).is_none() {
            true => self.either(attempt(whole), attempt(cut)),
            false => attempt(cut)(self),
        }
    }

    /// Says outright what a statement with no arguments would take to be otherwise, as that a pass is on.
    fn pin_implied(&mut self, part: &Part) -> Outcome {
        let record = self.scene.record(part).ok_or("")?;
        let implied =
            record.declaration.forms.iter().filter(|form| form.fields.is_empty()).flat_map(|form| &form.implied);
        let pinned = implied.map(|&(at, _)| Assignment {
            part: part.clone(),
            field: record.declaration.fields[at].name.clone(),
            given: Given::Source(record.values[at].to_string()),
        });
        self.assign(&pinned.collect::<Vec<_>>())
    }

    pub(super) fn reset(&mut self, part: &Part, field: &str) -> Outcome {
        let after = |prepare: fn(&mut Self, &Part) -> Outcome| {
            move |draft: &mut Self| prepare(draft, part).and_then(|()| draft.leave_out(part, field))
        };
        self.either(
            |draft| draft.leave_out(part, field),
            |draft| draft.either(after(Self::name_arguments), after(Self::pin_implied)),
        )
    }
}

/// What a new statement must say again: which component it overrides, or all of a preset's statement.
fn restated(record: &Record, owner: &Owner, assignments: &[Assignment]) -> String {
    let fields = record.declaration.fields.iter().zip(&record.values).enumerate();
    let kept = fields.filter(|&(index, (field, value))| {
        let is_needed = matches!(owner, Owner::Config(_)) || record.declaration.key_field() == Some(index);
        is_needed && *value != field.default && assignments.iter().all(|each| each.field != field.name)
    });
    kept.map(|(_, (field, value))| format!("{} = {}, ", field.name, literal(value, Some(field), None))).collect()
}

/// The record after an edit, if only the `changed` fields differ.
fn kept_the_rest<'s>(before: &Scene, after: &'s Scene, part: &Part, changed: &[&str]) -> Outcome<&'s Record> {
    let record = after.record(part).ok_or("the component would be lost; edit the text")?;
    let Some(old) = before.record(part).filter(|old| !old.has_errors && !record.has_errors) else { return Ok(record) };
    let declaration = &record.declaration;
    let has_moved = |&(index, field): &(usize, &Field)| {
        // A value that is not written may follow from the others, except for what an older form switches off.
        let is_stated = old.origins[index].is_some() || matches!(field.default, Value::Bool(_));
        let has_given_way = record.origins[index].is_none()
            && (declaration.exclusive_fields.contains(&index)
                || matches!(&record.values[0], Value::Text(word) if !declaration.variant_has(word, index)));
        is_stated
            && !has_given_way
            && !changed.contains(&field.name.as_str())
            && old.values[index] != record.values[index]
    };
    match declaration.fields.iter().enumerate().find(has_moved) {
        Some((_, field)) => {
            Err(format!("that would change `{}` too, as they are written together; edit the text", field.name))
        }
        None => Ok(record),
    }
}
