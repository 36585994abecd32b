//! WAV files of 16-bit samples.

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use std::io::Cursor;

/// Interleaved samples.
pub struct Wav {
    pub sample_rate: u32,
    pub channels: u16,
    pub samples: Vec<i16>,
}

impl Wav {
    pub fn encode(&self) -> Vec<u8> {
        let Self { sample_rate, channels, .. } = *self;
        let (mut bytes, sample_format) = (Cursor::new(Vec::new()), SampleFormat::Int);
        let written = WavWriter::new(&mut bytes, WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format })
            .and_then(|mut writer| {
                self.samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
                writer.finalize()
            });
        written.expect("whole frames encode into memory");
        bytes.into_inner()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, hound::Error> {
        let reader = WavReader::new(bytes)?;
        let WavSpec { sample_rate, channels, .. } = reader.spec();
        // Collecting would reserve room for all that a damaged header claims.
        let mut samples = Vec::new();
        reader.into_samples().try_for_each(|sample| sample.map(|sample| samples.push(sample)))?;
        Ok(Self { sample_rate, channels, samples })
    }
}
