//! Checks each input file, then assembles the files into stages.

mod arguments;
pub(crate) mod behaviour;
mod blocks;
mod bodies;
mod checker;
mod commas;
mod effects;
mod entities;
mod fields;
mod gameplay;
mod input;
mod lighting;
mod looks;
mod older;
mod relations;
mod rules;
mod scenery;
pub(crate) mod syntax;

pub(crate) use checker::{Checker, Reported, shortened};

use crate::expand::{Trees, Without};
use crate::index::Index;
use crate::names::Directory;
use crate::presets::{self, Preset};
use crate::testing::{self, Block};
use crate::{Code, Diagnostic, Entity, FileId, Includes, Problem, Record, Sources, Span, Stage};
use bloss_bundle::components::Model;
use bloss_bundle::configs::Environment;
use bloss_bundle::schema::{Declared, Registry, Role, Value};
use std::path::{Path, PathBuf};

/// What the checker needs to know about asset files. The baker implements it.
pub trait Assets {
    /// Finds the file that `scene` names as `written`.
    fn locate(&self, written: &str, scene: &Path) -> Result<PathBuf, Problem>;
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// A `.bloss` file, which is a stage.
    Scene(FileId),
    /// A `.bcfg` file, which applies to the stage before it, or to all if it comes first.
    Config(FileId),
    /// A model file, which is shown on a stage of its own.
    Model(FileId),
}

impl Input {
    pub fn file(self) -> FileId {
        let (Self::Scene(file) | Self::Config(file) | Self::Model(file)) = self;
        file
    }
}

/// What a check works with, besides its inputs.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub registry: &'a Registry,
    pub preset: Option<Preset>,
    pub includes: &'a dyn Includes,
    /// `None` checks only what needs no asset file.
    pub assets: Option<&'a dyn Assets>,
}

/// The stage around a bare model.
const MODEL_STAGE: &str = include_str!("model_stage.bloss");

/// What one file declares.
#[derive(Clone, Default)]
struct Contents {
    entities: Vec<Entity>,
    /// The entities of each prefab that `<game>` lists.
    spawnable: Vec<Vec<Entity>>,
    configs: Vec<Record>,
    tests: Vec<Block>,
    /// An error has kept some entities out.
    is_partial: bool,
}

/// The built-in declarations, with those that only the compiler reads.
pub fn registry() -> Registry {
    let mut registry = Registry::built_in();
    for declaration in [Without::declaration(), presets::Choice::declaration(), testing::Settings::declaration()] {
        let is_new = registry.add(declaration);
        debug_assert!(is_new);
    }
    registry
}

/// Checks `inputs`, adding every mistake to `diagnostics`, which then need to [`settle`](crate::settle).
/// The stages hold whatever could be understood, even after errors.
pub fn check(
    sources: &mut Sources,
    inputs: &[Input],
    setup: Setup,
    mut index: Option<&mut Index>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Stage> {
    let files: Vec<FileId> = inputs.iter().map(|input| input.file()).collect();
    let mut trees = Trees::load(&files, sources, setup.includes, diagnostics);
    Preset::ALL.iter().for_each(|&preset| trees.add_built_in(Sources::of_preset(preset), preset.text()));
    files
        .iter()
        .filter(|&&file| sources.get(file).text.is_none())
        .for_each(|&model| trees.add_built_in(model, MODEL_STAGE));

    let mut expansions = std::mem::take(&mut sources.expansions);
    let mut for_all = Vec::new();
    let mut layered: Vec<(Input, Vec<Contents>)> = Vec::new();
    let mut read = |file: FileId, diagnostics: &mut Vec<Diagnostic>| {
        Checker::new(setup, sources, &trees, file, &mut expansions, index.as_deref_mut(), diagnostics).file()
    };
    for &input in inputs {
        let mut contents = read(input.file(), diagnostics);
        match (input, layered.last_mut()) {
            (Input::Config(_), Some((_, layers))) => layers.push(contents),
            (Input::Config(_), None) => {
                contents.tests.iter_mut().for_each(|block| block.is_shared = true);
                for_all.push(contents);
            }
            (Input::Scene(_), _) => layered.push((input, for_all.iter().cloned().chain([contents]).collect())),
            // The built-in settings are only defaults, so every config overrides them.
            (Input::Model(_), _) => layered.push((input, [contents].into_iter().chain(for_all.clone()).collect())),
        }
    }
    for (input, layers) in &mut layered {
        let blocks = layers.iter().flat_map(|layer| &layer.configs).filter(|each| each.name() == presets::Choice::NAME);
        if let Some(preset) = blocks.rev().find_map(|block| block.read::<presets::Choice>().name).or(setup.preset) {
            let above_model_stage = usize::from(matches!(input, Input::Model(_)));
            layers.insert(above_model_stage, read(Sources::of_preset(preset), diagnostics));
        }
    }
    sources.expansions = expansions;

    let mut stages: Vec<Stage> = Vec::new();
    for (input, layers) in layered {
        let (mut stage, tests) = new_stage(input, layers, sources, setup.registry);
        relations::resolve(&mut stage, diagnostics);
        testing::resolve(&mut stage, &tests, sources, diagnostics);
        index.iter_mut().for_each(|index| index.note_stage(&stage, &Directory::new(&stage), sources));
        lighting::settle_shadows(&mut stage);
        rules::stage(&stage, diagnostics);
        if stages.iter().any(|earlier| earlier.name == stage.name) {
            let message = format!("two stages are named `{}`", stage.name);
            let help = "a stage is named after its file, so rename one file or build them apart";
            diagnostics.push(Diagnostic::new(Code::BadInputs, stage.span, message).help(help));
        }
        stages.push(stage);
    }
    stages
}

/// Returns the stage's test blocks too.
fn new_stage(input: Input, layers: Vec<Contents>, sources: &Sources, registry: &Registry) -> (Stage, Vec<Block>) {
    let file = input.file();
    let (span, path) = (file.span(&(0..0)), &sources.get(file).path);
    let is_for_compiler = |name: &str| [presets::Choice::NAME, testing::Settings::NAME].contains(&name);
    let configs = registry.with_role(Role::Config).filter(|config| !is_for_compiler(&config.name));
    let mut stage = Stage {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        span,
        entities: Vec::new(),
        placed_count: 0,
        links: Vec::new(),
        is_partial: layers.iter().any(|layer| layer.is_partial),
        configs: configs.map(|config| Record::new(config, span)).collect(),
        is_bare_model: matches!(input, Input::Model(_)),
        tests: Vec::new(),
        file_patterns: Vec::new(),
    };
    if stage.is_bare_model {
        stage.entities.extend(model_entity(&stage.name, span, path, registry));
    }
    let (mut tests, mut spawnable) = (Vec::new(), Vec::<Vec<Entity>>::new());
    for contents in layers {
        append(&mut stage, contents.entities);
        for prefab in contents.spawnable {
            spawnable.retain(|earlier| earlier[0].name != prefab[0].name);
            spawnable.push(prefab);
        }
        tests.extend(contents.tests);
        for block in &contents.configs {
            if let Some(config) = stage.configs.iter_mut().find(|config| config.name() == block.name()) {
                config.override_with(block);
            }
        }
    }
    stage.placed_count = stage.entities.len();
    spawnable.into_iter().for_each(|prefab| append(&mut stage, prefab));
    if stage.is_bare_model {
        show_chosen_environment(&mut stage, file);
    }
    (stage, tests)
}

fn append(stage: &mut Stage, entities: Vec<Entity>) {
    let first = stage.entities.len() as u32;
    stage
        .entities
        .extend(entities.into_iter().map(|entity| Entity { outer: entity.outer.map(|outer| outer + first), ..entity }));
}

fn model_entity(name: &str, span: Span, path: &Path, registry: &Registry) -> Option<Entity> {
    let mut model = Record::new(registry.get(Model::NAME)?, span);
    let field = model.declaration.field_index("path")?;
    model.values[field] = Value::Text(path.file_name()?.to_string_lossy().into_owned());
    model.files.push((field, path.to_owned()));
    Some(Entity { name: name.to_owned(), span, outer: None, components: vec![model] })
}

/// A bare model has a plain background only until a config gives it another environment.
fn show_chosen_environment(stage: &mut Stage, model: FileId) -> Option<()> {
    let environment = stage.configs.iter_mut().find(|config| config.name() == Environment::NAME)?;
    let is_built_in = |field| environment.origin(field).is_some_and(|origin| origin.file == model);
    if is_built_in("background") && !is_built_in("sky") {
        environment.values[environment.declaration.field_index("background")?] = Value::Unset;
    }
    Some(())
}
