//! The channels of a clip: how they are sampled, after appendix C of glTF 2.0, and how they are stored.

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use glam::{Quat, Vec4};

const STEPS: f32 = u16::MAX as f32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    pub node: u32,
    pub property: Property,
    pub interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    /// How many numbers make one value.
    width: usize,
}

/// It is followed by the times, and then by the values: floats, or else each lane's least value
/// and step as floats and the values as 16-bit steps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    node: u32,
    keys: u32,
    width: u32,
    property: u8,
    interpolation: u8,
    is_quantised: u16,
}

impl Interpolation {
    fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

pub fn unit_rotation(numbers: &[f32]) -> Quat {
    Vec4::from_slice(numbers).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

impl Channel {
    /// `None` unless the numbers are finite, the times ascend, and each has its values.
    pub fn new(
        node: u32,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Option<Self> {
        let count = times.len() * interpolation.values_per_key();
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => values.len().checked_div(count)?,
        };
        let is_finite = times.iter().chain(&values).all(|number| number.abs() <= 1e12);
        let is_whole = is_finite && times.is_sorted() && !values.is_empty() && values.len() == count * width;
        is_whole.then_some(Self { node, property, interpolation, times, values, width })
    }

    pub fn times(&self) -> &[f32] {
        &self.times
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// The value at one key.
    pub fn key(&self, key: usize) -> &[f32] {
        self.row(if self.interpolation == Interpolation::Cubic { key * 3 + 1 } else { key })
    }

    /// Replaces `value` with the one at a moment. Before the first key and after the last, it holds.
    pub fn sample(&self, seconds: f32, value: &mut Vec<f32>) {
        let next = self.times.partition_point(|&time| time <= seconds);
        if next == 0 || next == self.times.len() {
            return self.key(next.saturating_sub(1)).clone_into(value);
        }
        self.between(next - 1, next, seconds, value);
    }

    /// The value at a moment, if `start` and `end` were neighbours.
    pub fn between(&self, start: usize, end: usize, seconds: f32, value: &mut Vec<f32>) {
        let (from, to, span) = (self.key(start), self.key(end), self.times[end] - self.times[start]);
        let t = (seconds - self.times[start]) / span;
        value.clear();
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => value.extend(from),
            (Interpolation::Linear, Property::Rotation) => {
                value.extend(unit_rotation(from).slerp(unit_rotation(to), t).to_array());
            }
            (Interpolation::Linear, _) => value.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * t)),
            (Interpolation::Cubic, _) => {
                let (leaving, arriving, rest) = (self.row(start * 3 + 2), self.row(end * 3), 1.0 - t);
                value.extend((0..self.width).map(|lane| {
                    rest * rest * ((1.0 + 2.0 * t) * from[lane] + t * span * leaving[lane])
                        + t * t * ((3.0 - 2.0 * t) * to[lane] - rest * span * arriving[lane])
                }));
            }
        }
    }

    /// Adds the channel to a clip's section, in 16 bits if no step is then above `coarsest_step`.
    pub fn encode(&self, coarsest_step: f32, section: &mut Vec<u8>) {
        let grid = |lane: usize| {
            let numbers = || self.values[lane..].iter().copied().step_by(self.width);
            let least = numbers().fold(f32::MAX, f32::min);
            [least, (numbers().fold(least, f32::max) - least) / STEPS]
        };
        let grids: Vec<[f32; 2]> = (0..self.width).map(grid).collect();
        let is_quantised = self.values.len() > 4 * self.width && grids.iter().all(|[_, step]| *step <= coarsest_step);
        section.extend(bytemuck::bytes_of(&Header {
            node: self.node,
            keys: self.times.len() as u32,
            width: self.width as u32,
            property: self.property as u8,
            interpolation: self.interpolation as u8,
            is_quantised: is_quantised.into(),
        }));
        section.extend(cast_slice::<_, u8>(&self.times));
        if !is_quantised {
            return section.extend(cast_slice::<_, u8>(&self.values));
        }
        section.extend(cast_slice::<_, u8>(&grids));
        for (value, [least, step]) in self.values.iter().zip(grids.iter().cycle()) {
            section.extend((((value - least) / step).round() as u16).to_le_bytes());
        }
    }
}

/// The channels in a clip's section, or `None` if it is malformed.
pub fn decode(mut section: &[u8]) -> Option<Vec<Channel>> {
    fn take<T: Pod>(bytes: &mut &[u8], count: usize) -> Option<Vec<T>> {
        bytes.split_off(..count.checked_mul(size_of::<T>())?).map(pod_collect_to_vec)
    }
    let mut channels = Vec::new();
    while !section.is_empty() {
        let header = take::<Header>(&mut section, 1)?[0];
        let properties = [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];
        let property = *properties.get(usize::from(header.property))?;
        let interpolations = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];
        let interpolation = *interpolations.get(usize::from(header.interpolation))?;
        let times = take(&mut section, header.keys as usize)?;
        let count = (times.len() * interpolation.values_per_key()).checked_mul(header.width as usize)?;
        let values = if header.is_quantised == 0 {
            take(&mut section, count)?
        } else {
            let grids: Vec<[f32; 2]> = take(&mut section, header.width as usize)?;
            let steps = take::<u16>(&mut section, count)?.into_iter().zip(grids.iter().cycle());
            steps.map(|(steps, [least, step])| least + f32::from(steps) * step).collect()
        };
        channels.push(Channel::new(header.node, property, interpolation, times, values)?);
    }
    Some(channels)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(interpolation: Interpolation, values: &[f32]) -> Option<Channel> {
        Channel::new(0, Property::Weights, interpolation, vec![1.0, 3.0], values.to_vec())
    }

    fn sample(channel: &Channel, seconds: f32) -> Vec<f32> {
        let mut value = Vec::new();
        channel.sample(seconds, &mut value);
        value
    }

    #[test]
    fn each_interpolation_follows_its_formula_and_holds_at_the_ends() {
        let at = |channel: Option<Channel>| [0.0, 1.5, 2.0, 9.0].map(|time| sample(channel.as_ref().unwrap(), time)[0]);
        assert_eq!(at(weights(Interpolation::Step, &[2.0, 6.0])), [2.0, 2.0, 2.0, 6.0]);
        assert_eq!(at(weights(Interpolation::Linear, &[2.0, 6.0])), [2.0, 3.0, 4.0, 6.0]);
        // The keys and slopes of t³, which a cubic spline must give back.
        assert_eq!(at(weights(Interpolation::Cubic, &[-9.0, 1.0, 3.0, 27.0, 27.0, -9.0])), [1.0, 3.375, 8.0, 27.0]);
    }

    #[test]
    fn a_rotation_turns_evenly_and_the_short_way() {
        let keys = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array()).concat();
        let channel = Channel::new(0, Property::Rotation, Interpolation::Linear, vec![0.0, 1.0], keys).unwrap();
        assert!(Quat::from_slice(&sample(&channel, 0.25)).angle_between(Quat::from_rotation_y(0.5)) < 1e-3);
    }

    #[test]
    fn keys_that_do_not_add_up_are_refused() {
        assert!([&[][..], &[1.0; 3], &[f32::NAN; 2]].iter().all(|keys| weights(Interpolation::Linear, keys).is_none()));
    }

    #[test]
    fn a_stored_channel_comes_back_within_its_step_and_a_cut_one_is_refused() {
        let values: Vec<f32> = (0..30).map(|index| (index % 3 * index) as f32 * 0.37).collect();
        let times = (0..10).map(|key| key as f32).collect();
        let channel = Channel::new(7, Property::Translation, Interpolation::Linear, times, values).unwrap();
        let lengths = [1e-3, 1e-9].map(|step| {
            let mut section = Vec::new();
            channel.encode(step, &mut section);
            let back = &decode(&section).unwrap()[0];
            assert!(back.values.iter().zip(&channel.values).all(|(a, b)| (a - b).abs() <= step / 2.0));
            assert!((1..section.len()).all(|length| decode(&section[..length]).is_none()));
            section.len()
        });
        assert_eq!(lengths, [16 + 40 + 24 + 60, 16 + 40 + 120]);
    }
}
