//! The one model type. Every importer produces it and every baker starts from it.
//!
//! It is in metres, +Y up and right-handed, with counter-clockwise front faces and the UV origin
//! at the top left. Importers convert, so that nothing later knows a file's format.

use crate::animation::Clip;
use bloss_bundle::Bounds;
use bloss_bundle::assets::{Material, compose_hierarchy};
use glam::{Affine3A, Quat, Vec3};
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

    /// Its scale, rotation and translation. Any shear is lost.
    pub fn parts(self) -> (Vec3, Quat, Vec3) {
        match self {
            Self::Parts { translation, rotation, scale } => (scale, rotation, translation),
            Self::Matrix(matrix) => matrix.to_scale_rotation_translation(),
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

/// Indexed triangles. Each attribute is either empty or has one value per position.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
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

/// An image that is still encoded, so that a cached texture costs no decoding.
#[derive(Clone, Debug)]
pub struct Image {
    /// A path from the model's folder, or `#name` for an image inside the model.
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
}

impl Model {
    /// Each node's transform into the model's space.
    pub fn node_transforms(&self) -> Vec<Affine3A> {
        compose_hierarchy(self.nodes.iter().map(|node| (node.parent, node.transform.matrix())))
    }

    /// Counts each mesh once, however many nodes show it.
    pub fn triangle_count(&self) -> u64 {
        let primitives = self.meshes.iter().flat_map(|mesh| &mesh.primitives);
        primitives.map(|primitive| primitive.geometry.indices.len() as u64 / 3).sum()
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
        let bounds_of = |(transform, geometry): (Affine3A, Arc<Geometry>)| {
            Bounds::around(
                geometry
                    .indices
                    .iter()
                    .map(|&index| transform.transform_point3(geometry.positions[index as usize].into())),
            )
        };
        self.placed_geometry().into_iter().filter_map(bounds_of).reduce(Bounds::union)
    }

    pub fn flip_uvs(&mut self) {
        for primitive in self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            let geometry = Arc::make_mut(&mut primitive.geometry);
            geometry.uvs.iter_mut().flatten().for_each(|uv| uv[1] = 1.0 - uv[1]);
            geometry.tangents.iter_mut().for_each(|tangent| tangent[3] = -tangent[3]);
        }
    }
}
