//! Keeps kira playing what the simulation says is playing.

use super::buses;
use super::stream::{Controls, Stream};
use crate::Player;
use bloss_bundle::components::Sound;
use bloss_bundle::sound::Frames;
use bloss_bundle::stage::Stage;
use bloss_sim::{Viewpoint, Voice};
use glam::{Mat3, Quat, Vec3};
use kira::backend::Backend;
use kira::listener::ListenerHandle;
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle, TrackHandle};
use kira::{AudioManager, Tween, Value};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

/// Room for each of a stage's sounds to overlap with itself, and for voices that are dying away.
const VOICES_PER_SOUND: usize = 12;
const COPIES_PER_PREFAB: usize = 16;
const MOST_VOICES: usize = 4096;

#[derive(Default)]
struct Playing {
    controls: Arc<Controls>,
    is_looping: bool,
    track: Option<SpatialTrackHandle>,
}

pub struct Mixer<B: Backend> {
    pub manager: AudioManager<B>,
    listener: Option<ListenerHandle>,
    buses: HashMap<String, TrackHandle>,
    /// The last stage's, on which its sounds die away.
    retired: HashMap<String, TrackHandle>,
    /// The simulation's epoch and configs, as the buses were made or set for them.
    followed: (u64, Arc<Stage>),
    playing: BTreeMap<(u64, usize, u64), Playing>,
    one_tick: Tween,
}

fn orientation(Viewpoint { forward, up, .. }: Viewpoint) -> [f32; 4] {
    Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)).into()
}

/// kira's ears face outwards, and would hardly hear what is between them. So within a metre, a
/// sound passes over the head.
fn apparent(position: Vec3, view: Viewpoint) -> [f32; 3] {
    let offset = position - view.eye;
    let height = offset.dot(view.up);
    let lifted = (1.0 - offset.length_squared() + height * height).max(height * height).sqrt();
    (position + view.up * (lifted.copysign(height) - height)).into()
}

/// kira takes vectors as types of the mint crate, which arrays convert to.
fn fixed<T: From<A>, A>(array: A) -> Value<T> {
    Value::Fixed(array.into())
}

impl<B: Backend> Mixer<B> {
    pub fn new(mut manager: AudioManager<B>, player: &Player) -> Self {
        let (view, simulation) = (player.viewpoint(), player.simulation());
        let mut mixer = Self {
            listener: manager.add_listener(fixed(view.eye.to_array()), fixed(orientation(view))).ok(),
            buses: HashMap::new(),
            retired: HashMap::new(),
            followed: (simulation.epoch(), simulation.configs()),
            playing: BTreeMap::new(),
            one_tick: Tween::default(),
            manager,
        };
        mixer.enter_stage(player);
        mixer.follow_voices(player, true, |_| {});
        mixer
    }

    fn enter_stage(&mut self, player: &Player) {
        for playing in std::mem::take(&mut self.playing).into_values() {
            playing.controls.silence();
            playing.controls.release();
        }
        let (stage, configs) = (player.stage(), player.simulation().configs());
        let count = |part: &Stage| part.components::<Sound>().count();
        let sounds = count(stage) + stage.prefabs.iter().map(count).sum::<usize>() * COPIES_PER_PREFAB;
        let buses = buses::build(&mut self.manager, &configs, (sounds * VOICES_PER_SOUND).clamp(1, MOST_VOICES));
        self.retired = std::mem::replace(&mut self.buses, buses);
        self.one_tick.duration = Duration::from_secs_f32(player.timestep());
    }

    /// Catches up with one step. `play_tick` runs where the step's own span of sound belongs: after
    /// the voices have been told where they are heading, and before any that starts at its end.
    pub fn follow(&mut self, player: &Player, play_tick: impl FnOnce(&mut B)) {
        let now = (player.simulation().epoch(), player.simulation().configs());
        let (epoch, configs) = std::mem::replace(&mut self.followed, now);
        let is_new_stage = epoch != self.followed.0;
        if is_new_stage {
            self.enter_stage(player);
        } else if !Arc::ptr_eq(&configs, &self.followed.1) {
            buses::set_volumes(&mut self.buses, &self.followed.1, self.one_tick);
        }
        self.follow_voices(player, is_new_stage, play_tick);
    }

    fn follow_voices(&mut self, player: &Player, may_be_under_way: bool, play_tick: impl FnOnce(&mut B)) {
        let (voices, view) = (player.simulation().voices(), player.viewpoint());
        if let Some(listener) = &mut self.listener {
            listener.set_position(fixed(view.eye.to_array()), self.one_tick);
            listener.set_orientation(fixed(orientation(view)), self.one_tick);
        }
        let mut ended = std::mem::take(&mut self.playing);
        for voice in &voices {
            let Some(mut playing) = ended.remove(&voice.id) else { continue };
            playing.controls.follow(voice);
            if let Some((track, position)) = playing.track.as_mut().zip(voice.position) {
                track.set_position(fixed(apparent(position, view)), self.one_tick);
            }
            self.playing.insert(voice.id, playing);
        }
        // A sound whose entity has gone plays to its end, if it has one.
        ended.values().filter(|playing| playing.is_looping).for_each(|playing| playing.controls.silence());
        ended.into_values().for_each(|playing| playing.controls.release());
        play_tick(self.manager.backend_mut());
        for voice in &voices {
            if !self.playing.contains_key(&voice.id) {
                // A voice that finds no room stays silent, rather than starting late.
                let started = self.start(voice, player, may_be_under_way).unwrap_or_default();
                self.playing.insert(voice.id, started);
            }
        }
    }

    fn start(&mut self, voice: &Voice, player: &Player, may_be_under_way: bool) -> Option<Playing> {
        let (bundle, bus) = (player.bundle(), self.buses.get_mut(&*voice.bus)?);
        let sound = bundle.manifest().sounds.get(voice.sound as usize)?;
        let frames = Frames::new(sound.layout, bundle.shared_section(sound.section));
        let mut stream = Stream::new(frames, sound.layout.sample_rate, voice, player.timestep());
        if may_be_under_way {
            stream.skip((voice.played % sound.layout.seconds() * f64::from(sound.layout.sample_rate)) as u64);
        }
        let is_looping = voice.is_looping;
        let Some(position) = voice.position.map(|position| apparent(position, player.viewpoint())) else {
            return Some(Playing { controls: bus.play(stream).ok()?, is_looping, track: None });
        };
        // The voice's gain has the distance in it already, so kira only pans.
        let builder = SpatialTrackBuilder::new().attenuation_function(None).persist_until_sounds_finish(true);
        let builder = builder.sound_capacity(1).sub_track_capacity(1);
        let mut track = bus.add_spatial_sub_track(self.listener.as_ref()?, fixed(position), builder).ok()?;
        Some(Playing { controls: track.play(stream).ok()?, is_looping, track: Some(track) })
    }
}
