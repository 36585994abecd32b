//! Bakes clips: drops the keys and channels that change nothing, and quantises the rest.

mod borrow;

pub use borrow::borrow;

use crate::model::{Clip, Model, Node};
use bloss_bundle::clip::{Channel, Interpolation, Property};
use glam::Affine3A;

/// How far a position may stray, as a share of the model's size, and how far any other number may.
const POSITION_TOLERANCE: f32 = 2e-5;
const TOLERANCE: f32 = 5e-5;
/// Keeps the search for spare keys linear in the length of a clip.
const LONGEST_GAP: usize = 64;

/// The clip's section, which is empty if it moves nothing. `size` is the model's longest side, and
/// `transforms` are those of its nodes.
pub fn bake(clip: &Clip, model: &Model, transforms: &[Affine3A], size: f32) -> Vec<u8> {
    let mut section = Vec::new();
    for channel in &clip.channels {
        let node = &model.nodes[channel.node as usize];
        let magnification = node.parent.map_or(1.0, |parent| transforms[parent as usize].matrix3.x_axis.length());
        let tolerance = match channel.property {
            Property::Translation => POSITION_TOLERANCE * size / magnification.max(1e-9),
            Property::Scale => TOLERANCE * channel.values().iter().fold(0.0, |most, part| part.abs().max(most)),
            Property::Rotation | Property::Weights => TOLERANCE,
        };
        if !holds(channel, &at_rest(node, channel.property), tolerance) {
            reduced(channel, tolerance).as_ref().unwrap_or(channel).encode(tolerance, &mut section);
        }
    }
    section
}

fn at_rest(node: &Node, property: Property) -> Vec<f32> {
    let (scale, rotation, translation) = node.transform.parts();
    match property {
        Property::Translation => translation.to_array().into(),
        Property::Rotation => rotation.to_array().into(),
        Property::Scale => scale.to_array().into(),
        Property::Weights => node.morph_weights.clone(),
    }
}

fn is_near(property: Property, a: &[f32], b: &[f32], tolerance: f32) -> bool {
    let is_near = |sign: f32| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b * sign).abs() <= tolerance);
    // A quaternion and its negative are the same rotation.
    is_near(1.0) || property == Property::Rotation && is_near(-1.0)
}

/// Whether the channel stays at one value throughout.
fn holds(channel: &Channel, value: &[f32], tolerance: f32) -> bool {
    channel.interpolation != Interpolation::Cubic
        && (0..channel.times().len()).all(|key| is_near(channel.property, channel.key(key), value, tolerance))
}

/// The channel without the keys that their neighbours give anyway. A spline needs all of its keys.
fn reduced(channel: &Channel, tolerance: f32) -> Option<Channel> {
    if channel.interpolation == Interpolation::Cubic {
        return None;
    }
    let (times, mut kept, mut value) = (channel.times(), vec![0], Vec::new());
    let count = if holds(channel, channel.key(0), tolerance) { 1 } else { times.len() };
    for key in 1..count {
        let start = kept[kept.len() - 1];
        let is_implied = |between: usize| {
            channel.between(start, key + 1, times[between], &mut value);
            is_near(channel.property, &value, channel.key(between), tolerance)
        };
        if key + 1 == count || key - start >= LONGEST_GAP || !(start + 1..=key).all(is_implied) {
            kept.push(key);
        }
    }
    let values = kept.iter().flat_map(|&key| channel.key(key)).copied().collect();
    let times = kept.iter().map(|&key| times[key]).collect();
    Channel::new(channel.node, channel.property, channel.interpolation, times, values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use bloss_bundle::clip::decode;
    use glam::Quat;

    fn baked(property: Property, interpolation: Interpolation, value: impl Fn(f32) -> Vec<f32>) -> (Channel, Vec<u8>) {
        let times: Vec<f32> = (0..=60).map(|frame| frame as f32 / 30.0).collect();
        let channel =
            Channel::new(0, property, interpolation, times.clone(), times.into_iter().flat_map(value).collect());
        let clip = Clip { name: String::new(), seconds: 2.0, channels: channel.clone().into_iter().collect() };
        (
            channel.unwrap(),
            bake(&clip, &Model { nodes: vec![Node::default()], ..Model::default() }, &[Affine3A::IDENTITY], 1.0),
        )
    }

    #[test]
    fn only_the_keys_that_matter_are_kept() {
        let keys = |(_, section): (Channel, Vec<u8>)| decode(&section).unwrap().first().map(|each| each.times().len());
        assert_eq!(keys(baked(Property::Scale, Interpolation::Linear, |_| vec![1.0; 3])), None);
        assert_eq!(keys(baked(Property::Scale, Interpolation::Linear, |_| vec![2.0; 3])), Some(1));
        assert_eq!(
            keys(baked(Property::Translation, Interpolation::Linear, |t| vec![(t - 1.0).abs(), 0.0, t])),
            Some(3)
        );
        assert_eq!(keys(baked(Property::Weights, Interpolation::Step, |t| vec![t.floor()])), Some(3));
        let turning = |t| Quat::from_rotation_y(t).to_array().into();
        assert_eq!(keys(baked(Property::Rotation, Interpolation::Linear, turning)), Some(2));
    }

    #[test]
    fn a_baked_channel_stays_within_its_tolerance_and_takes_less_room() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let (speed, swing) = (random.f32() * 9.0, random.f32() * 4.0);
            let turn = |t: f32| {
                (Quat::from_rotation_x((t * speed).sin() * swing) * Quat::from_rotation_z(t)).to_array().into()
            };
            let (source, section) = baked(Property::Rotation, Interpolation::Linear, turn);
            assert!(section.len() < 61 * (4 + 16) * 2 / 3);
            let (mut wanted, mut found, back) = (Vec::new(), Vec::new(), &decode(&section).unwrap()[0]);
            for time in (0..100).map(|_| random.f32() * 2.0) {
                source.sample(time, &mut wanted);
                back.sample(time, &mut found);
                assert!(is_near(Property::Rotation, &wanted, &found, 2.0 * TOLERANCE), "{wanted:?} became {found:?}");
            }
        }
    }
}
