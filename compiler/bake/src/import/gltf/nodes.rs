//! A scene's nodes, their instances and their skins.

use super::document::extension;
use super::{Importer, damaged, get};
use crate::import::choose_or_count;
use crate::import::limits::too_large;
use crate::model::{LocalTransform, Node, Skin};
use bloss_scene::Problem;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};

/// Each instance is a node, and a small file can claim any number.
const MOST_NODES: usize = 1 << 21;

/// `EXT_mesh_gpu_instancing`.
#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, Index<Accessor>>,
}

impl Importer<'_> {
    /// Without `chosen`, the default scene. A file without scenes shows every node.
    pub(super) fn scene(&mut self, chosen: Option<&str>) -> Result<(), Problem> {
        let all = self.root.nodes.iter().enumerate();
        let parents: HashMap<usize, usize> = all
            .flat_map(|(parent, node)| node.children.iter().flatten().map(move |child| (child.value(), parent)))
            .collect();
        let chosen = chosen.map(|name| {
            choose_or_count("scene", name, &self.model.scenes).map_err(|problem| {
                let count = format!("; it has {}, numbered from 0", self.root.scenes.len());
                Problem { message: problem.message + &count, ..problem }
            })
        });
        let scene = chosen.transpose()?.map(|index| Index::new(index as u32)).or(self.root.scene);
        let roots = match scene {
            _ if self.root.scenes.is_empty() => {
                (0..self.root.nodes.len()).filter(|node| !parents.contains_key(node)).collect()
            }
            scene => Vec::from_iter(
                get(&self.root.scenes, scene.unwrap_or(Index::new(0)), "scene")?.nodes.iter().map(Index::value),
            ),
        };
        roots.into_iter().try_for_each(|root| self.tree_of_nodes(root, true))?;
        self.skins(&parents)
    }

    /// Imports a node and all under it, parents first.
    fn tree_of_nodes(&mut self, root: usize, is_shown: bool) -> Result<(), Problem> {
        let mut pending = vec![(Index::new(root as u32), None)];
        while let Some((index, parent)) = pending.pop() {
            let (node, id) = (get(&self.root.nodes, index, "node")?, self.model.nodes.len());
            if self.nodes.insert(index.value(), id).is_some() {
                return Err(damaged(format!("node {index} has two parents, or is its own ancestor")));
            }
            pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(id as u32))));
            let name = node.name.clone().unwrap_or_default();
            self.model.nodes.push(Node { name, parent, transform: local_transform(node), ..Node::default() });
            if is_shown {
                self.fill(id, node, &self.tree["nodes"][index.value()])?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, id: usize, source: &json::Node, tree: &json::Value) -> Result<(), Problem> {
        let mesh = source.mesh.map(|mesh| self.mesh(mesh)).transpose()?;
        let mesh_weights = || self.root.meshes[source.mesh?.value()].weights.clone();
        let (light, camera) = (self.light(tree)?, source.camera.map(|camera| self.lens(camera)).transpose()?);
        let node = &mut self.model.nodes[id];
        (node.mesh, node.light, node.camera) = (mesh, light, camera);
        node.skin = source.skin.filter(|_| mesh.is_some()).map(|skin| skin.value());
        node.morph_weights = source.weights.clone().or_else(mesh_weights).unwrap_or_default();
        self.resources.budget.spend(node.morph_weights.len(), size_of::<f32>())?;
        node.extras = tree.get("extras").map(ToString::to_string).filter(|text| text != "{}");
        match extension(tree, "EXT_mesh_gpu_instancing")? {
            Some(instancing) if mesh.is_some() => self.add_instances(id, &instancing),
            _ => Ok(()),
        }
    }

    /// Hands the node's mesh to one child for each instance.
    fn add_instances(&mut self, id: usize, Instancing { attributes }: &Instancing) -> Result<(), Problem> {
        let Some(&first) = attributes.values().next() else { return Ok(()) };
        let count = get(&self.root.accessors, first, "accessor")?.count.0 as usize;
        if self.model.nodes.len().saturating_add(count) > MOST_NODES {
            return Err(too_large(format!("it has more than {MOST_NODES} instances")));
        }
        self.resources.budget.spend(count, size_of_val(&self.model.nodes[id].morph_weights[..]))?;
        let vectors =
            |name, usual| attributes.get(name).map_or(Ok(vec![usual; count]), |&each| self.resources.floats::<3>(each));
        let (translations, scales) = (vectors("TRANSLATION", [0.0; 3])?, vectors("SCALE", [1.0; 3])?);
        let rotations =
            attributes.get("ROTATION").map_or(Ok(vec![[0.0; 4]; count]), |&each| self.resources.floats(each))?;
        if [translations.len(), rotations.len(), scales.len()] != [count; 3] {
            return Err(damaged("the attributes of a node's instances differ in length"));
        }
        if attributes.keys().any(|name| name.starts_with("_COLOR")) {
            self.warn(
                "the colours of its instances are left out",
                "give instances of each colour a material of their own",
            );
        }
        let node = &mut self.model.nodes[id];
        let (mesh, skin, morph_weights) = (node.mesh.take(), node.skin.take(), std::mem::take(&mut node.morph_weights));
        let instances = (0..count).map(|at| Node {
            parent: Some(id as u32),
            transform: LocalTransform::Parts {
                translation: translations[at].into(),
                rotation: unit_rotation(rotations[at]),
                scale: scales[at].into(),
            },
            mesh,
            skin,
            morph_weights: morph_weights.clone(),
            ..Node::default()
        });
        self.model.nodes.extend(instances);
        self.instances.insert(id, id + 1..id + 1 + count);
        Ok(())
    }

    /// Imports the skins that nodes use, and points the nodes at them.
    fn skins(&mut self, parents: &HashMap<usize, usize>) -> Result<(), Problem> {
        let mut skin_of = HashMap::new();
        for node in 0..self.model.nodes.len() {
            let Some(index) = self.model.nodes[node].skin else { continue };
            let id = *skin_of.entry(index).or_insert(self.model.skins.len());
            self.model.nodes[node].skin = Some(id);
            if id < self.model.skins.len() {
                continue;
            }
            let skin = get(&self.root.skins, Index::new(index as u32), "skin")?;
            // Some exporters leave the skeleton out of the scene.
            for joint in skin.joints.iter().map(Index::value) {
                let ancestors = std::iter::successors(Some(joint), |node| parents.get(node).copied());
                let outside = ancestors.take(parents.len() + 1).take_while(|node| !self.nodes.contains_key(node));
                outside.last().map_or(Ok(()), |top| self.tree_of_nodes(top, false))?;
            }
            let binds: Vec<[f32; 16]> = match skin.inverse_bind_matrices {
                Some(accessor) => self.resources.floats(accessor)?,
                None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
            };
            let joints = skin.joints.iter().enumerate();
            let joints = joints.map(|(slot, joint)| Some((*self.nodes.get(&joint.value())?, affine(binds.get(slot)?))));
            let joints = joints.collect::<Option<_>>();
            let joints = joints.ok_or_else(|| damaged(format!("a joint of skin {index} has no bind matrix")))?;
            self.model.skins.push(Skin { joints });
        }
        Ok(())
    }
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn unit_rotation(parts: [f32; 4]) -> Quat {
    Vec4::from(parts).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn local_transform(node: &json::Node) -> LocalTransform {
    // Some exporters write an identity matrix beside the parts.
    match node.matrix.as_ref().map(affine).filter(|matrix| *matrix != Affine3A::IDENTITY) {
        Some(matrix) => LocalTransform::Matrix(matrix),
        None => LocalTransform::Parts {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |turn| unit_rotation(turn.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}
