//! Bakes a sound. A short one becomes plain samples, which cost nothing to start. A long compressed
//! one is checked from end to end and then kept as it is, for the player to stream.

use crate::blob::Blob;
use crate::cache::Key;
use crate::import::damaged;
use crate::jobs::{Bulky, Step};
use bloss_bundle::SharedBytes;
use bloss_bundle::sound::{DecodeError, Decoder, SAMPLE_RATES, SoundLayout, to_16_bits};
use bloss_scene::{Code, Problem};
use serde::{Deserialize, Serialize};

const LONGEST_DECODED_SECONDS: f64 = 10.0;
/// Six hours at 48 kHz. A few bytes of FLAC stand for seconds of silence.
const MOST_FRAMES: u64 = 1 << 30;
/// The length in an MP3 file can be an estimate.
const MP3_SLACK: f64 = 0.1;

pub struct SoundStep {
    pub file: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct BakedSound {
    pub layout: SoundLayout,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    source_channels: usize,
    has_gaps: bool,
}

impl Bulky for BakedSound {
    fn bulk(&mut self) -> Vec<&mut Vec<u8>> {
        vec![&mut self.bytes]
    }
}

fn explain(error: DecodeError) -> Problem {
    match error {
        DecodeError::Unsupported(_) | DecodeError::ResetRequired => Problem::new(
            Code::UnsupportedAsset,
            format!("it is not a sound that bloss reads ({error})"),
            "convert it to WAV, Ogg Vorbis, MP3 or FLAC, as with `ffmpeg -i in out.ogg`",
        ),
        _ => damaged(format!("the sound does not decode ({error})")),
    }
}

/// The frames that an Ogg file has by its last page, or `None` if that page is lost.
fn ogg_length(file: &[u8]) -> Option<u64> {
    let page = &file[file.windows(5).rposition(|bytes| bytes == b"OggS\0")?..];
    let sizes = page.get(27..27 + usize::from(*page.get(26)?))?;
    let is_whole = page.len() >= 27 + sizes.iter().map(|&size| usize::from(size) + 1).sum::<usize>();
    let is_last = page[5] & 4 != 0;
    page[6..].first_chunk().filter(|_| is_whole && is_last).copied().map(u64::from_le_bytes)
}

fn is_cut_short(file: &[u8], frames: u64, declared: Option<u64>) -> bool {
    // A WAV file that was written to a pipe claims the greatest length.
    let declared = declared.filter(|&frames| frames < 1 << 28).unwrap_or(0);
    match file.first_chunk() {
        Some(b"OggS") => ogg_length(file).is_none_or(|length| frames < length),
        Some(b"fLaC") => frames < declared,
        _ => (frames as f64) < declared as f64 * (1.0 - MP3_SLACK),
    }
}

impl Step for SoundStep {
    type Output = BakedSound;

    fn key(&self) -> Key {
        Key::new("sound 2", &(), [self.file.digest()])
    }

    fn run(&self) -> Result<BakedSound, Problem> {
        let shared = SharedBytes::from(std::sync::Arc::unwrap_or_clone(self.file.read()?));
        let (file, mut decoder) = (shared.as_ref(), Decoder::open(shared.clone()).map_err(explain)?);
        let mut layout = SoundLayout { sample_rate: 0, channels: 1, frames: 0, is_compressed: false };
        let (mut bytes, mut source_channels) = (Vec::new(), 0);
        while let Some(packet) = decoder.next_packet().map_err(explain)? {
            if layout.frames == 0 {
                (layout.sample_rate, source_channels) = (packet.sample_rate, packet.channels);
                layout.channels = packet.channels.clamp(1, 2) as u32;
            }
            if packet.sample_rate != layout.sample_rate || !SAMPLE_RATES.contains(&packet.sample_rate) {
                return Err(damaged(format!(
                    "its sample rate of {} Hz is out of range, or changes",
                    packet.sample_rate
                )));
            }
            for frame in packet.frames() {
                layout.frames += 1;
                let samples = frame[..layout.channels as usize].iter().filter(|_| !layout.is_compressed);
                bytes.extend(samples.flat_map(|&sample| to_16_bits(sample).to_le_bytes()));
            }
            if layout.frames > MOST_FRAMES {
                let message = format!("it is longer than {MOST_FRAMES} samples, which is six hours at 48 kHz");
                return Err(Problem::new(Code::TooLarge, message, "split it into several files"));
            }
            layout.is_compressed |= layout.seconds() > LONGEST_DECODED_SECONDS && bytes.len() > file.len();
        }
        if layout.frames == 0 {
            return Err(damaged("it holds no sound"));
        }
        Ok(BakedSound {
            layout,
            bytes: if layout.is_compressed { file.to_vec() } else { bytes },
            source_channels,
            has_gaps: decoder.damaged_packets > 0 || is_cut_short(file, layout.frames, decoder.declared_frames),
        })
    }

    fn verify(&self) -> Result<Vec<Problem>, Problem> {
        self.run().map(|baked| Self::warnings(&baked))
    }

    fn warnings(baked: &BakedSound) -> Vec<Problem> {
        let mixed = format!("its {} channels are mixed down to two", baked.source_channels);
        let gaps = format!("it is damaged or cut short, and {:.2} s of it remain", baked.layout.seconds());
        [
            (baked.source_channels > 2, mixed, "export it as mono or stereo"),
            (baked.has_gaps, gaps, "export or download it again"),
        ]
        .into_iter()
        .filter_map(|(applies, message, help)| applies.then(|| Problem::new(Code::AssetChanged, message, help)))
        .collect()
    }
}
