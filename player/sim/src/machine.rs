//! `state_machine`. A tick moves only clocks and weights; a pose is worked out when it is drawn.

use crate::clock::{Clock, as_written};
use crate::parameters::Gauges;
use crate::state::AnimationState;
use crate::suggest;
use bloss_bundle::assets::Clip;
use bloss_bundle::components::{ANY_STATE, State, StateMachine, Transition};
use bloss_bundle::rig::{ClipMoment, ModelPose, Rig};
use serde::{Deserialize, Serialize};
use shipyard::Component;
use std::sync::Arc;

/// When fades are cut short again and again, the faintest clips beyond this many are dropped.
const MOST_LAYERS: usize = 8;

/// A state, with its clip found.
struct Node {
    name: String,
    clip: u32,
    length: f64,
    is_looping: bool,
    speed: f64,
}

/// A state that is playing or fading out. Each pair is one tick ago and now.
#[derive(Clone, Serialize, Deserialize)]
struct Layer {
    state: usize,
    /// Seconds of the clip that have been played, over all loops.
    played: [f64; 2],
    weight: [f32; 2],
}

#[derive(Component)]
pub struct Machine {
    rig: Arc<Rig>,
    states: Vec<Node>,
    /// Each with the state that it leads to.
    transitions: Vec<(Transition, usize)>,
    usual_fade: f32,
    /// The last is the current state.
    layers: Vec<Layer>,
    entered_at: u64,
    /// Of the fade into the current state, in seconds.
    fade: f32,
}

/// How far a machine has come. Each layer is with the name of its state.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    layers: Vec<(String, Layer)>,
    entered_at: u64,
    fade: f32,
}

impl Node {
    /// The place in the clip after `played` seconds of it.
    fn seconds(&self, played: f64) -> f32 {
        let within = if self.is_looping && self.length > 0.0 { played % self.length } else { played.min(self.length) };
        (if self.speed < 0.0 { self.length - within } else { within }) as f32
    }
}

impl Machine {
    /// `own_clip` is the one that `settings` names, and each state comes with its own.
    pub fn new(
        (settings, own_clip): (StateMachine, Option<u32>),
        mut states: Vec<(State, Option<u32>)>,
        transitions: Vec<Transition>,
        (clips, rig): (&[Clip], Arc<Rig>),
        clock: Clock,
    ) -> Option<Self> {
        if let Some(clip) = own_clip {
            let name = settings.initial.clone().unwrap_or_else(|| clips[clip as usize].name.clone());
            states.push((State { name, looping: settings.looping, ..State::default() }, own_clip));
        }
        let node = |(state, clip): (State, Option<u32>)| {
            let (clip, speed) = (clip?, as_written(state.speed) * as_written(settings.speed));
            Some(Node {
                name: state.name,
                clip,
                length: clips[clip as usize].seconds.into(),
                is_looping: state.looping,
                speed,
            })
        };
        let states: Vec<Node> = states.into_iter().filter_map(node).collect();
        let index_of = |name: &str| states.iter().position(|state| state.name == name);
        let first = settings.initial.as_deref().map_or(states.first().map(|_| 0), index_of)?;
        Some(Self {
            transitions: transitions.into_iter().filter_map(|each| index_of(&each.to).map(|to| (each, to))).collect(),
            layers: vec![Layer { state: first, played: [as_written(settings.time); 2], weight: [1.0; 2] }],
            usual_fade: settings.fade,
            entered_at: clock.tick,
            fade: 0.0,
            states,
            rig,
        })
    }

    fn current(&self) -> &Layer {
        &self.layers[self.layers.len() - 1]
    }

    pub fn progress(&self) -> Progress {
        let layers = self.layers.iter().map(|layer| (self.states[layer.state].name.clone(), layer.clone()));
        Progress { layers: layers.collect(), entered_at: self.entered_at, fade: self.fade }
    }

    /// It starts afresh if it no longer has all those states.
    pub fn resume(&mut self, Progress { layers, entered_at, fade }: Progress) {
        let found = layers.into_iter().map(|(name, layer)| Some(Layer { state: self.index_of(&name)?, ..layer }));
        if let Some(layers) = found.collect::<Option<Vec<_>>>().filter(|layers| !layers.is_empty()) {
            (self.layers, self.entered_at, self.fade) = (layers, entered_at, fade);
        }
    }

    fn index_of(&self, state: &str) -> Option<usize> {
        self.states.iter().position(|each| each.name == state)
    }

    pub fn state_name(&self) -> &str {
        &self.states[self.current().state].name
    }

    /// Goes to a state, unless it is there. Returns the one that it left.
    pub fn play(&mut self, name: &str, fade: Option<f32>, clock: Clock) -> Result<Option<String>, String> {
        let names = self.states.iter().map(|state| state.name.as_str());
        let state =
            self.index_of(name).ok_or_else(|| format!("it has no state `{name}`; {}", suggest::among(name, names)))?;
        Ok((state != self.current().state).then(|| self.enter(state, fade.unwrap_or(self.usual_fade), clock)))
    }

    /// Returns the state that it left, if it did.
    pub fn step(&mut self, gauges: &Gauges) -> Option<String> {
        let (timestep, last) = (gauges.clock.timestep, self.layers.len() - 1);
        let before = self.layers[last].weight[1];
        let after = if self.fade > 0.0 { (before + timestep as f32 / self.fade).min(1.0) } else { 1.0 };
        for (index, Layer { state, played, weight }) in self.layers.iter_mut().enumerate() {
            *played = [played[1], played[1] + timestep * self.states[*state].speed.abs()];
            // The others share what is left as they did before.
            let faded = if after < 1.0 { weight[1] * (1.0 - after) / (1.0 - before) } else { 0.0 };
            *weight = [weight[1], if index == last { after } else { faded }];
        }
        self.layers.retain(|layer| layer.weight != [0.0; 2]);
        let (transition, to) = self.transitions.iter().find(|(each, to)| self.holds(each, *to, gauges))?;
        Some(self.enter(*to, transition.fade.unwrap_or(self.usual_fade), gauges.clock))
    }

    fn holds(&self, transition: &Transition, to: usize, gauges: &Gauges) -> bool {
        let (Transition { from, when, above, below, after, at_end, .. }, layer) = (transition, self.current());
        let (state, clock) = (&self.states[layer.state], gauges.clock);
        let laps = |played: f64| ((played + clock.instant()) / state.length).floor();
        let has_ended = || match state.is_looping && state.length > 0.0 {
            true => laps(layer.played[1]) > laps(layer.played[0]),
            false => layer.played[1] + clock.instant() >= state.length,
        };
        let is_met = |value: f32| match (above, below) {
            (None, None) => value != 0.0,
            _ => above.is_none_or(|limit| value > limit) && below.is_none_or(|limit| value < limit),
        };
        (*from == state.name || from == ANY_STATE && to != layer.state)
            && after.is_none_or(|seconds| clock.tick - self.entered_at >= clock.ticks_for(seconds.into()))
            && (!at_end || has_ended())
            && when.as_ref().is_none_or(|name| is_met(gauges.read(name)))
    }

    fn enter(&mut self, state: usize, fade: f32, clock: Clock) -> String {
        let left = self.state_name().to_owned();
        let (_, fading) = self.layers.split_last().expect("there is a current state");
        // A loop that is still fading out comes back as it is, so that changing one's mind makes no jump.
        let resumed = fading.iter().position(|layer| layer.state == state && self.states[state].is_looping);
        let layer = resumed.map_or(Layer { state, played: [0.0; 2], weight: [0.0; 2] }, |at| self.layers.remove(at));
        if fade == 0.0 {
            self.layers = vec![Layer { state, played: [0.0; 2], weight: [1.0; 2] }];
        } else {
            if self.layers.len() >= MOST_LAYERS {
                let faintest = (0..self.layers.len())
                    .min_by(|&a, &b| self.layers[a].weight[1].total_cmp(&self.layers[b].weight[1]));
                self.layers.remove(faintest.unwrap_or(0));
            }
            self.layers.push(layer);
        }
        (self.entered_at, self.fade) = (clock.tick, fade);
        left
    }

    pub fn pose(&self, blend: f32) -> ModelPose {
        self.rig.pose(self.moments(blend))
    }

    pub fn pose_into(&self, blend: f32, pose: &mut ModelPose) {
        self.rig.pose_into(self.moments(blend), pose);
    }

    fn moments(&self, blend: f32) -> impl Iterator<Item = ClipMoment> {
        self.layers.iter().map(move |Layer { state, played, weight }| ClipMoment {
            clip: self.states[*state].clip,
            seconds: self.states[*state].seconds(played[1] - (played[1] - played[0]) * f64::from(1.0 - blend)),
            weight: weight[1] - (weight[1] - weight[0]) * (1.0 - blend),
        })
    }

    pub fn state(&self) -> AnimationState {
        let (layer, state) = (self.current(), &self.states[self.current().state]);
        AnimationState { state: state.name.clone(), time: state.seconds(layer.played[1]), weight: layer.weight[1] }
    }

    pub fn add_to_hash(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.entered_at.to_le_bytes());
        for Layer { state, played, weight } in &self.layers {
            bytes.extend(
                [*state as u64, played[1].to_bits(), weight[1].to_bits().into()].map(u64::to_le_bytes).concat(),
            );
        }
    }
}
