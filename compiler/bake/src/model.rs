//! The one model type. Every importer produces it and every baker starts from it.
//!
//! It is in metres, +Y up and right-handed, with counter-clockwise front faces and the UV origin
//! at the top left. Importers convert, so that nothing later knows a file's format.

use crate::import::image::Pixels;
use crate::terrain::Heights;
use bloss_bundle::Bounds;
use bloss_bundle::assets::{Lens, Light, Material, Slot, compose_hierarchy};
use bloss_bundle::clip::Channel;
use bloss_bundle::components::AlphaMode;
use bloss_bundle::mesh::Topology;
use bloss_scene::Span;
use glam::{Affine3A, Quat, Vec3};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    /// The `texture` of each map is an index into `images`.
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    /// What else the file offers, by name.
    pub scenes: Vec<String>,
    pub variants: Vec<String>,
    /// What its meshes were made from, if it is a terrain.
    pub terrain: Option<Arc<Heights>>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<u32>,
    pub transform: LocalTransform,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// The weight at rest of each of the mesh's morph targets.
    pub morph_weights: Vec<f32>,
    pub light: Option<Light>,
    pub camera: Option<Lens>,
    /// Custom properties, as JSON.
    pub extras: Option<String>,
}

impl Node {
    /// Whether a skin or a morph moves its mesh's vertices, even at rest.
    pub fn is_posed(&self) -> bool {
        self.skin.is_some() || self.morph_weights.iter().any(|&weight| weight != 0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum LocalTransform {
    /// The form that clips animate.
    Parts { translation: Vec3, rotation: Quat, scale: Vec3 },
    /// May hold shear, which has no such parts.
    Matrix(Affine3A),
}

impl Default for LocalTransform {
    fn default() -> Self {
        Self::Matrix(Affine3A::IDENTITY)
    }
}

impl LocalTransform {
    pub fn matrix(self) -> Affine3A {
        match self {
            Self::Parts { translation, rotation, scale } => {
                Affine3A::from_scale_rotation_translation(scale, rotation, translation)
            }
            Self::Matrix(matrix) => matrix,
        }
    }

    /// Its scale, rotation and translation. Any shear is lost, and so is the rotation at a scale of zero.
    pub fn parts(self) -> (Vec3, Quat, Vec3) {
        match self {
            Self::Parts { translation, rotation, scale } => (scale, rotation, translation),
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                (scale, if rotation.is_finite() { rotation } else { Quat::IDENTITY }, translation)
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
}

#[derive(Clone, Debug)]
pub struct Primitive {
    pub geometry: Arc<Geometry>,
    pub material: usize,
}

/// Indexed triangles, lines or points. Each attribute is either empty or has one value per position.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub topology: Topology,
    pub indices: Vec<u32>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// The bitangent is `cross(normal, tangent) * w`, and points up the image.
    pub tangents: Vec<[f32; 4]>,
    pub uvs: [Vec<[f32; 2]>; 2],
    /// Linear, with alpha.
    pub colors: Vec<[f32; 4]>,
    /// Any number of sets, each giving every vertex four more joints.
    pub influences: Vec<Influences>,
    pub morph_targets: Vec<MorphTarget>,
}

#[derive(Clone, Debug)]
pub struct Influences {
    /// Indices into the joints of the node's skin.
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// Offsets from the base shape.
#[derive(Clone, Debug)]
pub struct MorphTarget {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
}

#[derive(Clone, Debug)]
pub struct Skin {
    /// Each joint's node, and the matrix that takes the mesh into that joint's space.
    pub joints: Vec<(usize, Affine3A)>,
}

#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
}

/// An image that is still encoded, so that a cached texture costs no decoding.
#[derive(Clone, Debug)]
pub struct Image {
    /// Of each file that is laid into it. The first gives it its name.
    pub origins: Vec<Origin>,
    pub pixels: Pixels,
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// A path from the model's folder, or `#name` for an image inside the model.
    Model(String),
    /// A `material` component gives it.
    Scene { name: String, file: PathBuf, span: Span },
}

impl Origin {
    pub fn name(&self) -> &str {
        let (Self::Model(name) | Self::Scene { name, .. }) = self;
        name
    }
}

impl Geometry {
    pub fn triangle_count(&self) -> u64 {
        self.topology.triangles_in(self.indices.len()) as u64
    }

    /// The joints that move a vertex, of those that a skin has, with weights that add up to 1.
    pub fn joints_of(&self, vertex: usize, joint_count: usize) -> Vec<(u32, f32)> {
        let pairs = self.influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        let pairs = pairs.filter(|&(joint, weight)| (joint as usize) < joint_count && weight > 0.0);
        let total: f64 = pairs.clone().map(|(_, weight)| f64::from(weight)).sum();
        pairs.map(|(joint, weight)| (joint, (f64::from(weight) / total) as f32)).collect()
    }
}

impl Model {
    /// Each node's transform into the model's space.
    pub fn node_transforms(&self) -> Vec<Affine3A> {
        compose_hierarchy(self.nodes.iter().map(|node| (node.parent, node.transform.matrix())))
    }

    /// Counts each mesh once, however many nodes show it.
    pub fn triangle_count(&self) -> u64 {
        let primitives = self.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let mut seen = HashSet::new();
        let distinct = primitives.filter(|primitive| seen.insert(Arc::as_ptr(&primitive.geometry)));
        distinct.map(|primitive| primitive.geometry.triangle_count()).sum()
    }

    /// The geometry of every node, with the transform that places it in the model.
    pub fn placed_geometry(&self) -> Vec<(Affine3A, Arc<Geometry>)> {
        let placed = self.nodes.iter().zip(self.node_transforms());
        let meshes = placed.filter_map(|(node, transform)| Some((transform, &self.meshes[node.mesh?])));
        meshes
            .flat_map(|(transform, mesh)| {
                mesh.primitives.iter().map(move |each| (transform, Arc::clone(&each.geometry)))
            })
            .collect()
    }

    pub fn bounds(&self) -> Option<Bounds> {
        let mut known: HashMap<*const Geometry, Vec<bool>> = HashMap::new();
        let bounds_of = |(transform, geometry): (Affine3A, Arc<Geometry>)| {
            // Most vertices are named several times, and some may not be at all.
            let is_used = known.entry(Arc::as_ptr(&geometry)).or_insert_with(|| {
                let mut is_used = vec![false; geometry.positions.len()];
                geometry.indices.iter().for_each(|&index| is_used[index as usize] = true);
                is_used
            });
            let used = geometry.positions.iter().zip(is_used.iter()).filter(|(_, is_used)| **is_used);
            Bounds::around(used.map(|(&position, _)| transform.transform_point3(position.into())))
        };
        self.placed_geometry().into_iter().filter_map(bounds_of).reduce(Bounds::union)
    }

    /// Leaves of each material only what its textures say.
    pub fn drop_material_factors(&mut self) {
        for material in &mut self.materials {
            let (plain, has) = (Material::default(), |slot| material.map(slot).is_some());
            let unless_mapped = |slot, factor| if has(slot) { 1.0 } else { factor };
            *material = Material {
                color: plain.color.map(|part| unless_mapped(Slot::Color, part)),
                emissive: [unless_mapped(Slot::Emissive, 0.0); 3],
                metallic: if has(Slot::RoughnessMetallic) { material.metallic.ceil() } else { plain.metallic },
                roughness: unless_mapped(Slot::RoughnessMetallic, plain.roughness),
                alpha_mode: if has(Slot::Color) { AlphaMode::Mask } else { AlphaMode::Opaque },
                name: material.name.clone(),
                maps: material.maps.iter().copied().filter(|map| Slot::BASIC.contains(&map.slot)).collect(),
                ..plain
            };
        }
        let primitives = self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives);
        for primitive in primitives.filter(|primitive| !primitive.geometry.colors.is_empty()) {
            Arc::make_mut(&mut primitive.geometry).colors.clear();
        }
    }

    /// Turns and scales all of the model, by putting a new root above it.
    pub fn place_under_root(&mut self, rotation: Quat, scale: f32) {
        for node in &mut self.nodes {
            node.parent = Some(node.parent.map_or(0, |parent| parent + 1));
            node.light.iter_mut().flat_map(|light| &mut light.range).for_each(|range| *range *= scale);
            match &mut node.camera {
                Some(Lens::Perspective { near, far, .. }) => {
                    far.iter_mut().chain([near]).for_each(|distance| *distance *= scale)
                }
                Some(Lens::Orthographic { half_size, near, far }) => {
                    half_size.iter_mut().chain([near, far]).for_each(|length| *length *= scale)
                }
                None => {}
            }
        }
        self.skins.iter_mut().flat_map(|skin| &mut skin.joints).for_each(|(node, _)| *node += 1);
        self.clips.iter_mut().flat_map(|clip| &mut clip.channels).for_each(|channel| channel.node += 1);
        let transform = LocalTransform::Parts { translation: Vec3::ZERO, rotation, scale: Vec3::splat(scale) };
        self.nodes.insert(0, Node { transform, ..Node::default() });
    }

    pub fn flip_uvs(&mut self) {
        for primitive in self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            let geometry = Arc::make_mut(&mut primitive.geometry);
            geometry.uvs.iter_mut().flatten().for_each(|uv| uv[1] = 1.0 - uv[1]);
            geometry.tangents.iter_mut().for_each(|tangent| tangent[3] = -tangent[3]);
        }
    }
}
