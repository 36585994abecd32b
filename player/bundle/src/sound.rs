//! Baked sounds, and the reader that takes them from a bundle a little at a time.

use crate::SharedBytes;
use serde::{Deserialize, Serialize};
use std::io::{Cursor, ErrorKind};
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

pub use symphonia::core::errors::Error as DecodeError;

pub const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
/// The 16-bit steps in an amplitude of 1.
pub const FULL_SCALE: f32 = 32768.0;

/// What is beyond full scale is clipped.
pub fn to_16_bits(sample: f32) -> i16 {
    (sample * FULL_SCALE).round() as i16
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sound {
    pub source: String,
    pub layout: SoundLayout,
    pub section: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoundLayout {
    pub sample_rate: u32,
    /// 1 or 2.
    pub channels: u32,
    pub frames: u64,
    /// The section is a compressed file. Otherwise it is interleaved 16-bit samples.
    pub is_compressed: bool,
}

impl SoundLayout {
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.sample_rate)
    }
}

/// Decodes a sound file one packet at a time.
pub struct Decoder {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    samples: Vec<f32>,
    /// What the file says of its length.
    pub declared_frames: Option<u64>,
    pub damaged_packets: usize,
}

pub struct Packet<'a> {
    pub sample_rate: u32,
    pub channels: usize,
    /// Interleaved.
    pub samples: &'a [f32],
}

impl Packet<'_> {
    /// As left and right. Channels past the second are mixed into both.
    pub fn frames(&self) -> impl Iterator<Item = [f32; 2]> {
        self.samples.chunks_exact(self.channels.max(1)).map(|frame| match frame {
            [left, right, others @ ..] => {
                let shared = others.iter().sum::<f32>() / 2.0;
                [left, right].map(|side| (side + shared) / (1.0 + others.len() as f32 / 2.0).sqrt())
            }
            _ => [frame[0]; 2],
        })
    }
}

impl Decoder {
    pub fn open(file: SharedBytes) -> Result<Self, Error> {
        let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
        let format =
            symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?;
        let track = format.default_track(TrackType::Audio).ok_or(Error::Unsupported("no sound track"))?;
        let codec =
            track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(Error::Unsupported("no codec"))?;
        Ok(Self {
            decoder: symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?,
            track: track.id,
            declared_frames: track.num_frames,
            format,
            samples: Vec::new(),
            damaged_packets: 0,
        })
    }

    /// `None` at the end. A damaged packet is counted and skipped.
    pub fn next_packet(&mut self) -> Result<Option<Packet<'_>>, Error> {
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => continue,
                Ok(Some(packet)) => packet,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
                other => return other.map(|_| None),
            };
            match self.decoder.decode(&packet) {
                Ok(decoded) => {
                    self.samples.resize(decoded.samples_interleaved(), 0.0);
                    decoded.copy_to_slice_interleaved(&mut self.samples);
                    self.samples.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
                    let (sample_rate, channels) = (decoded.spec().rate(), decoded.spec().channels().count());
                    return Ok(Some(Packet { sample_rate, channels, samples: &self.samples }));
                }
                Err(Error::DecodeError(_) | Error::IoError(_)) => self.damaged_packets += 1,
                Err(error) => return Err(error),
            }
        }
    }
}

/// A baked sound's frames, as left and right. It holds at most one packet of them.
pub struct Frames {
    layout: SoundLayout,
    section: SharedBytes,
    next: u64,
    decoder: Option<Decoder>,
    packet: std::collections::VecDeque<[f32; 2]>,
}

impl Frames {
    pub fn new(layout: SoundLayout, section: SharedBytes) -> Self {
        let decoder = layout.is_compressed.then(|| Decoder::open(section.clone()).ok()).flatten();
        Self { layout, section, next: 0, decoder, packet: Default::default() }
    }

    pub fn rewind(&mut self) {
        *self = Self::new(self.layout, self.section.clone());
    }
}

impl Iterator for Frames {
    type Item = [f32; 2];

    fn next(&mut self) -> Option<[f32; 2]> {
        if self.layout.is_compressed {
            while self.packet.is_empty() {
                self.packet.extend(self.decoder.as_mut()?.next_packet().ok()??.frames());
            }
            return self.packet.pop_front();
        }
        let channels = self.layout.channels as usize;
        let frame = self.section.as_ref().as_chunks().0.get(self.next as usize * channels..)?.get(..channels)?;
        self.next += 1;
        Some([frame[0], frame[channels - 1]].map(|sample| f32::from(i16::from_le_bytes(sample)) / FULL_SCALE))
    }
}
