//! Finds the assets that stages use, imports each once, and lists the steps that bake them.

mod attachments;
mod clips;
mod colliders;
mod dressing;
mod environment;
mod illumination;
mod layers;
mod links;
mod media;
mod mentions;
mod models;
mod motion;
mod navmeshes;
mod requests;
mod scripts;
mod shaders;
mod sprites;
mod terrains;
mod textures;
mod tracing;

pub use illumination::PlannedLight;

use crate::blob::Scratch;
use crate::collision::CollisionStep;
use crate::files::Files;
use crate::ibl::BrdfStep;
use crate::jobs::Jobs;
use crate::project::Projects;
use crate::{Options, Outline, Quality};
use bloss_bundle::assets;
use bloss_bundle::hierarchy::Link;
use bloss_bundle::script::Script;
use bloss_bundle::shader::Shader;
use bloss_bundle::sheet::SpriteSheet;
use bloss_bundle::stage::{CollisionBinding, Drawable, Reference};
use bloss_scene::{Diagnostic, Sources, Span, Stage};
use std::collections::{BTreeSet, HashMap};

/// Every index of an asset in a plan is an index into its jobs, or into `clip_sections`.
#[derive(Default)]
pub struct Plan {
    pub jobs: Jobs,
    pub models: Vec<assets::Model>,
    pub shaders: Vec<Shader>,
    pub scripts: Vec<Script>,
    /// Those that scripts might put in a text.
    script_characters: BTreeSet<char>,
    /// Made as their models pass, and queued later in the order of their entities.
    colliders: HashMap<colliders::Wanted, CollisionStep>,
    pub sprite_sheets: Vec<SpriteSheet>,
    pub clip_sections: Vec<Vec<u8>>,
    /// One for each model, if fingerprints are being taken.
    pub outlines: Vec<Outline>,
    pub stages: Vec<StagePlan>,
}

#[derive(Default)]
pub struct StagePlan {
    pub drawables: Vec<Drawable>,
    pub collision_meshes: Vec<CollisionBinding>,
    pub links: Vec<Link>,
    /// Those of scripts' parameters.
    pub references: Vec<Reference>,
    pub environment: Option<u32>,
    pub navmesh: Option<u32>,
    pub illumination: Option<PlannedLight>,
    /// A script of it uses `navigation`.
    finds_paths: bool,
    /// The drawable and the node of the camera that a `model` asks for.
    pub model_camera: Option<(Drawable, usize)>,
    /// The asset that each component names, by where the component is written.
    pub assets: HashMap<Span, Asset>,
}

#[derive(Clone, Copy)]
pub enum Asset {
    Texture(u32),
    /// One that has the same index in the bundle.
    Other(u32),
}

/// What every part of planning reads.
pub struct Context<'a> {
    pub stages: &'a [Stage],
    pub files: &'a Files,
    pub projects: &'a Projects,
    pub options: &'a Options,
    pub quality: Quality,
    pub scratch: &'a Scratch,
}

impl Plan {
    pub fn new(context: &Context, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let stages = context.stages;
        let mut plan = Self { stages: stages.iter().map(|_| StagePlan::default()).collect(), ..Self::default() };
        let models = plan.add_models(context, diagnostics);
        plan.add_colliders(stages);
        plan.add_attachments(stages, &models, diagnostics);
        plan.add_links(stages, &models, diagnostics);
        plan.add_clips(context, &models, diagnostics);
        plan.add_scripts(context, sources, diagnostics);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            plan.add_navmeshes(stages);
        }
        plan.add_media(context, diagnostics);
        plan.add_sprites(context, diagnostics);
        plan.add_shaders(context, sources, diagnostics);
        for (stage, planned) in stages.iter().zip(&mut plan.stages) {
            match environment::step(stage, context) {
                Some((Ok(step), name, span)) => {
                    planned.environment = Some(plan.jobs.environments.add(step, &name, span) as u32)
                }
                Some((Err(problem), _, span)) => diagnostics.push(problem.at(span)),
                None => {}
            }
            plan.jobs.brdf.add(BrdfStep, "BRDF table", stage.span);
        }
        plan
    }
}
