//! The models and shapes that stages draw, and the colliders that follow them.

use super::{Context, Plan, StagePlan};
use crate::collision::CollisionStep;
use crate::files::canonical;
use crate::import::{self, shapes::UnitShape};
use crate::mesh::MeshStep;
use crate::model::{self, Model};
use crate::texture::{TextureStep, Usage};
use crate::{Outline, Quality, rest_pose};
use bloss_bundle::assets::{self, Node, Part, Skin};
use bloss_bundle::components::{self, Collider, ColliderKind, Shape, StateMachine};
use bloss_bundle::configs::Import;
use bloss_bundle::stage::{CollisionBinding, Drawable};
use bloss_scene::{Diagnostic, Entity, Problem, Span, Stage};
use glam::Affine3A;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, Hash)]
enum ModelSource {
    File { path: PathBuf, flip_uvs: bool, material_factors: bool },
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
    /// Returns each model as it was imported, unless that failed.
    pub(super) fn add_models(&mut self, context: &Context, diagnostics: &mut Vec<Diagnostic>) -> Vec<Option<Model>> {
        let requests = self.find_models(context.stages);
        let imports: Vec<_> = requests.par_iter().map(|request| request.import(context)).collect();
        let mut models = Vec::new();
        for (request, (mut model, problems)) in requests.iter().zip(imports) {
            diagnostics.extend(problems.into_iter().map(|problem| problem.within(&request.name).at(request.span)));
            let described = model.as_ref().map(|model| self.add_model(model, request, context.options.quality));
            self.models.push(described.unwrap_or_default());
            self.outlines.extend(model.as_mut().and_then(|imported| imported.outline.take()));
            models.push(model.map(|imported| imported.model));
        }
        for raw in self.stages.iter().flat_map(|stage| &stage.drawables).filter(|drawable| drawable.is_raw) {
            let (bounds, model) = (&mut self.models[raw.model as usize].raw_bounds, &models[raw.model as usize]);
            *bounds = bounds.or_else(|| rest_pose::raw(model.as_ref()?).bounds());
        }
        context.stages.iter().enumerate().for_each(|(index, stage)| self.add_colliders(index, stage, &models));
        models
    }

    fn find_models<'a>(&mut self, stages: &'a [Stage]) -> Vec<Request<'a>> {
        let (mut requests, mut known) = (Vec::new(), HashMap::new());
        for (stage, planned) in stages.iter().zip(&mut self.stages) {
            let settings: Import = stage.config();
            for (id, entity) in (0..).zip(&stage.entities) {
                let Some((request, scale)) = Request::of(entity, &settings) else { continue };
                let is_raw =
                    !settings.static_nodes && request.file.is_some() && entity.record::<StateMachine>().is_none();
                let model = *known.entry(request.source.clone()).or_insert_with(|| {
                    requests.push(request);
                    requests.len() as u32 - 1
                });
                planned.drawables.push(Drawable { entity: id, model, scale, is_raw });
            }
        }
        requests
    }

    fn add_model(&mut self, imported: &Imported, request: &Request, quality: Quality) -> assets::Model {
        let Imported { model, triangles, bounds, .. } = imported;
        let mut materials = model.materials.clone();
        for (baked, material) in materials.iter_mut().zip(&model.materials) {
            for map in &mut baked.maps {
                let image = &model.images[map.texture as usize];
                let step = TextureStep { pixels: image.pixels.clone(), usage: Usage::of(map.slot, material), quality };
                map.texture = self.jobs.textures.add(step, &request.image_name(&image.name), request.span) as u32;
            }
        }
        let mut parts_of_mesh: HashMap<(usize, Option<usize>), Vec<Part>> = HashMap::new();
        let mut parts = |mesh: usize, joint_count: Option<usize>| {
            let queue = |primitive: &model::Primitive| {
                let step =
                    MeshStep::new(&primitive.geometry, &model.materials[primitive.material], joint_count, quality);
                Part {
                    mesh: self.jobs.meshes.add(step, &request.name, request.span) as u32,
                    material: primitive.material as u32,
                }
            };
            let known = parts_of_mesh.entry((mesh, joint_count));
            known.or_insert_with(|| model.meshes[mesh].primitives.iter().map(queue).collect()).clone()
        };
        let (skins, skin_of_node) = skins(model);
        let nodes = model.nodes.iter().zip(skin_of_node).map(|(node, skin)| {
            let primitives = node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives);
            let targets = primitives.map(|primitive| primitive.geometry.morph_targets.len()).max().unwrap_or(0);
            let joint_count = node.skin.map(|skin| model.skins[skin].joints.len());
            Node {
                name: node.name.clone(),
                parent: node.parent,
                transform: node.transform.matrix().to_cols_array(),
                parts: node.mesh.map(|mesh| parts(mesh, joint_count)).unwrap_or_default(),
                split_transform: None,
                skin,
                morph_weights: (0..targets)
                    .map(|target| node.morph_weights.get(target).copied().unwrap_or(0.0))
                    .collect(),
            }
        });
        assets::Model {
            source: request.name.clone(),
            is_shape: request.file.is_none(),
            triangles: *triangles,
            bounds: *bounds,
            raw_bounds: None,
            nodes: nodes.collect(),
            materials,
            skins,
            clips: Vec::new(),
        }
    }

    fn add_colliders(&mut self, index: usize, stage: &Stage, models: &[Option<Model>]) {
        let StagePlan { drawables, collision_meshes, .. } = &mut self.stages[index];
        let mut known = HashMap::new();
        for drawable in drawables {
            let record = stage.entities[drawable.entity as usize].record::<Collider>();
            let (Some(record), Some(model)) = (record, &models[drawable.model as usize]) else { continue };
            let kind @ (ColliderKind::Convex | ColliderKind::Mesh) = record.read::<Collider>().kind else { continue };
            let mesh = *known.entry((drawable.model, kind, drawable.is_raw)).or_insert_with(|| {
                let still = if drawable.is_raw { rest_pose::raw(model) } else { rest_pose::frozen(model) };
                let step = CollisionStep { geometry: still.placed_geometry(), is_convex: kind == ColliderKind::Convex };
                self.jobs.collisions.add(step, &self.models[drawable.model as usize].source, record.span_of("kind"))
                    as u32
            });
            collision_meshes.push(CollisionBinding { entity: drawable.entity, mesh });
        }
    }
}

/// The skins, and each node's. A node with vertices that no joint moves is the last joint of its own.
fn skins(model: &Model) -> (Vec<Skin>, Vec<Option<u32>>) {
    let (mut skins, mut known) = (Vec::new(), HashMap::new());
    let skin_of_node = model.nodes.iter().enumerate().map(|(index, node)| {
        let (joints, primitives) = (&model.skins[node.skin?].joints, &model.meshes[node.mesh?].primitives);
        let has_loose_vertices = primitives.iter().any(|model::Primitive { geometry, .. }| {
            (0..geometry.positions.len()).any(|vertex| geometry.joints_of(vertex, joints.len()).is_empty())
        });
        let own = has_loose_vertices.then_some(index);
        Some(*known.entry((node.skin, own)).or_insert_with(|| {
            let joints = joints.iter().copied().chain(own.map(|node| (node, Affine3A::IDENTITY)));
            skins.push(Skin { joints: joints.map(|(node, bind)| (node as u32, bind.to_cols_array())).collect() });
            skins.len() as u32 - 1
        }))
    });
    let skin_of_node = skin_of_node.collect();
    (skins, skin_of_node)
}

/// A model, with the facts that describe its source.
struct Imported {
    model: Model,
    triangles: u64,
    bounds: bloss_bundle::Bounds,
    outline: Option<Outline>,
}

impl<'a> Request<'a> {
    /// What an entity draws, and the scale that sizes it.
    fn of(entity: &'a Entity, settings: &Import) -> Option<(Self, [f32; 3])> {
        if let Some(record) = entity.record::<components::Model>() {
            let (components::Model { path, flip_uvs }, file) = (record.read(), record.file("path")?);
            let source =
                ModelSource::File { path: canonical(file), flip_uvs, material_factors: settings.material_factors };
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
    fn import(&self, Context { files, root_of, options, .. }: &Context) -> (Option<Imported>, Vec<Problem>) {
        let mut problems = Vec::new();
        let model = match &self.source {
            ModelSource::Shape(shape) => Ok(shape.model()),
            ModelSource::File { path, .. } => {
                import::model(self.file.unwrap_or(path), &root_of(self.span), files, &mut problems)
            }
        };
        let imported = model.and_then(|mut model| {
            let triangles = model.triangle_count();
            if matches!(self.source, ModelSource::File { flip_uvs: true, .. }) {
                model.flip_uvs();
            }
            if matches!(self.source, ModelSource::File { material_factors: false, .. }) {
                model.drop_material_factors();
            }
            let outline = options.takes_fingerprints.then(|| Outline::of_source(&model));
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
