//! `--audio-out`.

use super::Mixdown;
use crate::{Error, Player};
use bloss_bundle::{check_writable, copy_atomically};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};

const FORMAT: WavSpec =
    WavSpec { channels: 2, sample_rate: Mixdown::SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
/// A WAV file counts its bytes in 32 bits, which is a little more than this.
const LONGEST_SECONDS: f64 = 6.0 * 3600.0;

/// The sound goes to a nameless file as the run goes on, and takes its place only when it is whole.
pub struct WavRecording {
    path: PathBuf,
    mixdown: Mixdown,
    spool: File,
    writer: io::Result<WavWriter<BufWriter<File>>>,
}

fn too_long() -> io::Error {
    io::Error::other("a WAV file holds 6 hours at most, so lower `--ticks`")
}

fn from_hound(error: hound::Error) -> io::Error {
    if let hound::Error::IoError(error) = error { error } else { io::Error::other(error) }
}

impl WavRecording {
    pub fn new(path: &Path, player: &Player, ticks: Option<u64>) -> Result<Self, Error> {
        let open = || {
            check_writable(path)?;
            if ticks.unwrap_or(0) as f64 * f64::from(player.timestep()) > LONGEST_SECONDS {
                return Err(too_long());
            }
            let spool = tempfile::tempfile()?;
            let writer = Ok(WavWriter::new(BufWriter::new(spool.try_clone()?), FORMAT).map_err(from_hound)?);
            Ok(Self { path: path.to_owned(), mixdown: Mixdown::new(player), spool, writer })
        };
        open().map_err(|error| Error::Write(path.to_owned(), error))
    }

    /// Call it after each step. A failure waits for [`save`](Self::save).
    pub fn follow(&mut self, player: &Player) {
        let Ok(writer) = &mut self.writer else { return };
        let samples = self.mixdown.follow(player);
        let written = samples.into_iter().try_for_each(|sample| writer.write_sample(sample)).map_err(from_hound);
        let seconds = f64::from(writer.duration() / Mixdown::SAMPLE_RATE);
        if let Some(error) = written.err().or_else(|| (seconds > LONGEST_SECONDS).then(too_long)) {
            self.writer = Err(error);
        }
    }

    pub fn save(self) -> Result<(), Error> {
        let Self { path, mut spool, writer, .. } = self;
        let finished = writer.and_then(|writer| writer.finalize().map_err(from_hound)).and_then(|()| spool.rewind());
        finished.and_then(|()| copy_atomically(&path, &mut spool)).map_err(|error| Error::Write(path, error))
    }
}
