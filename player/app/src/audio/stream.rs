//! A kira sound that reads from the bundle as it plays.
//!
//! kira's own streaming decodes on another thread, which a mixdown would outrun. Decoding in step
//! with the mix makes a run sound the same every time, and holds one packet in memory.

use bloss_bundle::sound::Frames;
use bloss_sim::Voice;
use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Frame, interpolate_frame};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// What the game's thread tells the audio thread.
#[derive(Default)]
pub struct Controls {
    gain: AtomicU32,
    rate: AtomicU32,
    is_released: AtomicBool,
}

impl Controls {
    pub fn follow(&self, voice: &Voice) {
        self.gain.store(voice.gain.to_bits(), Relaxed);
        self.rate.store(voice.rate.to_bits(), Relaxed);
    }

    pub fn silence(&self) {
        self.gain.store(0, Relaxed);
    }

    /// Lets the sound end: at once if it is silent, and otherwise after its last frame.
    pub fn release(&self) {
        self.is_released.store(true, Relaxed);
    }
}

/// A number that takes one tick to reach each new value, so that it makes no click.
struct Ramp {
    now: f32,
    target: f32,
    step: f32,
}

impl Ramp {
    fn at(value: f32) -> Self {
        Self { now: value, target: value, step: 0.0 }
    }

    fn aim(&mut self, control: &AtomicU32, frames: f32) {
        let target = f32::from_bits(control.load(Relaxed));
        if target != self.target {
            (self.target, self.step) = (target, (target - self.now).abs() / frames);
        }
    }

    fn advance(&mut self) -> f32 {
        let left = self.target - self.now;
        self.now = if left.abs() <= self.step { self.target } else { self.now + self.step.copysign(left) };
        self.now
    }
}

pub struct Stream {
    frames: Frames,
    sample_rate: f64,
    is_looping: bool,
    timestep: f32,
    controls: Arc<Controls>,
    gain: Ramp,
    rate: Ramp,
    /// The frames around the place that is playing, which is `fraction` past the second.
    window: [Frame; 4],
    fraction: f64,
    /// How many frames have been read past the end.
    overrun: usize,
}

impl Stream {
    pub fn new(frames: Frames, sample_rate: u32, voice: &Voice, timestep: f32) -> Self {
        let mut stream = Self {
            frames,
            sample_rate: sample_rate.into(),
            is_looping: voice.is_looping,
            timestep,
            controls: Arc::default(),
            gain: Ramp::at(voice.gain),
            rate: Ramp::at(voice.rate),
            window: [Frame::ZERO; 4],
            fraction: 0.0,
            overrun: 0,
        };
        stream.controls.follow(voice);
        (0..3).for_each(|_| stream.read_frame());
        stream
    }

    /// For a sound that was under way in a save.
    pub fn skip(&mut self, frames: u64) {
        (0..frames).for_each(|_| self.read_frame());
    }

    fn read_frame(&mut self) {
        let mut next = (self.overrun == 0).then(|| self.frames.next()).flatten();
        if next.is_none() && self.is_looping && self.overrun == 0 {
            self.frames.rewind();
            next = self.frames.next();
        }
        self.overrun += usize::from(next.is_none());
        let ([_, second, third, fourth], [left, right]) = (self.window, next.unwrap_or_default());
        self.window = [second, third, fourth, Frame::new(left, right)];
    }
}

impl Sound for Stream {
    fn process(&mut self, out: &mut [Frame], dt: f64, _: &Info) {
        let frames_per_tick = self.timestep / dt as f32;
        self.gain.aim(&self.controls.gain, frames_per_tick);
        self.rate.aim(&self.controls.rate, frames_per_tick);
        for frame in out {
            let [before, current, next, after] = self.window;
            *frame = interpolate_frame(before, current, next, after, self.fraction as f32) * self.gain.advance();
            self.fraction += f64::from(self.rate.advance()) * self.sample_rate * dt;
            while self.fraction >= 1.0 {
                self.fraction -= 1.0;
                self.read_frame();
            }
        }
    }

    fn finished(&self) -> bool {
        let is_silent = self.gain.now == 0.0 && self.controls.gain.load(Relaxed) == 0;
        self.overrun >= self.window.len() || self.controls.is_released.load(Relaxed) && is_silent
    }
}

impl SoundData for Stream {
    type Error = std::convert::Infallible;
    type Handle = Arc<Controls>;

    fn into_sound(self) -> Result<(Box<dyn Sound>, Self::Handle), Self::Error> {
        let controls = Arc::clone(&self.controls);
        Ok((Box::new(self), controls))
    }
}
