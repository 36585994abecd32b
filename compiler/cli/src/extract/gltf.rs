//! A baked model as glTF: one file for each level of detail, all sharing one buffer. Skins and
//! morphs are frozen at rest.

use super::Output;
use super::images::MapFiles;
use crate::Failure;
use crate::file_name::Unique;
use bloss_bake::Vertices;
use bloss_bundle::assets::{Model, Node};
use bloss_bundle::mesh::{Mesh, MeshLayout, Topology};
use bloss_bundle::{Bounds, Bundle};
use bytemuck::Pod;
use glam::{Affine3A, Mat4, Vec3};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Safe file names hold nothing else that a URI reserves.
pub(super) fn uri(file: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');
    utf8_percent_encode(file, ESCAPED).to_string()
}

#[derive(Default)]
pub(super) struct Document {
    buffer: Vec<u8>,
    /// The top-level arrays, by name.
    lists: BTreeMap<&'static str, Vec<Value>>,
    pub extensions: BTreeSet<&'static str>,
}

/// A mesh's attributes, and the accessor of each level's indices.
struct Primitive {
    attributes: Value,
    lods: Vec<usize>,
    mode: u32,
}

/// A mesh of the bundle, and the node that deforms it if one does.
type Shape = (u32, Option<usize>);

/// What a node draws, each with its material.
fn shapes(index: usize, node: &Node) -> Vec<(Shape, u32)> {
    let deformer = (node.skin.is_some() || node.morph_weights.iter().any(|&weight| weight != 0.0)).then_some(index);
    node.parts.iter().map(|part| ((part.mesh, deformer), part.material)).collect()
}

pub fn write(
    bundle: &Bundle,
    model: &Model,
    name: &str,
    names: &mut Unique,
    maps: &MapFiles,
    output: &mut Output,
) -> Result<(), Failure> {
    let mut document = Document::default();
    let mut primitives = BTreeMap::new();
    let transforms = model.node_transforms();
    for (index, node) in model.nodes.iter().enumerate() {
        let skin = node.skin.iter().flat_map(|&skin| model.skins[skin as usize].matrices(&transforms));
        let joints: Vec<Affine3A> = skin.collect();
        for (shape @ (mesh, _), _) in shapes(index, node) {
            let Mesh { layout, section } = &bundle.manifest().meshes[mesh as usize];
            primitives.entry(shape).or_insert_with(|| {
                let (section, mut vertices) =
                    (bundle.section(*section), Vertices::read(layout, bundle.section(*section)));
                vertices.deform(layout, section, &node.morph_weights, &joints);
                // A terrain keeps its normals in a map. Without any, a viewer works out its own.
                let lacks_normals = layout.lacks_normals || model.materials.iter().any(|each| !each.paints.is_empty());
                document.primitive(vertices, &MeshLayout { lacks_normals, ..layout.clone() }, section)
            });
        }
    }
    for material in &model.materials {
        let material = document.material(material, maps);
        document.add("materials", material);
    }
    let meshes = document.nodes(model);
    if !document.buffer.is_empty() {
        document.add("buffers", json!({"uri": uri(&format!("{name}.bin")), "byteLength": document.buffer.len()}));
        output.write(format!("{name}.bin"), &document.buffer)?;
    }
    for level in 0..primitives.values().map(|primitive| primitive.lods.len()).fold(1, usize::max) {
        let drawn = |&(mesh, material): &(Shape, u32)| {
            let Primitive { attributes, lods, mode } = &primitives[&mesh];
            json!({"attributes": attributes, "indices": lods[level.min(lods.len() - 1)], "material": material, "mode": mode})
        };
        let meshes = meshes.iter().map(|parts| json!({"primitives": parts.iter().map(drawn).collect::<Vec<_>>()}));
        document.lists.insert("meshes", meshes.collect());
        let name = if level == 0 { name.to_owned() } else { names.name(&format!("{name}-lod{level}")) };
        output.write(format!("{name}.gltf"), document.to_json().as_bytes())?;
    }
    Ok(())
}

impl Document {
    pub fn add(&mut self, list: &'static str, item: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item);
        list.len() - 1
    }

    fn to_json(&self) -> String {
        let mut root = json!({"asset": {"version": "2.0", "generator": "bloss extract"}, "scene": 0});
        if !self.extensions.is_empty() {
            root["extensionsUsed"] = json!(self.extensions);
        }
        self.lists.iter().filter(|(_, list)| !list.is_empty()).for_each(|(name, list)| root[name] = json!(list));
        format!("{root:#}\n")
    }

    /// Adds the data, and returns its accessor.
    fn accessor<T: Pod>(&mut self, values: &[T], component: u32, target: u32) -> Value {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len(), "target": target});
        self.buffer.extend_from_slice(bytes);
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][size_of::<T>() / 4 - 1];
        json!({"bufferView": self.add("bufferViews", view), "componentType": component, "count": values.len(), "type": kind})
    }

    fn primitive(&mut self, vertices: Vertices, layout: &MeshLayout, section: &[u8]) -> Primitive {
        let Vertices { positions, normals, tangents, uvs, colors } = vertices;
        let Bounds(min, max) = Bounds::around(positions.iter().copied().map(Vec3::from)).unwrap_or_default();
        let mut position = self.accessor(&positions, FLOAT, ARRAY_BUFFER);
        (position["min"], position["max"]) = (json!(min), json!(max));
        let accessors = [
            Some(("POSITION", position)),
            (!layout.lacks_normals).then(|| ("NORMAL", self.accessor(&normals, FLOAT, ARRAY_BUFFER))),
            (!layout.lacks_normals).then(|| ("TANGENT", self.accessor(&tangents, FLOAT, ARRAY_BUFFER))),
            Some(("TEXCOORD_0", self.accessor(&uvs[0], FLOAT, ARRAY_BUFFER))),
            (!uvs[1].is_empty()).then(|| ("TEXCOORD_1", self.accessor(&uvs[1], FLOAT, ARRAY_BUFFER))),
            (!colors.is_empty()).then(|| ("COLOR_0", self.accessor(&colors, FLOAT, ARRAY_BUFFER))),
        ];
        let attributes =
            accessors.into_iter().flatten().map(|(name, accessor)| (name, self.add("accessors", accessor))).collect();
        let indices: Vec<u32> = layout.indices(section).collect();
        let lods = layout.lods.iter().map(|lod| {
            let run = &indices[lod.first_index as usize..][..lod.index_count as usize];
            let accessor = self.accessor(run, UNSIGNED_INT, ELEMENT_ARRAY_BUFFER);
            self.add("accessors", accessor)
        });
        let mode = match layout.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        Primitive { attributes, lods: lods.collect(), mode }
    }

    /// Adds the nodes and the scene, and returns the meshes and materials of each distinct mesh.
    fn nodes(&mut self, model: &Model) -> Vec<Vec<(Shape, u32)>> {
        let mut children = vec![Vec::new(); model.nodes.len() + 1];
        for (index, node) in model.nodes.iter().enumerate() {
            children[node.parent.map_or(model.nodes.len(), |parent| parent as usize)].push(index);
        }
        let (mut meshes, mut index_of) = (Vec::new(), BTreeMap::new());
        let mut skinned = Vec::new();
        for (index, (node, children)) in model.nodes.iter().zip(&children).enumerate() {
            let mut written = json!({"name": node.name});
            let matrix = Mat4::from(Affine3A::from_cols_array(&node.transform));
            if matrix != Mat4::IDENTITY {
                written["matrix"] = json!(matrix.to_cols_array());
            }
            if let Some(extras) = node.extras.as_ref().and_then(|text| serde_json::from_str(text).ok()) {
                written["extras"] = extras;
            }
            if !children.is_empty() {
                written["children"] = json!(children);
            }
            let parts = shapes(index, node);
            if !parts.is_empty() {
                let mesh = *index_of.entry(parts.clone()).or_insert_with(|| {
                    meshes.push(parts);
                    meshes.len() - 1
                });
                // Joints have placed a skinned mesh in the model's space already.
                match node.skin {
                    Some(_) => skinned.push(json!({"name": node.name, "mesh": mesh})),
                    None => written["mesh"] = json!(mesh),
                }
            }
            self.add("nodes", written);
        }
        let mut roots = children.pop().unwrap_or_default();
        roots.extend(skinned.into_iter().map(|node| self.add("nodes", node)));
        self.add("scenes", if roots.is_empty() { json!({}) } else { json!({"nodes": roots}) });
        meshes
    }
}
