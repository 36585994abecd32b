//! Poses a baked model with its clips.

use crate::Bundle;
use crate::assets::{Model, Node, Skin};
use crate::clip::{self, Channel, Property, unit_rotation};
use glam::{Affine3A, Quat, Vec3};
use std::cell::RefCell;

/// The shape in which a model is drawn.
#[derive(Clone, Debug, Default)]
pub enum Posture {
    #[default]
    Rest,
    /// Its vertices as they are stored.
    Raw,
    Posed(ModelPose),
}

#[derive(Clone, Debug, Default)]
pub struct ModelPose {
    /// Each node's transform into the model's space.
    pub nodes: Vec<Affine3A>,
    /// For each node, the weights of its morph targets.
    pub weights: Vec<Vec<f32>>,
    /// For each skin, the [matrices](Skin::matrices) of its joints.
    pub joints: Vec<Vec<Affine3A>>,
}

impl ModelPose {
    pub fn at_rest(model: &Model) -> Self {
        let weights = model.nodes.iter().map(|node| node.morph_weights.clone());
        let mut pose = Self { nodes: model.node_transforms(), weights: weights.collect(), joints: Vec::new() };
        pose.bind(&model.skins);
        pose
    }

    fn bind(&mut self, skins: &[Skin]) {
        self.joints.resize_with(skins.len(), Vec::new);
        for (matrices, skin) in self.joints.iter_mut().zip(skins) {
            matrices.clear();
            matrices.extend(skin.matrices(&self.nodes));
        }
    }
}

/// A moment of one clip, and its share in a blend.
#[derive(Clone, Copy, Debug)]
pub struct ClipMoment {
    pub clip: u32,
    pub seconds: f32,
    pub weight: f32,
}

/// A node within its parent.
#[derive(Default)]
struct Local {
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
    weights: Vec<f32>,
}

/// What posing works in. Each thread keeps its own, so that a frame allocates nothing for it.
#[derive(Default)]
struct Room {
    blend: Vec<Local>,
    sampled: Vec<Local>,
    value: Vec<f32>,
}

thread_local!(static ROOM: RefCell<Room> = RefCell::default());

/// A model's nodes, and its clips ready to sample.
pub struct Rig {
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    clips: Vec<Vec<Channel>>,
}

impl Rig {
    pub fn new(bundle: &Bundle, model: &Model) -> Self {
        let clips = model.clips.iter().map(|clip| clip::decode(bundle.section(clip.section?)));
        Self {
            nodes: model.nodes.clone(),
            skins: model.skins.clone(),
            clips: clips.map(Option::unwrap_or_default).collect(),
        }
    }

    /// Blends the nodes' local poses by weight. What a clip does not move is at rest in it.
    pub fn pose(&self, moments: impl IntoIterator<Item = ClipMoment>) -> ModelPose {
        let mut pose = ModelPose::default();
        self.pose_into(moments, &mut pose);
        pose
    }

    /// [`pose`](Self::pose), in the memory of an earlier one.
    pub fn pose_into(&self, moments: impl IntoIterator<Item = ClipMoment>, pose: &mut ModelPose) {
        ROOM.with_borrow_mut(|Room { blend, sampled, value }| {
            let mut total = 0.0;
            for ClipMoment { clip, seconds, weight } in moments.into_iter().filter(|moment| moment.weight > 0.0) {
                let channels = self.clips.get(clip as usize).map_or(&[][..], Vec::as_slice);
                if total == 0.0 {
                    self.sample(channels, seconds, blend, value);
                } else {
                    let sampled = self.sample(channels, seconds, sampled, value);
                    blend.iter_mut().zip(sampled).for_each(|(from, to)| from.approach(to, weight / (total + weight)));
                }
                total += weight;
            }
            if total == 0.0 {
                self.sample(&[], 0.0, blend, value);
            }
            pose.nodes.clear();
            pose.weights.resize_with(self.nodes.len(), Vec::new);
            for ((node, local), weights) in self.nodes.iter().zip(blend).zip(&mut pose.weights) {
                let own = match node.split_transform {
                    Some(_) => {
                        Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.translation)
                    }
                    None => Affine3A::from_cols_array(&node.transform),
                };
                pose.nodes.push(node.parent.map_or(own, |parent| pose.nodes[parent as usize] * own));
                weights.clone_from(&local.weights);
            }
        });
        pose.bind(&self.skins);
    }

    /// `locals` only ever grows, since the next model may have more nodes again.
    fn sample<'a>(
        &self,
        channels: &[Channel],
        seconds: f32,
        locals: &'a mut Vec<Local>,
        value: &mut Vec<f32>,
    ) -> &'a [Local] {
        locals.resize_with(locals.len().max(self.nodes.len()), Local::default);
        for (local, node) in locals.iter_mut().zip(&self.nodes) {
            let (scale, rotation, translation) = node.split_transform.unwrap_or_default();
            (local.scale, local.rotation, local.translation) =
                (scale.into(), unit_rotation(&rotation), translation.into());
            local.weights.clone_from(&node.morph_weights);
        }
        for channel in channels {
            let local = &mut locals[channel.node as usize];
            channel.sample(seconds, value);
            match channel.property {
                Property::Translation => local.translation = Vec3::from_slice(value),
                Property::Rotation => local.rotation = unit_rotation(value),
                Property::Scale => local.scale = Vec3::from_slice(value),
                Property::Weights => local.weights.iter_mut().zip(&*value).for_each(|(weight, new)| *weight = *new),
            }
        }
        &locals[..self.nodes.len()]
    }
}

impl Local {
    fn approach(&mut self, other: &Self, share: f32) {
        self.scale = self.scale.lerp(other.scale, share);
        self.rotation = self.rotation.slerp(other.rotation, share).normalize();
        self.translation = self.translation.lerp(other.translation, share);
        self.weights.iter_mut().zip(&other.weights).for_each(|(from, to)| *from += (to - *from) * share);
    }
}
