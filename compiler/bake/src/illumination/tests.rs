use super::cells::Cells;
use super::field::Field;
use super::guide::{Guide, Spots};
use super::harmonics::Harmonics;
use crate::progress::Watch;
use crate::trace::sampling::spiral;
use crate::trace::{Detail, World};
use crate::{Goal, Light, Options, compile};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// Two rooms of 3 m, side by side along X, with walls of 20 cm. One has clutter along the wall between them.
fn with_field(turn: Vec3, spacing: f32, check: impl Fn(&Field)) {
    let wall = |at: &str, half: &str| format!("[w] {{ transform: {at}; shape: box, {half}; }}");
    let scene = format!(
        "[house] {{ transform: rotation = ({}, {}, {}); for $i in 0..2 {{ {} {} }} for $i in 0..3 {{ {} }}
            for $i in 0..30 {{ [b] {{ transform: (0.4, $i % 5 * 0.5 - 1, $i * 0.09 - 1.3); shape: sphere, 0.15; }} }} }}",
        turn.x,
        turn.y,
        turn.z,
        wall("(0, $i * 3.2 - 1.6, 0)", "(3.3, 0.1, 1.7)"),
        wall("(0, 0, $i * 3.2 - 1.6)", "(3.3, 1.5, 0.1)"),
        wall("($i * 3.2 - 3.2, 0, 0)", "(0.1, 1.5, 1.5)"),
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("house.bloss");
    std::fs::write(&path, scene).unwrap();
    let compiled = compile(&[path], Goal::Bundle, &Options { light: Light::Traced, ..Options::default() }, &());
    let world = World::load(&compiled.tracings[0].description, Detail::ForBounces).unwrap();
    let cells = Cells::new(&world, world.bounds().unwrap(), spacing, 6000);
    check(&Field::new(&world, cells, Watch::new(&(), "")).unwrap());
}

fn shares(field: &Field, point: Vec3) -> Vec<(usize, f32)> {
    let mut weights = Vec::new();
    field.weigh(point, |probe, weight| weights.push((probe, weight)));
    let total: f32 = weights.iter().map(|each| each.1).sum();
    weights.into_iter().map(|(probe, weight)| (probe, weight / total)).collect()
}

#[test]
fn a_point_on_a_rooms_walls_takes_its_light_from_that_room() {
    let random = &mut fastrand::Rng::with_seed(1);
    for spacing in [0.25, 0.5, 1.0, 2.0].repeat(3) {
        let turn = Vec3::new(random.f32(), random.f32(), random.f32()) * 90.0;
        let [x, y, z] = turn.to_array().map(f32::to_radians);
        let turned = Quat::from_euler(glam::EulerRot::XYZ, x, y, z);
        let on_wall = |index: usize| {
            // Many lie on an edge or in a corner.
            let inside = Vec3::from([(); 3].map(|()| (random.f32() * 3.6 - 1.8).clamp(-1.5, 1.5)));
            let normal = Vec3::AXES[index % 3] * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            (inside * (1.0 - normal.abs()) - normal * 1.5, normal)
        };
        let points: Vec<(Vec3, Vec3)> = (0..3000).map(on_wall).collect();
        with_field(turn, spacing, |field| {
            let middle = Vec3::X * -1.6;
            for &(point, normal) in &points {
                let is_foreign = |probe: usize| {
                    (turned.inverse() * field.probes[probe].region.position - middle).abs().max_element() > 1.51
                };
                let lit = shares(field, turned * (middle + point + normal * field.lift()));
                let foreign: f32 = lit.iter().filter(|each| is_foreign(each.0)).map(|each| each.1).sum();
                let most = if spacing < 1.0 { 1e-3 } else { 1e-2 };
                assert!(foreign < most, "{foreign} at {point}, with a spacing of {spacing}");
            }
        });
    }
}

#[test]
fn weights_have_no_step_between_cells_of_any_sizes() {
    with_field(Vec3::ZERO, 0.25, |field| {
        // In open air, the weighted mean of the probes' corners follows the point.
        let middle = |point: Vec3| -> Vec3 {
            shares(field, point)
                .iter()
                .map(|&(probe, share)| field.cells.position(field.probes[probe].corner) * share)
                .sum()
        };
        let (mut sizes, step) = (std::collections::BTreeSet::new(), Vec3::new(0.0007, 0.001, 0.0003));
        for point in (0..2500).map(|index| Vec3::new(0.3, 1.9, 0.2) + step * index as f32) {
            sizes.extend(shares(field, point).iter().map(|each| field.probes[each.0].corner.level));
            assert!(middle(point).distance(middle(point + step)) < 0.01, "at {point}");
        }
        assert!(sizes.len() >= 3, "{sizes:?}");
    });
}

#[test]
fn a_guide_favours_what_is_bright_and_its_densities_keep_sums_right() {
    let bright = Vec3::new(2.0, -1.0, 0.5);
    let guide = Guide::new(Vec3::ZERO, &Spots::new(&[(bright.extend(1.0), 0.4)], 1));
    let samples = Vec::from_iter(
        (0..8192).filter_map(|at| guide.sample((at as f32 + 0.5) / 8192.0, (at as f32 * 0.618_034).fract())),
    );
    assert!(samples.iter().filter(|(way, _)| way.dot(bright.normalize()) > 0.98).count() > 4096);
    assert!(samples.iter().filter(|&&(way, density)| (guide.density(way) / density - 1.0).abs() > 1e-3).count() < 20);
    // The cosine over a hemisphere.
    let sum: f32 = samples.iter().map(|(way, density)| way.x.max(0.0) / density / 8192.0).sum();
    assert!((sum / PI - 1.0).abs() < 0.01, "{sum}");
}

#[test]
fn harmonics_give_the_irradiance_of_a_smooth_sky() {
    let (radiance, directions) =
        (|way: Vec3| Vec3::new(1.0 + way.x, way.y * way.y, 1.0 + way.z * (way.x + way.y)), spiral(20_000));
    let mut light = Harmonics::default();
    directions.iter().for_each(|&way| light.add(way, radiance(way) / 20_000.0, 0.0));
    for normal in spiral(12) {
        let expected: Vec3 =
            directions.iter().map(|&way| radiance(way) * way.dot(normal).max(0.0) * 4.0 / 20_000.0).sum();
        assert!(Vec3::from_slice(light.irradiance(normal).as_array()).abs_diff_eq(expected, 2e-3));
    }
}
