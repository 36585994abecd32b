//! What the index knows of entities: their models, and the references to them.

use super::{Index, SymbolKind};
use crate::names::Directory;
use crate::{Entity, FileId, Sources, Span, Stage};
use bloss_bundle::schema::Value;
use std::path::PathBuf;

/// What an entity has, with all that it inherits.
#[derive(Default)]
pub struct EntityFacts {
    pub model: Option<PathBuf>,
    /// Of the entity that it is nested in or attached to.
    pub parent_model: Option<PathBuf>,
    pub states: Vec<String>,
}

impl Index {
    /// Of the entity or prefab whose name starts at this byte.
    pub fn entity_at(&self, file: FileId, start: usize) -> Option<&EntityFacts> {
        let (_, instance) =
            self.instances.range(file.span(&(start..start))..=file.span(&(start..usize::MAX))).next()?;
        self.entities.get(instance)
    }

    pub(crate) fn note_instance(&mut self, block: Span, entity: Span) {
        self.instances.entry(block.place()).or_insert(entity.place());
    }

    pub(crate) fn note_entities(&mut self, entities: &[Entity], parent: impl Fn(usize) -> Option<u32>) {
        for (id, entity) in entities.iter().enumerate() {
            self.entities.entry(entity.span.place()).or_insert_with(|| EntityFacts {
                model: entity.model_file(),
                parent_model: parent(id).and_then(|parent| entities[parent as usize].model_file()),
                states: entity.state_names(),
            });
        }
    }

    pub(crate) fn note_stage(&mut self, stage: &Stage, directory: &Directory, sources: &Sources) {
        let attached = |id: usize| stage.entities[id].components.iter().find_map(|record| record.referent("to"));
        self.note_entities(&stage.entities, |id| attached(id).or(stage.entities[id].outer));
        for record in stage.entities.iter().flat_map(|entity| &entity.components) {
            for &(field, referent) in &record.referents {
                if let (Value::Text(path), Some(span)) = (&record.values[field], record.origins[field]) {
                    self.note_reference(path, span, referent, stage, sources);
                }
            }
        }
        for test in &stage.tests {
            for each in test.expectations.iter().filter(|each| !each.reference.starts_with('@')) {
                each.entity
                    .into_iter()
                    .for_each(|entity| self.note_reference(&each.reference, each.span, entity as u32, stage, sources));
            }
            for (camera, &span) in test.cameras.iter().zip(&test.camera_names) {
                if let (None, Ok(entity)) = (camera.position, directory.find(&camera.name, None)) {
                    self.note_reference(&camera.name, span, entity, stage, sources);
                }
            }
        }
    }

    /// Notes each name in a path such as `crate_$i/lid`. One that is computed is noted as it is written.
    fn note_reference(&mut self, path: &str, span: Span, referent: u32, stage: &Stage, sources: &Sources) {
        let written = sources.text(span);
        let quotes = usize::from(written.starts_with(['"', '~']));
        let mut names = Vec::new();
        let mut start = span.start + quotes;
        for name in written[quotes..written.len() - quotes].split('/') {
            names.push(Span { start, end: start + name.len(), ..span });
            start += name.len() + 1;
        }
        let is_spelled_out = names.len() == path.split('/').count() && !stage.own_name(referent).contains('/');
        for (entity, step) in stage.outwards(referent).zip(0..path.split('/').count()) {
            let (own_name, mut name) = (stage.own_name(entity), span);
            if is_spelled_out {
                name = names[names.len() - 1 - step];
                if sources.text(name).starts_with(own_name) {
                    name.end = name.start + own_name.len();
                }
            }
            self.note_use(SymbolKind::Entity, name, stage.entities[entity as usize].span);
        }
    }
}
