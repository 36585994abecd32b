//! Turns `<audio>` into kira's tracks and effects.

use bloss_bundle::configs::{Audio, Bus, Echo, Filter, FilterKind, Limiter, MASTER_BUS, Reverb};
use bloss_bundle::stage::{Stage, Table};
use kira::backend::Backend;
use kira::effect::compressor::CompressorBuilder;
use kira::effect::delay::DelayBuilder;
use kira::effect::filter::{FilterBuilder, FilterMode};
use kira::effect::reverb::ReverbBuilder;
use kira::effect::volume_control::VolumeControlBuilder;
use kira::track::{TrackBuilder, TrackHandle};
use kira::{AudioManager, Decibels, Mix, Tween};
use std::collections::HashMap;
use std::f32::consts::SQRT_2;
use std::time::Duration;

/// kira takes −60 dB and less for silence.
fn decibels(amplitude: f32) -> Decibels {
    Decibels((20.0 * amplitude.log10()).max(Decibels::SILENCE.0))
}

/// Each bus with its volume, in an order in which they can be made: `master` first.
fn listed(configs: &Stage) -> Vec<Bus> {
    let all = configs.statements::<Audio>().iter().filter_map(Table::first);
    let (masters, others): (Vec<Bus>, Vec<Bus>) = all.partition(|bus: &Bus| bus.name == MASTER_BUS);
    let volume = configs.config::<Audio>().volume * masters.first().map_or(1.0, |master| master.volume);
    [Bus { name: MASTER_BUS.to_owned(), volume, ..Bus::default() }].into_iter().chain(others).collect()
}

/// Each bus by name, with room for `voices` sounds at once.
pub fn build<B: Backend>(
    manager: &mut AudioManager<B>,
    configs: &Stage,
    voices: usize,
) -> HashMap<String, TrackHandle> {
    let (listed, mut buses) = (listed(configs), HashMap::<String, TrackHandle>::new());
    for Bus { name, volume, output } in &listed {
        let plain = TrackBuilder::new().volume(decibels(*volume)).sound_capacity(voices);
        let plain = plain.sub_track_capacity(voices + listed.len());
        let track = configs.statements::<Audio>().iter().fold(plain, |track, each| with_effect(track, name, each));
        let added = match name.as_str() {
            MASTER_BUS => manager.add_sub_track(track).ok(),
            _ => buses.get_mut(output).and_then(|output| output.add_sub_track(track).ok()),
        };
        buses.extend(added.map(|added| (name.clone(), added)));
    }
    buses
}

pub fn set_volumes(buses: &mut HashMap<String, TrackHandle>, configs: &Stage, tween: Tween) {
    for bus in listed(configs) {
        buses.get_mut(&bus.name).into_iter().for_each(|track| track.set_volume(decibels(bus.volume), tween));
    }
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
    if let Some(Limiter { ceiling, release, .. }) = statement.first().filter(|limiter: &Limiter| limiter.bus == bus) {
        let limiter = CompressorBuilder::new().threshold(f64::from(decibels(ceiling).0)).ratio(1e6);
        track.add_effect(limiter.attack_duration(Duration::ZERO).release_duration(Duration::from_secs_f32(release)));
    }
    track
}
