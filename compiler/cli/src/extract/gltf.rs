//! A baked model as glTF: one file for each level of detail, all sharing one buffer. Skins and
//! morphs are frozen at rest.

use super::Output;
use super::images::MapFiles;
use super::vertices::Vertices;
use crate::Failure;
use crate::file_name::Unique;
use bloss_bundle::assets::{Map, Material, Model, Node, Slot, Wrap};
use bloss_bundle::mesh::{Mesh, MeshLayout};
use bloss_bundle::{Bounds, Bundle};
use bytemuck::Pod;
use glam::{Affine3A, Mat4, Vec2, Vec3};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;

/// Safe file names hold nothing else that a URI reserves.
fn uri(file: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');
    utf8_percent_encode(file, ESCAPED).to_string()
}

#[derive(Default)]
struct Document {
    buffer: Vec<u8>,
    /// The top-level arrays, by name.
    lists: BTreeMap<&'static str, Vec<Value>>,
    extensions: BTreeSet<&'static str>,
}

/// A mesh's attributes, and the accessor of each level's indices.
struct Primitive {
    attributes: Value,
    lods: Vec<usize>,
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
                document.primitive(vertices, layout, section)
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
            let Primitive { attributes, lods } = &primitives[&mesh];
            json!({"attributes": attributes, "indices": lods[level.min(lods.len() - 1)], "material": material})
        };
        let meshes = meshes.iter().map(|parts| json!({"primitives": parts.iter().map(drawn).collect::<Vec<_>>()}));
        document.lists.insert("meshes", meshes.collect());
        let name = if level == 0 { name.to_owned() } else { names.name(&format!("{name}-lod{level}")) };
        output.write(format!("{name}.gltf"), document.to_json().as_bytes())?;
    }
    Ok(())
}

impl Document {
    fn add(&mut self, list: &'static str, item: Value) -> usize {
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
            Some(("NORMAL", self.accessor(&normals, FLOAT, ARRAY_BUFFER))),
            Some(("TANGENT", self.accessor(&tangents, FLOAT, ARRAY_BUFFER))),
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
        Primitive { attributes, lods: lods.collect() }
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

    fn extend(&mut self, object: &mut Value, extension: &'static str, fields: Value) {
        self.extensions.insert(extension);
        object["extensions"][extension] = fields;
    }

    fn material(&mut self, material: &Material, maps: &MapFiles) -> Value {
        let [red, green, blue] = material.color;
        let strength = Vec3::from(material.emissive).max_element().max(1.0);
        let mut written = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, material.alpha],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": material.emissive.map(|part| part / strength),
            "alphaMode": material.alpha_mode.word().to_uppercase(),
            "doubleSided": material.double_sided,
        });
        if written["alphaMode"] == "MASK" {
            written["alphaCutoff"] = json!(material.alpha_cutoff);
        }
        if strength > 1.0 {
            self.extend(&mut written, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        if material.unlit {
            self.extend(&mut written, "KHR_materials_unlit", json!({}));
        }
        for map in &material.maps {
            let mut texture = self.texture(map, &maps[&(map.texture, map.slot)]);
            let place = match map.slot {
                Slot::Color => &mut written["pbrMetallicRoughness"]["baseColorTexture"],
                Slot::RoughnessMetallic => &mut written["pbrMetallicRoughness"]["metallicRoughnessTexture"],
                Slot::Emissive => &mut written["emissiveTexture"],
                Slot::Normal => {
                    texture["scale"] = json!(material.normal_scale);
                    &mut written["normalTexture"]
                }
                Slot::Occlusion => {
                    texture["strength"] = json!(material.occlusion_strength);
                    &mut written["occlusionTexture"]
                }
            };
            *place = texture;
        }
        written
    }

    fn texture(&mut self, map: &Map, file: &str) -> Value {
        let [wrap_s, wrap_t] = map.sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        });
        let filter = if map.sampler.pixelated { NEAREST } else { LINEAR };
        let sampler = self.add("samplers", json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": filter}));
        let source = self.add("images", json!({"uri": uri(file)}));
        let index = self.add("textures", json!({"sampler": sampler, "source": source}));
        let mut written = json!({"index": index, "texCoord": map.uv_set});

        let [[uu, uv, u_shift], [vu, vv, v_shift]] = map.uv_transform;
        if map.uv_transform != Map::UNTRANSFORMED {
            // The columns are scale.x × (cos, -sin) and scale.y × (sin, cos).
            let rotation = (-vu).atan2(uu);
            let scale = [uu.hypot(vu), Vec2::new(uv, vv).dot(rotation.sin_cos().into())];
            let transform = json!({"offset": [u_shift, v_shift], "rotation": rotation, "scale": scale});
            self.extend(&mut written, "KHR_texture_transform", transform);
        }
        written
    }
}
