//! Which sounds are playing, and how loud and how fast. A mixer follows this and never feeds back.

use crate::clock::{Clock, as_written};
use crate::parameters::Gauges;
use bloss_bundle::components::{Falloff, Sound};
use bloss_bundle::configs::Audio;
use glam::{FloatExt, Vec3};
use shipyard::Component;
use std::sync::Arc;

/// Starting a sound once more than this stops its oldest voice.
const MOST_VOICES: usize = 8;
/// Near the speed of sound the shift has no bound, so speeds count only up to this share of it.
const FASTEST: f32 = 0.75;

/// One playing of a sound, as of the current tick.
#[derive(Clone, Debug)]
pub struct Voice {
    /// The entity, which of its sounds, and how often that had been started.
    pub id: (u64, usize, u64),
    /// A sound of the bundle.
    pub sound: u32,
    pub bus: Arc<str>,
    pub is_looping: bool,
    /// With fades and distance.
    pub gain: f32,
    /// Pitch, with the Doppler shift.
    pub rate: f32,
    /// Of a spatial sound.
    pub position: Option<Vec3>,
}

/// What a program can do to a sound. It takes effect with the next tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SoundCommand {
    Play,
    /// With its `fade_out`.
    Stop,
    /// Changes its volume evenly.
    Fade {
        volume: f32,
        seconds: f32,
    },
}

/// The first camera.
#[derive(Clone, Copy)]
pub struct Listener {
    pub position: Vec3,
    pub velocity: Vec3,
}

struct Playing {
    number: u64,
    starts_at: u64,
    /// When it is cut off, at the end of its fade.
    stops_at: Option<u64>,
    /// Seconds of the recording, over all loops.
    played: f64,
    gain: f32,
    rate: f32,
    is_over: bool,
}

pub struct Source {
    settings: Sound,
    bus: Arc<str>,
    asset: u32,
    length: f64,
    volume: f32,
    /// The volume that it is heading for, and the ticks that are left.
    fade: Option<(f32, u64)>,
    was_wanted: bool,
    starts: u64,
    playing: Vec<Playing>,
}

/// An entity's sounds.
#[derive(Component)]
pub struct Speaker {
    pub sources: Vec<Source>,
    pub position: Vec3,
}

impl Source {
    /// `length` is in seconds.
    pub fn new(settings: Sound, asset: u32, length: f64, clock: Clock) -> Self {
        let (bus, volume) = (settings.bus.as_str().into(), settings.volume);
        let mut source = Self {
            settings,
            bus,
            asset,
            length,
            volume,
            fade: None,
            was_wanted: false,
            starts: 0,
            playing: Vec::new(),
        };
        if source.settings.play_now.unwrap_or(source.settings.when.is_none()) {
            source.obey(SoundCommand::Play, clock);
        }
        source
    }

    pub fn name(&self) -> &str {
        self.settings.name.as_deref().unwrap_or_default()
    }

    pub fn is_playing(&self, clock: Clock) -> bool {
        self.playing.iter().any(|each| each.starts_at <= clock.tick && !each.is_over)
    }

    pub fn obey(&mut self, command: SoundCommand, clock: Clock) {
        let ticks = |seconds: f32| clock.ticks_for(as_written(seconds));
        match command {
            SoundCommand::Play => {
                // A loop that is playing already stays the only one.
                let is_replaced = self.settings.looping;
                let surplus = (self.playing.len() + 1).saturating_sub(if is_replaced { 1 } else { MOST_VOICES });
                self.stop(surplus, clock.tick + if is_replaced { ticks(self.settings.fade_out) } else { 0 });
                let (number, starts_at) = (self.starts, clock.tick + ticks(self.settings.delay));
                let stops_at = self.settings.duration.map(|seconds| starts_at + ticks(seconds));
                self.playing.push(Playing {
                    number,
                    starts_at,
                    stops_at,
                    played: 0.0,
                    gain: 0.0,
                    rate: 0.0,
                    is_over: false,
                });
                self.starts += 1;
            }
            SoundCommand::Stop => {
                self.playing.retain(|playing| playing.starts_at <= clock.tick);
                self.stop(usize::MAX, clock.tick + ticks(self.settings.fade_out));
            }
            SoundCommand::Fade { volume, seconds } => {
                self.fade = Some((if volume > 0.0 { volume.min(100.0) } else { 0.0 }, ticks(seconds).max(1)))
            }
        }
    }

    /// Has the oldest `count` voices end by `tick`.
    fn stop(&mut self, count: usize, tick: u64) {
        for playing in self.playing.iter_mut().take(count) {
            playing.stops_at = Some(playing.stops_at.map_or(tick, |planned| planned.min(tick)));
        }
    }

    fn step(&mut self, gauges: &Gauges, (nearness, shift): (f32, f32)) {
        let clock = gauges.clock;
        self.playing.retain(|playing| !playing.is_over);
        let is_wanted = self.settings.when.as_ref().is_some_and(|name| gauges.read(name) != 0.0);
        match (std::mem::replace(&mut self.was_wanted, is_wanted), is_wanted) {
            (false, true) => self.obey(SoundCommand::Play, clock),
            (true, false) if self.settings.looping => self.obey(SoundCommand::Stop, clock),
            _ => {}
        }
        if let Some((target, left)) = self.fade {
            self.volume = self.volume.lerp(target, 1.0 / left as f32);
            self.fade = (left > 1).then_some((target, left - 1));
        }
        let Sound { fade_in, fade_out, pitch, looping, .. } = self.settings;
        let ramp = |seconds: f64, fade: f32| if fade > 0.0 { (seconds as f32 / fade).clamp(0.0, 1.0) } else { 1.0 };
        for playing in &mut self.playing {
            let until_cut =
                playing.stops_at.map_or(f64::INFINITY, |tick| tick.saturating_sub(clock.tick) as f64 * clock.timestep);
            playing.played += f64::from(playing.rate) * clock.timestep;
            playing.rate = if playing.starts_at <= clock.tick { pitch * shift } else { 0.0 };
            let until_end =
                if looping { f64::INFINITY } else { (self.length - playing.played) / f64::from(pitch * shift) };
            let age = clock.tick.saturating_sub(playing.starts_at) as f64 * clock.timestep;
            let envelope =
                if until_cut > 0.0 { ramp(age, fade_in) * ramp(until_cut.min(until_end), fade_out) } else { 0.0 };
            playing.gain = self.volume * envelope * nearness;
            playing.is_over = until_cut.min(until_end) <= clock.instant();
        }
    }

    /// The share of its volume that reaches the listener, and the factor on its pitch.
    fn heard(&self, position: Vec3, velocity: Vec3, listener: Listener, audio: &Audio) -> (f32, f32) {
        let Sound { spatial: true, falloff, near, far, .. } = self.settings else { return (1.0, 1.0) };
        let (away, distance) =
            ((position - listener.position).normalize_or_zero(), position.distance(listener.position));
        let nearness = match falloff {
            _ if distance >= far => 0.0,
            Falloff::Inverse => near / distance,
            Falloff::Linear => (far - distance) / (far - near),
        };
        let mach =
            |velocity: Vec3| (velocity.dot(away) * audio.doppler / audio.speed_of_sound).clamp(-FASTEST, FASTEST);
        (nearness.min(1.0), (1.0 + mach(listener.velocity)) / (1.0 + mach(velocity)))
    }
}

impl Speaker {
    pub fn step(&mut self, gauges: &Gauges, position: Vec3, listener: Listener, audio: &Audio) {
        self.position = position;
        for source in &mut self.sources {
            source.step(gauges, source.heard(position, gauges.velocity(), listener, audio));
        }
    }

    /// A voice is listed for the last time at the tick on which it ends.
    pub fn voices(&self, entity: u64, clock: Clock) -> impl Iterator<Item = Voice> {
        self.sources.iter().enumerate().flat_map(move |(index, source)| {
            source.playing.iter().filter(move |playing| playing.starts_at <= clock.tick).map(move |playing| Voice {
                id: (entity, index, playing.number),
                sound: source.asset,
                bus: Arc::clone(&source.bus),
                is_looping: source.settings.looping,
                gain: playing.gain,
                rate: playing.rate,
                position: source.settings.spatial.then_some(self.position),
            })
        })
    }

    pub fn add_to_hash(&self, bytes: &mut Vec<u8>) {
        for playing in self.sources.iter().flat_map(|source| &source.playing) {
            bytes.extend(
                [playing.starts_at, playing.played.to_bits(), playing.gain.to_bits().into()]
                    .map(u64::to_le_bytes)
                    .concat(),
            );
        }
    }
}
