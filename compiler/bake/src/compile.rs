//! The compiler's steps, in order.

use crate::blob::Scratch;
use crate::cache::{Cache, RemoteCache};
use crate::files::{Files, Fingerprints, Unsaved};
use crate::jobs::{Step, Task};
use crate::pack::Unwritten;
use crate::picture::Tracing;
use crate::plan::{Context, Plan, PlannedLight};
use crate::progress::Progress;
use crate::project::{Profile, Projects};
use crate::runner::{Runner, Tally};
use crate::stamps::Stamps;
use crate::{Outline, inputs, pack};
use bloss_bundle::Bundle;
use bloss_bundle::schema::Custom;
use bloss_scene::index::Index;
use bloss_scene::{Assets, Diagnostic, Preset, Setup, Sources, Stage};
use std::path::PathBuf;
use std::sync::Arc;
use tracing::info_span;

/// How much time to spend on encoding and on light. It changes pictures, never the simulation.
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
    /// Bake only the i-th of n equal parts of the assets, counting from 1, into the cache.
    Shard(u32, u32),
}

impl Goal {
    pub(crate) fn bakes(self) -> bool {
        matches!(self, Self::Bundle | Self::Shard(..))
    }
}

/// What is done about global illumination.
#[derive(Clone, Default)]
pub enum Light {
    #[default]
    Baked,
    /// What the cache lacks is not waited for. That of the same stage in this bundle stands in.
    Postponed(Option<Bundle>),
    /// It is left out, and [`Compilation::tracings`] is filled in.
    Traced,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Without it: the nearest folder with a `bloss.ron`, or else the working directory.
    pub root: Option<PathBuf>,
    /// Without it, the profile's.
    pub quality: Option<Quality>,
    /// One of the project's. Without it, the project's default.
    pub profile: Option<String>,
    /// `None` bakes everything afresh and stores nothing.
    pub cache_dir: Option<PathBuf>,
    /// In bytes. Without it, [`USUAL_CACHE_LIMIT`](crate::USUAL_CACHE_LIMIT).
    pub cache_limit: Option<u64>,
    /// Is asked for what the cache lacks, and is sent what is baked.
    pub remote_cache: Option<Arc<RemoteCache>>,
    /// Lies under the configs of every stage.
    pub preset: Option<Preset>,
    /// Fills in [`Compilation::fingerprints`] and [`Compilation::outlines`], at the cost of hashing every file.
    pub takes_fingerprints: bool,
    /// Fills in [`Compilation::index`].
    pub makes_index: bool,
    pub unsaved: Unsaved,
    pub light: Light,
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
    pub bundle: Option<Unwritten>,
    /// Every file that was read, by its canonical path.
    pub dependencies: Vec<PathBuf>,
    pub fingerprints: Fingerprints,
    pub stamps: Stamps,
    /// What the options and the project come to.
    pub profile: Profile,
    /// One for each model of the bundle.
    pub outlines: Vec<Outline>,
    /// Some light was [postponed](Light::Postponed).
    pub lacks_light: bool,
    /// One for each stage.
    pub tracings: Vec<Tracing>,
    /// Of a shard. A bundle has its own.
    pub tally: Tally,
    /// Trouble with the cache, which costs time but does not change the bundle.
    pub cache_warnings: Vec<String>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Compiles projects, scene files, configs and bare models, on the current rayon pool.
pub fn compile(paths: &[PathBuf], goal: Goal, options: &Options, progress: &dyn Progress) -> Compilation {
    let mut result = Compilation::default();
    let diagnostics = &mut result.diagnostics;
    let mut cache = if goal.bakes() { Cache::new(options, paths) } else { Cache::default() };
    let (files, mut projects) = (Files::new(options).knowing(cache.earlier.files.clone()), Projects::default());
    let checking = info_span!("check the scenes").entered();
    let (chosen, profile) = projects.choose(paths, options, &files, &mut result.sources, diagnostics);
    let mut registry = bloss_scene::registry();
    result.components = projects.declare(&mut registry, &result.sources, diagnostics);
    let inputs = inputs::read(&chosen, goal, &files, &mut result.sources, diagnostics);
    let assets = (goal != Goal::Syntax).then_some(&files as &dyn Assets);
    let setup = Setup { registry: &registry, preset: options.preset, includes: &files, assets };
    let index = options.makes_index.then_some(&mut result.index);
    let stages = bloss_scene::check(&mut result.sources, &inputs, setup, index, diagnostics);
    drop(checking);
    // A scene that can lead to another is built with the rest of its project.
    let others = projects.other_stages(&stages);
    let is_sound = !diagnostics.iter().any(Diagnostic::is_error) && others.iter().all(|other| !paths.contains(other));
    if goal.bakes() && is_sound && !others.is_empty() && stages.iter().any(Stage::can_lead_on) {
        return compile(&[paths, &others].concat(), goal, options, progress);
    }
    projects.assign(&inputs, &files, &mut result.sources, diagnostics);

    if goal == Goal::Check || goal.bakes() {
        let scratch = Scratch::default();
        let context = Context {
            stages: &stages,
            files: &files,
            projects: &projects,
            options,
            quality: profile.quality,
            scratch: &scratch,
        };
        let mut plan = info_span!("plan").in_scope(|| Plan::new(&context, &mut result.sources, diagnostics));
        diagnostics.extend(projects.idle_rules(&result.sources));
        if goal == Goal::Check || diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(info_span!("check the assets").in_scope(|| plan.jobs.verify()));
        } else {
            let mut earlier = None;
            match &options.light {
                Light::Baked => plan.add_illumination(&context, |_| true),
                Light::Postponed(bundle) => {
                    plan.add_illumination(&context, |step| cache.load(&step.key()).is_ok());
                    earlier = bundle.as_ref();
                }
                Light::Traced => {
                    result.tracings = stages
                        .iter()
                        .zip(&plan.stages)
                        .map(|(stage, planned)| Tracing::new(stage, plan.describe_whole(stage, planned)))
                        .collect()
                }
            }
            result.lacks_light =
                plan.stages.iter().any(|stage| matches!(stage.illumination, Some(PlannedLight::Postponed)));
            let (shard, shards) = if let Goal::Shard(shard, shards) = goal { (shard, shards) } else { (1, 1) };
            let tasks: Vec<&dyn Task> =
                plan.jobs.tasks().into_iter().skip(shard as usize - 1).step_by(shards as usize).collect();
            let runner = Runner { cache: &cache, scratch: &scratch, progress, fills_remote: goal != Goal::Bundle };
            let (entries, tally) = runner.run(&tasks, diagnostics);
            (cache.record.files, result.cache_warnings) = (files.known_files(), cache.take_warnings());
            match entries.filter(|_| goal == Goal::Bundle).and_then(|entries| plan.jobs.outputs(entries)) {
                Some(baked) => {
                    let labels = tasks.iter().map(|task| task.label());
                    cache.record.steps =
                        labels.map(|each| (each.kind.to_owned(), each.name.clone(), each.key.clone())).collect();
                    let layout = info_span!("lay out")
                        .in_scope(|| pack::bundle(&stages, &plan, baked, &result.components, earlier));
                    result.bundle = Some(Unwritten { layout, cache, tally });
                }
                None => result.tally = tally,
            }
            result.outlines = plan.outlines;
        }
    }
    bloss_scene::settle(diagnostics, &result.sources);
    (result.dependencies, result.fingerprints, result.stamps) = files.finish();
    (result.stages, result.profile) = (stages, profile);
    result
}
