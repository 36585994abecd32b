//! Poses a baked model with its clips.

use crate::Bundle;
use crate::assets::{Model, Node, compose_hierarchy};
use crate::clip::{self, Channel, Property, unit_rotation};
use glam::{Affine3A, Quat, Vec3};

/// The shape in which a model is drawn.
#[derive(Clone, Debug, Default)]
pub enum Posture {
    #[default]
    Rest,
    /// Its vertices as they are stored.
    Raw,
    Posed(ModelPose),
}

#[derive(Clone, Debug)]
pub struct ModelPose {
    /// Each node's transform into the model's space.
    pub nodes: Vec<Affine3A>,
    /// For each node, the weights of its morph targets.
    pub weights: Vec<Vec<f32>>,
}

impl ModelPose {
    pub fn at_rest(model: &Model) -> Self {
        let weights = model.nodes.iter().map(|node| node.morph_weights.clone());
        Self { nodes: model.node_transforms(), weights: weights.collect() }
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
#[derive(Clone)]
struct Local {
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
    weights: Vec<f32>,
}

/// A model's nodes, and its clips ready to sample.
pub struct Rig {
    nodes: Vec<Node>,
    clips: Vec<Vec<Channel>>,
}

impl Rig {
    pub fn new(bundle: &Bundle, model: &Model) -> Self {
        let clips = model.clips.iter().map(|clip| clip::decode(bundle.section(clip.section?)));
        Self { nodes: model.nodes.clone(), clips: clips.map(Option::unwrap_or_default).collect() }
    }

    /// Blends the nodes' local poses by weight. What a clip does not move is at rest in it.
    pub fn pose(&self, moments: impl IntoIterator<Item = ClipMoment>) -> ModelPose {
        let (mut blend, mut total): (Option<Vec<Local>>, f32) = (None, 0.0);
        for ClipMoment { clip, seconds, weight } in moments.into_iter().filter(|moment| moment.weight > 0.0) {
            let sampled = self.sample(self.clips.get(clip as usize).map_or(&[], Vec::as_slice), seconds);
            total += weight;
            match &mut blend {
                Some(blend) => blend.iter_mut().zip(&sampled).for_each(|(from, to)| from.approach(to, weight / total)),
                None => blend = Some(sampled),
            }
        }
        let locals = blend.unwrap_or_else(|| self.sample(&[], 0.0));
        let matrices = self.nodes.iter().zip(&locals).map(|(node, local)| match node.split_transform {
            Some(_) => Affine3A::from_scale_rotation_translation(local.scale, local.rotation, local.translation),
            None => Affine3A::from_cols_array(&node.transform),
        });
        let nodes = compose_hierarchy(self.nodes.iter().map(|node| node.parent).zip(matrices));
        ModelPose { nodes, weights: locals.into_iter().map(|local| local.weights).collect() }
    }

    fn sample(&self, channels: &[Channel], seconds: f32) -> Vec<Local> {
        let at_rest = |node: &Node| {
            let (scale, rotation, translation) = node.split_transform.unwrap_or_default();
            let weights = node.morph_weights.clone();
            Local { scale: scale.into(), rotation: unit_rotation(&rotation), translation: translation.into(), weights }
        };
        let (mut locals, mut value): (Vec<Local>, _) = (self.nodes.iter().map(at_rest).collect(), Vec::new());
        for channel in channels {
            let local = &mut locals[channel.node as usize];
            channel.sample(seconds, &mut value);
            match channel.property {
                Property::Translation => local.translation = Vec3::from_slice(&value),
                Property::Rotation => local.rotation = unit_rotation(&value),
                Property::Scale => local.scale = Vec3::from_slice(&value),
                Property::Weights => local.weights.iter_mut().zip(&value).for_each(|(weight, new)| *weight = *new),
            }
        }
        locals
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
