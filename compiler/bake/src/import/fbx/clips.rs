//! Takes, resampled from curves, layers and pivots into plain keys that start at 0.

use super::geometry::blend_channels;
use super::{Importer, capped, damaged, past_limit, rotation, vector};
use crate::import::limits::Budget;
use crate::model::Clip;
use bloss_bundle::clip::{Channel, Interpolation, Property};
use bloss_scene::Problem;
use ufbx::{BakeOpts, BakedAnim, BakedVec3};

/// Curves are sampled at least this often, on a grid that holds every frame of the file.
const LEAST_RATE: f64 = 60.0;
const MOST_SAMPLES_BETWEEN_KEYS: usize = 1024;

impl Importer<'_> {
    pub(super) fn clips(&mut self, scene: &ufbx::Scene) -> Result<(), Problem> {
        let frame_rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=1000.0).contains(rate));
        let rate = frame_rate.map_or(LEAST_RATE, |rate| rate * (LEAST_RATE / rate).ceil());
        for stack in &scene.anim_stacks {
            let name = stack.element.name.to_string();
            // ufbx can start the keys at 0 itself, but then misplaces the children of scaled bones.
            let options = BakeOpts {
                temp_allocator: capped(),
                result_allocator: capped(),
                resample_rate: rate,
                max_keyframe_segments: MOST_SAMPLES_BETWEEN_KEYS,
                ..BakeOpts::default()
            };
            let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| {
                past_limit(&error)
                    .unwrap_or_else(|| damaged(format!("its clip `{name}` is broken ({})", error.description)))
            })?;
            let keys = baked
                .nodes
                .iter()
                .map(|node| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len());
            self.budget.spend(keys.sum(), size_of::<[f32; 5]>())?;
            let channels: Vec<Option<Channel>> = node_channels(&baked, stack.time_begin)
                .chain(morph_channels(scene, &baked, stack.time_begin, &self.budget)?)
                .collect();
            if channels.iter().any(Option::is_none) {
                self.warn(
                    format!("a channel of clip `{name}` is left out: its keys are not finite"),
                    "export it again",
                );
            }
            let seconds = if baked.playback_duration > 0.0 {
                baked.playback_duration
            } else {
                baked.key_time_max - stack.time_begin
            };
            // Exporters add a take to models that do not move at all.
            if !channels.is_empty() {
                let seconds = if seconds > 0.0 { seconds.min(1e9) as f32 } else { 0.0 };
                self.model.clips.push(Clip { name, seconds, channels: channels.into_iter().flatten().collect() });
            }
        }
        Ok(())
    }
}

fn linear<V: IntoIterator<Item = f32>>(
    node: u32,
    property: Property,
    keys: impl Iterator<Item = (f64, V)>,
) -> Option<Channel> {
    let (times, values): (Vec<f32>, Vec<V>) = keys.map(|(time, value)| (time as f32, value)).unzip();
    Channel::new(node, property, Interpolation::Linear, times, values.into_iter().flatten().collect())
}

fn node_channels(baked: &BakedAnim, start: f64) -> impl Iterator<Item = Option<Channel>> {
    baked.nodes.iter().flat_map(move |node| {
        let vectors = |property, keys: &[BakedVec3]| {
            linear(node.typed_id, property, keys.iter().map(|key| (key.time - start, vector(key.value))))
        };
        let turns = node.rotation_keys.iter().map(|key| (key.time - start, rotation(key.value).to_array()));
        [
            vectors(Property::Translation, &node.translation_keys),
            linear(node.typed_id, Property::Rotation, turns),
            vectors(Property::Scale, &node.scale_keys),
        ]
    })
}

/// FBX keys each blend shape apart, and a channel holds all of a node's.
fn morph_channels(
    scene: &ufbx::Scene,
    baked: &BakedAnim,
    start: f64,
    budget: &Budget,
) -> Result<Vec<Option<Channel>>, Problem> {
    let keys_of = move |shape: &ufbx::BlendChannel| {
        let element = baked.elements.iter().find(|element| element.element_id == shape.element.element_id)?;
        let keys = &element.props.iter().find(|prop| prop.name == "DeformPercent")?.keys;
        linear(0, Property::Weights, keys.iter().map(|key| (key.time - start, [key.value.x as f32 / 100.0])))
    };
    let mut channels = Vec::new();
    for node in &scene.nodes {
        let Some(mesh) = &node.mesh else { continue };
        let shapes: Vec<_> = blend_channels(mesh).map(|shape| (keys_of(shape), shape.weight as f32)).collect();
        let mut times: Vec<f32> = shapes.iter().flat_map(|(keys, _)| keys).flat_map(Channel::times).copied().collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        budget.spend(times.len(), shapes.len() * size_of::<f32>())?;
        let weights_at = |time: f32| {
            shapes.iter().map(move |(keys, at_rest)| {
                let mut weight = vec![*at_rest];
                keys.iter().for_each(|keys| keys.sample(time, &mut weight));
                weight[0]
            })
        };
        let keys = times.iter().map(|&time| (time.into(), weights_at(time)));
        channels.extend((!times.is_empty()).then(|| linear(node.element.typed_id, Property::Weights, keys)));
    }
    Ok(channels)
}
