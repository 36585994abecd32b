//! Adds, duplicates, renames and deletes entities.

use super::draft::{Draft, Splice, item, stage_file};
use super::fields::{into_block, own_file};
use super::literals::{literal, path_from, tuple};
use super::{Given, Outcome, layout};
use crate::scene::{Owner, Scene};
use bloss_bundle::schema::Value;
use bloss_grammar::tree::ItemKind;
use bloss_scene::index::SymbolKind;
use bloss_scene::{Span, is_name_letter};
use glam::Vec3;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// An entity that needs no file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    pub name: &'static str,
    pub statements: &'static str,
    /// How far above a surface it is put.
    pub lift: f32,
}

const fn primitive(name: &'static str, statements: &'static str, lift: f32) -> Primitive {
    Primitive { name, statements, lift }
}

pub const PRIMITIVES: &[Primitive] = &[
    primitive("group", "", 0.0),
    primitive("box", "shape: box;", 0.5),
    primitive("sphere", "shape: sphere;", 0.5),
    primitive("cylinder", "shape: cylinder;", 0.5),
    primitive("capsule", "shape: capsule;", 1.0),
    primitive("plane", "shape: plane, (2, 2);", 0.01),
    primitive("terrain", "terrain: half_size = 20, height = 4;", 0.0),
    primitive("water", "water: half_size = 10;", 0.1),
    primitive("particles", "particle_system: sphere;", 1.0),
    primitive("lamp", "point_light: color = 10;", 2.0),
    primitive("spotlight", "spot_light: color = 40;", 3.0),
    primitive("sun", "dir_light: direction = (0.5, -1, -0.4), color = 3;", 4.0),
    primitive("camera", "camera: fov = 45;", 1.7),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Thing {
    Primitive(Primitive),
    Model(PathBuf),
    /// With the file that defines it.
    Prefab(String, PathBuf),
}

impl Thing {
    /// The component that it is known by.
    pub fn kind(&self) -> &str {
        match self {
            Self::Primitive(primitive) => primitive.statements.split(':').next().unwrap_or_default(),
            Self::Model(_) => "model",
            Self::Prefab(..) => "prefab",
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Primitive(primitive) => primitive.name.to_owned(),
            Self::Model(path) => {
                let stem = bloss_scene::normal_text(&path.file_stem().unwrap_or_default().to_string_lossy());
                stem.replace(|letter| !is_name_letter(letter), "_")
            }
            Self::Prefab(name, _) => name.clone(),
        }
    }
}

/// `wanted`, or that with a number, so that no sibling has it.
fn free_name(scene: &Scene, parent: Option<usize>, wanted: &str) -> String {
    let taken: HashSet<&str> = scene.children(parent).iter().map(|&id| scene.own_name(id)).collect();
    let numbered = wanted.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
    let stem = numbered.map_or(wanted, |(stem, _)| stem);
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !taken.contains(name.as_str())).unwrap_or_default()
}

/// Adds a block as the last child of an entity, or as the last entity of the stage's file.
pub(super) fn under(scene: &Scene, parent: Option<usize>, block: &str) -> Outcome<Splice> {
    let Some(parent) = parent else {
        let file = stage_file(scene)?;
        let has_entities =
            |kind: &ItemKind| matches!(kind, ItemKind::Entity(_) | ItemKind::For { .. } | ItemKind::Include(_));
        return Ok(Splice { file, edit: layout::top_level(scene.text(file), scene.items(file), has_entities, block) });
    };
    into_block(scene, &scene.owner(parent), block)
}

pub(super) fn last_child(scene: &Scene, parent: Option<usize>, name: &str) -> Outcome<usize> {
    let found = scene.children(parent).iter().rfind(|&&id| scene.own_name(id) == name);
    found.copied().ok_or_else(|| "the text around it has errors; mend those first".to_owned())
}

/// Each place that names the entity whose header is `name`.
pub(super) fn mentions(scene: &Scene, name: Span) -> impl Iterator<Item = Span> {
    let uses = scene.compilation.index.uses.iter();
    uses.filter(move |(_, definition, kind)| *kind == SymbolKind::Entity && *definition == name.place())
        .map(|each| each.0)
}

pub(super) fn refuse_inherited(scene: &Scene, id: usize) -> Outcome {
    match scene.is_inherited(id) {
        true => Err(format!("`{}` is part of a prefab; change that in the text", scene.entities()[id].name)),
        false => Ok(()),
    }
}

impl Draft<'_> {
    fn place(&mut self, thing: &Thing, parent: Option<&Owner>, position: Vec3) -> Outcome {
        let file = parent.map_or_else(|| stage_file(&self.scene), |parent| own_file(&self.scene, parent))?;
        let id = parent.map(|parent| self.entity(parent)).transpose()?;
        let name = free_name(&self.scene, id, &thing.name());
        let (base, statements) = match thing {
            Thing::Primitive(primitive) => (String::new(), primitive.statements.to_owned()),
            Thing::Model(path) => {
                (String::new(), format!("model: {};", self.spell(&Given::File(path.clone()), None, file, None)?))
            }
            Thing::Prefab(prefab, _) => (format!(" : {prefab}"), String::new()),
        };
        let body = format!("{statements} transform: {};", tuple(&position.to_array()));
        self.splice(vec![under(&self.scene, id, &format!("[{name}{base}] {{ {} }}", body.trim_start()))?])?;
        let id = parent.map(|parent| self.entity(parent)).transpose()?;
        let added = last_child(&self.scene, id, &name)?;
        self.note_twins(added);
        self.selection = Some(vec![self.scene.owner(added)]);
        Ok(())
    }

    fn include(&mut self, library: &std::path::Path) -> Outcome {
        let file = stage_file(&self.scene)?;
        let (path, text, items) = (self.scene.path(file).ok_or("")?, self.scene.text(file), self.scene.items(file));
        let written = literal(&Value::Text(path_from(path, &self.root(path), library)), None, None);
        let line = if written.starts_with(['"', '~']) {
            format!("include {written};")
        } else {
            format!("include \"{written}\";")
        };
        let edit = match items
            .iter()
            .take_while(|item| !matches!(item.kind, ItemKind::Entity(_)))
            .filter(|item| matches!(item.kind, ItemKind::Include(_)))
            .last()
        {
            Some(last) => layout::following(text, last, &line),
            None => layout::heading(text, items, &line),
        };
        self.notes.push(format!("The prefab needs `{line}`, so that is added too."));
        self.splice(vec![Splice { file, edit }])
    }

    pub(super) fn add_entity(&mut self, thing: &Thing, parent: Option<&Owner>, position: Vec3) -> Outcome {
        let placed = self.guarded(|draft| draft.place(thing, parent, position));
        match thing {
            Thing::Prefab(_, library) if placed.is_err() => {
                self.guarded(|draft| draft.include(library).and_then(|()| draft.place(thing, parent, position)))
            }
            _ => placed,
        }
    }

    pub(super) fn duplicate(&mut self, owners: &[Owner]) -> Outcome {
        let (mut copies, mut seen) = (Vec::new(), HashSet::new());
        let mut ids = self.scene.outermost(owners);
        ids.retain(|&id| seen.insert(self.scene.entities()[id].span.place()));
        for original in ids.into_iter().map(|id| self.scene.owner(id)).collect::<Vec<_>>() {
            let (scene, id) = (Arc::clone(&self.scene), self.entity(&original)?);
            refuse_inherited(&scene, id)?;
            self.note_twins(id);
            let (span, parent) = (scene.entities()[id].span, scene.parent(id).map(|parent| scene.owner(parent)));
            let (text, block) = (scene.text(span.file), item(&scene, span)?);
            let (written, own) = (&text[span.range()], scene.own_name(id));
            let (header, name) = match written.contains('$') || scene.twins(id).len() > 1 {
                true => (format!("{written}_copy"), format!("{own}_copy")),
                false => (free_name(&scene, scene.parent(id), own), free_name(&scene, scene.parent(id), own)),
            };
            let copy = layout::lifted(text, block.span.clone()).replacen(written, &header, 1);
            self.splice(vec![Splice { file: span.file, edit: layout::following(text, block, &copy) }])?;
            let parent = parent.map(|parent| self.entity(&parent)).transpose()?;
            copies.push(self.scene.owner(last_child(&self.scene, parent, &name)?));
        }
        self.selection = Some(copies);
        Ok(())
    }

    pub(super) fn rename(&mut self, owner: &Owner, name: &str) -> Outcome {
        let (scene, id, name) = (Arc::clone(&self.scene), self.entity(owner)?, name.trim());
        if name.is_empty() || !name.chars().all(|letter| is_name_letter(letter) || "-. ${}".contains(letter)) {
            return Err(format!("`{name}` is no name; use letters, digits, `_` and `-`"));
        }
        refuse_inherited(&scene, id)?;
        let (span, sources) = (scene.entities()[id].span, &scene.compilation.sources);
        item(&scene, span)?;
        let places = mentions(&scene, span).filter(|mention| sources.text(*mention) == sources.text(span));
        self.splice(
            [span].into_iter().chain(places).map(|place| Splice::new(place.file, place.range(), name)).collect(),
        )?;
        let referents = |scene: &Scene| {
            scene
                .entities()
                .iter()
                .map(|each| each.components.iter().flat_map(|record| record.referents.clone()).collect())
                .collect::<Vec<Vec<_>>>()
        };
        if referents(&scene) != referents(&self.scene) {
            return Err(format!("`{name}` would be taken for another entity; choose another name"));
        }
        self.note_twins(id);
        self.selection = Some(vec![self.scene.owner(id)]);
        Ok(())
    }

    pub(super) fn delete(&mut self, owners: &[Owner]) -> Outcome {
        let scene = Arc::clone(&self.scene);
        let (mut ids, mut seen) = (scene.outermost(owners), HashSet::new());
        ids.retain(|&id| {
            !seen.contains(&id) && {
                seen.extend(scene.twins(id));
                true
            }
        });
        let own = ids.iter().map(|&id| scene.entities()[id].span).filter(|&span| scene.prefab_of(span).is_none());
        let removal = |span: Span| {
            Ok(Splice { file: span.file, edit: layout::removal(scene.text(span.file), item(&scene, span)?) })
        };
        let mut removals = own.map(removal).collect::<Outcome<Vec<Splice>>>()?;
        // Neighbours may both claim the gap between them.
        removals.sort_by_key(|each| (each.file, each.edit.0.start));
        for at in 1..removals.len() {
            if removals[at - 1].file == removals[at].file {
                let taken = removals[at - 1].edit.0.end;
                let range = &mut removals[at].edit.0;
                *range = range.start.max(taken)..range.end.max(taken);
            }
        }
        ids.iter().for_each(|&id| self.note_twins(id));
        let inherited = ids.iter().filter(|&&id| scene.is_inherited(id));
        let inherited = inherited.filter_map(|&id| Some((scene.parent(id)?, scene.own_name(id))));
        let inherited: Vec<(usize, &str)> = inherited.collect();
        self.splice(removals)?;
        for (parent, name) in inherited {
            // A namesake of the parent may have gone meanwhile.
            let gone = |&other: &usize| {
                ids.iter().any(|&id| scene.twins(id).into_iter().any(|twin| scene.family(twin).contains(&other)))
            };
            let Some(Owner::Entity(mut key)) = (!gone(&parent)).then(|| scene.owner(parent)) else { continue };
            key.occurrence -=
                (0..parent).filter(|&other| scene.entities()[other].name == key.name).filter(gone).count();
            let statement = format!("without: {};", literal(&Value::Text(name.to_owned()), None, None));
            self.splice(vec![into_block(&self.scene, &Owner::Entity(key), &statement)?])?;
        }
        self.selection = Some(Vec::new());
        Ok(())
    }
}
