//! Resolves the references between entities, and orders their hierarchy.

use crate::names::Directory;
use crate::{Code, Diagnostic, Stage};
use bloss_bundle::components::{Attach, Model, Tags};
use bloss_bundle::hierarchy::Link;
use bloss_bundle::schema::{Declared, FieldType, Value};
use std::collections::HashSet;

/// A cycle's message shows this many of its other steps.
const MOST_STEPS: usize = 5;

pub(super) fn resolve(stage: &mut Stage, found: &mut Vec<Diagnostic>) {
    for (entity, component, field, referent) in referents(stage, found) {
        stage.entities[entity].components[component].referents.push((field, referent));
    }
    let tags = stage.entities.iter_mut().flat_map(|entity| &mut entity.components);
    for record in tags.filter(|record| record.name() == Tags::NAME) {
        let (Tags { mut names, .. }, mut seen) = (record.read(), HashSet::new());
        names.retain(|name| seen.insert(name.clone()));
        record.set("names", &names);
    }
    let parents: Vec<Option<u32>> = (0..stage.entities.len()).map(|entity| parent(stage, entity, found)).collect();
    stage.links = ordered(stage, &parents, found);
}

/// Each by its entity, component and field.
fn referents(stage: &Stage, found: &mut Vec<Diagnostic>) -> Vec<(usize, usize, usize, u32)> {
    let (directory, mut referents) = (Directory::new(stage), Vec::new());
    for (id, entity) in stage.entities.iter().enumerate() {
        for (component, record) in entity.components.iter().enumerate() {
            for (index, field) in record.declaration.fields.iter().enumerate() {
                let (FieldType::Entity, Value::Text(name)) = (&field.field_type, &record.values[index]) else {
                    continue;
                };
                let span = record.origins[index].unwrap_or(record.span);
                match directory.find(name, Some(id as u32)) {
                    Ok(referent) if referent as usize == id => {
                        let own =
                            Diagnostic::new(Code::Cycle, span, format!("`{}` names the entity itself", field.name));
                        found.push(own.help("name another entity"));
                    }
                    Ok(referent) => referents.push((id, component, index, referent)),
                    Err(problem) => found.extend((!stage.is_partial).then(|| problem.at(span))),
                }
            }
        }
    }
    referents
}

fn parent(stage: &Stage, entity: usize, found: &mut Vec<Diagnostic>) -> Option<u32> {
    let (is_spawned, entity) = (entity >= stage.placed().len(), &stage.entities[entity]);
    let Some((record, Attach { node, to })) = entity.all().next() else { return entity.outer };
    let parent = if to.is_some() { Some(record.referent("to")?) } else { entity.outer };
    if is_spawned && parent.is_some_and(|parent| (parent as usize) < stage.placed().len()) {
        let outside = Diagnostic::new(
            Code::BadReference,
            record.span_of("to"),
            "a prefab that is spawned can attach only to its own parts",
        );
        found.push(outside.help("attach it from a script, with `entity:add(\"attach\", { to = other })`"));
        return entity.outer;
    }
    match parent.map(|parent| &stage.entities[parent as usize]) {
        None => {
            let lone = Diagnostic::new(Code::MissingArgument, record.span, "there is nothing to attach this to");
            found.push(lone.help("nest it in an entity, or name one, as in `attach: hand, to = knight;`"));
        }
        Some(parent) if node.is_some() && parent.record::<Model>().is_none() => {
            let message = format!("`{}` has no `model`, so it has no nodes", parent.name);
            let bare = Diagnostic::new(Code::MissingCompanion, record.span_of("node"), message);
            found.push(
                bare.related(parent.span, "it is here")
                    .help("to attach to an entity itself, write `attach: to = name;`"),
            );
        }
        Some(_) if node.is_none() && to.is_none() => {
            let idle = Diagnostic::new(Code::NoEffect, record.span, "this `attach` has no effect");
            found.push(idle.help("a nested entity follows its parent already; name a `node`"));
        }
        Some(_) => {}
    }
    parent
}

/// Parents come before their children. The links of a cycle are left out.
fn ordered(stage: &Stage, parents: &[Option<u32>], found: &mut Vec<Diagnostic>) -> Vec<Link> {
    let (mut links, mut is_seen) = (Vec::new(), vec![false; parents.len()]);
    for first in 0..parents.len() as u32 {
        let (mut climbed, mut next) = (Vec::new(), Some(first));
        while let Some(entity) = next.filter(|&entity| !std::mem::replace(&mut is_seen[entity as usize], true)) {
            climbed.push(entity);
            next = parents[entity as usize];
        }
        if let Some(start) = climbed.iter().position(|&entity| Some(entity) == next) {
            found.extend(cycle(stage, &climbed.split_off(start)));
        }
        let link = |&entity: &u32| Some(Link { entity, parent: parents[entity as usize]?, node: None });
        links.extend(climbed.iter().rev().filter_map(link));
    }
    links
}

fn cycle(stage: &Stage, members: &[u32]) -> Option<Diagnostic> {
    let members = members.iter().map(|&member| &stage.entities[member as usize]);
    let mut steps = members.filter_map(|member| Some((&member.name, member.record::<Attach>()?.origin("to")?)));
    let (name, span) = steps.next()?;
    let cycle = Diagnostic::new(Code::Cycle, span, format!("`{name}` is attached to itself, in a cycle"));
    let cycle = steps.take(MOST_STEPS).fold(cycle, |cycle, (_, span)| cycle.related(span, "by way of this"));
    Some(cycle.help("an entity cannot be attached to one that follows it"))
}
