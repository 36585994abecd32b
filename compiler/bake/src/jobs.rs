//! Runs bake steps in parallel, each distinct one once, through the cache.

use crate::cache::{Cache, Key};
use crate::collision::CollisionStep;
use crate::font::FontStep;
use crate::generated::GeneratedStep;
use crate::ibl::{BrdfStep, EnvironmentStep};
use crate::mesh::MeshStep;
use crate::navmesh::NavmeshStep;
use crate::sound::SoundStep;
use crate::texture::TextureStep;
use bloss_scene::{Diagnostic, Problem, Span};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Hears how baking advances. Its methods are called from several threads.
pub trait Progress: Sync {
    fn begin(&self, _steps: usize) {}
    fn started(&self, _asset: &str) {}
    fn finished(&self) {}
}

impl Progress for () {}

/// A pure function from inputs and settings to a baked asset.
pub trait Step: Sync {
    type Output: Serialize + DeserializeOwned + Send;

    fn key(&self) -> Key;

    fn run(&self) -> Result<Self::Output, Problem>;

    /// Finds what would make `run` fail, and what it would warn of, without the slow work.
    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        Ok(Vec::new())
    }

    /// Warnings come from the output, so that a cached build gives the same ones.
    fn warnings(_output: &Self::Output) -> Vec<Problem> {
        Vec::new()
    }
}

pub struct Job<S> {
    pub step: S,
    key: Key,
    /// The asset, as the scene names it.
    pub name: String,
    /// The first place in a scene that asks for it.
    span: Span,
}

impl<S> Job<S> {
    fn diagnose(&self, problems: Vec<Problem>) -> impl Iterator<Item = Diagnostic> {
        problems.into_iter().map(|problem| problem.within(&self.name).at(self.span))
    }
}

/// Distinct steps of one kind, in the order that they were first asked for.
pub struct Queue<S> {
    pub jobs: Vec<Job<S>>,
    by_key: HashMap<Key, usize>,
}

impl<S> Default for Queue<S> {
    fn default() -> Self {
        Self { jobs: Vec::new(), by_key: HashMap::new() }
    }
}

impl<S: Step> Queue<S> {
    /// Returns the index that the step's output will have.
    pub fn add(&mut self, step: S, name: &str, span: Span) -> usize {
        let key = step.key();
        *self.by_key.entry(key).or_insert_with(|| {
            self.jobs.push(Job { step, key, name: name.to_owned(), span });
            self.jobs.len() - 1
        })
    }

    fn verify(&self) -> Vec<Diagnostic> {
        let problems = |job: &Job<S>| job.step.verify().unwrap_or_else(|error| vec![error]);
        self.jobs.par_iter().flat_map_iter(|job| job.diagnose(problems(job))).collect()
    }
}

/// Declares a queue for each kind of step, and what is done with all of them alike.
macro_rules! queues {
    ($($queue:ident: $step:ty,)+) => {
        #[derive(Default)]
        pub struct Jobs {
            $(pub $queue: Queue<$step>,)+
        }

        /// The outputs of [`Jobs`], queue by queue and index by index.
        pub struct Baked {
            $(pub $queue: Outputs<$step>,)+
        }

        impl Jobs {
            pub fn verify(&self) -> Vec<Diagnostic> {
                [$(self.$queue.verify()),+].concat()
            }

            fn run(&self, runner: &Runner) -> Option<Baked> {
                runner.progress.begin([$(self.$queue.jobs.len()),+].iter().sum());
                $(let mut $queue = None;)+
                rayon::scope(|scope| {
                    $(scope.spawn(|_| $queue = runner.run_queue(&self.$queue));)+
                });
                Some(Baked { $($queue: $queue?,)+ })
            }
        }
    };
}

queues! {
    environments: EnvironmentStep,
    textures: TextureStep,
    generated: GeneratedStep,
    meshes: MeshStep,
    collisions: CollisionStep,
    navmeshes: NavmeshStep,
    brdf: BrdfStep,
    fonts: FontStep,
    sounds: SoundStep,
}

type Outputs<S> = Vec<<S as Step>::Output>;

pub struct Runner<'a> {
    cache: &'a Cache,
    progress: &'a dyn Progress,
    baked: AtomicUsize,
    cached: AtomicUsize,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl<'a> Runner<'a> {
    pub fn new(cache: &'a Cache, progress: &'a dyn Progress) -> Self {
        Self { cache, progress, baked: 0.into(), cached: 0.into(), diagnostics: Mutex::default() }
    }

    /// Runs every job, even after one has failed, so that all failures are reported together.
    pub fn run(&self, jobs: &Jobs, diagnostics: &mut Vec<Diagnostic>) -> Option<Baked> {
        let baked = jobs.run(self);
        diagnostics.append(&mut self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner));
        baked
    }

    fn run_queue<S: Step>(&self, queue: &Queue<S>) -> Option<Outputs<S>> {
        let outputs: Vec<_> = queue.jobs.par_iter().with_max_len(1).map(|job| self.run_job(job)).collect();
        outputs.into_iter().collect()
    }

    fn run_job<S: Step>(&self, job: &Job<S>) -> Option<S::Output> {
        self.progress.started(&job.name);
        let cached = self.cache.load(job.key);
        (if cached.is_some() { &self.cached } else { &self.baked }).fetch_add(1, Ordering::Relaxed);
        let result = cached.map_or_else(|| job.step.run().inspect(|output| self.cache.store(job.key, output)), Ok);
        let problems = result.as_ref().map_or_else(|error| vec![error.clone()], S::warnings);
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).extend(job.diagnose(problems));
        self.progress.finished();
        result.ok()
    }

    /// How many jobs were baked, and how many were found in the cache.
    pub fn counts(&self) -> (usize, usize) {
        (self.baked.load(Ordering::Relaxed), self.cached.load(Ordering::Relaxed))
    }
}
