//! Finds the assets that stages use, imports each once, and lists the steps that bake them.

use crate::collision::CollisionStep;
use crate::files::{Files, canonical};
use crate::ibl::{BrdfStep, Daylight, EnvironmentSource, EnvironmentStep};
use crate::import::{self, shapes::UnitShape};
use crate::jobs::Jobs;
use crate::mesh::MeshStep;
use crate::model::Model;
use crate::texture::{TextureStep, Usage};
use crate::{Options, Outline, Quality, animation, rest_pose};
use bloss_bundle::assets::{self, Node, Part};
use bloss_bundle::components::{self, Collider, ColliderKind, DirLight, Shape};
use bloss_bundle::configs::Environment;
use bloss_bundle::orientation;
use bloss_bundle::stage::{CollisionBinding, Drawable};
use bloss_scene::{Diagnostic, Entity, Problem, Span, Stage};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Every mesh, texture, environment and collision index in a plan is an index into its jobs.
#[derive(Default)]
pub struct Plan {
    pub jobs: Jobs,
    pub models: Vec<assets::Model>,
    /// One for each model, if fingerprints are being taken.
    pub outlines: Vec<Outline>,
    pub stages: Vec<StagePlan>,
}

#[derive(Default)]
pub struct StagePlan {
    pub drawables: Vec<Drawable>,
    pub collision_meshes: Vec<CollisionBinding>,
    pub environment: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum ModelSource {
    File { path: PathBuf, flip_uvs: bool },
    Shape(UnitShape),
}

/// A model, with the first place that asks for it.
struct Request<'a> {
    source: ModelSource,
    name: String,
    span: Span,
    /// As found from the scene, which reads better in messages than the canonical path.
    file: Option<&'a Path>,
}

impl Plan {
    pub fn new(
        stages: &[Stage],
        files: &Files,
        root_of: impl Fn(Span) -> PathBuf + Sync,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let (mut plan, quality) = (Self::default(), options.quality);
        let requests = plan.find_models(stages);
        let imports: Vec<_> = requests.par_iter().map(|request| request.import(files, &root_of, options)).collect();
        let mut models = Vec::new();
        for (request, (mut model, problems)) in requests.iter().zip(imports) {
            diagnostics.extend(problems.into_iter().map(|problem| problem.within(&request.name).at(request.span)));
            let described = model.as_ref().map(|model| plan.add_model(model, request, quality));
            plan.models.push(described.unwrap_or_default());
            plan.outlines.extend(model.as_mut().and_then(|imported| imported.outline.take()));
            models.push(model.map(|imported| imported.model));
        }
        for (index, stage) in stages.iter().enumerate() {
            plan.add_colliders(index, stage, &models);
            match environment(stage, files) {
                Some((Ok(source), name, span)) => {
                    let job = plan.jobs.environments.add(EnvironmentStep { source, quality }, &name, span);
                    plan.stages[index].environment = Some(job as u32);
                }
                Some((Err(problem), _, span)) => diagnostics.push(problem.at(span)),
                None => {}
            }
            plan.jobs.brdf.add(BrdfStep, "BRDF table", stage.span);
        }
        plan
    }

    fn find_models<'a>(&mut self, stages: &'a [Stage]) -> Vec<Request<'a>> {
        let mut requests = Vec::new();
        let mut known = HashMap::new();
        for stage in stages {
            let mut drawables = Vec::new();
            for (entity, (request, scale)) in
                (0..).zip(&stage.entities).filter_map(|(id, entity)| Some((id, Request::of(entity)?)))
            {
                let model = *known.entry(request.source.clone()).or_insert_with(|| {
                    requests.push(request);
                    requests.len() as u32 - 1
                });
                drawables.push(Drawable { entity, model, scale });
            }
            self.stages.push(StagePlan { drawables, ..StagePlan::default() });
        }
        requests
    }

    fn add_model(&mut self, imported: &Imported, request: &Request, quality: Quality) -> assets::Model {
        let Imported { model, triangles, bounds, .. } = imported;
        let mut materials = model.materials.clone();
        for (baked, material) in materials.iter_mut().zip(&model.materials) {
            for map in &mut baked.maps {
                let image = &model.images[map.texture as usize];
                let step =
                    TextureStep { image: Arc::clone(&image.bytes), usage: Usage::of(map.slot, material), quality };
                map.texture = self.jobs.textures.add(step, &request.image_name(&image.name), request.span) as u32;
            }
        }
        let mut parts_of_mesh: HashMap<usize, Vec<Part>> = HashMap::new();
        let mut parts = |mesh: usize| {
            let queue = |primitive: &crate::model::Primitive| {
                let step = MeshStep::new(&primitive.geometry, &model.materials[primitive.material], quality);
                Part {
                    mesh: self.jobs.meshes.add(step, &request.name, request.span) as u32,
                    material: primitive.material as u32,
                }
            };
            parts_of_mesh
                .entry(mesh)
                .or_insert_with(|| model.meshes[mesh].primitives.iter().map(queue).collect())
                .clone()
        };
        let nodes = model.nodes.iter().map(|node| Node {
            name: node.name.clone(),
            parent: node.parent,
            transform: node.transform.matrix().to_cols_array(),
            parts: node.mesh.map(&mut parts).unwrap_or_default(),
        });
        assets::Model {
            source: request.name.clone(),
            is_shape: request.file.is_none(),
            triangles: *triangles,
            bounds: *bounds,
            nodes: nodes.collect(),
            materials,
            clips: model
                .clips
                .iter()
                .map(|clip| assets::Clip { name: clip.name.clone(), seconds: clip.seconds })
                .collect(),
        }
    }

    fn add_colliders(&mut self, index: usize, stage: &Stage, models: &[Option<Model>]) {
        let StagePlan { drawables, collision_meshes, .. } = &mut self.stages[index];
        let mut known = HashMap::new();
        for drawable in drawables {
            let record = stage.entities[drawable.entity as usize].record::<Collider>();
            let (Some(record), Some(model)) = (record, &models[drawable.model as usize]) else { continue };
            let kind @ (ColliderKind::Convex | ColliderKind::Mesh) = record.read::<Collider>().kind else { continue };
            let mesh = *known.entry((drawable.model, kind)).or_insert_with(|| {
                let step = CollisionStep { geometry: model.placed_geometry(), is_convex: kind == ColliderKind::Convex };
                self.jobs.collisions.add(step, &self.models[drawable.model as usize].source, record.span_of("kind"))
                    as u32
            });
            collision_meshes.push(CollisionBinding { entity: drawable.entity, mesh });
        }
    }
}

/// A model at rest, with the facts that describe its source.
struct Imported {
    model: Model,
    triangles: u64,
    bounds: bloss_bundle::Bounds,
    outline: Option<Outline>,
}

impl<'a> Request<'a> {
    /// What an entity draws, and the scale that sizes it.
    fn of(entity: &'a Entity) -> Option<(Self, [f32; 3])> {
        if let Some(record) = entity.record::<components::Model>() {
            let (components::Model { path, flip_uvs }, file) = (record.read(), record.file("path")?);
            let source = ModelSource::File { path: canonical(file), flip_uvs };
            return Some((Self { source, name: path.0, span: record.span_of("path"), file: Some(file) }, [1.0; 3]));
        }
        let record = entity.record::<Shape>().filter(|record| !record.has_errors)?;
        let shape: Shape = record.read();
        let (unit, scale) = UnitShape::of(&shape);
        Some((
            Self {
                source: ModelSource::Shape(unit),
                name: shape.kind.word().to_owned(),
                span: record.span,
                file: None,
            },
            scale,
        ))
    }

    /// The model, unless it failed, and the errors and warnings on the way.
    fn import(
        &self,
        files: &Files,
        root_of: &impl Fn(Span) -> PathBuf,
        options: &Options,
    ) -> (Option<Imported>, Vec<Problem>) {
        let mut problems = Vec::new();
        let model = match &self.source {
            ModelSource::Shape(shape) => Ok(shape.model()),
            ModelSource::File { path, flip_uvs } => {
                import::model(self.file.unwrap_or(path), &root_of(self.span), files, &mut problems).map(|mut model| {
                    if *flip_uvs {
                        model.flip_uvs();
                    }
                    model
                })
            }
        };
        let imported = model.and_then(|mut model| {
            let triangles = model.triangle_count();
            let outline = options.takes_fingerprints.then(|| Outline::of_source(&model));
            if let Some(pose) = options.pose {
                animation::pose(&mut model, pose);
            }
            rest_pose::freeze(&mut model);
            Ok(Imported { bounds: import::checked_bounds(&model, &mut problems)?, model, triangles, outline })
        });
        (imported.map_err(|error| problems.push(error)).ok(), problems)
    }

    fn image_name(&self, image: &str) -> String {
        match self.name.rsplit_once('/') {
            _ if image.starts_with('#') => format!("{}{image}", self.name),
            Some((folder, _)) => format!("{folder}/{image}"),
            None => image.to_owned(),
        }
    }
}

/// What a stage's lighting is baked from, with its name and place. A flat colour needs no baking.
fn environment(stage: &Stage, files: &Files) -> Option<(Result<EnvironmentSource, Problem>, String, Span)> {
    let record = stage.config_record::<Environment>()?;
    let config: Environment = record.read();
    if let Some(map) = config.map {
        return Some((files.read(record.file("map")?).map(EnvironmentSource::Panorama), map.0, record.span_of("map")));
    }
    let kind = config.sky?;
    let light =
        stage.entities.iter().find_map(|entity| Some((entity.get().unwrap_or_default(), entity.get::<DirLight>()?)));
    // The player turns the whole sky, so the sun is turned back to stay with its light.
    let to_sun = light.as_ref().map_or(-orientation::DEFAULT_SUN_DIRECTION.normalize(), |(transform, light)| {
        glam::Quat::from_rotation_y(-config.rotation.to_radians()) * -orientation::light_direction(transform, light)
    });
    let daylight =
        Daylight { to_sun: to_sun.into(), sun_lights_scene: light.is_none(), haze: config.haze, ground: config.ground };
    Some((Ok(EnvironmentSource::Daylight(daylight)), format!("{} sky", kind.word()), record.span_of("sky")))
}
