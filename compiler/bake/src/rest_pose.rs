//! A model as it stands when nothing animates it, for its bounds and its colliders.

use crate::model::{Geometry, Mesh, Model, Node, Primitive};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// The model with no node transforms, so that its vertices are where they are stored.
pub fn raw(model: &Model) -> Model {
    let nodes = model.nodes.iter().map(|node| Node { mesh: node.mesh, ..Node::default() });
    Model { nodes: nodes.collect(), meshes: model.meshes.clone(), ..Model::default() }
}

/// The model with the positions of its skinned and morphed meshes as they are at rest. Those meshes keep no
/// other attribute.
pub fn frozen(source: &Model) -> Model {
    let mut model = Model { nodes: source.nodes.clone(), meshes: source.meshes.clone(), ..Model::default() };
    let transforms = model.node_transforms();
    for index in 0..model.nodes.len() {
        let node = &mut model.nodes[index];
        let Some(mesh) = node.mesh.filter(|_| node.is_posed()) else { continue };
        let joints = node.skin.take().map(|skin| &source.skins[skin].joints);
        let joints: Option<Vec<Affine3A>> =
            joints.map(|joints| joints.iter().map(|&(joint, bind)| transforms[joint] * bind).collect());
        let posed = |primitive: &Primitive| {
            let whole = &*primitive.geometry;
            let mut positions = morphed(whole, &node.morph_weights);
            if let Some(joints) = &joints {
                skin(&mut positions, whole, joints, transforms[index]);
            }
            let geometry =
                Geometry { topology: whole.topology, indices: whole.indices.clone(), positions, ..Geometry::default() };
            Primitive { geometry: Arc::new(geometry), material: primitive.material }
        };
        let primitives = model.meshes[mesh].primitives.iter().map(posed).collect();
        model.meshes.push(Mesh { primitives, ..Mesh::default() });
        node.mesh = Some(model.meshes.len() - 1);
        // Joints place a skinned mesh in the model's space, whatever its own node says.
        if joints.is_some() {
            let root = Node { name: node.name.clone(), mesh: node.mesh.take(), ..Node::default() };
            model.nodes.push(root);
        }
    }
    model
}

fn morphed(geometry: &Geometry, weights: &[f32]) -> Vec<[f32; 3]> {
    let mut positions = geometry.positions.clone();
    for (target, &weight) in geometry.morph_targets.iter().zip(weights) {
        for (position, &offset) in positions.iter_mut().zip(&target.positions) {
            *position = (Vec3::from(*position) + Vec3::from(offset) * weight).into();
        }
    }
    positions
}

/// `unskinned` places the vertices that no joint moves.
fn skin(positions: &mut [[f32; 3]], geometry: &Geometry, joints: &[Affine3A], unskinned: Affine3A) {
    for (vertex, place) in positions.iter_mut().enumerate() {
        let (position, weights) = (Vec3::from(*place), geometry.joints_of(vertex, joints.len()));
        let moved = weights.iter().map(|&(joint, weight)| joints[joint as usize].transform_point3(position) * weight);
        *place = moved.reduce(|a, b| a + b).unwrap_or(unskinned.transform_point3(position)).into();
    }
}
