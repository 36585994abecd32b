//! Evens noise out among probes in a row that see each other. Light that changes steadily along the row stays.

use super::field::{Field, Probe};
use super::gather::Gathered;
use super::harmonics::Harmonics;
use glam::IVec3;
use rayon::prelude::*;

/// Each round takes noise to about this share of what it was.
const LEFT_BY_A_ROUND: f32 = 0.65;
const ROUNDS: usize = 4;
/// A difference of many more standard deviations than this is detail, and not noise.
const TOLERANCE: f32 = 3.0;

/// The probe one cell away along `step`.
fn beside(field: &Field, probe: &Probe, step: IVec3) -> Option<usize> {
    let side = field.cells.side_at(probe.corner.level);
    let offset = |of: &Probe, from: &Probe| (of.region.position - field.cells.position(from.corner)) / side;
    field.at_corner.get(&probe.corner.moved(step))?.clone().map(|index| index as usize).find(|&index| {
        let other = &field.probes[index];
        let is_in_row = offset(other, other).distance(offset(probe, probe)) < 0.25;
        is_in_row && probe.region.depth(offset(other, probe)) > 0.0 && other.region.depth(offset(probe, other)) > 0.0
    })
}

pub fn smoothed(field: &Field, gathered: &[Gathered]) -> Vec<Harmonics> {
    let pair = |probe: &Probe, axis: IVec3| beside(field, probe, axis).zip(beside(field, probe, -axis));
    let axes: [Vec<_>; 3] = IVec3::AXES.map(|axis| field.probes.par_iter().map(|probe| pair(probe, axis)).collect());
    let (mut lights, mut tolerance) = (Vec::from_iter(gathered.iter().map(|each| each.light)), TOLERANCE);
    for _ in 0..ROUNDS {
        for pairs in &axes {
            let smooth = |probe: usize| {
                let (own, noise) = (lights[probe], gathered[probe].variance.sqrt());
                let Some(between) = pairs[probe].map(|(next, last)| lights[next].mixed(&lights[last], 0.5)) else {
                    return own;
                };
                let apart = (0..4).map(|term| (between.term(term) - own.term(term)).length()).fold(0.0, f32::max);
                let contrast = apart / ((own.mean() + between.mean()).length() / 2.0 * noise * tolerance).max(1e-30);
                own.mixed(&between, 0.5 / (1.0 + contrast * contrast * contrast * contrast))
            };
            lights = (0..lights.len()).into_par_iter().map(smooth).collect();
        }
        tolerance *= LEFT_BY_A_ROUND;
    }
    lights
}
