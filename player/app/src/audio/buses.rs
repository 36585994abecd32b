//! Turns `<audio>` into kira's tracks and effects.

use bloss_bundle::configs::{Audio, Bus, Echo, Filter, FilterKind, MASTER_BUS, Reverb};
use bloss_bundle::stage::{Stage, Table};
use kira::backend::Backend;
use kira::effect::delay::DelayBuilder;
use kira::effect::filter::{FilterBuilder, FilterMode};
use kira::effect::reverb::ReverbBuilder;
use kira::effect::volume_control::VolumeControlBuilder;
use kira::track::{TrackBuilder, TrackHandle};
use kira::{AudioManager, Decibels, Mix};
use std::collections::HashMap;
use std::f32::consts::SQRT_2;
use std::time::Duration;

/// kira takes −60 dB and less for silence.
fn decibels(amplitude: f32) -> Decibels {
    Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0))
}

/// Each bus by name, with room for `voices` sounds at once.
pub fn build<B: Backend>(manager: &mut AudioManager<B>, stage: &Stage, voices: usize) -> HashMap<String, TrackHandle> {
    let statements = stage.statements::<Audio>();
    let (masters, others): (Vec<Bus>, Vec<Bus>) =
        statements.iter().filter_map(Table::first).partition(|bus: &Bus| bus.name == MASTER_BUS);
    let track = |name: &str, volume: f32| {
        let plain = TrackBuilder::new()
            .volume(decibels(volume))
            .sound_capacity(voices)
            .sub_track_capacity(voices + others.len());
        statements.iter().fold(plain, |track, statement| with_effect(track, name, statement))
    };
    let volume = stage.config::<Audio>().volume * masters.first().map_or(1.0, |master| master.volume);
    let master = manager.add_sub_track(track(MASTER_BUS, volume));
    let mut buses: HashMap<String, TrackHandle> =
        master.into_iter().map(|master| (MASTER_BUS.to_owned(), master)).collect();
    for bus in &others {
        let added =
            buses.get_mut(&bus.output).and_then(|output| output.add_sub_track(track(&bus.name, bus.volume)).ok());
        buses.extend(added.map(|added| (bus.name.clone(), added)));
    }
    buses
}

/// Adds the statement's effect, if it is one for this bus.
fn with_effect(mut track: TrackBuilder, bus: &str, statement: &Table) -> TrackBuilder {
    if let Some(Echo { delay, decay, .. }) = statement.first().filter(|echo: &Echo| echo.bus == bus) {
        // kira cuts the delay down to whole frames, so a hair more keeps 0.25 s from losing one.
        let delay = Duration::from_secs_f32(delay) + Duration::from_micros(1);
        track.add_effect(DelayBuilder::new().delay_time(delay).feedback(decibels(decay)).mix(Mix(0.5)));
        // An even mix takes 3 dB off both, and an echo should leave the plain sound as it is.
        track.add_effect(VolumeControlBuilder::new(decibels(SQRT_2)));
    }
    if let Some(Reverb { room, damping, mix, .. }) = statement.first().filter(|reverb: &Reverb| reverb.bus == bus) {
        track.add_effect(ReverbBuilder::new().feedback(f64::from(room)).damping(f64::from(damping)).mix(Mix(mix)));
    }
    if let Some(Filter { kind, cutoff, resonance, .. }) = statement.first().filter(|filter: &Filter| filter.bus == bus)
    {
        let mode = match kind {
            FilterKind::LowPass => FilterMode::LowPass,
            FilterKind::HighPass => FilterMode::HighPass,
            FilterKind::BandPass => FilterMode::BandPass,
            FilterKind::Notch => FilterMode::Notch,
        };
        track.add_effect(FilterBuilder::new().mode(mode).cutoff(f64::from(cutoff)).resonance(f64::from(resonance)));
    }
    track
}
