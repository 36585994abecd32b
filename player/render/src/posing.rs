//! Where an instance's parts are in its pose, and the joints and weights that the shader needs.

use crate::assets::{Model, Part};
use crate::frame::Instance;
use bloss_bundle::Bounds;
use bloss_bundle::mesh::MeshLayout;
use bloss_bundle::rig::{ModelPose, Posture};
use bloss_bundle::surface::feature;
use glam::{Affine3A, Mat4};

/// Where a part is in one instance's pose.
pub struct Placement {
    /// What the instance's rows hold: up to the node, or for a skin up to the model.
    pub transform: Affine3A,
    /// In the world.
    pub bounds: Bounds,
    pub is_mirrored: bool,
    pub features: u32,
    pub pose: [u32; 2],
}

/// Places the parts of one instance, and adds what moves them to the frame's poses.
pub struct Poser<'a> {
    transform: Affine3A,
    /// `None` for raw vertices.
    pose: Option<&'a ModelPose>,
    /// Where each skin starts in `poses`, if it is there already.
    skins: &'a mut [Option<u32>],
    poses: &'a mut Vec<[f32; 4]>,
}

pub fn rows(transform: Affine3A) -> [[f32; 4]; 3] {
    let [first, second, third, _] = Mat4::from(transform).transpose().to_cols_array_2d();
    [first, second, third]
}

impl<'a> Poser<'a> {
    pub fn new(
        model: &'a Model,
        instance: &'a Instance,
        poses: &'a mut Vec<[f32; 4]>,
        skins: &'a mut Vec<Option<u32>>,
    ) -> Self {
        let pose = match &instance.posture {
            Posture::Raw => None,
            Posture::Posed(pose)
                if (pose.nodes.len(), pose.joints.len()) == (model.at_rest.nodes.len(), model.at_rest.joints.len()) =>
            {
                Some(pose)
            }
            _ => Some(&model.at_rest),
        };
        skins.clear();
        skins.resize(model.at_rest.joints.len(), None);
        Self { transform: instance.transform, pose, skins, poses }
    }

    pub fn place(&mut self, part: &Part, mesh: &MeshLayout) -> Placement {
        let node = self.pose.map_or(Affine3A::IDENTITY, |pose| pose.nodes[part.node]);
        let transform = self.transform * node;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let mut placement = Placement {
            transform,
            bounds: mesh.bounds.transformed(&transform),
            is_mirrored,
            features: 0,
            pose: [0; 2],
        };
        let (Some(pose), Some(deformation)) = (self.pose, &mesh.deformation) else { return placement };

        let (weights, mut joints) = (&pose.weights[part.node], &[][..]);
        if !deformation.morph_bounds.is_empty() {
            (placement.features, placement.pose[1]) = (feature::MORPHED, self.poses.len() as u32);
            self.poses.extend(weights.iter().map(|&weight| [weight * deformation.morph_reach, weight, 0.0, 0.0]));
        }
        if let Some((skin, &(some_joint, _))) = part.skin.zip(deformation.joint_bounds.first()) {
            let matrices = &pose.joints[skin];
            let first = self.skins[skin].get_or_insert_with(|| {
                let first = self.poses.len() as u32;
                self.poses.extend(matrices.iter().copied().flat_map(rows));
                first
            });
            let sign = matrices.get(some_joint as usize).map_or(1.0, |joint| joint.matrix3.determinant());
            placement.is_mirrored = self.transform.matrix3.determinant() * sign < 0.0;
            (placement.transform, placement.pose[0], joints) = (self.transform, *first, matrices);
            placement.features |= feature::SKINNED;
        }
        placement.bounds = deformation.bounds(mesh.bounds, weights, joints, &node).transformed(&self.transform);
        placement
    }
}
