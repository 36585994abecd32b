//! The models and shapes that stages draw.

use super::dressing::{self, Dresser};
use super::layers::Layer;
use super::requests::{Imported, Request};
use super::{Context, Plan};
use crate::blob::Scratch;
use crate::held::HeldGeometry;
use crate::mesh::MeshStep;
use crate::model::{self, Geometry, Model};
use crate::{Outline, rest_pose};
use bloss_bundle::assets::{self, Node, Part, Skin};
use bloss_bundle::components::StateMachine;
use bloss_bundle::configs::Import;
use bloss_bundle::stage::Drawable;
use bloss_scene::{Code, Diagnostic, Problem};
use glam::Affine3A;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// One model of the bundle: the index of a request, and what `material` components bake into it.
type Dressed<'a> = (usize, Vec<Layer<'a>>);

/// Models are imported in waves of so many bytes of files for each thread, and at least one model each.
const WAVE_BYTES: u64 = 8 << 20;
/// In all stages, with a model counted for each entity that shows it.
const MOST_PIECES: usize = 1 << 26;

/// Its primitives, and its nodes that show none.
fn piece_count(model: &Model) -> usize {
    model.nodes.iter().map(|node| node.mesh.map_or(0, |mesh| model.meshes[mesh].primitives.len()).max(1)).sum()
}

fn too_many_pieces() -> Problem {
    let message = format!("with it, the entities show more than {MOST_PIECES} nodes and primitives in all");
    Problem::new(Code::TooLarge, message, "join its meshes before exporting, or show it fewer times")
}

/// Hashes and sets aside each geometry of one import once, however many steps use it.
pub struct Holder<'a> {
    scratch: &'a Scratch,
    /// Each keeps its address from being used again.
    held: HashMap<*const Geometry, (Arc<Geometry>, HeldGeometry)>,
}

impl Holder<'_> {
    pub fn hold(&mut self, geometry: &Arc<Geometry>) -> HeldGeometry {
        let new = || (Arc::clone(geometry), HeldGeometry::new(geometry, self.scratch));
        self.held.entry(Arc::as_ptr(geometry)).or_insert_with(new).1.clone()
    }
}

/// Imports the first of `requests`, and some more to keep the threads busy.
fn import_wave(requests: &[Request], context: &Context) -> Vec<(Option<Imported>, Vec<Diagnostic>)> {
    let size = |request: &Request| request.file.and_then(|file| file.metadata().ok()).map_or(0, |found| found.len());
    let (threads, mut bytes) = (rayon::current_num_threads(), 0);
    let fits = |(index, request): &(usize, &Request)| {
        bytes += size(request);
        *index < threads || *index < 8 * threads && bytes <= WAVE_BYTES * threads as u64
    };
    let count = requests.iter().enumerate().take_while(fits).count();
    requests[..count].par_iter().map(|request| request.import(context)).collect()
}

impl Plan {
    /// Returns each model without its meshes, unless importing it failed. Only a few have theirs at any time.
    pub(super) fn add_models(&mut self, context: &Context, diagnostics: &mut Vec<Diagnostic>) -> Vec<Option<Model>> {
        let (requests, wanted) = self.find_models(context);
        let (mut last_use, mut users) = (vec![0; requests.len()], vec![Vec::new(); wanted.len()]);
        wanted.iter().enumerate().for_each(|(model, (request, _))| last_use[*request] = model);
        for (stage, planned) in context.stages.iter().zip(&self.stages) {
            for &drawable in &planned.drawables {
                users[drawable.model as usize].push((&stage.entities[drawable.entity as usize], drawable));
            }
        }
        let (mut models, mut dresser, mut queued) = (Vec::new(), Dresser::new(context.files), HashMap::new());
        let mut imports: Vec<Option<(Imported, Holder)>> = Vec::new();
        let mut pieces = 0;
        for (&(index, ref layers), users) in wanted.iter().zip(users) {
            if index == imports.len() {
                for (imported, found) in import_wave(&requests[index..], context) {
                    imports.push(
                        imported.map(|imported| (imported, Holder { scratch: context.scratch, held: HashMap::new() })),
                    );
                    diagnostics.extend(found);
                }
            }
            let had_room = pieces <= MOST_PIECES;
            pieces += imports[index].as_ref().map_or(0, |(imported, _)| piece_count(&imported.model) * users.len());
            if pieces > MOST_PIECES {
                diagnostics.extend(had_room.then(|| requests[index].diagnose(too_many_pieces())));
                imports[index] = None;
            }
            let (request, Some((imported, holder))) = (&requests[index], &mut imports[index]) else {
                self.models.push(assets::Model::default());
                models.push(None);
                continue;
            };
            let model = dresser.dress(imported.model.clone(), layers, diagnostics);
            let materials = self.add_textures(&model, request, context, &mut queued, diagnostics);
            let mut described = assets::Model { materials, ..self.add_meshes(&model, imported, request, holder) };
            for (entity, drawable) in &users {
                diagnostics.extend(dressing::unknown_names(entity, &described));
                self.prepare_collider(entity, drawable, &model, holder);
            }
            if users.iter().any(|(_, drawable)| drawable.is_raw) {
                described.raw_bounds = rest_pose::raw(&model).bounds();
                diagnostics.extend(imported.settings.correction.map(|_| {
                    let help = "`static_nodes: false` draws vertices as they are stored; use the entity's `transform`";
                    request.diagnose(Problem::new(
                        Code::NoEffect,
                        "the `scale` and `up` of its import rule have no effect",
                        help,
                    ))
                }));
            }
            self.outlines.extend(context.options.takes_fingerprints.then(|| Outline::of_source(&model)));
            self.models.push(described);
            imports[index].take_if(|_| last_use[index] == models.len());
            models.push(Some(Model { meshes: Vec::new(), terrain: None, ..model }));
        }
        models
    }

    fn find_models<'a>(&mut self, context: &Context<'a>) -> (Vec<Request<'a>>, Vec<Dressed<'a>>) {
        let (mut requests, mut known_sources) = (Vec::new(), HashMap::new());
        let (mut wanted, mut known_looks) = (Vec::new(), HashMap::new());
        for (stage, planned) in context.stages.iter().zip(&mut self.stages) {
            let settings: Import = stage.config();
            for (id, entity) in (0..).zip(&stage.entities) {
                let Some((request, scale)) = Request::of(entity, &settings, context) else { continue };
                let is_raw =
                    !settings.static_nodes && request.file.is_some() && entity.record::<StateMachine>().is_none();
                let index = *known_sources.entry(request.source.clone()).or_insert_with(|| {
                    requests.push(request);
                    requests.len() - 1
                });
                let layers = Layer::all_of(entity);
                let model =
                    *known_looks.entry((index, Vec::from_iter(layers.iter().map(Layer::key)))).or_insert_with(|| {
                        wanted.push((index, layers));
                        wanted.len() as u32 - 1
                    });
                planned.drawables.push(Drawable { entity: id, model, scale, is_raw, light_scale: None });
            }
        }
        (requests, wanted)
    }

    /// Describes all of the model but its materials and clips.
    fn add_meshes(
        &mut self,
        model: &Model,
        imported: &Imported,
        request: &Request,
        holder: &mut Holder,
    ) -> assets::Model {
        let mut parts_of_mesh: HashMap<(usize, Option<usize>), Vec<Part>> = HashMap::new();
        let mut parts = |mesh: usize, joint_count: Option<usize>| {
            let queue = |primitive: &model::Primitive| {
                let material = &model.materials[primitive.material];
                let step =
                    MeshStep::new(holder.hold(&primitive.geometry), material, joint_count, imported.settings.lods);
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
                light: node.light,
                camera: node.camera,
                extras: node.extras.clone(),
            }
        });
        assets::Model {
            source: request.name.clone(),
            is_shape: request.file.is_none() && model.terrain.is_none(),
            triangles: imported.triangles,
            bounds: imported.bounds,
            nodes: nodes.collect(),
            skins,
            scenes: if model.scenes.len() > 1 { model.scenes.clone() } else { Vec::new() },
            variants: model.variants.clone(),
            ..assets::Model::default()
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
