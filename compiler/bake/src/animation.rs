//! Clips, and the pose that one gives a model at a moment. It follows appendix C of glTF 2.0.

use crate::ClipTime;
use crate::model::{LocalTransform, Model};
use glam::{Quat, Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    /// One number for each morph target.
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent in, the value, and the tangent out.
    Cubic,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    /// How many numbers make one value.
    width: usize,
}

impl Channel {
    /// `None` unless the numbers are finite, the times ascend, and each has its values.
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Option<Self> {
        let count = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => values.len().checked_div(count)?,
        };
        let is_finite = times.iter().chain(&values).all(|number| number.is_finite());
        (is_finite && times.is_sorted() && !values.is_empty() && values.len() == count * width).then_some(Self {
            node,
            property,
            interpolation,
            times,
            values,
            width,
        })
    }

    /// All that it holds, with its node by name so that the order of nodes does not count.
    pub fn to_bytes<'a>(&self, name_of: impl Fn(usize) -> &'a [u8]) -> Vec<u8> {
        let kind = [self.property as u8, self.interpolation as u8];
        [name_of(self.node), &kind, bytemuck::cast_slice(&self.times), bytemuck::cast_slice(&self.values)].concat()
    }

    fn sample(&self, seconds: f32) -> Vec<f32> {
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let value = |key: usize| row(if self.interpolation == Interpolation::Cubic { key * 3 + 1 } else { key });
        let next = self.times.partition_point(|&time| time <= seconds);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1)).to_vec();
        }
        let (from, to, span) = (value(next - 1), value(next), self.times[next] - self.times[next - 1]);
        let t = (seconds - self.times[next - 1]) / span;
        if self.interpolation == Interpolation::Cubic {
            let (leaving, arriving, rest) = (row(next * 3 - 1), row(next * 3), 1.0 - t);
            let hermite = |lane: usize| {
                rest * rest * ((1.0 + 2.0 * t) * from[lane] + t * span * leaving[lane])
                    + t * t * ((3.0 - 2.0 * t) * to[lane] - rest * span * arriving[lane])
            };
            (0..self.width).map(hermite).collect()
        } else if self.property == Property::Rotation {
            unit_rotation(from).slerp(unit_rotation(to), t).to_array().into()
        } else {
            from.iter().zip(to).map(|(from, to)| from + (to - from) * t).collect()
        }
    }
}

fn unit_rotation(numbers: &[f32]) -> Quat {
    Vec4::from_slice(numbers).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// Moves the model's nodes to where the clip has them. A model without that clip stays at rest.
pub fn pose(model: &mut Model, ClipTime { clip, seconds }: ClipTime) {
    for channel in model.clips.get(clip).iter().flat_map(|clip| &clip.channels) {
        let (node, value) = (&mut model.nodes[channel.node], channel.sample(seconds));
        let (mut scale, mut rotation, mut translation) = node.transform.parts();
        match channel.property {
            Property::Translation => translation = Vec3::from_slice(&value),
            Property::Rotation => rotation = unit_rotation(&value),
            Property::Scale => scale = Vec3::from_slice(&value),
            Property::Weights => {
                node.morph_weights = value;
                continue;
            }
        }
        node.transform = LocalTransform::Parts { translation, rotation, scale };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(interpolation: Interpolation, values: &[f32]) -> Option<Channel> {
        Channel::new(0, Property::Weights, interpolation, vec![1.0, 3.0], values.to_vec())
    }

    #[test]
    fn each_interpolation_follows_its_formula_and_holds_at_the_ends() {
        let at = |channel: Option<Channel>| [0.0, 1.5, 2.0, 9.0].map(|time| channel.as_ref().unwrap().sample(time)[0]);
        assert_eq!(at(weights(Interpolation::Step, &[2.0, 6.0])), [2.0, 2.0, 2.0, 6.0]);
        assert_eq!(at(weights(Interpolation::Linear, &[2.0, 6.0])), [2.0, 3.0, 4.0, 6.0]);
        // The keys and slopes of t³, which a cubic spline must give back.
        assert_eq!(at(weights(Interpolation::Cubic, &[-9.0, 1.0, 3.0, 27.0, 27.0, -9.0])), [1.0, 3.375, 8.0, 27.0]);
    }

    #[test]
    fn a_rotation_turns_evenly_and_the_short_way() {
        let keys = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array()).concat();
        let channel = Channel::new(0, Property::Rotation, Interpolation::Linear, vec![0.0, 1.0], keys).unwrap();
        assert!(Quat::from_slice(&channel.sample(0.25)).angle_between(Quat::from_rotation_y(0.5)) < 1e-3);
    }

    #[test]
    fn keys_that_do_not_add_up_are_refused() {
        assert!([&[][..], &[1.0; 3], &[f32::NAN; 2]].iter().all(|keys| weights(Interpolation::Linear, keys).is_none()));
    }
}
