//! What a run leaves behind: its state, its picture and its statistics.

use crate::{Error, FrameStats, Picture, Player, Replay, State, console};
use bloss_bundle::write_atomically;
use std::io;
use std::path::Path;
use std::time::Duration;

#[derive(Default)]
pub struct Stats {
    pub loading: Duration,
    pub simulating: Duration,
    pub drawing: Duration,
    pub ticks: u64,
    pub frames: u64,
    pub last_frame: FrameStats,
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn write(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<(), Error> {
    bytes.and_then(|bytes| write_atomically(path, &bytes)).map_err(|error| Error::Write(path.to_owned(), error))
}

pub fn write_state(path: &Path, state: &State) -> Result<(), Error> {
    let text = if has_extension(path, "ron") {
        ron::ser::to_string_pretty(state, ron::ser::PrettyConfig::new().new_line("\n")).map_err(io::Error::other)
    } else {
        serde_json::to_string_pretty(state).map_err(io::Error::other)
    };
    write(path, text.map(|text| (text + "\n").into_bytes()))
}

pub fn write_replay(path: &Path, replay: &Replay) -> Result<(), Error> {
    write(path, Ok(replay.to_ron().into_bytes()))
}

pub fn write_save(path: &Path, player: &Player) -> Result<(), Error> {
    write(path, Ok(player.save()?))
}

pub fn write_png(path: &Path, picture: &Picture) -> Result<(), Error> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&picture.rgb));
    write(path, written.map(|()| bytes).map_err(io::Error::other))
}

pub fn print_stats(player: &Player, (width, height): (u32, u32), stats: &Stats) -> Result<(), Error> {
    let each = |total: Duration, count: u64| format!("{:.3} ms", total.as_secs_f64() * 1000.0 / count.max(1) as f64);
    let mut lines = vec![
        ("entities", player.stage().entities.len().to_string()),
        ("spawn time", each(stats.loading, 1)),
        ("ticks", stats.ticks.to_string()),
        ("tick time", each(stats.simulating, stats.ticks)),
        ("adapter", player.gpu().map_or("none, so nothing was drawn".to_owned(), |gpu| gpu.name())),
    ];
    if stats.frames > 0 {
        lines.extend([
            ("size", format!("{width}x{height}")),
            ("asset bytes", player.asset_bytes().to_string()),
            ("frames", stats.frames.to_string()),
            ("frame time", each(stats.drawing, stats.frames)),
        ]);
        lines.extend(stats.last_frame.named().map(|(name, count)| (name, count.to_string())));
    }
    let text: String = lines.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    console::print(text.as_bytes())
}
