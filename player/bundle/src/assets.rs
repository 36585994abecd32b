//! The manifest: every baked asset, linked by index and shared by all stages.

use crate::Bounds;
use crate::font::Font;
use crate::illumination::Illumination;
use crate::mesh::{CollisionMesh, Mesh};
use crate::schema::Custom;
use crate::script::Script;
use crate::shader::Shader;
use crate::sheet::SpriteSheet;
use crate::sound::Sound;
use crate::stage::Stage;
use crate::texture::Texture;
use glam::Affine3A;
use serde::{Deserialize, Serialize};

pub use crate::components::Wrap;
pub use crate::material::{Layers, Map, Material, Sampler, Slot};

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shaders: Vec<Shader>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sprite_sheets: Vec<SpriteSheet>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<Script>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub illuminations: Vec<Illumination>,
    /// The project's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Custom>,
    /// The texture that holds the split-sum scale and bias by view angle and roughness.
    pub brdf_table: u32,
}

impl Manifest {
    pub fn illumination_of(&self, stage: &Stage) -> Option<Illumination> {
        self.illuminations.get(stage.illumination? as usize).copied()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// The file as the scene names it, or the kind of a built-in shape, or `terrain`.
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
    /// The scenes and the material variants that the source has to choose from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
}

impl Model {
    pub fn bounds_as_drawn(&self, is_raw: bool) -> Bounds {
        self.raw_bounds.filter(|_| is_raw).unwrap_or(self.bounds)
    }

    /// Each node's transform into the model's space.
    pub fn node_transforms(&self) -> Vec<Affine3A> {
        compose_hierarchy(self.nodes.iter().map(|node| (node.parent, Affine3A::from_cols_array(&node.transform))))
    }

    /// Each light, after its node and that node's transform at rest.
    pub fn lights(&self) -> impl Iterator<Item = (usize, Affine3A, Light)> {
        let placed = self.nodes.iter().zip(self.node_transforms()).enumerate();
        placed.filter_map(|(index, (node, transform))| Some((index, transform, node.light?)))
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light: Option<Light>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camera: Option<Lens>,
    /// The source's custom properties, as JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<String>,
}

/// It shines from its node, along that node's -Z if it has a direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    pub kind: LightKind,
    /// In lux for a directional light, and else in candela.
    pub color: [f32; 3],
    /// The distance at which it has faded to nothing.
    pub range: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LightKind {
    Directional,
    Point,
    /// It fades between two angles from its axis, in degrees.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// A camera that looks along its node's -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lens {
    /// `fov` is vertical, in degrees.
    Perspective {
        fov: f32,
        near: f32,
        far: Option<f32>,
    },
    Orthographic {
        half_size: [f32; 2],
        near: f32,
        far: f32,
    },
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
