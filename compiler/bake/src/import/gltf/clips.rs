//! Animations.

use super::{Importer, damaged, get};
use crate::model::Clip;
use bloss_bundle::clip::{Channel, Interpolation, Property};
use bloss_scene::{Code, Problem};
use gltf::json::animation as json;
use gltf::json::validation::Checked::Valid;

impl Importer<'_> {
    pub(super) fn clips(&mut self) -> Result<(), Problem> {
        for (index, animation) in self.root.animations.iter().enumerate() {
            let name = animation.name.clone().unwrap_or_else(|| format!("clip{index}"));
            let mut clip = Clip { name, seconds: 0.0, channels: Vec::new() };
            for sampler in &animation.samplers {
                let times = self.resources.floats::<1>(sampler.input)?;
                clip.seconds = times.iter().fold(clip.seconds, |latest, [time]| latest.max(*time)).min(1e9);
            }
            for channel in &animation.channels {
                // A node of another scene is not in the model.
                let Some(&node) = self.nodes.get(&channel.target.node.value()) else { continue };
                match self.channel(animation, channel, node) {
                    Ok(channel) => match self.instances.get(&node).filter(|_| channel.property == Property::Weights) {
                        Some(instances) => {
                            let keys = size_of_val(channel.times()) + size_of_val(channel.values());
                            self.resources.budget.spend(instances.len(), size_of::<Channel>() + keys)?;
                            clip.channels.extend(instances.clone().map(|node| {
                                let mut copy = channel.clone();
                                copy.node = node as u32;
                                copy
                            }));
                        }
                        None => clip.channels.push(channel),
                    },
                    Err(problem) if problem.code != Code::BadAsset => return Err(problem),
                    // The model itself is still sound.
                    Err(Problem { message, help, .. }) => {
                        let message = format!("a channel of clip `{}` is left out: {message}", clip.name);
                        self.warnings.push(Problem::new(Code::AssetChanged, message, help));
                    }
                }
            }
            self.model.clips.push(clip);
        }
        Ok(())
    }

    fn channel(&self, animation: &json::Animation, channel: &json::Channel, node: usize) -> Result<Channel, Problem> {
        let sampler = get(&animation.samplers, channel.sampler, "sampler")?;
        let (resources, output) = (&self.resources, sampler.output);
        let (property, values) = match channel.target.path {
            Valid(json::Property::Translation) => (Property::Translation, resources.floats::<3>(output)?.concat()),
            Valid(json::Property::Rotation) => (Property::Rotation, resources.floats::<4>(output)?.concat()),
            Valid(json::Property::Scale) => (Property::Scale, resources.floats::<3>(output)?.concat()),
            Valid(json::Property::MorphTargetWeights) => (Property::Weights, resources.floats::<1>(output)?.concat()),
            _ => return Err(damaged("it moves an unknown property")),
        };
        let interpolation = match sampler.interpolation {
            Valid(json::Interpolation::Step) => Interpolation::Step,
            Valid(json::Interpolation::Linear) => Interpolation::Linear,
            Valid(json::Interpolation::CubicSpline) => Interpolation::Cubic,
            _ => return Err(damaged("it has an unknown interpolation")),
        };
        let times = resources.floats::<1>(sampler.input)?.into_flattened();
        Channel::new(node as u32, property, interpolation, times, values)
            .ok_or_else(|| damaged("its times are out of order, or do not match its values"))
    }
}
