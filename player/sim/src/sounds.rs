//! Which sounds are playing, and how loud and how fast. A mixer follows this and never feeds back.

use crate::access::Access;
use crate::clock::{Clock, as_written};
use crate::entities::{Echoing, visibility};
use crate::parameters::Gauges;
use bloss_bundle::components::{Falloff, Sound};
use bloss_bundle::configs::Audio;
use glam::{FloatExt, Vec3};
use serde::{Deserialize, Serialize};
use shipyard::Component;
use std::sync::Arc;

/// Starting a sound once more than this stops its oldest voice.
const MOST_VOICES: usize = 8;
/// Near the speed of sound the shift has no bound, so speeds count only up to this share of it.
const FASTEST: f32 = 0.75;
/// Above the highest `pitch` with the greatest shift. The mixer reads every frame that it passes.
const HIGHEST_RATE: f32 = 64.0;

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
    /// The seconds of the sound that have passed, its loops included.
    pub played: f64,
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

#[derive(Clone, Serialize, Deserialize)]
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
    progress: Progress,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    volume: f32,
    /// The volume that it is heading for, and the ticks that are left.
    fade: Option<(f32, u64)>,
    was_wanted: bool,
    starts: u64,
    playing: Vec<Playing>,
    /// Its ticks count those of pauses.
    is_unbroken: bool,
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
        let progress = Progress {
            volume: settings.volume,
            fade: None,
            was_wanted: false,
            starts: 0,
            playing: Vec::new(),
            is_unbroken: false,
        };
        let mut source = Self { bus: settings.bus.as_str().into(), settings, asset, length, progress };
        if source.settings.play_now.unwrap_or(source.settings.when.is_none()) {
            source.obey(SoundCommand::Play, clock);
        }
        source
    }

    pub fn name(&self) -> &str {
        self.settings.name.as_deref().unwrap_or_default()
    }

    fn own(&self, clock: Clock) -> Clock {
        if self.progress.is_unbroken { clock.unbroken() } else { clock }
    }

    fn is_frozen(&self, clock: Clock) -> bool {
        clock.is_paused && !self.progress.is_unbroken
    }

    /// Moves its voices to the other clock, if it is to go on during pauses and did not, or the other way round.
    fn choose_clock(&mut self, is_in_menu: bool, clock: Clock) {
        let is_unbroken = self.settings.while_paused.unwrap_or(is_in_menu);
        if std::mem::replace(&mut self.progress.is_unbroken, is_unbroken) != is_unbroken {
            let shift = |tick: &mut u64| {
                *tick = if is_unbroken { *tick + clock.paused_ticks } else { tick.saturating_sub(clock.paused_ticks) }
            };
            self.progress
                .playing
                .iter_mut()
                .flat_map(|each| [&mut each.starts_at].into_iter().chain(&mut each.stops_at))
                .for_each(shift);
        }
    }

    pub fn is_playing(&self, clock: Clock) -> bool {
        let clock = self.own(clock);
        self.progress.playing.iter().any(|each| each.starts_at <= clock.tick && !each.is_over)
    }

    pub fn obey(&mut self, command: SoundCommand, clock: Clock) {
        let clock = self.own(clock);
        let ticks = |seconds: f32| clock.ticks_for(as_written(seconds));
        match command {
            SoundCommand::Play => {
                // A loop that is playing already stays the only one.
                let is_replaced = self.settings.looping;
                let surplus =
                    (self.progress.playing.len() + 1).saturating_sub(if is_replaced { 1 } else { MOST_VOICES });
                self.stop(surplus, clock.tick + if is_replaced { ticks(self.settings.fade_out) } else { 0 });
                let (number, starts_at) = (self.progress.starts, clock.tick + ticks(self.settings.delay));
                let stops_at = self.settings.duration.map(|seconds| starts_at + ticks(seconds));
                self.progress.playing.push(Playing {
                    number,
                    starts_at,
                    stops_at,
                    played: 0.0,
                    gain: 0.0,
                    rate: 0.0,
                    is_over: false,
                });
                self.progress.starts += 1;
            }
            SoundCommand::Stop => {
                self.progress.playing.retain(|playing| playing.starts_at <= clock.tick);
                self.stop(usize::MAX, clock.tick + ticks(self.settings.fade_out));
            }
            SoundCommand::Fade { volume, seconds } => {
                self.progress.fade = Some((if volume > 0.0 { volume.min(100.0) } else { 0.0 }, ticks(seconds).max(1)))
            }
        }
    }

    /// Has the oldest `count` voices end by `tick`.
    fn stop(&mut self, count: usize, tick: u64) {
        for playing in self.progress.playing.iter_mut().take(count) {
            playing.stops_at = Some(playing.stops_at.map_or(tick, |planned| planned.min(tick)));
        }
    }

    fn step(&mut self, gauges: &Gauges, (nearness, shift): (f32, f32), is_left_over: bool) {
        let clock = self.own(gauges.clock);
        self.progress.playing.retain(|playing| !playing.is_over);
        let is_wanted = !is_left_over && self.settings.when.as_ref().is_some_and(|name| gauges.read(name) != 0.0);
        match (std::mem::replace(&mut self.progress.was_wanted, is_wanted), is_wanted) {
            (false, true) => self.obey(SoundCommand::Play, gauges.clock),
            (true, false) if self.settings.looping => self.obey(SoundCommand::Stop, gauges.clock),
            _ => {}
        }
        if let Some((target, left)) = self.progress.fade {
            self.progress.volume = self.progress.volume.lerp(target, 1.0 / left as f32);
            self.progress.fade = (left > 1).then_some((target, left - 1));
        }
        let Sound { fade_in, fade_out, pitch, looping, .. } = self.settings;
        let ramp = |seconds: f64, fade: f32| if fade > 0.0 { (seconds as f32 / fade).clamp(0.0, 1.0) } else { 1.0 };
        for playing in &mut self.progress.playing {
            let until_cut =
                playing.stops_at.map_or(f64::INFINITY, |tick| tick.saturating_sub(clock.tick) as f64 * clock.timestep);
            playing.played += f64::from(playing.rate) * clock.timestep;
            playing.rate = if playing.starts_at <= clock.tick { pitch * shift } else { 0.0 };
            let until_end =
                if looping { f64::INFINITY } else { (self.length - playing.played) / f64::from(pitch * shift) };
            let age = clock.tick.saturating_sub(playing.starts_at) as f64 * clock.timestep;
            let envelope =
                if until_cut > 0.0 { ramp(age, fade_in) * ramp(until_cut.min(until_end), fade_out) } else { 0.0 };
            playing.gain = self.progress.volume * envelope * nearness;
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
    pub fn new(sources: Vec<Source>) -> Self {
        Self { sources, position: Vec3::ZERO }
    }

    pub fn progress(&self) -> Vec<(String, Progress)> {
        self.sources.iter().map(|source| (source.name().to_owned(), source.progress.clone())).collect()
    }

    pub fn resume(&mut self, all: Vec<(String, Progress)>) {
        for (name, mut progress) in all {
            progress.playing.iter_mut().for_each(|playing| playing.rate = playing.rate.min(HIGHEST_RATE));
            self.sources
                .iter_mut()
                .filter(|source| source.name() == name)
                .for_each(|source| source.progress = progress.clone());
        }
    }

    /// Commands the sound of the name, or with `None` all. Returns whether there is any.
    pub fn command(&mut self, name: Option<&str>, command: SoundCommand, clock: Clock) -> bool {
        let named = self.sources.iter_mut().filter(|source| name.is_none_or(|name| name == source.name()));
        named.map(|source| source.obey(command, clock)).count() > 0
    }

    pub fn volumes(&self) -> Vec<f32> {
        self.sources.iter().map(|source| source.progress.volume).collect()
    }

    pub fn set_volume(&mut self, source: usize, volume: f32) {
        if let Some(Source { progress, .. }) = self.sources.get_mut(source) {
            (progress.volume, progress.fade) = (volume, None);
        }
    }

    pub fn is_silent(&self) -> bool {
        self.sources.iter().flat_map(|source| &source.progress.playing).all(|playing| playing.is_over)
    }

    /// Stops its loops, and leaves the rest to end.
    pub fn wind_down(&mut self, clock: Clock) {
        self.sources
            .iter_mut()
            .filter(|source| source.settings.looping)
            .for_each(|source| source.obey(SoundCommand::Stop, clock));
    }

    pub fn step(&mut self, gauges: &Gauges, position: Vec3, listener: Listener, audio: &Audio) {
        let Gauges { world, id, clock, .. } = *gauges;
        let is_left_over = world.has::<Echoing>(id);
        // Until the first pause, the two clocks agree.
        let is_in_menu = clock.paused_ticks > 0 && visibility::menu_of(world, id).is_some();
        self.position = position;
        for source in &mut self.sources {
            if !is_left_over {
                source.choose_clock(
                    is_in_menu,
                    Clock { paused_ticks: clock.paused_ticks - u64::from(clock.is_paused), ..clock },
                );
            }
            if !source.is_frozen(clock) {
                source.step(gauges, source.heard(position, gauges.velocity(), listener, audio), is_left_over);
            }
        }
    }

    /// A voice is listed for the last time at the tick on which it ends.
    pub fn voices(&self, entity: u64, clock: Clock) -> impl Iterator<Item = Voice> {
        self.sources.iter().enumerate().flat_map(move |(index, source)| {
            let (share, clock) = (f32::from(!source.is_frozen(clock)), source.own(clock));
            source.progress.playing.iter().filter(move |playing| playing.starts_at <= clock.tick).map(move |playing| {
                Voice {
                    id: (entity, index, playing.number),
                    sound: source.asset,
                    bus: Arc::clone(&source.bus),
                    is_looping: source.settings.looping,
                    gain: playing.gain * share,
                    rate: playing.rate * share,
                    played: playing.played,
                    position: source.settings.spatial.then_some(self.position),
                }
            })
        })
    }

    pub fn add_to_hash(&self, bytes: &mut Vec<u8>) {
        for playing in self.sources.iter().flat_map(|source| &source.progress.playing) {
            bytes.extend(
                [playing.starts_at, playing.played.to_bits(), playing.gain.to_bits().into()]
                    .map(u64::to_le_bytes)
                    .concat(),
            );
        }
    }
}
