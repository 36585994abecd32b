//! The bake steps of a build, each distinct one once.

use crate::blob::{Blob, Digest};
use crate::cache::{Entry, Key};
use crate::collision::CollisionStep;
use crate::font::FontStep;
use crate::generated::GeneratedStep;
use crate::ibl::{BrdfStep, EnvironmentStep};
use crate::illumination::IlluminationStep;
use crate::mesh::MeshStep;
use crate::navmesh::NavmeshStep;
use crate::progress::{Progress, Watch};
use crate::sound::SoundStep;
use crate::texture::TextureStep;
use bloss_bundle::cbor::encode;
use bloss_scene::{Diagnostic, Problem, Span};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::sync::Arc;

/// A step's output, most of which is bytes that go into the bundle as they are.
pub trait Bulky {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>>;
}

/// A pure function from inputs and settings to a baked asset.
pub trait Step: Send + Sync + 'static {
    type Output: Bulky + Serialize + DeserializeOwned;

    fn key(&self) -> Key;

    fn run(&self) -> Result<Self::Output, Problem>;

    /// `run`, for a step that is long enough to tell of its progress.
    fn run_watched(&self, _watch: Watch) -> Result<Self::Output, Problem> {
        self.run()
    }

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
    pub label: Label,
}

pub struct Label {
    pub key: Key,
    /// The asset, as the scene names it.
    pub name: String,
    pub kind: &'static str,
    /// The first place in a scene that asks for it.
    span: Span,
}

impl Label {
    pub fn diagnose(&self, problems: Vec<Problem>) -> impl Iterator<Item = Diagnostic> {
        problems.into_iter().map(|problem| problem.within(&self.name).at(self.span))
    }
}

/// A job of any kind.
pub trait Task: Send + Sync {
    fn label(&self) -> &Label;

    fn bake(&self, progress: &dyn Progress) -> Result<Entry, Problem>;

    /// `None` if the entry is not one that this could have baked.
    fn warnings(&self, entry: &Entry) -> Option<Vec<Problem>>;
}

impl<S: Step> Task for Job<S> {
    fn label(&self) -> &Label {
        &self.label
    }

    fn bake(&self, progress: &dyn Progress) -> Result<Entry, Problem> {
        let _span = tracing::info_span!("bake", kind = %self.label.kind, asset = %self.label.name).entered();
        let mut output = self.step.run_watched(Watch::new(progress, &self.label.name))?;
        let bulk = output.bulk().into_iter().map(|bytes| std::mem::take(bytes).into()).collect();
        Ok(Entry { facts: encode(&output), bulk })
    }

    fn warnings(&self, entry: &Entry) -> Option<Vec<Problem>> {
        let mut output: S::Output = entry.decode()?;
        (output.bulk().len() == entry.bulk.len()).then(|| S::warnings(&output))
    }
}

/// The bytes of one section of the bundle.
#[derive(Clone)]
pub struct Piece {
    pub blob: Blob,
    /// The task that can make it again, and which of its bulk this is.
    pub maker: Option<(Arc<dyn Task>, usize)>,
}

impl From<Vec<u8>> for Piece {
    fn from(bytes: Vec<u8>) -> Self {
        Self { blob: bytes.into(), maker: None }
    }
}

/// What a job has made.
pub struct Done<S: Step> {
    pub name: String,
    /// Its bulk is empty, and in `pieces`.
    pub output: S::Output,
    pieces: std::vec::IntoIter<Piece>,
}

impl<S: Step> Done<S> {
    fn new(job: &Arc<Job<S>>, entry: Entry) -> Option<Self> {
        let (output, task) = (entry.decode()?, || Arc::clone(job) as Arc<dyn Task>);
        let pieces = entry.bulk.into_iter().zip(0..).map(|(blob, index)| Piece { blob, maker: Some((task(), index)) });
        Some(Self { name: job.label.name.clone(), output, pieces: Vec::from_iter(pieces).into_iter() })
    }

    /// They come in the order of the output's [`bulk`](Bulky::bulk).
    pub fn next_piece(&mut self) -> Piece {
        self.pieces.next().expect("an entry's bulk has been counted")
    }
}

/// Distinct steps of one kind, in the order that they were first asked for.
pub struct Queue<S> {
    pub jobs: Vec<Arc<Job<S>>>,
    kind: &'static str,
    by_key: HashMap<Digest, usize>,
}

impl<S: Step> Queue<S> {
    /// Returns the index that the step's output will have.
    pub fn add(&mut self, step: S, name: &str, span: Span) -> usize {
        let key = step.key();
        *self.by_key.entry(key.digest).or_insert_with(|| {
            self.jobs.push(Arc::new(Job { step, label: Label { key, name: name.to_owned(), kind: self.kind, span } }));
            self.jobs.len() - 1
        })
    }

    fn verify(&self) -> Vec<Diagnostic> {
        let problems = |job: &Job<S>| job.step.verify().unwrap_or_else(|error| vec![error]);
        self.jobs.par_iter().flat_map_iter(|job| job.label.diagnose(problems(job))).collect()
    }
}

/// Declares a queue for each kind of step, and what is done with all of them alike.
macro_rules! queues {
    ($($queue:ident: $step:ty = $kind:literal,)+) => {
        pub struct Jobs {
            $(pub $queue: Queue<$step>,)+
        }

        /// The outputs of [`Jobs`], queue by queue and index by index.
        pub struct Baked {
            $(pub $queue: Vec<Done<$step>>,)+
        }

        impl Default for Jobs {
            fn default() -> Self {
                Self { $($queue: Queue { jobs: Vec::new(), kind: $kind, by_key: HashMap::new() },)+ }
            }
        }

        impl Jobs {
            pub fn verify(&self) -> Vec<Diagnostic> {
                [$(self.$queue.verify()),+].concat()
            }

            pub fn tasks(&self) -> Vec<&dyn Task> {
                std::iter::empty()$(.chain(self.$queue.jobs.iter().map(|job| &**job as &dyn Task)))+.collect()
            }

            /// `entries` are those of the [`tasks`](Self::tasks).
            pub fn outputs(&self, entries: Vec<Entry>) -> Option<Baked> {
                let mut entries = entries.into_iter();
                Some(Baked {
                    $($queue: self.$queue.jobs.iter().map(|job| Done::new(job, entries.next()?)).collect::<Option<_>>()?,)+
                })
            }
        }
    };
}

// They start in this order. Those that are long and use one core come before those that can fill the gaps.
queues! {
    navmeshes: NavmeshStep = "navmesh",
    environments: EnvironmentStep = "environment",
    sounds: SoundStep = "sound",
    collisions: CollisionStep = "collider",
    meshes: MeshStep = "mesh",
    fonts: FontStep = "font",
    generated: GeneratedStep = "texture",
    textures: TextureStep = "texture",
    brdf: BrdfStep = "texture",
    illumination: IlluminationStep = "light",
}
