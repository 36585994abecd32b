//! The manifest: every baked asset, linked by index and shared by all stages.

use crate::Bounds;
use crate::components::AlphaMode;
use crate::font::Font;
use crate::mesh::{CollisionMesh, Mesh};
use crate::sound::Sound;
use crate::texture::Texture;
use glam::Affine3A;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The section of each stage.
    pub stages: Vec<u32>,
    pub models: Vec<Model>,
    pub meshes: Vec<Mesh>,
    pub textures: Vec<Texture>,
    pub environments: Vec<Environment>,
    pub collision_meshes: Vec<CollisionMesh>,
    pub fonts: Vec<Font>,
    pub sounds: Vec<Sound>,
    /// The texture that holds the split-sum scale and bias by view angle and roughness.
    pub brdf_table: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// The file as the scene names it, or the kind of a built-in shape.
    pub source: String,
    pub is_shape: bool,
    /// The source's triangles, each mesh counted once.
    pub triangles: u64,
    /// At rest.
    pub bounds: Bounds,
    /// Of its vertices as they are stored, if a stage draws them so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_bounds: Option<Bounds>,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    pub skins: Vec<Skin>,
    /// Its own, and then those that it borrows.
    pub clips: Vec<Clip>,
}

impl Model {
    pub fn bounds_as_drawn(&self, is_raw: bool) -> Bounds {
        self.raw_bounds.filter(|_| is_raw).unwrap_or(self.bounds)
    }

    /// Each node's transform into the model's space.
    pub fn node_transforms(&self) -> Vec<Affine3A> {
        compose_hierarchy(self.nodes.iter().map(|node| (node.parent, Affine3A::from_cols_array(&node.transform))))
    }
}

/// Multiplies out `(parent, local transform)` pairs in which parents come first.
pub fn compose_hierarchy(nodes: impl Iterator<Item = (Option<u32>, Affine3A)>) -> Vec<Affine3A> {
    let mut composed: Vec<Affine3A> = Vec::new();
    for (parent, local) in nodes {
        composed.push(parent.map_or(local, |parent| composed[parent as usize] * local));
    }
    composed
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    pub parent: Option<u32>,
    /// Relative to the parent: three axes, then the translation.
    pub transform: [f32; 12],
    pub parts: Vec<Part>,
    /// `transform` as scale, rotation and translation, if a clip moves the node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split_transform: Option<([f32; 3], [f32; 4], [f32; 3])>,
    /// Its joints place the parts in the model's space, whatever the node's own transform is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skin: Option<u32>,
    /// The weight at rest of each of the parts' morph targets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub morph_weights: Vec<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skin {
    /// Each joint's node, and the matrix that takes a mesh into that joint's space.
    pub joints: Vec<(u32, [f32; 12])>,
}

impl Skin {
    /// What takes a mesh into the model's space for each joint, given the nodes' transforms into it.
    pub fn matrices(&self, nodes: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        self.joints.iter().map(|(node, bind)| nodes[*node as usize] * Affine3A::from_cols_array(bind))
    }
}

/// A mesh of the manifest, drawn with one of the model's materials.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Part {
    pub mesh: u32,
    pub material: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    /// Of its channels. A clip without one moves nothing.
    #[serde(default)]
    pub section: Option<u32>,
    /// The file that it is borrowed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// A metallic-roughness material. Each factor multiplies its map.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Material {
    pub name: String,
    pub color: [f32; 3],
    pub alpha: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: [f32; 3],
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub unlit: bool,
    pub maps: Vec<Map>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [0.8; 3],
            alpha: 1.0,
            metallic: 0.0,
            roughness: 0.5,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            maps: Vec::new(),
        }
    }
}

impl Material {
    pub fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps.iter().find(|map| map.slot == slot)
    }
}

/// What a map is for, which also decides its colour space and format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Color,
    /// Baked with roughness in red and metalness in green.
    RoughnessMetallic,
    Normal,
    Occlusion,
    Emissive,
}

impl Slot {
    pub const ALL: [Self; 5] = [Self::Color, Self::RoughnessMetallic, Self::Normal, Self::Occlusion, Self::Emissive];
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Map {
    pub slot: Slot,
    pub texture: u32,
    pub uv_set: u32,
    /// Two rows that take `(u, v, 1)` to the sampled coordinates.
    pub uv_transform: [[f32; 3]; 2],
    pub sampler: Sampler,
}

impl Map {
    pub const UNTRANSFORMED: [[f32; 3]; 2] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    /// Magnified texels keep hard edges.
    pub pixelated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// Image-based lighting: three cube textures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Environment {
    pub sky: u32,
    /// Mip `m` of `n` is convolved with GGX of roughness `(m / (n - 1))^(4/3)`.
    pub specular: u32,
    /// Irradiance divided by π.
    pub irradiance: u32,
    /// Multiplies all three, so that a sun too bright for half floats keeps its energy.
    pub scale: f32,
}
