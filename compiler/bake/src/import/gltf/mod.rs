//! glTF 2.0 and GLB.
//!
//! The gltf crate parses the container and the JSON. Its high-level wrappers panic on bad indices
//! and cannot read quantised data, so indices and accessors are followed here, with bounds checks.

mod accessor;
mod clips;
mod geometry;
mod material;
mod resources;
#[cfg(test)]
mod tests;

use super::{ReadFile, damaged};
use crate::model::{LocalTransform, Mesh, Model, Node, Primitive, Skin};
use bloss_scene::{Code, Problem};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index, Root, Value};
use resources::Resources;
use std::collections::HashMap;
use std::sync::Arc;

const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];

struct Importer<'a> {
    root: &'a Root,
    resources: Resources<'a>,
    warnings: &'a mut Vec<Problem>,
    model: Model,
    /// From indices in the file to indices in the model, which holds only what the scene uses.
    meshes: HashMap<usize, usize>,
    materials: HashMap<Option<usize>, usize>,
    images: HashMap<usize, usize>,
}

pub fn import(bytes: &[u8], read_file: ReadFile, warnings: &mut Vec<Problem>) -> Result<Model, Problem> {
    let glb = bytes.starts_with(b"glTF").then(|| gltf::Glb::from_slice(bytes)).transpose();
    let glb = glb.map_err(|error| damaged(format!("its GLB container is broken ({error})")))?;
    let root = parse(glb.as_ref().map_or(bytes, |glb| &glb.json), warnings)?;
    let resources = Resources::new(&root, glb.as_ref().and_then(|glb| glb.bin.as_deref()), read_file)?;
    let mut importer = Importer {
        root: &root,
        resources,
        warnings,
        model: Model::default(),
        meshes: HashMap::new(),
        materials: HashMap::new(),
        images: HashMap::new(),
    };
    let node_of = importer.nodes()?;
    importer.skins(&node_of)?;
    importer.clips(&node_of)?;
    Ok(importer.model)
}

fn parse(text: &[u8], warnings: &mut Vec<Problem>) -> Result<Root, Problem> {
    let mut tree: Value =
        serde_json::from_slice(text).map_err(|error| damaged(format!("its JSON is broken ({error})")))?;
    if !tree["asset"]["version"].as_str().is_some_and(|version| version.starts_with("2.")) {
        return Err(Problem::new(Code::UnsupportedAsset, "it is not glTF 2.0", "export it again as glTF 2.0"));
    }
    let unsupported = |list: &str| {
        let names = tree[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).collect::<Vec<_>>()
    };
    if let required @ [_, ..] = &unsupported("extensionsRequired")[..] {
        let message = format!("it requires {}, which bloss does not read", required.join(" and "));
        return Err(Problem::new(Code::UnsupportedAsset, message, "export it again without that extension"));
    }
    for name in unsupported("extensionsUsed") {
        let message = format!("its optional extension {name} is ignored");
        warnings.push(Problem::new(Code::AssetChanged, message, "the model is shown as core glTF describes it"));
    }
    // The gltf crate refuses two legal forms: a scene with no nodes, and a channel with no node.
    for scene in objects(&mut tree, "scenes") {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in
        objects(&mut tree, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut())
    {
        channels.retain(|channel| !channel["target"]["node"].is_null());
    }
    serde_json::from_value(tree).map_err(|error| damaged(format!("it is not valid glTF ({error})")))
}

fn objects<'a>(tree: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    tree.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn get<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, Problem> {
    list.get(index.value()).ok_or_else(|| damaged(format!("it refers to {what} {index}, which does not exist")))
}

impl Importer<'_> {
    fn warn(&mut self, message: &str, help: &str) {
        self.warnings.push(Problem::new(Code::AssetChanged, message, help));
    }

    /// The roots of the default scene. A file without scenes shows every node.
    fn roots(&self) -> Result<Vec<Index<json::Node>>, Problem> {
        if !self.root.scenes.is_empty() {
            return Ok(get(&self.root.scenes, self.root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
        }
        let children = self.root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: std::collections::HashSet<usize> = children.map(|child| child.value()).collect();
        Ok((0..self.root.nodes.len())
            .filter(|node| !children.contains(node))
            .map(|node| Index::new(node as u32))
            .collect())
    }

    /// Imports the scene's nodes, parents first, and returns where each one went.
    fn nodes(&mut self) -> Result<HashMap<usize, usize>, Problem> {
        let mut node_of = HashMap::new();
        let mut pending: Vec<_> = self.roots()?.into_iter().rev().map(|root| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            let node = get(&self.root.nodes, index, "node")?;
            let id = self.model.nodes.len();
            if node_of.insert(index.value(), id).is_some() {
                return Err(damaged(format!("node {index} has two parents, or is its own ancestor")));
            }
            pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(id as u32))));
            let mesh = node.mesh.map(|mesh| self.mesh(mesh)).transpose()?;
            let mesh_weights = || self.root.meshes[node.mesh?.value()].weights.clone();
            self.model.nodes.push(Node {
                name: node.name.clone().unwrap_or_default(),
                parent,
                transform: local_transform(node),
                mesh,
                skin: node.skin.map(|skin| skin.value()),
                morph_weights: node.weights.clone().or_else(mesh_weights).unwrap_or_default(),
            });
        }
        Ok(node_of)
    }

    fn mesh(&mut self, index: Index<json::Mesh>) -> Result<usize, Problem> {
        if let Some(&known) = self.meshes.get(&index.value()) {
            return Ok(known);
        }
        let source = get(&self.root.meshes, index, "mesh")?;
        let mut mesh = Mesh { name: source.name.clone().unwrap_or_default(), primitives: Vec::new() };
        for primitive in &source.primitives {
            if let Some(geometry) = self.geometry(primitive)? {
                mesh.primitives
                    .push(Primitive { geometry: Arc::new(geometry), material: self.material(primitive.material)? });
            }
        }
        self.model.meshes.push(mesh);
        self.meshes.insert(index.value(), self.model.meshes.len() - 1);
        Ok(self.model.meshes.len() - 1)
    }

    /// Imports the skins that nodes use, and points the nodes at them.
    fn skins(&mut self, node_of: &HashMap<usize, usize>) -> Result<(), Problem> {
        let mut skin_of = HashMap::new();
        for node in 0..self.model.nodes.len() {
            let Some(index) = self.model.nodes[node].skin else { continue };
            let id = *skin_of.entry(index).or_insert(self.model.skins.len());
            self.model.nodes[node].skin = Some(id);
            if id < self.model.skins.len() {
                continue;
            }
            let skin = get(&self.root.skins, Index::new(index as u32), "skin")?;
            let binds: Vec<[f32; 16]> = match skin.inverse_bind_matrices {
                Some(accessor) => self.resources.floats(accessor)?,
                None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
            };
            let joints = skin
                .joints
                .iter()
                .enumerate()
                .map(|(slot, joint)| Some((*node_of.get(&joint.value())?, affine(binds.get(slot)?))));
            let joints = joints.collect::<Option<_>>();
            let joints = joints.ok_or_else(|| {
                damaged(format!("a joint of skin {index} is outside the scene or has no bind matrix"))
            })?;
            self.model.skins.push(Skin { joints });
        }
        Ok(())
    }
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn local_transform(node: &json::Node) -> LocalTransform {
    match &node.matrix {
        Some(matrix) => LocalTransform::Matrix(affine(matrix)),
        None => LocalTransform::Parts {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node
                .rotation
                .and_then(|turn| Vec4::from(turn.0).try_normalize())
                .map_or(Quat::IDENTITY, Quat::from_vec4),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}
