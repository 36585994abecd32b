//! Replaces skinned and morphed meshes with their shape at rest.

use crate::model::{Geometry, Mesh, Model, Node, Primitive};
use glam::{Affine3A, Mat4, Vec3};
use std::sync::Arc;

pub fn freeze(model: &mut Model) {
    let transforms = model.node_transforms();
    for index in 0..model.nodes.len() {
        let node = &mut model.nodes[index];
        let is_morphed = node.morph_weights.iter().any(|&weight| weight != 0.0);
        let Some(mesh) = node.mesh.filter(|_| is_morphed || node.skin.is_some()) else { continue };
        let joints = node.skin.take().map(|skin| &model.skins[skin].joints);
        let joints: Option<Vec<Affine3A>> =
            joints.map(|joints| joints.iter().map(|&(joint, bind)| transforms[joint] * bind).collect());
        let posed = |primitive: &Primitive| {
            let mut geometry = Geometry::clone(&primitive.geometry);
            morph(&mut geometry, &node.morph_weights);
            if let Some(joints) = &joints {
                skin(&mut geometry, joints, transforms[index]);
            }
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
}

fn morph(geometry: &mut Geometry, weights: &[f32]) {
    for (target, &weight) in std::mem::take(&mut geometry.morph_targets).iter().zip(weights) {
        for (values, offsets) in
            [(&mut geometry.positions, &target.positions), (&mut geometry.normals, &target.normals)]
        {
            for (value, &offset) in values.iter_mut().zip(offsets) {
                *value = (Vec3::from(*value) + Vec3::from(offset) * weight).into();
            }
        }
    }
}

/// `unskinned` places the vertices that no joint moves.
fn skin(geometry: &mut Geometry, joints: &[Affine3A], unskinned: Affine3A) {
    let influences = std::mem::take(&mut geometry.influences);
    for vertex in 0..geometry.positions.len() {
        let pairs = influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
        let weighted =
            pairs.filter_map(|(joint, weight)| Some((Mat4::from(*joints.get(joint as usize)?) * weight, weight)));
        let (sum, total) = weighted.fold((Mat4::ZERO, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let matrix = if total > 0.0 { Affine3A::from_mat4(sum / total) } else { unskinned };

        geometry.positions[vertex] = matrix.transform_point3(geometry.positions[vertex].into()).into();
        if let Some(normal) = geometry.normals.get_mut(vertex) {
            *normal = (matrix.matrix3.inverse().transpose() * Vec3::from(*normal)).normalize_or_zero().into();
        }
        if let Some(tangent) = geometry.tangents.get_mut(vertex) {
            *tangent = matrix.transform_vector3(Vec3::from_slice(tangent)).extend(tangent[3]).into();
        }
    }
}
