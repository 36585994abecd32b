//! The compiler's steps, in order.

use crate::cache::Cache;
use crate::files::{Files, Fingerprints, Unsaved};
use crate::jobs::{Progress, Runner};
use crate::plan::Plan;
use crate::project::{Profile, Projects};
use crate::stamps::Stamps;
use crate::{Outline, inputs, pack};
use bloss_bundle::schema::Custom;
use bloss_scene::index::Index;
use bloss_scene::{Assets, Diagnostic, Preset, Setup, Sources, Stage};
use std::path::PathBuf;

/// How much time to spend on encoding. It changes pictures, never the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    Draft,
    #[default]
    Normal,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Check all that needs no asset file.
    Syntax,
    /// Also find every asset, but read none.
    Paths,
    /// Also read every asset, so that a build will not fail.
    Check,
    Bundle,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without it: the nearest folder with a `bloss.ron`, or else the working directory.
    pub root: Option<PathBuf>,
    /// Without it, the profile's.
    pub quality: Option<Quality>,
    /// One of the project's. Without it, the project's default.
    pub profile: Option<String>,
    /// `None` bakes everything afresh and stores nothing.
    pub cache_dir: Option<PathBuf>,
    /// Lies under the configs of every stage.
    pub preset: Option<Preset>,
    /// Fills in [`Compilation::fingerprints`] and [`Compilation::outlines`], at the cost of hashing every file.
    pub takes_fingerprints: bool,
    /// Fills in [`Compilation::index`].
    pub makes_index: bool,
    pub unsaved: Unsaved,
}

#[derive(Default)]
pub struct Compilation {
    pub sources: Sources,
    /// In the order of the files and of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// Whatever could be understood, even after errors.
    pub stages: Vec<Stage>,
    pub index: Index,
    /// The project's own.
    pub components: Vec<Custom>,
    /// Present if it was the goal and there was no error.
    pub bundle: Option<Vec<u8>>,
    /// Every file that was read, by its canonical path.
    pub dependencies: Vec<PathBuf>,
    pub fingerprints: Fingerprints,
    pub stamps: Stamps,
    /// What the options and the project come to.
    pub profile: Profile,
    /// One for each model of the bundle.
    pub outlines: Vec<Outline>,
    /// How many assets were baked, and how many came from the cache.
    pub baked: usize,
    pub cached: usize,
    /// Trouble with the cache, which costs time but does not change the bundle.
    pub cache_warning: Option<String>,
}

/// Compiles projects, scene files, configs and bare models, on the current rayon pool.
pub fn compile(paths: &[PathBuf], goal: Goal, options: &Options, progress: &dyn Progress) -> Compilation {
    let mut result = Compilation::default();
    let diagnostics = &mut result.diagnostics;
    let (files, mut projects) = (Files::new(options), Projects::default());
    let (chosen, profile) = projects.choose(paths, options, &files, &mut result.sources, diagnostics);
    let mut registry = bloss_scene::registry();
    result.components = projects.declare(&mut registry, &result.sources, diagnostics);
    let inputs = inputs::read(&chosen, goal, &files, &mut result.sources, diagnostics);
    let assets = (goal != Goal::Syntax).then_some(&files as &dyn Assets);
    let setup = Setup { registry: &registry, preset: options.preset, includes: &files, assets };
    let index = options.makes_index.then_some(&mut result.index);
    let stages = bloss_scene::check(&mut result.sources, &inputs, setup, index, diagnostics);
    // A scene that can lead to another is built with the rest of its project.
    let others = projects.other_stages(&stages);
    let is_sound = !diagnostics.iter().any(Diagnostic::is_error) && others.iter().all(|other| !paths.contains(other));
    if goal == Goal::Bundle && is_sound && !others.is_empty() && stages.iter().any(Stage::can_lead_on) {
        return compile(&[paths, &others].concat(), goal, options, progress);
    }
    projects.assign(&inputs, &files, &mut result.sources, diagnostics);

    if matches!(goal, Goal::Check | Goal::Bundle) {
        let plan = Plan::new(&stages, &files, &projects, options, profile.quality, &mut result.sources, diagnostics);
        diagnostics.extend(projects.idle_rules(&result.sources));
        if goal == Goal::Check || diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(plan.jobs.verify());
        } else {
            let cache = Cache::new(options.cache_dir.clone());
            let runner = Runner::new(&cache, progress);
            let baked = runner.run(&plan.jobs, diagnostics);
            result.bundle = baked.map(|baked| pack::bundle(&stages, &plan, baked, &result.components));
            (result.baked, result.cached) = runner.counts();
            result.cache_warning = cache.into_warning();
            result.outlines = plan.outlines;
        }
    }
    bloss_scene::settle(diagnostics, &result.sources);
    (result.dependencies, result.fingerprints, result.stamps) = files.finish();
    (result.stages, result.profile) = (stages, profile);
    result
}
