//! Tells whether an edit has changed what scene text means.

use bloss_bake::Compilation;
use bloss_bundle::schema::Value;
use bloss_scene::{Record, Stage};

#[derive(PartialEq)]
pub struct Meaning<'c> {
    names: Vec<&'c str>,
    values: Vec<&'c [Value]>,
    pub errors: usize,
}

pub fn meaning(Compilation { stages, diagnostics, .. }: &Compilation) -> Meaning<'_> {
    fn records(stage: &Stage) -> impl Iterator<Item = &Record> {
        let configs = stage.configs.iter().flat_map(|config| [config].into_iter().chain(&config.statements));
        stage.entities.iter().flat_map(|entity| &entity.components).chain(configs)
    }
    Meaning {
        names: stages.iter().flat_map(|stage| &stage.entities).map(|entity| entity.name.as_str()).collect(),
        values: stages.iter().flat_map(records).map(|record| record.values.as_slice()).collect(),
        errors: diagnostics.iter().filter(|each| each.is_error()).count(),
    }
}
