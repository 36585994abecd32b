//! Compares the sound of a run with its baseline.

use super::baselines::{SOUND_FILE, check_fetched};
use super::judge::{Judge, UNREADABLE};
use super::outcome::{Bytes, Mismatch};
use crate::wav::Wav;
use bloss_bundle::sound::FULL_SCALE;
use bloss_player::Mixdown;

/// A baseline of this length is 58 MB.
pub const LONGEST_SECONDS: f64 = 300.0;
/// Sound is compared in blocks of this many samples, which is 10 ms, so that a click still counts.
const BLOCK: usize = 2 * Mixdown::SAMPLE_RATE as usize / 100;
/// What a block may differ by: this many steps of rounding, and this share of its level.
const ROUNDING: f64 = 2.0;
const SHARE: f64 = 0.01;
/// Levels that are closer than this, in decibels, are not worth telling apart.
const AUDIBLE_STEP: f64 = 0.05;

pub fn decode(bytes: &[u8]) -> Result<Vec<i16>, String> {
    check_fetched(bytes)?;
    match Wav::decode(bytes) {
        Ok(Wav { sample_rate: Mixdown::SAMPLE_RATE, channels: 2, samples }) => Ok(samples),
        Ok(_) => Err("it is not 48 kHz stereo".to_owned()),
        Err(error) => Err(format!("it is not a whole WAV file ({error})")),
    }
}

fn seconds(samples: usize) -> f64 {
    samples as f64 / 2.0 / f64::from(Mixdown::SAMPLE_RATE)
}

/// The root of the mean square.
fn level(samples: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = samples.len().max(1) as f64;
    (samples.map(|sample| sample * sample).sum::<f64>() / count).sqrt()
}

fn level_of(samples: &[i16], side: usize) -> f64 {
    level(samples[side..].iter().step_by(2).map(|&sample| sample.into()))
}

/// What differs, in words.
fn change(expected: &[i16], actual: &[i16], tolerance: f32) -> Option<String> {
    if expected.len() != actual.len() {
        return Some(format!(
            "is {:.3} s long, but its baseline is {:.3} s",
            seconds(actual.len()),
            seconds(expected.len())
        ));
    }
    let differs = |(before, after): (&[i16], &[i16])| {
        let error = level(before.iter().zip(after).map(|(&a, &b)| f64::from(a) - f64::from(b)));
        error > f64::from(tolerance) * (ROUNDING + SHARE * level(before.iter().map(|&sample| sample.into())))
    };
    let mut blocks = expected.chunks(BLOCK).zip(actual.chunks(BLOCK));
    let (first, last) = (blocks.clone().position(differs)?, blocks.rposition(differs)?);
    let span = first * BLOCK..((last + 1) * BLOCK).min(actual.len());
    let decibels = |level: f64| 20.0 * (level / f64::from(FULL_SCALE)).log10();
    let shown = |level: f64| if level < 1.0 { "silence".to_owned() } else { format!("{:.1} dB", decibels(level)) };
    let sides = ["left", "right"].into_iter().enumerate().filter_map(|(side, name)| {
        let [before, after] = [expected, actual].map(|samples| level_of(&samples[span.clone()], side));
        ((decibels(before) - decibels(after)).abs() > AUDIBLE_STEP)
            .then(|| format!("{name} {} → {}", shown(before), shown(after)))
    });
    let how = sides
        .reduce(|left, right| format!("{left}, {right}"))
        .unwrap_or("as loud, but with another pitch, timing or tone".into());
    Some(format!("differs from {:.2} s to {:.2} s: {how}", seconds(span.start), seconds(span.end)))
}

pub fn compare(samples: Vec<i16>, tolerance: f32, judge: &mut Judge) -> Result<(), String> {
    let (actual, origin) = (Wav { sample_rate: Mixdown::SAMPLE_RATE, channels: 2, samples }, judge.origin());
    let Some(stored) = judge.baseline(SOUND_FILE)? else {
        if actual.samples.iter().all(|&sample| sample == 0) {
            judge.note(format!("{SOUND_FILE} is silent, so it guards little; does a sound play before the test ends?"));
        }
        judge.is_new(SOUND_FILE, actual.encode(), origin);
        return Ok(());
    };
    let (summary, expected) = match decode(&stored) {
        Ok(expected) => (change(&expected, &actual.samples, tolerance), Some(Bytes(stored))),
        Err(reason) => (Some(format!("{UNREADABLE}: {reason}")), None),
    };
    if let Some(summary) = summary {
        judge.differs(Mismatch { expected, ..Mismatch::new(SOUND_FILE, summary, actual.encode(), origin) });
    }
    Ok(())
}
